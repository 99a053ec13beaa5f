//! The examples in `--help`, the manual pages and the completion scripts.

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;
use std::path::Path;

pub const EXAMPLES: &str = r#"Examples:
  dovetail doctor
  dovetail compare -p build
  make CC="dovetail wrap clang-22"
  dovetail wrap cargo build --release --target thumbv7em-none-eabihf
  dovetail report build-stock build-dovetail"#;

pub const WRAP_EXAMPLES: &str = r#"Examples:
  make CC="dovetail wrap clang-22"
  make CC="dovetail wrap --enable=dilute ccache clang-22"
  make CC="dovetail wrap alpha-linux-gnu-gcc" CFLAGS="-O2 -mcpu=ev6"
  dovetail wrap cargo build --release --target aarch64-unknown-linux-gnu
  CC="dovetail wrap clang-22" meson setup build
  cmake -B build -DCMAKE_C_COMPILER=clang-22 \
    -DCMAKE_C_{COMPILER,LINKER}_LAUNCHER="dovetail;wrap""#;

pub const COMPARE_EXAMPLES: &str = "Examples:
  dovetail compare -p build
  dovetail compare cargo build --release --target thumbv7em-none-eabihf
  dovetail compare clang-22 --target=aarch64-linux-gnu -O2 -c src/*.c
  dovetail compare --diff --top 3 clang-22 -O2 -flto -fuse-ld=lld src/*.c
  dovetail compare --enable=dilute clang-22 -O2 -mcpu=cortex-a72 -c vm.c";

pub const REPORT_EXAMPLES: &str = "Examples:
  dovetail report build-stock build-dovetail
  dovetail report --diff old/libz.a new/libz.a
  dovetail report --max-growth 0.5% main/firmware.elf branch/firmware.elf
  dovetail report --json --cpu neoverse-v2 old/server new/server";

pub const FLAGS_EXAMPLES: &str = "Examples:
  clang-22 -O2 $(dovetail flags) -c main.c
  clang-22 -O2 -flto -fuse-ld=lld $(dovetail flags --link) main.o
  clang-19 -O2 $(dovetail flags --enable=dilute clang-19) -c main.c";

pub fn completions(shell: Shell, mut command: Command) -> Vec<u8> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    script
}

pub fn write_pages(command: Command, folder: &Path) -> Result<()> {
    let written = clap_mangen::generate_to(command, folder);
    written.with_context(|| format!("cannot write to {}", folder.display()))
}
