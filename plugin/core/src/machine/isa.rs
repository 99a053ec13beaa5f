//! Opcodes, found by name: their numbers are private to each build of LLVM.

use super::RegSet;
use rustc_hash::FxHashMap;
use std::hash::Hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub u32);

pub struct Isa {
    names: Vec<&'static str>,
    classes: Vec<RegSet>,
}

impl Isa {
    /// Takes the name of each opcode and the members of each register class, by number.
    pub fn new(names: Vec<&'static str>, classes: Vec<RegSet>) -> Isa {
        Isa { names, classes }
    }

    pub fn name(&self, opcode: Opcode) -> &'static str {
        self.names[opcode.0 as usize]
    }

    /// A linear search: keep the result.
    pub fn find(&self, name: &str) -> Option<Opcode> {
        self.names
            .iter()
            .position(|known| *known == name)
            .map(|number| Opcode(number as u32))
    }

    pub fn class(&self, class: u16) -> RegSet {
        self.classes[usize::from(class)]
    }
}

/// What a target makes of some of its opcodes' names, and the way back.
pub struct OpcodeTable<Form> {
    forms: Vec<Option<Form>>,
    opcodes: FxHashMap<Form, Opcode>,
}

impl<Form: Copy + Eq + Hash> OpcodeTable<Form> {
    pub fn new(names: &[&str], parse: impl Fn(&str) -> Option<Form>) -> Self {
        let forms: Vec<_> = names.iter().map(|name| parse(name)).collect();
        let numbered = forms.iter().zip(0..);
        let opcodes = numbered
            .filter_map(|(form, number)| Some(((*form)?, Opcode(number))))
            .collect();
        OpcodeTable { forms, opcodes }
    }

    pub fn form(&self, opcode: Opcode) -> Option<Form> {
        self.forms[opcode.0 as usize]
    }

    pub fn opcode(&self, form: Form) -> Option<Opcode> {
        self.opcodes.get(&form).copied()
    }

    /// By opcode: whether it has a form that `accepts`.
    pub fn select(&self, accepts: impl Fn(Form) -> bool) -> Vec<bool> {
        let forms = self.forms.iter();
        forms.map(|form| form.is_some_and(&accepts)).collect()
    }
}
