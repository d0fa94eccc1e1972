//! Draws the records of a list, so that they keep the promises about each one, differ where they must, and are in order where
//! they must.

use hashbrown::HashSet;

use super::Generator;
use super::bind::{Binder, MAX_RECORDS, largest, misfit};
use super::distinct::{Axis, Urn};
use super::draft::{Item, Part};
use super::extents::Quantity;
use super::mend::distinction;
use super::promises::{distance, each_of};
use crate::base::stop::{Result, unless_fatal};
use crate::base::width::clamped;
use crate::compile::program::{Expr, Field, FieldKind, Reading, Store};
use crate::data::value::Value;

const MAX_REDRAWS: usize = 50;
/// A record keeps what it has taken from the urns for this many redraws, since an urn may have nothing to spare.
const REDRAWS_WITH_ONE_KEY: usize = 10;

impl Generator<'_> {
    /// The sets that are promised to have a member for each record of a list, which is to say that the records differ.
    fn distinctions(&self, list: Store, count: Option<&Expr>) -> Vec<&Expr> {
        let is_the_list = |expr: &Expr| expr.named_global().map(Store::Global) == Some(list);
        let is_its_count = |expr: &Expr| count == Some(expr);
        let of_this_list = |(set, all, source): (_, &Expr, &Expr)| {
            (is_the_list(source) && (is_the_list(all) || is_its_count(all))).then_some(set)
        };
        self.promises.iter().filter_map(|it| distinction(self.program, it)).filter_map(of_this_list).collect()
    }

    /// The promises that go over a list and compare its records with one another, as one about their order does.
    fn comparisons(&self, list: Store) -> Vec<&Expr> {
        let Store::Global(list) = list else { return Vec::new() };
        let compares =
            |promise: &&Expr| each_of(promise).is_some_and(|each| self.program.reads(&each.item).global(list));
        self.promises.iter().copied().filter(compares).filter(|it| !self.program.reads(it).searches).collect()
    }
}

fn record_of(readings: &[Reading], mut fields: impl Iterator<Item = Value>) -> Value {
    if Reading::is_bare(readings) { fields.next().into() } else { Value::tuple(fields.collect()) }
}

impl Binder<'_, '_> {
    pub(super) fn list(
        &mut self,
        field: &Field,
        count: Option<&Expr>,
        record: &[Reading],
        item: &mut Item,
    ) -> Result<Value> {
        let generator = self.generator;
        let distinctions = generator.distinctions(field.store, count);
        let count = match (count, &*item) {
            (Some(count), _) => clamped(generator.size(&self.facts, count)?),
            (None, Item::List(records)) => records.len(),
            (None, _) => {
                let limits = generator.extents.limited(Quantity::Length(field.store), (1, i64::MAX));
                self.sampler(field.span)?.length(limits).min(MAX_RECORDS) as usize
            }
        };
        let mut records = if let Item::List(records) = item { std::mem::take(records) } else { Vec::new() };
        let first = self.cut.records.min(count).min(records.len());
        records.drain(first..first + records.len().saturating_sub(count));
        records.resize(count, Part::default());
        generator.spend((count as u64).saturating_mul(20))?;

        let has_new = records.iter().any(|part| part.0.is_empty());
        let (distinctions, comparisons) =
            if has_new { (distinctions, generator.comparisons(field.store)) } else { Default::default() };
        let spread_before = self.spreads;
        self.spreads |= !distinctions.is_empty() || !comparisons.is_empty();
        let mut values = self.records(field, record, &distinctions, &mut records)?;
        self.spreads = spread_before;
        self.put_in_order(field.store, &comparisons, &mut values, &mut records)?;
        *item = Item::List(records);
        Ok(Value::list(values))
    }

    /// Gives the value of each record. A new one is drawn again until it keeps the promises that are about each record by itself,
    /// and adds a new member to each of `sets`.
    fn records(&mut self, list: &Field, record: &[Reading], sets: &[&Expr], parts: &mut [Part]) -> Result<Vec<Value>> {
        let generator = self.generator;
        let promises = generator.promises_about_each(list.store);
        let mut urns = self.urns(list, record, sets, parts.len())?;
        if urns.iter().any(|urn| urn.len() < parts.len() as u64) {
            return Err(misfit("there are too few different records for this list", list.span));
        }
        let (mut values, mut seen, outer) = (Vec::new(), HashSet::new(), self.facts.values.len());
        for part in parts {
            let redraws = if part.0.is_empty() { MAX_REDRAWS } else { 0 };
            let mut key = Part::default();
            for redraw in 0..=redraws {
                if redraws > 0 {
                    let has_open_fields = key.0.iter().any(|item| matches!(item, Item::Open));
                    if redraw % REDRAWS_WITH_ONE_KEY == 0 || !has_open_fields {
                        key = Urn::draw_from_all(&mut urns, &mut self.sampler(list.span)?.rng);
                    }
                    *part = key.clone();
                }
                self.part(record, part)?;
                let value = record_of(record, self.facts.values.drain(outer..).map(|(_, value)| value));
                let alone = |expr: &Expr| {
                    generator.value(&self.facts.clone().with(list.store, Value::list(vec![value.clone()])), expr).ok()
                };
                let members = Vec::from_iter(sets.iter().enumerate().filter_map(|(nth, set)| Some((nth, alone(set)?))));
                if redraw == redraws
                    || members.iter().all(|it| it.1.len() > 0 && !seen.contains(it))
                        && promises.iter().all(|promise| alone(promise) != Some(Value::Bool(false)))
                {
                    seen.extend(members);
                    values.push(value);
                    break;
                }
            }
        }
        Ok(values)
    }

    /// Sorts the records, upwards or downwards, if that brings them nearer to the promises that compare them.
    fn put_in_order(
        &self,
        list: Store,
        promises: &[&Expr],
        values: &mut Vec<Value>,
        parts: &mut Vec<Part>,
    ) -> Result<()> {
        if promises.is_empty() {
            return Ok(());
        }
        let drawn = Vec::from_iter(0..values.len());
        let mut ascending = drawn.clone();
        ascending.sort_by_key(|&index| &values[index]);
        let descending = Vec::from_iter(ascending.iter().rev().copied());
        let mut best = (u64::MAX, &drawn);
        for order in [&drawn, &ascending, &descending] {
            let facts =
                self.facts.clone().with(list, Value::list(order.iter().map(|&it| values[it].clone()).collect()));
            let total = self.generator.evaluating(&facts, |evaluator, scope| {
                promises
                    .iter()
                    .try_fold(0, |sum: u64, it| Ok(sum.saturating_add(distance(evaluator, scope, it, true)?)))
            });
            if let Some(total) = unless_fatal(total)?.filter(|&total| total < best.0) {
                best = (total, order);
            }
        }
        (*values, *parts) = best.1.iter().map(|&it| (values[it].clone(), std::mem::take(&mut parts[it]))).unzip();
        Ok(())
    }

    /// For a list of ints and cells: for each of `sets`, an urn with all the values of the fields that its members depend on.
    /// An int stops short of where a record would add nothing to a set, as a cell off the board does not.
    fn urns(&mut self, list: &Field, record: &[Reading], sets: &[&Expr], count: usize) -> Result<Vec<Urn>> {
        let Some(mut axes) = self.axes(record, sets)? else { return Ok(Vec::new()) };
        // What a set has for the least record, with one field made greater.
        let members = |axes: &[Axis], set: &Expr, changed: usize, by: i64| {
            let fields = axes.iter().enumerate().filter_map(|(index, axis)| {
                let by = if index == changed { by } else { 0 };
                match *axis {
                    Axis::Open => None,
                    Axis::Int(least, _) => Some(Value::Int(least + by)),
                    Axis::Cell(rows, cols) => Some(self.board.cell([0, by.min(rows - 1), by.min(cols - 1)]).into()),
                }
            });
            let alone = self.facts.clone().with(list.store, Value::list(vec![record_of(record, fields)]));
            self.generator.value(&alone, set).ok().filter(|members| members.len() > 0)
        };
        for nth in 0..axes.len() {
            let Axis::Int(least, most) = axes[nth] else { continue };
            let adds = |by: i64| sets.iter().all(|set| members(&axes, set, nth, by).is_some());
            match most.checked_sub(least).filter(|span| (0..1 << 40).contains(span)) {
                Some(span) if adds(0) => axes[nth] = Axis::Int(least, least + largest(span, adds)),
                _ => return Ok(Vec::new()),
            }
        }
        let mut keys: Vec<Vec<Axis>> = Vec::new();
        for set in sets {
            let matters = |nth: usize| members(&axes, set, nth, 1) != members(&axes, set, nth, 0);
            let is_taken = |nth: usize| keys.iter().any(|key| !matches!(key[nth], Axis::Open));
            let own = Vec::from_iter((0..axes.len()).filter(|&nth| matters(nth)));
            if !own.is_empty() && !own.iter().any(|&nth| is_taken(nth)) {
                keys.push((0..axes.len()).map(|nth| if own.contains(&nth) { axes[nth] } else { Axis::Open }).collect());
            }
        }
        let rng = &mut self.sampler(list.span)?.rng;
        Ok(keys.into_iter().filter_map(|axes| Urn::new(axes, count as u64, rng)).collect())
    }

    /// `None` if the records need not differ, or have a field whose values cannot be numbered.
    fn axes(&mut self, record: &[Reading], sets: &[&Expr]) -> Result<Option<Vec<Axis>>> {
        let (program, [_, rows, cols], mut axes) =
            (self.generator.program, self.board.sides.map(i64::from), Vec::new());
        for reading in record {
            axes.push(match reading {
                _ if sets.is_empty() => return Ok(None),
                Reading::Text(..) => Axis::Open,
                Reading::Field(Field { kind: FieldKind::Cell { .. }, .. }) if rows * cols > 0 => Axis::Cell(rows, cols),
                Reading::Field(Field { kind: FieldKind::Int(Some(limits)), .. })
                    if limits.iter().all(|limit| program.reads(limit).is_closed()) =>
                {
                    Axis::Int(self.limit(&limits[0])?, self.limit(&limits[1])?)
                }
                _ => return Ok(None),
            });
        }
        Ok(Some(axes))
    }
}
