//! Builds a solution from its source, with the flags of DOMjudge, problemtools and BAPCtools.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use walkdir::WalkDir;

use super::language::{Language, Sources};
use super::{Allowance, run};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::meter::Monitor;
use crate::base::stop::{Interrupt, Result};
use crate::cli::files::{bytes, files_of};
use crate::cli::write::unwritable;
use crate::tools::stress::{Ending, Run};

const FOR_A_COMPILER: Allowance = Allowance { time_limit: Duration::from_secs(120), solution_memory: 4 << 30 };
const MAX_LINES_FROM_A_COMPILER: usize = 12;
/// Java does not take its stack from the system's limit.
const JAVA_STACK: &str = "-Xss64m";
/// The virtual machine needs this much beside its heap.
const JAVA_OVERHEAD: u64 = 128 << 20;

macro_rules! words {
    ($($word:expr),* $(,)?) => { vec![$(OsString::from($word)),*] };
}

pub(in crate::cli) struct Runnable {
    pub command: Vec<OsString>,
    /// For Java: the class that has the `main` method.
    pub main_class: Option<String>,
    /// Holds the compiled program.
    _folder: Option<tempfile::TempDir>,
}

impl Runnable {
    /// The words of a command line start with a source file or a folder, which is built, or with a program.
    pub fn of_command(words: &[OsString], allowance: Allowance, monitor: &dyn Monitor) -> Result<Self> {
        let path = Path::new(&words[0]);
        let is_program = which::which(path).is_ok();
        let is_script = is_program && bytes(path, 2).ok().is_none_or(|start| start == b"#!");
        if Language::of(path).is_some() && !is_script || path.is_dir() && !is_program {
            let mut built = Self::build(&Sources::at(path)?, allowance, monitor)?;
            built.command.extend_from_slice(&words[1..]);
            return Ok(built);
        }
        let mut command = words.to_vec();
        if path.file_stem().is_some_and(|name| name == "java") {
            // A later flag of the user's own overrides this one.
            command.insert(1, JAVA_STACK.into());
        }
        Ok(Self { command, main_class: None, _folder: None })
    }

    pub fn build(sources: &Sources, allowance: Allowance, monitor: &dyn Monitor) -> Result<Self> {
        let (language, files) = sources.in_their_language()?;
        let folder = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
        let builder = Builder { sources, folder: folder.path(), monitor };
        let binary = folder.path().join("program").with_extension(std::env::consts::EXE_EXTENSION);
        let (memory, mut main_class) = (allowance.solution_memory, None);
        let native = |flags: Vec<OsString>, files: &[&Path], libraries: Vec<OsString>| {
            let files = files.iter().map(OsString::from).collect();
            builder.compile(&[flags, words!["-o", &binary], files, libraries].concat())?;
            Result::Ok(in_address_space(memory, words![&binary]))
        };
        let command = match language {
            Language::Cpp => native(words!["c++", "-O2", "-std=gnu++23"], &files, words![])?,
            Language::C => native(words!["cc", "-O2"], &files, words!["-lm"])?,
            Language::Rust => {
                native(words!["rustc", "-O", "--edition=2021", "--crate-name=main"], &files[..1], words![])?
            }
            Language::Java => {
                let class = main_class.insert(builder.java(&files)?);
                [java(memory), words!["-cp", folder.path(), &*class]].concat()
            }
            Language::Kotlin => {
                let jar = folder.path().join("program.jar");
                builder.compile(&with_files(words!["kotlinc", "-include-runtime", "-d", &jar], &files))?;
                [java(memory), words!["-jar", jar]].concat()
            }
            Language::Python => {
                let python = if which::which("pypy3").is_ok() { "pypy3" } else { "python3" };
                let cache = format!("pycache_prefix={}", folder.path().display());
                builder.compile(&with_files(words![python, "-X", cache, "-m", "py_compile"], &files))?;
                in_address_space(memory, words![python, "-B", files[0]])
            }
        };
        Ok(Self { command, main_class, _folder: Some(folder) })
    }
}

fn with_files(mut command: Vec<OsString>, files: &[&Path]) -> Vec<OsString> {
    command.extend(files.iter().map(OsString::from));
    command
}

/// Makes a request for more memory fail, even if the memory would never be touched. Each thread's stack counts too, and would be
/// as large as the main one if that had a limit.
fn in_address_space(bytes: u64, command: Vec<OsString>) -> Vec<OsString> {
    if !cfg!(target_os = "linux") {
        return command;
    }
    let script = format!("ulimit -s unlimited 2> /dev/null; ulimit -v {} 2> /dev/null; exec \"$@\"", bytes >> 10);
    [words!["sh", "-c", script, "sh"], command].concat()
}

fn java(memory: u64) -> Vec<OsString> {
    let heap = format!("-Xmx{}k", (memory - JAVA_OVERHEAD.min(memory / 4)) >> 10);
    words!["java", "-Dfile.encoding=UTF-8", "-XX:+UseSerialGC", JAVA_STACK, heap]
}

struct Builder<'b> {
    sources: &'b Sources,
    folder: &'b Path,
    monitor: &'b dyn Monitor,
}

impl Builder<'_> {
    fn run(&self, command: &[OsString]) -> Result<Run> {
        if which::which(&command[0]).is_err() {
            let (name, tool) = (self.sources.path.display(), command[0].display());
            let message = format!("cannot build `{name}`: `{tool}` is not installed");
            return Err(Diagnostic::new(Code::Usage, message).into());
        }
        let run = run(command, "", FOR_A_COMPILER, 1 << 24, self.monitor)?;
        run.ok_or_else(|| self.monitor.poll().err().unwrap_or(Interrupt::Cancelled.into()))
    }

    fn compile(&self, command: &[OsString]) -> Result<Run> {
        self.checked(self.run(command)?)
    }

    fn checked(&self, run: Run) -> Result<Run> {
        let lines = Vec::from_iter(run.errors.lines().take(MAX_LINES_FROM_A_COMPILER));
        match run.ending {
            Ending::Finished => Ok(run),
            Ending::Crashed(_) => Err(self.failure(&lines.join("\n")).into()),
            _ => Err(self.failure("the compiler has taken too much time or memory").into()),
        }
    }

    fn failure(&self, hint: &str) -> Diagnostic {
        Diagnostic::new(Code::CompileError, format!("`{}` does not compile", self.sources.path.display())).hint(hint)
    }

    /// Compiles Java, and gives the name of the main class.
    fn java(&self, files: &[&Path]) -> Result<String> {
        let javac = words!["javac", "-J-Duser.language=en", "-encoding", "UTF-8", "-d", self.folder];
        let mut run = self.run(&with_files(javac.clone(), files))?;
        // Many judges ask for a `public class Main`, and contestants keep that in a file of another name.
        if let [file] = files
            && let Some((_, rest)) = run.errors.split_once("should be declared in a file named ")
            && let Some(name) = rest.split_whitespace().next().and_then(|name| Path::new(name).file_name())
        {
            let copy = self.folder.join(name);
            std::fs::copy(file, &copy).map_err(|error| unwritable(&copy, &error))?;
            run = self.run(&with_files(javac, &[&copy]))?;
        }
        self.checked(run)?;
        let classes = files_of(WalkDir::new(self.folder))?;
        let mut classes = Vec::from_iter(classes.iter().map(|it| it.as_path()));
        classes.retain(|file| file.extension().is_some_and(|ending| ending == "class"));
        classes.sort_by_key(|class| class.file_stem() != files[0].file_stem());
        let listing = self.compile(&with_files(words!["javap", "-public"], &classes))?.output;
        main_class(&listing).ok_or_else(|| self.failure("no class has a `public static void main`").into())
    }
}

/// The first class with a `main` method in what `javap` prints, where a class starts in the first column and its members do not.
fn main_class(listing: &str) -> Option<String> {
    let (before, _) = listing.split_once(" void main(java.lang.String")?;
    let mut words = before.lines().rfind(|line| !line.starts_with(' '))?.split([' ', '<']);
    words.find(|word| ["class", "interface"].contains(word))?;
    words.next().map(str::to_owned)
}
