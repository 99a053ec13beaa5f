//! One seed: build it both ways, and if the code differs, run both and compare.

use crate::configuration::Configuration;
use crate::platform::{self, Linker, Platform};
use crate::source::Generator;
use crate::{Campaign, corrupt, image};
use anyhow::Result;
use dovetail_tools::compile::{FROM_BITCODE, TO_BITCODE};
use dovetail_tools::process;
use dovetail_tools::rewrites::Rewrites;
use dovetail_tools::toolchain::{self, MACHINE_VERIFIER};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// CPU seconds. Some of Csmith's programs never end, and a miscompiled one gets longer than stock.
const STOCK_RUN_LIMIT: u32 = 1;
const RUN_LIMIT: u32 = 5;

pub enum Verdict {
    /// The plugin changed nothing, so nothing was run.
    Unchanged,
    /// The changed code behaved as stock's, or where it cannot run, passed the verifier.
    Passed,
    /// Stock clang cannot build this program, or builds it wrongly, so it shows nothing.
    StockFails(String),
    Failed(String),
}

/// A folder for one seed's files, and the commands that were run in it.
pub struct Workspace {
    folder: tempfile::TempDir,
    commands: String,
}

impl Workspace {
    pub fn new_in(parent: &Path) -> Result<Workspace> {
        Ok(Workspace {
            folder: tempfile::tempdir_in(parent)?,
            commands: String::new(),
        })
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn run(&mut self, command: &mut Command) -> Result<std::process::Output> {
        self.commands += &(process::shown(command) + "\n");
        process::run(command.current_dir(&self.folder))
    }

    fn attempt(&mut self, command: &mut Command) -> Result<std::process::Output> {
        self.commands += &(process::shown(command) + "\n");
        process::attempt(command.current_dir(&self.folder))
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        self.commands += &format!("mv {from} {to}\n");
        Ok(fs::rename(self.path(from), self.path(to))?)
    }

    pub fn keep_as(self, name: &Path) -> Result<()> {
        fs::write(self.path("commands.sh"), &self.commands)?;
        if name.exists() {
            fs::remove_dir_all(name)?;
        }
        Ok(fs::rename(&self.folder, name)?)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Stock,
    /// Stock with the machine verifier, to learn whose fault a failed build is.
    VerifiedStock,
    Dovetail,
    /// At -O0 with UBSan's traps, in place of Dovetail under `--check-generator`.
    Sanitized,
    /// At -O0, to learn which of two differing outputs is wrong.
    Unoptimised,
}

impl Side {
    fn name(self) -> &'static str {
        match self {
            Side::Stock => "stock",
            Side::VerifiedStock => "verified-stock",
            Side::Dovetail => "dovetail",
            Side::Sanitized => "sanitized",
            Side::Unoptimised => "unoptimised",
        }
    }

    fn object(self) -> String {
        format!("{}.o", self.name())
    }
}

pub struct Trial<'a> {
    pub campaign: &'a Campaign,
    pub seed: u64,
    pub configuration: Configuration,
    pub workspace: Workspace,
    pub rewrites: Rewrites,
    /// Whether the machine verifier runs: it does until it refuses stock's code too.
    pub verifies: bool,
}

impl Trial<'_> {
    /// An error is the harness's own, and ends the campaign.
    pub fn judge(&mut self) -> Result<Verdict> {
        let Campaign {
            toolchain,
            source,
            options,
        } = self.campaign;
        let input = source.write(
            self.seed,
            &self.configuration,
            toolchain,
            &mut self.workspace,
        )?;
        let stock = match self
            .optimise(&input)
            .and_then(|()| self.generate(Side::Stock))
        {
            Ok(code) => code,
            Err(error) => return Ok(Verdict::StockFails(format!("{error:#}"))),
        };
        if options.check_generator {
            if self.configuration.platform == Platform::None {
                return Ok(Verdict::Unchanged);
            }
            return Ok(match self.check_generator(&input) {
                Ok(()) => Verdict::Passed,
                Err(error) => Verdict::Failed(format!("{error:#}")),
            });
        }
        let mut changed = self.generate(Side::Dovetail);
        if changed.is_err() && self.generate(Side::VerifiedStock).is_err() {
            self.verifies = false;
            changed = self.generate(Side::Dovetail);
        }
        let changed = match changed {
            Ok(code) => code,
            Err(error) => return Ok(Verdict::Failed(format!("{error:#}"))),
        };
        if options.corrupt {
            corrupt::change_one_instruction(&changed, self.seed)?;
        }
        if fs::read(stock)? == fs::read(changed)? {
            return Ok(Verdict::Unchanged);
        }
        if self.configuration.platform == Platform::None {
            return Ok(match self.verifies {
                true => Verdict::Passed,
                false => Verdict::StockFails("the machine verifier refuses its code".to_owned()),
            });
        }
        let expected = match self.link_and_run(Side::Stock) {
            Ok(output) => output,
            Err(error) => return Ok(Verdict::StockFails(format!("{error:#}"))),
        };
        let Err(error) = self.expect(Side::Dovetail, &expected) else {
            return Ok(Verdict::Passed);
        };
        Ok(match self.run_unoptimised(Side::Unoptimised, &input) {
            Ok(plain) if plain != expected => {
                Verdict::StockFails(format!("it prints\n{expected}but at -O0\n{plain}"))
            }
            _ => Verdict::Failed(format!("{error:#}")),
        })
    }

    fn check_generator(&mut self, input: &[String]) -> Result<()> {
        let expected = self.link_and_run(Side::Stock)?;
        let output = self.run_unoptimised(Side::Sanitized, input)?;
        same_output(&expected, Side::Sanitized, &output)
    }

    fn run_unoptimised(&mut self, side: Side, input: &[String]) -> Result<String> {
        self.configuration.lto = None;
        let mut clang = self.clang();
        if side == Side::Sanitized {
            clang.args(["-fsanitize=undefined,local-bounds", "-fsanitize-trap=all"]);
            // It looks for a mark before each function, which the runtime's lack.
            clang.arg("-fno-sanitize=function");
        }
        // At -O0, stock copies through vector registers in spite of -mno-implicit-float.
        let level = if self.configuration.dialect.gated_fpu {
            "-O1"
        } else {
            "-O0"
        };
        clang.args(input).args([level, "-c", "-o", &side.object()]);
        self.workspace.run(&mut clang)?;
        self.link_and_run(side)
    }

    fn expect(&mut self, side: Side, expected: &str) -> Result<()> {
        same_output(expected, side, &self.link_and_run(side)?)
    }

    fn clang(&self) -> Command {
        let mut clang = platform::llvm_tool(&self.campaign.toolchain, "clang");
        clang
            .arg("-fno-crash-diagnostics")
            .args(&self.configuration.flags);
        clang
    }

    fn optimise(&mut self, input: &[String]) -> Result<()> {
        let mut clang = self.clang();
        clang.args(self.configuration.lto.map(|kind| format!("-flto={kind}")));
        clang
            .args(TO_BITCODE)
            .args(input)
            .args(["-o", "program.bc"]);
        self.workspace.run(&mut clang).map(drop)
    }

    /// Generates code from the bitcode: an object, or under LTO the executable.
    fn generate(&mut self, side: Side) -> Result<PathBuf> {
        let (toolchain, configuration) = (&self.campaign.toolchain, &self.configuration);
        let mut settings = toolchain::strict_and_counted(&configuration.settings);
        settings.extend(self.campaign.options.settings.iter().cloned());
        let mut arguments = toolchain::for_llvm(&configuration.llvm_options);
        if side != Side::Stock && self.verifies {
            arguments.extend(MACHINE_VERIFIER.map(String::from));
        }
        let (mut command, file) = if configuration.lto.is_some() {
            if side == Side::Dovetail {
                arguments.extend(toolchain.linker_plugin_flags(&settings));
            }
            let level = ["1", "3"]
                .into_iter()
                .find(|n| configuration.has(&format!("-O{n}")));
            arguments.push(format!("--lto-O{}", level.unwrap_or("2")));
            arguments.push("--threads=1".to_owned());
            (
                self.linker("program.bc", "code", &arguments)?,
                side.name().to_owned(),
            )
        } else {
            if side == Side::Dovetail {
                arguments.extend(toolchain.plugin_flags(&settings));
            }
            let mut clang = self.clang();
            match self.campaign.source.generator == Generator::Memcpy {
                // Padding is an IR pass, which the bitcode is already past.
                true => clang.args(arguments).args(["-c", "program.c"]),
                false => clang.args(FROM_BITCODE).args(arguments).arg("program.bc"),
            };
            // Windows debug information names the object, so both sides write to one name.
            clang.args(["-o", "code"]);
            (clang, side.object())
        };
        let log = self.workspace.run(&mut command)?.stderr;
        self.workspace.rename("code", &file)?;
        self.rewrites.add_log(&String::from_utf8_lossy(&log));
        Ok(self.workspace.path(&file))
    }

    fn linker(&self, input: &str, output: &str, arguments: &[String]) -> Result<Command> {
        let linker = Linker {
            toolchain: &self.campaign.toolchain,
            configuration: &self.configuration,
            generator: self.campaign.source.generator,
        };
        linker.command(input, output, arguments)
    }

    fn link_and_run(&mut self, side: Side) -> Result<String> {
        if self.configuration.lto.is_none() {
            let mut linker = self.linker(&side.object(), side.name(), &[])?;
            self.workspace.run(&mut linker)?;
        }
        if self.configuration.platform.needs_repacking() {
            image::repack_as_elf(&self.workspace.path(side.name()))?;
        }
        let limit = if side == Side::Stock {
            STOCK_RUN_LIMIT
        } else {
            RUN_LIMIT
        };
        let mut qemu = platform::emulator(&self.configuration, side.name(), limit)?;
        let finished = self.workspace.attempt(&mut qemu)?;
        let output = String::from_utf8_lossy(&finished.stdout).into_owned();
        // The last line that it printed shows which function failed.
        anyhow::ensure!(
            finished.status.success(),
            "{} ended with {} after printing\n{output}{}",
            side.name(),
            finished.status,
            String::from_utf8_lossy(&finished.stderr).trim_end()
        );
        Ok(output)
    }
}

fn same_output(expected: &str, side: Side, output: &str) -> Result<()> {
    let name = side.name();
    anyhow::ensure!(
        output == expected,
        "the outputs differ\nstock:\n{expected}{name}:\n{output}"
    );
    Ok(())
}
