//! Backtracking, by which one move line gives a move for each option of a `choose` or a `jump to`.

use super::Workspace;
use crate::data::value::{Value, copy_of, set};
use crate::runtime::eval::compiled::code::{Code, Kind, Op, Reg, Role};
use crate::runtime::eval::compiled::loops::{Extent, member_at};

/// A place in the code to come back to.
pub(super) struct ChoicePoint {
    /// The place of its instruction.
    at: usize,
    /// The mark of the logs, and the start of its registers among those that are saved.
    mark: i64,
    saved: usize,
    rest: Rest,
}

enum Rest {
    /// The options of a `Choose`, and the positions of those that are still to be tried.
    Options(Value, std::ops::Range<i64>),
    /// A later step of a slide. If one of its outcomes is blocked, the slide may also end before it.
    SlideStep { is_blocked: bool },
}

impl Workspace {
    /// Does a `Choose` or a `Fallback`, and gives the next instruction.
    pub(super) fn branch(&mut self, code: &Code, at: usize, regs: &mut [Value]) -> usize {
        let op = &code.ops[at];
        let rest = if op.kind == Kind::Fallback {
            set(&mut regs[op.to.index()], Value::Int(self.choices.len() as i64));
            Rest::SlideStep { is_blocked: false }
        } else {
            let options = self.distinct(&regs[op.a.index()]);
            let Extent { first, end, .. } = Extent::of(&options);
            let Some((option, after)) = (first < end).then(|| member_at(&options, first, end)).flatten() else {
                return op.target as usize;
            };
            set(&mut regs[op.to.index()], option);
            if after == end {
                return at + 1;
            }
            Rest::Options(options, after..end)
        };
        self.choices.push(ChoicePoint { at, mark: self.mark(), saved: self.saved.len(), rest });
        self.saved.extend(saved_by(code, at).iter().map(|reg| copy_of(&regs[reg.index()])));
        at + 1
    }

    /// The options of a `choose`. Equal options make equal moves, so a search for least costs needs only the first of them.
    fn distinct(&self, options: &Value) -> Value {
        const MAX_COMPARED: usize = 64;
        match options {
            Value::List(list)
                if let Some(items) = list.stored()
                    && self.wants_least_costs
                    && items.len() <= MAX_COMPARED
                    && items.iter().all(Value::is_inline) =>
            {
                let firsts = items.iter().enumerate().filter(|(index, item)| !items[..*index].contains(item));
                Value::list(firsts.map(|(_, item)| copy_of(item)).collect())
            }
            _ => options.clone(),
        }
    }

    /// Notes that an outcome of the step whose `Fallback` left this choice point is blocked.
    pub(super) fn note_blocked(&mut self, choice: usize) {
        self.choices[choice].rest = Rest::SlideStep { is_blocked: true };
    }

    #[inline(always)]
    pub fn has_choices(&self) -> bool {
        !self.choices.is_empty()
    }

    /// Whether there is nothing to go back to, and nothing to undo but in the row.
    #[inline(always)]
    pub fn is_untouched(&self) -> bool {
        self.choices.is_empty() & self.log.is_empty()
    }

    /// Goes back to the latest choice point that has something left, and gives the instruction to go on at. If there is
    /// none, the whole move is undone.
    pub(super) fn backtrack(&mut self, code: &Code, regs: &mut [Value]) -> Option<usize> {
        while let Some(choice) = self.choices.last_mut() {
            let (at, mark, first_saved) = (choice.at, choice.mark, choice.saved);
            let Op { to, target, .. } = code.ops[at];
            let (next, is_spent) = match &mut choice.rest {
                Rest::SlideStep { is_blocked } => (is_blocked.then_some((Value::None, target as usize)), true),
                Rest::Options(options, rest) => {
                    let found = member_at(options, rest.start, rest.end);
                    rest.start = found.as_ref().map_or(rest.end, |(_, after)| *after);
                    (found.map(|(option, _)| (option, at + 1)), rest.is_empty())
                }
            };
            for (reg, value) in saved_by(code, at).iter().zip(&self.saved[first_saved..]) {
                set(&mut regs[reg.index()], copy_of(value));
            }
            if is_spent {
                self.choices.pop();
                self.saved.truncate(first_saved);
            }
            if let Some((option, next)) = next {
                self.undo_to(mark);
                set(&mut regs[to.index()], option);
                return Some(next);
            }
        }
        self.undo_to(0);
        None
    }
}

fn saved_by(code: &Code, at: usize) -> &[Reg] {
    if let Role::Registers(saved) = &code.details[at].role { saved } else { &[] }
}
