//! A puzzle file, from its text to a program that is ready to run.

use crate::check::check;
use crate::crew::with_deep_stack;
use crate::diagnostic::{Diagnostic, Report, Source, SourceId, Sources};
use crate::program::Program;
use crate::syntax::{self, tree};

/// A puzzle file that has been checked and found sound.
#[derive(Debug)]
pub struct Puzzle {
    source: Source,
    /// The text of each `--set`.
    setting_sources: Vec<Source>,
    settings: Vec<tree::Setting>,
    pub(crate) file: tree::File,
    pub(crate) program: Program,
    warnings: Vec<Report>,
}

impl Puzzle {
    /// Checks the text of a puzzle file. `name` stands for the file in reports.
    ///
    /// # Errors
    ///
    /// Every independent mistake in the file, in source order.
    pub fn compile(name: &str, text: impl Into<Vec<u8>>) -> Result<Self, Vec<Report>> {
        Self::compile_with(Source::decode(name, text.into()), &[])
    }

    /// What runs, but surely does not mean what it says.
    pub fn warnings(&self) -> &[Report] {
        &self.warnings
    }

    /// Each setting is a `name=value` that overrides a `let`.
    pub(crate) fn compile_with(source: Source, settings: &[String]) -> Result<Self, Vec<Report>> {
        with_deep_stack(|| {
            let setting_sources: Vec<Source> =
                settings.iter().map(|text| Source::decode("--set", text.clone().into())).collect();
            let (file, mut diagnostics) = syntax::parse_file(&source);
            let mut settings = Vec::new();
            for (index, source) in (0..).zip(&setting_sources) {
                match syntax::parse_setting(source, SourceId::Setting(index)) {
                    Ok(setting) => settings.push(setting),
                    Err(errors) => diagnostics.extend(errors),
                }
            }
            let program = file.as_ref().map(|file| {
                let (program, found) = check(file, &settings.iter().collect::<Vec<_>>());
                diagnostics.extend(found);
                program
            });
            let reports =
                reports(diagnostics, Sources { puzzle: Some(&source), settings: &setting_sources, input: None });
            match file.zip(program).filter(|_| !reports.iter().any(Report::is_error)) {
                Some((file, program)) => {
                    Ok(Self { source, setting_sources, settings, file, program, warnings: reports })
                }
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

    /// The first test that has an input.
    pub(crate) fn first_example(&self) -> Option<&tree::Test> {
        self.file.tests.iter().find(|test| test.input.is_some())
    }

    pub(crate) fn sources<'s>(&'s self, input: Option<&'s Source>) -> Sources<'s> {
        Sources { puzzle: Some(&self.source), settings: &self.setting_sources, input }
    }
}

/// In source order, and once each: a rule set or a `let` with parameters may have been checked several times.
fn reports(mut diagnostics: Vec<Diagnostic>, sources: Sources) -> Vec<Report> {
    /// Placing a report takes a pass over the file.
    const MOST_REPORTS: usize = 200;
    let has_errors = diagnostics.iter().any(|diagnostic| diagnostic.is_error);
    diagnostics.retain(|diagnostic| diagnostic.is_error == has_errors);
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span(), diagnostic.code));
    diagnostics.dedup_by_key(|diagnostic| (diagnostic.span(), diagnostic.code));
    diagnostics.into_iter().take(MOST_REPORTS).map(|diagnostic| Report::new(diagnostic, sources)).collect()
}
