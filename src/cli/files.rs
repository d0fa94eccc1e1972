//! Finding and reading files, with reports that name them.

use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::library;
use crate::base::diagnostic::{Code, Diagnostic, Source, nearest};
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::syntax::MAX_PUZZLE_BYTES;

pub(super) fn read_puzzle(path: &Path) -> Result<Source> {
    Ok(Source::decode(name_of(path), puzzle_bytes(path)?))
}

pub(super) fn puzzle_bytes(path: &Path) -> Result<Vec<u8>> {
    // Enough to be past the limit, without reading a device that has no end.
    bytes(path, MAX_PUZZLE_BYTES as u64 + 1).map_err(|error| {
        let is_missing = !path.exists() && !path.with_extension("puzzle").exists();
        let in_library = library::named(&path.to_string_lossy()).filter(|_| is_missing);
        let hint = in_library.map(|(name, _)| {
            format!("`{name}` is in the library: get it with `gridwright new {name}.puzzle --from {name}`")
        });
        error.map_fault(|fault| fault.maybe_hint(hint))
    })
}

pub(super) fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() }
}

/// At most `most` bytes of a file, or of standard input for `-`.
pub(super) fn bytes(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match path == Path::new("-") {
        true => std::io::stdin().lock().take(most).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| {
            bytes.try_reserve_exact(file.metadata()?.len().min(most) as usize)?;
            file.take(most).read_to_end(&mut bytes)
        }),
    };
    read.map(|_| bytes).map_err(|error| unreadable(path, &error))
}

fn unreadable(path: &Path, error: &std::io::Error) -> Stop {
    let entries = std::fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let (name, known) = (path.file_name().unwrap_or_default().to_string_lossy(), || names.iter().map(String::as_str));
    let meant = known().find(|it| it.strip_suffix(".puzzle") == Some(&name)).or_else(|| nearest(&name, known()));
    let reason = if error.kind() == std::io::ErrorKind::NotFound {
        "there is no such file".into()
    } else {
        error.kind().to_string()
    };
    let code = if error.kind() == std::io::ErrorKind::OutOfMemory { Code::MemoryLimit } else { Code::File };
    Diagnostic::new(code, format!("cannot read `{}`: {reason}", path.display()))
        .suggest(meant.filter(|_| !path.exists()))
        .into()
}

/// The path itself if it is no folder, and otherwise the puzzle files below it, by name.
pub(super) fn puzzles_in(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = files_of(WalkDir::new(path))?;
    files.retain(|file| file.extension().is_some_and(|ending| ending == "puzzle"));
    let none_found = || Diagnostic::new(Code::Usage, format!("there is no `.puzzle` file in `{}`", path.display()));
    if files.is_empty() { Err(none_found().into()) } else { Ok(files) }
}

/// The files of a walk that are not hidden, by name.
pub(super) fn files_of(walk: WalkDir) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in walk.sort_by_file_name().into_iter().filter_entry(is_shown) {
        match entry {
            Ok(entry) => files.extend((!entry.file_type().is_dir()).then(|| entry.into_path())),
            // A link that leads back up the tree has no new files.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let path = error.path().unwrap_or(Path::new(".")).to_owned();
                return Err(unreadable(&path, &error.into()));
            }
        }
    }
    Ok(files)
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
