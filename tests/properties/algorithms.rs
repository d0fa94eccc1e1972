//! The contest algorithms against the reference engine, on rules that they apply to and on their near misses.

use fastrand::Rng;

use super::plans::{check, rules};
use super::{boards, vary};

#[test]
fn simple_paths_agree() {
    const USUAL: &[&str] = &[
        "var hammers: 0..2 = «1¦2»",
        "move «orthogonal¦orthogonal¦king¦{east, south, west}»",
        "wall -> hammers -= 1, «remove wall¦wall -= next¦remove wall, cost = 2»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> hammers = 2",
        "odd -> hammers = 2, remove odd",
        "odd -> put wall",
        "odd -> remove odd, put even\neven -> hammers = 2",
        "odd -> remove odd, put even\neven -> cost = 0",
        "odd -> remove wall at beyond",
        "leave odd -> put wall",
        "odd -> require hammers == 0",
        "odd -> require beyond not in wall",
        "odd -> require dir != west",
        "odd -> wait until 4",
        "step -> arrive before 5",
        "move stay -> remove odd",
        "move stay -> hammers -= 1",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let template = "legend { '.' = floor; '#' = wall; '@' = start; 'o' = odd; 'e' = even }
            «¦¦¦board wraps»
            query «shortest from start to bottom_right¦shortest from start to top_left¦values(distances from start)¦\
                shortest from start to border until hammers «> 0¦== 0»¦shortest from start until count(wall) == 0»";
        vary(rng, &format!("{template}\n{rules}"))
    };
    check("simple paths", 300, puzzle, |rng| boards::symbols(rng, ".#", "#oo", "@"));
}

#[test]
fn tours_agree() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦king¦{east, south, west}¦knight | {east}»",
        "wall -> block",
        "dirt -> «remove dirt¦remove dirt¦dirt -= next, cost += 1»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> cost += 3",
        "odd -> cost += 20000",
        "odd -> cost += 3, remove odd",
        "odd -> require dir != west",
        "odd -> put dirt",
        "odd -> put wall",
        "odd -> require count(dirt) < 2",
        "odd -> remove dirt at beyond",
        "dirt -> require dir != north",
        "odd -> slide",
        "move stay -> remove dirt",
        "key(k) -> require k in keys or 0 in keys",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES).replacen('{', "{ var keys = {}; key(k) -> keys += k\n", 1);
        let template = "legend { '.' = floor; '#' = wall; '@' = start; '*' = dirt; 'o' = odd; 'a'..'b' = key }
            «¦¦¦board wraps»
            query shortest from «start¦start¦(start | dirt)¦dirt» «¦¦to start¦to border» until \
                «count(dirt) == 0¦count(dirt) == 0¦count(dirt) <= 1¦count(dirt) == 1¦count(dirt) == 0 and 0 in keys¦top_left not in dirt»";
        vary(rng, &format!("{template}\n{rules}"))
    };
    check("tour", 300, puzzle, |rng| boards::symbols(rng, "...", "#*oab", "@**"));
}

/// The choice keeps the rules from the plans that work on tables.
const WITH_RESOURCE: &[&str] = &[
    "var hp: «0..most¦0..most¦0..9» = start_hp",
    "move «orthogonal¦{east, south}¦{east, south}» -> choose pace in «{1}¦{1, 2}», cost = pace",
    "gain(g) -> «hp += g - 3¦hp -= g¦hp = min(hp + g - 2, most)¦hp = max(hp - g, 0)¦if hp > g { hp = g }»",
];

const NEAR_RESOURCE: &[&str] = &[
    "gain(5) -> hp += 2",
    "gain(5) -> hp = most",
    "gain(5) -> hp = most - hp",
    "gain(5) -> hp = hp / 2",
    "gain(5) -> hp = 2 * hp",
    "gain(5) -> hp = hp % 3",
    "gain(5) -> require hp «> 2¦< 4¦== 3¦in 2..4¦!= none»",
    "gain(5) if hp < 3 -> «block¦cost += 2¦hp = 3¦hp = 4»",
    "gain(5) -> if hp > 2 { cost = 0 } else { block }",
    "gain(5) -> cost += «hp¦most - hp¦max(0, 4 - hp)»",
    "gain(5) -> arrive before «hp + 2¦most + 2 - hp»",
    "gain(5) -> wait until «hp¦most - hp»",
    "gain(5) -> { let lost = min(hp, 2); hp -= lost }",
    "gain(5) -> { let lost = min(hp, 2); hp -= 2 * lost }",
    "gain(5) -> remove gain",
    "gain(5) -> jump to gain(1)",
    "gain(5) -> slide",
];

#[test]
fn resource_dominance_agrees() {
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, WITH_RESOURCE, NEAR_RESOURCE);
        let template = "legend { 0..6 = gain }
            let most = «9¦40»; let start_hp = «4¦9»
            query «shortest from top_left to bottom_right¦values(distances from top_left)¦\
                shortest from top_left to bottom_right until hp «> 2¦< 2¦== 2»¦shortest from each {top_left, top_left + east} to gain(1)»";
        vary(rng, &format!("{template}\n{rules}"))
    };
    check("resource dominance", 400, puzzle, |rng| boards::of_numbers(rng, &[0, 1, 1, 2, 3, 4, 5, 5]));
}

#[test]
fn a_variable_that_mirrors_the_cost_agrees() {
    let puzzle = |rng: &mut Rng| {
        let template = "legend { 0..6 = height }
            rules {
              var ladder: 0..«1000¦4» = «0¦1»
              move orthogonal -> {
                choose unused in {0}
                let rise = height[next] - height[here]
                «let needed = max(ladder, rise); cost = needed - ladder; ladder = needed¦\
                 cost = max(0, rise - ladder); ladder += cost¦\
                 if rise > ladder { cost = rise - ladder; ladder = rise } else { cost = 0 }¦\
                 cost = 2 * max(0, rise - ladder) / 2 + 1; ladder = max(ladder, rise)¦\
                 if rise > ladder { cost = 1; ladder = rise } else { cost = 0 }¦\
                 cost = max(0, rise - 2 * ladder); ladder += cost»
              }
              «¦¦¦height(5) -> wait until 3¦height(5) -> cost += 1¦height(5) -> arrive before 3»
            }
            query «shortest from top_left to bottom_right¦values(distances from top_left)»";
        vary(rng, template)
    };
    check("resource dominance", 150, puzzle, |rng| boards::of_numbers(rng, &[0, 1, 2, 3, 4, 5, 6]));
}

#[test]
fn bisection_on_a_start_agrees() {
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, WITH_RESOURCE, NEAR_RESOURCE);
        let template = "legend { 0..6 = gain }
            let most = «9¦40»; let start_hp = 4
            let steps = shortest from top_left to bottom_right
            query «first¦first¦min¦max¦count»(x for x in 0..9 if (steps with start_hp = «x¦x¦9 - x») «!= none¦!= none¦== none¦< 7»)";
        vary(rng, &format!("{template}\n{rules}"))
    };
    check("bisection", 400, puzzle, |rng| boards::of_numbers(rng, &[0, 1, 1, 2, 3, 4, 5, 5]));
}

#[test]
fn bisection_on_guards_deadlines_and_layers_agrees() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦{east, south}»",
        "«step -> require height[next] <= level¦water -> block¦height(h) -> arrive before h + level¦fallen -> block¦\
            height(h) if h > level -> block¦height(h) -> cost = max(1, h - level)»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "height(5) -> require level «> 2¦< 3¦== 4¦% 2 == 0»",
        "height(5) -> «arrive before¦wait until¦cost =» «level¦7 - level»",
        "height(5) if level > 3 -> cost = 0",
        "water -> cost += 2",
        "fallen -> require dir == east",
        "height(5) -> require count(«water¦fallen») > 2",
        "height(5) -> jump to water",
        "height(5) -> require (shortest from top_left to fallen using plain) != none",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let template = "legend { 0..6 = height }
            rules plain { move orthogonal }
            let level = 0
            let water = {c for c in cells if height[c] > level}
            let fallen = {c for c in take(sort(height(1) | height(3)), «level¦7 - level»)}
            let steps = shortest from «top_left¦top_left¦(cells - water)» to «bottom_right¦bottom_right¦water»
            let passes = «steps != none¦steps == none¦steps < 5¦steps + level > 6¦5 - steps == none¦(steps otherwise 0) > 2¦\
                bottom_right in reachable from top_left¦count(reachable from top_left) «> 3¦== 3»¦(distances from top_left)[bottom_right] < 6¦\
                «any¦all»(c in reachable from top_left for c in height(2))»
            query «first¦min¦max¦count¦sum¦sort»(x for x in «0..7¦0..7¦{h for h in values(height)}¦[3, 1, 5, 0]» if «¦x > 1 and ¦x > 5 or »(passes with level = x))";
        vary(rng, &format!("{template}\n{rules}"))
    };
    check("bisection", 600, puzzle, |rng| boards::of_numbers(rng, &[0, 1, 1, 2, 3, 4, 5, 6]));
}

const ON_WALLS: &[&str] =
    &["move «orthogonal¦orthogonal¦king¦knight¦{east, west}»", "«wall¦wall | fence¦solid» -> block"];

const NEAR_WALLS: &[&str] = &[
    "mud -> cost = 3",
    "mud -> require dir == east",
    "leave wall -> block",
    "mud -> require beyond not in wall",
    "move south",
];

const WALLS: &str = "legend { 0..3 = floor, edges fence(west: 1, south: 2); 4 = wall; 6 = mud; 7 = mud, wall }
    «¦¦¦board wraps¦board outside»
    let solid = wall - mud";

fn walls(rng: &mut Rng) -> String {
    boards::of_numbers(rng, &[0, 0, 0, 0, 1, 2, 3, 4, 4, 4, 6, 7])
}

#[test]
fn reachable_from_each_cell_agrees() {
    let puzzle = |rng: &mut Rng| {
        let ask = "query [«count(reachable from c)¦reachable from {c, c + east}¦count((reachable from c) & border)» for c in cells]";
        let rules = rules(rng, ON_WALLS, NEAR_WALLS);
        vary(rng, &format!("{WALLS}\n{rules}\n{ask}"))
    };
    check("connected components", 150, puzzle, walls);
}

#[test]
fn shortest_from_each_cell_agrees() {
    const NEAR_MISSES: &[&str] = &[
        "mud -> cost = «0¦3¦9000000000000000000»",
        "mud -> require dir == east",
        "mud -> lamp = not lamp",
        "mud -> remove wall at beyond",
        "mud -> slide",
        "mud -> cost = 6 / here.col",
        "mud -> «wait until¦arrive before» 3",
    ];
    let puzzle = |rng: &mut Rng| {
        let ask = "query [shortest from «c¦c¦{c, c + east}¦(c + west)» «to mud¦to border¦to mud until lamp¦to (c + south)¦until here.row > c.row» for c in «cells¦floor»]";
        let rules = rules(rng, ON_WALLS, NEAR_MISSES).replacen('{', "{ var lamp = false\n", 1);
        vary(rng, &format!("{WALLS}\n{rules}\n{ask}"))
    };
    check("backward search", 200, puzzle, walls);
}

#[test]
fn reachable_from_each_cell_under_a_what_if_agrees() {
    let puzzle = |rng: &mut Rng| {
        let ask = "query [«count(reachable from c)¦(count(reachable from c) % 3)¦(reachable from (c + west))¦\
            [count(reachable from d) for d in around(c, king)]» with «wall -=¦wall -=¦wall -=¦wall +=¦mud +=» «c¦{c, c + south}¦around(c, orthogonal)» for c in cells]";
        let rules = rules(rng, ON_WALLS, NEAR_WALLS);
        vary(rng, &format!("{WALLS}\n{rules}\n{ask}"))
    };
    check("what-if by differences", 400, puzzle, walls);
}

#[test]
fn a_what_if_on_unread_places_agrees() {
    const USUAL: &[&str] = &[
        "var facing = east",
        "move facing",
        "move stay -> require here + facing in «wall¦solid¦(wall | border)» or here + facing == none, facing = right(facing)",
        "«wall¦solid¦wall | fence» -> block",
    ];
    const NEAR_MISSES: &[&str] = &[
        "mud -> require count(wall) % 2 == 0",
        "mud -> require count(around(next, king) & wall) < 2",
        "mud -> cost += count(ray(next, dir, wall))",
        "mud -> remove wall at beyond",
        "(wall + south) -> cost = 2",
        "mud -> jump to wall",
        "mud -> slide",
    ];
    let puzzle = |rng: &mut Rng| {
        let ask = "query [«count(reachable from top_left)¦(shortest from top_left to mud)¦count(states from top_left)¦\
            ((reachable from top_left) - wall)¦((reachable from top_left) | solid)¦(solid, shortest from top_left to mud)¦count(reachable from wall)» \
            with «wall +=¦wall -=¦mud +=» «c¦{c, c + south}» for c in cells]";
        let rules = rules(rng, USUAL, NEAR_MISSES);
        vary(rng, &format!("{WALLS}\n{rules}\n{ask}"))
    };
    check("what-if on unread places", 400, puzzle, walls);
}

#[test]
fn jumps_to_a_shared_set_agree() {
    let puzzle = |rng: &mut Rng| {
        let template = "legend { 0 = floor; 1..2 = portal; 3 = wall }
            rules {
              «¦var lamp = false; move stay -> lamp = not lamp, require lamp or here in portal»
              move orthogonal«¦ -> cost = 1 + abs(dir.row)»
              portal(k) -> «¦cost += k, »jump to «portal(k)¦portal(k)¦portal¦floor»«¦, cost += 1¦, arrive before 4»
              wall -> block
              «¦step -> require beyond not in wall¦floor -> remove floor»
            }
            query values(distances from top_left)";
        vary(rng, template)
    };
    super::formulas::check_on(puzzle, 150, &[0, 0, 1, 1, 1, 2, 3]);
}

#[test]
fn the_search_of_open_cells_agrees() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦king¦{east, south}¦knight¦{2 * east, west}»",
        "«wall -> block¦step -> require next not in wall¦floor | height(3) -> require next in «floor¦border»¦height(h) -> require h < «4¦limit»¦\
            step if not (next in floor or next in height(2)) -> block¦step -> if next in wall { block } else { require next.col != 2 }¦\
            step -> let c = next + east, require c not in wall or 6 / ((height[next] otherwise 0) - 3) > 1¦step -> require next in wall + south»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "height(4) -> «cost = 2¦slide¦require dir != east¦require here in floor¦jump to height(2)»",
        "leave height(4) -> block",
        "step -> let w = wall, require next in ((cells - w) with wall = {})",
        "height(4) -> require (shortest from next to border using plain) != 1",
        "move «stay¦east¦south -> require next in floor»",
    ];
    let puzzle = |rng: &mut fastrand::Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let ask = "«shortest from «top_left¦wall¦floor» to «bottom_right¦border¦height(3)»¦distances from «top_left¦wall¦(cells - floor)»¦\
            reachable from «top_left¦wall¦height(2)»¦regions of «cells¦height»¦[reachable from top_left with limit = x for x in 2..6]¦\
            let all = routes from «top_left¦wall¦floor» to «bottom_right¦height(3)» then (all.cost, all.count, all.cells)¦\
            [let far = distances from height(k) then {c for c in far if far[c] <= k - 2} for k in 2..6]»";
        let start =
            "legend { 0..1 = floor; 2..4 = height; 5..6 = wall, height }\n«¦¦¦board wraps¦board outside¦board hex»";
        let text =
            vary(rng, &format!("{start}\nlet limit = 5\nrules plain {{ move orthogonal }}\n{rules}\nquery ({ask})"));
        if text.contains("board hex") {
            text.replace("king", "orthogonal").replace("knight", "{west}").replace("south", "southeast")
        } else {
            text
        }
    };
    check("open cells", 500, puzzle, |rng| boards::of_numbers(rng, &[0, 0, 1, 1, 2, 3, 4, 5, 6]));
}

#[test]
fn the_delete_relaxation_agrees() {
    const EAT: &str = "let heap = {top_left}; rules eat { move orthogonal; heap -> remove heap }";
    const USUAL: &[&str] = &[
        "var energy: 0..«4¦9» = «2¦3»",
        "move «orthogonal¦king» -> energy -= 1«¦, cost = 1 + here.col % 2»",
        "«move stay -> require here in dose, energy «=¦+=» dose[here], remove dose¦\
            step -> require next in floor or next in dose, remove floor at here¦\
            wall -> block\nstep -> energy += «1¦here.row % 2», put wall at here»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "dose(k) -> energy = k, remove dose",
        "dose(4) -> require (shortest from next until count(heap) == 0 using eat) != none",
        "step if next in floor -> «cost = 3¦block¦energy += 1»",
        "dose(4) -> «put floor at here¦remove wall at beyond¦slide¦require count(dose) > 1¦require here not in dose»",
        "move stay -> «remove dose, energy = dose[here] otherwise 3¦energy = dose[here]¦require here + east in dose, energy = 3»",
    ];
    let puzzle = |rng: &mut fastrand::Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let ask = "query shortest from «top_left¦dose(3)» «to bottom_right¦to bottom_right until energy > 1¦until energy == 4¦until count(dose) < 2»";
        vary(rng, &format!("legend {{ 0 = floor; 1 = floor; 2..4 = dose; 5 = wall }}\n{EAT}\n{rules}\n{ask}"))
    };
    check("delete relaxation", 300, puzzle, |rng| boards::of_numbers(rng, &[0, 0, 1, 1, 2, 3, 4, 5]));
}
