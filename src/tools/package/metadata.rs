//! The YAML files of a package: those of the problem, and those of its groups of tests.

use std::fmt::{self, Display};

use serde_json::json;
use uuid::Uuid;

use super::{Package, TestSet, Version};

/// The format's default, in MiB. An answer should take at most half of it.
const OUTPUT_LIMIT: usize = 8;
/// Keeps the UUIDs of puzzle files apart from those that other programs derive from the same text.
const NAMESPACE: Uuid = uuid::uuid!("8d1c6f0e-52b7-4a39-9c41-7e03b5d2a6f8");

/// The keys of a YAML file, each with its value as YAML. A key with a dot is within another, as in `limits.memory`.
#[derive(Default)]
pub(crate) struct Keys(pub Vec<(&'static str, String)>);

impl Keys {
    fn with(mut self, key: &'static str, value: impl Display) -> Self {
        self.0.push((key, value.to_string()));
        self
    }

    /// A string of JSON is one of YAML too.
    pub(super) fn with_text(self, key: &'static str, text: &str) -> Self {
        self.with(key, json!(text))
    }
}

impl Display for Keys {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut section = "";
        for (key, value) in &self.0 {
            let Some((outer, inner)) = key.split_once('.') else {
                writeln!(out, "{key}: {value}")?;
                continue;
            };
            if std::mem::replace(&mut section, outer) != outer {
                writeln!(out, "{outer}:")?;
            }
            writeln!(out, "  {inner}: {value}")?;
        }
        Ok(())
    }
}

impl Package<'_> {
    pub(super) fn metadata(&self) -> Vec<(String, Keys)> {
        let mut files = vec![("problem.yaml".to_owned(), self.problem())];
        let (name, groups) = match self.version {
            Version::Legacy => ("testdata.yaml", self.legacy_groups()),
            Version::Current => ("test_group.yaml", self.current_groups()),
        };
        let has_keys = groups.into_iter().filter(|(_, keys)| !keys.0.is_empty());
        files.extend(has_keys.map(|(folder, keys)| (format!("{folder}/{name}"), keys)));
        files
    }

    fn problem(&self) -> Keys {
        // The first run derives the UUID from the file, so that a seed gives the same bytes. Later ones keep it.
        let derived = Uuid::new_v5(&NAMESPACE, [self.source(), &self.settings.join("\n")].concat().as_bytes());
        let mut keys = self.version.pick(Keys::default(), Keys::default().with("problem_format_version", "2025-09"));
        keys = keys.with_text("name", self.heading().0).with("uuid", self.uuid.unwrap_or(&derived.to_string()));
        if self.tests.full_score().is_some() {
            keys = keys.with("type", "scoring");
            if self.version == Version::Legacy {
                keys = keys.with("grading.show_test_data_groups", true);
            }
        }
        keys = match self.version {
            Version::Legacy if self.has_checker() => keys.with("validation", "custom"),
            Version::Legacy => keys.with("validation", "default").with("validator_flags", self.comparison().join(" ")),
            Version::Current => keys.with("limits.time_limit", format!("{:?}", self.time_limit_seconds)),
        };
        let longest = self.tests.all().iter().map(|(_, test)| test.answers.cases.iter().map(String::len).sum()).max();
        let output = OUTPUT_LIMIT.max((2 * longest.unwrap_or(0_usize)).div_ceil(1 << 20) + 1);
        keys.with("limits.memory", self.memory_bytes.div_ceil(1 << 20)).with("limits.output", output)
    }

    /// The arguments that make a judge compare outputs as `stress` does.
    fn comparison(&self) -> Vec<String> {
        let mut arguments = vec!["case_sensitive".to_owned()];
        if self.tolerance > 0.0 {
            arguments.extend(["float_tolerance".to_owned(), format!("{:e}", self.tolerance)]);
        }
        arguments
    }

    /// With scores, a group gives its points if all of its tests pass, and the samples give none.
    fn legacy_groups(&self) -> Vec<(String, Keys)> {
        let graded = |on_reject: &str, most: u32, flags: &str| {
            Keys::default().with("on_reject", on_reject).with("range", format!("0 {most}")).with("grader_flags", flags)
        };
        let mut folders = Vec::new();
        if let Some(full) = self.tests.full_score() {
            folders.push(("data".into(), graded("continue", full, "ignore_sample")));
            folders.push(("data/sample".into(), graded("continue", 0, "first_error").with("accept_score", 0)));
            folders.push(("data/secret".into(), graded("continue", full, "first_error accept_if_any_accepted")));
        }
        for group in &self.tests.groups {
            let keys = match self.tests.full_score() {
                Some(_) => graded("break", group.score, "min").with("accept_score", group.score),
                None => Keys::default(),
            };
            let folder = format!("data/{}", TestSet::folder(Some(&group.name)));
            folders.push((folder, keys.with_text("input_validator_flags", &group.name)));
        }
        folders
    }

    /// Here a folder inherits nothing from those above it. BAPCtools tries changed outputs under the settings of `valid_output`.
    fn current_groups(&self) -> Vec<(String, Keys)> {
        let keys = |score: Option<u32>| {
            let keys = Keys::default().with("output_validator_args", json!(self.comparison()));
            score.into_iter().fold(keys, |keys, score| keys.with("max_score", score))
        };
        let mut folders = vec![("data/secret".to_owned(), keys(self.tests.full_score()))];
        folders.extend(["data/sample", "data/valid_output"].map(|folder| (folder.to_owned(), keys(None))));
        for group in &self.tests.groups {
            let keys =
                keys(self.tests.full_score().map(|_| group.score)).with("input_validator_args", json!([group.name]));
            folders.push((format!("data/{}", TestSet::folder(Some(&group.name))), keys));
        }
        folders
    }
}
