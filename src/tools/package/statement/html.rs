//! A statement as one page that needs no other file, with its samples. DOMjudge shows such a page as it is.

use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_text;
use pulldown_cmark::{Event, Tag};
use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, RenderConfig, Storage, push_mathml};

use super::events;
use crate::tools::package::Package;

const STYLE: &str = "body { font: 16px/1.5 sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }
img { max-width: min(100%, 37em) } table { border-collapse: collapse; margin: 1em 0 } pre { margin: 0 }
td, th { border: 1px solid #999; padding: 0.3em 0.8em; text-align: left; vertical-align: top }";

/// `image` gives the bytes of a picture that the text names.
pub(super) fn page(package: &Package, markdown: &str, image: &dyn Fn(&str) -> Option<Vec<u8>>) -> String {
    let title = encode_text(package.heading().0);
    let mut page = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{title}</title>\n<style>\n{STYLE}\n</style>\n\
         <h1>{title}</h1>\n"
    );
    let events = events(markdown).map(|mut event| {
        match &mut event {
            Event::InlineMath(tex) => return math(tex, DisplayMode::Inline),
            Event::DisplayMath(tex) => return math(tex, DisplayMode::Block),
            Event::Start(Tag::Image { dest_url, .. }) if let Some(bytes) = image(dest_url) => {
                let kind = match dest_url.rsplit('.').next() {
                    Some("png") => "png",
                    Some("svg") => "svg+xml",
                    _ => "jpeg",
                };
                *dest_url = format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes)).into();
            }
            _ => {}
        }
        event
    });
    pulldown_cmark::html::push_html(&mut page, events);
    for (number, (_, test)) in (1..).zip(package.tests.all().iter().filter(|(path, _)| path.starts_with("sample/"))) {
        page += &format!(
            "<table>\n<tr><th>Sample input {number}<th>Sample output {number}\n<tr><td><pre>{}</pre><td><pre>{}</pre>\n</table>\n",
            encode_text(&test.input),
            encode_text(&test.answers.cases.concat()),
        );
    }
    page + "</html>\n"
}

/// Browsers show MathML without a script.
fn math(tex: &str, display_mode: DisplayMode) -> Event<'static> {
    let (mut mathml, storage) = (String::new(), Storage::new());
    match push_mathml(&mut mathml, Parser::new(tex, &storage), RenderConfig { display_mode, ..RenderConfig::default() })
    {
        Ok(()) => Event::InlineHtml(mathml.into()),
        Err(_) => Event::Code(tex.to_owned().into()),
    }
}
