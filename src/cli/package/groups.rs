//! The groups of secret tests that the flags ask for, with their limits and their scores.

use super::Job;
use crate::Puzzle;
use crate::base::diagnostic::{Code, Diagnostic, Failure, Source};
use crate::base::stop::{Result, unless_fatal};
use crate::cli::Status;
use crate::cli::generate::parse_size;
use crate::compile::program::{Field, FieldKind, Format, Reading, Store};
use crate::tools::generate::Size;
use crate::tools::package::{Group, Test, TestSet, Version};
use crate::tools::validate::check_values;

const MAX_TESTS_IN_A_GROUP: usize = 1000;
/// The group for the usual tests, where they need one and each other group has limits.
const REST: &str = "rest";
/// That group gets the points that the others leave of these.
const USUAL_FULL_SCORE: u32 = 100;

#[derive(clap::Args)]
pub(super) struct Groups {
    /// Add a group of secret tests, as in --group small:5:8 or --group "hard:3:max:steps >= 100"
    #[arg(long = "group", value_name = "NAME:COUNT:SIZE[:CONDITION]", value_parser = parse_group)]
    wishes: Vec<Wish>,
    /// Give points for passing a group, as in --score small=30
    #[arg(long = "score", value_name = "NAME=POINTS", value_parser = parse_score)]
    scores: Vec<(String, u32)>,
}

#[derive(Clone)]
struct Wish {
    name: String,
    count: usize,
    size: Size,
    condition: Option<String>,
}

fn parse_group(text: &str) -> std::result::Result<Wish, String> {
    let [name, count, size, ref condition @ ..] = text.splitn(4, ':').collect::<Vec<_>>()[..] else {
        return Err("expected a name, a count and a size, such as `small:5:8`".into());
    };
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !super::is_allowed_name(name) || name.contains('.') {
        return Err(
            "a group's name starts with a small letter, and has letters and digits, with `-` or `_` between them"
                .into(),
        );
    }
    let count = count.parse().ok().filter(|count| (1..=MAX_TESTS_IN_A_GROUP).contains(count));
    let count = count.ok_or(format!("a group has 1 to {MAX_TESTS_IN_A_GROUP} tests"))?;
    Ok(Wish { name: name.into(), count, size: parse_size(size)?, condition: condition.first().map(|&it| it.into()) })
}

fn parse_score(text: &str) -> std::result::Result<(String, u32), String> {
    let score = text.split_once('=').and_then(|(name, points)| Some((name.into(), points.parse::<u16>().ok()?.into())));
    score.ok_or_else(|| "expected a group's name and a whole number of points, such as `small=30`".into())
}

impl Groups {
    /// The group that takes the usual tests. They need one where there are scores, or where the format allows no test beside a group.
    fn common(&self, version: Version) -> Option<&str> {
        let is_needed = !self.scores.is_empty() || version == Version::Current && !self.wishes.is_empty();
        let unlimited = self.wishes.iter().find(|wish| wish.size == Size::Max && wish.condition.is_none());
        is_needed.then(|| unlimited.map_or(REST, |wish| &wish.name))
    }

    fn names(&self, version: Version) -> Vec<&str> {
        let mut names = Vec::from_iter(self.wishes.iter().map(|wish| wish.name.as_str()));
        let has_unlimited = self.wishes.iter().any(|wish| wish.size == Size::Max && wish.condition.is_none());
        names.extend(self.common(version).filter(|_| !has_unlimited));
        names
    }

    fn score(&self, name: &str, version: Version) -> u32 {
        let given: u32 = self.scores.iter().map(|(_, points)| points).sum();
        match self.scores.iter().rfind(|(own, _)| own == name) {
            Some(&(_, points)) => points,
            None if !self.scores.is_empty() && self.common(version) == Some(name) => {
                USUAL_FULL_SCORE.saturating_sub(given)
            }
            None => 0,
        }
    }

    pub fn check(&self, version: Version) -> Result<()> {
        let names = self.names(version);
        let mut sorted = Vec::from_iter(names.iter().map(|name| name.to_lowercase()));
        sorted.sort();
        if let Some([name, _]) = sorted.array_windows().find(|[a, b]| a == b) {
            let hint =
                (name == REST).then(|| "the tests that belong to no group of yours go into one of that name".into());
            return Err(Diagnostic::new(Code::Usage, format!("two groups have the name `{name}`"))
                .maybe_hint(hint)
                .into());
        }
        if let Some((name, _)) = self.scores.iter().find(|(name, _)| !names.contains(&name.as_str())) {
            let error = Diagnostic::new(Code::Usage, format!("`{name}` has a score, but is no group"));
            return Err(error.hint(format!("add one, as in `--group {name}:10:8`")).into());
        }
        Ok(())
    }
}

/// The groups before they have tests.
pub(super) struct PlannedGroups<'g> {
    pub names: Vec<&'g str>,
    pub common: Option<&'g str>,
    /// The puzzle with the condition of each wish.
    puzzles: Vec<Puzzle>,
}

impl<'j> Job<'j> {
    pub(super) fn with_promises(self, promises: &[String]) -> std::result::Result<Puzzle, Failure> {
        let compiled = self.arguments.settings.compile(&self.arguments.file, promises);
        compiled.map_err(|errors| self.console.fail_with(&errors))
    }

    pub(super) fn planned_groups(self) -> std::result::Result<PlannedGroups<'j>, Failure> {
        let groups = &self.arguments.groups;
        let puzzles = groups.wishes.iter().map(|wish| self.with_promises(wish.condition.as_slice()));
        let puzzles = puzzles.collect::<std::result::Result<_, _>>()?;
        Ok(PlannedGroups { names: groups.names(self.version), common: groups.common(self.version), puzzles })
    }

    pub(super) fn add_groups(self, planned: &PlannedGroups, set: &mut TestSet) -> Status {
        let groups = &self.arguments.groups;
        set.common_group = planned.common.map(str::to_owned);
        for (Wish { name, count, size, condition }, puzzle) in groups.wishes.iter().zip(&planned.puzzles) {
            self.console.progress(&format!("choosing the tests of `{name}`"));
            let tests =
                set.for_group(puzzle, name, *count, *size, self.maker).map_err(|it| self.fail_on(puzzle, it))?;
            let mut promises = Vec::new();
            for promise in size_limits(&puzzle.program.format, *size) {
                // The problem's own limits may not allow something to be so small.
                if self.is_kept_by(&promise, &tests).map_err(|error| self.fail(error))? {
                    promises.push(promise);
                }
            }
            promises.extend(condition.clone());
            set.groups.push(Group { name: name.clone(), promises, score: groups.score(name, self.version), tests });
        }
        for &name in &planned.names[groups.wishes.len()..] {
            set.groups.push(Group {
                name: name.to_owned(),
                score: groups.score(name, self.version),
                ..Group::default()
            });
        }
        let is_worthless = |group: &&Group| group.score == 0 && !groups.scores.is_empty();
        let notes = set.groups.iter().filter(is_worthless).map(|it| format!("the group `{}` gives no points", it.name));
        set.notes.extend(Vec::from_iter(notes));
        Ok(())
    }

    fn is_kept_by(self, promise: &str, tests: &[Test]) -> Result<bool> {
        let Ok(puzzle) = self.arguments.settings.compile(&self.arguments.file, &[promise.to_owned()]) else {
            return Ok(false);
        };
        for test in tests {
            let input = Source::decode("", test.input.as_bytes().into());
            if unless_fatal(check_values(&puzzle.program, &input, self.supervisor))?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A size as promises about the board, the lists and the number of cases.
fn size_limits(format: &Format, size: Size) -> Vec<String> {
    let Size::AtMost(most) = size else { return Vec::new() };
    let mut limited = Vec::new();
    for reading in format.readings() {
        match reading {
            Reading::Grid { .. } => limited.extend(["rows".to_owned(), "cols".to_owned()]),
            Reading::Field(Field {
                name,
                store: Store::Global(_),
                kind: FieldKind::List(..) | FieldKind::Grid(_),
                ..
            }) => limited.push(format!("count({name})")),
            _ => {}
        }
    }
    limited.extend(format.cases.as_ref().map(|_| "case".to_owned()));
    limited.iter().map(|quantity| format!("{quantity} <= {most}")).collect()
}
