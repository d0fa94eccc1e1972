//! Follows a query down to the searches that decided it: through the branch that was taken, and the trial that won.

use super::exhibit::exhibit;
use super::{Scene, animation};
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Demand, Expr, ExprKind, FunctionId, GlobalId, Logic, Program, Search, Wanted, With};
use crate::data::builtin::{Fold, Operator, SetOperation};
use crate::data::value::{Layer, PlaceKind, Type, Value};
use crate::runtime::eval::{Scope, updated};
use crate::solve::Stage;
use crate::tools::picture::{Mark, Panel, Sheet};

const MAX_PANELS: usize = 4;

pub(super) struct Gatherer<'g, 'a> {
    pub stage: &'g mut Stage<'a>,
    sheet: Sheet,
    /// Whether the query has one.
    has_search: bool,
    panels: Vec<Panel>,
    /// By panel.
    shown: Vec<Option<Shown>>,
    /// The `with`s that are in force, outermost first: the words, and the places that each changed.
    changes: Vec<(String, Option<Layer>)>,
    /// Formulas may share one another many times over.
    followed: Vec<(GlobalId, Vec<String>, Found)>,
    /// The index and the item that are taken of the sequence that is being followed, as far as they are known.
    asked: (Option<u64>, Option<Value>),
}

/// A search, the values of the local names in it, and the changes that it was made under.
type Shown = (Expr, Vec<Value>, Vec<String>);

/// The first panel that an expression led to.
pub(super) type Found = Option<usize>;

impl<'g, 'a> Gatherer<'g, 'a> {
    /// At least the board is drawn, unless even that fails.
    pub fn panels_of(stage: &'g mut Stage<'a>, sheet: Sheet, query: &Expr) -> (Vec<Panel>, Result<()>) {
        let (scope, (panels, shown, changes, followed, asked)) = (stage.scope, Default::default());
        let has_search = has_drawing(stage.evaluator.program, query);
        let mut gatherer = Self { stage, sheet, has_search, panels, shown, changes, followed, asked };
        let result = gatherer.gather(query, &scope).and_then(|found| gatherer.mark_answer(query, found, &scope));
        let board = gatherer.panel(None, &scope).map(drop);
        (gatherer.panels, result.and(board))
    }

    pub fn program(&self) -> &'a Program {
        self.stage.evaluator.program
    }

    pub fn value(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        self.stage.evaluator.eval(expr, scope)
    }

    pub fn searches(&self, expr: &Expr) -> bool {
        has_drawing(self.program(), expr)
    }

    /// Whether the places in a collection are worth marking. Beside a search, a plain one is only a detail.
    pub fn bears_on_answer(&self, items: &Expr) -> bool {
        let reads = self.program().reads(items);
        reads.searches || !self.has_search && reads.locals.is_empty()
    }

    pub fn gather(&mut self, expr: &Expr, scope: &Scope) -> Result<Found> {
        self.stage.evaluator.context.meter.spend(16)?;
        match &expr.kind {
            ExprKind::Search(search) => self.search(expr, Some(search), scope),
            ExprKind::Repeat(repeat) if animation::is_drawable(repeat) => self.search(expr, None, scope),
            ExprKind::Demand(demand) => self.demand(expr, demand, scope),
            ExprKind::OnBoard(parts) => self.other_board(parts, scope),
            ExprKind::With(with) => self.what_if(with, scope),
            ExprKind::Global(id) => self.global(*id, scope),
            ExprKind::Call(function, arguments) => {
                let (found, function) = (self.all(arguments, scope)?, &self.program()[*function]);
                let values = arguments.iter().map(|it| self.value(it, scope)).collect::<Result<Vec<_>>>()?;
                function.params.iter().zip(values).for_each(|(param, it)| self.stage.evaluator.set_local(*param, it));
                Ok(if self.searches(&function.body) { self.gather(&function.body, scope)?.or(found) } else { found })
            }
            ExprKind::Logic(_, operands)
                if !operands[1..].iter().any(|it| self.searches(it)) && self.searches(&operands[0]) =>
            {
                self.gather(&operands[0], scope)
            }
            ExprKind::Logic(logic, operands) => {
                let (first, found) = (self.value(&operands[0], scope)?, self.gather(&operands[0], scope)?);
                let needed = match (logic, first) {
                    (Logic::If, Value::Bool(false)) => &operands[2..],
                    (Logic::If | Logic::And, Value::Bool(true)) | (Logic::Or, Value::Bool(false)) => &operands[1..2],
                    (Logic::Otherwise, first) if first.is_none() => &operands[1..],
                    _ => &[],
                };
                Ok(self.all(needed, scope)?.or(found))
            }
            ExprKind::Comprehension(each) => self.trials(None, expr, each, scope),
            ExprKind::Builtin(builtin, arguments) => match (builtin.fold(), arguments.as_slice()) {
                (Some(fold), [items]) => self.fold(fold, expr, items, scope),
                (Some(Fold::Min | Fold::Max), _) => {
                    let best = self.value(expr, scope)?;
                    let winner = arguments.iter().find(|it| self.value(it, scope).is_ok_and(|it| it == best));
                    self.all(winner.filter(|it| self.searches(it)).map_or(&arguments[..], std::slice::from_ref), scope)
                }
                _ => self.all(arguments, scope),
            },
            ExprKind::Operator(operator, operands) => {
                let found = self.all(operands, scope)?;
                if let (Operator::Subset | Operator::In, Some(_), [wanted, reach]) = (operator, found, &operands[..]) {
                    let [_, missed] = self.parted(wanted, reach, scope)?;
                    self.mark(found, &missed, Mark::Missed, "missed", scope)?;
                }
                Ok(found)
            }
            _ => Ok(None),
        }
    }

    pub fn all<'x>(&mut self, exprs: impl IntoIterator<Item = &'x Expr>, scope: &Scope) -> Result<Found> {
        exprs.into_iter().try_fold(None, |first: Found, expr| Ok(first.or(self.gather(expr, scope)?)))
    }

    fn change_words(&self) -> Vec<String> {
        self.changes.iter().map(|(words, _)| words.clone()).collect()
    }

    /// The expression itself, or the formula that it names.
    pub fn unnamed<'x>(&self, mut expr: &'x Expr, scope: &Scope) -> &'x Expr
    where
        'a: 'x,
    {
        while let ExprKind::Global(id) = expr.kind
            && let Some(formula) = scope.env.formula(self.program(), id)
        {
            expr = formula;
        }
        expr
    }

    fn global(&mut self, id: GlobalId, scope: &Scope) -> Result<Found> {
        let (Some(formula), changes) = (scope.env.formula(self.program(), id), self.change_words()) else {
            return Ok(None);
        };
        if let Some((.., found)) = self.followed.iter().find(|(known, under, _)| (*known, under) == (id, &changes)) {
            return Ok(*found);
        }
        let found = self.gather(formula, scope)?;
        self.followed.push((id, changes, found));
        Ok(found)
    }

    fn demand(&mut self, whole: &Expr, Demand { sequence, wanted }: &Demand, scope: &Scope) -> Result<Found> {
        let mut index = |expr: &Expr, less: i64| -> Result<_> {
            Ok(self.value(expr, scope)?.int().map(|int| int.saturating_sub(less).max(0) as u64))
        };
        let last = match wanted {
            Wanted::Item(item) => index(item, 0)?,
            Wanted::Prefix(count) => index(count, 1)?,
            Wanted::Last | Wanted::Scan(..) => None,
        };
        let item = matches!(wanted, Wanted::Item(_) | Wanted::Last).then(|| self.value(whole, scope)).transpose()?;
        self.asked = (last, item);
        let found = self.gather(sequence, scope);
        self.asked = (None, None);
        found
    }

    /// Its panels have cells of their own, so nothing more is marked on them.
    fn other_board(&mut self, parts: &[Expr; 2], scope: &Scope) -> Result<Found> {
        let panels = self.stage.on_other_board(parts, scope, |stage| {
            let (panels, result) =
                Gatherer::panels_of(stage, Sheet::new(stage.evaluator.context.grid.board.clone())?, &parts[1]);
            result.map(|()| panels)
        });
        let (panels, words) = (unless_fatal(panels)?, self.stage.sources.quote(parts[0].span));
        for panel in panels.into_iter().flatten().take(MAX_PANELS - self.panels.len()) {
            let subject = format!("{} with board = {words}", panel.subject).trim_start().to_owned();
            self.add(Panel { subject, ..panel }, None);
        }
        Ok(None)
    }

    /// Without a search, the expression is a `repeat`.
    fn search(&mut self, expr: &Expr, search: Option<&Search>, scope: &Scope) -> Result<Found> {
        let (last, item) = std::mem::take(&mut self.asked);
        let local = |id| Expr::new(ExprKind::Local(id), Type::Unknown, expr.span);
        let locals = self.program().reads(expr).locals.into_iter().map(|id| self.value(&local(id), scope));
        let key = Some((expr.clone(), locals.collect::<Result<_>>()?, self.change_words()));
        let known = self.shown.iter().position(|shown| *shown == key);
        if known.is_some() || self.panels.len() >= MAX_PANELS {
            let (more, notes) =
                ("Further searches are not drawn.".to_owned(), &mut self.panels[known.unwrap_or(MAX_PANELS - 1)].notes);
            notes.extend((known.is_none() && !notes.contains(&more)).then_some(more));
            return Ok(known);
        }
        let panel = match (search, &expr.kind) {
            (Some(search), _) => exhibit(self.stage, self.sheet.clone(), expr, search, scope, last)?,
            (_, ExprKind::Repeat(repeat)) => {
                animation::of_repeat(self.stage, self.sheet.clone(), (expr, repeat), scope, item.map(|it| (last, it)))?
            }
            _ => return Ok(None),
        };
        let found = self.add(panel, key);
        // The searches that this one rests on, such as the spread of a fire.
        let program = self.program();
        for id in program.reads(expr).globals.iter().map(GlobalId).filter(|&id| program[id].reads.searches) {
            let name = Expr::new(ExprKind::Global(id), program[id].ty.clone(), expr.span);
            if self.stage.evaluator.may_have_needed(&name, scope) {
                self.global(id, scope)?;
            }
        }
        Ok(Some(found))
    }

    fn add(&mut self, mut panel: Panel, search: Option<Shown>) -> usize {
        let is_own_board = panel.sheet == self.sheet;
        for (words, places) in self.changes.iter().rev() {
            panel.subject += &format!(" with {words}");
            for places in places.iter().filter(|_| is_own_board) {
                panel.mark_layer(places, Mark::Changed, "changed by `with`");
            }
        }
        self.shown.push(search);
        self.panels.push(panel);
        self.panels.len() - 1
    }

    /// The panel that was found, or else the first; the bare board if there is none yet.
    fn panel(&mut self, found: Found, scope: &Scope) -> Result<usize> {
        if self.panels.is_empty() {
            let board = Scene::new(self.stage, self.sheet.clone(), scope, None)?.panel;
            self.add(board, None);
        }
        Ok(found.unwrap_or(0))
    }

    /// Marks the cells or the edges that a value holds, if it holds any.
    pub fn mark(&mut self, found: Found, places: &Value, mark: Mark, meaning: &str, scope: &Scope) -> Result<Found> {
        let Some(layer) = as_layer(places) else { return Ok(found) };
        let panel = self.panel(found, scope)?;
        if self.panels[panel].sheet == self.sheet {
            self.panels[panel].mark_layer(&layer, mark, meaning);
        }
        Ok(Some(panel))
    }

    pub fn note(&mut self, found: Found, note: String) {
        found.into_iter().for_each(|panel| self.panels[panel].notes.push(note.clone()));
    }

    fn what_if(&mut self, with: &With, scope: &Scope) -> Result<Found> {
        let (value, before) = (self.value(&with.value, scope)?, self.value(&with.before, scope)?);
        let (program, after) = (self.program(), updated(&before, with.update, &value));
        let one = value.items().next().filter(|_| value.len() == 1 && matches!(value, Value::Layer(_)));
        let operator = with.update.sign();
        let shown = one.unwrap_or(value).describe(&self.sheet.board);
        let changed =
            |(a, b): (Layer, Layer)| a.difference(&b).without_values().union(&b.difference(&a).without_values());
        let places = with.before.ty.place_kind().map(|kind| (before.to_layer(kind), after.to_layer(kind))).map(changed);
        self.changes.push((format!("{} {operator} {shown}", program[with.target].name), places));
        let env = scope.env.with(program, with.target, after);
        let found = self.gather(&with.body, &Scope::of(&env));
        self.changes.pop();
        found
    }

    fn fold(&mut self, fold: Fold, whole: &Expr, items: &Expr, scope: &Scope) -> Result<Found> {
        let named = self.unnamed(items, scope);
        if let ExprKind::Comprehension(each) = &named.kind {
            return self.trials(Some(fold), whole, each, scope);
        }
        let found = self.gather(items, scope)?;
        match (fold, &named.kind, self.value(items, scope)?) {
            // The search's own panel shows these already.
            (Fold::Count, ExprKind::Search(_) | ExprKind::Demand(_) | ExprKind::Operator(Operator::Route(_), _), _) => {
                Ok(found)
            }
            _ if !self.bears_on_answer(items) => Ok(found),
            (Fold::Count, ExprKind::Operator(Operator::Sets(SetOperation::Intersection), sides), _)
                if let Some(reach) = sides.iter().position(|side| self.searches(side))
                    && !self.searches(&sides[1 - reach]) =>
            {
                let [counted, missed] = self.parted(&sides[1 - reach], &sides[reach], scope)?;
                let found = self.mark(found, &counted, Mark::Counted, "counted", scope)?;
                self.mark(found, &missed, Mark::Missed, "missed", scope)
            }
            (Fold::Count, _, counted) => self.mark(found, &counted, Mark::Counted, "counted", scope),
            (Fold::Min | Fold::Max, _, Value::Layer(layer)) => {
                let best = layer.part(&self.value(whole, scope)?);
                self.mark(
                    found,
                    &best.into(),
                    Mark::Chosen,
                    if fold == Fold::Min { "the least" } else { "the greatest" },
                    scope,
                )
            }
            _ => Ok(found),
        }
    }

    /// The wanted places that a search's result has, and those that it misses.
    fn parted(&mut self, wanted: &Expr, reach: &Expr, scope: &Scope) -> Result<[Value; 2]> {
        let layers = (as_layer(&self.value(wanted, scope)?), as_layer(&self.value(reach, scope)?));
        let (Some(wanted), reach) = layers else { return Ok(Default::default()) };
        let reach = reach.unwrap_or_else(|| Layer::empty(wanted.kind()));
        Ok([wanted.intersection(&reach), wanted.difference(&reach)].map(Value::from))
    }

    /// An answer that is itself some places is marked. So are those of a `let`, if nothing else is drawn.
    fn mark_answer(&mut self, query: &Expr, found: Found, scope: &Scope) -> Result<()> {
        if !matches!(self.unnamed(query, scope).kind, ExprKind::Search(_)) {
            let answer = self.value(query, scope)?;
            self.mark(found, &answer, Mark::Chosen, "the answer", scope)?;
        }
        let program = self.program();
        for id in program.reads(query).globals.iter().map(GlobalId) {
            let name = Expr::new(ExprKind::Global(id), program[id].ty.clone(), query.span);
            let holds_cells = name.ty.item() == Some(Type::Cell) && scope.env.formula(program, id).is_some();
            if self.panels.is_empty() && holds_cells && self.stage.evaluator.may_have_needed(&name, scope) {
                let places = self.value(&name, scope)?;
                self.mark(None, &places, Mark::Chosen, &program[id].name, scope)?;
            }
        }
        Ok(())
    }
}

/// Whether an expression rests on a search, on a `repeat` that can be drawn, or on another board.
fn has_drawing(program: &Program, expr: &Expr) -> bool {
    fn has_own(program: &Program, expr: &Expr, seen: &mut Vec<FunctionId>) -> bool {
        let mut has = false;
        expr.for_each_part(&mut |part| {
            has |= match &part.kind {
                ExprKind::Repeat(repeat) => animation::is_drawable(repeat),
                ExprKind::OnBoard(_) => true,
                ExprKind::Call(function, _) if !seen.contains(function) => {
                    seen.push(*function);
                    has_own(program, &program[*function].body, seen)
                }
                _ => false,
            };
        });
        has
    }
    let (reads, mut seen) = (program.reads(expr), Vec::new());
    let formulas = reads.globals.iter().filter_map(|id| program[GlobalId(id)].formula());
    reads.searches || formulas.chain([expr]).any(|it| has_own(program, it, &mut seen))
}

/// A cell or an edge, or a collection of them that is not empty.
fn as_layer(value: &Value) -> Option<Layer> {
    let layer = match value {
        Value::Layer(_) => value.clone(),
        Value::Cell(_) | Value::Edge(_) => Value::set(vec![value.clone()]),
        Value::List(_) if value.items().next()?.place().is_some() => Value::set(value.items().collect()),
        _ => return None,
    };
    Some(layer.to_layer(PlaceKind::Cell)).filter(|layer| !layer.is_empty())
}
