//! Each plan against the reference engine, on rules that it applies to and on their near misses.

use fastrand::Rng;

use super::{agree, boards, compile, pick, run, seeds, vary};
use crate::solve::Engine;

/// Asserts agreement on every puzzle, and that the plan is both taken and refused often enough for that to mean something.
fn check(plan: &str, puzzles: u64, puzzle: impl Fn(&mut Rng) -> String, board: impl Fn(&mut Rng) -> String) {
    let (mut taken, mut refused) = (0, 0);
    for mut rng in seeds(puzzles) {
        let text = puzzle(&mut rng);
        let compiled = compile(&text);
        for plans in (0..12).filter_map(|_| agree(&compiled, &text, &board(&mut rng))) {
            *(if plans.contains(plan) { &mut taken } else { &mut refused }) += 1;
        }
    }
    assert!(taken > puzzles * 2 && refused > puzzles, "{plan}: taken {taken} times and refused {refused}");
}

/// The usual lines and up to two near misses, in any order.
fn rules(rng: &mut Rng, usual: &[&str], near_misses: &[&str]) -> String {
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
fn what_if_by_differences_agrees() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦orthogonal¦king¦{east, west}»",
        "«wall -> block¦barrier -> block¦step -> require edge(here, dir) not in wall»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "rock -> block",
        "rock -> block",
        "rock -> cost = 3",
        "rock -> require dir == east",
        "leave rock -> block",
        "rock -> slide",
        "step -> require (next in rock) == (here in rock)",
        "step if count(wall) % 2 == 0 -> require next not in rock",
        "(around(rock, east)) -> block",
        "step -> require edge(here, dir) in wall or next not in rock",
        "move south",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let legend = "legend {
              0..15  = floor, edges wall(west: 1, north: 2, east: 4, south: 8)
              16..31 = rock, edges wall(west: 1, north: 2, east: 4, south: 8)
            }
            «¦¦¦board wraps¦board outside»
            let barrier = wall | boundary(cells)
            let rooms = regions of «cells¦floor¦(cells - rock)¦rock¦(floor | rock)»
            let sizes = [count(room) for room in rooms]
            let score = «max(count(r) for r in rooms)¦max(count(r) for r in rooms)¦min(sizes)¦max({[n, 0][n % 3] for n in sizes})¦sort(sizes)[0]¦count(rooms)¦last(sort(sizes))¦\
                sum(n * n for n in sizes if n > 1)¦max(count(r) % 3 for r in rooms if count(r) > 1)¦\
                max(count(r & border) - count(r) for r in rooms)¦count(r for r in rooms if top_left in r or first(r).col > 0)¦\
                if all(n < 4 for n in sizes) then count(rooms) else count(wall)¦sum(count(r - rock) for r in rooms)¦first(sizes)»";
        let change = vary(
            rng,
            "«wall -= x for x in wall¦wall -= x for x in wall¦wall = wall - x for x in wall¦wall += x for x in boundary(rock)¦\
            rock -= x for x in rock¦rock -= {x, x + east} for x in cells¦floor -= x for x in cells¦\
            wall -= {x, first(wall)} for x in wall¦barrier -= x for x in barrier»",
        );
        let (with, each) = change.split_once(" for ").unwrap();
        let ask = format!(
            "query [score with {change}]
            query «max¦min»(score with {change})
            query «max¦min¦sum¦count»(count(r) for {each} for r in rooms with {with})"
        );
        vary(rng, &format!("{legend}\n{rules}\n{ask}"))
    };
    check("what-if by differences", 300, puzzle, |rng| boards::numbers(rng, 32));
}

#[test]
fn a_what_if_agrees_where_there_are_more_regions_than_it_keeps() {
    let text = include_str!("../../puzzles/castle.puzzle").replace("max(largest with", "min(largest with");
    let puzzles =
        [include_str!("../../puzzles/castle.puzzle"), &text, &text.replace("max(count(room)", "min(count(room) % 5")]
            .map(compile);
    for mut rng in seeds(3) {
        let mut row = || (0..14).map(|_| (rng.u32(..16) | rng.u32(..16) & 6).to_string() + " ").collect::<String>();
        let input = format!("14 14 {}", (0..14).map(|_| row()).collect::<String>());
        for puzzle in &puzzles {
            let [fast, slow] =
                [Engine::Auto, Engine::General].map(|engine| run(puzzle, input.as_bytes(), engine, 1000).0.output);
            assert!(fast == slow && fast.lines().next().unwrap().parse::<u32>().unwrap() > 64, "{input}");
        }
    }
}

#[test]
fn a_what_if_that_adds_or_takes_cells_agrees() {
    let puzzle = |rng: &mut Rng| {
        let template = "legend { '.' = water; '#' = land; 'x' = land, reef; 'r' = water, reef }
            «¦¦board wraps»
            rules { move «orthogonal¦king¦knight¦{east, north}»; «¦reef -> block¦water -> require next in land» }
            let score = «max(count(r) for r in regions of land)¦count(regions of (land - reef))¦sum(count(r & reef) * count(r) for r in regions of land)»
            query [score with «land +=¦land +=¦land -=¦reef +=¦reef -=» «c¦{c, c + south}¦around(c, king)» for c in cells]";
        vary(rng, template)
    };
    check("what-if by differences", 200, puzzle, |rng| boards::symbols(rng, ".", "##xr", ""));
}
