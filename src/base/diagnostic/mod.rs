//! Errors and warnings as data, and their rendering. Nothing here knows which phase found them.

mod code;
mod excerpt;
mod original;
pub(crate) mod place;
mod profile;
mod report;
mod source;
mod wording;

pub(crate) use code::{Code, Failure};
use excerpt::Position;
pub(crate) use original::Original;
pub use profile::SlowLine;
pub(crate) use profile::{Profile, RunCounts};
pub use report::Report;
pub(crate) use source::{Source, SourceId, Sources, Span, decoded};
pub(crate) use wording::{brief, byte_size, grouped, listed, nearest, plural, printable};

/// A mistake or a warning, with the places that it is about.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub(crate) struct Details {
    pub code: Code,
    pub is_error: bool,
    pub message: String,
    /// The first label is the place of the diagnostic itself.
    pub labels: Vec<Label>,
    pub hint: Option<String>,
    /// A place, which may be empty, and what to write there instead.
    pub fix: Option<(Span, String)>,
    /// For a limit on time: where that has gone.
    pub profile: Profile,
}

#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let is_error = !code.is_warning();
        Self(Box::new(Details {
            code,
            is_error,
            message: message.into(),
            labels: Vec::new(),
            hint: None,
            fix: None,
            profile: Profile::default(),
        }))
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.labels.push(Label { span, text: text.into() });
        self
    }

    /// Gives a place to a diagnostic that has none yet.
    pub fn at(self, span: Span) -> Self {
        if self.labels.is_empty() { self.label(span, "") } else { self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.maybe_hint(Some(hint.into()))
    }

    /// Replaces the hint if there is a new one.
    pub fn maybe_hint(mut self, hint: Option<String>) -> Self {
        self.0.hint = hint.or(self.0.hint.take());
        self
    }

    /// The replacement is for the diagnostic's own place.
    pub fn fixed_by(mut self, replacement: &str) -> Self {
        self.0.fix = self.span().map(|span| (span, replacement.to_owned()));
        self
    }

    /// The text goes before the place.
    pub fn fixed_by_adding(mut self, text: &str, place: Span) -> Self {
        self.0.fix = Some((Span { end: place.start, ..place }, text.to_owned()));
        self
    }

    /// If there is a word that was likely meant, makes it the hint and the fix.
    pub fn suggest(self, word: Option<&str>) -> Self {
        word.into_iter().fold(self, |it, word| it.hint(format!("did you mean `{word}`?")).fixed_by(word))
    }

    /// Adds to the message, as in "division by zero, in case 3".
    pub fn within(mut self, context: &str) -> Self {
        self.0.message = format!("{}, in {context}", self.message);
        self
    }

    pub fn with_profile(mut self, profile: Profile) -> Self {
        self.0.profile = profile;
        self
    }

    pub fn into_error(mut self) -> Self {
        self.0.is_error = true;
        self
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}
