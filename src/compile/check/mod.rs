//! From the tree to a program: names, types and what may stand where.
//!
//! Declarations come in any order, so a formula or a rule set is checked when it is first needed. After a mistake
//! the checker goes on with [`Type::Error`], which fits everywhere, so that each mistake is reported once.

mod action;
mod annotation;
mod answer;
mod board;
mod build;
mod call;
mod collection;
mod convert;
mod cost;
mod dead_rules;
mod drawn_numbers;
mod enumeration;
mod expansion;
mod expr;
mod flag_promise;
mod formula;
mod index;
mod input;
mod legend;
mod lint;
mod look;
mod names;
mod opening;
mod operator;
mod other_board;
mod part;
mod procedure;
mod recursion;
mod rules;
mod search;
mod sequence;
mod shift;
mod size;
mod stale;
mod symbol_values;
mod tiling;
mod trigger;
mod turning;

use hashbrown::HashMap;

use crate::base::diagnostic::{Code, Diagnostic, SourceId, Span};
use crate::compile::program::{Expr, ExprKind, GlobalId, Program, Query};
use crate::compile::syntax::tree::{self, File};
use crate::data::board::Bits;
use crate::data::value::Type;
pub(crate) use expr::fields_of;
use flag_promise::without_infinity;
use formula::{Formula, Template};
pub(crate) use index::{Mention, NameKind};
use names::{Declared, Scope};
use rules::Instance;

/// Checks the file with each setting in place of its `let`. The program is sound only if no error is reported.
pub(crate) fn check<'t>(file: &'t File, settings: &[&'t tree::Setting]) -> (Program, Vec<Diagnostic>) {
    let mut checker = Checker::new(file);
    checker.declarations(settings);
    checker.finish()
}

/// Gives what the names stand for, in place of the program.
pub(crate) fn check_for_editor(file: &File) -> (Vec<Mention>, Vec<Diagnostic>) {
    let mut checker = Checker { index: Some(Vec::new()), ..Checker::new(file) };
    checker.declarations(&[]);
    checker.note_declarations();
    (checker.index.take().unwrap_or_default(), checker.finish().1)
}

struct Checker<'t> {
    file: &'t File,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    /// The names of the top level.
    names: HashMap<&'t str, Declared>,
    formulas: Vec<Formula<'t>>,
    templates: Vec<Template<'t>>,
    /// By `RulesId`.
    instances: Vec<Instance<'t>>,
    scope: Scope<'t>,
    /// The declarations that are being checked, outermost first, each with the span that identifies it.
    in_progress: Vec<(String, Span)>,
    /// The `let`s with parameters among those.
    open_functions: Vec<recursion::OpenFunction>,
    calls: procedure::Calls,
    /// By `SearchId`.
    demands: Vec<search::RouteUse>,
    /// What the sizes in the input depend on, and where each size is written.
    sizes: Vec<(Bits, Span)>,
    /// The name in each `with`.
    what_ifs: Vec<(GlobalId, Span)>,
    /// The globals that some expression names.
    mentioned: Bits,
    /// The functions that stand for an `initial(…)`.
    initials: Bits,
    has_grid: bool,
    first_use_of_grid: Option<Span>,
    size: size::Size,
    index: Option<Vec<Mention>>,
}

impl<'t> Checker<'t> {
    fn new(file: &'t File) -> Self {
        Self {
            file,
            program: Program::default(),
            diagnostics: Vec::new(),
            names: HashMap::new(),
            formulas: Vec::new(),
            templates: Vec::new(),
            instances: Vec::new(),
            scope: Scope::default(),
            in_progress: Vec::new(),
            open_functions: Vec::new(),
            calls: procedure::Calls::default(),
            demands: Vec::new(),
            sizes: Vec::new(),
            what_ifs: Vec::new(),
            mentioned: Bits::default(),
            initials: Bits::default(),
            has_grid: false,
            first_use_of_grid: None,
            size: size::Size::default(),
            index: None,
        }
    }

    fn declarations(&mut self, settings: &[&'t tree::Setting]) {
        self.board();
        self.declare_enums();
        self.legend();
        self.declare_fields();
        let queries = self.declare_formulas();
        self.apply_settings(settings);
        let progress = self.input();
        self.computed_board();
        self.answer(progress);
        self.number_letters();
        self.questions(&queries);
        self.accepts();
        self.look();
        self.what_is_unused();
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Reports a mistake, and gives the expression that stands in for it.
    fn fail(&mut self, diagnostic: Diagnostic) -> Expr {
        let span = diagnostic.span().unwrap_or_default();
        self.report(diagnostic);
        Expr::error(span)
    }

    /// Reports what is missing, unless a declaration that did not parse may be that very thing.
    fn report_missing(&mut self, diagnostic: Diagnostic) {
        if !self.file.is_broken && !self.size.is_exceeded {
            self.report(diagnostic);
        }
    }

    /// Reports each declaration after the first, of a kind that a file has once.
    fn only_once(&mut self, what: &str, hint: &str, mut spans: impl Iterator<Item = Span>) {
        let Some(first) = spans.next() else { return };
        for again in spans {
            let error = Diagnostic::new(Code::Duplicate, format!("the file has a second {what}"));
            self.report(error.at(again).label(first, "the first").hint(hint));
        }
    }

    /// `named` has the formula of each query that has a name.
    fn questions(&mut self, named: &[Option<usize>]) {
        for (query, formula) in self.file.queries.iter().zip(named) {
            let value = match formula {
                Some(formula) => self.use_formula(*formula, query.value.span),
                None => self.root(&query.value),
            };
            let value = self.printable(value);
            self.program.queries.push(Query {
                name: query.name.as_ref().map(|name| name.text.clone()),
                written_ty: value.ty.clone(),
                value,
            });
        }
        for promise in &self.file.expects {
            let promise = self.root(promise);
            let promise = self.as_condition(promise);
            let is_from_flag = promise.span.source != SourceId::Puzzle;
            self.program.expects.push(if is_from_flag { without_infinity(promise, true) } else { promise });
        }
        if let Some(objective) = &self.file.objective {
            let objective = self.root(objective);
            self.program.objective = Some(self.as_type(objective, &Type::Int));
        }
        if self.file.queries.is_empty() {
            let end = Span { start: usize::MAX, end: usize::MAX, ..Span::default() };
            let error = Diagnostic::new(Code::Missing, "the file has no `query`, so there is nothing to answer");
            self.report_missing(error.at(end).hint("add one, such as `query shortest from top_left to bottom_right`"));
        }
    }

    /// Mistakes count even where nothing leads to them.
    fn what_is_unused(&mut self) {
        for index in 0..self.formulas.len() {
            self.force(index, Span::default());
        }
        self.unused_rule_sets();
        self.unused_templates();
        for setting in self.file.tests.iter().flat_map(|test| &test.settings) {
            self.test_setting(setting);
        }
    }

    fn finish(mut self) -> (Program, Vec<Diagnostic>) {
        self.erase_enums();
        self.what_ifs_leave_the_board_alone();
        self.grid_is_there_if_used();
        self.signs_have_values_if_read();
        self.tiles_are_not_listed();
        self.lint();
        if !self.diagnostics.iter().any(|diagnostic| diagnostic.is_error) {
            self.follow_drawn_numbers();
            self.finish_work_on_other_boards();
        }
        let demands = &self.demands;
        let mut note_demand = |expr: &mut Expr| {
            if let ExprKind::Search(search) = &mut expr.kind {
                search.demand = demands[search.id.0 as usize].demand;
            }
        };
        self.program.for_each_root(&mut |root| root.transform(&mut note_demand));
        (self.program, self.diagnostics)
    }

    fn global(&mut self, id: GlobalId, span: Span) -> Expr {
        self.mentioned.insert(id.0);
        if self.program[id].reads.grid {
            self.first_use_of_grid.get_or_insert(span);
        }
        Expr::new(ExprKind::Global(id), self.program[id].ty.clone(), span)
    }
}

fn is_error(expr: &Expr) -> bool {
    expr.ty == Type::Error
}
