//! Splits a disassembled object into basic blocks, and finds those that two builds do not share.

use anyhow::Result;
use dovetail_tools::process;
use dovetail_tools::toolchain::Toolchain;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Stands for every address in the code, so that a block which has only moved is still equal.
pub const ANY_LABEL: &str = "somewhere";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Block {
    pub assembly: String,
    /// It ends with a branch to its own start.
    pub is_loop: bool,
    /// The other build of its function has another number of changed loops. A loop may be one block
    /// here and two there, and its cycles would count on one side alone.
    pub lacks_counterpart: bool,
}

/// The blocks that only `stock` has, and those that only `dovetail` has, function by function.
pub fn changed(toolchain: &Toolchain, stock: &Path, dovetail: &Path) -> Result<[Vec<Block>; 2]> {
    let disassemble = |object| {
        let mut objdump = toolchain.tool("llvm-objdump");
        process::stdout(objdump.args(["-d", "--no-show-raw-insn"]).arg(object))
    };
    Ok(unshared(&disassemble(stock)?, &disassemble(dovetail)?))
}

fn unshared(before: &str, after: &str) -> [Vec<Block>; 2] {
    let mut surplus = BTreeMap::<_, i32>::new();
    for (listing, weight) in [(before, 1), (after, -1)] {
        for function in listing.split("\n\n") {
            let name = function
                .lines()
                .next()
                .and_then(|head| head.split_once('<'));
            for block in split(function) {
                *surplus
                    .entry((name.map(|(_, name)| name), block))
                    .or_default() += weight;
            }
        }
    }
    let mut extra_loops = BTreeMap::<_, i32>::new();
    for ((name, _), count) in surplus.iter().filter(|((_, block), _)| block.is_loop) {
        *extra_loops.entry(*name).or_default() += count;
    }
    let mut sides = [Vec::new(), Vec::new()];
    for ((name, mut block), count) in surplus {
        block.lacks_counterpart = block.is_loop && extra_loops[&name] != 0;
        sides[usize::from(count < 0)].extend(vec![block; count.unsigned_abs() as usize]);
    }
    sides
}

struct Instruction {
    address: u64,
    text: String,
    ends_block: bool,
    target: Option<u64>,
}

fn parse(line: &str) -> Option<Instruction> {
    let (address, rest) = line.split_once(':')?;
    let address = u64::from_str_radix(address.trim(), 16).ok()?;
    let text = rest.split("//").next()?.trim();
    let mnemonic = text.split(['\t', '.']).next()?;
    let ends_block = ["b", "br", "cbz", "cbnz", "tbz", "tbnz", "ret"].contains(&mnemonic);
    // An address is printed last, as `0x40 <function+0x8>`.
    let addressed = text
        .split_once(" <")
        .and_then(|(code, _)| code.rsplit_once("0x"));
    let target = addressed.and_then(|(_, digits)| u64::from_str_radix(digits, 16).ok());
    Some(Instruction {
        address,
        text: addressed.map_or(text.to_owned(), |(code, _)| format!("{code}{ANY_LABEL}")),
        ends_block,
        // A branch that awaits relocation appears to go to itself.
        target: target.filter(|target| ends_block && *target != address),
    })
}

fn split(function: &str) -> Vec<Block> {
    let instructions: Vec<_> = function.lines().filter_map(parse).collect();
    let targets: BTreeSet<_> = instructions.iter().filter_map(|one| one.target).collect();
    let together =
        |one: &Instruction, next: &Instruction| !one.ends_block && !targets.contains(&next.address);
    let block = |run: &[Instruction]| {
        // Alignment padding comes and goes with the layout.
        let lines = run.iter().filter(|one| one.text != "nop");
        Block {
            assembly: lines.map(|one| one.text.clone() + "\n").collect(),
            is_loop: run[run.len() - 1].target == Some(run[0].address),
            lacks_counterpart: false,
        }
    };
    let blocks = instructions.chunk_by(together).map(block);
    blocks.filter(|block| !block.assembly.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_that_only_moved_is_shared() {
        let before = "0 <f>:\n 0:\tnop\n 4:\tldr\tx1, [x0]\n 8:\tldr\tx0, [x0, #0x8]\n \
                      c:\tcbnz\tx0, 0x4 <f+0x4>\n 10:\tb\t0x10 <f+0x10>\n";
        let after = "0 <f>:\n 0:\tldp\tx1, x0, [x0]\n 4:\tcbnz\tx0, 0x0 <f>\n 8:\tb\t0x8 <f+0x8>\n";
        let [old, new] = unshared(before, after);
        assert!(old.len() == 1 && old[0].is_loop);
        let assembly = "ldp\tx1, x0, [x0]\ncbnz\tx0, somewhere\n".to_owned();
        assert_eq!(
            new,
            [Block {
                assembly,
                is_loop: true,
                lacks_counterpart: false
            }]
        );
    }

    #[test]
    fn a_loop_that_became_one_block_has_no_counterpart() {
        let before =
            "0 <f>:\n 0:\tldr\tx0, [x0]\n 4:\tcbz\tx0, 0xc <f+0xc>\n 8:\tb\t0x0 <f>\n c:\tret\n";
        let after = "0 <f>:\n 0:\tldr\tx0, [x0]\n 4:\tcbnz\tx0, 0x0 <f>\n 8:\tret\n";
        let [old, new] = unshared(before, after);
        assert!(old.iter().all(|block| !block.is_loop));
        assert!(new.len() == 1 && new[0].lacks_counterpart);
    }
}
