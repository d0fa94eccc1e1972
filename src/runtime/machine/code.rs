//! Instructions, and the places that hold values.

use super::calculation::Calculation;
use super::scalar::Kind;
use crate::compile::program::{Expr, FunctionId, LocalId, SlotId, StepName};
use crate::data::value::Value;

/// A power of two, so that an index needs a mask and no bounds check.
pub(super) const REGISTERS: usize = 1 << 10;

/// A register for a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reg(pub u16);

impl Reg {
    /// Stands in for a value in code that never runs, because it follows a bail-out or is thrown away.
    pub const UNREACHED: Self = Self(0);

    /// The upper half of the registers hold constants, which are there as soon as the code is compiled.
    pub fn is_constant(self) -> bool {
        usize::from(self.0) >= REGISTERS / 2
    }
}

/// A register for a whole [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Boxed(pub u16);

/// A vector of scalars that keeps its memory from one use to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Buffer(pub u16);

/// The number of a label while code is being compiled, and then the index of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub u32);

/// The first operand is the destination, if there is one. A jump's `bool` is the outcome on which it is taken.
#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    End,
    Bail,
    Move(Reg, Reg),
    Add(Reg, Reg, Reg),
    Subtract(Reg, Reg, Reg),
    Multiply(Reg, Reg, Reg),
    Min(Reg, Reg, Reg),
    Max(Reg, Reg, Reg),
    Calculate(Reg, Calculation, Reg, Reg),
    /// A cell plus a direction.
    Step(Reg, Reg, Reg),
    /// A cell plus the offset of a neighbour. Gives `none`, and jumps, unless that is in the constant bitset.
    StepInto(Reg, Reg, i32, u16, Label),

    Jump(Label),
    JumpEqual(Reg, Reg, bool, Label),
    JumpLess(Reg, Reg, bool, Label),
    /// Bails out on `none`.
    JumpTrue(Reg, bool, Label),
    /// Adds 1, and jumps back while the register is at most the second.
    Repeat(Reg, Reg, Label),

    /// On a constant bitset, by its number.
    JumpInBitset(Reg, u16, bool, Label),
    /// The least member that is greater than the register. Jumps if there is one.
    NextInBitset(Reg, u16, Label),

    /// On a layer, taking `none` as the language does.
    JumpInLayer(Reg, Boxed, bool, Label),
    JumpIfNone(Boxed, Label),
    JumpIfOverhangs(Boxed, Label),
    ValueAt(Reg, Boxed, Reg),
    Length(Reg, Boxed),
    Unbox(Reg, Boxed),
    /// An int as text.
    Print(Reg, Reg),
    /// An item of a list, a set or a tuple, or `none`.
    Item(Boxed, Boxed, Reg),
    /// The same for an item that is a scalar, and for a character of a text.
    ScalarItem(Reg, Boxed, Reg),
    /// A scalar part of a tuple in a list. Bails out if the tuple is `none`.
    ScalarPart(Reg, Boxed, Reg, u8),
    /// The size of the intersection of two layers.
    CountCommon(Reg, Boxed, Boxed),
    /// The places of a layer, or the characters of a text.
    List(Buffer, Boxed),
    /// Has the evaluator work out an expression, by its number among the [`Callout`]s.
    Evaluate(Boxed, u32),

    /// A call of a function that calls itself, on a cell.
    Recall(Reg, u32, Reg),
    /// The same on any arguments, by its number among [`Code::calls`].
    RecallBoxed(Boxed, u32),
    /// A compound variable is the number of its value. The second operand is one of [`Code::items`].
    Intern(Reg, u32),
    Extern(Boxed, Reg),
    Clear(Buffer),
    Push(Buffer, Reg),
    /// The number of rows, which have the given width. It is also the last index, with -1 as the last operand.
    Rows(Reg, Buffer, u8, i8),
    /// One column of a row, or `none`. The operands are the row, the width and the column.
    Load(Reg, Buffer, Reg, u8, u8),
    /// Sorts rows of one or two scalars.
    Sort(Buffer, u8),
    /// Sorts rows of one or two scalars by the first, and keeps the earliest of each.
    SortDistinct(Buffer, u8),
    /// In sorted rows of one or two scalars: the last column of the row that starts with a scalar, or `none`.
    Find(Reg, Buffer, Reg, u8),
    ListMask(Buffer, Reg),
    /// `join` of a buffer of texts or ints. The second box has the separator.
    Join(Boxed, Buffer, Kind, Boxed),

    /// On a changing layer, by its slot.
    JumpInState(Reg, u16, bool, Label),
    StateValue(Reg, u16, Reg),
    StateCount(Reg, u16),
    /// The places, or those with one value unless the register has `none`.
    ListState(Buffer, u16, Reg),
    /// Gives a place a value; `none` takes it out.
    Write(u16, Reg, Reg),
    Replace(u16, Boxed),
    ClearState(u16),
    /// The length of the undo log.
    Mark(Reg),
    Undo(Reg),
    UndoAll,
    /// Notes that a place of a changing layer is about to be read or written.
    Record(u16, Reg),
    /// The value of the walker on a cell, 0 if it has none, or `none`. The `bool` says whether the mover counts.
    WalkerAt(Reg, Reg, bool),
    /// Jumps if two states with this valuation have passed this site with this key and cost.
    JumpIfRepeated(Reg, Reg, u16, Label),
    /// For `move all`, on a walker by its place in the row.
    JumpUnlessFirstWalker(Label),
    WalkerCell(Reg, u16),
    PlaceWalker(u16, Reg),
    /// Says which walker `others` leaves out, if any.
    SetMover(Option<u16>),
    NoteBlocked,
    /// Ends a step, by its number among the [`StepEnd`]s, and jumps.
    Emit(u32, Label),
    /// The same for a step that only lands on a cell, at a constant cost.
    EmitPlain(Reg, u32, Label),
    /// The same, unless a changing layer has the cell. Then it goes on.
    EmitIfAbsent(Reg, u16, u32, Label),
    /// [`Self::StepInto`] from the first register and then [`Self::EmitIfAbsent`], with one label for both.
    StepAndEmit(Reg, i16, u16, u16, u16, Label),
}

impl Op {
    pub fn label_mut(&mut self) -> Option<&mut Label> {
        match self {
            Self::StepInto(.., label)
            | Self::Emit(.., label)
            | Self::EmitPlain(.., label)
            | Self::EmitIfAbsent(.., label)
            | Self::StepAndEmit(.., label)
            | Self::Jump(label)
            | Self::JumpUnlessFirstWalker(label)
            | Self::JumpEqual(.., label)
            | Self::JumpLess(.., label)
            | Self::JumpTrue(.., label)
            | Self::Repeat(.., label)
            | Self::JumpInBitset(.., label)
            | Self::NextInBitset(.., label)
            | Self::JumpInLayer(.., label)
            | Self::JumpIfNone(.., label)
            | Self::JumpIfOverhangs(.., label)
            | Self::JumpInState(.., label)
            | Self::JumpIfRepeated(.., label) => Some(label),
            _ => None,
        }
    }
}

/// Where the value of an expression is, once its code has run.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Operand {
    Const(Value),
    Scalar(Reg, Kind),
    /// A set variable, with one bit for each member.
    Mask(Reg),
    Tuple(Vec<Operand>),
    /// A list that is written out.
    List(Vec<Operand>),
    /// A collection that is not `none`, with the kind of each column.
    Rows(Buffer, Vec<Kind>, Collection),
    Boxed(Boxed),
}

/// What the rows of a buffer stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Collection {
    ListOfScalars,
    ListOfTuples,
    /// Ascending and distinct. A second column has the values of a layer.
    Set,
}

/// An expression that is left to the evaluator, with what it reads.
pub(super) struct Callout<'p> {
    pub expr: &'p Expr,
    pub locals: Vec<(LocalId, Operand)>,
    /// A changing layer, the walkers and the label have no operand.
    pub slots: Vec<(SlotId, Option<Operand>)>,
    pub steps: Vec<(StepName, Option<Operand>)>,
    /// Whether it stands in a top-level `let`, which sees no state.
    pub is_top_level: bool,
}

/// What a step has done, at one place in the code.
pub(super) struct StepEnd {
    pub landing: Reg,
    pub cost: Reg,
    pub earliest: Reg,
    /// The total must be less than this.
    pub deadline: Reg,
    /// The direction in which the slide goes on, or `none`.
    pub slide: Reg,
    /// The variables that may have changed, except for those in the masks.
    pub variables: Vec<(SlotId, Reg)>,
    /// For variables that get constants: the bits of the row's first word to keep, and those to set.
    pub keep: u64,
    pub set: u64,
}

#[derive(Default)]
pub(super) struct Code<'p> {
    pub ops: Vec<Op>,
    pub callouts: Vec<Callout<'p>>,
    pub step_ends: Vec<StepEnd>,
    pub items: Vec<Operand>,
    pub calls: Vec<(FunctionId, Vec<Operand>)>,
}
