//! `ev6`: pads Alpha GCC's assembly under each policy, and checks the result against the assembler
//! and under qemu. docs/ev6.md gives the method.

use crate::Bench;
use anyhow::{Context, Result, ensure};
use dovetail_tools::corpus::{self, Program, Suite};
use dovetail_tools::workload::{self, Machine};
use dovetail_tools::{cache, compile, process, report};
use object::{Object, ObjectSection, ObjectSymbol};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const GCC: &str = "alpha-linux-gnu-gcc";
const DEFAULT_PROGRAMS: [&str; 3] = ["bzip2", "lua", "zlib"];
const POLICIES: [&str; 2] = ["splits", "cycles"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Another flag for GCC, such as `--flag=-g`; may be repeated
    #[arg(long = "flag", value_name = "FLAG", allow_hyphen_values = true)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
struct Explanation {
    loops: Vec<Branch>,
}

#[derive(Deserialize)]
struct Branch {
    label: String,
    status: String,
    #[serde(flatten)]
    considered: Option<Considered>,
}

#[derive(Deserialize)]
struct Considered {
    needs_alignment: bool,
    instructions: Vec<String>,
    original: Placement,
    chosen: Placement,
    modelled: String,
}

#[derive(Deserialize)]
struct Placement {
    position: u64,
    slots: String,
    unops_before_label: usize,
    unops_inside: Vec<usize>,
}

#[derive(Serialize)]
struct Counts {
    name: String,
    backward_branches: usize,
    considered: usize,
    padded: usize,
    unops: usize,
    faster: usize,
    /// Inlining and macros repeat loops: this counts each sequence of mnemonics once.
    faster_shapes: usize,
    slower: usize,
}

impl Counts {
    fn new(name: &str, branches: &[Branch]) -> Counts {
        let considered = || {
            branches
                .iter()
                .filter_map(|branch| branch.considered.as_ref())
        };
        let modelled = |verdict| considered().filter(move |one| one.modelled == verdict);
        let shapes = modelled("faster")
            .map(|one| Vec::from_iter(one.instructions.iter().map(|text| text.split(' ').next())));
        Counts {
            name: name.to_owned(),
            backward_branches: branches.len(),
            considered: considered().count(),
            padded: branches
                .iter()
                .filter(|branch| branch.status == "padded")
                .count(),
            unops: considered()
                .map(|one| one.chosen.unops_before_label + one.chosen.unops_inside.len())
                .sum(),
            faster: modelled("faster").count(),
            faster_shapes: shapes.collect::<HashSet<_>>().len(),
            slower: modelled("slower").count(),
        }
    }

    fn row(&self) -> Vec<String> {
        let numbers = [
            self.backward_branches,
            self.considered,
            self.padded,
            self.unops,
            self.faster,
            self.faster_shapes,
            self.slower,
        ];
        [self.name.clone()]
            .into_iter()
            .chain(numbers.map(|number| number.to_string()))
            .collect()
    }
}

pub fn run(bench: &Bench, arguments: &Arguments) -> Result<Value> {
    let options = &bench.options;
    let programs = match options.programs.is_empty() {
        true => corpus::fetch(Suite::Corpus, &DEFAULT_PROGRAMS)?,
        false => bench.programs()?,
    };
    let cpu = options.mcpu.as_deref().unwrap_or("ev6");
    let mut flags = vec![
        format!("-O{}", bench.configuration().level),
        format!("-mcpu={cpu}"),
    ];
    flags.extend_from_slice(&arguments.flags);
    let version = process::stdout(Command::new(GCC).arg("--version"))?;
    let version = version.lines().next().unwrap_or_default();
    let stock = compile::map_files("compiling for Alpha", &programs, |program, file| {
        let key = (version, &program.root, file, &program.flags, &flags);
        cache::folder("alpha", &key, |folder| {
            let mut gcc = Command::new(GCC);
            gcc.current_dir(&program.root)
                .args(&program.flags)
                .args(&flags);
            process::run(gcc.args(["-S", file, "-o"]).arg(folder.join("code.s")))?;
            assemble(folder)
        })
    })?;

    let mut results = json!({ "gcc": version, "flags": flags });
    for policy in POLICIES {
        let (mut rows, mut everything) = (Vec::new(), Vec::new());
        for (program, stock) in programs.iter().zip(&stock) {
            let branches = measure(bench, program, stock, policy)
                .with_context(|| format!("{}, --policy {policy}", program.name))?;
            rows.push(Counts::new(&program.name, &branches));
            everything.extend(branches);
        }
        let total = Counts::new("total", &everything);
        let title = format!(
            "--policy {policy} at {}; speeds are modelled. Every position equals the object's, and every output equals stock's",
            flags.join(" ")
        );
        let header = [
            "program",
            "backward branches",
            "loops considered",
            "padded",
            "unops",
            "faster",
            "distinct",
            "slower",
        ];
        report::table(
            &title,
            &header,
            rows.iter().chain([&total]).map(Counts::row),
        );
        let (lines, seconds) = time_padding(&stock.concat(), policy)?;
        println!("Padding {lines} lines took {seconds:.2} s.\n");
        results[policy] =
            json!({ "programs": rows, "total": total, "lines": lines, "seconds": seconds });
    }
    Ok(results)
}

/// Pads and checks one program. Each of `stock` is a folder with `code.s` and `code.o`.
fn measure(
    bench: &Bench,
    program: &Program,
    stock: &[PathBuf],
    policy: &str,
) -> Result<Vec<Branch>> {
    let (mut branches, mut padded) = (Vec::new(), Vec::new());
    let scratch = tempfile::tempdir()?;
    for (index, (file, stock)) in program.files.iter().zip(stock).enumerate() {
        let folder = scratch.path().join(index.to_string());
        fs::create_dir(&folder)?;
        branches.extend(pad(stock, &folder, policy).with_context(|| file.clone())?);
        padded.push(folder);
    }
    let output = |folders: &[PathBuf]| {
        let objects = Vec::from_iter(folders.iter().map(|folder| folder.join("code.o")));
        let executable = workload::link(&bench.toolchain, Machine::Alpha, program, &objects)?;
        anyhow::Ok(workload::run(&bench.toolchain, Machine::Alpha, &executable)?.output)
    };
    let (expected, found) = (output(stock)?, output(&padded)?);
    ensure!(
        expected == found,
        "stock printed\n{expected}and the padded program printed\n{found}"
    );
    Ok(branches)
}

fn ev6(folder: &Path, policy: &str) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?.with_file_name("dovetail"));
    command
        .args(["ev6", "--policy", policy])
        .arg(folder.join("code.s"));
    Ok(command)
}

/// The lines written and the wall-clock seconds taken, with one process a file.
fn time_padding(stock: &[PathBuf], policy: &str) -> Result<(usize, f64)> {
    let (start, mut lines) = (Instant::now(), 0);
    for folder in stock {
        lines += process::stdout(&mut ev6(folder, policy)?)?.lines().count();
    }
    Ok((lines, start.elapsed().as_secs_f64()))
}

fn pad(stock: &Path, padded: &Path, policy: &str) -> Result<Vec<Branch>> {
    let output = padded.join("code.s");
    let explanation = process::stdout(ev6(stock, policy)?.args(["--json", "-o"]).arg(&output))?;
    let Explanation { loops } = serde_json::from_str(&explanation)?;
    ensure!(
        process::run(&mut ev6(padded, policy)?)?.stdout == fs::read(output)?,
        "a second run added padding"
    );
    assemble(padded)?;

    let (before, after) = (
        fs::read(stock.join("code.o"))?,
        fs::read(padded.join("code.o"))?,
    );
    let (before, after) = (
        object::File::parse(&*before)?,
        object::File::parse(&*after)?,
    );
    for branch in loops.iter().filter(|branch| branch.status != "skipped") {
        let label = &branch.label;
        let one = branch
            .considered
            .as_ref()
            .with_context(|| format!("{label} has no analysis"))?;
        check_position(&after, label, &one.chosen).with_context(|| format!("{label}, padded"))?;
        if !one.needs_alignment {
            check_position(&before, label, &one.original)
                .with_context(|| format!("{label}, as written"))?;
        }
    }
    Ok(loops)
}

/// `-L` keeps the local labels.
fn assemble(folder: &Path) -> Result<()> {
    process::run(
        Command::new(GCC)
            .args(["-c", "-Wa,-L", "code.s"])
            .current_dir(folder),
    )
    .map(drop)
}

/// The label must be where the tool says, and so must the branch back to it.
fn check_position(object: &object::File, label: &str, claim: &Placement) -> Result<()> {
    let symbol = object
        .symbol_by_name(label)
        .context("the object has no such label")?;
    let section =
        object.section_by_index(symbol.section_index().context("it is in no section")?)?;
    ensure!(
        section.align() >= 16,
        "its section is not aligned to an octaword"
    );
    let position = symbol.address() / 4 % 4;
    ensure!(
        position == claim.position,
        "it is at word {position}, not {}",
        claim.position
    );

    let words = claim.slots.len();
    let last = section
        .data()?
        .as_chunks()
        .0
        .get(symbol.address() as usize / 4 + words - 1);
    let last = u32::from_le_bytes(*last.context("it runs past its section")?);
    let (is_branch, displacement) = (last >> 26 >= 0x30, (last << 11) as i32 >> 11);
    ensure!(
        is_branch && displacement == -(words as i32),
        "it is not {words} words long"
    );
    Ok(())
}
