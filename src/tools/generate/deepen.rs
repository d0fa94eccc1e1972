//! Makes a sound case harder. On most random boards there is no route or a trivial one, and neither tests a program.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::draft::Draft;
use super::extents::Size;
use super::facts::Facts;
use super::repair::{Attempt, Order};
use super::sampler::Sampler;
use super::{Aim, Generator, Rarity};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::random::Rng;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Expr, ExprKind, Program, Query, Reads, SearchKind};
use crate::data::value::{Type, Value};

const WORK_PER_TRY: u64 = 30_000;
/// A large board gets the work for a few tries, if it is the first.
const WORK_PER_CELL: u64 = 200;
/// A case that kills its mutant is changed this often more, so that it differs from its parent.
const TRIES_AFTER_A_KILL: usize = 25;

/// Greater the nearer a case is to its objective. Mostly that is where there are routes and they cost more, and where
/// the answers are greater.
pub(crate) type Depth = i128;

/// The depth of a case that kills its mutant.
pub(crate) const KILLED: Depth = Depth::MAX;

/// What the queries come to on one case.
pub(super) struct Measures {
    pub answers: Vec<Value>,
    pub objective: Option<i64>,
    /// The costs of its routes, and the answers that are ints.
    numbers: Vec<Option<i64>>,
    /// See `ties`.
    patterns: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Appraisal {
    pub depth: Depth,
    pub signature: Signature,
}

/// Hashes of what a case covers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Signature {
    pub answers: u64,
    /// Its ties with the magnitudes of its answers; or without ties, the answers again.
    pub situation: u64,
}

impl Measures {
    fn signature(&self) -> Signature {
        let (hasher, magnitude) = (FixedState::default(), |it: &Value| {
            it.int().map(|int| (int.signum(), int.leading_zeros() / 2)).ok_or(it.clone())
        });
        let (answers, magnitudes) =
            (hasher.hash_one(&self.answers), Vec::from_iter(self.answers.iter().map(magnitude)));
        let situation = if self.patterns.is_empty() { !answers } else { hasher.hash_one((&self.patterns, magnitudes)) };
        Signature { answers, situation }
    }
}

/// An [`Aim`], with the means to measure it.
#[derive(Clone, Copy)]
pub(super) enum Objective<'o> {
    Nothing,
    Varied,
    Deepest(u64),
    Shallowest,
    Rare(Rarity<'o>),
    Designed {
        grows: bool,
    },
    /// Gives a mutant's measures.
    Differ(&'o dyn Fn(&Facts) -> Result<Measures>),
}

impl<'o> Objective<'o> {
    pub fn of(aim: Aim<'o>) -> Self {
        match aim {
            Aim::Nothing | Aim::Kill(_) => Self::Nothing,
            Aim::Varied => Self::Varied,
            Aim::Deepest(taste) => Self::Deepest(taste),
            Aim::Shallowest => Self::Shallowest,
            Aim::Designed { grows } => Self::Designed { grows },
            Aim::Rare(rarity) => Self::Rare(rarity),
        }
    }
}

/// How hard one case is to be made, and in which way.
pub(super) struct Ambition<'a> {
    objective: Objective<'a>,
    /// How many more cases to draw, of which the deepest is kept.
    pub rivals: usize,
    tries: usize,
    effort: u64,
    /// Gives each answer its weight, so that one case has many rooms and the next a large one.
    taste: u64,
}

impl<'a> Ambition<'a> {
    pub fn new(rng: &mut Rng, Order { size, effort, objective, .. }: Order<'a>) -> Self {
        let tries = [0, 0, 10, 30, 30, 100, 100, 300][rng.usize(..8)];
        let (rivals, tries, taste) = match (objective, rng.u64(..)) {
            (Objective::Nothing | Objective::Designed { grows: false }, _) => (0, 0, 0),
            (Objective::Designed { grows: true }, _) => (8, 5000, 0),
            (Objective::Varied, taste) => (tries.min(100) / 8, tries, taste),
            (Objective::Deepest(taste), _) => (8, 200, taste),
            (Objective::Shallowest, _) => (2, 100, 0),
            (Objective::Rare(Rarity::Uncommon(..)), _) => (24, 0, 0),
            (Objective::Rare(Rarity::Novel(_)), _) => (12, 40, 0),
            (Objective::Differ(_), _) => (6, 120, 0),
        };
        let rivals = if size == Size::Max { 0 } else { rivals };
        let share = if matches!(objective, Objective::Designed { .. } | Objective::Deepest(_)) { 2 } else { 12 };
        Self { objective, rivals, tries, effort: (WORK_PER_TRY * tries as u64).min(effort / share), taste }
    }

    /// Whether no rival could do better.
    pub fn is_met(&self, appraisal: &Appraisal) -> bool {
        appraisal.depth == if matches!(self.objective, Objective::Rare(_)) { 0 } else { KILLED }
    }

    /// Mostly one measure counts, and now and then another counts with it or against it.
    fn depth(&self, Measures { numbers, .. }: &Measures) -> Depth {
        let mut rng = Rng::with_seed(self.taste);
        let [main, other] = [(); 2].map(|()| if self.taste == 0 { 0 } else { rng.usize(..numbers.len().max(1)) });
        let worth = |nth: usize| numbers.get(nth).copied().flatten().map_or(0, |int| Depth::from(int) + 2);
        2 * worth(main) + if other == main { 0 } else { rng.i128(-2..=2) * worth(other) }
    }
}

/// Those that can be worked out alone, and whose costs so count towards the depth.
pub(super) fn route_searches(program: &Program) -> Vec<&Expr> {
    let is_route = |expr: &Expr| {
        let ExprKind::Search(search) = &expr.kind else { return false };
        matches!(search.kind, SearchKind::Shortest | SearchKind::Routes) && program.reads(expr).is_closed()
    };
    let mut searches = Vec::new();
    program.roots().for_each(|root| root.for_each_part(&mut |it| searches.extend(is_route(it).then_some(it))));
    searches
}

impl<'g> Generator<'g> {
    /// Fails with [`Code::CannotGenerate`] if the queries are not answered in a moment.
    pub(super) fn measure(&self, facts: &Facts) -> Result<Measures> {
        let program = self.program;
        self.evaluating(facts, |evaluator, scope| {
            let answers =
                program.queries.iter().map(|it| evaluator.eval(&it.value, scope)).collect::<Result<Vec<_>>>()?;
            let cost = |it: &&Expr| {
                if evaluator.may_have_needed(it, scope) { evaluator.eval(it, scope) } else { Ok(Value::None) }
            };
            let costs = self.route_searches.iter().map(cost).collect::<Result<Vec<_>>>()?;
            let is_number = |(_, query): &(&Value, &Query)| query.value.ty == Type::Int;
            let ints = answers.iter().zip(&program.queries).filter(is_number).map(|(answer, _)| answer);
            let int = |number: &Value| if let Value::Routes(it) = number { &it.cost } else { number }.int();
            Ok(Measures {
                numbers: costs.iter().chain(ints).map(int).collect(),
                answers,
                objective: program
                    .objective
                    .as_ref()
                    .map(|it| evaluator.eval(it, scope))
                    .transpose()?
                    .and_then(|it| it.int()),
                patterns: self.arrivals.patterns(evaluator, scope)?,
            })
        })
    }

    /// `None` if the queries are not answered in a moment. Fails if one of them does.
    pub(super) fn appraise(&self, facts: &Facts, ambition: &Ambition) -> Result<Option<Appraisal>> {
        let own = match self.measure(facts) {
            Err(error) if error.has_code(Code::CannotGenerate) => return Ok(None),
            measures => measures?,
        };
        let signature = own.signature();
        let depth = match ambition.objective {
            Objective::Designed { .. } if self.program.objective.is_some() => {
                own.objective.map_or(Depth::MIN, Depth::from)
            }
            Objective::Nothing | Objective::Varied | Objective::Deepest(_) | Objective::Designed { .. } => {
                ambition.depth(&own)
            }
            Objective::Shallowest => {
                own.numbers.first().copied().flatten().filter(|&it| it >= 0).map_or(Depth::MIN, |it| -Depth::from(it))
            }
            Objective::Rare(Rarity::Uncommon(counts, bound)) => {
                -Depth::from(counts.get(&signature.answers).map_or(0, |count| count.saturating_sub(bound)))
            }
            Objective::Rare(Rarity::Novel(counts)) => {
                -Depth::from(counts.get(&signature.situation).map_or(0, |count| count.ilog2() / 2 + 1))
            }
            Objective::Differ(measure) => match measure(facts) {
                Ok(other) if other.answers == own.answers => ambition.depth(&own),
                Err(error) if error.has_code(Code::CannotGenerate) => ambition.depth(&own),
                other => unless_fatal(other).map(|_| KILLED)?,
            },
        };
        Ok(Some(Appraisal { depth, signature }))
    }

    /// Deepens a case that keeps the promises already.
    pub(super) fn varied(&self, draft: Draft, order: Order, sampler: &mut Sampler) -> Result<(Attempt<'g>, Appraisal)> {
        let (ambition, attempt) = (Ambition::new(&mut sampler.rng, order), self.assess(draft, order.number, sampler)?);
        let is_designed = matches!(order.objective, Objective::Designed { .. });
        let attempt = if is_designed { self.climb(attempt, sampler, order.effort)? } else { attempt };
        if is_designed && !attempt.unmet.is_empty() {
            return Err(self.unmet(&attempt, order.size).into());
        }
        let appraisal = self.appraise(&attempt.facts, &ambition)?.filter(|_| attempt.score == 0);
        let reason = if is_designed {
            "cannot go on from this level, since its queries take too long"
        } else {
            "its cases no longer fit"
        };
        let appraisal = appraisal.ok_or_else(|| Diagnostic::new(Code::CannotGenerate, reason))?;
        self.deepen(attempt, appraisal, &ambition, sampler)
    }

    /// Keeps each change that keeps the promises and loses no depth.
    pub(super) fn deepen(
        &self,
        mut best: Attempt<'g>,
        mut appraisal: Appraisal,
        ambition: &Ambition,
        sampler: &mut Sampler,
    ) -> Result<(Attempt<'g>, Appraisal)> {
        let (mut tries, is_first, begun, mut reads) =
            (ambition.tries, best.facts.number == 1, self.spent(), Reads::default());
        let effort = ambition.effort + if is_first { WORK_PER_CELL * best.facts.grid.board.frame() as u64 } else { 0 };
        let asked = self.program.queries.iter().map(|query| &query.value).chain(&self.program.objective);
        asked.for_each(|formula| reads.add(&self.program.reads(formula)));
        // A try takes several passes over the board.
        let least_work = 16 * best.facts.grid.board.frame() as u64;
        while tries > 0 && self.spent() - begun + least_work < effort {
            tries = if appraisal.depth == KILLED { tries.min(TRIES_AFTER_A_KILL) } else { tries } - 1;
            let mut draft = best.draft.clone();
            if !self.mutate(&mut draft, &reads, is_first, &mut sampler.rng) {
                break;
            }
            // In some puzzles every single change spoils the level, as a swap of two sliding tiles does.
            if matches!(ambition.objective, Objective::Deepest(_) | Objective::Shallowest) && sampler.rng.bool() {
                let Some(half_way) = unless_fatal(self.assess(draft, best.facts.number, sampler))? else { continue };
                draft = half_way.draft;
                self.mutate(&mut draft, &reads, is_first, &mut sampler.rng);
            }
            if let Some(next) = unless_fatal(self.assess(draft, best.facts.number, sampler))?.filter(|it| it.score == 0)
                && let Some(own) = unless_fatal(self.appraise(&next.facts, ambition))?.flatten()
                && own.depth >= appraisal.depth
            {
                (best, appraisal) = (next, own);
            }
        }
        Ok((best, appraisal))
    }
}
