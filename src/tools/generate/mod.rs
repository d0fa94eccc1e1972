//! Random inputs that keep a problem's limits and promises, and smaller versions of a given input.
//!
//! An input is drawn in some style (`sampler`), built to the promises whose form says how (`mend`), and then changed a
//! little at a time until it keeps the rest (`repair`), and then to make it harder (`deepen`).
//! Effort is counted in units of work and not in time, so a seed gives the same bytes on any machine.

mod bind;
mod chain;
mod deepen;
mod distinct;
mod draft;
mod edits;
mod examples;
mod extents;
mod facts;
mod figure;
mod json;
mod layout;
mod mend;
mod mutant;
mod mutate;
mod promises;
mod recipe;
mod records;
mod repair;
mod sampler;
mod shrink;
mod sketch;
mod slope;
mod stock;
mod terrain;
mod tidy;
mod ties;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use deepen::{Depth, KILLED, Signature};
pub use extents::Size;
pub(crate) use mutant::Mutant;
pub(crate) use recipe::{Aim, Cases, Look, Outline, Rarity, Recipe, Sides};

use crate::base::diagnostic::{Code, Diagnostic, Source, SourceId};
use crate::base::meter::Monitor;
use crate::base::random::Rng;
use crate::base::stop::Result;
use crate::compile::program::{Expr, Program};
use crate::compile::rewrite::rewrite;
use crate::runtime::input::Reader;
use crate::search::plan::Planner;
use crate::solve::puzzle::Puzzle;
use deepen::{Appraisal, Objective};
use draft::{Draft, Part};
use examples::Examples;
use extents::Extents;
use figure::Figure;
use layout::Writer;
use repair::{Attempt, Order};
use sampler::Sampler;
use stock::ValuePool;
use ties::Arrivals;

/// The work that one case may take, beyond what its size needs: a few seconds, and a tenth of that.
pub(crate) const FULL_EFFORT: u64 = 150_000_000;
pub(crate) const SLIGHT_EFFORT: u64 = FULL_EFFORT / 10;
/// Once the cases of an input have this many cells and records, the rest are small. Problems mostly limit that sum, and say so in
/// words that the file may have left out.
const MAX_BULK: usize = 1_500_000;

pub(crate) struct Generator<'g> {
    program: &'g Program,
    planner: &'g Planner<'g>,
    monitor: &'g dyn Monitor,
    /// The `expect`s, parted at each `and`.
    promises: Vec<&'g Expr>,
    route_searches: Vec<&'g Expr>,
    arrivals: Arrivals,
    extents: Arc<Extents>,
    stock: Arc<ValuePool>,
    examples: Arc<Examples>,
    /// What boards are drawn as, if ordinary ones would not do.
    figures: Vec<Figure>,
    /// All the work so far.
    spent: AtomicU64,
}

#[derive(Default)]
pub(crate) struct Generated {
    pub text: String,
    /// How near its first case comes to the aim.
    pub depth: Depth,
    /// For each case.
    pub signatures: Vec<Signature>,
    /// The most rows and the most columns of a case.
    pub sides: [u32; 2],
    /// Whether some size is below the limit that it was to be at, since no case was found there.
    pub is_short: bool,
    /// How many cases are at the limits, if the rest are small so that the whole is not too large.
    pub full_cases: Option<i64>,
    /// What making it took, in units of the meter.
    pub work: u64,
}

impl Generated {
    fn note(&mut self, attempt: &Attempt, appraisal: Appraisal) {
        if self.signatures.is_empty() {
            self.depth = appraisal.depth;
        }
        self.signatures.push(appraisal.signature);
        self.is_short |= attempt.is_short;
        self.sides = [0, 1].map(|axis| self.sides[axis].max(attempt.facts.grid.board.sides[1 + axis]));
    }
}

impl Generator<'_> {
    pub fn with<T>(puzzle: &Puzzle, monitor: &dyn Monitor, work: impl FnOnce(&Generator) -> Result<T>) -> Result<T> {
        let program = &rewrite(&puzzle.program);
        let (planner, promises) = (&Planner::new(program), promises::parts(program));
        let (route_searches, arrivals) = (deepen::route_searches(program), Arrivals::default());
        let (extents, stock, examples, figures, spent) = Default::default();
        let mut generator = Generator {
            program,
            planner,
            monitor,
            promises,
            route_searches,
            arrivals,
            extents,
            stock,
            examples,
            figures,
            spent,
        };
        generator.extents = Extents::of(&generator)?.into();
        generator.stock = ValuePool::of(&generator)?.into();
        generator.examples = Examples::of(&generator, &puzzle.file.tests).into();
        generator.figures = generator.suitable_figures()?;
        work(&generator)
    }

    /// Does some work with a generator that has learnt nothing so far, so that what it makes depends on no other thread.
    pub fn afresh<T>(&self, monitor: &dyn Monitor, work: impl FnOnce(&Generator) -> T) -> T {
        let planner = Planner::new(self.program);
        work(&Generator { arrivals: Arrivals::of(self.program), ..self.fork(self.program, &planner, monitor) })
    }

    fn fork<'f>(&'f self, program: &'f Program, planner: &'f Planner<'f>, monitor: &'f dyn Monitor) -> Generator<'f> {
        Generator {
            program,
            planner,
            monitor,
            promises: promises::parts(program),
            route_searches: deepen::route_searches(program),
            arrivals: Arrivals::default(),
            extents: self.extents.clone(),
            stock: self.stock.clone(),
            examples: self.examples.clone(),
            figures: self.figures.clone(),
            spent: AtomicU64::new(0),
        }
    }

    fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    /// Whether the file leaves some size without a limit.
    pub fn has_open_size(&self) -> bool {
        self.extents.has_open_size
    }

    pub fn input(&self, recipe: Recipe) -> Result<Generated> {
        let Aim::Kill(mutant) = recipe.aim else { return self.readable_input(recipe, Objective::of(recipe.aim)) };
        let planner = Planner::new(&mutant.program);
        let rival = self.fork(&mutant.program, &planner, self.monitor);
        let measure = |facts: &_| {
            let measures = rival.measure(&mutant.translated(facts));
            self.spend(rival.spent.swap(0, Relaxed)).and(measures)
        };
        self.readable_input(recipe, Objective::Differ(&measure))
    }

    fn readable_input(&self, recipe: Recipe, objective: Objective) -> Result<Generated> {
        const ATTEMPTS: usize = 8;
        // Seeds that are near one another would start alike.
        let mut rng = Rng::with_seed(Rng::with_seed(recipe.seed).u64(..));
        let mut attempts = 1..ATTEMPTS;
        loop {
            let (Recipe { size, outline, look, effort, .. }, header) = (recipe, &Part::default());
            let shuffle = if rng.bool() { 0 } else { rng.u64(1..) };
            let order = Order { header, number: 1, size, outline, look, objective, effort, shuffle };
            let (mut generated, cases) = match recipe.parent {
                Some(parent) => self.vary(&mut rng, parent, order)?,
                None => self.write(&mut rng, order)?,
            };
            match self.read_back(std::mem::take(&mut generated.text), cases) {
                Ok(text) => return Ok(Generated { text, work: self.spent(), ..generated }),
                Err(error) if error.is_fatal() => return Err(error),
                Err(error) if attempts.next().is_none() => {
                    return Err(cannot_generate("an input that can be read", &error.into_report()).into());
                }
                Err(_) => {}
            }
        }
    }

    /// Gives the number of cases too. Each is written as soon as it is made, since a large one takes much memory.
    fn write(&self, rng: &mut Rng, mut order: Order) -> Result<(Generated, i64)> {
        let (mut writer, mut header, mut generated) = (Writer::new(self), Part::default(), Generated::default());
        let (mut number, mut count, mut bulk) = (0, 1, 0);
        while number < count {
            if bulk > MAX_BULK && order.size == Size::Max {
                (order.size, order.objective) = (Size::Modest, Objective::Nothing);
                generated.full_cases = Some(number);
            }
            number += 1;
            let (attempt, appraisal) = match self.case(rng, Order { header: &header, number, ..order }) {
                // Where the input does not announce its cases, those so far will do.
                Err(error)
                    if error.has_code(Code::CannotGenerate)
                        && number > 1
                        && !matches!(order.outline.cases, Cases::Exactly(_))
                        && matches!(self.program.format.cases, Some((None, ..))) =>
                {
                    count = number - 1;
                    break;
                }
                case => case?,
            };
            generated.note(&attempt, appraisal);
            bulk += attempt.facts.bulk();
            if number == 1 {
                count = self.announced_cases(&attempt.facts)?.unwrap_or_else(|| self.extents.open_cases(rng, order));
                writer.part(&self.program.format.header, &attempt.draft.header);
                header = attempt.draft.header;
            }
            if number <= count {
                writer.part(self.program.format.body(), &attempt.draft.case);
            }
        }
        Ok((Generated { text: writer.finish(&header)?, ..generated }, count))
    }

    /// Changes each case of an input towards the objective.
    fn vary(&self, rng: &mut Rng, parent: &str, order: Order) -> Result<(Generated, i64)> {
        let (mut whole, mut generated) = (self.read_whole(parent)?, Generated::default());
        for (number, case) in (1..).zip(&mut whole.cases) {
            let draft = Draft { header: whole.header.clone(), case: std::mem::take(case) };
            let order = Order { number, ..order };
            let mut sampler = Sampler::new(rng, order, 0, 0);
            let (attempt, appraisal) = self.varied(draft, order, &mut sampler)?;
            generated.note(&attempt, appraisal);
            (whole.header, *case) = (attempt.draft.header, attempt.draft.case);
        }
        Ok((Generated { text: self.text_of(&whole)?, ..generated }, whole.cases.len() as i64))
    }

    /// An input that can be read, in the layout of the file's tests. `None` if it has no case.
    pub fn laid_out(&self, input: &str) -> Result<Option<String>> {
        let whole = self.read_whole(input)?;
        (!whole.cases.is_empty()).then(|| self.text_of(&whole)).transpose()
    }

    /// Some layouts cannot hold some values: a word that looks like a comment, or a row of nothing but spaces.
    fn read_back(&self, text: String, cases: i64) -> Result<String> {
        let source = Source::decode("the generated input", text.into());
        let (mut reader, mut found, mut warnings) =
            (Reader::new(self.program, &source, self.planner, self.monitor), 0, Vec::new());
        while let Some(mut case) = reader.next_case()? {
            found += 1;
            warnings.append(&mut case.warnings);
        }
        warnings.extend(reader.finish()?);
        warnings
            .extend((found != cases).then(|| Diagnostic::new(Code::CannotGenerate, "its cases run into one another")));
        warnings.into_iter().next().map_or(Ok(source.text), |warning| Err(warning.into()))
    }
}

/// `wanted` completes "cannot generate". `cause` is what was wrong with the attempts, and may point into their text.
fn cannot_generate(wanted: &str, cause: &Diagnostic) -> Diagnostic {
    let error = Diagnostic::new(Code::CannotGenerate, format!("cannot generate {wanted}: {}", cause.message));
    let in_puzzle = cause.labels.iter().filter(|label| label.span.source != SourceId::Input);
    in_puzzle.fold(error, |error, label| error.label(label.span, &label.text))
}
