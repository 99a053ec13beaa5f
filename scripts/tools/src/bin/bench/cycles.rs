//! Cycles over the changed blocks, as llvm-mca models them.

use crate::blocks::{self, ANY_LABEL, Block};
use crate::{Bench, Comparison};
use anyhow::{Result, ensure};
use dovetail_tools::compile::Configuration;
use dovetail_tools::report::{self, Change};
use dovetail_tools::toolchain::Toolchain;
use dovetail_tools::{cache, parallel, process};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;

const CPUS: [&str; 2] = ["cortex-a55", "neoverse-v2"];
const LOOP_ITERATIONS: u32 = 100;

#[derive(Default, Serialize)]
struct Modelled {
    name: String,
    blocks: Change,
    /// Each block run once, from an empty pipeline.
    cycles: Change,
    /// The blocks that branch to themselves, run `LOOP_ITERATIONS` times.
    loop_cycles: Change,
    /// How many such blocks are left out, for lack of a counterpart.
    unmatched_loops: Change,
}

pub fn run(bench: &Bench) -> Result<Value> {
    let chosen = bench.options.mcpu.as_deref();
    let mut results = BTreeMap::new();
    for cpu in chosen.map_or(CPUS.to_vec(), |cpu| vec![cpu]) {
        let configuration = Configuration {
            cpu: Some(cpu.to_owned()),
            ..bench.configuration()
        };
        let comparisons = bench.compare(&configuration, &[])?;
        let programs = parallel::map("modelling", &comparisons, |one| {
            model(&bench.toolchain, cpu, one)
        })?;
        let mut sum = Modelled {
            name: "sum".to_owned(),
            ..Modelled::default()
        };
        for program in &programs {
            sum.blocks += program.blocks;
            sum.cycles += program.cycles;
            sum.loop_cycles += program.loop_cycles;
            sum.unmatched_loops += program.unmatched_loops;
        }
        let rows = programs.iter().chain([&sum]).map(|one| {
            let start = vec![one.name.clone(), one.blocks.stock.to_string()];
            let unmatched = one.unmatched_loops;
            let end = vec![format!("{} / {}", unmatched.stock, unmatched.dovetail)];
            [start, one.cycles.cells(), one.loop_cycles.cells(), end].concat()
        });
        let loops = format!("loops x{LOOP_ITERATIONS}");
        let header = [
            "program", "blocks", "once", "change", "%", &loops, "change", "%", "left out",
        ];
        let title = format!("Modelled cycles over changed blocks (llvm-mca, -mcpu={cpu})");
        report::table(&title, &header, rows);
        results.insert(cpu, json!({ "programs": programs, "sum": sum }));
    }
    Ok(json!(results))
}

fn model(toolchain: &Toolchain, cpu: &str, comparison: &Comparison) -> Result<Modelled> {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for (stock, dovetail) in comparison
        .stock
        .objects
        .iter()
        .zip(&comparison.dovetail.objects)
    {
        if cache::fingerprint(stock)? != cache::fingerprint(dovetail)? {
            let [old, new] = blocks::changed(toolchain, stock, dovetail)?;
            before.extend(old);
            after.extend(new);
        }
    }
    let both = |keep: fn(&&Block) -> bool, iterations| -> Result<Change> {
        let side = |blocks: &[Block]| {
            let kept: Vec<_> = blocks.iter().filter(keep).collect();
            total_cycles(toolchain, cpu, &kept, iterations)
        };
        Ok(Change::new(side(&before)?, side(&after)?))
    };
    let unmatched =
        |blocks: &[Block]| blocks.iter().filter(|one| one.lacks_counterpart).count() as u64;
    Ok(Modelled {
        name: comparison.program.name.clone(),
        blocks: Change::new(before.len() as u64, after.len() as u64),
        cycles: both(|_| true, 1)?,
        loop_cycles: both(
            |block| block.is_loop && !block.lacks_counterpart,
            LOOP_ITERATIONS,
        )?,
        unmatched_loops: Change::new(unmatched(&before), unmatched(&after)),
    })
}

fn total_cycles(
    toolchain: &Toolchain,
    cpu: &str,
    blocks: &[&Block],
    iterations: u32,
) -> Result<u64> {
    if blocks.is_empty() {
        return Ok(0);
    }
    let mut regions = format!("{ANY_LABEL}:\n");
    for block in blocks {
        regions += &format!("// LLVM-MCA-BEGIN\n{}// LLVM-MCA-END\n", block.assembly);
    }
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, regions)?;
    let mut mca = toolchain.tool("llvm-mca");
    mca.args([format!("-mcpu={cpu}"), format!("-iterations={iterations}")]);
    // By default a call costs 100 cycles, which would drown the rest of its block.
    mca.args(["-mtriple=aarch64-linux-gnu", "-call-latency=1"]);
    mca.args(["-instruction-info=false", "-resource-pressure=false"]);
    let listing = process::stdout(mca.arg(file.path()))?;
    let totals = listing
        .lines()
        .filter_map(|line| line.strip_prefix("Total Cycles:"));
    let totals: Vec<u64> = totals.map(|n| n.trim().parse()).collect::<Result<_, _>>()?;
    ensure!(
        totals.len() == blocks.len(),
        "llvm-mca left out some blocks"
    );
    Ok(totals.iter().sum())
}
