//! Makes both builds of every file in a compilation database.

use super::command::{Call, Job};
use super::database::{Database, Entry};
use super::{Experiment, Side};
use crate::report::Reason;
use crate::terminal;
use crate::toolchain::flags::Request;
use crate::toolchain::{self, Compiler, Step, Word};
use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Stdio;

pub const ABOUT_LTO: &str = "under LTO the link makes the code, and compile_commands.json has no \
    links. Build the project in a second folder, with `dovetail wrap` before the compiler and the \
    linker, and run `dovetail report OLD NEW`";

/// Decides which entries to compile, and asks each compiler about itself only once.
#[derive(Default)]
struct Planner {
    compilers: HashMap<OsString, Option<Compiler>>,
    serves_target: HashMap<Vec<OsString>, bool>,
    /// Each pair of source and output so far.
    seen: HashSet<(PathBuf, PathBuf)>,
    outputs: HashSet<PathBuf>,
    /// Why the first of the other compilers will not do.
    unfit: Option<String>,
}

pub fn build(
    experiment: &mut Experiment,
    folder: &Path,
    parallel: Option<NonZeroUsize>,
    request: &Request,
) -> Result<()> {
    // Before the first entry is blamed for it.
    request.settings.after_environment()?;
    let database = Database::read(folder)?;
    let (mut planner, mut jobs) = (Planner::default(), Vec::new());
    for entry in &database.entries {
        let name = database.name_of(entry, entry.file.as_ref());
        let name = name.display().to_string();
        match planner.plan(&database, entry, request, experiment) {
            Ok(Ok(planned)) => jobs.extend(planned.into_iter().map(|j| (entry, name.clone(), j))),
            Ok(Err(reason)) => experiment.left_out.add(reason, &name),
            Err(problem) => {
                terminal::say("warning", &format!("{name}: {problem:#}"));
                experiment.left_out.add(Reason::Failed, &name);
            }
        }
    }

    let style = ProgressStyle::with_template("compiling both ways {wide_bar} {pos}/{len} {eta}")?;
    let bar = ProgressBar::new(jobs.len() as u64).with_style(style);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(parallel.map_or(0, usize::from));
    let compile = |(entry, name, job): &(&Entry, String, Job)| {
        let failure = compile(experiment, entry, job)?;
        if let Some((_, why)) = &failure {
            bar.suspend(|| terminal::say("warning", &format!("{name} {why}")));
        }
        bar.inc(1);
        Ok(failure.map(|(side, _)| side))
    };
    // One at a time, so that a thread with slow files holds back no others.
    let compile_all = || jobs.par_iter().with_max_len(1).map(compile).collect();
    let failures: Result<Vec<_>> = pool.build()?.install(compile_all);
    bar.finish_and_clear();
    let failures = failures?;
    for ((_, name, _), failure) in jobs.iter().zip(&failures) {
        if let Some(side) = failure {
            experiment.left_out.add(Reason::Failed, name);
            experiment.broke_a_file |= *side == Side::Dovetail;
        }
    }
    if failures.contains(&None) {
        return Ok(());
    }
    let left_out = &experiment.left_out;
    let mut reasons = left_out.describe();
    ensure!(!reasons.is_empty(), "{} lists no files", folder.display());
    reasons.extend(planner.unfit);
    reasons.extend(left_out.has(Reason::Lto).then(|| ABOUT_LTO.to_owned()));
    if !jobs.is_empty() {
        reasons.push("if the build generates headers, run it once first".to_owned());
    }
    bail!("nothing is left to compare:\n  {}", reasons.join("\n  "))
}

/// Returns the side that failed, and why, with the compiler's first error.
fn compile(experiment: &Experiment, entry: &Entry, job: &Job) -> Result<Option<(Side, String)>> {
    for side in Side::BOTH {
        let mut command = job.command(side, experiment)?;
        command.current_dir(&entry.directory).stdin(Stdio::null());
        let output = experiment.run_quietly(command)?;
        if let Some(failure) = side.failure(&output) {
            // One side alone would be reported as missing from the other.
            _ = fs::remove_file(experiment.folder(Side::Stock).join(&job.output));
            let messages = String::from_utf8_lossy(&output.stderr);
            let mut lines = messages.lines();
            let first = lines.clone().find(|l| l.contains("error")).or(lines.next());
            return Ok(Some((side, format!("{failure}: {}", first.unwrap_or("")))));
        }
    }
    Ok(None)
}

impl Planner {
    fn plan(
        &mut self,
        database: &Database,
        entry: &Entry,
        request: &Request,
        experiment: &mut Experiment,
    ) -> Result<Result<Vec<Job>, Reason>> {
        let directory = &entry.directory;
        ensure!(
            directory.is_dir(),
            "there is no folder {}",
            directory.display()
        );
        let (words, wrapped) = entry.command()?;
        let Some(compiler) = self.compiler(&words[0]) else {
            return Ok(Err(Reason::OtherCompilers));
        };
        let request = Request {
            ev6_policy: request.ev6_policy.or(wrapped.ev6_policy),
            settings: request.settings.after(wrapped.settings),
        };
        let mut call = Call::new(compiler, &words[1..], directory, &request)?;
        // Colours would reach the warnings as escapes.
        let colours = ["-fcolor-diagnostics", "-fdiagnostics-color"];
        let words = &mut call.invocation.words;
        words.retain(|word| !word.starts_with_any(&colours));
        let invocation = &call.invocation;
        if invocation.step() == Step::NoCode {
            return Ok(Err(Reason::NoCode));
        } else if !self.serves_target(&call, directory)? {
            return Ok(Err(Reason::OtherProcessors));
        } else if invocation.asks_for_lto() && invocation.compiles() {
            return Ok(Err(Reason::Lto));
        }

        let source = database.name_of(entry, entry.file.as_ref());
        let named = call
            .output
            .clone()
            .filter(|_| invocation.step() == Step::Compile);
        let like_source = Path::new(source.file_name().unwrap_or_default()).with_extension("o");
        let output = database.name_of(entry, &named.map_or(like_source, PathBuf::from));
        if !self.seen.insert((source.clone(), output.clone())) {
            return Ok(Err(Reason::Copies));
        }
        // A command with several sources has an entry for each.
        let is_own = |word: &Word| match word {
            Word::Input(path, _) => database.name_of(entry, path.as_ref()) == source,
            Word::Option(..) => false,
        };
        if invocation.words.iter().any(is_own) {
            let words = &mut call.invocation.words;
            words.retain(|word| word.option().is_some() || is_own(word));
        }
        let jobs = call.one_job_per_file(Some(&output), &mut self.outputs, experiment)?;
        Ok(Ok(jobs))
    }

    fn compiler(&mut self, program: &OsString) -> Option<Compiler> {
        let identify = || {
            let identified = Compiler::identify(program).and_then(Compiler::served);
            let remember = |why| _ = self.unfit.get_or_insert(format!("{why:#}"));
            identified.map_err(remember).ok()
        };
        let known = self.compilers.entry(program.clone());
        known.or_insert_with(identify).clone()
    }

    fn serves_target(&mut self, call: &Call, directory: &Path) -> Result<bool> {
        let options = call.invocation.target_options();
        let question = [&call.compiler.program].into_iter().chain(options);
        let question: Vec<_> = question.cloned().collect();
        if let Some(&answer) = self.serves_target.get(&question) {
            return Ok(answer);
        }
        let mut command = call.compiler.command();
        command.args(&question[1..]).arg("-dumpmachine");
        let output = command.current_dir(directory).output();
        let triple = output
            .context("cannot ask the compiler for its target")?
            .stdout;
        // Without an answer, the compilation will say what is wrong.
        let answer = triple.is_empty() || toolchain::is_served(&String::from_utf8_lossy(&triple));
        self.serves_target.insert(question, answer);
        Ok(answer)
    }
}
