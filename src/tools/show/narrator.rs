//! Moves, variables and refusals in words, with the rules quoted as they are written.

use crate::base::diagnostic::{Code, Diagnostic, Sources, Span, plural};
use crate::compile::program::{Action, ActionKind, ExprKind, Influence, Legend, Slot, SlotId, SlotKind, Update};
use crate::data::board::{Cell, Symbol};
use crate::data::builtin::Operator;
use crate::data::value::{Type, Value};
use crate::runtime::step::{Cause, Position, Problem, Refusal, Route, Turn};
use crate::solve::Stage;

#[derive(Clone, Copy)]
pub(crate) struct Narrator<'n> {
    pub game: &'n Problem<'n>,
    pub sources: Sources<'n>,
    pub legend: &'n Legend,
}

impl<'n> Narrator<'n> {
    pub fn new<'a: 'n>(stage: &Stage<'a>, game: &'n Problem<'n>) -> Self {
        Self { game, sources: stage.sources, legend: &stage.evaluator.program.legend }
    }

    pub fn place(&self, cell: Cell) -> String {
        Value::from(cell).describe(self.game.board)
    }

    /// A total or a move's cost, as the rules write it.
    pub fn cost(&self, code: i64) -> String {
        self.game.rules.unit.decode(code).describe(self.game.board)
    }

    pub fn variable(&self, position: &Position, slot: usize) -> String {
        let (value, Slot { name, kind, written_ty, .. }) = (&position.state.slots[slot], &self.game.rules.slots[slot]);
        let shown = match kind {
            SlotKind::Set if let Some(letters) = self.letters_of(slot, value) => format!("{{{}}}", letters.join(", ")),
            SlotKind::Set => {
                format!("{{{}}}", self.game.label_text(&value.named(&written_ty.naming())).replace(' ', ", "))
            }
            _ => value.describe_as(written_ty, self.game.board),
        };
        format!("{name} = {shown}")
    }

    /// The members of a set variable as the letters that they have on the board, if all that is ever added to it are the values
    /// of one thing, and that thing's values come from a range of letters.
    fn letters_of(&self, slot: usize, set: &Value) -> Option<Vec<String>> {
        let rules = self.game.rules;
        let bound = |local| rules.rules.iter().flat_map(|rule| &rule.bindings).find(|(own, _)| *own == local);
        let thing_of = |action: &Action| {
            let ActionKind::Assign(_, Update::Add, added) = &action.kind else { return None };
            let added = added.operand_of(Operator::ToSet).or(added.only_member()).unwrap_or(added);
            let added = if let ExprKind::Local(local) = added.kind { &bound(local)?.1 } else { added };
            self.legend.thing_named(added.operands_of(Operator::ValueAt)?[1].named_global()?)
        };
        let adds = |action: &&Action| action.kind.influence() == Some(Influence::Adds(SlotId(slot as u32)));
        let things: Vec<usize> = rules.actions().into_iter().filter(adds).map(thing_of).collect::<Option<_>>()?;
        let thing = *things.first().filter(|first| things.iter().all(|it| it == *first))?;
        let lines = self.legend.lines.iter().filter(|line| line.things.contains(&(thing, None)));
        let letters = Vec::from_iter(lines.flat_map(|line| &line.symbols).flat_map(|range| range.chars().take(64)));
        let letter = |member: Value| {
            let is_it = |c: &&char| c.is_alphabetic() && member.int() == Some(self.legend.value_of(Symbol::Char(**c)));
            letters.iter().find(is_it).map(char::to_string)
        };
        set.items().map(letter).collect()
    }

    /// The layers are left out, since they are drawn.
    pub fn variables(&self, position: &Position) -> Vec<String> {
        let slots = self.game.rules.slots.iter().enumerate();
        slots
            .filter(|(_, it)| !matches!(it.kind, SlotKind::Layer(_)))
            .map(|(slot, _)| self.variable(position, slot))
            .collect()
    }

    /// The name and the cell of all that moves about the board: the walkers, and then the variables that hold a cell.
    pub fn movers(&self, position: &Position) -> Vec<(Option<&str>, Option<Cell>)> {
        let slots = self.game.rules.slots.iter().zip(&position.state.slots).filter(|(slot, _)| slot.ty == Type::Cell);
        let walkers = position.walkers.iter().map(|walker| (None, Some(walker.cell)));
        walkers.chain(slots.map(|(slot, value)| (Some(slot.name.as_str()), value.cell()))).collect()
    }

    /// Each rule that fired in a move, once, with those of its actions that ran.
    pub fn rules_fired(&self, turn: &Turn) -> Vec<String> {
        let ran = turn.account.actions.iter().filter(|action| !matches!(action.kind, ActionKind::If(..)));
        let mut spans: Vec<Span> = ran.map(|action| action.span).collect();
        spans.sort();
        spans.dedup();
        let rules = self.game.rules;
        spans.chunk_by(|&a, &b| rules.head_of(a) == rules.head_of(b)).map(|actions| self.quote(actions)).collect()
    }

    /// Some actions of one rule, after its head.
    pub fn quote(&self, actions: &[Span]) -> String {
        let head = self.game.rules.head_of(actions[0]);
        let texts: Vec<String> = actions.iter().filter(|it| **it != head).map(|it| self.sources.quote(*it)).collect();
        self.sources.quote(head) + if texts.is_empty() { "" } else { " -> " } + &texts.join(", ")
    }

    /// Completes "the move …".
    pub fn reason(&self, refusal: &Refusal) -> String {
        match &refusal.cause {
            Cause::OffBoard => "would leave the board".into(),
            Cause::Blocked => "is blocked".into(),
            Cause::NoOption => "has nothing to choose from".into(),
            Cause::NoPlace => "would change a layer at `none`".into(),
            Cause::OutOfRange(slot, value) => {
                let (name, (least, most)) =
                    (&self.game.rules.slot(*slot).name, self.game.ranges[slot.index()].unwrap_or_default());
                format!("would make `{name}` {}, outside its range {least}..{most}", value.describe(self.game.board))
            }
            Cause::Never => "has a cost or a wait of `none`".into(),
            Cause::TooLate { arrival, latest } => {
                format!("would arrive at {}, which is not before {}", self.cost(*arrival), self.cost(latest + 1))
            }
            Cause::EndlessLoop => "would loop for ever".into(),
            Cause::EndlessSlide => "would slide for ever".into(),
        }
    }

    /// `subject` names the move.
    pub fn report(&self, subject: &str, refusal: &Refusal) -> Diagnostic {
        let Refusal { action, cause, next, .. } = refusal;
        let into = next.map_or(String::new(), |cell| format!(" to {}", self.place(cell)));
        let report = Diagnostic::new(Code::MoveRefused, format!("{subject}{into} {}", self.reason(refusal)));
        let (head, line) = (self.game.rules.head_of(*action), |span: Span| self.sources.line_around(span));
        let report = report.label(*action, if head == *action { "this move" } else { "by this action" });
        let report = if line(head) == line(*action) { report } else { report.label(head, "of this rule") };
        if let Cause::OutOfRange(slot, _) = cause {
            report.label(self.game.rules.slot(*slot).span, "declared here")
        } else {
            report
        }
    }

    /// "7 moves, for a cost of 2".
    pub fn length(&self, route: &Route) -> String {
        let (moves, cost) = (route.turns.len(), route.end().total - route.start.total);
        plural(moves, "move")
            + &if self.cost(cost) == moves.to_string() {
                String::new()
            } else {
                format!(", for a cost of {}", self.cost(cost))
            }
    }
}
