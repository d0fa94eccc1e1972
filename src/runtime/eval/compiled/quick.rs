//! The inner loop of the register machine: the usual cases of each instruction, none of which can fail.
//!
//! It stops at the first instruction whose operands are unusual, and `run.rs` does that one by its meaning.

use std::hint::cold_path;

use super::code::{Code, Kind, Op, Reg, Role, UNKNOWN, cursor};
use super::frame::{Builder, Frame};
use super::loops::{Extent, FRESH, member_at, place_at};
use super::meaning::{code_at, code_of_symbol};
use super::steps::Workspace;
use super::table::Tables;
use crate::base::meter::Meter;
use crate::data::board::{Cell, Direction};
use crate::data::builtin::{Arithmetic, BitOperation, SetOperation};
use crate::data::value::{Grid, PlaceKind, Value, copy_of, set, set_to_result};
use crate::runtime::step::walker_of_turn;

/// What the quick paths use besides the frame.
pub(super) struct Surroundings<'s, 'a> {
    pub code: &'s Code,
    pub grid: &'s Grid,
    pub meter: &'s mut Meter<'a>,
    pub tables: &'s mut Tables,
    pub work: Option<&'s mut Workspace>,
    /// A light loop and a heavy one pause at their start if they have so many members.
    pub members_to_pause: [u64; 2],
    pub max_depth: usize,
}

/// Copies one register to another.
#[inline(always)]
pub(super) fn copy_register(regs: &mut [Value], to: Reg, from: Reg) {
    match regs[from.index()] {
        Value::Int(int) => set(&mut regs[to.index()], Value::Int(int)),
        Value::Cell(cell) => set(&mut regs[to.index()], Value::Cell(cell)),
        ref other => {
            let other = other.clone();
            set(&mut regs[to.index()], other);
        }
    }
}

/// Runs instructions from `at` on, and gives the first that has no quick path.
#[inline(always)]
pub(super) fn run(ops: &[Op], start: usize, frame: &mut Frame, around: &mut Surroundings) -> usize {
    match frame.counter {
        Some(_) => run_counting::<true>(ops, start, frame, around),
        None => run_counting::<false>(ops, start, frame, around),
    }
}

#[inline(never)]
fn run_counting<const COUNTS: bool>(ops: &[Op], start: usize, frame: &mut Frame, around: &mut Surroundings) -> usize {
    let Frame { regs, builders, calls, counter, .. } = frame;
    let (regs, grid) = (&mut regs[..], around.grid);
    // An iterator needs no arithmetic to find the next instruction, as an index would.
    let mut rest = ops[start..].iter();
    while let Some(op) = rest.next() {
        macro_rules! at {
            () => {
                ops.len() - rest.len() - 1
            };
        }
        macro_rules! goto {
            ($target:expr) => {{
                rest = ops[$target as usize..].iter();
                continue;
            }};
        }
        macro_rules! reg {
            ($reg:expr) => {
                regs[$reg.index()]
            };
        }
        macro_rules! or_stop {
            ($option:expr) => {
                match $option {
                    Some(value) => value,
                    None => {
                        cold_path();
                        return at!();
                    }
                }
            };
        }
        macro_rules! result {
            ($value:expr) => {{
                let value = $value;
                set(&mut reg!(op.to), value);
            }};
        }
        macro_rules! returned {
            ($value:expr) => {{
                let value = $value;
                set_to_result(&mut reg!(op.to), value);
            }};
        }
        // The commonest values are stored by their parts. Storing one whole would wait for the stores that have made it.
        macro_rules! copy {
            ($to:expr, $value:expr) => {
                match *$value {
                    Value::Int(int) => set(&mut reg!($to), Value::Int(int)),
                    Value::Cell(cell) => set(&mut reg!($to), Value::Cell(cell)),
                    Value::Direction(direction) => set(&mut reg!($to), Value::Direction(direction)),
                    Value::None => set(&mut reg!($to), Value::None),
                    Value::SmallSet(mask) => set(&mut reg!($to), Value::SmallSet(mask)),
                    ref other => {
                        let other = other.clone();
                        set(&mut reg!($to), other);
                    }
                }
            };
        }
        macro_rules! work {
            () => {
                or_stop!(around.work.as_deref_mut())
            };
        }
        macro_rules! arithmetic {
            ($operation:expr) => {
                match (&reg!(op.a), &reg!(op.b)) {
                    (&Value::Int(a), &Value::Int(b)) => result!(Value::Int(or_stop!($operation.checked(a, b)))),
                    (&Value::Real(a), &Value::Real(b)) => result!(or_stop!($operation.checked_on_reals(a, b))),
                    _ => return at!(),
                }
            };
        }
        macro_rules! jump_if {
            ($condition:expr) => {
                if $condition {
                    // With a conditional move instead of a branch, every later instruction would wait for the test.
                    cold_path();
                    goto!(op.target);
                }
            };
        }
        macro_rules! operand {
            ($reg:expr, $is_last_use:expr) => {
                if $is_last_use && !reg!($reg).is_inline() {
                    std::mem::take(&mut reg!($reg))
                } else {
                    copy_of(&reg!($reg))
                }
            };
        }
        if COUNTS && let Some(counter) = counter {
            counter.runs[at!()] += 1;
        }
        match op.kind {
            Kind::Move => {
                if op.consumes[0] && !reg!(op.a).is_inline() {
                    result!(std::mem::take(&mut reg!(op.a)));
                } else {
                    copy!(op.to, &reg!(op.a));
                }
                jump_if!(op.target != 0);
            }
            Kind::Add => arithmetic!(Arithmetic::Add),
            Kind::Subtract => arithmetic!(Arithmetic::Subtract),
            Kind::Multiply => arithmetic!(Arithmetic::Multiply),
            Kind::Divide => arithmetic!(Arithmetic::Divide),
            Kind::Remainder => arithmetic!(Arithmetic::Remainder),
            Kind::Least => match (&reg!(op.a), &reg!(op.b)) {
                (&Value::Int(a), &Value::Int(b)) => result!(Value::Int(a.min(b))),
                (Value::None, &Value::Int(int)) | (&Value::Int(int), Value::None) => result!(Value::Int(int)),
                _ => return at!(),
            },
            Kind::Greatest => result!(Value::Int(or_stop!(reg!(op.a).int()).max(or_stop!(reg!(op.b).int())))),
            Kind::Abs => result!(Value::Int(or_stop!(reg!(op.a).int().and_then(i64::checked_abs)))),
            Kind::Step | Kind::StepOrJump => {
                let next = match (&reg!(op.a), &reg!(op.b)) {
                    (&Value::Cell(cell), &Value::Direction(direction)) => grid.neighbour(cell, direction),
                    (Value::None, _) => None,
                    _ => return at!(),
                };
                match next {
                    Some(cell) => result!(Value::Cell(cell)),
                    None => {
                        result!(Value::None);
                        jump_if!(op.kind == Kind::StepOrJump);
                    }
                }
            }
            Kind::Leap => {
                let direction = or_stop!(reg!(around.code.details[at!()].operands[2]).direction());
                let offset = or_stop!(direction.times(or_stop!(reg!(op.b).int())));
                match grid.neighbour(or_stop!(reg!(op.a).cell()), offset) {
                    Some(cell) => result!(Value::Cell(cell)),
                    None => result!(Value::None),
                }
            }
            Kind::TurnLeft => {
                result!(Value::Direction(or_stop!(grid.board.shape.left(or_stop!(reg!(op.a).direction())))))
            }
            Kind::TurnRight => {
                result!(Value::Direction(or_stop!(grid.board.shape.right(or_stop!(reg!(op.a).direction())))));
            }
            Kind::Singleton => result!(Value::SmallSet(1 << or_stop!(reg!(op.a).mask_bit()))),
            Kind::Update => match (&reg!(op.a), &reg!(op.b)) {
                (&Value::SmallSet(a), &Value::SmallSet(b)) => {
                    result!(Value::SmallSet(SetOperation::ALL[op.target as usize].on_words(a, b)));
                }
                _ => return at!(),
            },
            Kind::Bits => {
                let (a, b) = (or_stop!(reg!(op.a).int()), or_stop!(reg!(op.b).int()));
                result!(Value::Int(or_stop!(BitOperation::ALL[op.target as usize].checked(a, b))));
            }
            Kind::Opposite => result!(Value::Direction(or_stop!(reg!(op.a).direction()).opposite())),
            Kind::Scale => {
                let (factor, direction) = (or_stop!(reg!(op.a).int()), or_stop!(reg!(op.b).direction()));
                result!(Value::Direction(or_stop!(direction.times(factor))));
            }
            Kind::ValueAt => match (&reg!(op.a), &reg!(op.b)) {
                (&Value::Cell(cell), Value::Layer(layer)) => match layer.int_at(cell.0) {
                    Some(int) => result!(Value::Int(int)),
                    None => result!(layer.get(cell.0)),
                },
                (Value::None, _) => result!(Value::None),
                _ => return at!(),
            },
            Kind::Index => match (&reg!(op.a), &reg!(op.b)) {
                (Value::List(list), &Value::Int(index)) => {
                    copy!(op.to, or_stop!(list.stored().and_then(|items| items.get(usize::try_from(index).ok()?))));
                }
                (Value::Text(text), &Value::Int(index @ 0..)) => {
                    result!(Value::character(or_stop!(text.char_at(usize::try_from(index).unwrap_or(usize::MAX)))));
                }
                _ => return at!(),
            },
            Kind::MakeEdge => match (&reg!(op.a), &reg!(op.b)) {
                (&Value::Cell(cell), &Value::Direction(side)) => {
                    result!(Value::Edge(or_stop!(grid.board.edge(cell, side))));
                }
                _ => return at!(),
            },
            Kind::CodeOfSymbol => result!(Value::Int(or_stop!(code_of_symbol(grid, &reg!(op.a))))),
            Kind::CodeAt => result!(Value::Int(or_stop!(code_at(&reg!(op.a), &reg!(op.b))))),
            Kind::LookUp => returned!(reg!(op.a).look_up(&reg!(op.b))),
            Kind::Field => match (&reg!(op.a), &reg!(op.b)) {
                (Value::List(list), &Value::Int(index)) => {
                    result!(list.field_in_any_order(index as u64, op.target as usize))
                }
                _ => return at!(),
            },
            Kind::Part => copy!(op.to, reg!(op.a).part(op.target as usize)),
            Kind::Coordinate => match reg!(op.a) {
                Value::Cell(cell) => result!(Value::Int(grid.board.position(cell)[op.target as usize])),
                Value::Direction(direction) => result!(Value::Int(direction.parts()[op.target as usize])),
                _ => return at!(),
            },
            Kind::MakeCell | Kind::MakeOffset => {
                let (a, b) = (or_stop!(reg!(op.a).int()), or_stop!(reg!(op.b).int()));
                let position = match op.target {
                    2 => [0, a, b],
                    _ => [a, b, or_stop!(reg!(around.code.details[at!()].operands[2]).int())],
                };
                match op.kind {
                    Kind::MakeOffset => result!(Value::Direction(or_stop!(Direction::new(position)))),
                    _ if let Some(cell) = grid.board.cell(position) => result!(Value::Cell(cell)),
                    _ => result!(Value::None),
                }
            }
            Kind::AddOffsets => {
                let (a, b) = (or_stop!(reg!(op.a).direction()), or_stop!(reg!(op.b).direction()));
                result!(Value::Direction(or_stop!(a.plus(b))));
            }
            Kind::Distance => {
                let between = grid.board.direction(or_stop!(reg!(op.a).cell()), or_stop!(reg!(op.b).cell()));
                result!(Value::Int(grid.board.shape.steps(between)));
            }
            Kind::Count => match &reg!(op.a) {
                Value::List(list) => result!(Value::Int(or_stop!(list.len().try_into().ok()))),
                Value::Layer(layer) => result!(Value::Int(layer.len() as i64)),
                Value::Set(members) => result!(Value::Int(members.len() as i64)),
                &Value::SmallSet(mask) => result!(Value::Int(mask.count_ones().into())),
                _ => return at!(),
            },
            Kind::SortMembers => sort_members(regs, op.to, &around.code.details[at!()].operands),

            Kind::Jump => {
                goto!(op.target);
            }
            Kind::Again => {
                or_stop!(around.meter.try_spend(1));
                goto!(op.target);
            }
            Kind::IfEqual if let (Value::Int(a), Value::Int(b)) = (&reg!(op.a), &reg!(op.b)) => {
                jump_if!((a == b) == op.when)
            }
            Kind::IfEqual if let (Value::Cell(a), Value::Cell(b)) = (&reg!(op.a), &reg!(op.b)) => {
                jump_if!((a == b) == op.when)
            }
            Kind::IfEqual => {
                let are_equal = match (&reg!(op.a), &reg!(op.b)) {
                    (Value::Direction(a), Value::Direction(b)) => a == b,
                    (Value::Text(a), Value::Text(b)) if a.len() <= 8 => a == b,
                    (Value::Bool(a), Value::Bool(b)) => a == b,
                    (Value::SmallSet(a), Value::SmallSet(b)) => a == b,
                    (Value::None, other) | (other, Value::None) => other.is_none(),
                    _ => return at!(),
                };
                jump_if!(are_equal == op.when);
            }
            Kind::IfLess => {
                let is_less = match (&reg!(op.a), &reg!(op.b)) {
                    (Value::Int(a), Value::Int(b)) => a < b,
                    (Value::Real(a), Value::Real(b)) => a < b,
                    (Value::Cell(a), Value::Cell(b)) => a < b,
                    (Value::None, Value::Int(_)) => false,
                    (Value::Int(_), Value::None) => true,
                    _ => return at!(),
                };
                jump_if!(is_less == op.when);
            }
            // The usual operands are tested by themselves, since a jump through a table is harder to predict.
            Kind::IfIn if let (&Value::Cell(cell), Value::Layer(layer)) = (&reg!(op.a), &reg!(op.b)) => {
                jump_if!(layer.contains(cell.0) == op.when);
            }
            Kind::IfIn => {
                let is_in = match (&reg!(op.a), &reg!(op.b)) {
                    (&Value::Edge(edge), Value::Layer(layer)) => layer.contains(edge.0),
                    (Value::None, Value::Layer(_)) => false,
                    (&Value::Int(int), Value::List(list)) if let Some((first, last)) = list.bounds() => {
                        first <= int && int <= last
                    }
                    (&Value::Int(int), &Value::SmallSet(mask)) => (int as u64) < 64 && mask >> int & 1 == 1,
                    (member, set @ Value::Set(_)) if member.is_inline() => set.has_member(member),
                    _ => return at!(),
                };
                jump_if!(is_in == op.when);
            }
            Kind::IfTrue => match reg!(op.a) {
                Value::Bool(truth) => jump_if!(truth == op.when),
                _ => return at!(),
            },
            Kind::IfNone => jump_if!(reg!(op.a).is_none() == op.when),
            Kind::IfKnown => jump_if!(is_known(&reg!(op.a)) == op.when),
            Kind::IfBeaten => jump_if!(is_beaten(&reg!(op.a), &reg!(op.b), op.when)),

            Kind::Begin | Kind::BeginRange => {
                let Extent { first, end, members } = match op.kind {
                    Kind::Begin => Extent::of(&reg!(op.a)),
                    _ => Extent::of_range(&reg!(op.a), &reg!(op.b)),
                };
                let stop = if members >= around.members_to_pause[usize::from(op.when)] { FRESH } else { end };
                set(&mut reg!(op.to), Value::Int(first));
                set(&mut reg!(op.to.plus(cursor::STOP)), Value::Int(stop));
                set(&mut reg!(op.to.plus(cursor::END)), Value::Int(end));
                goto!(op.target);
            }
            Kind::Next | Kind::NextInRange => {
                let (position, stop) = (or_stop!(reg!(op.b).int()), or_stop!(reg!(op.b.plus(cursor::STOP)).int()));
                if position < stop {
                    or_stop!(around.meter.try_spend(1));
                    if op.slot > 0
                        && matches!(&reg!(op.a), Value::List(list) if list.stored().is_some() || list.int_records().is_some())
                    {
                        for part in &ops[op.target as usize..][..op.slot.into()] {
                            let Value::List(list) = &reg!(op.a) else { break };
                            match list.stored() {
                                Some(items) => copy!(part.to, items[position as usize].part(part.target as usize)),
                                None => {
                                    let field = list.field_in_any_order(position as u64, part.target as usize);
                                    set_to_result(&mut reg!(part.to), field);
                                }
                            }
                        }
                        set(&mut reg!(op.b), Value::Int(position + 1));
                        goto!(op.target + u32::from(op.slot));
                    }
                    let after = if op.kind == Kind::NextInRange {
                        result!(Value::Int(or_stop!(reg!(op.a).int()).wrapping_add(position)));
                        position + 1
                    } else {
                        match &reg!(op.a) {
                            Value::Layer(layer) if layer.kind() == PlaceKind::Cell => {
                                let (place, after) = or_stop!(place_at(layer, position, stop));
                                result!(Value::Cell(Cell(place)));
                                after
                            }
                            Value::List(list) if let Some(items) = list.stored() => {
                                copy!(op.to, or_stop!(items.get(position as usize)));
                                position + 1
                            }
                            Value::List(list) if let Some((first, _)) = list.bounds() => {
                                result!(Value::Int(first.wrapping_add(position)));
                                position + 1
                            }
                            &Value::SmallSet(mask) => {
                                let rest = (0..position).fold(mask, |rest, _| rest & rest.wrapping_sub(1));
                                result!(Value::Int(rest.trailing_zeros().into()));
                                position + 1
                            }
                            Value::List(_) if op.a != op.to => {
                                let [list, member] =
                                    or_stop!(regs.get_disjoint_mut([op.a.index(), op.to.index()]).ok());
                                if let Value::List(list) = list {
                                    list.get_into(position as u64, member);
                                }
                                position + 1
                            }
                            other => {
                                let (member, after) = or_stop!(member_at(other, position, stop));
                                result!(member);
                                after
                            }
                        }
                    };
                    set(&mut reg!(op.b), Value::Int(after));
                    goto!(op.target);
                }
                if position < or_stop!(reg!(op.b.plus(cursor::END)).int()) {
                    return at!();
                }
            }

            Kind::Sum => match (&reg!(op.to), &reg!(op.a)) {
                (&Value::Int(total), &Value::Int(item)) => result!(Value::Int(or_stop!(total.checked_add(item)))),
                (&Value::Real(total), &Value::Real(item)) => {
                    result!(or_stop!(Arithmetic::Add.checked_on_reals(total, item)))
                }
                _ => return at!(),
            },
            Kind::Min | Kind::Max => match (&reg!(op.to), &reg!(op.a)) {
                (&Value::Int(best), &Value::Int(item)) => {
                    result!(Value::Int(if op.kind == Kind::Min { best.min(item) } else { best.max(item) }));
                }
                (&Value::Real(best), &Value::Real(item)) => {
                    result!(Value::Real(if op.kind == Kind::Min { best.min(item) } else { best.max(item) }));
                }
                (Value::None, &Value::Int(item)) if matches!(reg!(op.to.plus(1)), Value::Int(0)) => {
                    result!(Value::Int(item));
                    set(&mut reg!(op.to.plus(1)), Value::Int(1));
                }
                _ => return at!(),
            },
            Kind::Fold if op.when => {
                copy!(op.to, &reg!(op.a));
                goto!(op.target);
            }
            Kind::Push => match or_stop!(builders.last_mut()) {
                Builder::Places(places) => places.add(&reg!(op.a)),
                Builder::ValuedLayer(layer) => layer.add(&reg!(op.a), &reg!(op.b)),
                Builder::List(items) => match reg!(op.a) {
                    Value::Int(int) => items.push(Value::Int(int)),
                    Value::Cell(cell) => items.push(Value::Cell(cell)),
                    Value::Direction(direction) => items.push(Value::Direction(direction)),
                    _ => items.push(operand!(op.a, op.consumes[0])),
                },
            },
            Kind::Fetch if !reg!(op.to).is_none() => {}

            Kind::Call
                if op.when
                    && let Some(int) = calls.known_int(op, &reg!(op.a), around.tables) =>
            {
                result!(Value::Int(int))
            }
            Kind::Call => goto!(or_stop!(calls.call(at!(), regs, around))),
            Kind::Return => goto!(or_stop!(calls.leave(op, around.code, around.tables, regs)) + 1),

            Kind::LoadVariable => returned!(work!().variable(op.slot.into())),
            Kind::IfWithin => {
                let (least, most) = (or_stop!(reg!(op.b).int()), or_stop!(reg!(op.b.plus(1)).int()));
                jump_if!(reg!(op.a).int().is_some_and(|int| least <= int && int <= most) == op.when);
            }
            Kind::Storable => match &reg!(op.a) {
                &Value::SmallSet(mask) => result!(Value::SmallSet(mask)),
                Value::Layer(layer) if !layer.overhangs() => result!(operand!(op.a, op.consumes[0])),
                _ => return at!(),
            },
            Kind::IfInLayer => {
                let work = work!();
                jump_if!(reg!(op.a).place().is_some_and(|(_, place)| work.has(op.slot.into(), place)) == op.when);
            }
            Kind::ValueInLayer => match reg!(op.a).place() {
                Some((_, place)) => returned!(work!().value_at(op.slot.into(), place)),
                None => result!(Value::None),
            },
            Kind::Write => {
                let (work, (_, place)) = (work!(), or_stop!(reg!(op.a).place()));
                if work.is_shared(op.slot.into()) || work.write(op.slot.into(), place, &reg!(op.b)).is_none() {
                    return at!();
                }
            }
            Kind::SetMover => work!().mover = reg!(op.a).int().map(|mover| mover as usize).zip(reg!(op.b).cell()),
            Kind::LoadWalkers => work!().load_walkers(op.when, &mut reg!(op.to)),
            Kind::WalkerAt => match reg!(op.a) {
                Value::Cell(cell) => result!(work!().walker_at(cell, op.when)),
                _ => result!(Value::None),
            },
            Kind::TakeTurn => {
                let (turn, direction) = (or_stop!(reg!(op.a).int()) as usize, or_stop!(reg!(op.b).direction()));
                result!(Value::Int(walker_of_turn(turn, work!().walker_count(), direction) as i64));
            }
            Kind::WalkerCell => result!(Value::Cell(work!().walker_cell(or_stop!(reg!(op.a).int()) as usize))),
            Kind::PlaceWalker => work!().place_walker(or_stop!(reg!(op.a).int()) as usize, or_stop!(reg!(op.b).cell())),
            Kind::Mark => result!(Value::Int(work!().mark())),
            Kind::Undo => work!().undo_to(or_stop!(reg!(op.a).int())),
            Kind::Retry => match work!() {
                work if work.has_choices() => return at!(),
                work => work.undo_to(0),
            },
            Kind::Round | Kind::Turn => match reg!(op.to) {
                Value::Int(count) if count + 1 < i64::from(op.slot) => result!(Value::Int(count + 1)),
                _ => return at!(),
            },
            Kind::Emit => {
                let work = work!();
                let is_emitted = match (&reg!(op.a), &reg!(op.b)) {
                    (&Value::Cell(landing), &Value::Int(cost @ 0..)) => op.when && work.emit_plain(landing, cost),
                    _ => false,
                };
                if is_emitted
                    && rest.as_slice().first().is_some_and(|next| next.kind == Kind::Retry)
                    && work.is_untouched()
                {
                    rest.next();
                } else if !is_emitted && let Role::Emit(end) = &around.code.details[at!()].role {
                    or_stop!(work.emit(end, regs));
                }
            }

            Kind::LoadLayer
            | Kind::CountLayer
            | Kind::IfAnyInside
            | Kind::IfAnyOutside
            | Kind::Sift
            | Kind::WriteAll
            | Kind::AddAll
            | Kind::StoreLayer
            | Kind::Choose
            | Kind::Fallback
            | Kind::Blocked
            | Kind::IfRepeated
            | Kind::Sweep
            | Kind::NextJob
            | Kind::Apply
            | Kind::Fold
            | Kind::Divert
            | Kind::Finish
            | Kind::Open
            | Kind::Close
            | Kind::Fetch
            | Kind::Service
            | Kind::End => return at!(),
        }
    }
    unreachable!("code ends with a jump, a return or an end")
}

#[inline(always)]
pub(super) fn is_known(invariant: &Value) -> bool {
    std::mem::discriminant(invariant) != std::mem::discriminant(&const { UNKNOWN })
}

/// The part that a tuple is compared by first, however deep in other tuples that lies.
#[inline(always)]
pub(super) fn leading_part(tuple: &Value) -> &Value {
    let mut part = tuple.part(0);
    while let Value::Tuple(_) = part {
        part = part.part(0);
    }
    part
}

/// See [`Kind::IfBeaten`].
#[inline(always)]
pub(super) fn is_beaten(first_part: &Value, best: &Value, wants_greatest: bool) -> bool {
    match (first_part, leading_part(best)) {
        (Value::Int(own), Value::Int(best)) => {
            if wants_greatest {
                own < best
            } else {
                own > best
            }
        }
        _ => false,
    }
}

#[inline(never)]
fn sort_members(regs: &mut [Value], first: Reg, members: &[Reg]) {
    if let &[a, b] = members
        && let (Value::Direction(a), Value::Direction(b)) = (&regs[a.index()], &regs[b.index()])
        && a != b
    {
        let (least, most) = if a < b { (*a, *b) } else { (*b, *a) };
        set(&mut regs[first.index()], Value::Direction(least));
        return set(&mut regs[first.index() + 1], Value::Direction(most));
    }
    for (index, member) in members.iter().enumerate() {
        let member = copy_of(&regs[member.index()]);
        set(&mut regs[first.index() + index], member);
    }
    let sorted = &mut regs[first.index()..][..members.len()];
    sorted.sort_by(Value::cmp_as_member);
    for index in (1..sorted.len()).rev() {
        if sorted[index].same(&sorted[index - 1]) {
            sorted[index] = Value::None;
        }
    }
}
