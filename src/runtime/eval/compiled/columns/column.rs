//! What one register holds for all the members of a block.

use super::kernels::{self, Ints, Lane};
use super::mask::Mask;
use crate::data::board::{Cell, Direction, Edge};
use crate::data::value::{List, Value, copy_of};

/// The type of the values whose ints are in lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Int,
    Bool,
    Cell,
    Edge,
    /// A short one, with [`PART_BITS`] for each part, so that the ints are in the order of the directions.
    Direction,
}

const PART_BITS: u32 = 10;
const LEAST_PART: i64 = -(1 << PART_BITS) / 2;

/// The least and the greatest int of the lanes that have a value.
pub type Bounds = (i64, i64);

#[derive(Clone)]
pub enum Form {
    /// One value for all lanes.
    Same(Value),
    /// Each lane has this int plus its own number. That is how cells in reading order stay a window of the board.
    Run(Tag, i64),
    Lanes(Tag),
    /// Each lane has the item of a list at this index plus its own number.
    Items(List, u64),
    Boxed,
}

#[derive(Clone)]
pub struct Column<T> {
    pub form: Form,
    /// The lanes for which the register has been set.
    pub written: Mask,
    /// In a run or in lanes: those that hold plain `none`.
    pub nones: Mask,
    pub bounds: Bounds,
    pub lanes: Vec<T>,
    /// Whether `lanes` has the ints of the run.
    pub is_filled: bool,
    pub boxed: Vec<Value>,
    /// The boxes that may hold something. Often few lanes come to an instruction that needs them.
    filled_boxes: Mask,
}

/// A column whose values are ints of one type, or plain `none`.
#[derive(Clone, Copy)]
pub struct Numbers<'c, T> {
    pub ints: Ints<'c, T>,
    pub tag: Tag,
    pub bounds: Bounds,
    pub nones: &'c Mask,
}

impl Tag {
    #[inline]
    pub fn of(value: &Value) -> Option<(Self, i64)> {
        Some(match *value {
            Value::Int(int) => (Self::Int, int),
            Value::Bool(truth) => (Self::Bool, truth.into()),
            Value::Cell(cell) => (Self::Cell, cell.0.into()),
            Value::Edge(edge) => (Self::Edge, edge.0.into()),
            Value::Direction(direction) => {
                let [level, row, col] = direction.parts().map(|part| part - LEAST_PART);
                ((level | row | col) >> PART_BITS == 0)
                    .then_some((Self::Direction, (level << PART_BITS | row) << PART_BITS | col))?
            }
            _ => return None,
        })
    }

    #[inline]
    pub fn value(self, int: i64) -> Value {
        match self {
            Self::Int => Value::Int(int),
            Self::Bool => Value::Bool(int != 0),
            Self::Cell => Value::Cell(Cell(int as u32)),
            Self::Edge => Value::Edge(Edge(int as u32)),
            Self::Direction => {
                let [level, row, col] =
                    [2, 1, 0].map(|at| ((int >> (at * PART_BITS)) % (1 << PART_BITS) + LEAST_PART) as i32);
                Value::Direction(Direction { level, row, col })
            }
        }
    }
}

pub fn fits<T: Lane>((least, most): Bounds) -> bool {
    T::MIN <= least && most <= T::MAX
}

pub fn hull(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}

impl<T: Lane> Default for Column<T> {
    fn default() -> Self {
        let (written, nones, lanes, boxed) = (Mask::EMPTY, Mask::EMPTY, Vec::new(), Vec::new());
        Self {
            form: Form::Same(Value::None),
            written,
            nones,
            bounds: (0, 0),
            lanes,
            is_filled: false,
            boxed,
            filled_boxes: Mask::EMPTY,
        }
    }
}

impl<T: Lane> Column<T> {
    pub fn same(&self) -> Option<&Value> {
        if let Form::Same(value) = &self.form { Some(value) } else { None }
    }

    pub fn set_run(&mut self, tag: Tag, first: i64, nones: Mask, width: usize) {
        (self.form, self.nones, self.is_filled) = (Form::Run(tag, first), nones, false);
        self.bounds = (first, first.saturating_add(width as i64 - 1));
    }

    /// Gives the lanes for the caller to fill.
    pub fn set_lanes(&mut self, tag: Tag, bounds: Bounds, nones: Mask, width: usize) -> &mut [T] {
        (self.form, self.bounds, self.nones) = (Form::Lanes(tag), bounds, nones);
        self.lanes.resize(width, T::default());
        &mut self.lanes
    }

    /// Spells out a run, which [`Self::numbers`] needs.
    pub fn fill(&mut self, width: usize) {
        if let (Form::Run(_, first), false) = (&self.form, self.is_filled) {
            self.lanes.resize(width, T::default());
            let first = T::cut(*first);
            kernels::fill(&mut self.lanes, |lane| first.plus(lane.into()));
            self.is_filled = true;
        }
    }

    /// `None` if it has other values. The ints are right only if the bounds [fit](fits).
    pub fn numbers(&self) -> Option<Numbers<'_, T>> {
        match self.form {
            Form::Same(ref value) => {
                let (tag, int) = Tag::of(value)?;
                Some(Numbers { ints: Ints::Same(T::cut(int)), tag, bounds: (int, int), nones: &Mask::EMPTY })
            }
            Form::Run(..) if !self.is_filled => None,
            Form::Run(tag, _) | Form::Lanes(tag) => {
                Some(Numbers { ints: Ints::Each(&self.lanes), tag, bounds: self.bounds, nones: &self.nones })
            }
            Form::Items(..) | Form::Boxed => None,
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Value {
        match &self.form {
            Form::Same(value) => copy_of(value),
            Form::Run(..) | Form::Lanes(_) if self.nones.contains(lane) => Value::None,
            Form::Run(tag, first) => tag.value(first.wrapping_add(lane as i64)),
            Form::Lanes(tag) => tag.value(self.lanes[lane].into()),
            Form::Items(list, first) => list.get(first + lane as u64),
            Form::Boxed => self.boxed[lane].clone(),
        }
    }

    /// The value of a lane without a copy, if it is stored as a value.
    #[inline]
    pub fn stored(&self, lane: usize) -> Option<&Value> {
        match &self.form {
            Form::Same(value) => Some(value),
            Form::Items(list, first) => list.stored()?.get(*first as usize + lane),
            Form::Boxed => self.boxed.get(lane),
            Form::Run(..) | Form::Lanes(_) => None,
        }
    }

    /// Those of some lanes that hold a form of `none`.
    pub fn nones_among(&self, lanes: Mask) -> Mask {
        match &self.form {
            Form::Same(value) => {
                if value.is_none() {
                    lanes
                } else {
                    Mask::EMPTY
                }
            }
            Form::Run(..) | Form::Lanes(_) => self.nones & lanes,
            Form::Items(..) | Form::Boxed => lanes.filter(|lane| self.get(lane).is_none()),
        }
    }

    /// Takes the values of some lanes, and keeps them as ints if it can. Returns false if only their size prevents that.
    #[inline(always)]
    pub fn gather(&mut self, lanes: &Mask, width: usize, mut value_at: impl FnMut(usize) -> Value) -> bool {
        let (mut tag, mut bounds, mut nones) = (None, (i64::MAX, i64::MIN), Mask::EMPTY);
        let (mut others, mut all_fit) = (Mask::EMPTY, true);
        self.lanes.resize(width, T::default());
        lanes.for_each(|lane| {
            let value = value_at(lane);
            match Tag::of(&value) {
                Some((own, int)) if fits::<T>((int, int)) && *tag.get_or_insert(own) == own => {
                    (self.lanes[lane], bounds) = (T::cut(int), hull(bounds, (int, int)));
                }
                None if matches!(value, Value::None) => nones.insert(lane),
                number => {
                    all_fit &= number.is_none();
                    self.boxed.resize(self.boxed.len().max(width), Value::None);
                    self.boxed[lane] = value;
                    others.insert(lane);
                }
            }
        });
        (self.form, self.bounds, self.nones) = (tag.map_or(Form::Same(Value::None), Form::Lanes), bounds, nones);
        if !others.is_empty() {
            self.filled_boxes |= others;
            self.make_boxed(*lanes - others, width);
        }
        all_fit
    }

    /// Gives `none` to some lanes that [`Self::gather`] has left out.
    pub fn set_none(&mut self, lanes: Mask) {
        self.nones |= lanes;
        if let Form::Boxed = self.form {
            lanes.for_each(|lane| self.boxed[lane] = Value::None);
            self.filled_boxes |= lanes;
        }
    }

    /// Turns some lanes into values of their own, and leaves the other boxes as they are.
    fn make_boxed(&mut self, lanes: Mask, width: usize) {
        if !matches!(self.form, Form::Boxed) {
            self.boxed.resize(self.boxed.len().max(width), Value::None);
            lanes.for_each(|lane| self.boxed[lane] = self.get(lane));
            self.filled_boxes |= lanes;
            self.form = Form::Boxed;
        }
    }

    /// Becomes a copy of another column.
    pub fn copy(&mut self, other: &Self) {
        (self.form, self.nones, self.bounds, self.is_filled) = (other.form.clone(), other.nones, other.bounds, false);
        match other.form {
            Form::Lanes(_) => self.lanes.clone_from(&other.lanes),
            Form::Boxed => {
                self.boxed.resize(self.boxed.len().max(other.boxed.len()), Value::None);
                other.filled_boxes.for_each(|lane| self.boxed[lane] = other.boxed[lane].clone());
                self.filled_boxes |= other.filled_boxes;
            }
            Form::Same(_) | Form::Run(..) | Form::Items(..) => {}
        }
    }

    /// Gives its ints lanes that may be changed. Returns false if it has other values than ints of this type and `none`.
    pub fn make_lanes(&mut self, wanted: Tag, width: usize) -> bool {
        self.fill(width);
        let (bounds, nones) = match (&self.form, self.numbers()) {
            (Form::Same(Value::None), _) => ((i64::MAX, i64::MIN), Mask::below(width)),
            (_, Some(Numbers { tag, bounds, ints, nones })) if tag == wanted && fits::<T>(bounds) => {
                let nones = *nones;
                if let Ints::Same(int) = ints {
                    self.lanes.clear();
                    self.lanes.resize(width, int);
                }
                (bounds, nones)
            }
            _ => return false,
        };
        self.set_lanes(wanted, bounds, nones, width);
        true
    }

    /// Takes the values of another column in some lanes, and keeps the rest. Returns whether that went lane by lane.
    pub fn blend(&mut self, other: &Self, lanes: Mask, width: usize) -> bool {
        let kept = self.written - lanes;
        self.written |= lanes;
        if self.same().is_some_and(|own| own.is_inline() && Some(own) == other.same()) {
            return false;
        }
        let is_none = matches!(other.same(), Some(Value::None));
        let new = other.numbers().filter(|new| fits::<T>(new.bounds));
        let tag = if is_none { self.tag() } else { new.map(|new| new.tag) };
        match (tag.is_some_and(|tag| self.make_lanes(tag, width)), new) {
            (true, None) => self.nones |= lanes,
            (true, Some(new)) => {
                kernels::update(&mut self.lanes, &lanes, new.ints, |_, new| new);
                (self.bounds, self.nones) =
                    (hull(self.bounds, new.bounds), (self.nones - lanes) | (*new.nones & lanes));
            }
            _ => {
                self.make_boxed(kept, width);
                lanes.for_each(|lane| self.boxed[lane] = other.get(lane));
                self.filled_boxes |= lanes;
                return true;
            }
        }
        false
    }

    pub fn tag(&self) -> Option<Tag> {
        match self.form {
            Form::Same(ref value) => Tag::of(value).map(|(tag, _)| tag),
            Form::Run(tag, _) | Form::Lanes(tag) => Some(tag),
            Form::Items(..) | Form::Boxed => None,
        }
    }

    /// Lets go of the values, so that their owners can change them in place again.
    pub fn clear(&mut self) {
        (self.form, self.written) = (Form::Same(Value::None), Mask::EMPTY);
        if !self.filled_boxes.is_empty() {
            std::mem::take(&mut self.filled_boxes).for_each(|lane| self.boxed[lane] = Value::None);
        }
    }
}
