//! The `input` block.

use super::Checker;
use super::names::{Declared, Meaning};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{
    Definition, Expr, ExprKind, Field, FieldKind, GlobalId, Listing, Reading, RunLength, Store,
};
use crate::compile::syntax::tree::{self, Name, ReadingKind};
use crate::data::board::Bits;
use crate::data::value::Type;

/// The kind of block that a statement stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Block {
    Input,
    Answer,
    Cases,
    List,
}

/// What has been read at some point of the input.
#[derive(Default)]
pub(super) struct Progress {
    fields: Bits,
    pub grid: Option<Span>,
    /// The fields of the `either`s that are open, which their alternatives may share.
    shared: Option<Vec<(String, Store)>>,
}

impl<'t> Checker<'t> {
    pub(super) fn declare_fields(&mut self) {
        let inputs = &self.file.inputs;
        self.only_once("`input`", "put everything that is read in one", inputs.iter().map(|input| input.1));
        inputs.iter().chain(&self.file.answers).for_each(|input| self.declare_fields_of(&input.0));
    }

    fn declare_fields_of(&mut self, block: &'t tree::Block<tree::Reading>) {
        for reading in &block.items {
            match &reading.kind {
                ReadingKind::Cases(_, body) => self.declare_fields_of(body),
                ReadingKind::Grid { sizes, .. } => {
                    self.program.shape.has_levels |= sizes.len() == 3;
                    self.program.adds_levels &= sizes.len() != 3;
                }
                _ => {
                    for (name, ty) in self.field_types(std::slice::from_ref(reading)) {
                        if self.has_room_for_name(name.span) {
                            let id = self.program.add_global(name.text.clone(), ty, name.span, Definition::Field);
                            self.declare(name, Meaning::Global(id));
                        }
                    }
                }
            }
        }
    }

    /// The fields of some readings, in order. The alternatives of an `either` share those of one name and type.
    pub(super) fn field_types(&self, readings: &'t [tree::Reading]) -> Vec<(&'t Name, Type)> {
        let mut fields: Vec<(&Name, Type)> = Vec::new();
        for reading in readings {
            match &reading.kind {
                ReadingKind::Fields(names, kind) => fields.extend(names.iter().map(|name| (name, self.type_of(kind)))),
                ReadingKind::Either(alternatives) => {
                    let first = fields.len();
                    for alternative in alternatives {
                        let mut own = self.field_types(&alternative.items);
                        own.retain(|(name, ty)| {
                            !fields[first..].iter().any(|it| it.0.text == name.text && it.1 == *ty)
                        });
                        fields.extend(own);
                    }
                }
                _ => {}
            }
        }
        fields
    }

    pub(super) fn type_of(&self, kind: &'t tree::FieldKind) -> Type {
        match kind {
            tree::FieldKind::Int(_) => Type::Int,
            tree::FieldKind::Real => Type::Real,
            tree::FieldKind::Word(_) | tree::FieldKind::Line | tree::FieldKind::Char(_) => Type::Text,
            tree::FieldKind::Grid(_) => self.grid_type(),
            tree::FieldKind::Cell { .. } => Type::Cell,
            tree::FieldKind::Set { .. } => Type::set_of(Type::Int),
            tree::FieldKind::List(.., body) if body.is_broken => Type::Error,
            tree::FieldKind::List(.., body) => Type::list_of(match bare_item(body).map(|item| &item.kind) {
                Some(ReadingKind::Item(kind)) => self.type_of(kind),
                Some(_) => self.grid_type(),
                None => Type::Record(
                    self.field_types(&body.items).into_iter().map(|(name, ty)| (name.text.clone(), ty)).collect(),
                ),
            }),
        }
    }

    fn grid_type(&self) -> Type {
        Type::list_of(if self.program.legend.is_numeric { Type::list_of(Type::Int) } else { Type::Text })
    }

    pub(super) fn input(&mut self) -> Progress {
        let Some((block, _)) = self.file.inputs.first() else {
            if let Some(&(_, span)) = self.file.legends.first() {
                self.program.format.header.push(Reading::Grid { sizes: Vec::new(), is_blank: false, span });
                self.has_grid = true;
            }
            return Progress::default();
        };
        let mut progress = Progress::default();
        for reading in &block.items {
            let (is_after_cases, checked) =
                (self.program.format.cases.is_some(), self.reading(reading, Block::Input, &mut progress));
            if !is_after_cases {
                self.program.format.header.extend(checked);
            } else if checked.iter().all(|reading| matches!(reading, Reading::Text(..))) {
                self.program.format.footer.extend(checked);
            } else {
                self.misplaced(
                    "each case is answered as it is read, so this comes too late",
                    reading.span,
                    "move it before `cases`, or into it",
                );
            }
        }
        self.has_grid = progress.grid.is_some() || is_broken(block);
        progress
    }

    fn misplaced(&mut self, message: &str, span: Span, hint: &str) -> Vec<Reading> {
        self.report(Diagnostic::new(Code::Misplaced, message).at(span).hint(hint));
        Vec::new()
    }

    pub(super) fn readings(
        &mut self,
        body: &'t tree::Block<tree::Reading>,
        block: Block,
        progress: &mut Progress,
    ) -> Vec<Reading> {
        self.in_block(|checker| body.items.iter().flat_map(|it| checker.reading(it, block, progress)).collect())
    }

    fn reading(&mut self, tree: &'t tree::Reading, block: Block, progress: &mut Progress) -> Vec<Reading> {
        let span = tree.span;
        match &tree.kind {
            ReadingKind::Fields(names, kind) => names
                .iter()
                .filter_map(|name| self.input_field(name, kind, block, progress))
                .map(Reading::Field)
                .collect(),
            ReadingKind::Text(text) => vec![Reading::Text(text.clone(), span)],
            ReadingKind::Item(_) => self.misplaced(
                "this field has no name",
                span,
                "write it as in `x: int`; only the one field of a list can do without, as in `xs: list n { int }`",
            ),
            ReadingKind::Either(alternatives) => vec![self.either(alternatives, block, progress, span)],
            ReadingKind::Grid { .. } if block == Block::List || block == Block::Answer || progress.shared.is_some() => {
                self.misplaced(
                    "the board cannot be read here",
                    span,
                    "give the grid a name, as in `map: grid`, and use it by `with board = map`",
                )
            }
            _ if block == Block::Answer || progress.shared.is_some() => self.misplaced(
                "only fields, texts and `either` can stand here",
                span,
                "move it to the `input` block itself",
            ),
            ReadingKind::Comments(starts) => {
                for start in starts.iter().filter(|start| start.text.trim().is_empty()) {
                    let error = Diagnostic::new(Code::BadLiteral, "a comment starts with something that can be seen");
                    self.report(error.at(start.span).hint("write its first characters, as in `comments \";\"`"));
                }
                self.program.format.comments.extend(starts.iter().map(|start| start.text.trim_start().to_owned()));
                Vec::new()
            }
            ReadingKind::Notes | ReadingKind::RunLength(_) if self.program.legend.is_numeric => self.misplaced(
                "this is for a grid of characters, and the legend's symbols are numbers",
                span,
                "skip lines with `comments`, or quote the legend's symbols",
            ),
            ReadingKind::Notes => {
                self.program.format.has_notes = true;
                Vec::new()
            }
            ReadingKind::RunLength(separator) => {
                self.run_length(separator.as_ref(), span);
                Vec::new()
            }
            ReadingKind::Grid { sizes, is_blank } => {
                let sizes = sizes.iter().map(|size| self.input_size(size, progress)).collect();
                let hint = "a case has one board; for several levels, write `grid d by h by w`";
                self.only_once("`grid`", hint, progress.grid.replace(span).into_iter().chain([span]));
                if !is_blank {
                    self.needs_legend("grid", span);
                }
                vec![Reading::Grid { sizes, is_blank: *is_blank, span }]
            }
            ReadingKind::Cases(count, body) => {
                if block != Block::Input || self.program.format.cases.is_some() {
                    self.misplaced(
                        "an input has one level of `cases`",
                        span,
                        "for a repeated part of a case, use `list`",
                    );
                }
                let count = count.as_ref().map(|count| self.input_size(count, progress));
                self.program.format.cases = Some((count, self.readings(body, Block::Cases, progress), span));
                Vec::new()
            }
            ReadingKind::StopIf(_) if block != Block::Cases => {
                self.misplaced("`stop if` ends the cases, so it belongs in `cases`", span, "move it into `cases { … }`")
            }
            ReadingKind::StopIf(condition) => {
                let condition = self.root(condition);
                let condition = self.as_condition(condition);
                vec![Reading::StopIf(self.already_known(condition, progress))]
            }
        }
    }

    pub(super) fn needs_legend(&mut self, noun: &str, span: Span) {
        if self.file.legends.is_empty() {
            let error =
                Diagnostic::new(Code::Missing, format!("this {noun} has no legend to read its symbols by")).at(span);
            self.report_missing(error.hint("add one, such as `legend { '.' = floor; '#' = wall }`"));
        }
    }

    fn either(
        &mut self,
        trees: &'t [tree::Block<tree::Reading>],
        block: Block,
        progress: &mut Progress,
        span: Span,
    ) -> Reading {
        let is_outermost = progress.shared.is_none();
        progress.shared.get_or_insert_default();
        let mut alternative = |tree: &'t tree::Block<tree::Reading>| -> Vec<Reading> {
            tree.items.iter().flat_map(|reading| self.reading(reading, block, progress)).collect()
        };
        let (alternatives, mut stores) = (trees.iter().map(&mut alternative).collect::<Vec<_>>(), Vec::new());
        for store in alternatives.iter().flatten().flat_map(Reading::stores) {
            stores.extend((!stores.contains(&store)).then_some(store));
        }
        progress.shared.take_if(|_| is_outermost);
        Reading::Either { alternatives, stores, span }
    }

    fn record(&mut self, body: &'t tree::Block<tree::Reading>, progress: &mut Progress) -> Vec<Reading> {
        self.distinct(self.field_types(&body.items).into_iter().map(|(name, _)| name));
        let (shared, bare) = (progress.shared.take(), bare_item(body));
        let record = self.in_block(|checker| {
            let mut reading = |tree: &'t tree::Reading| {
                let kind = match &tree.kind {
                    ReadingKind::Item(kind) if bare.is_some() => checker.field_kind(kind, tree.span, progress),
                    ReadingKind::Grid { sizes, .. } if bare.is_some() => checker.grid_field(sizes, tree.span, progress),
                    _ => return checker.reading(tree, Block::List, progress),
                };
                let store = Store::Local(checker.program.add_local());
                vec![Reading::Field(Field { name: String::new(), store, kind, span: tree.span })]
            };
            body.items.iter().flat_map(&mut reading).collect()
        });
        progress.shared = shared;
        record
    }

    fn grid_field(&mut self, sizes: &'t [tree::Expr], span: Span, progress: &Progress) -> FieldKind {
        self.needs_legend("grid", span);
        if let [levels, _, _] = sizes {
            self.misplaced("a grid with a name has one level", levels.span, "read the levels as a `list` of grids");
        }
        FieldKind::Grid(sizes.iter().map(|size| self.input_size(size, progress)).collect())
    }

    fn run_length(&mut self, written: Option<&Name>, span: Span) {
        let separator = written.and_then(|text| text.text.parse::<char>().ok()).filter(|c| !c.is_whitespace());
        if let Some(text) = written.filter(|_| separator.is_none()) {
            let error = Diagnostic::new(Code::BadLiteral, "a row ends with one character that can be seen");
            self.report(error.at(text.span).hint("write `run_length \"|\"`, or `run_length` alone"));
        }
        if let Some(c) = ('0'..='9').chain(separator).find(|&c| self.program.legend.has(c)) {
            let message = format!("'{c}' is in the legend, so `run_length` cannot give it another meaning");
            self.report(Diagnostic::new(Code::BadLegend, message).at(span).hint("use another symbol for it"));
        }
        self.program.format.run_length = Some(RunLength { separator });
    }

    fn field_kind(&mut self, tree: &'t tree::FieldKind, span: Span, progress: &mut Progress) -> FieldKind {
        match tree {
            tree::FieldKind::Int(limits) => FieldKind::Int(limits.as_ref().map(|limits| {
                Box::new(limits.each_ref().map(|limit| {
                    let limit = self.int(limit);
                    self.already_known(limit, progress)
                }))
            })),
            tree::FieldKind::Real => FieldKind::Real,
            tree::FieldKind::Line => FieldKind::Line,
            tree::FieldKind::Grid(sizes) => self.grid_field(sizes, span, progress),
            tree::FieldKind::Word(words) => {
                for word in words.iter().filter(|word| word.text.trim().is_empty()) {
                    let error = Diagnostic::new(Code::BadLiteral, "a word is something that can be seen").at(word.span);
                    self.report(error.hint("for a word that may be missing, write `either { … } or { }`"));
                }
                FieldKind::Word(words.iter().map(|word| word.text.trim().to_owned()).collect())
            }
            tree::FieldKind::Char(symbols) => FieldKind::Char(symbols.clone()),
            tree::FieldKind::Cell { origin } => {
                self.first_use_of_grid.get_or_insert(span);
                FieldKind::Cell { origin: *origin }
            }
            tree::FieldKind::Set { symbols, empty } => {
                FieldKind::Set { symbols: symbols.clone(), empty: empty.clone() }
            }
            tree::FieldKind::List(count, listing, body) => {
                let count = count.as_ref().map(|count| self.input_size(count, progress));
                // White space parts the records of any list.
                let is_blank = matches!(listing, Listing::Separated(text) if text.trim().is_empty());
                FieldKind::List(
                    count,
                    if is_blank { Listing::Plain } else { listing.clone() },
                    self.record(body, progress),
                )
            }
        }
    }

    fn input_field(
        &mut self,
        name: &'t Name,
        tree: &'t tree::FieldKind,
        block: Block,
        progress: &mut Progress,
    ) -> Option<Field> {
        let kind = self.field_kind(tree, name.span, progress);
        let twin = progress.shared.iter().flatten().find(|(known, _)| *known == name.text).map(|(_, store)| *store);
        let store = if let Some(store) = twin {
            store
        } else if block == Block::List {
            // A record's fields are reached through the record, so they may have any name.
            let (local, ty) = (self.program.add_local(), self.type_of(tree));
            self.scope.locals.push((&name.text, Declared { span: name.span, meaning: Meaning::Local(local, ty) }));
            Store::Local(local)
        } else {
            let Meaning::Global(id) = self.names.get(name.text.as_str())?.meaning else { return None };
            progress.fields.insert(id.0);
            Store::Global(id)
        };
        progress.shared.iter_mut().for_each(|shared| shared.push((name.text.clone(), store)));
        Some(Field { name: name.text.clone(), store, kind, span: name.span })
    }

    fn input_size(&mut self, tree: &'t tree::Expr, progress: &Progress) -> Expr {
        let size = self.root(tree);
        let size = self.as_type(size, &Type::Int);
        self.sizes.push((self.program.reads(&size).globals, size.span));
        self.already_known(size, progress)
    }

    /// Makes sure that the expression needs nothing from further on in the input.
    fn already_known(&mut self, expr: Expr, progress: &Progress) -> Expr {
        let reads = self.program.reads(&expr);
        let is_cell = |id: &GlobalId| self.program[*id].ty == Type::Cell;
        let fields = || {
            reads.globals.iter().map(GlobalId).filter(|id| matches!(self.program[*id].definition, Definition::Field))
        };
        let unread = match fields().find(|id| !progress.fields.contains(id.0)) {
            Some(id) => format!("`{}`", self.program[id].name),
            None if progress.grid.is_none() && (reads.grid || fields().any(|id| is_cell(&id))) => "the grid".to_owned(),
            None if self.places_cells_late() && fields().any(|id| self.program[id].ty.has_places()) => {
                "the whole board".to_owned()
            }
            None => return expr,
        };
        let error = Diagnostic::new(Code::Misplaced, format!("this needs {unread}, which has not been read yet"));
        self.fail(error.at(expr.span).hint("the input is read in the order written; use only what comes before"))
    }

    /// See [`crate::compile::program::Program::places_cells_late`].
    fn places_cells_late(&self) -> bool {
        self.program.shape.is_endless || !self.file.computed_boards.is_empty()
    }

    pub(super) fn grid_is_there_if_used(&mut self) {
        let program = &self.program;
        let mut roots = program.queries.iter().map(|query| &query.value).chain(&program.expects);
        let reads_grid = match &program.board {
            Some(rows) => program.reads(rows).grid,
            None => roots.any(|root| program.reads(root).grid),
        };
        let has_other_boards = program.roots().any(|root| root.any(|part| matches!(part.kind, ExprKind::OnBoard(_))));
        self.program.format.is_optional = self.file.inputs.is_empty() && !reads_grid;
        if let Some(span) = self.first_use_of_grid.filter(|_| !self.has_grid && (reads_grid || !has_other_boards)) {
            let hint = match self.file.inputs.is_empty() {
                true => "add a legend, such as `legend { '.' = floor; '#' = wall }`, and the input is read as a grid",
                false => "add `grid` to the `input` block, or `grid h by w blank` for a board with nothing on it",
            };
            self.report_missing(
                Diagnostic::new(Code::Missing, "this needs a board, and the input has no grid").at(span).hint(hint),
            );
        }
    }
}

/// The one reading of a list that is no text, if it has no name.
fn bare_item(body: &tree::Block<tree::Reading>) -> Option<&tree::Reading> {
    let mut readings = body.items.iter().filter(|reading| !matches!(reading.kind, ReadingKind::Text(_)));
    let is_bare =
        |it: &&tree::Reading| matches!(it.kind, ReadingKind::Item(_) | ReadingKind::Grid { is_blank: false, .. });
    readings.next().filter(is_bare).filter(|_| readings.next().is_none())
}

/// Whether a statement that did not parse may have been the grid.
fn is_broken(block: &tree::Block<tree::Reading>) -> bool {
    block.is_broken || block.items.iter().any(|it| matches!(&it.kind, ReadingKind::Cases(_, body) if is_broken(body)))
}
