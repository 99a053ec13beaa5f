//! Makes both builds from one call of a C compiler.

use super::{Experiment, Side, outputs};
use crate::settings::{self, PluginSettings};
use crate::toolchain::flags::{self, Request};
use crate::toolchain::{Compiler, Invocation, Kind, Language, Step, Word, wants_padding};
use anyhow::{Result, ensure};
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A call of the compiler, without Dovetail and without outputs of its own.
pub struct Call {
    pub compiler: Compiler,
    pub invocation: Invocation,
    pub request: Request,
    /// What followed `-o`.
    pub output: Option<String>,
}

/// A call that makes one file.
pub struct Job {
    compiler: Compiler,
    words: Vec<Word>,
    /// Those that put Dovetail in.
    flags: Vec<OsString>,
    /// Inside the folder of either build.
    pub output: PathBuf,
}

pub fn build(
    experiment: &mut Experiment,
    compiler: Compiler,
    words: &[OsString],
    request: &Request,
) -> Result<()> {
    let call = Call::new(compiler, words, Path::new(""), request)?;
    let invocation = &call.invocation;
    ensure!(
        invocation.step() != Step::NoCode,
        "this command makes no machine code: name source files, and leave out options such as -E"
    );
    let (jobs, hint) = if invocation.step() == Step::Link {
        let name = call.output.as_ref().and_then(|o| Path::new(o).file_name());
        let name = name.unwrap_or("a.out".as_ref()).into();
        let job = call.job(invocation.words.clone(), name, experiment)?;
        (vec![job], "; to compare without linking, add -c")
    } else {
        if invocation.asks_for_lto() {
            let note = "-flto was left out, as it makes no machine code before the link";
            experiment.notes.push(note.into());
        }
        let jobs = call.one_job_per_file(None, &mut HashSet::new(), experiment)?;
        (jobs, "")
    };

    // Both builds need to read it.
    let standard_input = experiment.scratch().join("input");
    let mut copy = File::create(&standard_input)?;
    let is_dash = |word: &Word| matches!(word, Word::Input(path, _) if path == "-");
    if invocation.words.iter().any(is_dash) {
        io::copy(&mut io::stdin(), &mut copy)?;
    }
    for job in jobs {
        let [stock, ours] = Side::BOTH.map(|side| -> Result<_> {
            let mut command = job.command(side, experiment)?;
            command.stdin(File::open(&standard_input)?);
            Ok(command)
        });
        experiment.run_both([stock?, ours?], hint)?;
    }
    Ok(())
}

impl Call {
    /// The compiler will run in `folder`. What `request` asks overrides the settings in the words.
    pub fn new(
        compiler: Compiler,
        words: &[OsString],
        folder: &Path,
        request: &Request,
    ) -> Result<Call> {
        let mut invocation = Invocation::take_over(words, folder)?;
        let output = invocation.value_of("-o");
        outputs::remove(&mut invocation);
        let own_settings = take_out_dovetail(&mut invocation)?;
        let request = Request {
            settings: request.settings.after(own_settings),
            ..request.clone()
        };
        Ok(Call {
            compiler,
            invocation,
            request,
            output,
        })
    }

    fn job(&self, words: Vec<Word>, output: PathBuf, experiment: &mut Experiment) -> Result<Job> {
        let invocation = Invocation { words };
        let addition = self.request.addition(&self.compiler, &invocation)?;
        let is_news = |warning: &String| !experiment.notes.contains(warning);
        let warning = addition.warning.filter(is_news);
        experiment.notes.extend(warning);
        let settings = self.request.settings.after_environment()?;
        experiment.learn_density(invocation.tuning().as_deref(), &settings);
        if invocation.compiles() || experiment.why_no_change.is_none() {
            experiment.why_no_change = Some(self.why_no_change().to_owned());
        }
        Ok(Job {
            compiler: self.compiler.clone(),
            words: invocation.words,
            flags: addition.flags,
            output,
        })
    }

    /// Without linking, `-o` takes one input at a time. Each job makes machine code, whatever was
    /// asked, in a file that is named like `output` or else like its input, and not yet `taken`.
    pub fn one_job_per_file(
        &self,
        output: Option<&Path>,
        taken: &mut HashSet<PathBuf>,
        experiment: &mut Experiment,
    ) -> Result<Vec<Job>> {
        let makes_no_object = |option: &str| {
            matches!(option, "-S" | "--assemble" | "-emit-llvm" | "-flto")
                || option.starts_with("-flto=")
        };
        let mut jobs = Vec::new();
        for (position, word) in self.invocation.words.iter().enumerate() {
            let Word::Input(path, language) = word else {
                continue;
            };
            let is_for_link = self.invocation.step() == Step::Link;
            if *language == Language::Header || (is_for_link && *language == Language::LinkerInput)
            {
                continue;
            }
            let belongs = |&(at, word): &(usize, &Word)| match word.option() {
                Some(option) => !makes_no_object(&option),
                None => at == position,
            };
            let words = self.invocation.words.iter().enumerate().filter(belongs);
            let mut words: Vec<_> = words.map(|(_, word)| word.clone()).collect();
            words.insert(0, Word::Option("-c".into(), None));
            if is_for_link {
                words.insert(
                    0,
                    Word::Option("-Wno-unused-command-line-argument".into(), None),
                );
            }
            let like_input = Path::new(Path::new(path).file_name().unwrap_or_default());
            let wish = output.map_or(like_input.with_extension("o"), Path::to_owned);
            let stem = wish.file_stem().unwrap_or_default().display();
            let others = (2..).map(|number| wish.with_file_name(format!("{stem}-{number}.o")));
            let mut candidates = [wish.clone()].into_iter().chain(others);
            let name = candidates.find(|name| taken.insert(name.clone()));
            jobs.push(self.job(words, name.expect("the numbers never run out"), experiment)?);
        }
        Ok(jobs)
    }

    fn why_no_change(&self) -> &'static str {
        let invocation = &self.invocation;
        if !invocation.compiles() {
            "no source file was named, so only objects made with -flto could change"
        } else if invocation.optimisation_level() == "0" {
            "Dovetail leaves unoptimised code alone: add -O2"
        } else if self.compiler.kind != Kind::AlphaGcc {
            "Dovetail is for AArch64 and Thumb-2 (Cortex-M3 and up, not M0 or M23), and \
             -Rpass-missed=dovetail makes clang say why each pair was not made"
        } else if !wants_padding(invocation) {
            "loops are padded only with -mcpu=ev6 or -mtune=ev6 or later, and not at -Os"
        } else {
            "`dovetail ev6 --explain` says why each loop was left as it is"
        }
    }
}

impl Job {
    pub(super) fn command(&self, side: Side, experiment: &Experiment) -> Result<Command> {
        let output = experiment.folder(side).join(&self.output);
        fs::create_dir_all(output.parent().expect("it is in a folder"))?;
        let mut command = self.compiler.command();
        if side == Side::Dovetail {
            command.args(&self.flags);
        }
        command.args(outputs::redirected(&self.words, output.into()));
        Ok(command)
    }
}

/// Removes the flags that load the plugin or set it, which the stock build must not see.
fn take_out_dovetail(invocation: &mut Invocation) -> Result<PluginSettings> {
    let (mut own, mut others) = (PluginSettings::default(), Vec::<Word>::new());
    for word in invocation.words.drain(..) {
        let handed_on = word.value_of("-Xclang").or(word.value_of("-Xlinker"));
        let value = handed_on.or(word.value_of("-mllvm")).unwrap_or_default();
        let value = value.strip_prefix("-mllvm=").unwrap_or(&value);
        if let Some(setting) = settings::without_prefix(value) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            own.push(name, value)?;
        } else if !word.option().is_some_and(|o| flags::loads_dovetail(&o)) {
            others.push(word);
            continue;
        }
        let announces = |option: &str| matches!(option, "-Xclang-mllvm" | "-Xlinker-mllvm");
        others.pop_if(|last| last.option().is_some_and(|option| announces(&option)));
    }
    invocation.words = others;
    Ok(own)
}
