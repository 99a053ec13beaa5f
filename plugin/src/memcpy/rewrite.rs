//! Pads a copy, its stack slots and its constant.

use super::eligibility::{Candidate, Origin, Slot};
use super::operation::{self, DESTINATION, LENGTH, Operation, SOURCE};
use crate::ffi::ir_pass::IrModule;
use crate::ffi::objects;
use dovetail_core::memcpy::{WORD, padded};
use inkwell::attributes::AttributeLoc;
use inkwell::context::ContextRef;
use inkwell::module::Linkage;
use inkwell::types::BasicType;
use inkwell::values::{BasicValueEnum, CallSiteValue, GlobalValue};
use std::collections::HashMap;
use std::num::NonZeroU32;

/// Whether a constant may be deleted once nothing uses it.
pub fn is_removable(global: GlobalValue) -> bool {
    matches!(global.get_linkage(), Linkage::Private | Linkage::Internal)
        && global.get_comdat().is_none()
}

/// Some LLVMs' markers start with a size, and order only the accesses within it.
fn grow_lifetime_markers(slot: Slot, length: u32) {
    let calls = objects::calls_using(slot.alloca).into_iter();
    for marker in calls.filter(|call| operation::calls(*call, "llvm.lifetime.")) {
        if let BasicValueEnum::IntValue(size) = operation::operand(marker, 0)
            && size.get_zero_extended_constant() == Some(length.into())
        {
            marker.set_operand(0, size.get_type().const_int(padded(length).into(), false));
        }
    }
}

pub struct Rewriter<'m, 'a> {
    module: &'m IrModule<'a>,
    context: ContextRef<'a>,
    /// Each constant that a padded copy used to read, and its clone if it has one.
    clones: HashMap<GlobalValue<'a>, Option<GlobalValue<'a>>>,
}

impl<'m, 'a> Rewriter<'m, 'a> {
    pub fn new(module: &'m IrModule<'a>) -> Self {
        Rewriter {
            module,
            context: module.module.get_context(),
            clones: HashMap::new(),
        }
    }

    pub fn pad(&mut self, operation: Operation<'a>, candidate: &Candidate<'a>) {
        let length = candidate.length;
        self.grow(candidate.destination, length);
        match &candidate.origin {
            Origin::Fill => {}
            Origin::Slot(slot) => self.grow(*slot, length),
            Origin::Constant(global) => {
                let clone = self.clone_of(*global, length);
                operation.call.set_operand(SOURCE, clone);
            }
            Origin::Immediate(global, value) => {
                self.clones.entry(*global).or_default();
                return self.replace_by_store(operation, *value, candidate);
            }
        }
        let length_type = operation.integer(LENGTH).get_type();
        let new_length = length_type.const_int(padded(length).into(), false);
        operation.call.set_operand(LENGTH, new_length);
        // Its list of fields no longer covers the copy.
        objects::clear_metadata(operation.call, self.context.get_kind_id("tbaa.struct"));

        let call = CallSiteValue::try_from(operation.call).expect("an operation is a call");
        let align = |operand, alignment: u32| {
            call.set_alignment_attribute(AttributeLoc::Param(operand), alignment.max(WORD));
        };
        align(DESTINATION, candidate.destination.alignment);
        match &candidate.origin {
            Origin::Slot(slot) => align(SOURCE, slot.alignment),
            Origin::Constant(global) => align(SOURCE, global.get_alignment()),
            Origin::Fill | Origin::Immediate(..) => {}
        }
    }

    /// The new type follows from the slot as it was planned, so growing it twice is growing it once.
    /// The padding is single bytes, because a new array could bring a stack canary.
    fn grow(&self, slot: Slot<'a>, length: u32) {
        let mut fields = vec![match slot.count {
            1 => slot.element,
            count => slot.element.array_type(count).into(),
        }];
        fields
            .extend((length..padded(length)).map(|_| self.context.i8_type().as_basic_type_enum()));
        objects::set_allocated_type(slot.alloca, self.context.struct_type(&fields, true));
        let count_type = operation::operand(slot.alloca, 0)
            .into_int_value()
            .get_type();
        slot.alloca.set_operand(0, count_type.const_int(1, false));
        let aligned = slot.alloca.set_alignment(slot.alignment.max(WORD));
        aligned.expect("an alloca has an alignment");
        grow_lifetime_markers(slot, length);
    }

    fn clone_of(&mut self, global: GlobalValue<'a>, length: u32) -> GlobalValue<'a> {
        *self
            .clones
            .entry(global)
            .or_default()
            .get_or_insert_with(|| {
                let contents = global.get_initializer().expect("a final constant has one");
                let zeros = self.context.i8_type().array_type(padded(length) - length);
                let fields = [contents, zeros.const_zero().into()];
                let contents = self.context.const_struct(&fields, true);
                let name = format!("{}.padded", global.get_name().to_string_lossy());
                let clone = (self.module.module).add_global(contents.get_type(), None, &name);
                clone.set_initializer(&contents);
                clone.set_constant(true);
                clone.set_linkage(Linkage::Private);
                clone.set_unnamed_addr(true);
                clone.set_alignment(global.get_alignment().max(WORD));
                clone
            })
    }

    /// The back end would use immediates too, but would still emit the constant.
    fn replace_by_store(&self, operation: Operation<'a>, value: u128, candidate: &Candidate<'a>) {
        let bits = NonZeroU32::new(8 * padded(candidate.length)).expect("no padded copy is empty");
        let integer = self
            .context
            .custom_width_int_type(bits)
            .expect("it is at most four words");
        let value = integer.const_int_arbitrary_precision(&[value as u64, (value >> 64) as u64]);
        let builder = self.context.create_builder();
        // This takes the call's source location too.
        builder.position_before(&operation.call);
        let store = builder.build_store(operation.pointer(DESTINATION), value);
        let store = store.expect("the builder has a position");
        (store.set_alignment(candidate.destination.alignment.max(WORD)))
            .expect("a store has an alignment");
        let assignment = self.context.get_kind_id("DIAssignID");
        if let Some(link) = operation.call.get_metadata(assignment) {
            store.set_metadata(link, assignment).expect("it is a node");
        }
        operation.call.erase_from_basic_block();
    }

    pub fn retire_unused_constants(self) {
        for (global, clone) in self.clones {
            if is_removable(global) && objects::count_uses(global) == 0 {
                objects::retire(global, clone);
            }
        }
    }
}
