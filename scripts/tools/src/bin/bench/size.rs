//! Code, read-only data and stack frames, program by program.

use crate::{Bench, Comparison};
use anyhow::Result;
use dovetail_core::target::aarch64;
use dovetail_tools::compile::{self, Build};
use dovetail_tools::report::{self, Change};
use dovetail_tools::rewrites::Rewrites;
use dovetail_tools::{elf, parallel, process};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::path::Path;

const WORST_SHOWN: usize = 10;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Sizes {
    pub name: String,
    pub text_bytes: Change,
    read_only_bytes: Change,
    /// Counted on AArch64.
    pairs: Change,
    /// For firmware.
    gcc_text_bytes: Option<u64>,
    /// Summed over the functions.
    frame_bytes: Change,
    functions: usize,
    functions_shrunk: usize,
    functions_grown: Vec<Grown>,
    frames_grown: Vec<Grown>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Grown {
    file: String,
    function: String,
    bytes: Change,
    /// For AArch64 code.
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<Change>,
}

impl Sizes {
    fn text_and_read_only(&self) -> Change {
        let (text, data) = (self.text_bytes, self.read_only_bytes);
        Change::new(text.stock + data.stock, text.dovetail + data.dovetail)
    }

    /// Code, with any growth of read-only data counted against it.
    pub fn net(&self) -> Change {
        let (text, data) = (self.text_bytes, self.read_only_bytes);
        let growth = data.dovetail.saturating_sub(data.stock);
        Change::new(text.stock, text.dovetail + growth)
    }
}

pub fn run(bench: &Bench) -> Result<Value> {
    let configuration = bench.configuration();
    let comparisons = bench.compare(&configuration, &[])?;
    let mut sizes = measure_all(bench, &comparisons)?;
    let flags = configuration.flags().join(" ");
    println!("Built with {flags}\n");
    if bench.options.firmware {
        let builds = compile::build_with_gcc(&bench.programs()?, &configuration)?;
        for (sizes, build) in sizes.iter_mut().zip(builds) {
            let texts = build.objects.iter().map(|file| Ok(elf::read(file)?.text));
            sizes.gcc_text_bytes = Some(texts.sum::<Result<u64>>()?);
        }
    }
    let geomean = |of: fn(&Sizes) -> Change| report::geomean(sizes.iter().map(|s| of(s).ratio()));
    let text = geomean(|sizes| sizes.text_bytes);
    let read_only = geomean(|sizes| sizes.read_only_bytes);
    let both = geomean(Sizes::text_and_read_only);
    let net = geomean(Sizes::net);
    let pairs = geomean(|sizes| sizes.pairs);

    let against_gcc = |sizes: &Sizes, ours: u64| Some(ours as f64 / sizes.gcc_text_bytes? as f64);
    let stock_to_gcc = |sizes: &Sizes| against_gcc(sizes, sizes.text_bytes.stock);
    let dovetail_to_gcc = |sizes: &Sizes| against_gcc(sizes, sizes.text_bytes.dovetail);
    let row = |sizes: &Sizes| {
        let mut row = vec![sizes.name.clone()];
        row.extend(sizes.text_bytes.cells());
        row.extend(sizes.read_only_bytes.cells().into_iter().take(2));
        row.push(report::percent(sizes.net().ratio()));
        match sizes.gcc_text_bytes {
            Some(bytes) => row.push(bytes.to_string()),
            None => row.extend(sizes.pairs.cells()),
        }
        let ratios = [stock_to_gcc(sizes), dovetail_to_gcc(sizes)];
        row.extend(ratios.into_iter().flatten().map(report::percent));
        row
    };
    let mut header = vec!["program", ".text", "change", "%", "rodata", "change", "net"];
    let [t, n, p] = [text, net, pairs].map(report::percent);
    let mut last = Vec::from(["geomean", "", "", &t, "", "", &n, ""].map(String::from));
    if bench.options.firmware {
        header.extend(["GCC -Os", "stock to GCC", "Dovetail to GCC"]);
        let stock = report::geomean(sizes.iter().filter_map(stock_to_gcc));
        let dovetail = report::geomean(sizes.iter().filter_map(dovetail_to_gcc));
        last.extend([stock, dovetail].map(report::percent));
    } else {
        header.extend(["pairs", "change", "%"]);
        last.extend([String::new(), p]);
    }
    let title = "Size in bytes: stock, and Dovetail's change";
    report::table(title, &header, sizes.iter().map(row).chain([last]));
    print_growth(&sizes);
    let mut rewrites = Rewrites::default();
    for comparison in &comparisons {
        rewrites.add(&comparison.dovetail.rewrites);
    }
    rewrites.print();
    Ok(json!({
        "programs": sizes,
        "geomean_ratio": {
            "text": text, "read_only": read_only, "text_and_read_only": both, "net": net,
            "pairs": pairs,
        },
        "rewrites": rewrites,
    }))
}

pub fn measure_all(bench: &Bench, comparisons: &[Comparison]) -> Result<Vec<Sizes>> {
    parallel::map("measuring", comparisons, |one| measure(bench, one))
}

fn measure(bench: &Bench, comparison: &Comparison) -> Result<Sizes> {
    let (stock, dovetail) = (&comparison.stock, &comparison.dovetail);
    let is_aarch64 = !bench.options.firmware;
    let mut sizes = Sizes {
        name: comparison.program.name.clone(),
        read_only_bytes: Change::new(read_only(bench, stock)?, read_only(bench, dovetail)?),
        ..Sizes::default()
    };
    let pairs = |contents: &elf::Contents| {
        let instructions = contents
            .functions
            .values()
            .flat_map(|code| elf::words(code));
        instructions.filter(|word| aarch64::is_pair(*word)).count() as u64
    };
    for (index, file) in comparison.program.files.iter().enumerate() {
        let before = elf::read(&stock.objects[index])?;
        let after = elf::read(&dovetail.objects[index])?;
        let frames = [stock.frames(index)?, dovetail.frames(index)?];
        sizes.text_bytes += Change::new(before.text, after.text);
        if is_aarch64 {
            sizes.pairs += Change::new(pairs(&before), pairs(&after));
        }
        for (function, code) in after.functions {
            // The outliner numbers its functions, so equal names mean nothing.
            if function.starts_with("OUTLINED_FUNCTION") {
                continue;
            }
            let grown = |bytes, instructions| Grown {
                file: file.clone(),
                function: function.clone(),
                bytes,
                instructions,
            };
            let old_length = before.functions.get(&function).map_or(0, Vec::len);
            let bytes = Change::new(old_length as u64, code.len() as u64);
            sizes.functions += 1;
            sizes.functions_shrunk += usize::from(bytes.difference() < 0);
            if bytes.difference() > 0 {
                let words = is_aarch64.then(|| Change::new(bytes.stock / 4, bytes.dovetail / 4));
                sizes.functions_grown.push(grown(bytes, words));
            }
            let frame = |side: usize| frames[side].get(&function).copied().unwrap_or(0);
            let frame = Change::new(frame(0), frame(1));
            sizes.frame_bytes += frame;
            if frame.difference() > 0 {
                sizes.frames_grown.push(grown(frame, None));
            }
        }
    }
    Ok(sizes)
}

/// Measured after a link without libraries, because the linker merges equal constants.
fn read_only(bench: &Bench, build: &Build) -> Result<u64> {
    Ok(linked(bench, build, elf::read)?.read_only)
}

/// Reads the program, linked without libraries.
pub fn linked<T>(bench: &Bench, build: &Build, read: fn(&Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir()?;
    let linked = folder.path().join("linked");
    let mut lld = bench.toolchain.tool("ld.lld");
    lld.args(["--unresolved-symbols=ignore-all", "--entry=0", "-o"]);
    process::run(lld.arg(&linked).args(&build.objects))?;
    read(&linked)
}

fn print_growth(sizes: &[Sizes]) {
    let count = |of: fn(&Sizes) -> usize| sizes.iter().map(of).sum::<usize>();
    let all = count(|program| program.functions);
    let share = |count| format!("{count} ({:.2}%)", 100.0 * count as f64 / all as f64);
    let shrunk = share(count(|program| program.functions_shrunk));
    let grew = share(count(|program| program.functions_grown.len()));
    println!("Of {all} functions, {shrunk} shrank and {grew} grew.\n");
    print_worst("Functions that grew most", sizes, |of| &of.functions_grown);

    let mut frames = Change::default();
    for program in sizes {
        frames += program.frame_bytes;
    }
    let (stock, change) = (frames.stock, report::percent(frames.ratio()));
    let grew = share(count(|program| program.frames_grown.len()));
    println!("Stack frames sum to {stock} bytes, and change by {change}; {grew} grew.\n");
    print_worst("Frames that grew most", sizes, |of| &of.frames_grown);
}

fn print_worst(title: &str, sizes: &[Sizes], list: fn(&Sizes) -> &[Grown]) {
    let mut grown = Vec::new();
    for program in sizes {
        grown.extend(list(program).iter().map(|one| (program, one)));
    }
    grown.sort_by_key(|(_, one)| Reverse(one.bytes.difference()));
    let rows = grown.iter().take(WORST_SHOWN).map(|(program, one)| {
        let name = format!("{} {} {}", program.name, one.file, one.function);
        [vec![name], one.bytes.cells()].concat()
    });
    if !grown.is_empty() {
        report::table(title, &["function", "bytes", "change", "%"], rows);
    }
}
