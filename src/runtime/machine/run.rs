//! The interpreter of the register machine.

use std::hint::cold_path;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::calculation::step;
use super::code::{Boxed, Buffer, Callout, Code, Collection, Op, Operand, REGISTERS, Reg};
use super::scalar::{Kind, NONE, Texts, encode};
use super::workspace::Workspace;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::base::stop::internal_error;
use crate::base::width::clamped;
use crate::compile::program::{FunctionId, SlotId, StepName};
use crate::data::board::{Bits, Cell};
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::eval::{Evaluator, Scope, Situation};

/// Why code stopped before its end.
pub(super) enum Exit {
    /// The work must be repeated without the machine.
    Bail,
    Failed(Stop),
}

pub(super) type Outcome<T = ()> = std::result::Result<T, Exit>;

impl From<Stop> for Exit {
    fn from(error: Stop) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Registers(Box<[i64; REGISTERS]>);

impl std::ops::Index<Reg> for Registers {
    type Output = i64;

    #[inline(always)]
    fn index(&self, reg: Reg) -> &i64 {
        &self.0[usize::from(reg.0) % REGISTERS]
    }
}

impl std::ops::IndexMut<Reg> for Registers {
    #[inline(always)]
    fn index_mut(&mut self, reg: Reg) -> &mut i64 {
        &mut self.0[usize::from(reg.0) % REGISTERS]
    }
}

/// All that code reads and writes. Constants are put here as the code is compiled.
pub(super) struct Storage {
    pub registers: Registers,
    /// The register of each constant. They are taken from the last one down.
    pub constants: HashMap<i64, Reg>,
    pub boxes: Vec<Value>,
    pub buffers: Vec<Vec<i64>>,
    pub bitsets: Vec<Bits>,
    /// The bitset of each constant layer that has one.
    pub bitsets_of_layers: Vec<(Layer, u16)>,
    /// See [`Self::restricted_bitset`].
    restricted: HashMap<(u16, u16, bool), u16>,
    pub texts: Texts,
    pub work: Workspace,
}

/// What a run sees of the world.
pub(super) struct Host<'h, 'a> {
    pub evaluator: &'h mut Evaluator<'a>,
    pub scope: &'h Scope<'h>,
}

impl Storage {
    pub fn new() -> Self {
        let registers = Registers(Box::new([0; REGISTERS]));
        Self {
            registers,
            constants: HashMap::new(),
            boxes: Vec::new(),
            buffers: Vec::new(),
            bitsets: Vec::new(),
            bitsets_of_layers: Vec::new(),
            restricted: HashMap::new(),
            texts: Texts::default(),
            work: Workspace::default(),
        }
    }

    /// The number of a bitset with those members of one that are in another, or else those that are not.
    pub fn restricted_bitset(&mut self, set: u16, other: u16, are_in: bool) -> Option<u16> {
        let fresh = u16::try_from(self.bitsets.len()).ok()?;
        Some(*self.restricted.entry((set, other, are_in)).or_insert_with(|| {
            let [set, other] = [set, other].map(|number| &self.bitsets[usize::from(number)]);
            self.bitsets.push(set.combine(other, |a, b| a & if are_in { b } else { !b }));
            fresh
        }))
    }

    /// Runs code from `start` to its end.
    #[inline(never)]
    pub fn run(&mut self, code: &Code, start: u32, host: &mut Host) -> Outcome {
        let (ops, mut next) = (&code.ops[..], start as usize);
        macro_rules! or_bail {
            ($option:expr) => {
                match $option {
                    Some(value) => value,
                    None => return Err(Exit::Bail),
                }
            };
        }
        macro_rules! jump_if {
            ($condition:expr, $label:expr) => {
                if $condition {
                    // With a conditional move instead of a branch, every later instruction would wait for the test.
                    cold_path();
                    next = $label.0 as usize;
                }
            };
        }
        macro_rules! arithmetic {
            ($to:expr, $a:expr, $b:expr, $checked:ident) => {{
                let (a, b) = (self.registers[$a], self.registers[$b]);
                self.registers[$to] = match a.$checked(b) {
                    Some(result) if (a != NONE) & (b != NONE) & (result != NONE) => result,
                    _ => or_bail!(none_of(ops[next - 1], a, b)),
                };
            }};
        }
        loop {
            let Self { registers: regs, work, .. } = self;
            next += 1;
            match ops[next - 1] {
                Op::End => return Ok(()),
                Op::Move(to, a) => regs[to] = regs[a],
                Op::Add(to, a, b) => arithmetic!(to, a, b, checked_add),
                Op::Subtract(to, a, b) => arithmetic!(to, a, b, checked_sub),
                Op::Multiply(to, a, b) => arithmetic!(to, a, b, checked_mul),
                Op::Min(to, a, b) => regs[to] = regs[a].min(regs[b]),
                Op::Max(to, a, b) => regs[to] = regs[a].max(regs[b]),
                Op::Calculate(to, calculation, a, b) => {
                    regs[to] = or_bail!(calculation.apply(host.evaluator.context.grid, regs[a], regs[b]));
                }
                Op::Step(to, a, b) => regs[to] = step(host.evaluator.context.grid, regs[a], regs[b]),
                Op::StepInto(to, a, offset, set, label) => {
                    // Next to `none` is past the end of any bitset.
                    let cell = regs[a].wrapping_add(offset.into());
                    regs[to] = cell;
                    if !self.bitsets[usize::from(set)].contains_wide(cell as u64) {
                        cold_path();
                        (regs[to], next) = (NONE, label.0 as usize);
                    }
                }
                Op::Jump(label) => next = label.0 as usize,
                Op::JumpEqual(a, b, when, label) => jump_if!((regs[a] == regs[b]) == when, label),
                Op::JumpLess(a, b, when, label) => jump_if!((regs[a] < regs[b]) == when, label),
                Op::JumpTrue(a, ..) if regs[a] == NONE => return Err(Exit::Bail),
                Op::JumpTrue(a, when, label) => jump_if!((regs[a] != 0) == when, label),
                Op::Repeat(counter, last, label) => {
                    host.evaluator.context.meter.spend(1)?;
                    regs[counter] += 1;
                    jump_if!(regs[counter] <= regs[last], label);
                }
                // As a `u32`, `none` is past the end of any bitset.
                Op::JumpInBitset(a, set, when, label) => {
                    jump_if!(self.bitsets[usize::from(set)].contains(regs[a] as u32) == when, label);
                }
                Op::NextInBitset(cursor, set, label) => {
                    host.evaluator.context.meter.spend(1)?;
                    if let Some(member) = self.bitsets[usize::from(set)].first_from((regs[cursor] + 1) as u32) {
                        regs[cursor] = member.into();
                        next = label.0 as usize;
                    }
                }
                Op::JumpInLayer(a, layer, when, label) => {
                    let layer = self.boxes[usize::from(layer.0)].unclipped();
                    let is_in =
                        regs[a] != NONE && matches!(layer, Value::Layer(layer) if layer.contains(regs[a] as u32));
                    jump_if!(is_in == when, label);
                }
                Op::ValueAt(to, layer, a) => {
                    regs[to] = match self.boxes[usize::from(layer.0)].unclipped() {
                        Value::Layer(layer) if regs[a] != NONE => or_bail!(layer.read(regs[a] as u32, encode)),
                        _ => NONE,
                    };
                }
                Op::ScalarItem(to, from, index)
                    if let Some(item) = stored(&self.boxes[usize::from(from.0)], regs[index]) =>
                {
                    regs[to] = or_bail!(self.texts.encode(item));
                }
                Op::ScalarPart(to, from, index, part) => {
                    let (list, part) = (&self.boxes[usize::from(from.0)], usize::from(part));
                    regs[to] = or_bail!(match stored(list, regs[index]) {
                        Some(Value::Tuple(parts)) => self.texts.encode(&parts[part]),
                        _ => computed_part(list, regs[index], part, &mut self.texts),
                    });
                }
                Op::Clear(buffer) => self.buffers[usize::from(buffer.0)].clear(),
                Op::Push(buffer, a) => self.buffers[usize::from(buffer.0)].push(regs[a]),
                Op::Rows(to, buffer, width, plus) => {
                    let length = self.buffers[usize::from(buffer.0)].len();
                    regs[to] = if width == 1 { length } else { length / usize::from(width) } as i64 + i64::from(plus);
                }
                Op::Load(to, buffer, row, width, column) => {
                    let index = clamped(regs[row]).saturating_mul(width.into()).saturating_add(column.into());
                    regs[to] = self.buffers[usize::from(buffer.0)].get(index).copied().unwrap_or(NONE);
                }
                Op::JumpInState(a, layer, when, label) => {
                    jump_if!((work.layout.layers[usize::from(layer)].code(&work.row, regs[a]) != 0) == when, label);
                }
                Op::StateValue(to, layer, a) => {
                    regs[to] = or_bail!(work.layout.layers[usize::from(layer)].scalar(&work.row, regs[a]));
                }
                Op::Write(layer, place, value) => {
                    let Workspace { layout, row, undo, .. } = work;
                    or_bail!(layout.layers[usize::from(layer)].write(row, regs[place], regs[value], undo));
                }
                Op::Mark(to) => regs[to] = work.undo.len() as i64,
                Op::Undo(mark) => work.undo_to(regs[mark] as usize),
                Op::UndoAll => work.undo_to(0),
                Op::Emit(end, label) => {
                    or_bail!(work.emit(&code.step_ends[end as usize], regs));
                    next = label.0 as usize;
                }
                Op::EmitPlain(landing, cost, label) => {
                    work.emit_plain(Cell(regs[landing] as u32), cost);
                    next = label.0 as usize;
                }
                Op::EmitIfAbsent(cell, layer, cost, label) => {
                    if work.layout.layers[usize::from(layer)].code(&work.row, regs[cell]) == 0 {
                        work.emit_plain(Cell(regs[cell] as u32), cost);
                        next = label.0 as usize;
                    }
                }
                Op::StepAndEmit(to, offset, set, layer, cost, label) => {
                    let cell = regs[Reg(0)].wrapping_add(offset.into());
                    let is_open = self.bitsets[usize::from(set)].contains_wide(cell as u64);
                    if is_open & (work.layout.layers[usize::from(layer)].code(&work.row, cell) != 0) {
                        cold_path();
                        regs[to] = cell;
                    } else {
                        // Whether a cell is open is often a coin toss, so the successor is called off without a branch.
                        work.emit_plain(Cell(cell as u32), cost.into());
                        work.successors.truncate(work.successors.len() - usize::from(!is_open));
                        next = label.0 as usize;
                    }
                }
                Op::JumpIfNone(a, label) => jump_if!(self.boxes[usize::from(a.0)].is_none(), label),
                Op::JumpIfOverhangs(a, label) => {
                    jump_if!(matches!(&self.boxes[usize::from(a.0)], Value::Layer(layer) if layer.overhangs()), label);
                }
                Op::JumpIfRepeated(key, cost, site, label) => {
                    jump_if!(work.is_repeat(site, regs[key], regs[cost]), label)
                }
                Op::Recall(to, function, cell) => {
                    let result =
                        host.evaluator.recall(FunctionId(function), &[Kind::Cell.decode(regs[cell])], host.scope)?;
                    regs[to] = or_bail!(encode(&result));
                }
                Op::RecallBoxed(to, call) => {
                    self.boxes[usize::from(to.0)] = self.recall(&code.calls[call as usize], host)?
                }
                Op::Intern(to, item) => {
                    let value = self.boxed(&code.items[item as usize]);
                    host.evaluator.context.meter.spend(clamped(value.len()).saturating_add(4))?;
                    self.registers[to] = self.work.layout.compounds.id(value).into();
                }
                Op::JumpUnlessFirstWalker(label) => jump_if!(!work.is_first_walker, label),
                Op::WalkerCell(to, walker) => {
                    regs[to] = work.layout.walker(walker.into(), &work.row, Cell(0)).0.0.into()
                }
                Op::PlaceWalker(walker, cell) => {
                    work.layout.place_walker(&mut work.row, walker.into(), Cell(regs[cell] as u32), &mut work.undo);
                }
                Op::Evaluate(to, callout) => {
                    self.boxes[usize::from(to.0)] = self.call_out(&code.callouts[callout as usize], host)?;
                }
                op => {
                    let units = or_bail!(self.run_rare(op));
                    host.evaluator.context.meter.spend(units)?;
                }
            }
        }
    }

    /// Runs an instruction that is long or seldom met, and does not jump. Gives the work done, or `None` to bail out.
    #[inline(never)]
    fn run_rare(&mut self, op: Op) -> Option<usize> {
        let Self { registers: regs, boxes, buffers, texts, work, .. } = self;
        let (boxed, rows) = (|it: Boxed| usize::from(it.0), |it: Buffer| usize::from(it.0));
        let filled = match op {
            Op::List(to, from) => {
                buffers[rows(to)].clear();
                match boxes[boxed(from)].unclipped() {
                    Value::Layer(layer) => buffers[rows(to)].extend(layer.places().iter().map(i64::from)),
                    Value::Text(text) => buffers[rows(to)].extend(text.chars().map(|c| c as i64)),
                    _ => {}
                }
                to
            }
            Op::ListMask(to, mask) => {
                buffers[rows(to)].clear();
                buffers[rows(to)].extend((0..64).filter(|bit| regs[mask] >> bit & 1 == 1));
                to
            }
            Op::ListState(to, layer, wanted) => {
                buffers[rows(to)].clear();
                work.layout.layers[usize::from(layer)].list(&work.row, regs[wanted], &mut buffers[rows(to)]);
                to
            }
            Op::Sort(buffer, width) | Op::SortDistinct(buffer, width) => {
                sort(&mut buffers[rows(buffer)], width, matches!(op, Op::SortDistinct(..)));
                buffer
            }
            Op::Join(to, items, kind, separator) => {
                let Value::Text(separator) = &boxes[boxed(separator)] else { return None };
                boxes[boxed(to)] = texts.join(&buffers[rows(items)], kind, separator);
                return Some(boxes[boxed(to)].bulk());
            }
            Op::Replace(layer, from) => {
                let Workspace { layout, row, undo, .. } = work;
                layout.layers[usize::from(layer)].replace(row, &boxes[boxed(from)], undo)?;
                return Some(4 * boxes[boxed(from)].bulk());
            }
            _ => {
                match op {
                    Op::Extern(to, code) => boxes[boxed(to)] = work.layout.compounds.items[regs[code] as usize].clone(),
                    Op::SetMover(walker) => {
                        work.mover = walker.map_or(usize::MAX, usize::from);
                        work.here = work.layout.walker(work.mover, &work.row, Cell(0)).0;
                    }
                    // `take` and `last` go on through a cycle, which a loop over the items would not.
                    Op::Length(_, from) if boxes[boxed(from)].cycle().is_some() => return None,
                    Op::Length(to, from) => {
                        regs[to] = i64::try_from(boxes[boxed(from)].len()).ok().filter(|&it| it != NONE)?
                    }
                    Op::CountCommon(to, a, b) => {
                        let [a, b] = [a, b].map(|side| boxes[boxed(side)].unclipped());
                        let (Value::Layer(a), Value::Layer(b)) = (a, b) else {
                            regs[to] = 0;
                            return Some(0);
                        };
                        regs[to] = a.places().count_common(b.places()) as i64;
                        return Some(a.bulk().min(b.bulk()));
                    }
                    Op::Unbox(to, from) => regs[to] = texts.encode(&boxes[boxed(from)])?,
                    Op::Item(to, from, index) => boxes[boxed(to)] = item(&boxes[boxed(from)], regs[index])?,
                    Op::ScalarItem(to, from, index) => {
                        regs[to] = match &boxes[boxed(from)] {
                            Value::Text(text) => text.char_at(clamped(regs[index])).map_or(NONE, |c| c as i64),

                            items => texts.encode(&item(items, regs[index])?)?,
                        };
                    }
                    Op::Find(to, buffer, key, width) => regs[to] = find(&buffers[rows(buffer)], regs[key], width),
                    Op::Print(to, int) => regs[to] = texts.of_int(regs[int]),
                    Op::StateCount(to, layer) => regs[to] = work.layout.layers[usize::from(layer)].count(&work.row),
                    Op::ClearState(layer) => {
                        work.layout.layers[usize::from(layer)].clear(&mut work.row, &mut work.undo)
                    }
                    Op::Record(layer, place) => work.accesses.push((layer, regs[place])),
                    Op::WalkerAt(to, cell, with_mover) => regs[to] = work.walker_at(regs[cell], with_mover)?,
                    Op::NoteBlocked => work.was_blocked = true,
                    _ => return None,
                }
                return Some(0);
            }
        };
        Some(buffers[rows(filled)].len() / 4)
    }

    /// An operand as the evaluator would have it.
    #[inline]
    pub fn boxed(&mut self, operand: &Operand) -> Value {
        match operand {
            Operand::Scalar(reg, kind) => self.texts.decode(*kind, self.registers[*reg]),
            _ => self.boxed_compound(operand),
        }
    }

    fn boxed_compound(&mut self, operand: &Operand) -> Value {
        match operand {
            Operand::Scalar(..) => self.boxed(operand),
            Operand::Const(value) => value.clone(),
            Operand::Mask(reg) => Value::from_mask(self.registers[*reg] as u64),
            Operand::Tuple(parts) => Value::tuple(parts.iter().map(|part| self.boxed(part)).collect()),
            Operand::List(items) => Value::list(items.iter().map(|item| self.boxed(item)).collect()),
            Operand::Boxed(boxed) => self.boxes[usize::from(boxed.0)].clone(),
            Operand::Rows(buffer, kinds, collection) => {
                let (rows, texts) = (self.buffers[usize::from(buffer.0)].chunks(kinds.len()), &mut self.texts);
                let place_kind = if kinds[0] == Kind::Edge { PlaceKind::Edge } else { PlaceKind::Cell };
                match (collection, &kinds[..]) {
                    (Collection::ListOfScalars, _) => {
                        Value::list(rows.map(|row| texts.decode(kinds[0], row[0])).collect())
                    }
                    (Collection::ListOfTuples, _) => {
                        let tuple = |row: &[i64]| {
                            Value::tuple(kinds.iter().zip(row).map(|(&kind, &it)| texts.decode(kind, it)).collect())
                        };
                        Value::list(rows.map(tuple).collect())
                    }
                    (_, [_, carried]) => {
                        Layer::valued(place_kind, rows.map(|row| (row[0] as u32, carried.decode(row[1]))).collect())
                            .into()
                    }
                    (_, [Kind::Cell | Kind::Edge]) => {
                        Layer::plain(place_kind, rows.map(|row| row[0] as u32).collect()).into()
                    }
                    _ => Value::set(rows.map(|row| kinds[0].decode(row[0])).collect()),
                }
            }
        }
    }

    #[inline(never)]
    fn recall(&mut self, (function, arguments): &(FunctionId, Vec<Operand>), host: &mut Host) -> Result<Value> {
        let arguments: SmallVec<[Value; 3]> = arguments.iter().map(|argument| self.boxed(argument)).collect();
        host.evaluator.recall(*function, &arguments, host.scope)
    }

    #[inline(never)]
    fn call_out(&mut self, callout: &Callout, host: &mut Host) -> Outcome<Value> {
        for (local, operand) in &callout.locals {
            host.evaluator.set_local(*local, self.boxed(operand));
        }
        let mut snapshot = Snapshot::default();
        for (slot, operand) in &callout.slots {
            let value = match operand {
                Some(operand) => self.boxed(operand),
                None => self.work.layout.value(*slot, &self.work.row),
            };
            host.evaluator.context.meter.spend(value.bulk())?;
            snapshot.slots.push((*slot, value));
        }
        for (name, operand) in &callout.steps {
            let value = match operand {
                Some(operand) => self.boxed(operand),
                None => self.work.walkers(*name == StepName::Walkers),
            };
            snapshot.steps.push((*name, value));
        }
        let scope = match self.work.row.is_empty() {
            _ if callout.is_top_level => Scope::of(host.scope.env),
            true => *host.scope,
            false => Scope { situation: Some(&snapshot), ..*host.scope },
        };
        host.evaluator.context.meter.spend(4)?;
        host.evaluator
            .eval(callout.expr, &scope)
            .map_err(|error| if error.is_fatal() { error.into() } else { Exit::Bail })
    }
}

/// The plain `none` of an arithmetic instruction that has no int as its result, or `None` to bail out.
#[cold]
fn none_of(op: Op, a: i64, b: i64) -> Option<i64> {
    let is_plain_none = match op {
        Op::Add(..) => a == NONE || b == NONE,
        Op::Subtract(..) => a == NONE && b != NONE,
        _ => a.max(b) == NONE && a.min(b) > 0,
    };
    is_plain_none.then_some(NONE)
}

/// An item of a stored list or a tuple, without a copy.
#[inline(always)]
fn stored(collection: &Value, index: i64) -> Option<&Value> {
    match collection {
        Value::List(list) => list.stored()?.get(clamped(index)),
        Value::Set(items) | Value::Tuple(items) => items.get(clamped(index)),
        _ => None,
    }
}

#[inline(never)]
fn computed_part(list: &Value, index: i64, part: usize, texts: &mut Texts) -> Option<i64> {
    if let Value::Tuple(parts) = item(list, index)? { texts.encode(&parts[part]) } else { None }
}

/// `None` to bail out.
fn item(collection: &Value, index: i64) -> Option<Value> {
    Some(match collection.unclipped() {
        Value::List(list) if index >= 0 && index != NONE => list.item(index as u64).ok()?,
        Value::Set(items) | Value::Tuple(items) => items.get(clamped(index)).cloned().into(),
        _ => Value::None,
    })
}

fn sort(scalars: &mut Vec<i64>, width: u8, is_distinct: bool) {
    match (width, is_distinct) {
        (1, _) => {
            scalars.sort_unstable();
            if is_distinct {
                scalars.dedup();
            }
        }
        (_, false) => scalars.as_chunks_mut::<2>().0.sort_unstable(),
        (_, true) => {
            let (rows, mut kept) = (scalars.as_chunks_mut::<2>().0, 0);
            rows.sort_by_key(|row| row[0]);
            for index in 0..rows.len() {
                if kept == 0 || rows[kept - 1][0] != rows[index][0] {
                    rows[kept] = rows[index];
                    kept += 1;
                }
            }
            scalars.truncate(2 * kept);
        }
    }
}

fn find(scalars: &[i64], key: i64, width: u8) -> i64 {
    let pairs = scalars.as_chunks::<2>().0;
    match width {
        1 => scalars.binary_search(&key).map_or(NONE, |_| key),
        _ => pairs.binary_search_by_key(&key, |pair| pair[0]).map_or(NONE, |index| pairs[index][1]),
    }
}

/// What a callout reads of the state and the step.
#[derive(Default)]
struct Snapshot {
    slots: Vec<(SlotId, Value)>,
    steps: Vec<(StepName, Value)>,
}

impl Situation for Snapshot {
    fn slot(&self, slot: SlotId) -> Result<Value> {
        let found = self.slots.iter().find(|(known, _)| *known == slot);
        Ok(found.ok_or_else(|| internal_error("a callout reads a variable that it was not given"))?.1.clone())
    }

    fn step(&self, name: StepName) -> Result<Value> {
        let found = self.steps.iter().find(|(known, _)| *known == name);
        Ok(found.ok_or_else(|| internal_error("a callout reads a part of the step that it was not given"))?.1.clone())
    }
}
