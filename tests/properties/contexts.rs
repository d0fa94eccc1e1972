//! Compiled code against the tree walker, on formulas that are made to meet the forms of `none`, clipped layers and errors,
//! and in each place where a formula can stand.

use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;

use super::{boards, compile, run_tuned, seeds, tunings, vary};
use crate::base::diagnostic::Source;
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::base::tuning::Tuning;
use crate::solve::{Engine, Options};

const HEAD: &str = "legend { 0..3 = floor; 4..6 = heat }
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
        "«0¦1¦2¦-3¦k¦k¦c.row¦heat[c]¦heat[c]¦70¦3000000000¦big»",
        "«($int «+¦+¦-¦-¦*¦/¦%» $int)¦(-$int)¦abs($int)¦«min¦max»($int, $int)¦($int otherwise $int)¦(if $bool then $int else $int)¦\
        count(«$layer¦$list¦$set»)¦heat[$cell]¦$list[$int]¦«sum¦min¦max¦first¦last¦count»($int for «c in $layer¦k in $list¦k in $set»«¦ if $bool»)¦\
        «min¦max»(($int, c) for c in $layer)[0]¦$cell.col¦depth($cell)¦path($cell, «west¦north¦above_way», «true¦$bool», «1¦k»)¦int($bool)¦(let k = $int then $int)»",
    ),
    (
        "$bool",
        "«true¦c in heat¦k > 1¦c.col == 0»",
        "«($int «<¦<=¦==¦!=¦>» $int)¦($cell «in¦not in» $layer)¦($bool «and¦or» $bool)¦(not $bool)¦($layer «<=¦==» $layer)¦($layer == none)¦\
        ($int in «$list¦$set¦1..4»)¦«any¦all»($bool for c in $layer)¦(count($layer «&¦-» $layer) == 0)¦[true, false][$int]¦($set «<=¦==» $set)»",
    ),
    (
        "$cell",
        "«c¦c¦top_left¦bottom_right»",
        "«($cell + «east¦north¦stay¦offset(1, -2)¦k * south»)¦first($layer)¦above[$cell]¦cell($int % 3, 1)¦($cell otherwise c)»",
    ),
    (
        "$layer",
        "«cells¦cells¦heat¦floor¦border»",
        "«($layer «|¦&¦-» $layer)¦($layer + «east¦south¦2 * west¦offset(1, 2)¦3 * north»)¦around(«$cell¦$layer», «orthogonal¦knight»)¦\
        {$cell for c in $layer«¦ if $bool»}¦{$cell, $cell}¦heat($int)¦{c for c in ray($cell, east«¦, $layer»)}»",
    ),
    (
        "$list",
        "«[1, 2, 3]¦[k, 5]¦values(heat)»",
        "«($list + «$list¦[$int]»)¦([$int] + $list)¦$list[«0¦1¦k»..$int]¦take($list, $int)¦[$int for c in $layer]¦pairs($list)¦\
        values({$cell: $int for c in $layer})»",
    ),
    ("$set", "«{1, 2}¦{k}¦{0, 63, 64}»", "«($set «|¦&¦-» $set)¦{$int, $int}¦{$int for c in $layer}»"),
];

/// An int formula that reads the cell `c` and the int `k`.
fn formula(rng: &mut Rng) -> String {
    let (mut text, mut branches) = ("$int".to_owned(), rng.usize(2..12));
    loop {
        let found = GRAMMAR.iter().flat_map(|rule| text.match_indices(rule.0).map(move |(at, _)| (at, rule)));
        let Some((at, (name, leaves, others))) = rng.choice(found.collect::<Vec<_>>()) else { return text };
        text.replace_range(at..at + name.len(), &vary(rng, if branches > 0 { others } else { leaves }));
        branches = branches.saturating_sub(1);
    }
}

/// Each prints the list `ITEMS`, which reads the int `k`, for `k` = 2.
const CONTEXTS: [&str; 6] = [
    "query let k = 2 then ITEMS",
    "query last(repeat (k, xs) = (2, [0]) while k == 2 then (3, ITEMS))[1]",
    "rules { var k: 2..3 = 2; var xs = [0]; move stay -> { require k == 2; xs = ITEMS; k = 3 } }\nquery last(run).xs",
    "rules { var k: 2..3 = 2; var xs = [0]; move stay -> { require k == 2; xs = ITEMS; k = 3 } }\nquery last(states).xs",
    "let down(k) = if k > 2 then down(k - 1) else ITEMS\nquery down(4)",
    "let k = 0\nlet items = ITEMS\nquery items with k = 2",
];

#[test]
fn a_formula_has_one_answer_and_one_first_error_wherever_it_stands() {
    let (mut answers, mut errors) = (0, 0);
    for mut rng in seeds(500) {
        let (formula, shape) = (formula(&mut rng), vary(&mut rng, "«¦¦board wraps¦board outside»"));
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
            for tuning in [tunings::SMALL, Tuning::SHIPPED] {
                assert_eq!(outcome(Engine::Auto, tuning), *expected, "{text}\n{board}");
            }
        }
        *if first.is_some_and(|(_, error)| error.is_some()) { &mut errors } else { &mut answers } += 1;
    }
    assert!(answers > 200 && errors > 30, "{answers} answers and {errors} errors");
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
        assert!(least > 2 && most <= least + least / 2 + 1, "{items}: {work:?}");
    }
}
