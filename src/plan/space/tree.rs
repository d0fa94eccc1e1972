//! Remembers what probes found, as decision trees that grow as states need them.
//!
//! A step asks the same questions for as long as it gets the same answers. So the questions of one probe are a path
//! from a root, and any state that answers them alike has the same outcome, without the rules being run again.

use hashbrown::HashMap;

use super::memory::{Field, Memories};
use crate::board::{Cell, Direction, Stride};
use crate::diagnostic::Result;
use crate::meter::Meter;
use crate::program::SlotId;
use crate::table::{Oracle, Question, Source, Spot, refuse};
use crate::value::{Grid, Layer, Value};

const FREE_NODES: usize = 1 << 15;
const MOST_NODES: usize = 1 << 19;
/// Trees that grow faster than this, in the meter's units, are evidently not being reused.
const WORK_PER_NODE: usize = 256;

/// A node's index. An empty root or branch is 0.
pub(crate) type NodeId = u32;

/// A walker in a packed state: all that questions are answered from.
pub(crate) struct View<'v> {
    pub grid: &'v Grid,
    pub memories: &'v Memories,
    /// By fact; `None` if working it out failed.
    pub facts: &'v [Option<Layer>],
    pub words: &'v [u64],
    pub here: Cell,
    /// Which of the memory's walkers it is. Its cell there is out of date during a slide.
    pub mover: usize,
}

/// A question, made quick to answer on one board.
enum Test {
    Field(Field),
    Bit(Field, u8),
    /// Whether a changing layer has a cell.
    Holds(SlotId, Stride),
    Place {
        source: Source,
        at: Target,
        wants_value: bool,
        is_class_of_here: bool,
    },
}

/// A [`Spot`], made quick to find.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Cell(Stride),
    Side(Direction),
}

impl Target {
    pub fn new(grid: &Grid, spot: Spot) -> Self {
        match spot {
            Spot::Cell(offset) => Self::Cell(grid.board.stride(offset)),
            Spot::Side(side) => Self::Side(side),
        }
    }

    #[inline]
    pub fn from(&self, grid: &Grid, here: Cell) -> Option<u32> {
        match self {
            Self::Cell(stride) => {
                Some(grid.board.step_or_fence(here, stride)).filter(|&it| !grid.is_fence(it)).map(|it| it.0)
            }
            Self::Side(side) => grid.board.edge(here, *side).map(|edge| edge.0),
        }
    }
}

/// Small answers pick a branch directly, and others through a hash table.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Answer {
    Small(u8),
    Large(Value),
}

const BRANCHES: usize = 4;

impl Answer {
    #[inline]
    fn of_code(code: u64) -> Self {
        if code < BRANCHES as u64 { Self::Small(code as u8) } else { Self::Large(Value::Int(code as i64)) }
    }
}

impl View<'_> {
    #[inline(always)]
    fn answer(&self, test: &Test) -> Answer {
        match test {
            Test::Field(field) => Answer::of_code(field.get(self.words)),
            Test::Bit(field, bit) => Answer::Small((field.get(self.words) >> bit & 1) as u8),
            Test::Holds(slot, stride) => {
                let cell = self.grid.board.step_or_fence(self.here, stride);
                Answer::Small(self.memories.has(*slot, self.words, cell.0).into())
            }
            _ => self.answer_about_place(test),
        }
    }

    #[inline(never)]
    fn answer_about_place(&self, test: &Test) -> Answer {
        match test {
            Test::Field(_) | Test::Bit(..) | Test::Holds(..) => self.answer(test),
            Test::Place { source, at, wants_value: false, .. } => Answer::Small(self.has(source, at).into()),
            Test::Place { source, at, .. } => match self.value(source, at) {
                Value::None => Answer::Small(0),
                value => Answer::Large(value),
            },
        }
    }

    #[inline]
    fn layer<'s>(&'s self, source: &'s Source) -> Option<&'s Layer> {
        match source {
            Source::Fact(fact) => self.facts[*fact].as_ref(),
            Source::Layer(layer) => Some(layer),
            Source::Slot(_) | Source::Walkers | Source::Others | Source::Board => None,
        }
    }

    #[inline]
    fn has(&self, source: &Source, at: &Target) -> bool {
        at.from(self.grid, self.here).is_some_and(|place| match self.layer(source) {
            Some(layer) => layer.contains(place),
            None if let Source::Slot(slot) = source => self.memories.has(*slot, self.words, place),
            None => matches!(source, Source::Board) || self.walker_at(source, Cell(place)).is_some(),
        })
    }

    fn value(&self, source: &Source, at: &Target) -> Value {
        let value = |place: u32| match self.layer(source) {
            Some(layer) => layer.get(place),
            None if let Source::Slot(slot) = source => self.memories.value_at(*slot, self.words, place),
            None => self.walker_at(source, Cell(place)).map(|rank| self.memories.carried[rank].clone()).into(),
        };
        at.from(self.grid, self.here).map(value).into()
    }

    /// The rank of the value of the walker on a cell: the mover's if it counts and is there, or else the least.
    #[inline]
    fn walker_at(&self, source: &Source, cell: Cell) -> Option<usize> {
        let memories = self.memories;
        let rank = |field: &Field| (field.get(self.words) >> memories.cell_bits) as usize;
        if matches!(source, Source::Walkers) && cell == self.here {
            return Some(memories.walkers.get(self.mover).map_or(0, rank));
        }
        let is_there =
            |(index, field): &(usize, &Field)| *index != self.mover && memories.cell_of(field.get(self.words)) == cell;
        memories.walkers.iter().enumerate().find(is_there).map(|(_, field)| rank(field))
    }
}

/// Answers a probe from a real state, and notes the path.
pub(crate) struct Recorder<'r> {
    view: &'r View<'r>,
    /// The class that tells a question's answer, if one does. That of `next` picks the root, so it is not asked again.
    known_by: &'r dyn Fn(&Question) -> Option<Class>,
    asked: Vec<Question>,
    pub path: Path,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Here,
    Next,
}

#[derive(Default)]
pub(crate) struct Path(Vec<(Test, Answer)>);

impl<'r> Recorder<'r> {
    pub fn new(view: &'r View, known_by: &'r dyn Fn(&Question) -> Option<Class>) -> Self {
        Self { view, known_by, asked: Vec::new(), path: Path::default() }
    }
}

impl Oracle for Recorder<'_> {
    fn answer(&mut self, question: &Question) -> Result<Value> {
        let (view, known_by) = (self.view, (self.known_by)(question));
        let (test, value) = match *question {
            Question::Variable(slot) => (Test::Field(view.memories.field(slot)), view.memories.value(slot, view.words)),
            Question::Member(slot, bit) => {
                let field = view.memories.field(slot);
                (Test::Bit(field, bit), Value::Bool(field.get(view.words) >> bit & 1 == 1))
            }
            Question::Here => return refuse("a rule works with the walker's own position", None),
            Question::Place { source: Source::Fact(fact), .. } if view.facts[fact].is_none() => {
                return refuse("a layer cannot be worked out", None);
            }
            Question::Place { source: Source::Slot(slot), spot: Spot::Cell(offset), wants_value: false } => {
                let test = Test::Holds(slot, view.grid.board.stride(offset));
                let holds = view.answer(&test) == Answer::Small(1);
                (test, holds.into())
            }
            Question::Place { ref source, spot, wants_value } => {
                let at = Target::new(view.grid, spot);
                let value = if wants_value { view.value(source, &at) } else { view.has(source, &at).into() };
                (
                    Test::Place {
                        source: source.clone(),
                        at,
                        wants_value,
                        is_class_of_here: known_by == Some(Class::Here),
                    },
                    value,
                )
            }
        };
        if known_by != Some(Class::Next) && !self.asked.contains(question) {
            self.asked.push(question.clone());
            let answer = view.answer(&test);
            self.path.0.push((test, answer));
        }
        Ok(value)
    }
}

/// What the way to a leaf asked about, besides the classes of `here` and `next`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Asked {
    pub places: bool,
    pub state: bool,
}

enum Node<L> {
    Empty,
    Leaf(L, Asked),
    Ask(Test, [NodeId; BRANCHES]),
}

pub(crate) struct Trees<L> {
    nodes: Vec<Node<L>>,
    large: HashMap<(NodeId, Value), NodeId>,
}

impl<L> Trees<L> {
    pub fn new() -> Self {
        Self { nodes: vec![Node::Empty], large: HashMap::new() }
    }

    pub fn is_full(&self, meter: &Meter) -> bool {
        self.nodes.len() >= MOST_NODES.min(FREE_NODES + meter.spent() / WORK_PER_NODE)
    }

    /// The leaf for this state, if it is known.
    #[inline(always)]
    pub fn find(&self, mut node: NodeId, view: &View) -> Option<(&L, Asked)> {
        loop {
            node = match &self.nodes[node as usize] {
                Node::Empty => return None,
                Node::Leaf(leaf, asked) => return Some((leaf, *asked)),
                Node::Ask(test, branches) => match view.answer(test) {
                    Answer::Small(branch) => branches[usize::from(branch) % BRANCHES],
                    Answer::Large(value) => *self.large.get(&(node, value))?,
                },
            };
        }
    }

    pub fn add(&mut self, root: &mut NodeId, path: Path, leaf: L) {
        let mut parent: Option<(NodeId, Answer)> = None;
        let tests = || path.0.iter().map(|(test, _)| test);
        let asked = Asked {
            places: tests().any(|test| matches!(test, Test::Holds(..) | Test::Place { is_class_of_here: false, .. })),
            state: !tests().all(|test| {
                matches!(test, Test::Place { source: Source::Fact(_) | Source::Layer(_) | Source::Board, .. })
            }),
        };
        let asks = path.0.into_iter().map(|(test, answer)| (Node::Ask(test, [0; BRANCHES]), answer));
        for (node, answer) in asks.chain([(Node::Leaf(leaf, asked), Answer::Small(0))]) {
            let fresh = self.nodes.len() as NodeId;
            let link = match parent {
                None => &mut *root,
                Some((parent, Answer::Large(value))) => self.large.entry((parent, value)).or_insert(0),
                Some((parent, Answer::Small(branch))) => match &mut self.nodes[parent as usize] {
                    Node::Ask(_, branches) => &mut branches[usize::from(branch)],
                    Node::Empty | Node::Leaf(..) => return,
                },
            };
            *link = if *link == 0 { fresh } else { *link };
            let id = *link;
            self.nodes.extend((id == fresh).then_some(node));
            parent = Some((id, answer));
        }
    }
}
