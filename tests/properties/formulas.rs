//! The fast forms of formulas against the reference engine, which runs every loop as it is written.

use super::{agree, boards, compile, seeds, vary};

fn check(template: &str, puzzles: u64) {
    check_on(|rng| vary(rng, template), puzzles, &[0, 1, 2, 3, 4, 5, 5, 6]);
}

pub fn check_on(text: impl Fn(&mut fastrand::Rng) -> String, puzzles: u64, numbers: &[u32]) {
    let mut answered = 0;
    for mut rng in seeds(puzzles) {
        let text = text(&mut rng);
        let puzzle = compile(&text);
        let boards = (0..4).map(|_| boards::of_numbers(&mut rng, numbers));
        answered += boards.filter_map(|board| agree(&puzzle, &text, &board)).count() as u64;
    }
    assert!(answered > 2 * puzzles, "answered {answered}");
}

const BOARD: &str =
    "legend { 0..3 = floor, edges fence(west: 1, south: 2); 4..6 = heat }\n«¦¦board wraps¦board outside»\n";

#[test]
fn loops_over_layers_agree() {
    let place = "«c¦c + d¦c - d¦c + north¦c + offset(1, -1)¦c + 2 * west»";
    let test = format!(
        "«{place} «in¦not in» «heat¦floor¦border¦heat(5)¦heat + south¦[top_left]¦around(c, king)»¦{place} «==¦!=» none¦\
        edge(c, «d¦d¦north¦east¦stay») in «fence¦boundary(cells)»¦c.row % 2 == 0¦c.col < cols - 1¦c.row == c.col¦\
        heat[c] > 4¦5 - heat[c] >= 0¦symbol(c) == \"5\"¦12 / (heat[c] - 4 otherwise 1) > 6¦d.row > 0¦heat[c] == heat[c + d]»"
    );
    let tests = format!("«¦if {test}¦if {test} if {test}¦if {test} «and¦or» «¦not »({test})»");
    let loops = "«for c in «cells¦floor¦heat¦around(cells, king)» for d in «orthogonal¦[east, east]¦king»¦for d in {south, west} for c in cells»";
    let ask = format!(
        "«count((c, d) {loops} {tests})¦sum(if {test} then c.row else 0 {loops})¦{{{place} {loops} {tests}}}«¦ <= cells»¦{{edge(c, d) {loops} {tests}}}¦\
        [(c, d) for d in {{north, east}} for c in cells {tests}]¦count(e for e in fence if e «in¦not in» boundary(heat))»"
    );
    check(&format!("{BOARD}query {ask}"), 600);
}

#[test]
fn looking_up_by_an_equality_agrees() {
    let template = "let pairs = [(c, heat[c], c + east) for c in reverse(cells)]
        query [[p[0] for p in pairs if «p[1] == heat[c]¦p[1] == c.row + 4¦c == p[2]¦p[0].col == c.col¦cell(p[1] - 4, 0) == c¦p[2] == [c][c.row]»\
            «¦ and p[0] != c¦ or p[1] == 6»] for c in cells]";
    check(&format!("{BOARD}{template}"), 100);
}

#[test]
fn neighbour_counts_agree() {
    let steps = "«king¦orthogonal¦{stay, east}¦knight¦{offset(1, -1), 2 * north}»";
    let count = format!(
        "«count(around(c, {steps}) & «heat¦plain¦border¦heat + east»)¦count(heat & around(c, {steps}))¦near(c)¦within(«heat¦border», c)¦\
        count(n for n in around(c, {steps}) if «n in heat¦n not in heat¦heat[n] == 5¦n.row > 0¦n.row > c.row¦near(n) > 1»)¦\
        count(d for d in {steps} if c + d «in¦not in» heat)»"
    );
    let test = format!(
        "«{count} «== 2¦> 1¦<= 3¦!= 0¦in 2..3¦in {{0, 4}}¦< none¦== c.row»¦(c in heat) «==¦!=» (c + east in plain)¦is_warm(c)»"
    );
    let helpers = "let plain = {c for c in floor}
        let near(x) = count(around(x, king) & heat)
        let within(layer, x) = count(n for n in around(x, orthogonal) if n in layer) + 0 * count([layer, layer, layer, layer])
        let is_warm(x) = near(x) == 3 or near(x) == 2 and x in heat or near(x) > 6 and x not in heat";
    let kept = format!("{{c for c in «cells¦floor» if {test} «and¦or» «¦not »({test})}}");
    let ask = format!(
        "«query {kept}¦rules {{ var t: 0..3 = 0; move stay -> t += 1, plain = {kept} }}\nquery [s.plain for s in states]»"
    );
    check(&format!("{BOARD}{helpers}\n{ask}"), 300);
}

#[test]
fn folds_of_a_layers_values_agree() {
    let template = "rules { move orthogonal; heat(4) -> block }
        let day = distances from «top_left¦heat(5)¦heat(7)»
        query «min¦max¦sum¦first¦last¦count¦product»(«day¦day[c] for c in «cells¦day¦floor¦heat(7)»¦heat[c] for c in «day¦heat»»)";
    check(&format!("{BOARD}{template}"), 150);
}

#[test]
fn every_form_of_a_condition_agrees() {
    let member = "«k¦heat[here]¦heat[beyond]¦5»";
    let on_keys = format!(
        "«keys & {{{member}}} «==¦!=» {{}}¦{{}} != {{{member}}} & keys¦count(«keys & {{{member}}}¦{{{member}}} - keys¦keys - {{{member}}}») «== 0¦> 0¦< 1¦>= 1¦<= 0¦!= 0¦> 1»¦\
        0 «<¦==¦>=» count(keys)¦keys & {{k}} «==¦!=» {{k}}¦keys «==¦!=» keys | {{{member}}}¦«any¦all»(x «==¦!=» {member} for x in keys)¦\
        «any¦all»(x «in¦not in» {{4, 6}} for x in keys)¦count(x for x in keys if x == k) «> 0¦== 0»¦(k in keys) «==¦!=» «true¦false»¦not (not (k in keys))»"
    );
    let on_walkers = "«0 == count(walkers & floor)¦{} == walkers - heat¦«not ¦»«any¦all»(w «in¦not in» «heat¦border» for w in walkers)¦\
        count(w for w in walkers if w in floor) «< 1¦> 0»¦count(walkers & {bottom_right}) > 0»";
    let rules = format!(
        "rules {{ var keys = «{{}}¦{{5}}»; var unread: 0..5 = 0; var flag = false; move orthogonal
            heat(k) -> «require¦flag =» {on_keys}, keys += k«¦, unread = k¦, unread = k, unread = 1»
            «¦floor -> require 12 / next.row > 1¦floor -> require next in cells» }}"
    );
    let search = format!(
        "«distances from top_left¦shortest from «top_left¦each {{top_left, bottom_right}}» until {on_walkers}»"
    );
    check(&format!("{BOARD}{rules}\nquery {search}"), 400);
}

#[test]
fn times_that_depend_on_a_variable_agree() {
    let template = "rules { var pace: 1..3 = 2; move orthogonal -> pace = «3 - pace¦1 + pace % 3¦pace»«¦, cost = pace»
            heat(t) -> «wait until¦arrive before» «t + pace¦pace + t¦t - pace¦t + 1¦t + t» }
        query «distances from top_left¦reachable from top_left¦shortest from top_left to bottom_right»";
    check(&format!("{BOARD}{template}"), 150);
}

#[test]
fn regions_under_rules_that_compare_two_cells_agree() {
    let template = "rules { move «orthogonal¦king¦knight¦{east, south}¦{stay, east, west}»
            «heat(t) -> require t «==¦>=¦!=» heat[here]¦step -> require heat[next] == heat[here]¦step -> require (next in heat) != (here in heat)»
            «¦¦fence -> block¦heat(6) -> block» }
        query regions of «cells¦heat¦(cells - border)»";
    check(&format!("{BOARD}{template}"), 200);
}

#[test]
fn the_best_cell_to_add_to_the_regions_agrees() {
    let template = "rules { move «orthogonal¦king¦{east, west}»«¦¦; heat(6) -> block¦; fence -> block» }
        let best = «min¦max»(«count(r)¦count(r) % 4» for r in regions of heat«¦ if count(r) > 1»)
        query «min¦max»(best with heat «+= {c: 5}¦-= c» for c in «floor¦cells»)
        let plain = {c for c in floor}
        let larger = «min¦max»(«count(r)¦count(r) % 4» for r in regions of plain«¦ if count(r) > 1»)
        query «min¦max»(larger with plain «+=¦+=¦-=» c for c in «heat¦cells»)";
    check(&format!("{BOARD}{template}"), 200);
}

#[test]
fn valued_layers_and_printed_ints_agree() {
    let template = "let made = {«c¦c + east¦top_left»: «heat[c]¦c.row - 1¦c - top_left¦6 / c.col¦heat[c] * 9223372036854775807» for c in cells«¦ if c not in floor»}
        query [made[c] for c in cells]
        query [\"{heat[c] * c.col - 4}\" for c in cells]
        query [values(heat) == [4, 5], [heat[c] for c in border] == «4..5¦[5, none]», count(take(ray(top_left, east, floor), 2)) == 0]";
    check(&format!("{BOARD}{template}"), 100);
}

#[test]
fn tuples_and_written_lists_that_are_never_made_agree() {
    let int = "«heat[c]¦c.col¦0 - heat[c]¦4¦6 / c.row¦4 - c.row»";
    let pair = format!("«({int}, c in heat)¦({int}, true)¦(4, false)¦pairs[c.col]»");
    let ask = format!(
        "«[{pair} «==¦!=» {pair} for c in cells]¦[{pair} «in¦not in» [{pair}, {pair}, {pair}] for c in cells]¦\
        [[{int}, {int}, {int}][«{int}¦1¦c.col - 1»] for c in cells]¦[[{pair}, {pair}][c.col][0] for c in cells]¦\
        [«p[0]¦(p[1], p[0] + 1)¦(p, p[0])¦count(q for q in pairs if q[0] == p[0])» for p in pairs«¦ + [none]»]¦\
        [(c.row - «3¦1000000000») «%¦/» «3¦256¦2147483647¦c.col + 1» + (c.col * «-5¦1000000000» % 7) for c in cells]¦\
        [offset(c.row, {int}) + offset({int}, «1¦2147483647») for c in cells]¦[ints[c.col * «1¦-1¦3»] for c in cells]»"
    );
    let lets = "let pairs = [(heat[c], c.row > 0) for c in cells]; let ints = [«c.col¦heat[c]¦c.col * 4000000000» for c in cells]";
    check(&format!("{BOARD}{lets}\nquery {ask}"), 600);
}

#[test]
fn named_neighbourhoods_agree() {
    let near =
        "around(«c¦c + east», «orthogonal¦orthogonal - d¦king»)«¦ - heat¦ & floor¦ - (heat + south)¦ & heat - border»";
    let test = "«count(n) > 0¦count(n) == «0¦2»¦n <= «floor¦heat + east¦none_at_all¦{c + d}»¦c + d in n¦any(x.row > 0 for x in n)¦n == {}»";
    let lets = "let none_at_all = if rows > 99 then heat else none";
    check(
        &format!(
            "{BOARD}{lets}\nquery [let n = {near} then {test} «and¦or» {test} for c in cells for d in [east, north]]"
        ),
        300,
    );
}

#[test]
fn coordinates_on_levels_agree() {
    let template = "input { grid 2 by 3 by 4 blank }\n«¦board outside»
        query [«cell(c.level, «c.row, c.col¦c.col, c.row¦2 - c.row, (c + east).col»)¦(c.level, c.row, (c + «east¦down»).col)» \
            for c in «cells¦around(cells, orthogonal)»]";
    for mut rng in seeds(30) {
        let text = vary(&mut rng, template);
        assert!(agree(&compile(&text), &text, "").is_some(), "{text}");
    }
}
