//! Finds a setter's programs, and compiles them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use walkdir::WalkDir;

use crate::base::diagnostic::{Code, Diagnostic, listed};
use crate::base::stop::Result;
use crate::cli::console::Console;
use crate::cli::files::files_of;
use crate::tools::stress::Ending;

const MAX_LINES_FROM_A_COMPILER: usize = 8;

/// What a program should get, and also what it does get.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expectation {
    Accepted,
    WrongAnswer,
    TimeLimitExceeded,
    RunTimeError,
}

const FOLDERS: [(&str, Expectation); 4] = [
    ("accepted", Expectation::Accepted),
    ("wrong_answer", Expectation::WrongAnswer),
    ("time_limit_exceeded", Expectation::TimeLimitExceeded),
    ("run_time_error", Expectation::RunTimeError),
];

impl Expectation {
    /// For a run that has failed.
    pub fn of(ending: &Ending) -> Self {
        match ending {
            Ending::Finished | Ending::EndlessOutput => Self::WrongAnswer,
            Ending::TimedOut | Ending::Stalled => Self::TimeLimitExceeded,
            Ending::Crashed(_) => Self::RunTimeError,
        }
    }

    pub fn name(self) -> String {
        FOLDERS[self as usize].0.replace('_', " ")
    }
}

pub(super) struct Solution {
    pub path: PathBuf,
    /// Its folder and its own name.
    pub name: String,
    pub expectation: Expectation,
    pub command: Vec<OsString>,
    /// Holds the compiled program.
    _build: tempfile::TempDir,
}

/// The endings of a language's files, how one is compiled, and how it is run. `SOURCE`, `BUILD` and `BINARY` stand for
/// the file, a folder to compile into and a file in that, and `STEM` for the name without its ending.
const LANGUAGES: [(&[&str], &[&str], &[&str]); 5] = [
    (&["cpp", "cc", "cxx", "c++", "C"], &["c++", "-O2", "-std=gnu++20", "-o", "BINARY", "SOURCE"], &["BINARY"]),
    (&["c"], &["cc", "-O2", "-o", "BINARY", "SOURCE", "-lm"], &["BINARY"]),
    (&["rs"], &["rustc", "-O", "--edition", "2021", "--crate-name", "main", "-o", "BINARY", "SOURCE"], &["BINARY"]),
    (
        &["java"],
        &["javac", "-encoding", "UTF-8", "-d", "BUILD", "SOURCE"],
        &["java", "-Xss64m", "-cp", "BUILD", "STEM"],
    ),
    (&["py"], &[], &["python3", "SOURCE"]),
];

/// The accepted ones come first.
pub(super) fn compiled(folder: Option<&Path>, console: &Console) -> Result<Vec<Solution>> {
    let Some(folder) = folder else { return Ok(Vec::new()) };
    let layout = format!("each program is one file in {}", listed(FOLDERS.map(|(name, _)| format!("`{name}/`")), "or"));
    let mut found = Vec::new();
    for path in files_of(WalkDir::new(folder).follow_links(true))? {
        let parts: Vec<String> =
            path.strip_prefix(folder).unwrap_or(&path).iter().map(|it| it.to_string_lossy().into()).collect();
        match &parts[..] {
            [kind, _] if let Some((_, expectation)) = FOLDERS.iter().find(|(name, _)| name == kind) => {
                found.push((*expectation, parts.join("/"), path))
            }
            // Such as a README, or what Python leaves behind.
            _ if parts.len() == 1 && language_of(&path).is_none() || parts.iter().any(|it| it == "__pycache__") => {}
            _ => {
                return Err(Diagnostic::new(Code::Usage, format!("`{}` is in no folder of a verdict", path.display()))
                    .hint(layout)
                    .into());
            }
        }
    }
    if found.is_empty() {
        return Err(Diagnostic::new(Code::Usage, format!("there is no program in `{}`", folder.display()))
            .hint(layout)
            .into());
    }
    found.sort_by_key(|(expectation, ..)| *expectation as usize);
    let compile = |(expectation, name, path): (Expectation, String, PathBuf)| {
        console.progress(&format!("compiling {name}"));
        let build = tempfile::tempdir()
            .map_err(|error| Diagnostic::new(Code::File, format!("cannot make a temporary folder: {error}")))?;
        Ok(Solution { command: compile(&path, build.path())?, path, name, expectation, _build: build })
    };
    found.into_iter().map(compile).collect()
}

fn language_of(path: &Path) -> Option<[&'static [&'static str]; 2]> {
    let ending = path.extension()?.to_str()?;
    LANGUAGES.iter().find(|(endings, ..)| endings.contains(&ending)).map(|&(_, compile, run)| [compile, run])
}

/// Gives the command that runs it.
fn compile(path: &Path, build: &Path) -> Result<Vec<OsString>> {
    let usage = |message: String| Diagnostic::new(Code::Usage, message);
    let commands = language_of(path).ok_or_else(|| {
        usage(format!("`{}` is in no known language", path.display()))
            .hint("a program's name ends in `.cpp`, `.c`, `.rs`, `.java` or `.py`")
    })?;
    let word = |word: &&str| match *word {
        // A compiler would take a name that starts with a dash for a flag.
        "SOURCE" => Path::new(".").join(path).into(),
        "BUILD" => build.into(),
        "BINARY" => build.join("program").with_extension(std::env::consts::EXE_EXTENSION).into(),
        "STEM" => path.file_stem().unwrap_or_default().into(),
        word => OsString::from(word),
    };
    let [compile, run] = commands.map(|words| words.iter().map(word).collect::<Vec<_>>());
    let Some((compiler, arguments)) = compile.split_first() else { return Ok(run) };
    match Command::new(compiler).args(arguments).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(run),
        Ok(output) => {
            let errors = String::from_utf8_lossy(&output.stderr);
            let first: Vec<&str> = errors.lines().take(MAX_LINES_FROM_A_COMPILER).collect();
            Err(usage(format!("`{}` does not compile", path.display())).hint(first.join("\n")).into())
        }
        Err(error) => {
            Err(usage(format!("cannot run `{}` for `{}`: {}", compiler.display(), path.display(), error.kind())).into())
        }
    }
}
