//! The instructions that formulas and rules are compiled to.
//!
//! A register holds any [`Value`]. Each instruction has a quick path for the usual operands, such as two ints. For all
//! other operands it has a [`Meaning`], which is the same function that the tree walker calls. So the forms of `none`,
//! clipped layers and the wording of errors are defined once, and compiled code never has to give up.

use smallvec::SmallVec;

use super::meaning::Meaning;
use crate::base::diagnostic::Span;
use crate::compile::program::{Expr, FunctionId, LocalId, Pattern, Slot, SlotId, StepName, With};
use crate::data::builtin::Fold;
use crate::data::value::{PlaceKind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reg(pub u32);

impl Reg {
    /// Always holds `none`. It fills the operands that an instruction does not use.
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The register so many places later, within a group that was allocated together.
    #[inline(always)]
    pub fn plus(self, places: u32) -> Self {
        Self(self.0 + places)
    }
}

/// A loop's cursor is three registers of ints. The first is the position of the next member: an index, or for a layer
/// that is kept as a plane, a place.
pub(super) mod cursor {
    /// The position at which the loop next pauses, to consider columns and threads.
    pub const STOP: u32 = 1;
    /// The position after the last member.
    pub const END: u32 = 2;
    pub const REGISTERS: u32 = 3;
}

/// Marks a register whose loop-invariant value has not been worked out yet. A value that really is an unordered `none`
/// is merely worked out again at each use.
pub(super) const UNKNOWN: Value = Value::UnorderedNone;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    // These set `to` to the instruction's meaning of `a` and `b`. `Apply` has no quick path and any number of operands.
    Apply,
    /// If a `Jump` comes next, `target` is that of the jump, so that the quick path can do both at once. Otherwise it is 0.
    Move,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Least,
    Greatest,
    Abs,
    /// `target` is the place of the operation in `BitOperation::ALL`.
    Bits,
    /// A cell plus a direction.
    Step,
    /// As `Step`, and then jumps to `target` if that has left the board.
    StepOrJump,
    /// A cell plus an int times a direction, which is the third operand.
    Leap,
    Opposite,
    TurnLeft,
    TurnRight,
    /// The set whose only member is the int `a`.
    Singleton,
    /// An int times a direction.
    Scale,
    /// The value of the layer `b` at the place `a`.
    ValueAt,
    Index,
    LookUp,
    CodeOfSymbol,
    CodeAt,
    /// The field whose number is in `target`, of the record at the index `b` of a list whose order does not matter.
    Field,
    /// The part of a tuple whose number is in `target`.
    Part,
    /// The coordinate of a cell or a direction along the axis in `target`.
    Coordinate,
    /// `cell` and `offset`, with the number of their arguments in `target`.
    MakeCell,
    MakeOffset,
    /// The sum of two directions.
    AddOffsets,
    /// The edge on the side `b` of the cell `a`.
    MakeEdge,
    /// `manhattan` of two cells.
    Distance,
    Count,
    /// As `Apply`, but it changes an operand in place if this is its last use and nothing else holds it.
    Update,
    /// Sorts the `target` registers from `to` on, as the members of a set. Repeats become `none`.
    SortMembers,

    Jump,
    /// A jump backwards, which counts as work.
    Again,
    // These jump to `target` if their test has the outcome `when`.
    IfEqual,
    IfLess,
    /// `a` is a member of `b`.
    IfIn,
    IfTrue,
    IfNone,
    /// `a` is not [`UNKNOWN`].
    IfKnown,
    /// Jumps if the int `a` alone shows that a tuple which starts with it cannot replace the tuple `b` as the least so
    /// far, or with `when` as the greatest. That saves making the tuple.
    IfBeaten,

    /// Sets the cursor `to` to the start of the collection `a`, and jumps to the loop's `Next`. `when` says whether the
    /// loop is heavy: whether a member may take long, since it has a loop, a search or a call of its own.
    Begin,
    /// The same for the ints from `a` to `b`.
    BeginRange,
    /// Moves the cursor `b` on through `a`. If there is another member, it goes to `to`, and the jump is taken. Unless `slot`
    /// is 0, only so many `Part`s at the target read the member, and the quick path does those instead of copying it.
    Next,
    NextInRange,

    // The sinks of a comprehension take the item `a`. For a fold, `to` has the total and the register after it counts the
    // items. `Fold` jumps to `target` once the total is settled, and `when` says that its item is sure to be that total.
    Sum,
    Min,
    Max,
    Fold,
    /// Adds `a`, or the place `a` with the value `b`, to the collection that was opened last.
    Push,
    /// Stands for a sink on a helper thread, which keeps the items for the thread that owns the loop.
    Divert,
    /// Checks the total of a fold, after its last item.
    Finish,
    Open,
    /// Sets `to` to the collection that was opened last.
    Close,

    /// Reads a global, a memo or a part of the state into `to`, unless it is there already. `when` says that places
    /// are only looked up in it, and perhaps from every cell of the board.
    Fetch,
    /// Has the evaluator do a [`Task`].
    Service,
    /// Sets `to` to a result of a recurrence. If that is not in its table, the code at `target` works it out. `when` says
    /// that the entry is that of the cell `a` in the [fixed row](Row::Fixed) whose number is in `slot`.
    Call,
    Return,
    /// Ends a run of the code with the outcome in `target`.
    End,

    // The rest are for rules. `slot` says which variable or changing layer they are about.
    LoadVariable,
    /// Tests whether the int `a` is between the register `b` and the one after it.
    IfWithin,
    /// Checks that a variable can hold `a`, and sets `to` to the form in which it does.
    Storable,
    /// As `IfIn` and `ValueAt`. `b` only stands for the layer as it is at this place in the code.
    IfInLayer,
    ValueInLayer,
    LoadLayer,
    CountLayer,
    /// Tests whether the layer has a member inside the set `a`, or one outside it. Unless `b` is `none`, only the members
    /// with that value count.
    IfAnyInside,
    IfAnyOutside,
    /// Those members of the set `a` that the layer has, or without `when` those that it lacks.
    Sift,
    /// Gives the place `a` the value `b`. That is `true` on a plain layer, and `none` takes the place out.
    Write,
    /// The same for a set of places. `when` says whether the layer has values.
    WriteAll,
    /// Adds those places of the valued layer `a` that the layer lacks.
    AddAll,
    StoreLayer,

    /// Says that the walker `a`, if there is one, is the mover and has come to the cell `b`.
    SetMover,
    /// These two read `walkers`, or without `when` they read `others`.
    LoadWalkers,
    /// The value of the walker on the cell `a`, `true` if it has no value, or `none`.
    WalkerAt,
    /// Under `move all` in the direction `b`: the walker whose turn has the number `a`.
    TakeTurn,
    WalkerCell,
    PlaceWalker,

    /// Sets `to` to a mark of the changes so far, back to which `Undo` takes them.
    Mark,
    Undo,
    /// Leaves a choice point, and sets `to` to each member of `a` in turn. It jumps to `target` if there is none.
    Choose,
    /// Leaves a choice point, whose number goes to `to`. Backtracking goes on at `target` if `Blocked` has named it.
    Fallback,
    Blocked,
    /// Backtracks to the latest choice point. If there is none, it undoes all changes and goes on.
    Retry,
    /// These add 1 to `to`, and jump to `target` if a `while`, or a slide, has been in the same position before. They
    /// begin to look once the count has come to `slot`. With `when`, a slide that goes on for too long is an error.
    Round,
    Turn,
    /// Moves the last job from the list `a` to `to`, and adds 1 to `b`. Jumps to `target` if the list is empty.
    NextJob,
    /// Tests whether two states with this valuation have passed the site `slot` with the key `a` and the cost `b`.
    IfRepeated,
    /// Sets `to` to the cells on the rays from `a` that no state with this valuation has come to on such a ray, at the
    /// site `slot`, or to `none` if that is not kept track of. The other operands are the directions, the obstacles and the
    /// greatest length.
    Sweep,
    /// Ends a move that lands on `a` at the cost `b`. `when` says that it sets no variable and has no time.
    Emit,
}

impl Kind {
    /// Whether `target` is a place in the code that may be run next.
    pub fn jumps(self) -> bool {
        use Kind::*;
        matches!(self, Jump | Again | Begin | BeginRange | Next | NextInRange | Fold | StepOrJump)
            || matches!(self, Choose | Fallback | Round | Turn | NextJob)
            || self.is_test()
    }

    pub fn is_test(self) -> bool {
        use Kind::*;
        matches!(self, IfEqual | IfLess | IfIn | IfTrue | IfNone | IfKnown | IfBeaten)
            || matches!(self, IfWithin | IfInLayer | IfAnyInside | IfAnyOutside | IfRepeated)
    }

    /// Whether the instruction after this one may be run next.
    pub fn falls_through(self) -> bool {
        !matches!(self, Self::Jump | Self::Again | Self::Begin | Self::BeginRange | Self::Return | Self::End)
    }

    pub fn changes_a_layer(self) -> bool {
        matches!(self, Self::Write | Self::WriteAll | Self::AddAll | Self::StoreLayer)
    }

    pub fn is_sink(self) -> bool {
        matches!(self, Self::Sum | Self::Min | Self::Max | Self::Fold | Self::Push | Self::Divert)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Op {
    pub kind: Kind,
    pub when: bool,
    /// Whether other instructions set `to` as well, as the arms of an `if` do. Columns must then keep the lanes that
    /// are not active.
    pub merges: bool,
    /// Whether this is the last use of `a` and of `b`, so that they may be moved rather than copied.
    pub consumes: [bool; 2],
    pub slot: u16,
    pub to: Reg,
    pub a: Reg,
    pub b: Reg,
    pub target: u32,
}

impl Op {
    pub fn new(kind: Kind, to: Reg, a: Reg, b: Reg) -> Self {
        Self { kind, when: true, merges: false, consumes: [false; 2], slot: 0, to, a, b, target: 0 }
    }
}

/// What an instruction needs beyond its quick path.
#[derive(Clone, Debug)]
pub(super) struct Detail {
    pub role: Role,
    /// All the registers that its meaning, its call or its service reads, or that an `End` hands over.
    pub operands: SmallVec<[Reg; 4]>,
    /// The place that an error is reported at.
    pub span: Span,
    /// False inside a top-level `let`, which sees neither the state nor the layers that rules have changed.
    pub sees_rules: bool,
    /// Where to go on if the instruction overflows, if that is not an error.
    pub on_overflow: Option<u32>,
}

#[derive(Clone, Debug)]
pub(super) enum Role {
    Plain,
    Meaning(Meaning),
    Fold(Fold),
    Open(Collection),
    Loop(Loop),
    Call(Call),
    Service(Box<Service>),
    Emit(Box<StepEnd>),
    Slot(Box<Slot>),
    /// For a choice point: those that it restores. For a change to a layer: those that may hold the layer and are not
    /// needed any more.
    Registers(Box<[Reg]>),
}

/// The registers that say what a move has done, at one place in the code.
#[derive(Clone, Debug)]
pub(super) struct StepEnd {
    pub landing: Reg,
    pub cost: Reg,
    /// An index into [`Code::cost_spans`].
    pub cost_set_at: Reg,
    pub earliest: Reg,
    /// The total must be less than this, unless it is `none`.
    pub deadline: Reg,
    /// The variables that may have changed.
    pub variables: Vec<(SlotId, Reg)>,
    /// Whether no later `move` line or direction can give a move, if this one does.
    pub is_last: bool,
}

/// What a search tells the code of its rules before the first move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    /// The ends of an int variable's range.
    Least(SlotId),
    Most(SlotId),
    Initial(SlotId),
    /// The number of walkers, less 1.
    LastWalker,
}

/// What a comprehension builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Collection {
    List,
    Places(PlaceKind),
    ValuedLayer(PlaceKind),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Loop {
    pub id: usize,
    /// The number of loops around this one. A register of a greater depth belongs to one member.
    pub depth: u32,
    /// The register that the loop's sinks name. Without one, its members are not independent of each other.
    pub sink: Option<Reg>,
    /// Whether each member is sure to need something that columns cannot do.
    pub needs_scalar_code: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    /// Among [`Code::recurrences`].
    pub recurrence: usize,
    /// The registers that are needed after the call, and that it may overwrite.
    pub saved: Box<[Reg]>,
    /// An argument that is a shorter slice of its parameter, if this is the function's only call of itself. While that is
    /// short but not empty, no other call can need the result, so it is not looked up.
    pub descent: Option<Reg>,
    /// The argument that is a cell, if the call is known to have its entry in a certain row of the table.
    pub row: Option<(Reg, Row)>,
    /// The arguments that are not in their parameters' registers already, each with that register.
    pub moves: Box<[(Reg, Reg)]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Row {
    /// The other arguments are the caller's own.
    OfCaller,
    /// They are constants. The calls that are like this are numbered, up to [`Code::fixed_rows`].
    Fixed(usize),
    /// They are constants but for the one in this register, which is often a small int. It is numbered with the former.
    ByInt(usize, Reg),
}

/// Work that has a planner or an environment of its own. The formulas inside it are compiled in their turn.
#[derive(Clone, Debug)]
pub(super) struct Service {
    pub task: Task,
    /// What the task reads. The values of these are the operands of the instruction, in this order.
    pub locals: Vec<LocalId>,
    pub slots: Vec<SlotId>,
    pub steps: Vec<StepName>,
}

#[derive(Clone, Debug)]
pub(super) enum Task {
    /// A search, a sequence, a `with` or a call that is too large to be written out.
    Compute(Expr),
    /// A name or a memo, which is worked out only the first time.
    Look(Expr),
    /// A formula that depends on the start `a` only through what the `reachable` at some site gives. With that site, and
    /// the formula's size, which tells it from the others around the same search.
    PerComponent(Expr, [usize; 2]),
    /// The members of `a` that pass a test, or `none` if they must be tried in turn.
    Bisect { names: Pattern, test: Expr, wants_first: bool },
    /// The places of `a` whose trials between them have every result.
    Representatives(Box<With>),
    /// At least the first `a` of a list of `states`, or `none` if the whole list is at hand.
    EarlyStates(Expr),
    /// The work so far.
    ReadMeter,
    /// Records that the work since the reading `a` went into scanning the early states.
    NoteScan(Expr),
}

/// The registers that hold a value. The parts of a tuple stay apart for as long as nothing needs it whole.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Operand {
    Reg(Reg),
    Tuple(Vec<Operand>),
    /// A short list that is written out.
    List(Vec<Operand>),
}

impl Operand {
    pub fn for_each_reg(&self, visit: &mut dyn FnMut(Reg)) {
        match self {
            Self::Reg(reg) => visit(*reg),
            Self::Tuple(parts) | Self::List(parts) => parts.iter().for_each(|part| part.for_each_reg(visit)),
        }
    }
}

/// A compiled formula, or a unit of a rule set. It depends on neither the board nor the environment, so a program compiles it once.
#[derive(Debug, Default)]
pub(super) struct Code {
    /// Tells this code's frames from those of any other.
    pub id: usize,
    pub ops: Vec<Op>,
    /// The rest of each instruction.
    pub details: Vec<Detail>,
    /// The constant of each register, or else `none`.
    pub initial: Vec<Value>,
    /// For each register, the number of loops around the place where it is set.
    pub depths: Vec<u32>,
    /// The local names that are bound outside the formula.
    pub inputs: Vec<(LocalId, Reg)>,
    /// The registers with globals and memos, which hold for as long as the environment is the same.
    pub fetched: Vec<Reg>,
    /// The other registers that may own memory, or that hold a part of the state. They are emptied after each run.
    pub temporaries: Vec<Reg>,
    /// The function of each subroutine.
    pub recurrences: Vec<FunctionId>,
    pub fixed_rows: usize,
    pub loops: usize,
    /// The registers that the caller fills, which depend on what has been compiled.
    pub params: Vec<Reg>,
    /// Where a run begins that follows another in the same frame, as the later steps of a `repeat` do.
    pub resume: usize,
    /// Whether an instruction may change one of the params in place.
    pub updates_params: bool,
    pub settings: Vec<(Setting, Reg)>,
    /// The places of the actions that may set a negative cost.
    pub cost_spans: Vec<Span>,
    /// Whether a register may come to hold a changing layer.
    pub loads_layers: bool,
}
