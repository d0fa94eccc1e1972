//! The validators of a package.
//!
//! A judge has no gridwright, so each is a folder with a copy of the program, the puzzle file and two scripts.

use super::{Content, Package, Version};

/// DOMjudge keeps the x bit only on `build` and `run`, and builds as a user who may write the folder but owns no file. So the
/// script cannot mark the program itself, and marks a copy.
const BUILD: &str = r#"#!/bin/sh
# The copy of gridwright runs only on the kind of system that it was built for. Elsewhere, an installed one stands in.
set -e
cd "$(dirname "$0")"
for program in ./gridwright "$(command -v gridwright)"; do
  if cp "$program" gridwright.new && chmod 755 gridwright.new && ./gridwright.new --version; then
    mv -f gridwright.new gridwright
    [ -x run ] || chmod +x run
    exit 0
  fi
done
echo "gridwright does not run on this system. Make the package with a static build for it." >&2
exit 1
"#;

fn flag(name: &str, value: &str) -> String {
    format!(" '--{name}={}'", value.replace('\'', "'\\''"))
}

impl Package<'_> {
    pub(super) fn validators(&self) -> Vec<(String, Content)> {
        // The judge passes the name of a test's group.
        let mut validates = String::from("case $1 in\n");
        for group in self.tests.groups.iter().filter(|group| !group.promises.is_empty()) {
            let promises = String::from_iter(group.promises.iter().map(|promise| flag("where", promise)));
            validates += &format!("  '{}') gridwright validate{promises} ;;\n", group.name);
        }
        validates += "  *) gridwright validate ;;\nesac\ncase $? in 0) exit 42 ;; 4) exit 43 ;; *) exit 1 ;; esac";
        let mut files = Vec::from(self.program("input_validators/validate", &validates));
        if self.has_checker() {
            let judges = format!(
                "gridwright validate \"$1\" --answer - --tolerance {} 2> \"$3/judgemessage.txt\"\n\
                 case $? in 0) exit 42 ;; 1) exit 43 ;; *) exit 1 ;; esac",
                self.tolerance
            );
            files.extend(self.program(self.version.pick("output_validators/accept", "output_validator"), &judges));
        } else if self.version == Version::Current {
            // BAPCtools wants something to check each answer file, down to its blanks.
            let compares = r#"[ "$(gridwright solve "$1" --jobs 1 | cksum)" = "$(cksum)" ] && exit 42 || exit 43"#;
            files.extend(self.program("answer_validators/solve", compares));
        }
        files
    }

    /// In `command`, `gridwright` takes a subcommand, and puts the puzzle file after it.
    fn program(&self, folder: &str, command: &str) -> [(String, Content); 4] {
        let settings = String::from_iter(self.settings.iter().map(|setting| flag("set", setting)));
        let run = format!(
            "#!/bin/sh\nhere=$(dirname \"$0\")\ngridwright() {{\n  action=$1\n  shift\n  \
             \"$here/gridwright\" \"$action\" \"$here/problem.puzzle\"{settings} \"$@\"\n}}\n{command}\n"
        );
        [
            ("build", Content::Script(BUILD.into())),
            ("run", Content::Script(run)),
            ("gridwright", Content::Program),
            ("problem.puzzle", Content::Text(self.source().into())),
        ]
        .map(|(name, content)| (format!("{folder}/{name}"), content))
    }
}
