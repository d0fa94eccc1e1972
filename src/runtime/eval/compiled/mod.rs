//! Compiles formulas and rules to register code, and runs it.
//!
//! `lower/` makes the code of `code.rs` from an expression or a rule set, once for each program. `quick.rs` runs the usual
//! cases of each instruction, and `run.rs` all others. `steps/` holds the state that the code of a rule set works on. A long
//! loop whose members are independent is run by `columns/` for many members at once, and `sharing.rs` spreads it over
//! threads. Neither changes an answer or an error: where they are in doubt, they hand a member back to the scalar code.

mod code;
mod columns;
mod counter;
mod frame;
mod loops;
mod lower;
mod meaning;
mod quick;
mod repeat;
mod run;
mod services;
mod sharing;
mod steps;
mod table;

pub(super) use repeat::CompiledRepeat;
pub(crate) use steps::{CompiledRules, MoveCode};
pub(super) use steps::{CompiledRun, Outcome};

use super::{Evaluator, Scope};
use crate::base::stop::Result;
use crate::compile::program::{CodeCell, Expr, ExprKind, FunctionId, Program};
use crate::data::board::{Board, Shape};
use crate::data::value::{Grid, Value, copy_of};
use code::{Code, Kind, Role};
use run::Run;

/// What an evaluator keeps from one run of compiled code to the next.
#[derive(Default)]
pub(super) struct Resources {
    frames: frame::Frames,
    tables: table::Tables,
    columns: Option<Box<columns::Files>>,
}

impl Resources {
    pub fn has_tables(&self) -> bool {
        !self.tables.is_empty()
    }
}

/// Whether an expression gets code of its own. The others are names, or are carried out by the evaluator, which has the
/// formulas inside them compiled.
pub(super) fn has_code(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Operator(..)
            | ExprKind::Logic(..)
            | ExprKind::Builtin(..)
            | ExprKind::Comprehension(_)
            | ExprKind::Call(..)
    )
}

/// Whether one of the loops of a comprehension has nothing that only the register machine can do.
pub(crate) fn may_run_as_columns(program: &Program, comprehension: &Expr) -> bool {
    let code = lower::formula(program, &blank_grid(program), comprehension);
    let loops = code.details.iter().filter_map(|it| if let Role::Loop(info) = it.role { Some(info) } else { None });
    let sink = code.ops.iter().rfind(|op| op.kind == Kind::Close).map(|op| op.to);
    loops.filter(|info| info.sink == sink).any(|info| !info.needs_scalar_code)
}

/// The code in a cell, which is made on first use.
fn code_in<'c, T: Send + Sync + 'static>(
    cell: &'c CodeCell,
    program: &Program,
    lower: impl FnOnce(&Grid) -> T,
) -> Result<&'c T> {
    cell.get_or_init(|| lower(&blank_grid(program)))
}

/// A board of the program's shape, on which constants are folded.
fn blank_grid(program: &Program) -> Grid {
    let shape = Shape { has_levels: program.shape.has_levels, is_hex: program.shape.is_hex, ..Shape::default() };
    Grid::blank(Board::new(shape, [1; 3]).unwrap_or_else(Board::empty))
}

impl Evaluator<'_> {
    pub(super) fn run_formula(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        let program = self.program;
        self.run_to_value(code_in(&expr.code, program, |grid| lower::formula(program, grid, expr))?, &[], scope)
    }

    /// `None` if the recurrence calls itself from inside a search, a sequence or a `with`. Its calls then nest through the
    /// evaluator, so they cannot all have their frames on the heap.
    pub(super) fn run_recurrence(
        &mut self,
        function: FunctionId,
        arguments: &[Value],
        scope: &Scope,
    ) -> Result<Option<Value>> {
        let program = self.program;
        let lower = |grid: &Grid| program.recurs_directly(function).then(|| lower::recurrence(program, grid, function));
        let code = code_in(&program[function].code, program, lower)?;
        code.as_ref().map(|code| self.run_to_value(code, arguments, &Scope::of(scope.env))).transpose()
    }

    fn run_to_value(&mut self, code: &Code, arguments: &[Value], scope: &Scope) -> Result<Value> {
        let mut frame = self.take_frame(code, scope);
        code.params.iter().zip(arguments).for_each(|(param, argument)| frame.regs[param.index()] = argument.clone());
        let end =
            Run { evaluator: self, scope, code, ops: &code.ops, frame: &mut frame, outlet: None, work: None }.from(0);
        let value = end.map(|end| copy_of(&frame.regs[code.ops[end].a.index()]));
        self.return_frame(code, frame);
        value
    }
}
