//! Reading and writing files, with reports that name them.

use std::io::{Read, Write};
use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, Result, Source, did_you_mean};
use crate::syntax::MAX_PUZZLE_BYTES;

pub(super) fn read_puzzle(path: &Path) -> Result<Source> {
    // Enough to be past the limit, without reading a device that has no end.
    read(path, MAX_PUZZLE_BYTES as u64 + 1)
}

/// Reads at most `most` bytes of a file, or of standard input for `-`.
pub(super) fn read(path: &Path, most: u64) -> Result<Source> {
    let (is_standard_input, mut bytes) = (path == Path::new("-"), Vec::new());
    let read = match is_standard_input {
        true => std::io::stdin().lock().take(most).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| {
            bytes.reserve_exact(file.metadata()?.len().min(most) as usize);
            file.take(most).read_to_end(&mut bytes)
        }),
    };
    read.map_err(|error| unreadable(path, &error))?;
    Ok(Source::decode(if is_standard_input { "<stdin>".into() } else { path.display().to_string() }, bytes))
}

pub(super) fn unreadable(path: &Path, error: &std::io::Error) -> Diagnostic {
    let entries = std::fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let with_ending = Some(format!("{name}.puzzle"))
        .filter(|name| names.contains(name))
        .map(|name| format!("did you mean `{name}`?"));
    let hint = with_ending.or_else(|| did_you_mean(&name, names.iter().map(String::as_str)));
    let reason = if error.kind() == std::io::ErrorKind::NotFound {
        "there is no such file".into()
    } else {
        error.kind().to_string()
    };
    Diagnostic::new(Code::File, format!("cannot read `{}`: {reason}", path.display()))
        .maybe_hint(hint.filter(|_| !path.exists()))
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

/// A temporary file that is removed unless it is given a name.
fn draft_beside(path: &Path, bytes: &[u8]) -> std::io::Result<tempfile::NamedTempFile> {
    // The library's own way to open it would keep the file from other users.
    let mut draft = tempfile::Builder::new().make_in(folder_of(path), |path| std::fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all().map(|()| draft)
}

fn unwritable(path: &Path, error: &std::io::Error) -> Diagnostic {
    let reason = if error.kind() == std::io::ErrorKind::NotFound {
        "its folder does not exist".into()
    } else {
        error.kind().to_string()
    };
    Diagnostic::new(Code::File, format!("cannot write `{}`: {reason}", path.display()))
}
