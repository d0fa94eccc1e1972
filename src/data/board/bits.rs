//! A set of small numbers, one bit each. Words past the end count as zero, so sets need not agree on a size.

use crate::base::vectors::vectorised;

/// Runs of 1, 2, 4, 8, 16 and 32 bits, with gaps as wide between them.
const STRIPES: [u64; 6] =
    [u64::MAX / 3, u64::MAX / 5, u64::MAX / 17, u64::MAX / 257, u64::MAX / 65_537, u32::MAX as u64];

#[derive(Clone, Debug, Default)]
pub(crate) struct Bits(Vec<u64>);

impl Bits {
    pub fn with_room(bits: usize) -> Self {
        Self(vec![0; bits.div_ceil(64)])
    }

    pub fn from_words(words: Vec<u64>) -> Self {
        Self(words)
    }

    /// The indexes of the chosen items.
    pub fn pack<T: Copy>(items: &[T], is_chosen: impl Fn(T) -> bool) -> Self {
        let [chosen] = Self::pack_each(items, |item| is_chosen(item).into());
        chosen
    }

    /// For each of the lowest `N` bits of the items' flags, the indexes of the items that have it.
    pub fn pack_each<T: Copy, const N: usize>(items: &[T], flags_of: impl Fn(T) -> u8) -> [Self; N] {
        /// Multiplying by this moves the low bit of each of eight bytes into the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        const LOW_BITS: u64 = u64::MAX / 255;
        let mut planes = std::array::from_fn(|_| Self(Vec::with_capacity(items.len() / 64 + 1)));
        let mut add = |items: &[T]| {
            let mut flags = [0_u8; 64];
            flags.iter_mut().zip(items).for_each(|(flag, &item)| *flag = flags_of(item));
            for (bit, Self(words)) in planes.iter_mut().enumerate() {
                let gather =
                    |&eight: &[u8; 8]| (u64::from_le_bytes(eight) >> bit & LOW_BITS).wrapping_mul(GATHER) >> 56;
                let bytes = flags.as_chunks::<8>().0.iter().map(gather).enumerate();
                words.push(bytes.fold(0, |word, (index, byte)| word | byte << (8 * index)));
            }
        };
        let (whole, rest) = items.as_chunks::<64>();
        whole.iter().for_each(|items| add(items));
        add(rest);
        planes
    }

    pub fn into_words(self) -> Vec<u64> {
        self.0
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }

    pub fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    /// The 64 bits from one on, which may lie before 0.
    #[inline]
    pub fn word_from(&self, first: i64) -> u64 {
        let (index, shift) = (first >> 6, (first & 63) as u32);
        let [low, high] = [index, index + 1].map(|index| self.word(index as usize));
        low >> shift | high.unbounded_shl(64 - shift)
    }

    /// Adds the numbers `first + n` for each bit `n` of the words. None of them may be negative.
    pub fn add_window(&mut self, first: i64, words: &[u64]) {
        let Some(last) = words.iter().rposition(|&word| word != 0) else { return };
        let (start, shift) = (first >> 6, (first & 63) as u32);
        self.0.resize(self.0.len().max((start + last as i64 + 2) as usize), 0);
        for (&word, index) in words[..=last].iter().zip(start..) {
            self.0.get_mut(index as usize).into_iter().for_each(|low| *low |= word << shift);
            self.0.get_mut((index + 1) as usize).into_iter().for_each(|high| *high |= word.unbounded_shr(64 - shift));
        }
    }

    #[inline]
    pub fn contains(&self, member: u32) -> bool {
        self.word(member as usize / 64) >> (member % 64) & 1 == 1
    }

    /// Returns whether the member is new.
    #[inline]
    pub fn insert(&mut self, member: u32) -> bool {
        let (index, bit) = (member as usize / 64, 1 << (member % 64));
        if index >= self.0.len() {
            self.0.resize(index + 1, 0);
        }
        let is_new = self.0[index] & bit == 0;
        self.0[index] |= bit;
        is_new
    }

    pub fn insert_range(&mut self, members: std::ops::Range<u32>) {
        let (start, end) = (members.start as usize, members.end as usize);
        self.0.resize(self.0.len().max(end.div_ceil(64)), 0);
        for index in start / 64..end.div_ceil(64) {
            let below = |limit: usize| !u64::MAX.unbounded_shl(limit.saturating_sub(64 * index).min(64) as u32);
            self.0[index] |= below(end) & !below(start);
        }
    }

    pub fn remove(&mut self, member: u32) {
        if let Some(word) = self.0.get_mut(member as usize / 64) {
            *word &= !(1 << (member % 64));
        }
    }

    pub fn count(&self) -> usize {
        self.count_common(self)
    }

    /// The number of members that another set has too.
    pub fn count_common(&self, other: &Self) -> usize {
        vectorised!({
            let mut count = 0;
            for (a, b) in self.0.iter().zip(&other.0) {
                count += (a & b).count_ones() as usize;
            }
            count
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        let (common, rest) = self.0.split_at(self.0.len().min(other.0.len()));
        // A piece is tested without an early exit, so that its words go through together.
        let is_inside =
            |(own, others): (&[u64], &[u64])| own.iter().zip(others).fold(0, |any, (a, b)| any | a & !b) == 0;
        common.chunks(32).zip(other.0.chunks(32)).all(is_inside) && rest.iter().all(|&word| word == 0)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.is_subset(other) && other.is_subset(self)
    }

    /// The least member that is at least `start`.
    #[inline]
    pub fn first_from(&self, start: u32) -> Option<u32> {
        let mut index = start as usize / 64;
        let mut word = self.0.get(index)? & u64::MAX << (start % 64);
        while word == 0 {
            index += 1;
            word = *self.0.get(index)?;
        }
        Some(index as u32 * 64 + word.trailing_zeros())
    }

    pub fn last(&self) -> Option<u32> {
        let index = self.0.iter().rposition(|&word| word != 0)?;
        Some(index as u32 * 64 + self.0[index].ilog2())
    }

    pub fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let mut words = Vec::with_capacity(self.0.len().max(other.0.len()));
        words.extend(self.0.iter().zip(&other.0).map(|(&a, &b)| operation(a, b)));
        words.extend((words.len()..self.0.len().max(other.0.len())).map(|at| operation(self.word(at), other.word(at))));
        Self(words)
    }

    /// Becomes what [`Self::combine`] gives, without empty words at the end, and gives the number of members.
    #[inline]
    pub fn set_to_combination(&mut self, a: &Self, b: &Self, operation: impl Fn(u64, u64) -> u64) -> usize {
        let common = a.0.len().min(b.0.len());
        let (rest, keeps_rest) = match a.0.len() > common {
            true => (&a.0[common..], operation(1, 0) == 1),
            false => (&b.0[common..], operation(0, 1) == 1),
        };
        self.0.resize(common, 0);
        let rest = if keeps_rest { rest } else { &[] };
        let count = vectorised!({
            let mut count = 0;
            for (word, (&a, &b)) in self.0.iter_mut().zip(a.0.iter().zip(&b.0)) {
                *word = operation(a, b);
                count += word.count_ones() as usize;
            }
            for word in rest {
                count += word.count_ones() as usize;
            }
            count
        });
        self.0.extend_from_slice(rest);
        self.trim();
        count
    }

    /// Drops the empty words at the end.
    pub fn trim(&mut self) {
        self.0.truncate(self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, added)| *word |= added);
    }

    /// Adds `member + distance` for each member of another set, as far as there is room for it.
    pub fn add_shifted(&mut self, other: &Self, distance: i64) {
        let (words, bits) = (distance >> 6, (distance & 63) as u32);
        for (words, is_carry) in [(words, false), (words + 1, true)] {
            let own = self.0.get_mut(words.max(0) as usize..).unwrap_or_default();
            let pairs = own.iter_mut().zip(other.0.get((-words).max(0) as usize..).unwrap_or_default());
            match is_carry {
                false => vectorised!(pairs.for_each(|(own, word)| *own |= word << bits)),
                true => vectorised!(pairs.for_each(|(own, word)| *own |= word >> 1 >> (63 - bits))),
            }
        }
    }

    /// Takes out the members that another set lacks.
    pub fn keep_common(&mut self, other: &Self) {
        self.0.truncate(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(word, kept)| *word &= kept);
    }

    /// The numbers `n` for which `n + distance` is a member.
    pub fn shifted_down(&self, distance: usize) -> Self {
        let (words, bits) = (distance / 64, distance % 64);
        let source = self.0.get(words..).unwrap_or_default();
        let mut shifted = Vec::with_capacity(source.len());
        shifted.extend(source.array_windows().map(|[low, high]| low >> bits | high << 1 << (63 - bits)));
        shifted.extend(source.last().map(|low| low >> bits));
        Self(shifted)
    }

    /// The numbers `member + distance`.
    pub fn shifted_up(&self, distance: usize) -> Self {
        let (words, bits) = (distance / 64, distance % 64);
        let mut shifted = Vec::with_capacity(words + self.0.len() + 1);
        shifted.resize(words, 0);
        shifted.extend(self.0.first().map(|high| high << bits));
        shifted.extend(self.0.array_windows().map(|[low, high]| high << bits | low >> 1 >> (63 - bits)));
        shifted.extend(self.0.last().map(|low| low >> 1 >> (63 - bits)).filter(|&word| word != 0));
        Self(shifted)
    }

    /// The numbers `2 * member + odd`.
    pub fn doubled(&self, odd: u32) -> Self {
        let spread = |half: u64| (0..5).rev().fold(half, |bits, n| (bits | bits << (1 << n)) & STRIPES[n]) << odd;
        Self(self.0.iter().flat_map(|word| [spread(word & 0xFFFF_FFFF), spread(word >> 32)]).collect())
    }

    /// The numbers `n` for which `2 * n + odd` is a member.
    pub fn halved(&self, odd: u32) -> Self {
        let gather =
            |word: u64| (0..5).fold(word >> odd & STRIPES[0], |bits, n| (bits | bits >> (1 << n)) & STRIPES[n + 1]);
        Self(
            (0..self.0.len().div_ceil(2))
                .map(|n| gather(self.word(2 * n)) | gather(self.word(2 * n + 1)) << 32)
                .collect(),
        )
    }

    /// The members in ascending order.
    pub fn iter(&self) -> Members<'_> {
        Members { words: &self.0, index: 0, rest: self.word(0) }
    }
}

impl FromIterator<u32> for Bits {
    fn from_iter<I: IntoIterator<Item = u32>>(members: I) -> Self {
        let mut bits = Self::default();
        for member in members {
            bits.insert(member);
        }
        bits
    }
}

pub(crate) struct Members<'a> {
    words: &'a [u64],
    index: usize,
    rest: u64,
}

impl Iterator for Members<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        while self.rest == 0 {
            self.index += 1;
            self.rest = *self.words.get(self.index)?;
        }
        let bit = self.rest.trailing_zeros();
        self.rest &= self.rest - 1;
        Some(self.index as u32 * 64 + bit)
    }
}
