//! Small random boards.

use fastrand::Rng;

use super::pick;

/// A board of these symbols, of which only some are used, so that a rule often has no cell to fire on.
/// Each of `required` is on it somewhere.
pub fn symbols(rng: &mut Rng, common: &str, rare: &str, required: &str) -> String {
    let mut pool: Vec<char> = common.chars().collect();
    pool.extend(rare.chars().filter(|_| rng.usize(..3) > 0));
    let (rows, cols) = (rng.usize(1..=4), rng.usize(2..=5));
    let mut cells: Vec<char> = (0..rows * cols).map(|_| pick(rng, &pool)).collect();
    for symbol in required.chars() {
        cells[rng.usize(..rows * cols)] = symbol;
    }
    cells.chunks(cols).map(|row| row.iter().collect::<String>() + "\n").collect()
}

/// A board of numbers below `end`. Neighbours may disagree about their edges.
pub fn numbers(rng: &mut Rng, end: u32) -> String {
    let (rows, cols, density) = (rng.usize(1..=5), rng.usize(1..=5), rng.usize(1..=3));
    let mut number = || (0..density).fold(end - 1, |bits, _| bits & (rng.u32(..end) | 16)).to_string();
    (0..rows).map(|_| (0..cols).map(|_| number()).collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// A board of some of these numbers.
pub fn of_numbers(rng: &mut Rng, numbers: &[u32]) -> String {
    let (rows, cols) = (rng.usize(1..=4), rng.usize(1..=5));
    (0..rows).map(|_| (0..cols).map(|_| pick(rng, numbers).to_string()).collect::<Vec<_>>().join(" ") + "\n").collect()
}
