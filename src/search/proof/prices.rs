//! Proves that marks change only the price, and by how much.

use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::search::model::{Row, StepTable};

/// Keeps every sum far from overflow.
const MAX_PRICE: i64 = 1 << 26;

pub(crate) struct Prices {
    /// What a step costs once its toll is paid, or `None` if it is blocked, for each class and then each approach.
    pub later: Vec<Option<i64>>,
    /// The extra price of the first entry into a cell of each class.
    pub tolls: Vec<i64>,
    pub most_toll: i64,
    /// Whether entering a cell of each class changes the state.
    pub is_changed: Vec<bool>,
}

impl Prices {
    /// With `may_set`, a step may also turn on bits of the variables, if no step reads any.
    pub fn prove(evaluator: &Evaluator, table: &StepTable, may_set: bool) -> Result<Self> {
        let blame = |class: usize, approach: usize, reason: &str| {
            table.terrain.blame(evaluator, class, reason, table.rows(class, approach).iter().find_map(|row| row.cause))
        };
        // The cost, the kind left behind and the bits turned on, for a step that is the same in every state; `None` if it is blocked.
        let step = |class: usize, approach: usize| match *table.rows(class, approach) {
            [Row { outcome: None, .. }] => Ok(None),
            [Row { cost, .. }] if cost > MAX_PRICE => Err(blame(class, approach, "a step into {} costs too much")),
            [Row { outcome: Some(it), cost, .. }] if it.clears == 0 && (may_set || it.sets == 0) => {
                Ok(Some((cost, it.kind, it.sets)))
            }
            _ => Err(blame(class, approach, "a step into {} reads or changes a variable")),
        };
        let (mut later, mut tolls, mut is_changed) = (vec![None; table.approaches()], vec![0], vec![false]);
        for class in table.real_classes() {
            let mut toll = None;
            let left_behind = (0..table.approaches()).find_map(|approach| step(class, approach).ok().flatten());
            let (marked, bits) = left_behind.map_or((class, 0), |(_, kind, bits)| (table.class_of_kind(kind), bits));
            is_changed.push(marked != class || bits != 0);
            for approach in 0..table.approaches() {
                later.push(match (step(class, approach)?, step(marked, approach)?) {
                    (None, None) => None,
                    (Some((first, kind, sets)), Some((again, kind_again, sets_again)))
                        if [kind, kind_again] == [table.kind(marked); 2]
                            && (sets, sets_again & !bits) == (bits, 0)
                            && first >= again
                            && *toll.get_or_insert(first - again) == first - again =>
                    {
                        Some(again)
                    }
                    _ => return Err(blame(class, approach, "entering {} does more than make it cheaper for good")),
                });
            }
            tolls.push(toll.unwrap_or(0));
        }
        Ok(Self { later, most_toll: tolls.iter().copied().fold(0, i64::max), tolls, is_changed })
    }
}
