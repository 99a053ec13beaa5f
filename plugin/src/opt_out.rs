//! `annotate("dovetail-disable")` and `annotate("dovetail-disable=PASSES")` on a function.
//!
//! The first reading, at the start of the pipeline, is recorded in a function attribute. Unlike the
//! annotation, that follows the function into its clones and into any partition of an LTO link.

use crate::ffi::ir::IrFunction;
use dovetail_core::settings::{PREFIX, Pass};

/// Both the annotation's keyword and the attribute's name.
const DISABLE: &str = "dovetail-disable";

/// Bitcode from the first release says "every pass" by naming these, which were all it had.
const FIRST_PASSES: [Pass; 5] = [
    Pass::PairEarly,
    Pass::SlotOrder,
    Pass::PairLate,
    Pass::Dilute,
    Pass::PadMemcpy,
];

fn with_later_passes(named: Vec<Pass>) -> Vec<Pass> {
    match FIRST_PASSES.iter().all(|pass| named.contains(pass)) {
        true => Pass::ALL.to_vec(),
        false => named,
    }
}

pub fn disabled_passes(function: IrFunction) -> Vec<Pass> {
    let read = match function.string_attribute(DISABLE) {
        Some(recorded) => match Pass::parse_list(&recorded) {
            Ok(passes) => return with_later_passes(passes),
            Err(problem) => Err(format!("attribute \"{DISABLE}\": {problem}")),
        },
        None => from_annotations(&function.annotations()).map(with_later_passes),
    };
    // Recording a faulty list as "every pass" keeps the next pass from repeating the error.
    let passes = read.unwrap_or_else(|problem| {
        function.error(&format!("in '{}': {problem}", function.name()));
        Pass::ALL.to_vec()
    });
    if !passes.is_empty() {
        let names: Vec<_> = passes.iter().map(|pass| pass.name()).collect();
        function.set_string_attribute(DISABLE, &names.join(","));
    }
    passes
}

fn from_annotations(annotations: &[String]) -> Result<Vec<Pass>, String> {
    let mut named = Vec::new();
    for annotation in annotations {
        let parsed = match annotation.trim().strip_prefix(DISABLE).map(str::trim_start) {
            Some("") => Ok(Pass::ALL.to_vec()),
            Some(rest) if rest.starts_with('=') => Pass::parse_list(&rest[1..]),
            _ if annotation.trim().starts_with(PREFIX) => Err(format!(
                "no such annotation; there are \"{DISABLE}\" and \"{DISABLE}=PASSES\""
            )),
            _ => continue,
        };
        named.extend(parsed.map_err(|problem| format!("annotate(\"{annotation}\"): {problem}"))?);
    }
    let in_order = Pass::ALL.into_iter().filter(|pass| named.contains(pass));
    Ok(in_order.collect())
}
