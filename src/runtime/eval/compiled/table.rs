//! The results of recurrences, and the stack of their calls. That stack lies on the heap, so a chain of calls can be as
//! long as the board has cells.

use hashbrown::HashMap;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::code::{Call, Code, Detail, Op, Reg, Role, Row};
use super::quick::{Surroundings, copy_register};
use super::run::Run;
use crate::base::stop::{Refusal, Result};
use crate::compile::program::{ExprKind, Function, FunctionId, LocalId, Program};
use crate::data::value::{Type, Value, set};
use crate::runtime::eval::recursion::too_deep;

/// Calls that differ only in the low bits of one argument share a page. So a dense table is hashed once for many entries,
/// and a sparse one wastes little.
const PAGE_BITS: u32 = 4;

/// Calls that differ only in a cell share a row with an entry for every cell, while the rows have no more entries than this
/// between them, or are no more than so many. Memory that is never touched costs nothing.
const MAX_ENTRIES_IN_ROWS: usize = 1 << 22;
const FEW_ROWS: usize = 8;

/// The row of a call is found by an array if its one other argument is an int below this.
const MAX_INT_OF_A_ROW: i64 = 1 << 10;

/// A call on a tail of a list is looked up all the same if the tail is longer than this, since calls on many tails of one
/// long list would otherwise take quadratic time.
const MAX_UNTABLED_ITEMS: usize = 32;

/// Where the result of a call is kept: in an array of [`Table::entries`], at an index.
#[derive(Clone, Copy)]
pub(super) struct Entry(u32, u32);

impl Entry {
    /// Takes the results that are not kept.
    const SCRATCH: Self = Self(0, 0);
}

// An entry is one of these, or an int times 4 plus `INT`, or an index into `Table::values` times 4 plus `OTHER`.
const UNKNOWN: i64 = 0;
const OPEN: i64 = 1;
const INT: i64 = 2;
const OTHER: i64 = 3;

/// The results of one function in one environment.
pub(super) struct Table {
    function: FunctionId,
    env: usize,
    /// The number of frames that hold its index.
    users: usize,
    /// The argument that varies within a page.
    axis: usize,
    /// The number of bits that each argument has in a packed key.
    width: u32,
    /// The first entry of each page, by the packed arguments without their low bits.
    pages: HashMap<u128, u32>,
    /// The entries of the calls whose arguments cannot be packed.
    unpacked: HashMap<SmallVec<[Value; 2]>, u32>,
    /// The other arguments of each row, packed. A row's array of entries has its number plus 1.
    rows: IndexSet<u128, foldhash::fast::FixedState>,
    /// The length of a row, and how many there may be. That is 0 unless `axis` is a cell.
    cells: usize,
    max_rows: usize,
    /// The first array has the pages, and the entries of the calls that are not packed.
    entries: Vec<Vec<i64>>,
    /// The results that are not ints. The commonest come first, and are there from the start.
    values: Vec<Value>,
}

#[derive(Default)]
pub(super) struct Tables(Vec<Table>);

/// The calls that are under way in one frame.
pub(super) struct Calls {
    /// For each recurrence of the code: its table, once it has been called.
    pub tables: Vec<Option<usize>>,
    /// The instruction and the entry of each call.
    returns: Vec<(u32, Entry)>,
    saved: Vec<Value>,
    /// For each call with a fixed row: its table and the number of its array of entries, which is 0 until it is known.
    fixed_rows: Vec<(u32, u32)>,
    /// For each call whose row goes by an int: the array of entries for each small value of that, or 0.
    rows_by_int: Vec<Vec<u32>>,
}

fn has_type(function: &Function, param: LocalId, ty: &Type) -> bool {
    function.body.any(|part| part.kind == ExprKind::Local(param) && part.ty == *ty)
}

/// The parameter whose values lie along the rows of a function's table, if it has one that is a cell.
pub(super) fn cell_parameter(program: &Program, function: FunctionId) -> Option<usize> {
    program[function].params.iter().position(|&param| has_type(&program[function], param, &Type::Cell))
}

impl Table {
    fn new(program: &Program, function: FunctionId, env: usize, cells: usize) -> Self {
        let (params, cell) = (&program[function].params, cell_parameter(program, function));
        Self {
            function,
            env,
            users: 0,
            axis: cell
                .or_else(|| params.iter().rposition(|&param| has_type(&program[function], param, &Type::Int)))
                .unwrap_or(0),
            width: (u128::BITS / params.len().max(1) as u32).min(u64::BITS - 1),
            pages: HashMap::new(),
            unpacked: HashMap::new(),
            rows: IndexSet::default(),
            cells,
            max_rows: if cell.is_some() { (MAX_ENTRIES_IN_ROWS / cells).max(FEW_ROWS) } else { 0 },
            entries: vec![vec![UNKNOWN]],
            values: vec![false.into(), true.into(), Value::None],
        }
    }

    /// An argument as a number of at most `width` bits. Each parameter has one type, so the type need not be in it. `none` is
    /// 0, which is a cell of the fence.
    #[inline(always)]
    fn packed(&self, argument: &Value) -> Option<u64> {
        const PART_BITS: u32 = 4;
        let bits = match *argument {
            Value::Cell(cell) => cell.0.into(),
            Value::Int(int) => (int as u64).wrapping_add(1 << self.width >> 1),
            Value::Direction(direction) => {
                let [level, row, col] = direction.parts().map(|part| (part + (1 << PART_BITS >> 1)) as u64);
                ((level | row | col) >> PART_BITS == 0).then_some((level << PART_BITS | row) << PART_BITS | col)?
            }
            Value::Bool(truth) => u64::from(truth) + 1,
            Value::SmallSet(mask) => mask,
            Value::None => return Some(0),
            _ => return None,
        };
        (bits != 0 && bits >> self.width == 0).then_some(bits)
    }

    /// The entry for a call.
    #[inline(never)]
    fn entry_of(&mut self, regs: &[Value], call: &Call, arguments: &[Reg]) -> Entry {
        if let Some(Value::List(tail)) = call.descent.map(|reg| &regs[reg.index()])
            && tail.stored().is_some_and(|items| (1..=MAX_UNTABLED_ITEMS).contains(&items.len()))
        {
            self.entries[0][0] = UNKNOWN;
            return Entry::SCRATCH;
        }
        let (mut key, mut along) = (0_u128, 0);
        for (index, argument) in arguments.iter().enumerate() {
            let Some(bits) = self.packed(&regs[argument.index()]) else {
                return self.unpacked_entry_of(regs, arguments);
            };
            if index == self.axis { along = bits } else { key = (key | u128::from(bits)) << (self.width % 64) }
        }
        let row = match self.rows.len() {
            ..=FEW_ROWS => self.rows.iter().position(|&known| known == key),
            _ => self.rows.get_index_of(&key),
        };
        match row {
            Some(row) => Entry(row as u32 + 1, along as u32),
            None if self.rows.len() < self.max_rows => Entry(self.add_row(key), along as u32),
            None => {
                let page = (key | u128::from(along)) >> PAGE_BITS;
                Entry(
                    0,
                    self.pages.get(&page).copied().unwrap_or_else(|| self.add_page(page))
                        + along as u32 % (1 << PAGE_BITS),
                )
            }
        }
    }

    #[inline(never)]
    fn add_row(&mut self, key: u128) -> u32 {
        self.rows.insert(key);
        self.entries.push(vec![UNKNOWN; self.cells]);
        self.rows.len() as u32
    }

    #[inline(never)]
    fn add_page(&mut self, page: u128) -> u32 {
        let first = self.entries[0].len() as u32;
        self.entries[0].extend([UNKNOWN; 1 << PAGE_BITS]);
        self.pages.insert(page, first);
        first
    }

    #[inline(never)]
    fn unpacked_entry_of(&mut self, regs: &[Value], arguments: &[Reg]) -> Entry {
        let key = arguments.iter().map(|reg| regs[reg.index()].clone()).collect();
        let add = || {
            self.entries[0].push(UNKNOWN);
            self.entries[0].len() as u32 - 1
        };
        Entry(0, *self.unpacked.entry(key).or_insert_with(add))
    }

    #[inline(always)]
    fn at(&mut self, Entry(array, index): Entry) -> &mut i64 {
        &mut self.entries[array as usize][index as usize]
    }

    #[inline(always)]
    fn close(&mut self, entry: Entry, result: &Value) {
        *self.at(entry) = match *result {
            _ if (entry.0, entry.1) == (0, 0) => UNKNOWN,
            Value::Int(int) if int << 2 >> 2 == int => int << 2 | INT,
            Value::Bool(truth) => i64::from(truth) << 2 | OTHER,
            Value::None => 2 << 2 | OTHER,
            _ => {
                self.values.push(result.clone());
                (self.values.len() as i64 - 1) << 2 | OTHER
            }
        };
    }
}

impl Tables {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The index of a function's table in an environment. Of its tables that are not in use, only the first and the
    /// latest are kept.
    fn find(&mut self, program: &Program, function: FunctionId, env: usize, cells: usize) -> usize {
        let of_function = || self.0.iter().enumerate().filter(|(_, table)| table.function == function);
        if let Some((index, _)) = of_function().find(|(_, table)| table.env == env) {
            return index;
        }
        let idle = of_function().skip(1).find(|(_, table)| table.users == 0).map(|(index, _)| index);
        let table = Table::new(program, function, env, cells);
        match idle {
            Some(index) => self.0[index] = table,
            None => self.0.push(table),
        }
        idle.unwrap_or(self.0.len() - 1)
    }
}

impl std::ops::Index<usize> for Tables {
    type Output = Table;

    #[inline(always)]
    fn index(&self, index: usize) -> &Table {
        &self.0[index]
    }
}

impl std::ops::IndexMut<usize> for Tables {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut Table {
        &mut self.0[index]
    }
}

impl Calls {
    pub fn new(code: &Code) -> Self {
        let (tables, fixed_rows) = (vec![None; code.recurrences.len()], vec![(0, 0); code.fixed_rows]);
        Self {
            tables,
            returns: Vec::new(),
            saved: Vec::new(),
            fixed_rows,
            rows_by_int: vec![Vec::new(); code.fixed_rows],
        }
    }

    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.returns.len()
    }

    /// The result of a call with a fixed row, if it is an int that has been worked out.
    #[inline(always)]
    pub fn known_int(&self, op: &Op, cell: &Value, tables: &Tables) -> Option<i64> {
        let &(table, array) = self.fixed_rows.get(usize::from(op.slot)).filter(|(_, array)| *array > 0)?;
        let known = *tables.0.get(table as usize)?.entries.get(array as usize)?.get(cell.cell()?.index())?;
        (known & 3 == INT).then_some(known >> 2)
    }

    /// Does a `Call`, and gives the next instruction. `None` if something must be prepared or reported first.
    #[inline(never)]
    pub fn call(&mut self, at: usize, regs: &mut [Value], around: &mut Surroundings) -> Option<usize> {
        let (op, detail) = (&around.code.ops[at], &around.code.details[at]);
        let Role::Call(call) = &detail.role else { return None };
        let table_index = self.tables[call.recurrence]?;
        let table = &mut around.tables[table_index];
        let entry = self.entry_in_row(call, regs).unwrap_or_else(|| {
            let entry = table.entry_of(regs, call, &detail.operands);
            match call.row {
                Some((_, Row::Fixed(site))) => {
                    self.fixed_rows[site] = (table_index as u32, self.fixed_rows[site].1.max(entry.0));
                }
                Some((_, Row::ByInt(site, reg))) if let Value::Int(int @ 0..MAX_INT_OF_A_ROW) = regs[reg.index()] => {
                    let rows = &mut self.rows_by_int[site];
                    rows.resize(rows.len().max(int as usize + 1), 0);
                    rows[int as usize] = entry.0;
                }
                _ => {}
            }
            entry
        });
        let known = *table.at(entry);
        if known & 3 == INT {
            set(&mut regs[op.to.index()], Value::Int(known >> 2));
        } else if known == UNKNOWN && self.depth() < around.max_depth {
            around.meter.try_spend(8)?;
            *table.at(entry) = OPEN;
            self.enter(at, entry, call, regs);
            return Some(op.target as usize);
        } else {
            set(
                &mut regs[op.to.index()],
                table.values.get((known >> 2) as usize).filter(|_| known & 3 == OTHER)?.clone(),
            );
        }
        Some(at + 1)
    }

    /// The entry of a call, if its row is known without a look at the other arguments.
    #[inline(always)]
    fn entry_in_row(&self, call: &Call, regs: &[Value]) -> Option<Entry> {
        let (cell, row) = call.row?;
        let array = match row {
            Row::OfCaller => self.returns.last()?.1.0,
            Row::Fixed(site) => self.fixed_rows[site].1,
            Row::ByInt(site, reg) => *self.rows_by_int[site].get(usize::try_from(regs[reg.index()].int()?).ok()?)?,
        };
        regs[cell.index()].cell().filter(|_| array > 0).map(|cell| Entry(array, cell.0))
    }

    /// Saves what the caller still needs, and puts the arguments in the parameters' registers.
    #[inline(always)]
    fn enter(&mut self, at: usize, entry: Entry, call: &Call, regs: &mut [Value]) {
        self.returns.push((at as u32, entry));
        for reg in &call.saved {
            self.push(&regs[reg.index()]);
        }
        // An argument may be another parameter, so those after the first are all read before any is written.
        let Some((&(first, param), others)) = call.moves.split_first() else { return };
        for (argument, _) in others {
            self.push(&regs[argument.index()]);
        }
        copy_register(regs, param, first);
        for (_, param) in others.iter().rev() {
            self.pop(&mut regs[param.index()]);
        }
    }

    #[inline(always)]
    fn push(&mut self, value: &Value) {
        // Pushing the value itself would build it on the stack first, and wait for that.
        let top = self.saved.push_mut(Value::None);
        match *value {
            Value::Int(int) => set(top, Value::Int(int)),
            Value::Cell(cell) => set(top, Value::Cell(cell)),
            Value::Direction(direction) => set(top, Value::Direction(direction)),
            Value::None => {}
            _ => set(top, value.clone()),
        }
    }

    #[inline(always)]
    fn pop(&mut self, register: &mut Value) {
        match self.saved.last_mut() {
            Some(&mut Value::Int(int)) => set(register, Value::Int(int)),
            Some(&mut Value::Cell(cell)) => set(register, Value::Cell(cell)),
            Some(&mut Value::Direction(direction)) => set(register, Value::Direction(direction)),
            Some(Value::None) | None => set(register, Value::None),
            Some(other) => set(register, std::mem::take(other)),
        }
        // What is left there owns nothing.
        std::mem::forget(self.saved.pop());
    }

    /// Does a `Return`: records the result of the latest call, restores its caller's registers, and gives the place of the call.
    #[inline(never)]
    pub fn leave(&mut self, op: &Op, code: &Code, tables: &mut Tables, regs: &mut [Value]) -> Option<usize> {
        let (at, entry) = self.returns.pop().map(|(at, entry)| (at as usize, entry))?;
        let Role::Call(call) = &code.details[at].role else { return None };
        let result = &mut regs[op.a.index()];
        tables[self.tables[call.recurrence]?].close(entry, result);
        let (int, mut other) = (result.int(), None);
        if int.is_none() {
            other = Some(if op.consumes[0] { std::mem::take(result) } else { result.clone() });
        }
        for reg in call.saved.iter().rev() {
            self.pop(&mut regs[reg.index()]);
        }
        let to = &mut regs[code.ops[at].to.index()];
        match other {
            Some(other) => set(to, other),
            None => set(to, Value::Int(int?)),
        }
        Some(at)
    }

    /// Lets go of the tables at the end of a run. The calls that an error has cut short become unknown again.
    pub fn release(&mut self, code: &Code, tables: &mut Tables) {
        for (at, entry) in std::mem::take(&mut self.returns) {
            if let Role::Call(call) = &code.details[at as usize].role
                && let Some(table) = self.tables[call.recurrence]
            {
                *tables[table].at(entry) = UNKNOWN;
            }
        }
        self.saved = Vec::new();
        self.fixed_rows.fill((0, 0));
        self.rows_by_int.iter_mut().for_each(Vec::clear);
        self.tables.iter_mut().filter_map(Option::take).for_each(|table| tables[table].users -= 1);
    }
}

impl Run<'_, '_> {
    /// Removes what has kept a call from its quick path, or else reports it.
    pub fn prepare_call(&mut self, call: &Call, detail: &Detail) -> Result<()> {
        let (evaluator, function) = (&mut *self.evaluator, self.code.recurrences[call.recurrence]);
        let (program, tables) = (evaluator.program, &mut evaluator.compiled.tables);
        let Some(table) = self.frame.calls.tables[call.recurrence] else {
            let env = self.scope.env;
            let keeper = program[function].results.map_or(env, |results| env.keeper(program, results, true));
            let table = tables.find(program, function, keeper.serial(), evaluator.context.grid.board.frame());
            tables[table].users += 1;
            self.frame.calls.tables[call.recurrence] = Some(table);
            return Ok(());
        };
        let entry = tables[table].entry_of(&self.frame.regs, call, &detail.operands);
        if *tables[table].at(entry) == OPEN {
            // A call that nothing may need could seem to need one that is open.
            if evaluator.recursion.is_speculating {
                return Err(Refusal { reason: "a call is under way".into(), place: None }.into());
            }
            let arguments: Vec<Value> =
                detail.operands.iter().map(|reg| self.frame.regs[reg.index()].clone()).collect();
            return Err(evaluator.circular(function, &arguments).into());
        }
        if self.frame.calls.depth() >= program.tuning.max_call_depth() {
            return Err(too_deep(program.tuning.max_call_depth()));
        }
        evaluator.context.meter.spend(8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_ints_are_packed_however_many_parameters_there_are() {
        for params in ["a", "a, b", "a, b, c", "a, b, c, d, e"] {
            let zeros = params.replace(char::is_alphabetic, "0");
            let text = format!("let f({params}) = if a == 0 then 0 else f({params})\nquery f({zeros})");
            let puzzle = crate::Puzzle::compile("test", text).ok().unwrap();
            let table = Table::new(&puzzle.program, FunctionId(0), 0, 1);
            let codes = [-1000, -1, 0, 1, 1000].map(|int| table.packed(&Value::Int(int)).unwrap());
            assert!(codes.is_sorted_by(|a, b| a < b), "{params}");
        }
    }
}
