//! Seeded random boards.

use fastrand::Rng;

pub type Grid = Vec<Vec<u8>>;

pub fn scatter(rng: &mut Rng, side: usize, shares: &[(u8, usize)]) -> Grid {
    let pool: Vec<u8> = shares.iter().flat_map(|&(symbol, share)| vec![symbol; share]).collect();
    (0..side).map(|_| (0..side).map(|_| pool[rng.usize(..pool.len())]).collect()).collect()
}

/// A depth-first maze of `.` on the odd cells, with a share `loops` of its inner cells knocked out.
pub fn corridors(rng: &mut Rng, side: usize, wall: u8, loops: f64) -> Grid {
    let (mut grid, mut trail) = (vec![vec![wall; side]; side], vec![(1_usize, 1_usize)]);
    grid[1][1] = b'.';
    while let Some(&(row, col)) = trail.last() {
        let around = [(row.wrapping_sub(2), col), (row + 2, col), (row, col.wrapping_sub(2)), (row, col + 2)];
        let fresh = around.into_iter().filter(|&(r, c)| r.max(c) < side - 1 && grid[r][c] == wall);
        match rng.choice(fresh.collect::<Vec<_>>()) {
            Some((r, c)) => {
                (grid[r][c], grid[(r + row) / 2][(c + col) / 2]) = (b'.', b'.');
                trail.push((r, c));
            }
            None => _ = trail.pop(),
        }
    }
    for _ in 0..((side * side) as f64 * loops) as usize {
        grid[rng.usize(1..side - 1)][rng.usize(1..side - 1)] = b'.';
    }
    grid
}

/// Puts each symbol on a cell of its own that has `floor`.
pub fn sprinkle(rng: &mut Rng, grid: &mut Grid, floor: u8, symbols: impl IntoIterator<Item = u8>) {
    let side = grid.len();
    for symbol in symbols {
        let mut cells = std::iter::repeat_with(|| (rng.usize(..side), rng.usize(..side)));
        let (row, col) = cells.find(|&(row, col)| grid[row][col] == floor).expect("the cells never end");
        grid[row][col] = symbol;
    }
}

pub fn clear_corners(mut grid: Grid, floor: u8) -> Grid {
    let last = grid.len() - 1;
    for (row, col) in (0..6).flat_map(|row| (0..6).map(move |col| (row, col))) {
        (grid[row][col], grid[last - row][last - col]) = (floor, floor);
    }
    grid
}

pub fn text(grid: &Grid) -> String {
    grid.iter().map(|row| String::from_utf8_lossy(row) + "\n").collect()
}

/// With a space after each symbol.
pub fn numbers(grid: &Grid) -> String {
    text(&grid.iter().map(|row| row.iter().flat_map(|&digit| [digit, b' ']).collect()).collect())
}
