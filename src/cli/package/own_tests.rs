//! The setter's own tests: those of `--tests`, and those that have been added or changed in the package itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use walkdir::WalkDir;

use super::existing::{Existing, slashed};
use super::groups::PlannedGroups;
use super::{Job, is_allowed_name};
use crate::base::diagnostic::{Code, Diagnostic, Failure, Report, Source};
use crate::base::stop::Stop;
use crate::cli::Status;
use crate::cli::files::{bytes, files_of};
use crate::solve::Options;
use crate::tools::generate::Generator;
use crate::tools::package::{PATIENCE, Test, TestSet};
use crate::tools::stress::{Answers, Judge, Run};
use crate::tools::validate::{check_values, validate};

/// Starts the name of a test that is copied from `--tests`, which tells it from a generated one in a later run.
const COPIED: &str = "own-";
/// The format advises against a larger file.
const MAX_BYTES: u64 = 100 << 20;

#[derive(Default)]
pub(super) struct OwnTests {
    /// Each under its path below `data`, less the ending.
    pub tests: BTreeMap<String, Test>,
    /// The files of those that are in the package already, and are not to be touched.
    pub in_place: BTreeSet<String>,
}

impl OwnTests {
    pub fn gather(job: Job, existing: &Existing, groups: &PlannedGroups) -> std::result::Result<Self, Failure> {
        let mut own = Self::default();
        for path in existing.paths().filter_map(|path| path.strip_prefix("data/")?.strip_suffix(".in")) {
            let [input, answer] = ["in", "ans"].map(|ending| format!("data/{path}.{ending}"));
            let (folder, name) = path.rsplit_once('/').unwrap_or_default();
            let is_kept_copy = name.starts_with(COPIED) && job.arguments.tests.is_none();
            let is_own = is_kept_copy || existing.is_setters(&input) || existing.is_setters(&answer);
            if !is_own || folder != "sample" && folder.split('/').next() != Some("secret") {
                continue;
            }
            let answer = Some(answer).filter(|answer| existing.is_setters(answer));
            let test = read(
                job,
                &existing.root.join(&input),
                answer.as_ref().map(|it| existing.root.join(it)).as_deref(),
                true,
            )?;
            own.tests.insert(path.to_owned(), test);
            own.in_place.extend([input].into_iter().chain(answer));
        }
        if let Some(folder) = &job.arguments.tests {
            own.add_copies(job, folder, groups)?;
        }
        Ok(own)
    }

    fn add_copies(&mut self, job: Job, folder: &Path, groups: &PlannedGroups) -> Status {
        let usage = |message: String, hint: &str| job.fail(Diagnostic::new(Code::Usage, message).hint(hint));
        let mut files = files_of(WalkDir::new(folder).follow_links(true)).map_err(|error| job.fail(error))?;
        files.retain(|file| file.extension().is_some_and(|ending| ending == "in"));
        if files.is_empty() || !folder.is_dir() {
            return Err(usage(
                format!("there is no test in `{}`", folder.display()),
                "it is a folder of files that end in `.in`",
            ));
        }
        for file in files {
            let path = slashed(file.with_extension("").strip_prefix(folder).unwrap_or(&file));
            let (group, name) =
                path.rsplit_once('/').map_or((groups.common, &*path), |(group, name)| (Some(group), name));
            if group.is_some_and(|group| !groups.names.contains(&group)) {
                let hint = "a test's folder is named after a `--group`";
                return Err(usage(format!("`{}` is in no group of the package", file.display()), hint));
            }
            if !is_allowed_name(name) {
                let hint = "a name has letters and digits, with `-`, `_` or `.` between them";
                return Err(usage(format!("the format does not allow the name of `{}`", file.display()), hint));
            }
            let answer = ["ans", "out"].map(|ending| file.with_extension(ending)).into_iter().find(|it| it.exists());
            let test = read(job, &file, answer.as_deref(), false)?;
            self.tests.entry(format!("{}/{COPIED}{name}", TestSet::folder(group))).or_insert(test);
        }
        Ok(())
    }

    /// Checks that each test keeps the limits of its group, and that it is in a group if it has to be.
    pub fn check_limits(&self, job: Job, set: &TestSet) -> Status {
        for (path, test) in self.tests.iter().filter(|(path, _)| path.starts_with("secret/")) {
            let name = format!("data/{path}.in");
            match set.groups.iter().find(|group| path.starts_with(&format!("secret/{}/", group.name))) {
                Some(group) => {
                    let (puzzle, input) =
                        (job.with_promises(&group.promises)?, Source::decode(name, test.input.as_bytes().into()));
                    let checked = check_values(&puzzle.program, &input, job.supervisor);
                    checked
                        .map_err(|error| job.console.fail_with(&[Report::new(error, puzzle.sources(Some(&input)))]))?;
                }
                None if let Some(common) = &set.common_group => {
                    let error = Diagnostic::new(Code::Usage, format!("`{name}` is in no group of the package"));
                    return Err(
                        job.fail(error.hint(format!("move it into `data/secret/{common}`, or give `--tests` again")))
                    );
                }
                None => {}
            }
        }
        Ok(())
    }
}

/// A test that stays where it is must be laid out exactly, and a copy is tidied. An answer beside it must be a right one.
fn read(job: Job, file: &Path, answer: Option<&Path>, is_in_place: bool) -> std::result::Result<Test, Failure> {
    let (puzzle, monitor) = (job.puzzle, job.supervisor);
    let raw = bytes(file, MAX_BYTES).map_err(|error| job.fail(error))?;
    let source = Source::decode(file.display().to_string(), raw.clone());
    let test = || {
        let input = if is_in_place {
            validate(puzzle, &raw, &source, monitor).map(|()| source.text.clone())?
        } else {
            check_values(&puzzle.program, &source, monitor)?;
            let exact = Generator::with(puzzle, monitor, |generator| generator.laid_out(&source.text))?;
            exact.unwrap_or_else(|| source.text.trim().to_owned() + "\n")
        };
        let answers = Answers::of(&puzzle.program, &source, Options::default(), monitor)?;
        if let Some(answer) = answer {
            let run = Run::with_output(Source::decode("", bytes(answer, MAX_BYTES)?).text);
            let judge = Judge { program: &puzzle.program, monitor, patience: PATIENCE };
            if let Some(fault) = judge.fault_of(&input, &answers, &run, job.tolerance())? {
                let message = format!("`{}` has a {}", answer.display(), fault.describe(answers.cases.len()));
                let hint =
                    "either that file or the puzzle file is wrong; without the file, the puzzle file's answer is taken";
                return Err(Diagnostic::new(Code::TestFailed, message).hint(hint).into());
            }
        }
        Ok(Test { name: "own", description: String::new(), input: input.into(), answers })
    };
    test().map_err(|error: Stop| job.console.fail_with(&[Report::new(error, puzzle.sources(Some(&source)))]))
}
