//! On a grid of numbers, `draw` gives rows such as `"12 3"`, whose characters are not its cells.
//!
//! This pass follows those texts through the program, by a flow-insensitive taint analysis. It makes `transpose` turn them
//! number by number. Where a board is made from rows that were taken apart by character in another way, it notes the
//! place, so that a grid with a longer number gets a report and not a board of that number's digits.

use hashbrown::HashMap;

use super::Checker;
use crate::base::diagnostic::Span;
use crate::compile::program::{
    Clause, Definition, Expr, ExprKind, FunctionId, GlobalId, LocalId, Pattern, Program, Wanted,
};
use crate::data::builtin::{Id, Operator};
use crate::data::value::Type;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Taint {
    #[default]
    Clean,
    /// The value may hold rows from `draw`.
    Drawn,
    /// The value may hold characters that were cut from such rows at this place.
    Cut(Span),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Local(LocalId),
    Global(GlobalId),
    Result(FunctionId),
}

#[derive(Default)]
struct Taints {
    of: HashMap<Holder, Taint>,
    has_grown: bool,
    /// Each `transpose` that may be given rows from `draw`.
    turns: Vec<Span>,
    /// A place at which rows are cut on their way to a board.
    cut: Option<Span>,
}

impl Checker<'_> {
    pub(super) fn follow_drawn_numbers(&mut self) {
        let draws = |root: &Expr| root.any(|part| part.arguments_of(Id::Draw).is_some());
        if !self.program.legend.is_numeric || !self.program.roots().any(draws) {
            return;
        }
        let mut taints = Taints { has_grown: true, ..Taints::default() };
        while std::mem::take(&mut taints.has_grown) {
            taints.spread(&self.program);
        }
        self.program.cut_numbers = taints.cut;
        let mut turn = |expr: &mut Expr| {
            if let Some(rows) = expr.arguments_of(Id::Transpose).filter(|_| taints.turns.contains(&expr.span)) {
                expr.kind = ExprKind::Operator(Operator::TransposeNumbers, rows.to_vec());
            }
        };
        self.program.for_each_root(&mut |root| root.transform(&mut turn));
    }
}

impl Taints {
    fn spread(&mut self, program: &Program) {
        for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
            if let Definition::Formula(formula) | Definition::RuleFormula(formula) = &global.definition {
                let taint = self.visit(program, formula);
                self.add(Holder::Global(id), taint);
            }
        }
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            let taint = self.visit(program, &function.body);
            self.add(Holder::Result(id), taint);
        }
        program.roots().for_each(|root| _ = self.visit(program, root));
        if let Some(Taint::Cut(at)) = program.board.as_ref().map(|rows| self.visit(program, rows)) {
            self.cut = Some(at);
        }
    }

    fn add(&mut self, holder: Holder, taint: Taint) {
        let known = self.of.entry(holder).or_default();
        self.has_grown |= taint > *known;
        *known = taint.max(*known);
    }

    fn get(&self, holder: Holder) -> Taint {
        self.of.get(&holder).copied().unwrap_or(Taint::Clean)
    }

    fn bind(&mut self, names: &Pattern, taint: Taint) {
        names.locals().into_iter().for_each(|local| self.add(Holder::Local(local), taint));
    }

    /// The taint of the items that a loop or an index takes from an expression.
    fn items(&mut self, program: &Program, source: &Expr) -> Taint {
        match self.visit(program, source) {
            Taint::Drawn if source.ty == Type::Text => Taint::Cut(source.span),
            taint => taint,
        }
    }

    fn visit(&mut self, program: &Program, expr: &Expr) -> Taint {
        let taint = match &expr.kind {
            ExprKind::Local(local) => self.get(Holder::Local(*local)),
            ExprKind::Global(id) => self.get(Holder::Global(*id)),
            ExprKind::Call(function, arguments) | ExprKind::Recur(function, arguments) => {
                for (param, argument) in program[*function].params.iter().zip(arguments) {
                    let taint = self.visit(program, argument);
                    self.add(Holder::Local(*param), taint);
                }
                self.get(Holder::Result(*function))
            }
            ExprKind::Comprehension(each) => {
                for clause in &each.clauses {
                    let (Clause::For(_, part) | Clause::Let(_, part) | Clause::If(part)) = clause;
                    let taint = self.items(program, part);
                    if let Clause::For(names, _) = clause {
                        self.bind(names, taint);
                    }
                }
                self.visit(program, &each.item)
            }
            ExprKind::Repeat(repeat) => {
                if let Some((names, source)) = &repeat.driver {
                    let taint = self.items(program, source);
                    self.bind(names, taint);
                }
                repeat.condition.iter().for_each(|condition| _ = self.visit(program, condition));
                let taint = self.visit(program, &repeat.first).max(self.visit(program, &repeat.next));
                self.bind(&repeat.names, taint);
                taint
            }
            ExprKind::Demand(demand) if let Wanted::Scan(_, names, items) = &demand.wanted => {
                let taint = self.visit(program, &demand.sequence);
                self.bind(names, taint);
                self.visit(program, items)
            }
            ExprKind::With(with) => {
                let taint = self.visit(program, &with.value);
                self.add(Holder::Global(with.target), taint);
                self.visit(program, &with.body)
            }
            ExprKind::OnBoard(parts) => {
                if let Taint::Cut(at) = self.visit(program, &parts[0]) {
                    self.cut = Some(at);
                }
                self.visit(program, &parts[1])
            }
            ExprKind::Operator(Operator::Index | Operator::Slice, sides) => {
                self.visit(program, &sides[1]);
                self.items(program, &sides[0])
            }
            ExprKind::Builtin(builtin, arguments)
                if matches!(builtin.id, Id::Reverse | Id::Take | Id::Zip | Id::Sort) =>
            {
                arguments.iter().map(|argument| self.items(program, argument)).fold(Taint::Clean, Taint::max)
            }
            _ => {
                let mut taint = Taint::Clean;
                expr.for_each_child(&mut |child| taint = taint.max(self.visit(program, child)));
                taint
            }
        };
        match &expr.kind {
            ExprKind::Builtin(builtin, _) if builtin.id == Id::Draw => Taint::Drawn,
            ExprKind::Builtin(builtin, _) if builtin.id == Id::Blocks && taint == Taint::Drawn => Taint::Cut(expr.span),
            ExprKind::Builtin(builtin, _) if builtin.id == Id::Split && taint == Taint::Drawn => Taint::Clean,
            ExprKind::Builtin(builtin, _) if builtin.id == Id::Transpose && taint == Taint::Drawn => {
                if expr.ty == Type::list_of(Type::Text) {
                    self.turns.push(expr.span);
                }
                taint
            }
            // Digits that were cut from a row are just as wrong once they have been made ints.
            _ if taint == Taint::Drawn && !expr.ty.any(&mut |ty| *ty == Type::Text) => Taint::Clean,
            _ => taint,
        }
    }
}
