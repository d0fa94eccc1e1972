//! `gridwright play`.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Status;
use super::console::Console;
use super::keyboard::{Event, Keyboard, Quit};
use super::one_case::CaseArguments;
use super::screen::{Screen, unusable};
use super::watch::Watch;
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::meter::Monitor;
use crate::base::pool::locked;
use crate::base::stop::Interrupt;
use crate::base::stop::{Result, Stop};
use crate::solve::Subject;
use crate::tools::picture::{Picture, Terminal};
use crate::tools::play::{Key, Progress, Session, replay_to, with_game};
use crate::tools::show::Narrator;

const MAX_LOOK_AHEAD_TIME: Duration = Duration::from_secs(1);
const MAX_HINT_TIME: Duration = Duration::from_secs(5);
/// Work gets this long even if the player has quit, so that moves typed just before `q` are still made.
const MAX_TIME_TO_FINISH: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Replay these moves without a terminal, as in LDD or "L stay up"; the status is 0 if they end in a goal
    #[arg(long, value_name = "LABELS", allow_hyphen_values = true)]
    moves: Option<String>,
    /// Also draw the board as it is after those moves, or after as many as the rules allow
    #[arg(long, requires = "moves")]
    board: bool,
    #[command(flatten)]
    case: CaseArguments,
}

pub(super) fn run(Arguments { moves, board, case }: &Arguments, console: &Console) -> Status {
    let loaded = case.load(console)?;
    if moves.is_none() && !console.out_is_terminal {
        let error = Diagnostic::new(Code::Usage, "`play` needs a terminal on standard output");
        return Err(console.fail(error.hint("`--moves LDD` replays moves without one")));
    }
    let watch = Watch::new(console, case.limits, false);
    if let Some(moves) = moves {
        return loaded.on_stage(console, &watch, |stage| {
            with_game(stage, loaded.query, &mut |stage, game, scope| {
                let (narrator, mut end) = (Narrator { game, sources: stage.sources }, None);
                let outcome = replay_to(&mut stage.evaluator, narrator, moves, &mut end);
                // Work on too small a window of an endless board is done again.
                if let Some(end) = end.filter(|_| *board && !outcome.as_ref().is_err_and(Stop::is_fatal)) {
                    let mut session = Session::new(stage, game, scope, Progress::with_details(true))?;
                    session.jump_to(end)?;
                    let picture = Picture { title: String::new(), panels: vec![session.board().0.cropped()?] };
                    console.print_drawn(&(console.terminal_for_answers().draw(&picture) + "\n"))?;
                }
                console.print(&(outcome? + "\n"))
            })
        });
    }
    let watch = GameWatch { watch: &watch, quit: Quit::new(), step: Mutex::new(None) };
    let (subject, mut summaries) = (loaded.subject(&watch), String::new());
    let result = play_levels(subject, loaded.query, console, &watch, &mut summaries);
    watch.quit.signals.obey();
    console.print(&summaries).and(result).map_err(|error| console.fail_with(&[Report::new(error, subject.sources)]))
}

/// Plays one case after another on one screen, and notes what was played in each.
fn play_levels(
    mut subject: Subject,
    query: Option<usize>,
    console: &Console,
    watch: &GameWatch,
    summaries: &mut String,
) -> Result<()> {
    let (is_in_pack, mut devices) = (subject.case > 1 || subject.has_case(2), None);
    let mut shows_details = false;
    loop {
        let next = subject.on_stage(|stage| {
            let warnings = stage.warnings();
            with_game(stage, query, &mut |stage, game, scope| {
                let mut session = Session::new(stage, game, scope, Progress::with_details(shows_details))?;
                (session.is_in_pack, session.is_last) = (is_in_pack, !subject.has_case(subject.case + 1));
                let (screen, keyboard) = match &mut devices {
                    Some(devices) => {
                        session.progress.message =
                            warnings.iter().map(|warning| format!("Warning: {}.", warning.message)).collect();
                        devices
                    }
                    None => {
                        warnings
                            .iter()
                            .for_each(|warning| console.show(&Report::new(warning.clone(), subject.sources)));
                        watch.quit.signals.hold().map_err(unusable)?;
                        devices.insert((Screen::open()?, Keyboard::open(&watch.quit)?))
                    }
                };
                let next = interact(&mut session, subject, (screen, keyboard), console, watch);
                shows_details = session.progress.shows_details;
                if session.has_begun() || !matches!(next, Ok(Some(_))) {
                    *summaries += &session.summary();
                }
                next
            })
        });
        let Some(next) = next? else { return Ok(()) };
        subject.case = next;
    }
}

/// Gives the case to go on to, unless the player quits.
fn interact(
    session: &mut Session,
    subject: Subject,
    (screen, keyboard): (&mut Screen, &Keyboard),
    console: &Console,
    watch: &GameWatch,
) -> Result<Option<i64>> {
    let in_colour = console.terminal_for_answers().in_colour;
    let draw = |screen: &mut Screen, session: &Session, notice: Option<&str>| {
        screen.draw(|width, height| {
            let mut lines =
                session.screen(Terminal { in_colour, width: Some(width) }, height - usize::from(notice.is_some()));
            lines.extend(notice.map(str::to_owned));
            lines
        })
    };
    loop {
        draw(screen, session, None)?;
        let event = match keyboard.waiting_event()? {
            Some(event) => event,
            None => {
                watch.run(Some(MAX_LOOK_AHEAD_TIME), || session.look_ahead())?;
                draw(screen, session, None)?;
                keyboard.next_event()?
            }
        };
        match event {
            Event::Quit => return Ok(None),
            Event::Level(step) => {
                watch.run(None, || Ok(()))?;
                if subject.has_case(subject.case + step) {
                    return Ok(Some(subject.case + step));
                }
                session.progress.message =
                    vec![format!("This is the {} level.", if step > 0 { "last" } else { "first" })];
            }
            Event::Key(Key::Action) if session.is_won() && !session.is_last => {
                return watch.run(None, || Ok(())).map(|_| Some(subject.case + 1));
            }
            Event::Resize => screen.invalidate(),
            Event::Key(Key::Hint) => {
                draw(screen, session, Some("thinking…"))?;
                watch.run(Some(MAX_HINT_TIME), || session.press(Key::Hint))?;
            }
            Event::Key(key) => {
                if !watch.run(None, || session.press(key))? {
                    return Ok(None);
                }
            }
        }
    }
}

/// Adds to the limits of a run: a time limit for each search of a game, and an end to any work when the player quits.
struct GameWatch<'w> {
    watch: &'w Watch<'w>,
    quit: Quit,
    /// When the current piece of work began, and its time limit.
    step: Mutex<Option<(Instant, Option<Duration>)>>,
}

impl GameWatch<'_> {
    /// Returns false if the player's quitting cut the work short.
    fn run(&self, time_limit: Option<Duration>, work: impl FnOnce() -> Result<()>) -> Result<bool> {
        self.watch.restart_quietly();
        *locked(&self.step) = Some((Instant::now(), time_limit));
        match work() {
            Err(error) if error.is_interrupt(Interrupt::Cancelled) => Ok(false),
            result => result.map(|()| true),
        }
    }
}

impl Monitor for GameWatch<'_> {
    fn poll(&self) -> Result<()> {
        match locked(&self.step).map(|(began, time_limit)| (began.elapsed(), time_limit)) {
            Some((elapsed, _)) if elapsed > MAX_TIME_TO_FINISH && self.quit.is_wanted() => {
                Err(Interrupt::Cancelled.into())
            }
            Some((elapsed, Some(limit))) if elapsed > limit => {
                Err(Diagnostic::new(Code::TimeLimit, "this takes too long").into())
            }
            _ => self.watch.poll(),
        }
    }

    fn is_short_of_memory(&self) -> bool {
        self.watch.is_short_of_memory()
    }
}
