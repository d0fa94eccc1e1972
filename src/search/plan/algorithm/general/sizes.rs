//! The report of a search that has outgrown a limit.

use super::General;
use crate::base::diagnostic::{Code, Diagnostic, listed, plural};
use crate::compile::program::{SlotId, SlotKind, Walkers};

impl General<'_, '_> {
    /// Says what multiplies the states of a search that has outgrown a limit.
    pub(super) fn with_sizes(&self, error: Diagnostic) -> Diagnostic {
        /// Counting the values of a variable takes memory, which may be what has run out.
        const MAX_COUNTED: usize = 1 << 18;
        if !matches!(error.code, Code::MemoryLimit | Code::TimeLimit) || error.span().is_some() {
            return error;
        }
        let (problem, layout, rows) = (self.space.problem, self.space.layout(), &self.space.rows);
        let latest = (0..rows.len() as u32).rev().take(MAX_COUNTED);
        let slots = (0..).map(SlotId).zip(&problem.rules.slots).map(|(id, slot)| {
            let (variety, noun) = (
                latest.clone().map(|row| layout.words_of(id, rows.row(row))).collect::<hashbrown::HashSet<_>>().len(),
                if let SlotKind::Layer(_) = slot.kind { "arrangement" } else { "value" },
            );
            format!("`{}`: {}{}", slot.name, if variety == MAX_COUNTED { "over " } else { "" }, plural(variety, noun))
        });
        let cells = plural(self.space.evaluator.context.grid.cells.len(), "cell");
        let walkers = match problem.rules.walkers {
            Walkers::None => None,
            Walkers::One => Some(format!("the walker: {cells}")),
            Walkers::Each => Some(format!("{}: {cells} each", plural(problem.start.len(), "walker"))),
        };
        let factors = listed(walkers.into_iter().chain(slots), "and");
        let reached = plural(self.effort.states, "state");
        let hint =
            format!("these multiply its states so far: {factors}\n{}", error.hint.as_deref().unwrap_or_default());
        error.label(problem.span, format!("this search had reached {reached}")).hint(hint)
    }
}
