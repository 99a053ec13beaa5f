//! Where a seed's program comes from, and how it is built.

use crate::configuration::{Configuration, aarch64, thumb};
use crate::platform::Platform;
use crate::trial::Workspace;
use crate::{Options, generator, memcpy};
use anyhow::{Result, ensure};
use dovetail_core::settings::Pass;
use dovetail_tools::corpus::{self, Program, Suite};
use dovetail_tools::toolchain::Toolchain;
use std::fs;
use std::process::Command;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Generator {
    /// Our own programs, dense in what the passes rewrite
    Dovetail,
    /// Csmith's programs
    Csmith,
    /// Initialisers and copies of small stack objects, on 32-bit Arm
    Memcpy,
    /// Random IR; compiled only
    LlvmStress,
    /// The benchmark's source files, one a seed; compiled only
    Corpus,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Target {
    /// AArch64 on Linux, and on a bare board
    Aarch64,
    /// AArch64 for Windows, Apple, Android and kernels, with ILP32, SVE and SME
    Foreign,
    /// Thumb-2, with a little Thumb-1 and A32
    Thumb,
}

/// Real sources are read with Linux's headers on every target, and so must not ask for others.
const LINUX_HEADERS: &str = "-nostdlibinc \
    -U__APPLE__ -U__MACH__ -U_WIN32 -U_WIN64 -U_MSC_VER -U_M_ARM64 -U__ANDROID__ -U__nonnull";

pub struct Source {
    pub generator: Generator,
    pub compile_only: bool,
    target: Target,
    passes: Vec<Pass>,
    corpus: Vec<Program>,
}

impl Source {
    pub fn new(options: &Options, toolchain: &Toolchain) -> Result<Source> {
        let generator = options.generator;
        let has_no_runtime = matches!(generator, Generator::Csmith | Generator::Memcpy);
        ensure!(
            !(options.target == Target::Foreign && has_no_runtime && !options.compile_only),
            "this generator's programs cannot run on foreign targets; add --compile-only"
        );
        Ok(Source {
            target: options.target,
            passes: toolchain.shrinking_passes(),
            generator,
            compile_only: options.compile_only
                || matches!(generator, Generator::LlvmStress | Generator::Corpus),
            corpus: match generator {
                Generator::Corpus => corpus::fetch(Suite::Corpus, &[""; 0])?,
                _ => Vec::new(),
            },
        })
    }

    fn corpus_files(&self) -> Vec<(&Program, &String)> {
        let programs = self.corpus.iter();
        programs
            .flat_map(|program| program.files.iter().map(move |file| (program, file)))
            .collect()
    }

    pub fn configuration(&self, seed: u64) -> Configuration {
        if self.generator == Generator::Memcpy {
            return memcpy::configuration(seed);
        }
        // Each sweep over the corpus gives each file the next target.
        let files = self.corpus_files().len().max(1) as u64;
        let turn = (seed % files + seed / files) as usize;
        let (passes, needs_libc) = (&self.passes, self.generator == Generator::Csmith);
        match self.target {
            Target::Aarch64 | Target::Foreign if self.compile_only => Configuration {
                platform: Platform::None,
                ..aarch64::foreign(seed, passes, turn)
            },
            Target::Foreign => aarch64::foreign(seed, passes, turn),
            Target::Aarch64 => aarch64::native(seed, passes, needs_libc),
            Target::Thumb if self.compile_only => thumb::foreign(seed, passes, turn),
            Target::Thumb if needs_libc => thumb::linux(seed, passes),
            Target::Thumb => thumb::bare_metal(seed, passes),
        }
    }

    /// Puts the program in the workspace, and returns the arguments with which clang reads it.
    pub fn write(
        &self,
        seed: u64,
        configuration: &Configuration,
        toolchain: &Toolchain,
        workspace: &mut Workspace,
    ) -> Result<Vec<String>> {
        let mut arguments = Vec::new();
        let mut add = |words: &str| arguments.extend(words.split_whitespace().map(String::from));
        if self.compile_only {
            add(LINUX_HEADERS);
            add(match self.target {
                Target::Aarch64 | Target::Foreign => "-idirafter /usr/aarch64-linux-gnu/include",
                Target::Thumb => "-idirafter /usr/arm-linux-gnueabihf/include -D__ARM_PCS_VFP",
            });
        }
        match self.generator {
            Generator::Dovetail => {
                let (file, flags) = match configuration.dialect.cplusplus {
                    true => ("program.cpp", "-Wno-narrowing"),
                    false => ("program.c", ""),
                };
                let text = generator::program(seed, &configuration.dialect);
                fs::write(workspace.path(file), text)?;
                add(flags);
                add(file);
            }
            Generator::Memcpy => {
                fs::write(workspace.path("program.c"), memcpy::program(seed))?;
                add("program.c");
            }
            Generator::Csmith => {
                let mut csmith = Command::new("csmith");
                csmith.args(["--seed", &seed.to_string(), "--max-funcs", "5"]);
                workspace.run(csmith.args(["--no-argc", "--output", "program.c"]))?;
                add("-I/usr/include/csmith program.c");
            }
            Generator::LlvmStress => {
                let mut stress = toolchain.tool("llvm-stress");
                stress.args([&format!("--seed={seed}"), "--size=300", "-o", "program.ll"]);
                workspace.run(&mut stress)?;
                // The optimiser would leave almost nothing of it.
                add("-Xclang -disable-llvm-passes program.ll");
            }
            Generator::Corpus => {
                let files = self.corpus_files();
                let (program, file) = files[(seed % files.len() as u64) as usize];
                let in_root = |path: &str| program.root.join(path).display().to_string();
                arguments.extend(
                    program
                        .flags
                        .iter()
                        .map(|flag| match flag.strip_prefix("-I") {
                            Some(folder) => format!("-I{}", in_root(folder)),
                            None => flag.clone(),
                        }),
                );
                arguments.push(in_root(file));
            }
        }
        Ok(arguments)
    }
}
