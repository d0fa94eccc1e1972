//! Changes to a pack as a whole: levels are resized, added, moved, named and deleted in the input's own text.
//!
//! Each new text is read again, and is given only if it holds the levels that were meant. So a format that these changes do not
//! understand gets a report, and never a spoilt pack.

use std::ops::Range;

use super::pack::{Level, Pack};
use super::{reshape, text, unpadded, visible_synonym};
use crate::base::diagnostic::{Code, Diagnostic, Source, grouped};
use crate::base::stop::{Result, Stop, unless_fatal};
use crate::compile::program::{Expr, ExprKind, Field, FieldKind, Reading, Store};
use crate::data::board::Symbol;
use crate::runtime::input::{MAX_WRITTEN_CELLS, line_start};
use crate::solve::Subject;

/// A change to the level that a [`Run`](crate::Run) has as its case.
///
/// ```
/// use gridwright::{Edit, Puzzle};
///
/// let text = "input { t: int; cases t { h, w: int; grid h by w } }; legend { '.' = floor; '#' = wall }; query count(wall)";
/// let puzzle = Puzzle::compile("walls.puzzle", text).unwrap();
/// let wider = puzzle.on("pack", "1\n2 2\n.#\n..\n").edit(&Edit::Resize { rows: 2, cols: 3 })?;
/// assert_eq!(puzzle.on("pack", wider).edit(&Edit::Copy)?, "2\n2 3\n.#.\n...\n2 3\n.#.\n...\n");
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Adds or drops rows at the bottom and columns on the right. A wall round the level moves with its edge.
    Resize {
        /// How many rows it is to have.
        rows: usize,
        /// How many columns.
        cols: usize,
    },
    /// Adds an empty level of the same size after it.
    Add,
    /// Adds a copy after it.
    Copy,
    /// Adds the levels of another input after it.
    Insert(String),
    /// Gives it this number, counted from 1.
    MoveTo(usize),
    /// Writes a title for it in a comment or a note. An empty one takes the title away.
    Rename(String),
    /// Takes it out, unless it is the only one.
    Delete,
}

/// A level's text, with the notes that belong to it.
#[derive(Clone)]
struct Block {
    /// Whole lines.
    before: String,
    body: String,
    /// Lines that each start with their line break.
    after: String,
    title: Option<String>,
    /// Whether the title is the level's number, which then follows its place.
    is_numbered: bool,
    symbols: Vec<Vec<Symbol>>,
}

fn unable(why: &str) -> Stop {
    Diagnostic::new(Code::Usage, why).hint("the input's text can still be changed by hand").into()
}

/// The whole input, after the change.
pub(crate) fn edited(subject: Subject, edit: &Edit) -> Result<String> {
    let editor = Editor { subject, pack: Pack::with_grids(subject)? };
    let (mut blocks, at) = (editor.blocks(), (subject.case as usize).wrapping_sub(1));
    let level = editor.pack.levels.get(at).ok_or_else(|| unable("the input has no such level"))?;
    if subject.program.format.cases.is_none() && !matches!(edit, Edit::Resize { .. }) {
        let error = Diagnostic::new(Code::Usage, "an input of this puzzle holds just one level");
        return Err(error.hint("a pack needs `cases { … }` in the `input` block").into());
    }
    let own = blocks[at].clone();
    let ground = reshape::ground_of(&subject.program.legend, &own.symbols);
    match edit {
        &Edit::Resize { rows, cols } => {
            let sides = editor.allowed_sides(level, [rows, cols])?;
            editor.redraw(level, &mut blocks[at], reshape::resized(&own.symbols, sides, ground))?;
        }
        Edit::Add => {
            let mut block = Block { after: String::new(), ..own.clone() };
            if !own.is_numbered || editor.pack.titles_follow {
                (block.before, block.title) = (String::new(), None);
            }
            editor.redraw(level, &mut block, reshape::emptied(&own.symbols, ground))?;
            blocks.insert(at + 1, block);
        }
        Edit::Copy => {
            blocks.insert(at + 1, own.clone());
            if let Some(title) = own.title.filter(|_| !own.is_numbered) {
                editor.rename(&mut blocks[at + 1], &format!("{}, copy", title.chars().take(50).collect::<String>()))?;
            }
        }
        Edit::Insert(other) => {
            let input = &Source::decode("the other input", other.clone().into());
            let subject = Subject { input, ..subject };
            let others = Editor { subject, pack: Pack::with_grids(subject)? }.blocks().into_iter();
            let plain = |it: Block| Block {
                before: String::new(),
                after: String::new(),
                title: None,
                is_numbered: own.is_numbered,
                ..it
            };
            blocks.splice(at + 1..at + 1, others.map(plain));
        }
        &Edit::MoveTo(number) => {
            blocks.remove(at);
            blocks.insert(number.saturating_sub(1).min(blocks.len()), own);
        }
        Edit::Rename(title) => {
            blocks[at].is_numbered = false;
            editor.rename(&mut blocks[at], &title.split_whitespace().collect::<Vec<_>>().join(" "))?;
        }
        Edit::Delete if blocks.len() == 1 => return Err(unable("a pack needs at least one level")),
        Edit::Delete => drop(blocks.remove(at)),
    }
    for (number, block) in (1..).zip(&mut blocks).filter(|(_, block)| block.is_numbered) {
        editor.rename(block, &format!("{number}"))?;
    }
    editor.checked(editor.joined(&blocks), &blocks)
}

struct Editor<'e> {
    subject: Subject<'e>,
    pack: Pack,
}

impl Editor<'_> {
    /// Where each level's text starts and ends, with its notes. What comes before the first level's title belongs to the pack.
    fn extents(&self) -> Vec<Range<usize>> {
        let (text, levels) = (&self.subject.input.text, &self.pack.levels);
        let mut extents: Vec<Range<usize>> = Vec::new();
        for (index, Level { body, title, .. }) in levels.iter().enumerate() {
            let start = match (extents.last(), title) {
                (Some(previous), _) => body.start - text[previous.end..body.start].trim_start().len(),
                (None, Some(title)) if !self.pack.titles_follow => {
                    text[..body.start].rfind(title).map_or(body.start, |at| line_start(text, at))
                }
                (None, _) => body.start,
            };
            let gap = &text[body.end..levels.get(index + 1).map_or(text.len(), |next| next.body.start)];
            let has_notes = self.subject.program.format.footer.is_empty() && self.takes_titles();
            let is_all_own = self.pack.titles_follow;
            let own = gap.find("\n\n").or(is_all_own.then_some(gap.len())).filter(|_| has_notes).unwrap_or(0);
            extents.push(start..body.end + gap[..own].trim_end().len());
        }
        extents
    }

    fn takes_titles(&self) -> bool {
        let format = &self.subject.program.format;
        format.has_notes || !format.comments.is_empty()
    }

    fn blocks(&self) -> Vec<Block> {
        let text = &self.subject.input.text;
        let block = |((number, level), extent): ((i64, &Level), Range<usize>)| Block {
            before: text[extent.start..level.body.start].to_owned(),
            body: text[level.body.clone()].to_owned(),
            after: text[level.body.end..extent.end].to_owned(),
            title: level.title.clone(),
            is_numbered: level.title.is_some() && level.name(number).is_none(),
            symbols: level.grid.as_ref().map(|grid| grid.symbols()).unwrap_or_default(),
        };
        (1..).zip(&self.pack.levels).zip(self.extents()).map(block).collect()
    }

    fn joined(&self, blocks: &[Block]) -> String {
        let (text, format, extents) = (&self.subject.input.text, &self.subject.program.format, self.extents());
        let whole = extents[0].start..extents[extents.len() - 1].end;
        let mut head = text[..whole.start].to_owned();
        let count = format.cases.as_ref().and_then(|(count, ..)| self.place_of(count.as_ref()?, whole.start));
        count.into_iter().for_each(|place| head.replace_range(place, &blocks.len().to_string()));
        let has_gaps = extents.array_windows().any(|[a, b]| text[a.end..b.start].contains("\n\n"))
            || format.body().last().is_some_and(Reading::is_open_ended)
            || blocks.iter().any(|block| block.title.is_some());
        let texts = Vec::from_iter(blocks.iter().map(|it| format!("{}{}{}", it.before, it.body, it.after)));
        head + &texts.join(if has_gaps { "\n\n" } else { "\n" }) + &text[whole.end..]
    }

    fn checked(&self, text: String, blocks: &[Block]) -> Result<String> {
        let input = &Source::decode("", text.into());
        let levels = unless_fatal(Pack::with_grids(Subject { input, ..self.subject }))?.map(|pack| pack.levels);
        let is_same = |(level, block): (&Level, &Block)| {
            let symbols = level.grid.as_ref().map(|grid| grid.symbols()).unwrap_or_default();
            unpadded(&symbols).eq(unpadded(&block.symbols)) && (block.title.is_none() || level.title == block.title)
        };
        match levels.filter(|levels| levels.len() == blocks.len() && levels.iter().zip(blocks).all(is_same)) {
            Some(_) => Ok(input.text.clone()),
            None => Err(unable("with that change, the input would not be read as it is meant")),
        }
    }

    /// Where the int field that an expression names was last written before an offset.
    fn place_of(&self, expr: &Expr, before: usize) -> Option<Range<usize>> {
        let declared =
            self.subject.program.format.readings().into_iter().find_map(|reading| match (reading, &expr.kind) {
                (Reading::Field(Field { store: Store::Global(own), span, .. }), ExprKind::Global(id)) if own == id => {
                    Some(*span)
                }
                _ => None,
            })?;
        let (_, start) = *self.pack.readings.iter().rfind(|(own, at)| *own == declared && *at < before)?;
        let rest = &self.subject.input.text[start..];
        Some(start..start + rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len())
    }

    /// What says how many rows and columns a level's grid has. It is empty for a grid without sizes.
    fn sizes_of(&self, level: &Level) -> &[Expr] {
        let is_own = |reading: &&Reading| reading.declaration() == level.grid.as_ref().map(|grid| grid.declared);
        match self.subject.program.format.readings().into_iter().find(is_own) {
            Some(Reading::Grid { sizes, .. } | Reading::Field(Field { kind: FieldKind::Grid(sizes), .. })) => sizes,
            _ => &[],
        }
    }

    /// A board that must be square follows the side that has been changed.
    fn allowed_sides(&self, level: &Level, [rows, cols]: [usize; 2]) -> Result<[usize; 2]> {
        let is_square = matches!(self.sizes_of(level), [a, b] if a.kind == b.kind);
        let side = if level.grid.as_ref().is_some_and(|grid| grid.rows.len() == rows) { cols } else { rows };
        let sides = if is_square { [side; 2] } else { [rows, cols] };
        match sides[0].checked_mul(sides[1]) {
            Some(1..=MAX_WRITTEN_CELLS) => Ok(sides),
            _ => Err(unable(&format!("a grid that is painted has from 1 to {} cells", grouped(MAX_WRITTEN_CELLS)))),
        }
    }

    /// Gives a block the level's body with another grid, and with the sizes that go with it.
    fn redraw(&self, level: &Level, block: &mut Block, mut symbols: Vec<Vec<Symbol>>) -> Result<()> {
        let text = &self.subject.input.text;
        let grid = level.grid.as_ref().filter(|grid| grid.sides[0] == 1 && !grid.rows.is_empty() && grid.area() > 0);
        let grid = grid.ok_or_else(|| unable("the level has no flat grid that is small enough to be painted"))?;
        // A row must not look blank, and one without a size must not end early.
        let blank = Symbol::Char(' ');
        if let Some(synonym) = visible_synonym(&self.subject.program.legend, blank) {
            let is_narrower = symbols.iter().all(|row| row.last() == Some(&blank));
            for row in symbols.iter_mut().filter(|row| is_narrower || row.iter().all(|&it| it == blank)) {
                row.iter_mut().filter(|it| **it == blank).for_each(|it| *it = synonym);
            }
        }
        let (place, rows) = text::redrawn(text, grid, &symbols);
        let mut changes = vec![(place.start..place.end.min(level.body.end), rows)];
        for ((size, old), new) in
            self.sizes_of(level).iter().zip(&grid.sides[1..]).zip([symbols.len(), symbols[0].len()])
        {
            match self.place_of(size, place.start).filter(|it| it.start >= level.body.start) {
                Some(place) => changes.push((place, new.to_string())),
                None if *old as usize == new => {}
                None => return Err(unable("the level does not state its size in fields of its own")),
            }
        }
        changes.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
        changes.dedup();
        for (place, new) in changes {
            block.body.replace_range(place.start - level.body.start..place.end - level.body.start, &new);
        }
        block.symbols = symbols;
        Ok(())
    }

    fn rename(&self, block: &mut Block, title: &str) -> Result<()> {
        if !self.takes_titles() {
            let error = Diagnostic::new(Code::Usage, "an input of this puzzle has no place for a title");
            return Err(error.hint("add `comments \";\"` to the `input` block").into());
        }
        let old = std::mem::replace(&mut block.title, (!title.is_empty()).then(|| title.to_owned()));
        if old == block.title {
            return Ok(());
        }
        let sign = self.subject.program.format.comments.first().map_or(String::new(), |sign| format!("{sign} "));
        let is_plain = !sign.is_empty()
            && !self.pack.titles_follow
            && title.starts_with(char::is_alphanumeric)
            && !title.contains(':');
        let line = block.title.as_ref().map(|title| format!("{sign}{}{title}", if is_plain { "" } else { "Title: " }));
        let notes = if self.pack.titles_follow { &mut block.after } else { &mut block.before };
        let mut lines = Vec::from_iter(notes.split('\n').map(str::to_owned));
        match old.and_then(|old| lines.iter().rposition(|line| line.trim_end_matches([' ', '\'', '"']).ends_with(&old)))
        {
            Some(at) => drop(lines.splice(at..=at, line)),
            None => {
                drop(lines.splice(usize::from(self.pack.titles_follow)..usize::from(self.pack.titles_follow), line))
            }
        }
        *notes = lines.join("\n");
        Ok(())
    }
}
