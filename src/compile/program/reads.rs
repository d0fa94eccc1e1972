//! What an expression depends on.

use super::{Definition, Expr, ExprKind, GlobalId, Influence, LocalId, Program, RuleSet, StepName};
use crate::data::board::Bits;
use crate::data::builtin::Needs;

#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    /// Directly, or through formulas, functions and rules.
    pub globals: Bits,
    /// Those that are bound outside the expression.
    pub locals: Vec<LocalId>,
    pub slots: Bits,
    /// One bit for each [`StepName`].
    steps: u16,
    pub grid: bool,
    pub case: bool,
    pub searches: bool,
}

impl Reads {
    /// Whether the value is the same wherever in a case it is needed, `with` aside.
    pub fn is_closed(&self) -> bool {
        self.locals.is_empty() && !self.state()
    }

    /// Whether it reads the state or the step.
    pub fn state(&self) -> bool {
        self.any_step() || !self.slots.is_empty()
    }

    pub fn any_step(&self) -> bool {
        self.steps != 0
    }

    pub fn step(&self, name: StepName) -> bool {
        self.steps >> name as u16 & 1 == 1
    }

    /// The names of the step that it reads.
    pub fn step_names(&self) -> impl Iterator<Item = StepName> {
        StepName::NAMED.iter().map(|&(_, name)| name).chain([StepName::Crossed]).filter(|&name| self.step(name))
    }

    #[inline]
    pub fn global(&self, id: GlobalId) -> bool {
        self.globals.contains(id.0)
    }

    pub fn add(&mut self, other: &Self) {
        self.add_all_but_state(other);
        self.slots.add_all(&other.slots);
        self.steps |= other.steps;
    }

    fn add_all_but_state(&mut self, other: &Self) {
        self.globals.add_all(&other.globals);
        other.locals.iter().for_each(|&local| self.add_local(local));
        self.grid |= other.grid;
        self.case |= other.case;
        self.searches |= other.searches;
    }

    fn add_local(&mut self, local: LocalId) {
        if !self.locals.contains(&local) {
            self.locals.push(local);
        }
    }
}

impl Program {
    pub fn reads(&self, expr: &Expr) -> Reads {
        self.reads_from_children(expr, &mut |child| self.reads(child))
    }

    /// One level of [`Self::reads`], for a pass that has already been over the children.
    pub fn reads_from_children(&self, expr: &Expr, of_child: &mut dyn FnMut(&Expr) -> Reads) -> Reads {
        let mut reads = Reads::default();
        let until = if let ExprKind::Search(search) = &expr.kind { search.until.as_ref() } else { None };
        if let ExprKind::OnBoard(parts) = &expr.kind {
            // The grid that the body reads is the other one.
            let (rows, body) = (of_child(&parts[0]), of_child(&parts[1]));
            [rows, Reads { grid: false, ..body }].iter().for_each(|part| reads.add(part));
            return reads;
        }
        expr.for_each_child(&mut |child| match until.is_some_and(|until| std::ptr::eq(until, child)) {
            // The state that `until` sees is that of its own search.
            true => reads.add_all_but_state(&of_child(child)),
            false => reads.add(&of_child(child)),
        });
        match &expr.kind {
            ExprKind::Global(id) => reads.add(&self[*id].reads),
            ExprKind::Local(local) => reads.add_local(*local),
            ExprKind::State(slot, _) => _ = reads.slots.insert(slot.0),
            ExprKind::Step(name) => reads.steps |= 1 << *name as u16,
            ExprKind::Builtin(builtin, _) => {
                reads.grid |= matches!(builtin.needs, Needs::Grid | Needs::Outside);
                reads.case |= builtin.needs == Needs::Case;
            }
            ExprKind::Call(function, _) | ExprKind::Recur(function, _) => reads.add(&self[*function].reads),
            ExprKind::Comprehension(_) | ExprKind::Repeat(_) | ExprKind::Demand(_) => {
                let binders = expr.binders();
                reads.locals.retain(|&local| !binders.iter().any(|names| names.binds(local)));
            }
            ExprKind::Search(search) => {
                reads.add_all_but_state(&self[search.rules].reads);
                reads.locals.retain(|local| !search.captures.iter().any(|(captured, _)| captured == local));
                reads.searches = true;
            }
            ExprKind::Const(_)
            | ExprKind::Operator(..)
            | ExprKind::Logic(..)
            | ExprKind::With(_)
            | ExprKind::OnBoard(_) => {}
        }
        reads
    }

    /// What a rule set reads. Its local names are all its own.
    pub fn reads_of_rules(&self, rules: &RuleSet) -> Reads {
        let mut reads = Reads::default();
        rules.setup_exprs().chain(rules.move_exprs()).for_each(|expr| reads.add(&self.reads(expr)));
        reads.locals.clear();
        reads
    }

    /// Whether what a step does is the same from wherever it comes.
    pub fn ignores_origin(&self, rules: &RuleSet) -> bool {
        use StepName::{Beyond, Crossed, Dir, Here, Label, Walkers};
        let reads_origin =
            |reads: Reads| [Here, Beyond, Crossed, Dir, Label, Walkers].into_iter().any(|it| reads.step(it));
        !rules.may(Influence::Slides)
            && rules.is_classical()
            && !rules.move_exprs().into_iter().skip(rules.lines.len()).any(|expr| reads_origin(self.reads(expr)))
    }

    /// Gives a global its formula, and works out what it reads.
    pub fn define(&mut self, id: GlobalId, formula: Expr, definition: fn(Expr) -> Definition) {
        let reads = self.reads(&formula);
        let global = &mut self[id];
        global.reads.add(&reads);
        global.ty = formula.ty.clone();
        global.definition = definition(formula);
    }
}
