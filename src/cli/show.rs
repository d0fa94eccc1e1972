//! `gridwright show`.

use std::path::{Path, PathBuf};

use super::Status;
use super::console::Console;
use super::one_case::CaseArguments;
use super::watch::Watch;
use super::write::replace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::tools::picture::Picture;
use crate::tools::show::show;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Write a figure (.svg) or a page that steps through the route (.html), and not to the terminal
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    case: CaseArguments,
}

pub(super) fn run(Arguments { output, case }: &Arguments, console: &Console) -> Status {
    let form = |path: &Path| form_of(path, case.reads(path)).map_err(|error| console.fail(error));
    let output = output.as_deref().map(|path| form(path).map(|form| (path, form))).transpose()?;
    let (loaded, watch) = (case.load(console)?, Watch::new(console, case.limits, false));
    loaded.on_stage(console, &watch, |stage| {
        let (picture, result) = show(stage, loaded.query, &[])?;
        match output {
            None => {
                if console.out_is_terminal {
                    // Where there is no keyboard to read, the picture alone must do.
                    let _ = super::animation::play(&picture, console.terminal_for_answers().in_colour);
                }
                let heading = if stage.has_title { format!("{}\n\n", stage.case_name) } else { String::new() };
                console.print_drawn(&(heading + &console.terminal_for_answers().draw(&picture)))?;
            }
            Some(_) if picture.panels.is_empty() => {}
            Some((path, form)) => replace(path, form(&picture).as_bytes())?,
        }
        result
    })
}

fn form_of(path: &Path, is_being_read: bool) -> Result<fn(&Picture) -> String> {
    let refusal =
        |reason: &str| Diagnostic::new(Code::Usage, format!("cannot draw into `{}`: {reason}", path.display()));
    match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        _ if is_being_read => Err(refusal("this command reads that file").into()),
        Some("svg") => Ok(Picture::svg),
        Some("html" | "htm") => Ok(Picture::html),
        _ => Err(refusal("its ending names no form")
            .hint("end the name in `.svg` or `.html`; for text, use `>` instead")
            .into()),
    }
}
