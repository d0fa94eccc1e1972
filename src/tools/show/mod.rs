//! The evidence for each answer, as a picture. It is found from the legend, the rules and the queries alone.

mod animation;
mod exhibit;
mod gather;
mod kinds;
mod narrator;
mod scene;
mod stops;
mod story;
mod trials;
mod wardrobe;

pub(crate) use exhibit::MAX_GOALS_MARKED;
pub(crate) use kinds::{as_cells, names_pieces};
pub(crate) use narrator::Narrator;
pub(crate) use scene::{Scene, differences};

use crate::base::diagnostic::plural;
use crate::base::stop::Result;
use crate::compile::program::Query;
use crate::solve::Stage;
use crate::tools::picture::{Panel, Picture, Sheet};
use gather::Gatherer;

/// The rest of a long answer is for `solve` to print.
const MAX_ANSWER_BYTES: usize = 400;

/// Draws one query, or all. After an error, the picture has what was worked out before it.
///
/// `known` has what the first of those queries print, which saves the searches that only their answers need.
pub(crate) fn show(stage: &mut Stage, only: Option<usize>, known: &[&str]) -> Result<(Picture, Result<()>)> {
    let (program, sheet) = (stage.evaluator.program, Sheet::new(stage.evaluator.context.grid.board.clone())?);
    let mut title = stage.sources.puzzle.map_or("", |it| &it.name).rsplit(['/', '\\']).take(1).collect::<String>();
    title = program.appearance.title.clone().unwrap_or(title);
    title.extend(program.format.cases.is_some().then(|| format!(", {}", stage.case_name)));
    let mut picture = Picture { title, panels: Vec::new() };
    let mut wanted = program.queries.iter().enumerate().filter(|(index, _)| only.is_none_or(|only| only == *index));
    let mut known = known.iter();
    let result = wanted.try_for_each(|(index, query)| {
        let name = match &query.name {
            Some(name) => name.clone(),
            None if program.queries.len() == 1 => "answer".to_owned(),
            None => format!("answer {}", index + 1),
        };
        let answer = match known.next() {
            Some(text) => abridged(text.trim_end(), text.lines().count(), text.is_empty()),
            None => answer(stage, query)?,
        };
        let answer = format!("{name} = {answer}");
        let (panels, result) = Gatherer::panels_of(stage, sheet.clone(), &query.value);
        picture.add(answer, panels.into_iter().map(Panel::cropped).collect::<Result<_>>()?);
        result
    });
    Ok((picture, result))
}

fn answer(stage: &mut Stage, query: &Query) -> Result<String> {
    let (value, board) = (stage.evaluator.eval(&query.value, &stage.scope)?, &stage.evaluator.context.grid.board);
    let value = value.named(&query.written_ty.naming());
    let mut text = String::new();
    let items =
        if value.is_collection() { value.items().take(MAX_ANSWER_BYTES).collect() } else { vec![value.clone()] };
    for (index, item) in items.iter().enumerate() {
        text += if index > 0 { "\n" } else { "" };
        item.write_inline(&mut text, board, &mut |bytes| stage.evaluator.context.meter.spend(1 + bytes))?;
    }
    let lines = if value.is_collection() { value.len() as usize } else { text.lines().count() };
    Ok(abridged(&text, lines, value.is_collection() && lines == 0))
}

fn abridged(text: &str, lines: usize, is_empty_collection: bool) -> String {
    let text = text.replace('\n', ", ");
    match text.floor_char_boundary(MAX_ANSWER_BYTES) {
        _ if is_empty_collection => "(nothing)".to_owned(),
        end if end < text.len() => format!("{}… ({})", &text[..end], plural(lines, "line")),
        _ => text,
    }
}

impl Picture {
    /// Answers that have the same evidence share it.
    fn add(&mut self, answer: String, mut panels: Vec<Panel>) {
        let Some(first) = panels.first_mut() else { return };
        if let Some(last) = self.panels.last_mut() {
            first.answers.clone_from(&last.answers);
            if *first == *last {
                last.answers.push(answer);
                return self.panels.extend(panels.drain(1..));
            }
        }
        first.answers = vec![answer];
        self.panels.append(&mut panels);
    }
}
