//! How each machine pass's own time grows with the size of one function.

use crate::shapes::{self, SHAPES};
use crate::{Bench, timing};
use anyhow::{Result, ensure};
use dovetail_tools::compile::FROM_BITCODE;
use dovetail_tools::rewrites::Rewrites;
use dovetail_tools::{elf, parallel, process, report};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroU32;

const SIZES: [usize; 2] = [1_000, 10_000];

#[derive(clap::Args)]
pub struct Arguments {
    /// Time each case this often, and keep the least
    #[arg(long, default_value = "3")]
    rounds: NonZeroU32,
    /// Only the shapes whose name holds this, such as `ranges`
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
}

#[derive(Serialize)]
struct Timed {
    shape: &'static str,
    size: usize,
    /// Of the code that stock LLVM makes, which need not grow as the input does.
    text_bytes: u64,
    pass_seconds: BTreeMap<String, f64>,
    rewrites: Rewrites,
}

pub fn run(bench: &Bench, arguments: &Arguments) -> Result<Value> {
    let cases: Vec<_> = SHAPES
        .into_iter()
        .filter(|(name, _)| name.contains(&arguments.only))
        .flat_map(|shape| SIZES.map(|size| (shape, size)))
        .collect();
    let names = SHAPES.map(|(name, _)| name).join(", ");
    ensure!(
        !cases.is_empty(),
        "'{}' is in no shape's name: {names}",
        arguments.only
    );
    let (configuration, is_firmware) = (bench.configuration(), bench.options.firmware);
    let results = parallel::map("timing", &cases, |&((name, shape), size)| {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("function.ll");
        fs::write(
            &file,
            shapes::module(&shape(size), &configuration.level, is_firmware),
        )?;
        let clang = || {
            let mut clang = bench.toolchain.tool("clang");
            clang.args(configuration.flags()).args(FROM_BITCODE);
            // Dilution needs a CPU whose fetch rules it knows.
            clang.args(configuration.cpu().is_none().then_some("-mcpu=cortex-a72"));
            // LLVM's outliner takes quadratic time on code that is so regular.
            clang.arg("-mno-outline").arg(&file);
            clang
        };
        let object = file.with_extension("o");
        process::stdout(clang().arg("-o").arg(&object))?;
        let mut timed = Timed {
            shape: name,
            size,
            text_bytes: elf::read(&object)?.text,
            pass_seconds: BTreeMap::new(),
            rewrites: Rewrites::default(),
        };
        let mut settings = vec!["-dovetail-stats".to_owned()];
        settings.extend((!is_firmware).then(|| "-dovetail-enable=dilute".to_owned()));
        settings.extend(bench.options.settings.iter().cloned());
        for round in 0..arguments.rounds.get() {
            let times = timing::pass_times(clang().args(bench.toolchain.plugin_flags(&settings)))?;
            for (pass, seconds) in times.passes {
                let least = timed.pass_seconds.entry(pass).or_insert(seconds);
                *least = least.min(seconds);
            }
            if round == 0 {
                timed.rewrites.add_log(&times.log);
            }
        }
        Ok(timed)
    })?;

    let mut rows = Vec::new();
    for [small, large] in results.as_chunks().0 {
        for (pass, before) in &small.pass_seconds {
            let after = large.pass_seconds[pass];
            let rewrites = large
                .rewrites
                .0
                .get(pass)
                .map_or(0, |kinds| kinds.values().sum());
            rows.push(vec![
                format!("{}: {pass}", small.shape),
                format!("{:.2}", before * 1e3),
                format!("{:.2}", after * 1e3),
                format!("{:.1}x", after / before),
                format!("{:.1}x", large.text_bytes as f64 / small.text_bytes as f64),
                rewrites.to_string(),
            ]);
        }
    }
    let [small, large] = SIZES.map(|size| format!("ms at {size}"));
    let header = [
        "more of",
        &small,
        &large,
        "growth",
        "of the code",
        "rewrites",
    ];
    report::table("Each pass's CPU time; linear growth is 10x", &header, rows);
    Ok(json!(results))
}
