//! The settings of the engine under which the properties run.

use crate::base::tuning::Tuning;

/// Sends tiny boards and short loops through the code that is meant for large ones.
pub const SMALL: Tuning = Tuning {
    plans: Tuning::SHIPPED.plans,
    reduces_time: true,
    skips_cycles: true,
    first_margin: 1,
    speculation_work: 1 << 15,
    members_for_columns: 2,
    lanes_per_block: 11,
    work_per_job: 1 << 8,
    nested_calls: 2,
    layer_words_in_row: 1,
    members_to_bisect: 3,
    floods_to_share: 1,
    length_to_sweep: 0,
    searches_to_share: 1,
    work_per_cell_to_sweep: 1,
    share_of_board_on_demand: 8.0,
    cells_per_change: 1,
    runs_to_keep_orbits: 1,
    trials_to_trace: 1,
    first_states: 2,
    cells_as_bytes: 40,
    flat_states: 100,
    states_to_symmetry: 16,
    states_per_cell_to_bound: 0,
    batches_so_far: 1,
    states_per_job: 1,
    work_per_state_to_share: 0,
    states_per_note: 2,
    states_to_greedy: 2,
    nodes_for_dive: 6,
    states_to_informed: 4,
    grounding_work_per_state: 1 << 14,
    entries_per_state: 64,
    entries_per_expansion: 1 << 10,
    deepening_patience: 1 << 8,
    expansions_per_memory_check: 1,
};

/// With this, the reference engine shares no analysis with the others. The price is that it often does not end.
pub const UNANALYSED: Tuning = Tuning { reduces_time: false, skips_cycles: false, first_margin: 40, ..Tuning::SHIPPED };
