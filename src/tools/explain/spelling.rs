//! Writes a checked expression in the language again.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::base::diagnostic::Sources;
use crate::compile::program::{
    Clause, Comprehension, Expr, ExprKind, LocalId, Logic, Pattern, Program, RuleSet, StepName,
};
use crate::data::board::Board;
use crate::data::builtin::Operator;
use crate::data::value::{Type, Value};

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    With,
    If,
    Or,
    And,
    Not,
    Comparison,
    Range,
    Union,
    Intersection,
    Shift,
    Sum,
    Product,
    Unary,
    Atom,
}

pub(super) struct Speller<'s> {
    program: &'s Program,
    sources: Sources<'s>,
    /// As the file has them. Those that rewriting made have none.
    names: Rc<HashMap<LocalId, &'s str>>,
    rules: Option<&'s RuleSet>,
}

impl<'s> Speller<'s> {
    pub fn new(program: &'s Program, sources: Sources<'s>) -> Self {
        let is_name = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_taken = |text: &str| {
            program.globals.iter().any(|it| it.name == text) || StepName::NAMED.iter().any(|it| it.0 == text)
        };
        let mut names = HashMap::new();
        for root in program.roots() {
            root.for_each_part(&mut |part| {
                if let (&ExprKind::Local(local), text) = (&part.kind, sources.text(part.span))
                    && !names.contains_key(&local)
                    && is_name(text)
                    && !is_taken(text)
                {
                    names.insert(local, text);
                }
            });
        }
        Self { program, sources, names: Rc::new(names), rules: None }
    }

    pub fn within(&self, rules: &'s RuleSet) -> Self {
        Self { names: self.names.clone(), rules: Some(rules), ..*self }
    }

    pub fn local(&self, local: LocalId) -> String {
        self.names.get(&local).map_or_else(|| format!("x{}", local.0), |name| (*name).to_owned())
    }

    pub fn pattern(&self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Name(name) => self.local(*name),
            Pattern::Tuple(parts) => {
                format!("({})", parts.iter().map(|it| self.pattern(it)).collect::<Vec<_>>().join(", "))
            }
        }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.spell(expr).0
    }

    fn at_least(&self, level: Level, expr: &Expr) -> String {
        let (text, own) = self.spell(expr);
        if own < level { format!("({text})") } else { text }
    }

    fn list(&self, exprs: &[Expr]) -> String {
        exprs.iter().map(|it| self.expr(it)).collect::<Vec<_>>().join(", ")
    }

    /// Operators group to the left, and comparisons do not chain.
    fn infix(&self, sides: &[Expr], sign: &str, level: Level) -> (String, Level) {
        let tighter = |side: &Expr| match self.spell(side) {
            (text, own) if own <= level => format!("({text})"),
            (text, _) => text,
        };
        let left = if level == Level::Comparison { tighter(&sides[0]) } else { self.at_least(level, &sides[0]) };
        (format!("{left} {sign} {}", tighter(&sides[1])), level)
    }

    fn clauses(&self, each: &Comprehension) -> String {
        let clause = |clause: &Clause| match clause {
            Clause::For(names, source) => format!(" for {} in {}", self.pattern(names), self.expr(source)),
            Clause::Let(names, value) => format!(" for {} in [{}]", self.pattern(names), self.expr(value)),
            Clause::If(test) => format!(" if {}", self.expr(test)),
        };
        self.expr(&each.item) + &each.clauses.iter().map(clause).collect::<String>()
    }

    fn spell(&self, expr: &Expr) -> (String, Level) {
        let as_written = || self.sources.text(expr.span).split_whitespace().collect::<Vec<_>>().join(" ");
        let atom = match &expr.kind {
            ExprKind::Const(Value::Int(int @ ..0)) => return (int.to_string(), Level::Unary),
            ExprKind::Const(_) if let Some(name) = self.enum_name(expr) => name,
            ExprKind::Const(value) => value.describe(&Board::empty_of(self.program.shape)),
            ExprKind::Global(id) => self.program[*id].name.clone(),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::State(slot, _) => {
                self.rules.and_then(|it| it.slots.get(slot.index())).map_or_else(as_written, |it| it.name.clone())
            }
            ExprKind::Step(StepName::Crossed) => "edge(here, dir)".to_owned(),
            ExprKind::Step(name) => name.name().to_owned(),
            ExprKind::Operator(operator, operands) => return self.operator(*operator, operands, as_written),
            ExprKind::Logic(logic, operands) => return self.logic(*logic, operands),
            ExprKind::Builtin(builtin, arguments) => match arguments.as_slice() {
                [] => builtin.name.to_owned(),
                [Expr { kind: ExprKind::Comprehension(each), .. }] => {
                    format!("{}({})", builtin.name, self.clauses(each))
                }
                _ => format!("{}({})", builtin.name, self.list(arguments)),
            },
            ExprKind::Call(_, arguments) | ExprKind::Recur(_, arguments) => {
                format!("{}({})", as_written().split('(').next().unwrap_or_default(), self.list(arguments))
            }
            ExprKind::Comprehension(each) => format!("[{}]", self.clauses(each)),
            ExprKind::With(with) if self.program.is_parameter(with.target) => return (as_written(), Level::With),
            ExprKind::With(with) => {
                let (name, value) = (&self.program[with.target].name, self.at_least(Level::If, &with.value));
                return (format!("{} with {name} {} {value}", self.expr(&with.body), with.update.sign()), Level::With);
            }
            ExprKind::Demand(_) => as_written(),
            ExprKind::Search(_) | ExprKind::Repeat(_) | ExprKind::OnBoard(_) => return (as_written(), Level::With),
        };
        (atom, Level::Atom)
    }

    /// The name that an int is written as, if it is a named value.
    fn enum_name(&self, constant: &Expr) -> Option<String> {
        let (ExprKind::Const(Value::Int(index)), written) = (&constant.kind, self.sources.text(constant.span)) else {
            return None;
        };
        let mut names = self.program.enums.iter().filter_map(|names| names.values.get(*index as usize));
        names.find(|name| *name == written).cloned()
    }

    fn logic(&self, logic: Logic, operands: &[Expr]) -> (String, Level) {
        match (logic, operands[0].operands_of(Operator::In)) {
            (Logic::Tabulated(_) | Logic::Replaced(_), _) => self.spell(&operands[1]),
            (Logic::Not, Some(sides)) => self.infix(sides, "not in", Level::Comparison),
            (Logic::Not, None) => (format!("not {}", self.at_least(Level::Not, &operands[0])), Level::Not),
            (Logic::And, _) => self.infix(operands, "and", Level::And),
            (Logic::Or, _) => self.infix(operands, "or", Level::Or),
            (Logic::Otherwise, _) => self.infix(operands, "otherwise", Level::With),
            (Logic::UnlessOverflow, _) => self.spell(&operands[0]),
            (Logic::If, _) => {
                let [test, then, otherwise] = [0, 1, 2].map(|index| self.at_least(Level::If, &operands[index]));
                (format!("if {test} then {then} else {otherwise}"), Level::If)
            }
        }
    }

    fn operator(&self, operator: Operator, operands: &[Expr], as_written: impl Fn() -> String) -> (String, Level) {
        use Level::{Atom, Comparison, Intersection, Product, Sum, Unary, Union};
        let first = || self.at_least(Atom, &operands[0]);
        let atom = match operator {
            Operator::Negate | Operator::Opposite => {
                return (format!("-{}", self.at_least(Unary, &operands[0])), Unary);
            }
            Operator::Combine => return self.infix(operands, "+", Sum),
            Operator::Arithmetic(sign) | Operator::RealArithmetic(sign) | Operator::Geometry(sign) => {
                let (sign, level) =
                    [("+", Sum), ("-", Sum), ("*", Product), ("/", Product), ("%", Product)][sign as usize];
                return self.infix(operands, sign, level);
            }
            Operator::Compare(sign) => {
                return self.infix(operands, ["==", "!=", "<", "<=", ">", ">="][sign as usize], Comparison);
            }
            Operator::Sets(sign) => {
                let (sign, level) = [("|", Union), ("&", Intersection), ("-", Sum)][sign as usize];
                return self.infix(operands, sign, level);
            }
            Operator::Bits(sign) => {
                let (sign, level) =
                    [("&", Intersection), ("|", Union), ("<<", Level::Shift), (">>", Level::Shift)][sign as usize];
                return self.infix(operands, sign, level);
            }
            Operator::Replace => match operands[1].operands_of(Operator::MakeTuple) {
                Some([key, value]) => {
                    let (key, value) = (self.expr(key), self.at_least(Level::If, value));
                    return (format!("{} with [{key}] = {value}", self.expr(&operands[0])), Level::With);
                }
                _ => as_written(),
            },
            Operator::Subset => return self.infix(operands, "<=", Comparison),
            Operator::In => return self.infix(operands, "in", Comparison),
            Operator::Range => return self.infix(operands, "..", Level::Range),
            Operator::ToSet if let ExprKind::Comprehension(each) = &operands[0].kind => {
                format!("{{{}}}", self.clauses(each))
            }
            Operator::ToSet
            | Operator::Named
            | Operator::DropValues
            | Operator::ToReal
            | Operator::ToCost(_)
            | Operator::FromCost(_) => {
                return self.spell(&operands[0]);
            }
            // The test that the look-up stands for is still there after it.
            Operator::WithKey => match operands[0].operand_of(Operator::SortByKey).map(|pairs| &pairs.kind) {
                Some(ExprKind::Comprehension(each)) if let [Clause::For(_, list)] = each.clauses.as_slice() => {
                    return self.spell(list);
                }
                _ => as_written(),
            },
            Operator::TransposeNumbers => as_written(),
            Operator::Lead => format!("{}.lead", first()),
            Operator::Period => format!("{}.period", first()),
            Operator::Index | Operator::Slice | Operator::LookUp => format!("{}[{}]", first(), self.expr(&operands[1])),
            Operator::ValueAt => format!("{}[{}]", self.at_least(Atom, &operands[1]), self.expr(&operands[0])),
            Operator::Part => format!("{}({})", first(), self.expr(&operands[1])),
            Operator::Item(index) => match &operands[0].ty {
                Type::Record(fields) => format!("{}.{}", first(), fields[index].0),
                _ => format!("{}[{index}]", first()),
            },
            Operator::Coordinate(axis) => format!("{}.{}", first(), ["level", "row", "col"][axis as usize]),
            Operator::Sides => format!("{}.cells", first()),
            Operator::CountModulo => format!("({}.count % ({}))", first(), self.expr(&operands[1])),
            Operator::Route(field) => {
                format!(
                    "{}.{}",
                    first(),
                    ["cost", "count", "cells", "path", "moves", "first", "movers"][field as usize]
                )
            }
            Operator::MakeList => format!("[{}]", self.list(operands)),
            Operator::MakeSet => format!("{{{}}}", self.list(operands)),
            Operator::MakeTuple => format!("({})", self.list(operands)),
            Operator::MakeLayer | Operator::MakeMap | Operator::Fixed(_) | Operator::MakeText | Operator::SortByKey => {
                as_written()
            }
        };
        (atom, Atom)
    }
}
