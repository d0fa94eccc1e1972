//! The thresholds at which the engine changes its method, and the analyses that can be switched off.
//!
//! None of them may change an answer. They are a value, and not constants, so that the property tests can run each puzzle
//! with the shipped ones, with small ones that send tiny boards through the code for large ones, and with no analysis.

use super::plan::PlanSet;

/// The successors of a larger batch would not stay in the cache.
pub(crate) const MAX_BATCH: usize = 1 << 13;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The plans that may be used.
    pub plans: PlanSet,
    /// Whether times that the rules cannot tell apart are one state. Without this, a search for a goal that cannot be
    /// reached has no end.
    pub reduces_time: bool,
    /// Whether an index into a sequence skips whole laps of its cycle.
    pub skips_cycles: bool,
    /// The width of the band of cells around the grid in the first window of an endless board.
    pub first_margin: u64,
    /// The work, in units of the meter, that is always allowed for a formula that may not be needed.
    pub speculation_work: u64,

    /// A loop with fewer members than this is never run as columns.
    pub members_for_columns: u64,
    /// The most members that one block of columns takes.
    pub lanes_per_block: usize,
    /// The work that a thread is given at a time, which is far more than handing it out takes. A loop is shared once it
    /// has done this much by itself.
    pub work_per_job: u64,
    /// A call of a recurrence at this depth keeps the stack of deferred calls, and one at twice this depth is deferred.
    pub nested_calls: usize,
    /// A changing layer that takes more words than this is kept in a trie.
    pub layer_words_in_row: usize,

    /// A loop with fewer members than this tries them in turn, and is not bisected.
    pub members_to_bisect: u64,
    /// The number of times that a `reachable` runs from different starts before its components are worked out. It is
    /// at most 2 once those runs have had as much work as the board has cells.
    pub floods_to_share: usize,
    /// The number of times that a `shortest` runs from different starts before one backward search is tried.
    pub searches_to_share: usize,
    /// The work for each cell of the board that a search does under the values of a threshold, before one bottleneck search
    /// answers it for all values.
    pub work_per_cell_to_sweep: u64,
    /// A `distances` stops at its radius if the square of that, for each start, is at most this share of the board.
    pub share_of_board_on_demand: f64,
    /// A `repeat` works only at its frontier while at most one cell in this many has changed.
    pub cells_per_change: usize,
    /// The number of starts from which a `repeat` is stepped through before its orbits are kept.
    pub runs_to_keep_orbits: u32,
    /// The number of trials of a `with` that are worked out in full before its body is traced for the places that it reads.
    pub trials_to_trace: usize,
    /// The number of states that a fold which can stop early asks of `states` at first.
    pub first_states: usize,

    /// Rays that `take` cuts to a constant length below this are walked, which is quicker than keeping track of their cells.
    pub length_to_sweep: i64,
    /// The table search keeps a byte for each cell up to this many cells, and then a bit, which stays in the cache.
    pub cells_as_bytes: usize,
    /// Resource dominance keeps this many states in an array, and the rest in a hash map.
    pub flat_states: usize,
    /// The number of states after which a search first looks for symmetry.
    pub states_to_symmetry: u64,
    /// The number of states, for each cell of the board, after which a search first looks for a walking bound.
    pub states_per_cell_to_bound: u64,
    /// A long search expands one batch of states for each so many that it has had. See [`Self::batch_after`].
    pub batches_so_far: u64,
    /// The number of states of a batch that a thread is given at a time.
    pub states_per_job: usize,
    /// The general search shares its batches only if a state takes at least this much work.
    pub work_per_state_to_share: u64,
    /// The number of states between two notes of the bound that a search has reached.
    pub states_per_note: u64,
    /// The number of states after which a search for any route becomes a greedy one.
    pub states_to_greedy: u64,
    /// The number of nodes after which a greedy search gives up its first dive, and starts again.
    pub nodes_for_dive: usize,
    /// The number of states after which a search first tries to become an informed one.
    pub states_to_informed: u64,
    /// The work that grounding gets for each state so far, which is about half of what the search has spent on it.
    pub grounding_work_per_state: u64,
    /// The number of entries of a pattern database that take as long as one state of the blind search.
    pub entries_per_state: u64,
    /// The number of entries of a pattern database that take as long as one expansion of A*.
    pub entries_per_expansion: u64,
    /// Iterative deepening gets this many times the work that filled the memory. After that, the memory limit is met.
    pub deepening_patience: u64,
    /// The number of expansions of A* between two looks at the memory in use.
    pub expansions_per_memory_check: u64,
}

impl Tuning {
    pub const SHIPPED: Self = Self {
        plans: PlanSet::ALL,
        reduces_time: true,
        skips_cycles: true,
        first_margin: 24,
        speculation_work: 1 << 20,
        members_for_columns: 24,
        lanes_per_block: 1 << 10,
        work_per_job: 1 << 15,
        nested_calls: 16,
        layer_words_in_row: 32,
        members_to_bisect: 16,
        floods_to_share: 8,
        searches_to_share: 64,
        work_per_cell_to_sweep: 8,
        share_of_board_on_demand: 1.0 / 16.0,
        cells_per_change: 256,
        runs_to_keep_orbits: 16,
        trials_to_trace: 8,
        first_states: 1 << 14,
        length_to_sweep: 8,
        cells_as_bytes: 3 << 19,
        flat_states: 1 << 23,
        states_to_symmetry: 1 << 12,
        states_per_cell_to_bound: 1 << 7,
        batches_so_far: 32,
        states_per_job: 64,
        work_per_state_to_share: 16,
        states_per_note: 1 << 12,
        states_to_greedy: 1 << 12,
        nodes_for_dive: 1 << 17,
        states_to_informed: 1 << 18,
        grounding_work_per_state: 8,
        entries_per_state: 2,
        entries_per_expansion: 16,
        deepening_patience: 16,
        expansions_per_memory_check: 1 << 10,
    };

    /// The size of the next batch of a search that has had so many states. It is a small share of them, since the search may
    /// end before it needs the whole batch.
    pub fn batch_after(&self, states: u64) -> usize {
        (states / self.batches_so_far).clamp(1, MAX_BATCH as u64) as usize
    }

    /// The most calls of recurrences that can be under way at once.
    pub fn max_call_depth(&self) -> usize {
        self.nested_calls << 20
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self::SHIPPED
    }
}
