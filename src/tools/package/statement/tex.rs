//! A statement in TeX, which both versions of the format take.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::{Statement, events};

pub(super) fn statement(title: &str, markdown: &str) -> String {
    let mut tex = format!(
        "\\problemname{{{}}}\n\n% This file is made from {}, until it is changed here.\n\n",
        escaped(title),
        Statement::MARKDOWN
    );
    // What is open decides how a text is written, and what closes it.
    let (mut open, mut is_first_cell): (Vec<Tag>, _) = (Vec::new(), true);
    for event in events(markdown) {
        tex += &match event {
            Event::Start(tag) => {
                let start = match tag {
                    Tag::TableCell if !std::mem::take(&mut is_first_cell) => " & ".to_owned(),
                    _ => start_of(&tag),
                };
                open.push(tag);
                start
            }
            Event::End(end) => {
                open.pop();
                is_first_cell |= matches!(end, TagEnd::TableHead | TagEnd::TableRow);
                end_of(end).to_owned()
            }
            Event::Text(text) => match open.last() {
                Some(Tag::CodeBlock(_)) => text.to_string(),
                Some(Tag::Image { .. }) => String::new(),
                _ => escaped(&text),
            },
            Event::Code(text) => format!("\\texttt{{{}}}", escaped(&text)),
            Event::InlineMath(math) => format!("${math}$"),
            Event::DisplayMath(math) => format!("\\[{math}\\]"),
            Event::SoftBreak => "\n".to_owned(),
            Event::HardBreak => "\\\\\n".to_owned(),
            _ => continue,
        };
    }
    tex.trim_end().to_owned() + "\n"
}

fn start_of(tag: &Tag) -> String {
    match tag {
        Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => "\\section*{",
        Tag::Heading { .. } => "\\subsection*{",
        Tag::BlockQuote(_) => "\\begin{quote}\n",
        Tag::CodeBlock(_) => "\\begin{verbatim}\n",
        Tag::List(Some(_)) => "\\begin{enumerate}\n",
        Tag::List(None) => "\\begin{itemize}\n",
        Tag::Item => "\\item{} ",
        Tag::Emphasis => "\\emph{",
        Tag::Strong => "\\textbf{",
        Tag::Table(columns) => return format!("\\begin{{tabular}}{{{}}}\n", "l".repeat(columns.len())),
        Tag::Image { dest_url, .. } => return format!("\\includegraphics[width=0.8\\textwidth]{{{dest_url}}}"),
        _ => "",
    }
    .to_owned()
}

fn end_of(end: TagEnd) -> &'static str {
    match end {
        TagEnd::Paragraph => "\n\n",
        TagEnd::Heading(_) => "}\n\n",
        TagEnd::BlockQuote(_) => "\\end{quote}\n\n",
        TagEnd::CodeBlock => "\\end{verbatim}\n\n",
        TagEnd::List(true) => "\\end{enumerate}\n\n",
        TagEnd::List(false) => "\\end{itemize}\n\n",
        TagEnd::Item => "\n",
        TagEnd::Emphasis | TagEnd::Strong => "}",
        TagEnd::TableHead => " \\\\ \\hline\n",
        TagEnd::TableRow => " \\\\\n",
        TagEnd::Table => "\\end{tabular}\n\n",
        _ => "",
    }
}

fn escaped(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' => "\\textbackslash{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '≤' => "$\\le$".to_owned(),
        '≥' => "$\\ge$".to_owned(),
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}
