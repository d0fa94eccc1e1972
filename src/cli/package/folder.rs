//! Writes a package whole or not at all: in a hidden folder beside it, which is then renamed.

use std::io;
use std::path::Path;

use super::solutions::Solution;
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::cli::files::folder_of;
use crate::cli::write::unwritable;
use crate::tools::package::Content;

/// An empty folder is as good as none.
pub(super) fn require_free(path: &Path) -> Result<()> {
    let is_empty_folder = || !path.is_symlink() && path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    if path.file_name().is_none() || path.symlink_metadata().is_ok() && !is_empty_folder() {
        return Err(unwritable(path, &io::ErrorKind::AlreadyExists.into())
            .map_fault(|fault| fault.hint("name a new folder, or remove this one first")));
    }
    draft_beside(path).map(drop).map_err(|error| unwritable(path, &error))
}

fn draft_beside(path: &Path) -> io::Result<tempfile::TempDir> {
    tempfile::tempdir_in(folder_of(path))
}

pub(super) fn write(
    path: &Path,
    files: Vec<(String, Content)>,
    solutions: &[Solution],
    monitor: &dyn Monitor,
) -> Result<()> {
    let draft = draft_beside(path).map_err(|error| unwritable(path, &error))?;
    // The draft itself is kept from other users, and the package must not be.
    let root = draft.path().join("package");
    let place = |name: &str| {
        let place = root.join(name);
        std::fs::create_dir_all(folder_of(&place)).map(|()| place)
    };
    let written = files.into_iter().try_for_each(|(name, content)| match content {
        Content::Text(text) => std::fs::write(place(&name)?, &*text),
        Content::Script(text) => write_script(&place(&name)?, &text),
        Content::Program => std::fs::copy(std::env::current_exe()?, place(&name)?).map(drop),
    });
    let copy = |solution: &Solution| {
        std::fs::copy(&solution.path, place(&format!("submissions/{}", solution.name))?).map(drop)
    };
    written.and_then(|()| solutions.iter().try_for_each(copy)).map_err(|error| unwritable(path, &error))?;
    monitor.poll().or_else(|stop| if stop.is_limit() { Ok(()) } else { Err(stop) })?;
    // Neither of these touches a folder that has come to hold something meanwhile.
    let _ = std::fs::remove_dir(path);
    std::fs::rename(root, path).map_err(|error| unwritable(path, &error))
}

fn write_script(path: &Path, text: &str) -> io::Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    io::Write::write_all(&mut options.write(true).create_new(true).open(path)?, text.as_bytes())
}
