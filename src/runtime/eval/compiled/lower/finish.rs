//! Turns the lowered pieces into code: fills the gaps, tidies the jumps and moves, and resolves the labels.

use std::sync::atomic::{AtomicUsize, Ordering};

use smallvec::SmallVec;

use super::{Label, Lowerer, Piece, liveness};
use crate::runtime::eval::compiled::code::{Code, Detail, Kind, Op, Reg, Role};

impl Lowerer<'_> {
    pub(super) fn finish(self) -> Code {
        self.finish_resuming_at(None)
    }

    pub(super) fn finish_resuming_at(mut self, resume: Option<Label>) -> Code {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        // The frame of a unit lasts for one search, so it need never let go of what is fixed for that.
        let is_unit = self.rules.take().is_some();
        let first_subroutine = self.label();
        self.place(first_subroutine);
        let own_registers = self.is_constant.len();
        self.subroutines();
        let (mut code, mut places) = (std::mem::take(&mut self.code), vec![0; self.labels.len()]);
        flatten(std::mem::take(&mut self.pieces), &mut self.gaps, &mut code, &mut places);
        for_each_target(&mut code, |target| *target = places[*target as usize]);
        let mut marks = [resume.map_or(0, |label| places[label.0 as usize]), places[first_subroutine.0 as usize]];
        while tidy(&mut code, &mut marks) {}
        for at in 1..code.ops.len() {
            if let [before @ Op { kind: Kind::Move, .. }, jump @ Op { kind: Kind::Jump, .. }] =
                &mut code.ops[at - 1..=at]
            {
                before.target = jump.target;
            }
        }
        count_leading_parts(&mut code);
        mark_look_ups(&mut code, is_unit);
        (code.id, code.resume) = (NEXT_ID.fetch_add(1, Ordering::Relaxed), marks[0] as usize);
        let mut is_pinned = self.is_constant;
        let settings = code.settings.iter().map(|(_, reg)| reg);
        code.fetched.iter().chain(&code.temporaries).chain(settings).for_each(|reg| is_pinned[reg.index()] = true);
        let mut is_listed = is_pinned.clone();
        if resume.is_some() {
            // The inputs and the invariants of a step are needed again in the next one. A subroutine's registers are not.
            let mut is_kept: Vec<bool> = code.depths[..own_registers].iter().map(|&depth| depth == 0).collect();
            for param in self.entries.iter().flat_map(|subroutine| &subroutine.params) {
                is_kept.get_mut(param.index()).into_iter().for_each(|it| *it = false);
            }
            is_pinned.iter_mut().zip(is_kept).for_each(|(is_pinned, is_kept)| *is_pinned |= is_kept);
        }
        if is_unit {
            is_listed.clone_from(&is_pinned);
        }
        list_temporaries(&mut code, is_listed);
        liveness::annotate(&mut code, &is_pinned, marks[1] as usize);
        code
    }
}

fn flatten(pieces: Vec<Piece>, gaps: &mut [Vec<Piece>], code: &mut Code, places: &mut [u32]) {
    for piece in pieces {
        match piece {
            Piece::Op(op, detail) => {
                code.ops.push(op);
                code.details.push(detail);
            }
            Piece::Label(label) => places[label.0 as usize] = code.ops.len() as u32,
            Piece::Gap(gap) => flatten(std::mem::take(&mut gaps[gap.0]), gaps, code, places),
        }
    }
}

fn for_each_target(code: &mut Code, mut visit: impl FnMut(&mut u32)) {
    for (op, detail) in code.ops.iter_mut().zip(&mut code.details) {
        (op.kind.jumps() || op.kind == Kind::Call).then_some(&mut op.target).into_iter().for_each(&mut visit);
        detail.on_overflow.iter_mut().for_each(&mut visit);
    }
}

/// Removes instructions that do nothing, and joins pairs that can be one. `marks` are places in the code to keep track of.
/// Returns whether it has removed any.
fn tidy(code: &mut Code, marks: &mut [u32]) -> bool {
    thread_jumps(code);
    let (mut jumps_to, mut uses) = (vec![0; code.ops.len() + 1], vec![0_u32; code.initial.len()]);
    for_each_target(code, |target| jumps_to[*target as usize] += 1);
    marks.iter().for_each(|&mark| jumps_to[mark as usize] += 1);
    for (op, detail) in code.ops.iter().zip(&code.details) {
        liveness::for_each_read(op, detail, |reg| uses[reg.index()] += 1);
    }
    let mut is_kept = vec![true; code.ops.len()];
    join_merges(code, &uses, &jumps_to, &mut is_kept);
    for at in 0..code.ops.len() {
        let is_reached = at == 0 || jumps_to[at] > 0 || code.ops[at - 1].kind.falls_through() || !is_kept[at - 1];
        let (op, next) = (code.ops[at], code.ops.get(at + 1).copied().filter(|_| jumps_to[at + 1] == 0));
        match next {
            _ if !is_kept[at] => {}
            _ if op.kind == Kind::Jump && op.target as usize == at + 1 => is_kept[at] = false,
            _ if !is_reached => is_kept[at] = false,
            _ if is_pure(op.kind) && uses[op.to.index()] == 0 => is_kept[at] = false,
            Some(test @ Op { kind: Kind::IfNone, when: true, .. }) if op.kind == Kind::Step && test.a == op.to => {
                (code.ops[at].kind, code.ops[at].target, is_kept[at + 1]) = (Kind::StepOrJump, test.target, false);
            }
            Some(jump @ Op { kind: Kind::Jump, .. })
                if op.kind.is_test() && op.kind != Kind::IfBeaten && op.target as usize == at + 2 =>
            {
                (code.ops[at].when, code.ops[at].target, is_kept[at + 1]) = (!op.when, jump.target, false);
            }
            Some(Op { kind: Kind::Move, to, a, merges, .. })
                if is_kept[at + 1]
                    && a == op.to
                    && uses[a.index()] == 1
                    && !op.merges
                    && sets_only_its_result(&op, &code.details[at]) =>
            {
                (code.ops[at].to, code.ops[at].merges, is_kept[at + 1]) = (to, merges, false);
            }
            _ => {}
        }
    }
    let mut kept_before = vec![0];
    is_kept.iter().for_each(|&is| kept_before.push(kept_before[kept_before.len() - 1] + u32::from(is)));
    for_each_target(code, |target| *target = kept_before[*target as usize]);
    marks.iter_mut().for_each(|mark| *mark = kept_before[*mark as usize]);
    let [mut for_ops, mut for_details] = [is_kept.iter(), is_kept.iter()];
    code.ops.retain(|_| for_ops.next() == Some(&true));
    code.details.retain(|_| for_details.next() == Some(&true));
    code.ops.len() < is_kept.len()
}

/// Where the arms of one branch meet only to hand their value to an outer one, has them set the outer register themselves.
fn join_merges(code: &mut Code, uses: &[u32], jumps_to: &[usize], is_kept: &mut [bool]) {
    let mut writers = vec![SmallVec::<[usize; 2]>::new(); uses.len()];
    for (at, op) in code.ops.iter().enumerate() {
        liveness::for_each_written(op, |reg| writers[reg.index()].push(at));
    }
    let mut is_changed = vec![false; uses.len()];
    for at in 0..code.ops.len() {
        let Op { kind: Kind::Move, merges: true, to, a: inner, .. } = code.ops[at] else { continue };
        let arms = &writers[inner.index()];
        let leads_here = |&arm: &usize| {
            let jumps_here = matches!(code.ops[arm + 1], Op { kind: Kind::Jump, target, .. } if target as usize == at);
            matches!(code.ops[arm], Op { kind: Kind::Move, merges: true, .. })
                && arm < at
                && (arm + 1 == at || jumps_here && jumps_to[arm + 1] == 0)
        };
        if uses[inner.index()] == 1
            && arms.len() > 1
            && !is_changed[inner.index()]
            && arms.iter().all(leads_here)
            && jumps_to[at] + usize::from(code.ops[at - 1].kind.falls_through()) == arms.len()
        {
            arms.iter().for_each(|&arm| code.ops[arm].to = to);
            (is_kept[at], is_changed[to.index()]) = (false, true);
        }
    }
}

/// Tells each `Next` how many `Part`s its loop starts with, if nothing else reads its member.
fn count_leading_parts(code: &mut Code) {
    let mut uses = vec![0; code.initial.len()];
    for (op, detail) in code.ops.iter().zip(&code.details) {
        liveness::for_each_read(op, detail, |reg| uses[reg.index()] += 1);
    }
    for at in 0..code.ops.len() {
        let Op { kind: Kind::Next, to: member, a: list, target, .. } = code.ops[at] else { continue };
        let is_part = |op: &&Op| op.kind == Kind::Part && op.a == member && op.to != list;
        let parts = code.ops[target as usize..].iter().take_while(is_part).count();
        code.ops[at].slot = if parts == uses[member.index()] { parts.try_into().unwrap_or(0) } else { 0 };
    }
}

/// Tells each `Fetch` of a search or a recurrence whether it gives a fixed layer in which places are only looked up.
fn mark_look_ups(code: &mut Code, is_unit: bool) {
    let mut is_probed = vec![false; code.initial.len()];
    code.fetched.iter().for_each(|reg| is_probed[reg.index()] = is_unit || !code.recurrences.is_empty());
    for (op, detail) in code.ops.iter().zip(&code.details) {
        let looks_up = matches!(op.kind, Kind::IfIn | Kind::ValueAt);
        liveness::for_each_read(op, detail, |reg| is_probed[reg.index()] &= looks_up && reg != op.a);
    }
    code.ops.iter_mut().filter(|op| op.kind == Kind::Fetch).for_each(|op| op.when = is_probed[op.to.index()]);
}

/// Points each jump past the jumps that it lands on.
fn thread_jumps(code: &mut Code) {
    for at in (0..code.ops.len()).rev() {
        // Only the `Next` of a loop, and a call, must land on one certain instruction.
        let Op { kind, target, .. } = code.ops[at];
        if (kind.is_test() || matches!(kind, Kind::Jump | Kind::StepOrJump))
            && let Some(&Op { kind: Kind::Jump, target: further, .. }) = code.ops.get(target as usize)
        {
            code.ops[at].target = further;
        }
    }
}

/// Whether an instruction can do nothing but set its result.
fn is_pure(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Move | Kind::Part | Kind::Field | Kind::Step | Kind::LoadVariable | Kind::Mark | Kind::WalkerCell
    )
}

fn sets_only_its_result(op: &Op, detail: &Detail) -> bool {
    matches!(detail.role, Role::Meaning(_) | Role::Call(_)) && !op.kind.jumps() || op.kind == Kind::Storable
}

/// Adds the registers that may be left owning memory.
fn list_temporaries(code: &mut Code, mut is_listed: Vec<bool>) {
    use Kind::*;
    let mut regs: Vec<Reg> = code.inputs.iter().map(|&(_, reg)| reg).chain(code.params.iter().copied()).collect();
    for op in &code.ops {
        let is_inline = matches!(op.kind, Add | Subtract | Multiply | Divide | Remainder | Least | Greatest | Abs)
            || matches!(
                op.kind,
                Step | StepOrJump
                    | TurnLeft
                    | TurnRight
                    | Opposite
                    | Scale
                    | ValueAt
                    | Coordinate
                    | MakeCell
                    | MakeOffset
                    | AddOffsets
                    | MakeEdge
                    | Distance
                    | Count
                    | Sum
            )
            || matches!(
                op.kind,
                Begin | BeginRange | NextInRange | ValueInLayer | CountLayer | Mark | TakeTurn | WalkerCell
            )
            || op.kind == Move && is_listed[op.a.index()] && code.initial[op.a.index()].int().is_some();
        if !is_inline {
            liveness::for_each_written(op, |reg| regs.push(reg));
        }
    }
    regs.retain(|reg| !std::mem::replace(&mut is_listed[reg.index()], true));
    code.temporaries.extend(regs);
}
