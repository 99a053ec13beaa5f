//! What clang costs with the plugin, on real sources and as a user runs it: not strict.

use crate::Bench;
use crate::timing::{self, Cost, Counter, PassTimes};
use anyhow::{Result, ensure};
use dovetail_tools::compile;
use dovetail_tools::corpus::{self, Program, Suite};
use dovetail_tools::report::{self, Change};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::num::{NonZeroU32, NonZeroUsize};

const WORST_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Time each file this often, and keep the least
    #[arg(long, default_value = "3")]
    rounds: NonZeroU32,
    /// Take only so many files of each program, evenly spread from its smallest to its largest
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Leave out the source files that are larger than this
    #[arg(long, value_name = "KILOBYTES")]
    largest: Option<u64>,
    /// Only the files whose path holds one of these (comma-separated)
    #[arg(long, value_name = "TEXTS", value_delimiter = ',')]
    files: Vec<String>,
    /// What counts clang's instructions
    #[arg(long, value_enum, default_value_t = Counter::Cachegrind)]
    counter: Counter,
}

#[derive(Clone, Default, Serialize)]
struct Measured {
    name: String,
    /// That clang executes, from its start to its end.
    instructions: Change,
    cpu_microseconds: Change,
    /// Of the hungriest file.
    peak_kilobytes: Change,
    /// These two are from one further run, with LLVM's timers on.
    pass_seconds: BTreeMap<String, f64>,
    compiler_seconds: f64,
}

impl Measured {
    fn sum<'a>(name: &str, parts: impl IntoIterator<Item = &'a Measured>) -> Measured {
        let mut sum = Measured {
            name: name.to_owned(),
            ..Measured::default()
        };
        for part in parts {
            sum.instructions += part.instructions;
            sum.cpu_microseconds += part.cpu_microseconds;
            let peak = &mut sum.peak_kilobytes;
            peak.stock = peak.stock.max(part.peak_kilobytes.stock);
            peak.dovetail = peak.dovetail.max(part.peak_kilobytes.dovetail);
            sum.compiler_seconds += part.compiler_seconds;
            for (pass, seconds) in &part.pass_seconds {
                *sum.pass_seconds.entry(pass.clone()).or_default() += seconds;
            }
        }
        sum
    }

    fn share(&self, seconds: f64) -> String {
        format!("{:.2}%", 100.0 * seconds / self.compiler_seconds)
    }

    fn row(&self) -> Vec<String> {
        let counted = |cell: String| {
            if self.instructions.stock == 0 {
                String::new()
            } else {
                cell
            }
        };
        vec![
            self.name.clone(),
            counted((self.instructions.stock / 1_000_000).to_string()),
            counted(format!("{:.4}x", self.instructions.ratio())),
            format!("{:.2}", self.cpu_microseconds.stock as f64 / 1e6),
            format!("{:.3}x", self.cpu_microseconds.ratio()),
            (self.peak_kilobytes.stock / 1024).to_string(),
            format!("{:.3}x", self.peak_kilobytes.ratio()),
            self.share(self.pass_seconds.values().sum()),
        ]
    }
}

const HEADER: [&str; 8] = [
    "",
    "stock M instructions",
    "Dovetail",
    "stock CPU s",
    "Dovetail",
    "stock peak MiB",
    "Dovetail",
    "in its passes",
];

pub fn run(bench: &Bench, arguments: &Arguments) -> Result<Value> {
    let programs = chosen_programs(bench, arguments)?;
    let files = compile::map_files("measuring", &programs, |program, file| {
        measure(bench, program, file, arguments)
    })?;
    let sum = |(program, files): (&Program, &Vec<Measured>)| Measured::sum(&program.name, files);
    let results: Vec<_> = programs.iter().zip(&files).map(sum).collect();
    let all = Measured::sum("all", &results);
    let mut files = files.concat();
    let title = format!(
        "Building {} files with {}; times and memory are the least of {} runs",
        files.len(),
        bench.configuration().flags().join(" "),
        arguments.rounds
    );
    let rows = results.iter().chain([&all]).map(Measured::row);
    report::table(&title, &HEADER, rows);
    if arguments.counter != Counter::None {
        files.sort_by(|a, b| b.instructions.ratio().total_cmp(&a.instructions.ratio()));
        let rows = files.iter().take(WORST_SHOWN).map(Measured::row);
        report::table("The files whose instructions grow most", &HEADER, rows);
    }
    let row = |(pass, seconds): (&String, &f64)| {
        vec![pass.clone(), format!("{seconds:.3}"), all.share(*seconds)]
    };
    let header = ["pass", "CPU s", "of clang's time"];
    report::table(
        "Time in each pass",
        &header,
        all.pass_seconds.iter().map(row),
    );
    Ok(json!({ "programs": results, "files": files, "all": all }))
}

fn chosen_programs(bench: &Bench, arguments: &Arguments) -> Result<Vec<Program>> {
    // There is no C++ library for the firmware's target.
    let suites: &[_] = match bench.options.firmware {
        true => &[Suite::Firmware, Suite::Geometry],
        false => &[Suite::Corpus, Suite::Geometry, Suite::Shipped],
    };
    let mut programs = corpus::fetch_from(suites, &bench.options.programs)?;
    for program in &mut programs {
        let mut sized = Vec::new();
        for file in program.files.drain(..) {
            let bytes = fs::metadata(program.root.join(&file))?.len();
            let texts = &arguments.files;
            let is_named = texts.is_empty() || texts.iter().any(|text| file.contains(text));
            if is_named && arguments.largest.is_none_or(|most| bytes <= most * 1000) {
                sized.push((bytes, file));
            }
        }
        sized.sort();
        let count = arguments
            .sample
            .map_or(usize::MAX, usize::from)
            .min(sized.len());
        let middle_of_part =
            |part: usize| sized[(2 * part + 1) * sized.len() / (2 * count)].1.clone();
        program.files = (0..count).map(middle_of_part).collect();
    }
    programs.retain(|program| !program.files.is_empty());
    ensure!(!programs.is_empty(), "no C or C++ file is left to measure");
    Ok(programs)
}

fn measure(
    bench: &Bench,
    program: &Program,
    file: &str,
    arguments: &Arguments,
) -> Result<Measured> {
    let toolchain = &bench.toolchain;
    let sides = [Vec::new(), toolchain.plugin_flags(&bench.options.settings)];
    let clang = |side: usize| {
        let mut clang = toolchain.tool("clang");
        clang.current_dir(&program.root).args(&program.flags);
        clang.args(bench.configuration().flags());
        clang.args(&sides[side]).args(["-c", file]);
        clang
    };
    let mut least = [Cost {
        microseconds: u64::MAX,
        peak_kilobytes: u64::MAX,
    }; 2];
    for round in 0..arguments.rounds.get() as usize {
        // Whichever goes second finds the caches warm, so they take turns.
        let first = (round + file.len()) % 2;
        for side in [first, 1 - first] {
            let (cost, least) = (timing::cost(&mut clang(side))?, &mut least[side]);
            least.microseconds = least.microseconds.min(cost.microseconds);
            least.peak_kilobytes = least.peak_kilobytes.min(cost.peak_kilobytes);
        }
    }
    let count = |side| timing::instructions(toolchain, arguments.counter, &clang(side));
    let PassTimes {
        passes, compiler, ..
    } = timing::pass_times(&mut clang(1))?;
    Ok(Measured {
        name: format!("{} {file}", program.name),
        instructions: Change::new(count(0)?, count(1)?),
        cpu_microseconds: Change::new(least[0].microseconds, least[1].microseconds),
        peak_kilobytes: Change::new(least[0].peak_kilobytes, least[1].peak_kilobytes),
        pass_seconds: passes,
        compiler_seconds: compiler,
    })
}
