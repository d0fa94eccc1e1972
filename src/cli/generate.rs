//! `gridwright generate`.

use std::path::PathBuf;

use super::Status;
use super::console::Console;
use super::puzzle_file::Settings;
use super::watch::{Limits, Watch};
use crate::base::diagnostic::{Code, Diagnostic, Failure, Report, plural};
use crate::solve::puzzle::{Amendments, Puzzle};
use crate::tools::generate::{self, Aim, Cases, FULL_EFFORT, Generated, Generator, Size};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    recipe: Recipe,
    /// Make a pack of this many levels, if the input has `cases`
    #[arg(long, value_name = "N", conflicts_with = "from", value_parser = clap::value_parser!(i64).range(1..))]
    count: Option<i64>,
    /// Start from the levels in this file. With no other wish, their routes are made longer
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// Change each level for some seconds towards the greatest value of an int, as in --maximize moves
    #[arg(long, alias = "maximise", value_name = "FORMULA", allow_hyphen_values = true)]
    maximize: Option<String>,
    /// Take away the walls that change no answer
    #[arg(long)]
    tidy: bool,
    #[command(flatten)]
    limits: Limits,
}

/// Which inputs to make.
#[derive(clap::Args)]
pub(super) struct Recipe {
    /// The puzzle file
    file: PathBuf,
    /// The same seed gives the same input
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Cap the board's sides and the counts; `max` goes to the problem's limits. Without it, inputs are small
    #[arg(long, value_name = "N", value_parser = parse_size)]
    size: Option<Size>,
    /// Add a promise, as in --where "opened >= 3"
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    promises: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn parse_size(text: &str) -> Result<Size, String> {
    let number = text.parse().ok().filter(|&size| size > 0).map(Size::AtMost);
    number.or((text == "max").then_some(Size::Max)).ok_or_else(|| "expected a number from 1, or `max`".into())
}

impl Recipe {
    pub fn load(&self, console: &Console) -> Result<Puzzle, Failure> {
        self.settings.load(&self.file, &self.promises, console)
    }

    pub fn size(&self) -> Size {
        self.size.unwrap_or(Size::Modest)
    }
}

pub(super) fn run(Arguments { recipe, count, from, maximize, tidy, limits }: &Arguments, console: &Console) -> Status {
    let wishes = Amendments { promises: &recipe.promises, objective: maximize.as_ref(), ..Amendments::default() };
    let (puzzle, watch) =
        (recipe.settings.load_with(&recipe.file, wishes, console)?, Watch::new(console, *limits, false));
    let parent = from.as_ref().map(|path| limits.read_input(path)).transpose().map_err(|error| console.fail(error))?;
    let mut wanted = generate::Recipe::usual(recipe.seed, recipe.size(), FULL_EFFORT);
    wanted.parent = parent.as_ref().map(|parent| parent.text.as_str());
    wanted.outline.cases = count.map_or(Cases::Any, Cases::Exactly);
    if maximize.is_some() || parent.is_some() {
        wanted.aim = Aim::Designed { grows: maximize.is_some() || !tidy && recipe.promises.is_empty() };
    }
    let input = Generator::with(&puzzle, &watch, |generator| {
        let made = generator.input(wanted)?;
        if let Some(count) = count.filter(|&count| count != made.signatures.len() as i64) {
            let error = Diagnostic::new(
                Code::Usage,
                format!("an input of this puzzle cannot have {}", plural(count as usize, "level")),
            );
            return Err(error
                .hint("a pack needs `cases { … }` in the `input` block, with limits that allow so many")
                .into());
        }
        if let Some(warning) = shortfall(&made, generator).filter(|_| recipe.size() == Size::Max && parent.is_none()) {
            console.show(&Report::new(warning, Default::default()));
        }
        if *tidy { generator.tidied(&made.text) } else { Ok(made.text) }
    });
    input
        .and_then(|input| console.print(&input))
        .map_err(|error| console.fail_with(&[Report::new(error, puzzle.sources(parent.as_ref()))]))
}

/// Says how an input that was to be at the limits is not.
fn shortfall(made: &Generated, generator: &Generator) -> Option<Diagnostic> {
    let (message, hint) = match made.full_cases {
        _ if made.is_short => (
            "the input is smaller than the limits allow".into(),
            "no larger one was found that keeps the promises; try another seed",
        ),
        Some(full) => (
            format!("only {full} of the {} cases are as large as the limits allow", made.signatures.len()),
            "the rest are small, so that the whole input is not too large; `--count` asks for fewer",
        ),
        None if generator.has_open_size() => (
            "the file states no limit for some size, so it is 100 at most".into(),
            "state the limit in the `input` block or in an `expect`",
        ),
        None => return None,
    };
    Some(Diagnostic::new(Code::NotFullSize, message).hint(hint))
}
