//! Where the items of a block go: into a total in each lane, or to the sink of the block's own loop.

use std::ops::Range;

use super::BlockEnd;
use super::arithmetic::bounds_of;
use super::block::{Block, Outcome, Setback, truths};
use super::column::{Column, Form, Numbers, Tag, fits, hull};
use super::kernels::{self, Ints, Lane};
use super::mask::Mask;
use crate::data::builtin::{Arithmetic, Fold, Id, Operator};
use crate::data::value::Value;
use crate::runtime::eval::compiled::code::{Kind, Op, Role};
use crate::runtime::eval::compiled::frame::Builder;
use crate::runtime::eval::compiled::loops::Progress;
use crate::runtime::eval::compiled::meaning::Meaning;

/// A block that runs its sink more often than this would hold too many columns.
const MAX_YIELDS: usize = 256;

/// The items that some lanes have given to a sink.
pub struct Yield<T> {
    sink: usize,
    lanes: Mask,
    items: Column<T>,
    /// The values, if the items are the places of a valued layer.
    values: Column<T>,
}

impl<T: Lane> Yield<T> {
    pub fn clear(&mut self) {
        self.items.clear();
        self.values.clear();
    }
}

/// The sum, the least or the greatest of some ints.
pub struct Partial {
    sink: usize,
    total: i64,
    /// For a sum: a bound on how far from its start it gets, in whatever order the ints are added.
    reach: i64,
}

impl<T: Lane> Block<'_, '_, '_, T> {
    /// Adds an item to a fold that each lane has for itself.
    pub fn fold_in_lanes(&mut self, op: &Op, fold: Fold) -> Outcome {
        self.load(op.to);
        let combined = |kind: Kind| Op::new(kind, op.to, op.to, op.a);
        let arithmetic = |operation: Arithmetic| Meaning::Operator(Operator::Arithmetic(operation));
        match fold {
            Fold::Sum if self.add_in_place(op)? => return Ok(()),
            Fold::Sum => self.compute(&combined(Kind::Add), arithmetic(Arithmetic::Add), &[op.to, op.a])?,
            Fold::Product => {
                self.compute(&combined(Kind::Multiply), arithmetic(Arithmetic::Multiply), &[op.to, op.a])?
            }
            Fold::Min | Fold::Max => return self.keep_best(op, fold),
            Fold::First | Fold::Last => {
                self.store_copy(op.to, op.a, true);
                self.send(if fold == Fold::First { self.active } else { Mask::EMPTY }, op.target as usize);
                return Ok(());
            }
            Fold::Any | Fold::All => {
                let items = self.file.column(op.a);
                let (holding, nones) = (truths(items, self.active), items.nones_among(self.active));
                self.cut_at_first(nones);
                let settling = if fold == Fold::Any { self.active & holding } else { self.active - holding };
                self.for_lanes(settling, |this| this.store_same(op.to, Value::Bool(fold == Fold::Any), true));
                self.send(settling, op.target as usize);
                return Ok(());
            }
            Fold::Count | Fold::Lcm | Fold::Gcd | Fold::Xor | Fold::MinByKey | Fold::MaxByKey | Fold::Only => {
                return Err(Setback::Unsuited);
            }
        }
        self.store(op.to, true);
        Ok(())
    }

    /// Does some work that cuts nothing with only some of the lanes active, if there are any.
    fn for_lanes(&mut self, lanes: Mask, work: impl FnOnce(&mut Self)) {
        if !lanes.is_empty() {
            let all = std::mem::replace(&mut self.active, lanes);
            work(self);
            self.active = all;
        }
    }

    /// Returns false unless the total and the item are ints whose bounds rule out an overflow.
    fn add_in_place(&mut self, op: &Op) -> Outcome<bool> {
        let (active, width) = (self.active, self.width);
        let Some([total, item]) = self.number_operands([op.to, op.a])? else { return Ok(false) };
        let bounds = bounds_of(Kind::Add, total.bounds, item.bounds).map(|sum| hull(sum, total.bounds));
        let Some(bounds) = bounds.filter(|&bounds| fits::<T>(bounds)) else { return Ok(false) };
        let Some((total, item)) = self.file.pair(op.to, op.a) else { return Ok(false) };
        let Some(item) = item.numbers().filter(|item| item.tag == Tag::Int && total.make_lanes(Tag::Int, width)) else {
            return Ok(false);
        };
        kernels::update(&mut total.lanes, &active, item.ints, T::plus);
        (total.bounds, total.nones) = (bounds, total.nones | (*item.nones & active));
        Ok(true)
    }

    fn keep_best(&mut self, op: &Op, fold: Fold) -> Outcome {
        let (kind, id) = if fold == Fold::Min { (Kind::Least, Id::Min) } else { (Kind::Greatest, Id::Max) };
        // The count of items is 0 where it has been written, and is taken out of the lanes that get an item.
        let counts = op.to.plus(1);
        self.load(counts);
        let firsts = self.active & self.file.column(counts).written;
        let counts = self.file.column_mut(counts);
        counts.written = counts.written - firsts;
        self.for_lanes(firsts, |this| this.store_copy(op.to, op.a, true));
        self.active = self.active - firsts;
        if !self.active.is_empty() {
            self.compute(&Op::new(kind, op.to, op.to, op.a), Meaning::builtin(id), &[op.to, op.a])?;
            self.store(op.to, true);
        }
        self.active |= firsts & Mask::below(self.limit);
        Ok(())
    }

    /// Keeps what the active lanes give to the sink of the block's own loop.
    pub fn yield_item(&mut self, at: usize) -> Outcome {
        let op = &self.run.ops[at];
        if matches!(op.kind, Kind::Sum | Kind::Min | Kind::Max) && self.add_to_partial(at)? {
            return Ok(());
        }
        let settles = match self.run.code.details[at].role {
            Role::Fold(Fold::First) => true,
            Role::Fold(fold @ (Fold::Any | Fold::All)) => {
                self.file.column(op.a).same() == Some(&(fold == Fold::Any).into())
            }
            _ => false,
        };
        (self.file.yielded < MAX_YIELDS).then_some(()).ok_or(Setback::Unsuited)?;
        let (mut yields, index) = (std::mem::take(&mut self.file.yields), self.file.yielded);
        let blank = || Yield { sink: at, lanes: Mask::EMPTY, items: Column::default(), values: Column::default() };
        yields.resize_with(yields.len().max(index + 1), blank);
        (yields[index].sink, yields[index].lanes) = (at, self.active);
        yields[index].items.copy(self.file.column(op.a));
        yields[index].values.copy(self.file.column(op.b));
        (self.file.yields, self.file.yielded) = (yields, index + 1);
        if let Some(lane) = self.active.first().filter(|_| settles) {
            (self.limit, self.is_cut_short) = (lane + 1, false);
            self.keep_below(lane);
        }
        Ok(())
    }

    /// Returns false unless the items are ints.
    fn add_to_partial(&mut self, at: usize) -> Outcome<bool> {
        let (op, active) = (&self.run.ops[at], self.active);
        let is_plain = |items: &Numbers<T>| items.tag == Tag::Int && (*items.nones & active).is_empty();
        let Some([items, _]) = self.number_operands([op.a; 2])?.filter(|[items, _]| is_plain(items)) else {
            return Ok(false);
        };
        let largest = items.bounds.0.saturating_abs().max(items.bounds.1.saturating_abs());
        let reach = if op.kind == Kind::Sum { largest.saturating_mul(active.count() as i64) } else { 0 };
        let total = match (op.kind, items.ints) {
            (Kind::Sum, Ints::Same(int)) => int.into().wrapping_mul(active.count() as i64),
            (_, Ints::Same(int)) => int.into(),
            (Kind::Sum, Ints::Each(ints)) if reach <= T::MAX => {
                kernels::reduce(ints, &active, T::default(), T::plus).into()
            }
            (Kind::Sum, Ints::Each(ints)) => kernels::reduce::<T, i64>(ints, &active, 0, i64::wrapping_add),
            (Kind::Min, Ints::Each(ints)) => kernels::reduce(ints, &active, T::cut(T::MAX), Ord::min).into(),
            (_, Ints::Each(ints)) => kernels::reduce(ints, &active, T::cut(T::MIN), Ord::max).into(),
        };
        self.partial = Some(match (self.partial.take(), op.kind) {
            (None, _) => Partial { sink: at, total, reach },
            (Some(before), Kind::Min) => Partial { total: total.min(before.total), ..before },
            (Some(before), Kind::Max) => Partial { total: total.max(before.total), ..before },
            (Some(before), _) => {
                Partial { sink: at, total: total.wrapping_add(before.total), reach: reach.saturating_add(before.reach) }
            }
        });
        Ok(true)
    }

    /// Gives the items of the lanes below the limit to the loop's sink, as the scalar code would have.
    pub fn commit(&mut self, rest: &Range<i64>) -> Outcome<BlockEnd> {
        if let Some(Partial { sink, total, reach }) = self.partial.take() {
            let so_far = &self.run.frame.regs[self.run.ops[sink].to.index()];
            let may_overflow =
                reach > 0 && so_far.int().is_none_or(|int| int.saturating_abs().saturating_add(reach) == i64::MAX);
            if may_overflow || self.file.yielded > 0 && self.run.ops[sink].kind == Kind::Sum {
                return Err(Setback::Unsuited);
            }
            self.run.give(sink, Value::Int(total), Value::None).map_err(|stop| self.run.placed(sink, stop))?;
        }
        // A block that is cut at its first lane has done nothing, and the scalar code counts that member.
        if let Some(counter) = self.run.frame.counter.as_mut().filter(|_| self.limit > 0) {
            counter.runs.iter_mut().zip(&self.runs).for_each(|(total, runs)| *total += runs);
        }
        let (counted, (instructions, single_lanes)) = (self.members & Mask::below(self.limit), self.effort);
        let progress = match self.give_yields(counted)? {
            Some(sink) => Progress::Settled(self.run.ops[sink].target as usize),
            None => Progress::Reached(self.position_at_limit(rest)),
        };
        // An instruction takes about as long as it does for ten members in scalar code, and a single lane as for four.
        let cost = 10 * instructions + 4 * single_lanes;
        let has_paid = matches!(progress, Progress::Settled(_)) || cost <= instructions * counted.count() + 64;
        let has_paid = has_paid && !(self.is_cut_short && counted.count() < 16);
        Ok(BlockEnd { progress, size: self.width as i64, is_cut_short: self.is_cut_short, has_paid })
    }

    /// Gives the sink that is settled, if one is.
    fn give_yields(&mut self, counted: Mask) -> Outcome<Option<usize>> {
        let (run, yields) = (&mut *self.run, &mut self.file.yields[..self.file.yielded]);
        let is_only = yields.len() == 1;
        let mut pending = Mask::EMPTY;
        for given in yields.iter_mut() {
            given.lanes = given.lanes & counted;
            let builder = run.frame.builders.last_mut().filter(|_| run.ops[given.sink].kind == Kind::Push);
            let is_list = matches!(builder, Some(Builder::List(_)));
            let is_added = builder.is_some_and(|builder| add_at_once(builder, given, is_only));
            run.evaluator.context.meter.spend(if is_added && !is_list { 0 } else { given.lanes.count() })?;
            if is_added {
                given.lanes = Mask::EMPTY;
            }
            pending |= given.lanes;
        }
        let mut end = Ok(None);
        pending.for_each(|lane| {
            for given in yields.iter().filter(|given| given.lanes.contains(lane)) {
                if let Ok(None) = end {
                    let is_settled = run.give(given.sink, given.items.get(lane), given.values.get(lane));
                    end = is_settled.map(|is| is.then_some(given.sink)).map_err(|stop| run.placed(given.sink, stop));
                }
            }
        });
        Ok(end?)
    }
}

/// Adds the items of one yield to a collection all at once. Returns false if they must be added one by one. A list keeps
/// its order, and the first value of a place counts, so those need that no other yield has to come in between.
fn add_at_once<T: Lane>(builder: &mut Builder, given: &Yield<T>, is_only: bool) -> bool {
    let present = given.lanes - given.items.nones;
    if let (Builder::List(items), &Form::Lanes(tag), true) = (&mut *builder, &given.items.form, is_only) {
        let (ints, is_plain) = (&given.items.lanes, tag == Tag::Int && present == given.lanes);
        match given.lanes.count() {
            count if is_plain && given.lanes == Mask::below(count) => {
                items.extend(ints[..count].iter().map(|&int| Value::Int(int.into())));
            }
            _ => given.lanes.for_each(|lane| items.push(given.items.get(lane))),
        }
        return true;
    }
    if let (Builder::Places(places), Form::Lanes(Tag::Cell | Tag::Edge)) = (&mut *builder, &given.items.form) {
        present.for_each(|lane| places.add_place(given.items.lanes[lane].into() as u32));
        places.overhangs |= present != given.lanes;
        return true;
    }
    if let (Builder::ValuedLayer(layer), Form::Lanes(Tag::Cell | Tag::Edge), true) =
        (&mut *builder, &given.items.form, is_only)
    {
        present.for_each(|lane| layer.add_at(given.items.lanes[lane].into() as u32, &given.values.get(lane)));
        return true;
    }
    let Form::Run(Tag::Cell | Tag::Edge, first) = given.items.form else { return false };
    match (builder, given.values.numbers()) {
        (Builder::Places(places), _) => {
            places.add_window(first, &present.0);
            places.overhangs |= present != given.lanes;
        }
        (Builder::ValuedLayer(layer), Some(values))
            if is_only && values.tag == Tag::Int && fits::<i32>(values.bounds) =>
        {
            let mut fresh = present - *values.nones;
            let Some(slots) = (!fresh.is_empty()).then(|| layer.claim_window(first, &mut fresh.0)).flatten() else {
                return false;
            };
            kernels::update(slots, &fresh, values.ints, |_, value: T| value.into() as i32);
        }
        _ => return false,
    }
    true
}
