//! The general search against the reference engine, on random programs from the whole rule language.

use fastrand::Rng;

use super::{agree, boards, compile, seeds, vary};

const HEAD: &str = "legend {
      '.' = floor; '#' = wall; '@' = start(1); '%' = start(2); 'x' = exit; 'b' = box
      '0'..'2' = heat; '>' = slope(east); 'v' = slope(south)
    }
    let marks = wall - wall
    let shadow = heat + east
    let fixed = wall | box
    let is_free(c) = c not in wall
    rules plain { move orthogonal; wall | box -> block }";

const STATE: &str = "var n: 0..2 = 1; var on = false; var keys = {}; var facing = east; var spot = top_left
    let solid = wall | box
    let warm(x) = here in heat or (heat[next] otherwise 0) > x
    let hot(c) = (heat[c] otherwise 0) > 0";

/// Each `$name` stands for one of these, picked anew at each use.
const GRAMMAR: &[(&str, &str)] = &[
    ("$cell", "«next¦next¦here¦beyond¦here + south¦next + left(dir)¦here - dir¦spot¦top_left»"),
    (
        "$layer",
        "«wall¦box¦heat¦exit¦solid¦fixed¦marks¦others¦walkers¦heat(1)¦(box - exit)¦(heat & box | wall)¦heat(n)¦[wall, exit, box][n]¦\
         (wall + south)¦(box + dir)¦shadow¦{$cell, top_left}»",
    ),
    (
        "$int",
        "«0¦1¦2¦3¦n¦n + 1¦count(keys)¦(heat[$cell] otherwise 1)¦count(box)¦abs(dir.row)¦(sum(others) % 3)¦here.col¦(others[next] otherwise 0)»",
    ),
    (
        "$bool",
        "«on¦not on¦$cell in $layer¦$cell not in $layer¦$cell not in $layer¦$int < $int¦$int in keys¦dir == facing¦dir != -facing¦\
        $cell == $cell¦$cell != none¦is_free($cell)¦hot($cell)¦warm(abs(n))¦{$int} <= keys¦{$cell«¦, next»} <= $layer¦2 - heat[$cell] < $int¦cost < 3¦symbol(next) in \"#b\"¦(here.row + here.col) % 2 == 0¦next.col >= cols - 1¦label == \"R\"¦\
        (next in reachable from exit using plain)¦(count(reachable from here using plain) > 2 with box -= next)¦\
        (shortest from top_left until heat[here] == 1 using plain) == «here.col¦2»¦\
         ((shortest from here until here in box or here == spot using plain) != none)»",
    ),
    (
        "$action",
        "«block¦require $bool¦require $bool¦shift «box¦heat¦box | heat¦slope» «¦at $cell¦at $cell to $cell¦at $cell by left(dir)¦at $layer»¦heat[$cell] = $int % 3¦\
        cost = $int¦cost += $int¦cost = heat[next]¦n += 1¦n -= 1¦n = $int¦on = $bool¦keys += $int¦\
        keys -= $int¦keys = {$int}¦facing = dir¦spot = $cell¦dir = «left(dir)¦facing¦slope[next]»¦label = lower(label)¦slide¦slide¦\
        remove box¦put box at «$cell¦$cell¦{$cell}»¦remove box at {$cell}¦remove box, put box at beyond¦box -= $cell¦marks += here¦put heat($int % 2)¦put heat(heat[here])¦remove heat at $cell¦\
        box = box + dir¦jump to «exit¦beyond¦box»¦arrive before 3 + $int¦wait until $int + 1¦«arrive before¦wait until» 6 - heat[next]¦\
        if $bool { $action } else { $action }¦if true { choose k in «1..2¦keys»; cost = k; «n = k¦slide¦require k == 2¦dir = left(dir)» }¦\
        if true { let p = $cell; require p not in $layer; remove box at p }»",
    ),
    (
        "$trigger",
        "«wall¦box¦heat¦exit¦slope¦slope(east)¦heat(2)¦box | heat¦leave heat¦leave box¦others¦step¦step¦solid»«¦¦ if $bool»",
    ),
    (
        "$move",
        "«move «orthogonal¦orthogonal¦{east, south}¦king¦stay¦knight¦{facing, left(facing)}¦{(heat[here] otherwise 1) * d for d in orthogonal}»¦\
        move «orthogonal¦{east, west}¦to exit¦to heat(heat[here])¦stay» -> $action»",
    ),
    ("$from", "from «start¦start¦each start¦({top_left: 1})¦(start | heat)»"),
    (
        "$goal",
        "«to exit¦to exit¦to (exit | box) until on¦until box <= exit¦until walkers <= exit | heat and n < 2¦\
        until count(walkers & heat) > 0¦until count(keys) > 0 or first(walkers) in solid¦\
         «¦to exit »until «count(box) == 1¦on¦walkers <= heat» «and¦or» walkers <= {only(box)}»",
    ),
    (
        "$query",
        "«query shortest $from $goal¦query (shortest from start until «heat[here] == 1¦here.row > 0») «== 2¦!= none¦in 1..3»¦\
         query shortest from start until «count(box) == 1 and¦here in heat and¦here in floor or» here == only(box)¦query reachable $from¦let far = distances $from; query [(c, far[c]) for c in far]¦\
        query [(a, (distances from {a: 1})[b]) for a in start for b in exit | box]¦query states $from¦query deadends $from $goal¦\
        let r = routes $from $goal; query (r.cost, r.cells); query r.count; query if r.count == 1 then (r.path, r.moves, r.movers) else none¦\
        let r = routes $from $goal; query (r.cost, count(r.path) > count(r.moves))¦\
        query [shortest $from $goal with wall -= w for w in wall]»",
    ),
];

fn expand(rng: &mut Rng, template: &str) -> String {
    let mut text = vary(rng, template);
    while let Some((at, name, options)) =
        GRAMMAR.iter().find_map(|(name, options)| Some((text.find(name)?, name, options)))
    {
        text.replace_range(at..at + name.len(), &vary(rng, options));
    }
    text
}

fn check(puzzles: u64, template: impl Fn(&mut Rng) -> String) {
    let mut compared = 0;
    for mut rng in seeds(puzzles) {
        let template = template(&mut rng);
        let text = expand(&mut rng, &template);
        let puzzle = compile(&text);
        compared += (0..4)
            .filter_map(|_| agree(&puzzle, &text, &boards::symbols(&mut rng, "..", "#b012>v%", "x@")))
            .count() as u64;
        let input = boards::symbols(&mut rng, "..", "#b012>v%", "x@");
        super::routes::check(&mut rng, &puzzle, &text, &input, &mut Default::default());
    }
    assert!(compared > puzzles * 2, "only {compared} runs could be compared");
}

#[test]
fn every_search_agrees_under_any_rules() {
    check(1200, |rng| {
        let rules = "$trigger -> $action«¦, $action»\n".repeat(rng.usize(1..=3));
        format!(
            "{HEAD}\n«¦¦¦board wraps¦board wraps «horizontally¦vertically»¦board outside»\nrules {{\n{STATE}\n$move\n«¦$move»\n{rules}}}\n$query"
        )
    });
}

/// Loops, `halt`, the clock and variables that are lists or tuples.
const RICH_ACTION: &str = "«$action¦$action¦halt¦if $bool { halt }¦for c in «box¦around(here, king)¦[next, here]» { «remove box at c¦put marks at c¦\
    require c not in wall¦n = (n + 1) % 3¦remove box at c, put box at c + east¦cost += 1» }¦while «n < 2¦next in box¦on¦count(keys) < 2» { «n += 1¦remove box¦on = $bool¦keys += count(keys)» }¦\
    require time «% 2 == 0¦% 3 != n¦< 4¦>= $int»¦require next not in [wall, box, exit][time % 3]¦cost = 1 + time % 2¦\
    trail = ([next] + trail)[0..1]¦require next not in trail¦trail[0] = $cell¦pair[1] = n¦trail += south¦\
    require «trail¦trail + dir¦[next, $cell]» «& $layer == {}¦<= cells - box»¦shift «box¦box | heat» «¦at cells» «¦by south» against $layer¦pair = («pair[1]¦$int % 2», «pair[0]¦n»)¦require pair != (1, 0)»";
const RICH_STATE: &str = "var trail = [top_left]; var pair = (0, 1)";

#[test]
fn loops_clocks_and_joint_moves_agree() {
    check(500, |rng| {
        let rules = format!("$trigger -> {RICH_ACTION}«¦, {RICH_ACTION}»\n").repeat(rng.usize(1..=2));
        let moves = "«$move¦move all «orthogonal¦{east, south}¦king»«¦¦ -> dir = if walkers[here] == 2 then -dir else dir¦ -> on = not on»»";
        let query = "query «shortest from each start $goal¦reachable from each start¦(routes from each start $goal).«count¦cost¦cells¦first.moves»»";
        format!("{HEAD}\n«¦¦¦board wraps»\nrules {{\n{STATE}\n{RICH_STATE}\n{moves}\n{rules}}}\n{query}")
    });
}

/// The code for several walkers has a copy of each rule for each walker, and each copy binds the rule's names again.
#[test]
fn names_that_rules_bind_agree_under_move_all() {
    check(400, |rng| {
        let action = "«n = (n + v) % 3¦cost += v¦keys += v¦put heat(2 - v)¦require v != n¦on = v == 1¦remove heat»";
        let fork = "«halt¦if $bool { halt }¦if v == n { halt } else { cost += v }¦choose k in 0..1, cost += k * v¦\
            jump to «exit¦beyond¦here»¦let w = v + 1, if $bool { halt }, n = w % 3»";
        let rule = format!(
            "«wall -> halt¦box -> «halt¦jump to exit¦choose k in 1..2, n = k»¦\
             «heat(v)¦leave heat(v)¦heat(v) if v != n¦heat(v) if v == «0¦1» or on» -> «{action}¦{fork}¦{fork}, {action}»»\n"
        );
        let moves = "move all «orthogonal¦{east, south}¦west»«¦ -> if $bool { halt }¦ -> dir = if here in box then -dir else dir»";
        let query = "query «shortest from each start $goal¦states from each start¦distances from each (start | heat)»";
        format!("{HEAD}\n«¦¦board wraps»\nrules {{\n{STATE}\n{moves}\n{}}}\n{query}", rule.repeat(rng.usize(2..=3)))
    });
}

#[test]
fn totals_that_overflow_are_errors_in_every_search() {
    check(150, |_| {
        let query = "«[shortest from c to exit for c in reverse(cells)]¦deadends from start to exit¦longest from start to exit»";
        format!(
            "{HEAD}\nrules {{ move {{east, south}} -> cost = «3¦4»_000_000_000_000_000_000; «wall -> block¦wall -> cost = 0» }}
            query {query}"
        )
    });
}

#[test]
fn runs_agree() {
    check(500, |rng| {
        let rules = format!("$trigger -> {RICH_ACTION}«¦, {RICH_ACTION}»\n").repeat(rng.usize(1..=2));
        let free = "move «facing¦(if here + facing in floor then facing else right(facing))¦stay¦to (first(around(here, king) - wall))»«¦ -> facing = dir¦ -> $action»";
        let ordered = "«\"RRDDLURDDLLUURD\"¦[east, south, south, west, north, east, east, south]»";
        let (moves, run) = match rng.bool() {
            true => (free, "run from ({top_left: 1})«¦ to exit¦ until n == 2»".to_owned()),
            false => (
                "move «orthogonal¦orthogonal¦all orthogonal¦king -> $action»",
                format!("run from each ({{top_left: 1}}«¦ | start») following {ordered}"),
            ),
        };
        let ask = "«xs[«3¦9¦1_000_003»]¦last(xs)¦(xs.lead, xs.period)¦take(xs, 12)¦first(s.cost for s in xs if s.on)¦count(xs)»";
        format!(
            "{HEAD}\n«¦¦board wraps»\nrules {{\n{STATE}\n{RICH_STATE}\n{moves}\n{rules}}}\nlet xs = {run}\nquery {ask}"
        )
    });
}

#[test]
fn costs_of_every_type_and_longest_ways_agree() {
    check(250, |rng| {
        let cost =
            super::pick(rng, &["«0.5¦sqrt(2)¦1.0 * $int + 0.25»", "(«0¦1¦$int», «1¦2»)", "($int, 0, 1)", "«1¦2¦$int»"]);
        let query =
            "«shortest $from $goal¦(routes $from $goal).«cost¦count¦cells¦first.path»¦longest from start to exit»";
        format!(
            "{HEAD}\nrules {{\n{STATE}\nmove «orthogonal¦{{east, south}}» -> cost = {cost}\nwall -> block\n\
             «heat¦leave box» -> cost «=¦+=» {cost}\n«¦box -> on = not on¦slope(d) -> require dir == d¦heat -> slide» }}\nquery {query}"
        )
    });
}

#[test]
fn searches_without_a_walker_agree() {
    check(150, |_| {
        let action = "«n += 1¦on = not on¦keys += n¦require box + dir != none, box = box + dir¦cost = n¦require on¦slide¦\
            remove box at first(box)¦facing = dir¦dir = left(dir)¦wait until 2¦arrive before 5¦require dir != facing»";
        format!(
            "{HEAD}\nrules tilt {{\n{STATE}\nmove «orthogonal¦{{east, facing}}» -> {action}\nstep -> {action}, {action}\n}}
            query («states¦shortest until box <= exit and n == 2¦deadends until n == 2» using tilt)
            query (routes until on using tilt).count"
        )
    });
}

#[test]
fn regions_agree_under_any_rules_without_state() {
    check(300, |_| {
        let rule = "«wall -> block¦slope(d) -> require dir == d¦heat -> slide¦leave box -> require dir != west¦box -> jump to exit¦\
            step -> require (heat[next] otherwise 0) <= (heat[here] otherwise 0) + 1¦exit -> cost = none¦step -> require beyond not in wall»";
        format!(
            "{HEAD}\n«¦¦board wraps¦board wraps «horizontally¦vertically»¦board outside»\nrules {{ move «orthogonal¦king¦knight¦{{east, south, offset(-1, -1)}}»; {rule}; {rule} }}
            query regions of «cells¦floor¦(cells - box)»\nquery [sum(part) for part in regions of heat]"
        )
    });
}

#[test]
fn actions_before_the_first_move_agree() {
    check(300, |_| {
        let own = "«n = 2¦n += 2¦on = count(box) > 1¦remove box at first(box)¦choose d in orthogonal, facing = d¦\
            shift box at cells by south against wall¦choose k in 0..1, keys += k¦require count(heat) > 0¦marks += walkers»";
        let of_walker =
            "«remove heat¦n = heat[here]¦require here not in heat¦jump to «exit¦box¦here + south»¦spot = here»";
        let rest = "$move\n$trigger -> $action";
        let one = "«[shortest from {c: 1} to exit for c in cells]¦[count(reachable from {c: 1}) for c in cells]¦distances from (start | heat)¦\
            states from start¦(routes from (start | heat) to exit).«count¦cells¦cost»¦[shortest from start to exit with wall -= w for w in wall]»";
        format!(
            "{HEAD}\n«rules {{\n{STATE}\nat start -> {own}\n{rest}\n}}\n$query¦\
             rules {{\n{STATE}\nat start -> {of_walker}«¦, {own}»\n{rest}\n}}\nquery {one}¦\
             rules {{ at start -> «require here not in heat¦jump to box»; move orthogonal; wall -> block }}\nquery {one}»"
        )
    });
}

#[test]
fn costs_below_zero_agree() {
    check(400, |_| {
        let moves = "move «{east, south}¦{east, south, west}¦orthogonal»«¦ -> require dir != -facing, facing = dir»";
        let rule = "«heat(v) -> cost = «-v¦1 - v¦1 - 2 * v»«¦, remove heat»¦box -> cost = -3, remove box¦step -> cost = here.row - next.row¦\
            slope -> cost -= 2, n += 1¦wall -> block¦leave heat -> cost += 2»";
        let query = "«shortest $from $goal¦distances from start¦reachable $from¦states from start¦longest from start to exit¦\
            let r = routes from start to exit then (r.cost, count(r.path) - count(r.moves))¦\
            [min((distances from c)[e] for e in exit) for c in floor]¦(run from top_left following \"RDRD\")[4].cost»";
        format!("{HEAD}\nrules {{\nallow negative cost\n{STATE}\n{moves}\n{rule}\n{rule}\n}}\nquery {query}")
    });
}

#[test]
fn boards_that_wrap_one_way_or_have_endless_levels_agree() {
    check(200, |_| {
        "«board wraps «horizontally¦vertically»
            legend { '.' | '0'..'2' | '>' | 'v' | '%' = floor; '#' = wall; 'b' = box; '@' = start; 'x' = exit }
            let fence = boundary(box)
            rules { move «orthogonal¦king¦knight»; «wall -> block¦fence -> «block¦remove fence¦cost = 3»¦wall -> slide¦box -> require beyond not in wall | box, shift box» }
            query «shortest from start to exit¦[(c, (distances from start)[c]) for c in cells]¦reachable from start¦fence¦\
                [edge(c, d) in boundary(cells - wall) for c in cells for d in orthogonal]¦[shortest from start to exit with wall -= w for w in wall]»¦\
         board endless levels
            legend { '.' | '0'..'2' | '>' | 'v' | '%' | 'b' = floor; '#' = wall; '@' = start; 'x' = exit }
            rules { move «orthogonal¦{up, 3 * down, east, south}» -> require abs(next.level) < «2¦9» and cell(0, next.row, next.col) in cells; wall -> block }
            query «shortest from start to exit¦count(reachable from start)¦fold on = wall for _ in 1..5 then around(on, orthogonal) - on»»"
            .to_owned()
    });
}

#[test]
fn whether_there_is_any_route_agrees() {
    check(500, |_| {
        let query = "«winnable $from $goal¦(any route $from $goal).moves == none¦[winnable $from $goal with wall -= w for w in wall]¦\
            [(shortest from {c: 1} to exit) != none for c in floor]¦winnable from start until «box <= exit | heat¦sum(heat) < 2 or n == 2¦\
            box == box + dir0¦count(box & around(exit, king)) > 0 and on¦all(b.row > 0 for b in box)¦trail == [here, spot]¦only(box) in exit»»";
        format!(
            "{HEAD}\nlet dir0 = east\nrules {{\n{STATE}\n{RICH_STATE}\n$move\n$trigger -> {RICH_ACTION}\n\
             box -> require beyond not in wall | box, shift box\n}}\nquery {query}"
        )
    });
}
