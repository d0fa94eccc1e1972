//! Informed search, greedy search and symmetry reduction against the reference engine.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;

use super::plans::{check, rules};
use super::{boards, compile, pick, run, seeds, vary};
use crate::Puzzle;
use crate::base::diagnostic::{Code, Diagnostic, Source};
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::solve::{Engine, Options};

pub fn with_boxes(rng: &mut Rng) -> String {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦orthogonal¦king» -> cost = «1¦1¦0¦2»",
        "wall -> block",
        "«box -> require beyond not in wall | box, remove box, put box at beyond«¦, cost += 1¦, cost = 0»¦\
          box -> require beyond not in wall | box, remove box, put box at beyond¦\
          box -> { require beyond not in wall | box; remove box; if beyond not in «goal¦odd» { put box at beyond } }¦\
          box -> { require beyond not in wall | box; remove box; put box at last(ray(next, dir, wall | box)) }¦\
          box -> { let end = first(c for c in ray(next, dir) if c not in box); require end not in wall; remove box; put box at end }¦\
          box -> block; step if here - dir in box -> { choose pulls in {0, 1}; if pulls == 1 { remove box at here - dir; put box at here } }»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> slide",
        "odd -> cost += 3",
        "odd -> require beyond in box",
        "leave odd -> put box",
        "odd -> remove box at beyond",
        "odd -> remove odd, put box at top_left",
        "odd -> require count(box) == 2",
        "odd -> jump to (goal - box)",
        "odd -> lamp = not lamp; box -> require not lamp",
        "odd -> arrive before 6",
    ];
    let rules = rules(rng, USUAL, NEAR_MISSES).replacen('{', "{ var lamp = false\n", 1);
    let template = "legend { '.' = floor; '#' = wall; '@' = player; '$' = box; 'g' = goal; '*' = box, goal; 'o' = odd }
        «¦¦¦¦board wraps»
        query shortest from player «¦¦¦to border» until «box <= goal¦box <= goal¦goal <= box¦box == goal¦count(box) == 0¦\
            count(box & goal) >= 1¦all(b in goal for b in box)¦here + east in box & goal¦count(box - goal) == 1»";
    vary(rng, &format!("{template}\n{rules}"))
}

pub fn room(rng: &mut Rng) -> String {
    let (rows, cols) = (rng.usize(3..=4), rng.usize(3..=4));
    let mut cells = vec!['.'; rows * cols];
    for symbol in ["$g@", "$$gg@", "#o$$gg@", "o$*g@"][rng.usize(..4)].chars() {
        cells[rng.usize(..rows * cols)] = symbol;
    }
    cells.chunks(cols).map(|row| row.iter().collect::<String>() + "\n").collect()
}

#[test]
fn informed_search_agrees_on_boxes() {
    check("informed search", 200, with_boxes, room);
}

/// Most of these levels cannot be won. The routes that it finds are replayed in `routes.rs`.
#[test]
fn greedy_search_agrees_on_boxes() {
    let asking_for_any = |rng: &mut Rng| {
        let wording = vary(rng, "«query winnable¦let best = shortest»");
        let text = with_boxes(rng).replace("query shortest", &wording);
        if wording.starts_with("let") { text + "\nquery best == none" } else { text }
    };
    check("greedy search", 150, asking_for_any, room);
}

/// Loops that push chains or let boxes fall, and walkers that move together or in turn.
pub fn with_loops(rng: &mut Rng) -> String {
    const USUAL: &[&str] = &[
        "move «orthogonal¦orthogonal¦all orthogonal¦{east, west, north}»",
        "wall -> «block¦halt»",
        "box -> { «at_ = next; while at_ in box { at_ = at_ + dir }; require at_ != none and at_ not in wall; remove box; put box at at_; at_ = top_left¦\
            let row = ray(here, dir, cells - box); require last(row) + dir in cells - wall; for c in reverse(row) { remove box at c; put box at c + dir }¦\
            require beyond in cells - wall - box; remove box; at_ = beyond; while at_ + south in cells - wall - box { at_ = at_ + south }; put box at at_; at_ = top_left¦\
            require beyond in cells - wall - box; shift box; shift box by south against wall¦shift box by dir against wall; halt» }",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> for c in box { if c + east in goal { remove box at c; put box at c + east } }",
        "odd -> trail = [next]; box -> require count(trail) == 0 or dir != west",
        "odd -> require time % 2 == 0",
        "odd -> for d in orthogonal { if next + d in box { cost += 1 } }",
        "odd -> slide",
        "odd -> arrive before 6",
        "odd -> wait until 3",
        "odd -> require 6 / count(box & goal) > 0",
    ];
    let rules = rules(rng, USUAL, NEAR_MISSES).replacen(
        '{',
        "{ var at_ = top_left; var trail = [c for c in goal if false]\n",
        1,
    );
    let template = "legend { '.' = floor; '#' = wall; '@' = player; '$' = box; 'g' = goal; '*' = box, goal; 'o' = odd }
        query shortest from «player¦each (player | odd)» «¦¦to border» until «box <= goal¦count(box & goal) >= 1¦count(box - border) == 0¦\
            count(box & walkers + east) > 0»";
    let text = vary(rng, &format!("{template}\n{rules}"));
    if text.contains("move all") { text.replace("from player", "from each player") } else { text }
}

#[test]
fn informed_search_agrees_on_loops_and_teams() {
    check("informed search", 120, with_loops, room);
}

/// Pieces that grow, merge and are used up, with goals that read whole layers.
fn with_changing_pieces(rng: &mut Rng) -> String {
    const USUAL: &[&str] = &[
        "move orthogonal",
        "ball(n) -> { require beyond != none; \
            «require beyond not in ball or n < ball[beyond]¦require beyond not in ball¦require n + (ball[beyond] otherwise 0) <= 3»; \
            put ball(min(«3¦4», n + int(beyond in snow) + (ball[beyond] otherwise 0))) at beyond; «remove snow at beyond;¦remove snow at beyond;¦» remove ball }",
        "«leave snow -> remove snow¦leave snow -> remove snow, put ball(1)¦snow -> cost += 1, remove snow¦step if false -> remove snow»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> put snow at here",
        "odd -> remove ball at beyond",
        "odd -> cost = 0",
        "odd -> arrive before 7",
        "odd -> wait until 2",
        "leave odd -> put ball(3)",
        "move to odd",
    ];
    let rules = rules(rng, USUAL, NEAR_MISSES);
    let template = "legend { '.' = floor; '#' = snow; '@' = player; '$' = ball(1); 'g' = ball(2); '*' = ball(1), snow; 'o' = odd }
        query shortest from player «¦¦to border» until «ball == ball(3)¦count(snow) == 0¦count(ball(1)) == 0 and count(ball) == 2¦\
            count(ball & snow) == 0 and count(ball(2)) == 0¦ball - border == ball(2) - snow¦snow <= ball | odd and here not in odd¦\
            count(ball(1) | snow) == 0 or count(ball) == 1¦odd <= ball(2) | ball(3) and sum(ball) % 2 == 0»";
    vary(rng, &format!("{template}\n{rules}"))
}

#[test]
fn informed_search_agrees_on_pieces_that_change() {
    let board = |rng: &mut Rng| room(rng).replacen('.', pick(rng, &["#", "#", "."]), 2);
    check("informed search", 120, with_changing_pieces, board);
}

/// A walker that falls, jumps and pays, under rules that cannot be grounded.
pub fn with_a_body(rng: &mut Rng) -> String {
    const USUAL: &[&str] = &[
        "move «{d for d in orthogonal if here != none}¦{d for d in king if here + d not in odd}¦to around(here, orthogonal)»",
        "«wall | body -> block¦step -> require next not in wall | body¦step if next in wall or next in box -> block¦wall -> require count(body) > 1»",
        "«step -> body += here¦leave box -> put body¦step -> { body += here; jump to last([next] + ray(next, south, wall | body)) }¦\
          step -> { let fall = ray(next, south, wall | box); body += here; if count(body) % 2 == 0 { jump to (last(fall) otherwise next) } }»",
    ];
    const NEAR_MISSES: &[&str] = &[
        "odd -> cost = «0¦3¦count(body)¦5 - count(body & border) % 5¦if here in body then 0 else 2»",
        "odd if count(body) > 1 -> cost = 0",
        "odd -> cost += «2¦count(body)»",
        "odd -> { cost = count(body) % 3 - 3; cost += 3 }",
        "odd -> for c in body { cost = 0 }",
        "odd -> jump to «goal¦goal - body¦first(c for c in ray(next, dir) if c not in body)¦body¦if here in body then top_left else beyond»",
        "odd if count(body) == 2 -> jump to box",
        "odd -> { choose c in box | goal; jump to c }",
        "odd -> { let (a, b) = (next, count(body)); if b > 1 { jump to a + east } }",
        "odd -> if count(body) > 2 { block }",
        "odd -> require not (beyond in wall | body)",
        "odd -> { dir = east; require dir == east }",
        "odd -> slide",
        "odd -> halt",
        "move stay -> jump to box",
    ];
    let rules = rules(rng, USUAL, NEAR_MISSES);
    let template = "legend { '.' = floor; '#' = wall; '@' = player; '$' = box; 'g' = goal; '*' = box, goal; 'o' = odd }
        let body = {c for c in wall if false}
        «¦¦¦board wraps»
        query shortest from «player¦player¦(player | odd)» to «goal¦bottom_right¦first(goal)» «¦¦until count(body) >= 3»";
    vary(rng, &format!("{template}\n{rules}"))
}

#[test]
fn the_walking_bound_agrees() {
    check("walking bound", 250, with_a_body, |rng| room(rng).replacen('.', pick(rng, &["o", "#"]), 1));
}

fn with_tiles(rng: &mut Rng) -> String {
    let template = "legend { 0 = space; 1..5 = tile }
        rules {
          var gap = first(space)
          move orthogonal -> {
            let moved = gap - dir
            «¦¦cost = tile[moved] otherwise 1¦cost = abs(dir.row)¦require tile[moved] != 3 or dir.row == 0¦cost = count(tile(2))»
            put tile(«tile[moved]¦tile[moved]¦max(tile[moved], 2)») at gap
            remove tile at moved
            gap = moved
          }
        }
        query shortest until «gap == top_left and values(tile) == 1..5¦values(tile) == 1..5¦\
            1..4 == values(tile)¦values(tile) != [1, 2, 3, 5, 4] and gap == top_left¦values(tile) == 1..6¦tile[top_left] == 5¦\
            all(tile[c] == c.row * 3 + c.col for c in tile)¦tile(1) == {bottom_right} and tile[top_left] > 3¦sum(tile) == 0»";
    vary(rng, template)
}

fn tiles(rng: &mut Rng) -> String {
    let mut tiles = [0, 1, 2, 3, 4, [5, 5, 5, 2, 0][rng.usize(..5)]];
    rng.shuffle(&mut tiles);
    tiles.chunks(3).map(|row| format!("{} {} {}\n", row[0], row[1], row[2])).collect()
}

#[test]
fn informed_search_agrees_on_tiles() {
    check("informed search", 60, with_tiles, tiles);
}

/// Is short of memory after some questions.
struct Shrinking(AtomicUsize);

impl Monitor for Shrinking {
    fn is_short_of_memory(&self) -> bool {
        self.0.fetch_add(1, Relaxed) >= 2
    }
}

#[test]
fn iterative_deepening_agrees() {
    let mut deepened = 0;
    for mut rng in seeds(150) {
        let (text, input) =
            if rng.bool() { (with_boxes(&mut rng), room(&mut rng)) } else { (with_tiles(&mut rng), tiles(&mut rng)) };
        let (puzzle, monitor) = (compile(&text), Shrinking(AtomicUsize::new(0)));
        let (expected, _) = run(&puzzle, input.as_bytes(), Engine::Reference, 20);
        if expected.error.is_none() {
            let options = Options { threads: Some(1), ..Options::default() };
            let found =
                puzzle.collect(&puzzle.program, &Source::decode("input", input.clone().into()), options, &monitor);
            assert_eq!(found.output, expected.output, "{text}\n{input}");
            deepened += u32::from(monitor.0.into_inner() > 2);
        }
    }
    assert!(deepened > 20, "deepened {deepened} times");
}

#[test]
fn symmetry_reduction_agrees() {
    const NEAR_MISSES: &[&str] = &[
        "require id != 2 or dir != east",
        "require id != 2 or dir != east",
        "cost = 1 + id % 2",
        "cost = id + 1",
        "require dir != south or top_left not in initial(piece(id))",
        "require (piece[first(body) + north] otherwise 9) > id",
        "require piece[first(body) + north] != «id¦1»",
        "require piece[top_left] not in {1, 2}",
        "require sum(piece & border) != 4",
        "if id == 3 { remove piece at piece(1) }",
    ];
    let puzzle = |rng: &mut Rng| {
        let extra = rules(rng, &[], NEAR_MISSES).replace("rules {", "").replace("\n}", "");
        let template = format!(
            "legend {{ '.' = floor; 'A'..'D' = piece }}
            rules {{
              move orthogonal -> {{
                choose id in «0..3¦0..3¦0..2¦{{piece[c] for c in piece}}¦values(piece)¦values(piece & border)»
                let body = piece(id)
                require count(body) > 0 and body + dir != none and count((body + dir) & (piece - body)) == 0
                {extra}
                remove piece at body
                put piece(«id¦id¦id¦max(id, 1)») at body + dir
              }}
            }}
            query shortest until «piece[bottom_right] == 0¦piece[bottom_right] == 0 and top_left in piece(1)¦count(piece & border) == 0¦\
                piece[top_left] > piece[bottom_right]¦piece(0) == {{bottom_right}}»"
        );
        vary(rng, &template)
    };
    let board = |rng: &mut Rng| match rng.usize(..4) {
        0 => boards::symbols(rng, ".", "", "ABC"),
        layout => ["AB\nC.\n..\n", "AB.\nCD.\n", "A.B\nA.C\n"][layout - 1].to_owned(),
    };
    check("symmetry reduction", 120, puzzle, board);
}

/// Reaches a limit after some polls, and says so when fewer than the second number are left.
struct Expiring(AtomicUsize, usize);

impl Monitor for Expiring {
    fn poll(&self) -> Result<()> {
        match self.0.fetch_sub(1, Relaxed) {
            1..1_000_000 => Ok(()),
            _ => Err(Diagnostic::new(Code::TimeLimit, "the time is up").into()),
        }
    }

    fn is_near_a_limit(&self) -> bool {
        self.0.load(Relaxed) < self.1
    }
}

#[test]
fn a_search_that_meets_a_limit_gives_a_bound_and_a_route_with_the_least_cost_between_them() {
    let text = "legend { '-' = floor; '@' = player; '$' = box; '.' = goal }
        rules { move orthogonal; box -> require beyond not in box, shift box }
        query shortest from player until box <= goal";
    let (puzzle, level) = (Puzzle::compile("p", text).unwrap(), "@------\n-$-$-$-\n--$-$--\n-.-.-.-\n-.-.---\n");
    let (least, mut routes) = (puzzle.solve("input", level).output.trim().parse::<i64>().unwrap(), 0);
    for polls in [20, 60, 120, 200, 300, 450] {
        let (input, options) =
            (Source::decode("input", level.into()), Options { threads: Some(1), ..Options::default() });
        let Some(error) = puzzle.collect(&puzzle.program, &input, options, &Expiring(polls.into(), polls / 4)).error
        else {
            continue;
        };
        let line = error.hint().unwrap().lines().next().unwrap();
        let numbers = Vec::from_iter(line.split([' ', ',', ':']).filter_map(|word| word.parse::<i64>().ok()));
        assert!((1..=least).contains(&numbers[0]), "{line}");
        if let Some((_, moves)) = line.split_once(": ") {
            let verdict = puzzle.on("input", level).replay(moves).unwrap();
            assert!(numbers[1] >= least && verdict.contains(&format!("cost of {}: the goal", numbers[1])), "{line}");
            routes += 1;
        }
    }
    assert!(routes > 0);
}
