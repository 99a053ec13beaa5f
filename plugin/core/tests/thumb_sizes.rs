//! Holds the model of Thumb-2's sizes against `llc`. Each case is one instruction as Dovetail sees
//! it, in a function of its own, which LLVM then expands, narrows and encodes.

use dovetail_core::machine::*;
use dovetail_core::target::Architecture;
use std::fmt::Write;
use std::process::Command;

/// Opcodes, their operands in MIR, and the values of `{i}`: those at the ends of each narrow range.
/// `{a}` to `{c}` are registers, `{p}` is the predicate, and `{s}` the flags that may be set.
const FORMS: &[(&str, &str, &[i64])] = &[
    (
        "t2ADDri t2SUBri",
        "def {a}, {b}, {i}, {p}, {s}",
        &[1, 7, 8, 255, 256],
    ),
    (
        "t2ADDri t2SUBri",
        "def {a}, $sp, {i}, {p}, {s}",
        &[2, 4, 1020, 1024],
    ),
    ("t2ADDri12 t2SUBri12", "def {a}, {b}, {i}, {p}", &[257]),
    (
        "t2ADDrr t2SUBrr t2ANDrr t2EORrr t2ORRrr t2BICrr t2ORNrr",
        THREE,
        &[0],
    ),
    ("t2LSLrr t2LSRrr t2ASRrr t2RORrr", THREE, &[0]),
    (
        "t2ADCrr t2SBCrr",
        "def {a}, {b}, {c}, {p}, def $cpsr, implicit $cpsr",
        &[0],
    ),
    ("t2MUL t2UDIV", "def {a}, {b}, {c}, {p}", &[0]),
    (
        "t2LSLri t2LSRri t2ASRri t2RORri t2ANDri",
        WITH_IMMEDIATE,
        &[1, 31],
    ),
    ("t2RSBri", WITH_IMMEDIATE, &[0, 1]),
    ("t2MOVi t2MVNi", "def {a}, {i}, {p}, {s}", &[0, 255, 256]),
    ("t2MOVi16", "def {a}, {i}, {p}", &[255, 257]),
    ("t2MOVi32imm", "def {a}, {i}", &[0x1234_5678]),
    ("t2MVNr", "def {a}, {b}, {p}, {s}", &[0]),
    ("t2MOVr", "def {a}, $r1, {p}, $noreg", &[0]),
    ("COPY", "def {a}, $r1", &[0]),
    ("tMOVr", "def {a}, $r1, {p}", &[0]),
    ("t2REV t2REV16 t2REVSH t2CLZ", "def {a}, {b}, {p}", &[0]),
    (
        "t2SXTB t2SXTH t2UXTB t2UXTH",
        "def {a}, {b}, {i}, {p}",
        &[0, 1],
    ),
    (
        "t2CMPri t2TSTri",
        "{a}, {i}, {p}, implicit-def $cpsr",
        &[0, 255, 256],
    ),
    (
        "t2CMPrr t2TSTrr t2CMNzrr t2TEQrr",
        "{a}, {b}, {p}, implicit-def $cpsr",
        &[0],
    ),
    (
        "t2LDRi12 t2LDRHi12 t2LDRBi12 t2LDRSHi12",
        "def {a}, {b}, {i}, {p}",
        OFFSETS,
    ),
    (
        "t2STRi12 t2STRHi12 t2STRBi12",
        "{a}, {b}, {i}, {p}",
        OFFSETS,
    ),
    (
        "t2LDRi12 t2LDRBi12",
        "def {a}, $sp, {i}, {p}",
        &[0, 2, 1020, 1024],
    ),
    (
        "t2STRi12 t2STRHi12",
        "{a}, $sp, {i}, {p}",
        &[0, 2, 1020, 1024],
    ),
    ("t2LDRi8", "def {a}, {b}, {i}, {p}", &[-4]),
    (
        "t2LDRs t2LDRHs t2LDRBs t2LDRSHs t2LDRSBs",
        "def {a}, {b}, {c}, {i}, {p}",
        &[0, 1],
    ),
    ("t2STRs t2STRHs t2STRBs", "{a}, {b}, {c}, {i}, {p}", &[0, 1]),
    ("t2LDRpci t2LEApcrel", "def {a}, %const.0, {p}", &[0]),
    ("t2MOVCCi", "def {a}, {a}, {i}, 0, $cpsr", &[255, 256]),
    (
        "t2MOVCClsl t2MOVCClsr t2MOVCCasr",
        "def {a}, {a}, {b}, {i}, 0, $cpsr",
        &[1, 31],
    ),
    ("tBL", "14, $noreg, &callee", &[0]),
];
const THREE: &str = "def {a}, {b}, {c}, {p}, {s}";
const WITH_IMMEDIATE: &str = "def {a}, {b}, {i}, {p}, {s}";
const OFFSETS: &[i64] = &[0, 1, 2, 31, 32, 62, 64, 124, 128];
const REGISTERS: &[&str] = &["$r0", "$r7", "$r8"];
const ALWAYS: &str = "14, $noreg";
const IF_EQUAL: &str = "0, $cpsr";

struct Case {
    opcode: &'static str,
    operands: String,
    flags_live_after: bool,
    /// An IT instruction comes with it, which the model leaves to the block.
    is_predicated: bool,
}

fn fill(texts: Vec<String>, hole: &str, values: &[impl ToString]) -> Vec<String> {
    let filled = |text: &String| {
        let count = if text.contains(hole) { values.len() } else { 1 };
        Vec::from_iter((values[..count].iter()).map(|value| text.replace(hole, &value.to_string())))
    };
    texts.iter().flat_map(filled).collect()
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (opcodes, form, immediates) in FORMS {
        let mut texts = fill(vec![form.to_string()], "{i}", immediates);
        for hole in ["{a}", "{b}", "{c}"] {
            texts = fill(texts, hole, REGISTERS);
        }
        texts = fill(texts, "{p}", &[ALWAYS, IF_EQUAL]);
        for operands in fill(texts, "{s}", &["$noreg", "def $cpsr"]) {
            let sets_flags = operands.contains("def $cpsr");
            for opcode in opcodes.split(' ') {
                let liveness = [true, false].into_iter().filter(|is| *is || !sets_flags);
                cases.extend(liveness.map(|flags_live_after| Case {
                    opcode,
                    operands: operands.clone(),
                    flags_live_after,
                    is_predicated: form.contains("{p}") && operands.contains(IF_EQUAL),
                }));
            }
        }
    }
    cases
}

fn operand(text: &str) -> Operand {
    let Some((marks, name)) = text.split_once('$') else {
        return text.parse().map_or(Operand::Other, Operand::Imm);
    };
    let mut flags = RegFlags::empty();
    flags.set(RegFlags::DEF, marks.contains("def"));
    flags.set(RegFlags::IMPLICIT, marks.contains("implicit"));
    Operand::Reg(RegOperand {
        reg: match name {
            "noreg" => Reg::None,
            _ => Architecture::Arm.register(&name.to_uppercase()),
        },
        flags,
        class: None,
    })
}

impl Case {
    fn mir(&self) -> String {
        let (opcode, mut operands) = (self.opcode, self.operands.clone());
        if !self.flags_live_after {
            // LLVM's narrowing follows the flags by these marks.
            operands = operands.replacen(" $cpsr", " killed $cpsr", 1);
        }
        let memory = match &opcode[2..] {
            name if name.starts_with("LDR") => " :: (load (s8))",
            name if name.starts_with("STR") => " :: (store (s8))",
            _ => "",
        };
        let first_and_rest = operands
            .strip_prefix("def ")
            .and_then(|rest| rest.split_once(", "));
        match first_and_rest {
            Some((result, sources)) => format!("{result} = {opcode} {sources}{memory}"),
            None => format!("{opcode} {operands}{memory}"),
        }
    }

    fn function(&self, number: usize) -> String {
        let needs_flags = self.flags_live_after || self.operands.contains("$cpsr");
        let before = if needs_flags { ", $cpsr" } else { "" };
        let after = if self.flags_live_after {
            ", implicit $cpsr"
        } else {
            ""
        };
        let inst = self.mir();
        format!(
            "---
name: f{number}
tracksRegLiveness: true
constants:
  - {{ id: 0, value: i32 1, alignment: 4 }}
body: |
  bb.0:
    liveins: $r0, $r1, $r7, $r8{before}
    {inst}
    tBX_RET {ALWAYS}, implicit $r0, implicit $r7, implicit $r8{after}
...
"
        )
    }
}

/// The bytes of each case's instructions, without the return.
fn emitted(cases: &[Case]) -> Vec<u32> {
    let mut source = "--- |\n".to_owned();
    for number in 0..cases.len() {
        // A naked function gets no prologue for r7 and r8.
        writeln!(
            source,
            "  define void @f{number}() naked optsize {{ ret void }}"
        )
        .unwrap();
    }
    source += "...\n";
    source.extend((cases.iter().enumerate()).map(|(number, case)| case.function(number)));
    let file = tempfile::NamedTempFile::with_suffix(".mir").unwrap();
    std::fs::write(&file, source).unwrap();
    let output = Command::new("llc-22")
        .args(["-mtriple=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-o", "-"])
        .args(["-start-after=postra-machine-sink", "-show-mc-encoding"])
        .arg(file.path())
        .output()
        .expect("llvm-22 is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let bytes = |function: &str| {
        let encodings = function.split("encoding: [").skip(1);
        let lengths = encodings.map(|rest| rest.split_once(']').unwrap().0.split(',').count());
        lengths.sum::<usize>() as u32 - 2
    };
    let listing = String::from_utf8(output.stdout).unwrap();
    listing
        .split("-- Begin function")
        .skip(1)
        .map(bytes)
        .collect()
}

#[test]
fn the_model_gives_the_size_that_llvm_emits() {
    let cases = cases();
    let opcodes = FORMS.iter().flat_map(|(opcodes, ..)| opcodes.split(' '));
    let target = Architecture::Arm.target(opcodes.collect(), Vec::new());
    let sizes = emitted(&cases);
    assert_eq!(sizes.len(), cases.len());
    let mut wrong = Vec::new();
    for (case, bytes) in cases.iter().zip(sizes) {
        let inst = Inst {
            id: InstId(0),
            opcode: target.isa().find(case.opcode).unwrap(),
            flags: InstFlags::empty(),
            operands: case.operands.split(", ").map(operand).collect(),
            memory: Default::default(),
        };
        let (is_live, bytes) = (
            case.flags_live_after,
            bytes - 2 * u32::from(case.is_predicated),
        );
        let modelled = target.size(&inst, is_live);
        if modelled != bytes {
            let inst = case.mir();
            wrong.push(format!(
                "{inst}; flags live: {is_live}; {bytes} bytes, not {modelled}"
            ));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {}:\n{}",
        wrong.len(),
        cases.len(),
        wrong.join("\n")
    );
}
