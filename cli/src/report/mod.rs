//! Measures two builds of the same code and says how they differ.

mod binary;
mod comparison;
mod counts;
mod density;
mod disassembly;
mod gate;
mod inputs;
mod left_out;
mod names;
mod selection;
mod side_by_side;
mod text;

pub use binary::Isa;
pub use comparison::Comparison;
pub use density::Density;
pub use disassembly::find_objdump;
pub use inputs::code_files;
pub use left_out::{LeftOut, Reason};

use crate::scratch::Scratch;
use crate::terminal;
use anyhow::Result;
use clap::ValueHint;
use inputs::Category;
use std::path::PathBuf;
use std::process::ExitCode;

/// How a comparison is shown and judged.
#[derive(clap::Args)]
pub struct Presentation {
    /// Show the assembly of the listed functions side by side
    #[arg(long)]
    diff: bool,

    /// Print JSON, with every function that changed
    #[arg(long)]
    json: bool,

    /// List the N functions that changed most [default: 10]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Show dense regions, counted by this core's rule
    #[arg(long, value_parser = Density::of_cpu)]
    pub cpu: Option<Density>,

    /// Exit with status 3 if the code grows by more than N bytes, or N%. N may be negative
    #[arg(long, value_name = "N[%]", value_parser = gate::Limit::parse, allow_hyphen_values = true)]
    max_growth: Option<gate::Limit>,
}

impl Presentation {
    pub fn show(&self, mut comparison: Comparison, dilutes: bool) -> Result<ExitCode> {
        if !self.json {
            text::simplify(&mut comparison, dilutes || self.cpu.is_some());
        }
        let top = self.top.unwrap_or(if self.json { usize::MAX } else { 10 });
        comparison.functions.truncate(top);
        if self.diff {
            add_assembly(&mut comparison)?;
        }
        let printed = crate::print(match self.json {
            true => serde_json::to_string_pretty(&comparison)? + "\n",
            false => text::render(&comparison, top),
        });
        match self
            .max_growth
            .and_then(|limit| limit.complaint(&comparison))
        {
            Some(complaint) => {
                terminal::say("error", &complaint);
                Ok(gate::EXIT_STATUS.into())
            }
            None => printed.map(|()| ExitCode::SUCCESS),
        }
    }
}

fn add_assembly(comparison: &mut Comparison) -> Result<()> {
    let scratch = Scratch::new()?;
    for function in &mut comparison.functions {
        if function.places.iter().any(Option::is_some) {
            let [old, new] = function.places.each_ref().map(|place| match place {
                Some(place) => disassembly::lines(place, &scratch),
                None => Ok(Vec::new()),
            });
            function.assembly = Some(comparison::Assembly {
                old: old?,
                new: new?,
            });
        }
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct Arguments {
    /// An object, archive, executable, shared library or build folder made without Dovetail
    #[arg(value_hint = ValueHint::AnyPath)]
    old: PathBuf,

    /// The same, made with Dovetail
    #[arg(value_hint = ValueHint::AnyPath)]
    new: PathBuf,

    /// Count this kind of file in the folders [default: the kind that holds the code once]
    #[arg(long, value_enum, value_name = "KIND")]
    count: Option<Category>,

    #[command(flatten)]
    presentation: Presentation,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let density = arguments.presentation.cpu.clone().unwrap_or_default();
    let paths = [&*arguments.old, &arguments.new];
    let comparison = Comparison::of_paths(paths, density, arguments.count)?;
    arguments.presentation.show(comparison, false)
}
