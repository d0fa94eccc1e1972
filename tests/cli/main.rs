//! The `gridwright` command, as users run it.

#![allow(clippy::disallowed_methods)]

mod api;
mod audit;
mod cases;
mod colour;
mod commands;
mod docs;
mod editing;
mod explain;
mod faults;
mod fmt;
mod generate;
mod inputs;
mod library;
mod limits;
mod look;
mod lsp;
#[cfg(target_os = "linux")]
mod memory;
mod misreadings;
mod mistakes;
mod new;
mod package;
mod packs;
mod pipes;
mod play;
#[cfg(target_os = "linux")]
mod replacing;
mod reports;
mod short_forms;
mod show;
mod solutions;
mod stress;
#[cfg(unix)]
mod terminal;
mod validate;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const KEYS: &str = include_str!("../../puzzles/keys.puzzle");
const CASTLE: &str = include_str!("../../puzzles/castle.puzzle");
const ZELDA: &str = include_str!("../../puzzles/keys-and-state/zelda.puzzle");
const SOKOBAN: &str = include_str!("../../puzzles/sliding-and-pushing/sokoban.puzzle");
const JAILBREAK: &str = include_str!("../../puzzles/jailbreak.puzzle");
const MAZE: &str = include_str!("../../puzzles/walking/maze.puzzle");

#[derive(Debug)]
struct Output {
    status: i32,
    out: String,
    err: String,
}

impl Output {
    /// Asserts a clean success with these answers.
    #[track_caller]
    fn prints(&self, answers: &str) {
        assert_eq!((self.status, self.out.as_str(), self.err.as_str()), (0, answers, ""));
    }

    /// Asserts a success, and that standard output has each text.
    #[track_caller]
    fn shows(&self, texts: &[&str]) -> &Self {
        let missing: Vec<_> = texts.iter().filter(|it| !self.out.contains(**it)).collect();
        assert!(self.status == 0 && missing.is_empty(), "{missing:?}: {}\n{}{}", self.status, self.out, self.err);
        self
    }

    /// Asserts the status, and that standard error has each phrase, however its lines are wrapped.
    #[track_caller]
    fn reports(&self, status: i32, phrases: &[&str]) -> &Self {
        let unwrapped = self.err.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            self.status == status && phrases.iter().all(|it| unwrapped.contains(it)),
            "{phrases:?}: {}\n{}",
            self.status,
            self.err
        );
        self
    }
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gridwright"));
    command.current_dir(folder).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run_in(folder: &Path, arguments: &[&str], stdin: &[u8]) -> Output {
    finish(&mut command(folder, arguments), stdin)
}

/// A command that a shell runs after some set-up, such as `ulimit`.
#[cfg(unix)]
fn command_after(set_up: &str, folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{set_up} && exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_gridwright")]);
    command.current_dir(folder).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn finish(command: &mut Command, stdin: &[u8]) -> Output {
    let mut child = command.spawn().unwrap();
    // The command may end without reading it.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { status: output.status.code().unwrap_or_else(|| panic!("killed: {err}")), out, err }
}

/// The examples that test a Python program are left out on a machine that has none.
fn has_python() -> bool {
    Command::new("python3").arg("--version").output().is_ok_and(|output| output.status.success())
}

fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

/// Runs a command in a folder that holds `p.puzzle` and `case.in`.
fn run(puzzle: impl AsRef<[u8]>, input: impl AsRef<[u8]>, arguments: &[&str]) -> Output {
    run_in(folder_with(&[("p.puzzle", puzzle.as_ref()), ("case.in", input.as_ref())]).path(), arguments, b"")
}

fn solve(puzzle: impl AsRef<[u8]>, input: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    run(puzzle, input, &[&["solve", "p.puzzle", "case.in"], flags].concat())
}

fn check(puzzle: impl AsRef<[u8]>) -> Output {
    run(puzzle, "", &["check", "p.puzzle"])
}

/// Compares a file of the docs with what it should hold, or with `UPDATE_DOCS` set, rewrites it.
#[track_caller]
fn assert_is_current(path: &str, expected: &str) {
    let path = Path::new(ROOT).join(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).unwrap() == expected;
    assert!(is_current, "{path:?}: run `UPDATE_DOCS=1 cargo test`, and read the difference");
}
