//! The benchmark's method, on the smallest program of the corpus.

use dovetail_tools::compile::{self, Compiler, Configuration};
use dovetail_tools::corpus::Suite;
use dovetail_tools::toolchain::Toolchain;
use dovetail_tools::workload::{self, Machine};
use dovetail_tools::{board, corpus, process};
use std::fs;

fn plain_o2() -> Configuration {
    Configuration {
        verify: true,
        ..Configuration::new(Suite::Corpus, "2")
    }
}

#[test]
fn objects_from_cached_bitcode_equal_those_from_source() {
    let toolchain = Toolchain::find(None).unwrap();
    let mut programs = corpus::fetch(Suite::Corpus, &["zlib"]).unwrap();
    programs[0].files = ["inflate.c", "trees.c"].map(String::from).into();
    let zlib = &programs[0];
    let plugin = toolchain.plugin_flags(&[]);
    for (compiler, flags) in [
        (Compiler::Stock, &[][..]),
        (Compiler::Dovetail(&[]), &plugin),
    ] {
        let builds = compile::build(&toolchain, &programs, &plain_o2(), compiler).unwrap();
        for (file, object) in zlib.files.iter().zip(&builds[0].objects) {
            let mut clang = toolchain.tool("clang");
            clang.current_dir(&zlib.root).args(&zlib.flags);
            clang.args(plain_o2().flags()).args(flags);
            let direct = process::run(clang.args(["-c", file, "-o", "-"])).unwrap();
            assert!(direct.stdout == fs::read(object).unwrap(), "{file} differs");
        }
    }
}

#[test]
fn counts_do_not_depend_on_where_code_and_data_lie() {
    let toolchain = Toolchain::find(None).unwrap();
    let programs = corpus::fetch(Suite::Corpus, &["zlib"]).unwrap();
    let builds = compile::build(&toolchain, &programs, &plain_o2(), Compiler::Stock).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let padding = folder.path().join("padding.s");
    fs::write(&padding, ".text\n.zero 5004\n.section .rodata\n.zero 16\n").unwrap();
    let run = |first: &[_]| {
        let objects = [first, &builds[0].objects].concat();
        let linked = workload::link(&toolchain, Machine::AArch64, &programs[0], &objects).unwrap();
        workload::run(&toolchain, Machine::AArch64, &linked).unwrap()
    };
    let execution = run(&[]);
    assert!(execution.instructions > 1_000_000 && execution.output.contains("deflated"));
    assert_eq!(execution, run(&[padding]));
}

/// The timer's interrupts fall elsewhere on each run, and the two boards differ in layout.
#[test]
fn firmware_counts_are_the_same_on_two_boards() {
    let toolchain = Toolchain::find(None).unwrap();
    let programs = corpus::fetch(Suite::Firmware, &["tinyusb"]).unwrap();
    let mut configuration = Configuration::new(Suite::Firmware, "s");
    let builds = compile::build(&toolchain, &programs, &configuration, Compiler::Stock).unwrap();
    let [first, second] = ["cortex-m4", "cortex-m33"].map(|cpu| {
        configuration.cpu = Some(cpu.to_owned());
        board::run(&toolchain, &configuration, &programs[0], &builds[0].objects).unwrap()
    });
    assert!(first.instructions > 1_000_000 && first.output.contains("disk: 32768 bytes"));
    assert_eq!(first, second);
}

#[test]
fn an_unknown_program_is_named() {
    let error = corpus::fetch(Suite::Corpus, &["zlib", "zlip"])
        .unwrap_err()
        .to_string();
    assert!(error.starts_with("'zlip' is not in the corpus"), "{error}");
}
