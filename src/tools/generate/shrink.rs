//! Cuts an input down for as long as some test still says yes to it.
//!
//! Each change is made to the data and not to the text, and then bound and mended, so that sizes, limits and plain
//! promises stay right. Whether the rest do is for the test to say.

use hashbrown::HashSet;

use super::Generator;
use super::draft::{Draft, Item, Part};
use super::edits::Edit;
use super::layout::Writer;
use crate::base::diagnostic::Source;
use crate::base::random::Rng;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::Reading;
use crate::data::board::Symbol;
use crate::runtime::input::Reader;

#[derive(Clone, Default)]
pub(super) struct Whole {
    pub header: Part,
    pub cases: Vec<Part>,
}

/// Less is plainer: the length of the text, and then how far its symbols and numbers are from the plainest.
type Weight = (usize, u128);

impl Whole {
    /// Calls `visit` on each item, with the number of its case; 0 for the header.
    pub fn for_each<'g>(&mut self, generator: &Generator<'g>, visit: &mut dyn FnMut(usize, &'g Reading, &mut Item)) {
        let format = &generator.program.format;
        self.header.for_each(&format.header, &mut |reading, item| visit(0, reading, item));
        for (number, case) in (1..).zip(&mut self.cases) {
            case.for_each(format.body(), &mut |reading, item| visit(number, reading, item));
        }
    }
}

impl<'g> Generator<'g> {
    /// `keeps` is shown ever plainer inputs, and says whether to go on from each; `None` to stop.
    pub fn shrink(&self, input: &str, keeps: &mut dyn FnMut(&str) -> Result<Option<bool>>) -> Result<()> {
        let Some(mut best) = unless_fatal(self.read_whole(input))? else { return Ok(()) };
        let mut weight = (input.len(), self.oddness(&mut best));
        let (mut tried, mut has_gained) = (HashSet::<String>::from([input.to_owned()]), true);
        while std::mem::take(&mut has_gained) {
            // The list is made anew after each gain, and gone on with from the same place.
            let (mut edits, mut next) = (self.edits(&mut best), 0);
            while let Some(edit) = edits.get(next) {
                next += 1;
                let Some((mut whole, text)) = unless_fatal(self.edited(&best, edit))?.flatten() else { continue };
                let own: Weight = (text.len(), self.oddness(&mut whole));
                if own >= weight || !tried.insert(text.clone()) {
                    continue;
                }
                match keeps(&text)? {
                    None => return Ok(()),
                    Some(false) => {}
                    Some(true) => {
                        next = if own.0 < weight.0 && edit.is_cut() { 0 } else { next - 1 };
                        (best, weight, has_gained) = (whole, own, true);
                        edits = self.edits(&mut best);
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_whole(&self, input: &str) -> Result<Whole> {
        let (source, format, mut whole) =
            (Source::decode("input", input.into()), &self.program.format, Whole::default());
        let mut reader = Reader::new(self.program, &source, self.planner, self.monitor);
        while let Some(case) = reader.next_case()? {
            whole.header = Part::of(&self.program.legend, &format.header, &case);
            whole.cases.push(Part::of(&self.program.legend, format.body(), &case));
        }
        Ok(whole)
    }

    /// The input after an edit, and its text.
    fn edited(&self, before: &Whole, edit: &Edit) -> Result<Option<(Whole, String)>> {
        let mut whole = before.clone();
        let cut = edit.apply(self, &mut whole);
        if let Some(count) = self.announced_cases(&self.bind_header(&mut whole.header.clone(), cut)?)? {
            let Some(surplus) = whole.cases.len().checked_sub(count as usize) else { return Ok(None) };
            let first = cut.records.min(count as usize);
            whole.cases.drain(first..first + surplus);
        }
        for (number, case) in (1..).zip(&mut whole.cases) {
            let mut draft = Draft { header: std::mem::take(&mut whole.header), case: std::mem::take(case) };
            let facts = self.bind(&mut draft, number, None, cut)?;
            self.mend(&mut draft, facts, &mut Rng::with_seed((cut.sides[1] ^ cut.sides[2]) as u64), true)?;
            (whole.header, *case) = (draft.header, draft.case);
        }
        let text = self.text_of(&whole)?;
        Ok((!whole.cases.is_empty()).then_some((whole, text)))
    }

    pub(super) fn text_of(&self, whole: &Whole) -> Result<String> {
        let (mut writer, format) = (Writer::new(self), &self.program.format);
        writer.part(&format.header, &whole.header);
        whole.cases.iter().for_each(|case| writer.part(format.body(), case));
        writer.finish(&whole.header)
    }

    fn oddness(&self, whole: &mut Whole) -> u128 {
        let (mut sum, plainest): (u128, Vec<Symbol>) = (0, self.stock.plainest().collect());
        let legend = &self.program.legend;
        let of_symbol = |symbol: Symbol| {
            let rank = plainest.iter().position(|&it| legend.share_a_line(it, symbol)).unwrap_or(0);
            let within = legend
                .value_of(symbol)
                .abs_diff(plainest.get(rank).map_or(0, |it| legend.value_of(*it)))
                .max(u64::from(!plainest.contains(&symbol)));
            ((rank.min(2) as u128) << 64) + u128::from(within)
        };
        whole.for_each(self, &mut |_, _, item| {
            sum += match item {
                Item::Int(int) => int.unsigned_abs().into(),
                Item::Cell([row, col]) => (row.unsigned_abs() + col.unsigned_abs()).into(),
                Item::Text(text) => text.chars().map(u128::from).sum(),
                Item::Grid(sketch) | Item::Rows(sketch) => {
                    sketch.cells().map(|cell| of_symbol(sketch.symbols[cell.index()])).sum()
                }
                Item::List(_) | Item::Choice(..) | Item::Open => 0,
            };
        });
        sum
    }
}
