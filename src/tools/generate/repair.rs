//! One case that keeps every promise: draws it, keeps each change that brings it no further from them, and draws it
//! anew when that stops helping.

use super::bind::Cut;
use super::deepen::{Ambition, Appraisal, Objective};
use super::draft::{Draft, Part};
use super::extents::{ATTEMPTS_AT_THE_LIMITS, Size};
use super::facts::Facts;
use super::promises::{asks_for_a_value, distance};
use super::sampler::Sampler;
use super::sketch::Sketch;
use super::{Generator, Look, Outline, cannot_generate};
use crate::base::diagnostic::{Code, Diagnostic, SourceId};
use crate::base::random::Rng;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::Expr;
use crate::data::board::Symbol;
use crate::data::builtin::Id;
use crate::solve::broken_promise;

/// The distance of a promise that cannot be worked out.
const UNKNOWN: u64 = 1 << 20;
/// The same for one that has not been tried.
const UNTRIED: u64 = 1 << 40;
/// A large board gets enough work for about this many looks at it.
const WORK_PER_CELL: u64 = 1500;
const WORK_FOR_RIVALS: u64 = 1_000_000;
/// A `--where` about a search gets this many times the usual work, since each try at it runs that search.
const EFFORT_FOR_WISHES: u64 = 6;
/// Where the promises cannot be kept at the limits: how many smaller cases to pick the largest from, and with what work.
const RIVALS_IN_SIZE: (usize, u64) = (40, 50_000_000);
/// How many cases are passed over because their answers would take long.
const MAX_SLOW_CASES: usize = 4;

/// What one case is to be.
#[derive(Clone, Copy)]
pub(super) struct Order<'o> {
    /// Empty before the first case.
    pub header: &'o Part,
    pub number: i64,
    pub size: Size,
    pub outline: Outline,
    pub look: Look,
    pub objective: Objective<'o>,
    pub effort: u64,
    /// Puts the legend's values in the order in which they are used; 0 for ascending. The cases of an input share it,
    /// so that what a program has kept from one can show in the next.
    pub shuffle: u64,
}

/// A draft, and how it stands with the promises.
pub(super) struct Attempt<'p> {
    pub draft: Draft,
    pub facts: Facts,
    /// The sum of the distances from the promises.
    pub score: u64,
    /// Those that count towards the score.
    pub unmet: Vec<&'p Expr>,
    /// Whether some size is below the limit that it was to be at.
    pub is_short: bool,
}

impl<'g> Generator<'g> {
    /// The header is drawn with the first case.
    pub(super) fn case(&self, rng: &mut Rng, order: Order) -> Result<(Attempt<'g>, Appraisal)> {
        let (ambition, mut begun, mut allowed) = (Ambition::new(rng, order), self.spent(), order.effort);
        let (mut sound, mut nearest, mut fault, mut slow_cases) = (Vec::new(), None::<Attempt>, None, 0);
        // A larger rival would win by its size alone.
        let (proportions, mut first_sound) = (rng.u64(..), None);
        for nth in 0.. {
            let is_short_of_limits = order.size == Size::Max && nth > ATTEMPTS_AT_THE_LIMITS;
            let is_at_limits = order.size == Size::Max && !is_short_of_limits;
            // Each attempt at the limits has a small share of work to itself, so that all of them get their turn.
            if is_at_limits && order.look == Look::Varied {
                begun = self.spent();
            }
            let (rivals, work) = if is_short_of_limits { RIVALS_IN_SIZE } else { (ambition.rivals, WORK_FOR_RIVALS) };
            if sound.len() > rivals || self.spent() > first_sound.map_or(begun + allowed, |at: u64| at + work) {
                break;
            }
            let mut sampler =
                Sampler::new(rng, order, proportions, nth - if is_short_of_limits { 0 } else { sound.len() });
            self.spend(1000)?;
            let drawn =
                self.assess(Draft { header: order.header.clone(), case: Part::default() }, order.number, &mut sampler);
            let repaired = drawn.and_then(|first| {
                allowed = allowed.max(order.effort + WORK_PER_CELL * first.facts.grid.board.frame() as u64);
                let is_needed = sound.is_empty() && sampler.look == Look::Varied;
                let share = if is_at_limits && nth > 0 { 12 } else { 3 };
                self.climb(first, &mut sampler, if is_needed { allowed / share } else { WORK_FOR_RIVALS / 3 })
            });
            match repaired
                .and_then(|it| Ok((if it.score == 0 { self.appraise(&it.facts, &ambition)? } else { None }, it)))
            {
                Err(error) if error.is_fatal() => return Err(error),
                Err(error) => fault = Some(error),
                Ok((Some(appraisal), attempt)) if attempt.score == 0 => {
                    first_sound = first_sound.or(Some(self.spent()));
                    sound.push((appraisal, attempt, sampler));
                    if ambition.is_met(&appraisal) {
                        break;
                    }
                }
                Ok((_, attempt)) => {
                    if attempt
                        .unmet
                        .iter()
                        .any(|it| it.span.source != SourceId::Puzzle && self.program.reads(it).searches)
                    {
                        allowed = allowed.max(EFFORT_FOR_WISHES * order.effort);
                    }
                    slow_cases += usize::from(attempt.score == 0);
                    nearest = nearest.into_iter().chain([attempt]).min_by_key(|attempt| attempt.score);
                    if slow_cases > if order.size == Size::Max { 0 } else { MAX_SLOW_CASES } {
                        break;
                    }
                }
            }
        }
        match (
            sound.into_iter().max_by_key(|(appraisal, attempt, _)| (attempt.facts.bulk(), appraisal.depth)),
            nearest,
            fault,
        ) {
            (Some((appraisal, attempt, mut sampler)), ..) => self.deepen(attempt, appraisal, &ambition, &mut sampler),
            (_, Some(nearest), _) if nearest.score == 0 => Ok((nearest, Appraisal::default())),
            (_, Some(nearest), _) if !nearest.unmet.is_empty() => Err(self.unmet(&nearest, order.size).into()),
            (.., fault) => {
                let fault = fault
                    .unwrap_or_else(|| Diagnostic::new(Code::CannotGenerate, "its rows would not read back").into());
                Err(cannot_generate("an input without a fault", &fault.into_report())
                    .hint("if the problem rules this out, say so with `expect`")
                    .into())
            }
        }
    }

    pub(super) fn climb(&self, mut best: Attempt<'g>, sampler: &mut Sampler, effort: u64) -> Result<Attempt<'g>> {
        let (area, mut last_gain, mut tries) = (best.facts.bulk(), self.spent(), 0);
        let (begun, patience) = (self.spent(), (10 * area).clamp(40, 600));
        while best.score > 0
            && tries < patience
            && self.spent() - last_gain < effort / 4
            && self.spent() - begun < effort
        {
            let Some(promise) = sampler.rng.choice(&best.unmet) else { break };
            let mut draft = best.draft.clone();
            let (reads, is_first) = (self.program.reads(promise), best.facts.number == 1);
            // Small changes would keep a walker from the border by walling it in where it stands.
            let is_about_border =
                tries == 0 && reads.searches && promise.any(|it| it.arguments_of(Id::Border).is_some());
            let is_changed = is_about_border && self.enclose(&mut draft)
                || self.mutate(&mut draft, &reads, is_first, &mut sampler.rng);
            if !is_changed {
                break;
            }
            tries += 1;
            let Some(next) = unless_fatal(self.assess(draft, best.facts.number, sampler))? else { continue };
            if next.score < best.score {
                (last_gain, tries) = (self.spent(), 0);
            }
            if next.score <= best.score {
                best = next;
            }
        }
        Ok(best)
    }

    pub(super) fn assess(&self, mut draft: Draft, number: i64, sampler: &mut Sampler) -> Result<Attempt<'g>> {
        let facts = self.bind(&mut draft, number, Some(sampler), Cut::default())?;
        let is_generous = sampler.goes_to_limits();
        let facts = self.mend(&mut draft, facts, &mut sampler.rng, is_generous)?;
        let is_legible = facts.edges_agree && draft.sketch().is_none_or(|sketch| self.is_legible(sketch));
        let mut attempt = Attempt {
            draft,
            facts,
            score: u64::from(!is_legible),
            unmet: Vec::new(),
            is_short: sampler.is_short_of_limits(),
        };
        let measured = self.evaluating(&attempt.facts, |evaluator, scope| {
            let mut measure = |promise: &Expr| -> Result<u64> {
                let distance = unless_fatal(distance(evaluator, scope, promise, true))?.unwrap_or(UNKNOWN);
                // For `--where "steps >= 100"`, a short route is nearer than none at all.
                Ok(if distance > 0 && asks_for_a_value(promise) { UNKNOWN / 2 } else { distance })
            };
            // A promise that searches is tried only once those before it hold. That spares the search, and it cannot gain at
            // their cost, as a long route would by leaving its walls.
            let (mut distances, mut is_sound) = (vec![None; self.promises.len()], true);
            for has_search in [false, true] {
                for (promise, distance) in self.promises.iter().zip(&mut distances) {
                    if self.program.reads(promise).searches == has_search && (is_sound || !has_search) {
                        *distance = Some(measure(promise)?);
                        is_sound &= *distance == Some(0);
                    }
                }
            }
            Ok(distances)
        });
        let dearest = || self.promises.iter().max_by_key(|promise| self.program.reads(promise).searches);
        let measured =
            measured.map_err(|error| dearest().into_iter().fold(error, |error, promise| error.at(promise.span)))?;
        for (promise, distance) in self.promises.iter().zip(measured).filter(|(_, distance)| *distance != Some(0)) {
            attempt.score = attempt.score.saturating_add(distance.unwrap_or(UNTRIED));
            attempt.unmet.extend(distance.map(|_| promise));
        }
        Ok(attempt)
    }

    /// Whether the reader would see these rows: it skips comments, and takes an unsized grid's size from its text.
    fn is_legible(&self, sketch: &Sketch) -> bool {
        let (format, blank) = (&self.program.format, Symbol::Char(' '));
        let rows =
            || sketch.board.rows(false).take_while(|_| !sketch.symbols.is_empty()).map(|row| &sketch.symbols[row]);
        let is_comment = |row: &[Symbol]| {
            let start: String = row.iter().skip_while(|it| **it == blank).take(16).map(ToString::to_string).collect();
            format.comments.iter().any(|comment| start.starts_with(comment))
        };
        let has_its_size =
            || rows().all(|row| row.iter().any(|it| *it != blank)) && rows().any(|row| row.last() != Some(&blank));
        !rows().any(is_comment) && (!self.extents.is_unsized || has_its_size())
    }

    pub(super) fn unmet(&self, best: &Attempt, size: Size) -> Diagnostic {
        // A promise from the command line is the likelier to be too much.
        let promise = best.unmet.iter().max_by_key(|it| it.span.source).unwrap_or(&best.unmet[0]);
        let nearest = self.evaluating(&best.facts, |evaluator, scope| Ok(broken_promise(evaluator, promise, scope)));
        let found = nearest.ok().and_then(|it| it.labels.first().map(|label| format!("at best, {}", label.text)));
        let hint = match size {
            Size::AtMost(_) => "is the size too small for it? Otherwise loosen it, or try another seed",
            _ => "does it contradict the limits or another promise? Otherwise try another seed or size",
        };
        let error =
            Diagnostic::new(Code::CannotGenerate, "found no input that keeps this promise along with the others");
        error.label(promise.span, found.unwrap_or_default()).hint(hint)
    }
}
