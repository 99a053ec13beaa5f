//! The planners, the checker and the tests' interpreter all share each target's table of what its
//! opcodes mean. Here LLVM's assembler judges it: each case is written as assembly and as an `Op`.

mod aarch64;
mod thumb;

use dovetail_core::machine::*;
use dovetail_core::target::Architecture;
use std::io::Write;
use std::process::Command;

type Cases = Vec<(String, Op<Place>)>;
type Assembled = (&'static str, Vec<Operand>);

fn register(reg: Reg) -> Operand {
    Operand::Reg(RegOperand {
        reg,
        flags: RegFlags::empty(),
        class: None,
    })
}

/// The opcode and operands of each line, if the assembler takes it.
fn assemble(architecture: Architecture, flags: &[&str], lines: &[&str]) -> Vec<Option<Assembled>> {
    let mut source = tempfile::NamedTempFile::new().unwrap();
    for line in lines {
        writeln!(source, ".byte 0\n{line}").unwrap();
    }
    let mut assembler = Command::new("llvm-mc-22");
    let output = assembler
        .args(flags)
        .arg("-show-inst")
        .arg(source.path())
        .output();
    let listing = String::from_utf8(output.expect("llvm-22 is installed").stdout);
    let parse = |text: &'static str| {
        let mut parts = text.rsplit_once("<MCInst #")?.1.split("<MCOperand ");
        let operand = |part: &str| match part.split_once('>')?.0.split_once(':')? {
            ("Reg", name) => Some(register(architecture.register(name))),
            (_, value) => value.parse().ok().map(Operand::Imm),
        };
        let name = parts.next()?.split_whitespace().nth(1)?;
        let mut operands: Vec<_> = parts.filter_map(operand).collect();
        // For Arm's new base the assembler leaves a zero, as it is tied to the old one.
        if name.ends_with("_PRE") || name.ends_with("_POST") {
            let base = operands.len() - 4;
            if let Some(placeholder) = operands[..base]
                .iter()
                .position(|one| *one == Operand::Imm(0))
            {
                operands[placeholder] = operands[base];
            }
        }
        Some((name, operands))
    };
    let parsed: Vec<_> = listing
        .unwrap()
        .leak()
        .split(".byte")
        .skip(1)
        .map(parse)
        .collect();
    assert_eq!(parsed.len(), lines.len());
    parsed
}

/// Each case is encoded just if the assembler takes it, in the assembler's way, and is decoded again.
/// No look-alike is understood.
fn judge(architecture: Architecture, flags: &[&str], cases: Cases, look_alikes: &[&str]) {
    let texts = cases.iter().map(|(text, _)| &text[..]);
    let lines: Vec<_> = texts.chain(look_alikes.iter().copied()).collect();
    let assembled = assemble(architecture, flags, &lines);
    let mut names: Vec<_> = assembled.iter().flatten().map(|(name, _)| *name).collect();
    names.sort_unstable();
    names.dedup();
    let target = architecture.target(names, Vec::new());
    let decode = |(name, operands): &Assembled| target.meaning(target.isa().find(name)?, operands);
    let bare = |operand: &Operand| match operand {
        Operand::Reg(operand) => register(operand.reg),
        other => *other,
    };
    for ((text, op), theirs) in cases.iter().zip(&assembled) {
        let ours = (target.encode(op, InstId(0))).map(|inst| {
            (
                target.isa().name(inst.opcode),
                inst.operands.iter().map(bare).collect(),
            )
        });
        assert_eq!(&ours, theirs, "{text}");
        assert!(
            theirs.iter().all(|theirs| decode(theirs) == Some(*op)),
            "{text}"
        );
    }
    for (text, theirs) in look_alikes.iter().zip(&assembled[cases.len()..]) {
        assert_eq!(decode(theirs.as_ref().expect(text)), None, "{text}");
    }
}
