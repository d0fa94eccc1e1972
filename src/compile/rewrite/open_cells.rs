//! Finds the rule sets in which a step depends on nothing but the cell that it enters, and writes down their *open cells*.
//!
//! Such rules have no state, and their only actions are `require` and `block`, with conditions that read the step only as
//! `next`. A test such as `next in wall` becomes an operation on layers. Any other becomes a loop over the cells that have
//! passed the tests before it, which the columns run. `algorithm/open_cells.rs` searches the result.

use super::inline::{changes_meanings, substitute};
use super::is_cheap;
use super::membership::whole_board;
use crate::base::diagnostic::Span;
use crate::compile::program::{
    Action, ActionKind, Clause, Comprehension, Expr, ExprKind, LocalId, Logic, Pattern, Program, RuleSet, StepName,
};
use crate::data::builtin::{Operator, SetOperation};
use crate::data::value::{CostUnit, PlaceKind, Type, Value};

/// Rules with more tests than this are left to the tables, since their formula would nest deeply.
const MAX_TESTS: usize = 32;

pub(super) fn find(program: &mut Program) {
    for index in 0..program.rule_sets.len() {
        let mut locals = program.locals;
        program.rule_sets[index].open_cells = open_cells(program, &program.rule_sets[index], &mut locals);
        program.locals = locals;
    }
}

fn open_cells(program: &Program, rules: &RuleSet, locals: &mut u32) -> Option<Expr> {
    let is_plain = rules.slots.is_empty()
        && rules.unit == CostUnit::Int
        && rules.lines.iter().all(|it| !it.moves_all && !it.is_opening);
    (is_plain && !program.shape.is_endless && rules.move_exprs().len() <= MAX_TESTS).then_some(())?;
    let mut of_lines = rules.lines.iter().map(|line| tests_of(program, &line.actions));
    let mut tests = of_lines.next()??;
    of_lines.all(|other| other.as_ref() == Some(&tests)).then_some(())?;
    for rule in &rules.rules {
        let mut test = implication(&rule.condition, tests_of(program, &rule.actions)?);
        for (name, value) in rule.bindings.iter().rev() {
            substitute(&mut test, &[*name], std::slice::from_ref(value));
        }
        tests.push(test);
    }
    let mut open = whole_board(rules.span)?;
    for (index, test) in tests.iter().enumerate() {
        open = match as_layer(program, test, rules.span) {
            Some((layer, true)) if index == 0 => layer,
            Some((layer, true)) => Expr::of_cells(SetOperation::Intersection, open, layer),
            Some((layer, false)) => Expr::of_cells(SetOperation::Difference, open, layer),
            None => filtered(program, open, test, locals)?,
        };
    }
    Some(open)
}

/// The conditions under which some actions let a step through. `None` if they do anything else.
fn tests_of(program: &Program, actions: &[Action]) -> Option<Vec<Expr>> {
    let mut tests = Vec::new();
    for action in actions.iter().rev() {
        match &action.kind {
            ActionKind::Require(test) => tests.push(test.clone()),
            ActionKind::If(test, then, otherwise) => {
                let opposite = Expr::condition(Logic::Not, vec![test.clone()], test.span);
                tests.push(implication(&opposite, tests_of(program, otherwise)?));
                tests.push(implication(test, tests_of(program, then)?));
            }
            // A value that no test reads must still be worked out, since it may fail.
            ActionKind::Let(Pattern::Name(name), value)
                if is_cheap(program, value)
                    && super::is_total(program, value)
                    && !tests.iter().any(|test: &Expr| test.any(|part| changes_meanings(part, *name))) =>
            {
                tests.iter_mut().for_each(|test| substitute(test, &[*name], std::slice::from_ref(value)));
            }
            _ => return None,
        }
    }
    tests.reverse();
    Some(tests)
}

/// `not condition or` all of the tests.
fn implication(condition: &Expr, tests: Vec<Expr>) -> Expr {
    let (span, both) = (condition.span, |a: Expr, b: Expr| Expr::condition(Logic::And, vec![a, b], condition.span));
    let all = tests.into_iter().reduce(both).unwrap_or_else(|| Expr::constant(true, Type::Bool, span));
    Expr::condition(Logic::Or, vec![Expr::condition(Logic::Not, vec![condition.clone()], span), all], span)
}

/// For a test that is made of memberships of `next`: a layer, and whether the test holds inside it or outside it.
fn as_layer(program: &Program, test: &Expr, span: Span) -> Option<(Expr, bool)> {
    Some(match &test.kind {
        &ExprKind::Const(Value::Bool(truth)) => (whole_board(span)?, truth),
        ExprKind::Operator(Operator::In, sides) => {
            let is_layer = matches!(sides[1].ty, Type::Layer(PlaceKind::Cell, _));
            (sides[0].is_step(StepName::Next) && is_layer && program.reads(&sides[1]).is_closed()).then_some(())?;
            let layer = sides[1].clone();
            (if layer.ty == Type::CELLS { layer } else { layer.wrapped(Operator::DropValues, Type::CELLS) }, true)
        }
        ExprKind::Logic(Logic::Not, inner) => {
            as_layer(program, &inner[0], span).map(|(layer, holds)| (layer, !holds))?
        }
        ExprKind::Logic(logic @ (Logic::And | Logic::Or), sides) => {
            // By De Morgan's laws, an `or` is an `and` of the opposites.
            let is_or = *logic == Logic::Or;
            if let Some(idle) = sides.iter().position(|side| truth_of(side) == Some(!is_or)) {
                return as_layer(program, &sides[1 - idle], span);
            }
            let ((a, in_a), (b, in_b)) = (as_layer(program, &sides[0], span)?, as_layer(program, &sides[1], span)?);
            match (in_a != is_or, in_b != is_or) {
                (true, true) => (Expr::of_cells(SetOperation::Intersection, a, b), !is_or),
                (true, false) => (Expr::of_cells(SetOperation::Difference, a, b), !is_or),
                (false, true) => (Expr::of_cells(SetOperation::Difference, b, a), !is_or),
                (false, false) => (Expr::of_cells(SetOperation::Union, a, b), is_or),
            }
        }
        _ => return None,
    })
}

fn truth_of(test: &Expr) -> Option<bool> {
    match &test.kind {
        &ExprKind::Const(Value::Bool(truth)) => Some(truth),
        ExprKind::Logic(Logic::Not, inner) => truth_of(&inner[0]).map(|truth| !truth),
        _ => None,
    }
}

/// Those of some cells that pass a test as `next`. `None` if it reads more of the step, or may take long for each cell.
fn filtered(program: &Program, cells: Expr, test: &Expr, locals: &mut u32) -> Option<Expr> {
    // Inside a search, `next` may be that of the search, and inside a `with` a formula may mean something else.
    let is_unsuited = |part: &Expr| match &part.kind {
        ExprKind::Search(_) | ExprKind::With(_) => true,
        ExprKind::Call(function, _) => program[*function].reads.searches,
        _ => part.is_opaque(),
    };
    (!test.any(is_unsuited)).then_some(())?;
    let (span, name, mut test) = (test.span, LocalId(*locals), test.clone());
    test.transform(&mut |part| {
        if part.is_step(StepName::Next) {
            part.kind = ExprKind::Local(name);
        }
    });
    let reads = program.reads(&test);
    (!reads.state() && reads.locals.iter().all(|&local| local == name)).then_some(())?;
    *locals += 1;
    let clauses = vec![Clause::For(Pattern::Name(name), cells), Clause::If(test)];
    let each = Comprehension { clauses, item: Expr::new(ExprKind::Local(name), Type::Cell, span) };
    let list = Expr::new(ExprKind::Comprehension(Box::new(each)), Type::list_of(Type::Cell), span);
    Some(list.wrapped(Operator::ToSet, Type::CELLS))
}
