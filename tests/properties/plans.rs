//! Each plan against the reference engine, on rules that it applies to and on their near misses.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{agree, boards, compile, pick, routes, seeds, vary};

const WITH_ROUTES: &[&str] = &[
    "meeting tree",
    "dominance",
    "landmarks",
    "simple paths",
    "delete relaxation",
    "resource dominance",
    "symmetry reduction",
    "informed search",
    "walking bound",
];

/// Asserts agreement on every puzzle, and that the plan is both taken and refused often enough for that to mean
/// something.
pub fn check(plan: &str, puzzles: u64, puzzle: impl Fn(&mut Rng) -> String, board: impl Fn(&mut Rng) -> String) {
    let (mut taken, mut refused, mut routed) = (0, 0, BTreeSet::new());
    for mut rng in seeds(puzzles) {
        let text = puzzle(&mut rng);
        let compiled = compile(&text);
        for plans in (0..12).filter_map(|_| agree(&compiled, &text, &board(&mut rng))) {
            *(if plans.contains(plan) { &mut taken } else { &mut refused }) += 1;
        }
        for _ in 0..3 {
            let input = board(&mut rng);
            routes::check(&mut rng, &compiled, &text, &input, &mut routed);
        }
    }
    assert!(routed.contains(plan) || !WITH_ROUTES.contains(&plan), "{routed:?}");
    assert!(taken > puzzles && refused > puzzles, "{plan}: taken {taken} times and refused {refused}");
}

/// The usual lines and up to two near misses, in any order.
pub fn rules(rng: &mut Rng, usual: &[&str], near_misses: &[&str]) -> String {
    let mut lines = usual.to_vec();
    lines.extend((0..rng.usize(..3)).map(|_| pick(rng, near_misses)));
    rng.shuffle(&mut lines);
    format!("rules {{\n{}\n}}", lines.join("\n"))
}

#[test]
fn the_growing_flood_agrees() {
    const USUAL: &[&str] = &[
        "var keys = «{}¦{}¦{0}»; var lamp = false; var scared = true; var boots: 0..1 = 0",
        "move «orthogonal¦orthogonal¦orthogonal¦king¦{east, west}¦knight | {east, west}»",
        "«wall -> block¦step -> require next not in wall¦wall -> cost = none»",
        "key(k) -> «keys += k¦keys = keys | {k}¦keys += k, remove key¦if k not in keys { keys += k }»",
        "«door(k) -> require k in keys¦door(k) if k not in keys -> block¦door(k) -> require {k} <= keys, remove door»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> lamp = true\neven -> require lamp",
        "odd -> scared = false\neven -> require not scared",
        "odd -> boots = 1\neven -> require boots == 1 or 0 in keys",
        "odd -> boots += 1",
        "odd -> lamp = not lamp\neven -> require lamp",
        "odd -> require 0 not in keys",
        "odd -> require 0 in keys and 1 in keys",
        "odd -> keys -= 0",
        "odd -> keys = {1}",
        "odd if 0 not in keys -> keys += 1",
        "odd if 0 in keys -> keys += 1",
        "door(k) -> keys -= k",
        "key(k) if k == 1 -> require 0 not in keys",
        "odd -> require dir != west",
        "odd if dir == east -> keys += 0",
        "leave odd -> block",
        "leave odd -> keys += 1",
        "odd -> slide",
        "odd -> put wall",
        "odd -> put door(1)",
        "odd -> put key(0), remove odd",
        "odd -> remove wall at beyond",
        "leave odd -> put wall",
        "odd -> jump to even",
        "odd -> arrive before 3",
        "odd -> require count(keys) == 1",
        "move stay -> «keys += 0¦cost = 2»",
        "move «south¦2 * east»",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let legend =
            "legend { '.' = floor; '#' = wall; '@' = start; 'a'..'b' = key; 'A'..'B' = door; 'o' = odd; 'e' = even }";
        let ask = "«query reachable from start¦board wraps; query reachable from start¦query reachable from top_left¦\
            board outside; query reachable from outside¦query reachable from (start | door | wall)»";
        vary(rng, &format!("{legend}\n{rules}\n{ask}"))
    };
    check("growing flood", 700, puzzle, |rng| boards::symbols(rng, "..#", "@abABooe", "@"));
}

#[test]
fn the_growing_flood_agrees_across_words() {
    let puzzle = |rng: &mut Rng| {
        let template =
            "legend { 0..15 = floor, edges fence(west: 1, south: 2); 16..19 = wall; 20..21 = key; 22..31 = door }
            «¦board wraps¦board outside»
            rules {
              var has_key = false
              move «orthogonal¦orthogonal¦king¦knight¦{east, south}»
              «wall¦wall | fence¦wall | floor(0)» -> block; key(20) -> has_key = true; door -> require has_key
            }
            query reachable from «top_left¦key¦border»";
        vary(rng, template)
    };
    let board = |rng: &mut Rng| {
        let (rows, cols) = (rng.usize(1..=5), rng.usize(10..=70));
        let mut row = || (0..cols).map(|_| rng.u32(..32).to_string()).collect::<Vec<_>>().join(" ") + "\n";
        (0..rows).map(|_| row()).collect()
    };
    check("growing flood", 60, puzzle, board);
}

#[test]
fn the_meeting_tree_agrees() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦king¦{east, south, north}» -> cost = «0¦0¦1»",
        "wall -> block",
        "«door -> cost = 1, remove door¦door -> cost += 3, door -= next¦step if next in door -> door = door - next, cost += 2»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> cost += 2",
        "odd -> cost += 5, remove odd",
        "odd -> cost += 1000000, remove odd",
        "odd -> require dir != west",
        "leave odd -> cost += 2",
        "leave odd -> require dir == east",
        "odd -> put door, remove odd",
        "odd -> put even, remove odd\neven -> cost += 4",
        "odd -> cost += 6, put even, remove odd\neven -> cost += 2, remove even",
        "odd -> put wall",
        "odd if dir == east -> cost += 4\nodd -> remove odd",
        "odd if dir == east -> cost += 4, remove odd",
        "door -> require dir != north",
        "odd -> remove door at beyond",
        "others -> block",
        "odd -> slide",
        "odd -> wait until 3",
        "odd -> arrive before 2",
        "even -> cost += count(door)",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let legend =
            "legend { '.' = floor; '*' = wall; '$' = prisoner; '#' = door; 'o' = odd; 'e' = even; 'x' = exit }";
        let ask = "«query shortest from «each ¦each ¦»prisoner «to exit¦to (exit | door)¦until walkers <= exit¦to prisoner»¦\
            query (routes from each (prisoner | {first(door)}) to exit).cost¦\
            query shortest from each prisoner until count(walkers «- exit¦& (floor | door)») == 0¦\
            board wraps; query shortest from each prisoner until all(w in exit for w in walkers)»";
        vary(rng, &format!("{legend}\n{rules}\n{ask}"))
    };
    check("meeting tree", 300, puzzle, |rng| boards::symbols(rng, ".#", "*#ooe", "x$$"));
}

#[test]
fn the_growing_flood_over_a_layer_agrees() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦king¦{east, west}»",
        "«step -> require next in lit¦dark -> block¦step if next not in lit | hall -> block¦step -> require next in lit or beyond in lit»",
        "«switch(k) -> lit += lamp(k), dark -= lamp(k)¦step -> lit += wired(next), dark -= wired(next)¦\
            leave switch(k) -> { put lit at lamp(k); remove dark at lamp(k) }¦move stay -> lit += wired(here), dark -= wired(here)»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> block",
        "odd -> put lit at beyond",
        "odd -> remove dark at next + south",
        "odd -> require dir != west",
        "odd -> lit -= lamp(0)",
        "odd -> dark += lamp(1)",
        "odd -> require beyond not in lit",
        "odd if beyond in lit -> lit += lamp(0), dark -= lamp(0)",
        "odd if beyond not in lit -> lit += lamp(1), dark -= lamp(1)",
        "leave odd -> block",
        "leave odd -> remove lit",
        "odd -> require count(lit) > 4",
        "odd -> slide",
        "odd -> jump to lamp",
        "odd -> arrive before 4",
        "move south",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let template =
            "legend { '.' = hall; '@' = hall, start; 'a'..'c' = hall, switch; 'A'..'C' = lamp; 'o' = hall, odd }
            let lit = {c for c in hall}
            let dark = cells - hall
            let wires = [(s, c) for s in switch for c in lamp if switch[s] == lamp[c]]
            let wired(room) = {wire[1] for wire in wires if wire[0] == room}
            «¦¦board wraps»
            query reachable from «start¦start¦top_left¦(start | lamp(0))»";
        vary(rng, &format!("{template}\n{rules}"))
    };
    check("growing flood over a layer", 400, puzzle, |rng| boards::symbols(rng, ".AB", "abcCoo", "@a"));
}

/// Rules with one int, and their near misses for dominance. The int's range is `0..most`.
fn with_a_stock(rng: &mut Rng, most: &str) -> String {
    const USUAL: &[&str] = &[
        "var stock: 0..most = «most¦most¦most - 1¦1»; var night = false",
        "move «orthogonal¦orthogonal¦king¦{east, south}¦{d * (1 + stock % 2) for d in orthogonal}»",
        "«wall -> stock -= 1¦step -> stock -= 1¦wall -> stock -= 2; step -> stock = min(stock + 1, most)¦wall -> stock += 1»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> stock = most",
        "odd -> stock += 1",
        "odd -> require stock % 2 == 0",
        "odd -> require stock < most",
        "odd -> cost += stock",
        "odd -> cost += most - stock",
        "odd -> cost = 0",
        "odd -> stock = most - stock",
        "odd if dir == east -> cost += 3",
        "leave odd -> cost += 2",
        "step -> night = not night\nwall -> require not night",
        "move stay -> night = not night",
        "move knight -> stock -= 1",
        "odd -> arrive before «4¦stock + 2¦most + 3 - stock»",
        "odd -> wait until «3¦stock¦most - stock»",
        "clock(t) -> «arrive before t¦wait until t + 1¦arrive before t - 1, wait until t - 2»",
        "clock(t) if night -> arrive before t",
        "odd -> slide",
        "move to «odd¦wall | clock»«¦ -> night = true»",
        "odd -> remove odd",
    ];
    let rules = rules(rng, USUAL, NEAR_MISSES);
    let template = format!(
        "legend {{ '.' = floor; '#' = wall; 'o' = odd; '@' = start; '2'..'6' = clock }}
        let most = {most}
        «¦¦¦board wraps»
        query «shortest from start to bottom_right¦shortest from start to bottom_right¦values(distances from start)¦reachable from start¦\
            shortest from start to border until stock «== 0¦> 0¦% 2 == 1»¦shortest from start until night or here in odd»"
    );
    vary(rng, &format!("{template}\n{rules}"))
}

#[test]
fn dominance_agrees() {
    check("dominance", 500, |rng| with_a_stock(rng, "«2¦3¦5»"), |rng| boards::symbols(rng, ".#", "#oo246", "@"));
}

#[test]
fn dominance_agrees_where_an_int_has_many_values() {
    let board =
        |rng: &mut Rng| boards::symbols(rng, ".#", "#o4", "@").lines().take(2).map(|row| format!("{row}\n")).collect();
    check("dominance", 80, |rng| with_a_stock(rng, "66"), board);
}

#[test]
fn the_table_search_agrees() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦king¦knight¦{east, south}¦{d * (clock[here] otherwise 1) for d in orthogonal}»",
        "«wall -> block¦wall | fence -> block¦wall -> cost = 3»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "clock(t) -> «arrive before t¦arrive before t + 2¦wait until t¦arrive before 2 * t¦cost = t»",
        "clock(t) -> arrive before t - 1",
        "clock(t) if dir == east -> arrive before t",
        "burning(t) -> arrive before t",
        "late(t) -> wait until t",
        "step -> «arrive before¦wait until» clock[next]",
        "leave clock -> cost = «0¦2»",
        "step -> arrive before 4",
        "clock -> require dir != west",
        "clock -> require beyond not in wall",
        "clock -> cost = 3000000000",
        "move to clock(clock[here]) -> cost = «0¦2¦abs(dir.row)»",
        "clock -> jump to wall",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let template = "legend { 0..1 = floor, edges fence(west: 1); 2..6 = clock; 7 = wall }
            «¦¦board wraps¦board outside»
            rules flames { move orthogonal; wall -> block }
            let burning = distances from bottom_right using flames
            let late = {c: clock[c] - 3 for c in clock}
            query «shortest from top_left to (border - top_left - floor)¦values(distances from top_left)¦values(distances from clock)¦reachable from top_left»";
        vary(rng, &format!("{template}\n{rules}"))
    };
    check("table search", 300, puzzle, |rng| boards::of_numbers(rng, &[0, 0, 0, 0, 1, 2, 2, 2, 4, 6, 7, 7]));
}

#[test]
fn landmarks_agree() {
    const USUAL: &[&str] = &[
        "var keys = {}",
        "move «orthogonal¦orthogonal¦orthogonal¦{east, south, west}» -> cost = «1¦1¦0¦2»",
        "wall -> block",
        "key(k) -> keys += k«¦, remove key¦, remove key»",
        "door(k) -> require k in keys«¦¦, remove door»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> cost += 3",
        "odd -> require dir != west",
        "odd -> require 0 not in keys",
        "odd if 0 in keys -> cost += 5",
        "odd if 0 not in keys -> cost += 5",
        "odd if 0 in keys -> keys += 1",
        "odd if 0 in keys -> keys -= 1",
        "odd if 0 in keys -> remove odd, put wall",
        "odd if dir == east -> put wall",
        "door(k) -> keys -= k",
        "leave odd -> keys += 1",
        "odd -> slide",
        "odd -> jump to door",
        "odd -> wait until 4",
        "others -> block",
        "move stay -> keys += 2",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let legend = "legend { '.' = floor; '#' = wall; '@' = start; 'a'..'b' = key; 'A'..'B' = door; 'o' = odd }";
        let ask = "query shortest from «each ¦each ¦»start «until count(keys) == 2¦until count(keys) == 2¦to border until 1 in keys¦\
            to start until count(keys) > 0¦until count(keys) == 2 or walkers <= odd»";
        vary(rng, &format!("{legend}\n{rules}\n{ask}"))
    };
    // In a corridor each, the order of the walkers' moves matters most.
    let corridors = |rng: &mut Rng| {
        let mut rows =
            [pick(rng, &["@.oA.b", "@o.Ab.", "b.@oAo"]), "######", pick(rng, &["@.a...", "@o.a.B", "a.@o.."])];
        rows.swap(0, 2 * rng.usize(..2));
        rows.join("\n")
    };
    check("landmarks", 250, puzzle, |rng| {
        if rng.usize(..3) == 0 { corridors(rng) } else { boards::symbols(rng, "....", "#ABoo", "@@ab") }
    });
}
