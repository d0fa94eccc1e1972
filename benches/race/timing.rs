//! Runs and measures whole processes.

use std::ffi::OsString;
use std::fs::File;
use std::io::Result;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// A child's peak memory starts from its parent's, so it is measured from a fresh copy of this program, given this
/// flag.
pub const WEIGH: &str = "--weigh";

/// A program and its arguments.
pub type Words = Vec<OsString>;

pub struct Timed {
    pub milliseconds: Vec<f64>,
    /// `None` if the program failed.
    pub output: Option<String>,
}

fn command(words: &[OsString], input: Stdio) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(input).stderr(Stdio::null());
    command
}

/// Runs the programs by turns, so that a slow spell of the machine hits them all alike. One that fails is not repeated.
pub fn time<const N: usize>(programs: [&Words; N], input: &Path, runs: usize) -> Result<[Timed; N]> {
    let mut all = programs.map(|_| Timed { milliseconds: Vec::new(), output: None });
    for run in 0..runs {
        for (words, timed) in programs.iter().zip(&mut all).filter(|(_, timed)| run == 0 || timed.output.is_some()) {
            let (mut command, began) = (command(words, File::open(input)?.into()), Instant::now());
            let ended = command.output()?;
            timed.milliseconds.push(began.elapsed().as_secs_f64() * 1000.0);
            timed.output =
                ended.status.success().then(|| String::from_utf8_lossy(&ended.stdout).trim().replace('\r', ""));
        }
    }
    Ok(all)
}

impl Timed {
    pub fn median(&self) -> f64 {
        median(self.milliseconds.clone())
    }

    /// The median over the pairs of runs.
    pub fn ratio_to(&self, other: &Self) -> f64 {
        median(self.milliseconds.iter().zip(&other.milliseconds).map(|(own, other)| own / other).collect())
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.output.is_some() && self.output == other.output
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Peak memory, in MiB.
pub fn peak(words: &Words, input: &Path) -> Result<String> {
    let weighing =
        [std::env::current_exe()?.into(), WEIGH.into()].into_iter().chain(words.iter().cloned()).collect::<Words>();
    Ok(String::from_utf8_lossy(&command(&weighing, File::open(input)?.into()).output()?.stdout).into_owned())
}

pub fn weigh(words: &[OsString]) -> Result<()> {
    let usage = command(words, Stdio::inherit()).stdout(Stdio::null()).spawn()?.wait4()?.rusage;
    print!("{:.0}", usage.maxrss as f64 / f64::from(1 << 20));
    Ok(())
}
