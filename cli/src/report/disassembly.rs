//! Gets a function's assembly from objdump, free of the addresses that would differ on every line.

use super::binary::{Function, Isa};
use super::inputs::{Location, Unit};
use crate::library;
use crate::scratch::Scratch;
use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, SectionIndex, SectionKind};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};

/// Where a function is. Its name is of no use: given that, objdump stops at the first jump table.
pub struct Place {
    location: Location,
    isa: Isa,
    section: SectionIndex,
    addresses: Range<u64>,
}

impl Place {
    pub fn new(unit: &Unit, function: &Function) -> Place {
        Place {
            location: unit.location.clone(),
            isa: unit.binary.isa,
            section: function.section,
            addresses: function.addresses.clone(),
        }
    }

    /// Points objdump at the function. Sections may share a name and addresses, so this returns how
    /// many others the listing will show first.
    fn select(&self, objdump: &mut Command, scratch: &Scratch) -> Result<usize> {
        let Location { path, member } = &self.location;
        let whole = fs::read(path)?;
        let bytes = whole.get(member.clone().unwrap_or(0..whole.len()));
        let bytes = bytes.with_context(|| format!("{} changed", path.display()))?;
        let file = object::File::parse(bytes)?;
        let name = file.section_by_index(self.section)?.name_bytes()?.to_vec();
        let Range { start, end } = self.addresses;
        objdump.arg("--section").arg(OsStr::from_bytes(&name));
        objdump.arg(format!("--start-address={start}"));
        objdump.arg(format!("--stop-address={end}"));
        // Members may share a name too.
        if member.is_some() {
            let copy = scratch.path().join("member");
            fs::write(&copy, bytes)?;
            objdump.arg(copy);
        } else {
            objdump.arg(path::absolute(path)?);
        }
        let is_listed = |section: &object::Section| {
            let overlaps = section.address() < end && start < section.address() + section.size();
            overlaps && section.kind() == SectionKind::Text && section.name_bytes() == Ok(&name)
        };
        let earlier = file.sections().take_while(|s| s.index() != self.section);
        Ok(earlier.filter(is_listed).count())
    }
}

pub fn find_objdump(isa: Isa) -> Result<PathBuf> {
    let llvm = library::default_version();
    let (names, package) = match isa {
        Isa::Alpha => (
            vec!["alpha-linux-gnu-objdump".to_owned(), "objdump".to_owned()],
            "binutils-alpha-linux-gnu".to_owned(),
        ),
        _ => {
            let versions = [llvm].into_iter().chain(library::SUPPORTED.rev());
            let names = versions.map(|version| format!("llvm-objdump-{version}"));
            (
                names.chain(["llvm-objdump".into()]).collect(),
                format!("llvm-{llvm}"),
            )
        }
    };
    let found = names.iter().find_map(|name| which::which(name).ok());
    found.with_context(|| format!("--diff needs {}: install {package}", names[0]))
}

pub fn lines(place: &Place, scratch: &Scratch) -> Result<Vec<String>> {
    let objdump = find_objdump(place.isa)?;
    let mut command = Command::new(&objdump);
    command.args(["--disassemble", "--disassemble-zeroes"]);
    command.args(["--reloc", "--no-show-raw-insn"]);
    command.env("LC_ALL", "C");
    let earlier = place.select(&mut command, scratch)?;
    let output = scratch.run(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let objdump = objdump.display();
    ensure!(output.status.success(), "{objdump}: {}", complaint.trim());
    let listing = String::from_utf8_lossy(&output.stdout);
    let section = listing.split("\nDisassembly of section ").nth(earlier + 1);
    let instructions = parse(section.unwrap_or_default());
    Ok(with_labels(&instructions, &place.addresses))
}

struct Instruction {
    address: u64,
    /// Without the address that it refers to.
    text: String,
    /// That address, and objdump's name for it.
    target: Option<(u64, String)>,
    /// The symbol that the linker will fill in.
    relocation: Option<String>,
}

fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
}

fn is_data(mnemonic: &str) -> bool {
    matches!(mnemonic, ".word" | ".short" | ".byte")
}

fn parse(listing: &str) -> Vec<Instruction> {
    let mut instructions = Vec::<Instruction>::new();
    for line in listing.lines() {
        let Some((Some(address), rest)) = line.split_once(':').map(|(a, r)| (hexadecimal(a), r))
        else {
            continue;
        };
        let is_comment = |word: &&str| matches!(*word, "//" | "@" | ";");
        let words = rest.split_whitespace().take_while(|word| !is_comment(word));
        let mut words: Vec<_> = words.collect();
        // Data comes with its raw bytes in front, whatever objdump is told.
        words.drain(..words.iter().position(|word| is_data(word)).unwrap_or(0));
        // Only relocations are named in capitals.
        if rest.trim_start().starts_with(char::is_uppercase) {
            if let Some(last) = instructions.last_mut().filter(|i| i.address == address) {
                last.relocation = words.get(1).map(|symbol| symbol.to_string());
            }
        } else if let [mnemonic, operands @ ..] = &words[..] {
            let (text, target) = split_target(&format!("{mnemonic:7} {}", operands.join(" ")));
            instructions.push(Instruction {
                address,
                text,
                target,
                relocation: None,
            });
        }
    }
    instructions
}

/// Splits `b.ne 0x1c <f+0x1c>` before the address.
fn split_target(text: &str) -> (String, Option<(u64, String)>) {
    let split = || {
        let (front, name) = text.strip_suffix('>')?.split_once(" <")?;
        let (kept, address) = front.split_at(front.rfind([' ', ','])? + 1);
        let target = (hexadecimal(address)?, name.to_owned());
        Some((kept.to_owned(), Some(target)))
    };
    split().unwrap_or_else(|| (text.trim_end().to_owned(), None))
}

fn with_labels(instructions: &[Instruction], function: &Range<u64>) -> Vec<String> {
    let resolved = instructions.iter().filter(|i| i.relocation.is_none());
    let targets = resolved.filter_map(|instruction| Some(instruction.target.as_ref()?.0));
    let labels: BTreeSet<_> = targets.filter(|to| function.contains(to)).collect();
    let labels = Vec::from_iter(labels);
    let label = |address| Some(format!(".L{}", labels.binary_search(&address).ok()? + 1));
    let mut lines = Vec::new();
    for instruction in instructions {
        lines.extend(label(instruction.address).map(|label| label + ":"));
        let operand = match (&instruction.target, &instruction.relocation) {
            (Some(_), Some(symbol)) => symbol.clone(),
            (Some((address, name)), None) => label(*address).unwrap_or_else(|| name.clone()),
            (None, _) => String::new(),
        };
        lines.push(format!("  {}{operand}", instruction.text));
    }
    lines
}
