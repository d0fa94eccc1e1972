//! `with board = rows`.

use super::{Evaluator, Scope};
use crate::base::diagnostic::Result;
use crate::base::meter::Meter;
use crate::base::width::clamped;
use crate::compile::program::Expr;
use crate::data::board::Confined;
use crate::data::builtin::Context;
use crate::data::value::{Type, Value};
use crate::runtime::input::{grid_of_rows, thing_values};

impl Evaluator<'_> {
    /// Does some work on the body, with the things of the other board. Cells keep their rows and columns, both ways.
    #[inline(never)]
    pub fn on_other_board(
        &mut self,
        [rows, body]: &[Expr; 2],
        scope: &Scope,
        work: &mut dyn FnMut(&mut Evaluator, &Scope) -> Result<Value>,
    ) -> Result<Value> {
        let (program, own, given) = (self.program, &self.context.grid.board, self.eval(rows, scope)?);
        let mut grid = grid_of_rows(program, &given, &mut self.context.meter).map_err(|error| error.at(rows.span))?;
        loop {
            let carry = |value: &Value, ty: &Type| {
                if ty.has_places() { value.translated(own, &grid.board) } else { value.clone() }
            };
            let env = scope.env.carried_over(program, carry);
            thing_values(&program.legend, &grid).into_iter().for_each(|(id, layer)| env.give(id, layer));
            let monitor = Confined { monitor: self.context.meter.monitor, board: &grid.board };
            let mut meter = Meter::new(&monitor);
            meter.budget_ends = self.context.meter.budget_ends.saturating_sub(self.context.meter.spent());
            let mut inner =
                Evaluator::new(program, Context { grid: &grid, case: self.context.case, meter }, self.searcher);
            for local in program.reads(body).locals {
                inner.set_local(local, self.local(local).translated(own, &grid.board));
            }
            let result = work(&mut inner, &Scope::of(&env));
            self.context.meter.spend(clamped(inner.context.meter.spent() + program.globals.len() as u64))?;
            if !grid.board.has_missed() {
                return result
                    .map(|value| if body.ty.has_places() { value.translated(&grid.board, own) } else { value });
            }
            drop(inner);
            grid = grid.moved_to(grid.board.widened()?);
        }
    }
}
