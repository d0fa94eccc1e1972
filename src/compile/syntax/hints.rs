//! Recognises misspelled keywords and hints from other languages, and says what to write instead.
//!
//! A guess is offered only if the parser gets further with it.

use super::Rule;
use super::mistake::{Failure, Mistake, failure};
use super::rough::{code_of, is_word_char, words};
use crate::base::diagnostic::{Code, Diagnostic, nearest};

pub(super) const RESERVED: [&str; 13] =
    ["with", "otherwise", "if", "then", "else", "or", "and", "not", "in", "for", "true", "false", "none"];

const KEYWORDS: &str = "\
    accept accepts action against all allow answer any arrive at before blank block board by cases cell char choose \
    colour comments cost deadends distances each edges either empty endless enum expect fold following from glyph \
    grid halt hex horizontally input instructions int jump leave legend let levels line lines list longest look move \
    negative notes of other output outside put query reachable real regions rejects remove repeat repeats require \
    route routes rules run run_length separated set shift shortest slide sprite start states step stop test title to \
    until using var vertically wait while winnable word wraps";

/// What other languages write, and what this one does.
const SIGNS: [(&str, &str); 21] = [
    ("=>", "->"),
    ("→", "->"),
    (":", "->"),
    ("=", "->"),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("=", "=="),
    ("==", "="),
    (":=", "="),
    (":", "="),
    ("->", "="),
    ("=>", "="),
    ("<>", "!="),
    ("≠", "!="),
    ("≤", "<="),
    ("≥", ">="),
    ("−", "-"),
    ("–", "-"),
    ("|=", "+="),
    ("-", ".."),
];

const WORDS: [(&str, &str); 38] = [
    ("solvable", "winnable"),
    ("route", "any route"),
    ("def", "action"),
    ("fn", "action"),
    ("proc", "action"),
    ("procedure", "action"),
    ("push", "shift"),
    ("until", "against"),
    ("else", "otherwise"),
    ("all", "each"),
    ("every", "each"),
    ("on", "at"),
    ("to", "at"),
    ("by", "before"),
    ("print", "query"),
    ("answer", "query"),
    ("output", "query"),
    ("assert", "expect"),
    ("assert", "require"),
    ("expect", "require"),
    ("require", "expect"),
    ("const", "let"),
    ("def", "let"),
    ("fn", "let"),
    ("var", "let"),
    ("elif", "else if"),
    ("when", "if"),
    ("where", "if"),
    ("stop", "block"),
    ("deny", "block"),
    ("delete", "remove"),
    ("string", "word"),
    ("text", "word"),
    ("integer", "int"),
    ("x", "by"),
    ("is", "=="),
    ("mod", "%"),
    ("expected", "output"),
];

pub(crate) fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.split_whitespace().chain(RESERVED)
}

/// For the name of something that the language leaves out on purpose: a hint that says so.
pub(crate) fn out_of_scope(name: &str) -> Option<&'static str> {
    const LEFT_OUT: [(&[&str], &str); 4] = [
        (
            &["hash", "md5", "sha1", "sha256", "crc32"],
            "the language has no hashes; work them out with another tool, and give them as input",
        ),
        (
            &["polygon", "shoelace", "hull", "convex_hull", "cuboid", "rectangle", "rect", "interval"],
            "polygons and boxes are not values of the language; `bounds({a, b})` is the layer of a rectangle's cells",
        ),
        (
            &["flow", "maxflow", "max_flow", "mincut", "min_cut", "matching", "max_matching"],
            "the language has no flows, cuts or matchings; on a small board, try each choice with `combinations` and `with`",
        ),
        (
            &["minimax", "negamax", "adversary", "opponent", "winner"],
            "a search has no adversary who chooses moves; a game that always ends can be a `let` that calls itself",
        ),
    ];
    LEFT_OUT.iter().find(|(names, _)| names.contains(&name)).map(|(_, hint)| *hint)
}

pub(super) fn recognise(mistake: &Mistake) -> Option<Diagnostic> {
    dangling_operator(mistake)
        .or_else(|| loose_end(mistake))
        .or_else(|| foreign_form(mistake))
        .or_else(|| bare_symbol(mistake))
        .or_else(|| foreign_mark(mistake))
        .or_else(|| misplaced(mistake))
        .or_else(|| foreign_sign(mistake))
        .or_else(|| wrong_word(mistake))
}

fn syntax(mistake: &Mistake, at: usize, text: &str, message: String, hint: impl Into<String>) -> Option<Diagnostic> {
    Some(Diagnostic::new(Code::Syntax, message).at(mistake.span(at, text.len())).hint(hint))
}

/// Whether the parser gets past the mistake, and past the change, with `new` in place of `old` at `at`.
fn helps(mistake: &Mistake, at: usize, old: &str, new: &str) -> bool {
    let repaired = format!("{} {new} {}", &mistake.text[..at], &mistake.text[at + old.len()..]);
    let after_change = at + new.len() + 2;
    match failure(mistake.rule, repaired.trim_start()) {
        None => true,
        Some(Failure::At(reached, _)) => reached > after_change + mistake.at.saturating_sub(at + old.len()) + 1,
        Some(Failure::TooDeep) => false,
    }
}

/// A line that ends in an operator takes the next line with it, and the mistake shows only there.
fn dangling_operator(mistake: &Mistake) -> Option<Diagnostic> {
    let line_start = mistake.text[..mistake.at].rfind('\n')?;
    let before = code_of(&mistake.text[..line_start]);
    let sign = before.rsplit(|c: char| !"=+-*/%&|<>,".contains(c)).next().filter(|sign| !sign.is_empty())?;
    failure(mistake.rule, mistake.text[line_start..].trim_start()).is_none().then_some(())?;
    let wanted = if sign == "->" { "an action" } else { "something" };
    let message = format!("expected {wanted} after `{sign}`, found the end of the line");
    syntax(mistake, before.len() - sign.len(), sign, message, format!("finish the statement, or remove the `{sign}`"))
}

/// The word or the sign that a line starts with, if only the middle of a statement could.
pub(super) fn continues_a_statement(line: &str) -> Option<&str> {
    let (first, rest) = line.split_once(' ')?;
    let joins = ["from", "to", "until", "using", "and", "or", "for", "|", "&", "+", "->"];
    (joins.contains(&first) && !rest.trim_start().starts_with(['=', '|'])).then_some(first)
}

fn loose_end(mistake: &Mistake) -> Option<Diagnostic> {
    let is_loop = matches!(mistake.rule, Rule::one_actions | Rule::one_rules_line);
    let first = continues_a_statement(mistake.text).filter(|first| !(is_loop && *first == "for"))?;
    let hint = "a statement ends with its line; join the two lines, or put brackets around the whole value";
    syntax(mistake, 0, first, format!("a statement cannot start with `{first}`"), hint)
}

/// Whole statements in the shape that another language gives them.
fn foreign_form(mistake: &Mistake) -> Option<Diagnostic> {
    let (found, before) = (mistake.found(), mistake.before());
    let first = words(mistake.text).next().map_or("", |(_, word)| word);
    let has_key = before.rsplit_once(" for ").is_some_and(|(_, clauses)| clauses.contains(" by "));
    let (message, hint) = match (first, found) {
        (_, "=" | "->") if mistake.rule == Rule::one_look_line && !before.contains(':') => {
            ("expected `:` after what is drawn", "write it as in `zombie: colour green, glyph \"Z\"`")
        }
        ("query", ":") => ("a query is written without a type", "leave it out: types are inferred"),
        ("var", "=") if before.contains(':') && !before.contains("..") => (
            "expected a range such as `0..9` before `=`",
            "write `var name: 0..9 = value`, with the least and greatest value",
        ),
        _ if (mistake.rule == Rule::one_actions || before.contains("->")) && before.trim_end().ends_with("move") => (
            "`move` starts a line of the rules, and is no action",
            "`jump to cells` ends the walker's step somewhere else, and `shift box at a to b` moves a thing",
        ),
        ("action", "{" | "->") if !before.contains('(') => {
            ("an action has brackets after its name", "write `action name() { actions }`, and call it as `name()`")
        }
        ("action", "->" | "=") => {
            ("the actions of an `action` stand in braces", "write `action name(a, b) { actions }`")
        }
        ("rules" | "action", ":") if mistake.expects(Rule::CLOSE_PAREN) => {
            ("a parameter is written without a type", "leave it out: it has the type of the value that it is given")
        }
        (_, "against") if last_action(before).starts_with("shift ") => (
            "`against` goes with a direction, and not with `to`",
            "write `shift box by dir against wall` to move it until something stops it",
        ),
        (_, "from") if last_action(before).starts_with("shift ") => {
            ("`shift` takes the thing's place with `at`", "write `shift box at cell to cell`")
        }
        _ if mistake.expects(Rule::PLUS_IS) && last_action(before).trim_end() == "return" => (
            "an action has no `return`",
            "put the rest of it in an `if`, or refuse the whole move with `require` or `block`",
        ),
        (_, "=") if before.trim_end().ends_with(", key") => {
            ("a key is given with `by`", "write `min(x for x in xs by key)`, or `max` or `sort`")
        }
        (_, "if" | "for") if has_key && mistake.expects(Rule::CLOSE_PAREN) => {
            ("`by` comes last in a comprehension", "write `min(x for x in xs if test by key)`")
        }
        (_, "descending" | "desc" | "reversed" | "ascending" | "asc") if has_key => {
            ("`sort` puts the least key first", "for the greatest first, write `by -key`, or `reverse(sort(…))`")
        }
        ("enum", "{" | ",") => ("the values of an `enum` have `|` between them", "write `enum job = fighter | wizard`"),
        ("rules", "(") if !before.contains(char::is_whitespace) || before.trim_end() == "rules" => {
            ("rules with parameters need a name", "write `rules swim(size) { … }`, and pick them with `using swim(2)`")
        }
        (_, "from") if let Some(reason) = words(before).last().and_then(|(_, word)| out_of_scope(word)) => {
            ("the language has no such search", reason)
        }
        (_, "by") if mistake.expects(Rule::CLOSE_PAREN) && !before.contains(" for ") => {
            ("`by` follows the `for` of a comprehension", "write `min(x for x in xs by key)`")
        }
        ("move", ",") if !before.contains("->") => {
            ("`move` takes one set of directions", "write `move {north, east}`, or `move orthogonal` for all four")
        }
        ("var", "in") if !before.contains('=') => ("a variable's range has no `in`", "write `var name: 0..9 = value`"),
        ("move", "if") if !before.contains("->") => {
            ("`move` takes no `if`", "write the condition as an action: `move knight -> require condition`")
        }
        _ if mistake.expects(Rule::PLUS_IS) && mistake.rest().starts_with("--") => {
            ("`--` is not an operator", "write `-= 1`")
        }
        (_, ",") if mistake.rule == Rule::one_declaration && before.contains(" with ") => {
            ("`with` takes one name, or several in brackets", "write `with (a, b) = (x, y)` to change both at once")
        }
        ("board", _) if mistake.text.contains(" by ") => (
            "`board` takes no size",
            "write `grid h by w blank` in the `input` block, or give the rows with `board = [… for r in 0..h - 1]`",
        ),
        (_, ":" | "do")
            if mistake.expects(Rule::OPEN_BLOCK) && (before.contains("for ") || before.contains("while ")) =>
        {
            (
                "the actions of a loop stand in braces",
                "write `for x in xs { actions }`, or `while condition { actions }`",
            )
        }
        (_, "until") if before.contains("repeat ") && mistake.expects(Rule::THEN) => {
            ("`repeat` ends with `while`, not `until`", "write `repeat x = first while not condition then next`")
        }
        (_, "while") if before.contains("repeat ") && before.contains(" then ") => {
            ("the `while` of a `repeat` comes before its `then`", "write `repeat x = first while condition then next`")
        }
        (_, "\"\"\"" | "\"") if mistake.rule == Rule::one_declaration && before.trim_end().ends_with(" grid") => (
            "a grid is written as a text, with no word before it",
            "leave out `grid`; `board = name` reads the text by the legend",
        ),
        ("if", "->") => ("a rule starts with a layer or with `step`", "write `wall -> …`, or `step if condition -> …`"),
        (_, "then" | ":")
            if mistake.expects(Rule::block) || mistake.expects(Rule::OPEN_BLOCK) && before.contains("if ") =>
        {
            ("the actions of an `if` stand in braces", "write `if condition { actions }`, or `require condition`")
        }
        (_, "(") if mistake.expects(Rule::PLUS_IS) && last_action(before).contains('.') => {
            ("there are no methods", "add with `+=`, and take away with `-=`")
        }
        (_, "") if mistake.rule == Rule::one_reading && before.contains(" in ") && !before.contains("..") => {
            ("expected limits such as `1..100` after `in`", "a range has two dots, and includes both ends")
        }
        _ => return None,
    };
    syntax(mistake, mistake.at, found, message.to_owned(), hint)
}

/// The action that `text` ends in, as far as it is written.
fn last_action(text: &str) -> &str {
    text.rsplit([',', '>', '{']).next().unwrap_or_default().trim_start()
}

fn bare_symbol(mistake: &Mistake) -> Option<Diagnostic> {
    let (written, after) = mistake.rest().split_at(mistake.rest().chars().next()?.len_utf8());
    (mistake.rule == Rule::one_legend_line && !mistake.before().contains('=')).then_some(())?;
    if let Some((inside, _)) = after.split_once('"').filter(|_| written == "\"") {
        let quoted = &mistake.rest()[..inside.len() + 2];
        return syntax(mistake, mistake.at, quoted, "a symbol has single quotes".into(), format!("write `'{inside}'`"))
            .map(|it| it.fixed_by(&format!("'{inside}'")));
    }
    after.trim_start().starts_with(['=', '|', '.']).then_some(()).filter(|()| !"'‘’“”,".contains(written))?;
    syntax(mistake, mistake.at, written, "a symbol needs quotes".into(), format!("write `'{written}'`"))
        .map(|it| it.fixed_by(&format!("'{written}'")))
}

fn foreign_mark(mistake: &Mistake) -> Option<Diagnostic> {
    const MARKS: [(&[&str], &str, &str); 10] = [
        (&["#", "/*", "--"], "does not start a comment", "a comment starts with `//` and runs to the end of the line"),
        (&["‘", "’", "`"], "is not a straight quote", "write `'`; word processors make quotes curly"),
        (&["“", "”"], "is not a straight quote", "write `\"`; word processors make quotes curly"),
        (&["++"], "is not an operator", "write `+= 1`"),
        (&["**", "^"], "is not an operator", "write `pow(base, exponent)` for a power, and `xor(a, b)` for the bits"),
        (
            &["~"],
            "is not an operator",
            "the int with the opposite bits is `-1 - x`, and the opposite of a bool is `not`",
        ),
        (&["*=", "/=", "%=", "&=", "<<=", ">>="], "is not an operator", "write it out, as in `x = x * 2`"),
        (&["?"], "is not an operator", "write `if condition then a else b`"),
        (&["...", "..=", "..<"], "is not a range", "write `a..b`, which includes both ends"),
        (&["–", "—", "−"], "is not a minus sign", "write `-`; word processors make dashes long"),
    ];
    // Those that have one plain replacement.
    const OURS: [(&[&str], &str); 6] = [
        (&["#", "--"], "//"),
        (&["‘", "’", "`"], "'"),
        (&["“", "”"], "\""),
        (&["++"], " += 1"),
        (&["...", "..="], ".."),
        (&["–", "—", "−"], "-"),
    ];
    // The parser may have taken the start of a longer sign for a shorter one.
    (0..=2).filter_map(|back| mistake.at.checked_sub(back)).find_map(|at| {
        let rest = mistake.text.get(at..)?;
        MARKS.iter().find_map(|(marks, problem, hint)| {
            let mark = marks.iter().find(|mark| rest.starts_with(**mark) && at + mark.len() > mistake.at)?;
            let error = syntax(mistake, at, mark, format!("`{mark}` {problem}"), *hint)?;
            let ours = OURS.iter().filter(|(marks, _)| marks.contains(mark));
            Some(ours.fold(error, |error, (_, ours)| error.fixed_by(ours)))
        })
    })
}

fn foreign_sign(mistake: &Mistake) -> Option<Diagnostic> {
    let found = mistake.found();
    if mistake.before().ends_with('.') && found.starts_with(|c: char| c.is_ascii_digit()) {
        let hint = "a tuple's parts are `pair[0]` and `pair[1]`, or `let (a, b) = pair`";
        return syntax(mistake, mistake.at, found, "expected the name of a field after `.`".into(), hint);
    }
    let fits = |&&(old, new): &&(&str, &str)| old == found && helps(mistake, mistake.at, old, new);
    if let Some((old, new)) = SIGNS.iter().find(fits) {
        // A word must not run into its neighbours, as a sign may.
        let gap = |neighbour: Option<char>| {
            let touches = neighbour.is_some_and(|c| !c.is_whitespace() && c != '(');
            if touches && new.starts_with(is_word_char) { " " } else { "" }
        };
        let (before, after) =
            (mistake.text[..mistake.at].chars().next_back(), mistake.rest()[old.len()..].chars().next());
        return syntax(mistake, mistake.at, old, format!("expected `{new}`, found `{old}`"), format!("write `{new}`"))
            .map(|it| it.fixed_by(&format!("{}{new}{}", gap(before), gap(after))));
    }
    let is_chained = ["==", "!=", "<", "<=", ">", ">="].contains(&found) && mistake.expects(Rule::AND);
    is_chained.then_some(())?;
    syntax(mistake, mistake.at, found, "comparisons do not chain".into(), "write `a < b and b < c`, or `b in a..c`")
}

/// A misspelled keyword passes for a name, so the parser may give up a word or two after it.
fn wrong_word(mistake: &Mistake) -> Option<Diagnostic> {
    let so_far: Vec<(usize, &str)> = words(mistake.text).take_while(|&(at, _)| at <= mistake.at).collect();
    so_far.iter().rev().take(3).chain(so_far.first()).find_map(|&(at, word)| {
        let known = WORDS.iter().filter(|(old, _)| *old == word).map(|(_, new)| *new);
        let is_keyword = keywords().any(|keyword| keyword == word);
        let near = keywords().filter(|keyword| !is_keyword && nearest(word, [*keyword]).is_some());
        let new = known.chain(near).find(|new| helps(mistake, at, word, new))?;
        syntax(mistake, at, word, format!("`{word}` has no meaning here"), "").map(|error| error.suggest(Some(new)))
    })
}

/// A statement that is right, but in the wrong kind of block.
fn misplaced(mistake: &Mistake) -> Option<Diagnostic> {
    const HOMES: [(Rule, &str, &str); 5] = [
        (Rule::one_declaration, "at the top level of the file", "move it out of the block"),
        (Rule::one_rules_line, "in a `rules` block", "move it into `rules { … }`"),
        (Rule::one_legend_line, "in the `legend`", "move it into `legend { … }`"),
        (Rule::one_reading, "in the `input` block", "move it into `input { … }`"),
        (
            Rule::one_actions,
            "after a rule's `->`",
            "a rule's actions have commas between them, or stand in `{ }`; `step -> …` is for every step",
        ),
    ];
    let text = mistake.text.trim_end();
    if text.starts_with('}') {
        let error = Diagnostic::new(Code::Misplaced, "this `}` closes nothing").at(mistake.span(0, 1));
        return Some(error.hint("remove it, or add the missing `{`"));
    }
    let (_, home, hint) = HOMES.iter().find(|(rule, ..)| *rule != mistake.rule && failure(*rule, text).is_none())?;
    let is_assignment =
        words(text).next().is_some_and(|(at, word)| at == 0 && text[word.len()..].trim_start().starts_with('='));
    let place = mistake.span(0, text.len());
    let (message, hint) = match mistake.rule {
        Rule::one_setting | Rule::one_condition => return None,
        Rule::one_declaration if is_assignment => {
            let error = Diagnostic::new(Code::Misplaced, "a formula starts with `let`").at(place);
            return Some(error.hint("write `let` before the name").fixed_by_adding("let ", place));
        }
        Rule::one_legend_line if is_assignment => {
            ("the symbol comes first in a legend line".into(), "write it as in `'#' = wall`")
        }
        Rule::one_rules_line if is_assignment && (text.ends_with("block") || text.ends_with("slide")) => return None,
        Rule::one_rules_line if is_assignment => (
            "a change needs a rule to make it".into(),
            "declare state with `var name = value`, and change it after a rule's `->`",
        ),
        _ => (format!("this belongs {home}"), *hint),
    };
    Some(Diagnostic::new(Code::Misplaced, message).at(place).hint(hint))
}

/// Shows the right form of the statement that the mistake is in.
pub(super) fn example(mistake: &Mistake) -> String {
    const FORMS: [(&str, &str); 28] = [
        ("action", "`action name(a, b) { actions }`, inside `rules`"),
        ("at", "`at start -> actions`"),
        ("allow", "`allow negative cost`"),
        ("enum", "`enum job = fighter | wizard`"),
        ("shift", "`shift box at cells by direction against obstacles`, or `shift box at cell to cell`"),
        ("for", "`for x in xs { actions }`, after a rule's `->`"),
        ("while", "`while condition { actions }`, after a rule's `->`"),
        ("either", "`either { fields } or { fields }`"),
        ("answer", "`answer { fields }`"),
        ("accept", "`accept condition`"),
        ("lines", "`name: lines { fields }`"),
        ("let", "`let name = value`, or `let name(a, b) = value`"),
        ("var", "`var name = value`, or `var name: 0..9 = value` for an int"),
        ("move", "`move orthogonal`, `move knight -> actions`, `move all orthogonal` or `move to cells`"),
        ("query", "`query value`, or `query name = value`"),
        ("expect", "`expect condition`"),
        (
            "board",
            "`board outside`, `wraps`, `wraps horizontally`, `wraps vertically`, `endless`, `endless levels`, `repeats` or `hex`, or `board = rows`",
        ),
        ("test", "`test \"name\" { input \"…\"; output \"…\" }`"),
        ("grid", "`grid`, `grid h by w` or `grid d by h by w`"),
        ("cases", "`cases n { … }`, or `cases { … }` to read to the end"),
        ("stop", "`stop if condition`"),
        ("rules", "`rules { … }`, or `rules name { … }`"),
        ("legend", "`legend { '#' = wall }`"),
        ("jump", "`jump to cells`"),
        ("arrive", "`arrive before time`"),
        ("wait", "`wait until time`"),
        ("choose", "`choose x in xs`"),
        ("put", "`put box at beyond`"),
    ];
    const SEARCH: &str =
        "a search is `KIND from START to GOAL until CONDITION using RULES`, on one line and in that order";
    let (found, first) = (mistake.found(), words(mistake.text).next().map_or("", |(_, word)| word));
    let last_keyword = words(last_action(mistake.before())).next().map(|(_, word)| word);
    if let Some((_, form)) = FORMS.iter().find(|(keyword, _)| *keyword == "shift" && last_keyword == Some(keyword)) {
        return format!("the form is {form}");
    }
    if ["from", "to", "until", "of", "using"].contains(&found)
        || mistake.expects(Rule::FROM) && mistake.expects(Rule::UNTIL)
    {
        return SEARCH.to_owned();
    }
    if RESERVED.contains(&found) && mistake.expects(Rule::name) {
        return format!("`{found}` cannot be a name; pick another");
    }
    if mistake.before().contains("repeat ") && !mistake.before().contains(" then ") {
        return "a sequence is `repeat x = first then next`, with `for y in ys` or `while condition` before `then`"
            .to_owned();
    }
    if mistake.before().contains("fold ") && !mistake.before().contains(" then ") {
        return "a fold is `fold total = first for x in xs then next`".to_owned();
    }
    if mistake.expects(Rule::THEN) && !mistake.before().contains("if ") {
        return "a local name is `let x = value then result`".to_owned();
    }
    if mistake.expects(Rule::THEN) || mistake.expects(Rule::ELSE) && mistake.expects(Rule::TIMES) {
        return "a value that depends on a condition is `if condition then a else b`".to_owned();
    }
    let in_actions = mistake.rule == Rule::one_actions || mistake.before().contains("->");
    match FORMS.iter().find(|(keyword, _)| *keyword == first && !mistake.before().contains("->")) {
        Some((_, form)) if mistake.at > 0 => format!("the form is {form}"),
        _ if in_actions => "the actions, with commas between them, are `block`, `require`, `cost = 3`, `x = value`, \
            `put`, `remove`, `shift`, `jump to`, `slide`, `halt`, `arrive before`, `wait until`, `choose`, `let`, `if`, `for`, `while`, \
            and a call such as `push(next)`"
            .to_owned(),
        _ => match mistake.rule {
            Rule::one_reading => "a field is `name: int`, or `real`, `word`, `line`, `char`, `cell`, `set of …`, `grid`, `list n { … }` or `lines { … }`",
            Rule::one_legend_line => "a legend line is `'#' = wall`, `'a'..'z' | '?' = key` or `0 = floor, start`",
            Rule::one_rules_line => "a rule is `wall -> block`, or `door(k) if k > 2 -> cost = k`",
            Rule::one_look_line => "a look has `title \"…\"`, `instructions \"…\"`, and lines such as `zombie: colour green, glyph \"Z\"`",
            Rule::one_test_line => "a test holds `input \"…\"` and `output \"…\"`",
            Rule::one_condition => "a condition is written as after `expect`, such as `--where \"count(door) >= 3\"`",
            Rule::one_setting => "the form is `name=value`, with quotes around a text",
            _ => "a file holds `input`, `board`, `legend`, `rules`, `let`, `enum`, `expect`, `query`, `look` and `test`",
        }
        .to_owned(),
    }
}
