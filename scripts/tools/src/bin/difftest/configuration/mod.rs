//! How a seed's program is built: target, level, CPU, code-generation options and passes.

pub mod aarch64;
pub mod thumb;

use crate::generator::Dialect;
use crate::platform::Platform;
use dovetail_core::settings::Pass;
use dovetail_tools::toolchain;
use fastrand::Rng;

/// Each is used with this chance in a hundred.
type Options = [(&'static str, u32)];

const COMMON_OPTIONS: &Options = &[
    ("-g", 20),
    ("-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer", 25),
    ("-fstack-protector-strong", 20),
    ("-fno-strict-aliasing", 10),
];

#[derive(Default)]
pub struct Configuration {
    /// For clang, at every step.
    pub flags: Vec<String>,
    /// Those of `flags` that the runtime is built with too.
    pub machine_flags: Vec<String>,
    /// For LLVM's code generator, which under LTO is in the linker.
    pub llvm_options: Vec<String>,
    pub settings: Vec<String>,
    pub lto: Option<&'static str>,
    pub platform: Platform,
    pub big_endian: bool,
    pub dialect: Dialect,
    /// What the report counts the program under, beside what the fields above show.
    pub labels: Vec<String>,
}

impl Configuration {
    fn common(draw: &mut Draw, levels: &[&str], passes: &[Pass], alone: &[Pass]) -> Configuration {
        let mut chosen = Configuration::default();
        chosen.add_labelled(draw.one_of(levels));
        // Fused multiply-adds would round differently at -O0.
        chosen.add("-w -fomit-frame-pointer -ffp-contract=off");
        chosen.add_some(draw, COMMON_OPTIONS);
        let (is_alone, pass) = (draw.percent(16), draw.one_of(alone));
        if is_alone {
            let setting = toolchain::disabling(passes, |other| other != pass);
            chosen.settings.extend(setting);
        }
        chosen
    }

    fn add(&mut self, flags: &str) {
        self.flags.extend(words(flags));
    }

    fn add_labelled(&mut self, flags: &str) {
        self.add(flags);
        self.labels.extend(words(flags).next());
    }

    fn add_some(&mut self, draw: &mut Draw, options: &Options) {
        for (flags, chance) in options {
            if draw.percent(*chance) {
                self.add_labelled(flags);
            }
        }
    }

    fn add_for_machine(&mut self, flags: &str) {
        self.add(flags);
        self.machine_flags.extend(words(flags));
    }

    fn draw_lto(&mut self, draw: &mut Draw) {
        self.lto = draw.percent(12).then(|| draw.one_of(&["full", "thin"]));
    }

    fn draw_language(&mut self, draw: &mut Draw, can_unwind: bool) {
        self.dialect.cplusplus = draw.percent(25);
        self.dialect.exceptions = self.dialect.cplusplus && can_unwind;
        if self.dialect.cplusplus && !can_unwind {
            self.add("-fno-exceptions");
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|present| present == flag)
    }

    /// What the report counts programs under.
    pub fn traits(&self) -> Vec<String> {
        let mut traits = self.labels.clone();
        traits.extend(self.llvm_options.first().cloned());
        traits.extend(self.settings.iter().cloned());
        traits.extend(self.lto.map(|kind| format!("-flto={kind}")));
        traits.extend(self.big_endian.then(|| "big-endian".to_owned()));
        traits.extend(self.dialect.cplusplus.then(|| "C++".to_owned()));
        traits.extend(self.dialect.exceptions.then(|| "exceptions".to_owned()));
        traits
    }
}

fn words(flags: &str) -> impl Iterator<Item = String> {
    flags.split_whitespace().map(String::from)
}

struct Draw(Rng);

impl Draw {
    /// The generator has the seed itself, and the two streams must be unrelated.
    fn new(seed: u64) -> Draw {
        Draw(Rng::with_seed(!seed))
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.0.u32(..100) < chance
    }

    /// Takes as much of the stream whatever the number of choices.
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.u32(..) as usize % choices.len()]
    }
}
