//! Expands the states that a search will come to next, on all threads, and keeps their moves until it does.
//!
//! The search itself still takes its states one by one, and numbers new valuations as it meets them. So its answer, its route
//! and its first error are those of one thread. A state whose expansion here fails, or would need a new code in a palette, is
//! simply left for the search to expand.

use std::ops::Range;

use hashbrown::HashMap;

use super::{Emit, StateSpace, each_successor};
use crate::base::interner::RowInterner;
use crate::base::stop::{Result, unless_fatal};
use crate::data::board::Cell;
use crate::data::value::Value;
use crate::runtime::eval::{CompiledRules, Evaluator};
use crate::runtime::layout::{Layout, Relabelling};
use crate::runtime::step::{Problem, Timing};
use crate::search::engine::Packed;

/// A job is given up if it takes this many times the usual work, since the search may never need its states.
const PATIENCE: u64 = 64;

/// The valuation of a target whose row had no number yet.
const UNNUMBERED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Ahead {
    /// The place of each state in the batch.
    places: HashMap<Packed, usize>,
    states_per_job: usize,
    jobs: Vec<Job>,
}

/// What has been found for some states in a row.
#[derive(Default)]
struct Job {
    /// `None` for a state that is left to the search. The list ends early if the job was given up.
    states: Vec<Option<Expansion>>,
    moves: Vec<(Packed, Timing)>,
    /// The rows of the targets that are [`UNNUMBERED`], end to end, and the compound values that their codes stand for.
    rows: Vec<u64>,
    compounds: Vec<Value>,
}

struct Expansion {
    /// `None` if it has not been tested.
    until_holds: Option<bool>,
    moves: Range<usize>,
    first_row: usize,
}

impl Ahead {
    #[inline]
    fn find(&self, state: Packed) -> Option<(&Job, &Expansion)> {
        let place = *self.places.get(&state)?;
        let job = &self.jobs[place / self.states_per_job];
        Some((job, job.states.get(place % self.states_per_job)?.as_ref()?))
    }

    pub fn until_holds(&self, state: Packed) -> Option<bool> {
        self.find(state)?.1.until_holds
    }
}

/// What the threads read of the state space.
struct Shared<'s> {
    problem: &'s Problem<'s>,
    layout: &'s Layout,
    rows: &'s RowInterner,
    relabelling: Option<&'s Relabelling>,
    skips_repeated_moves: bool,
}

impl StateSpace<'_, '_> {
    pub fn may_look_ahead(&self) -> bool {
        self.layout().is_flat() && !self.code.remembers_moves() && self.evaluator.has_idle_helper()
    }

    /// Takes the place of the last batch. Gives the number of different states in this one.
    pub fn look_ahead(&mut self, upcoming: Vec<Packed>, work_per_state: u64) -> Result<usize> {
        let (mut places, mut batch) = (HashMap::with_capacity(upcoming.len()), Vec::new());
        for state in upcoming.into_iter().filter(|&state| {
            let place = places.len();
            places.try_insert(state, place).is_ok()
        }) {
            let is_known = self.until_holds.as_ref().and_then(|known| *known.get(state.valuation as usize)?).is_some();
            batch.push((state, self.problem.search.until.is_some() && !is_known && self.has_arrived(state)));
        }
        let (problem, states_per_job) = (self.problem, self.problem.tuning.states_per_job);
        let shared = Shared {
            problem,
            layout: self.code.layout(),
            rows: &self.rows,
            relabelling: self.relabelling.as_ref(),
            skips_repeated_moves: self.skips_repeated_moves,
        };
        let budget = (PATIENCE * states_per_job as u64).saturating_mul(work_per_state + 1);
        let chunks = Vec::from_iter(batch.chunks(states_per_job));
        let jobs = self.evaluator.on_all_threads(&chunks, &|| None, &|helper, code, states| {
            let mut job = Job::default();
            helper.within_budget(budget, |helper| shared.expand_all(helper, code, states, &mut job))?;
            job.compounds = code.as_mut().map(|code| code.layout_mut().take_compounds()).unwrap_or_default();
            Ok(job)
        })?;
        self.ahead = Some(Ahead { places, states_per_job, jobs });
        Ok(batch.len())
    }

    pub fn stop_looking_ahead(&mut self) {
        self.ahead = None;
    }

    /// Gives the moves of a state if they have been found already, and says whether they have.
    #[inline]
    pub(super) fn moves_found_ahead(&mut self, state: Packed, emit: &mut impl Emit) -> bool {
        let Some((job, expansion)) = self.ahead.as_ref().and_then(|ahead| ahead.find(state)) else { return false };
        let mut rows = job.rows[expansion.first_row..].chunks(self.rows.width());
        for &(mut target, ref timing) in &job.moves[expansion.moves.clone()] {
            if target.valuation == UNNUMBERED
                && let Some(row) = rows.next()
            {
                target.valuation = if job.compounds.is_empty() {
                    self.rows.id(row)
                } else {
                    let mut row = smallvec::SmallVec::<[u64; 16]>::from_slice(row);
                    self.code.layout_mut().adopt(&mut row, &job.compounds);
                    self.rows.id(&row)
                };
            }
            emit(target, timing);
        }
        true
    }
}

impl<'s> Shared<'s> {
    /// Each state comes with whether `until` is wanted in it.
    fn expand_all(
        &self,
        evaluator: &mut Evaluator,
        own: &mut Option<CompiledRules<'s>>,
        states: &[(Packed, bool)],
        job: &mut Job,
    ) -> Result<()> {
        let (codes, mut row) = (self.layout.palette_codes(), Vec::new());
        for &(state, tests_until) in states {
            let Some(code) = own.take().or_else(|| Some(CompiledRules::new(self.problem, self.layout.fork()?))) else {
                break;
            };
            let code = own.insert(code);
            self.rows.row(state.valuation).clone_into(&mut row);
            code.layout_mut().adopt(&mut row, self.layout.compounds());
            code.load(&row, self.skips_repeated_moves.then_some(state.valuation));
            let expansion = unless_fatal(self.expand(evaluator, code, state, tests_until, job));
            if code.layout().palette_codes() != codes || code.remembers_moves() {
                // This copy of the rules no longer agrees with the search's, so the job ends and the next gets a new one.
                job.states.truncate(if self.layout.has_compounds() { 0 } else { job.states.len() });
                *own = None;
                return expansion.map(drop);
            }
            job.states.push(expansion?);
        }
        Ok(())
    }

    fn expand(
        &self,
        evaluator: &mut Evaluator,
        code: &mut CompiledRules,
        state: Packed,
        tests_until: bool,
        job: &mut Job,
    ) -> Result<Expansion> {
        let until_holds = tests_until.then(|| code.until_holds(evaluator, Cell(state.cell))).transpose()?;
        let (first_move, first_row, has_own_codes) = (job.moves.len(), job.rows.len(), self.layout.has_compounds());
        each_successor(evaluator, code, self.relabelling, Cell(state.cell), |row, cell, timing| {
            let valuation = row.map_or(state.valuation, |row| {
                (if has_own_codes { None } else { self.rows.find(row) }).unwrap_or_else(|| {
                    job.rows.extend_from_slice(row);
                    UNNUMBERED
                })
            });
            job.moves.push((Packed { valuation, cell }, *timing));
        })?;
        Ok(Expansion { until_holds, moves: first_move..job.moves.len(), first_row })
    }
}
