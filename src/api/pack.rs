//! An input as a list of levels.

use crate::base::diagnostic::Report;

/// What [`Run::pack`](crate::Run::pack) found.
///
/// ```
/// let text = "input { comments \";\"; cases { grid } }; legend { '.' = floor }; query count(floor)";
/// let puzzle = gridwright::Puzzle::compile("floors.puzzle", text).unwrap();
/// let pack = puzzle.on("pack", "; Hall\n..\n\n.x\n\n...").pack()?;
/// assert_eq!(pack.titles, [Some("Hall".to_owned())]);
/// assert!(pack.reports[0].message().contains("case 2"));
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pack {
    /// One for each level before the first that cannot be read. A title that only repeats the level's number is left out.
    pub titles: Vec<Option<String>>,
    /// Whether the puzzle's input can hold several levels.
    pub takes_levels: bool,
    /// The warnings about the text, and last the error that ended the reading, if one did.
    pub reports: Vec<Report>,
}
