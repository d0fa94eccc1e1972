//! How `stress` builds, limits and judges a solution. A language whose compiler is not installed is passed over.

use crate::reports::COMPILE_ERROR;
use crate::{Output, folder_with, has_python, run, run_in};

const ECHO: &str = "input { n: int in 1..9 }\nquery n";

fn stress(puzzle: &str, name: &str, source: &str, flags: &[&str]) -> Output {
    let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), (name, source.as_bytes())]);
    let output = run_in(folder.path(), &[&["stress", "p.puzzle", "--runs", "2"], flags, &["--", name]].concat(), b"");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2, "something is left beside {name}");
    output
}

fn has(tool: &str) -> bool {
    which::which(tool).is_ok()
}

#[test]
fn a_source_file_is_built_and_run() {
    let c = "#include <stdio.h>\nint main() { int n; if (scanf(\"%d\", &n)) printf(\"%d\", n); }";
    let rust = "fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }";
    for (tool, name, source) in
        [("c++", "a.cpp", c), ("cc", "a.c", c), ("rustc", "my-1.rs", rust), ("python3", "a.py", "print(input())")]
    {
        if has(tool) {
            stress(ECHO, name, source, &[]).reports(0, &["no failure"]);
        }
    }
    run(ECHO, "", &["stress", "p.puzzle", "--", "missing.cpp"]).reports(2, &["there is no such file"]);
}

#[test]
fn java_has_its_main_class_found_and_a_deep_stack() {
    let java = |depth: &str| {
        format!(
            "class Aid {{ static int down(int n) {{ return n == 0 ? 0 : 1 + down(n - 1); }} }}
             public class Main {{ public static void main(String[] words) {{
                 System.out.println(new java.util.Scanner(System.in).nextInt() + Aid.down({depth}) - {depth}); }} }}"
        )
    };
    if has("javac") {
        stress(ECHO, "9328.java", &java("300000"), &["--time-limit", "20"]).reports(0, &["no failure"]);
        let one = "input { n: int in 1..1 }\nquery n";
        stress(one, "Main.java", &java("-1"), &["--time-limit", "20"]).reports(1, &["crash", "StackOverflowError"]);
    }
}

#[test]
fn a_compile_error_is_not_a_crash() {
    if has_python() {
        assert!(stress(ECHO, "mine.py", "print(", &[]).reports(2, &["SyntaxError"]).err.starts_with(COMPILE_ERROR));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_limited() {
    let asks = "#include <stdlib.h>\n#include <stdio.h>\nchar *volatile p;\n\
        int main() { p = malloc(3UL << 30); if (!p) return 9; putchar(getchar()); }";
    if has("cc") {
        stress(ECHO, "a.c", asks, &[]).reports(1, &["crash", "exit status 9"]);
    }
    if has_python() {
        let holds = "import time; x = b'x' * 99_000_000; time.sleep(5)";
        let arguments = ["stress", "p.puzzle", "--runs", "1", "--solution-memory", "50M", "--", "python3", "-c", holds];
        run("input { n: int in 1..1 }\nquery n", "", &arguments).reports(1, &["out of memory"]);
    }
}

#[test]
fn real_answers_have_a_tolerance() {
    let judged = |query: &str, output: &str, flags: &[&str]| {
        let puzzle = format!("input {{ n: int }}\nlet root = sqrt(n)\nquery {query}");
        let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), ("case.in", b"2\n")]);
        run_in(
            folder.path(),
            &[&["validate", "p.puzzle", "case.in", "--answer", "-"], flags].concat(),
            output.as_bytes(),
        )
        .status
    };
    assert_eq!(["1.4142136", "1.4143", "nan"].map(|output| judged("root", output, &[])), [0, 1, 1]);
    assert_eq!([judged("\"{root:.6}\"", "1.41421356", &[]), judged("\"{root:.2}\"", "1.410", &[])], [0, 1]);
    assert_eq!([judged("root", "1.4143", &["--tolerance", "1e-4"]), judged("n", "2.0", &[])], [0, 1]);
}
