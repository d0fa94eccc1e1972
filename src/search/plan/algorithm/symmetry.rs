//! Symmetry: pieces that nothing tells apart are merged.
//!
//! The values of a changing layer are *labels* if the rules and the goal only read them, compare them for equality, pick
//! the part of the layer that has one, and put them back. Whatever else is asked of a label, such as whether it is 0, must
//! depend on that label alone, and splits the labels into classes. Renaming the labels within each class then maps every
//! move to a move of the same cost and every goal to a goal, so a search need keep only one state of each such family.

use crate::base::stop::Result;
use crate::compile::program::{
    Action, ActionKind, Clause, Definition, Expr, ExprKind, LocalId, Logic, Pattern, Program, SlotId, StepName, Target,
};
use crate::data::builtin::{Comparison, Id, Operator};
use crate::data::value::{PlaceKind, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::model::{refusal, refuse, require, speculate};

const TELLS_APART: &str = "a rule or the goal tells the pieces apart by their values";
const MAX_LABELS: usize = 63;
const MAX_VISITS: usize = 1 << 12;

pub(crate) struct Symmetry {
    pub slot: SlotId,
    /// Each has two labels or more.
    pub classes: Vec<Vec<Value>>,
}

/// For the first changing layer that has values.
pub(crate) fn prove(evaluator: &mut Evaluator, problem: &Problem) -> Result<Symmetry> {
    let (program, rules) = (evaluator.program, problem.rules);
    let slot = rules.layers().map(|(slot, _)| slot).find(|&slot| rules.slot(slot).ty.carried().is_some());
    let slot = slot.ok_or_else(|| refusal("no changing layer has values", None))?;
    let labels = Value::set(problem.initial[slot.index()].to_layer(PlaceKind::Cell).entries().map(|it| it.1).collect());
    require(labels.len() <= MAX_LABELS as u64, "there are too many pieces", None)?;
    let mut flow = ValueFlow { program, slot, locals: Vec::new(), features: Vec::new(), visits: 0 };
    problem.search.until.iter().try_for_each(|until| flow.plain(until))?;
    for line in &rules.lines {
        flow.plain(&line.targets)?;
        flow.actions(&line.actions)?;
    }
    for rule in &rules.rules {
        rule.bindings.iter().try_for_each(|(name, value)| flow.bind(&Pattern::Name(*name), value))?;
        flow.plain(&rule.condition)?;
        flow.actions(&rule.actions)?;
    }
    let signature = |label: Value| {
        let scope = problem.fixed_scope();
        let features = flow.features.iter().map(|feature| match *feature {
            Feature::Of(name, expr) => {
                evaluator.set_local(name, label.clone());
                speculate(evaluator, |evaluator| evaluator.eval(expr, &scope))
            }
            Feature::Is(expr) => Ok(evaluator.eval(expr, &scope)?.same(&label).into()),
            Feature::In(expr) => {
                Ok(Value::Int(evaluator.eval(expr, &scope)?.items().filter(|it| it.same(&label)).count() as i64))
            }
        });
        Ok((features.collect::<Result<Vec<Value>>>()?, label))
    };
    let mut signed = labels.items().map(signature).collect::<Result<Vec<_>>>()?;
    signed.sort();
    let classes = signed.chunk_by(|a, b| a.0 == b.0).filter(|class| class.len() > 1);
    let classes: Vec<Vec<Value>> = classes.map(|class| class.iter().map(|it| it.1.clone()).collect()).collect();
    require(!classes.is_empty(), TELLS_APART, None).map(|()| Symmetry { slot, classes })
}

/// What a renaming does to a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueRole {
    /// Nothing.
    Plain,
    /// It is renamed.
    Label,
    /// It is a layer whose places stay, and whose values are renamed.
    Labelled,
}

/// Something that must be the same for all labels of a class. The expressions read no state and no other name.
enum Feature<'p> {
    Of(LocalId, &'p Expr),
    Is(&'p Expr),
    In(&'p Expr),
}

struct ValueFlow<'p> {
    program: &'p Program,
    slot: SlotId,
    /// The names that are not plain.
    locals: Vec<(LocalId, ValueRole)>,
    features: Vec<Feature<'p>>,
    visits: usize,
}

impl<'p> ValueFlow<'p> {
    fn actions(&mut self, actions: &'p [Action]) -> Result<()> {
        for (index, action) in actions.iter().enumerate() {
            match &action.kind {
                ActionKind::For(..)
                | ActionKind::While(..)
                | ActionKind::Jobs(..)
                | ActionKind::Schedule(_)
                | ActionKind::Halt => {
                    return refuse("a step loops or halts", Some(action.span));
                }
                ActionKind::If(condition, then, otherwise) => {
                    self.plain(condition)?;
                    [then, otherwise].into_iter().try_for_each(|arm| self.actions(arm))?;
                }
                ActionKind::Let(names, value) => self.bind(names, value)?,
                ActionKind::Choose(Pattern::Name(name), options)
                    if self.is_fixed(options) && self.picks_a_part(*name, &actions[index..]) =>
                {
                    self.locals.push((*name, ValueRole::Label));
                    self.features.push(Feature::In(options));
                }
                // The order of a choice's members does not matter, so they may have been sorted into a set.
                ActionKind::Choose(Pattern::Name(name), options)
                    if self.are_labels(options.operand_of(Operator::ToSet).unwrap_or(options))? =>
                {
                    self.locals.push((*name, ValueRole::Label));
                }
                ActionKind::Put { slot, at, value: Some(value) } if *slot == self.slot => {
                    self.places(at)?;
                    self.label(value)?;
                }
                ActionKind::Assign(Target::Slot(slot), _, value) if *slot == self.slot => {
                    require(
                        self.role(value)? == ValueRole::Labelled || value.ty.carried().is_none(),
                        TELLS_APART,
                        Some(value.span),
                    )?;
                }
                // A route's labels come from the real moves.
                ActionKind::Assign(Target::Step(StepName::Label), ..) => {}
                ActionKind::Put { at, value, .. } => {
                    self.places(at)?;
                    value.iter().try_for_each(|value| self.plain(value))?;
                }
                ActionKind::Remove { at: places, .. } | ActionKind::Jump(places) | ActionKind::Choose(_, places) => {
                    self.places(places)?
                }
                ActionKind::Require(expr)
                | ActionKind::Assign(_, _, expr)
                | ActionKind::ArriveBefore(expr)
                | ActionKind::WaitUntil(expr) => {
                    self.plain(expr)?;
                }
                ActionKind::Slide => {}
            }
        }
        Ok(())
    }

    /// Whether some action takes the part of the layer that has the value of this name.
    fn picks_a_part(&self, name: LocalId, actions: &[Action]) -> bool {
        let mut picks = false;
        let is_part =
            |part: &Expr| matches!(part.operands_of(Operator::Part), Some([_, it]) if it.kind == ExprKind::Local(name));
        let uses = |expr: &Expr| {
            expr.any(|it| matches!(it.kind, ExprKind::State(slot, _) if slot == self.slot)) && expr.any(is_part)
        };
        actions.iter().for_each(|action| action.for_each_expr(&mut |expr| picks |= uses(expr)));
        picks
    }

    fn bind(&mut self, names: &Pattern, value: &'p Expr) -> Result<()> {
        match (names, self.role(value)?) {
            (_, ValueRole::Plain) => {}
            (Pattern::Name(name), role) => self.locals.push((*name, role)),
            (Pattern::Tuple(_), _) => return refuse(TELLS_APART, Some(value.span)),
        }
        Ok(())
    }

    /// Whether these are the values of a labelled layer. They come in the order of their places, which a renaming keeps.
    fn are_labels(&mut self, list: &'p Expr) -> Result<bool> {
        list.arguments_of(Id::Values).map_or(Ok(false), |layer| Ok(self.role(&layer[0])? == ValueRole::Labelled))
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        self.program.reads(expr).is_closed()
    }

    fn plain(&mut self, expr: &'p Expr) -> Result<()> {
        require(self.role(expr)? == ValueRole::Plain, TELLS_APART, Some(expr.span))
    }

    /// For a collection of which only the members count.
    fn places(&mut self, expr: &'p Expr) -> Result<()> {
        require(self.role(expr)? != ValueRole::Label, TELLS_APART, Some(expr.span))
    }

    /// A fixed value that stands for a label is a class of its own.
    fn label(&mut self, expr: &'p Expr) -> Result<()> {
        if self.is_fixed(expr) {
            self.features.push(Feature::Is(expr));
            return Ok(());
        }
        require(self.role(expr)? == ValueRole::Label, TELLS_APART, Some(expr.span))
    }

    fn role(&mut self, expr: &'p Expr) -> Result<ValueRole> {
        self.visits += 1;
        let (reads, at) = (self.program.reads(expr), Some(expr.span));
        require(self.visits <= MAX_VISITS && !reads.step(StepName::Label), TELLS_APART, at)?;
        let role_of = |name: &LocalId| self.locals.iter().rfind(|(known, _)| known == name).map(|(_, role)| *role);
        match (&expr.kind, &reads.locals[..]) {
            _ if !reads.slots.contains(self.slot.0) && reads.locals.iter().all(|it| role_of(it).is_none()) => {
                Ok(ValueRole::Plain)
            }
            (ExprKind::State(..), _) => Ok(ValueRole::Labelled),
            (ExprKind::Local(name), _) => Ok(role_of(name).unwrap_or(ValueRole::Plain)),
            (_, [name]) if !reads.state() && role_of(name) == Some(ValueRole::Label) => {
                self.features.push(Feature::Of(*name, expr));
                Ok(ValueRole::Plain)
            }
            (ExprKind::Global(id), _) if let Definition::RuleFormula(formula) = &self.program[*id].definition => {
                self.role(formula)
            }
            (ExprKind::Operator(operator, operands), _) => self.operation(*operator, operands, expr),
            (ExprKind::Logic(Logic::Not | Logic::And | Logic::Or | Logic::If | Logic::Otherwise, operands), _) => {
                operands.iter().try_for_each(|operand| self.plain(operand)).map(|()| ValueRole::Plain)
            }
            (ExprKind::Builtin(builtin, arguments), _) => {
                let takes_places = matches!(
                    builtin.id,
                    Id::Count | Id::First | Id::Last | Id::Only | Id::Ray | Id::Around | Id::Boundary
                );
                let check = |argument| if takes_places { self.places(argument) } else { self.plain(argument) };
                arguments.iter().try_for_each(check).map(|()| ValueRole::Plain)
            }
            (ExprKind::Comprehension(each), _) => {
                for clause in &each.clauses {
                    match clause {
                        Clause::For(Pattern::Name(name), source) if self.are_labels(source)? => {
                            self.locals.push((*name, ValueRole::Label));
                        }
                        Clause::For(_, source) => self.places(source)?,
                        Clause::If(test) => self.plain(test)?,
                        Clause::Let(names, value) => self.bind(names, value)?,
                    }
                }
                self.plain(&each.item).map(|()| ValueRole::Plain)
            }
            _ => refuse(TELLS_APART, at),
        }
    }

    fn operation(&mut self, operator: Operator, operands: &'p [Expr], expr: &'p Expr) -> Result<ValueRole> {
        let roles = operands.iter().map(|operand| self.role(operand)).collect::<Result<Vec<ValueRole>>>()?;
        let has_label = roles.contains(&ValueRole::Label);
        Ok(match (operator, &roles[..]) {
            _ if roles.iter().all(|&role| role == ValueRole::Plain) => ValueRole::Plain,
            (Operator::ValueAt, [ValueRole::Plain, ValueRole::Labelled]) => ValueRole::Label,
            (Operator::Part, [ValueRole::Labelled, _]) => self.label(&operands[1]).map(|()| ValueRole::Labelled)?,
            (Operator::Compare(Comparison::Equal | Comparison::NotEqual), _) if has_label => {
                operands.iter().try_for_each(|operand| self.label(operand)).map(|()| ValueRole::Plain)?
            }
            (Operator::In, [ValueRole::Label, ValueRole::Plain]) if self.is_fixed(&operands[1]) => {
                self.features.push(Feature::In(&operands[1]));
                ValueRole::Plain
            }
            (Operator::In, [ValueRole::Plain, ValueRole::Labelled])
            | (
                Operator::Compare(Comparison::Equal | Comparison::NotEqual) | Operator::Subset | Operator::DropValues,
                _,
            ) if !has_label => ValueRole::Plain,
            (Operator::Sets(_) | Operator::Geometry(_), _) if !has_label && expr.ty.carried().is_none() => {
                ValueRole::Plain
            }
            // The values must all be labels.
            (Operator::Sets(_) | Operator::Geometry(_) | Operator::ToSet, _)
                if operands.iter().zip(&roles).all(|(it, &role)| {
                    role == ValueRole::Labelled || role == ValueRole::Plain && it.ty.carried().is_none()
                }) =>
            {
                ValueRole::Labelled
            }
            _ => return refuse(TELLS_APART, Some(expr.span)),
        })
    }
}
