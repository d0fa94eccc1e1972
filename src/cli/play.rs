//! `gridwright play`.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Status;
use super::console::Console;
use super::keyboard::{Event, Keyboard, Quit};
use super::one_case::CaseArguments;
use super::screen::{Screen, unusable};
use super::trophies::Trophies;
use super::watch::Watch;
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::meter::Monitor;
use crate::base::pool::locked;
use crate::base::stop::Interrupt;
use crate::base::stop::{Result, Stop};
use crate::solve::Subject;
use crate::tools::paint::Pack;
use crate::tools::picture::{Picture, Terminal};
use crate::tools::play::{Key, Progress, Session, Standing, replay_to, with_game};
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
                let (narrator, mut end) = (Narrator::new(stage, game), None);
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
    let result = play_levels((subject, case.case.is_some()), loaded.query, console, &watch, &mut summaries);
    watch.quit.signals.obey();
    console.print(&summaries).and(result).map_err(|error| console.fail_with(&[Report::new(error, subject.sources)]))
}

/// Plays one case after another on one screen, and notes what was played in each. Unless the subject's case has been asked for,
/// it starts with the first that has not been won.
fn play_levels(
    (mut subject, is_asked_for): (Subject, bool),
    query: Option<usize>,
    console: &Console,
    watch: &GameWatch,
    summaries: &mut String,
) -> Result<()> {
    let Pack { levels, reports, .. } = Pack::read(subject)?;
    // What is wrong with a level that can be read is said when that is played.
    let unread = reports.into_iter().find(|report| report.is_error);
    let (mut trophies, mut devices, mut shows_details) = (Trophies::of(subject, &levels), None, false);
    if !is_asked_for {
        subject.case = trophies.left().next().unwrap_or(1);
    }
    if let Some(error) = unread.as_ref().filter(|_| subject.case <= levels.len() as i64) {
        console.show(&Report::new(error.clone(), subject.sources));
    }
    loop {
        let next = subject.on_stage(|stage| {
            let warnings = stage.warnings();
            with_game(stage, query, &mut |stage, game, scope| {
                let mut session = Session::new(stage, game, scope, Progress::with_details(shows_details))?;
                session.standing = levels.get(subject.case as usize - 1).filter(|_| levels.len() > 1).map(|level| {
                    let title = level.name(subject.case).map_or(String::new(), |name| format!(" ({name})"));
                    let won = if trophies.left().any(|it| it == subject.case) { "" } else { " ✓" };
                    Standing {
                        name: format!("level {} of {}{title}{won}", subject.case, levels.len()),
                        is_last: subject.case == levels.len() as i64,
                        others_left: trophies.left().filter(|&it| it != subject.case).count(),
                    }
                });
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
                let missing =
                    unread.iter().map(|error| format!("Warning: the pack ends early, since {}.", error.message));
                session.progress.message.extend(missing);
                let next = interact(&mut session, (subject.case, &mut trophies), (screen, keyboard), console, watch);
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
    (level, trophies): (i64, &mut Trophies),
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
        let view = session.view();
        if view.walker.1 != 1 || view.has_other_starts || !view.choices.is_empty() {
            screen.take_clicks()?;
        }
        if session.is_won()
            && session.standing.is_some()
            && let Err(error) = trophies.add(level)
        {
            session.progress.message.push(format!("Warning: this win cannot be kept: {}.", error.kind()));
        }
        draw(screen, session, None)?;
        let event = match keyboard.waiting_event()? {
            Some(event) => event,
            None => {
                watch.run(Some(MAX_LOOK_AHEAD_TIME), || session.look_ahead())?;
                draw(screen, session, None)?;
                keyboard.next_event()?
            }
        };
        let event = match (event, Screen::size()) {
            (Event::Click(column, line), (width, height)) => {
                let key = session.key_at(Terminal { in_colour, width: Some(width) }, height, (column, line));
                key.map_or(Event::Click(column, line), Event::Key)
            }
            (event, _) => event,
        };
        let is_last = session.standing.as_ref().is_none_or(|standing| standing.is_last);
        match event {
            Event::Quit => return Ok(None),
            Event::Level(step) => {
                watch.run(None, || Ok(()))?;
                if if step > 0 { !is_last } else { level > 1 } {
                    return Ok(Some(level + step));
                }
                session.progress.message =
                    vec![format!("This is the {} level.", if step > 0 { "last" } else { "first" })];
            }
            Event::Key(Key::Action) if session.is_won() && session.standing.is_some() => {
                if let Some(next) = if is_last { trophies.left().next() } else { Some(level + 1) } {
                    return watch.run(None, || Ok(())).map(|_| Some(next));
                }
            }
            // One key too many must not undo a win.
            Event::Key(key) if session.is_won() && !matches!(key, Key::Undo | Key::Restart | Key::Details) => {}
            Event::Click(..) => {}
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
