//! A checked puzzle: its rule sets, formulas, legend and input format, with every name resolved.

mod appearance;
mod barred;
mod code_cell;
mod constant;
mod expr;
mod format;
mod legend;
mod rays;
mod reads;
mod rules;
mod search;
mod sequence;

use std::ops::{Index, IndexMut};

pub(crate) use appearance::{Appearance, Costume, Wearer};
pub(crate) use code_cell::CodeCell;
pub(crate) use constant::constant;
pub(crate) use expr::{Clause, Comprehension, Expr, ExprKind, Logic, Pattern, StepName, Update, With};
pub(crate) use format::{Field, FieldKind, Format, Listing, Reading, RunLength, Store};
pub(crate) use legend::{EdgeClaim, Legend, LegendLine, SymbolRange, Thing, small_letter};
pub(crate) use reads::Reads;
pub(crate) use rules::{Action, ActionKind, Influence, MoveLine, Rule, RuleSet, Slot, SlotKind, Target, Walkers};
pub(crate) use search::{RouteDemand, Search, SearchKind, Threshold};
pub(crate) use sequence::{Demand, Frontier, Repeat, RepeatPlan, Wanted};

use crate::base::diagnostic::{RunCounts, Span};
use crate::base::tuning::Tuning;
use crate::data::board::Shape;
use crate::data::value::{Enumeration, Type};

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub shape: Shape,
    pub legend: Legend,
    pub format: Format,
    pub enums: Vec<std::sync::Arc<Enumeration>>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    pub rule_sets: Vec<RuleSet>,
    pub queries: Vec<Query>,
    pub expects: Vec<Expr>,
    /// The rows of `board = …`, which take the place of the input's grid.
    pub board: Option<Expr>,
    /// How another program's output for one case is read, and what makes it right.
    pub answer: Vec<Reading>,
    pub accepts: Vec<Expr>,
    pub appearance: Appearance,
    /// The int that `generate --maximize` is to make great.
    pub objective: Option<Expr>,
    /// Each local name has one fixed place. Only a function that calls itself has to save those that it uses.
    pub locals: u32,
    /// How many `with`s and searches have a site: a place in each environment for what they keep.
    pub sites: usize,
    /// Whether the board has levels although its grid has none, under `board endless levels`.
    pub adds_levels: bool,
    /// On a grid of numbers: a place where rows from `draw` are taken apart by character on their way to a board.
    pub cut_numbers: Option<Span>,
    pub tuning: Tuning,
    /// Where the compiled code notes how often each instruction runs, if that is wanted.
    pub run_counts: Option<std::sync::Arc<RunCounts>>,
}

/// A value that has one meaning throughout a case, unless `with` changes it.
#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub name: String,
    pub ty: Type,
    pub span: Span,
    pub definition: Definition,
    /// What it is made from, itself included.
    pub reads: Reads,
}

impl Global {
    /// `None` also for a `let` of a rule set, which means nothing without a state.
    pub fn formula(&self) -> Option<&Expr> {
        if let Definition::Formula(formula) = &self.definition { Some(formula) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Definition {
    /// Named in the legend.
    Thing,
    /// Set by the input.
    Field,
    Formula(Expr),
    /// A `let` of a rule set, which follows the state and so is never kept.
    RuleFormula(Expr),
    /// Holds the value of the expressions that name it as their [`Expr::memo`].
    Memo,
}

/// A `let` with parameters, for one list of argument types.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub params: Vec<LocalId>,
    pub body: Expr,
    /// Whether it belongs to a rule set, and so sees the state.
    pub sees_state: bool,
    /// If it may call itself: a global that reads what it does, and so tells when its results are out of date.
    pub results: Option<GlobalId>,
    pub reads: Reads,
    pub code: CodeCell,
}

#[derive(Clone, Debug)]
pub(crate) struct Query {
    pub name: Option<String>,
    pub value: Expr,
    /// The type as the file has it, which knows the names of named values.
    pub written_ty: Type,
}

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident $(: $field:ident of $item:ty)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $id(pub u32);

        impl $id {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        $(impl Index<$id> for Program {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        })?
    )*};
}

ids! {
    GlobalId: globals of Global;
    FunctionId: functions of Function;
    RulesId: rule_sets of RuleSet;
    /// A name bound by `for`, `choose`, a parameter, a trigger or a `let` among actions.
    LocalId;
    /// A part of the state of one rule set: a variable, or a layer that the rules change.
    SlotId;
}

impl Program {
    /// Whether working it out starts a search each time.
    pub fn runs_a_search(&self, expr: &Expr) -> bool {
        let mut runs = match expr.kind {
            _ if expr.memo.is_some() => return false,
            ExprKind::Search(_) | ExprKind::With(_) | ExprKind::OnBoard(_) => true,
            ExprKind::Call(function, _) => self.runs_a_search(&self[function].body),
            _ => false,
        };
        expr.for_each_child(&mut |child| runs = runs || self.runs_a_search(child));
        runs
    }

    /// Whether a global stands for a parameter of a rule set, and so has a value only inside a `with`.
    pub fn is_parameter(&self, id: GlobalId) -> bool {
        self.rule_sets.iter().any(|rules| rules.params.contains(&id))
    }

    /// Whether some `with` replaces this global.
    pub fn is_varied(&self, id: GlobalId) -> bool {
        self.roots().any(|root| root.any(|part| matches!(&part.kind, ExprKind::With(with) if with.target == id)))
    }

    /// Whether a recurrence comes back to itself only through plain formulas, and not from inside a search, a sequence or a
    /// `with`. The helpers that it calls must also be small enough to be written out.
    pub fn recurs_directly(&self, function: FunctionId) -> bool {
        const MAX_CALLS: usize = 256;
        let (mut pending, mut seen, mut calls) = (vec![(&self[function].body, false)], vec![(function, false)], 0);
        while let Some((expr, is_enclosed)) = pending.pop() {
            match expr.kind {
                ExprKind::Recur(called, _) if called == function && is_enclosed => return false,
                ExprKind::Recur(called, _) if seen.contains(&(called, is_enclosed)) => {}
                ExprKind::Recur(called, _) => {
                    seen.push((called, is_enclosed));
                    pending.push((&self[called].body, is_enclosed));
                }
                ExprKind::Call(..) if calls == MAX_CALLS => return false,
                ExprKind::Call(called, _) => {
                    calls += 1;
                    pending.push((&self[called].body, is_enclosed));
                }
                _ => {}
            }
            use ExprKind::{Demand, OnBoard, Repeat, Search, With};
            let encloses = matches!(expr.kind, Repeat(_) | Demand(_) | OnBoard(_) | With(_) | Search(_));
            expr.for_each_child(&mut |child| pending.push((child, is_enclosed || encloses)));
        }
        true
    }

    /// Whether the cells in an input get their places only once the whole case has been read.
    pub fn places_cells_late(&self) -> bool {
        self.shape.is_endless || self.board.is_some()
    }

    /// That of the grid in the input.
    pub fn written_shape(&self) -> Shape {
        let has_levels = self.shape.has_levels && !self.adds_levels;
        let bounded = Shape { has_levels, is_endless: false, has_endless_levels: false, repeats: false, ..self.shape };
        if self.board.is_some() || self.adds_levels { bounded } else { self.shape }
    }

    /// Adds a global that reads only itself, until its definition says more.
    pub fn add_global(&mut self, name: String, ty: Type, span: Span, definition: Definition) -> GlobalId {
        let id = GlobalId(self.globals.len() as u32);
        let mut reads = Reads::default();
        reads.grid = matches!(definition, Definition::Thing);
        reads.globals.insert(id.0);
        self.globals.push(Global { name, ty, span, definition, reads });
        id
    }

    /// Adds a function whose results are kept. `reads` is what its body reads, apart from the parameters.
    pub fn add_recurrence(&mut self, name: String, params: Vec<LocalId>, body: Expr, reads: Reads) -> FunctionId {
        let results = self.add_global(name, Type::Unknown, body.span, Definition::Memo);
        self[results].reads.add(&reads);
        let code = CodeCell::default();
        self.functions.push(Function { params, body, sees_state: false, results: Some(results), reads, code });
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub fn add_local(&mut self) -> LocalId {
        self.locals += 1;
        LocalId(self.locals - 1)
    }

    /// Every outermost expression that is worked out after the input is read.
    pub fn roots(&self) -> impl Iterator<Item = &Expr> {
        let formulas = self.globals.iter().filter_map(|global| match &global.definition {
            Definition::Formula(expr) | Definition::RuleFormula(expr) => Some(expr),
            _ => None,
        });
        let of_rules = self.rule_sets.iter().flat_map(|rules| rules.setup_exprs().chain(rules.move_exprs()));
        let bodies = self.functions.iter().map(|function| &function.body);
        formulas
            .chain(bodies)
            .chain(of_rules)
            .chain(self.rule_sets.iter().flat_map(|rules| &rules.open_cells))
            .chain(self.queries.iter().map(|query| &query.value))
            .chain(&self.expects)
            .chain(&self.accepts)
            .chain(&self.board)
            .chain(&self.objective)
            .chain(self.appearance.formulas())
    }

    /// Calls `visit` on each of [`Self::roots`].
    pub fn for_each_root(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        for global in &mut self.globals {
            if let Definition::Formula(expr) | Definition::RuleFormula(expr) = &mut global.definition {
                visit(expr);
            }
        }
        self.functions.iter_mut().for_each(|function| visit(&mut function.body));
        self.rule_sets.iter_mut().for_each(|rules| rules.for_each_expr_mut(visit));
        self.rule_sets.iter_mut().flat_map(|rules| &mut rules.open_cells).for_each(&mut *visit);
        self.queries
            .iter_mut()
            .map(|query| &mut query.value)
            .chain(&mut self.expects)
            .chain(&mut self.accepts)
            .chain(&mut self.board)
            .chain(&mut self.objective)
            .chain(self.appearance.formulas_mut())
            .for_each(visit);
    }
}
