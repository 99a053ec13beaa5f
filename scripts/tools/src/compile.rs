//! Compiles a suite of programs. The optimised bitcode is cached, so a new plugin or setting
//! repeats only code generation.

use crate::corpus::{Program, Suite};
use crate::rewrites::Rewrites;
use crate::toolchain::{self, AARCH64, MACHINE_VERIFIER, Toolchain};
use crate::{cache, parallel, process};
use anyhow::{Context, Result};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Stops after the optimiser. Code generation depends on the order of use lists, so keep it.
pub const TO_BITCODE: [&str; 4] = ["-c", "-emit-llvm", "-Xclang", "-emit-llvm-uselists"];
/// Goes on from there, without optimising again.
pub const FROM_BITCODE: [&str; 3] = ["-c", "-Xclang", "-disable-llvm-passes"];

const FIRMWARE_FLAGS: [&str; 5] = [
    "-mthumb",
    "-mfloat-abi=soft",
    "-ffunction-sections",
    "-fdata-sections",
    "-isystem/usr/include/newlib",
];

/// What both sides of a comparison are built with.
#[derive(Clone, Debug)]
pub struct Configuration {
    pub suite: Suite,
    /// What follows `-O`.
    pub level: String,
    pub cpu: Option<String>,
    /// Further flags for clang.
    pub extra_flags: Vec<String>,
    /// Starts the plugin's side from stock's bitcode even where it has an IR pass to run.
    pub codegen_only: bool,
    /// Runs the machine verifier on the plugin's side.
    pub verify: bool,
}

impl Configuration {
    pub fn new(suite: Suite, level: &str) -> Configuration {
        Configuration {
            suite,
            level: level.to_owned(),
            cpu: None,
            extra_flags: Vec::new(),
            codegen_only: false,
            verify: false,
        }
    }

    pub fn flags(&self) -> Vec<String> {
        let target = match self.suite {
            Suite::Firmware => "--target=arm-none-eabi",
            _ => AARCH64,
        };
        let first = [target.to_owned(), format!("-O{}", self.level)];
        [&first[..], &self.machine_flags(), &self.extra_flags].concat()
    }

    pub fn cpu(&self) -> Option<&str> {
        let usual = (self.suite == Suite::Firmware).then_some("cortex-m4");
        self.cpu.as_deref().or(usual)
    }

    /// For GCC, which chooses its libraries wrongly when it is given two float ABIs.
    pub fn gcc_flags(&self) -> Vec<String> {
        let mut flags = self.machine_flags();
        for flag in &self.extra_flags {
            if let Some((name @ ("-mfloat-abi" | "-mfpu"), _)) = flag.split_once('=') {
                flags.retain(|earlier| !earlier.starts_with(name));
                flags.push(flag.clone());
            }
        }
        flags
    }

    fn machine_flags(&self) -> Vec<String> {
        let flags = match self.suite {
            Suite::Firmware => &FIRMWARE_FLAGS[..],
            _ => &[],
        };
        let cpu = self.cpu().map(|cpu| format!("-mcpu={cpu}")).into_iter();
        cpu.chain(flags.iter().map(|&flag| flag.into())).collect()
    }
}

#[derive(Clone, Copy)]
pub enum Compiler<'a> {
    Stock,
    /// With `-dovetail-strict` and these settings, each spelt in full.
    Dovetail(&'a [String]),
}

/// One program's objects, in the order of its files.
pub struct Build {
    pub objects: Vec<PathBuf>,
    pub rewrites: Rewrites,
}

impl Build {
    /// The bytes of stack that each function of one object takes, without what it allocates at run time.
    pub fn frames(&self, object: usize) -> Result<BTreeMap<String, u64>> {
        let report = self.objects[object].with_extension("su");
        // A file without functions gets no report.
        if !report.exists() {
            return Ok(BTreeMap::new());
        }
        let frame = |line: &str| {
            let mut fields = line.split('\t');
            let function = fields.next()?.rsplit(':').next()?.to_owned();
            Some((function, fields.next()?.parse().ok()?))
        };
        let frames: Option<_> = fs::read_to_string(&report)?.lines().map(frame).collect();
        frames.with_context(|| format!("cannot read {}", report.display()))
    }
}

/// One build for each of `programs`.
pub fn build(
    toolchain: &Toolchain,
    programs: &[Program],
    configuration: &Configuration,
    compiler: Compiler,
) -> Result<Vec<Build>> {
    let mut flags = configuration.flags();
    let mut label = "compiling, stock";
    if let Compiler::Dovetail(settings) = compiler {
        label = "compiling with Dovetail";
        flags.extend(toolchain.plugin_flags(&toolchain::strict_and_counted(settings)));
        if configuration.verify {
            flags.extend(MACHINE_VERIFIER.map(String::from));
        }
    }
    flags.push("-fstack-usage".to_owned());
    // On 32-bit Arm the plugin also pads copies, in the optimiser.
    let from_source = configuration.suite == Suite::Firmware
        && matches!(compiler, Compiler::Dovetail(_))
        && !configuration.codegen_only;
    let folders = map_files(label, programs, |program, file| {
        let bitcode = bitcode(toolchain, program, file, &configuration.flags())?;
        cache::folder("objects", &(&bitcode, &flags, from_source), |folder| {
            let mut clang = toolchain.tool("clang");
            clang.current_dir(&program.root).args(&flags);
            match from_source {
                true => clang.args(&program.flags).args(["-c", file]),
                false => clang.args(FROM_BITCODE).arg(&bitcode),
            };
            let log = process::stderr(clang.arg("-o").arg(folder.join("code.o")))?;
            Ok(fs::write(folder.join("log"), log)?)
        })
    })?;
    folders.into_iter().map(gather).collect()
}

/// The firmware as `arm-none-eabi-gcc -Os` builds it, whatever the configuration's level.
pub fn build_with_gcc(programs: &[Program], configuration: &Configuration) -> Result<Vec<Build>> {
    const GCC: &str = "arm-none-eabi-gcc";
    let version = process::stdout(Command::new(GCC).arg("--version"))?;
    let folders = map_files("compiling with GCC", programs, |program, file| {
        let mut gcc = Command::new(GCC);
        gcc.current_dir(&program.root).args(&program.flags);
        gcc.args(configuration.gcc_flags());
        gcc.args(["-Os", "-fstack-usage", "-c", file]);
        let key = (&version, &program.root, process::shown(&gcc));
        cache::folder("gcc", &key, |folder| {
            let log = process::stderr(gcc.arg("-o").arg(folder.join("code.o")))?;
            Ok(fs::write(folder.join("log"), log)?)
        })
    })?;
    folders.into_iter().map(gather).collect()
}

fn gather(folders: Vec<PathBuf>) -> Result<Build> {
    let mut rewrites = Rewrites::default();
    for folder in &folders {
        rewrites.add_log(&fs::read_to_string(folder.join("log"))?);
    }
    let objects = folders.iter().map(|folder| folder.join("code.o")).collect();
    Ok(Build { objects, rewrites })
}

/// One file after clang's optimiser, named `PROGRAM-STEM.bc`.
pub fn bitcode(
    toolchain: &Toolchain,
    program: &Program,
    file: &str,
    flags: &[String],
) -> Result<PathBuf> {
    let stem = Path::new(file).file_stem().context("a file has no name")?;
    let name = format!("{}-{}.bc", program.name, stem.display());
    let source = (&program.root, file, &program.flags);
    let folder = cache::folder("bitcode", &(&toolchain.version, source, flags), |folder| {
        let mut clang = toolchain.tool("clang");
        clang.current_dir(&program.root).args(&program.flags);
        clang.args(flags).args(TO_BITCODE).arg(file);
        process::run(clang.arg("-o").arg(folder.join(&name))).map(drop)
    })?;
    Ok(folder.join(name))
}

/// Works on every file of every program, largest first. The results are by program, then by file.
pub fn map_files<R: Send>(
    label: &str,
    programs: &[Program],
    work: impl Fn(&Program, &str) -> Result<R> + Sync,
) -> Result<Vec<Vec<R>>> {
    let mut files = Vec::new();
    for (owner, program) in programs.iter().enumerate() {
        for (place, file) in program.files.iter().enumerate() {
            let bytes = fs::metadata(program.root.join(file))?.len();
            files.push((Reverse(bytes), owner, place));
        }
    }
    files.sort();
    let mut results = parallel::map(label, &files, |&(_, owner, place)| {
        let (program, file) = (&programs[owner], &programs[owner].files[place]);
        let result = work(program, file).with_context(|| format!("{}: {file}", program.name))?;
        Ok(((owner, place), result))
    })?;
    results.sort_by_key(|(position, _)| *position);
    let mut results = results.into_iter().map(|(_, result)| result);
    let take = |program: &Program| results.by_ref().take(program.files.len()).collect();
    Ok(programs.iter().map(take).collect())
}
