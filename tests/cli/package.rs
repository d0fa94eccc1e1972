//! `package`.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{Output, folder_with, has_python, run_in};

const SUM: &str = "// Sum & Co: add 100% of them.
input { n: int in 1..200; xs: list n { int in 0..99 } }
let bonus = 0
query total = sum(xs) + bonus
test \"two\" { input \"2\\n3 4\"; output \"7\" }
test \"untidy\" { input \" 1\\n\\n05\"; output \"5\" }
test \"illegal\" { input \"1\\n100\"; output \"100\" }";

fn package(folder: &Path, flags: &[&str]) -> Output {
    run_in(folder, &[&["package", "p.puzzle"], flags].concat(), b"")
}

/// All but the copies of the program, by path.
fn texts(package: &Path) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(package).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "gridwright");
    let name = |path: &Path| path.strip_prefix(package).unwrap().to_str().unwrap().replace('\\', "/");
    files
        .map(|file| (name(file.path()), String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into()))
        .collect()
}

fn inputs<'t>(texts: &'t BTreeMap<String, String>, folder: &str) -> Vec<(&'t str, Vec<i64>)> {
    let inputs = texts.iter().filter(|(name, _)| name.starts_with(folder) && name.ends_with(".in"));
    inputs
        .map(|(name, text)| (name.as_str(), text.split_whitespace().map(|it| it.parse().unwrap()).collect()))
        .collect()
}

fn submissions(files: &BTreeMap<String, String>) -> Vec<&str> {
    files.keys().filter_map(|path| path.strip_prefix("submissions/")).collect()
}

#[cfg(unix)]
fn status_of(command: &mut std::process::Command, stdin: &str) -> i32 {
    let piped = std::process::Stdio::piped;
    crate::finish(command.stdin(piped()).stdout(piped()).stderr(piped()), stdin.as_bytes()).status
}

#[test]
fn a_package_has_samples_the_limits_and_right_answers_and_is_the_same_on_any_threads() {
    let folder = folder_with(&[("p.puzzle", SUM.as_bytes())]);
    let flags = ["--group", "rich:4:6:total >= 300"];
    package(folder.path(), &[&flags[..], &["-o", "a", "-j", "1"]].concat())
        .reports(0, &["2 samples", "\"illegal\" is no sample"]);
    package(folder.path(), &[&flags[..], &["-o", "b", "-j", "3"]].concat()).reports(0, &[]);
    let files = texts(&folder.path().join("a"));
    assert_eq!(files, texts(&folder.path().join("b")));
    assert_eq!([&files["data/sample/01-sample.in"], &files["data/sample/02-sample.in"]], ["2\n3 4\n", "1\n5\n"]);
    assert!(files["problem_statement/problem.en.tex"].contains("\\problemname{Sum \\& Co}"));
    let secret = inputs(&files, "data/secret/");
    for (name, numbers) in &secret {
        assert_eq!(files[&name.replace(".in", ".ans")], format!("{}\n", numbers[1..].iter().sum::<i64>()));
    }
    assert!([1, 200].iter().all(|&n| secret.iter().any(|(_, numbers)| numbers[0] == n)));
    let rich = inputs(&files, "data/secret/rich/");
    assert!(rich.len() == 4 && rich.iter().all(|(_, it)| it[0] <= 6 && it[1..].iter().sum::<i64>() >= 300));
}

#[test]
fn nothing_is_overwritten_and_a_failure_leaves_nothing() {
    let folder = folder_with(&[("p.puzzle", SUM.as_bytes()), ("mine/notes.txt", b"keep")]);
    package(folder.path(), &["-o", "mine"]).reports(2, &["exists already"]);
    package(folder.path(), &["-o", "p.puzzle"]).reports(2, &["exists already"]);
    package(folder.path(), &["-o", "no/such"]).reports(2, &["its folder does not exist"]);
    package(folder.path(), &["-o", "a", "--group", "../x:1:1"]).reports(2, &["a group's name"]);
    package(folder.path(), &["-o", "a", "--group", "x:1:1:totl > 1"]).reports(2, &["did you mean `total`"]);
    package(folder.path(), &["-o", "a", "--group", "x:150:1"]).reports(5, &["different tests for the group `x`"]);
    package(folder.path(), &["-o", "a", "--score", "x=5"]).reports(2, &["`x` has a score, but is no group"]);
    package(folder.path(), &["-o", "a", "--tests", "mine"]).reports(2, &["there is no test in `mine`"]);
    assert_eq!(Vec::from_iter(texts(folder.path()).into_keys()), ["mine/notes.txt", "p.puzzle"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn the_validators_run_by_themselves_and_take_settings_as_text() {
    let puzzle = "input { n: int in 2..9 }\nlet tag = \"\"\nquery (count(tag), n - count(tag))\n\
        answer { a, b: int }\naccept a + b == n and a >= count(tag)";
    let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), ("case.in", b"9\n")]);
    package(folder.path(), &["-o", "a", "--set", "tag=\"'$(x)\""]).reports(0, &[]);
    let status = |program: &str, arguments: &[&str], stdin: &str| {
        let mut command = std::process::Command::new(folder.path().join("a").join(program).join("run"));
        status_of(command.current_dir(folder.path()).args(arguments), stdin)
    };
    assert_eq!(["5\n", "05\n", "10\n"].map(|input| status("input_validators/validate", &[], input)), [42, 43, 43]);
    let judged =
        ["5 4", "6 3", "4 5"].map(|output| status("output_validators/accept", &["case.in", "unused", "."], output));
    assert_eq!(judged, [42, 42, 43]);
    assert!(std::fs::read_to_string(folder.path().join("judgemessage.txt")).unwrap().contains("wrong answer"));
}

#[test]
fn a_test_is_hunted_for_each_bad_program_and_the_verdicts_are_told() {
    if !has_python() {
        return;
    }
    let puzzle = "input { n: int in 1..20 }\nquery n";
    let program = |body: &str| format!("n = int(input())\n{body}\n");
    let judged = |programs: &[(&str, String)], flags: &[&str]| {
        let mut files = vec![("p.puzzle", puzzle.as_bytes())];
        files.extend(programs.iter().map(|(name, text)| (*name, text.as_bytes())));
        let folder = folder_with(&files);
        (package(folder.path(), &[&["-o", "a", "--solutions", "s"], flags].concat()), texts(&folder.path().join("a")))
    };
    let bad = [
        ("s/wrong_answer/skips.py", program("print(n + (n in range(16, 18)))")),
        ("s/time_limit_exceeded/spins.py", program("while n == 20: pass\nprint(n)")),
    ];
    let (output, files) = judged(&bad, &["--time-limit", "1"]);
    output.shows(&["wrong_answer/skips.py         wrong answer", "time_limit_exceeded/spins.py  time limit exceeded"]);
    assert!(inputs(&files, "data/secret/").iter().any(|(_, numbers)| (16..18).contains(&numbers[0])));
    assert_eq!(submissions(&files), ["time_limit_exceeded/spins.py", "wrong_answer/skips.py"]);
    output.reports(0, &["the format requires an accepted solution"]);

    let (output, files) = judged(&[("s/accepted/off.py", program("print(n + 1)"))], &[]);
    output.reports(1, &["`accepted/off.py` gets wrong answer"]);
    assert!(files.contains_key("problem.yaml"));
    let (output, _) = judged(&[("s/wrong_answer/right.py", program("print(n)"))], &[]);
    output.reports(1, &["`wrong_answer/right.py` passes every test"]);
    let (output, _) = judged(&[("s/wrong_answer/both.py", program("assert n < 20\nprint(0)"))], &[]);
    output.reports(1, &["`wrong_answer/both.py` gets run time error"]);

    let mixed = [
        ("s/accepted/parts/__main__.py", "from part import n\nprint(n)\n".to_owned()),
        ("s/accepted/parts/part.py", program("")),
        ("s/accepted/other.hs", String::new()),
        ("s/accepted/scripted/run", String::new()),
        ("s/accepted/long.py", program(&"# long\n".repeat(20_000))),
        ("s/run_time_error/syntax.py", program("print(")),
    ];
    let (output, files) = judged(&mixed, &[]);
    output.reports(1, &["`build` or `run` script", "larger than 128 KiB", "[compile-error]", "has not been judged"]);
    assert!(output.out.contains("accepted/parts            accepted"), "{}", output.out);
    assert_eq!(submissions(&files), ["accepted/other.hs", "accepted/parts/__main__.py", "accepted/parts/part.py"]);

    let scored = ["--group", "small:2:9:n <= 5", "--score", "small=30"];
    let (output, files) = judged(&[("s/wrong_answer/small.py", program("print(min(n, 5))"))], &scored);
    assert!(output.status == 0 && output.out.contains("wrong answer     30"), "{}{}", output.out, output.err);
    assert_eq!(submissions(&files), ["partially_accepted/small.py"]);
    assert!(files["data/secret/rest/testdata.yaml"].contains("accept_score: 70"));
}

#[cfg(unix)]
#[test]
fn the_checker_is_built_and_run_as_domjudge_does() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    let puzzle = "input { n: int in 2..9 }\nquery (1, n - 1)\nanswer { a, b: int }\naccept a + b == n";
    let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), ("case.in", b"9\n"), ("feedback/.keep", b"")]);
    package(folder.path(), &["-o", "a"]).reports(0, &[]);
    let checker = folder.path().join("a/output_validators/accept");
    let set = |path: &Path, mode| std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    for (name, mode) in
        [("build", 0o755), ("run", 0o755), ("gridwright", 0o644), ("problem.puzzle", 0o644), ("", 0o777)]
    {
        set(&checker.join(name), mode);
    }
    set(folder.path(), 0o755);
    set(&folder.path().join("feedback"), 0o777);
    let as_judge = |script: &str, stdin: &str| {
        let mut command = std::process::Command::new(checker.join(script));
        // Only root can become a user who owns no file. For others, the missing x bit is still tested.
        if nix::unistd::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir(folder.path()).env("PATH", "/usr/bin:/bin").args(["case.in", "unused", "feedback/"]);
        status_of(&mut command, stdin)
    };
    assert_eq!(as_judge("build", ""), 0);
    assert_eq!(["4 5", "4 4", "[4, 5]"].map(|output| as_judge("run", output)), [42, 43, 43]);
}

#[cfg(unix)]
#[test]
fn a_group_validates_its_own_limits_and_takes_the_setters_tests() {
    let folder = folder_with(&[
        ("p.puzzle", SUM.as_bytes()),
        ("t/edge.in", b"2\r\n 99  99"),
        ("t/rich/full.in", b"4\n99 99 99 99\n"),
        ("poor/rich/one.in", b"1\n1\n"),
        ("wrong/one.in", b"1\n1\n"),
        ("wrong/one.ans", b"2\n"),
    ]);
    let flags =
        ["-o", "a", "--format", "2025-09", "--group", "rich:2:6:total >= 300", "--score", "rich=40", "--samples", "1"];
    let with_tests = |name: &str| package(folder.path(), &[&flags[..], &["--tests", name]].concat());
    with_tests("poor").reports(4, &["total >= 300"]);
    with_tests("wrong").reports(1, &["has a wrong answer"]);
    assert!(!folder.path().join("a").exists());
    with_tests("t").reports(0, &["1 sample"]);
    package(folder.path(), &flags).reports(0, &["updated"]);
    let files = texts(&folder.path().join("a"));
    assert_eq!(
        [&files["data/secret/rest/own-edge.in"], &files["data/secret/rich/own-full.ans"]],
        ["2\n99 99\n", "396\n"]
    );
    assert!(files.keys().any(|path| path.starts_with("data/secret/rest/") && path.ends_with("-written.in")));
    assert!(files["data/secret/rich/test_group.yaml"].contains("max_score: 40\ninput_validator_args: [\"rich\"]"));
    assert!(files["statement/source.md"].contains("| rich | 40 | `count(xs) <= 6`, `total >= 300` |"));
    let validate = |group: &str, input: &str| {
        status_of(std::process::Command::new(folder.path().join("a/input_validators/validate/run")).arg(group), input)
    };
    let inputs = ["4\n99 99 99 99\n", "1\n1\n", "7\n99 99 99 99 99 99 99\n"];
    assert_eq!(inputs.map(|input| validate("rich", input)), [42, 43, 43]);
    assert_eq!(inputs.map(|input| validate("rest", input)), [42, 42, 42]);
}

#[test]
fn an_update_keeps_what_the_setter_wrote() {
    let folder = folder_with(&[("p.puzzle", SUM.as_bytes())]);
    let (root, write) =
        (folder.path().join("a"), |path: &str, text: &str| std::fs::write(folder.path().join(path), text).unwrap());
    package(folder.path(), &["-o", "a", "--group", "old:2:3"]).reports(0, &["wrote"]);
    let first = texts(&root);
    assert!(first["problem.html"].contains("<code>n</code>, an integer from 1 to 200"));
    let metadata = format!("# Ours.\n{}  code: 64 # Small.\nauthor: A. Setter\n", first["problem.yaml"]);
    write("a/problem.yaml", &metadata);
    write("a/problem_statement/source.md", "Add $x_i$ & *all* <b>of</b> them.\n");
    write("a/data/secret/mine.in", "1\n7\n");
    write("a/notes.txt", "keep");
    write("p.puzzle", &SUM.replace("bonus = 0", "bonus = 1"));

    run_in(&root, &["package", "../p.puzzle", "-o", ".", "--solution-memory", "256M", "--zip"], b"")
        .reports(0, &["updated"]);
    let files = texts(&root);
    assert_eq!(files["problem.yaml"], metadata.replace("2048", "256"));
    assert_eq!(
        [&files["notes.txt"], &files["data/secret/mine.ans"], &files["data/sample/01-sample.ans"]],
        ["keep", "8\n", "8\n"]
    );
    assert!(files["problem_statement/problem.en.tex"].contains("Add $x_i$ \\& \\emph{all} of them."));
    assert!(files["problem.html"].contains("<math") && !root.join("data/secret/old").exists());
    let mut zip = zip::ZipArchive::new(std::fs::File::open(folder.path().join("a.zip")).unwrap()).unwrap();
    assert_eq!(zip.by_name("input_validators/validate/run").unwrap().unix_mode(), Some(0o100755));

    write("a/problem_statement/problem.en.tex", "mine");
    std::fs::remove_file(root.join("problem_statement/source.md")).unwrap();
    write("a/domjudge-problem.ini", "timelimit = 3\n");
    package(folder.path(), &["-o", "a"]).reports(0, &["DOMjudge will show no statement"]);
    package(folder.path(), &["-o", "a", "--time-limit", "5"]).reports(1, &["your own `domjudge-problem.ini` is kept"]);
    let before = texts(&root);
    assert_eq!(
        [&before["problem_statement/problem.en.tex"], &before["domjudge-problem.ini"]],
        ["mine", "timelimit = 3\n"]
    );

    package(folder.path(), &["-o", "a", "--format", "2025-09"]).reports(2, &["in the legacy format"]);
    write("p.puzzle", &SUM.replace("in 0..99", "in 0..6"));
    package(folder.path(), &["-o", "a"]).reports(4, &["mine.in"]);
    assert_eq!(texts(&root), before);
}

#[test]
fn an_update_that_fails_half_way_is_undone() {
    let folder = folder_with(&[("p.puzzle", SUM.as_bytes())]);
    package(folder.path(), &["-o", "a"]).reports(0, &[]);
    std::fs::write(folder.path().join("a/data/secret/new"), "in the way").unwrap();
    let before = texts(&folder.path().join("a"));
    package(folder.path(), &["-o", "a", "--seed", "2", "--group", "new:1:3"]).reports(2, &["cannot write"]);
    assert_eq!(texts(&folder.path().join("a")), before);
}

#[test]
fn real_answers_get_a_tolerance_and_samples_get_pictures() {
    let puzzle = format!("{}\nquery sqrt(rows)", crate::MAZE);
    let folder = folder_with(&[("p.puzzle", puzzle.as_bytes())]);
    package(folder.path(), &["-o", "a"]).reports(0, &[]);
    let files = texts(&folder.path().join("a"));
    assert!(files["problem.yaml"].contains("validator_flags: case_sensitive float_tolerance 1e-6\n"));
    assert!(
        files["problem_statement/sample-1.png"].contains("PNG")
            && files["problem.html"].contains("data:image/png;base64,")
    );
}
