//! Compiled code against the tree walker, on formulas that are made to meet the forms of `none`, clipped layers and errors,
//! and in each place where a formula can stand.

use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;

use super::{agree, boards, compile, pick, run_tuned, seeds, tunings, vary};
use crate::base::diagnostic::Source;
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::base::tuning::Tuning;
use crate::solve::{Engine, Options};

const HEAD: &str = "legend { 0..3 = floor; 4..6 = heat }
    let low = floor
    let big = 9223372036854775807
    let depth(c) = if c == none or c in heat then 0 else 1 + depth(c + west) + depth(c + north) % 3 + c.col
    let path(c, d, flip, k) = if c == none then k else
        (if flip then c.row else d.col) + max(path(c + e, e, not flip, k) for e in {d, if flip then north else west})
    let pairs(xs) = if count(xs) < 2 then xs else [xs[0] - xs[1]] + pairs(xs[2..9])
    let above_way = if rows > 2 then north else west
    let above = {c: c + north for c in cells if c.col != 1}";

/// Each `$name` stands for one of its options. Past a certain size, it stands for one of its leaves.
const GRAMMAR: &[(&str, &str, &str)] = &[
    (
        "$int",
        "«0¦1¦2¦-3¦k¦k¦c.row¦heat[c]¦heat[c]¦(-heat[c])¦70¦3000000000¦big»",
        "««($int «+¦+¦-¦-¦*¦/¦%» $int)¦(-$int)¦«abs¦sign¦int»($int)¦«min¦max»($int, $int«¦, $int»)¦($int otherwise $int)¦\
        (if $bool then $int else $int)¦int($bool)¦(let k = $int then $int)¦gcd($int, $int)»¦\
        «count(«$layer¦$layer¦$list¦$set¦$cells¦$cells¦$pairs¦$text¦$ways»)¦«sum¦min¦max»(«$list¦$set¦$valued»)¦«first¦last»(«$list¦$set»)»¦\
        «$valued[$cell]¦$list[$int]¦$cell.«row¦col»¦$way.«row¦col»¦$pair[0]¦manhattan($cell, $cell)¦int($real)¦$map[$int]»¦\
        «sum¦min¦max¦first¦last¦count¦product¦only»($int $loop)¦«sum¦min¦max¦first¦last¦count»($int $loop $loop)¦\
        «depth($cell)¦path($cell, «west¦north¦above_way», «true¦$bool», «1¦k»)¦(let (k, c) = $pair then $int)¦\
        last(repeat k = $int for c in «$layer¦$cells» then $int)»»",
    ),
    (
        "$action",
        "«remove heat at c¦put heat(k) at c¦put marks at c¦xs += [k]¦total += 1»",
        "«heat = $valued¦marks «=¦+=¦-=» «$layer¦$layer¦$cells¦$cell»¦put heat($int) at «$cell¦$layer»¦remove «heat¦marks» at «$cell¦$layer¦$cells¦{$cell}»¦put marks at $cell¦\
        xs = take($list, 4)¦xs = take(xs + [$int], 5)¦total = ($int otherwise 0) % 50¦require $bool¦$action; $action¦$action; $action¦\
        if $bool { $action } «¦else { $action }»¦for «c in $layer¦c in $cells¦k in take($list, 3)¦c in marks» { $action }¦\
        for old in [«heat¦marks¦(marks | heat)¦(heat - marks)»] { $action; xs = [count(old), count(old - heat)] }¦\
        for old in [xs] { $action; total = sum(x otherwise 1 for x in old) % 50 }¦for (k, c) in [($int, $cell)] { $action }»",
    ),
    (
        "$loop",
        "for «c in cells¦k in 0..2¦k in -1..4¦c in heat¦k in [k, 1]»",
        "«for c in «$layer¦$layer¦$cells¦$cells»¦for k in «$list¦$set»¦for (k, c) in $pairs¦for d in $ways let c = c + d¦\
        for t in $text let k = int(t)¦for part in combinations($layer, 2) let c = last(part)»«¦¦ if $bool¦ let k = $int»",
    ),
    (
        "$bool",
        "«true¦c in heat¦k > 1¦c.col == 0»",
        "««($int «<¦<=¦==¦!=¦>» $int)¦($real «<¦>=¦==» $real)¦($pair «<¦==» $pair)¦($text «<¦==¦in» $text)¦($cell «==¦!=¦<» $cell)¦($way == $way)»¦\
        «($cell «in¦not in» «$layer¦$layer¦$cells»)¦($int in «$list¦$set¦1..4»)¦($way in $ways)¦($pair in $pairs)»¦($bool «and¦or» $bool)¦(not $bool)¦\
        «($layer «<=¦==» $layer)¦($set «<=¦==» $set)¦($list «<¦==» $list)¦(count($layer «&¦-¦|» $layer) «==¦>» 0)»¦\
        («$layer¦$cells¦$list¦$set¦$pair¦$text¦$way» == none)¦«any¦all»($bool $loop)¦[true, false][$int]»",
    ),
    (
        "$cell",
        "«c¦c¦c¦(c + south)¦top_left¦bottom_right»",
        "«($cell «+¦+¦-» $way)¦«first¦last»(«$layer¦$cells»)¦above[$cell]¦cell(«$int % 3, 1¦$int, $int¦1, k¦k, c.col»)¦($cell otherwise c)¦$pair[1]¦$cells[$int]¦\
        (if $bool then $cell else $cell)¦«min¦max¦first»($cell $loop)»",
    ),
    (
        "$way",
        "«east¦north¦south¦west¦stay¦southeast¦offset(1, -2)»",
        "«($int * $way)¦(-$way)¦«left¦right»($way)¦($cell - $cell)¦($way + $way)¦[east, north][$int]¦first($ways)¦(if $bool then $way else $way)»",
    ),
    (
        "$ways",
        "«orthogonal¦knight¦{east, south}¦king»",
        "«{$way}¦{$way, $way, $way}¦($ways «|¦&¦-» $ways)¦{$way $loop}»",
    ),
    (
        "$layer",
        "«cells¦cells¦heat¦floor¦border¦(heat + north)¦(floor + east)¦{c, c + east}»",
        "«($layer «|¦&¦-» $layer)¦($layer «|¦&¦-» $layer)¦($layer + $way)¦($layer + north)¦around(«$cell¦$cell¦$layer», $ways)¦\
        {$cell $loop}¦{$cell«¦, $cell»}¦$valued«¦($int)»¦{c for c in $cells}¦bounds($layer)¦(if $bool then $layer else $layer)¦($layer «|¦-» $cell)»",
    ),
    (
        "$valued",
        "«heat¦heat¦low¦(heat + west)»",
        "«{$cell: $int $loop}¦($valued «&¦-» $layer)¦($valued | $valued)¦($valued + $way)¦tally($cells)»",
    ),
    (
        "$cells",
        "«[c, top_left]¦ray(c, east)¦ray(c, north, heat)¦ray(c, west, floor + south)»",
        "«ray($cell, $way«¦, $layer¦, $layer»)¦take(«$cells¦$cells¦$layer», $int)¦[$cell, $cell]¦($cells + $cells)¦[$cell $loop]¦reverse($cells)»",
    ),
    (
        "$list",
        "«[1, 2, 3]¦[k, 5]¦values(heat)¦(0..k)»",
        "«($list + «$list¦[$int]»)¦([$int] + $list)¦$list[«0¦1¦k»..$int]¦take($list, $int)¦[$int $loop]¦pairs($list)¦values(«$valued¦$map»)¦\
        [$int, $int]¦($int % 3..$int % 5)¦«sort¦reverse»(«$list¦$set»)¦(if $bool then $list else $list)¦(let xs = $list then xs + [count(xs)] + xs)»",
    ),
    ("$set", "«{1, 2}¦{k}¦{0, 63, 64}»", "«($set «|¦&¦-» $set)¦{$int«¦, $int¦, $int, $int»}¦{$int $loop}»"),
    ("$map", "{1: k, 2: 5}", "«{$int: $int $loop}¦tally($list)¦{$int: $int, $int: $int}»"),
    (
        "$pair",
        "«(k, c)¦(1, top_left)»",
        "«($int, $cell)¦«min¦max¦first¦last»($pair $loop)¦$pairs[$int]¦(if $bool then $pair else $pair)¦($pair otherwise $pair)»",
    ),
    (
        "$pairs",
        "[(k, c), (0, top_left)]",
        "«zip($list, «$cells¦$layer»)¦[$pair $loop]¦[$pair, $pair]¦($pairs + $pairs)¦sort($pairs)»",
    ),
    (
        "$real",
        "«0.5¦2.0¦1.5 * k»",
        "«($real «+¦-¦*¦/» «$real¦$int»)¦sqrt($int)¦«min¦max¦sum»($real $loop)¦(if $bool then $real else $int)»",
    ),
    (
        "$text",
        "«\"12\"¦\"4\"¦symbol(c)»",
        "«symbol($cell)¦$text[$int]¦\"{k}\"¦join($list, \"\")¦$text[1..$int]¦(if $bool then $text else $text)»",
    ),
];

/// A formula or an action that reads the cell `c` and the int `k`.
fn expand(rng: &mut Rng, start: &str) -> String {
    let (mut text, mut branches) = (start.to_owned(), rng.usize(2..12));
    loop {
        let Some((at, _)) = rng.choice(text.match_indices('$').collect::<Vec<_>>()) else { return text };
        let name = text[at + 1..].split(|it: char| !it.is_alphabetic()).next().unwrap();
        let (name, leaves, others) = GRAMMAR.iter().find(|rule| rule.0[1..] == *name).unwrap();
        text.replace_range(at..at + name.len(), &vary(rng, if branches > 0 { others } else { leaves }));
        branches = branches.saturating_sub(1);
    }
}

/// Each prints the list `ITEMS`, which reads the int `k`, for `k` = 2.
const CONTEXTS: [&str; 8] = [
    "query let k = 2 then ITEMS",
    "query last(repeat (k, xs) = (2, [0]) while k == 2 then (3, ITEMS))[1]",
    "rules { var k: 2..3 = 2; var xs = [0]; move stay -> { require k == 2; xs = ITEMS; k = 3 } }\nquery last(run).xs",
    "rules { var k: 2..3 = 2; var xs = [0]; move stay -> { require k == 2; xs = ITEMS; k = 3 } }\nquery last(states).xs",
    // In these two, the layers are a part of the state.
    "rules { var k: 2..3 = 2; var xs = [0]\nmove stay -> { require k == 2; xs = ITEMS; k = 3; remove floor at top_left; put heat(4) at top_left } }\nquery last(run).xs",
    "rules { var k: 2..3 = 2; var xs = [0]\nmove stay -> { require k == 2; xs = ITEMS; k = 3; remove floor at top_left; put heat(4) at top_left } }\nquery last(states).xs",
    "let down(k) = if k > 2 then down(k - 1) else ITEMS\nquery down(4)",
    "let k = 0\nlet items = ITEMS\nquery items with k = 2",
];

#[test]
fn a_formula_has_one_answer_and_one_first_error_wherever_it_stands() {
    let (mut answers, mut errors) = (0, 0);
    'seed: for mut rng in seeds(500) {
        let (formula, shape) = (expand(&mut rng, "$int"), vary(&mut rng, "«¦¦board wraps¦board outside»"));
        // The sign of a `none` does not print, so it is brought out by a comparison.
        let items =
            vary(&mut rng, "«[FORMULA for c in cells]¦[int(FORMULA < 0) for c in cells]»").replace("FORMULA", &formula);
        let (board, mut first) = (boards::of_numbers(&mut rng, &[0, 1, 2, 4, 5, 6]), None);
        for context in CONTEXTS {
            let text = format!("{HEAD}\n{shape}\n{}", context.replace("ITEMS", &items));
            let puzzle = compile(&text);
            let outcome = |engine: Engine, tuning: Tuning| {
                let (solution, _) = run_tuned(&puzzle, board.as_bytes(), engine, tuning, 100);
                (solution.output, solution.error.map(|error| (error.code().to_owned(), error.message().to_owned())))
            };
            let expected = first.get_or_insert_with(|| outcome(Engine::Reference, Tuning::SHIPPED));
            if expected.1.as_ref().is_some_and(|(code, _)| code == "time-limit") {
                continue 'seed;
            }
            for tuning in [tunings::SMALL, Tuning::SHIPPED] {
                assert_eq!(outcome(Engine::Auto, tuning), *expected, "{text}\n{board}");
            }
        }
        *if first.is_some_and(|(_, error)| error.is_some()) { &mut errors } else { &mut answers } += 1;
    }
    assert!(answers > 200 && errors > 30, "{answers} answers and {errors} errors");
}

/// Compiled rules change lists and layers in place, and keep formulas for as long as nothing that they read has changed.
#[test]
fn formulas_agree_between_changes_to_what_they_read() {
    let mut compared = 0;
    for mut rng in seeds(400) {
        let layer = pick(&mut rng, &["floor", "marks"]);
        let [before, after, again] =
            ["$action", "$action", "$int"].map(|start| expand(&mut rng, start).replace("floor", layer));
        let template = "HEAD\nlet marks = {c for c in floor - border}\nrules {\nvar steps: 0..2 = 0; var xs = [0]; var total: 0..999 = 0\n\
            MOVE -> { let c = next; let k = steps; xs = [AGAIN]; BEFORE; xs += [AGAIN]; AFTER; steps += 1; put heat(4) at c; remove marks at c }\n}\n\
            query [(s.xs, s.total, values(s.heat), s.marks) for s in STATES from top_left]";
        let (moves, states) = pick(&mut rng, &[("move {east, south}", "states"), ("move east", "run")]);
        let parts = [
            ("HEAD", HEAD),
            ("MOVE", moves),
            ("STATES", states),
            ("BEFORE", &before),
            ("AFTER", &after),
            ("AGAIN", &again),
        ];
        let text = parts.iter().fold(template.to_owned(), |text, (name, part)| text.replace(name, part));
        compared +=
            usize::from(agree(&compile(&text), &text, &boards::of_numbers(&mut rng, &[0, 1, 2, 4, 5, 6])).is_some());
    }
    assert!(compared > 200, "only {compared} runs could be compared");
}

/// Counts how often the limits are looked at, which is once for each fixed amount of work.
#[derive(Default)]
struct Polls(AtomicU64);

impl Monitor for Polls {
    fn poll(&self) -> Result<()> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}

#[test]
fn a_formula_takes_about_the_same_work_wherever_it_stands() {
    let board = Source::decode("input", format!("{}\n", "1 5 4 0 ".repeat(10)).repeat(40).into_bytes());
    for items in [
        "[sum((heat[c + east] otherwise j) * k for c in cells for i in 1..20) for j in 1..500]",
        "[count(last(repeat xs = [k] for i in 1..j then xs + [i])) for j in 1..700]",
        "[count(around(heat + j % 3 * east, king) - floor(k)) for j in 1..2000]",
    ] {
        let work = CONTEXTS.map(|context| {
            let (puzzle, polls) = (compile(&format!("{HEAD}\n{}", context.replace("ITEMS", items))), Polls::default());
            let program = crate::compile::program::Program { tuning: Tuning::SHIPPED, ..puzzle.program.clone() };
            let solution = puzzle.collect(&program, &board, Options { threads: Some(1), ..Options::default() }, &polls);
            assert!(solution.error.is_none(), "{items}");
            polls.0.into_inner()
        });
        let (least, most) = (*work.iter().min().unwrap(), *work.iter().max().unwrap());
        assert!(least > 2 && most <= 2 * least, "{items}: {work:?}");
    }
}
