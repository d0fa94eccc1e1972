//! Between the library's data and the messages.

use crate::messages::{Canvas, Edit, Key, Label, Outlook, Place, Report, Size, SlowLine, Swatch, Test, View};

/// Converts each of some items.
pub fn each<'a, T: 'a, U: From<&'a T>>(items: impl IntoIterator<Item = &'a T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}

impl From<&gridwright::Place> for Place {
    fn from(place: &gridwright::Place) -> Self {
        Self { file: place.file.clone(), start: place.start, end: place.end }
    }
}

impl Report {
    /// Each of its places is given to `moved` first.
    pub fn with_places(report: &gridwright::Report, moved: &dyn Fn(&gridwright::Place) -> Place) -> Self {
        let label = |label: &gridwright::Label| Label { place: moved(&label.place), text: label.text.clone() };
        Self {
            code: report.code().to_owned(),
            is_error: report.is_error(),
            message: report.message().to_owned(),
            hint: report.hint().map(str::to_owned),
            labels: report.labels().iter().map(label).collect(),
            fix: report.fix().map(label),
        }
    }
}

impl From<&gridwright::Report> for Report {
    fn from(report: &gridwright::Report) -> Self {
        Self::with_places(report, &|place| place.into())
    }
}

impl From<&gridwright::SlowLine> for SlowLine {
    fn from(&gridwright::SlowLine { number, ref text, time, share, runs, .. }: &gridwright::SlowLine) -> Self {
        Self { number, text: text.clone(), milliseconds: time.as_secs_f64() * 1000.0, share, runs }
    }
}

impl From<gridwright::Test<'_>> for Test {
    fn from(test: gridwright::Test) -> Self {
        let settings = test.settings().into_iter().map(str::to_owned).collect();
        Self { name: test.name().to_owned(), input: test.input().map(str::to_owned), settings }
    }
}

impl From<&gridwright::Swatch> for Swatch {
    fn from(swatch: &gridwright::Swatch) -> Self {
        let gridwright::Swatch { symbol, meaning, colours, sides, .. } = swatch.clone();
        Self { symbol, meaning, colours, sides }
    }
}

impl From<gridwright::Canvas> for Canvas {
    fn from(gridwright::Canvas { rows, rows_per_level, is_hex, brushes, .. }: gridwright::Canvas) -> Self {
        Self { rows: rows.iter().map(each).collect(), rows_per_level, is_hex, brushes: each(&brushes) }
    }
}

impl From<gridwright::Outlook> for Outlook {
    fn from(outlook: gridwright::Outlook) -> Self {
        match outlook {
            gridwright::Outlook::Unknown => Self::Unknown,
            gridwright::Outlook::Winnable => Self::Winnable,
            gridwright::Outlook::Won => Self::Won,
            gridwright::Outlook::Lost => Self::Lost,
        }
    }
}

impl View {
    pub fn of(game: &gridwright::Game, (rows, cols): (usize, usize)) -> Self {
        let view = game.view().clone();
        Self {
            picture: game.picture(rows, cols).html(),
            title: view.title,
            instructions: view.instructions,
            shows_details: view.shows_details,
            has_action: view.has_action,
            has_pieces: view.has_pieces,
            has_goal: view.has_goal,
            moves: view.moves,
            cost: view.cost,
            variables: view.variables,
            walker: view.walker,
            has_other_starts: view.has_other_starts,
            outlook: view.outlook.into(),
            message: view.message,
            blocked_by: view.blocked_by.as_ref().map(Place::from),
            choices: view.choices,
            page: view.page,
            played: view.played,
        }
    }
}

impl From<Size> for gridwright::Size {
    fn from(size: Size) -> Self {
        match size {
            Size::Modest => Self::Modest,
            Size::AtMost(side) => Self::AtMost(side),
            Size::Max => Self::Max,
        }
    }
}

impl From<Edit> for gridwright::Edit {
    fn from(edit: Edit) -> Self {
        match edit {
            Edit::Resize(rows, cols) => Self::Resize { rows, cols },
            Edit::Add => Self::Add,
            Edit::Copy => Self::Copy,
            Edit::Insert(input) => Self::Insert(input),
            Edit::MoveTo(number) => Self::MoveTo(number),
            Edit::Rename(title) => Self::Rename(title),
            Edit::Delete => Self::Delete,
        }
    }
}

impl From<&Key> for gridwright::Key {
    fn from(key: &Key) -> Self {
        match *key {
            Key::Up => Self::Up,
            Key::Down => Self::Down,
            Key::Left => Self::Left,
            Key::Right => Self::Right,
            Key::More => Self::MoreMoves,
            Key::Next => Self::NextWalker,
            Key::Undo => Self::Undo,
            Key::Restart => Self::Restart,
            Key::Hint => Self::Hint,
            Key::Action => Self::Action,
            Key::Details => Self::Details,
            Key::Number(number) => Self::Number(number),
            Key::Point(level, row, col) => Self::Point(gridwright::Position { level, row, col }),
        }
    }
}
