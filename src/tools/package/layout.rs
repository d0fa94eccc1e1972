//! Where each part of a problem goes, in either version of the format.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Keys, TestSet};
use crate::base::diagnostic::SourceId;
use crate::solve::puzzle::Puzzle;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Version {
    /// For DOMjudge, Kattis and problemtools
    Legacy,
    /// For BAPCtools
    #[value(name = "2025-09")]
    Current,
}

impl Version {
    pub fn name(self) -> &'static str {
        self.pick("legacy", "2025-09")
    }

    pub fn statement_folder(self) -> &'static str {
        self.pick("problem_statement", "statement")
    }

    pub fn pick<T>(self, legacy: T, current: T) -> T {
        if self == Self::Legacy { legacy } else { current }
    }
}

pub(crate) enum Content {
    Text(Arc<str>),
    Bytes(Vec<u8>),
    Script(String),
    Yaml(Keys),
    Copy(PathBuf),
    /// A copy of the running program.
    Program,
}

pub(crate) struct Package<'p> {
    pub version: Version,
    pub puzzle: &'p Puzzle,
    /// The texts of `--set`.
    pub settings: &'p [String],
    pub tests: &'p TestSet,
    /// For a file without a title of its own.
    pub stem: &'p str,
    /// That of the package which is being updated.
    pub uuid: Option<&'p str>,
    pub time_limit_seconds: f64,
    pub memory_bytes: u64,
    pub tolerance: f64,
}

impl Package<'_> {
    /// The tests, the validators and the settings, each under its path.
    pub fn files(&self) -> BTreeMap<String, Content> {
        let mut files = BTreeMap::from_iter(self.validators());
        files.extend(self.metadata().into_iter().map(|(path, keys)| (path, Content::Yaml(keys))));
        if self.version == Version::Legacy {
            let settings = format!("timelimit = '{}'\n", self.time_limit_seconds);
            files.insert("domjudge-problem.ini".into(), Content::Text(settings.into()));
        }
        for (path, test) in self.tests.all() {
            files.insert(format!("data/{path}.in"), Content::Text(test.input.clone()));
            files.insert(format!("data/{path}.ans"), Content::Text(test.answers.cases.concat().into()));
            let (ending, description) = match self.version {
                _ if test.description.is_empty() => continue,
                Version::Legacy => ("desc", Content::Text(format!("{}\n", test.description).into())),
                Version::Current => {
                    ("yaml", Content::Yaml(Keys::default().with_text("description", &test.description)))
                }
            };
            files.insert(format!("data/{path}.{ending}"), description);
        }
        files
    }

    pub(super) fn has_checker(&self) -> bool {
        !self.puzzle.program.accepts.is_empty()
    }

    pub(super) fn source(&self) -> &str {
        self.puzzle.sources(None).get(SourceId::Puzzle).map_or("", |source| &source.text)
    }

    /// The title, and what follows it after a colon in the first line's comment.
    pub(super) fn heading(&self) -> (&str, &str) {
        let comment = self.source().lines().next().and_then(|line| line.strip_prefix("//")).unwrap_or("");
        let (title, summary) = comment.split_once(':').unwrap_or(("", comment));
        let title = self.puzzle.program.appearance.title.as_deref().or(title.split('(').next()).unwrap_or("").trim();
        (if title.is_empty() { self.stem } else { title }, summary.trim())
    }
}
