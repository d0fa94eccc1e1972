//! Calls: of built-ins, of `let`s with parameters, and of valued layers.

use super::convert::{real, widen};
use super::names::Meaning;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span, listed, plural};
use crate::compile::program::{Expr, ExprKind};
use crate::compile::syntax::tree;
use crate::data::builtin::{Builtin, Id, Needs, Operator, Param};
use crate::data::value::{PlaceKind, Type};

impl<'t> Checker<'t> {
    pub(super) fn call(&mut self, callee: &'t tree::Expr, arguments: &'t [tree::Expr], span: Span) -> Expr {
        let name = callee.name().unwrap_or_default();
        let (meaning, frame) = self.lookup(name).unzip();
        if let (Some(Meaning::Builtin(Builtin { name: "initial", .. })), [argument]) = (&meaning, arguments) {
            let call = self.initial(argument, span);
            self.note_name(name, callee.span, &call.ty);
            return call;
        }
        if let (Some(Meaning::Builtin(builtin)), [tree::Expr { kind: tree::ExprKind::Keyed(pairs, _), .. }]) =
            (&meaning, arguments)
            && matches!(builtin.id, Id::Min | Id::Max | Id::Sort | Id::Group)
        {
            let pairs = self.expr(pairs);
            let call = self.by_key(builtin.id, pairs, span);
            self.note_name(name, callee.span, &call.ty);
            return call;
        }
        let counts: Vec<usize> = match &meaning {
            Some(Meaning::Builtin(builtin)) => builtin.forms.iter().map(|form| form.len()).collect(),
            Some(Meaning::Template(template)) => vec![self.templates[*template].params.len()],
            _ => Vec::new(),
        };
        let layer = counts.is_empty().then(|| match (&meaning, callee.name()) {
            (None, Some(name)) => self.unknown_function(name, arguments.len(), callee.span),
            _ => self.expr(callee),
        });
        // Whether a `by` belongs in a call cannot be told if the function is unknown.
        let is_unknown = layer.as_ref().is_some_and(is_error);
        let arguments = arguments.iter().map(|argument| match &argument.kind {
            tree::ExprKind::Keyed(pairs, _) if is_unknown => self.expr(pairs),
            _ => self.expr(argument),
        });
        let arguments: Vec<Expr> = arguments.collect();
        let is_function = layer.is_none();
        let call = match (meaning, layer) {
            (_, Some(layer)) => self.part(layer, name, arguments, span),
            (Some(Meaning::Template(template)), _) if counts == [arguments.len()] => {
                let call = self.call_template(template, arguments, span);
                self.in_its_own_frame(call, name, frame.flatten())
            }
            (Some(Meaning::Builtin(builtin)), _) if form_for(builtin, arguments.len()).is_some() => {
                self.builtin(builtin, arguments, span)
            }
            (meaning, _) => {
                let (most, fewer) = counts.split_last().unwrap_or((&0, &[]));
                let wanted = listed(fewer.iter().map(usize::to_string).chain([plural(*most, "argument")]), "or");
                let error =
                    Diagnostic::new(Code::Arguments, format!("`{name}` takes {wanted}, found {}", arguments.len()));
                let hint = meaning.map(|meaning| format!("write `{}`", self.signature(name, &meaning)));
                self.fail(error.at(span).maybe_hint(hint))
            }
        };
        if is_function {
            self.note_name(name, callee.span, &call.ty);
        }
        call
    }

    /// Refuses a call, in an inner search's `until`, of a `let` that reads the state of the search around it.
    fn in_its_own_frame(&mut self, call: Expr, name: &str, frame: Option<usize>) -> Expr {
        let is_outer = frame.is_some_and(|frame| frame + 1 < self.scope.frames.len());
        if !matches!(call.kind, ExprKind::Call(function, _) if is_outer && self.program[function].reads.state()) {
            return call;
        }
        let message = format!("`{name}` reads the state of the outer search, which this `until` does not have");
        let hint = "write its formula out here, or make it a top-level `let` and pass it what it reads";
        self.fail(Diagnostic::new(Code::Misplaced, message).at(call.span).hint(hint))
    }

    /// How a function is written.
    pub(super) fn signature(&self, name: &str, meaning: &Meaning) -> String {
        match meaning {
            Meaning::Builtin(builtin) => builtin.signature.split(':').next().unwrap_or(name).replace("), ", ")` or `"),
            Meaning::Template(template) => format!("{name}({})", tree::Pattern::list(self.templates[*template].params)),
            _ => name.to_owned(),
        }
    }

    /// `layer(value)`.
    fn part(&mut self, layer: Expr, name: &str, mut arguments: Vec<Expr>, span: Span) -> Expr {
        if is_error(&layer) {
            return Expr::error(span);
        }
        if !matches!(layer.ty, Type::Layer(..) | Type::Unknown) {
            let what = if name.is_empty() { "this".to_owned() } else { format!("`{name}`") };
            let hint = match (&layer.ty, Builtin::named(name)) {
                (_, Some(builtin)) if !builtin.forms.is_empty() => {
                    format!("the file's own `{name}` hides the built-in one; rename it")
                }
                (ty, _) if ty.map_parts().is_some() => "a map is looked up with square brackets: `map[key]`".to_owned(),
                (Type::List(_) | Type::Text, _) => "an item is written with square brackets: `xs[0]`".to_owned(),
                _ => "leave out the brackets".to_owned(),
            };
            let error =
                Diagnostic::new(Code::Type, format!("{what} is {}, and takes no arguments", layer.ty.with_article()));
            return self.fail(error.at(layer.span).hint(hint));
        }
        let Some(carried) = (layer.ty == Type::Unknown).then_some(Type::Unknown).or_else(|| self.carried_by(&layer))
        else {
            return Expr::error(span);
        };
        let Some(value) = arguments.pop().filter(|_| arguments.is_empty()) else {
            let error = Diagnostic::new(Code::Arguments, "a layer takes one value, to pick the part that has it");
            return self.fail(error.at(span).hint("the value at a cell is `layer[cell(row, col)]`"));
        };
        if value.ty == Type::Cell {
            return self.mismatch(&value, &carried.with_article(), Some("the value at a cell is `layer[c]`"));
        }
        let (value, ty) = (self.as_type(value, &carried), layer.ty.clone());
        Expr::operator(Operator::Part, vec![layer, value], ty, span)
    }

    pub(super) fn builtin(&mut self, builtin: &'static Builtin, arguments: Vec<Expr>, span: Span) -> Expr {
        if builtin.needs == Needs::Outside && !self.program.shape.has_outside {
            let error = Diagnostic::new(Code::Missing, "this board has no `outside`").at(span);
            let error = error.hint("add the line `board outside` to surround the grid with it");
            let legend = self.file.legends.first().map_or(Span::default(), |(_, span)| *span);
            let has_no_board = self.file.boards.is_empty();
            self.report_missing(if has_no_board { error.fixed_by_adding("board outside\n\n", legend) } else { error });
        }
        if matches!(builtin.needs, Needs::Grid | Needs::Outside) {
            self.first_use_of_grid.get_or_insert(span);
        }
        self.suits_hexagons(builtin, span);
        let arguments = match self.beyond_forms(builtin, arguments, span) {
            Ok(call) => return call,
            Err(arguments) => arguments,
        };
        let form = form_for(builtin, arguments.len()).unwrap_or_default();
        let params = form.iter().chain(form.last().into_iter().cycle());
        let mut arguments: Vec<Expr> = if form == [Param::Marks] { self.marks(arguments) } else { arguments }
            .into_iter()
            .zip(params)
            .map(|(argument, param)| self.argument(builtin, *param, argument))
            .collect();
        if arguments.iter().any(is_error) {
            return Expr::error(span);
        }
        if form.contains(&Param::Number) && arguments.iter().any(|argument| argument.ty == Type::Real) {
            arguments = arguments.into_iter().map(real).collect();
        }
        let arguments = match self.expanded(builtin.id, arguments, span) {
            Ok(call) => return call,
            Err(arguments) => arguments,
        };
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let call = Expr::new(ExprKind::Builtin(builtin, arguments), (builtin.result)(&types), span);
        // The sum of no reals is an int until it is made a real.
        if form == [Param::Numbers] && call.ty == Type::Real {
            call.wrapped(Operator::ToReal, Type::Real)
        } else {
            call
        }
    }

    /// The arguments of `draw`.
    fn marks(&mut self, arguments: Vec<Expr>) -> Vec<Expr> {
        const HINT: &str = "write `draw(box, 'O', robot, '@')`, or `draw(slope, {north: '^', south: 'v'})`";
        let (mut arguments, mut checked) = (arguments.into_iter(), Vec::new());
        while let Some(layer) = arguments.next() {
            let layer = self.as_layer(layer, PlaceKind::Cell);
            let by_value = layer.ty.carried().map(|value| Type::map_of(value, Type::Text));
            let mark = match arguments.next() {
                Some(mark) if mark.ty.fits(&Type::Text) || by_value.is_some_and(|map| mark.ty.fits(&map)) => mark,
                Some(mark) => self.mismatch(&mark, "a text, or a map from the layer's values to texts", Some(HINT)),
                None => self.fail(
                    Diagnostic::new(Code::Arguments, "this layer has no mark after it").at(layer.span).hint(HINT),
                ),
            };
            checked.extend([layer, mark]);
        }
        checked
    }

    pub(super) fn argument(&mut self, builtin: &Builtin, param: Param, argument: Expr) -> Expr {
        let simple = match param {
            Param::Int | Param::MoreInts => Type::Int,
            Param::Text => Type::Text,
            Param::Cell => Type::Cell,
            Param::Direction => Type::Direction,
            Param::Any | Param::Marks => return argument,
            Param::Number | Param::MoreNumbers => return self.as_number(argument),
            Param::Convertible if matches!(argument.ty, Type::Int | Type::Real | Type::Bool) => return argument,
            Param::Convertible => Type::Text,
            Param::Rows if argument.ty.fits(&Type::list_of(Type::list_of(Type::Unknown))) => return argument,
            Param::Rows => Type::list_of(Type::Text),
            Param::Blocks => {
                let blocks = |row: Type| Type::list_of(Type::list_of(Type::list_of(row)));
                if argument.ty.fits(&blocks(Type::list_of(Type::Unknown))) || argument.ty.fits(&blocks(Type::Text)) {
                    return argument;
                }
                let hint = "each block is a list of texts or of lists, and they stand in rows, as `blocks` gives them";
                return self.mismatch(&argument, "a list of lists of blocks", Some(hint));
            }
            Param::Digits if argument.ty == Type::Text => return argument,
            Param::Digits => Type::list_of(Type::Int),
            Param::Valued if argument.ty.map_parts().is_some() => return argument,
            Param::Cells => return self.as_layer(argument, PlaceKind::Cell),
            Param::Directions => return self.as_directions(argument, None),
            _ => return self.collection_argument(builtin, param, argument),
        };
        self.as_type(argument, &simple)
    }

    fn collection_argument(&mut self, builtin: &Builtin, param: Param, argument: Expr) -> Expr {
        let argument = if argument.ty.item().is_none() { widen(argument) } else { argument };
        let Some(mut item) = argument.ty.item() else {
            let hint = match argument.ty {
                Type::Tuple(_) => "write the items in square brackets".to_owned(),
                Type::Routes(_) => "pick a field, such as `.count` or `.cells`".to_owned(),
                _ => format!("`{}` is {}", builtin.name, builtin.doc),
            };
            return self.mismatch(&argument, "a list, a set or a layer", Some(&hint));
        };
        if matches!(
            (param, &argument.ty),
            (Param::Valued | Param::Ints | Param::Numbers | Param::Ordered, Type::Layer(..))
        ) {
            let Some(carried) = self.carried_by(&argument) else { return Expr::error(argument.span) };
            item = carried;
        }
        match param {
            Param::Valued if !matches!(argument.ty, Type::Layer(..)) && !argument.ty.fits(&Type::CELLS) => {
                self.mismatch(&argument, "a valued layer", None)
            }
            Param::Countable if item == Type::Bool => {
                let error = Diagnostic::new(Code::Type, "`count` of bools would count the false ones too");
                self.fail(error.at(argument.span).hint(
                    "write the test as an `if` clause: `count(x for x in xs if …)`; `length(xs)` counts all the items",
                ))
            }
            Param::Numbers if item == Type::Real => argument,
            Param::Ints | Param::Numbers if !item.fits(&Type::Int) => {
                let hint = match item {
                    Type::Bool => Some("to count where a test holds, write `count(x for x in xs if …)`"),
                    Type::Text => Some("`join(xs, \"\")` puts texts together, and `int(text)` reads the number in one"),
                    Type::Tuple(_) | Type::List(_) => {
                        Some("`fold total = first for x in xs then total + x` adds up tuples or lists")
                    }
                    Type::Cell => Some("take a part of each cell, as in `c.row for c in xs`, or its value: `layer[c]`"),
                    _ => None,
                };
                self.mismatch(&argument, "ints", hint)
            }
            Param::Bools if !item.fits(&Type::Bool) => {
                let hint = format!("test each item, as in `{}(x > 0 for x in xs)`", builtin.name);
                self.mismatch(&argument, "bools", Some(&hint))
            }
            _ if builtin.id == Id::Join => self.as_shown(argument),
            _ => argument,
        }
    }
}

fn form_for(builtin: &Builtin, count: usize) -> Option<&'static [Param]> {
    let fits = |form: &&[Param]| {
        form.len() == count
            || form.len() < count && matches!(form.last(), Some(Param::MoreInts | Param::MoreNumbers | Param::Marks))
    };
    builtin.forms.iter().copied().find(fits)
}
