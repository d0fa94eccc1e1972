//! `gridwright play`.

use super::Status;
use super::console::Console;
use super::one_case::CaseArguments;
use super::screen::{Event, Screen};
use super::watch::Watch;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::picture::Terminal;
use crate::play::{Key, Session, replay, with_game};
use crate::show::Narrator;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Replay these moves without a terminal, as in LDD or "L stay up"; the status is 0 if they end in a goal
    #[arg(long, value_name = "LABELS", allow_hyphen_values = true)]
    moves: Option<String>,
    #[command(flatten)]
    case: CaseArguments,
}

pub(super) fn run(Arguments { moves, case }: &Arguments, console: &Console) -> Status {
    let loaded = case.load(console)?;
    if moves.is_none() && !console.out_is_terminal {
        let error = Diagnostic::new(Code::Usage, "`play` needs a terminal on standard output");
        return Err(console.fail(error.hint("`--moves LDD` replays moves without one")));
    }
    let watch = Watch::new(console, case.limits, false);
    loaded.on_stage(console, &watch, |stage| {
        with_game(stage, loaded.query, &mut |stage, game, scope| match moves {
            Some(moves) => {
                let narrator = Narrator { game, sources: stage.sources };
                console.print(&(replay(&mut stage.evaluator, narrator, moves)? + "\n"))
            }
            None => {
                let mut session = Session::new(stage, game, scope)?;
                let result = interact(&mut session, console, &watch);
                console.print(&session.summary()).and(result)
            }
        })
    })
}

fn interact(session: &mut Session, console: &Console, watch: &Watch) -> Result<()> {
    let (mut screen, in_colour) = (Screen::open()?, console.terminal_for_answers().in_colour);
    let draw = |screen: &mut Screen, session: &Session, notice: Option<&str>| {
        screen.draw(|width, height| {
            let mut lines =
                session.screen(Terminal { in_colour, width: Some(width) }, height - usize::from(notice.is_some()));
            lines.extend(notice.map(str::to_owned));
            lines
        })
    };
    loop {
        watch.restart_quietly();
        draw(&mut screen, session, None)?;
        if !screen.has_event()? {
            session.look_ahead()?;
            draw(&mut screen, session, None)?;
        }
        match screen.next_event()? {
            Event::Quit => return Ok(()),
            Event::Redraw => {}
            Event::Key(key) => {
                watch.restart_quietly();
                if key == Key::Hint {
                    draw(&mut screen, session, Some("thinking…"))?;
                }
                session.press(key)?;
            }
        }
    }
}
