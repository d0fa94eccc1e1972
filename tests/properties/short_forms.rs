//! The checker writes many constructs as others, and all three engines then run what it wrote. So each of those is compared
//! here with a long form that is written by hand, and that uses none of them.

use fastrand::Rng;

use super::{agree, boards, compile, run, seeds, vary};
use crate::solve::Engine;

const HEAD: &str = "legend {
      '.' | '%' = floor; '#' = wall; '@' = start; 'x' = exit; 'b' = box
      '0'..'2' = heat; '>' = slope(east); 'v' = slope(south)
    }
    let xs = [heat[c] otherwise c.col % 3 for c in cells]
    let rows_now = draw()
    let side = min(rows, cols)
    let square = bounds({top_left, cell(side - 1, side - 1)})";

/// The template has `⟨short form⟩⟨long form⟩` wherever the two files differ. `$name=«…»;` picks one option for all uses of
/// `$name` after it. Asserts that both files give the same, and if `has_same_plans` that they get the same plans.
fn check(puzzles: u64, has_same_plans: bool, template: &str) {
    let mut compared = 0;
    for mut rng in seeds(puzzles) {
        let both = format!("{HEAD}\n{}", with_names_filled_in(&mut rng, template));
        let [short, long] = [0, 1].map(|form| one_form(&both, form));
        let puzzles = [&short, &long].map(|text| compile(text));
        for _ in 0..3 {
            let input = boards::symbols(&mut rng, "..", "#b012>v%", "x@");
            let [(own, own_plans), (expected, plans)] =
                puzzles.each_ref().map(|it| run(it, input.as_bytes(), Engine::Auto, 20));
            if expected.error.is_some() || own.error.as_ref().is_some_and(|error| error.code() == "time-limit") {
                continue;
            }
            let error = own.error.map(|error| error.message().to_owned());
            assert_eq!((own.output, error), (expected.output, None), "{short}\n{input}");
            assert!(!has_same_plans || own_plans == plans, "{own_plans:?} and not {plans:?} for\n{short}\n{input}");
            agree(&puzzles[0], &short, &input);
            compared += 1;
        }
    }
    assert!(compared > 2 * puzzles, "only {compared} runs could be compared");
}

fn with_names_filled_in(rng: &mut Rng, template: &str) -> String {
    // A raw string keeps the backslashes that join its lines.
    let mut text = vary(rng, &template.split("\\\n").map(str::trim_start).collect::<String>());
    while let Some((before, rest)) = text.split_once('$') {
        let (name, rest) = rest.split_once('=').unwrap();
        let (value, rest) = rest.split_once(';').unwrap();
        text = before.to_owned() + &rest.replace(&format!("${name}"), value);
    }
    text
}

fn one_form(both: &str, form: usize) -> String {
    let pieces = both.split(['⟨', '⟩']).enumerate();
    pieces.filter(|(index, _)| index % 2 == 0 || index % 4 == 1 + 2 * form).map(|(_, piece)| piece).collect()
}

#[test]
fn a_shift_is_a_remove_and_a_put() {
    check(
        300,
        false,
        "$way=«dir¦south¦left(dir)¦2 * dir»;$one=«next¦here¦beyond¦first(heat)»;$many=«cells¦around(next, king)¦heat(1)¦(box | heat(2))»;
        $stop=«wall¦(wall | exit)¦slope»;
        rules {
          move {east, south} -> «\
            ⟨shift box | heat at $one by $way⟩⟨let c = $one, let v = heat[c], \
              if c in box { remove box at c, put box at c + $way }, if v != none { remove heat at c, put heat(v) at c + $way }⟩¦\
            ⟨shift slope at $one to first(exit)⟩⟨let c = $one, let d = slope[c], if d != none { remove slope at c, put slope(d) at first(exit) }⟩¦\
            ⟨shift box | heat at $many by $way⟩⟨let p = $many, let boxes = [c for c in box if c in p], let heats = [(c, heat[c]) for c in heat if c in p], \
              for c in boxes { remove box at c }, for (c, _) in heats { remove heat at c }, \
              for c in boxes { put box at c + $way }, for (c, v) in heats { put heat(v) at c + $way }⟩¦\
            ⟨shift heat at heat(1) by $way⟩⟨let p = [c for c in heat if heat[c] == 1], for c in p { remove heat at c }, for c in p { put heat(1) at c + $way }⟩¦\
            ⟨shift box | heat at cells by $way against $stop⟩⟨while any(c + $way in cells - $stop - box - heat for c in box | heat) { \
              let c = first(e for e in box | heat if e + $way in cells - $stop - box - heat), let v = heat[c], \
              if c in box { remove box at c, put box at c + $way }, remove heat at c, put heat(v) at c + $way }⟩»
        }
        query [(s, values(s.heat)) for s in states from start using seen]
        query [(s.at, s.cost) for s in states from start]
        query shortest from start until «box & exit != {}¦heat[here] == 1¦sum(c.col * heat[c] for c in heat) % 3 == 1¦slope[first(exit)] == east»
        rules seen { move east -> ⟨shift heat, shift box⟩⟨if next in heat { let v = heat[next], remove heat, put heat(v) at beyond }, if next in box { remove box, put box at beyond }⟩ }",
    );
}

#[test]
fn short_forms_of_rules_get_the_plans_of_the_long_ones() {
    check(
        150,
        true,
        "«⟨rules wade(limit) {⟩⟨let limit = 0; rules wade {⟩ move orthogonal; wall -> block; heat(v) -> require v <= limit }
          query «[(shortest from start to exit using wade⟨(k)⟩⟨ with limit = k⟩) != none for k in 0..2]¦count(reachable from start using wade⟨(1)⟩⟨ with limit = 1⟩)»¦\
        ⟨rules dry(water, fare) {⟩⟨let water = wall - wall; let fare = 0; rules dry {⟩ move orthogonal; water -> block; box -> cost = fare }
          query [shortest from start to exit using dry⟨(wall - w, 2)⟩⟨ with water = wall - w with fare = 2⟩ for w in wall]¦\
        rules { move orthogonal; wall -> block; box -> require beyond not in wall | box, ⟨shift box⟩⟨remove box, put box at beyond⟩ }
          query shortest from start until exit <= box¦\
        rules { var keys = {}; ⟨action collect(k) { keys += k }⟩⟨⟩
            move orthogonal; heat(k) -> ⟨collect(k)⟩⟨keys += k⟩; wall -> require 1 in keys }
          query «reachable from start¦shortest from start to exit»¦\
        ⟨enum mood = calm | wild⟩⟨let (calm, wild) = (0, 1)⟩
          rules { var state⟨⟩⟨: 0..1⟩ = calm; move orthogonal; box -> state = wild; wall -> require state == wild }
          query shortest from start to exit¦\
        rules { move orthogonal; wall -> block }
          query ⟨fold on = start then on | around(on, orthogonal) - wall⟩⟨last(repeat on = start then on | around(on, orthogonal) - wall)⟩
          query shortest from start to exit»",
    );
}

/// The long form is a recurrence that gives the text which the calls must have written.
#[test]
fn an_action_that_calls_itself_keeps_the_order_of_its_calls() {
    check(
        200,
        false,
        r#"$test=«k > 0¦k > 0 and c not in wall¦k > 1»;$ways=«[east, south]¦{west, south}¦[stay]¦take([east, north, south], k)»;
        let traced(c, k) = "<" + (if $test then
          join([traced(c + d, k - 1) + "{k}" for d in $ways], "") + "|" + traced(c, k - 2) + "{c.col otherwise 9}" else "") + ">"
        rules {
          var log = ""
          var open = 0
          ⟨action visit(c, k) {
            log += "<"
            if $test {
              «for d in $ways { «visit¦relay»(c + d, k - 1), log += k }¦\
               let ds = [d for d in $ways], let outer = open, open = 0, \
                 while open < count(ds) { let i = open, visit(c + ds[i], k - 1), log += k, open = i + 1 }, open = outer»
              log += "|", «visit¦relay»(c, k - 2), log += c.col otherwise 9
            }
            log += ">"
          }
          action relay(c, k) { «visit(c, k)¦waste(c, k, 2)» }
          action waste(c, k, times) { if times > 0 { waste(c, k, times - 1) } else { visit(c, k) } }⟩⟨⟩
          move east -> ⟨visit(here, 3)⟩⟨log += traced(here, 3)⟩, «require true¦require count(log) % 5 > 0»
        }
        query last(run from top_left).log"#,
    );
}

#[test]
fn formulas_mean_their_long_forms() {
    check(
        500,
        false,
        r#"$key=«heat[c] otherwise 1¦(c.col % 2, -c.row)¦c in wall¦heat[c]¦"{c.col % 3}"»;$items=«cells¦reverse(cells)¦heat¦[c for c in cells for _ in 1..9]»;
        $index=«0¦1¦count(xs) - 1»;$n=«1¦2¦3»;
        query «\
          ⟨min(c for c in $items by $key)⟩⟨let least = min($key for c in $items) then first(c for c in $items if ($key) == least)⟩¦\
          ⟨[max(c for c in $items if c != e by $key) for e in cells]⟩\
            ⟨[let most = max($key for c in $items if c != e) then first(c for c in $items if c != e and ($key) == most) for e in cells]⟩¦\
          ⟨sort(c for c in $items by $key)⟩⟨let items = [c for c in $items] then [t[2] for t in sort(($key, i, c) for (i, c) in zip(0..9999, items))]⟩¦\
          ⟨group(c for c in $items by $key)⟩⟨[(k, [c for c in $items if ($key) == k]) for k in {$key for c in $items}]⟩¦\
          ⟨[index(xs, v) for v in 0..3]⟩⟨[first(i for i in 0..count(xs) - 1 if xs[i] == v) for v in 0..3]⟩¦\
          ⟨enumerate(xs)⟩⟨[(i, xs[i]) for i in 0..count(xs) - 1]⟩¦\
          ⟨max(known(heat[c] for c in cells))⟩⟨max(heat[c] for c in heat)⟩¦\
          ⟨[past(c, east, box | wall) for c in cells]⟩⟨[(last(ray(c, east, cells - box - wall)) otherwise c) + east for c in cells]⟩¦\
          ⟨(xs with [$index % count(xs)] += 5, xs)⟩⟨([xs[i] + (if i == $index % count(xs) then 5 else 0) for i in 0..count(xs) - 1], xs)⟩¦\
          ⟨fold m = {} for v in xs then m with [v] += 1⟩⟨tally(xs)⟩¦\
          ⟨values(fold h = heat for c in box then h with [c] = 7)⟩⟨[if c in box then 7 else heat[c] for c in box | heat]⟩¦\
          ⟨fold ys = [0, 0, 0] for v in xs then ys with [v] += 1⟩⟨[count(v for v in xs if v == k) for k in 0..2]⟩¦\
          ⟨permutations(take(xs, 4), 2)⟩⟨let ys = take(xs, 4) then [[ys[i], ys[j]] for i in 0..count(ys) - 1 for j in 0..count(ys) - 1 if i != j]⟩¦\
          ⟨choices(take(xs, 3), 2)⟩⟨[[a, b] for a in take(xs, 3) for b in take(xs, 3)]⟩¦\
          ⟨right(rows_now)⟩⟨[join([symbol(cell(rows - 1 - r, c)) for r in 0..rows - 1], "") for c in 0..cols - 1]⟩¦\
          ⟨mirror(rows_now)⟩⟨[join(reverse(row), "") for row in rows_now]⟩¦\
          ⟨left(box, square)⟩⟨{if c in square then cell(side - 1 - c.col, c.row) else c for c in box}⟩¦\
          ⟨let s = right(slope & square, square) then [(c, s[c]) for c in s]⟩⟨sort((cell(c.col, side - 1 - c.row), right(slope[c])) for c in slope & square)⟩¦\
          ⟨flip(wall, blocks(cells, 2, $n))⟩⟨{c + (if c.row % 2 == 1 then north else south) otherwise c for c in wall}⟩¦\
          ⟨{shape for shape in symmetries({c - top_left for c in box})}⟩\
            ⟨{{if swaps then offset(a * c.col, b * c.row) else offset(a * c.row, b * c.col) for c in box} for a in [1, -1] for b in [1, -1] for swaps in [true, false]}⟩¦\
          ⟨stitch(blocks(rows_now, $n, 2))⟩⟨rows_now⟩¦\
          ⟨matrix(heat, -1)⟩⟨[[heat[cell(r, c)] otherwise -1 for c in 0..cols - 1] for r in 0..rows - 1]⟩¦\
          ⟨sum(slope)⟩⟨offset(count(slope(south)), count(slope(east)))⟩¦\
          ⟨[(c.col & c.row, c.col | c.row, xor(c.col, c.row), c.col << $n, c.row - 3 >> 1) for c in cells]⟩\
            ⟨[let both = sum(w for w in [1, 2, 4, 8] if c.col / w % 2 + c.row / w % 2 == 2) \
              then (both, c.col + c.row - both, c.col + c.row - 2 * both, c.col * pow(2, $n), (c.row - 3) / 2) for c in cells]⟩¦\
          ⟨[(int(digits(7 * v + rows, $n + 1), $n + 1), pow(v - 1, cols, $n + 4), char(code('a') + v)) for v in xs]⟩\
            ⟨[(7 * v + rows, pow(v - 1, cols) % ($n + 4), "abc"[v]) for v in xs]⟩¦\
          ⟨[[c, c + east] + south & wall == {} for c in cells]⟩⟨[c + south not in wall and c + southeast not in wall for c in cells]⟩¦\
          ⟨[let pair = [c, c + east] then pair <= cells - wall for c in cells]⟩⟨[c not in wall and c + east in cells - wall for c in cells]⟩»"#,
    );
}
