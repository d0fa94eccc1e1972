//! An endless board is a finite *window* of the plane. Asking for a cell beyond it is a *miss*, which the board records.
//! Work that has had a miss is void, and is done again on a wider window. So the size of the window never shows.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Board, MAX_CELLS};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::meter::{Effort, Monitor};
use crate::base::pool::locked;
use crate::base::stop::Interrupt;
use crate::base::stop::Result;

/// What spreads one way mostly spreads the others too, so each side grows by up to this much.
const MAX_SPARE: i64 = 256;

#[derive(Debug, Default)]
pub(super) struct Misses {
    are_any: AtomicBool,
    /// The least and the greatest position along each axis.
    bounds: Mutex<Option<[(i64, i64); 3]>>,
}

impl Misses {
    #[cold]
    pub fn note(&self, position: [i64; 3]) {
        let mut bounds = locked(&self.bounds);
        let known = bounds.unwrap_or(position.map(|at| (at, at)));
        *bounds = Some([0, 1, 2].map(|axis| (known[axis].0.min(position[axis]), known[axis].1.max(position[axis]))));
        self.are_any.store(true, Relaxed);
    }
}

impl Board {
    pub fn has_missed(&self) -> bool {
        self.misses.as_ref().is_some_and(|misses| misses.are_any.load(Relaxed))
    }

    /// Interrupts the work if it has had a miss.
    pub fn check_window(&self) -> Result<()> {
        if self.has_missed() { Err(Interrupt::WindowTooSmall.into()) } else { Ok(()) }
    }

    /// A window that has the cells that were missed, and room to spare.
    pub fn widened(&self) -> Result<Self> {
        let missed = self.misses.as_ref().and_then(|misses| *locked(&misses.bounds)).unwrap_or_default();
        let is_lacking = |level: &i64| !self.shape.has_endless_levels && !self.range(0).contains(level);
        if let Some(level) = [missed[0].0, missed[0].1].into_iter().find(is_lacking) {
            let message = format!("a cell on level {level} is needed, and this endless board has only level 0");
            let hint = "it is a plane; write `board endless levels` to have it go on above and below too";
            return Err(Diagnostic::new(Code::OffBoard, message).hint(hint).into());
        }
        let with_room = |share: i64| {
            let ranges = [0, 1, 2].map(|axis| {
                let (range, (least, most)) = (self.range(axis), missed[axis]);
                let is_endless = axis > 0 || self.shape.has_endless_levels;
                let growth = if is_endless { (range.end - range.start) / share } else { 0 };
                // Room to spare along three axes would multiply the window by 27 each time.
                let spare = if self.shape.has_endless_levels { growth / 8 } else { growth.min(MAX_SPARE) };
                let start = if least < range.start { least.saturating_sub(growth) } else { range.start - spare };
                (start, if most >= range.end { most.saturating_add(growth + 1) } else { range.end + spare })
            });
            let [first, extent] = [ranges.map(|it| it.0), ranges.map(|it| it.1.saturating_sub(it.0))];
            Self::framed(self.shape, self.sides.map(u64::from), first, extent.map(|extent| extent as u64))
        };
        with_room(1).or_else(|| with_room(8)).ok_or_else(|| {
            let message = format!("the endless board has grown past the limit of {MAX_CELLS} cells");
            Diagnostic::new(Code::BoardTooLarge, message)
                .hint(
                    "a flood or a ray that nothing stops has no end there; \
                 keep places that lie very far apart as directions from the origin, as in `offset(row, col)`",
                )
                .into()
        })
    }
}

/// Stops work soon after its board has had a miss.
pub(crate) struct Confined<'c> {
    pub monitor: &'c dyn Monitor,
    pub board: &'c Board,
}

impl Monitor for Confined<'_> {
    fn poll(&self) -> Result<()> {
        self.board.check_window()?;
        self.monitor.poll()
    }

    fn is_short_of_memory(&self) -> bool {
        self.monitor.is_short_of_memory()
    }

    fn restart_case(&self) -> Result<()> {
        self.board.check_window()?;
        self.monitor.restart_case()
    }

    fn sample(&self, place: Span) {
        self.monitor.sample(place);
    }

    fn search_begins(&self) {
        self.monitor.search_begins();
    }

    fn search_ends(&self, search: Span, answered: Option<(&'static str, Effort)>) {
        self.monitor.search_ends(search, answered);
    }
}
