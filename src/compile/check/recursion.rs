//! `let`s with parameters that call themselves.
//!
//! A call of a function that is still being checked is taken to have the type, and to read what the function did, in the
//! pass before; at first that is the type of `none`. The function is checked again until both stay the same.

use super::Checker;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{Definition, Expr, Function, FunctionId, LocalId, Reads};
use crate::data::value::{Type, Value};

pub(super) const MAX_PASSES: usize = 6;
/// A call with other types is another function. This many may be open for one `let`.
const MAX_OPEN_INSTANCES: usize = 3;

pub(super) struct OpenFunction {
    pub template: usize,
    pub types: Vec<Type>,
    /// Its place in `Checker::in_progress`.
    pub depth: usize,
    /// Set once it has been found to call itself.
    pub id: Option<FunctionId>,
}

impl Checker<'_> {
    /// The open instances of a `let` from which only calls have led here. A cycle through a formula is an error.
    fn open_instances(&self, template: usize) -> impl Iterator<Item = usize> {
        let (open, depth) = (&self.open_functions, self.in_progress.len());
        let is_by_calls = move |&index: &usize| open.len() - index == depth - open[index].depth;
        (0..open.len()).filter(is_by_calls).filter(move |&index| open[index].template == template)
    }

    pub(super) fn may_open_again(&self, template: usize) -> bool {
        (1..MAX_OPEN_INSTANCES).contains(&self.open_instances(template).count())
    }

    /// The function that a call stands for, if that is still being checked.
    pub(super) fn open_function(&mut self, template: usize, types: &[Type]) -> Option<FunctionId> {
        let takes = |open: &OpenFunction| {
            open.types.iter().zip(types).all(|(own, ty)| *ty == Type::Error || own.merge(ty).as_ref() == Some(own))
        };
        let index = self.open_instances(template).find(|&index| takes(&self.open_functions[index]))?;
        if self.open_functions[index].id.is_none() {
            let name = self.templates[template].name;
            let results = Some(self.program.add_global(name.text.clone(), Type::Unknown, name.span, Definition::Memo));
            let body = Expr::constant(Value::None, Type::Unknown, name.span);
            self.open_functions[index].id = Some(FunctionId(self.program.functions.len() as u32));
            self.program.functions.push(Function {
                code: Default::default(),
                params: Vec::new(),
                body,
                sees_state: false,
                results,
                reads: Reads::default(),
            });
        }
        self.open_functions[index].id
    }

    /// Gives a function that calls itself the body of the latest pass. Returns whether that pass changed nothing.
    pub(super) fn settle(&mut self, id: FunctionId, params: Vec<LocalId>, body: Expr, name: Span) -> bool {
        let mut reads = self.program.reads(&body);
        reads.locals.clear();
        if reads.state() {
            let error = Diagnostic::new(Code::Misplaced, "a `let` that calls itself cannot read the state or the step");
            self.report(error.at(name).hint("move it out of the rules, and pass it what it reads"));
        }
        let function = &mut self.program[id];
        let summary = |reads: &Reads| (reads.globals.count(), reads.grid, reads.case, reads.searches);
        let is_settled = function.body.ty == body.ty && summary(&function.reads) == summary(&reads);
        (function.params, function.body, function.reads) = (params, body, reads.clone());
        function.results.into_iter().for_each(|results| self.program[results].reads.add(&reads));
        is_settled
    }
}
