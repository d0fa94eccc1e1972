//! Lowers the reads of the state and the step. One place of a changing layer is read without making the layer whole.

use super::draft::Part;
use super::{FactKey, Label, Lowerer};
use crate::compile::program::{Expr, ExprKind, SlotId, SlotKind, StepName};
use crate::data::builtin::Operator;
use crate::runtime::eval::compiled::code::{Kind, Op, Reg, Role, Setting};
use crate::runtime::eval::compiled::meaning::Meaning;
use crate::runtime::eval::compiled::steps::ending;

impl Lowerer<'_> {
    /// The slot, if the expression is a layer that this code may change.
    pub(super) fn changing_layer(&self, expr: &Expr) -> Option<SlotId> {
        let ExprKind::State(slot, _) = expr.operand_of(Operator::DropValues).unwrap_or(expr).kind else { return None };
        matches!(self.rules?.slot(slot).kind, SlotKind::Layer(_)).then_some(slot)
    }

    /// The register that a search fills with one of its settings.
    pub(super) fn setting(&mut self, setting: Setting) -> Reg {
        let known = self.code.settings.iter().find(|(known, _)| *known == setting).map(|&(_, reg)| reg);
        known.unwrap_or_else(|| {
            let reg = self.register_at(0);
            self.code.settings.push((setting, reg));
            reg
        })
    }

    /// Comes before whatever reads or changes the state.
    pub(super) fn touch_state(&mut self) {
        if self.draft.is_stateless {
            self.scalar_parts += 1;
            self.end(ending::REFUSED, &[]);
        }
    }

    /// Comes before the read of one place. A layer that only shrinks lacks, in every state, each place that it starts
    /// without, so stateless code is refused only for the others. Returns whether the place is then known to be absent.
    fn touch_place(&mut self, slot: SlotId, place: Reg) -> bool {
        let is_bounded = self.draft.is_stateless && self.rules.is_some_and(|rules| rules.only_shrinks(slot));
        self.with_label(|this, absent| {
            if is_bounded {
                let initial = this.setting(Setting::Initial(slot));
                this.jump_if_in([place, initial], false, absent);
            }
            this.touch_state();
        });
        is_bounded
    }

    /// Emits an instruction that reads the version `op.b` of a part of the state, unless its result is known.
    fn read(&mut self, op: Op, role: Role) -> Reg {
        let key = FactKey::Read(op.kind, op.when, [op.b, op.a]);
        self.known(&key).unwrap_or_else(|| {
            let to = self.register();
            self.emit_with(Op { to, ..op }, role, &[op.a, op.b]);
            self.note(key, to);
            to
        })
    }

    pub(super) fn on_layer(&self, kind: Kind, slot: SlotId, a: Reg) -> Op {
        Op { slot: slot.0 as u16, ..Op::new(kind, Reg::NONE, a, self.draft[slot]) }
    }

    /// The whole value of a variable or a changing layer.
    pub(super) fn slot(&mut self, slot: SlotId) -> Reg {
        self.touch_state();
        if !self.rules.is_some_and(|rules| matches!(rules.slot(slot).kind, SlotKind::Layer(_))) {
            return self.draft[slot];
        }
        self.code.loads_layers = true;
        self.read(self.on_layer(Kind::LoadLayer, slot, Reg::NONE), Role::Plain)
    }

    pub(super) fn count_of_layer(&mut self, slot: SlotId) -> Reg {
        self.touch_state();
        self.scalar_parts += 1;
        self.read(self.on_layer(Kind::CountLayer, slot, Reg::NONE), Role::Plain)
    }

    /// Those members of a set that a changing layer has, or those that it lacks.
    pub(super) fn sifted(&mut self, set: Reg, slot: SlotId, are_in: bool) -> Reg {
        self.touch_state();
        (self.scalar_parts, self.code.loads_layers) = (self.scalar_parts + 1, true);
        self.read(Op { when: are_in, ..self.on_layer(Kind::Sift, slot, set) }, Role::Plain)
    }

    pub(super) fn value_in_layer(&mut self, slot: SlotId, place: Reg) -> Reg {
        if self.touch_place(slot, place) {
            return Reg::NONE;
        }
        self.read(self.on_layer(Kind::ValueInLayer, slot, place), Role::Meaning(Meaning::Operator(Operator::ValueAt)))
    }

    pub(super) fn jump_if_in_layer(&mut self, slot: SlotId, place: Reg, when: bool, label: Label) {
        if !self.touch_place(slot, place) {
            let op = Op { when, target: label.0, ..self.on_layer(Kind::IfInLayer, slot, place) };
            self.emit_with(op, Role::Meaning(Meaning::Operator(Operator::In)), &[op.a, op.b]);
        } else if !when {
            self.jump(label);
        }
    }

    /// Emits an instruction on `walkers`, or on `others`.
    pub(super) fn on_walkers(&mut self, kind: Kind, name: StepName, a: Reg) -> Reg {
        self.touch_state();
        self.scalar_parts += 1;
        self.emit(Op::new(Kind::SetMover, Reg::NONE, self.draft[Part::Mover], self.draft[Part::Here]));
        let to = self.register();
        self.emit(Op { when: name == StepName::Walkers, ..Op::new(kind, to, a, Reg::NONE) });
        to
    }

    pub(super) fn step_name(&mut self, name: StepName) -> Reg {
        match name {
            StepName::Here => self.draft[Part::Here],
            StepName::Next => self.draft[Part::Next],
            StepName::Beyond => self.step(self.draft[Part::Next], self.draft[Part::Heading]),
            StepName::Crossed => {
                self.apply(Meaning::Crossed, &[self.draft[Part::Here], self.draft[Part::Heading]], &[])
            }
            StepName::Dir => self.draft[Part::Dir],
            StepName::Cost => self.draft[Part::Cost],
            StepName::Label => self.draft[Part::Label],
            StepName::Walkers | StepName::Others => self.on_walkers(Kind::LoadWalkers, name, Reg::NONE),
        }
    }
}
