//! Changes a package whole or not at all.
//!
//! All new files are first written into a hidden folder. For a new package, that folder is renamed. In an existing one the files
//! are moved into place one by one, with signals held back, and the moves are undone if one fails. Replacing the whole folder would
//! be simpler, but would take it from under the setter's shell and editor.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::update::File;
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::cli::files::folder_of;
use crate::cli::signals::uninterrupted;
use crate::cli::write::unwritable;

pub(super) fn require_writable(root: &Path) -> Result<()> {
    hidden_folder(root).map(drop).map_err(|error| unwritable(root, &error))
}

fn hidden_folder(root: &Path) -> io::Result<tempfile::TempDir> {
    tempfile::tempdir_in(if root.is_dir() { root } else { folder_of(root) })
}

pub(super) fn apply(root: &Path, changes: &[(String, Option<File>)], monitor: &dyn Monitor) -> Result<()> {
    let hidden = hidden_folder(root).map_err(|error| unwritable(root, &error))?;
    // The hidden folder itself is kept from other users, and the package must not be.
    let [new, old] = ["new", "old"].map(|name| hidden.path().join(name));
    for (path, file) in changes {
        file.iter()
            .try_for_each(|file| write(&new.join(path), file))
            .map_err(|error| unwritable(&root.join(path), &error))?;
    }
    monitor.poll().or_else(|stop| if stop.is_limit() { Ok(()) } else { Err(stop) })?;
    if !root.is_dir() {
        return std::fs::rename(new, root).map_err(|error| unwritable(root, &error));
    }
    let mut moves = Vec::new();
    for (path, file) in changes {
        if root.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir()) {
            moves.push([root.join(path), old.join(path)]);
        }
        if file.is_some() {
            moves.push([new.join(path), root.join(path)]);
        }
    }
    let moved = uninterrupted(|| move_all(&moves));
    for (path, _) in changes {
        // Removing a folder fails unless it is empty.
        let folders = Path::new(path).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        folders.for_each(|folder| _ = std::fs::remove_dir(root.join(folder)));
    }
    moved.map_err(|error| unwritable(root, &error))
}

fn move_all(moves: &[[PathBuf; 2]]) -> io::Result<()> {
    for (done, [from, to]) in moves.iter().enumerate() {
        if let Err(error) = std::fs::create_dir_all(folder_of(to)).and_then(|()| std::fs::rename(from, to)) {
            moves[..done].iter().rev().for_each(|[from, to]| _ = std::fs::rename(to, from));
            return Err(error);
        }
    }
    Ok(())
}

fn write(path: &Path, file: &File) -> io::Result<()> {
    std::fs::create_dir_all(folder_of(path))?;
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if file.is_executable { 0o777 } else { 0o666 });
    options.write(true).create_new(true).open(path)?.write_all(&file.bytes)
}
