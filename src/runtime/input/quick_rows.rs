//! The fast paths for the rows of a grid. Each reads only what is plainly right, and leaves the rest to `rows.rs`.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::cursor::Cursor;
use super::grid::Filling;
use crate::data::board::{Symbol, SymbolIds};

/// The fast path for a row of ASCII symbols with nothing between them. Returns whether it was one.
pub(super) fn copy_known_bytes(filling: &mut Filling, line: &[u8], cells: Range<usize>) -> bool {
    let SymbolIds::Narrow(ids) = &mut filling.ids else { return false };
    if line.len() != cells.len() || !filling.written.is_empty() {
        return false;
    }
    let ids = &mut ids[cells];
    let by_byte = &filling.alphabet.by_byte;
    ids.iter_mut().zip(line).for_each(|(id, &byte)| *id = by_byte[usize::from(byte)]);
    // Without an early exit, so that it runs on many cells at once.
    let are_known = |ids: &[u8]| ids.iter().fold(u8::MAX, |least, &id| least.min(id)) > 0;
    if are_known(ids) {
        return true;
    }
    let pieces = ids.chunks_mut(16).zip(line.chunks(16)).filter(|(ids, _)| !are_known(ids));
    pieces.flat_map(|(ids, line)| ids.iter_mut().zip(line)).filter(|(id, _)| **id == 0).all(|(id, &byte)| {
        let met = (byte.is_ascii() && byte != b'\n').then(|| filling.alphabet.id(Symbol::Char(byte.into()))).flatten();
        met.and_then(|met| u8::try_from(met).ok()).map(|met| *id = met).is_some()
    })
}

/// The fast path for numbers of up to seven digits that the legend has, with one space after each or the end of the line
/// after the last. Returns how many it read.
pub(super) fn copy_numbers(filling: &mut Filling, cursor: &mut Cursor, cells: Range<usize>) -> usize {
    const ONES: u64 = u64::MAX / 255;
    cursor.skip_blanks();
    let (bytes, mut at, mut read) = (cursor.text.as_bytes(), cursor.at, 0);
    for cell in cells {
        // Nothing here branches on the number's length or sign, which no processor could predict.
        let sign = usize::from(bytes.get(at) == Some(&b'-'));
        let Some(&eight) = bytes[at + sign..].first_chunk() else { break };
        let digits = u64::from_le_bytes(eight) ^ (ONES * u64::from(b'0'));
        let length = ((digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80)).trailing_zeros() as usize / 8;
        let (1..8, Some(&after @ (b' ' | b'\n'))) = (length, eight.get(length)) else { break };
        // Each multiplication joins neighbouring groups of digits.
        let pairs = (digits << (64 - 8 * length)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
        let size = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64;
        let Some(id) = filling.alphabet.id_of_number(select_unpredictable(sign == 1, -size, size)) else { break };
        filling.ids.set(cell, id);
        (at, read) = (at + sign + length + usize::from(after == b' '), read + 1);
    }
    cursor.at = at;
    read
}

/// The same for numbers of one or two characters that have been met before, which is quicker.
pub(super) fn copy_known_pairs(filling: &mut Filling, cursor: &mut Cursor, cells: Range<usize>) -> usize {
    let SymbolIds::Narrow(ids) = &mut filling.ids else { return 0 };
    cursor.skip_blanks();
    let (bytes, mut at, mut read) = (cursor.text.as_bytes(), cursor.at, 0);
    for cell in &mut ids[cells] {
        let Some(&[first, second, third]) = bytes[at..].first_chunk() else { break };
        // No branch on the number's length or sign, which no processor could predict.
        let (tens, ones) = (first.wrapping_sub(b'0'), second.wrapping_sub(b'0'));
        let is_long = ones < 10;
        let is_negative = is_long & (first == b'-');
        let number = select_unpredictable(is_long, tens.wrapping_mul(10).wrapping_add(ones), tens);
        let id = filling.alphabet.by_byte[usize::from(select_unpredictable(is_negative, ones.wrapping_neg(), number))];
        if (tens >= 10) & !is_negative | (id == 0) | (select_unpredictable(is_long, third, second) != b' ') {
            break;
        }
        (*cell, at, read) = (id, at + 2 + usize::from(is_long), read + 1);
    }
    cursor.at = at;
    read
}

/// The same for numbers of one digit, which is quicker still.
pub(super) fn copy_known_digits(filling: &mut Filling, cursor: &mut Cursor, cells: Range<usize>) -> usize {
    let SymbolIds::Narrow(ids) = &mut filling.ids else { return 0 };
    cursor.skip_blanks();
    let mut read = 0;
    for (cell, &[digit, after]) in ids[cells].iter_mut().zip(cursor.rest().as_bytes().as_chunks().0) {
        let id = filling.alphabet.by_byte[usize::from(digit.wrapping_sub(b'0'))];
        if !digit.is_ascii_digit() | (id == 0) | (after != b' ') {
            break;
        }
        (*cell, read) = (id, read + 1);
    }
    cursor.at += 2 * read;
    read
}
