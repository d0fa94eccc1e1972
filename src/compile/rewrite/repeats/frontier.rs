//! A `repeat` over a layer whose step is *local* takes that step only where something has changed.
//!
//! A step is local if whether a cell is in the next layer depends on the last one only at fixed offsets from that cell.
//! Then a cell for which none of those has changed in the last step gets the same outcome as it did then, and meets no
//! fault that it did not meet then. The other cells are the *frontier*. The layer need not grow or shrink for that.

use hashbrown::HashMap;

use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, Frontier, LocalId, Pattern, Program, Repeat};
use crate::compile::rewrite::is_total;
use crate::data::builtin::{Arithmetic, Builtin, Id, Operator, SetOperation};
use crate::data::value::Type;

/// Helpers that call one another could otherwise make the analysis take for ever.
const MAX_VISITS: usize = 2000;

/// See [`Frontier::paths`].
type Path = Vec<Expr>;

pub(super) fn frontier_of(program: &Program, repeat: &Repeat, cells: LocalId) -> Option<Frontier> {
    let (&Pattern::Name(layer), true) = (&repeat.names, repeat.next.ty == Type::CELLS) else { return None };
    let reads = program.reads(&repeat.next);
    if repeat.driver.iter().any(|(names, _)| reads.locals.iter().any(|&local| names.binds(local))) {
        return None;
    }
    let mut locality =
        Locality { program, names: [(layer, Known::Layer)].into(), paths: Vec::new(), has_loop: false, visits: 0 };
    let window = Expr::new(ExprKind::Local(cells), Type::CELLS, repeat.next.span);
    let next = locality.within(&repeat.next, &window, &[])?;
    Some(Frontier { layer, cells, next, paths: locality.paths, has_loop: locality.has_loop })
}

/// What a local name stands for.
#[derive(Clone)]
enum Known {
    /// The layer of the `repeat`.
    Layer,
    /// A cell, or some cells, to which this path leads from the cell whose outcome is being worked out.
    Near(Path),
    /// One or some of these directions, or of their opposites.
    Steps(Expr),
}

struct Locality<'p> {
    program: &'p Program,
    names: HashMap<LocalId, Known>,
    paths: Vec<Path>,
    has_loop: bool,
    visits: usize,
}

impl Locality<'_> {
    /// The members of a set of cells that lie in a window. `path` leads to them from the cells of the frontier.
    fn within(&mut self, set: &Expr, window: &Expr, path: &[Expr]) -> Option<Expr> {
        let overlap = |set: Expr| {
            let (ty, span) = (set.ty.clone(), set.span);
            Expr::operator(Operator::Sets(SetOperation::Intersection), vec![window.clone(), set], ty, span)
        };
        let rebuilt =
            |operator: Operator, operands: Vec<Expr>| Expr::operator(operator, operands, set.ty.clone(), set.span);
        matches!(set.ty, Type::Layer(..)).then_some(())?;
        match &set.kind {
            _ if !self.reads_layer(set) => Some(overlap(set.clone())),
            ExprKind::Local(_) => {
                self.note(path.to_vec());
                Some(overlap(set.clone()))
            }
            ExprKind::Operator(operator @ (Operator::Sets(_) | Operator::DropValues), sides) => {
                let sides = sides.iter().map(|side| self.within(side, window, path));
                Some(rebuilt(*operator, sides.collect::<Option<_>>()?))
            }
            ExprKind::Builtin(builtin, arguments) if builtin.id == Id::Around => {
                let steps = self.steps(&arguments[1]).filter(|_| !self.reads_layer(&arguments[1]))?;
                let from = self.within(&arguments[0], &widened(window, &steps), &[path, &[steps]].concat())?;
                Some(overlap(Expr::new(
                    ExprKind::Builtin(builtin, vec![from, arguments[1].clone()]),
                    set.ty.clone(),
                    set.span,
                )))
            }
            ExprKind::Operator(Operator::ToSet, list) if let ExprKind::Comprehension(each) = &list[0].kind => {
                let each = ExprKind::Comprehension(Box::new(self.loop_within(each, window, path)?));
                Some(overlap(rebuilt(Operator::ToSet, vec![Expr::new(each, list[0].ty.clone(), list[0].span)])))
            }
            _ => None,
        }
    }

    /// A loop over the cells of a layer that gives each of them, or its neighbours, cut down to those that can give a cell
    /// of the window.
    fn loop_within(&mut self, each: &Comprehension, window: &Expr, path: &[Expr]) -> Option<Comprehension> {
        let (ExprKind::Local(item), [Clause::For(Pattern::Name(cell), source), rest @ ..]) =
            (&each.item.kind, &each.clauses[..])
        else {
            return None;
        };
        let (window, path) = if item == cell {
            (window.clone(), path.to_vec())
        } else {
            let neighbours = rest.iter().find_map(|clause| match clause {
                Clause::For(Pattern::Name(name), cells) if name == item => cells.arguments_of(Id::Around),
                _ => None,
            })?;
            neighbours[0].only_member().filter(|it| it.kind == ExprKind::Local(*cell))?;
            let steps = self.steps(&neighbours[1])?;
            (widened(window, &steps), [path, &[steps]].concat())
        };
        let source = self.within(source, &window, &path)?;
        self.names.insert(*cell, Known::Near(path));
        self.check_clauses(rest)?;
        self.has_loop = true;
        let clauses = [&[Clause::For(Pattern::Name(*cell), source)], rest].concat();
        Some(Comprehension { clauses, item: each.item.clone() })
    }

    /// Notes where an expression reads the layer. `None` if that may be anywhere.
    fn check(&mut self, expr: &Expr) -> Option<()> {
        use SetOperation::{Difference, Intersection};
        self.visits += 1;
        match &expr.kind {
            _ if self.visits > MAX_VISITS => None,
            _ if !self.reads_layer(expr) => Some(()),
            ExprKind::Operator(Operator::In | Operator::Subset | Operator::Sets(Intersection | Difference), sides)
                if let Some(path) = self.near(&sides[0]) =>
            {
                self.check(&sides[0])?;
                self.check_at(&sides[1], path)
            }
            ExprKind::Operator(Operator::Sets(Intersection), sides) if let Some(path) = self.near(&sides[1]) => {
                self.check(&sides[1])?;
                self.check_at(&sides[0], path)
            }
            ExprKind::Operator(_, operands) | ExprKind::Logic(_, operands) | ExprKind::Builtin(_, operands) => {
                operands.iter().try_for_each(|operand| self.check(operand))
            }
            ExprKind::Comprehension(each) => {
                self.check_clauses(&each.clauses)?;
                self.check(&each.item)
            }
            ExprKind::Call(function, arguments) => {
                let function = &self.program[*function];
                let known: Vec<_> = arguments.iter().map(|argument| self.checked(argument)).collect::<Option<_>>()?;
                function.params.iter().zip(known).for_each(|(&param, known)| self.name(param, known));
                self.check(&function.body)
            }
            _ => None,
        }
    }

    /// As [`Self::check`], for a set of which only the cells at the end of a path count.
    fn check_at(&mut self, set: &Expr, path: Path) -> Option<()> {
        match &set.kind {
            _ if self.is_layer(set) => {
                self.note(path);
                Some(())
            }
            ExprKind::Operator(Operator::Sets(_) | Operator::DropValues, sides) => {
                sides.iter().try_for_each(|side| self.check_at(side, path.clone()))
            }
            _ => self.check(set),
        }
    }

    fn check_clauses(&mut self, clauses: &[Clause]) -> Option<()> {
        for clause in clauses {
            match clause {
                _ if let Some((Pattern::Name(name), value)) = clause.as_binding() => {
                    self.checked(value).map(|known| self.name(*name, known))?;
                }
                Clause::For(Pattern::Name(name), items) => {
                    self.check(items)?;
                    self.name(*name, self.known(items));
                }
                Clause::For(_, part) | Clause::Let(_, part) | Clause::If(part) => self.check(part)?,
            }
        }
        Some(())
    }

    /// Checks a value that is given a name, and says what is known of it.
    fn checked(&mut self, value: &Expr) -> Option<Option<Known>> {
        if self.is_layer(value) { Some(Some(Known::Layer)) } else { self.check(value).map(|()| self.known(value)) }
    }

    fn known(&self, value: &Expr) -> Option<Known> {
        self.near(value).map(Known::Near).or_else(|| self.steps(value).map(Known::Steps))
    }

    fn name(&mut self, name: LocalId, known: Option<Known>) {
        self.names.remove(&name);
        self.names.extend(known.map(|known| (name, known)));
    }

    /// The path that leads to a cell, or to all the cells of a set.
    fn near(&self, cells: &Expr) -> Option<Path> {
        let stepped = |from: &Expr, by: &Expr| Some([self.near(from)?, vec![self.steps(by)?]].concat());
        match &cells.kind {
            ExprKind::Local(name) if let Some(Known::Near(path)) = self.names.get(name) => Some(path.clone()),
            ExprKind::Builtin(builtin, arguments) if builtin.id == Id::Around => stepped(&arguments[0], &arguments[1]),
            ExprKind::Operator(operator, operands) => match (operator, &operands[..]) {
                (Operator::Geometry(Arithmetic::Add | Arithmetic::Subtract), [from, by]) => stepped(from, by),
                (Operator::Sets(SetOperation::Intersection), [a, b]) => self.near(a).or_else(|| self.near(b)),
                (Operator::Sets(SetOperation::Difference), [part, _])
                | (Operator::ToSet | Operator::MakeSet | Operator::DropValues, [part]) => self.near(part),
                _ => None,
            },
            _ => None,
        }
    }

    /// A fixed direction, or fixed directions, that cover these if their opposites are added.
    fn steps(&self, directions: &Expr) -> Option<Expr> {
        (directions.ty == Type::Direction || directions.ty.item() == Some(Type::Direction)).then_some(())?;
        match &directions.kind {
            _ if self.program.reads(directions).is_closed() && is_total(self.program, directions) => {
                Some(directions.clone())
            }
            ExprKind::Local(name) if let Some(Known::Steps(steps)) = self.names.get(name) => Some(steps.clone()),
            ExprKind::Operator(
                Operator::Opposite
                | Operator::ToSet
                | Operator::Sets(SetOperation::Intersection | SetOperation::Difference),
                operands,
            ) => self.steps(&operands[0]),
            _ => None,
        }
    }

    fn is_layer(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(name) if matches!(self.names.get(&name), Some(Known::Layer)))
    }

    /// Whether a value may change with the layer. One that has been given a name has been checked there.
    fn reads_layer(&self, expr: &Expr) -> bool {
        self.program.reads(expr).locals.iter().any(|name| matches!(self.names.get(name), Some(Known::Layer)))
    }

    fn note(&mut self, path: Path) {
        if !self.paths.contains(&path) {
            self.paths.push(path);
        }
    }
}

/// A window with the cells that are one step from it, forwards or backwards.
fn widened(window: &Expr, steps: &Expr) -> Expr {
    Expr::new(
        ExprKind::Builtin(Builtin::of(Id::Widened), vec![window.clone(), steps.clone()]),
        Type::CELLS,
        window.span,
    )
}
