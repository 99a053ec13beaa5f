//! `--run`: each program's workload under qemu, built both ways.

use crate::{Bench, Comparison};
use anyhow::{Result, ensure};
use dovetail_tools::compile::Build;
use dovetail_tools::corpus::Program;
use dovetail_tools::report::{self, Change};
use dovetail_tools::workload::{self, Machine};
use dovetail_tools::{board, parallel};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub struct Executed {
    pub name: String,
    pub instructions: Change,
    pub nops: Change,
}

pub fn run(bench: &Bench) -> Result<Value> {
    let programs = bench.programs()?;
    let programs = programs
        .iter()
        .map(Program::runnable)
        .collect::<Result<_>>()?;
    let comparisons = bench.compare_these(programs, &bench.configuration(), &[])?;
    let results = parallel::map("running", &comparisons, |one| measure(bench, one))?;
    let geomean = report::geomean(results.iter().map(|one| one.instructions.ratio()));
    // NOPs are not counted on Thumb.
    let columns = if bench.options.firmware { 4 } else { 6 };
    let rows = results.iter().map(|one| {
        let nops = one.nops.cells()[..2].to_vec();
        let mut row = [vec![one.name.clone()], one.instructions.cells(), nops].concat();
        row.truncate(columns);
        row
    });
    let last = ["geomean", "", "", &report::percent(geomean)].map(String::from);
    let header = ["program", "instructions", "change", "%", "NOPs", "change"];
    let title = "Executed under qemu; every output equals stock's";
    report::table(title, &header[..columns], rows.chain([last.into()]));
    Ok(json!({ "programs": results, "geomean_ratio": { "instructions": geomean } }))
}

/// Different output is an error.
pub fn measure(bench: &Bench, comparison: &Comparison) -> Result<Executed> {
    let (toolchain, program) = (&bench.toolchain, &comparison.program);
    let execute = |build: &Build| {
        if bench.options.firmware {
            return board::run(toolchain, &bench.configuration(), program, &build.objects);
        }
        let executable = workload::link(toolchain, Machine::AArch64, program, &build.objects)?;
        workload::run(toolchain, Machine::AArch64, &executable)
    };
    let (stock, dovetail) = (execute(&comparison.stock)?, execute(&comparison.dovetail)?);
    ensure!(
        stock.output == dovetail.output,
        "{} is miscompiled. Stock printed\n{}and with Dovetail it printed\n{}",
        program.name,
        stock.output,
        dovetail.output
    );
    Ok(Executed {
        name: program.name.clone(),
        instructions: Change::new(stock.instructions, dovetail.instructions),
        nops: Change::new(stock.nops, dovetail.nops),
    })
}
