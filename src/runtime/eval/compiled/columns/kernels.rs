//! The loops over lanes. They are plain Rust that the compiler vectorises, and `pulp` picks the build of each that suits the
//! processor. Every slice has a multiple of 64 lanes.
//!
//! Kernels work on inactive lanes too, which may hold anything, so their arithmetic wraps. The caller proves from the
//! bounds of the operands that it does not wrap in an active lane.

use super::mask::Mask;
use crate::base::vectors::vectorised;

/// The int in a lane. Blocks start with 32 bits, which is twice as fast, and widen if a value needs it.
pub trait Lane: Copy + Default + Ord + Into<i64> + From<i32> + 'static {
    const MIN: i64;
    const MAX: i64;

    /// Keeps the low bits.
    fn cut(int: i64) -> Self;

    fn plus(self, other: Self) -> Self;

    fn minus(self, other: Self) -> Self;

    fn times(self, other: Self) -> Self;
}

macro_rules! lanes {
    ($($int:ty),*) => {$(
        impl Lane for $int {
            const MIN: i64 = <$int>::MIN as i64;
            const MAX: i64 = <$int>::MAX as i64;

            #[inline(always)]
            fn cut(int: i64) -> Self {
                int as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
        }
    )*};
}

lanes!(i32, i64);

/// An operand of a kernel.
#[derive(Clone, Copy)]
pub enum Ints<'c, T> {
    Same(T),
    Each(&'c [T]),
}

impl<T: Lane> Ints<'_, T> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> T {
        match self {
            Self::Same(int) => int,
            Self::Each(ints) => ints[lane],
        }
    }
}

/// The words of a mask in halves, which is the size at which a vector can test each lane's bit.
#[inline(always)]
fn half(mask: &Mask, index: usize) -> u32 {
    (mask.0[index / 2 % mask.0.len()] >> (32 * (index % 2))) as u32
}

#[inline(always)]
fn has_bit(half: u32, bit: usize) -> bool {
    half & 1 << bit != 0
}

pub fn fill<T: Lane>(out: &mut [T], int_at: impl Fn(i32) -> T) {
    vectorised!(out.iter_mut().zip(0..).for_each(|(out, lane)| *out = int_at(lane)));
}

pub fn map<S: Copy, T: Lane>(out: &mut [T], a: &[S], operation: impl Fn(S) -> T) {
    vectorised!(out.iter_mut().zip(a).for_each(|(out, &a)| *out = operation(a)));
}

pub fn combine<T: Lane>(out: &mut [T], a: Ints<T>, b: Ints<T>, operation: impl Fn(T, T) -> T) {
    match (a, b) {
        (Ints::Same(a), Ints::Same(b)) => out.fill(operation(a, b)),
        (Ints::Each(a), Ints::Same(b)) => map(out, a, |a| operation(a, b)),
        (Ints::Same(a), Ints::Each(b)) => map(out, b, |b| operation(a, b)),
        (Ints::Each(a), Ints::Each(b)) => {
            vectorised!(out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (&a, &b))| *out = operation(a, b)));
        }
    }
}

/// Changes the lanes of `out` that are in a mask.
pub fn update<S: Lane, T: Lane>(out: &mut [T], lanes: &Mask, a: Ints<S>, operation: impl Fn(T, S) -> T) {
    #[inline(always)]
    fn each<S: Lane, T: Lane>(out: &mut [T; 32], bits: u32, a: &[S; 32], operation: impl Fn(T, S) -> T) {
        let (mut new, a) = (*out, *a);
        for bit in 0..32 {
            new[bit] = std::hint::select_unpredictable(has_bit(bits, bit), operation(new[bit], a[bit]), new[bit]);
        }
        *out = new;
    }
    let chunks = out.as_chunks_mut::<32>().0.iter_mut().enumerate();
    match a {
        Ints::Same(a) => vectorised!(for (at, out) in chunks {
            each(out, half(lanes, at), &[a; 32], &operation);
        }),
        Ints::Each(a) => vectorised!(for ((at, out), a) in chunks.zip(a.as_chunks::<32>().0) {
            each(out, half(lanes, at), a, &operation);
        }),
    }
}

/// The lanes in which a test holds.
pub fn compare<T: Lane>(a: Ints<T>, b: Ints<T>, test: impl Fn(T, T) -> bool) -> Mask {
    #[inline(always)]
    fn each<T: Lane>(mask: &mut Mask, at: usize, a: &[T; 32], b: &[T; 32], test: impl Fn(T, T) -> bool) {
        let mut bits = 0_u32;
        for bit in 0..32 {
            bits |= u32::from(test(a[bit], b[bit])).wrapping_neg() & 1 << bit;
        }
        mask.0[at / 2 % mask.0.len()] |= u64::from(bits) << (32 * (at % 2));
    }
    let mut mask = Mask::EMPTY;
    match (a, b) {
        (Ints::Same(a), Ints::Same(b)) => mask.0.fill(if test(a, b) { u64::MAX } else { 0 }),
        (Ints::Each(a), Ints::Same(b)) => vectorised!(for (at, a) in a.as_chunks::<32>().0.iter().enumerate() {
            each(&mut mask, at, a, &[b; 32], &test);
        }),
        (Ints::Same(a), Ints::Each(b)) => vectorised!(for (at, b) in b.as_chunks::<32>().0.iter().enumerate() {
            each(&mut mask, at, &[a; 32], b, &test);
        }),
        (Ints::Each(a), Ints::Each(b)) => {
            vectorised!(for (at, (a, b)) in a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0).enumerate() {
                each(&mut mask, at, a, b, &test);
            });
        }
    }
    mask
}

/// Folds the lanes in a mask, in any order. `neutral` must leave every total as it is.
pub fn reduce<S: Lane, T: Lane>(a: &[S], lanes: &Mask, neutral: T, operation: impl Fn(T, T) -> T) -> T {
    vectorised!({
        let mut totals = [neutral; 32];
        for (at, a) in a.as_chunks::<32>().0.iter().enumerate() {
            let bits = half(lanes, at);
            for bit in 0..32 {
                let item = std::hint::select_unpredictable(has_bit(bits, bit), T::cut(a[bit].into()), neutral);
                totals[bit] = operation(totals[bit], item);
            }
        }
        totals.into_iter().fold(neutral, &operation)
    })
}

/// Divides ints in `0..=i32::MAX` by one positive int, with a multiplication and a shift (Granlund and Montgomery, 1994).
#[derive(Clone, Copy)]
pub struct Divisor {
    factor: u32,
    shift: u32,
}

impl Divisor {
    pub fn new(divisor: i64) -> Option<Self> {
        let divisor = u64::try_from(divisor).ok().filter(|it| (1..=i32::MAX as u64).contains(it))?;
        let shift = 31 + divisor.next_power_of_two().ilog2();
        Some(Self { factor: (1_u64 << shift).div_ceil(divisor).try_into().ok()?, shift })
    }

    #[inline(always)]
    pub fn quotient<T: Lane>(self, int: T) -> T {
        T::cut(((u64::from(int.into() as u32) * u64::from(self.factor)) >> self.shift) as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::Divisor;

    #[test]
    fn a_divisor_gives_the_quotient_of_every_int_that_it_takes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let divisor = (random.i32(1..=i32::MAX) >> random.u32(0..31)).max(1);
            let multiple = random.i32(0..=i32::MAX) / divisor * divisor;
            for int in [0, (multiple - 1).max(0), multiple, i32::MAX] {
                assert_eq!(Divisor::new(divisor.into()).unwrap().quotient(int), int / divisor, "{int} / {divisor}");
            }
        }
    }
}
