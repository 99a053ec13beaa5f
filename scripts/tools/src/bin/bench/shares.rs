//! Each pass's share of the saving, found by turning them on one after another.

use crate::{Bench, size};
use anyhow::Result;
use dovetail_core::settings::Pass;
use dovetail_tools::{report, toolchain};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Slot order only prepares pairs for the late pass, and so comes after it.
const LAST: [Pass; 3] = [Pass::SlotOrder, Pass::PairEarly, Pass::PadMemcpy];

/// The size of `.text` against stock's, with this pass and those before it.
#[derive(Serialize)]
struct Step {
    pass: &'static str,
    ratios: BTreeMap<String, f64>,
    geomean_ratio: f64,
}

/// The passes that work on this target, the late pairing first.
fn order(bench: &Bench) -> Vec<Pass> {
    let mut passes = bench.toolchain.shrinking_passes();
    if bench.options.firmware {
        passes.retain(|pass| !LAST.contains(pass));
        passes.extend((!bench.options.codegen_only).then_some(Pass::PadMemcpy));
    }
    passes.sort_by_key(|pass| {
        (
            LAST.iter().position(|last| last == pass),
            *pass != Pass::PairLate,
        )
    });
    passes
}

pub fn run(bench: &Bench) -> Result<Value> {
    let mut steps = Vec::new();
    let order = order(bench);
    for (index, pass) in order.iter().enumerate() {
        let setting = toolchain::disabling(&order[index + 1..], |_| true);
        let comparisons = bench.compare(&bench.configuration(), setting.as_slice())?;
        let sizes = size::measure_all(bench, &comparisons)?.into_iter();
        let ratios: BTreeMap<_, _> = sizes
            .map(|one| (one.name, one.text_bytes.ratio()))
            .collect();
        steps.push(Step {
            pass: pass.name(),
            geomean_ratio: report::geomean(ratios.values().copied()),
            ratios,
        });
    }
    let row = |name: &str, ratio: &dyn Fn(&Step) -> f64| {
        let mut row = vec![name.to_owned()];
        let mut so_far = 1.0;
        for step in &steps {
            row.push(report::percent(1.0 + ratio(step) - so_far));
            so_far = ratio(step);
        }
        row.push(report::percent(so_far));
        row
    };
    let programs = bench.programs()?;
    let rows = programs
        .iter()
        .map(|one| row(&one.name, &|step| step.ratios[&one.name]));
    let rows = rows.chain([row("geomean", &|step| step.geomean_ratio)]);
    let names = order.iter().map(|pass| pass.name());
    let header: Vec<_> = ["program"]
        .into_iter()
        .chain(names)
        .chain(["all"])
        .collect();
    report::table(
        "Change in .text as each pass joins those to its left",
        &header,
        rows,
    );
    Ok(json!({ "cumulative": steps }))
}
