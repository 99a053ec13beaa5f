//! Builds the product, finds the tools that tests call, and expands `%` names.

use crate::llvm::Llvm;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// Each tool that a test may require, and the Debian package that has it.
const PACKAGES: &[(&str, &str)] = &[
    ("FileCheck", "llvm-22-tools"),
    ("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu"),
    ("alpha-linux-gnu-gcc", "gcc-alpha-linux-gnu"),
    ("arm-linux-gnueabihf-gcc", "gcc-arm-linux-gnueabihf"),
    ("ccache", "ccache"),
    ("clang", "clang-22"),
    ("cmake", "cmake"),
    ("csmith", "csmith"),
    ("jq", "jq"),
    ("ld.lld", "lld-22"),
    ("ld64.lld", "lld-22"),
    ("llc", "llvm-22"),
    ("make", "make"),
    ("meson", "meson"),
    ("ninja", "ninja-build"),
    ("opt", "llvm-22"),
    ("qemu-aarch64", "qemu-user"),
    ("qemu-aarch64_be", "qemu-user"),
    ("qemu-alpha", "qemu-user"),
    ("qemu-arm", "qemu-user"),
    ("qemu-system-aarch64", "qemu-system-arm"),
];

/// Tools that must be of the LLVM under test: another version further down the path will not do.
const FROM_LLVM: [&str; 4] = ["clang", "ld.lld", "llc", "opt"];

/// An older clang reads `-mllvm` before it loads a pass plugin.
const FIRST_TO_LOAD_EARLY: u32 = 22;

/// This LLVM pads copies of strings itself, and then leaves Dovetail few to be tested on.
const PADS_STRINGS: u32 = 20;

/// Shorthands, longest first where one starts another. They may use the names that follow them.
const SHORTHANDS: &[(&str, &str)] = &[
    ("%cc", "%stock_cc %load"),
    (
        "%stock_cc",
        "clang --target=aarch64-linux-gnu -mllvm -verify-machineinstrs",
    ),
    ("%load", "-fpass-plugin=%plugin -mllvm -dovetail-strict"),
    (
        "%llc",
        "llc -load=%plugin -dovetail-strict -verify-machineinstrs",
    ),
    ("%opt", "opt -load-pass-plugin=%plugin -dovetail-strict"),
];

pub struct Tools<'a> {
    llvm: &'a Llvm,
    product: PathBuf,
    checkout: PathBuf,
}

impl Tools<'_> {
    pub fn prepare(llvm: &Llvm) -> Result<Tools<'_>, String> {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
        let checkout = checkout.expect("this crate is two folders deep").to_owned();
        // `cargo test` builds neither a cdylib nor another package's command.
        static BUILT: OnceLock<Result<String, String>> = OnceLock::new();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--quiet"]);
        let built = BUILT.get_or_init(|| output_of(cargo.current_dir(&checkout)));
        built.as_ref()?;
        let product = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release");
        let tools = Tools {
            llvm,
            product,
            checkout,
        };
        FROM_LLVM.iter().try_for_each(|tool| tools.require(tool))?;
        Ok(tools)
    }

    pub fn search_path(&self) -> OsString {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let first = [&self.llvm.bin, &self.llvm.reference_bin, &self.product].map(PathBuf::clone);
        env::join_paths(first.into_iter().chain(env::split_paths(&inherited)))
            .expect("no folder on the path has a colon")
    }

    pub fn require(&self, tool: &str) -> Result<(), String> {
        let known = PACKAGES.iter().find(|(name, _)| *name == tool);
        let (_, package) = known.ok_or(format!("add {tool} to PACKAGES in {}", file!()))?;
        let found = match FROM_LLVM.contains(&tool) {
            true => self.llvm.bin.join(tool).exists(),
            false => which::which_in(tool, Some(self.search_path()), ".").is_ok(),
        };
        found
            .then_some(())
            .ok_or(format!("{tool} is missing: install the package {package}"))
    }

    pub fn substitute(&self, command: &str, test: &Path, scratch: &Path) -> Result<String, String> {
        let mut command = command.replace("%%", "\0");
        for (name, text) in SHORTHANDS {
            command = command.replace(name, text);
        }
        if self.llvm.major < FIRST_TO_LOAD_EARLY {
            let load = "-fpass-plugin=%plugin";
            command = command.replace(load, &format!("-fplugin=%plugin {load}"));
        }
        let unpadded = match self.llvm.major {
            PADS_STRINGS => "-mllvm=-widen-global-strings=false",
            _ => "",
        };
        command = command.replace("%unpadded", unpadded);
        command = command.replace("%llvm", &self.llvm.major.to_string());
        for word in command.split_whitespace() {
            if PACKAGES.iter().any(|(tool, _)| *tool == word) {
                self.require(word)?;
            }
        }
        let library = format!("libdovetail-{}.so", self.llvm.major);
        let paths = [
            ("%plugin", &*self.product.join(library)),
            ("%root", &self.checkout),
            ("%s", test),
            ("%S", test.parent().expect("a test is in a folder")),
            ("%t", scratch),
        ];
        let quoted = |path: &Path| format!("'{}'", path.display());
        for (name, path) in paths {
            command = command.replace(name, &quoted(path));
        }
        let clangs = self.llvm.all_bins.iter();
        let clangs: Vec<_> = clangs.map(|bin| quoted(&bin.join("clang"))).collect();
        command = command.replace("%clangs", &clangs.join(" "));
        Ok(command.replace('\0', "%"))
    }
}

pub fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command
        .output()
        .map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "{command:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
