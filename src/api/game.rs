//! A game that its caller can keep. A session borrows from the stack, so each call opens one and keeps its progress.

use std::fmt;

use super::Limits;
use crate::base::diagnostic::{Report, Source, Sources};
use crate::base::pool::with_deep_stack;
use crate::base::stop;
use crate::compile::program::Program;
use crate::compile::rewrite::rewrite;
use crate::data::board::Cell;
use crate::runtime::eval::Env;
use crate::runtime::input::Case;
use crate::solve::Subject;
use crate::tools::picture::{Panel, Picture};
use crate::tools::play::{Key, Progress, Session, View, with_game};

/// A puzzle that is being played by its own rules, from [`Run::play`](crate::Run::play).
///
/// ```
/// use gridwright::{Key, Outlook};
///
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
/// let mut game = maze.on("input", "..#\n#..").play()?;
/// game.press(Key::Hint)?;
/// assert!(game.view().message[0].starts_with("Hint: press →"));
/// for key in [Key::Right, Key::Down, Key::Right] {
///     game.press(key)?;
///     game.look_ahead()?;
/// }
/// assert_eq!((game.view().outlook, game.view().played.as_str()), (Outlook::Won, "RDR"));
/// assert!(game.picture(40, 40).text().contains('@'));
/// # Ok::<(), gridwright::Report>(())
/// ```
pub struct Game {
    level: Level,
    now: Moment,
}

/// What stays the same from move to move.
struct Level {
    /// Rewritten.
    program: Program,
    puzzle: Option<Source>,
    flags: Vec<Source>,
    input: Source,
    case: Case,
    env: Env<'static>,
    query: Option<usize>,
    limits: Limits,
}

struct Moment {
    progress: Progress,
    view: View,
    board: (Panel, Option<Cell>),
}

impl Game {
    pub(super) fn start(subject: Subject, query: Option<usize>, limits: Limits) -> stop::Result<Self> {
        let (program, Sources { puzzle, flags, .. }) = (rewrite(subject.program), subject.sources);
        let case = subject.case_for(&program)?;
        let (env, input) = (Env::new(&program, case.values.iter().cloned()), subject.input.clone());
        let level = Level { program, puzzle: puzzle.cloned(), flags: flags.to_vec(), input, case, env, query, limits };
        Ok(Self { now: level.after(&Progress::default(), &|_| Ok(()))?, level })
    }

    /// Does what a key stands for. A move that the rules refuse is no error: the view says why.
    ///
    /// # Errors
    ///
    /// A fault in the rules, or a limit. The game then stays as it was.
    pub fn press(&mut self, key: Key) -> Result<(), Report> {
        self.change(&|session| session.press(key))
    }

    /// Searches for a moment, to learn the [`Outlook`](crate::Outlook). A limit on time or memory only leaves it unknown.
    ///
    /// # Errors
    ///
    /// As for [`Self::press`].
    pub fn look_ahead(&mut self) -> Result<(), Report> {
        self.change(&|session| session.look_ahead())
    }

    /// How the game stands.
    pub fn view(&self) -> &View {
        &self.now.view
    }

    /// The board as it is now: at most so many rows and columns of it, around the walker.
    pub fn picture(&self, rows: usize, cols: usize) -> Picture {
        let (panel, centre) = &self.now.board;
        Picture {
            title: self.level.case.name(),
            panels: vec![panel.clone().on(panel.sheet.window(*centre, rows, cols))],
        }
    }

    fn change(&mut self, act: Act) -> Result<(), Report> {
        let after = with_deep_stack(|| self.level.after(&self.now.progress, act));
        self.now = after.map_err(|error| Report::new(error, self.level.sources()))?;
        Ok(())
    }
}

type Act<'a> = &'a dyn Fn(&mut Session) -> stop::Result<()>;

impl Level {
    fn sources(&self) -> Sources<'_> {
        Sources { puzzle: self.puzzle.as_ref(), flags: &self.flags, input: Some(&self.input) }
    }

    fn after(&self, progress: &Progress, act: Act) -> stop::Result<Moment> {
        let (Self { program, input, case, env, .. }, monitor) = (self, &self.limits.watch());
        let subject = Subject { program, sources: self.sources(), input, case: case.number, monitor };
        subject.stage_for(program, (case, env), None, |stage| {
            with_game(stage, self.query, &mut |stage, game, scope| {
                let mut session = Session::new(stage, game, scope, progress.clone())?;
                act(&mut session)?;
                Ok(Moment { view: session.view(), board: session.board(), progress: session.progress })
            })
        })
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Game").field("view", self.view()).finish_non_exhaustive()
    }
}
