//! `left`, `right`, `mirror`, `flip`, `turns` and `symmetries`, which take whatever has a shape.

use super::build::called;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::Expr;
use crate::data::builtin::{Id, Operator, Turn};
use crate::data::value::{PlaceKind, Type};

impl Checker<'_> {
    pub(super) fn turning(&mut self, id: Id, mut arguments: Vec<Expr>, span: Span) -> Expr {
        let turned = arguments.remove(0);
        let turn = match id {
            Id::Left => Turn::Left,
            Id::Right => Turn::Right,
            Id::Mirror => Turn::Mirror,
            Id::Flip => Turn::Flip,
            _ => return self.orientations(turned, id == Id::Symmetries, span),
        };
        self.turned(turn, turned, arguments.pop(), span)
    }

    /// The list of the four turns of a value, and perhaps of those of its mirror image.
    fn orientations(&mut self, value: Expr, with_mirror: bool, span: Span) -> Expr {
        self.sharing(value, |checker, value| {
            let mut all = Vec::new();
            for is_mirrored in [false, true].into_iter().take(1 + usize::from(with_mirror)) {
                let first =
                    if is_mirrored { checker.turned(Turn::Mirror, value.clone(), None, span) } else { value.clone() };
                let right = checker.turned(Turn::Right, first.clone(), None, span);
                if is_error(&right) {
                    return right;
                }
                let half = checker.turned(Turn::Right, right.clone(), None, span);
                let left = checker.turned(Turn::Left, first.clone(), None, span);
                all.extend([first, right, half, left]);
            }
            Expr::operator(Operator::MakeList, all, Type::list_of(value.ty), span)
        })
    }

    fn turned(&mut self, turn: Turn, value: Expr, blocks: Option<Expr>, span: Span) -> Expr {
        let (ty, which) = (value.ty.clone(), Expr::constant(turn as i64, Type::Int, span));
        let member = if ty == Type::Text { Type::Int } else { ty.item().unwrap_or(ty.clone()) };
        let is_rows = matches!((&ty, &member), (Type::List(_), Type::Text | Type::List(_)));
        if self.program.shape.is_hex && (is_rows || member == Type::Cell) {
            let error =
                Diagnostic::new(Code::Misplaced, "on a board of hexagons, only directions can be turned").at(span);
            return self.fail(error.hint("turn a cell about a centre with `centre + right(c - centre)`"));
        }
        match blocks {
            _ if is_error(&value) => value,
            _ if member == Type::Cell => {
                self.first_use_of_grid.get_or_insert(span);
                let blocks = blocks.map(|blocks| self.as_blocks(blocks));
                called(Id::TurnedPlaces, [value, which].into_iter().chain(blocks).collect(), ty, span)
            }
            Some(_) if member.is_open() => value,
            Some(_) => {
                self.mismatch(&value, "a cell or a layer", Some("only what lies on the board is turned within blocks"))
            }
            None if member.fits(&Type::Direction) => called(Id::TurnedShape, vec![value, which], ty, span),
            None if is_rows => turned_rows(turn, value, span),
            None => {
                let hint = "a shape is a list or a set of directions, and rows are a list of texts or of lists";
                self.mismatch(&value, "a direction, a shape, a cell, a layer of cells or rows", Some(hint))
            }
        }
    }

    /// A list of layers, or one layer as such a list.
    fn as_blocks(&mut self, blocks: Expr) -> Expr {
        if matches!(&blocks.ty, Type::List(block) if matches!(**block, Type::Layer(PlaceKind::Cell, _))) {
            return blocks;
        }
        let block = self.as_layer(blocks, PlaceKind::Cell);
        let ty = Type::list_of(block.ty.clone());
        block.wrapped(Operator::MakeList, ty)
    }
}

/// Rows are turned by `transpose` and `reverse`, so a grid of numbers from `draw` keeps its numbers whole.
fn turned_rows(turn: Turn, rows: Expr, span: Span) -> Expr {
    let steps: &[Id] = match turn {
        Turn::Left => &[Id::Transpose, Id::Reverse],
        Turn::Right => &[Id::Reverse, Id::Transpose],
        Turn::Mirror => &[Id::Transpose, Id::Reverse, Id::Transpose],
        Turn::Flip => &[Id::Reverse],
    };
    let ty = rows.ty.clone();
    steps.iter().fold(rows, |rows, &step| called(step, vec![rows], ty.clone(), span))
}
