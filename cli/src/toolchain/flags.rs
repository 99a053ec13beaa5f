//! The flags that put Dovetail into one call of a compiler.

use super::{Compiler, Invocation, Kind, Linker, Step, gcc_hook, joined};
use crate::ev6::Policy;
use crate::library;
use crate::settings::PluginSettings;
use anyhow::{Result, bail, ensure};
use std::ffi::{OsStr, OsString};

/// What the user asks of Dovetail, whatever the compiler.
#[derive(Clone, Default, clap::Args)]
pub struct Request {
    /// How loops are padded for an Alpha GCC [default: splits]
    #[arg(long, value_enum, value_name = "POLICY", require_equals = true)]
    pub ev6_policy: Option<Policy>,

    #[command(flatten)]
    pub settings: PluginSettings,
}

/// Before this version, clang reads `-mllvm` before it loads `-fpass-plugin`.
const FIRST_TO_LOAD_EARLY: u32 = 22;

#[derive(Default)]
pub struct Addition {
    /// They go before the user's arguments, which may hold `--` or end in half an option.
    pub flags: Vec<OsString>,
    pub warning: Option<String>,
}

impl Request {
    /// The settings for the plugin in `program`, those of the environment included.
    pub fn for_llvm(&self, program: &OsString) -> Result<PluginSettings> {
        ensure!(
            self.ev6_policy.is_none(),
            "--ev6-policy is for an Alpha GCC, which '{}' is not",
            program.display()
        );
        self.settings.after_environment()
    }

    pub fn addition(&self, compiler: &Compiler, invocation: &Invocation) -> Result<Addition> {
        let name = compiler.program.display();
        match compiler.kind {
            Kind::Clang { llvm } => {
                let settings = self.for_llvm(&compiler.program)?;
                for_clang(compiler, llvm, invocation, &settings)
            }
            Kind::AlphaGcc => {
                if let Some(setting) = self.settings.llvm_options().first() {
                    bail!("{setting} is for clang, but '{name}' is a GCC for Alpha");
                }
                let mut addition = Addition::default();
                if invocation.compiles() || invocation.step() == Step::Link {
                    let hooks = gcc_hook::install(self.ev6_policy.unwrap_or_default())?;
                    addition.flags.push(joined("-B", &hooks.join("")));
                }
                Ok(addition)
            }
        }
    }
}

/// Whether this option of clang or lld names Dovetail's library.
pub fn loads_dovetail(option: &str) -> bool {
    (option.contains("plugin=") || option.contains("-load")) && option.contains("libdovetail")
}

fn for_clang(
    clang: &Compiler,
    llvm: u32,
    invocation: &Invocation,
    settings: &PluginSettings,
) -> Result<Addition> {
    // A second copy would register every option again, which LLVM answers by aborting.
    if let Some(option) = invocation.options().find(|option| loads_dovetail(option)) {
        bail!("the command already loads Dovetail: remove {option}");
    }
    let (mut flags, mut warning) = (Vec::new(), None);
    if invocation.compiles() {
        flags = for_compiling(llvm, settings)?;
        warning = embeds_bitcode(invocation).then(|| {
            "under -fembed-bitcode clang makes the code in a second step, which loads no plugin. \
             Use -Xclang -fembed-bitcode=all, which embeds the bitcode before it is optimised"
                .to_owned()
        });
    }
    if invocation.step() == Step::Link {
        // Not only under -flto: lld optimises whatever bitcode it is given.
        match for_linker(&Linker::find(clang, invocation)?, llvm, settings) {
            Ok(for_lld) => flags.extend(for_lld),
            Err(why) if invocation.asks_for_lto() => {
                warning = Some(format!(
                    "this LTO link makes its code without Dovetail: {why:#}"
                ));
            }
            Err(_) => {}
        }
    }
    Ok(Addition {
        flags: never_unused(flags),
        warning,
    })
}

/// The driver then splits the compilation in two. It does not under LTO.
fn embeds_bitcode(invocation: &Invocation) -> bool {
    let mut options = invocation.options().rev();
    let last = options.find(|option| option.starts_with("-fembed-bitcode"));
    let embeds = ["", "=all", "=bitcode"].map(|kind| format!("-fembed-bitcode{kind}"));
    last.is_some_and(|option| embeds.iter().any(|one| *one == option)) && !invocation.asks_for_lto()
}

pub fn for_compiling(llvm: u32, settings: &PluginSettings) -> Result<Vec<OsString>> {
    let library = library::path_for(llvm)?;
    let mut flags = vec![joined("-fpass-plugin=", &library)];
    if llvm < FIRST_TO_LOAD_EARLY {
        flags.push(joined("-fplugin=", &library));
    }
    for option in settings.llvm_options() {
        // A bare -mllvm would also reach the assembler, which loads no plugin and rejects it.
        flags.extend(["-Xclang", "-mllvm", "-Xclang", option].map(Into::into));
    }
    Ok(flags)
}

/// The linker gets the library for its own LLVM, which need not be that of `clang_llvm`.
pub fn for_linker(
    linker: &Linker,
    clang_llvm: u32,
    settings: &PluginSettings,
) -> Result<Vec<OsString>> {
    let name = linker.name.as_deref().unwrap_or("unknown");
    match linker.llvm {
        Some(llvm) if library::SUPPORTED.contains(&llvm) => for_linking(llvm, settings),
        None if linker.is_lld => {
            bail!("the linker ({name}) loads plugins only for ELF and Mach-O. Build without -flto")
        }
        _ => bail!(
            "the linker ({name}) cannot load the plugin. Link with lld {clang_llvm}: install \
             lld-{clang_llvm} and add -fuse-ld=lld"
        ),
    }
}

pub fn for_linking(llvm: u32, settings: &PluginSettings) -> Result<Vec<OsString>> {
    let library = library::path_for(llvm)?;
    // `-load` lets lld parse the settings. It also puts the library's name, and so its version, in
    // the key of the ThinLTO cache, which `--load-pass-plugin` does not.
    let for_llvm = settings.llvm_options().iter().map(Into::into);
    let for_llvm = [joined("-load=", &library)].into_iter().chain(for_llvm);
    let mut flags = for_lld(&[joined("--load-pass-plugin=", &library)]);
    // Only lld for ELF takes `-mllvm=OPTION`.
    flags.extend(for_llvm.flat_map(|option| for_lld(&["-mllvm".into(), option])));
    Ok(flags)
}

/// One word where possible: build systems reorder and merge words.
fn for_lld(words: &[OsString]) -> Vec<OsString> {
    if words.iter().any(|w| w.as_encoded_bytes().contains(&b',')) {
        let each = words.iter().cloned();
        return each.flat_map(|word| ["-Xlinker".into(), word]).collect();
    }
    vec![[&["-Wl".into()], words].concat().join(OsStr::new(","))]
}

/// Keeps clang from warning about flags that a step has no use for.
pub fn never_unused(mut flags: Vec<OsString>) -> Vec<OsString> {
    if !flags.is_empty() {
        flags.insert(0, "--start-no-unused-arguments".into());
        flags.push("--end-no-unused-arguments".into());
    }
    flags
}
