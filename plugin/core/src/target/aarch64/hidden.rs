//! Registers that LLVM uses without saying so.

use crate::machine::{Function, Inst};
use crate::target::Restrictions;

pub struct Hidden;

impl Hidden {
    pub fn new(_opcodes: &[&'static str]) -> Hidden {
        Hidden
    }

    pub fn add_operands(&self, _inst: &mut Inst) {}
}

pub fn restrictions(function: &Function) -> Restrictions {
    Restrictions {
        is_frozen: !function.outline.tracks_liveness || function.host.has_attribute("naked"),
        ..Restrictions::default()
    }
}
