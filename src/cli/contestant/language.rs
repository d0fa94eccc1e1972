//! Tells a solution's language and its main file from the names of its files, as the judges do.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::cli::files::files_of;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Language {
    Cpp,
    C,
    Rust,
    Java,
    Kotlin,
    Python,
}

impl Language {
    pub fn of(file: &Path) -> Option<Self> {
        Some(match file.extension()?.to_str()? {
            "cpp" | "cc" | "cxx" | "c++" | "C" => Self::Cpp,
            "c" => Self::C,
            "rs" => Self::Rust,
            "java" => Self::Java,
            "kt" => Self::Kotlin,
            "py" | "py3" => Self::Python,
            _ => return None,
        })
    }
}

/// The files of one solution, which is a single file or a folder.
pub(in crate::cli) struct Sources {
    pub path: PathBuf,
    pub files: Vec<PathBuf>,
}

impl Sources {
    pub fn at(path: &Path) -> Result<Self> {
        // A compiler would take a name that starts with a dash for a flag.
        let path = if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { path.to_owned() };
        let mut files = files_of(WalkDir::new(&path).follow_links(true))?;
        files.retain(|file| !file.iter().any(|part| part == "__pycache__"));
        Ok(Self { path, files })
    }

    /// The language, and the files that are written in it, with the main one first.
    pub(super) fn in_their_language(&self) -> Result<(Language, Vec<&Path>)> {
        let language = self.files.iter().filter_map(|file| Language::of(file)).min().ok_or_else(|| {
            Diagnostic::new(Code::Usage, format!("`{}` is in no language that can be built here", self.path.display()))
                .hint("those have the endings `.cpp`, `.c`, `.rs`, `.java`, `.kt` and `.py`")
        })?;
        let mut files = Vec::from_iter(self.files.iter().map(PathBuf::as_path));
        files.retain(|file| Language::of(file) == Some(language));
        let stem = |file: &Path| file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        files.sort_by_key(|file| stem(file).trim_matches('_') != "main");
        Ok((language, files))
    }
}
