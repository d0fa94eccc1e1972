//! The board with its things as tiles, at the start and as the state changes.

use hashbrown::HashMap;

use super::kinds::{Follows, Habit, Kind, as_cells, kinds};
use super::wardrobe::{Wardrobe, put_on_face};
use crate::base::diagnostic::listed;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Legend, Reads};
use crate::data::board::{Cell, Direction, Edge, Symbol};
use crate::data::value::{Grid, Layer, PlaceKind, Value};
use crate::runtime::eval::{Evaluator, Scope};
use crate::runtime::step::{Problem, State};
use crate::solve::Stage;
use crate::tools::picture::{Coat, Cut, Frame, Look, Panel, Sample, Sheet, Tile, Wall};

/// The kinds on one cell, each with its value.
type Contents = Vec<(usize, Value)>;

pub(crate) struct Scene<'g> {
    legend: &'g Legend,
    grid: &'g Grid,
    kinds: Vec<Kind<'g>>,
    wardrobe: Wardrobe<'g>,
    /// The tile for a symbol's id, what is now on its cell, and the sides on which its piece goes on.
    known: HashMap<(usize, Contents, [bool; 4]), u32>,
    pub panel: Panel,
}

impl<'g> Scene<'g> {
    pub fn new<'a: 'g>(stage: &mut Stage<'a>, sheet: Sheet, scope: &Scope, game: Option<&Problem<'g>>) -> Result<Self> {
        let (legend, grid) = (&stage.evaluator.program.legend, stage.evaluator.context.grid);
        let (kinds, known, panel) = (kinds(stage, scope, game)?, HashMap::new(), Panel::new(sheet.clone()));
        let mut scene =
            Self { legend, grid, kinds, wardrobe: Wardrobe(&stage.evaluator.program.appearance), known, panel };
        scene.panel.has_own_colours = scene.wardrobe.0.costumes.iter().any(|(_, it)| !it.colours.is_empty());
        for cell in grid.whole().cells() {
            scene.panel.squares[cell.index()].tile = scene.tile_at(cell);
        }
        let on_edges = scene.kinds.iter().filter(|kind| kind.layer.kind() == PlaceKind::Edge);
        for edge in on_edges.flat_map(|kind| kind.layer.places().iter()).map(Edge) {
            let sides = sheet.sides_of(edge).into_iter().filter_map(|side| Some((side, scene.wall_at(edge)?)));
            let sides: Vec<_> = sides.collect();
            if sides.is_empty() && scene.panel.notes.is_empty() {
                scene.panel.notes.push("What lies on the edges between levels is not drawn.".into());
            }
            scene.panel.walls.extend(sides);
        }
        scene.write_key();
        Ok(scene)
    }

    fn contents(&self, cell: Cell) -> Contents {
        let has_it = |(_, kind): &(usize, &Kind)| kind.layer.kind() == PlaceKind::Cell && kind.layer.contains(cell.0);
        self.kinds.iter().enumerate().filter(has_it).map(|(index, kind)| (index, kind.layer.get(cell.0))).collect()
    }

    fn tile_at(&mut self, cell: Cell) -> u32 {
        let contents = self.contents(cell);
        let joins = Direction::SIDES.map(|side| {
            let has_same = |(kind, value): &(usize, Value)| {
                let Kind { habit, layer, .. } = &self.kinds[*kind];
                *habit == Habit::MovesInPieces
                    && self.grid.board.step(cell, side).is_some_and(|it| layer.get(it.0) == *value)
            };
            contents.iter().any(has_same)
        });
        let key = (self.grid.symbols.id(cell), contents, joins);
        if let Some(&tile) = self.known.get(&key) {
            return tile;
        }
        let is_outside = key.1.is_empty() && self.grid.board.shape.has_outside && self.grid.outside.contains(cell.0);
        let tile = if is_outside { Tile::new(" ", Look::Outside) } else { self.tile(self.grid.symbol(cell), &key.1) };
        *self.known.entry(key).or_insert(self.panel.tiles.id(Tile { joins, ..tile }))
    }

    /// Its glyph is the symbol that would put these things there, or else that of the topmost alone.
    fn tile(&self, written: Option<Symbol>, contents: &[(usize, Value)]) -> Tile {
        let look_of = |(kind, _): &&(usize, Value)| self.kinds[*kind].look;
        // The legend's things are the first kinds, in its order.
        let things = &contents[..contents.partition_point(|(kind, _)| self.kinds[*kind].thing.is_some())];
        let look = contents.iter().map(|it| look_of(&it)).max().unwrap_or(Look::Ground);
        let top_thing = things.iter().max_by_key(look_of).filter(|top| look_of(top) > Look::Ground);
        let symbol = written.filter(|&it| self.legend.things_of(it) == things).or_else(|| self.symbol_for(things));
        let is_told_whole = symbol.is_some();
        let symbol = symbol.or_else(|| self.symbol_for(std::slice::from_ref(top_thing?)));
        let stands_for_walls = symbol.and_then(|it| self.legend.line_of(it)).is_some_and(|line| !line.edges.is_empty());
        let glyph = match (look, top_thing, symbol) {
            (Look::Ground, ..) if stands_for_walls => " ".into(),
            (Look::Ground, _, None) => self.ground_glyph(),
            (Look::Ground, _, Some(symbol)) | (_, Some(_), Some(symbol)) => symbol.to_string(),
            (_, Some((_, Value::Int(value))), None) => value.to_string(),
            (_, Some((kind, _)), None) => self.kinds[*kind].name.chars().take(1).collect(),
            (.., None) if let Some((_, Value::Int(value))) = contents.last() => value.to_string(),
            (Look::Solid, ..) => "■".into(),
            (Look::Hazard, ..) => "≈".into(),
            _ => "◇".into(),
        };
        let mut tile = Tile::new(glyph, look);
        let on_cell = Vec::from_iter(contents.iter().map(|(kind, value)| (&self.kinds[*kind], value)));
        self.wardrobe.dress(&mut tile, &on_cell, self.kinds.iter().find(|kind| kind.look == Look::Ground));
        let is_hidden = |it: &&(usize, Value)| {
            matches!(look_of(it), Look::Thing(_))
                && Some(*it) != top_thing
                && self.kinds[it.0].habit != Habit::WearsAway
        };
        let hidden = things.iter().filter(is_hidden).max_by_key(look_of).filter(|_| !is_told_whole);
        tile.beneath = hidden.and_then(|it| self.tile(None, std::slice::from_ref(it)).glyph.chars().next());
        tile
    }

    pub fn tile_of(&self, symbol: Symbol) -> Tile {
        self.tile(Some(symbol), &self.legend.things_of(symbol))
    }

    fn ground_glyph(&self) -> String {
        let ground = self.kinds.iter().find(|kind| kind.look == Look::Ground).and_then(|it| it.layer.cells().next());
        let symbol = ground.and_then(|cell| self.grid.symbol(cell)).filter(|&it| self.legend.things_of(it).len() == 1);
        symbol.map_or("·".into(), |symbol| symbol.to_string())
    }

    /// One that is on the board, if there is a choice.
    fn symbol_for(&self, things: &[(usize, Value)]) -> Option<Symbol> {
        let ranges = self.legend.lines.iter().flat_map(|line| &line.symbols);
        let with_value = things.iter().filter_map(|(_, value)| value.int()).flat_map(|value| {
            let shifted = move |first: char| char::from_u32(u32::try_from(value).ok()?.checked_add(first.into())?);
            ['0', 'a', 'A'].into_iter().filter_map(shifted).map(Symbol::Char).chain([Symbol::Number(value)])
        });
        let on_board = self.grid.symbols.alphabet.iter().flatten().copied().take(usize::from(u8::MAX));
        let mut symbols = on_board.chain(ranges.map(|range| range.first)).chain(with_value);
        symbols.find(|&symbol| !things.is_empty() && self.legend.things_of(symbol) == things)
    }

    fn wall_at(&self, edge: Edge) -> Option<Wall> {
        let there =
            self.kinds.iter().filter(|kind| kind.layer.kind() == PlaceKind::Edge && kind.layer.contains(edge.0));
        there.map(|kind| kind.look).max().map(wall_of)
    }

    /// One entry for each line of the legend that the board uses, and for each other layer that is drawn.
    fn write_key(&mut self) {
        let mut on_board: Vec<Symbol> = self.grid.symbols.alphabet.iter().flatten().copied().collect();
        on_board.sort();
        for line in &self.legend.lines {
            let is_its_own = |symbol: &&Symbol| self.legend.is_line_of(line, **symbol);
            let symbols: Vec<&Symbol> = on_board.iter().filter(is_its_own).collect();
            let Some(&&first) = symbols.first().filter(|_| !line.things.is_empty()) else { continue };
            let name = |(thing, given): &(usize, Option<Value>)| match given {
                Some(value) => format!(
                    "{}({})",
                    self.kinds[*thing].name,
                    self.legend.things[*thing].describe(value, &self.grid.board)
                ),
                None => self.kinds[*thing].name.clone(),
            };
            let names = line.things.iter().map(name).collect::<Vec<_>>().join(", ");
            let tile = self.tile(Some(first), &self.legend.things_of(first));
            let meaning = match symbols.as_slice() {
                _ if tile.look == Look::Ground => names,
                [_] => names,
                [first, _, _, _, .., last] => format!("{names} ({} to {})", legible(first), legible(last)),
                few => format!("{names} ({})", listed(few.iter().map(|it| legible(it)), "and")),
            };
            let tile = self.panel.tiles.id(tile);
            self.panel.add_to_key(Sample::Tile(tile), meaning);
        }
        let is_on = |symbol: Symbol, kind: usize| self.legend.things_of(symbol).iter().any(|(thing, _)| *thing == kind);
        for (index, kind) in self.kinds.iter().enumerate() {
            let is_seen = !kind.layer.is_empty() || kind.thing.is_none() && !matches!(kind.follows, Follows::Nothing);
            let sample = match kind.layer.kind() {
                PlaceKind::Edge if is_seen => Sample::Wall(wall_of(kind.look)),
                PlaceKind::Cell if is_seen && !on_board.iter().any(|&symbol| is_on(symbol, index)) => {
                    let value = kind.layer.entries().next().map_or(Value::None, |(_, value)| value);
                    let tile = self.tile(None, &[(index, value)]);
                    Sample::Tile(self.panel.tiles.id(tile))
                }
                _ => continue,
            };
            self.panel.add_to_key(sample, kind.name.clone());
        }
    }

    /// The things on cells that matter to a game and are no walls, each with its place in the legend.
    pub fn things_in_play(&self, game: &Problem) -> Vec<(usize, Layer)> {
        let is_within = |kind: &Kind, cells: &Layer| kind.layer.places().is_subset(cells.places());
        let is_in_play = |kind: &&Kind| {
            let is_fixed = matches!(kind.follows, Follows::Nothing);
            let is_goal = game.goal.as_ref().is_some_and(|goal| is_within(kind, goal));
            let is_wall_or_start = is_fixed && (kind.look == Look::Solid || is_within(kind, &game.start));
            kind.layer.kind() == PlaceKind::Cell && (kind.is_heeded || is_goal) && !is_wall_or_start
        };
        self.kinds.iter().filter(is_in_play).filter_map(|kind| Some((kind.thing?, kind.layer.clone()))).collect()
    }

    /// Whether a wall that never changes stands on a cell.
    pub fn is_wall(&self, cell: Cell) -> bool {
        let is_wall = |kind: &Kind| kind.look == Look::Solid && matches!(kind.follows, Follows::Nothing);
        self.contents(cell).iter().any(|(kind, _)| is_wall(&self.kinds[*kind]))
    }

    pub(super) fn look_at(&self, cell: Cell) -> Look {
        self.contents(cell).iter().map(|(kind, _)| self.kinds[*kind].look).max().unwrap_or(Look::Ground)
    }

    /// The name and the glyph of the thing that stands out on a cell.
    pub(super) fn thing_at(&self, cell: Cell) -> Option<String> {
        let contents = self.contents(cell);
        let top = contents.iter().map(|(kind, _)| &self.kinds[*kind]).max_by_key(|kind| kind.look)?;
        let glyph = self.tile(self.grid.symbol(cell), &contents).glyph;
        (top.look > Look::Ground)
            .then(|| if top.layer.values().is_some() { format!("{} {glyph}", top.name) } else { top.name.clone() })
    }

    /// The tile of each mover, which is given by its variable's name if it has one, and its cell. A thing that only says
    /// where movers start gives them its glyph and its costume.
    /// The frame takes it away, and also one that only says where a list of cells starts.
    pub fn lift(&mut self, movers: &[(Option<&str>, Option<Cell>)], frame: &mut Frame) -> Vec<Tile> {
        let mut lifted = vec![None; movers.len()];
        for index in 0..self.kinds.len() {
            let kind @ Kind { layer, is_heeded, look, .. } = &self.kinds[index];
            let is_listed = |cell: Cell| {
                self.kinds.iter().any(|it| matches!(it.follows, Follows::List(_)) && it.layer.contains(cell.0))
            };
            let is_start = |cell| movers.iter().any(|(_, start)| *start == Some(cell)) || is_listed(cell);
            if layer.kind() == PlaceKind::Cell && layer.cells().all(is_start) && !is_heeded && *look > Look::Plain {
                for (own, (_, start)) in lifted.iter_mut().zip(movers) {
                    let Some(value) = start.filter(|cell| layer.contains(cell.0)).map(|cell| layer.get(cell.0)) else {
                        continue;
                    };
                    let costume = self.wardrobe.of_thing(kind, &value).map(|(_, costume)| costume);
                    *own = Some((self.tile(None, &[(index, value)]).glyph, costume));
                }
                self.replace(index, Layer::empty(PlaceKind::Cell), frame);
            }
        }
        let mut tiles = Vec::new();
        for (number, ((name, _), lifted)) in movers.iter().zip(lifted).enumerate() {
            let (glyph, costume) = lifted.unwrap_or_else(|| (name.unwrap_or("@").chars().take(1).collect(), None));
            let mut tile = Tile::new(glyph, Look::Walker(number));
            if let Some(costume) = self.wardrobe.of_mover(*name).or(costume) {
                tile.coats = Coat::dressed(costume, Cut::Disc).map_or(tile.coats, |coat| vec![coat]);
                put_on_face(&mut tile, costume);
            }
            tiles.push(tile);
        }
        tiles
    }

    /// Gives the kind for a layer that a film will change: the thing that it starts as, or else a new one.
    pub(super) fn animate(&mut self, name: String, first: Layer, source: &Reads) -> usize {
        let is_source = |kind: &Kind| {
            kind.thing.is_some_and(|thing| source.global(self.legend.things[thing].global))
                && !first.is_empty()
                && kind.layer.places().is_subset(first.places())
                && kind.layer.values().is_some() == first.values().is_some()
        };
        let colour = self.kinds.iter().filter(|kind| matches!(kind.look, Look::Thing(_))).count();
        let index = self.kinds.iter().position(is_source).unwrap_or(self.kinds.len());
        if index == self.kinds.len() {
            self.kinds.push(Kind {
                name,
                thing: None,
                look: Look::Plain,
                layer: first,
                follows: Follows::Film,
                is_heeded: true,
                habit: Habit::Stays,
            });
        }
        if self.kinds[index].look == Look::Ground {
            let is_idle =
                |kind: &&mut Kind| kind.thing.is_some_and(|thing| !source.global(self.legend.things[thing].global));
            let other = self.kinds.iter_mut().filter(is_idle).max_by_key(|kind| kind.layer.len());
            other.filter(|kind| kind.layer.values().is_none()).into_iter().for_each(|kind| kind.look = Look::Ground);
        }
        let kind = &mut self.kinds[index];
        kind.look = if kind.layer.values().is_some() { Look::Plain } else { kind.look.max(Look::Thing(colour)) };
        self.known.clear();
        self.panel.key.clear();
        self.write_key();
        for cell in self.grid.whole().cells() {
            self.panel.squares[cell.index()].tile = self.tile_at(cell);
        }
        index
    }

    /// Notes in the frame what looks different in this state. The panel stays as it is.
    pub fn change_to(
        &mut self,
        evaluator: &mut Evaluator,
        game: &Problem,
        state: &State,
        frame: &mut Frame,
    ) -> Result<()> {
        for index in 0..self.kinds.len() {
            let value = match self.kinds[index].follows {
                Follows::Nothing | Follows::Film => continue,
                Follows::Slot(slot) => state.slots[slot.index()].clone(),
                Follows::List(slot) => as_cells(&state.slots[slot.index()]).into(),
                Follows::Formula(expr) => {
                    match unless_fatal(game.value_in(evaluator, state, expr))?.unwrap_or_default() {
                        cells if self.kinds[index].layer.kind() == PlaceKind::Cell => as_cells(&cells).into(),
                        edges => edges,
                    }
                }
            };
            self.replace(index, value.to_layer(self.kinds[index].layer.kind()), frame);
        }
        Ok(())
    }

    pub(super) fn replace(&mut self, kind: usize, layer: Layer, frame: &mut Frame) {
        let before = std::mem::replace(&mut self.kinds[kind].layer, layer.clone());
        let mut places = differences(&before, &layer).concat();
        if self.kinds[kind].habit == Habit::MovesInPieces && layer.kind() == PlaceKind::Cell {
            let beside = |place: &u32| Direction::SIDES.map(|side| self.grid.board.step(Cell(*place), side));
            let others = Vec::from_iter(places.iter().flat_map(beside).flatten().filter(|it| layer.contains(it.0)));
            places.extend(others.into_iter().map(|cell| cell.0));
            places.sort_unstable();
            places.dedup();
        }
        for place in places {
            match layer.kind() {
                PlaceKind::Cell => frame.tiles.push((Cell(place), self.tile_at(Cell(place)))),
                PlaceKind::Edge => {
                    let wall = self.wall_at(Edge(place));
                    frame.walls.extend(self.panel.sheet.sides_of(Edge(place)).into_iter().map(|side| (side, wall)));
                }
            }
        }
    }
}

/// The places that a layer has lost, and those that it has gained or that have a new value.
pub(crate) fn differences(before: &Layer, after: &Layer) -> [Vec<u32>; 2] {
    if before == after {
        return Default::default();
    }
    let gained = match after.values() {
        Some(_) => after.entries().filter(|(place, value)| before.get(*place) != *value).map(|it| it.0).collect(),
        None => after.difference(before).places().iter().collect(),
    };
    [before.difference(after).places().iter().collect(), gained]
}

/// In a sentence, these two would be lost without their quotes.
fn legible(symbol: &Symbol) -> String {
    if matches!(symbol, Symbol::Char(' ' | ',')) { symbol.quoted() } else { symbol.to_string() }
}

fn wall_of(look: Look) -> Wall {
    if let Look::Thing(colour) = look { Wall::Thing(colour) } else { Wall::Solid }
}
