//! `new`, `completions` and `--help`.

use crate::{KEYS, folder_with, library, run, run_in};

#[test]
fn the_starter_passes_its_test_and_is_never_overwritten() {
    let folder = folder_with(&[]);
    run_in(folder.path(), &["new", "mine.puzzle"], b"").reports(0, &["wrote mine.puzzle"]);
    run_in(folder.path(), &["test", "mine.puzzle", "--strict"], b"").prints("1 passed, 0 failed\n");
    run_in(folder.path(), &["new", "mine.puzzle", "--from", "keys"], b"").reports(2, &["exists already"]);
    assert!(std::fs::read_to_string(folder.path().join("mine.puzzle")).unwrap().starts_with("// A starter"));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_whole_library_is_built_in() {
    let (folder, list) = (folder_with(&[]), run("", "", &["new", "--list"]).out);
    assert_eq!(list.lines().count(), library::puzzles().len());
    for path in library::puzzles() {
        let name = path.file_stem().unwrap().to_str().unwrap();
        run_in(folder.path(), &["new", name, "--from", name], b"").reports(0, &[]);
        assert_eq!(std::fs::read(folder.path().join(name)).unwrap(), std::fs::read(&path).unwrap());
    }
    run("", "", &["new", "k.puzzle", "--from", "kyes"]).reports(2, &["did you mean `keys`?"]);
}

#[test]
fn a_missing_file_that_is_in_the_library_says_how_to_get_it() {
    for command in ["solve", "check", "test", "explain", "show", "play", "generate", "fmt"] {
        for name in ["castle", "puzzles/castle.puzzle"] {
            run(KEYS, "", &[command, name]).reports(2, &["gridwright new castle.puzzle --from castle"]);
        }
    }
    assert!(!run(KEYS, "", &["solve", "p.puzzle", "keys"]).err.contains("library"));
}

#[test]
fn every_command_has_an_example_and_is_completed_and_documented() {
    let help = run("", "", &["--help"]).out;
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let script = run("", "", &["completions", "bash"]);
    for command in lines.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help") {
        let own = run("", "", &[command, "--help"]);
        own.shows(&["Example", &format!("  gridwright {command}")]);
        script.shows(&[command]);
        let flags =
            own.out.split([' ', '\n']).filter(|word| word.starts_with("--") && !["--help", "--"].contains(word));
        let manual = [include_str!("../../docs/command-line.md"), include_str!("../../docs/editors.md")].concat();
        for word in flags.chain([command]) {
            assert!(manual.contains(word), "{word}");
        }
    }
}
