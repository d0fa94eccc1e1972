//! An audit in words, as a row of a table, and in JSON.

use serde_json::{Value as Json, json};
use unicode_width::UnicodeWidthStr;

use super::{Audit, Thing};
use crate::base::diagnostic::{brief, grouped, listed, plural};
use crate::solve::answer::{Position, Value};

/// Each finding's name in [`Audit`] and in JSON, and its heading in the table.
pub(super) const FIELDS: [(&str, &str); 9] = [
    ("winnable", "winnable"),
    ("least_cost", "least cost"),
    ("best_routes", "best routes"),
    ("not_needed", "not needed"),
    ("never_moved", "never moved"),
    ("rules_not_needed", "idle rules"),
    ("floor_not_reached", "idle floor"),
    ("dead_ends", "dead ends"),
    ("difficulty", "difficulty"),
];

/// A sentence names only so many cells of one thing, since the picture has them all.
const MAX_CELLS_NAMED: usize = 6;

pub(super) fn verdict(audit: &Audit) -> String {
    let verdict = match audit.winnable {
        Some(true) if audit.least_cost.is_some() => format!("can be won, at a least cost of {}", audit.cost_text),
        Some(true) => "can be won".to_owned(),
        Some(false) => "cannot be won".to_owned(),
        None => "no route was found, and there may be none".to_owned(),
    };
    format!("{}: {verdict}", audit.name)
}

pub(super) fn sentences(audit: &Audit) -> Vec<String> {
    let mut lines = Vec::new();
    let which = match (audit.best_routes, audit.least_cost.is_some()) {
        (Some(1), _) => "The only best route".to_owned(),
        (Some(count), _) => format!("One of {} best routes", routes(count)),
        (None, true) => "A best route".to_owned(),
        (None, false) => "A route".to_owned(),
    };
    lines.extend(
        audit.route.iter().map(|moves| format!("{which}: {}", if moves.is_empty() { "no move" } else { moves })),
    );
    let rules = audit.rules_not_needed.iter().map(|rule| format!("line {}, `{}`", rule.line, rule.text));
    for (field, title, items) in [
        ("not_needed", "Not needed", by_name(audit, &audit.not_needed)),
        ("never_moved", "Never has to move", by_name(audit, &audit.never_moved)),
        ("rules_not_needed", "Rules that are not needed", rules.collect()),
    ] {
        if !items.is_empty() {
            lines.push(format!("{title}: {}.", items.join("; ")));
        } else if audit.winnable == Some(true) && !audit.not_reached.contains(&field) {
            lines.push(format!("{title}: none."));
        }
    }
    if !audit.floor_not_reached.is_empty() {
        lines.push(format!("Floor that is never reached: {}.", plural(audit.floor_not_reached.len(), "cell")));
    }
    if let Some(dead) = audit.dead_ends.as_ref().filter(|_| audit.winnable != Some(false)) {
        let (count, states) = (grouped(dead.count as usize), plural(dead.states as usize, "state"));
        lines.push(match &dead.quickest {
            Some(moves) => {
                format!("Dead ends: {count} of {states} ({}). The quickest way into one: {moves}", share(audit))
            }
            None => format!("Dead ends: none among {states}."),
        });
    }
    lines.extend(audit.difficulty.map(|difficulty| format!("Difficulty: {difficulty:.1}.")));
    if !audit.not_reached.is_empty() {
        let headings =
            FIELDS.iter().filter(|(name, _)| audit.not_reached.contains(name)).map(|(_, it)| (*it).to_owned());
        lines.push(format!("Not finished within the limits: {}.", listed(headings, "and")));
    }
    lines
}

fn routes(count: u64) -> String {
    if count == u64::MAX { "over 10^18".to_owned() } else { count.to_string() }
}

fn share(audit: &Audit) -> String {
    // Only all and none are rounded to 100% and to 0%.
    let percent = |count: u64, all: u64| match count {
        0 => 0,
        _ if count == all => 100,
        _ => ((200 * count / all).div_ceil(2)).clamp(1, 99),
    };
    audit.dead_ends.as_ref().map_or(String::new(), |dead| format!("{}%", percent(dead.count, dead.states)))
}

fn by_name(audit: &Audit, things: &[Thing]) -> Vec<String> {
    let cell = |thing: &Thing| match (thing.at, audit.has_levels) {
        (Position { level, row, col }, true) => format!("cell({level}, {row}, {col})"),
        (Position { row, col, .. }, false) => format!("cell({row}, {col})"),
    };
    let phrase = |alike: &[Thing]| match alike.len() > MAX_CELLS_NAMED {
        true => format!("{} on {}", alike[0].name, plural(alike.len(), "cell")),
        false => format!("{} at {}", alike[0].name, listed(alike.iter().map(cell), "and")),
    };
    things.chunk_by(|a, b| a.name == b.name).map(phrase).collect()
}

impl Audit {
    /// The line that `gridwright audit --format json` prints for it.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
    /// let audit = maze.on("input", "..#\n#..").audit(std::time::Duration::from_secs(5))?;
    /// assert!(audit.json().contains(r#""least_cost":3"#));
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn json(&self) -> String {
        let value = |value: Value| value.into_json(self.has_levels, &mut |_| Ok(())).unwrap_or_default();
        let things = |things: &[Thing]| {
            Json::from_iter(things.iter().map(|it| json!({ "thing": it.name, "at": value(Value::Cell(it.at)) })))
        };
        let rules = self.rules_not_needed.iter().map(|rule| json!({ "line": rule.line, "text": rule.text }));
        let dead_ends = self.dead_ends.as_ref().map(|dead| {
            let share = dead.count as f64 / dead.states.max(1) as f64;
            json!({ "count": dead.count, "states": dead.states, "share": share, "quickest": dead.quickest })
        });
        json!({
            "case": self.case,
            "name": self.name,
            "winnable": self.winnable,
            "least_cost": self.least_cost.clone().map(value),
            "route": self.route,
            "best_routes": self.best_routes,
            "not_needed": things(&self.not_needed),
            "never_moved": things(&self.never_moved),
            "rules_not_needed": Json::from_iter(rules),
            "floor_not_reached": Json::from_iter(self.floor_not_reached.iter().map(|&it| value(Value::Cell(it)))),
            "dead_ends": dead_ends,
            "difficulty": self.difficulty,
            "not_reached": self.not_reached,
        })
        .to_string()
    }
}

/// The table for a pack. Its columns have fixed widths, so that each row can be printed as soon as it is known.
#[derive(Default)]
pub(crate) struct Table {
    has_heading: bool,
    has_gaps: bool,
}

impl Table {
    /// The line for a level, after the heading if it is the first.
    pub fn row(&mut self, audit: &Audit) -> String {
        let count = |count: usize| if audit.winnable == Some(true) { count.to_string() } else { String::new() };
        let cells = [
            audit.winnable.map_or("", |it| if it { "yes" } else { "no" }).to_owned(),
            audit.cost_text.clone(),
            audit.best_routes.map(routes).unwrap_or_default(),
            count(audit.not_needed.len()),
            count(audit.never_moved.len()),
            count(audit.rules_not_needed.len()),
            audit.floor_not_reached.len().to_string(),
            share(audit),
            audit.difficulty.map(|it| format!("{it:.1}")).unwrap_or_default(),
        ];
        let cells =
            cells.into_iter().zip(FIELDS).map(|(cell, (name, _))| match (audit.not_reached.contains(&name), &*cell) {
                (true, "" | "0") => "?".to_owned(),
                (true, _) => cell + "+",
                (false, "") => "-".to_owned(),
                (false, _) => cell,
            });
        self.has_gaps |= !audit.not_reached.is_empty();
        let is_first = !std::mem::replace(&mut self.has_heading, true);
        let heading = is_first.then(|| line(FIELDS.map(|(_, heading)| heading.to_owned()), "level"));
        heading.unwrap_or_default() + &line(cells, &brief(audit.name.trim_start_matches("case ")))
    }

    /// What is said below the last row.
    pub fn footing(&self) -> &'static str {
        if self.has_gaps { "\n? was not finished within the limits, and + says that there may be more.\n" } else { "" }
    }
}

/// The level comes last, since its name may have any length.
fn line(cells: impl IntoIterator<Item = String>, level: &str) -> String {
    let padded = |(cell, (_, heading)): (String, (&str, &str))| {
        " ".repeat(heading.len().saturating_sub(cell.width())) + &cell + "  "
    };
    cells.into_iter().zip(FIELDS).map(padded).collect::<String>() + level + "\n"
}
