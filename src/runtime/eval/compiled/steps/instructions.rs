//! The instructions on the state that take long or are seldom met. `quick.rs` has the others.

use super::Workspace;
use super::rays::Rays;
use super::workspace::Change;
use crate::base::stop::{Result, internal_error};
use crate::compile::program::Update;
use crate::data::builtin::{Context, SetOperation};
use crate::data::value::{Layer, PlaceKind, Value, set};
use crate::runtime::eval::compiled::code::{Code, Detail, Kind, Op, Role};
use crate::runtime::eval::updated;
use crate::runtime::layout::too_narrow;
use crate::runtime::step::{MAX_ROUNDS, MAX_SLIDE_TURNS, loop_too_long, negative_cost, slide_too_long, storable};

impl Workspace {
    /// Runs one instruction, and gives the next.
    pub fn instruction(&mut self, context: &mut Context, code: &Code, at: usize, regs: &mut [Value]) -> Result<usize> {
        let (op, detail) = (&code.ops[at], &code.details[at]);
        let (slot, a, b) = (usize::from(op.slot), &regs[op.a.index()], &regs[op.b.index()]);
        let jump_if = |condition: bool| Ok(if condition { op.target as usize } else { at + 1 });
        let result = match (op.kind, &detail.role) {
            (Kind::LoadLayer, _) => self.whole(context, slot)?.into(),
            (Kind::CountLayer, _) if self.is_in_place || self.accesses.is_some() => {
                Value::Int(self.whole(context, slot)?.len() as i64)
            }
            (Kind::CountLayer, _) => Value::Int(self.layout.layer(slot).count(&self.row)),
            (Kind::IfAnyInside | Kind::IfAnyOutside, _) => {
                return jump_if(self.has_any(context, slot, a, b, op.kind == Kind::IfAnyInside)? == op.when);
            }
            (Kind::Sift, _) => self.sifted(context, slot, a, op.when)?,
            (Kind::Write | Kind::WriteAll | Kind::AddAll | Kind::StoreLayer, _) => {
                return self.change(context, op, detail, regs).map(|()| at + 1);
            }
            (Kind::Storable, Role::Slot(variable)) => storable(variable, updated(a, Update::Set, a))?,
            (Kind::Choose | Kind::Fallback, _) => return Ok(self.branch(code, at, regs)),
            (Kind::Blocked, _) if let Value::Int(choice) = *a => {
                self.note_blocked(choice as usize);
                return Ok(at + 1);
            }
            (Kind::Retry, _) => {
                context.meter.spend(4)?;
                return Ok(self.backtrack(code, regs).unwrap_or(at + 1));
            }
            (Kind::Round, _) => return jump_if(self.loop_comes_round(context, at, op, detail, regs)?),
            (Kind::Turn, _) => return jump_if(self.slide_comes_round(context, op, detail, regs)?),
            (Kind::IfRepeated, _) => return jump_if(self.is_repeat(op.slot, [a.clone(), b.clone()]) == op.when),
            (Kind::Sweep, _) => {
                let [directions, obstacles, length] = [0, 1, 2].map(|index| &regs[detail.operands[index].index()]);
                let rays =
                    a.cell().zip(length.int()).map(|(start, length)| Rays { start, directions, obstacles, length });
                match rays.zip(self.valuation) {
                    Some((rays, valuation)) => self.sweeps.new_targets(context, (op.slot, valuation), &rays)?,
                    None => Value::None,
                }
            }
            (Kind::Emit, Role::Emit(end)) => {
                let [cost, landing, set_at] = [end.cost, end.landing, end.cost_set_at].map(|reg| &regs[reg.index()]);
                let Some((cost, set_at)) = cost.int().filter(|&cost| cost < 0).zip(set_at.int()) else {
                    return Err(too_narrow());
                };
                let (cost, set_at) = (self.unit.decode(cost), code.cost_spans[set_at as usize]);
                return Err(negative_cost(&context.grid.board, landing.cell(), cost, set_at).into());
            }
            _ => return Err(internal_error("an instruction on the state has operands that it cannot take").into()),
        };
        set(&mut regs[op.to.index()], result);
        Ok(at + 1)
    }

    /// A changing layer, of which every place counts as read.
    fn whole(&mut self, context: &mut Context, slot: usize) -> Result<Layer> {
        self.record_all(context, slot);
        let is_at_hand = !self.slots[slot].is_none();
        let layer = self.layer(slot).to_layer(PlaceKind::Cell);
        context.meter.spend(if is_at_hand { 0 } else { layer.bulk() }).map(|()| layer)
    }

    fn record_all(&mut self, context: &Context, slot: usize) {
        if let Some(accesses) = &mut self.accesses {
            accesses.extend(context.grid.whole_places().iter().map(|place| (slot, place)));
        }
    }

    /// Whether a changing layer has a member inside a set, or one outside it. Unless `wanted` is `none`, only the members
    /// with that value count.
    fn has_any(
        &mut self,
        context: &mut Context,
        slot: usize,
        set: &Value,
        wanted: &Value,
        inside: bool,
    ) -> Result<bool> {
        /// A set with no more places than this is gone over instead of the layer.
        const FEW_PLACES: usize = 8;
        let set = if let Value::Layer(set) = set.unclipped() { Some(set) } else { None };
        let is_chosen = |place: u32| set.is_some_and(|set| set.contains(place)) == inside;
        let mut has = |place: u32| self.has(slot, place) && (wanted.is_none() || self.value_at(slot, place) == *wanted);
        if inside && set.is_none_or(|set| set.len() <= FEW_PLACES) {
            return Ok(set.is_some_and(|set| set.places().iter().any(&mut has)));
        }
        if self.accesses.is_some() {
            // Only the places up to the first that decides are recorded, so that the others may hold anything.
            let mut places = context.grid.whole_places().iter().filter(|&place| is_chosen(place));
            return Ok(places.any(|it| self.has(slot, it) && (wanted.is_none() || self.value_at(slot, it) == *wanted)));
        }
        if let Value::Layer(layer) = &self.slots[slot] {
            context.meter.spend(layer.bulk())?;
            let part = if wanted.is_none() { layer.clone() } else { layer.part(wanted) };
            return Ok(match set {
                Some(set) if inside => part.places().count_common(set.places()) > 0,
                Some(set) => !part.places().is_subset(set.places()),
                None => !part.is_empty(),
            });
        }
        let (field, row) = (self.layout.layer(slot), &self.row);
        context.meter.spend(if field.is_large() { field.count(row) as usize } else { 1 })?;
        Ok(field
            .has_member_that(row, |place| is_chosen(place) && (wanted.is_none() || field.value(row, place) == *wanted)))
    }

    /// Those members of a set that a changing layer has, or those that it lacks.
    fn sifted(&mut self, context: &mut Context, slot: usize, set: &Value, are_in: bool) -> Result<Value> {
        context.meter.spend(set.bulk())?;
        match set.unclipped() {
            Value::Layer(set) if set.places().is_listed() || self.is_dear_to_load(slot, set.len() as u64) => {
                let kept = set.places().iter().filter(|&place| self.has(slot, place) == are_in).collect();
                Ok(set.restricted_to(kept).into())
            }
            _ => {
                let operation = if are_in { SetOperation::Intersection } else { SetOperation::Difference };
                Ok(operation.apply(set, &self.whole(context, slot)?.into()))
            }
        }
    }

    /// Does an instruction that changes a layer.
    fn change(&mut self, context: &mut Context, op: &Op, detail: &Detail, regs: &mut [Value]) -> Result<()> {
        let slot = usize::from(op.slot);
        if let (Role::Registers(dead), true) = (&detail.role, self.is_shared(slot)) {
            dead.iter().for_each(|reg| set(&mut regs[reg.index()], Value::None));
        }
        let (a, value) = (&regs[op.a.index()], &regs[op.b.index()]);
        if let Some((_, place)) = a.place() {
            context.meter.spend(self.slots[slot].bulk() / 8)?;
            return self.write(slot, place, value).ok_or_else(too_narrow);
        }
        let (places, before) = match &self.slots[slot] {
            Value::Layer(before) if self.is_in_place => (a.to_layer(before.kind()), Some(before)),
            _ => (a.to_layer(self.layout.layer(slot).kind()), None),
        };
        context.meter.spend(2 * places.bulk())?;
        // A whole layer is worked out a word at a time, which pays if much of it changes.
        let before = before.filter(|before| places.len() > 8 && 16 * places.len() > before.len());
        let done = match (op.kind, before) {
            (Kind::StoreLayer, _) => {
                self.record_all(context, slot);
                self.replace(slot, places.overhanging(false))
            }
            (Kind::AddAll, Some(before)) => self.replace(slot, before.union(&places).overhanging(false)),
            (Kind::AddAll, None) => places.try_for_each_entry(|place, value| match self.has(slot, place) {
                true => Some(()),
                false => self.write(slot, place, value),
            }),
            (_, Some(before)) => {
                let value = (before.values().is_some() || op.when || value.is_none()).then_some(value);
                self.replace(slot, before.put(places.places(), value))
            }
            (_, None) => places.places().iter().try_for_each(|place| self.write(slot, place, value)),
        };
        done.ok_or_else(too_narrow)
    }

    /// Counts a round of a `while`. Brent's algorithm tells a loop that has come round, and so never ends.
    fn loop_comes_round(
        &mut self,
        context: &mut Context,
        at: usize,
        op: &Op,
        detail: &Detail,
        regs: &mut [Value],
    ) -> Result<bool> {
        let round = count(op, regs)?;
        let values = || detail.operands.iter().map(|reg| &regs[reg.index()]);
        if round > i64::from(op.slot)
            && let Some((known, row)) = self.milestones.get(&at)
            && values().chain(self.slots.iter().filter(|_| self.is_in_place)).eq(known)
            && *row == self.row
        {
            return Ok(true);
        }
        if round == i64::from(MAX_ROUNDS) {
            return Err(loop_too_long().at(detail.span).into());
        }
        if round.count_ones() == 1 {
            context.meter.spend(self.slots.iter().map(Value::bulk).sum())?;
            self.milestones.insert(at, self.position(values().cloned()));
        }
        Ok(false)
    }

    /// Notes a turn of a slide, and says whether it has taken the same turn before.
    fn slide_comes_round(
        &mut self,
        context: &mut Context,
        op: &Op,
        detail: &Detail,
        regs: &mut [Value],
    ) -> Result<bool> {
        if count(op, regs)? > MAX_SLIDE_TURNS as i64 && op.when {
            return Err(slide_too_long().at(self.span).into());
        }
        let position = self.position(detail.operands.iter().map(|reg| regs[reg.index()].clone()));
        context.meter.spend(8 + position.0.iter().map(Value::bulk).sum::<usize>())?;
        let is_new = self.turns.insert(position);
        if is_new {
            self.log.push(Change::Turn);
        }
        Ok(!is_new)
    }
}

/// Adds 1 to the counter of a `Round` or a `Turn`.
fn count(op: &Op, regs: &mut [Value]) -> Result<i64> {
    let count = 1 + regs[op.to.index()].int().ok_or_else(|| internal_error("a counter holds no int"))?;
    regs[op.to.index()] = Value::Int(count);
    Ok(count)
}
