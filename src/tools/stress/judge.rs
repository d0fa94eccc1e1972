//! The right answers to an input, and what is wrong with a run.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::{Mismatch, first_mismatch};
use crate::base::diagnostic::{Diagnostic, Source, brief};
use crate::base::meter::Monitor;
use crate::base::stop::Interrupt;
use crate::base::stop::Result;
use crate::compile::program::Program;
use crate::solve::{Listener, Options, rejection, solve};

/// The polls of about a second's work. An input gets one more for each 256 bytes.
const POLLS: usize = 500;

pub(crate) struct Judge<'r> {
    pub program: &'r Program,
    pub monitor: &'r dyn Monitor,
    /// About how many seconds answering one input may take.
    pub patience: usize,
}

pub(crate) enum Ruling {
    Valid(Answers),
    /// It breaks the format, a limit or a promise, or has no answer.
    Invalid,
    TooHard,
}

#[derive(Clone, Default)]
pub(crate) struct Answers {
    /// The text of each.
    pub cases: Vec<String>,
    per_case: usize,
    given: usize,
}

pub(crate) struct Run {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
    pub cpu_time: Duration,
}

impl Run {
    /// Stands for a program that has printed this, and ended well.
    pub fn with_output(output: String) -> Self {
        Self { ending: Ending::Finished, output, errors: String::new(), cpu_time: Duration::ZERO }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Ending {
    Finished,
    /// With how, as in "exit status 1".
    Crashed(String),
    /// It used too much CPU time.
    TimedOut,
    /// It did not end, though it used little CPU time.
    Stalled,
    OutOfMemory,
    EndlessOutput,
}

impl Ending {
    pub fn is_time_out(&self) -> bool {
        matches!(self, Self::TimedOut | Self::Stalled)
    }
}

/// Where an output first differs from the right one.
#[derive(Default)]
pub(crate) struct Fault {
    /// Both counted from 1.
    pub case: usize,
    pub word: usize,
    pub expected: Option<String>,
    pub found: Option<String>,
    /// Why the file does not accept the answer, where several are right.
    pub reason: Option<String>,
}

impl Fault {
    /// For a run that has finished, on an input with this many cases.
    pub fn describe(&self, cases: usize) -> String {
        let (word, place) = (self.word, if cases > 1 { format!(", in case {}", self.case) } else { String::new() });
        match (&self.reason, self.expected.as_deref().map(brief), self.found.as_deref().map(brief)) {
            (Some(reason), ..) => format!("wrong answer: {reason}{place}"),
            (_, Some(expected), Some(found)) => {
                format!("wrong answer: word {word} should be `{expected}`, and is `{found}`{place}")
            }
            (_, Some(expected), None) => {
                format!("wrong answer: the output ends before word {word}, `{expected}`{place}")
            }
            (_, None, found) => {
                format!("wrong answer: the output goes on after the answer, with `{}`", found.unwrap_or_default())
            }
        }
    }
}

impl Judge<'_> {
    pub fn rule(&self, input: &str) -> Result<Ruling> {
        let ration =
            Ration { polls: AtomicUsize::new(self.patience * (POLLS + input.len() / 256)), outer: self.monitor };
        let options = Options { is_strict: true, threads: Some(1), ..Options::default() };
        match Answers::of(self.program, &Source::decode("input", input.into()), options, &ration) {
            Ok(answers) => Ok(Ruling::Valid(answers)),
            Err(stop) if stop.is_limit() || stop.is_interrupt(Interrupt::BudgetSpent) => Ok(Ruling::TooHard),
            Err(stop) if stop.is_fatal() => Err(stop),
            Err(_) => Ok(Ruling::Invalid),
        }
    }

    /// `None` if the run has the right answers, or others that the file accepts.
    pub fn fault_of(&self, input: &str, expected: &Answers, run: &Run, tolerance: f64) -> Result<Option<Fault>> {
        let fault = expected.fault_of(run, tolerance);
        if fault.is_none() || self.program.accepts.is_empty() || run.ending != Ending::Finished {
            return Ok(fault);
        }
        let input = Source::decode("input", input.into());
        let output = Source::of_output("output", run.output.as_bytes());
        Ok(rejection(self.program, &input, &output, self.monitor)?.map(|rejection| {
            let case = rejection.case as usize;
            let own = expected.cases.get(case - 1).map_or("", String::as_str);
            let (before, mismatch) = (
                output.text[..rejection.offset].split_whitespace().count(),
                first_mismatch(own, &output.text[rejection.offset..], tolerance),
            );
            let [expected, found] =
                mismatch.as_ref().map_or([None; 2], |it| [it.expected, it.found]).map(|word| word.map(str::to_owned));
            Fault {
                case,
                word: before + mismatch.map_or(1, |it| it.word),
                expected,
                found,
                reason: Some(rejection.reason.message.clone()),
            }
        }))
    }
}

impl Listener for Answers {
    fn answer(&mut self, lines: &str) -> Result<()> {
        match self.cases.last_mut().filter(|_| !self.given.is_multiple_of(self.per_case)) {
            Some(case) => *case += lines,
            None => self.cases.push(lines.to_owned()),
        }
        self.given += 1;
        Ok(())
    }

    fn warning(&mut self, _: Diagnostic) {}
}

impl Answers {
    pub fn of(program: &Program, input: &Source, options: Options, monitor: &dyn Monitor) -> Result<Self> {
        let mut answers = Self { per_case: program.queries.len(), ..Self::default() };
        solve(program, input, options, monitor, &mut answers).map(|()| answers)
    }

    /// Leaves room for a program that prints a good deal too much, and still ends.
    pub fn most_output(&self) -> usize {
        (4 << 20) + 4 * self.cases.iter().map(String::len).sum::<usize>()
    }

    /// `None` if the run was right. One that did not finish is wrong, whatever it printed.
    fn fault_of(&self, run: &Run, tolerance: f64) -> Option<Fault> {
        let (text, last_case) = (self.cases.join("\n"), self.cases.len().max(1));
        let fault = first_mismatch(&text, &run.output, tolerance).map(|Mismatch { word, expected, found, .. }| {
            let mut cases = (1..).zip(&self.cases).flat_map(|(case, text)| text.split_whitespace().map(move |_| case));
            let case = cases.nth(word - 1).unwrap_or(last_case);
            Fault { case, word, expected: expected.map(str::to_owned), found: found.map(str::to_owned), reason: None }
        });
        fault.or_else(|| (run.ending != Ending::Finished).then(|| Fault { case: last_case, ..Fault::default() }))
    }
}

struct Ration<'r> {
    polls: AtomicUsize,
    outer: &'r dyn Monitor,
}

impl Monitor for Ration<'_> {
    fn poll(&self) -> Result<()> {
        self.outer.poll()?;
        let has_more = self.polls.fetch_update(Relaxed, Relaxed, |polls| polls.checked_sub(1)).is_ok();
        if has_more { Ok(()) } else { Err(Interrupt::BudgetSpent.into()) }
    }
}
