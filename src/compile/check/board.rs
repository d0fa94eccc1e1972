//! `board` lines, and `with board = …`.

use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{Definition, Expr, ExprKind, GlobalId, Update};
use crate::compile::syntax::tree::{BoardKind, Name};
use crate::data::builtin::{Builtin, Id, Needs};
use crate::data::value::Type;

impl Checker<'_> {
    pub(super) fn board(&mut self) {
        use BoardKind::{Endless, Hex, Horizontally, Levels, Outside, Repeats, Vertically, Wraps};
        let boards = &self.file.boards;
        let hint = "a board has an outside, wraps, is endless or repeats; `hex` goes on the same line";
        self.only_once("`board`", hint, boards.iter().map(|board| board.1));
        let has = |kind: BoardKind| boards.iter().any(|board| board.0.contains(&kind));
        let shape = &mut self.program.shape;
        (shape.has_outside, shape.wraps, shape.is_hex) = (has(Outside), has(Wraps), has(Hex));
        (shape.is_endless, shape.repeats) = (has(Endless) || has(Repeats), has(Repeats));
        shape.only_wrapping_axis = has(Vertically).then_some(1).or(has(Horizontally).then_some(2));
        (shape.has_endless_levels, shape.has_levels, self.program.adds_levels) =
            (has(Levels), has(Levels), has(Levels));
        let is_rim = |word: &&BoardKind| matches!(word, Outside | Wraps | Endless | Repeats);
        for (_, span) in boards.iter().filter(|(words, _)| words.iter().filter(is_rim).count() > 1) {
            let error = Diagnostic::new(Code::Duplicate, "this gives the board two kinds of rim").at(*span);
            self.report(error.hint("keep one of `outside`, `wraps`, `endless` and `repeats`"));
        }
    }

    pub(super) fn computed_board(&mut self) {
        let boards = &self.file.computed_boards;
        self.only_once("`board =`", "for a second board, write `with board = …`", boards.iter().map(|it| it.span));
        self.has_grid |= self.program.shape.is_endless;
        let Some(tree) = boards.first() else { return };
        let rows = self.root(tree);
        let reads = self.program.reads(&rows);
        let is_place = |id: &GlobalId| {
            matches!(self.program[*id].definition, Definition::Field) && self.program[*id].ty.has_places()
        };
        let needed = match reads.globals.iter().map(GlobalId).find(is_place) {
            Some(field) => Some(format!("`{}`, which lies on it", self.program[field].name)),
            None => (reads.grid && !self.has_grid).then(|| "a grid, and the input has none".to_owned()),
        };
        if let Some(needed) = needed {
            let error = Diagnostic::new(Code::Misplaced, format!("the board cannot be made from {needed}"));
            self.report_missing(error.at(rows.span).hint("make it from the input's `grid`, or from its other fields"));
        }
        self.program.board = Some(self.as_rows(rows));
        self.has_grid = true;
    }

    pub(super) fn on_board(&mut self, body: Expr, name: &Name, update: Update, rows: Expr, span: Span) -> Expr {
        let (problem, hint) = if update != Update::Set {
            ("a board is replaced as a whole", "write `with board = rows`")
        } else if self.program.reads(&body).state() {
            ("the state of a search belongs to its own board", "name what is needed with a `let` among the actions")
        } else {
            let ty = body.ty.clone();
            return Expr::new(ExprKind::OnBoard(Box::new([self.as_rows(rows), body])), ty, span);
        };
        self.fail(Diagnostic::new(Code::CannotChange, problem).at(name.span).hint(hint))
    }

    /// A text of lines, a list of texts, or a list of lists of texts or ints.
    fn as_rows(&mut self, rows: Expr) -> Expr {
        self.needs_legend("board", rows.span);
        let forms = [Type::Text, Type::list_of(Type::Text), Type::list_of(Type::Int)];
        if is_error(&rows) || rows.ty == Type::Text || forms.into_iter().any(|row| rows.ty.fits(&Type::list_of(row))) {
            return rows;
        }
        let hint = "write a text of several lines, a list of texts, or a list of lists of symbols; `draw` makes one";
        self.mismatch(&rows, "the rows of a grid", Some(hint))
    }

    /// Refuses what only squares have.
    pub(super) fn suits_hexagons(&mut self, builtin: &Builtin, span: Span) {
        if self.program.shape.is_hex
            && (builtin.needs == Needs::Squares || matches!(builtin.id, Id::Edge | Id::Boundary))
        {
            let error = Diagnostic::new(Code::Misplaced, format!("a board of hexagons has no `{}`", builtin.name));
            self.report(error.at(span).hint(
                "its directions are `east`, `west`, `northeast`, `northwest`, `southeast` and `southwest`, \
                 and `orthogonal` is all six",
            ));
        }
    }
}
