//! The configurations for 32-bit Arm: chiefly Thumb-2, with a little Thumb-1 and A32.

use super::{Configuration, Draw, Options};
use crate::platform::Platform;
use dovetail_core::settings::Pass;

const LEVELS: [&str; 9] = [
    "-O1", "-O2", "-O2", "-O3", "-Os", "-Os", "-Os", "-Oz", "-Oz",
];
const OPTIONS: &Options = &[("-mno-unaligned-access", 10), ("-ffixed-r9", 5)];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fpu {
    None,
    Single,
    Double,
    Vectors,
}

/// Each with its weight in the draw.
const CORES: [(&str, Fpu, usize); 12] = [
    ("cortex-m0", Fpu::None, 1),
    ("cortex-m23", Fpu::None, 1),
    ("cortex-m3", Fpu::None, 6),
    ("cortex-m4", Fpu::Single, 10),
    ("cortex-m7", Fpu::Double, 5),
    ("cortex-m33", Fpu::Single, 5),
    ("cortex-m55", Fpu::Vectors, 3),
    ("cortex-m85", Fpu::Vectors, 2),
    ("cortex-r5", Fpu::Double, 2),
    ("cortex-a9", Fpu::Vectors, 1),
    ("cortex-a15", Fpu::Vectors, 2),
    ("cortex-a53", Fpu::Vectors, 2),
];

const FOREIGN_TARGETS: [(&str, &str); 5] = [
    ("ios", "--target=armv7-apple-ios9"),
    ("watchos", "--target=armv7k-apple-watchos4"),
    (
        "windows",
        "--target=thumbv7-pc-windows-msvc -fno-ms-compatibility -fgnuc-version=4.2.1 \
         -mno-incremental-linker-compatible",
    ),
    ("android", "--target=armv7a-linux-androideabi24 -mthumb"),
    ("cmse", "--target=arm-none-eabihf -mcpu=cortex-m33 -mcmse"),
];

pub fn bare_metal(seed: u64, passes: &[Pass]) -> Configuration {
    let mut draw = Draw::new(seed);
    let mut chosen = common(&mut draw, passes);
    let weighted = CORES.iter().flat_map(|core| vec![*core; core.2]);
    let (core, fpu, _) = draw.one_of(&weighted.collect::<Vec<_>>());
    let is_thumb1 = matches!(core, "cortex-m0" | "cortex-m23");
    let is_v8_1 = matches!(core, "cortex-m55" | "cortex-m85");
    let is_microcontroller = core.starts_with("cortex-m");
    let traps_unaligned = is_thumb1 || is_microcontroller && chosen.has("-mno-unaligned-access");
    chosen.platform = match is_v8_1 || traps_unaligned {
        true => Platform::CortexM,
        false => Platform::Arm,
    };
    // Cortex-A9 divides through libgcc, of which there is no big-endian build.
    chosen.big_endian = draw.percent(15) && chosen.platform == Platform::Arm && core != "cortex-a9";
    let abi = match fpu {
        Fpu::None => "soft",
        _ => draw.one_of(&["soft", "softfp", "hard", "hard"]),
    };
    let fpu = if abi == "soft" { Fpu::None } else { fpu };
    let order = if chosen.big_endian { "eb" } else { "" };
    chosen.add_for_machine(&format!("--target=arm{order}-none-eabi -mthumb"));
    for flag in [format!("-mcpu={core}"), format!("-mfloat-abi={abi}")] {
        chosen.add_for_machine(&flag);
        chosen.labels.push(flag);
    }
    let dialect = &mut chosen.dialect;
    dialect.floats = !chosen.big_endian || fpu >= Fpu::Double;
    dialect.vectors = fpu == Fpu::Vectors;
    dialect.long_division = !chosen.big_endian;
    dialect.is_on_board = chosen.platform == Platform::CortexM;
    dialect.is_thumb1 = is_thumb1;
    dialect.atomics = core != "cortex-m0";

    if !is_microcontroller {
        chosen.add_some(&mut draw, &[("-marm", 15), ("-mrestrict-it", 15)]);
    }
    if is_v8_1 {
        chosen.add_some(&mut draw, &[("-mbranch-protection=pac-ret+leaf+bti", 40)]);
    }
    let is_position_independent = draw.percent(14);
    if is_position_independent {
        let model = draw.one_of(&["-fropi", "-frwpi", "-fropi -frwpi"]);
        chosen.add_for_machine(model);
        chosen.labels.push(model.to_owned());
        // Neither the linker's code generator nor clang's C++ has these models.
        return chosen;
    }
    match draw.one_of(&["", "", "", "-mexecute-only", "-mno-movt", "-fPIC"]) {
        "-mexecute-only" if !is_microcontroller => {}
        addressing => chosen.add_labelled(addressing),
    }
    chosen.draw_lto(&mut draw);
    chosen.draw_language(&mut draw, !chosen.big_endian && !is_thumb1);
    chosen
}

/// For programs that need a C library.
pub fn linux(seed: u64, passes: &[Pass]) -> Configuration {
    let mut draw = Draw::new(seed);
    let mut chosen = common(&mut draw, passes);
    chosen.platform = Platform::Arm;
    chosen.add_for_machine("--target=arm-linux-gnueabihf -mthumb");
    let cpu = draw.one_of(&["cortex-a9", "cortex-a15", "cortex-a53"]);
    chosen.add_labelled(&format!("-mcpu={cpu}"));
    chosen.draw_lto(&mut draw);
    chosen
}

/// A configuration for the target whose `turn` it is, of those that are only compiled for.
pub fn foreign(seed: u64, passes: &[Pass], turn: usize) -> Configuration {
    let (name, flags) = FOREIGN_TARGETS[turn % FOREIGN_TARGETS.len()];
    let mut chosen = common(&mut Draw::new(seed), passes);
    chosen.add_for_machine(flags);
    chosen.labels.push(format!("target {name}"));
    chosen.dialect.floats = true;
    chosen
}

fn common(draw: &mut Draw, passes: &[Pass]) -> Configuration {
    let mut at_work = passes.to_vec();
    at_work.retain(|pass| !matches!(pass, Pass::PairEarly | Pass::SlotOrder));
    let mut chosen = Configuration::common(draw, &LEVELS, passes, &at_work);
    chosen.add_some(draw, OPTIONS);
    chosen.dialect.is_32_bit_arm = true;
    chosen
}
