//! Decides which copies of a function may be padded, and asks the cost model what each would save.

use super::operation::{self, DESTINATION, LENGTH, Operation, SOURCE};
use super::refusal::Refusal;
use crate::ffi::ir::IrFunction;
use crate::ffi::ir_pass::IrModule;
use crate::ffi::objects;
use dovetail_core::memcpy::choice::Offer;
use dovetail_core::memcpy::{
    FEATURES, Goal, INLINE_LIMIT, REALIGNED_FROM, Source, Target, Transfer, WORD,
};
use inkwell::AddressSpace;
use inkwell::module::Linkage;
use inkwell::targets::ByteOrdering;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{FunctionValue, GlobalValue, InstructionValue, PointerValue};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

/// Each of these either checks accesses against an object's size, or lays out the stack itself.
const SANITIZERS: [&str; 8] = [
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memtag",
    "sanitize_memory",
    "sanitize_thread",
    "sanitize_type",
    "sanitize_numerical_stability",
    "safestack",
];
const STACK_PROTECTORS: [&str; 3] = ["ssp", "sspstrong", "sspreq"];

/// The features that each `target-cpu` and `target-features` imply. Asking LLVM takes a millisecond.
pub type Subtargets = RefCell<HashMap<[Option<String>; 2], Vec<&'static str>>>;

pub struct Judgement<'a> {
    pub operation: Operation<'a>,
    pub outcome: Result<Candidate<'a>, Refusal>,
}

pub struct Candidate<'a> {
    pub length: u32,
    pub destination: Slot<'a>,
    pub origin: Origin<'a>,
    pub offer: Offer,
    pub has_outlinable_tail: bool,
}

pub enum Origin<'a> {
    Fill,
    Slot(Slot<'a>),
    /// The padded copy reads a clone of this.
    Constant(GlobalValue<'a>),
    /// The padded copy is one store of this constant's bytes.
    Immediate(GlobalValue<'a>, u128),
}

/// An alloca of a fixed size, as it was before any edit.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub alloca: InstructionValue<'a>,
    pub element: BasicTypeEnum<'a>,
    pub count: u32,
    pub alignment: u32,
}

impl<'a> Candidate<'a> {
    pub fn constant(&self) -> Option<GlobalValue<'a>> {
        match self.origin {
            Origin::Constant(global) | Origin::Immediate(global, _) => Some(global),
            Origin::Fill | Origin::Slot(_) => None,
        }
    }
}

/// Judges every memcpy and memset but those that already move whole words.
pub fn judge<'a>(
    module: &IrModule<'a>,
    function: FunctionValue<'a>,
    subtargets: &Subtargets,
) -> Vec<Judgement<'a>> {
    let instructions =
        || (function.get_basic_block_iter()).flat_map(|block| block.get_instructions());
    let is_ragged = |operation: &Operation| {
        let length = operation.integer(LENGTH).get_zero_extended_constant();
        length.is_none_or(|length| !length.is_multiple_of(WORD.into()))
    };
    let operations = instructions().filter_map(Operation::recognise);
    let operations: Vec<_> = operations.filter(is_ragged).collect();
    if operations.is_empty() {
        return Vec::new();
    }
    let judge = Judge {
        module,
        function,
        subtargets,
        target: OnceCell::new(),
    };
    let bar = if judge.has("optnone") {
        Err(Refusal::NotOptimised)
    } else if SANITIZERS.iter().any(|name| judge.has(name)) {
        Err(Refusal::Instrumented)
    } else if instructions().any(|one| operation::calls(one, "llvm.objectsize.")) {
        Err(Refusal::ObjectSize)
    } else {
        Ok(())
    };
    let judgement = |operation| Judgement {
        operation,
        outcome: bar.and_then(|()| judge.candidate(operation)),
    };
    operations.into_iter().map(judgement).collect()
}

fn require(condition: bool, otherwise: Refusal) -> Result<(), Refusal> {
    condition.then_some(()).ok_or(otherwise)
}

struct Judge<'m, 'a> {
    module: &'m IrModule<'a>,
    function: FunctionValue<'a>,
    subtargets: &'m Subtargets,
    target: OnceCell<Target>,
}

impl<'a> Judge<'_, 'a> {
    /// An attribute may be a string in one LLVM and built into the next.
    fn has(&self, attribute: &str) -> bool {
        let function = IrFunction::from(self.function);
        function.has_attribute(attribute) || function.string_attribute(attribute).is_some()
    }

    fn is_protected(&self) -> bool {
        STACK_PROTECTORS.iter().any(|name| self.has(name))
    }

    fn goal(&self) -> Goal {
        match (self.has("minsize"), self.has("optsize")) {
            (true, _) => Goal::MinimumSize,
            (false, true) => Goal::Size,
            (false, false) => Goal::Speed,
        }
    }

    fn target(&self) -> &Target {
        self.target.get_or_init(|| {
            let attribute = |name| IrFunction::from(self.function).string_attribute(name);
            let key =
                ["target-cpu", "target-features"].map(|name| attribute(name).map(String::from));
            let ask = || self.module.features(self.function, &FEATURES);
            let mut features = self
                .subtargets
                .borrow_mut()
                .entry(key)
                .or_insert_with(ask)
                .clone();
            features.retain(|&feature| feature != "neon" || !self.has("noimplicitfloat"));
            // On Darwin, only minsize changes how a copy is lowered.
            let goal = match self.goal() {
                Goal::Size if self.module.is_darwin() => Goal::Speed,
                goal => goal,
            };
            let mut target = Target::new(goal, |feature| features.contains(&feature));
            target.big_endian = self.module.layout.get_byte_ordering() == ByteOrdering::BigEndian;
            target.frame_pointer = attribute("frame-pointer").is_some_and(|kind| kind != "none");
            target.position_independent = self.module.is_position_independent();
            target
        })
    }

    fn candidate(&self, operation: Operation<'a>) -> Result<Candidate<'a>, Refusal> {
        require(!operation.is_volatile(), Refusal::Volatile)?;
        let length = operation.integer(LENGTH).get_zero_extended_constant();
        let length = length.ok_or(Refusal::VariableLength)?;
        require(length <= INLINE_LIMIT.into(), Refusal::TooLong)?;
        let length = length as u32;

        let destination = plain(operation.pointer(DESTINATION))?;
        let destination = objects::as_alloca(destination).ok_or(Refusal::DestinationNotLocal)?;
        let refusals = [Refusal::DestinationNotLocal, Refusal::PartOfDestination];
        let destination = self.whole_slot(destination, length, refusals)?;

        let (mut origin, source, source_alignment) = self.source(operation, length)?;
        let transfer = Transfer {
            length,
            source,
            source_alignment,
            is_store: false,
        };
        // An internal constant is a variable of the source, which a debugger should still find.
        // To the stack protector a memcpy takes the slot's address, and a store does not.
        if let Origin::Constant(global) = origin
            && global.get_linkage() != Linkage::Internal
            && !self.is_protected()
            && let Some(value) = transfer.as_store(self.target())
        {
            origin = Origin::Immediate(global, value);
        }
        let as_store = matches!(origin, Origin::Immediate(..));
        let offer = Offer {
            saving: transfer.saving(as_store, self.target()),
            goal: self.goal(),
            needs_clone: matches!(origin, Origin::Constant(_)),
        };
        Ok(Candidate {
            length,
            destination,
            origin,
            offer,
            has_outlinable_tail: transfer.has_outlinable_tail(self.target())
                && !self.has("nooutline"),
        })
    }

    /// The source as the rewriter and the cost model see it, and its alignment.
    fn source(
        &self,
        operation: Operation<'a>,
        length: u32,
    ) -> Result<(Origin<'a>, Source, u32), Refusal> {
        if operation.is_memset {
            let byte = operation.integer(SOURCE).get_zero_extended_constant();
            return Ok((Origin::Fill, Source::Fill(byte.map(|b| b as u8)), WORD));
        }
        let realigned = if length >= REALIGNED_FROM { WORD } else { 1 };
        let pointer = plain(operation.pointer(SOURCE))?;
        if let Some(alloca) = objects::as_alloca(pointer) {
            let refusals = [Refusal::SourceNotFixed, Refusal::PartOfSource];
            let slot = self.whole_slot(alloca, length, refusals)?;
            return Ok((
                Origin::Slot(slot),
                Source::Local,
                slot.alignment.max(realigned),
            ));
        }
        let global = objects::as_global_variable(pointer).ok_or(Refusal::SourceNotFixed)?;
        let facts = objects::describe_constant(global);
        require(
            facts.is_final && !global.is_thread_local(),
            Refusal::SourceNotFixed,
        )?;
        require(!facts.has_section, Refusal::SourcePlaced)?;
        let size = self.module.layout.get_abi_size(&global.get_value_type());
        require(size == length.into(), Refusal::PartOfSource)?;

        let alignment = (global.get_alignment()).max(if facts.can_realign { realigned } else { 1 });
        let bytes = objects::constant_bytes(global, length);
        let source = bytes.map_or(Source::Relocated, Source::Bytes);
        Ok((Origin::Constant(global), source, alignment))
    }

    fn whole_slot(
        &self,
        alloca: InstructionValue<'a>,
        length: u32,
        [not_fixed, not_whole]: [Refusal; 2],
    ) -> Result<Slot<'a>, Refusal> {
        let in_entry = alloca.get_parent() == self.function.get_first_basic_block();
        let count = operation::operand(alloca, 0).into_int_value();
        let count = count.get_zero_extended_constant().filter(|_| in_entry);
        let count = count.ok_or(not_fixed)?;
        let element = alloca.get_allocated_type().map_err(|_| not_fixed)?;
        let size = self.module.layout.get_abi_size(&element).checked_mul(count);
        require(size == Some(length.into()), not_whole)?;
        let slot = Slot {
            alloca,
            element,
            count: count as u32,
            alignment: alloca.get_alignment().map_err(|_| not_fixed)?,
        };
        require(self.keeps_canary(slot, length), Refusal::StackProtector)?;
        Ok(slot)
    }

    /// The padded type wraps the old one in a struct and adds no array, so the stack protector
    /// classes it as before, with two exceptions: it has rules of its own for a counted alloca, and
    /// on Darwin for an outermost array of any type. Also, a slot that the back end would not have
    /// aligned may touch the canary, and padding would then absorb a small overflow.
    fn keeps_canary(&self, slot: Slot, length: u32) -> bool {
        let byte = self.module.module.get_context().i8_type().into();
        let is_other_array = match slot.element {
            BasicTypeEnum::ArrayType(array) => array.get_element_type() != byte,
            _ => false,
        };
        let is_classed_apart = slot.count != 1 || (is_other_array && self.module.is_darwin());
        !self.is_protected() || (length >= REALIGNED_FROM && !is_classed_apart)
    }
}

fn plain(pointer: PointerValue) -> Result<PointerValue, Refusal> {
    let is_plain = pointer.get_type().get_address_space() == AddressSpace::default();
    require(is_plain, Refusal::AddressSpace).map(|()| pointer)
}
