//! Each construct that rests on an analysis, against a puzzle that spells out its meaning without the construct.
//!
//! The engines share those analyses, so comparing them with one another cannot show a fault in one.

use fastrand::Rng;

use super::tunings::SMALL;
use super::{boards, compile, pick, run_tuned, seeds, vary};
use crate::base::tuning::Tuning;
use crate::solve::Engine;

/// The output, or the code of the error. `None` if the puzzle takes too long.
fn outcome(text: &str, input: &str, engine: Engine, tuning: Tuning) -> Option<Result<String, String>> {
    let (solution, _) = run_tuned(&compile(text), input.as_bytes(), engine, tuning, 12);
    match solution.error {
        Some(error) if error.code() == "time-limit" => None,
        Some(error) => Some(Err(error.code().to_owned())),
        None => Some(Ok(solution.output)),
    }
}

/// `make` gives a puzzle with its input, and the same spelled out. Three quarters of the pairs must have an answer.
fn check(puzzles: u64, make: impl Fn(&mut Rng) -> [(String, String); 2]) {
    let mut compared = 0;
    for mut rng in seeds(puzzles) {
        let [(text, input), (spelled_out, its_input)] = make(&mut rng);
        let Some(expected) = outcome(&spelled_out, &its_input, Engine::Reference, Tuning::SHIPPED) else { continue };
        for (engine, tuning) in
            [(Engine::Auto, SMALL), (Engine::Auto, Tuning::SHIPPED), (Engine::Reference, Tuning::SHIPPED)]
        {
            let found = outcome(&text, &input, engine, tuning);
            assert_eq!(found.as_ref(), Some(&expected), "{engine:?} on\n{text}\n{input}\nagainst\n{spelled_out}");
        }
        compared += u64::from(expected.is_ok());
    }
    assert!(4 * compared >= 3 * puzzles, "only {compared} puzzles could be compared");
}

/// Most uses here have a bound, so the search with `time` must also end where the goal cannot be reached.
#[test]
fn time_is_a_counter_of_the_cost_so_far() {
    const BOUND: &str = "«3¦n¦late¦gate[next]¦table[next.row][next.col]¦(gate + «east¦south»)[next]¦named[next.col]¦pairs[n % 2][1]¦\
        max(table[here.row])¦max(gate[c] otherwise 0 for c in around(next, orthogonal))¦2 * n + 1¦(if n > 0 then 9 else 2)¦\
        fuse[next]¦memory[0]¦sqrt(50)¦9 - next.col¦(k otherwise 4)»";
    const TEST: &str = "«TIME >= $bound¦TIME >= $bound¦TIME < $bound¦TIME + n != $bound¦TIME - 2 > $bound¦is_after(TIME + 1, $bound)¦\
        (is_open with late = «6¦11»)¦any(TIME == t for t in table[0])¦TIME % «2¦3» == n % 2¦(TIME / 2 + next.col) % 2 == 0¦\
        (TIME % 3 + TIME) % 2 == 0¦TIME not in table[next.row]¦beat[TIME] == 1¦TIME % count(dear) != 1¦guard[TIME].at != next»";
    const UNBOUNDED: &str =
        "«TIME * TIME > 50¦count(1 for t in 0..TIME if t % 3 == 0) > 2¦sum(0..TIME) > 40¦pow(2, TIME / 3) >= 8»";
    check(400, |rng| {
        // The analysis must give up on some uses. A limit on the time then ends the search.
        let (uses, limit) =
            if rng.u8(..4) == 0 { (UNBOUNDED, "step -> require TIME * TIME < 200") } else { (TEST, "") };
        let test = || uses.replace("$bound", BOUND);
        let template = format!(
            "legend {{ '.' = floor; '#' = wall; '1'..'9' = gate }}
            let late = 1
            let fuse = gate
            let table = [[gate[cell(r, c)] otherwise r + c for c in 0..cols - 1] for r in 0..rows - 1]
            let named = {{0: 2, 1: 8, 2: 5}}
            let pairs = [(top_left, 7), (top_left, 4)]
            let beat = repeat x = 5 then (x * x + 1) % 4
            let dear = [j for j in 0..2 if sum(i % 2 for i in 0..20000) > j]
            let is_after(t, bound) = t > bound
            rules pacing {{ var facing = east; move (if here + facing == none then -facing else facing) -> facing = dir }}
            let guard = run from top_left using pacing
            rules {{
              var n: 0..2 = 0
              var memory = [3]
              COUNTER
              let is_open = TIME >= late
              move «orthogonal¦orthogonal | stay¦{{east, south, stay}}»«¦ -> cost = 1 + n»
              wall -> block
              «¦floor -> n = (n + 1) % 3¦floor -> put fuse(7 + n)¦gate(g) -> memory = [g]»
              «gate(k)¦gate(k) | floor» -> «require {0}¦n += 7, require {0}, n -= 7¦if {0} {{ cost = 3 }}¦let t = TIME + 1, require t > 6»
              {limit}
              COUNTING
            }}
            let best = shortest from top_left to bottom_right
            query if best <= 30 then best else none",
            test()
        );
        let (text, input) = (vary(rng, &template), boards::symbols(rng, "..", "#2579", ""));
        let plain = text.replace("COUNTER", "").replace("COUNTING", "").replace("TIME", "time");
        let counted = text.replace("COUNTER", "var total: 0..30 = 0").replace("COUNTING", "step -> total += cost");
        [(plain, input.clone()), (counted.replace("TIME", "total"), input)]
    });
}

#[test]
fn a_real_cost_is_a_variable_that_adds_up_the_route() {
    check(200, |rng| {
        let cost = pick(rng, &["1.0 / 3", "0.1", "sqrt(2)", "1e-13", "1.0e15 / 7"]);
        let template = format!(
            "legend {{ '.' = floor; '#' = wall; '1'..'9' = heat }}
            rules {{
              VARIABLES
              move «{{east, south}}¦{{east, south, southeast}}¦all {{east, south}}» -> PRICE = {cost}«¦ * (1 + dir.row)»
              wall -> block
              heat(h) -> PRICE «= h * {cost}¦+= {cost} / h¦+= 0.7»
              step -> END
            }}
            query QUERY"
        );
        let (text, input) = (vary(rng, &template), boards::symbols(rng, "..", "#1379", ""));
        let deadline = format!("{} * {cost}", pick(rng, &[3, 6, 10, 1000]));
        let text = text.replace("END", "require count(walkers) > 0, n += 1, END");
        let from = "from each ({top_left})";
        let plain = text
            .replace("VARIABLES", "var n: 0..7 = 0")
            .replace("PRICE", "cost")
            .replace("END", &format!("arrive before {deadline}"))
            .replace("QUERY", &format!("shortest {from} to bottom_right"));
        let added = text
            .replace("VARIABLES", "var n: 0..7 = 0; var price = 1.0; var total = 0.0")
            .replace("PRICE", "price")
            .replace("END", &format!("total = total + price, require total < {deadline}"))
            .replace("QUERY", &format!("min(s.total for s in states {from} if s.at == [bottom_right])"));
        [(plain, input.clone()), (added, input)]
    });
}

/// Dividing every cost by one number leaves the same routes the cheapest.
#[test]
fn routes_with_real_costs_are_those_with_the_same_costs_as_ints() {
    check(150, |rng| {
        let template = "legend { '.' = floor; '#' = wall; '1'..'9' = heat }
            rules { move «orthogonal¦king» -> cost = (heat[next] otherwise «1¦2¦3») / SCALE; wall -> block }
            let best = routes from top_left to «bottom_right¦(heat | bottom_right)»
            query (best.count, best.cells, best.first.moves)";
        let (text, input) = (vary(rng, template), boards::symbols(rng, "..", "#1234", ""));
        let scale = pick(rng, &["3.0", "10.0", "7.0e12", "0.3"]);
        [(text.replace("SCALE", scale), input.clone()), (text.replace("SCALE", "1"), input)]
    });
}

#[test]
fn a_sequence_is_its_items_one_by_one() {
    check(200, |rng| {
        let next =
            vary(rng, "«if x == 2 then k else x + 1¦(x * x + k) % 7¦if x > 4 then x - k - 1 else x + 2¦min(x + k, 5)»");
        let index = rng.usize(..40);
        let head = format!(
            "let xs(k) = repeat x = 0 then {next}\nlet item(q, n) = if n == 0 then q[{index}] else item(q, n - 1)"
        );
        let uses = format!(
            "«xs(k)[{index}]¦item(xs(k), 1)¦last(take(xs(k), {index} + 1))¦xs(k)[{index}..50][0]¦(repeat q = xs(0) then xs(k))[3][{index}]»"
        );
        let one_by_one = format!("last(repeat x = 0 for _ in 1..{index} then {next})");
        [vary(rng, &uses), one_by_one].map(|item| (format!("{head}\nquery [{item} for k in 0..2]"), String::new()))
    });
}

#[test]
fn a_run_is_its_states_one_by_one() {
    check(100, |rng| {
        let template = "board wraps
            legend { '.' = floor; '#' = wall; '1'..'9' = heat }
            rules {
              var facing = east
              move (if here + facing in wall then right(facing) else facing) -> facing = dir, label = \"x\"
              heat(h) -> cost = «h¦(h, 1)»
              «¦step if time % 3 == 0 -> facing = left(facing)»
            }
            query «SEQUENCE.at¦SEQUENCE.cost»";
        let text = vary(rng, template);
        let text = if text.contains("time") { text.replace("(h, 1)", "h") } else { text };
        let (input, index) = (boards::symbols(rng, "..", "#1379", ""), rng.usize(..90));
        let ordered = format!("last(run from top_left following [\"x\" for _ in 1..{index}])");
        [format!("(run from top_left)[{index}]"), ordered].map(|it| (text.replace("SEQUENCE", &it), input.clone()))
    });
}

#[test]
fn an_endless_board_is_a_large_finite_one() {
    const MARGIN: usize = 14;
    check(120, |rng| {
        let next = "«around(x, «orthogonal¦knight») - wall¦x + «west¦3 * south»¦x | (x + northeast)¦\
            {c for c in around(x, king) if count(around(c, king) & x) in 1..2}¦bounds(x + north | start)»";
        let template = format!(
            "legend {{ '.' = floor; '#' = wall; '@' = start }}
            let origin = first(start)
            rules {{ move «orthogonal¦king¦knight» -> require manhattan(next, origin) < 7; wall -> «block¦cost = 3» }}
            query «[c - origin for c in (repeat x = wall | start then {next})[«1¦4»]]¦count(boundary(around(wall, king)))¦\
              shortest from start to (origin + «5 * west¦3 * northeast»)¦sum(distances from start)¦\
              last(run from start following [d for d in orthogonal for _ in 1..3 if d.row < 1] using plain).at - origin»
            rules plain {{ move orthogonal; wall -> block }}"
        );
        let (text, input) = (vary(rng, &template), boards::symbols(rng, "..", "#", "@"));
        let (side, width) = (".".repeat(MARGIN), input.lines().next().unwrap().len() + 2 * MARGIN);
        let above = format!("{}\n", ".".repeat(width)).repeat(MARGIN);
        let rows: String = input.lines().map(|row| format!("{side}{row}{side}\n")).collect();
        [(format!("board endless\n{text}"), input), (text, format!("{above}{rows}{above}"))]
    });
}

#[test]
fn another_board_is_a_separate_case() {
    check(200, |rng| {
        let head = "legend { '.' = floor; '#' = wall; '1'..'9' = heat }
            rules { move orthogonal; wall -> block; heat(h) -> cost = h }";
        let (value, usage) = pick(
            rng,
            &[
                ("wall", "«X¦count(X)¦last(X)¦last(X).col¦X == none»"),
                ("distances from top_left", "«X¦max(X)¦values(X)»"),
                ("routes from top_left to bottom_right", "«X.cost¦X.count¦count(X.cells)¦count(X.first.path)»"),
                ("regions of floor", "«X¦count(X)¦count(X[0])»"),
                ("last(states from top_left)", "«X¦X.cost¦X.at.row»"),
                ("boundary(heat)", "«X¦count(X)»"),
            ],
        );
        let query = vary(rng, usage);
        // Cells themselves can be printed only as the whole of a query.
        let (value, query) = match query.as_str() {
            "last(X)" | "values(X)" => (query.replace('X', &format!("({value})")), "X".to_owned()),
            _ => (value.to_owned(), query),
        };
        let elsewhere = match rng.bool() {
            true => format!("let x = ({value}) with board = other\nquery {}", query.replace('X', "x")),
            false => format!("query {}", query.replace('X', &format!("(({value}) with board = other)"))),
        };
        let [own, other] = [(); 2].map(|()| boards::symbols(rng, "..", "#27", ""));
        [
            (format!("input {{ grid; other: grid }}\n{head}\n{elsewhere}"), format!("{own}\n{other}")),
            (format!("{head}\nquery {}", query.replace('X', &format!("({value})"))), other),
        ]
    });
}

/// The spelled-out puzzle has one walker, and keeps the others' cells in variables.
#[test]
fn walkers_that_move_together_are_a_loop_over_their_cells() {
    check(150, |rng| {
        let effect = pick(rng, &["n = (n + v) % 5", "n = (2 * n + v) % 5", "if v > n { n = v % 5 }"]);
        let (stops, cost) = (pick(rng, &["next in wall", "next in wall or gem[next] == n"]), pick(rng, &["2", "0.25"]));
        let head = "legend { '.' = floor; '#' = wall; '@' = robot; '1'..'9' = gem }";
        let query = "query sort({(s.n, s.cost) for s in states FROM})";
        let together = format!(
            "{head}\nrules {{ var n: 0..4 = 0; move all west -> require next != none
              step if {stops} -> halt
              gem(v) -> {effect}, cost += {cost} }}\n{}",
            query.replace("FROM", "from each robot")
        );
        let looped = format!(
            "{head}\nrules {{ var n: 0..4 = 0; var spots = [c for c in robot]; var moved = [top_left][1..0]
              move west
              step -> {{
                for c in spots {{
                  require c + west != none
                  let v = gem[c + west]
                  if {} {{ moved += [c] }} else {{ moved += [c + west]; if v != none {{ {effect}; cost += {cost} }} }}
                }}
                spots = sort(moved); moved = moved[1..0]
              }} }}\n{}",
            stops.replace("next", "(c + west)"),
            query.replace("FROM", "")
        );
        let input =
            boards::symbols(rng, "..", "#3457", "@@").lines().map(|row| format!("#{row}\n")).collect::<String>();
        [(together, input.clone()), (looped, input)]
    });
}
