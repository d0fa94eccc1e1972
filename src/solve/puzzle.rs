//! A puzzle file, from its text to a program that is ready to run.

use crate::base::diagnostic::{Code, Diagnostic, Report, Source, SourceId, Sources, listed, nearest};
use crate::base::pool::with_deep_stack;
use crate::compile::check::check;
use crate::compile::program::Program;
use crate::compile::syntax::{self, tree};

/// A puzzle file that has been checked and found sound. Threads may share one.
///
/// ```
/// let puzzle = gridwright::Puzzle::compile("twice.puzzle", "input { n: int }\nquery 2 * n").unwrap();
/// assert!(puzzle.warnings().is_empty());
/// assert_eq!(puzzle.solve("input", "21").output, "42\n");
/// ```
#[derive(Debug)]
pub struct Puzzle {
    source: Source,
    /// The text of each amendment.
    flags: Vec<Source>,
    settings: Vec<tree::Setting>,
    pub(crate) file: tree::File,
    pub(crate) program: Program,
    warnings: Vec<Report>,
}

/// What a caller adds to a puzzle file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Amendments<'a> {
    /// Each is a `name=value` that overrides a `let`.
    pub settings: &'a [String],
    /// Each is one more `expect`.
    pub promises: &'a [String],
    /// The formula of `--maximize`.
    pub objective: Option<&'a String>,
}

impl Puzzle {
    /// Checks the text of a puzzle file. `name` stands for the file in reports.
    ///
    /// # Errors
    ///
    /// Every independent mistake in the file, in source order.
    pub fn compile(name: &str, text: impl Into<Vec<u8>>) -> Result<Self, Vec<Report>> {
        Self::amended(Source::decode(name, text.into()), Amendments::default())
    }

    /// As [`Self::compile`], with settings that override top-level `let`s, each as `--set` takes it. Reports name a
    /// setting's text `--set`.
    ///
    /// ```
    /// let text = "let factor = 2\ninput { n: int }\nquery factor * n";
    /// let puzzle = gridwright::Puzzle::compile_with("times.puzzle", text, &["factor = 3"]).unwrap();
    /// assert_eq!(puzzle.solve("input", "5").output, "15\n");
    /// ```
    ///
    /// # Errors
    ///
    /// Every independent mistake in the file and in the settings.
    pub fn compile_with(name: &str, text: impl Into<Vec<u8>>, settings: &[&str]) -> Result<Self, Vec<Report>> {
        let settings: Vec<String> = settings.iter().map(|&setting| setting.to_owned()).collect();
        Self::amended(Source::decode(name, text.into()), Amendments { settings: &settings, ..Amendments::default() })
    }

    /// What runs, but surely does not mean what it says.
    pub fn warnings(&self) -> &[Report] {
        &self.warnings
    }

    pub(crate) fn amended(source: Source, amendments: Amendments) -> Result<Self, Vec<Report>> {
        with_deep_stack(|| {
            let (mut file, mut diagnostics) = syntax::parse_file(&source);
            let (mut flags, mut settings) = (Vec::new(), Vec::new());
            let mut flag = |name: &str, text: &String| {
                flags.push(Source::decode(name, text.clone().into()));
                (flags[flags.len() - 1].clone(), SourceId::Flag(flags.len() as u32 - 1))
            };
            for (source, id) in amendments.settings.iter().map(|text| flag("--set", text)) {
                syntax::parse_setting(&source, id).map_or_else(|it| diagnostics.extend(it), |it| settings.push(it));
            }
            for (source, id) in amendments.promises.iter().map(|text| flag("--where", text)) {
                match syntax::parse_condition(&source, id) {
                    Ok(promise) => file.iter_mut().zip([promise]).for_each(|(file, it)| file.expects.push(it)),
                    Err(errors) => diagnostics.extend(errors),
                }
            }
            if let Some((source, id)) = amendments.objective.map(|text| flag("--maximize", text)) {
                match syntax::parse_condition(&source, id) {
                    Ok(objective) => file.iter_mut().zip([objective]).for_each(|(file, it)| file.objective = Some(it)),
                    Err(errors) => diagnostics.extend(errors),
                }
            }
            let program = file.as_ref().map(|file| {
                let (program, found) = check(file, &settings.iter().collect::<Vec<_>>());
                diagnostics.extend(found);
                program
            });
            let reports = reports(diagnostics, Sources { puzzle: Some(&source), flags: &flags, input: None });
            match file.zip(program).filter(|_| !reports.iter().any(Report::is_error)) {
                Some((file, program)) => Ok(Self { source, flags, settings, file, program, warnings: reports }),
                None => Err(reports),
            }
        })
    }

    /// The program with a test's own settings, which count for more than any `--set`.
    pub(crate) fn program_for(&self, test: &tree::Test) -> Result<Program, Vec<Report>> {
        if test.settings.is_empty() {
            return Ok(self.program.clone());
        }
        let (program, mut diagnostics) =
            check(&self.file, &self.settings.iter().chain(&test.settings).collect::<Vec<_>>());
        diagnostics.retain(|diagnostic| diagnostic.is_error);
        if diagnostics.is_empty() { Ok(program) } else { Err(reports(diagnostics, self.sources(None))) }
    }

    /// The program of another text, with the same settings. `None` if it has a mistake.
    pub(crate) fn program_of(&self, text: String) -> Option<Program> {
        let settings: Vec<String> = self.flags[..self.settings.len()].iter().map(|flag| flag.text.clone()).collect();
        let amendments = Amendments { settings: &settings, ..Amendments::default() };
        Self::amended(Source::decode("", text.into()), amendments).ok().map(|puzzle| puzzle.program)
    }

    /// The name and the input of each test that another program could run: it cannot know a test's own settings.
    pub(crate) fn examples(&self) -> impl Iterator<Item = (&str, String)> {
        let tests = self.file.tests.iter().filter(|test| test.input.is_some() && test.settings.is_empty());
        tests.map(|test| (test.name.text.as_str(), test.input_source().text.trim_end_matches('\n').to_owned() + "\n"))
    }

    /// The first test that has an input.
    pub(crate) fn first_example(&self) -> Option<&tree::Test> {
        self.file.tests.iter().find(|test| test.input.is_some())
    }

    /// The place of a query in the file.
    pub(crate) fn query_named(&self, wanted: Option<&str>) -> Result<Option<usize>, Diagnostic> {
        let Some(wanted) = wanted else { return Ok(None) };
        let queries = &self.program.queries;
        queries.iter().position(|query| query.name.as_deref() == Some(wanted)).map(Some).ok_or_else(|| {
            let names = || queries.iter().filter_map(|query| query.name.as_deref());
            let hint = match names().next() {
                Some(_) => format!("the named queries are {}", listed(names().map(|name| format!("`{name}`")), "and")),
                None => "give a query a name with `query name = …`".to_owned(),
            };
            Diagnostic::new(Code::Usage, format!("the puzzle has no query named `{wanted}`"))
                .hint(hint)
                .suggest(nearest(wanted, names()))
        })
    }

    pub(crate) fn sources<'s>(&'s self, input: Option<&'s Source>) -> Sources<'s> {
        Sources { puzzle: Some(&self.source), flags: &self.flags, input }
    }
}

pub(crate) fn reports(diagnostics: Vec<Diagnostic>, sources: Sources) -> Vec<Report> {
    worth_telling(diagnostics).into_iter().map(|diagnostic| Report::new(diagnostic, sources)).collect()
}

/// In source order, and once each: a rule set or a `let` with parameters may have been checked several times.
pub(crate) fn worth_telling(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    /// Placing a report takes a pass over the file.
    const MAX_REPORTS: usize = 200;
    let has_errors = diagnostics.iter().any(|diagnostic| diagnostic.is_error);
    diagnostics.retain(|diagnostic| diagnostic.is_error == has_errors);
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span(), diagnostic.code));
    diagnostics.dedup_by_key(|diagnostic| (diagnostic.span(), diagnostic.code));
    diagnostics.truncate(MAX_REPORTS);
    diagnostics
}
