//! Repacks a linked program of any format as an ELF file, which is all that qemu loads.
//!
//! The runtime makes Linux's system calls on every target, so Windows and Mach-O code needs only
//! to lie at the address that it was linked for.

use anyhow::{Context, Result};
use object::elf::{self, FileHeader64, Ident, ProgramHeader64};
use object::{LittleEndian, Object, ObjectSegment, U16, U32, U64, bytes_of};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The largest that a host may have.
const PAGE: u64 = 0x10000;

pub fn repack_as_elf(path: &Path) -> Result<()> {
    let bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    // Mach-O's first segment only keeps low addresses unmapped.
    let segments: Vec<_> = file.segments().filter(|one| one.address() != 0).collect();
    let first = segments.iter().map(|segment| segment.address()).min();
    let start = first.context("it has no segments")? / PAGE * PAGE;
    let (mut memory, mut memory_size) = (Vec::new(), 0);
    let mut place = |address: u64, data: &[u8]| {
        let at = (address - start) as usize;
        memory.resize(memory.len().max(at + data.len()), 0);
        memory[at..][..data.len()].copy_from_slice(data);
    };
    for segment in &segments {
        place(segment.address(), segment.data()?);
        memory_size = memory_size.max(segment.address() + segment.size() - start);
    }
    let entry = match file.format() {
        // The runtime reads the headers, which are in no section.
        object::BinaryFormat::Pe => {
            place(start, &bytes[..1024]);
            file.entry()
        }
        object::BinaryFormat::MachO => segments[0].address() + file.entry(),
        _ => file.entry(),
    };
    let mut output = headers(entry, start, memory.len() as u64, memory_size);
    output.resize(PAGE as usize, 0);
    fs::write(path, [output, memory].concat())?;
    Ok(fs::set_permissions(
        path,
        fs::Permissions::from_mode(0o755),
    )?)
}

/// For one segment, whose contents are a page into the file.
fn headers(entry: u64, address: u64, file_size: u64, memory_size: u64) -> Vec<u8> {
    type File = FileHeader64<LittleEndian>;
    type Segment = ProgramHeader64<LittleEndian>;
    let half = |value| U16::new(LittleEndian, value);
    let word = |value| U32::new(LittleEndian, value);
    let long = |value| U64::new(LittleEndian, value);
    let file = File {
        e_ident: Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: half(elf::ET_EXEC),
        e_machine: half(elf::EM_AARCH64),
        e_version: word(elf::EV_CURRENT.into()),
        e_entry: long(entry),
        e_phoff: long(size_of::<File>() as u64),
        e_shoff: long(0),
        e_flags: word(0),
        e_ehsize: half(size_of::<File>() as u16),
        e_phentsize: half(size_of::<Segment>() as u16),
        e_phnum: half(1),
        e_shentsize: half(0),
        e_shnum: half(0),
        e_shstrndx: half(0),
    };
    let segment = Segment {
        p_type: word(elf::PT_LOAD),
        p_flags: word(elf::PF_R | elf::PF_W | elf::PF_X),
        p_offset: long(PAGE),
        p_vaddr: long(address),
        p_paddr: long(address),
        p_filesz: long(file_size),
        p_memsz: long(memory_size.max(file_size)),
        p_align: long(PAGE),
    };
    [bytes_of(&file), bytes_of(&segment)].concat()
}
