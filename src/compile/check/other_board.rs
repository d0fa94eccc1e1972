//! Finishes the work on a value from another board while that board is still there.
//!
//! `count(wall with board = rows)` becomes `count(wall) with board = rows`. Only the count then has to come back, and not
//! cells that the puzzle's own board may lack.

use super::Checker;
use crate::compile::program::{Definition, Expr, ExprKind, GlobalId, Wanted};
use crate::data::builtin::{Id, Operator};

impl Checker<'_> {
    pub(super) fn finish_work_on_other_boards(&mut self) {
        let layers = self.program.rule_sets.iter().flat_map(|rules| rules.layers().map(|(_, global)| global));
        let changed: Vec<GlobalId> = layers.chain(self.what_ifs.iter().map(|(target, _)| *target)).collect();
        let formulas: Vec<Option<Expr>> = (0..)
            .zip(&self.program.globals)
            .map(|(id, global)| {
                let is_on_board =
                    |it: &&Expr| matches!(it.kind, ExprKind::OnBoard(_)) && !changed.contains(&GlobalId(id));
                global.formula().filter(is_on_board).cloned()
            })
            .collect();
        let mut added: Vec<Expr> = Vec::new();
        let mut finish = |expr: &mut Expr| {
            let (ty, span) = (expr.ty.clone(), expr.span);
            let Some(source) = (!ty.has_places()).then(|| source_of(expr)).flatten() else { return };
            let (parts, is_named) = match &source.kind {
                ExprKind::OnBoard(parts) => (parts.clone(), false),
                ExprKind::Global(id)
                    if let Some(Some(Expr { kind: ExprKind::OnBoard(parts), .. })) = formulas.get(id.index()) =>
                {
                    (parts.clone(), true)
                }
                _ => return,
            };
            let [rows, body] = *parts;
            *source = body;
            *expr = Expr::new(ExprKind::OnBoard(Box::new([rows, expr.clone()])), ty, span);
            // A top-level `let` describes the first board wherever it is read, so the new formula must be one too.
            if is_named {
                added.push(expr.clone());
                expr.kind = ExprKind::Global(GlobalId((formulas.len() + added.len() - 1) as u32));
            }
        };
        self.program.for_each_root(&mut |root| root.transform(&mut finish));
        for formula in added {
            let id = self.program.add_global("(…)".to_owned(), formula.ty.clone(), formula.span, Definition::Memo);
            self.program.define(id, formula, Definition::Formula);
        }
    }
}

/// The value with places from which this expression is made, by operations that mean the same on every board.
fn source_of(expr: &mut Expr) -> Option<&mut Expr> {
    let operand = only_operand(expr).filter(|operand| operand.ty.has_places())?;
    if only_operand(operand).is_some() { source_of(operand) } else { Some(operand) }
}

/// The one operand that is no constant, of an operation that only picks from it, counts it or prints it.
fn only_operand(expr: &mut Expr) -> Option<&mut Expr> {
    use Operator::{Compare, Coordinate, CountModulo, Index, Item, Lead, MakeText, Period, Route};
    let is_constant = |expr: &Expr| matches!(expr.kind, ExprKind::Const(_));
    let operands = match &mut expr.kind {
        ExprKind::Operator(
            Item(_) | Coordinate(_) | Route(_) | CountModulo | Index | Lead | Period | Compare(_) | MakeText,
            all,
        ) => all,
        ExprKind::Builtin(builtin, all) if builtin.fold().is_some() || builtin.id == Id::Values => all,
        ExprKind::Demand(demand) => {
            let is_fixed =
                matches!(&demand.wanted, Wanted::Last) || matches!(&demand.wanted, Wanted::Item(it) if is_constant(it));
            return is_fixed.then_some(&mut demand.sequence);
        }
        _ => return None,
    };
    let mut varying = operands.iter_mut().filter(|operand| !is_constant(operand));
    varying.next().filter(|_| varying.next().is_none())
}
