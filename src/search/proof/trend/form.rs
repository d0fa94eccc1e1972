//! Linear forms over opaque terms, each with bounds on its slope.

/// Bounds on how much a value grows when the parameter grows by 1. For a bool or a set only the signs mean anything, with
/// `false` below `true`, and a set below its supersets. Whether a value with finite bounds is `none` does not depend on the
/// parameter.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Slope {
    least: f64,
    most: f64,
}

impl Slope {
    pub const FLAT: Self = Self::exactly(0.0);
    pub const RISING: Self = Self { least: 0.0, most: f64::INFINITY };
    pub const ANY: Self = Self { least: f64::NEG_INFINITY, most: f64::INFINITY };

    pub const fn exactly(slope: f64) -> Self {
        Self { least: slope, most: slope }
    }

    pub fn never_falls(self) -> bool {
        self.least >= 0.0
    }

    pub fn never_rises(self) -> bool {
        self.most <= 0.0
    }

    pub fn is_finite(self) -> bool {
        self.least.is_finite() && self.most.is_finite()
    }

    /// The factor is not 0.
    pub fn times(self, factor: f64) -> Self {
        let (a, b) = (self.least * factor, self.most * factor);
        Self { least: a.min(b), most: a.max(b) }
    }

    pub fn negated(self) -> Self {
        self.times(-1.0)
    }

    /// The slope of something that follows now one and now the other, without a jump.
    pub fn hull(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    /// The slope of any function of the value that never falls.
    pub fn sign(self) -> Self {
        let least = if self.never_falls() { 0.0 } else { f64::NEG_INFINITY };
        Self { least, most: if self.never_rises() { 0.0 } else { f64::INFINITY } }
    }
}

/// A sum of terms, ascending, each with a factor other than 0. Term 0 is the int 1.
#[derive(Clone, Default, PartialEq)]
pub(super) struct LinearForm(Vec<(usize, i64)>);

impl LinearForm {
    pub fn constant(int: i64) -> Self {
        Self(Vec::from_iter((int != 0).then_some((0, int))))
    }

    pub fn as_constant(&self) -> Option<i64> {
        match self.0[..] {
            [] => Some(0),
            [(0, int)] => Some(int),
            _ => None,
        }
    }
}

struct Term {
    slope: Slope,
    /// Whether it is a cost, or a layer of them, whose only `none` lies above every int.
    is_cost: bool,
    /// `x`, if the term is `max(0, x)`.
    positive_part_of: Option<LinearForm>,
}

pub(super) struct Terms(Vec<Term>);

impl Terms {
    pub fn new() -> Self {
        Self(vec![Term { slope: Slope::FLAT, is_cost: false, positive_part_of: None }])
    }

    fn add(&mut self, term: Term) -> LinearForm {
        self.0.push(term);
        LinearForm(vec![(self.0.len() - 1, 1)])
    }

    pub fn opaque(&mut self, slope: Slope) -> LinearForm {
        self.add(Term { slope, is_cost: false, positive_part_of: None })
    }

    pub fn cost(&mut self, slope: Slope) -> LinearForm {
        self.add(Term { slope, is_cost: true, positive_part_of: None })
    }

    /// `max(0, form)`.
    pub fn positive_part(&mut self, form: &LinearForm) -> LinearForm {
        match self.0.iter().position(|term| term.positive_part_of.as_ref() == Some(form)) {
            Some(term) => LinearForm(vec![(term, 1)]),
            None => {
                let slope = self.slope(form).hull(Slope::FLAT);
                self.add(Term { slope, is_cost: false, positive_part_of: Some(form.clone()) })
            }
        }
    }

    /// `a + factor * b`. The factors stay small, so that slopes are exact.
    pub fn sum(&mut self, a: &LinearForm, factor: i64, b: &LinearForm) -> LinearForm {
        const MAX_FACTOR: u64 = 1 << 16;
        let mut sum = a.0.clone();
        for &(term, times) in &b.0 {
            let at = sum.partition_point(|known| known.0 < term);
            let before = sum.get(at).filter(|known| known.0 == term).map(|known| known.1);
            let total = times.checked_mul(factor).and_then(|added| added.checked_add(before.unwrap_or(0)));
            // A term that may turn into `none` does not cancel.
            let is_exact = |total: &i64| {
                (term == 0 || total.unsigned_abs() <= MAX_FACTOR)
                    && (before.is_none() || self.0[term].slope.is_finite())
            };
            let Some(total) = total.filter(is_exact) else {
                let is_flat = self.slope(a) == Slope::FLAT && self.slope(b) == Slope::FLAT;
                return self.opaque(if is_flat { Slope::FLAT } else { Slope::ANY });
            };
            sum.splice(at..at + usize::from(before.is_some()), (total != 0).then_some((term, total)));
        }
        LinearForm(sum)
    }

    pub fn slope(&self, form: &LinearForm) -> Slope {
        form.0
            .iter()
            .map(|&(term, factor)| self.0[term].slope.times(factor as f64))
            .fold(Slope::FLAT, |sum, it| Slope { least: sum.least + it.least, most: sum.most + it.most })
    }

    /// Whether the form is one cost, plus what does not depend on the parameter.
    pub fn is_cost(&self, form: &LinearForm) -> bool {
        let mut varying = form.0.iter().filter(|(term, _)| self.0[*term].slope != Slope::FLAT);
        varying.next().is_some_and(|&(term, factor)| self.0[term].is_cost && factor == 1) && varying.next().is_none()
    }
}
