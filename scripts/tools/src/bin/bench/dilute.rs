//! Branch dilution alone: dense regions and size in the linked programs, and executed NOPs.

use crate::{Bench, Comparison, execution, size};
use anyhow::{Result, bail};
use dovetail_core::dilute::{Refusal, Rule};
use dovetail_core::settings::{PREFIX, Settings};
use dovetail_tools::compile::{Build, Configuration};
use dovetail_tools::report::{self, Change};
use dovetail_tools::{elf, parallel, toolchain};
use serde::Serialize;
use serde_json::{Value, json};

const CPUS: [&str; 2] = ["cortex-a72", "neoverse-v2"];
const WINDOWS: [&str; 2] = ["aligned", "sliding"];

#[derive(clap::Args)]
pub struct Arguments {
    /// The modes to measure (comma-separated)
    #[arg(long, value_delimiter = ',', value_parser = WINDOWS, default_values = WINDOWS)]
    window: Vec<String>,
}

#[derive(Default, Serialize)]
struct Diluted {
    name: String,
    dense_regions: Change,
    text_bytes: Change,
    executed_instructions: Change,
    executed_nops: Change,
}

impl Diluted {
    fn row(&self) -> Vec<String> {
        let share =
            self.executed_nops.difference() as f64 / self.executed_instructions.stock as f64;
        let nops = self.executed_nops.cells()[..2].to_vec();
        let (dense, text) = (self.dense_regions.cells(), self.text_bytes.cells());
        [
            vec![self.name.clone()],
            dense,
            text,
            nops,
            vec![report::percent(1.0 + share)],
        ]
        .concat()
    }
}

pub fn run(bench: &Bench, arguments: &Arguments) -> Result<Value> {
    let cpus = bench
        .options
        .mcpu
        .as_deref()
        .map_or(CPUS.into(), |cpu| vec![cpu]);
    let mut results = Vec::new();
    for cpu in cpus {
        let rule = rule(bench, cpu)?;
        let configuration = Configuration {
            cpu: Some(cpu.to_owned()),
            ..bench.configuration()
        };
        for window in &arguments.window {
            let mut settings = Vec::from_iter(toolchain::disabling(
                &bench.toolchain.shrinking_passes(),
                |_| true,
            ));
            settings.push(format!("-{PREFIX}enable=dilute"));
            settings.push(format!("-{PREFIX}dilute-window={window}"));
            let comparisons = bench.compare(&configuration, &settings)?;
            let programs = parallel::map("running", &comparisons, |one| measure(bench, rule, one))?;
            let total = total(&programs);
            let title =
                format!("{cpu}, {window}: stock, and the change; every output equals stock's");
            let header = [
                "program",
                "dense regions",
                "change",
                "%",
                ".text",
                "change",
                "%",
                "executed NOPs",
                "change",
                "of all executed",
            ];
            report::table(
                &title,
                &header,
                programs.iter().chain([&total]).map(Diluted::row),
            );
            results.push(
                json!({ "cpu": cpu, "window": window, "programs": programs, "total": total }),
            );
        }
    }
    Ok(json!(results))
}

/// The rule that the pass will follow.
fn rule(bench: &Bench, cpu: &str) -> Result<Rule> {
    let mut settings = Settings::default();
    for setting in &bench.options.settings {
        let setting = setting.trim_start_matches('-').trim_start_matches(PREFIX);
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        settings.set(name, value)?;
    }
    match settings.dilute.rule(cpu) {
        Ok(rule) => Ok(rule),
        Err(Refusal::NoRule(problem) | Refusal::Nonsense(problem)) => bail!(problem),
    }
}

fn measure(bench: &Bench, rule: Rule, comparison: &Comparison) -> Result<Diluted> {
    let count = |build: &Build| -> Result<(u64, u64)> {
        let (address, code) = size::linked(bench, build, elf::text)?;
        Ok((
            rule.dense_regions(address, &code) as u64,
            4 * code.len() as u64,
        ))
    };
    let (stock, dovetail) = (count(&comparison.stock)?, count(&comparison.dovetail)?);
    let executed = execution::measure(bench, comparison)?;
    Ok(Diluted {
        name: executed.name,
        dense_regions: Change::new(stock.0, dovetail.0),
        text_bytes: Change::new(stock.1, dovetail.1),
        executed_instructions: executed.instructions,
        executed_nops: executed.nops,
    })
}

fn total(programs: &[Diluted]) -> Diluted {
    let mut total = Diluted {
        name: "total".into(),
        ..Diluted::default()
    };
    for program in programs {
        total.dense_regions += program.dense_regions;
        total.text_bytes += program.text_bytes;
        total.executed_instructions += program.executed_instructions;
        total.executed_nops += program.executed_nops;
    }
    total
}
