//! Each finding of an audit against plain queries on the reference engine.

use std::time::Duration;

use fastrand::Rng;

use super::{compile, run, seeds, vary};
use crate::solve::Engine;
use crate::{Position, Thing, Value};

/// The second rule set has switches for the queries: it ends at the goal, keeps the boxes on `pins`, and can refuse a rule.
const PUZZLE: &str =
    "legend { '.' = floor; '#' = wall; '@' = player; '$' = box; 'g' = goal; '*' = box, goal; 'o' = mud }
    rules {
      move orthogonal
      wall -> block
      box -> PUSH
      mud -> cost = 2
    }
    rules switched(pins, refused) {
      move orthogonal -> require not (WON)
      wall -> block
      box -> require refused != 1, PUSH
      mud -> require refused != 2, cost = 2
      step -> require pins <= box
    }
    query best = shortest from player until WON
    let can(pins, refused) = (shortest from player until WON using switched(pins, refused)) != none
    let seen = states from player using switched(box - box, 0)
    let line(items) = join([\"{c.row},{c.col}\" for c in items if best != none], \" \")
    query if best == none then none else (routes from player until WON).count
    query line([c for c in box if (shortest from player until WON with box -= c) != none])
    query line([c for c in goal if (shortest from player until WON with goal -= c) != none])
    query line([c for c in mud if (shortest from player until WON with mud -= c) != none])
    query line([c for c in box if can({c}, 0)])
    query join([4 + rule for rule in 1..2 if can(box - box, rule)], \" \")
    query join([\"{c.row},{c.col}\" for c in cells - wall - {s.at for s in seen}], \" \")
    let dead = deadends from player until WON
    query (count(dead), count(seen))
    query min(s.cost for s in dead) == 0
    query if best == none then none else max(1, count(s for s in seen if s.cost < best))";

/// A room with a wall all round, so that all of its floor counts.
fn room(rng: &mut Rng) -> String {
    let (rows, cols) = (rng.usize(2..=3), rng.usize(3..=4));
    let mut cells = vec!['.'; rows * cols];
    for symbol in ["$g@", "o$$g@", "#o$gg@", "o$*g@"][rng.usize(..4)].chars() {
        cells[rng.usize(..rows * cols)] = symbol;
    }
    let rim = "#".repeat(cols + 2) + "\n";
    rim.clone() + &cells.chunks(cols).map(|row| format!("#{}#\n", String::from_iter(row))).collect::<String>() + &rim
}

#[test]
fn each_finding_is_that_of_a_plain_query() {
    let (mut winnable, mut lost) = (0, 0);
    for mut rng in seeds(40) {
        let push = vary(&mut rng, "require beyond not in wall | box, «shift box¦shift box¦shift box against wall»");
        let text =
            PUZZLE.replace("PUSH", &push).replace("WON", &vary(&mut rng, "«box <= goal¦goal <= box¦box & goal != {}»"));
        let puzzle = compile(&text);
        for level in (0..8).map(|_| room(&mut rng)) {
            let audit = puzzle.on("level", level.as_str()).query("best").audit(Duration::from_secs(3600)).unwrap();
            let cell = |at: &Position| format!("{},{}", at.row, at.col);
            let named = |things: &[Thing], name: &str| {
                Vec::from_iter(things.iter().filter(|it| it.name == name).map(|it| cell(&it.at))).join(" ")
            };
            let or_none = |number: Option<u64>| number.map_or("none".to_owned(), |it| it.to_string());
            let dead = audit.dead_ends.clone().unwrap();
            let found = [
                or_none(audit.least_cost.map(|cost| if let Value::Int(cost) = cost { cost as u64 } else { u64::MAX })),
                or_none(audit.best_routes),
                named(&audit.not_needed, "box"),
                named(&audit.not_needed, "goal"),
                named(&audit.not_needed, "mud"),
                named(&audit.never_moved, "box"),
                Vec::from_iter(audit.rules_not_needed.iter().map(|rule| rule.line.to_string())).join(" "),
                Vec::from_iter(audit.floor_not_reached.iter().map(cell)).join(" "),
                format!("{} {}", dead.count, dead.states),
                (dead.quickest.as_deref() == Some("")).to_string(),
                or_none(audit.difficulty.map(|it| it.exp2().round() as u64)),
            ];
            let expected = run(&puzzle, level.as_bytes(), Engine::Reference, 1000).0;
            assert_eq!(found.join("\n") + "\n", expected.output, "{text}\n{level}");
            assert!(audit.not_reached.is_empty() && audit.winnable == Some(found[0] != "none"));
            if let Some(moves) = &audit.route {
                assert!(puzzle.on("level", level.as_str()).query("best").replay(moves).is_ok(), "{text}\n{level}");
            }
            *(if audit.winnable == Some(true) { &mut winnable } else { &mut lost }) += 1;
        }
    }
    assert!(winnable > 40 && lost > 40, "{winnable} levels can be won, and {lost} cannot");
}
