//! Turns the shim's descriptions and answers into the planners' types.

use super::tables::Tables;
use super::{MachineFunction, block_ids};
use crate::ffi::shim::{self, DtBriefOperand, DtMemory, DtOperand, DtRegisters, DtSkimmedInst};
use crate::ffi::slice;
use dovetail_core::machine::*;

/// The flag types mirror the header bit for bit.
macro_rules! assert_mirrors {
    ($flags:ident: $($ours:ident = $theirs:ident),*) => {
        $(const _: () = assert!($flags::$ours.bits() as u32 == shim::$theirs);)*
    };
}
assert_mirrors!(InstFlags: LOADS = DT_LOADS, STORES = DT_STORES, SIDE_EFFECTS = DT_SIDE_EFFECTS,
    CALL = DT_CALL, RETURN = DT_RETURN, BRANCH = DT_BRANCH, TERMINATOR = DT_TERMINATOR,
    PSEUDO = DT_PSEUDO, META = DT_META, LABEL = DT_LABEL, CFI = DT_CFI,
    FRAME_SETUP = DT_FRAME_SETUP, FRAME_DESTROY = DT_FRAME_DESTROY, BUNDLE = DT_BUNDLE,
    INLINE_ASM = DT_INLINE_ASM, DEBUG = DT_DEBUG, HAS_SYMBOL = DT_HAS_SYMBOL,
    HAS_METADATA = DT_HAS_METADATA, CALLEE_ONLY_READS = DT_CALLEE_ONLY_READS,
    CALLEE_NEVER_THROWS = DT_CALLEE_NEVER_THROWS, CALLEE_RETURNS = DT_CALLEE_RETURNS);
assert_mirrors!(RegFlags: DEF = DT_DEF, IMPLICIT = DT_IMPLICIT, UNDEF = DT_UNDEF, TIED = DT_TIED,
    EARLY_CLOBBER = DT_EARLY_CLOBBER, RENAMABLE = DT_RENAMABLE, BUILT_IN = DT_BUILT_IN);
assert_mirrors!(MemoryFlags: WRITTEN = DT_MEMORY_WRITTEN, VOLATILE = DT_MEMORY_VOLATILE,
    INVARIANT = DT_MEMORY_INVARIANT, SUPPRESS_PAIR = DT_MEMORY_TARGET_FLAG_1,
    ATOMIC = DT_MEMORY_ATOMIC, ARGUMENT = DT_MEMORY_ARGUMENT, GLOBAL = DT_MEMORY_GLOBAL,
    FROM_ENTRY_BLOCK = DT_MEMORY_FROM_ENTRY_BLOCK, BY_VALUE = DT_MEMORY_BY_VALUE);
assert_mirrors!(ObjectFlags: SPILL = DT_OBJECT_SPILL, DEAD = DT_OBJECT_DEAD,
    VARIABLE_SIZE = DT_OBJECT_VARIABLE_SIZE, FROM_ALLOCA = DT_OBJECT_FROM_ALLOCA,
    IN_LOCAL_BLOCK = DT_OBJECT_IN_LOCAL_BLOCK, SPECIAL = DT_OBJECT_SPECIAL);

pub(super) fn optional(index: u32) -> Option<u32> {
    (index != shim::DT_NONE).then_some(index)
}

#[inline]
fn operand(machine: &MachineFunction, raw: &DtOperand) -> Operand {
    let register = |reg| {
        let class = optional(raw.register_class).map(|class| class as u16);
        Operand::Reg(RegOperand {
            reg,
            flags: RegFlags::from_bits_truncate((raw.flags & !shim::DT_SUBREGISTER) as u8),
            class,
        })
    };
    // SAFETY: any bits make an integer, and the shim zeroes what it does not fill.
    let value = unsafe { raw.payload.value };
    match raw.kind {
        shim::DT_REGISTER => register(machine.tables.register(raw.index)),
        shim::DT_VIRTUAL_REGISTER => register(Reg::Virtual {
            loc: Loc::virtual_register(raw.index),
            is_whole: raw.flags & shim::DT_SUBREGISTER == 0,
        }),
        shim::DT_IMMEDIATE => Operand::Imm(value),
        shim::DT_FRAME_INDEX => Operand::FrameIndex(value as i32),
        shim::DT_POOL_ENTRY => Operand::PoolEntry {
            index: raw.index,
            offset: value,
            target_flags: raw.flags,
        },
        shim::DT_SYMBOL => Operand::Symbol {
            symbol: SymbolId(raw.index),
            offset: value,
            target_flags: raw.flags,
        },
        shim::DT_REGISTER_MASK => {
            // SAFETY: for this kind the payload is a register mask.
            Operand::Preserved(unsafe { machine.preserved_by(raw.payload.mask) })
        }
        shim::DT_BLOCK_OPERAND => Operand::Block(BlockId(raw.index)),
        _ => Operand::Other,
    }
}

fn memory(raw: &DtMemory) -> Memory {
    let flags = memory_flags(raw.flags);
    Memory {
        id: MemoryId(raw.id),
        object: match raw.kind {
            shim::DT_IR_MEMORY if !flags.may_misname_object() => Object::Ir(raw.object),
            shim::DT_SPILL_MEMORY => Object::SpillSlot(raw.object as u32),
            shim::DT_CONSTANT_MEMORY => Object::Constant,
            _ => Object::Unknown,
        },
        offset: raw.offset,
        size: raw.size.try_into().unwrap_or(0),
        align: raw.align,
        flags,
    }
}

fn memory_flags(raw: u32) -> MemoryFlags {
    MemoryFlags::from_bits_truncate(raw as u16).with_conclusions()
}

fn brief_operand(tables: &Tables, DtBriefOperand { kind, value }: DtBriefOperand) -> Operand {
    let register = |reg| {
        Operand::Reg(RegOperand {
            reg,
            flags: RegFlags::empty(),
            class: None,
        })
    };
    match kind {
        shim::DT_REGISTER => register(tables.register(value as u32)),
        shim::DT_VIRTUAL_REGISTER => register(Reg::Virtual {
            loc: Loc::virtual_register(value as u32),
            is_whole: true,
        }),
        shim::DT_IMMEDIATE => Operand::Imm(value.into()),
        shim::DT_FRAME_INDEX => Operand::FrameIndex(value),
        _ => Operand::Other,
    }
}

fn skimmed(tables: &Tables, raw: &DtSkimmedInst) -> Option<SkimmedInst> {
    let flags = InstFlags::from_bits_truncate(raw.flags);
    if flags.intersects(InstFlags::CALL | InstFlags::FRAME_SETUP | InstFlags::FRAME_DESTROY) {
        let is_pure = flags.with_conclusions().contains(InstFlags::PURE_CALLEE);
        return (!is_pure).then_some(SkimmedInst::Barrier);
    }
    let operands = raw.operands.map(|raw| brief_operand(tables, raw));
    let is_fixed =
        raw.object != 0 && memory_flags(raw.memory_flags).contains(MemoryFlags::FIXED_ADDRESS);
    Some(SkimmedInst::Op {
        op: tables.target.meaning(Opcode(raw.opcode), &operands)?,
        object: is_fixed.then_some((raw.object, raw.offset)),
    })
}

impl MachineFunction<'_> {
    /// # Safety
    /// `mask` must be one of this function's register masks.
    unsafe fn preserved_by(&self, mask: *const u32) -> RegSet {
        if self.last_mask.get().0 != mask {
            // SAFETY: the caller vouches for the mask.
            self.last_mask
                .set((mask, unsafe { self.tables.preserved_by(mask) }));
        }
        self.last_mask.get().1
    }

    /// The two ends of each COPY.
    pub fn copies(&self) -> Vec<[Operand; 2]> {
        // SAFETY: `raw` is valid, and the array is copied before the next call.
        let operands = unsafe {
            let list = shim::dt_copies(self.raw);
            slice(list.data, list.size)
        };
        let ends = |pair: &[DtOperand; 2]| pair.each_ref().map(|raw| operand(self, raw));
        operands.as_chunks().0.iter().map(ends).collect()
    }
}

impl Host for MachineFunction<'_> {
    fn outline(&self) -> Outline {
        let tables = self.tables;
        // SAFETY: `raw` is valid, and everything lent is copied before the next call.
        unsafe {
            let raw = shim::dt_outline(self.raw);
            let block = |block: &shim::DtBlock| BlockOutline {
                successors: slice(block.successors, block.successor_count as usize)
                    .iter()
                    .copied()
                    .map(BlockId)
                    .collect(),
                live_in: tables.set(DtRegisters {
                    data: block.live_ins,
                    size: block.live_in_count as usize,
                }),
                flags_live_in: slice(block.live_ins, block.live_in_count as usize)
                    .iter()
                    .any(|number| tables.register((*number).into()) == Reg::Flags),
                returns: block.flags & shim::DT_BLOCK_RETURNS != 0,
                is_entered_indirectly: block.flags & shim::DT_BLOCK_ENTERED_INDIRECTLY != 0,
                is_landing_pad: block.flags & shim::DT_BLOCK_LANDING_PAD != 0,
                is_aligned: block.flags & shim::DT_BLOCK_ALIGNED != 0,
            };
            Outline {
                blocks: slice(raw.blocks, raw.block_count)
                    .iter()
                    .map(block)
                    .collect(),
                reserved: tables.wholly_in(raw.reserved),
                callee_saved: tables.set(raw.callee_saved),
                saved: tables.set(raw.saved),
                tracks_liveness: raw.tracks_liveness,
                has_funclets: raw.has_funclets,
                is_reentered: raw.is_reentered,
                is_big_endian: raw.is_big_endian,
                is_size_optimised: raw.is_size_optimised,
                is_elf: raw.is_elf,
                uses_global_isel: raw.uses_global_isel,
            }
        }
    }

    fn skim(&self, block: BlockId) -> Skim {
        let tables = self.tables;
        // SAFETY: `raw` is valid, the table covers every opcode, and the array is copied at once.
        let (listed, length) = unsafe {
            let skim = shim::dt_skim(self.raw, block.0, tables.skimmed_opcodes.as_ptr());
            (slice(skim.data, skim.size), skim.length as usize)
        };
        let mut insts = Vec::with_capacity(listed.len());
        insts.extend(listed.iter().filter_map(|raw| skimmed(tables, raw)));
        Skim { insts, length }
    }

    fn describe(&self, block: BlockId) -> Block {
        let tables = self.tables;
        // SAFETY: `raw` is valid, and the arrays are copied before the next call.
        let (insts, mut operands, mut memories) = unsafe {
            let code = shim::dt_describe(self.raw, block.0);
            (
                slice(code.insts, code.inst_count),
                slice(code.operands, code.operand_count),
                slice(code.memory, code.memory_count),
            )
        };
        // SAFETY: `raw` is valid for as long as `self` is.
        let is_mach_o = unsafe { shim::dt_is_mach_o(self.raw) };
        let mut block = Block {
            insts: Vec::with_capacity(insts.len()),
            debug_uses: Vec::new(),
        };
        for raw in insts {
            let (own_operands, own_memory);
            (own_operands, operands) = operands.split_at(raw.operand_count as usize);
            (own_memory, memories) = memories.split_at(raw.memory_count as usize);
            let position = block.insts.len();
            // An instruction is large, so it is filled in where it stays.
            let inst = block.insts.push_mut(Inst {
                id: InstId(raw.id),
                opcode: Opcode(raw.opcode),
                flags: InstFlags::from_bits_truncate(raw.flags).with_conclusions(),
                operands: Default::default(),
                memory: Default::default(),
            });
            inst.operands
                .extend(own_operands.iter().map(|raw| operand(self, raw)));
            own_memory
                .iter()
                .for_each(|raw| inst.memory.push(memory(raw)));
            if inst.is(InstFlags::DEBUG) {
                block
                    .debug_uses
                    .extend(inst.registers().map(|(operand, register)| DebugUse {
                        inst: inst.id,
                        operand,
                        reg: register.reg,
                        position,
                    }));
                block.insts.pop();
                continue;
            }
            if is_mach_o {
                tables.target.pin_for_linker_hints(inst);
            }
            tables.target.add_hidden_operands(inst);
            for added in &mut inst.operands[own_operands.len()..] {
                if let Operand::Reg(register) = added {
                    register.flags |= RegFlags::HIDDEN;
                }
            }
        }
        block
    }

    fn profile(&self) -> Vec<BlockProfile> {
        // SAFETY: `raw` is valid, and the array is copied before the next call.
        let profiles = unsafe {
            let list = shim::dt_profile(self.raw);
            slice(list.data, list.size)
        };
        let convert = |raw: &shim::DtBlockProfile| BlockProfile {
            frequency: raw.frequency,
            loop_header: optional(raw.loop_header).map(BlockId),
            outer_header: optional(raw.outer_header).map(BlockId),
            loop_must_progress: raw.loop_must_progress,
        };
        profiles.iter().map(convert).collect()
    }

    fn frame(&self) -> Frame {
        // SAFETY: `raw` is valid, and the array is copied before the next call.
        let (raw, objects) = unsafe {
            let raw = shim::dt_frame(self.raw);
            (raw, slice(raw.objects, raw.object_count))
        };
        let convert = |raw: &shim::DtFrameObject| FrameObject {
            size: raw.size,
            align: raw.align,
            flags: ObjectFlags::from_bits_truncate(raw.flags as u8),
        };
        Frame {
            objects: objects.iter().map(convert).collect(),
            outgoing_arguments_size: raw.outgoing_arguments_size,
            local_block_size: raw.local_block_size,
            protector: optional(raw.protector),
            has_frame_pointer: raw.has_frame_pointer,
            is_realigned: raw.is_realigned,
            has_stack_map: raw.has_stack_map,
        }
    }

    fn blocks_writing(&self, register: Loc) -> Vec<BlockId> {
        let number = self.tables.whole_number(register);
        // SAFETY: `raw` is valid, and the array is copied before the next call.
        unsafe { block_ids(shim::dt_blocks_writing(self.raw, number)) }
    }

    fn may_alias(&self, a: MemoryId, b: MemoryId, use_types: bool) -> bool {
        // SAFETY: `raw` is valid, and the ids are its own.
        unsafe { shim::dt_may_alias(self.raw, a.0, b.0, use_types) }
    }

    fn storage(&self, memory: MemoryId, size: u64, align: u32) -> Option<Storage> {
        // SAFETY: `raw` is valid, and the id is its own.
        match unsafe { shim::dt_storage(self.raw, memory.0, size, align) } {
            shim::DT_LOCAL_STORAGE => Some(Storage::Frame),
            shim::DT_GLOBAL_STORAGE => Some(Storage::Global),
            shim::DT_ARGUMENT_STORAGE => Some(Storage::Argument),
            _ => None,
        }
    }

    fn tail_duplication_limit(&self) -> usize {
        // SAFETY: `raw` is valid.
        unsafe { shim::dt_tail_duplication_limit(self.raw) as usize }
    }

    fn widest_assembly_operand(&self) -> u32 {
        // SAFETY: `raw` is valid.
        unsafe { shim::dt_widest_assembly_operand(self.raw) }
    }

    fn has_attribute(&self, name: &str) -> bool {
        self.ir.has_attribute(name) || self.ir.string_attribute(name).is_some()
    }

    fn has_feature(&self, name: &str) -> bool {
        // SAFETY: `raw` is valid, and the shim does not keep the name.
        unsafe { shim::dt_has_feature(self.raw, name.into()) }
    }

    fn tune_cpu(&self) -> String {
        // SAFETY: `raw` is valid, and the subtarget owns the name.
        unsafe { shim::dt_tune_cpu(self.raw).read().into_owned() }
    }

    fn cost(&self, opcode: Opcode) -> Option<Cost> {
        let mut cost = shim::DtCost::default();
        // SAFETY: `raw` is valid, and the opcode is the target's.
        let is_known = unsafe { shim::dt_opcode_cost(self.raw, opcode.0, &mut cost) };
        is_known.then_some(Cost {
            latency: cost.latency,
            is_in_order: cost.is_in_order,
            cycles_apart: cost.cycles_apart,
        })
    }

    fn live_segments(&self) -> Vec<LiveSegment> {
        // SAFETY: `raw` is valid, and the array is copied before the next call.
        let segments = unsafe {
            let list = shim::dt_live_segments(self.raw);
            slice(list.data, list.size)
        };
        let convert = |raw: &shim::DtLiveSegment| LiveSegment {
            start: raw.start,
            end: raw.end,
            class: raw.register_class as u16,
        };
        segments.iter().map(convert).collect()
    }

    fn position(&self, inst: InstId) -> u32 {
        // SAFETY: `raw` is valid, and the id is live.
        unsafe { shim::dt_position(self.raw, inst.0) }
    }

    fn register_use(&self, register: Loc) -> RegisterUse {
        let index = register.virtual_index().expect("it is virtual");
        // SAFETY: `raw` is valid, and the register is the function's.
        let raw = unsafe { shim::dt_register_use(self.raw, index) };
        RegisterUse {
            mentions: raw.mentions,
            is_copied: raw.is_copied,
            is_tied: raw.is_tied,
            spans_blocks: raw.spans_blocks,
        }
    }

    fn literal_count(&self) -> u32 {
        // SAFETY: `raw` is valid.
        unsafe { shim::dt_literal_count(self.raw) }
    }

    fn literals(&self) -> Vec<Literal> {
        // SAFETY: `raw` is valid, and everything lent is copied before the next call.
        unsafe {
            let list = shim::dt_literals(self.raw);
            let convert = |raw: &shim::DtLiteral| Literal {
                bytes: slice(raw.bytes.data.cast(), raw.bytes.size).to_vec(),
                mentions: raw.mentions,
            };
            slice(list.data, list.size).iter().map(convert).collect()
        }
    }
}
