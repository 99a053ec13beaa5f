//! The LLVMs to test on: the reference, and each prefix in `DOVETAIL_LLVM_PREFIX`.

use crate::tools::output_of;
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const REFERENCE: u32 = 22;

#[derive(Clone)]
pub struct Llvm {
    pub major: u32,
    pub bin: PathBuf,
    /// FileCheck and `not` come from here, for not every LLVM is packaged with them.
    pub reference_bin: PathBuf,
    /// The `bin` of every LLVM under test.
    pub all_bins: Vec<PathBuf>,
}

fn locate(config: &Path) -> Result<(u32, PathBuf), String> {
    let ask = |question| output_of(Command::new(config).arg(question));
    let version = ask("--version")?;
    let major = version.split('.').next().and_then(|text| text.parse().ok());
    let major = major.ok_or(format!("{} gave the version {version}", config.display()))?;
    Ok((major, ask("--bindir")?.into()))
}

impl Llvm {
    pub fn under_test() -> Result<Vec<Llvm>, String> {
        let mut found = BTreeMap::new();
        let prefixes = env::var_os("DOVETAIL_LLVM_PREFIX").unwrap_or_default();
        for prefix in env::split_paths(&prefixes).filter(|path| path != Path::new("")) {
            let (major, bin) = locate(&prefix.join("bin/llvm-config"))?;
            found.entry(major).or_insert(bin);
        }
        for name in [&format!("llvm-config-{REFERENCE}"), "llvm-config"] {
            if let Ok((REFERENCE, bin)) = locate(Path::new(name)) {
                found.entry(REFERENCE).or_insert(bin);
            }
        }
        let reference_bin = found.get(&REFERENCE).cloned();
        let reference_bin = reference_bin.ok_or(format!(
            "the tests need LLVM {REFERENCE}: run scripts/setup"
        ))?;
        let all_bins: Vec<_> = found.values().cloned().collect();
        let complete = |(major, bin)| Llvm {
            major,
            bin,
            reference_bin: reference_bin.clone(),
            all_bins: all_bins.clone(),
        };
        Ok(found.into_iter().map(complete).collect())
    }
}
