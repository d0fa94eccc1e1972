//! The rules as a finite machine: every step from every *valuation* that can occur, a valuation being the values of all the
//! variables.

use std::sync::Arc;

use hashbrown::HashMap;

use super::probe_cache::StepKind;
use super::{Effect, Oracle, Probe, ProbeCache, Question, ReadSet, Terrain, Write, refusal, refuse, require};
use crate::base::interner::Interner;
use crate::base::stop::Result;
use crate::compile::program::SlotId;
use crate::data::board::{Board, Direction, Stride};
use crate::data::value::Value;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Problem, Timing};

/// Keeps every total far from overflow.
const MAX_COST: i64 = 1 << 31;
const MAX_TIME: i64 = 1 << 60;
const MAX_CLASSES_WITH_MARKS: usize = 64;
/// So many transitions are worth probing for any board. A large board is worth more.
const ALWAYS_AFFORDABLE: usize = 1 << 15;

/// The fixed layers that a wait and a deadline are read from.
type Timers = [Option<usize>; 2];

pub(crate) struct Automaton {
    /// The first is the one before any move.
    pub valuations: Vec<Vec<Value>>,
    /// The moves that are open into some class, for each valuation and then each origin.
    pub ways: Vec<Vec<Way>>,
    pub transitions: Vec<Transition>,
    /// The one wait and the one deadline that are read from the board.
    pub timers: Timers,
    /// The kinds that steps leave behind in the cells that they enter. The transitions take no heed of that.
    marks: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Way {
    pub stride: Stride,
    /// Where its transitions start. They go by edge class, and then by the class of `next`.
    pub first: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub timing: Timing,
    pub valuation: u32,
    pub is_open: bool,
    /// Whether the step waits for the first timer, and whether it has the second as its deadline.
    pub is_timed: [bool; 2],
    /// What is added to the time that each timer reads.
    pub plus: [i32; 2],
}

impl Transition {
    const BLOCKED: Self =
        Self { timing: Timing::FREE, valuation: 0, is_open: false, is_timed: [false; 2], plus: [0; 2] };
}

/// What is kept between boards. Its valuations have numbers of their own.
#[derive(Default)]
pub(super) struct Transitions {
    valuations: Interner<Vec<Value>>,
    probed: HashMap<(u32, StepKind), Probed>,
    last: Option<(AutomatonKey, Result<Arc<Automaton>>)>,
}

impl Transitions {
    pub fn probes(&self) -> usize {
        self.probed.len()
    }
}

#[derive(Clone, Copy)]
struct Probed {
    transition: Transition,
    timers: Timers,
    /// The kind of `next` after the step.
    mark: u32,
}

/// All that an automaton is made from, besides the rules and their constants.
#[derive(PartialEq)]
struct AutomatonKey {
    board: Board,
    kinds: [Vec<u32>; 2],
    edge_layers: Vec<usize>,
    initial: u32,
}

impl Automaton {
    /// For rules that change no layer, or only the cell that they enter. Is refused if there are more valuations than `most`, which must be the same
    /// whenever the ranges are.
    pub fn new(
        evaluator: &mut Evaluator,
        problem: &Problem,
        read_set: &ReadSet,
        known: &mut ProbeCache,
        most: usize,
    ) -> Result<(Terrain, Arc<Self>)> {
        let mut terrain = Terrain::new(evaluator, problem, read_set, known)?;
        let variables = problem.initial[..problem.initial.len() - problem.rules.layers().count()].to_vec();
        let initial = known.transitions.valuations.id(variables);
        loop {
            let kinds = [terrain.kinds.clone(), terrain.origin_kinds.clone()];
            let outline =
                AutomatonKey { board: problem.board.clone(), kinds, edge_layers: terrain.edge_layers.clone(), initial };
            let automaton = match known.transitions.last.take().filter(|(last, _)| *last == outline) {
                Some((_, automaton)) => automaton,
                None => {
                    AutomatonBuilder { problem, read_set, known, terrain: &terrain }.build(evaluator, initial, most)
                }
            };
            if !automaton.as_ref().is_err_and(|error| error.is_fatal()) {
                known.transitions.last = Some((outline, automaton.clone()));
            }
            let (automaton, classes) = (automaton?, terrain.kinds.len());
            // A kind that only a mark leads to is a class without cells.
            let new: Vec<u32> = automaton.marks.iter().copied().filter(|it| !terrain.kinds[1..].contains(it)).collect();
            if new.is_empty() {
                return Ok((terrain, automaton));
            }
            require(classes < MAX_CLASSES_WITH_MARKS, "steps leave too many kinds of cell behind", None)?;
            terrain.kinds.extend(new);
        }
    }
}

struct AutomatonBuilder<'b> {
    problem: &'b Problem<'b>,
    read_set: &'b ReadSet<'b>,
    known: &'b mut ProbeCache,
    terrain: &'b Terrain,
}

impl AutomatonBuilder<'_> {
    fn build(mut self, evaluator: &mut Evaluator, initial: u32, most: usize) -> Result<Arc<Automaton>> {
        let (terrain, most_transitions) = (self.terrain, ALWAYS_AFFORDABLE.max(self.problem.board.frame() / 2));
        let (mut ways, mut transitions, mut timers) = (Vec::<Vec<Way>>::new(), Vec::new(), [None; 2]);
        let (mut met, mut marks) = (Interner::default(), Interner::default());
        let ignores_origin = evaluator.program.ignores_origin(self.problem.rules);
        met.id(initial);
        while let Some(&valuation) = met.items.get(ways.len() / terrain.origins()) {
            let (here, mut open_ways) = (terrain.origin_kinds[ways.len() % terrain.origins()], Vec::new());
            // The last line and direction that was probed, with its first transition if it is ever open.
            let mut last = None;
            for (line, heading) in self.moves(evaluator, valuation, here)? {
                let (stride, likeness) = (self.problem.board.stride(heading), (line, heading == Direction::STAY));
                if let Some((_, first)) = last.filter(|(known, _)| ignores_origin && *known == likeness) {
                    open_ways.extend(Option::map(first, |first| Way { stride, first }));
                    continue;
                }
                let first = transitions.len();
                for edges in (0..terrain.edge_classes()).map(|edge_class| terrain.layers_of(edge_class)) {
                    transitions.push(Transition::BLOCKED);
                    for &next in &terrain.kinds[1..] {
                        let Probed { transition: found, timers: used, mark } =
                            self.probe(evaluator, valuation, StepKind { line, heading, here, next, edges })?;
                        if mark != next {
                            marks.id(mark);
                        }
                        for (timer, used) in timers.iter_mut().zip(used).filter(|(_, used)| used.is_some()) {
                            let is_same = std::mem::replace(timer, used).is_none_or(|known| Some(known) == used);
                            require(is_same, "times are read from several layers", None)?;
                        }
                        transitions.push(if found.is_open {
                            Transition { valuation: met.id(found.valuation), ..found }
                        } else {
                            found
                        });
                    }
                }
                let open_first = transitions[first..].iter().any(|it| it.is_open).then_some(first);
                open_ways.extend(open_first.map(|first| Way { stride, first }));
                last = Some((likeness, open_first));
                let first_variable = self.problem.rules.slots.first().map(|slot| slot.span);
                if met.items.len() > most {
                    return refuse(format!("the variables take over {most} combinations of values"), first_variable);
                }
                require(transitions.len() <= most_transitions, "there are too many kinds of step", first_variable)?;
            }
            ways.push(open_ways);
        }
        let valuations = met.items.iter().map(|&id| self.known.transitions.valuations.items[id as usize].clone());
        Ok(Arc::new(Automaton { valuations: valuations.collect(), ways, transitions, timers, marks: marks.items }))
    }

    fn oracle(&self, valuation: u32, step: StepKind) -> Recalling<'_> {
        let valuation = &self.known.transitions.valuations.items[valuation as usize];
        Recalling { valuation, kinds: &self.known.kinds.items, read_set: self.read_set, step }
    }

    /// Each `move` line with each of its directions.
    fn moves(&self, evaluator: &mut Evaluator, valuation: u32, here: u32) -> Result<Vec<(usize, Direction)>> {
        let mut moves = Vec::new();
        for (line, written) in self.problem.rules.lines.iter().enumerate() {
            // The kind of `here` says nothing of the changing layers, since the step into that cell may have changed them.
            let read = evaluator.program.reads(&written.targets).slots;
            let are_unread = self.problem.rules.layers().all(|(slot, _)| !read.contains(slot.0));
            require(are_unread, "the directions depend on a layer that changes", Some(written.targets.span))?;
            let mut oracle =
                self.oracle(valuation, StepKind { line, heading: Direction::STAY, here, next: here, edges: 0 });
            for target in Probe::new(self.problem, self.read_set, &mut oracle).targets(evaluator, line)?.items() {
                let to_cells = || refusal("a move goes straight to a cell", Some(written.targets.span));
                moves.push((line, target.direction().ok_or_else(to_cells)?));
            }
        }
        Ok(moves)
    }

    fn probe(&mut self, evaluator: &mut Evaluator, valuation: u32, step: StepKind) -> Result<Probed> {
        evaluator.context.meter.spend(1)?;
        if let Some(&found) = self.known.transitions.probed.get(&(valuation, step)) {
            return Ok(found);
        }
        evaluator.context.meter.spend(16)?;
        let mut oracle = self.oracle(valuation, step);
        let effect = Probe::new(self.problem, self.read_set, &mut oracle).step(evaluator, step.line, step.heading)?;
        let found = match effect.is_blocked {
            true => Probed { transition: Transition::BLOCKED, timers: [None; 2], mark: step.next },
            false => Probed {
                transition: self.transition(valuation, &effect)?,
                timers: effect.timers.map(|timer| Some(timer?.fixed_layer)),
                mark: self.mark(step, &effect)?,
            },
        };
        self.known.transitions.probed.insert((valuation, step), found);
        Ok(found)
    }

    fn mark(&mut self, step: StepKind, effect: &Effect) -> Result<u32> {
        let mut changes =
            effect.writes.iter().filter(|it| matches!(it, Write::Place { .. } | Write::Places { .. })).peekable();
        if changes.peek().is_none() {
            return Ok(step.next);
        }
        let mut kind = self.known.kinds.items[step.next as usize].clone();
        changes.try_for_each(|write| step.mark(&mut kind, write, self.problem, self.read_set))?;
        Ok(self.known.kinds.id(kind))
    }

    fn transition(&mut self, valuation: u32, effect: &Effect) -> Result<Transition> {
        let timing = Timing { cost: effect.checked_cost()?, ..effect.timing };
        require(timing.cost <= MAX_COST && timing.earliest <= MAX_TIME, "a step costs too much", effect.cause)?;
        let is_timed = effect.timers.map(|timer| timer.is_some());
        let plus = effect.timers.map(|timer| timer.map_or(0, |it| it.plus));
        let transition = Transition { timing, valuation, is_open: true, is_timed, plus };
        if effect.writes.is_empty() {
            return Ok(transition);
        }
        let valuations = &mut self.known.transitions.valuations;
        let mut values = valuations.items[valuation as usize].clone();
        for write in &effect.writes {
            match *write {
                Write::Variable(slot, ref value) => values[slot.index()] = value.clone(),
                Write::Members { slot, keep, add } => {
                    values[slot.index()] = Value::SmallSet(values[slot.index()].to_mask() & keep | add);
                }
                Write::Place { .. } | Write::Places { .. } => {}
            }
        }
        Ok(Transition { valuation: valuations.id(values), ..transition })
    }
}

/// Answers from one valuation.
struct Recalling<'r> {
    valuation: &'r [Value],
    kinds: &'r [Vec<Value>],
    read_set: &'r ReadSet<'r>,
    step: StepKind,
}

impl Oracle for Recalling<'_> {
    fn answer(&mut self, question: &Question) -> Result<Value> {
        let value = |slot: SlotId| &self.valuation[slot.index()];
        match *question {
            Question::Variable(slot) => Ok(value(slot).clone()),
            Question::Member(slot, member) => Ok((value(slot).to_mask() >> member & 1 == 1).into()),
            _ => self.step.answer(self.kinds, self.read_set, question),
        }
    }

    fn takes_timers(&self) -> bool {
        true
    }
}
