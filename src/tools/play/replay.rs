//! `play --moves`.
//!
//! A label need not name one move: there may be several starts, walkers or choices. So every reading of the text is
//! tried until one ends in a goal, and if none does, the one that got furthest is reported.

use hashbrown::HashMap;

use super::no_start;
use crate::base::diagnostic::{Code, Diagnostic, Failure, brief, listed, plural};
use crate::base::stop::Result;
use crate::data::value::Layer;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Cause, Position, Prospects, Refusal, State};
use crate::tools::show::Narrator;

/// Writes a label in one letter case.
type Recase = fn(&str) -> String;

/// One way to have read the start of the text.
#[derive(Clone)]
struct Reading<'t> {
    rest: &'t str,
    moves: usize,
    position: Position,
    /// The walker that moved last, and whether the text has picked it.
    walker: (usize, bool),
}

/// Gives a line that says how the moves end, if that is in a goal.
pub(crate) fn replay(evaluator: &mut Evaluator, narrator: Narrator, text: &str) -> Result<String> {
    replay_to(evaluator, narrator, text, &mut None)
}

/// Also gives the position after the moves, or after as many of them as are allowed.
pub(crate) fn replay_to(
    evaluator: &mut Evaluator,
    narrator: Narrator,
    text: &str,
    end: &mut Option<Position>,
) -> Result<String> {
    let recase: Option<Recase> = match (text.contains(char::is_lowercase), text.contains(char::is_uppercase)) {
        (true, false) => Some(str::to_lowercase),
        (false, true) => Some(str::to_uppercase),
        _ => None,
    };
    let result = match read(evaluator, narrator, text, None, end) {
        Err(error) if recase.is_some() && error.fault().is_some_and(|it| it.code.failure() == Failure::Test) => {
            read(evaluator, narrator, text, recase, end)
        }
        result => result,
    };
    narrator.game.board.check_window()?;
    result
}

/// With `recase`, a label also fits in the text's one letter case, wherever no label fits as it is.
fn read(
    evaluator: &mut Evaluator,
    narrator: Narrator,
    text: &str,
    recase: Option<Recase>,
    end: &mut Option<Position>,
) -> Result<String> {
    let (game, rest) = (narrator.game, text.trim());
    let start = |state: State| Reading { rest, moves: 0, position: Position::new(state), walker: (0, false) };
    let mut pending: Vec<Reading> = game.starts().map(start).collect();
    pending.reverse();
    let (mut least, mut furthest) = (HashMap::new(), pending.last().ok_or_else(|| no_start(game))?.clone());
    while let Some(mut reading) = pending.pop() {
        reading.pick_walker()?;
        let Reading { rest, moves, position, walker: (_, is_picked) } = &reading;
        let picked = is_picked.then(|| (reading.walker.0, position.walkers.clone()));
        let known = least.entry((rest.len(), position.state.clone(), picked)).or_insert(None);
        if known.is_some_and(|known| known <= position.total) {
            continue;
        }
        *known = Some(position.total);
        if rest.is_empty() && game.is_goal(evaluator, &position.state)? {
            *end = Some(position.clone());
            let outcome = if game.search.has_goal() { "the goal is reached" } else { "there is no goal to reach" };
            return Ok(format!(
                "{}, for a cost of {}: {outcome}",
                plural(*moves, "move"),
                narrator.cost(position.total)
            ));
        }
        let (mut exact, mut recased) = (Vec::new(), Vec::new());
        for walker in reading.movers() {
            let Prospects { turns, refusals } = game.prospects(evaluator, position, walker)?;
            for turn in turns {
                let label = narrator.game.label_text(&turn.label);
                // A text that names a refused move as it is does not mean a move in another direction.
                let is_meant = |it: &Refusal| {
                    it.heading != turn.heading && after_label(rest, &narrator.game.label_text(&it.label)).is_some()
                };
                let (readings, rest) = match (after_label(rest, &label), recase) {
                    (Some(rest), _) => (&mut exact, rest),
                    (None, Some(recase))
                        if let Some(rest) = after_label(rest, &recase(&label))
                            && !refusals.iter().any(is_meant) =>
                    {
                        (&mut recased, rest)
                    }
                    _ => continue,
                };
                readings.push(Reading { rest, moves: moves + 1, position: turn.after, walker: (walker, *is_picked) });
            }
        }
        pending.extend(if exact.is_empty() { recased } else { exact }.into_iter().rev());
        if rest.len() < furthest.rest.len() {
            furthest = reading;
        }
    }
    *end = Some(furthest.position.clone());
    Err(if furthest.rest.is_empty() {
        short_of_goal(narrator, &furthest).into()
    } else {
        failure(evaluator, narrator, &furthest, text)?.into()
    })
}

impl Reading<'_> {
    /// Reads a walker's number and a colon, if there are several walkers.
    fn pick_walker(&mut self) -> Result<()> {
        let walkers = self.position.walkers.len();
        let number = self.rest.split_once(':').and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, rest)));
        match number.filter(|_| walkers > 1) {
            Some((number, rest)) if (1..=walkers).contains(&number) => {
                (self.walker, self.rest) = ((number - 1, true), rest.trim_start())
            }
            Some((number, _)) => {
                let error =
                    Diagnostic::new(Code::NoSuchMove, format!("there is no walker {number}: the board has {walkers}"));
                return Err(error
                    .hint("walkers are numbered from 1, by their values and then in reading order")
                    .into());
            }
            None => {}
        }
        Ok(())
    }

    fn movers(&self) -> impl Iterator<Item = usize> + use<> {
        self.position.movers(self.walker.0).take(if self.walker.1 { 1 } else { usize::MAX })
    }
}

/// What follows a label at the start of a text. Spaces inside a label are optional, and a long label ends a word.
fn after_label<'t>(text: &'t str, label: &str) -> Option<&'t str> {
    let mut rest = text;
    for (index, word) in label.split_whitespace().enumerate() {
        rest = if index > 0 { rest.trim_start() } else { rest }.strip_prefix(word)?;
    }
    let after_comma = rest.strip_prefix(", ");
    let ends_well = label.chars().count() <= 1 || rest.chars().next().is_none_or(char::is_whitespace);
    after_comma.or(ends_well.then_some(rest)).map(str::trim_start)
}

fn situation(narrator: Narrator, position: &Position) -> String {
    let places = listed(position.walkers.iter().map(|walker| narrator.place(walker.cell)), "and");
    let walkers = match position.walkers.len() {
        0 => None,
        1 => Some(format!("the walker is at {places}")),
        _ => Some(format!("the walkers are at {places}")),
    };
    listed(
        walkers
            .into_iter()
            .chain(narrator.variables(position))
            .chain([format!("the cost is {}", narrator.cost(position.total))]),
        "and",
    )
}

fn short_of_goal(narrator: Narrator, reading: &Reading) -> Diagnostic {
    let (game, position) = (narrator.game, &reading.position);
    let is_away = |goal: &Layer| position.walkers.iter().any(|walker| !goal.contains(walker.cell.0));
    let (span, label) = match (&game.search.goal, &game.search.until) {
        (Some(goal), _) if game.goal.as_ref().is_some_and(is_away) => (goal.span, "a walker is not here"),
        (_, until) => (until.as_ref().map_or(game.span, |until| until.span), "this does not hold"),
    };
    let message = format!("the goal is not reached after {}", plural(reading.moves, "move"));
    Diagnostic::new(Code::GoalNotReached, message)
        .label(span, label)
        .hint(format!("at the end, {}", situation(narrator, position)))
}

/// Why the next move of the text cannot be made.
fn failure(evaluator: &mut Evaluator, narrator: Narrator, reading: &Reading, text: &str) -> Result<Diagnostic> {
    let Reading { rest, moves, position, .. } = reading;
    let (mut labels, mut refusals) = (Vec::new(), Vec::new());
    for walker in reading.movers() {
        let prospects = narrator.game.prospects(evaluator, position, walker)?;
        labels.extend(prospects.turns.iter().map(|turn| (narrator.game.label_text(&turn.label), turn.heading.label())));
        refusals.extend(prospects.refusals);
    }
    // A rule may refuse a move before it has its final label, so the usual one and another case will do too.
    let fits = |rank: usize, refusal: &Refusal| {
        let label = if rank == 0 { narrator.game.label_text(&refusal.label) } else { refusal.heading.label() };
        let forms = [label.to_lowercase(), label.to_uppercase(), label];
        let is_next = |form: &String| !form.is_empty() && after_label(rest, form).is_some();
        forms
            .into_iter()
            .find(is_next)
            .filter(|form| rank == 0 || labels.iter().all(|(_, usual)| !usual.eq_ignore_ascii_case(form)))
    };
    refusals.sort_by_key(|refusal| matches!(refusal.cause, Cause::OffBoard));
    let refused = (0..2).find_map(|rank| refusals.iter().find_map(|refusal| Some((fits(rank, refusal)?, refusal))));
    let before = format!("before it, {}", situation(narrator, position));
    let is_word =
        text.trim().strip_suffix(rest).is_some_and(|read| read.ends_with(' ') || read.is_empty() && rest.contains(' '));
    let is_one_letter = |label: &String| label.chars().count() == 1;
    let word = rest.split_whitespace().next().unwrap_or_default();
    let letter: String = word.chars().take(1).collect();
    let other_case = labels
        .iter()
        .map(|(label, _)| label)
        .find(|it| it.eq_ignore_ascii_case(if is_one_letter(it) { &letter } else { word }));
    if let Some((label, refusal)) = refused.filter(|_| other_case.is_none()) {
        return Ok(narrator.report(&format!("move {}, `{label}`,", moves + 1), refusal).hint(before));
    }
    let runs_together = labels.iter().all(|(label, _)| is_one_letter(label)) && (!is_word || other_case.is_some());
    let mut labels: Vec<String> = labels.iter().map(|(label, _)| format!("`{label}`")).collect();
    labels.sort();
    labels.dedup();
    let choices = if labels.is_empty() {
        "no move is possible".into()
    } else {
        format!("the possible moves are {}", listed(labels, "and"))
    };
    let message = format!(
        "move {}, `{}`, is not a move here: {choices}",
        moves + 1,
        brief(if runs_together { &letter } else { word })
    );
    Ok(Diagnostic::new(Code::NoSuchMove, message).label(narrator.game.rules.lines[0].head, "").hint(before))
}
