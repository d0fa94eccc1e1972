//! `gridwright new`.

use std::path::PathBuf;

use super::console::Console;
use super::write::create;
use super::{Status, library};
use crate::base::diagnostic::{Code, Diagnostic, nearest};
use crate::base::stop::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The file to write; one that is there is never overwritten
    #[arg(required_unless_present = "list")]
    path: Option<PathBuf>,
    /// Copy this library puzzle, and not the starter
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
    /// Name the library's puzzles
    #[arg(long, conflicts_with_all = ["path", "from"])]
    list: bool,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let result = match &arguments.path {
        None => console.print(&list()),
        Some(path) => text(arguments.from.as_deref()).and_then(|text| create(path, text.as_bytes())).inspect(|()| {
            console.note(&format!("wrote {0}; try `gridwright test {0}` and `gridwright show {0}`", path.display()));
        }),
    };
    result.map_err(|error| console.fail(error))
}

/// Each library puzzle opens with a line that says what it is.
fn list() -> String {
    let width = library::puzzles().map(|(name, _)| name.len()).max().unwrap_or(0);
    let line = |(name, text): (&str, &str)| {
        format!("{name:width$} {}\n", text.lines().next().unwrap_or_default().trim_start_matches('/'))
    };
    library::puzzles().map(line).collect()
}

fn text(from: Option<&str>) -> Result<&'static str> {
    let Some(name) = from else { return Ok(include_str!("starter.puzzle")) };
    library::named(name).map(|(_, text)| text).ok_or_else(|| {
        let error = Diagnostic::new(Code::Usage, format!("the library has no puzzle named `{name}`"));
        error
            .hint("`gridwright new --list` names them all")
            .suggest(nearest(name, library::puzzles().map(|(name, _)| name)))
            .into()
    })
}
