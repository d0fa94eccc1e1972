//! Lowers `move all`, with a copy of the step for each walker.

use super::Lowerer;
use super::step::{Part, Task};
use crate::compile::program::{Influence, MoveLine, RuleSet, StepName};
use crate::data::value::Value;
use crate::runtime::machine::code::{Label, Op, Operand, Reg};
use crate::runtime::machine::scalar::Kind;
use crate::runtime::step::{Phase, turn_order};

/// The stages of a move of all walkers.
#[derive(Clone)]
pub(super) enum Turn<'p> {
    /// A walker is aimed in the move's direction, and runs the line's actions.
    Begin(u16, &'p MoveLine, Operand),
    /// It takes its step in `dir`, unless that leaves the board.
    Enter,
    Land(u16),
    /// All have moved in this direction.
    Close(Operand),
}

impl<'p, 'a: 'p> Lowerer<'_, 'p, 'a> {
    pub(super) fn joint_line(&mut self, rules: &'p RuleSet, line: &'p MoveLine) {
        let walkers = self.step.as_ref().map_or(0, |(_, layout)| layout.walkers_in_row());
        // The code of the other lines relies on the mover that it was started with.
        let changes_mover = rules.lines.iter().any(|line| !line.moves_all)
            && (rules.reads.step(StepName::Walkers) || rules.reads.step(StepName::Others));
        if !(1..=usize::from(u8::MAX)).contains(&walkers) || changes_mover || rules.may(Influence::Slides) {
            return self.emit(Op::Bail);
        }
        let all = &mut |this: &mut Self, heading: Operand, blocked: Label| {
            let Operand::Const(Value::Direction(direction)) = heading else { return this.emit(Op::Bail) };
            this.jump_unless_ordered(&heading, blocked);
            let mut tasks =
                vec![Task::End, Task::SelectRules(Phase::Closing), Task::Joint(Turn::Close(heading.clone()))];
            for walker in turn_order(walkers, direction).rev().map(|walker| walker as u16) {
                tasks.extend(
                    [Turn::Land(walker), Turn::Enter, Turn::Begin(walker, line, heading.clone())].map(Task::Joint),
                );
            }
            tasks.extend((!line.is_per_walker).then_some(Task::Actions(&line.actions)));
            let draft = this.draft();
            (draft.joint, draft.has_begun, draft.values[Part::Dir as usize]) = (Some(None), true, heading);
            this.tasks(rules, tasks, blocked);
        };
        self.with_label(|this, end| {
            this.emit(Op::JumpUnlessFirstWalker(end));
            this.each_choice(rules, &line.targets, all);
        });
    }

    pub(super) fn turn(&mut self, rules: &'p RuleSet, turn: Turn<'p>, tasks: &mut Vec<Task<'p>>, blocked: Label) {
        match turn {
            Turn::Begin(walker, line, heading) => {
                let here = self.computed(|to| Op::WalkerCell(to, walker));
                let draft = self.draft();
                (draft.here, draft.joint, draft.values[Part::Dir as usize]) = (here, Some(Some(walker)), heading);
                if line.is_per_walker {
                    self.aim();
                    tasks.push(Task::Actions(&line.actions));
                }
            }
            Turn::Enter => {
                let (next, rest) = (self.aim(), std::mem::take(tasks));
                let (aimed, here) = (self.checkpoint(), self.draft().here);
                let is_never_off = self.evaluator.context.grid.board.shape.wraps
                    && matches!(self.draft().heading, Operand::Const(Value::Direction(it)) if it.level == 0);
                self.with_label(|this, end| {
                    this.with_label(|this, off_board| {
                        if !is_never_off {
                            this.jump_if_none(next, off_board);
                        }
                        this.tasks(rules, [&rest[..], &[Task::SelectRules(Phase::Walker)]].concat(), blocked);
                        this.emit(Op::Jump(end));
                    });
                    this.restore(&aimed);
                    this.draft().values[Part::Landing as usize] = Operand::Scalar(here, Kind::Cell);
                    this.tasks(rules, rest, blocked);
                });
            }
            Turn::Land(walker) => {
                let landing = self.draft().values[Part::Landing as usize].clone();
                let landing = self.register_of(&landing);
                self.emit(Op::PlaceWalker(walker, landing));
            }
            Turn::Close(heading) => {
                let first = Operand::Scalar(self.computed(|to| Op::WalkerCell(to, 0)), Kind::Cell);
                let draft = self.draft();
                (draft.joint, draft.values[Part::Dir as usize], draft.values[Part::Landing as usize]) =
                    (Some(None), heading, first);
            }
        }
    }

    /// Points the step in `dir`. Gives the register of `next`.
    fn aim(&mut self) -> Reg {
        let (here, heading) = (self.draft().here, self.draft().values[Part::Dir as usize].clone());
        let (next, stay_test) = (self.stepped(here, &heading, None), [self.register_of(&heading), self.constant(0)]);
        let is_known = matches!(heading, Operand::Const(_)) && stay_test[0] != stay_test[1];
        let draft = self.draft();
        (draft.heading, draft.next, draft.stay_test) =
            (heading, Operand::Scalar(next, Kind::Cell), (!is_known).then_some(stay_test));
        draft.values[Part::Landing as usize] = draft.next.clone();
        next
    }
}
