//! The whole policy of the planner: which plans there are, when each is tried, and in which order.
//!
//! Every plan keeps the answer as it is. One that does not apply gives a *refusal* with its reason, and the next is tried.
//! The plans that are tried on one search share its [`Facts`]. The general search comes last and answers everything.
//! Each plan's own file opens with its conditions and the argument for them. The thresholds that are named here are
//! fields of [`Tuning`](crate::base::tuning::Tuning).
//!
//! | When | What is tried | Where |
//! | --- | --- | --- |
//! | The program is rewritten. | Rules that read `time` only as a deadline or by a period lose their clock. | `rewrite/clock.rs` |
//! | | Running folds and distance transforms take the place of folds that are asked from many cells. | `rewrite/tables/`, `rewrite/suffixes.rs` |
//! | | A `distances` in a loop becomes a `shortest`, or gets a radius. | `rewrite/on_demand.rs` |
//! | | A dear formula that depends on little has its results kept. | `rewrite/kept_results.rs` |
//! | | A `shortest` that is only compared with `none` takes any route. | `rewrite/existence.rs` |
//! | | A `repeat` gets a frontier, steps from its new members, or keeps its orbits. | `rewrite/repeats/` |
//! | | A rule set gets its open cells and its delete relaxation, for the plans of those names. | `rewrite/open_cells.rs`, `rewrite/relaxation.rs` |
//! | Rules are compiled. | A `move to` along rays passes over the cells that earlier states have swept. | `compiled/steps/rays.rs` |
//! | A search begins. | The general search, within a budget, if it has a small radius or planning was dear the last time. | `mod.rs` |
//! | | [`FOR_ONE_SEARCH`], in order. | `algorithm/` |
//! | A general search, with or without resource dominance, has had `states_to_symmetry` states, or `states_to_informed`. | Symmetry reduction, and informed search. | `escalation.rs` |
//! | One without resource dominance has had `states_per_cell_to_bound` states for each cell. | The walking bound. | `escalation.rs` |
//! | Such a search, for which any route will do, has had `states_to_greedy` states. | The greedy search. | `escalation.rs` |
//! | A search has run from `floods_to_share` starts in turn, or `searches_to_share`. | [`FOR_MANY_STARTS`], in order. | `loops/` |
//! | A search has spent `work_per_cell_to_sweep` under the values of one threshold. | The bottleneck search. | `loops/bottleneck.rs` |
//! | A loop over `members_to_bisect` ints tests a search. | Bisection. | `proof/trend/` |
//! | A `with` tries its first value. | What-if by differences. | `loops/what_if/` |
//! | A `with` has had `trials_to_trace` trials in full. | What-if on unread places. | `loops/what_if/unread.rs` |

use super::algorithm::{flood, landmarks, layer_flood, links, open_cells, relaxation, resource, steiner_tree};
use super::algorithm::{table_search, tour};
use super::loops::{backward, components, strong_components};
use super::{Answer, Facts, Sketch, needs, question};
use crate::base::plan::Plan;
use crate::base::stop::Result;
use crate::compile::program::SearchKind::{self, Distances, Reachable, Regions, Routes, Shortest};
use crate::compile::program::{Program, Search};
use crate::runtime::eval::{Evaluator, Shortcut};
use crate::search::model::hypothetical;

/// Runs a plan. A refusal passes the search on to the next plan, and any other error ends it.
pub(super) type Method<T> = fn(&Facts, &mut Evaluator) -> Result<T>;

/// A plan for a single search, with what it takes to try it.
pub(crate) struct Candidate {
    pub plan: Plan,
    answers: &'static [SearchKind],
    needs: &'static [needs::Need],
    /// Whether it runs the rules in states that the literal search may never come to, so that a fault is only a refusal.
    makes_up_states: bool,
    pub(super) run: Method<Answer>,
    /// Finds the way to the goal of a `shortest`, if this plan can.
    pub(super) trail: Option<Method<Sketch>>,
}

/// The plans for a single search, with the fastest first.
#[rustfmt::skip]
pub(super) const FOR_ONE_SEARCH: &[Candidate] = &[
    Candidate {
        plan: Plan::OpenCells, answers: &[Shortest, Distances, Reachable, Regions, Routes], run: open_cells::search,
        trail: None,
        needs: &[needs::only_next, needs::only_a_goal, needs::fixed_moves],
        makes_up_states: false,
    },
    Candidate {
        plan: Plan::LinkedRegions, answers: &[Regions], run: links::regions, trail: None,
        needs: &[needs::fixed_moves],
        makes_up_states: false,
    },
    Candidate {
        plan: Plan::GrowingFlood, answers: &[Reachable], run: flood::reachable, trail: None,
        needs: &[needs::one_walker, needs::fixed_moves],
        makes_up_states: false,
    },
    Candidate {
        plan: Plan::FloodOverLayer, answers: &[Reachable], run: layer_flood::reachable, trail: None,
        needs: &[needs::one_walker, needs::only_layers, needs::no_times, needs::lone_walkers, needs::fixed_moves],
        makes_up_states: true,
    },
    Candidate {
        plan: Plan::MeetingTree, answers: &[Shortest], run: steiner_tree::shortest,
        trail: Some(steiner_tree::trail),
        needs: &[
            needs::a_walker, needs::state_or_team, needs::only_a_goal, needs::fixed_moves,
            needs::int_costs,
        ],
        makes_up_states: false,
    },
    Candidate {
        plan: Plan::Dominance, answers: &[Shortest, Distances, Reachable],
        run: table_search::search_with_dominance, trail: Some(table_search::trail),
        needs: &[
            needs::one_walker, needs::some_state, needs::only_variables, needs::placeless_until,
            needs::int_costs,
        ],
        makes_up_states: false,
    },
    Candidate {
        plan: Plan::TableSearch, answers: &[Shortest, Distances, Reachable], run: table_search::search,
        trail: Some(table_search::trail),
        needs: &[
            needs::one_walker, needs::only_variables, needs::placeless_until,
            needs::int_costs,
        ],
        makes_up_states: false,
    },
    Candidate {
        plan: Plan::SimplePaths, answers: &[Shortest, Distances, Reachable],
        run: table_search::search_simple_paths, trail: Some(table_search::trail),
        needs: &[
            needs::one_walker, needs::some_layer, needs::placeless_until, needs::until_without_layers,
            needs::int_costs,
        ],
        makes_up_states: false,
    },
    Candidate {
        plan: Plan::Tour, answers: &[Shortest], run: tour::shortest, trail: None,
        needs: &[
            needs::one_walker, needs::some_state, needs::placeless_until, needs::an_until, needs::no_times,
            needs::fixed_moves, needs::int_costs,
        ],
        makes_up_states: true,
    },
    Candidate {
        plan: Plan::Landmarks, answers: &[Shortest], run: landmarks::shortest, trail: Some(landmarks::trail),
        needs: &[
            needs::a_walker, needs::some_state, needs::placeless_until, needs::no_times, needs::lone_walkers,
            needs::fixed_moves, needs::int_costs,
        ],
        makes_up_states: true,
    },
    Candidate {
        plan: Plan::DeleteRelaxation, answers: &[Shortest], run: relaxation::shortest, trail: Some(relaxation::trail),
        needs: &[needs::one_walker, needs::some_layer, needs::a_relaxation, needs::until_without_layers, needs::int_costs],
        makes_up_states: true,
    },
    Candidate {
        plan: Plan::ResourceDominance, answers: &[Shortest, Distances, Reachable], run: resource::search,
        trail: Some(resource::trail), needs: &[needs::an_int],
        makes_up_states: true,
    },
];

/// Prepares the answers to a search for any start.
type Preparation = Method<Box<dyn Shortcut>>;

/// The plans for a search that a loop runs from one start after another, with the cheapest first.
pub(super) const FOR_MANY_STARTS: &[(Plan, SearchKind, Preparation)] = &[
    (Plan::ConnectedComponents, Reachable, components::shortcut),
    (Plan::StrongComponents, Reachable, strong_components::shortcut),
    (Plan::BackwardSearch, Shortest, backward::shortcut),
];

/// The plans that are tried on a single search, in order.
pub(crate) fn candidates_for(search: &Search) -> impl Iterator<Item = &'static Candidate> {
    FOR_ONE_SEARCH.iter().filter(|candidate| candidate.answers.contains(&question(search)))
}

impl Candidate {
    /// Runs one of this plan's methods, if the rules allow it.
    pub(super) fn apply<T>(&self, method: Method<T>, facts: &Facts, evaluator: &mut Evaluator) -> Result<T> {
        needs::a_finite_board(facts.problem)?;
        self.may_answer(facts.planner.program, facts.problem.search)?;
        let result = method(facts, evaluator);
        if self.makes_up_states { hypothetical(result) } else { result }
    }

    /// Whether the rules allow it, on some board.
    pub fn may_answer(&self, program: &Program, search: &Search) -> Result<()> {
        needs::classical_rules(&program[search.rules])?;
        self.needs.iter().try_for_each(|need| need(program, &program[search.rules], search))
    }
}
