//! The inputs that are timed.

use std::collections::HashSet;
use std::iter::repeat_n;

use fastrand::Rng;

use crate::boards::{Grid, clear_corners, corridors, numbers, scatter, sprinkle, text};

pub struct Workload {
    pub name: &'static str,
    /// Below `puzzles/`, without the ending. Its last part is also the name of the baseline, if there is one.
    pub puzzle: &'static str,
    pub input: fn(&mut Rng) -> String,
}

const fn workload(name: &'static str, puzzle: &'static str, input: fn(&mut Rng) -> String) -> Workload {
    Workload { name, puzzle, input }
}

/// Each has a C++ baseline.
pub const RACED: &[Workload] = &[
    workload("keys-contest", "keys", |rng| cases(100, |index| keys(rng, 100, index))),
    workload("keys-large", "keys", |rng| founding("keys", rng, 1500)),
    workload("jailbreak-contest", "jailbreak", |rng| cases(100, |index| jailbreak(rng, 100, index))),
    workload("jailbreak-large", "jailbreak", |rng| founding("jailbreak", rng, 1500)),
    workload("castle-contest", "castle", |rng| castle(rng, 50)),
    workload("castle-large", "castle", |rng| castle(rng, 1500)),
    workload("maze", "walking/maze", |rng| format!("3000 3000\n{}", open_corners(rng, 3000, [b'1', b'0'], 30))),
    workload("wall-breaker", "keys-and-state/wall-breaker", wall_breaker),
    workload("moonlight", "keys-and-state/moonlight", moonlight),
    workload("fire", "time/fire", |rng| cases(8, |_| fire(rng))),
    workload("crucible", "keys-and-state/crucible", crucible),
    workload("laboratory", "what-if/laboratory", laboratory),
    workload("sokoban", "sliding-and-pushing/sokoban", |_| SOKOBAN.replace('|', "\n")),
];

const SOKOBAN: &str = "#########|#@  #  .#|# $   $ #|#  #  # #|#.  $  .#|# #   # #|#  $   .#|#########|";

/// A large input for one of the three founding problems.
pub fn founding(problem: &str, rng: &mut Rng, side: usize) -> String {
    match problem {
        "keys" => cases(2, |index| keys(rng, side, index)),
        "jailbreak" => cases(2, |index| jailbreak(rng, side, index)),
        _ => castle(rng, side),
    }
}

fn cases(count: usize, one: impl FnMut(usize) -> String) -> String {
    format!("{count}\n{}", (0..count).map(one).collect::<String>())
}

pub fn open_corners(rng: &mut Rng, side: usize, [floor, wall]: [u8; 2], percent_walls: usize) -> String {
    text(&clear_corners(scatter(rng, side, &[(floor, 100 - percent_walls), (wall, percent_walls)]), floor))
}

/// Open boards and mazes by turns.
fn keys(rng: &mut Rng, side: usize, index: usize) -> String {
    let mut grid = scatter(rng, side, &[(b'.', 72), (b'*', 28)]);
    if index % 2 == 1 {
        grid = corridors(rng, side, b'*', 0.04);
        grid[0].iter_mut().skip(1).step_by(8).for_each(|cell| *cell = b'.');
    }
    let doors: Vec<u8> = (0..side * side / 40).map(|_| rng.u8(b'A'..=b'Z')).collect();
    let things = doors.into_iter().chain(b'a'..=b'z').chain(b'a'..=b'z').chain(repeat_n(b'$', side * side / 50));
    sprinkle(rng, &mut grid, b'.', things);
    let owned: String = rng.choose_multiple('a'..='z', index % 4).into_iter().collect();
    format!("{side} {side}\n{}{}\n", text(&grid), if owned.is_empty() { "0" } else { &owned })
}

fn jailbreak(rng: &mut Rng, side: usize, index: usize) -> String {
    let mut grid = scatter(rng, side, &[(b'.', 40), (b'#', 45), (b'*', 15)]);
    if index % 2 == 1 {
        grid = corridors(rng, side, b'*', 0.04);
        grid[0][1] = b'#';
        sprinkle(rng, &mut grid, b'.', repeat_n(b'#', side * side / 8));
    }
    let (third, half) = ((side / 3) | 1, (side / 2) | 1);
    (grid[third][half], grid[half][third]) = (b'$', b'$');
    format!("{side} {side}\n{}", text(&grid))
}

fn castle(rng: &mut Rng, side: usize) -> String {
    let mut lines = || -> Vec<Vec<u32>> {
        let mut line = |at: usize| (0..side).map(|_| u32::from(at.is_multiple_of(side) || rng.f64() < 0.52)).collect();
        (0..=side).map(&mut line).collect()
    };
    let (west, north) = (lines(), lines());
    let cell = |row: usize, col: usize| {
        west[col][row] + 2 * north[row][col] + 4 * west[col + 1][row] + 8 * north[row + 1][col]
    };
    let row = |row: usize| (0..side).map(|col| cell(row, col).to_string()).collect::<Vec<_>>().join(" ") + "\n";
    format!("{side} {side}\n{}", (0..side).map(row).collect::<String>())
}

pub fn wall_breaker(rng: &mut Rng) -> String {
    format!("1000 1000 10\n{}", open_corners(rng, 1000, [b'0', b'1'], 38))
}

/// The exit is behind all six doors. No door shuts the start in.
fn moonlight(rng: &mut Rng) -> String {
    let mut grid = corridors(rng, 601, b'#', 0.03);
    sprinkle(rng, &mut grid, b'.', b"abcdef".repeat(3).into_iter().chain(b"ABCDEF".repeat(300)));
    let near_start = grid[..40].iter_mut().flat_map(|row| &mut row[..40]);
    near_start.filter(|cell| cell.is_ascii_uppercase()).for_each(|door| *door = b'.');
    grid[1][1] = b'0';
    grid[599][591..].copy_from_slice(b".FEDCBA.1#");
    grid[598][592..].fill(b'#');
    format!("601 601\n{}", text(&grid))
}

fn fire(rng: &mut Rng) -> String {
    let mut grid = scatter(rng, 1000, &[(b'.', 75), (b'#', 25)]);
    sprinkle(rng, &mut grid, b'.', *b"***");
    grid[500][500] = b'@';
    format!("1000 1000\n{}", text(&grid))
}

fn crucible(rng: &mut Rng) -> String {
    text(&scatter(rng, 500, &Vec::from_iter((b'1'..=b'9').map(|digit| (digit, 1)))))
}

fn laboratory(rng: &mut Rng) -> String {
    let mut grid = vec![vec![b'0'; 8]; 8];
    sprinkle(rng, &mut grid, b'0', *b"221111");
    format!("8 8\n{}", numbers(&grid))
}

/// Each room has switches for two rooms near it.
pub fn lights(rng: &mut Rng) -> String {
    let mut switch = |index: usize| {
        let (row, col) = (index / 200 + 1, index / 2 % 100 + 1);
        let (down, right) =
            if rng.usize(..8) > 0 { (index % 2, 1 - index % 2) } else { (rng.usize(..4), rng.usize(..4)) };
        format!("{row} {col} {} {}\n", (row + down).min(100), (col + right).min(100))
    };
    format!("100 20000\n{}", (0..20_000).map(&mut switch).collect::<String>())
}

/// Four mazes around the entrances of an 81 by 81 vault. Each key lies behind the door that was opened last, where
/// there is room, and opens a door that is in sight by then.
pub fn vault(rng: &mut Rng, has_four_entrances: bool) -> String {
    const ENTRANCES: [(usize, usize); 4] = [(39, 39), (39, 41), (41, 39), (41, 41)];
    let mut grid = vec![vec![b'#'; 81]; 81];
    for (top, left) in [(0, 0), (0, 40), (40, 0), (40, 40)] {
        for (row, cells) in corridors(rng, 41, b'#', 0.0).into_iter().enumerate() {
            grid[top + row][left..=left + 40].copy_from_slice(&cells);
        }
    }
    grid[39..=41]
        .iter_mut()
        .for_each(|row| row[39..=41].iter_mut().filter(|it| **it == b'.').for_each(|it| *it = b'@'));
    sprinkle(rng, &mut grid, b'.', b'A'..=b'Z');
    let (mut opened, mut seen, mut floor, mut doors) = (Vec::new(), HashSet::new(), Vec::new(), Vec::new());
    let mut pending = ENTRANCES.to_vec();
    while opened.len() < 26 {
        let earlier = floor.len();
        while let Some((row, col)) = pending.pop() {
            for (r, c) in [(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)] {
                match grid[r][c] {
                    b'.' if seen.insert((r, c)) => {
                        [&mut floor, &mut pending].into_iter().for_each(|it| it.push((r, c)))
                    }
                    b'A'..=b'Z' if seen.insert((r, c)) => doors.push((r, c)),
                    _ => {}
                }
            }
        }
        let (row, col) = floor.swap_remove(rng.usize(if floor.len() > earlier { earlier } else { 0 }..floor.len()));
        let door = doors.swap_remove(rng.usize(..doors.len()));
        grid[row][col] = grid[door.0][door.1].to_ascii_lowercase();
        opened.push(door);
        pending.push(door);
    }
    text(&if has_four_entrances { grid } else { with_one_entrance(grid) })
}

fn with_one_entrance(mut grid: Grid) -> Grid {
    grid[39..=41].iter_mut().for_each(|row| row[39..=41].fill(b'.'));
    grid[40][40] = b'@';
    grid
}
