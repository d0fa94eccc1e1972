//! Arithmetic and comparisons in lanes. Each column has bounds, so overflow is ruled out once for all its lanes.

use super::block::{Block, Outcome};
use super::column::{Bounds, Numbers, Tag, fits};
use super::kernels::{self, Divisor, Ints, Lane};
use super::mask::Mask;
use crate::data::builtin::Arithmetic;
use crate::runtime::eval::compiled::code::{Kind, Op, Reg};
use crate::runtime::eval::compiled::quick::{is_beaten, leading_part};

/// The bounds of a result, or `None` if it might overflow 64 bits or fail.
pub fn bounds_of(kind: Kind, a: Bounds, b: Bounds) -> Option<Bounds> {
    let largest = |(least, most): Bounds| Some(least.checked_abs()?.max(most.checked_abs()?));
    Some(match kind {
        Kind::Add => (a.0.checked_add(b.0)?, a.1.checked_add(b.1)?),
        Kind::Subtract => (a.0.checked_sub(b.1)?, a.1.checked_sub(b.0)?),
        Kind::Multiply => {
            let corners = [a.0.checked_mul(b.0)?, a.0.checked_mul(b.1)?, a.1.checked_mul(b.0)?, a.1.checked_mul(b.1)?];
            (corners.into_iter().min()?, corners.into_iter().max()?)
        }
        Kind::Divide if b.0 > 0 => (a.0.div_euclid(b.0).min(0), (a.1 / b.0).max(0)),
        Kind::Remainder if b.0 > 0 => (0, b.1 - 1),
        Kind::Least => (a.0.min(b.0), a.1.min(b.1)),
        Kind::Greatest => (a.0.max(b.0), a.1.max(b.1)),
        Kind::Abs => (0, largest(a)?),
        _ => return None,
    })
}

impl<T: Lane> Block<'_, '_, '_, T> {
    /// The operands as numbers, if both are. It fails if they need wider lanes.
    pub fn number_operands(&mut self, regs: [Reg; 2]) -> Outcome<Option<[Numbers<'_, T>; 2]>> {
        regs.into_iter().for_each(|reg| self.file.column_mut(reg).fill(self.width));
        let [Some(a), Some(b)] = regs.map(|reg| self.file.column(reg).numbers()) else { return Ok(None) };
        Ok(self.require_width(fits::<T>(a.bounds) && fits::<T>(b.bounds))?.then_some([a, b]))
    }

    /// The bounds that the active lanes really have. Those that are carried along can be far wider.
    fn measured(&self, numbers: Numbers<T>) -> Bounds {
        let (Ints::Each(ints), lanes) = (numbers.ints, self.active - *numbers.nones) else { return numbers.bounds };
        let least = kernels::reduce::<T, T>(ints, &lanes, T::cut(T::MAX), Ord::min).into();
        let most = kernels::reduce::<T, T>(ints, &lanes, T::cut(T::MIN), Ord::max).into();
        if least <= most { (least, most) } else { (1, 1) }
    }

    /// Returns false if no kernel suits the instruction or its operands.
    pub fn arithmetic(&mut self, op: &Op) -> Outcome<bool> {
        use Kind::{Abs, Add, Divide, Greatest, Least, Multiply, Remainder, Subtract};
        let (regs, active) = ([op.a, if op.kind == Abs { op.a } else { op.b }], self.active);
        if !matches!(op.kind, Add | Subtract | Multiply | Divide | Remainder | Least | Greatest | Abs)
            || self.number_operands(regs)?.is_none()
        {
            return Ok(false);
        }
        let [Some(a), Some(b)] = regs.map(|reg| self.file.column(reg).numbers()) else { return Ok(false) };
        let nones = match op.kind {
            _ if a.tag != Tag::Int || b.tag != Tag::Int => return Ok(false),
            Add | Greatest | Abs => *a.nones | *b.nones,
            // In these cases a `none` has a sign to work out, or gives way to the other operand.
            _ if !(*b.nones & active).is_empty() => return Ok(false),
            Subtract => *a.nones,
            Multiply | Divide if b.bounds.0 > 0 => *a.nones,
            _ if !(*a.nones & active).is_empty() => return Ok(false),
            _ => Mask::EMPTY,
        };
        let is_division = matches!(op.kind, Divide | Remainder);
        let is_small = |(least, most): Bounds| least >= 0 && most <= i64::from(i32::MAX);
        let (mut of_a, mut of_b) = (a.bounds, b.bounds);
        let is_moderate = |(least, most): Bounds| least > -(1 << 30) && most < 1 << 30;
        if !bounds_of(op.kind, of_a, of_b).is_some_and(fits::<T>) || is_division && !is_moderate(of_a) {
            (of_a, of_b) = (self.measured(a), self.measured(b));
        }
        let Some(bounds) = bounds_of(op.kind, of_a, of_b) else { return Ok(false) };
        self.require_width(fits::<T>(bounds))?;
        let (result, a, b) = self.file.split(regs[0], regs[1]);
        let (Some(Numbers { ints: a, .. }), Some(Numbers { ints: b, .. })) = (a.numbers(), b.numbers()) else {
            return Ok(false);
        };
        let out = result.set_lanes(Tag::Int, bounds, nones, self.width);
        // Adding a multiple of the divisor makes each dividend one that a `Divisor` takes.
        let laps = if is_division { -(of_a.0.min(0).div_euclid(of_b.0).max(i32::MIN.into())) } else { 0 };
        let lift = laps.saturating_mul(of_b.0);
        let is_lifted = is_small((0, lift)) && is_small((of_a.0.saturating_add(lift), of_a.1.saturating_add(lift)));
        let divisor = (is_division && is_lifted && of_b.0 == of_b.1).then(|| Divisor::new(of_b.0)).flatten();
        let [laps, lift] = [laps, lift].map(T::cut);
        match (op.kind, a, divisor) {
            (Add, ..) => kernels::combine(out, a, b, T::plus),
            (Subtract, ..) => kernels::combine(out, a, b, T::minus),
            (Multiply, ..) => kernels::combine(out, a, b, T::times),
            (Least, ..) => kernels::combine(out, a, b, Ord::min),
            (Greatest, ..) => kernels::combine(out, a, b, Ord::max),
            (Abs, Ints::Each(a), _) => kernels::map(out, a, |a: T| a.max(T::default().minus(a))),
            (Divide, Ints::Each(a), Some(divisor)) => {
                kernels::map(out, a, |a: T| divisor.quotient(a.plus(lift)).minus(laps))
            }
            (Remainder, Ints::Each(a), Some(divisor)) => {
                let by = T::cut(of_b.0);
                kernels::map(out, a, |a: T| a.plus(lift).minus(divisor.quotient(a.plus(lift)).times(by)));
            }
            (Divide | Remainder, ..) => {
                let operation = if op.kind == Divide { Arithmetic::Divide } else { Arithmetic::Remainder };
                // The divisor is positive, so there is always a result.
                let result_at = |lane| operation.checked(a.at(lane).into(), b.at(lane).into()).unwrap_or_default();
                (active - nones).for_each(|lane| out[lane] = T::cut(result_at(lane)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The lanes in which `a == b` or `a < b` holds. Plain `none` equals itself, and is above every number.
    pub fn comparison(&mut self, op: &Op) -> Outcome<Option<Mask>> {
        let Some([a, b]) = self.number_operands([op.a, op.b])?.filter(|[a, b]| a.tag == b.tag) else { return Ok(None) };
        let (of_a, of_b) = (*a.nones, *b.nones);
        Ok(Some(match op.kind {
            Kind::IfEqual => (kernels::compare(a.ints, b.ints, |a, b| a == b) - (of_a | of_b)) | (of_a & of_b),
            _ => (kernels::compare(a.ints, b.ints, |a, b| a < b) | of_b) - of_a,
        }))
    }

    /// The lanes for which [`Kind::IfBeaten`] jumps. The best so far only improves, so an old one will do. If it is that of
    /// the block's own loop, the lanes also beat each other.
    pub fn beaten(&mut self, op: &Op) -> Mask {
        self.file.column_mut(op.a).fill(self.width);
        let (own, best) = (self.file.column(op.a), self.file.column(op.b));
        let Some((own, best)) =
            own.numbers().filter(|own| own.tag == Tag::Int && fits::<T>(own.bounds)).zip(best.same())
        else {
            return self
                .active
                .filter(|lane| best.stored(lane).is_some_and(|best| is_beaten(&own.get(lane), best, op.when)));
        };
        let mut best = leading_part(best).int().filter(|&best| fits::<T>((best, best)));
        if self.is_outer(op.b) && !(self.active - *own.nones).is_empty() {
            let (least, most) = self.measured(own);
            best = if op.when { best.max(Some(most)) } else { Some(best.map_or(least, |best| best.min(least))) };
            self.has_looked_ahead = true;
        }
        let Some(best) = best.map(|best| Ints::Same(T::cut(best))) else { return Mask::EMPTY };
        let (low, high) = if op.when { (own.ints, best) } else { (best, own.ints) };
        kernels::compare(low, high, |a, b| a < b) - *own.nones
    }
}
