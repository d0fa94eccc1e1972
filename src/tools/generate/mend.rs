//! Builds a grid to the promises whose form says how: so many of a thing, a thing on certain places, or none on them.
//! What is done for one such promise keeps the others where it can.

use hashbrown::HashSet;

use super::Generator;
use super::bind::Cut;
use super::draft::Draft;
use super::facts::Facts;
use super::promises::{range_of, unnamed};
use super::sketch::Sketch;
use super::stock::Role;
use crate::base::random::Rng;
use crate::base::stop::{Result, unless_fatal};
use crate::base::width::clamped;
use crate::compile::program::{Clause, EdgeClaim, Expr, ExprKind, Legend, Logic, Program, SearchKind};
use crate::data::board::{Bits, Cell, Direction, Edge, Symbol};
use crate::data::builtin::{Comparison, Id, Operator, SetOperation};
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::eval::{Evaluator, Scope};

/// Mending one promise may break another.
const ROUNDS: usize = 3;
const MAX_CELLS_TO_JOIN_BY_CHANCE: usize = 400;

/// A layer, as far as one can tell from a symbol whether its cell would be in it.
#[derive(Clone)]
enum Makeup {
    /// Perhaps only with one value.
    Thing(usize, Option<Value>),
    Fixed(Layer),
    Combined(SetOperation, Box<[Makeup; 2]>),
}

/// What a promise asks of the board.
enum Demand {
    /// These places are all in the layer, or all out of it.
    Places(Layer, Makeup, bool),
    /// The layer, which has these cells now, is empty.
    Ban(Layer, Makeup),
    /// No two cells of the layer, which is like this now, have the same value.
    Distinct(Layer, Makeup),
    /// The layer, which has these members now, has between so many.
    Count(Layer, Makeup, (i64, i64)),
    /// The layer, which has these cells now in several regions, is one region.
    Joined(Layer, Makeup),
}

impl Makeup {
    fn of(evaluator: &mut Evaluator, scope: &Scope, layer: &Expr) -> Result<Self> {
        let (layer, legend) = (unnamed(evaluator.program, layer), &evaluator.program.legend);
        let thing = |expr: &Expr| expr.named_global().and_then(|id| legend.thing_named(id));
        Ok(match &layer.kind {
            _ if let Some(thing) = thing(layer) => Self::Thing(thing, None),
            ExprKind::Operator(Operator::Part, parts) if let Some(thing) = thing(&parts[0]) => {
                Self::Thing(thing, Some(evaluator.eval(&parts[1], scope)?))
            }
            ExprKind::Operator(Operator::DropValues, inner) => Self::of(evaluator, scope, &inner[0])?,
            ExprKind::Operator(Operator::Sets(operation), sides) => {
                Self::of(evaluator, scope, &sides[0])?.with(*operation, Self::of(evaluator, scope, &sides[1])?)
            }
            _ => Self::Fixed(places(evaluator, scope, layer)?),
        })
    }

    fn with(self, operation: SetOperation, other: Self) -> Self {
        Self::Combined(operation, Box::new([self, other]))
    }

    fn has(&self, cell: Cell, things: &[(usize, Value)]) -> bool {
        match self {
            Self::Thing(thing, value) => {
                things.iter().any(|it| it.0 == *thing && value.as_ref().is_none_or(|value| *value == it.1))
            }
            Self::Fixed(layer) => layer.contains(cell.0),
            Self::Combined(operation, sides) => {
                match (operation, sides.each_ref().map(|side| side.has(cell, things))) {
                    (SetOperation::Union, [a, b]) => a || b,
                    (SetOperation::Intersection, [a, b]) => a && b,
                    (SetOperation::Difference, [a, b]) => a && !b,
                }
            }
        }
    }
}

/// A layer, or one place as a layer.
fn places(evaluator: &mut Evaluator, scope: &Scope, expr: &Expr) -> Result<Layer> {
    let value = evaluator.eval(expr, scope)?;
    Ok(if value.place().is_some() { Value::set(vec![value]) } else { value }.to_layer(PlaceKind::Cell))
}

/// For `count({… for x in source}) == count(all)`, or `… == all`, either way round: the set, `all` and `source`.
pub(super) fn distinction<'p>(program: &'p Program, promise: &'p Expr) -> Option<(&'p Expr, &'p Expr, &'p Expr)> {
    let sides = promise.operands_of(Operator::Compare(Comparison::Equal))?;
    let counted = |side: usize| unnamed(program, &sides[side]).arguments_of(Id::Count)?.first();
    [0, 1].into_iter().find_map(|side| {
        let set = Some(unnamed(program, counted(side)?)).filter(|it| it.ty.is_set())?;
        let mut sources = Vec::new();
        set.for_each_part(&mut |part| match &part.kind {
            ExprKind::Comprehension(each) if let [Clause::For(_, source)] = &each.clauses[..] => sources.push(source),
            _ => {}
        });
        if let [source] = sources[..] {
            Some((set, counted(1 - side).unwrap_or(&sides[1 - side]), source))
        } else {
            None
        }
    })
}

/// For `count(regions of layer) == 1`: the layer.
fn single_region<'p>(program: &'p Program, promise: &'p Expr) -> Option<&'p Expr> {
    let sides = promise.operands_of(Operator::Compare(Comparison::Equal))?;
    let counted = unnamed(program, &sides[0]).arguments_of(Id::Count)?.first()?;
    let ExprKind::Search(search) = &unnamed(program, counted).kind else { return None };
    search
        .start
        .as_ref()
        .filter(|_| search.kind == SearchKind::Regions && sides[1].kind == ExprKind::Const(Value::Int(1)))
}

impl Demand {
    fn of(evaluator: &mut Evaluator, scope: &Scope, promise: &Expr) -> Result<Option<Self>> {
        if let Some(layer) = single_region(evaluator.program, promise) {
            if evaluator.condition(promise, scope)? {
                return Ok(None);
            }
            return Ok(Some(Self::Joined(places(evaluator, scope, layer)?, Makeup::of(evaluator, scope, layer)?)));
        }
        if let Some((_, all, source)) = distinction(evaluator.program, promise)
            && let Some([layer]) = source.arguments_of(Id::Values)
            && layer.named_global().is_some_and(|id| all.named_global() == Some(id))
        {
            return Ok(Some(Self::Distinct(places(evaluator, scope, layer)?, Makeup::of(evaluator, scope, layer)?)));
        }
        let (test, holds) =
            if let ExprKind::Logic(Logic::Not, inner) = &promise.kind { (&inner[0], false) } else { (promise, true) };
        let is_layer = |expr: &Expr| expr.ty.place_kind().is_some() && expr.ty.is_set();
        let is_empty = |expr: &Expr| expr.operands_of(Operator::MakeSet).is_some_and(<[Expr]>::is_empty);
        let is_count = |expr: &Expr| expr.arguments_of(Id::Count).is_some_and(|it| is_layer(&it[0]));
        let is_of_cells =
            |expr: &Expr| is_layer(expr) && expr.ty.place_kind() == Some(PlaceKind::Cell) && !is_empty(expr);
        let (layer, range) = match (&test.kind, holds) {
            (ExprKind::Operator(operator @ (Operator::Subset | Operator::Compare(Comparison::Equal)), sides), true)
                if sides.iter().all(is_of_cells) =>
            {
                let mut surplus = |a: &Expr, b: &Expr| -> Result<_> {
                    let cells = places(evaluator, scope, a)?.without_values().difference(&places(evaluator, scope, b)?);
                    Ok((
                        cells,
                        Makeup::of(evaluator, scope, a)?
                            .with(SetOperation::Difference, Makeup::of(evaluator, scope, b)?),
                    ))
                };
                let (cells, makeup) = surplus(&sides[0], &sides[1])?;
                if *operator == Operator::Subset {
                    return Ok(Some(Self::Ban(cells, makeup)));
                }
                let (others, other) = surplus(&sides[1], &sides[0])?;
                return Ok(Some(Self::Ban(cells.union(&others), makeup.with(SetOperation::Union, other))));
            }
            (ExprKind::Operator(Operator::In, sides), _) | (ExprKind::Operator(Operator::Subset, sides), true)
                if is_layer(&sides[1]) =>
            {
                let makeup = Makeup::of(evaluator, scope, &sides[1])?;
                return Ok(Some(Self::Places(places(evaluator, scope, &sides[0])?, makeup, holds)));
            }
            (ExprKind::Operator(Operator::Compare(comparison), sides), true)
                if is_layer(&sides[0]) && is_empty(&sides[1]) =>
            {
                (&sides[0], if *comparison == Comparison::Equal { (0, 0) } else { (1, i64::MAX) })
            }
            _ => match range_of(evaluator, scope, promise, &is_count, &|_| true)? {
                Some((count, least, most)) if let Some([layer]) = count.arguments_of(Id::Count) => {
                    (layer, (least.max(0), most))
                }
                _ => return Ok(None),
            },
        };
        Ok(Some(Self::Count(places(evaluator, scope, layer)?, Makeup::of(evaluator, scope, layer)?, range)))
    }

    /// The layer that is empty where this is met.
    fn ban(&self) -> Option<Makeup> {
        match self {
            Self::Ban(_, makeup) => Some(makeup.clone()),
            Self::Places(places, makeup, is_in) if places.kind() == PlaceKind::Cell => {
                let operation = if *is_in { SetOperation::Difference } else { SetOperation::Intersection };
                Some(Makeup::Fixed(places.clone()).with(operation, makeup.clone()))
            }
            _ => None,
        }
    }
}

impl Generator<'_> {
    /// `facts` are the draft's. With `is_generous`, a count that is too high comes down only as far as it must.
    pub(super) fn mend(&self, draft: &mut Draft, mut facts: Facts, rng: &mut Rng, is_generous: bool) -> Result<Facts> {
        // The promises are then about another board than the one that is drawn.
        if self.program.board.is_some() {
            return Ok(facts);
        }
        let (legend, mut pinned) = (&self.program.legend, Bits::default());
        let mut promises = Vec::new();
        // Small changes join the regions of a small board, and leave it more varied.
        let is_mended = |promise: &&&Expr| {
            !self.program.reads(promise).searches
                || facts.grid.cells.len() > MAX_CELLS_TO_JOIN_BY_CHANCE
                    && single_region(self.program, promise).is_some()
        };
        for promise in self.promises.iter().filter(is_mended) {
            self.commit_to(promise, &facts, rng, &mut promises)?;
        }
        let mut bans = vec![None; promises.len()];
        for _ in 0..ROUNDS {
            let mut is_whole = true;
            if let Some(sketch) = mendable(draft).filter(|_| !facts.edges_agree) {
                sketch.settle_edges(legend);
                (facts, is_whole) = (self.bind(draft, facts.number, None, Cut::default())?, false);
            }
            for (nth, promise) in promises.iter().enumerate() {
                let Some(sketch) = mendable(draft) else { return Ok(facts) };
                let demand = self.evaluating(&facts, |evaluator, scope| Demand::of(evaluator, scope, promise));
                let Some(demand) = unless_fatal(demand)?.flatten() else { continue };
                bans[nth] = demand.ban();
                let mut mender = Mender {
                    generator: self,
                    legend,
                    sketch,
                    rng,
                    pinned: &mut pinned,
                    bans: &bans,
                    has_changed: false,
                };
                mender.meet(demand, is_generous);
                if mender.has_changed {
                    (facts, is_whole) = (self.bind(draft, facts.number, None, Cut::default())?, false);
                }
            }
            if is_whole {
                break;
            }
        }
        Ok(facts)
    }

    /// Adds the parts of a promise. Of an `or`, those of a side that holds already, or else of either.
    fn commit_to<'e>(&self, promise: &'e Expr, facts: &Facts, rng: &mut Rng, parts: &mut Vec<&'e Expr>) -> Result<()> {
        match &promise.kind {
            ExprKind::Logic(Logic::And, sides) => {
                sides.iter().try_for_each(|it| self.commit_to(it, facts, rng, parts))?
            }
            ExprKind::Logic(Logic::Or, sides) => {
                let holds = |side: &Expr| unless_fatal(self.value(facts, side)).map(|it| it == Some(Value::Bool(true)));
                let side = if holds(&sides[0])? {
                    0
                } else if holds(&sides[1])? {
                    1
                } else {
                    rng.usize(..2)
                };
                self.commit_to(&sides[side], facts, rng, parts)?;
            }
            _ => parts.push(promise),
        }
        Ok(())
    }
}

fn mendable(draft: &mut Draft) -> Option<&mut Sketch> {
    draft.sketch().filter(|sketch| !sketch.symbols.is_empty() && sketch.area() > 0)
}

struct Mender<'m, 'g> {
    generator: &'m Generator<'g>,
    legend: &'m Legend,
    sketch: &'m mut Sketch,
    rng: &'m mut Rng,
    /// The cells that some count needs as they are.
    pinned: &'m mut Bits,
    /// The layers that the promises so far want to be empty.
    bans: &'m [Option<Makeup>],
    has_changed: bool,
}

impl Mender<'_, '_> {
    fn meet(&mut self, demand: Demand, is_generous: bool) {
        match demand {
            Demand::Places(places, makeup, is_in) if places.kind() == PlaceKind::Edge => {
                places.places().iter().for_each(|edge| _ = self.put(PlaceKind::Edge, edge, &makeup, is_in));
            }
            Demand::Places(places, makeup, is_in) => places.cells().for_each(|cell| self.insist(cell, &makeup, is_in)),
            Demand::Ban(members, makeup) => members.cells().for_each(|cell| self.insist(cell, &makeup, false)),
            Demand::Joined(members, makeup) => self.join(&members, &makeup),
            Demand::Distinct(members, makeup) => {
                let (mut entries, mut seen) = (members.entries().collect::<Vec<_>>(), HashSet::new());
                self.rng.shuffle(&mut entries);
                for (place, _) in entries.into_iter().filter(|(_, value)| !seen.insert(value.clone())) {
                    self.put(members.kind(), place, &makeup, false);
                }
            }
            Demand::Count(members, makeup, (least, most)) => {
                let (kind, count) = (members.kind(), members.len() as i64);
                let mut kept: Vec<u32> = members.places().iter().collect();
                if count > most && least <= most {
                    let wanted = clamped(if is_generous { most } else { self.rng.i64(least..=most) });
                    self.rng.shuffle(&mut kept);
                    let is_bound = |place: u32| {
                        let may_leave = |symbol: Symbol| self.suits(Cell(place), symbol, &makeup, false, self.bans);
                        kind == PlaceKind::Cell && !self.generator.stock.plainest().any(may_leave)
                    };
                    kept.sort_by_cached_key(|&place| !self.pinned.contains(place) && !is_bound(place));
                    kept.drain(wanted..).for_each(|place| _ = self.put(kind, place, &makeup, false));
                } else if count < least {
                    self.add(&members, &makeup, clamped(least - count), &mut kept);
                }
                if kind == PlaceKind::Cell && kept.len() as i64 <= least {
                    kept.into_iter().for_each(|cell| _ = self.pinned.insert(cell));
                }
            }
        }
    }

    /// Grows one ragged region from the middle of the board, with as many cells as the layer has, and clears the rest.
    fn join(&mut self, members: &Layer, makeup: &Makeup) {
        let (board, [_, rows, cols]) = (self.sketch.board.clone(), self.sketch.sides());
        let (mut region, mut met) = (HashSet::new(), HashSet::new());
        let mut frontier = vec![self.sketch.nth(rows / 2 * cols + cols / 2)];
        while !frontier.is_empty() && region.len() < members.len().max(1) {
            // Taking mostly a recent cell gives the region arms and bays.
            let cell = frontier.swap_remove(self.rng.usize(frontier.len().saturating_sub(8)..frontier.len()));
            if met.insert(cell) && self.put(PlaceKind::Cell, cell.0, makeup, true) {
                region.insert(cell);
                let sides = [(0, 1), (1, 0), (0, -1), (-1, 0)].map(|(row, col)| Direction { level: 0, row, col });
                frontier.extend(sides.into_iter().filter_map(|side| board.step(cell, side)));
            }
        }
        for cell in members.cells().filter(|cell| !region.contains(cell)) {
            self.put(PlaceKind::Cell, cell.0, makeup, false);
        }
    }

    /// Looks at the places in a random order: first for bare ground, and then for any that are not pinned.
    fn add(&mut self, members: &Layer, makeup: &Makeup, missing: usize, added: &mut Vec<u32>) {
        let (kind, wanted, stock) = (members.kind(), added.len().saturating_add(missing), &self.generator.stock);
        let mut places: Vec<u32> = match kind {
            PlaceKind::Cell => {
                self.sketch.cells().map(|cell| cell.0).filter(|&cell| !self.pinned.contains(cell)).collect()
            }
            PlaceKind::Edge => self.sketch.board.all_edges().iter().collect(),
        };
        places.retain(|&place| !members.contains(place));
        self.rng.shuffle(&mut places);
        let is_bare = |place: u32| {
            kind == PlaceKind::Cell && stock.lines[stock.ground].symbols.contains(&self.sketch.symbols[place as usize])
        };
        let (bare, others): (Vec<u32>, Vec<u32>) = places.into_iter().partition(|&place| is_bare(place));
        for place in bare.into_iter().chain(others) {
            if added.len() < wanted && self.put(kind, place, makeup, true) {
                added.push(place);
            }
        }
    }

    /// Makes a place a member of a layer or not, if some symbol does. Returns whether one did.
    fn put(&mut self, kind: PlaceKind, place: u32, makeup: &Makeup, is_in: bool) -> bool {
        match (kind, makeup) {
            (PlaceKind::Cell, _) => {
                self.sketch.has(Cell(place)) && self.put_cell(Cell(place), makeup, is_in, self.bans)
            }
            (PlaceKind::Edge, Makeup::Combined(SetOperation::Union, sides)) if is_in => {
                self.put(kind, place, &sides[0], true)
            }
            (PlaceKind::Edge, &Makeup::Thing(thing, _)) => {
                let board = self.sketch.board.clone();
                for cell in board
                    .sides(Edge(place))
                    .into_iter()
                    .flatten()
                    .filter(|&cell| self.sketch.has(cell))
                    .collect::<Vec<_>>()
                {
                    let is_wrong = |(claim, is_there): &(&EdgeClaim, bool)| {
                        claim.thing == thing && *is_there != is_in && board.edge(cell, claim.side) == Some(Edge(place))
                    };
                    if let Some((claim, _)) = self.sketch.claims(self.legend, cell).find(is_wrong) {
                        self.sketch.set_side(self.legend, cell, claim.side, thing, is_in);
                        self.has_changed = true;
                    }
                }
                true
            }
            _ => false,
        }
    }

    /// For a cell that no other can stand in for. It keeps some of its things if it can, and breaks a ban if it must.
    fn insist(&mut self, cell: Cell, makeup: &Makeup, is_in: bool) {
        let Some(&old) = self.sketch.symbols.get(cell.index()).filter(|_| self.sketch.has(cell)) else { return };
        if self.suits(cell, old, makeup, is_in, &[]) {
            return;
        }
        let lines = &self.generator.stock.lines;
        let own = lines.iter().find(|line| self.legend.share_a_line(line.symbols[0], old));
        let kin = lines
            .iter()
            .filter(|line| line.role != Role::Counted && own.is_some_and(|it| it.things.intersects(&line.things)));
        if let Some(symbol) = kin.map(|line| line.symbols[0]).find(|&it| self.suits(cell, it, makeup, is_in, self.bans))
        {
            (self.sketch.symbols[cell.index()], self.has_changed) = (symbol, true);
        } else if !self.put_cell(cell, makeup, is_in, self.bans) {
            self.put_cell(cell, makeup, is_in, &[]);
        }
    }

    fn suits(&self, cell: Cell, symbol: Symbol, makeup: &Makeup, is_in: bool, bans: &[Option<Makeup>]) -> bool {
        let things = self.legend.things_of(symbol);
        makeup.has(cell, &things) == is_in && !bans.iter().flatten().any(|ban| ban.has(cell, &things))
    }

    fn put_cell(&mut self, cell: Cell, makeup: &Makeup, is_in: bool, bans: &[Option<Makeup>]) -> bool {
        let stock = &self.generator.stock;
        if self.suits(cell, self.sketch.symbols[cell.index()], makeup, is_in, &[]) {
            return true;
        }
        let mut rng = self.rng.clone();
        let does = |symbol: &Symbol| self.suits(cell, *symbol, makeup, is_in, bans);
        let is_plain =
            |symbol: &Symbol| stock.lines.iter().any(|line| line.symbols[0] == *symbol && line.role != Role::Counted);
        let plain = stock.plainest().take(2).filter(is_plain).find(does);
        let symbol = plain.or_else(|| {
            // A legend tends to give a thing alone before it gives it with others.
            let mut lines =
                stock.lines.iter().map(|line| line.symbols.iter().copied().filter(does).collect::<Vec<_>>());
            let line =
                if rng.u32(..8) > 0 { lines.find(|it| !it.is_empty()) } else { lines.rfind(|it| !it.is_empty()) };
            rng.choice(line?)
        });
        *self.rng = rng;
        symbol.inspect(|&symbol| (self.sketch.symbols[cell.index()], self.has_changed) = (symbol, true)).is_some()
    }
}
