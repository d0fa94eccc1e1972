//! Finds a setter's programs, builds them, and checks that the format allows them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::existing::{Existing, slashed};
use super::verdicts::Verdict::{self, RunTimeError, TimeLimitExceeded, WrongAnswer};
use super::{Job, is_allowed_name};
use crate::base::diagnostic::{Code, Diagnostic, listed};
use crate::base::stop::Result;
use crate::cli::contestant::{Runnable, Sources};
use crate::cli::files::files_of;
use crate::tools::package::{Content, Version};

/// The format's usual limit on the size of a submission.
const MAX_SOURCE_BYTES: u64 = 128 << 10;
/// The endings of the format's languages. A program in one that is not built here still goes into the package.
const ENDINGS: &str = "C adb apl bash c c++ cc cl cob cpp cr cs cxx d dart erl ex f90 fs go hs java jl js kt lisp lua m ml nim pas php pl \
    py py3 r rb rkt rs scala sh swift ts vb zig";

/// A folder of `submissions`, which says what its programs should get.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind {
    pub folder: &'static str,
    /// Some test must give one of these. It is empty for a right program.
    pub failures: &'static [Verdict],
}

impl Kind {
    pub const ACCEPTED: Self = Self { folder: "accepted", failures: &[] };
    pub const PARTIAL: Self =
        Self { folder: "partially_accepted", failures: &[WrongAnswer, TimeLimitExceeded, RunTimeError] };
    pub const REJECTED: Self = Self { folder: "rejected", ..Self::PARTIAL };
    const ALL: [Self; 7] = [
        Self::ACCEPTED,
        Self { folder: "wrong_answer", failures: &[WrongAnswer] },
        Self { folder: "time_limit_exceeded", failures: &[TimeLimitExceeded] },
        Self { folder: "run_time_error", failures: &[RunTimeError] },
        Self::PARTIAL,
        Self::REJECTED,
        Self { folder: "brute_force", failures: &[TimeLimitExceeded, RunTimeError] },
    ];

    pub fn of_verdict(verdict: Verdict) -> Self {
        Self::ALL.into_iter().find(|kind| kind.failures == [verdict]).unwrap_or(Self::ACCEPTED)
    }

    /// Whether a test may give this verdict. The legacy format also allows any failure that is milder than the folder's own.
    pub fn permits(self, verdict: Verdict, version: Version) -> bool {
        let is_milder = version == Version::Legacy && self.failures.iter().any(|&own| verdict < own);
        verdict == Verdict::Accepted || self.failures.contains(&verdict) || is_milder
    }
}

pub(super) struct Solution {
    pub kind: Kind,
    /// Its folder and its own name.
    pub name: String,
    sources: Sources,
    /// Whether it is in the package already.
    pub is_in_place: bool,
    pub build: Build,
}

pub(super) enum Build {
    Ready(Runnable),
    /// It cannot be built here, but may be on a judge.
    Unknown(Diagnostic),
    /// No judge would take it.
    Unfit(Diagnostic),
}

/// Gives those of `--solutions` and those that stay in the package, with the accepted ones first.
pub(super) fn gather(job: Job, existing: &Existing) -> Result<Vec<Solution>> {
    let mut found = Vec::new();
    if let Some(folder) = &job.arguments.solutions {
        found.extend(programs_in(folder)?.into_iter().map(|(kind, path)| (kind, path, false)));
    }
    let stays = |path: &&str| job.arguments.solutions.is_none() || existing.is_setters(path);
    let in_place = existing.paths().filter(stays).filter_map(|path| program_of(path.strip_prefix("submissions/")?));
    for (index, name) in BTreeSet::from_iter(in_place) {
        let path = existing.root.join("submissions").join(name);
        // The folder of `--solutions` may be the package's own.
        found.retain(|(_, other, _)| other.canonicalize().ok() != path.canonicalize().ok());
        found.push((index, path, true));
    }
    found.sort();
    found
        .into_iter()
        .map(|(index, path, is_in_place)| Solution::new(job, Kind::ALL[index], &path, is_in_place))
        .collect()
}

/// For a file below `submissions`: the place of its kind in [`Kind::ALL`], and the path of the program that it is a part of.
fn program_of(path: &str) -> Option<(usize, String)> {
    let [folder, name, ..] = Vec::from_iter(path.split('/'))[..] else { return None };
    let index = Kind::ALL.iter().position(|kind| kind.folder == folder)?;
    (name != "__pycache__").then(|| (index, format!("{folder}/{name}")))
}

fn programs_in(folder: &Path) -> Result<BTreeSet<(usize, PathBuf)>> {
    let folders = listed(Kind::ALL[..4].iter().map(|kind| format!("`{}/`", kind.folder)), "or");
    let usage = |message: String| {
        Diagnostic::new(Code::Usage, message).hint(format!("each program is a file or a folder in {folders}"))
    };
    let mut programs = BTreeSet::new();
    for file in files_of(WalkDir::new(folder).follow_links(true))? {
        let path = slashed(file.strip_prefix(folder).unwrap_or(&file));
        match program_of(&path) {
            Some((index, name)) => drop(programs.insert((index, folder.join(name)))),
            // Such as a README, or what Python leaves behind.
            None if !path.contains('/') && !is_source(&file) || path.contains("__pycache__") => {}
            None => return Err(usage(format!("`{}` is in no folder of a verdict", file.display())).into()),
        }
    }
    if programs.is_empty() {
        Err(usage(format!("there is no program in `{}`", folder.display())).into())
    } else {
        Ok(programs)
    }
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ENDINGS.split(' ').any(|known| ending == known))
}

impl Solution {
    fn new(job: Job, kind: Kind, path: &Path, is_in_place: bool) -> Result<Self> {
        let name = format!("{}/{}", kind.folder, path.file_name().unwrap_or_default().display());
        job.console.progress(&format!("building {name}"));
        let sources = Sources::at(path)?;
        let build = match objection(&sources) {
            Some(why) => {
                Build::Unfit(Diagnostic::new(Code::TestFailed, format!("the format does not allow `{name}`: {why}")))
            }
            None => match Runnable::build(&sources, job.arguments.allowance, job.supervisor) {
                Ok(runnable) => Build::Ready(runnable),
                Err(error) if error.has_code(Code::CompileError) => Build::Unfit(error.into_report()),
                Err(error) if error.has_code(Code::Usage) => Build::Unknown(error.into_report()),
                Err(error) => return Err(error),
            },
        };
        Ok(Self { kind, name, sources, is_in_place, build })
    }

    /// The files to put into a folder of `submissions`.
    pub fn copies(&self, folder: &str) -> Vec<(String, Content)> {
        let Sources { path, files } = &self.sources;
        let place = |file: &PathBuf| {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            match &self.build {
                // Only DOMjudge looks for Java's main class. The others take the name of the file.
                Build::Ready(Runnable { main_class: Some(class), .. })
                    if file == path && *class != stem && !class.contains('.') =>
                {
                    format!("{}/{class}.java", stem.replace('.', "-"))
                }
                _ => slashed(file.strip_prefix(path.parent().unwrap_or(path)).unwrap_or(file)),
            }
        };
        let copied = files.iter().filter(|_| !self.is_in_place && !matches!(self.build, Build::Unfit(_)));
        copied.map(|file| (format!("submissions/{folder}/{}", place(file)), Content::Copy(file.clone()))).collect()
    }
}

/// Why the format does not allow a submission.
fn objection(Sources { path, files }: &Sources) -> Option<&'static str> {
    let mut names = files.iter().flat_map(|file| file.strip_prefix(path.parent().unwrap_or(path)).unwrap_or(file));
    let size: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum();
    if ["build", "run"].iter().any(|script| files.contains(&path.join(script))) {
        Some("a submission has no `build` or `run` script")
    } else if !files.iter().any(|file| is_source(file)) {
        Some("it is in no known language")
    } else if size > MAX_SOURCE_BYTES {
        Some("it is larger than 128 KiB")
    } else if !names.all(|name| is_allowed_name(&name.to_string_lossy())) {
        Some("a name has letters and digits, with `-`, `_` or `.` between them")
    } else {
        None
    }
}
