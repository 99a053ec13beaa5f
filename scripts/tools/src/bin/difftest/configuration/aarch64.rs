//! The configurations for AArch64.

use super::{Configuration, Draw, Options};
use crate::platform::Platform;
use dovetail_core::settings::Pass;
use dovetail_tools::toolchain::{self, AARCH64};

const LEVELS: [&str; 7] = ["-O1", "-O2", "-O2", "-O2", "-O3", "-Os", "-Oz"];
const DILUTED_CPUS: [&str; 2] = ["cortex-a72", "neoverse-v2"];
const CPUS: [&str; 8] = [
    "cortex-a53",
    "cortex-a55",
    "cortex-a72",
    "neoverse-n1",
    "neoverse-v2",
    "apple-m1",
    "ampere1",
    "exynos-m3",
];
const OPTIONS: &Options = &[
    ("-fno-asynchronous-unwind-tables", 10),
    ("-mstrict-align", 3),
];

const FOREIGN_TARGETS: [(&str, &str); 9] = [
    ("mach-o", "--target=arm64-apple-macos14"),
    ("arm64e", "--target=arm64e-apple-ios17"),
    (
        "windows",
        "--target=aarch64-pc-windows-msvc -fno-ms-compatibility -fgnuc-version=4.2.1 \
         -mno-incremental-linker-compatible",
    ),
    (
        "android-mte",
        "--target=aarch64-linux-android34 -march=armv8.5-a+memtag -fsanitize=memtag-stack",
    ),
    ("ilp32", "--target=aarch64-linux-gnu_ilp32"),
    ("arm64_32", "--target=arm64_32-apple-watchos10"),
    (
        "sve",
        "--target=aarch64-linux-gnu -march=armv9-a -msve-vector-bits=256",
    ),
    (
        "sme",
        "--target=aarch64-linux-gnu -march=armv9-a+sme -DTEST_ATTRIBUTES=__arm_locally_streaming",
    ),
    (
        "kernel",
        "--target=aarch64-linux-gnu -mgeneral-regs-only -mstrict-align -ffixed-x18",
    ),
];

/// A configuration for Linux. Big-endian has no C library here, and no unwinder.
pub fn linux(seed: u64, passes: &[Pass], needs_libc: bool) -> Configuration {
    let mut draw = Draw::new(seed);
    let mut chosen = common(&mut draw, passes);
    chosen.platform = Platform::AArch64;
    chosen.big_endian = draw.percent(15) && !needs_libc;
    if chosen.big_endian {
        // Stock's GlobalISel crashes on big-endian.
        chosen.llvm_options.clear();
        chosen.add_for_machine("--target=aarch64_be-linux-gnu");
    } else {
        chosen.add_for_machine(AARCH64);
    }
    chosen.add_labelled(draw.one_of(&["-fno-pic", "-fPIE", "-fPIC"]));
    chosen.add_some(&mut draw, &[("-mbranch-protection=standard", 20)]);
    if draw.percent(15) {
        chosen.add_labelled(&format!("-mcpu={}", draw.one_of(&DILUTED_CPUS)));
        if draw.percent(30) {
            chosen.settings = Vec::from_iter(toolchain::disabling(passes, |_| true));
        }
        enable_dilution(&mut chosen, &mut draw);
    } else if draw.percent(50) {
        chosen.add_labelled(&format!("-mcpu={}", draw.one_of(&CPUS)));
    }
    chosen.draw_lto(&mut draw);
    if !needs_libc {
        chosen.draw_language(&mut draw, !chosen.big_endian);
    }
    chosen
}

/// A configuration for the target whose `turn` it is, of those that are not plain Linux.
pub fn foreign(seed: u64, passes: &[Pass], turn: usize) -> Configuration {
    let (name, flags) = FOREIGN_TARGETS[turn % FOREIGN_TARGETS.len()];
    let mut draw = Draw::new(seed);
    let mut chosen = common(&mut draw, passes);
    // Apple's and Microsoft's targets sign return addresses in their own ways.
    if flags.contains("linux") {
        chosen.add_some(&mut draw, &[("-mbranch-protection=standard", 20)]);
    }
    // Stock's GlobalISel fails the verifier where pointers have 32 bits.
    if name.ends_with("32") {
        chosen.llvm_options.clear();
    }
    chosen.add_for_machine(flags);
    chosen.labels.push(format!("target {name}"));
    chosen.dialect.floats = !chosen.has("-mgeneral-regs-only");
    chosen.dialect.vectors = chosen.dialect.floats;
    if draw.percent(20) {
        chosen.add(&format!("-mtune={}", draw.one_of(&DILUTED_CPUS)));
        enable_dilution(&mut chosen, &mut draw);
    }
    chosen
}

fn common(draw: &mut Draw, passes: &[Pass]) -> Configuration {
    let mut chosen = Configuration::common(draw, &LEVELS, passes, passes);
    // There is no libgcc to call.
    chosen.add("-mno-outline-atomics");
    chosen.add_some(draw, OPTIONS);
    (chosen.dialect.floats, chosen.dialect.vectors) = (true, true);
    chosen.dialect.long_division = true;
    chosen.dialect.atomics = true;
    if draw.percent(12) {
        chosen.llvm_options = super::words("-global-isel -global-isel-abort=0").collect();
    }
    chosen
}

/// Generated code is seldom dense by a real CPU's rule, so most programs get the harshest.
fn enable_dilution(chosen: &mut Configuration, draw: &mut Draw) {
    chosen.settings.push("-dovetail-enable=dilute".to_owned());
    if draw.percent(75) {
        let window = draw.one_of(&["window=aligned", "window=sliding"]);
        let harshest = ["granularity=4", "max-branches=1", window];
        let settings = harshest.map(|setting| format!("-dovetail-dilute-{setting}"));
        chosen.settings.extend(settings);
    }
}
