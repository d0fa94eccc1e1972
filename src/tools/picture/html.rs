//! A picture as one page that needs nothing else. Its script only applies the settings that each frame lists.

use std::fmt::Write;

use serde_json::json;

use super::svg::{Drawing, FONT, Part, UNIT, centre, escaped, sample};
use super::terminal::visible;
use super::{Frame, Panel, Picture};
use crate::data::board::Cell;

const CONTROLS: &str = r#"<div class="controls">
<button type="button" data-go="first" aria-label="First move" title="Home">|&lt;</button>
<button type="button" data-go="back" aria-label="Previous move" title="Left arrow">&lt;</button>
<button type="button" data-go="play" title="Space">Play</button>
<button type="button" data-go="on" aria-label="Next move" title="Right arrow">&gt;</button>
<button type="button" data-go="last" aria-label="Last move" title="End">&gt;|</button>
<input type="range" min="0" value="0" aria-label="Move">
</div>
<dl class="status" aria-live="polite">
<dt>move</dt><dd data-shows="caption"></dd>
<dt>cost</dt><dd data-shows="cost"></dd>
<dt>variables</dt><dd data-shows="variables"></dd>
<dt>rules</dt><dd data-shows="rules"></dd>
</dl>
<p class="faint">Keys: ← and → step, Home and End jump, Space plays.</p>
"#;

pub(crate) fn html(picture: &Picture) -> String {
    let sections: String = picture.panels.iter().enumerate().map(|(number, panel)| section(panel, number)).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>{title}</title>\n<style>\nbody {{ font-family: {FONT}; }}\n{}</style>\n</head>\n<body>\n<h1>{title}</h1>\n\
         {sections}<script type=\"module\">\n{}animate(document);\n</script>\n</body>\n</html>\n",
        include_str!("page.css"),
        include_str!("page.js"),
        title = escaped(&picture.title),
    )
}

fn section(panel: &Panel, number: usize) -> String {
    let drawing = Drawing::new(panel, number, true);
    let classes = [(panel.is_simulation, "simulation"), (panel.has_own_colours, "own-colours")];
    let mut out = match Vec::from_iter(classes.into_iter().filter_map(|(has, class)| has.then_some(class))).join(" ") {
        classes if classes.is_empty() => "<section>\n".to_owned(),
        classes => format!("<section class=\"{classes}\">\n"),
    };
    panel.answers.iter().for_each(|answer| _ = writeln!(out, "<h2>{}</h2>", escaped(answer)));
    let ((width, height), subject) = (drawing.size, escaped(&panel.subject));
    let _ = write!(
        out,
        "<p class=\"faint\">{subject}</p>\n<div class=\"parts\">\n<svg class=\"board\" width=\"{width}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"The board\">\n{}</svg>\n<div class=\"words\">\n",
        drawing.body,
    );
    if !panel.film.is_empty() {
        let film: Vec<_> = panel.film.iter().map(|it| frame(panel, &drawing, it)).collect();
        // With no `<` in it, no text can end the element.
        let film = json!(film).to_string().replace('<', "\\u003c");
        let _ = writeln!(out, "{CONTROLS}<script type=\"application/json\">{film}</script>");
    }
    out += "<ul class=\"key\">\n";
    for (shown, meaning) in &panel.key {
        let (sample, meaning) = (sample(panel, *shown), escaped(meaning));
        let _ = writeln!(out, "<li><svg viewBox=\"-1 -1 22 22\" aria-hidden=\"true\">{sample}</svg>{meaning}</li>");
    }
    out += "</ul>\n";
    panel.notes.iter().for_each(|note| _ = writeln!(out, "<p class=\"note\">{}</p>", escaped(note)));
    out + "</div>\n</div>\n</section>\n"
}

/// Each setting is an element's name, an attribute and its value.
fn frame(panel: &Panel, drawing: &Drawing, frame: &Frame) -> serde_json::Value {
    let mut settings: Vec<_> = Part::changed_by(frame)
        .map(|part| drawing.setting(part))
        .map(|[name, link]| json!([name, "href", link]))
        .collect();
    for &(walk, cell) in &frame.moved {
        let name = drawing.walker_name(walk);
        let shift = |cell: Cell| {
            let (x, y) = centre(&panel.sheet, cell);
            json!([name, "transform", format!("translate({} {})", x - UNIT / 2, y - UNIT / 2)])
        };
        settings.push(json!([name, "visibility", if cell.is_some() { "visible" } else { "hidden" }]));
        settings.extend(cell.map(shift));
    }
    let lines = |texts: &[String]| texts.iter().map(|text| visible(text)).collect::<Vec<_>>().join("\n");
    json!({
        "caption": visible(&frame.caption),
        "cost": visible(&frame.cost),
        "variables": lines(&frame.variables),
        "rules": lines(&frame.rules),
        "settings": settings,
    })
}
