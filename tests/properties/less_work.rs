//! The plans for loops, against the reference engine, on wordings that they apply to and on their near misses.

use fastrand::Rng;

use super::plans::{check, rules};
use super::{agree, boards, compile, run, seeds, vary};
use crate::base::plan::{Plan, PlanSet};
use crate::compile::program::{Expr, ExprKind, Logic, Program, RepeatPlan};
use crate::compile::rewrite::rewrite_for_answers;
use crate::data::builtin::{Id, Operator, SetOperation};
use crate::solve::Engine;

fn heights(rng: &mut Rng) -> String {
    boards::of_numbers(rng, &[0, 1, 1, 2, 3, 4, 5, 6])
}

/// Asserts agreement on every puzzle, and that a rewrite both applies and does not often enough for that to mean something.
fn check_rewrite(puzzles: u64, template: &str, applies: impl Fn(&Program) -> bool) {
    check_made(puzzles, |rng| vary(rng, template), applies);
}

fn check_made(puzzles: u64, make: impl Fn(&mut Rng) -> String, applies: impl Fn(&Program) -> bool) {
    let (mut taken, mut refused) = (0, 0);
    for mut rng in seeds(puzzles) {
        let text = make(&mut rng);
        let puzzle = compile(&text);
        let answered = (0..6).filter_map(|_| agree(&puzzle, &text, &heights(&mut rng))).count() as u64;
        *(if applies(&rewrite_for_answers(&puzzle.program, PlanSet::ALL)) { &mut taken } else { &mut refused }) +=
            answered;
    }
    assert!(taken > puzzles / 2 && refused > puzzles / 4, "taken {taken} times and refused {refused}");
}

fn tabulates(plan: Plan) -> impl Fn(&Program) -> bool {
    move |program| {
        program.roots().any(|root| {
            root.any(
                |it| matches!(it.kind, ExprKind::Logic(Logic::Tabulated(own) | Logic::Replaced(own), _) if own == plan),
            )
        })
    }
}

const LAYERS: &str = "legend { 0..1 = floor; 2..4 = height; 5..6 = wall, height }
    «¦¦¦board wraps¦board outside»
    let huge = {c: 4000000000000000000 - height[c] for c in height}
    let signed = {c: (height[c] otherwise 0) - 3 for c in cells}
    let nothing = if rows > 99 then wall else none";

#[test]
fn folds_over_rays_agree() {
    let ray = "ray(«c¦c¦c + east», «d¦d¦east¦2 * d¦stay¦d + south»«¦, wall¦, wall | floor¦, wall + south¦, nothing¦, {c + d + d}»)";
    let test =
        "«x in floor¦x not in wall¦height[x] > 2¦x.row > 0¦x.row > c.row¦6 / (height[x] - 2) > 1¦x + north in wall»";
    let fold = format!(
        "«count({ray})¦count({ray} & «floor¦nothing¦(wall + east)¦{{c}}»)¦count(x for x in {ray} if {test})¦«any¦all»({test} for x in {ray})¦last({ray})¦\
        «first¦last»(x for x in {ray} if {test})¦«sum¦min¦max»(«height¦signed¦huge»[x] for x in {ray})»"
    );
    let ask = format!("query [{fold} for c in cells for d in «orthogonal¦king»]");
    check_rewrite(500, &format!("{LAYERS}\n{ask}"), tabulates(Plan::RunningFold));
}

#[test]
fn folds_over_rectangles_agree() {
    let rectangle = "bounds({«a¦a¦a + north», «b¦b¦a + offset(1, 1)¦top_left»})";
    let layer = "«wall¦height¦floor¦signed¦huge¦nothing¦(wall + south)¦{a}»";
    let ranges = "«for r in a.row..b.row for k in «a.col¦a.col - 1¦r»..«b.col¦b.col + 1¦height[b]»¦for k in a.col..b.col for r in 0..b.row»";
    let fold = format!(
        "«count({rectangle})¦count({rectangle} «&¦-» {layer})¦count({layer} & {rectangle})¦{rectangle} <= {layer}¦\
        sum(«height¦signed¦huge» & {rectangle})¦«sum¦min¦max»(«height¦signed¦huge»[x] for x in {rectangle})¦\
        «any¦all»(x in «wall¦height» for x in {rectangle})¦\
        count(x for x in {rectangle} if «x in wall¦height[x] > 2¦x != a»)¦\
        sum(«height¦signed¦huge»[cell(«r, k¦r, k¦k, r¦r, r»)] {ranges})¦count(r {ranges} if cell(r, k) «in¦not in» wall)»"
    );
    let template = format!("{LAYERS}\nquery [{fold} for a in cells for b in cells]");
    check_rewrite(500, &template, tabulates(Plan::RunningFold));
}

#[test]
fn tables_for_each_of_a_few_values_agree() {
    let cells = "«bounds({c, top_left})¦ray(c, «east¦north», wall)»";
    let test = "«(x.row + x.col) % 2 == k¦height[x] == k¦x in height(k)¦6 / k > x.col¦x.col + k > c.row»";
    let ask = format!(
        "query [«count(x for x in {cells} if {test})¦any({test} for x in {cells})» for c in cells for k in «0..2¦[3, 2]¦{{1}}¦0..rows¦[2, none]»]"
    );
    check_rewrite(300, &format!("{LAYERS}\n{ask}"), tabulates(Plan::RunningFold));
}

#[test]
fn tables_follow_a_with_and_stand_in_rules() {
    let template = "let seen(c) = «count(ray(c, east, wall))¦count(bounds({c, top_left}) & wall)¦min(manhattan(c, w) for w in wall)»
        rules { move orthogonal -> cost = 1 + (seen(next) otherwise 0)«¦¦; wall -> remove wall¦; floor -> require time % (1 + (seen(here) otherwise 0)) == 0» }
        query «[seen(c) with wall -= c + east for c in cells]¦shortest from top_left to bottom_right¦[seen(c) for c in cells]»";
    check_rewrite(150, &format!("{LAYERS}\n{template}"), tabulates(Plan::RunningFold));
}

#[test]
fn the_distance_transform_agrees() {
    let ask = "query [«min(¦min(¦max(¦«any¦all»(«2¦c.col¦none¦w.col» «<¦<=¦>¦>=¦==» »manhattan(«c, w¦w, c¦c + east, w¦c, w + east») for w in «wall¦floor¦nothing¦(wall + south)¦(wall - c)»«¦¦¦ if w != c») for c in cells]";
    check_rewrite(300, &format!("{LAYERS}\n{ask}"), tabulates(Plan::DistanceTransform));
}

#[test]
fn the_bottleneck_search_agrees() {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦king¦{east, south}»",
        "«step -> require height[next] «<=¦<¦>=¦>» level¦height(h) if h «>¦<=» level -> block¦height(h) -> require h in «1..level¦level..5»¦\
            step -> require abs(height[next] - height[here]) <= level¦step -> require gappy[next] «<¦>» level + 1¦\
            step -> if level - height[next] < 2 or next in height(0) { block }»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "height(5) -> require level «> 2¦< 3¦== 4¦% 2 == 0¦> 2 or dir == east»",
        "height(5) -> «arrive before¦wait until¦cost =» «level¦3»",
        "height(5) -> cost = «none¦3¦0 - 1»",
        "height(5) if level > 3 -> cost = 0",
        "height(5) -> require 2 * level > 5",
        "height(5) -> require level + level > 5",
        "height(5) -> require 6 / here.col <= level",
        "height(5) -> jump to height(1)",
        "height(5) -> slide",
        "height(5) -> remove height",
        "height(5) -> require dir == east",
        "step -> cost = height[next]\nheight if cost > level -> block",
        "step -> dir = left(dir)\nheight if (height[here + dir] otherwise 0) > level -> block",
        "height(h) -> require level + 9223372036854775803 >= h",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let template = "legend { 0..6 = height }
            «¦¦board wraps¦board outside»
            let level = 0
            let gappy = {c: height[c] for c in height - height(3)}
            let steps = shortest from top_left to bottom_right
            query «[«count(reachable from top_left)¦reachable from border¦count(cells - reachable from height(1))¦steps != none¦\
                (steps == none, steps)¦reachable from (height(level) | top_left)» with level = «x¦x¦x¦[none, 3][x % 2]» for x in -1..7]¦\
                [«min¦max»(x for x in 0..7 if ((shortest from c to «border¦height(1)¦top_left») != none with level = x)) for c in cells]»";
        vary(rng, &format!("{template}\n{rules}"))
    };
    check("bottleneck search", 400, puzzle, heights);
}

#[test]
fn one_way_components_agree() {
    const USUAL: &[&str] =
        &["move «orthogonal¦king¦{east, south, west}»", "step -> require height[next] «<=¦>=» height[here]"];
    const NEAR_MISSES: &[&str] = &[
        "height(5) -> «block¦slide¦jump to height(1)¦remove height¦arrive before 2¦cost = none¦require 6 / here.col > 2»",
        "move to height(2)",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let ask = "query [«count(reachable from c)¦reachable from c¦count((reachable from c) & border)¦count((reachable from c) - c)¦\
            count(around(reachable from c, king))¦count(reachable from {c, c + east})¦top_left in reachable from (c + west)¦\
            sum(height[x] for x in reachable from c)¦(shortest from c to «border¦height(1)») != none» for c in cells]";
        vary(rng, &format!("legend {{ 0..6 = height }}\n«¦¦board wraps»\n{rules}\n{ask}"))
    };
    check("strong components", 300, puzzle, heights);
}

#[test]
fn a_frontier_agrees() {
    let steps = "«orthogonal¦orthogonal¦king¦{east, south}¦knight¦{2 * west}»";
    let test = format!(
        "«c + «east¦north¦offset(1, 2)» «in¦not in» s¦count(around(c, {steps}) & s) «> 0¦== 1¦in 2..3»¦forced(c, s)¦\
        any(c - d in s - wall for d in {steps})¦around(c, {steps}) - wall <= s¦6 / count(s & around(c, {steps})) > 2¦\
        any(n + east in s for n in around(c, {steps}))¦count(s) % 2 == 0¦top_left in s¦c + east * c.row in s¦c in s + south»"
    );
    let part = format!(
        "«s¦around(s, {steps})¦around(around(s, {steps}) - wall, {steps})¦{{c for c in «cells¦floor¦s¦cells - s» if {test}}}¦\
        {{n for c in s for n in around(c, {steps}) if «n not in wall¦height[n] != height[c]¦n + east not in s»}}»"
    );
    let next = format!(
        "«{part}¦s | {part}¦s - {part}¦(s | {part}) - «wall¦nothing¦(wall + south)»¦{part} | {part}¦{part} & {part}¦{part} | (floor + east)»"
    );
    let template = format!(
        "{LAYERS}
        let forced(x, won) = any(let options = around(x, orthogonal - order) - wall then count(options) > 0 and options <= won
            for order in orthogonal)
        let game = repeat s = «{{top_left}}¦cells & border¦{{c for c in floor}}» «¦¦for k in 1..9¦while count(s) < 9» then {next}
        query «take(game, 8)¦game[11]¦game[1000]¦(game.lead, game.period)»"
    );
    check_rewrite(700, &template, repeats_by(|plan| matches!(plan, RepeatPlan::Frontier(_))));
}

fn repeats_by(is_wanted: fn(&RepeatPlan) -> bool) -> impl Fn(&Program) -> bool {
    let has_it = move |it: &Expr| matches!(&it.kind, ExprKind::Repeat(it) if it.plan.as_ref().is_some_and(is_wanted));
    move |program| program.roots().any(|root| root.any(has_it))
}

#[test]
fn steps_from_new_members_agree() {
    let of_cells = "«{top_left}¦{c for c in floor}» «¦for k in 1..5¦while count(s) < 7» then «¦s | ¦s | ¦{top_left} | ¦wall & ¦s - »\
        {c + «height[c]¦(height[c] otherwise 1)¦c.row¦6 / signed[c]¦count(s)» * d for c in «s¦s - wall¦cells - s» for d in orthogonal\
        «¦ if c + d != none¦ if c + 2 * d in cells¦ if c + d not in s»}«¦ - wall¦ & cells¦ & cells»";
    let of_ints = "{«1¦rows»} «¦for k in 1..5» then «¦s | ¦s | »{(«2 * x¦x + h¦x * h¦12 / x¦x + max(s)») % 11 for «x in s for h in values(height)¦\
        h in values(height) for x in s¦x in s for h in s»}«¦ - {3}¦ - s»";
    let of_pairs = "{(0, «1¦signed[cell(-1, -2)]»)} then s | {((x + h) % 3, «y¦-y¦signed[cell(x, h)]¦0 - signed[cell(x, h)]¦y - height[cell(h, x)]») for (x, y) in s for h in 0..1}";
    let ask = "query «take(game, 6)¦game[9]¦last(take(game, 12))»";
    let template = format!("{LAYERS}\nlet game = repeat s = «{of_cells}¦{of_ints}¦{of_pairs}»\n{ask}");
    check_rewrite(400, &template, repeats_by(|plan| *plan == RepeatPlan::NewMembers));
}

#[test]
fn kept_orbits_agree() {
    let of_pairs = "(c, d) = (p, «east¦south¦offset(1, 1)») «¦while c != none¦while c + d not in wall» then \
        «if c + d in cells - wall then (c + d, d) else (c, «right(d)¦-d¦d»)¦(c + d, if c in floor then left(d) else d)¦(c + d otherwise p, d)»";
    let of_cells = "c = p «¦while c not in wall¦for k in 1..4» then «c + east¦c + [east, south, west, north][«height[c]¦6 / signed[c]» % 4]«¦ otherwise c»¦\
        last(around(c, king) - wall)¦cell(c.col, c.row + p.row)»";
    let ask = "[«walk(p)[«p.col¦5¦1000003 * p.row¦height[p]»]¦last(walk(p))¦(walk(p)[3], last(walk(p)))¦\
        (walk(p)[7] with wall -= p + east)» for «¦_ in 1..2 for »p in cells]";
    let template = format!("{LAYERS}\nlet walk(p) = repeat «{of_pairs}¦{of_cells}»\nquery {ask}");
    check_rewrite(400, &template, repeats_by(|plan| matches!(plan, RepeatPlan::Orbits(_))));
}

#[test]
fn the_corners_of_clear_rectangles_agree() {
    let test = "bounds({«a, b¦b, a¦a + east, b¦b, b»}) <= «(cells - wall)¦height¦nothing¦(height + south)¦(height - a)»«¦ and a != b¦ or a == b»";
    let ask = format!(
        "query [(a, b) for a in «cells¦[none, top_left]¦around(cells, king)» for b in «cells¦height¦(floor + east)» if {test}]"
    );
    let narrows =
        |program: &Program| program.roots().any(|root| root.any(|it| it.arguments_of(Id::ClearCorners).is_some()));
    check_rewrite(400, &format!("{LAYERS}\n{ask}"), narrows);
}

#[test]
fn rules_without_their_clock_agree() {
    let bound = "«height[next]¦height[next]¦h¦5¦signed[next] * 3¦0 - height[next]¦n + 3¦huge[next] * 2 + 1223372036854775809¦12 / signed[next]»";
    let time = "«time¦time + 1¦1 + time¦time - 2¦time + 3¦time + n»";
    let test = format!(
        "«{time} «<¦<=» {bound}¦{bound} «>¦>=» {time}¦not ({time} «>¦>=» {bound})¦{time} > 1¦{time} < {bound} or next in floor»"
    );
    let phase = "«time % 2 == 0¦(time + h) % 3 != 1¦(next.col - time) % «2¦4» == 0¦time % 2 == time % 3¦time / 2 % 2 == 0¦time % (n + 2) == 0»";
    let rule = format!(
        "height(h) «-> require {test}¦if {time} «>¦>=¦<» {bound} -> block¦if not ({test}) -> block¦-> require {phase}¦if {phase} -> «block¦n = 1 - n»»"
    );
    let template = format!(
        "{LAYERS}
        rules {{
          var n: 0..1 = 0
          move «orthogonal¦orthogonal | stay¦{{east, south}}»«¦ -> require time < «1¦9»¦ -> n = 1 - n»
          {rule}
          «¦{rule}¦wall -> «block¦cost = 2¦slide¦require 6 / here.col > 1¦n += 1¦remove wall¦jump to floor¦arrive before 4»¦step if 6 / (next.col - 1) > 9 -> block»
        }}
        query «values(distances from top_left)¦reachable from floor¦shortest from top_left to bottom_right«¦ until n == 1¦ until n == 1 and time % 2 == 1»¦\
            (routes from top_left to bottom_right).count»"
    );
    check_rewrite(300, &template, |program| program.rule_sets.iter().all(|rules| rules.clock.is_none()));
}

#[test]
fn swept_rays_agree() {
    let ray = "ray(here, d«¦, wall¦, wall¦, wall | floor¦, wall + south¦, nothing¦, {here + d + d}»)";
    let template = format!(
        "{LAYERS}
        rules {{
          var lamp = false
          move to {{c for d in «orthogonal¦diagonal¦king¦knight¦{{east, stay}}¦(if lamp then diagonal else orthogonal)» \
            for c in «{ray}¦take({ray}, «2¦0¦1¦if lamp then 1 else 3¦height[here]»)»}}
          «¦¦move to ray(here, «east¦north», wall) -> cost = 2¦move stay -> lamp = not lamp»
          «¦height(h) -> «cost = h¦cost = 0¦lamp = true¦arrive before h¦wait until h¦remove wall¦block»¦height(3) -> «cost += here.col¦slide»»
        }}
        query «values(distances from top_left)¦shortest from top_left to bottom_right¦reachable from floor¦\
            (routes from top_left to bottom_right).count¦shortest from each floor to border¦count(states from top_left)»"
    );
    check_rewrite(500, &template, |program| program.swept_rays(&program.rule_sets[0], 0).is_some());
}

#[test]
fn dominance_on_several_ints_agrees() {
    const USUAL: &[&str] = &[
        "var lefts: 0..«2¦3¦70» = 2; var rights: 0..3 = «3¦2»; var spent: 0..2 = 0",
        "move {north, south} -> choose pace in {1}",
        "move west -> lefts -= 1",
        "move east -> rights -= 1",
        "height(6) -> «block¦spent += 1»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "height(5) -> «lefts¦rights» «+= 1¦= 2¦= lefts¦= 3 - rights»",
        "height(5) -> require «lefts + rights > 2¦lefts > rights¦rights == 1¦spent > 0»",
        "height(5) -> «cost += 3¦cost = 0¦cost += rights¦cost += spent¦arrive before 3¦wait until 4¦arrive before rights + 1»",
        "height(5) -> require (lefts + rights + spent) % 3 != 1",
        "move stay -> «lefts += 1, rights -= 1¦spent += 1, cost = 1»",
    ];
    let puzzle = |rng: &mut Rng| {
        let rules = rules(rng, USUAL, NEAR_MISSES);
        let ask = "query «reachable from height(1)¦values(distances from height(1))¦shortest from height(1) to bottom_right«¦ until rights < 2»»";
        vary(rng, &format!("legend {{ 0..6 = height }}\n{rules}\n{ask}"))
    };
    check("resource dominance", 300, puzzle, heights);
}

/// The routes across an open board are counted by a binomial coefficient, which here needs more than 64 bits.
#[test]
fn the_remainder_of_a_huge_route_count_is_that_of_the_true_count() {
    let (side, moduli) = (50, [1_000_000_007, 1, 6, -7, i64::MAX]);
    let count = (1..side).fold(1, |count: i128, k| count * (side - 1 + k) / k);
    let text = format!(
        "legend {{ '.' = floor }}; rules {{ move {{east, south}} }}; let best = routes from top_left to bottom_right; query [best.count % m for m in {moduli:?}]"
    );
    let input = (".".repeat(side as usize) + "\n").repeat(side as usize);
    let floored =
        |modulus: i128| count.rem_euclid(modulus) + if modulus < 0 && count % modulus != 0 { modulus } else { 0 };
    let expected: String = moduli.iter().map(|&modulus| format!("{}\n", floored(modulus.into()))).collect();
    for engine in [Engine::Auto, Engine::Reference] {
        assert_eq!(run(&compile(&text), input.as_bytes(), engine, 1000).0.output, expected);
    }
}

#[test]
fn loops_among_actions_agree_when_written_out() {
    let template = "legend { 0..1 = floor; 2..4 = height; 5..6 = lamp }
        rules {
          var n: 0..4 = 1; var seen = {}
          move orthogonal
          height(h) -> «for k in «[h]¦[n, n + 1]¦1..2¦{3, 1}¦1..h» { «n = (n + k) % 5¦seen += k¦if k > 1 { let m = k; cost += m }¦\
                for j in [k, n] { n = (2 * j + 1) % 5 }¦require k != 3» }¦\
            for d in «orthogonal¦[dir, -dir]» { let p = next + d; if p in lamp { remove lamp at p } else { cost += 1 } }»
        }
        query «values(distances from top_left)¦count(states from top_left)¦reachable from top_left»";
    check_rewrite(200, template, |program| program.rule_sets[0].is_classical());
}

#[test]
fn folds_of_a_recurrence_over_rays_agree() {
    let ray = "ray(«c¦c¦c + east», d«¦, wall¦, wall¦, wall + south¦, nothing¦, {c + d + d}»)";
    let item = "«f(x, k)¦f(x, k)¦f(x, k) + (height[x] otherwise 1)¦f(x, k) - signed[x]¦f(x, k) + c.row¦f(x, 1 - k)¦f(x, k) / signed[x]¦\
        f(x, k) + height[x]¦huge[x] - f(x, k)»";
    let template = format!(
        "{LAYERS}
        let f(c, k) = if c == bottom_right then k + 1
            else («sum¦sum¦min¦max»({item} for d in «{{east, south, southeast}}¦[east, east]¦{{south, stay}}¦{{2 * east}}¦{{east, west}}» for x in {ray})\
                «¦ % 7¦ otherwise 2»)
        query [f(c, «0¦1») for c in cells]"
    );
    check_rewrite(400, &template, tabulates(Plan::RunningFold));
}

#[test]
fn folds_over_several_rays_agree() {
    let directions = "«orthogonal¦king¦[east, east]¦{east, stay}¦{2 * south, west}¦[north, none]»";
    let ray = "ray(c, d«¦, wall¦, wall¦, wall + south¦, nothing¦, {c + d + d}»)";
    let ask = format!(
        "«[«count(x¦any(x in floor¦all(x not in height¦sum(«signed¦huge¦height»[x]¦max(signed[x]» for d in {directions} «¦if c + d not in wall »\
            for x in {ray}«¦ if x in height») for c in cells]¦\
        {{x «for c in «floor¦height¦nothing¦(wall + east)» for d in {directions}¦for d in {directions} for c in height¦for c in floor let d = east» for x in {ray}}}»"
    );
    check_rewrite(400, &format!("{LAYERS}\nquery {ask}"), tabulates(Plan::RunningFold));
}

#[test]
fn kept_results_agree() {
    let key = "«c.row¦c.row¦c.col¦height[c]¦signed[c]¦c.row + c.col¦(c + east).col¦count(symbol(c))»";
    let dear = format!(
        "«count(x for x in cells if x.row == {key})¦sum(signed[x] for x in floor if signed[x] < {key})¦\
        first(x.col for x in wall if 6 / (x.col - {key}) > 1)¦(shortest from cell({key}, 0) to wall using plain)¦\
        min(manhattan(x, c) * 2 for x in wall)¦max(depth(x) for x in cells if x.row == {key} - 1)»"
    );
    let template = format!(
        "{LAYERS}
        let depth(c) = 1 + («max(depth(x) for x in cells if x.row == c.row - 1)¦max(depth(x) for x in height if height[x] «<¦<=» height[c])» otherwise 0)
        let dear(c) = {dear} otherwise 1
        rules plain {{ move orthogonal }}
        rules {{ var n: 0..1 = 0; move orthogonal -> n = 1 - n, cost = abs(dear(«next¦here¦next + dir»))«¦; wall -> remove wall» }}
        query «[dear(c) for c in cells]¦[dear(c) with floor -= c for c in cells]¦values(distances from top_left)¦\
            [«shortest from a to b¦(distances from a)[b]» for _ in 1..2 for b in cells for a in height]»"
    );
    check_rewrite(300, &template, tabulates(Plan::KeptResults));
}

#[test]
fn tabulated_filters_agree() {
    let template = "let lit = {c for c in height}
        let kept = {c for c in lit if «c.row == 0¦c.col < cols - 1¦c + east in wall¦c + east in lit¦6 / c.col > 2¦height[c] > 3»}
        query [(kept, kept <= cells) with lit «-= c¦= lit + south¦= nothing¦+= {c + north}» for c in cells]";
    let intersects = |it: &Expr| it.operands_of(Operator::Sets(SetOperation::Intersection)).is_some();
    check_rewrite(150, &format!("{LAYERS}\n{template}"), |program| program.roots().any(|root| root.any(intersects)));
}

#[test]
fn folds_over_ranges_agree() {
    let cell = "«cell(i, j)¦cell(a.row + i, j - 1)¦a + offset(i, j)¦a - offset(j, i)¦cell(b.row - i, a.col + j)¦a + offset(i, i + j)¦cell(2 * i, j)»";
    let both = format!(
        "«sum(signed[X]¦max(signed[X]¦min(height[X]¦all(X in height¦any(X not in floor» for i in «0¦-1»..b.row for j in «0..b.col¦a.col..b.col¦0..i¦1..height[b]»)@{cell}"
    );
    let one = "«sum(height[X]¦max(signed[X]¦all(X in height» for i in «0¦a.col»..b.col)@«cell(a.row, i)¦a + offset(i, 0)¦cell(i, i)¦cell(i, 6 / a.col)»";
    let puzzle = |rng: &mut Rng| {
        let fold = vary(rng, &format!("«{both}¦{both}¦{one}»"));
        let (fold, cell) = fold.split_once('@').unwrap();
        vary(
            rng,
            &format!("{LAYERS}\nquery [{} for a in cells for b in cells]", fold.replace('X', &format!("({cell})"))),
        )
    };
    check_made(400, puzzle, tabulates(Plan::RunningFold));
}

#[test]
fn searches_on_demand_agree() {
    let limit = "«2¦2¦0¦-1¦none¦h.col¦height[h]¦c.col¦[1, 2][h.col - 1]¦h.col * 4611686018427387904»";
    let uses = format!(
        "«min(far[c] for c in «wall¦nothing¦far¦(wall + east)»)¦[c for c in far if far[c] «<=¦<¦>» {limit}«¦ and c != h¦ or c in wall»]¦\
        count(c for c in cells if {limit} «<¦>=¦==» far[c])¦sum(«1¦far[c]» for c in far if far[c] <= 2)¦[far[c] < 2 or far[c] > «2¦3» for c in cells]»"
    );
    let puzzle = |rng: &mut Rng| {
        let uses = vary(rng, &uses);
        let ask = if rng.bool() {
            format!("let far = distances from h then {uses}")
        } else {
            uses.replace("far", "(distances from h)")
        };
        let rules = "rules { «¦var lamp = false; move stay -> lamp = true; »move orthogonal; «wall -> block¦height(k) -> cost = k - 2¦wall -> wait until 3» }";
        vary(rng, &format!("{LAYERS}\n{rules}\nquery [({ask}) for h in cells]"))
    };
    let is_narrowed =
        |it: &Expr| matches!(&it.kind, ExprKind::Search(search) if search.radius.is_some() || search.goal.is_some());
    check_made(400, puzzle, |program| program.roots().any(|root| root.any(is_narrowed)));
}
