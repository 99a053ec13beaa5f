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

const BRANCH_PROTECTION: [&str; 10] = [
    "standard",
    "standard",
    "bti",
    "gcs",
    "pac-ret",
    "pac-ret+leaf",
    "pac-ret+b-key+bti",
    "pac-ret+pc",
    "pac-ret+leaf+pc",
    "pac-ret+leaf+b-key+pc+bti",
];

const FOREIGN_TARGETS: [(&str, Platform, &str); 9] = [
    (
        "mach-o",
        Platform::Apple("arm64"),
        "--target=arm64-apple-macos14",
    ),
    // lld cannot link it.
    ("arm64e", Platform::None, "--target=arm64e-apple-ios17"),
    (
        "windows",
        Platform::Windows,
        "--target=aarch64-pc-windows-msvc -fno-ms-compatibility -fgnuc-version=4.2.1 \
         -mno-incremental-linker-compatible",
    ),
    (
        "android-mte",
        Platform::AArch64,
        "--target=aarch64-linux-android34 -march=armv8.5-a+memtag",
    ),
    // Clang lays out its types with 64-bit pointers, and LLVM with 32.
    ("ilp32", Platform::None, "--target=aarch64-linux-gnu_ilp32"),
    (
        "arm64_32",
        Platform::Apple("arm64_32"),
        "--target=arm64_32-apple-watchos10",
    ),
    (
        "sve",
        Platform::AArch64,
        "--target=aarch64-linux-gnu -march=armv9-a -msve-vector-bits=256",
    ),
    (
        "sme",
        Platform::AArch64,
        "--target=aarch64-linux-gnu -march=armv9-a+sme",
    ),
    (
        "kernel",
        Platform::AArch64,
        "--target=aarch64-linux-gnu -mgeneral-regs-only -mstrict-align -ffixed-x18",
    ),
];

/// A configuration for Linux or a bare board. Big-endian has no C library here, and no unwinder.
pub fn native(seed: u64, passes: &[Pass], needs_libc: bool) -> Configuration {
    let mut draw = Draw::new(seed);
    let mut chosen = common(&mut draw, passes);
    protect_branches(&mut chosen, &mut draw);
    if draw.percent(14) && !needs_libc {
        return on_board(chosen, &mut draw);
    }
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
    if draw.percent(10) && !needs_libc {
        chosen.add_for_machine("-march=armv8.5-a+memtag");
        chosen.labels.push("memory tags".to_owned());
        chosen.dialect.tags = true;
    } else if draw.percent(15) {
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
        // libgcc's unwinder is older than the tables that `+pc` needs.
        let signs_pc = chosen.flags.iter().any(|flag| flag.contains("+pc"));
        chosen.draw_language(&mut draw, !chosen.big_endian && !signs_pc);
    }
    chosen
}

/// Only there can alignment be checked, and the FPU be off.
fn on_board(mut chosen: Configuration, draw: &mut Draw) -> Configuration {
    chosen.platform = Platform::Virt;
    chosen.dialect.is_on_board = true;
    chosen.add_for_machine("--target=aarch64-none-elf");
    let (checks_alignment, gates_fpu) = draw.one_of(&[(true, false), (false, true), (true, true)]);
    if checks_alignment {
        chosen.add_for_machine("-mstrict-align");
        chosen.labels.push("board, alignment checked".to_owned());
    } else {
        chosen.add_for_machine("-munaligned-access");
    }
    if gates_fpu {
        chosen.add_for_machine("-mno-implicit-float");
        chosen.labels.push("board, FPU off".to_owned());
        // Stock's GlobalISel uses vector registers all the same, and so would the runtime's `va_start`.
        chosen.llvm_options.clear();
        chosen.machine_flags.push("-mgeneral-regs-only".to_owned());
        let dialect = &mut chosen.dialect;
        (dialect.gated_fpu, dialect.floats, dialect.vectors) = (true, false, false);
    }
    chosen.draw_language(draw, false);
    chosen
}

fn protect_branches(chosen: &mut Configuration, draw: &mut Draw) {
    if draw.percent(35) {
        let form = draw.one_of(&BRANCH_PROTECTION);
        chosen.add_labelled(&format!("-mbranch-protection={form}"));
    }
}

/// A configuration for the target whose `turn` it is, of those that are not plain Linux.
pub fn foreign(seed: u64, passes: &[Pass], turn: usize) -> Configuration {
    let (name, platform, flags) = FOREIGN_TARGETS[turn % FOREIGN_TARGETS.len()];
    let mut draw = Draw::new(seed);
    let mut chosen = common(&mut draw, passes);
    // Apple's and Microsoft's targets sign return addresses in their own ways.
    if flags.contains("linux") {
        protect_branches(&mut chosen, &mut draw);
    }
    // Stock's GlobalISel fails the verifier where pointers have 32 bits.
    if name.ends_with("32") {
        chosen.llvm_options.clear();
    }
    chosen.platform = platform;
    chosen.add_for_machine(flags);
    match name {
        "android-mte" => {
            chosen.add("-fsanitize=memtag-stack");
            chosen.dialect.tags = true;
        }
        "sme" => chosen.add("-DTEST_ATTRIBUTES=__arm_locally_streaming"),
        "windows" if draw.percent(75) => {
            let dialect = &mut chosen.dialect;
            (dialect.cplusplus, dialect.exceptions, dialect.funclets) = (true, true, true);
        }
        _ => {}
    }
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
