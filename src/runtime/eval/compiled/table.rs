//! The results of recurrences, and the stack of their calls. That stack lies on the heap, so a chain of calls can be as
//! long as the board has cells.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::code::{Call, Code, Detail, Reg, Role};
use super::quick::{copy_of, set};
use super::run::Run;
use crate::base::stop::{Refusal, Result};
use crate::compile::program::{ExprKind, FunctionId, LocalId, Program};
use crate::data::value::{Type, Value};
use crate::runtime::eval::recursion::too_deep;

/// Calls that differ only in the low bits of one argument share a page. So a dense table is hashed once for many entries,
/// and a sparse one wastes little.
const PAGE_BITS: u32 = 4;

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
    pages: HashMap<u128, usize>,
    /// The entries of the calls whose arguments cannot be packed.
    unpacked: HashMap<SmallVec<[Value; 2]>, usize>,
    entries: Vec<i64>,
    /// The results that are not ints. The commonest come first, and are there from the start.
    values: Vec<Value>,
}

#[derive(Default)]
pub(super) struct Tables(Vec<Table>);

/// The calls that are under way in one frame.
pub(super) struct Calls {
    /// By recurrence of the code: its table, once it has been called.
    pub tables: Vec<Option<usize>>,
    /// The instruction and the entry of each call.
    returns: Vec<(usize, usize)>,
    saved: Vec<Value>,
}

impl Table {
    fn new(program: &Program, function: FunctionId, env: usize) -> Self {
        let (params, body) = (&program[function].params, &program[function].body);
        let is_a = |ty: Type, &param: &LocalId| body.any(|part| part.kind == ExprKind::Local(param) && part.ty == ty);
        let cell = params.iter().position(|param| is_a(Type::Cell, param));
        Self {
            function,
            env,
            users: 0,
            axis: cell.or_else(|| params.iter().rposition(|param| is_a(Type::Int, param))).unwrap_or(0),
            width: (u128::BITS / params.len().max(1) as u32).min(u64::BITS - 1),
            pages: HashMap::new(),
            unpacked: HashMap::new(),
            entries: Vec::new(),
            values: vec![false.into(), true.into(), Value::None],
        }
    }

    /// An argument as a number of at most `width` bits. Each parameter has one type, so the type need not be in it.
    #[inline(always)]
    fn packed(&self, argument: &Value) -> Option<u64> {
        const PART_BITS: u32 = 4;
        let bits = match *argument {
            Value::Cell(cell) => cell.0.into(),
            Value::Int(int) => int.wrapping_add(1 << self.width >> 1) as u64,
            Value::Direction(direction) => {
                let [level, row, col] = direction.parts().map(|part| (part + (1 << PART_BITS >> 1)) as u64);
                ((level | row | col) >> PART_BITS == 0).then_some((level << PART_BITS | row) << PART_BITS | col)?
            }
            Value::Bool(truth) => truth.into(),
            _ => return None,
        };
        (bits >> self.width == 0).then_some(bits)
    }

    /// The index of the entry for a call.
    #[inline(always)]
    pub fn entry_of(&mut self, regs: &[Value], arguments: &[Reg]) -> usize {
        let (mut key, mut along) = (0_u128, 0);
        for (index, argument) in arguments.iter().enumerate() {
            let Some(bits) = self.packed(&regs[argument.index()]) else {
                return self.unpacked_entry_of(regs, arguments);
            };
            if index == self.axis { along = bits } else { key = (key | u128::from(bits)) << (self.width % 64) }
        }
        let page = (key | u128::from(along)) >> PAGE_BITS;
        self.pages.get(&page).copied().unwrap_or_else(|| self.add_page(page)) + along as usize % (1 << PAGE_BITS)
    }

    #[inline(never)]
    fn add_page(&mut self, page: u128) -> usize {
        let first = self.entries.len();
        self.entries.extend([UNKNOWN; 1 << PAGE_BITS]);
        self.pages.insert(page, first);
        first
    }

    #[inline(never)]
    fn unpacked_entry_of(&mut self, regs: &[Value], arguments: &[Reg]) -> usize {
        *self.unpacked.entry(arguments.iter().map(|reg| regs[reg.index()].clone()).collect()).or_insert_with(|| {
            self.entries.push(UNKNOWN);
            self.entries.len() - 1
        })
    }

    #[inline(always)]
    pub fn result(&self, entry: usize) -> Option<Value> {
        let entry = self.entries[entry];
        match entry & 3 {
            INT => Some(Value::Int(entry >> 2)),
            OTHER => Some(self.values[(entry >> 2) as usize].clone()),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_open(&self, entry: usize) -> bool {
        self.entries[entry] == OPEN
    }

    #[inline(always)]
    pub fn open(&mut self, entry: usize) {
        self.entries[entry] = OPEN;
    }

    #[inline(always)]
    fn close(&mut self, entry: usize, result: &Value) {
        self.entries[entry] = match *result {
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
    fn find(&mut self, program: &Program, function: FunctionId, env: usize) -> usize {
        let of_function = || self.0.iter().enumerate().filter(|(_, table)| table.function == function);
        if let Some((index, _)) = of_function().find(|(_, table)| table.env == env) {
            return index;
        }
        let idle = of_function().skip(1).find(|(_, table)| table.users == 0).map(|(index, _)| index);
        let table = Table::new(program, function, env);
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
    pub fn new(recurrences: usize) -> Self {
        Self { tables: vec![None; recurrences], returns: Vec::new(), saved: Vec::new() }
    }

    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.returns.len()
    }

    /// Saves what the caller still needs, and puts the arguments in the parameters' registers.
    #[inline(always)]
    pub fn enter(&mut self, at: usize, entry: usize, call: &Call, arguments: &[Reg], regs: &mut [Value]) {
        self.returns.push((at, entry));
        call.saved.iter().for_each(|reg| self.saved.push(copy_of(&regs[reg.index()])));
        // An argument may be another parameter, so those after the first are all read before any is written.
        let Some((first, others)) = arguments.split_first() else { return };
        others.iter().for_each(|reg| self.saved.push(copy_of(&regs[reg.index()])));
        let first = copy_of(&regs[first.index()]);
        set(&mut regs[call.params.index()], first);
        for index in (1..arguments.len()).rev() {
            set(&mut regs[call.params.index() + index], self.saved.pop().unwrap_or_default());
        }
    }

    /// Records the result of the latest call, restores its caller's registers, and gives the place of the call.
    #[inline(always)]
    pub fn leave(&mut self, code: &Code, tables: &mut Tables, result: &Value, regs: &mut [Value]) -> Option<usize> {
        let (at, entry) = self.returns.pop()?;
        let Role::Call(call) = &code.details[at].role else { return None };
        tables[self.tables[call.recurrence]?].close(entry, result);
        for reg in call.saved.iter().rev() {
            set(&mut regs[reg.index()], self.saved.pop()?);
        }
        Some(at)
    }

    /// Lets go of the tables at the end of a run. The calls that an error has cut short become unknown again.
    pub fn release(&mut self, code: &Code, tables: &mut Tables) {
        for (at, entry) in std::mem::take(&mut self.returns) {
            if let Role::Call(call) = &code.details[at].role
                && let Some(table) = self.tables[call.recurrence]
            {
                tables[table].entries[entry] = UNKNOWN;
            }
        }
        self.saved = Vec::new();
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
            let table = tables.find(program, function, keeper.serial());
            tables[table].users += 1;
            self.frame.calls.tables[call.recurrence] = Some(table);
            return Ok(());
        };
        let entry = tables[table].entry_of(&self.frame.regs, &detail.operands);
        if tables[table].is_open(entry) {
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
