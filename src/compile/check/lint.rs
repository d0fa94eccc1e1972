//! Warnings about files that run, but surely do not mean what they say.

use super::Checker;
use crate::base::diagnostic::{Code, Diagnostic, listed};
use crate::compile::program::constant;
use crate::compile::program::{
    ActionKind, Expr, ExprKind, Field, FieldKind, Reading, RuleSet, RulesId, Search, SearchKind, SlotId, SlotKind,
    Target,
};
use crate::data::builtin::{Id, Operator};

impl Checker<'_> {
    /// After a mistake, what seems unused may only have been left out.
    pub(super) fn lint(&mut self) {
        if self.file.is_broken || !self.file.broken_words.is_empty() || !self.diagnostics.is_empty() {
            return;
        }
        let is_named_grid =
            |reading: &&Reading| matches!(reading, Reading::Field(Field { kind: FieldKind::Grid(_), .. }));
        let (mut searches, mut reads_symbols) = (Vec::new(), self.program.format.readings().iter().any(is_named_grid));
        self.program.for_each_root(&mut |root| {
            root.for_each_part(&mut |part| match &part.kind {
                ExprKind::Search(search) => searches.push((**search).clone()),
                _ => reads_symbols |= [Id::Symbol, Id::Draw].into_iter().any(|id| part.arguments_of(id).is_some()),
            });
        });
        let mut warnings = Vec::from_iter(self.unmentioned_things().filter(|_| !reads_symbols));
        for search in &searches {
            let rules = &self.program[search.rules];
            warnings.extend(search.until.iter().flat_map(|until| self.stale_reads(rules, until)));
            warnings.extend(self.blocked_regions(search));
        }
        for tree in &self.file.rule_sets {
            let is_instance = |id: &RulesId| self.instances[id.index()].is_of(tree);
            let instances: Vec<RulesId> = (0..self.instances.len() as u32).map(RulesId).filter(is_instance).collect();
            let users: Vec<&Search> = searches.iter().filter(|it| instances.contains(&it.rules)).collect();
            let sets: Vec<&RuleSet> = instances.iter().map(|&id| &self.program[id]).collect();
            if users.is_empty() {
                let hint = tree
                    .name
                    .as_ref()
                    .map_or("ask a search, such as `query shortest from a to b`".to_owned(), |name| {
                        format!("add `using {}` to a search, or remove them", name.text)
                    });
                warnings.push(Diagnostic::new(Code::DeadRule, "no search uses these rules").at(tree.span).hint(hint));
                continue;
            }
            warnings.extend(
                (0..tree.variables.len() as u32).filter_map(|slot| self.idle_variable(SlotId(slot), &sets, &users)),
            );
            warnings.extend(self.dead_rules(tree, &sets));
            warnings.extend(self.uncalled_procedures(tree));
            warnings.extend(sets.iter().find_map(|set| self.moves_to_no_level(set)));
            warnings.extend(
                sets.iter().flat_map(|set| set.move_exprs().into_iter().flat_map(|it| self.stale_reads(set, it))),
            );
        }
        self.diagnostics.extend(warnings);
    }

    /// One such thing is just the floor, and it tends to come first.
    fn unmentioned_things(&self) -> Option<Diagnostic> {
        let things = self.program.legend.things.iter().filter(|thing| !self.mentioned.contains(thing.global.0));
        let unused: Vec<_> = things.map(|thing| &self.program[thing.global]).collect();
        let [first, second, ..] = unused[..] else { return None };
        let names = listed(unused.iter().map(|thing| format!("`{}`", thing.name)), "or");
        Some(
            Diagnostic::new(Code::UnusedThings, format!("nothing mentions {names}, so they are all alike"))
                .label(second.span, "never mentioned")
                .label(first.span, "nor is this")
                .hint(format!(
                    "a name means nothing by itself: add a rule such as `{} -> block`, or give the symbols one name",
                    second.name
                )),
        )
    }

    fn idle_variable(&self, id: SlotId, sets: &[&RuleSet], users: &[&Search]) -> Option<Diagnostic> {
        let (slot, mut changes, mut is_read) = (sets.first()?.slot(id), false, false);
        let reads_it = |expr: &Expr| self.program.reads(expr).slots.contains(id.0);
        for set in sets {
            is_read |= set.choosing_exprs().chain(set.setup_exprs()).any(reads_it);
            for action in set.actions() {
                match &action.kind {
                    // An int that is worked out may leave its range, which blocks the step.
                    ActionKind::Assign(Target::Slot(target), _, value) if *target == id => {
                        changes = true;
                        is_read |= matches!(slot.kind, SlotKind::Int(_)) && !matches!(value.kind, ExprKind::Const(_));
                    }
                    _ => action.for_each_expr(&mut |expr| is_read |= reads_it(expr)),
                }
            }
        }
        is_read |= users.iter().any(|it| {
            matches!(it.kind, SearchKind::States | SearchKind::Deadends | SearchKind::Run)
                || it.until.as_ref().is_some_and(reads_it)
        });
        let (problem, hint) = match (changes, is_read) {
            (false, _) => ("never changes", "add a rule that changes it, or make it a `let`"),
            (_, false) => {
                ("is never read", "test it in a rule or in `until`, or remove it: it only multiplies the states")
            }
            _ => return None,
        };
        Some(
            Diagnostic::new(Code::IdleVariable, format!("the variable `{}` {problem}", slot.name))
                .at(slot.span)
                .hint(hint),
        )
    }

    fn blocked_regions(&self, search: &Search) -> Option<Diagnostic> {
        let area = search.start.as_ref().filter(|_| search.kind == SearchKind::Regions)?;
        let blocking = self.program[search.rules]
            .rules
            .iter()
            .find(|rule| rule.always_blocks() && rule.entered_layers().contains(&area))?;
        let message = format!(
            "the rules block every step into {}, so each of its cells is a region by itself",
            self.describe(area, "this layer")
        );
        let hint = "leave that rule out for this search: write `rules free { move orthogonal }` and add `using free`";
        Some(
            Diagnostic::new(Code::BlockedRegions, message)
                .at(area.span)
                .label(blocking.condition.span, "blocked here")
                .hint(hint),
        )
    }

    /// Whether a legend thing can have this value anywhere.
    pub(super) fn may_have_value(&self, layer: &Expr) -> bool {
        let Some([Expr { kind: ExprKind::Global(id), .. }, value]) = layer.operands_of(Operator::Part) else {
            return true;
        };
        let is_replaced = self.what_ifs.iter().any(|(target, _)| target == id);
        let thing = self.program.legend.thing_named(*id).filter(|_| !is_replaced);
        thing
            .zip(constant(value, self.program.shape))
            .is_none_or(|(thing, value)| self.program.legend.may_give(thing, &value))
    }
}
