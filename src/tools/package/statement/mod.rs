//! The statement of a problem. The setter writes it in Markdown, from a draft, and the forms that judges show are made from that.

mod draft;
mod html;
mod pictures;
mod tex;

use std::collections::BTreeMap;

use pulldown_cmark::{Options, Parser};

use super::{Content, Package};
use crate::base::meter::Monitor;

/// What the setter has written so far.
pub(crate) struct WrittenStatement<'w> {
    pub markdown: Option<String>,
    /// Whether there is a statement in one of the format's own forms, and whether there is such a one in English.
    pub has_other: bool,
    pub has_own_english: bool,
    /// Reads a file in the statement's folder.
    pub file: &'w dyn Fn(&str) -> Option<Vec<u8>>,
}

pub(crate) struct Statement {
    pub files: BTreeMap<String, Content>,
}

impl Statement {
    /// It is not called `problem.en.md`, since the format allows one statement in a language, and BAPCtools needs that in TeX.
    pub const MARKDOWN: &str = "source.md";
    pub const TEX: &str = "problem.en.tex";
    /// DOMjudge looks for it at the top of a package.
    pub const PAGE: &str = "problem.html";

    pub fn new(package: &Package, written: &WrittenStatement, monitor: &dyn Monitor) -> Self {
        let place = |name: &str| format!("{}/{name}", package.version.statement_folder());
        let pictures = pictures::of_samples(package, monitor);
        let draft = draft::markdown(package, &pictures);
        let mut files = BTreeMap::new();
        if written.markdown.is_some() || !written.has_other {
            let markdown = written.markdown.as_deref().unwrap_or(&draft);
            let drawn = |name: &str| pictures.iter().find(|it| it.name == name).map(|it| it.png.clone());
            let page = html::page(package, markdown, &|name| drawn(name).or_else(|| (written.file)(name)));
            files.insert(Self::PAGE.to_owned(), Content::Text(page.into()));
            if !written.has_own_english {
                files.insert(place(Self::TEX), Content::Text(tex::statement(package.heading().0, markdown).into()));
            }
            files.insert(place(Self::MARKDOWN), Content::Text(draft.as_str().into()));
        }
        files.extend(pictures.into_iter().map(|picture| (place(&picture.name), Content::Bytes(picture.png))));
        Self { files }
    }
}

fn events(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_MATH)
}
