//! The registers that hold a step while it is being lowered, and how they pass through branches and loops.
//!
//! An assignment gives its name a new register and overwrites none, so nothing but the layers has to be undone when a step
//! is blocked. A changing layer has a *version*: a register that no instruction sets, and that stands for the layer as it
//! is from one write to the next. So what has been read from it is known for just as long.

use super::{Gap, Label, Lowerer};
use crate::compile::program::{Action, ActionKind, Reads, SlotId, SlotKind, StepName, Target};
use crate::runtime::eval::compiled::code::Reg;

/// What a step has besides the slots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// The walker that steps, by its place in the state, or `none`.
    Mover,
    Here,
    /// The direction of this step, which stays when the rules change `dir`.
    Heading,
    Next,
    Dir,
    Cost,
    CostSetAt,
    Label,
    Earliest,
    Deadline,
    Landing,
    Slides,
    /// What decides the targets of a `jump to` that is put off to the end of the step, or `none`.
    JumpKey,
    /// The version of the walkers' cells.
    Walkers,
}

const PARTS: usize = Part::Walkers as usize + 1;

/// An index into [`Draft::regs`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name(usize);

impl From<Part> for Name {
    fn from(part: Part) -> Self {
        Self(part as usize)
    }
}

impl From<SlotId> for Name {
    fn from(slot: SlotId) -> Self {
        Self(PARTS + slot.index())
    }
}

#[derive(Clone, Default)]
pub(super) struct Draft {
    /// The register of each part, and then of each slot.
    regs: Vec<Reg>,
    /// Whether the code so far may have changed a layer, moved a walker or left a choice point, so that there may be
    /// something to undo.
    pub is_dirty: bool,
    /// Whether the code is for any state, and so is refused where it would touch the state.
    pub is_stateless: bool,
    /// The stack of jobs of the innermost loop that has one. Its list is changed in place.
    pub jobs: Option<Reg>,
    /// Whether anything but the label itself depends on the label.
    pub tracks_label: bool,
}

impl<N: Into<Name>> std::ops::Index<N> for Draft {
    type Output = Reg;

    fn index(&self, name: N) -> &Reg {
        &self.regs[name.into().0]
    }
}

impl<N: Into<Name>> std::ops::IndexMut<N> for Draft {
    fn index_mut(&mut self, name: N) -> &mut Reg {
        &mut self.regs[name.into().0]
    }
}

impl Draft {
    pub fn new(slots: usize) -> Self {
        Self { regs: vec![Reg::NONE; PARTS + slots], ..Self::default() }
    }

    /// The registers of all that an expression reads of the state and the step.
    pub fn inputs_of(&self, reads: &Reads) -> impl Iterator<Item = Reg> {
        let parts_of = |name: StepName| -> &[Part] {
            match name {
                StepName::Here => &[Part::Here],
                StepName::Next => &[Part::Next],
                StepName::Beyond => &[Part::Next, Part::Heading],
                StepName::Crossed => &[Part::Here, Part::Heading],
                StepName::Dir => &[Part::Dir],
                StepName::Cost => &[Part::Cost],
                StepName::Label => &[Part::Label],
                StepName::Walkers | StepName::Others => &[Part::Walkers, Part::Mover, Part::Here],
            }
        };
        let parts = reads.step_names().flat_map(parts_of).map(|&part| self[part]);
        parts.chain(reads.slots.iter().map(|slot| self[SlotId(slot)]))
    }
}

/// The ways that lead to one place in a step, each with its draft.
pub(super) struct Meeting {
    end: Label,
    arms: Vec<(Gap, Draft)>,
}

/// The registers that take the parts of a step from one round of a loop to the next.
pub(super) struct Carried {
    names: Vec<Name>,
    draft: Draft,
    /// The number of facts from before the loop. No later one holds in another round.
    facts: usize,
}

impl Lowerer<'_> {
    fn is_version(&self, Name(index): Name) -> bool {
        let slot = index.checked_sub(PARTS).zip(self.rules).map(|(slot, rules)| &rules.slots[slot].kind);
        index == Part::Walkers as usize || matches!(slot, Some(SlotKind::Layer(_)))
    }

    /// Says that a layer, or the walkers' cells, may have changed.
    pub(super) fn note_change(&mut self, name: impl Into<Name>) {
        (self.draft[name], self.draft.is_dirty) = (self.register(), true);
    }

    pub(super) fn meeting(&mut self) -> Meeting {
        Meeting { end: self.label(), arms: Vec::new() }
    }

    /// Ends one way with a jump to the meeting.
    pub(super) fn leave_for(&mut self, meeting: &mut Meeting) {
        if self.is_live {
            meeting.arms.push((self.gap(), self.draft.clone()));
            self.jump(meeting.end);
        }
    }

    /// Goes on where the ways meet. The way that has just been lowered is one of them.
    pub(super) fn meet(&mut self, mut meeting: Meeting) {
        self.leave_for(&mut meeting);
        self.place(meeting.end);
        let Some((_, first)) = meeting.arms.first() else { return };
        self.draft = Draft { is_dirty: meeting.arms.iter().any(|(_, draft)| draft.is_dirty), ..first.clone() };
        for name in (0..first.regs.len()).map(Name) {
            let depth = self.depth();
            if meeting.arms.iter().all(|(_, draft)| draft[name] == first[name]) {
                // A way may come from inside a loop, whose registers are not a loop's own any more.
                let own = &mut self.code.depths[first[name].index()];
                *own = depth.min(*own);
                continue;
            }
            let to = self.register();
            self.draft[name] = to;
            if !self.is_version(name) {
                meeting.arms.iter().for_each(|(gap, draft)| self.fill(*gap, |this| this.assign(to, draft[name])));
            }
        }
    }

    /// What some actions, or those inside them, may change.
    pub(super) fn changed_by<'a>(&self, actions: impl IntoIterator<Item = &'a Action>) -> Vec<Name> {
        let mut names = Vec::new();
        for action in Action::flattened(actions) {
            let changed: &[Name] = match action.kind {
                ActionKind::Assign(Target::Slot(slot), ..)
                | ActionKind::Put { slot, .. }
                | ActionKind::Remove { slot, .. } => &[slot.into()],
                ActionKind::Assign(Target::Step(StepName::Dir), ..) => &[Part::Dir.into()],
                ActionKind::Assign(Target::Step(StepName::Label), ..) => &[Part::Label.into()],
                ActionKind::Assign(Target::Step(_), ..) => &[Part::Cost.into(), Part::CostSetAt.into()],
                ActionKind::WaitUntil(_) => &[Part::Earliest.into()],
                ActionKind::ArriveBefore(_) => &[Part::Deadline.into()],
                ActionKind::Slide => &[Part::Slides.into()],
                // No loop among actions has a jump or a halt, and a slide sets the landing anew for each step.
                ActionKind::Jump(_)
                | ActionKind::Halt
                | ActionKind::Require(_)
                | ActionKind::Choose(..)
                | ActionKind::Let(..)
                | ActionKind::If(..)
                | ActionKind::For(..)
                | ActionKind::While(..)
                | ActionKind::Jobs(..)
                | ActionKind::Schedule(_) => &[],
            };
            for name in changed {
                if !names.contains(name) {
                    names.push(*name);
                }
            }
        }
        names
    }

    /// Comes before a loop that may change these parts.
    pub(super) fn carry(&mut self, names: Vec<Name>) -> Carried {
        for &name in &names {
            match self.is_version(name) {
                true => self.note_change(name),
                false => self.draft[name] = self.copy(self.draft[name]),
            }
        }
        Carried { names, draft: self.draft.clone(), facts: self.facts_so_far }
    }

    /// Takes up the carried parts, at the start of a round or after the loop.
    pub(super) fn resume(&mut self, carried: &Carried) {
        self.forget_facts_since(carried);
        self.draft = Draft { is_dirty: self.draft.is_dirty | carried.draft.is_dirty, ..carried.draft.clone() };
        for &name in &carried.names {
            if self.is_version(name) {
                self.note_change(name);
            }
            self.code.depths[self.draft[name].index()] = self.depth();
        }
    }

    pub(super) fn forget_facts_since(&mut self, carried: &Carried) {
        self.facts.retain(|fact| fact.number < carried.facts);
    }

    /// Ends a round.
    pub(super) fn hand_on(&mut self, carried: &Carried) {
        let is_moved = |name: &&Name| !self.is_version(**name) && self.draft[**name] != carried.draft[**name];
        let names: Vec<Name> = carried.names.iter().filter(is_moved).copied().collect();
        // One part may have been given the value that another had, which must be read before that is overwritten.
        let is_overwritten = |reg: Reg| names.iter().any(|&name| carried.draft[name] == reg);
        let value = |&name: &Name| {
            if is_overwritten(self.draft[name]) { self.copy(self.draft[name]) } else { self.draft[name] }
        };
        let values: Vec<Reg> = names.iter().map(value).collect();
        names.iter().zip(values).for_each(|(&name, value)| self.assign(carried.draft[name], value));
    }
}
