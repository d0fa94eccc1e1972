//! The tests inside the puzzle files.

use std::path::{Path, PathBuf};

use crate::{ROOT, run_in};

fn passes_on(engine: &str) {
    let output = run_in(Path::new(ROOT), &["test", "puzzles", "tests/language", "--strict", "--engine", engine], b"");
    assert!(output.status == 0 && output.out.ends_with(" passed, 0 failed\n"), "{}{}", output.out, output.err);
}

#[test]
fn all_pass_with_plans() {
    passes_on("auto");
}

#[test]
fn all_pass_on_the_general_search() {
    passes_on("general");
}

#[test]
fn all_pass_on_the_reference_engine() {
    passes_on("reference");
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

pub fn puzzles() -> Vec<PathBuf> {
    files_below(&Path::new(ROOT).join("puzzles"))
}

#[test]
fn each_library_puzzle_is_named_tested_indexed_and_free_of_warnings() {
    for path in puzzles() {
        let text = std::fs::read_to_string(&path).unwrap();
        let link = format!("/{})", path.file_name().unwrap().to_str().unwrap());
        assert!(text.starts_with("// ") && text.contains("  output "), "{path:?}");
        assert!(include_str!("../../docs/library.md").contains(&link), "{path:?}");
        run_in(Path::new(ROOT), &["check", path.to_str().unwrap()], b"").prints("");
    }
}
