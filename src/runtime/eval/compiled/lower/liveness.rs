//! Finds which registers are still needed after each instruction. A last use may then move a value, so that a list or a
//! layer can be changed in place, and a call of a recurrence saves only what is needed after it.

use crate::data::board::Bits;
use crate::runtime::eval::compiled::code::{Code, Detail, Kind, Op, Reg, Role, cursor};

pub(super) fn for_each_read(op: &Op, detail: &Detail, mut visit: impl FnMut(Reg)) {
    detail.operands.iter().copied().for_each(&mut visit);
    [op.a, op.b].into_iter().filter(|reg| !detail.operands.contains(reg)).for_each(&mut visit);
    match (op.kind, &detail.role) {
        (Kind::Next | Kind::NextInRange, _) => {
            [cursor::STOP, cursor::END].into_iter().for_each(|it| visit(op.b.plus(it)))
        }
        (_, Role::Fold(fold)) => (0..=fold.counts_items().into()).for_each(|index| visit(op.to.plus(index))),
        _ => {}
    }
}

pub(super) fn for_each_written(op: &Op, mut visit: impl FnMut(Reg)) {
    let count = match op.kind {
        Kind::Begin | Kind::BeginRange => cursor::REGISTERS,
        Kind::SortMembers => op.target,
        Kind::Push => 0,
        _ => (op.to != Reg::NONE).into(),
    };
    (0..count).for_each(|index| visit(op.to.plus(index)));
}

/// Those that it writes, and those that it may change or empty.
fn for_each_changed(op: &Op, mut visit: impl FnMut(Reg)) {
    for_each_written(op, &mut visit);
    [op.a, op.b].into_iter().zip(op.consumes).filter(|(_, is_moved)| *is_moved).for_each(|(reg, _)| visit(reg));
    match op.kind {
        Kind::Next | Kind::NextInRange => [op.b, op.b.plus(cursor::STOP)].into_iter().for_each(visit),
        Kind::Min | Kind::Max | Kind::Fold => visit(op.to.plus(1)),
        _ => {}
    }
}

/// A pinned register keeps its value from one run or call to the next. The subroutines start at `first_subroutine`.
pub(super) fn annotate(code: &mut Code, is_pinned: &[bool], first_subroutine: usize) {
    if !code.ops.iter().any(|op| matches!(op.kind, Kind::Call | Kind::Update | Kind::Emit | Kind::Push)) {
        return;
    }
    let mut live = vec![Bits::default(); code.ops.len()];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for at in (0..code.ops.len()).rev() {
            let (op, detail, mut needed) = (&code.ops[at], &code.details[at], live_after(code, &live, at));
            for_each_written(op, |reg| needed.remove(reg.0));
            for_each_read(op, detail, |reg| _ = !is_pinned[reg.index()] && needed.insert(reg.0));
            has_grown |= !needed.is_subset(&live[at]);
            live[at] = needed;
        }
    }
    // A parameter that every call hands on as it is need not be saved.
    let mut overwritten = Bits::default();
    for (op, detail) in code.ops.iter().zip(&code.details).skip(first_subroutine) {
        for_each_changed(op, |reg| _ = overwritten.insert(reg.0));
        if let Role::Call(call) = &detail.role {
            call.moves.iter().for_each(|(_, param)| _ = overwritten.insert(param.0));
        }
        if matches!(op.kind, Kind::Move | Kind::Update | Kind::Push | Kind::Return) {
            [op.a, op.b].into_iter().for_each(|reg| _ = overwritten.insert(reg.0));
        }
    }
    for at in 0..code.ops.len() {
        let (op, needed) = (code.ops[at], live_after(code, &live, at));
        let is_last_use =
            |reg: Reg| !is_pinned[reg.index()] && (reg == op.to || !needed.contains(reg.0)) && op.a != op.b;
        if matches!(op.kind, Kind::Move | Kind::Update | Kind::Push | Kind::Return | Kind::Storable) {
            code.ops[at].consumes = [op.a, op.b].map(is_last_use);
        }
        if op.kind == Kind::Update {
            code.updates_params |= [op.a, op.b].into_iter().any(|reg| is_last_use(reg) && code.params.contains(&reg));
        }
        // No subroutine touches the registers of the code that comes before them all.
        if let (Role::Call(call), true) = (&mut code.details[at].role, at >= first_subroutine) {
            call.saved = needed.iter().map(Reg).filter(|&reg| reg != op.to && overwritten.contains(reg.0)).collect();
        }
    }
    annotate_steps(code, &live);
}

/// Tells each choice point which registers to restore, and each change to a layer which registers it may empty.
fn annotate_steps(code: &mut Code, live: &[Bits]) {
    let mut needed_by_choices = Bits::default();
    for at in 0..code.ops.len() {
        if matches!(code.ops[at].kind, Kind::Choose | Kind::Fallback) {
            let (needed, changed) = (live_after(code, live, at), changed_before_retry(code, at));
            let saved = needed.iter().filter(|&reg| changed.contains(reg)).map(Reg);
            code.details[at].role = Role::Registers(saved.collect());
            needed_by_choices.add_all(&needed);
        }
    }
    for at in (0..code.ops.len()).filter(|&at| code.ops[at].kind.changes_a_layer()) {
        let is_dead = |reg: &&Reg| !live[at].contains(reg.0) && !needed_by_choices.contains(reg.0);
        code.details[at].role = Role::Registers(code.temporaries.iter().filter(is_dead).copied().collect());
    }
}

/// The registers that the code may overwrite or empty between a choice point and the backtracking to it.
fn changed_before_retry(code: &Code, choice: usize) -> Bits {
    let (mut changed, mut seen, mut pending) = (Bits::default(), Bits::default(), vec![choice]);
    while let Some(at) = pending.pop() {
        let op = &code.ops[at];
        if op.kind == Kind::Retry || !seen.insert(at as u32) {
            continue;
        }
        for_each_changed(op, |reg| _ = changed.insert(reg.0));
        pending.extend(successors(code, at));
    }
    changed
}

fn successors(code: &Code, at: usize) -> impl Iterator<Item = usize> {
    let op = &code.ops[at];
    let targets = op.kind.jumps().then_some(op.target).into_iter().chain(code.details[at].on_overflow);
    targets.map(|target| target as usize).chain(op.kind.falls_through().then_some(at + 1))
}

fn live_after(code: &Code, live: &[Bits], at: usize) -> Bits {
    let mut needed = Bits::default();
    successors(code, at).for_each(|next| needed.add_all(&live[next]));
    needed
}
