//! A package as a zip file.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use super::existing::slashed;
use crate::base::stop::Result;
use crate::cli::files::files_of;
use crate::cli::write::{replace, unwritable};
use crate::tools::package::Version;

/// Writes it beside the folder, and gives its path. DOMjudge wants the files at the top, and the current format in one folder.
pub(super) fn write(folder: &Path, version: Version) -> Result<PathBuf> {
    let root = match folder.file_name() {
        Some(name) => folder.with_file_name(name),
        None => folder.canonicalize().map_err(|error| unwritable(folder, &error))?,
    };
    let (path, top) =
        (root.with_added_extension("zip"), version.pick(Some(root.as_path()), root.parent()).unwrap_or(&root));
    let bytes = zipped(top, &files_of(WalkDir::new(&root).follow_links(true))?);
    replace(&path, &bytes.map_err(|error| unwritable(&path, &error.into()))?).map(|()| path)
}

fn zipped(top: &Path, files: &[PathBuf]) -> ZipResult<Vec<u8>> {
    let (mut zip, mut folders) = (ZipWriter::new(Cursor::new(Vec::new())), Vec::new());
    for file in files {
        let path = file.strip_prefix(top).unwrap_or(file);
        // DOMjudge finds a solution of several files by the entry for its folder.
        for folder in Vec::from_iter(path.ancestors().skip(1).map(slashed)).into_iter().rev() {
            if !folder.is_empty() && !folders.contains(&folder) {
                zip.add_directory(&folder, SimpleFileOptions::default())?;
                folders.push(folder);
            }
        }
        let is_executable =
            ["build", "run", "gridwright"].iter().any(|name| file.ends_with(name)) || which::which(file).is_ok();
        zip.start_file(
            slashed(path),
            SimpleFileOptions::default().unix_permissions(if is_executable { 0o755 } else { 0o644 }),
        )?;
        zip.write_all(&std::fs::read(file)?)?;
    }
    Ok(zip.finish()?.into_inner())
}
