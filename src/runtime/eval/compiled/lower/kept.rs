//! Keeps the values of dear expressions: one that does not change in a loop is worked out at its first use, and a loop that
//! is written twice, as the uses of a helper are, is run once.

use smallvec::SmallVec;

use super::{FactKey, Gap, Lowerer};
use crate::compile::program::{Definition, Expr, ExprKind, LocalId};
use crate::data::builtin::Operator;
use crate::runtime::eval::compiled::code::{Kind, Op, Operand, Reg, UNKNOWN};

/// All that decides the value of an expression at some place in the code.
#[derive(Clone, PartialEq)]
pub(super) struct Likeness {
    /// With its local names numbered in the order in which they first appear.
    form: Box<Expr>,
    /// The values of the names that it reads from outside, and of the parts of the state.
    inputs: Vec<Operand>,
    sees_rules: bool,
}

pub(super) struct Invariant {
    /// Where its register is emptied.
    preheader: Gap,
    likeness: Likeness,
    reg: Reg,
}

impl<'p> Lowerer<'p> {
    /// The registers that the value of an expression depends on.
    fn inputs_of(&self, expr: &Expr) -> SmallVec<[Reg; 8]> {
        let mut regs = SmallVec::new();
        expr.for_each_part(&mut |part| {
            if let ExprKind::Local(local) = part.kind
                && let Some(value) = self.bound(local)
            {
                value.for_each_reg(&mut |reg| regs.push(reg));
            }
        });
        if self.rules.is_some() {
            regs.extend(self.draft.inputs_of(&self.program.reads(expr)));
        }
        regs
    }

    /// The depth at which an expression is best kept, if that is outside the innermost loop and it is worth keeping.
    pub(super) fn invariant_depth(&self, expr: &Expr) -> Option<u32> {
        let is_in_a_loop_of_its_own = |&(_, loops): &(u32, u32)| self.depth() > loops;
        let limit = self.invariant.filter(|it| !is_in_a_loop_of_its_own(it)).map_or(self.depth(), |(depth, _)| depth);
        // A state has few moves, and most are blocked early, so only a loop is worth keeping from one to the next.
        let is_among_moves = self.rules.is_some() && self.depth() <= super::moves::DEPTH_OF_A_MOVE;
        if limit == 0 || self.on_overflow.is_some() || !(self.is_loop(expr) || !is_among_moves && is_dear(expr)) {
            return None;
        }
        let depth = self.inputs_of(expr).iter().map(|reg| self.code.depths[reg.index()]).max().unwrap_or(0);
        (depth < limit).then_some(depth)
    }

    /// Whether an expression goes over a collection, or is a name that may.
    fn is_loop(&self, expr: &Expr) -> bool {
        let is_comprehension = |it: &Expr| it.memo.is_none() && matches!(it.kind, ExprKind::Comprehension(_));
        match &expr.kind {
            ExprKind::Global(id) => matches!(self.program[*id].definition, Definition::RuleFormula(_)),
            ExprKind::Operator(_, operands) | ExprKind::Builtin(_, operands) => {
                matches!(&operands[..], [only] if is_comprehension(only))
            }
            ExprKind::Recur(..) => false,
            kind => {
                expr.is_opaque()
                    || matches!(
                        kind,
                        ExprKind::Comprehension(_) | ExprKind::Call(..) | ExprKind::Search(_) | ExprKind::With(_)
                    )
            }
        }
    }

    fn likeness(&self, expr: &Expr) -> Likeness {
        let (reads, mut form, mut names) = (self.program.reads(expr), Box::new(expr.clone()), Vec::<LocalId>::new());
        let mut renumber = |local: &mut LocalId| {
            let number = names.iter().position(|name| name == local).unwrap_or(names.len());
            if number == names.len() {
                names.push(*local);
            }
            *local = LocalId(number as u32);
        };
        form.transform(&mut |part| match &mut part.kind {
            ExprKind::Local(local) => renumber(local),
            _ => part.for_each_bound_name(&mut renumber),
        });
        // A name that the code does not bind has one value throughout, so its number can stand for that.
        let value = |&name: &LocalId| self.bound(name).cloned().unwrap_or(Operand::Reg(Reg(u32::MAX - name.0)));
        let mut inputs: Vec<Operand> = names.iter().filter(|name| reads.locals.contains(name)).map(value).collect();
        if self.rules.is_some() {
            inputs.extend(self.draft.inputs_of(&reads).map(Operand::Reg));
        }
        Likeness { form, inputs, sees_rules: self.sees_rules }
    }

    /// Lowers an expression that is no memo, in the way that works it out least often.
    pub(super) fn kept_or_computed(&mut self, expr: &'p Expr) -> Operand {
        let likeness = (self.is_loop(expr) && self.on_overflow.is_none()).then(|| self.likeness(expr));
        if let Some(result) = likeness.clone().and_then(|it| self.known(&FactKey::Computed(it))) {
            return Operand::Reg(result);
        }
        let value = match self.invariant_depth(expr) {
            Some(depth) => Operand::Reg(self.invariant(depth, expr, likeness.as_ref())),
            None => self.per_component(expr).map_or_else(|| self.computed(expr), Operand::Reg),
        };
        if let (Some(likeness), Operand::Reg(result)) = (likeness, &value) {
            self.note(FactKey::Computed(likeness), *result);
        }
        value
    }

    /// Lowers an expression that is worked out at its first use, and kept until the loop at this depth begins anew.
    fn invariant(&mut self, depth: u32, expr: &'p Expr, likeness: Option<&Likeness>) -> Reg {
        let preheader = self.preheaders[depth as usize];
        let twin = self.invariants.iter().find(|it| it.preheader == preheader && Some(&it.likeness) == likeness);
        let kept = twin.map(|twin| twin.reg).unwrap_or_else(|| {
            let (reg, unknown) = (self.register_at(depth), self.constant(UNKNOWN));
            self.fill(preheader, |this| this.emit(Op::new(Kind::Move, reg, unknown, Reg::NONE)));
            if let Some(likeness) = likeness {
                self.invariants.push(Invariant { preheader, likeness: likeness.clone(), reg });
            }
            reg
        });
        let outer = self.invariant.replace((depth, self.depth()));
        let parts = (self.heavy_parts, self.scalar_parts);
        self.with_label(|this, known| {
            this.emit(Op { target: known.0, ..Op::new(Kind::IfKnown, Reg::NONE, kept, Reg::NONE) });
            let value = this.computed(expr);
            let value = this.boxed(&value);
            this.assign(kept, value);
        });
        (self.invariant, (self.heavy_parts, self.scalar_parts)) = (outer, parts);
        kept
    }
}

/// Whether working an expression out takes clearly longer than looking whether it is known.
fn is_dear(expr: &Expr) -> bool {
    const DEAR: usize = 3;
    fn add_weight(expr: &Expr, total: &mut usize) {
        *total += match &expr.kind {
            _ if expr.memo.is_some() || *total >= DEAR => return,
            ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::State(..) | ExprKind::Step(_) => {
                0
            }
            // These may never be made whole.
            ExprKind::Operator(Operator::MakeTuple | Operator::MakeList, _) => 0,
            ExprKind::Operator(..) | ExprKind::Logic(..) | ExprKind::Builtin(..) => {
                let mut has_collection = expr.ty.item().is_some();
                expr.for_each_child(&mut |child| has_collection |= child.ty.item().is_some());
                let is_look_up = matches!(expr.kind, ExprKind::Operator(Operator::ValueAt | Operator::Index, _));
                if has_collection && !is_look_up { DEAR } else { 1 }
            }
            _ => DEAR,
        };
        expr.for_each_child(&mut |child| add_weight(child, total));
    }
    let mut total = 0;
    add_weight(expr, &mut total);
    total >= DEAR && !matches!(expr.kind, ExprKind::Operator(Operator::MakeTuple, _))
}
