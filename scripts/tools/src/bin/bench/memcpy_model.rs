//! `scripts/bench memcpy-model`: holds the cost model's verdicts and savings against llc.
//!
//! Each copy is compiled three ways: as it is, after the pass, and padded regardless of cost. The
//! last shows the gains that the model misses.

use crate::Bench;
use crate::memcpy::{Sizes, Symbols, is_eligible};
use anyhow::Result;
use dovetail_core::memcpy::{INLINE_LIMIT, WORD, padded};
use dovetail_tools::{elf, parallel, process, report};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;

/// One of each family that the model tells apart.
const TARGETS: [&str; 10] = [
    "-mtriple=thumbv6m-none-eabi -mattr=+strict-align",
    "-mtriple=thumbv8m.base-none-eabi -mattr=+strict-align,+execute-only",
    "-mtriple=thumbv7m-none-eabi -mcpu=cortex-m3",
    "-mtriple=thumbebv7em-none-eabi -mcpu=cortex-m4 -frame-pointer=all",
    "-mtriple=thumbv8m.main-none-eabi -mattr=+strict-align",
    "-mtriple=thumbv7a-none-eabihf -mattr=+neon",
    "-mtriple=thumbv7a-linux-gnueabihf -relocation-model=pic",
    "-mtriple=armv5te-none-eabi -mattr=+strict-align",
    "-mtriple=armv7a-none-eabi",
    "-mtriple=armv7a-linux-gnueabihf -mattr=+neon -relocation-model=pic",
];
/// How clang and rustc tell IR passes that the code will be position-independent.
const PIC_FLAG: &str = "!llvm.module.flags = !{!0}\n!0 = !{i32 8, !\"PIC Level\", i32 2}\n";
/// Outlining would make a function's size depend on the others.
const GOALS: [&str; 3] = ["", "optsize", "optsize minsize \"nooutline\""];
const KINDS: [&str; 6] = ["text", "sparse", "local", "zero", "fill", "variable"];
/// Not every LLVM knows `nooutline` as a string. The last keeps the constants' symbols.
const LLC_FLAGS: &str =
    "-enable-machine-outliner=never -filetype=obj -function-sections -save-temp-labels";

#[derive(Serialize)]
struct Case {
    function: String,
    modelled_saving: Option<i64>,
    /// In code; under optsize and minsize, in code and data.
    change: i64,
    code_change: i64,
    change_if_always_padded: i64,
}

pub fn run(bench: &Bench) -> Result<Value> {
    let measured = parallel::map("memcpy-model", &TARGETS, |flags| measure(bench, flags))?;
    let rows = TARGETS.iter().zip(&measured).map(|(flags, cases)| {
        let count = |wanted: fn(&Case) -> bool| cases.iter().filter(|case| wanted(case)).count();
        let error = |case: &Case| Some((case.modelled_saving? + case.code_change).abs());
        let errors: Vec<_> = cases.iter().filter_map(error).collect();
        let mean_error = errors.iter().sum::<i64>() as f64 / errors.len() as f64;
        let counts = [
            cases.len(),
            errors.len(),
            count(|case| case.change < 0),
            count(|case| case.change > 0 || case.code_change > 0),
            count(|case| case.modelled_saving.is_none() && case.change_if_always_padded < 0),
            count(|case| case.change_if_always_padded > 0),
        ];
        let mut row = vec![flags.replace("-mtriple=", "")];
        row.extend(counts.map(|count| count.to_string()));
        row.push(format!("{mean_error:.2}"));
        row
    });
    let header = [
        "llc target",
        "copies",
        "padded",
        "shrink",
        "grow",
        "missed",
        "grow if all padded",
        "mean error",
    ];
    report::table("The memcpy cost model against llc", &header, rows);
    Ok(json!(
        TARGETS.iter().zip(&measured).collect::<BTreeMap<_, _>>()
    ))
}

/// Each function's name, attributes, kind and length.
fn cases() -> impl Iterator<Item = (String, &'static str, &'static str, u32)> {
    // InstCombine leaves no copy of one or two bytes.
    let lengths = || (3..INLINE_LIMIT).filter(|&length| is_eligible(length));
    let shapes = move || {
        KINDS
            .into_iter()
            .flat_map(move |kind| lengths().map(move |n| (kind, n)))
    };
    (GOALS.into_iter().enumerate()).flat_map(move |(number, goal)| {
        shapes().map(move |(kind, length)| (format!("{kind}{length}_{number}"), goal, kind, length))
    })
}

fn module(always_padded: bool) -> String {
    let mut random = fastrand::Rng::with_seed(0);
    let mut text = "declare void @use(ptr)\n".to_owned();
    for (name, goal, kind, length) in cases() {
        let (size, align) = if always_padded {
            (padded(length), WORD)
        } else {
            (length, 1)
        };
        let (array, constant) = (format!("[{size} x i8]"), format!("@k.{name}.s"));
        let mut byte = |index| match kind {
            // No two constants are the same, so none is shared.
            "sparse" if index < length => {
                random.u8(..) * u8::from(index < 3 || random.u8(..4) == 0)
            }
            "text" if index + 1 < length => random.u8(b' '..=b'~'),
            _ => 0,
        };
        let bytes: String = (0..size)
            .map(|index| format!("\\{:02x}", byte(index)))
            .collect();
        let copy = |from: &str| {
            format!(
                "call void @llvm.memcpy(ptr align {align} %s, ptr align {align} {from}, i32 {size}, i1 false)"
            )
        };
        let fill = |with: &str| {
            format!("call void @llvm.memset(ptr align {align} %s, i8 {with}, i32 {size}, i1 false)")
        };
        let body = match kind {
            "local" => {
                let other = format!("%t = alloca {array}, align {align}\ncall void @use(ptr %t)");
                format!("{other}\n{}", copy("%t"))
            }
            "zero" => fill("0"),
            "fill" => fill("90"),
            "variable" => fill("%byte"),
            _ => {
                let contents = format!("{array} c\"{bytes}\", align {align}");
                text += &format!("{constant} = private unnamed_addr constant {contents}\n");
                copy(&constant)
            }
        };
        text += &format!(
            "define void @{name}(i8 %byte) nounwind {goal} {{\n%s = alloca {array}, align {align}\n\
             {body}\ncall void @use(ptr %s)\nret void\n}}\n"
        );
    }
    text
}

fn measure(bench: &Bench, flags: &str) -> Result<Vec<Case>> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    let module_flags = if flags.ends_with("=pic") {
        PIC_FLAG
    } else {
        ""
    };
    fs::write(path("stock.ll"), module(false) + module_flags)?;
    fs::write(path("always.ll"), module(true) + module_flags)?;
    let run = |tool: &str, arguments: &str| {
        let mut command = bench.toolchain.tool(tool);
        if tool == "opt" {
            command
                .arg("-load-pass-plugin")
                .arg(&bench.toolchain.plugin);
        }
        command.args(flags.split(' ')).args(arguments.split(' '));
        process::run(command.current_dir(&folder))
    };
    let pass = "-passes=dovetail-pad-memcpy -dovetail-strict -pass-remarks-output=remarks";
    run("opt", &format!("{pass} -S stock.ll -o dovetail.ll"))?;
    let compile = |name: &str| -> Result<Symbols> {
        run("llc", &format!("{LLC_FLAGS} {name}.ll -o out.o"))?;
        elf::symbol_sizes(&path("out.o"))
    };
    let (stock, dovetail, always) = (compile("stock")?, compile("dovetail")?, compile("always")?);
    let savings = modelled_savings(&fs::read_to_string(path("remarks"))?)?;

    let case = |(function, goal, ..): (String, &str, _, _)| {
        let counted = |sizes: Sizes| {
            if goal.is_empty() {
                sizes.code
            } else {
                sizes.with_data
            }
        };
        let sizes = Sizes::of(&function, &stock, &dovetail);
        Case {
            modelled_saving: savings.get(&function).copied(),
            change: counted(sizes).difference(),
            code_change: sizes.code.difference(),
            change_if_always_padded: counted(Sizes::of(&function, &stock, &always)).difference(),
            function,
        }
    };
    Ok(cases().map(case).collect())
}

/// By function, from an optimisation record.
fn modelled_savings(record: &str) -> Result<BTreeMap<String, i64>> {
    let (mut savings, mut function) = (BTreeMap::new(), "");
    for line in record.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["Function:", name] => function = name,
            ["-", "Saving:", bytes] => {
                savings.insert(function.to_owned(), bytes.trim_matches('\'').parse()?);
            }
            _ => {}
        }
    }
    Ok(savings)
}
