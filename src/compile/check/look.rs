//! The `look` block.

use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::names::Frame;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span, listed, nearest};
use crate::compile::program::{Costume, Definition, Expr, ExprKind, StepName, Wearer, constant};
use crate::compile::syntax::tree::{self, Garment, LookLine, Name};
use crate::data::builtin::Operator;
use crate::data::value::{PlaceKind, Type};

const MAX_SPRITE_SIDE: usize = 16;

const COLOURS: [(&str, u32); 18] = [
    ("black", 0x1F2430),
    ("slate", 0x4A505C),
    ("grey", 0x9AA0AB),
    ("gray", 0x9AA0AB),
    ("white", 0xFFFFFF),
    ("cream", 0xF3ECD8),
    ("brown", 0x9C6634),
    ("red", 0xD6403A),
    ("orange", 0xF09A36),
    ("yellow", 0xF2D649),
    ("lime", 0xAED85C),
    ("green", 0x2E9E5B),
    ("teal", 0x2AA6A0),
    ("ice", 0xD5ECF8),
    ("sky", 0x86C5F0),
    ("blue", 0x2473C2),
    ("purple", 0x8E5BBF),
    ("pink", 0xF29DBB),
];

impl<'t> Checker<'t> {
    pub(super) fn look(&mut self) {
        let file = self.file;
        self.only_once("`look`", "put all its lines in one block", file.looks.iter().map(|(_, keyword)| *keyword));
        let lines = || file.looks.iter().take(1).flat_map(|(block, _)| &block.items);
        let titles =
            Vec::from_iter(lines().filter_map(|it| if let LookLine::Title(it) = it { Some(it) } else { None }));
        let texts =
            Vec::from_iter(lines().filter_map(|it| if let LookLine::Instructions(it) = it { Some(it) } else { None }));
        self.only_once("`title`", "keep one", titles.iter().map(|title| title.span));
        self.only_once(
            "`instructions`",
            "join them in one text, which may have several lines",
            texts.iter().map(|it| it.span),
        );
        self.program.appearance.title = titles.first().map(|title| title.text.trim().to_owned());
        self.program.appearance.instructions = texts.first().map(|text| text.text.trim().to_owned());
        // To be drawn gives a thing no meaning, so the warning about things that nothing mentions still holds.
        let things = self.program.legend.things.iter().map(|thing| thing.global.0);
        let unmentioned = Vec::from_iter(things.filter(|&thing| !self.mentioned.contains(thing)));
        for line in lines() {
            if let LookLine::Costume(wearer, garments) = line {
                let (wearer, costume) = (self.wearer(wearer), self.costume(garments));
                self.program.appearance.costumes.extend(wearer.map(|wearer| (wearer, Arc::new(costume))));
            }
        }
        unmentioned.into_iter().for_each(|thing| self.mentioned.remove(thing));
    }

    fn wearer(&mut self, tree: &'t tree::Expr) -> Option<Wearer> {
        let rules = self.program.appearance.rules;
        self.scope.frames.extend(rules.map(|rules| Frame { rules, is_until: true, captures: Vec::new() }));
        let cells = self.root(tree);
        self.scope.frames.truncate(self.scope.frames.len() - usize::from(rules.is_some()));
        let hint = "a look sees the layers, the variables and `walkers`";
        self.refuse_steps(&cells, |name| name != StepName::Walkers, "in a `look`", hint);
        let is_drawable = cells.ty == Type::Cell
            || cells.ty.item() == Some(Type::Cell)
            || cells.ty.place_kind() == Some(PlaceKind::Cell);
        if !is_drawable {
            if !is_error(&cells) {
                self.mismatch(
                    &cells,
                    "a cell or some cells",
                    Some("name a thing of the legend, or write a formula for its cells"),
                );
            }
            return None;
        }
        let name = |expr: &Expr| match expr.kind {
            ExprKind::State(_, Some(id)) => Some(self.program[id].name.clone()),
            ExprKind::Global(id) if matches!(self.program[id].definition, Definition::Thing) => {
                Some(self.program[id].name.clone())
            }
            ExprKind::State(slot, None) if matches!(expr.ty, Type::Cell | Type::List(_)) => {
                Some(self.program[rules?].slot(slot).name.clone())
            }
            _ => None,
        };
        let valued = || {
            let [layer, value] = cells.operands_of(Operator::Part)? else { return None };
            Some(Wearer::Named(name(layer)?, Some(constant(value, self.program.shape)?)))
        };
        let named = name(&cells).map(|name| Wearer::Named(name, None)).or_else(valued);
        Some(named.unwrap_or(if cells.is_step(StepName::Walkers) { Wearer::Walkers } else { Wearer::Formula(cells) }))
    }

    fn costume(&mut self, garments: &[(Garment, Span)]) -> Costume {
        let mut costume = Costume::default();
        for (index, (garment, span)) in garments.iter().enumerate() {
            let is_alike =
                |(other, _): &&(Garment, Span)| std::mem::discriminant(other) == std::mem::discriminant(garment);
            if let Some((_, first)) = garments[..index].iter().find(is_alike) {
                let error =
                    Diagnostic::new(Code::Duplicate, "this line says this twice").at(*span).label(*first, "the first");
                self.report(error.hint("keep one; several colours follow one `colour`, as in `colour red white`"));
            }
            match garment {
                Garment::Glyph(glyph)
                    if (1..=2).contains(&glyph.text.width()) && !glyph.text.contains(char::is_control) =>
                {
                    costume.glyph = Some(glyph.text.clone());
                }
                Garment::Glyph(glyph) => {
                    self.bad_garment(
                        glyph,
                        "a glyph is one or two columns wide".into(),
                        "write one character, as in `glyph \"Z\"`".into(),
                    );
                }
                Garment::Colours(colours) => costume.colours = colours.iter().map(|it| self.colour(it)).collect(),
                Garment::Sprite(_) => {}
            }
        }
        for (garment, _) in garments {
            if let Garment::Sprite(text) = garment {
                costume.sprite = self.sprite(text, costume.colours.len());
            }
        }
        costume
    }

    fn colour(&mut self, written: &Name) -> u32 {
        let digits = written.text.strip_prefix('#').filter(|it| it.chars().all(|digit| digit.is_ascii_hexdigit()));
        let digits = digits.and_then(|digits| match digits.len() {
            3 => Some(digits.chars().flat_map(|digit| [digit; 2]).collect()),
            6 => Some(digits.to_owned()),
            _ => None,
        });
        let named = COLOURS.iter().find(|(name, _)| *name == written.text).map(|(_, colour)| *colour);
        named.or_else(|| u32::from_str_radix(&digits?, 16).ok()).unwrap_or_else(|| {
            let names = COLOURS.map(|(name, _)| name);
            let hint = match (nearest(&written.text, names), written.text.as_str()) {
                (_, "glyph" | "sprite") => format!("put a comma before `{}`", written.text),
                (Some(near), _) => format!("did you mean `{near}`?"),
                (None, _) => {
                    format!("write a text such as `\"#ff8800\"`, or one of {}", listed(names.map(str::to_owned), "and"))
                }
            };
            self.bad_garment(written, "this is not a colour".into(), hint);
            0
        })
    }

    fn sprite(&mut self, text: &Name, colours: usize) -> Vec<Vec<Option<u8>>> {
        let rows = Vec::from_iter(text.text.split_whitespace());
        let pixel = |sign: char| sign.to_digit(10).filter(|&digit| (digit as usize) < colours).map(|digit| digit as u8);
        let width = rows.first().map_or(0, |row| row.len());
        if let Some(sign) = rows.concat().chars().find(|&sign| sign != '.' && pixel(sign).is_none()) {
            let hint = "a pixel is `.` where it is clear, or a digit that picks from the line's colours, as 0 and 1 do from `colour red white`";
            self.bad_garment(text, format!("this sprite has no colour for `{}`", sign.escape_default()), hint.into());
        } else if !(1..=MAX_SPRITE_SIDE).contains(&width.max(rows.len())) || rows.iter().any(|row| row.len() != width) {
            let hint = format!(
                "a sprite has up to {MAX_SPRITE_SIDE} rows, with the same number of up to {MAX_SPRITE_SIDE} pixels in each"
            );
            self.bad_garment(text, "this sprite is not a small rectangle".into(), hint);
        }
        rows.iter().map(|row| row.chars().map(pixel).collect()).collect()
    }

    fn bad_garment(&mut self, written: &Name, message: String, hint: String) {
        self.report(Diagnostic::new(Code::BadLiteral, message).at(written.span).hint(hint));
    }
}
