//! A diagnostic joined with the text that it points at: what users see.

use std::fmt;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, Severity, SourceCode};
use serde_json::json;

use super::excerpt::Excerpt;
use super::place::{Label, Place};
use super::{Diagnostic, Failure, SourceId, Sources, Span, printable};
use crate::base::stop::Stop;

const WIDTH: usize = 100;

/// An error or a warning about a puzzle file or an input. Printing it shows the lines that it is about.
///
/// ```
/// let errors = gridwright::Puzzle::compile("a.puzzle", "let width = 3\nquery widht").unwrap_err();
/// let report = &errors[0];
/// assert!(report.is_error());
/// assert_eq!((report.code(), report.position()), ("unknown-name", Some((2, 7))));
/// assert!(report.message().contains("`widht`"));
/// assert_eq!(report.labels()[0].place.end, (2, 12));
/// assert_eq!(report.hint(), Some("did you mean `width`?"));
/// assert_eq!(report.fix().unwrap().text, "width");
/// assert!(report.to_string().contains("query widht"));
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    diagnostic: Diagnostic,
    labels: Vec<Label>,
    fix: Option<Box<Label>>,
    excerpt: Box<Excerpt>,
}

impl Report {
    pub(crate) fn new(stop: impl Into<Stop>, sources: Sources) -> Self {
        let diagnostic = stop.into().into_report();
        let hints = [diagnostic.profile.summary(sources), diagnostic.hint.clone()];
        let diagnostic =
            diagnostic.maybe_hint(hints.into_iter().flatten().reduce(|first, rest| format!("{first}\n{rest}")));
        let label = |span: Span, text: &str| Some(Label { place: Place::of(span, sources)?, text: text.to_owned() });
        let labels = diagnostic.labels.iter().filter_map(|it| label(it.span, &it.text)).collect();
        let fix = diagnostic.fix.as_ref().and_then(|(span, text)| label(*span, text)).map(Box::new);
        Self { excerpt: Box::new(Excerpt::new(&diagnostic.labels, sources)), labels, fix, diagnostic }
    }

    /// The stable name of this kind of report, such as `unknown-name`.
    pub fn code(&self) -> &str {
        self.diagnostic.code.name()
    }

    /// Whether this is an error rather than a warning.
    pub fn is_error(&self) -> bool {
        self.diagnostic.is_error
    }

    /// What is wrong, without the quoted lines and the hint.
    pub fn message(&self) -> &str {
        &self.diagnostic.message
    }

    /// The line and the column that the report points at, counted from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.labels.first().map(|label| label.place.start)
    }

    /// The places that it is about. The first is the one that it points at.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.diagnostic.hint.as_deref()
    }

    /// A place, which may be empty, and what to write there instead.
    pub fn fix(&self) -> Option<&Label> {
        self.fix.as_deref()
    }

    pub(crate) fn failure(&self) -> Failure {
        match (self.diagnostic.code.failure(), self.diagnostic.span().map(|span| span.source)) {
            (Failure::Puzzle, Some(SourceId::Flag(_))) => Failure::Usage,
            (failure, _) => failure,
        }
    }

    pub(crate) fn render(&self, in_colour: bool) -> String {
        let theme = if in_colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_width(WIDTH).with_links(false);
        let mut text = String::new();
        match handler.with_break_words(false).render_report(&mut text, &Rendered(self)) {
            // miette expands the tabs of quoted lines, but not those of a message.
            Ok(()) => text.replace('\t', " "),
            Err(_) => format!("{}\n", Rendered(self)),
        }
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        let place = self.labels.first().map(|label| &label.place);
        json!({
            "code": self.code(),
            "severity": self.severity(),
            "message": self.message(),
            "file": place.map(|place| &place.file),
            "line": place.map(|place| place.start.0),
            "column": place.map(|place| place.start.1),
            "end": place.map(|place| json!({ "line": place.end.0, "column": place.end.1 })),
            "hint": self.diagnostic.hint,
        })
    }

    fn severity(&self) -> &'static str {
        if self.is_error() { "error" } else { "warning" }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Report {}

/// Keeps miette out of the public interface.
#[derive(Debug)]
struct Rendered<'a>(&'a Report);

impl fmt::Display for Rendered<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&printable(self.0.message()))
    }
}

impl std::error::Error for Rendered<'_> {}

impl miette::Diagnostic for Rendered<'_> {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(format!("{}[{}]", self.0.severity(), self.0.code())))
    }

    fn severity(&self) -> Option<Severity> {
        Some(if self.0.is_error() { Severity::Error } else { Severity::Warning })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(printable(self.0.diagnostic.hint.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&*self.0.excerpt)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.0.excerpt.labels.iter().cloned()))
    }
}
