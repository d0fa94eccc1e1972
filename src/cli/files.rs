//! Reading and writing files, with reports that name them.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::library;
use crate::diagnostic::{Code, Diagnostic, Result, Source, nearest};
use crate::syntax::MAX_PUZZLE_BYTES;

pub(super) fn read_puzzle(path: &Path) -> Result<Source> {
    Ok(Source::decode(name_of(path), puzzle_bytes(path)?))
}

pub(super) fn puzzle_bytes(path: &Path) -> Result<Vec<u8>> {
    // Enough to be past the limit, without reading a device that has no end.
    bytes(path, MAX_PUZZLE_BYTES as u64 + 1).map_err(|error| {
        let is_missing = !path.exists() && !path.with_extension("puzzle").exists();
        let in_library = library::named(&path.to_string_lossy()).filter(|_| is_missing);
        error.maybe_hint(in_library.map(|(name, _)| {
            format!("`{name}` is in the library: get it with `gridwright new {name}.puzzle --from {name}`")
        }))
    })
}

/// Reads at most `most` bytes of a file, or of standard input for `-`.
pub(super) fn read(path: &Path, most: u64) -> Result<Source> {
    Ok(Source::decode(name_of(path), bytes(path, most)?))
}

pub(super) fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() }
}

fn bytes(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match path == Path::new("-") {
        true => std::io::stdin().lock().take(most).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| {
            bytes.reserve_exact(file.metadata()?.len().min(most) as usize);
            file.take(most).read_to_end(&mut bytes)
        }),
    };
    read.map(|_| bytes).map_err(|error| unreadable(path, &error))
}

fn unreadable(path: &Path, error: &std::io::Error) -> Diagnostic {
    let entries = std::fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let (name, known) = (path.file_name().unwrap_or_default().to_string_lossy(), || names.iter().map(String::as_str));
    let meant = known().find(|it| it.strip_suffix(".puzzle") == Some(&name)).or_else(|| nearest(&name, known()));
    let reason = if error.kind() == std::io::ErrorKind::NotFound {
        "there is no such file".into()
    } else {
        error.kind().to_string()
    };
    Diagnostic::new(Code::File, format!("cannot read `{}`: {reason}", path.display()))
        .suggest(meant.filter(|_| !path.exists()))
}

/// The path itself if it is no folder, and otherwise the files below it that have this ending, by name.
pub(super) fn files_in(path: &Path, ending: &str) -> Result<Vec<PathBuf>> {
    fn walk(folder: &Path, ending: &str, files: &mut Vec<PathBuf>) -> Result<()> {
        let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|error| unreadable(folder, &error))?;
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            // A link to a folder is not followed, since it may lead back here.
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                walk(&entry.path(), ending, files)?;
            } else if entry.path().extension().is_some_and(|found| found == ending) {
                files.push(entry.path());
            }
        }
        Ok(())
    }
    let mut files = Vec::new();
    if path.is_dir() {
        walk(path, ending, &mut files)?
    } else {
        files.push(path.to_owned())
    }
    let none_found = || Diagnostic::new(Code::Usage, format!("there is no `.{ending}` file in `{}`", path.display()));
    if files.is_empty() { Err(none_found()) } else { Ok(files) }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes a file whole or not at all. One that is there keeps its permissions, and a link to it stays a link.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let write = || {
        let permissions = std::fs::metadata(&target).ok().map(|it| it.permissions());
        if permissions.as_ref().is_some_and(std::fs::Permissions::readonly) {
            return Err(std::io::ErrorKind::PermissionDenied.into());
        }
        let draft = draft_beside(&target, bytes)?;
        permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
        draft.persist(&target).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| unwritable(path, &error))
}

/// Writes a new file, whole or not at all.
pub(super) fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    let created =
        draft_beside(path, bytes).and_then(|draft| draft.persist_noclobber(path).map_err(|error| error.error));
    created.map(drop).map_err(|error| unwritable(path, &error))
}

/// A temporary file that is removed unless it is given a name.
fn draft_beside(path: &Path, bytes: &[u8]) -> std::io::Result<tempfile::NamedTempFile> {
    // The library's own way to open it would keep the file from other users.
    let mut draft = tempfile::Builder::new().make_in(folder_of(path), |path| std::fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all().map(|()| draft)
}

fn unwritable(path: &Path, error: &std::io::Error) -> Diagnostic {
    let reason = match error.kind() {
        std::io::ErrorKind::NotFound => "its folder does not exist".into(),
        std::io::ErrorKind::AlreadyExists => "it exists already, and is left as it is".into(),
        kind => kind.to_string(),
    };
    Diagnostic::new(Code::File, format!("cannot write `{}`: {reason}", path.display()))
}
