//! A newcomer's mistakes each get one report, with the fix.

use crate::{KEYS, check};

/// A text of `keys.puzzle`, what is written in its place, and a phrase of the report.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("legend {", "legend", "expected `{`"),
    ("legend {", "legned {", "did you mean `legend`?"),
    ("rules {", "Rules {", "did you mean `rules`?"),
    ("k in keys\n}", "k in keys", "never closed"),
    ("\"0\"\n  }", "\"0\"", "never closed"),
    ("= door\n}", "= door\nlet x = 1", "never closed"),
    ("board outside", "board outside\n}", "closes nothing"),
    ("from outside)", "from outside", "this `(` is never closed"),
    ("    \"\"\"\n  output \"2\"", "  output \"2\"", "p.puzzle:33:9"),
    ("output \"2\"", "output \"2", "this `\"` is never closed"),
    ("board outside", "# outside\nboard outside", "`//`"),
    ("board outside", "/* two\nlines */\nboard outside", "`//`"),
    ("board outside\n", "", "board outside"),
    ("h, w: int in 2..100", "h, w: integer", "did you mean `int`?"),
    ("in 2..100", "in 2-100", "two dots"),
    ("h by w", "h x w", "did you mean `by`?"),
    ("grid h by w", "grid h by count(owned)", "not been read yet"),
    ("'*'      =", "* =", "write `'*'`"),
    ("'*'      =", "\"*\" =", "single quotes"),
    ("'*'      =", "‘*’ =", "straight quote"),
    ("'*'      = wall", "wall = '*'", "symbol comes first"),
    ("'*'      =", "'*' | 'q' =", "'q' is in the legend twice"),
    ("'*'      =", "7 =", "mixes characters and numbers"),
    ("'a'..'z' =", "'a'-'z' =", "write `..`"),
    ("'a'..'z' =", "'z'..'a' =", "backwards"),
    ("var keys", "keys", "`var name = value`"),
    ("var keys = owned", "var keys = owned; var n = 0", "needs a range"),
    ("var keys = owned", "var keys = owned; var n: int = 0", "needs a range"),
    ("move orthogonal", "move orthagonal", "did you mean `orthogonal`?"),
    ("move orthogonal", "moves orthogonal", "did you mean `move`?"),
    ("move orthogonal", "move north, south", "`move {north, east}`"),
    ("move orthogonal", "move wall", "`move to`"),
    ("move orthogonal", "move dir", "before a move is picked"),
    ("  move orthogonal\n", "", "no `move`"),
    ("wall    ->", "wall =>", "write `->`"),
    ("wall    ->", "if wall ->", "`step if condition"),
    ("wall    ->", "'*' ->", "name that the legend gives"),
    ("wall    ->", "wall(n) ->", "`wall` has no values"),
    ("wall    ->", "next in wall ->", "`->`"),
    ("-> block", "-> blocks", "did you mean `block`?"),
    ("-> block", "-> next = here", "`jump to`"),
    ("-> block", "-> put key", "needs an int"),
    ("keys += k", "keys.add(k)", "no methods"),
    ("keys += k", "keys +=", "after `+=`"),
    ("keys += k", "keys += next", "cannot take a cell"),
    ("keys += k", "cost++", "`+= 1`"),
    ("keys += k", "keys += k; slide", "commas between them"),
    ("keys += k", "cost--", "`-= 1`"),
    ("move orthogonal", "move orthogonal if 0 in keys -> cost = 2", "-> require condition"),
    ("var keys = owned", "var keys = owned\nvar jumps: int in 0..3 = 3", "has no `in`"),
    ("keys += k", "cost 3", "`cost = 3`"),
    ("door(k) -> require k", "door(t) -> require t", "`t` is declared twice"),
    ("door(k) ->", "door ->", "`door(k) ->`"),
    ("require k in keys", "require k in keys && true", "write `and`"),
    ("require k in keys", "require !(k in keys)", "write `not`"),
    ("require k in keys", "require k = 1", "write `==`"),
    ("require k in keys", "require 0 < k < 9", "do not chain"),
    ("require k in keys", "if k not in keys then block", "in braces"),
    ("query stolen", "print stolen", "did you mean `query`?"),
    ("query stolen =", "query stolen: int =", "without a type"),
    ("query stolen", "query count", "hides the built-in"),
    ("count(document", "len(document", "did you mean `count`?"),
    ("document & reach", "document and reach", "`&` and `|`"),
    ("from outside)", "from outside)\n  + 1", "cannot start with `+`"),
    ("from outside)", "from (0, 0))", "`cell(row, col)`"),
    ("from outside)", "from outside to wall)", "takes no goal"),
    ("from outside)", "from outside) + count(keys)", "belongs to a rule set"),
    ("from outside)", "from outside) with h = 1", "sizes the input"),
    ("from outside)", "from outside using fast)", "unknown rule set"),
    ("wall    -> block", "for w in wall { remove wall at w }", "`step -> …` is for every step"),
    ("count(document & reachable from outside)", "xor(true, false)", "`a != b`"),
    ("count(document & reachable from outside)", "sqr(4)", "did you mean `sqrt`?"),
];

#[test]
fn each_gets_one_report_with_its_fix() {
    let mut wrong = String::new();
    for (old, new, phrase) in MISTAKES {
        assert!(KEYS.contains(old), "{old}");
        let output = check(KEYS.replacen(old, new, 1));
        let says_it = output.err.split_whitespace().collect::<Vec<_>>().join(" ").contains(phrase);
        if output.status != 3 || output.err.matches("error[").count() != 1 || !says_it || !output.err.contains("help:")
        {
            wrong += &format!("{new:?} should say {phrase:?}\n{}", output.err);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn independent_mistakes_come_in_source_order() {
    let puzzle = KEYS.replace("document &", "documents &").replace("wall    ->", "wal ->").replace("'.'      =", ". =");
    let places: Vec<String> = check(puzzle).err.split("p.puzzle:").skip(1).map(|rest| rest[..2].to_owned()).collect();
    assert_eq!(places, ["15", "25", "30"]);
}

#[test]
fn a_file_that_cannot_mean_what_it_says_gets_one_warning() {
    for (old, new, phrase) in [
        ("  wall    -> block\n", "", "nothing mentions `floor` or `wall`"),
        ("keys += k", "cost = k", "`keys` never changes"),
        ("require k in keys", "cost = k", "`keys` is never read"),
        ("-> block", "-> block\nwall -> cost = 2", "another rule blocks"),
        ("-> block", "-> block\ndoor(26) -> slide", "no symbol of the legend"),
        ("-> block", "-> block\nothers -> block", "only one walker"),
        ("-> block", "-> block\nstep if 1 > 2 -> block", "always false"),
        ("move orthogonal", "move {up, down, east, west}", "`north` and `south`"),
        ("rules {", "rules spare { move east }\nrules {", "add `using spare`"),
        ("rules {", "let locks = door\nrules {\nlocks -> remove door", "`locks` sees `door` as it was"),
    ] {
        let output = check(KEYS.replacen(old, new, 1));
        assert_eq!(output.reports(0, &[phrase]).err.matches("warning[").count(), 1, "{}", output.err);
    }
}
