//! Takes away the walls of a level that change no answer.

use super::draft::{Draft, Part};
use super::repair::Order;
use super::sampler::Sampler;
use super::{FULL_EFFORT, Generator, Look, Objective, Outline, Size};
use crate::base::random::Rng;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{GlobalId, Reads};
use crate::data::board::Symbol;

impl Generator<'_> {
    /// Tries each wall off the rim of each case in turn. One stays if the answers or the objective would differ without it,
    /// or if a promise would be broken.
    pub fn tidied(&self, input: &str) -> Result<String> {
        let (mut whole, mut rng) = (self.read_whole(input)?, Rng::with_seed(0));
        let (header, outline) = (&Part::default(), Outline::default());
        for (number, case) in (1..).zip(&mut whole.cases) {
            let (size, look, objective) = (Size::Modest, Look::Varied, Objective::Nothing);
            let order = Order { header, number, size, outline, look, objective, effort: FULL_EFFORT, shuffle: 0 };
            let mut sampler = Sampler::new(&mut rng, order, 0, 0);
            let mut draft = Draft { header: whole.header.clone(), case: std::mem::take(case) };
            // `None` where a promise is broken, and also where it could be kept only by changing the level.
            let mut outcome = |draft: &mut Draft| {
                let mut attempt = self.assess(draft.clone(), number, &mut sampler)?;
                let is_same = attempt.draft.sketch().map(|it| &it.symbols) == draft.sketch().map(|it| &it.symbols);
                let measures = (is_same && attempt.score == 0).then(|| self.measure(&attempt.facts)).transpose()?;
                Result::Ok(measures.map(|it| (it.answers, it.objective)))
            };
            let (wanted, first) = (outcome(&mut draft)?, draft.sketch().cloned());
            if let Some((sketch, ground)) =
                first.and_then(|it| self.ground_among(&it.symbols).map(|ground| (it, ground)))
            {
                let rim = sketch.board.border();
                for cell in
                    sketch.cells().filter(|cell| !rim.contains(&cell.0) && self.is_wall(sketch.symbols[cell.index()]))
                {
                    let mut trial = draft.clone();
                    trial.sketch().into_iter().for_each(|it| it.symbols[cell.index()] = ground);
                    if wanted.is_some() && unless_fatal(outcome(&mut trial))?.flatten() == wanted {
                        draft = trial;
                    }
                }
            }
            (whole.header, *case) = (draft.header, draft.case);
        }
        self.read_back(self.text_of(&whole)?, whole.cases.len() as i64)
    }

    fn things_of(&self, symbol: Symbol) -> Vec<GlobalId> {
        let legend = &self.program.legend;
        legend.things_of(symbol).iter().map(|(thing, _)| legend.things[*thing].global).collect()
    }

    /// Whether the symbol has a thing that never changes, and that some rules keep a walker out of.
    fn is_wall(&self, symbol: Symbol) -> bool {
        let things = self.things_of(symbol);
        self.program.rule_sets.iter().any(|rules| {
            let mut barred = rules.barred_layers().into_iter().filter_map(|layer| layer.named_global());
            barred.any(|wall| things.contains(&wall) && rules.layers().all(|(_, changing)| changing != wall))
        })
    }

    /// A symbol whose things no query reads. It is the commonest on the board, or else the first of the legend.
    fn ground_among(&self, symbols: &[Symbol]) -> Option<Symbol> {
        let mut reads = Reads::default();
        self.program.queries.iter().for_each(|query| reads.add(&self.program.reads(&query.value)));
        let firsts = self.program.legend.lines.iter().flat_map(|line| &line.symbols).map(|range| range.first);
        let plain = firsts.filter(|&symbol| self.things_of(symbol).iter().all(|&thing| !reads.global(thing)));
        plain
            .filter(|_| !symbols.is_empty())
            .min_by_key(|symbol| std::cmp::Reverse(symbols.iter().filter(|it| *it == symbol).count()))
    }
}
