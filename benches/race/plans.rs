//! For each plan, a problem on which it is timed against the same engine without it.

use fastrand::Rng;

use crate::boards::{scatter, text};
use crate::suites::{PRACTICE, Suite, WIDE};
use crate::workloads::{lights, open_corners, vault, wall_breaker};

type Maker = fn(&mut Rng) -> String;

pub enum Problem {
    /// The name of a row of the first race.
    Raced(&'static str),
    Row(&'static Suite, &'static str),
    /// A path below `puzzles/`, without the ending.
    Library(&'static str, Maker),
    /// A name, and the text of a puzzle.
    Own(&'static str, &'static str, Maker),
}

impl Problem {
    pub fn name(&self) -> &'static str {
        let (Self::Raced(name) | Self::Row(_, name) | Self::Library(name, _) | Self::Own(name, ..)) = self;
        name.rsplit('/').next().unwrap_or(name)
    }
}

pub const PLANS: &[(&str, Problem)] = &[
    ("open cells", Problem::Row(&PRACTICE[1], "boj-16973-rectangle")),
    ("linked regions", Problem::Raced("castle-large")),
    ("growing flood", Problem::Raced("keys-contest")),
    ("growing flood over a layer", Problem::Library("keys-and-state/lights-on", lights)),
    ("meeting tree", Problem::Raced("jailbreak-contest")),
    ("dominance", Problem::Raced("moonlight")),
    ("table search", Problem::Row(&WIDE, "boj-4485-black-rupees")),
    ("simple paths", Problem::Own("walls that stay broken", BROKEN_WALLS, wall_breaker)),
    ("tour", Problem::Row(&WIDE, "boj-4991-cleaning-robot")),
    ("landmarks", Problem::Library("keys-and-state/many-worlds", |rng| vault(rng, true))),
    ("delete relaxation", Problem::Row(&PRACTICE[0], "atcoder-abc348d-medicines")),
    ("resource dominance", Problem::Row(&PRACTICE[0], "codeforces-1063b-labyrinth")),
    ("symmetry reduction", Problem::Own("sliding blocks", BLOCKS, |_| "BAAC\nBAAC\nDEEF\nDGHF\nI..J\n".into())),
    ("walking bound", Problem::Own("a snake that falls", FALLING_TRAIL, |_| LEDGES.into())),
    ("informed search", Problem::Raced("sokoban")),
    ("greedy search", Problem::Own("any way to push eight boxes", ANY_PUSHES, |_| EIGHT_BOXES.into())),
    ("connected components", Problem::Row(&PRACTICE[0], "codeforces-598d-museum")),
    ("strong components", Problem::Row(&PRACTICE[0], "atcoder-abc351d-magnets")),
    ("backward search", Problem::Row(&PRACTICE[0], "leetcode-417-two-oceans")),
    ("bottleneck search", Problem::Row(&PRACTICE[1], "atcoder-abc363e-sinking-land")),
    ("bisection", Problem::Row(&PRACTICE[0], "leetcode-1970-last-day")),
    ("what-if by differences", Problem::Row(&WIDE, "boj-16946-room-behind-each-wall")),
    ("what-if on unread places", Problem::Library("what-if/guard-gallivant", patrol)),
    ("running fold", Problem::Row(&PRACTICE[1], "boj-16973-rectangle")),
    ("distance transform", Problem::Row(&PRACTICE[1], "boj-2917-wolf-hunter")),
    (
        "search on demand",
        Problem::Own("cells within ten steps", NEARBY, |rng| {
            text(&scatter(rng, 300, &[(b'.', 40), (b'#', 8), (b'h', 1)]))
        }),
    ),
    (
        "kept results",
        Problem::Own("sums of rows and columns", CROSSES, |rng| text(&scatter(rng, 200, &[(b'.', 1), (b'#', 1)]))),
    ),
    ("frontier", Problem::Row(&PRACTICE[0], "codeforces-1613e-crazy-robot")),
    (
        "new members",
        Problem::Own("cells that long jumps reach", JUMPS, |rng| {
            text(&scatter(rng, 500, &[(b'1', 3), (b'2', 2), (b'3', 1)]))
        }),
    ),
    ("kept orbits", Problem::Row(&PRACTICE[1], "boj-17143-fishing-king")),
    (
        "clock removal",
        Problem::Own("gates that open every other move", GATES, |rng| open_corners(rng, 1000, *b".#", 30)),
    ),
    ("swept rays", Problem::Row(&PRACTICE[0], "codeforces-877d-energy-drinks")),
];

const BROKEN_WALLS: &str = "input { h, w, k: int; grid h by w }
    legend { '0' = floor; '1' = wall }
    rules { var hammers: 0..k = k; move orthogonal; wall -> hammers -= 1, remove wall }
    query shortest from top_left to bottom_right";

const NEARBY: &str = "legend { '.' = floor; '#' = wall; 'h' = house }
    rules { move orthogonal; wall -> block }
    query max(let far = distances from h then count(c for c in far if far[c] <= 10) for h in house)";

const CROSSES: &str = "legend { '.' = floor; '#' = star }
    query max(count(x for x in star if x.row == c.row) + count(x for x in star if x.col == c.col) for c in floor)";

const JUMPS: &str = "legend { '1'..'3' = length }
    query count(last(repeat on = {top_left} then on | (cells & {c + length[c] * d for c in on for d in orthogonal})))";

const GATES: &str = "legend { '.' = floor; '#' = gate }
    rules { move orthogonal | stay; gate -> require time % 2 == 0 }
    query shortest from top_left to bottom_right";

const BLOCKS: &str = "legend { '.' = floor; 'A'..'Z' = piece }
    rules {
      move orthogonal -> {
        choose k in values(piece)
        let was = piece(k)
        require was + dir <= (cells - piece) | was
        remove piece at was, put piece(k) at was + dir
      }
    }
    query shortest until piece(0) == bounds({cell(3, 1), cell(4, 2)})";

fn patrol(rng: &mut Rng) -> String {
    let mut grid = scatter(rng, 130, &[(b'.', 96), (b'#', 4)]);
    grid[65][65] = b'^';
    text(&grid)
}

const ANY_PUSHES: &str = "legend { '-' = floor; '@' = player; '$' = box; '.' = goal }
    rules { move orthogonal; box -> require beyond not in box, shift box }
    query winnable from player until box <= goal";

const FALLING_TRAIL: &str = "legend { '.' = air; '#' = wall; '@' = head; 'E' = exit }
    let body = {c for c in wall if false}
    rules {
      var height: 0..3 = 0
      move {north, east, west}
      wall | body -> block
      step -> {
        height = if dir == north then height + 1 else 0
        require height != 2 or here.col != 0
        let fall = [next] + ray(next, south, wall | body | here)
        body = (body | here | fall) - last(fall)
        jump to last(fall)
      }
    }
    query shortest from head to exit";

const LEDGES: &str = "..................\n................E.\n...............###\n...........#......\n......#....#......\n.@....#....#......\n";

const EIGHT_BOXES: &str =
    "@---------\n-$-$-$-$--\n----------\n--$-$-$-$-\n----------\n--.-.-.-.-\n-.-.-.-.--\n----------\n";
