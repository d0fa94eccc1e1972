//! Works out the changes that bring a package up to date, by a three-way merge.
//!
//! Each file has up to three versions: the one that the last run made, the one that is there now, and the new one. What the setter
//! has written is never replaced. A YAML file is merged in the same way key by key, so its comments and its other keys stay.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use yaml_edit::Document;
use yaml_edit::path::YamlPath;

use super::existing::{Existing, Hashes, RECORD, hash, record_text};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::cli::files::bytes;
use crate::tools::package::{Content, Keys, Statement};

#[derive(Clone)]
pub(super) struct File {
    pub bytes: Arc<[u8]>,
    pub is_executable: bool,
}

#[derive(Default)]
pub(super) struct Update {
    /// Each path with its new file, or with `None` if it is to go.
    pub changes: Vec<(String, Option<File>)>,
    pub notes: Vec<String>,
    pub conflicts: Vec<Diagnostic>,
    record: Hashes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Merge {
    /// What is there is the new version already.
    Same,
    Replace,
    Keep,
    /// The setter's version stays, though the new one differs from that which the setter started from.
    Conflict,
}

fn merge(before: Option<u64>, now: Option<u64>, new: Option<u64>) -> Merge {
    if now == new {
        Merge::Same
    } else if now.is_none() || now == before {
        Merge::Replace
    } else if new.is_none() || new == before {
        Merge::Keep
    } else {
        Merge::Conflict
    }
}

impl File {
    fn of(content: &Content) -> Result<Self> {
        let (bytes, is_executable) = match content {
            Content::Text(text) => (text.clone().into(), false),
            Content::Bytes(bytes) => (bytes.as_slice().into(), false),
            Content::Script(text) => (text.as_bytes().into(), true),
            Content::Yaml(keys) => (keys.to_string().into_bytes().into(), false),
            Content::Copy(path) => (bytes(path, u64::MAX)?.into(), false),
            Content::Program => {
                let path = std::env::current_exe().map_err(|error| Diagnostic::new(Code::File, error.to_string()))?;
                (bytes(&path, u64::MAX)?.into(), true)
            }
        };
        Ok(Self { bytes, is_executable })
    }

    fn of_text(text: String) -> Self {
        Self { bytes: text.into_bytes().into(), is_executable: false }
    }
}

impl Update {
    /// `is_kept` names the files of an earlier run that stay although this one does not make them.
    pub fn plan(existing: &Existing, files: BTreeMap<String, Content>, is_kept: &dyn Fn(&str) -> bool) -> Result<Self> {
        let mut update = Self::default();
        for path in BTreeSet::from_iter(files.keys().map(String::as_str).chain(existing.paths())) {
            let (content, before) = (files.get(path), existing.record.get(path).copied());
            if content.is_none() && is_kept(path) {
                update.record.extend(before.map(|hash| (path.to_owned(), hash)));
                continue;
            }
            let file = content.map(File::of).transpose()?;
            let new = file.as_ref().map(|file| hash(&file.bytes));
            let mut outcome = merge(before, existing.files.get(path).copied(), new);
            let is_setters = matches!(outcome, Merge::Keep | Merge::Conflict);
            match content {
                Some(Content::Yaml(keys)) if is_setters => {
                    update.merge_keys(existing, path, keys)?;
                    outcome = Merge::Keep;
                }
                Some(Content::Yaml(keys)) => update
                    .record
                    .extend(keys.0.iter().map(|(key, value)| (format!("{path}#{key}"), hash(value.as_bytes())))),
                None if is_setters && before.is_some() && path.ends_with(".yaml") => {
                    update.merge_keys(existing, path, &Keys::default())?
                }
                _ => {}
            }
            // A statement is meant to be rewritten, so a new draft is only news.
            if outcome == Merge::Conflict && path.ends_with(Statement::MARKDOWN) {
                let news = "the format, the limits or the samples have changed since it was started";
                update.notes.extend(before.map(|_| format!("read `{path}` again: {news}")));
                outcome = Merge::Keep;
            }
            if outcome == Merge::Replace {
                update.changes.push((path.to_owned(), file));
            }
            update.settle(path, outcome, before, new, "remove it to get the new one");
        }
        update.changes.push((RECORD.to_owned(), Some(File::of_text(record_text(&update.record)))));
        Ok(update)
    }

    /// A conflict keeps its old hash, so that it is told again until the setter has dealt with it.
    fn settle(&mut self, name: &str, outcome: Merge, before: Option<u64>, new: Option<u64>, hint: &str) {
        let recorded = if outcome == Merge::Conflict { before } else { new };
        self.record.extend(recorded.map(|hash| (name.to_owned(), hash)));
        if outcome == Merge::Conflict {
            let name = name.split_once('#').map_or(format!("`{name}`"), |(path, key)| format!("`{key}` in `{path}`"));
            let message = format!("your own {name} is kept, and may be out of date");
            self.conflicts.push(Diagnostic::new(Code::TestFailed, message).hint(hint));
        }
    }

    fn merge_keys(&mut self, existing: &Existing, path: &str, keys: &Keys) -> Result<()> {
        let unmergeable = |key: &str| Diagnostic::new(Code::File, format!("cannot set `{key}` in `{path}`"));
        let file = existing.yaml(path)?;
        let (document, old_text, prefix) = (file.ensure_document(), file.to_string(), format!("{path}#"));
        let ours: Document = keys.to_string().parse().unwrap_or_default();
        let recorded = existing.record.keys().filter_map(|name| name.strip_prefix(&prefix));
        for key in BTreeSet::from_iter(recorded.chain(keys.0.iter().map(|(key, _)| *key))) {
            let (name, value) = (format!("{prefix}{key}"), ours.try_get_path(key).ok());
            let new = value.as_ref().map(|value| hash(value.to_string().trim().as_bytes()));
            let now = match (document.try_get_path(key).ok(), &value) {
                (Some(own), Some(value)) if own.yaml_eq(value) => new,
                (own, _) => own.map(|own| hash(own.to_string().trim().as_bytes())),
            };
            let before = existing.record.get(&name).copied();
            let outcome = match merge(before, now, new) {
                // The name is the setter's to choose, whatever the puzzle file is called.
                Merge::Conflict if key == "name" => Merge::Keep,
                outcome => outcome,
            };
            match &value {
                _ if outcome != Merge::Replace => {}
                Some(value) => document.try_set_path(key, value).map_err(|_| unmergeable(key))?,
                None => drop(document.try_remove_path(key).map_err(|_| unmergeable(key))?),
            }
            let hint = format!("this run would write `{}`", value.map(|it| it.to_string()).unwrap_or_default().trim());
            self.settle(&name, outcome, before, new, &hint);
        }
        if file.to_string() != old_text {
            self.changes.push((path.to_owned(), Some(File::of_text(file.to_string()))));
        }
        Ok(())
    }
}
