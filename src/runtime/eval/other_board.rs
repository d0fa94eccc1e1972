//! `with board = rows`.

use super::{Evaluator, Scope};
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::compile::program::Expr;
use crate::compile::program::ExprKind;
use crate::data::board::Confined;
use crate::data::builtin::Context;
use crate::data::value::{Type, Value};
use crate::runtime::input::{grid_of_rows, thing_values};

impl Evaluator<'_> {
    /// Does some work on the body with the things of the other board, and brings its value back. Cells keep their rows and
    /// columns both ways.
    #[inline(never)]
    pub(super) fn on_other_board(
        &mut self,
        parts: &[Expr; 2],
        scope: &Scope,
        work: &mut dyn FnMut(&mut Evaluator, &Scope) -> Result<Value>,
    ) -> Result<Value> {
        let own = &self.context.grid.board;
        self.visit_other_board(parts, scope, &mut |inner, scope| {
            let value = work(inner, scope)?;
            inner.context.grid.board.check_window()?;
            if parts[1].ty.has_places() { value.brought_back(&inner.context.grid.board, own) } else { Ok(value) }
        })
    }

    /// Works out a query, and gives its value to `show` on the board that it comes from, which may have other cells.
    pub fn show<T>(
        &mut self,
        query: &Expr,
        scope: &Scope,
        show: &mut dyn FnMut(&mut Context, &Value) -> Result<T>,
    ) -> Result<T> {
        let mut formula = query;
        while let ExprKind::Global(id) = formula.kind
            && let Some(inner) = scope.env.formula(self.program, id)
        {
            formula = inner;
        }
        let shown = match &formula.kind {
            ExprKind::OnBoard(parts) if query.ty.has_places() => {
                self.visit_other_board(parts, scope, &mut |inner, scope| inner.show(&parts[1], scope, show))
            }
            _ => self.eval(query, scope).and_then(|value| show(&mut self.context, &value)),
        };
        shown.map_err(|stop| stop.at(query.span))
    }

    /// Does some work with the things of the other board, and again on a wider window for as long as that has a miss.
    pub fn visit_other_board<T>(
        &mut self,
        [rows, body]: &[Expr; 2],
        scope: &Scope,
        work: &mut dyn FnMut(&mut Evaluator, &Scope) -> Result<T>,
    ) -> Result<T> {
        let (program, own, given) = (self.program, self.context.grid, self.eval(rows, scope)?);
        let mut grid =
            grid_of_rows(program, &given, own, &mut self.context.meter).map_err(|stop| stop.at(rows.span))?;
        loop {
            let carry = |value: &Value, ty: &Type| {
                if ty.has_places() { value.translated(&own.board, &grid.board) } else { value.clone() }
            };
            let env = scope.env.carried_over(program, carry);
            thing_values(&program.legend, &grid).into_iter().for_each(|(id, layer)| env.give(id, layer));
            let monitor = Confined { monitor: self.context.meter.monitor, board: &grid.board };
            // Each board has a meter of its own, and none of them may do enough work to look at the limits by itself.
            if self.recursion.is_nested() {
                monitor.poll()?;
            }
            let context = Context { grid: &grid, case: self.context.case, meter: self.context.meter.branch(&monitor) };
            let mut inner = Evaluator::new(program, context, self.searcher);
            inner.recursion = self.recursion.on_other_board();
            for local in program.reads(body).locals {
                inner.set_local(local, self.local(local).translated(&own.board, &grid.board));
            }
            let result = work(&mut inner, &Scope::of(&env));
            self.context.meter.spend(clamped(inner.context.meter.spent() + program.globals.len() as u64))?;
            if !grid.board.has_missed() {
                return result;
            }
            drop(inner);
            grid = grid.moved_to(grid.board.widened()?);
        }
    }
}
