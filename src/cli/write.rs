//! Writing files whole or not at all, with reports that name them.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use super::files::folder_of;
use super::signals::uninterrupted;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::base::stop::Stop;

/// A file that is there keeps its permissions, its owner and its links, hard and symbolic.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let written = match target.metadata() {
        Ok(old) if old.permissions().readonly() => Err(ErrorKind::PermissionDenied.into()),
        // A device or a pipe has no content to replace.
        Ok(old) if !old.is_file() => std::fs::write(&target, bytes),
        Ok(old) => uninterrupted(|| replace_existing(&target, &old, bytes)),
        Err(_) => uninterrupted(|| commit(AtomicWriteFile::open(&target)?, bytes)),
    };
    written.map_err(|error| unwritable(path, &error))
}

/// Renaming a draft over the file is atomic, but takes a writable folder and makes it another file.
fn replace_existing(path: &Path, old: &Metadata, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    match AtomicWriteFile::open(path) {
        Ok(draft) if keeps_links_and_owner(old, &draft.metadata()?) => commit(draft, bytes),
        _ => overwrite(&mut file, &std::fs::read(path)?, bytes),
    }
}

fn commit(mut draft: AtomicWriteFile, bytes: &[u8]) -> io::Result<()> {
    draft.write_all(bytes)?;
    draft.commit()
}

#[cfg(unix)]
fn keeps_links_and_owner(old: &Metadata, draft: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    old.nlink() == 1 && (old.uid(), old.gid()) == (draft.uid(), draft.gid())
}

/// The standard library tells neither of them here.
#[cfg(not(unix))]
fn keeps_links_and_owner(_: &Metadata, _: &Metadata) -> bool {
    true
}

/// Writes in place, and puts the old bytes back if that fails.
fn overwrite(file: &mut File, old: &[u8], new: &[u8]) -> io::Result<()> {
    let mut write = |bytes: &[u8]| {
        // The part that makes the file longer goes first, so that a full disk shows before any old byte is lost.
        let (start, growth) = bytes.split_at(old.len().min(bytes.len()));
        file.set_len(file.metadata()?.len().min(old.len() as u64))?;
        file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(growth))?;
        file.rewind().and_then(|()| file.write_all(start))?;
        file.set_len(bytes.len() as u64).and_then(|()| file.sync_all())
    };
    write(new).inspect_err(|_| _ = write(old))
}

/// Never overwrites, which `atomic-write-file` cannot promise.
pub(super) fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // The library's own way to open the draft would keep the file from other users.
        let mut draft = tempfile::Builder::new().make_in(folder_of(path), |path| File::create_new(path))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(path).map(drop).map_err(|error| error.error)
    };
    uninterrupted(write).map_err(|error| unwritable(path, &error))
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Stop {
    let reason = match error.kind() {
        ErrorKind::NotFound => "its folder does not exist".into(),
        ErrorKind::AlreadyExists => "it exists already, and is left as it is".into(),
        kind => kind.to_string(),
    };
    Diagnostic::new(Code::File, format!("cannot write `{}`: {reason}", path.display())).into()
}
