//! What-if by differences against the reference engine, on rules that it applies to and on their near misses.

use fastrand::Rng;

use super::plans::{check, rules};
use super::{boards, compile, run, seeds, vary};
use crate::solve::Engine;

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
            query «max¦min»(«{{score with {change}}}¦options¦«max¦min»(score with wall -= edge(c, d) for d in «{{east, south}}¦orthogonal¦{{d for d in king if c + d in rock}}») for c in cells»)
            let options = [score with {change}]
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

#[test]
fn a_what_if_on_shortest_or_reachable_agrees() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦king¦{east, south, north}¦orthogonal | {2 * east}» -> cost = «1¦1¦0¦2»",
        "«wall -> block¦wall -> block¦wall | fence -> block¦fence -> block; wall -> cost += 3¦solid -> block»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "mud -> cost += 4",
        "mud -> cost += 4",
        "mud -> require dir == east",
        "fence -> cost += 2",
        "leave mud -> cost += 2",
        "leave wall -> cost += 2",
        "leave wall -> block",
        "wall if dir == east -> cost = 0",
        "step if next not in wall and dir == south -> cost += 5",
        "mud -> require beyond not in wall",
        "mud -> slide",
        "mud -> wait until 4",
        "mud -> remove wall at beyond",
        "(around(wall, east)) -> cost += 1",
        "step if count(wall) % 2 == 0 -> cost += 1",
    ];
    let puzzle = |rng: &mut Rng| {
        let template = "legend { 0..3 = floor, edges fence(west: 1, south: 2); 4 = wall; 6 = mud; 7 = mud, wall }
            «¦¦¦board wraps¦board outside»
            let solid = wall - mud
            let score = «shortest from top_left to bottom_right¦shortest from top_left to bottom_right¦\
                shortest from mud to (border - mud) otherwise -1¦(routes from top_left to mud).cost¦\
                shortest from (cells - wall - border) to top_left¦shortest from top_left to wall¦\
                count(reachable from top_left)¦sum(c.row * 7 + c.col for c in (reachable from mud) - wall)»";
        let change = "«wall -= x for x in wall¦wall -= x for x in cells¦wall += x for x in cells¦mud += x for x in cells¦\
            wall += {x, x + east} for x in cells¦wall -= {x, x + south} for x in cells¦fence -= x for x in fence¦\
            fence += edge(x, d) for x in cells for d in orthogonal¦mud -= x + west for x in cells»";
        let (rules, change) = (rules(rng, USUAL, NEAR_MISSES), vary(rng, change));
        vary(rng, &format!("{template}\n{rules}\nquery [score with {change}]\nquery «min¦max»(score with {change})"))
    };
    check("what-if by differences", 400, puzzle, |rng| boards::of_numbers(rng, &[0, 0, 0, 0, 1, 2, 3, 4, 4, 4, 6, 7]));
}
