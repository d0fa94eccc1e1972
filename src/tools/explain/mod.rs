//! Says how a puzzle is answered: its rules as the planner sees them, and each search's state and plan.

mod loops;
mod notes;
mod rules;
mod spelling;

use std::fmt::Write;

use crate::base::diagnostic::{Sources, Span, grouped, listed};
use crate::base::plan::Plan;
use crate::base::stop::Refusal;
use crate::base::stop::Result;
use crate::compile::program::{Clause, Expr, ExprKind, FunctionId, Logic, Program, Search, SearchKind, Walkers, With};
use crate::compile::rewrite::rewrite_for_answers;
use crate::runtime::eval::RUN;
use crate::search::plan::{Candidate, Factor, GENERAL_SEARCH, candidates_for, span_of};
use crate::solve::Subject;
use notes::{Attempt, Note, Notes};
use spelling::Speller;

/// One case of an input, to explain the plans on.
pub(crate) struct Example<'e> {
    pub subject: Subject<'e>,
    /// Such as "on maze.in".
    pub basis: String,
}

/// Gives the text, and the fault in the input or in solving it, if there is one.
pub(crate) fn explain(written: &Program, sources: Sources, example: Option<Example>) -> (String, Result<()>) {
    let program = rewrite_for_answers(written, written.tuning.plans);
    let (sites, notes) = (sites(&program), Notes::default());
    let taken = example.as_ref().map(|example| notes.take_on(&program, &sites, example.subject));
    let basis = match (&example, &taken) {
        (Some(it), Some(Ok(_))) if program.format.cases.is_some() => format!("{}, case {}", it.basis, it.subject.case),
        (Some(it), Some(Ok(_))) => it.basis.clone(),
        (Some(_), _) => "from the rules alone, since the input cannot be read".to_owned(),
        (None, _) => "from the rules alone, since there is no input and no test".to_owned(),
    };
    let mut page = Page { text: format!("Explained {basis}.\n"), program: &program, sources };
    let speller = Speller::new(&program, sources);
    for (index, rules) in program.rule_sets.iter().enumerate() {
        let is_used = |site: &&Expr| matches!(&site.kind, ExprKind::Search(search) if search.rules.index() == index);
        if sites.iter().any(is_used) {
            page.heading(rules.span, &rules::title(rules));
            page.text += &rules::body(&speller, rules);
            if rules.clock.is_none() && written.rule_sets[index].clock.is_some() {
                let plan = Plan::ClockRemoval.name();
                page.line(1, &format!("plan:   {plan}: `time` is read only as a deadline or by a period, as shown"));
            }
            if (0..rules.lines.len()).any(|line| program.swept_rays(rules, line).is_some()) {
                let plan = Plan::SweptRays.name();
                page.line(
                    1,
                    &format!("plan:   {plan}: a `move to` passes over the cells that earlier rays have covered"),
                );
            }
        }
    }
    for (index, site) in sites.iter().enumerate() {
        if let Some(plan) = loops::plan_of(&program, site) {
            page.heading(site.span, &page.quote(site.span));
            page.line(1, &format!("plan:   {plan}"));
            continue;
        }
        if !matches!(site.kind, ExprKind::Search(_) | ExprKind::With(_)) {
            notes.at(site.span).into_iter().for_each(|note| page.bisection(site.span, &note));
            continue;
        }
        let twin = sites[..index].iter().find(|earlier| site.memo.is_some() && earlier.memo == site.memo);
        match (&site.kind, notes.at(place_of(site)), twin) {
            (ExprKind::Search(search), note, _) if note.is_some() || twin.is_none() => {
                page.search(site.span, search, note, matches!(taken, Some(Ok(_))));
            }
            (ExprKind::With(with), note, _) => page.what_if(with, note),
            (_, _, twin) => {
                page.heading(site.span, &page.quote(site.span));
                page.line(
                    1,
                    &format!("shares the answer of {}", twin.map_or(String::new(), |it| sources.place(it.span))),
                );
            }
        }
    }
    page.formulas(&notes);
    if sites.is_empty() {
        page.line(0, "\nThere is no search: the queries are plain formulas.");
    }
    if notes.is_unfinished() {
        page.line(0, "\nThe case was not solved in this moment. `solve --stats` shows which lines take the time.");
    }
    (page.text, taken.map_or(Ok(()), Result::flatten))
}

fn place_of(site: &Expr) -> Span {
    if let ExprKind::With(with) = &site.kind { span_of(with) } else { site.span }
}

/// The searches, the `with`s that try many values on one, and the tests in loops that run one, in source order. A helper that has been written out in
/// several places counts once.
fn sites(program: &Program) -> Vec<&Expr> {
    let mut sites = Vec::new();
    for root in program.roots() {
        root.for_each_part(&mut |part| match &part.kind {
            ExprKind::Search(_)
            | ExprKind::Repeat(_)
            | ExprKind::Logic(Logic::Tabulated(_) | Logic::Replaced(_), _) => sites.push(part),
            ExprKind::With(with) if with.site.is_some() && program.reads(&with.body).searches => sites.push(part),
            ExprKind::Comprehension(each) => sites.extend(each.clauses.iter().filter_map(|clause| match clause {
                Clause::If(test) if !matches!(test.kind, ExprKind::Search(_) | ExprKind::With(_)) => {
                    Some(test).filter(|test| program.runs_a_search(test))
                }
                _ => None,
            })),
            _ => {}
        });
    }
    sites.sort_by_key(|site| place_of(site));
    sites.dedup_by_key(|site| place_of(site));
    sites
}

struct Page<'p> {
    text: String,
    program: &'p Program,
    sources: Sources<'p>,
}

impl Page<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        let _ = writeln!(self.text, "{}{line}", "  ".repeat(depth));
    }

    fn heading(&mut self, span: Span, title: &str) {
        self.line(0, &format!("\n{}: {title}", self.sources.place(span)));
    }

    /// On one line, and cut short if it is long.
    fn quote(&self, span: Span) -> String {
        const MAX_CHARS: usize = 80;
        let text = self.sources.quote(span);
        text.char_indices().nth(MAX_CHARS).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
    }

    fn search(&mut self, span: Span, search: &Search, note: Option<Note>, has_input: bool) {
        self.heading(span, &self.quote(span));
        let Some(note) = note else { return self.by_rules_alone(search, has_input) };
        let parts = note
            .factors
            .iter()
            .map(|factor| format!("{} ({})", factor.name, factor.bits.map_or("no bound".into(), amount)));
        self.line(1, &format!("state:  {}", some_or(parts.collect::<Vec<_>>().join(" × "), "nothing")));
        if let Some(bits) = note.factors.iter().map(|factor: &Factor| factor.bits).sum::<Option<f64>>() {
            self.line(1, &format!("states: at most {}", amount(bits)));
        }
        let later = note.later_plans.iter().map(|plan| format!("; in some later runs, {plan}")).collect::<String>();
        let plan =
            note.attempts.last().filter(|attempt| attempt.refusal.is_none()).map_or("none", |attempt| attempt.plan);
        let to_come = note.to_come.iter().filter(|attempt| attempt.refusal.is_none()).map(|attempt| {
            format!(
                "; after {} states, {}",
                amount((self.program.tuning.states_to_informed as f64).log2()),
                attempt.plan
            )
        });
        self.line(1, &format!("plan:   {plan}{}{later}", to_come.collect::<String>()));
        if note.runs > 1 {
            self.line(1, &format!("runs:   {} so far, since it stands in a loop", grouped(note.runs)));
        }
        self.refusals(&note.attempts);
        self.refusals(note.to_come.as_slice());
        if note.is_unfinished {
            let largest =
                note.factors.iter().max_by(|a, b| a.bits.unwrap_or(f64::MAX).total_cmp(&b.bits.unwrap_or(f64::MAX)));
            let cause = largest.map_or(String::new(), |factor| format!(", and most come from {}", factor.name));
            self.line(1, &format!("slow:   it had many states left when it was stopped{cause}"));
            self.line(2, "try fewer pieces, a smaller board or a narrower range, or change a rule that is named above");
        }
    }

    /// The entries for the long loops and the recurrences.
    fn formulas(&mut self, notes: &Notes) {
        let program = self.program;
        for each in loops::outermost(program) {
            let sizes: Vec<Option<u64>> = loops::sources(each).map(|source| notes.size_of(source.span)).collect();
            if let Some(lines) = loops::work_of(program, each, &sizes, self.sources) {
                self.heading(each.span, &self.quote(each.span));
                lines.iter().for_each(|line| self.line(1, line));
            }
        }
        let mut listed = Vec::new();
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            // The tables that rewriting adds have no name, or that of the recurrence which they serve.
            if let Some(results) = function.results.map(|results| &program[results])
                && !results.name.is_empty()
                && !listed.contains(&&results.name)
            {
                listed.push(&results.name);
                self.heading(function.body.span, &format!("the recurrence `{}`", results.name));
                self.line(1, &format!("plan:   {}", loops::table_of(program, id)));
            }
        }
    }

    fn by_rules_alone(&mut self, search: &Search, has_input: bool) {
        let rules = &self.program[search.rules];
        let walkers = match rules.walkers {
            Walkers::None => None,
            Walkers::One => Some("the walker's cell".to_owned()),
            Walkers::Each => Some("the walkers' cells".to_owned()),
        };
        let parts: Vec<String> =
            walkers.into_iter().chain(rules.slots.iter().map(|slot| format!("`{}`", slot.name))).collect();
        self.line(1, &format!("state:  {}", some_or(parts.join(" × "), "nothing")));
        let attempt = |candidate: &Candidate| Attempt {
            plan: candidate.plan.name(),
            refusal: candidate.may_answer(self.program, search).err().and_then(|stop| stop.refusal().cloned()),
        };
        let attempts: Vec<Attempt> = candidates_for(search).map(attempt).collect();
        let open: Vec<&str> = attempts.iter().filter(|it| it.refusal.is_none()).map(|it| it.plan).collect();
        let why = if has_input { "it was not reached on this input" } else { "give an input to see" };
        let plan = match open.is_empty() {
            _ if search.kind == SearchKind::Run => {
                format!("{RUN}: one state, changed in place; a cycle is found as it goes, and skipped")
            }
            true => GENERAL_SEARCH.to_owned(),
            false => format!("{} if the board allows, or else {GENERAL_SEARCH}; {why}", listed(open, "or")),
        };
        self.line(1, &format!("plan:   {plan}"));
        self.refusals(&attempts);
    }

    fn what_if(&mut self, with: &With, note: Option<Note>) {
        let (span, name) = (span_of(with), &self.program[with.target].name);
        let is_one_of_several =
            self.sources.text(Span { end: with.value.span.start.max(span.start), ..span }).contains(')');
        match is_one_of_several {
            true => self.heading(span, &format!("with `{name}` from {}", self.quote(with.value.span))),
            false => self.heading(span, &format!("with {}", self.quote(span))),
        }
        let attempts = note.map(|note| note.attempts).unwrap_or_default();
        let taken = |plan: &str| attempts.iter().filter(|it| it.plan == plan && it.refusal.is_none()).count();
        let [by_differences, unread_places] = [Plan::Differences, Plan::UnreadPlaces].map(Plan::name);
        let plan = match taken(by_differences) {
            _ if attempts.is_empty() => {
                format!("{by_differences}, if the board and the searches that it changes allow")
            }
            0 if taken(unread_places) > 0 => {
                format!("{unread_places}: only a trial that changes what the first run read repeats the searches")
            }
            0 if self.has_threshold(with) => {
                format!("{}, once the searches have cost as much as that would", Plan::BottleneckSearch.name())
            }
            0 => "each trial repeats the searches that it changes".to_owned(),
            count if count < attempts.iter().filter(|it| it.plan == by_differences).count() => {
                format!("{by_differences}, for some of the searches that it changes")
            }
            _ => format!("{by_differences}: the trials start from the searches as they are without it"),
        };
        self.line(1, &format!("plan:   {plan}"));
        self.refusals(&attempts);
    }

    fn has_threshold(&self, with: &With) -> bool {
        let varies = |part: &Expr| matches!(&part.kind, ExprKind::Search(it) if it.threshold.is_some_and(|it| it.name == with.target));
        with.body.any(varies)
    }

    fn bisection(&mut self, test: Span, note: &Note) {
        self.heading(test, &format!("if {}", self.quote(test)));
        let plan = match note.attempts.iter().all(|attempt| attempt.refusal.is_none()) {
            true => format!("{}: the test changes its truth only once along the loop", Plan::Bisection.name()),
            false => "each member of the loop is tested".to_owned(),
        };
        self.line(1, &format!("plan:   {plan}"));
        self.refusals(&note.attempts);
    }

    /// Plans that are refused for one reason share a line.
    fn refusals(&mut self, attempts: &[Attempt]) {
        let refused: Vec<(&str, &Refusal)> =
            attempts.iter().filter_map(|it| Some((it.plan, it.refusal.as_ref()?))).collect();
        for same in refused.chunk_by(|a, b| a.1 == b.1) {
            let plans = listed(same.iter().map(|(plan, _)| plan), "or");
            let Refusal { reason, place } = same[0].1;
            self.line(1, &format!("not {plans}: {reason}"));
            if let Some(span) = *place {
                self.line(2, &format!("{}: {}", self.sources.place(span), self.quote(self.sources.line_around(span))));
            }
        }
    }
}

fn some_or(text: String, otherwise: &str) -> String {
    if text.is_empty() { otherwise.to_owned() } else { text }
}

/// The number with this logarithm to base 2: in full if it is small, and else rounded up to two digits.
fn amount(bits: f64) -> String {
    let digits = bits * 2_f64.log10();
    if digits < 9.0 {
        return grouped(bits.exp2().round() as usize);
    }
    format!("{:.1} × 10^{}", (10_f64.powf(digits.fract()) * 10.0 - 1e-6).ceil() / 10.0, digits.floor())
}
