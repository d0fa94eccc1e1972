//! The values that symbols have when the legend gives none.

use hashbrown::HashMap;

use super::Checker;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{
    ActionKind, Clause, Definition, Expr, ExprKind, Field, FieldKind, GlobalId, LegendLine, LocalId, Pattern, Program,
    Reading, SearchKind, SlotKind, StepName, SymbolRange, Target, small_letter,
};
use crate::data::board::{Bits, Symbol};
use crate::data::builtin::{Fold, Id, Operator, SetOperation};
use crate::data::value::{Carries, Type};

impl Checker<'_> {
    /// Numbers the letters beyond ASCII, so that they are told apart and still fit a set variable.
    pub(super) fn number_letters(&mut self) {
        let lines = self.program.legend.lines.iter().filter(|line| self.things_valued_by_symbol(line).next().is_some());
        let of_sets = self.set_fields().flat_map(|(_, symbols)| symbols);
        let chars = lines.flat_map(|line| &line.symbols).chain(of_sets).flat_map(SymbolRange::chars);
        let (mut letters, mut has_ascii_letters) = (Bits::default(), false);
        // Ranges overlap only in a file that has a mistake.
        for c in chars.take(2 * char::MAX as usize) {
            has_ascii_letters |= c.is_ascii_alphabetic();
            small_letter(c).map(|letter| letters.insert(letter.into()));
        }
        self.program.legend.letters = letters.iter().filter_map(char::from_u32).collect();
        self.program.legend.first_letter_value = if has_ascii_letters { 26 } else { 0 };
    }

    /// Every sign has the value 0, so a file that reads the values of two on one line must give them some.
    pub(super) fn signs_have_values_if_read(&mut self) {
        let mut errors = Vec::new();
        for (field, symbols) in self.set_fields() {
            errors.extend(two_signs(symbols).map(|([a, b], span)| {
                Diagnostic::new(
                    Code::BadLegend,
                    format!("`{}` cannot tell {a} from {b}: both have the value 0", field.name),
                )
                .at(span)
                .hint(format!("read it as a `word`, and test it with `{a} in {}`", field.name))
            }));
        }
        let mut readers = None;
        for line in &self.program.legend.lines {
            let Some(([a, b], span)) = two_signs(&line.symbols) else { continue };
            for thing in self.things_valued_by_symbol(line) {
                let Some(reader) = readers.get_or_insert_with(|| value_readers(&self.program)).get(&thing) else {
                    continue;
                };
                let name = &self.program[thing].name;
                errors.push(
                    Diagnostic::new(Code::BadLegend, format!("{a} and {b} give `{name}` no value of their own"))
                        .label(span, "both would have the value 0")
                        .label(*reader, "the value is read here")
                        .hint(format!("give each a line, as in `{a} = {name}(0)` and `{b} = {name}(1)`; if they are alike, write `{name}(0)` here")),
                );
            }
        }
        self.diagnostics.extend(errors);
    }

    fn things_valued_by_symbol(&self, line: &LegendLine) -> impl Iterator<Item = GlobalId> {
        let unvalued = line.things.iter().filter(|(_, given)| given.is_none());
        let things = unvalued.filter_map(|(thing, _)| self.program.legend.things.get(*thing));
        things.filter(|thing| thing.carries == Carries::Int).map(|thing| thing.global)
    }

    fn set_fields(&self) -> impl Iterator<Item = (&Field, &[SymbolRange])> {
        self.program.format.readings().into_iter().filter_map(|reading| match reading {
            Reading::Field(field @ Field { kind: FieldKind::Set { symbols, .. }, .. }) => Some((field, &symbols[..])),
            _ => None,
        })
    }
}

/// The first two symbols that are neither letters nor digits, quoted, and where the symbols are written.
fn two_signs(symbols: &[SymbolRange]) -> Option<([String; 2], Span)> {
    let is_sign = |c: &char| !c.is_alphabetic() && !c.is_ascii_digit();
    let mut signs = symbols.iter().flat_map(SymbolRange::chars).filter(is_sign).map(|c| Symbol::Char(c).quoted());
    Some(([signs.next()?, signs.next()?], symbols.first()?.span.to(symbols.last()?.span)))
}

/// What a layer's values can pass through on their way to an expression that reads them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Global(GlobalId),
    Local(LocalId),
    Result(u32),
    Walkers,
}

/// For each global whose values may be read, one expression that reads them.
fn value_readers(program: &Program) -> HashMap<GlobalId, Span> {
    let (mut sources, mut pending) = (value_sources(program), Vec::new());
    for root in program.roots() {
        root.for_each_part(&mut |part| pending.extend(read_layer(part).map(|layer| (layer, part.span))));
    }
    let mut readers = HashMap::new();
    while let Some((expr, reader)) = pending.pop() {
        let mut follow = |part| pending.push((part, reader));
        let holder = match &expr.kind {
            _ if !expr.ty.any(&mut |ty| ty.carried().is_some()) => continue,
            ExprKind::Global(id) | ExprKind::State(_, Some(id)) => {
                readers.entry(*id).or_insert(reader);
                Holder::Global(*id)
            }
            ExprKind::Local(local) => Holder::Local(*local),
            ExprKind::Call(function, _) | ExprKind::Recur(function, _) => Holder::Result(function.0),
            ExprKind::Step(StepName::Walkers | StepName::Others) => Holder::Walkers,
            _ => {
                passed_on(program, expr).into_iter().for_each(follow);
                continue;
            }
        };
        sources.remove(&holder).into_iter().flatten().for_each(&mut follow);
    }
    readers
}

/// The layer whose values an expression reads.
fn read_layer(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Operator(Operator::ValueAt, sides) => Some(&sides[1]),
        ExprKind::Operator(Operator::Part, sides) => Some(&sides[0]),
        ExprKind::Builtin(builtin, arguments) => {
            let is_fold = matches!(
                builtin.fold(),
                Some(Fold::Sum | Fold::Product | Fold::Lcm | Fold::Gcd | Fold::Xor | Fold::Min | Fold::Max)
            );
            arguments.first().filter(|it| {
                (is_fold || matches!(builtin.id, Id::Values | Id::Matrix | Id::Json))
                    && matches!(it.ty, Type::Layer(..))
            })
        }
        _ => None,
    }
}

/// The parts of an expression whose layers' values may be in its result.
fn passed_on<'p>(program: &'p Program, expr: &'p Expr) -> Vec<&'p Expr> {
    let mut parts = Vec::new();
    match &expr.kind {
        ExprKind::Operator(Operator::Sets(SetOperation::Intersection | SetOperation::Difference), sides) => {
            parts.extend(sides.iter().find(|side| side.ty.carried().is_some()));
        }
        ExprKind::Operator(Operator::MakeLayer, _) => {}
        ExprKind::Comprehension(each) => parts.push(&each.item),
        ExprKind::With(with) => parts.push(&with.body),
        ExprKind::Search(search) => match search.kind {
            SearchKind::Regions => parts.extend(&search.start),
            SearchKind::States | SearchKind::Deadends | SearchKind::Run => {
                parts.extend(program[search.rules].setup_exprs())
            }
            _ => {}
        },
        _ => expr.for_each_child(&mut |child| parts.push(child)),
    }
    parts
}

/// The expressions that each holder gets its value from.
fn value_sources(program: &Program) -> HashMap<Holder, Vec<&Expr>> {
    let mut sources: HashMap<Holder, Vec<&Expr>> = HashMap::new();
    let mut add = |holder: Holder, source| sources.entry(holder).or_default().push(source);
    let mut bindings: Vec<(&Pattern, &Expr)> = Vec::new();
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        if let Definition::Formula(formula) | Definition::RuleFormula(formula) = &global.definition {
            add(Holder::Global(id), formula);
        }
    }
    (0..).zip(&program.functions).for_each(|(id, function)| add(Holder::Result(id), &function.body));
    for rules in &program.rule_sets {
        for action in rules.actions() {
            match &action.kind {
                ActionKind::Let(names, value) | ActionKind::Choose(names, value) | ActionKind::For(names, value, _) => {
                    bindings.push((names, value))
                }
                ActionKind::Assign(Target::Slot(slot), _, value)
                    if let SlotKind::Layer(id) = rules.slot(*slot).kind =>
                {
                    add(Holder::Global(id), value);
                }
                _ => {}
            }
        }
    }
    for root in program.roots() {
        root.for_each_part(&mut |part| match &part.kind {
            ExprKind::Repeat(repeat) => {
                bindings.extend([(&repeat.names, &repeat.first), (&repeat.names, &repeat.next)]);
                bindings.extend(repeat.driver.as_ref().map(|(names, source)| (names, source)));
            }
            ExprKind::Demand(demand) => {
                bindings.extend(part.binders().into_iter().map(|names| (names, &demand.sequence)))
            }
            ExprKind::Call(function, arguments) | ExprKind::Recur(function, arguments) => {
                program[*function].params.iter().zip(arguments).for_each(|(param, it)| add(Holder::Local(*param), it));
            }
            ExprKind::Comprehension(each) => bindings.extend(each.clauses.iter().filter_map(|clause| match clause {
                Clause::For(names, source) | Clause::Let(names, source) => Some((names, source)),
                Clause::If(_) => None,
            })),
            ExprKind::With(with) => add(Holder::Global(with.target), &with.value),
            ExprKind::Search(search) => {
                search
                    .start
                    .iter()
                    .filter(|_| search.kind != SearchKind::Regions)
                    .for_each(|it| add(Holder::Walkers, it));
                search.captures.iter().for_each(|(local, value)| add(Holder::Local(*local), value));
            }
            _ => {}
        });
    }
    while let Some((names, value)) = bindings.pop() {
        match names {
            Pattern::Name(local) => add(Holder::Local(*local), value),
            Pattern::Tuple(parts) => bindings.extend(parts.iter().map(|part| (part, value))),
        }
    }
    sources
}
