//! The library's data as JSON.

use gridwright::{Canvas, Game, Label, Outlook, Place, Report, SlowLine, Swatch, Test};
use serde_json::{Value, json};

pub struct Failure(pub Vec<Report>);

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self(vec![report])
    }
}

pub fn reports(reports: &[Report]) -> Value {
    let label = |label: &Label| json!({ "place": place(&label.place), "text": label.text });
    let report = |report: &Report| {
        json!({
            "code": report.code(),
            "isError": report.is_error(),
            "message": report.message(),
            "hint": report.hint(),
            "labels": report.labels().iter().map(label).collect::<Value>(),
        })
    };
    reports.iter().map(report).collect()
}

fn place(Place { file, start, end, .. }: &Place) -> Value {
    json!({ "file": file, "start": start, "end": end })
}

pub fn slow_lines(lines: &[SlowLine]) -> Value {
    let line = |SlowLine { number, text, time, share, runs, .. }: &SlowLine| json!({ "number": number, "text": text, "milliseconds": time.as_secs_f64() * 1000.0, "share": share, "runs": runs });
    lines.iter().map(line).collect()
}

pub fn test(test: Test) -> Value {
    json!({ "name": test.name(), "input": test.input(), "settings": test.settings() })
}

pub fn canvas(canvas: &Canvas) -> Value {
    let swatches = |swatches: &Vec<Swatch>| {
        let swatch = |it: &Swatch| json!({ "symbol": it.symbol, "meaning": it.meaning, "colours": it.colours, "sides": it.sides });
        swatches.iter().map(swatch).collect::<Value>()
    };
    json!({
        "rows": canvas.rows.iter().map(swatches).collect::<Value>(),
        "rowsPerLevel": canvas.rows_per_level,
        "isHex": canvas.is_hex,
        "brushes": swatches(&canvas.brushes),
    })
}

pub fn game(game: &Game, [rows, cols]: [usize; 2]) -> Value {
    let view = game.view();
    json!({
        "picture": game.picture(rows, cols).html(),
        "title": view.title,
        "instructions": view.instructions,
        "showsDetails": view.shows_details,
        "hasAction": view.has_action,
        "moves": view.moves,
        "cost": view.cost,
        "variables": view.variables,
        "walker": view.walker,
        "hasOtherStarts": view.has_other_starts,
        "outlook": outlook(game),
        "message": view.message,
        "blockedBy": view.blocked_by.as_ref().map(place),
        "choices": view.choices,
        "page": view.page,
        "played": view.played,
    })
}

pub fn outlook(game: &Game) -> Value {
    json!(match game.view().outlook {
        Outlook::Unknown => "unknown",
        Outlook::Winnable => "winnable",
        Outlook::Won => "won",
        Outlook::Lost => "lost",
    })
}
