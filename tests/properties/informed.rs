//! Informed search, greedy search and symmetry reduction against the reference engine.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;

use super::plans::{check, rules};
use super::{boards, compile, run, seeds, vary};
use crate::base::diagnostic::Source;
use crate::base::meter::Monitor;
use crate::solve::{Engine, Options};

fn with_boxes(rng: &mut Rng) -> String {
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

fn room(rng: &mut Rng) -> String {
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
