//! Runs every example in the docs.

use std::path::{Path, PathBuf};

use crate::{KEYS, ROOT, has_python, run, run_in};

fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["docs", "docs/language"].map(|folder| std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap());
    let docs = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let paths = docs.chain([Path::new(ROOT).join("README.md")]).filter(|path| path.is_file());
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'t>(page: &'t str, kind: &str) -> Vec<&'t str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(kind)?.strip_prefix('\n')).collect()
}

#[test]
fn each_puzzle_passes_its_tests_without_warnings() {
    for (path, page) in pages() {
        for puzzle in blocks(&page, "puzzle") {
            let output = run(puzzle, "", &["test", "p.puzzle", "--strict"]);
            let is_tested = !output.out.starts_with("0 ") || KEYS.contains(puzzle);
            assert!(output.status == 0 && output.err.is_empty() && is_tested, "{path:?}\n{puzzle}\n{}", output.err);
        }
    }
}

#[test]
fn each_command_prints_what_is_shown() {
    for (_, page) in pages() {
        for (line, shown) in blocks(&page, "console").into_iter().map(|block| block.split_once('\n').unwrap()) {
            if line.contains("python3") && !has_python() {
                continue;
            }
            let arguments = line.strip_prefix("$ gridwright ").unwrap();
            assert_eq!(
                run_in(
                    Path::new(ROOT),
                    &arguments.split(' ').map(|word| word.trim_matches('"')).collect::<Vec<_>>(),
                    b""
                )
                .out,
                shown,
                "{line}"
            );
        }
    }
}

#[test]
fn each_link_leads_to_a_file() {
    for (path, page) in pages() {
        for link in page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(path.parent().unwrap().join(link).exists(), "{path:?}: {link}");
        }
    }
}
