//! The files of a problem in the legacy version of the Kattis problem package format.
//!
//! A judge has no gridwright, so each validator is a folder with a copy of the program, the puzzle file and two scripts.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;

use super::TestSet;
use crate::base::diagnostic::SourceId;
use crate::solve::puzzle::Puzzle;

/// The format's default, in MiB. An answer should take at most half of it.
const OUTPUT_LIMIT: usize = 8;

pub(crate) enum Content {
    Text(Arc<str>),
    Script(String),
    /// A copy of the running program.
    Program,
}

pub(crate) struct Package<'p> {
    pub puzzle: &'p Puzzle,
    /// The texts of `--set`.
    pub settings: &'p [String],
    pub tests: &'p TestSet,
    /// For a file without a title of its own.
    pub stem: &'p str,
    pub time_limit_seconds: f64,
    /// Whether the puzzle file is to be the accepted solution that the format requires.
    pub needs_solution: bool,
}

impl Package<'_> {
    /// By path.
    pub fn files(&self) -> Vec<(String, Content)> {
        let text = |path: &str, text: String| (path.to_owned(), Content::Text(text.into()));
        let mut files = vec![
            text("problem.yaml", self.metadata()),
            text("domjudge-problem.ini", format!("timelimit = '{}'\n", self.time_limit_seconds)),
            text("problem_statement/problem.en.tex", self.statement()),
        ];
        for (path, test) in self.tests.all() {
            files.push((format!("data/{path}.in"), Content::Text(test.input.clone())));
            files.push(text(&format!("data/{path}.ans"), test.answers.cases.concat()));
            files.push(text(&format!("data/{path}.desc"), format!("{}\n", test.description)));
        }
        let validates = "gridwright validate\ncase $? in 0) exit 42 ;; 4) exit 43 ;; *) exit 1 ;; esac";
        files.extend(self.program("input_validators/validate", validates));
        if self.has_checker() {
            let judges = "gridwright validate \"$1\" --answer - 2> \"$3/judgemessage.txt\"\ncase $? in 0) exit 42 ;; 1) exit 43 ;; *) exit 1 ;; esac";
            files.extend(self.program("output_validators/accept", judges));
        }
        if self.needs_solution {
            files.extend(self.program("submissions/accepted/reference", "gridwright solve --jobs 1"));
        }
        files
    }

    fn has_checker(&self) -> bool {
        !self.puzzle.program.accepts.is_empty()
    }

    fn source(&self) -> &str {
        self.puzzle.sources(None).get(SourceId::Puzzle).map_or("", |source| &source.text)
    }

    /// The first line's comment, as a title and what follows its colon.
    fn heading(&self) -> (&str, &str) {
        let comment = self.source().lines().next().and_then(|line| line.strip_prefix("//")).unwrap_or("");
        let (title, summary) = comment.split_once(':').unwrap_or(("", comment));
        let title = title.split('(').next().unwrap_or("").trim();
        (if title.is_empty() { self.stem } else { title }, summary.trim())
    }

    fn metadata(&self) -> String {
        // A string of JSON is one of YAML too.
        let name = serde_json::Value::from(self.heading().0);
        let validation = if self.has_checker() {
            "validation: custom"
        } else {
            "validation: default\nvalidator_flags: case_sensitive"
        };
        let longest = self.tests.all().iter().map(|(_, test)| test.answers.cases.iter().map(String::len).sum()).max();
        let output = OUTPUT_LIMIT.max((2 * longest.unwrap_or(0_usize)).div_ceil(1 << 20) + 1);
        format!("name: {name}\nuuid: {}\n{validation}\nlimits:\n  output: {output}\n", self.uuid())
    }

    /// Of version 8, whose bits are free to choose: here a hash of the puzzle, so that the same file gives the same bytes.
    fn uuid(&self) -> String {
        let [high, low] = [1, 2].map(|seed| FixedState::with_seed(seed).hash_one((self.source(), self.settings)));
        let digits = format!("{:016x}{:016x}", high & !0xf000 | 0x8000, low >> 2 | 1 << 63);
        [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
    }

    fn statement(&self) -> String {
        let ((title, summary), sources) = (self.heading(), self.puzzle.sources(None));
        let program = &self.puzzle.program;
        let comment = |span| format!("%   {}\n", sources.text(span).split_whitespace().collect::<Vec<_>>().join(" "));
        let declared = program.format.readings().into_iter().filter_map(|reading| reading.declaration());
        let mut lines: Vec<String> = declared.map(|span| comment(sources.line_around(span))).collect();
        lines.dedup();
        let promises: String = program.expects.iter().map(|promise| comment(promise.span)).collect();
        let queries: String = program.queries.iter().map(|query| comment(query.value.span)).collect();
        format!(
            "\\problemname{{{}}}\n\n% Tell the story and the rules here.\n{}\n\n\\section*{{Input}}\n\n\
             % Describe what the puzzle file reads:\n{}% and what it promises:\n{promises}\n\\section*{{Output}}\n\n\
             % Describe what it prints for each case:\n{queries}",
            as_tex(title),
            as_tex(summary),
            lines.concat(),
        )
    }

    /// In `command`, `gridwright` takes a subcommand, and puts the puzzle file after it.
    fn program(&self, folder: &str, command: &str) -> [(String, Content); 4] {
        let settings: String =
            self.settings.iter().map(|it| format!(" '--set={}'", it.replace('\'', "'\\''"))).collect();
        let run = format!(
            "#!/bin/sh\nhere=$(dirname \"$0\")\ngridwright() {{\n  action=$1\n  shift\n  \
             \"$here/gridwright\" \"$action\" \"$here/problem.puzzle\"{settings} \"$@\"\n}}\n{command}\n"
        );
        let build = "#!/bin/sh\n# The copy of gridwright runs only on the kind of system that made it. Elsewhere, an installed one stands in.\n\
             cd \"$(dirname \"$0\")\" && chmod +x run gridwright\n./gridwright --version || cp \"$(command -v gridwright)\" gridwright\n";
        [
            ("build", Content::Script(build.into())),
            ("run", Content::Script(run)),
            ("gridwright", Content::Program),
            ("problem.puzzle", Content::Text(self.source().into())),
        ]
        .map(|(name, content)| (format!("{folder}/{name}"), content))
    }
}

fn as_tex(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' => "\\textbackslash{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '`' => String::new(),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}
