//! Puts the members of the block's loop into lanes, and runs the loops inside it.

use std::ops::Range;

use super::block::{Block, Outcome, Setback};
use super::column::{Column, Form, Tag, fits, hull};
use super::kernels::Lane;
use super::mask::Mask;
use super::places::window_of;
use crate::base::width::clamped;
use crate::data::board::Bits;
use crate::data::builtin::{Arithmetic, Operator};
use crate::data::value::{Layer, List, PlaceKind, Positions, Value, copy_of};
use crate::runtime::eval::compiled::code::{Kind, Op, cursor};
use crate::runtime::eval::compiled::loops::{Extent, member_at};
use crate::runtime::eval::compiled::meaning::Meaning;

/// A plane with fewer than one member in so many places is gone through by its members, and not as windows.
const MAX_PLACES_PER_MEMBER: usize = 24;

/// The plane of a layer whose members are too far apart for windows.
fn sparse_plane(layer: &Layer) -> Option<&Bits> {
    let Positions::Plane(bits) = layer.places().positions() else { return None };
    (layer.len() * MAX_PLACES_PER_MEMBER < 64 * bits.words().len()).then_some(bits)
}

impl<T: Lane> Block<'_, '_, '_, T> {
    pub fn load_members(&mut self, rest: &Range<i64>, lanes: usize) -> Outcome {
        let next = &self.run.ops[self.end];
        let (source, result) = (self.run.frame.regs[next.a.index()].unclipped(), self.file.result());
        let mut count = lanes.min((rest.end - rest.start) as usize);
        let (mut width, mut members, mut all_fit) = (count.next_multiple_of(64), Mask::below(count), true);
        match source {
            &Value::Int(first) => result.set_run(Tag::Int, first.wrapping_add(rest.start), Mask::EMPTY, count),
            Value::List(list) if let Some((first, _)) = list.bounds() => {
                result.set_run(Tag::Int, first.wrapping_add(rest.start), Mask::EMPTY, count);
            }
            Value::List(list) if Tag::of(&list.get(rest.start as u64)).is_none() => {
                result.form = Form::Items(list.clone(), rest.start as u64);
            }
            Value::Layer(layer) if let Some(bits) = sparse_plane(layer) => {
                let places =
                    std::iter::successors(bits.first_from(rest.start as u32), |place| bits.first_from(place + 1));
                let places: Vec<u32> = places.take_while(|&place| i64::from(place) < rest.end).take(lanes).collect();
                count = places.len();
                (width, members) = (count.next_multiple_of(64), Mask::below(count));
                result.gather(&members, width, |lane| layer.kind().value(places[lane]));
            }
            Value::Layer(layer) if let Positions::Plane(_) = layer.places().positions() => {
                let tag = if layer.kind() == PlaceKind::Cell { Tag::Cell } else { Tag::Edge };
                members = members & window_of(layer.places(), rest.start, members, width);
                result.set_run(tag, rest.start, Mask::EMPTY, width);
            }
            _ => {
                let member = |lane| member_at(source, rest.start + lane as i64, rest.end).unwrap_or_default().0;
                all_fit = result.gather(&members, width, member);
            }
        }
        (self.width, self.members, self.active, self.limit, self.is_cut_short) =
            (width, members, members, count, false);
        self.store(next.to, false);
        self.require_width(all_fit).map(drop)
    }

    /// The position at which the loop goes on after the lanes below the limit.
    pub fn position_at_limit(&self, rest: &Range<i64>) -> i64 {
        match self.run.frame.regs[self.run.ops[self.end].a.index()].unclipped() {
            Value::Layer(layer) if let Some(bits) = sparse_plane(layer) => {
                let mut places =
                    std::iter::successors(bits.first_from(rest.start as u32), |place| bits.first_from(place + 1));
                places.nth(self.limit).map_or(rest.end, |place| rest.end.min(place.into()))
            }
            _ => rest.start + self.limit as i64,
        }
    }

    /// All lanes go through an inner loop in step, so they share its position. Only a range may have ends of its own in each.
    pub fn begin_inner_loop(&mut self, op: &Op) -> Outcome {
        let (source, last, end) = (self.file.column(op.a), self.file.column(op.b), op.to.plus(cursor::END));
        let extent = match (op.kind, source.same(), last.same()) {
            (Kind::Begin, Some(collection), _) => Some(Extent::of(collection)),
            (Kind::Begin, None, _) => return Err(Setback::Unsuited),
            (_, Some(first), Some(last)) => Some(Extent::of_range(first, last)),
            _ => None,
        };
        // The lanes are better spent on an inner loop that is longer than the block.
        let most = 2 * self.members.count().max(8) as i64;
        if let Some(extent) = &extent {
            (extent.members <= most as u64).then_some(()).ok_or(Setback::Unsuited)?;
            self.store_same(end, Value::Int(extent.end), false);
        } else {
            let extent_at = |lane| Value::Int(Extent::of_range(&source.get(lane), &last.get(lane)).end);
            let mut ends = Column::default();
            let all_fit = ends.gather(&self.active, self.width, extent_at);
            (all_fit && ends.bounds.1 <= most).then_some(()).ok_or(Setback::Unsuited)?;
            *self.file.result() = ends;
            self.store(end, false);
        }
        self.store_same(op.to, Value::Int(extent.map_or(0, |extent| extent.first)), false);
        self.send(self.active, op.target as usize);
        Ok(())
    }

    pub fn next_inner_member(&mut self, at: usize) -> Outcome<usize> {
        let (op, end) = (&self.run.ops[at], self.run.ops[at].b.plus(cursor::END));
        let position = self.file.column(op.b).same().and_then(Value::int).ok_or(Setback::Unsuited)?;
        let mut after = position + 1;
        match self.file.column(end).same().and_then(Value::int) {
            Some(end) if position >= end => return Ok(at + 1),
            Some(_) => {}
            None => {
                let going_on = self.comparison(&Op::new(Kind::IfLess, op.to, op.b, end))?.ok_or(Setback::Unsuited)?;
                self.send(self.active - going_on, at + 1);
                if self.active.is_empty() {
                    return Ok(at + 1);
                }
            }
        }
        if op.kind == Kind::NextInRange {
            let add = Meaning::Operator(Operator::Arithmetic(Arithmetic::Add));
            self.compute(&Op::new(Kind::Add, op.to, op.a, op.b), add, &[op.a, op.b])?;
        } else {
            let found = self.file.column(op.a).same().and_then(|source| member_at(source, position, i64::MAX));
            let (member, next_position) = found.ok_or(Setback::Unsuited)?;
            (self.file.result().form, after) = (Form::Same(member), next_position);
        }
        self.store(op.to, false);
        self.file.column_mut(op.b).form = Form::Same(Value::Int(after));
        Ok(op.target as usize)
    }

    /// One part of the tuple in each lane, without a copy of the tuple.
    pub fn parts(&mut self, op: &Op) -> Outcome<bool> {
        const MAX_UNZIPPED: usize = 8;
        let part = op.target as usize;
        let whole_list = match &self.file.column(op.a).form {
            Form::Items(list, 0) if self.active == Mask::below(self.limit) && list.len() == self.limit as u64 => {
                Some(list.clone())
            }
            _ => None,
        };
        let mut unzipped = std::mem::take(&mut self.file.unzipped);
        let is_known = |(known, own, _): &&(List, usize, _)| {
            *own == part && whole_list.as_ref().is_some_and(|it| it.is_shared_with(known))
        };
        let outcome = match unzipped.iter().find(is_known) {
            Some((.., column)) => {
                self.file.result().copy(column);
                Ok(())
            }
            None => self.gather_parts(op, part).map(|()| {
                if let (Some(list), Form::Lanes(_)) = (whole_list, &self.file.result().form) {
                    unzipped.truncate(MAX_UNZIPPED);
                    unzipped.insert(0, (list, part, self.file.result().clone()));
                }
            }),
        };
        self.file.unzipped = unzipped;
        outcome.map(|()| true)
    }

    fn gather_parts(&mut self, op: &Op, part: usize) -> Outcome {
        let (result, tuples, _) = self.file.split(op.a, op.a);
        let all_fit = match &tuples.form {
            Form::Items(list, first) if let Some(records) = list.int_records() => {
                let ints = &records.ints[*first as usize * records.width + part..];
                result.gather(&self.active, self.width, |lane| Value::Int(ints[lane * records.width]))
            }
            _ => result.gather(&self.active, self.width, |lane| match tuples.stored(lane) {
                Some(tuple) => copy_of(tuple.part(part)),
                None => tuples.get(lane).part(part).clone(),
            }),
        };
        self.require_width(all_fit).map(drop)
    }

    /// The values of one map, by the key in each lane. Returns false for other operands.
    pub fn look_ups(&mut self, op: &Op) -> Outcome<bool> {
        let (width, (result, map, keys)) = (self.width, self.file.split(op.a, op.b));
        let Some(map @ Value::Set(pairs)) = map.same() else { return Ok(false) };
        let Form::Run(tag, first) = keys.form else {
            let all_fit = result.gather(&self.active, width, |lane| map.look_up(&keys.get(lane)));
            return self.require_width(all_fit).map(|_| true);
        };
        // The keys ascend, and so do the pairs, so only those in between are gone over.
        let lane_of =
            |pair: &Value| Tag::of(pair.part(0)).filter(|key| key.0 == tag).map(|(_, key)| key.saturating_sub(first));
        let pairs = &pairs[pairs.partition_point(|pair| lane_of(pair).is_some_and(|lane| lane < 0))..];
        let mut found = Mask::EMPTY;
        pairs
            .iter()
            .map_while(lane_of)
            .take_while(|&lane| lane < width as i64)
            .for_each(|lane| found.insert(lane as usize));
        found = (found & self.active) - keys.nones;
        let mut pairs = pairs.iter();
        let value_at = |lane| {
            pairs.find(|pair| lane_of(pair) == Some(lane as i64)).map_or(Value::None, |pair| copy_of(pair.part(1)))
        };
        let all_fit = result.gather(&found, width, value_at);
        result.set_none(self.active - found);
        self.require_width(all_fit).map(|_| true)
    }

    /// The items of a stored list, by the index in each lane. Returns false for other operands.
    pub fn items(&mut self, op: &Op) -> Outcome<bool> {
        self.file.column_mut(op.b).fill(self.width);
        let (result, list, indexes) = self.file.split(op.a, op.b);
        let Some(items) = list.same().and_then(|list| if let Value::List(list) = list { list.stored() } else { None })
        else {
            return Ok(false);
        };
        if let Some(indexes) =
            indexes.numbers().filter(|it| fits::<T>(it.bounds) && (*it.nones & self.active).is_empty())
        {
            let (mut bounds, mut are_ints) = ((i64::MAX, i64::MIN), true);
            let out = result.set_lanes(Tag::Int, bounds, Mask::EMPTY, self.width);
            self.active.for_each(|lane| match items.get(clamped(indexes.ints.at(lane).into() as u64)) {
                Some(&Value::Int(int)) => (out[lane], bounds) = (T::cut(int), hull(bounds, (int, int))),
                _ => are_ints = false,
            });
            if are_ints {
                result.bounds = bounds;
                return self.require_width(fits::<T>(bounds));
            }
        }
        let item_at = |lane| items.get(usize::try_from(indexes.get(lane).int()?).ok()?);
        let all_fit = result.gather(&self.active, self.width, |lane| item_at(lane).map_or(Value::None, copy_of));
        self.require_width(all_fit).map(|_| true)
    }
}
