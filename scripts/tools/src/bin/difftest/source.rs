//! Where a seed's program comes from, and the runtime that generated programs are linked with.

use crate::configuration::{Configuration, FOREIGN_TARGETS};
use crate::trial::Workspace;
use crate::{generator, memcpy};
use anyhow::Result;
use dovetail_tools::corpus::{self, Program, Suite};
use dovetail_tools::toolchain::Toolchain;
use dovetail_tools::{cache, process};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Generator {
    /// Our own programs, dense in neighbouring accesses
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

/// Real sources are read with Linux's headers on every target, and so must not ask for others.
const LINUX_HEADERS: &str = "-nostdlibinc -idirafter /usr/aarch64-linux-gnu/include \
    -U__APPLE__ -U__MACH__ -U_WIN32 -U_WIN64 -U_MSC_VER -U_M_ARM64 -U__ANDROID__ -U__nonnull";

pub struct Source {
    pub generator: Generator,
    pub compile_only: bool,
    corpus: Vec<Program>,
}

impl Source {
    pub fn new(generator: Generator, compile_only: bool) -> Result<Source> {
        Ok(Source {
            generator,
            compile_only: compile_only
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
        if !self.compile_only {
            return Configuration::runnable(seed, self.generator == Generator::Csmith);
        }
        // Each sweep over the corpus gives each file the next target.
        let files = self.corpus_files().len().max(1) as u64;
        let turn = (seed % files + seed / files) % FOREIGN_TARGETS.len() as u64;
        Configuration::foreign(seed, &FOREIGN_TARGETS[turn as usize])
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
        }
        match self.generator {
            Generator::Dovetail => {
                let text = generator::program(seed, configuration.has("-mgeneral-regs-only"));
                fs::write(workspace.path("program.c"), text)?;
                add("program.c");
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

/// runtime/runtime.c, compiled by stock clang.
pub fn runtime(toolchain: &Toolchain, target: &str) -> Result<PathBuf> {
    let sources = cache::checkout().join("scripts/tools/runtime");
    let (source, prelude) = (sources.join("runtime.c"), sources.join("prelude.h"));
    let flags = generator::runtime_flags();
    let contents = (cache::fingerprint(&source)?, cache::fingerprint(&prelude)?);
    let key = (&toolchain.version, target, contents, &flags);
    let folder = cache::folder("runtime", &key, |folder| {
        let mut clang = toolchain.tool("clang");
        // BTI is enforced only if every object asks for it.
        clang.args([
            target,
            "-O2",
            "-c",
            "-ffreestanding",
            "-mbranch-protection=bti",
        ]);
        clang.args(&flags).arg(&source).arg("-o");
        process::run(clang.arg(folder.join("runtime.o"))).map(drop)
    })?;
    Ok(folder.join("runtime.o"))
}
