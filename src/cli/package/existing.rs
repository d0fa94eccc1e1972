//! What a package's folder holds before a run, and which of it the setter has written.
//!
//! Each run leaves a record with a hash of each file that it has made, and of each key in a YAML file. Whatever is not in that
//! record, or no longer has its hash, is the setter's.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use yaml_edit::YamlFile;
use yaml_edit::path::YamlPath;

use crate::base::diagnostic::{Code, Diagnostic, Source};
use crate::base::stop::Result;
use crate::cli::files::{bytes, files_of};
use crate::cli::write::unwritable;
use crate::tools::package::{Statement, Version, WrittenStatement};

pub(super) const RECORD: &str = "made-by-gridwright.txt";
const RECORD_HEADING: &str = "# `gridwright package` replaces each of these for as long as it has this hash.\n";

/// Hashes under a file's path, or under `PATH#KEY`.
pub(super) type Hashes = BTreeMap<String, u64>;

/// The function is a fixed one, so that a later release can read the record.
pub(super) fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

pub(super) fn record_text(record: &Hashes) -> String {
    record.iter().fold(RECORD_HEADING.to_owned(), |text, (name, hash)| text + &format!("{hash:016x} {name}\n"))
}

/// A relative path as a package writes it, on any system.
pub(super) fn slashed(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}

#[derive(Default)]
pub(super) struct Existing {
    pub root: PathBuf,
    /// `None` if there is no package yet.
    pub version: Option<Version>,
    pub uuid: Option<String>,
    pub record: Hashes,
    pub files: Hashes,
}

impl Existing {
    pub fn read(root: &Path) -> Result<Self> {
        let mut existing = Self { root: root.to_owned(), ..Self::default() };
        let is_free = root.symlink_metadata().is_err() || root.is_dir() && files_of(WalkDir::new(root))?.is_empty();
        if is_free {
            return Ok(existing);
        }
        if !root.join("problem.yaml").is_file() {
            let hint = "it is no package, since it has no `problem.yaml`; name a new folder";
            return Err(unwritable(root, &ErrorKind::AlreadyExists.into()).map_fault(|fault| fault.hint(hint)));
        }
        for file in files_of(WalkDir::new(root).follow_links(true))?.iter().filter(|file| file.is_file()) {
            existing.files.insert(slashed(file.strip_prefix(root).unwrap_or(file)), hash(&bytes(file, u64::MAX)?));
        }
        if existing.files.remove(RECORD).is_some() {
            let entry = |line: &str| {
                let (hash, name) = line.split_once(' ')?;
                Some((name.to_owned(), u64::from_str_radix(hash, 16).ok()?))
            };
            existing.record = existing.text(RECORD)?.lines().filter_map(entry).collect();
        }
        let problem = existing.yaml("problem.yaml")?.ensure_document();
        let text =
            |key: &str| Some(problem.try_get_path(key).ok()?.as_scalar()?.as_string()).filter(|it| !it.is_empty());
        let is_legacy = text("problem_format_version").is_none_or(|version| version.starts_with("legacy"));
        existing.version = Some(if is_legacy { Version::Legacy } else { Version::Current });
        existing.uuid = text("uuid");
        Ok(existing)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn is_setters(&self, path: &str) -> bool {
        self.files.get(path).is_some_and(|hash| self.record.get(path) != Some(hash))
    }

    fn text(&self, path: &str) -> Result<String> {
        Ok(Source::decode(path, bytes(&self.root.join(path), u64::MAX)?).text)
    }

    pub fn yaml(&self, path: &str) -> Result<YamlFile> {
        let text = String::from_utf8(bytes(&self.root.join(path), u64::MAX)?).map_err(|_| "it is not UTF-8".to_owned());
        let parsed = text.and_then(|text| text.parse().map_err(|error: yaml_edit::YamlError| error.to_string()));
        parsed.map_err(|why| {
            Diagnostic::new(Code::File, format!("cannot read `{}`: {why}", self.root.join(path).display())).into()
        })
    }

    pub fn with_statement<T>(&self, version: Version, work: impl FnOnce(&WrittenStatement) -> T) -> T {
        let place = |name: &str| format!("{}/{name}", version.statement_folder());
        let (markdown, start) = (place(Statement::MARKDOWN), place("problem."));
        work(&WrittenStatement {
            markdown: self.text(&markdown).ok().filter(|_| self.is_setters(&markdown)),
            has_other: self.paths().any(|path| path.starts_with(&start) && self.is_setters(path)),
            has_own_english: [Statement::TEX, "problem.tex", "problem.en.md", "problem.en.pdf"]
                .iter()
                .any(|name| self.is_setters(&place(name))),
            file: &|name| {
                let path = Some(place(name)).filter(|path| self.files.contains_key(path))?;
                bytes(&self.root.join(path), u64::MAX).ok()
            },
        })
    }
}
