//! The suites that lie in folders: problems at their full limits, each with a puzzle, a C++ baseline and a maker of inputs.

use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::ROOT;

pub struct Suite {
    /// The word that picks it on the command line.
    pub name: &'static str,
    folder: &'static str,
    puzzles: &'static str,
}

pub const WIDE: Suite = Suite { name: "wide", folder: "wide", puzzles: "puzzles" };

/// Problems that were picked before any was tried, and some of them reworded by the trick that solves them.
pub const PRACTICE: [Suite; 3] = [
    Suite { name: "practice", folder: "practice-1", puzzles: "puzzles" },
    Suite { name: "practice", folder: "practice-2", puzzles: "puzzles" },
    Suite { name: "tricks", folder: "practice-1", puzzles: "tricks" },
];

impl Suite {
    fn path(&self, part: &str) -> PathBuf {
        Path::new(ROOT).join("benches").join(self.folder).join(part)
    }

    pub fn baselines(&self) -> PathBuf {
        self.path("baselines")
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in std::fs::read_dir(self.path(self.puzzles))? {
            names.push(entry?.path().file_stem().unwrap_or_default().to_string_lossy().into_owned());
        }
        names.sort();
        Ok(names)
    }

    /// Whether a problem's natural wording does about the work of its C++.
    pub fn has_same_algorithm(&self, name: &str) -> Result<bool> {
        Ok(std::fs::read_to_string(self.path("same-algorithm.txt"))?.split_whitespace().any(|it| name.starts_with(it)))
    }

    pub fn puzzle(&self, name: &str) -> PathBuf {
        self.path(self.puzzles).join(name).with_extension("puzzle")
    }

    pub fn input(&self, name: &str, seed: u64) -> Result<String> {
        match Command::new("python3").arg(self.path("workloads.py")).args([name, &seed.to_string()]).output() {
            Ok(made) if made.status.success() => String::from_utf8(made.stdout).map_err(Error::other),
            _ => Err(Error::other(format!("`python3` did not make an input for {name}"))),
        }
    }
}
