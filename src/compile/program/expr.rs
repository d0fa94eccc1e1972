//! Typed expressions.

use super::{CodeCell, Demand, FunctionId, GlobalId, LocalId, Repeat, Search, SlotId, Wanted};
use crate::base::diagnostic::Span;
use crate::base::plan::Plan;
use crate::data::builtin::{Builtin, Comparison, Id, Operator, SetOperation};
use crate::data::value::{Type, Value};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// Where the value is kept, if it depends on no local name and no state.
    pub memo: Option<GlobalId>,
    pub code: CodeCell,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Const(Value),
    Global(GlobalId),
    Local(LocalId),
    /// A variable, or a changing layer with the global that it starts from.
    State(SlotId, Option<GlobalId>),
    Step(StepName),
    Operator(Operator, Vec<Expr>),
    Logic(Logic, Vec<Expr>),
    Builtin(&'static Builtin, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// A call of a function that may call itself. Its results are kept.
    Recur(FunctionId, Vec<Expr>),
    Repeat(Box<Repeat>),
    Demand(Box<Demand>),
    /// The rows of a board, and what is worked out on it.
    OnBoard(Box<[Expr; 2]>),
    /// Always a list; a set or a layer is made from it.
    Comprehension(Box<Comprehension>),
    With(Box<With>),
    Search(Box<Search>),
}

/// The operations that test conditions, or that work out only the operands they need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logic {
    Not,
    And,
    Or,
    If,
    Otherwise,
    /// Its operand, or `none` if that overflows. Only rewriting makes it.
    UnlessOverflow,
    /// A look-up in the table of a plan, and the fold that it stands for, which gives the value where the look-up is `none`.
    /// Only rewriting makes it.
    Tabulated(Plan),
    /// The same, where the look-up always gives the value. The fold as written is there for the analyses alone.
    Replaced(Plan),
}

/// What a rule can know about the step that is being taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepName {
    Here,
    Next,
    Beyond,
    /// The edge between `here` and `next`, if the step crosses one. Only the checker writes it.
    Crossed,
    Dir,
    Cost,
    Label,
    Walkers,
    Others,
}

impl StepName {
    pub const NAMED: [(&str, Self); 8] = [
        ("here", Self::Here),
        ("next", Self::Next),
        ("beyond", Self::Beyond),
        ("dir", Self::Dir),
        ("cost", Self::Cost),
        ("label", Self::Label),
        ("walkers", Self::Walkers),
        ("others", Self::Others),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|(_, known)| *known == self).map_or("next", |(name, _)| name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Comprehension {
    pub clauses: Vec<Clause>,
    pub item: Expr,
}

impl Comprehension {
    /// What gives the items, and how many clauses come before it: the item itself, or a value that is named and tested.
    pub fn trial(&self) -> Option<(usize, &Expr)> {
        match (self.clauses.as_slice(), &self.item.kind) {
            ([before @ .., Clause::Let(name, value), Clause::If(_)], &ExprKind::Local(item)) => {
                name.binds(item).then_some((before.len(), value))
            }
            (before, _) => Some((before.len(), &self.item)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Clause {
    For(Pattern, Expr),
    If(Expr),
    /// Names one value. Only rewriting makes it.
    Let(Pattern, Expr),
}

impl Clause {
    /// The names and the value, if this names just one value.
    pub fn as_binding(&self) -> Option<(&Pattern, &Expr)> {
        match self {
            Self::Let(names, value) => Some((names, value)),
            Self::For(names, list) => {
                Some((names, list.operand_of(Operator::MakeList).filter(|_| list.memo.is_none())?))
            }
            Self::If(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pattern {
    Name(LocalId),
    Tuple(Vec<Pattern>),
}

impl Pattern {
    pub fn locals(&self) -> Vec<LocalId> {
        match self {
            Self::Name(name) => vec![*name],
            Self::Tuple(parts) => parts.iter().flat_map(Self::locals).collect(),
        }
    }

    pub fn for_each_name(&mut self, visit: &mut dyn FnMut(&mut LocalId)) {
        match self {
            Self::Name(name) => visit(name),
            Self::Tuple(parts) => parts.iter_mut().for_each(|part| part.for_each_name(visit)),
        }
    }

    pub fn binds(&self, local: LocalId) -> bool {
        match self {
            Self::Name(name) => *name == local,
            Self::Tuple(parts) => parts.iter().any(|part| part.binds(local)),
        }
    }
}

/// `=`, `+=` or `-=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Set,
    Add,
    Remove,
}

impl Update {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Set => "=",
            Self::Add => "+=",
            Self::Remove => "-=",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct With {
    pub body: Expr,
    pub target: GlobalId,
    /// The target as it is outside this `with`, which inside rules may be a part of the state.
    pub before: Expr,
    pub update: Update,
    pub value: Expr,
    /// Numbers the `with`s that try many values, and so may repay a plan.
    pub site: Option<usize>,
}

/// Two expressions that are written alike are equal, wherever they stand.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

/// The body of both `for_each_child` methods; `$($borrow)+` is `&` or `&mut`.
macro_rules! visit_children {
    ($expr:ident, $visit:ident, $($borrow:tt)+) => {
        match $($borrow)+ $expr.kind {
            ExprKind::Const(_) | ExprKind::Global(_) | ExprKind::Local(_) | ExprKind::State(..) | ExprKind::Step(_) => {}
            ExprKind::Operator(_, operands)
            | ExprKind::Logic(_, operands)
            | ExprKind::Builtin(_, operands)
            | ExprKind::Call(_, operands)
            | ExprKind::Recur(_, operands) => operands.into_iter().for_each($visit),
            ExprKind::OnBoard(parts) => ($($borrow)+ **parts).into_iter().for_each($visit),
            ExprKind::Repeat(repeat) => {
                let Repeat { first, driver, condition, next, .. } = $($borrow)+ **repeat;
                let source = driver.into_iter().map(|(_, source)| source);
                [first].into_iter().chain(source).chain(condition).chain([next]).for_each($visit);
            }
            ExprKind::Demand(demand) => {
                $visit($($borrow)+ demand.sequence);
                if let Wanted::Item(part) | Wanted::Prefix(part) | Wanted::Scan(_, _, part) = $($borrow)+ demand.wanted {
                    $visit(part);
                }
            }
            ExprKind::Comprehension(comprehension) => {
                for Clause::For(_, part) | Clause::If(part) | Clause::Let(_, part) in $($borrow)+ comprehension.clauses {
                    $visit(part);
                }
                $visit($($borrow)+ comprehension.item);
            }
            ExprKind::With(with) => {
                [$($borrow)+ with.before, $($borrow)+ with.value, $($borrow)+ with.body].into_iter().for_each($visit);
            }
            ExprKind::Search(search) => {
                let Search { start, goal, until, orders, radius, layers, captures, .. } = $($borrow)+ **search;
                layers.into_iter().for_each(|(_, part)| $visit(part));
                captures.into_iter().for_each(|(_, part)| $visit(part));
                [start, goal, orders, until, radius].into_iter().flatten().for_each($visit);
            }
        }
    };
}

/// The body of both `binders` methods.
macro_rules! binders {
    ($expr:ident, $($borrow:tt)+) => {
        match $($borrow)+ $expr.kind {
            ExprKind::Comprehension(each) => ($($borrow)+ each.clauses).into_iter().filter_map(|clause| match clause {
                Clause::For(names, _) | Clause::Let(names, _) => Some(names),
                Clause::If(_) => None,
            }).collect(),
            ExprKind::Repeat(repeat) => {
                let Repeat { names, driver, .. } = $($borrow)+ **repeat;
                driver.into_iter().map(|(names, _)| names).chain([names]).collect()
            }
            ExprKind::Demand(demand) => match $($borrow)+ demand.wanted {
                Wanted::Scan(_, names, _) => vec![names],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    };
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span, memo: None, code: CodeCell::default() }
    }

    pub fn constant(value: impl Into<Value>, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Const(value.into()), ty, span)
    }

    /// Stands in for an expression with a mistake in it.
    pub fn error(span: Span) -> Self {
        Self::constant(Value::None, Type::Error, span)
    }

    pub fn operator(operator: Operator, operands: Vec<Self>, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Operator(operator, operands), ty, span)
    }

    /// `|`, `&` or `-` on layers of cells, for a use that never looks at the values of the result.
    pub fn of_cells(operation: SetOperation, a: Self, b: Self) -> Self {
        let span = b.span;
        Self::operator(Operator::Sets(operation), vec![a, b], Type::CELLS, span)
    }

    /// A `not`, `and` or `or`.
    pub fn condition(logic: Logic, operands: Vec<Self>, span: Span) -> Self {
        Self::new(ExprKind::Logic(logic, operands), Type::Bool, span)
    }

    /// `self == none` or `self != none`.
    pub fn compared_with_none(self, comparison: Comparison) -> Self {
        let span = self.span;
        let none = Self::constant(Value::None, Type::Unknown, span);
        Self::operator(Operator::Compare(comparison), vec![self, none], Type::Bool, span)
    }

    /// A one-operand operator on this expression, at the same place.
    pub fn wrapped(self, operator: Operator, ty: Type) -> Self {
        let span = self.span;
        Self::operator(operator, vec![self], ty, span)
    }

    /// The operands, if this is that operator.
    #[inline]
    pub fn operands_of(&self, wanted: Operator) -> Option<&[Self]> {
        match &self.kind {
            ExprKind::Operator(operator, operands) if *operator == wanted => Some(operands),
            _ => None,
        }
    }

    /// The operand, if this is that operator with one.
    #[inline]
    pub fn operand_of(&self, wanted: Operator) -> Option<&Self> {
        self.operands_of(wanted).filter(|operands| operands.len() == 1).map(|operands| &operands[0])
    }

    /// The member, if this is a set made from just one.
    #[inline]
    pub fn only_member(&self) -> Option<&Self> {
        let is_member = |operand: &&Self| matches!(operand.ty, Type::Cell | Type::Edge | Type::Direction);
        self.operand_of(Operator::MakeSet).or_else(|| self.operand_of(Operator::ToSet).filter(is_member))
    }

    /// The arguments, if this is a call of that built-in.
    pub fn arguments_of(&self, id: Id) -> Option<&[Self]> {
        match &self.kind {
            ExprKind::Builtin(builtin, arguments) if builtin.id == id => Some(arguments),
            _ => None,
        }
    }

    /// The names, the value and the body, if this is a `let … then`.
    pub fn as_let(&self) -> Option<(&Pattern, &Self, &Self)> {
        let [Self { kind: ExprKind::Comprehension(each), .. }] = self.arguments_of(Id::First)? else { return None };
        let [clause] = &each.clauses[..] else { return None };
        clause.as_binding().map(|(names, value)| (names, value, &each.item))
    }

    /// Whether the evaluator alone can work this out, and takes its parts in a way of its own.
    pub fn is_opaque(&self) -> bool {
        matches!(self.kind, ExprKind::Recur(..) | ExprKind::Repeat(_) | ExprKind::Demand(_) | ExprKind::OnBoard(_))
    }

    /// The patterns whose names this expression itself binds.
    pub fn binders(&self) -> Vec<&Pattern> {
        binders!(self, &)
    }

    pub fn binders_mut(&mut self) -> Vec<&mut Pattern> {
        binders!(self, &mut)
    }

    /// Calls `visit` on each local name that this expression itself binds.
    pub fn for_each_bound_name(&mut self, visit: &mut dyn FnMut(&mut LocalId)) {
        match &mut self.kind {
            ExprKind::Search(search) => search.captures.iter_mut().for_each(|(local, _)| visit(local)),
            _ => self.binders_mut().into_iter().for_each(|names| names.for_each_name(visit)),
        }
    }

    pub fn is_step(&self, name: StepName) -> bool {
        matches!(self.kind, ExprKind::Step(found) if found == name)
    }

    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit_children!(self, visit, &);
    }

    pub fn for_each_child_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        self.code = CodeCell::default();
        if let ExprKind::Repeat(repeat) = &mut self.kind {
            repeat.plan = None;
        }
        visit_children!(self, visit, &mut);
    }

    /// The first part of this expression, outermost first, that passes the test.
    pub fn find(&self, test: &mut dyn FnMut(&Self) -> bool) -> Option<&Self> {
        let mut found = test(self).then_some(self);
        self.for_each_child(&mut |child| found = found.or_else(|| child.find(test)));
        found
    }

    pub fn any(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        self.find(&mut test).is_some()
    }

    pub fn uses(&self, local: LocalId) -> bool {
        self.any(|part| matches!(part.kind, ExprKind::Local(found) if found == local))
    }

    /// Calls `visit` on this expression and on every part of it.
    pub fn for_each_part<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        self.for_each_child(&mut |child| child.for_each_part(visit));
    }

    /// Calls `visit` on every part, innermost first.
    pub fn transform(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        self.for_each_child_mut(&mut |child| child.transform(visit));
        visit(self);
    }
}
