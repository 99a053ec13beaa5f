//! Registers that LLVM uses without saying so: how a target's table becomes operands.
//!
//! A pseudo-instruction that the table does not list may read and write any register.
//! docs/hidden-registers.md says how the tables were made.

use crate::machine::{
    Function, Inst, InstFlags, Isa, Loc, Operand, Reg, RegFlags, RegOperand, RegSet, Stage,
};
use std::sync::OnceLock;

/// What an instruction does, or demands, beyond what its operands say.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    /// It may overwrite these registers.
    Spoils(RegSet),
    SpoilsFlags,
    /// It may overwrite the register of this source operand.
    SpoilsOperand(usize),
    /// It reads all of each source register, whatever the view.
    ReadsWhole,
    /// Every operand must keep its register.
    Pinned,
    /// Its results from this operand on must differ from every source.
    EarlyFrom(usize),
    /// Its explicit operands from this one on must be in the class with these members.
    WithinFrom(usize, RegSet),
    /// It may read and write every register, the flags and memory.
    Anything,
    /// The effects hold for those instructions that pass the test.
    If(fn(&Inst) -> bool, &'static [Effect]),
}

/// Opcodes, parted by spaces, and their effects. A `*` in a name stands for any text.
pub type Row = (&'static str, &'static [Effect]);

pub struct Table {
    pub rows: &'static [Row],
    /// The effects of every call that comes back, beside those of its row.
    pub calls: &'static [Effect],
    /// Every register that Dovetail follows, but for the stack pointer.
    pub registers: RegSet,
    pub whole: fn(Loc) -> Reg,
}

/// The pseudo-instructions that all targets have. Those that emit nothing need no row.
const COMMON: &[Row] = &[
    ("COPY", &[]),
    // The stack guard's expansion may need a low register, which its class does not say.
    ("BUNDLE LOAD_STACK_GUARD", &[Effect::Pinned]),
    // It counts on whatever wrote its source to have cleared the rest of that register.
    ("SUBREG_TO_REG", &[Effect::Pinned, Effect::ReadsWhole]),
    // Programs often forget to name the flags, and stock code seldom shows it.
    (
        "INLINEASM INLINEASM_BR",
        &[Effect::Pinned, Effect::SpoilsFlags],
    ),
];

/// One of the names of a row.
struct Pattern {
    start: &'static str,
    /// What follows the `*`, if it has one.
    end: Option<&'static str>,
    effects: &'static [Effect],
}

impl Pattern {
    fn matches(&self, name: &str) -> bool {
        match self.end {
            Some(end) => name
                .strip_prefix(self.start)
                .is_some_and(|rest| rest.ends_with(end)),
            None => self.start == name,
        }
    }
}

fn patterns(&(names, effects): &Row) -> impl Iterator<Item = Pattern> + use<> {
    names.split(' ').map(move |name| {
        let (start, end) = name.split_once('*').unzip();
        Pattern {
            start: start.unwrap_or(name),
            end,
            effects,
        }
    })
}

pub struct Hidden {
    table: &'static Table,
    patterns: Vec<Pattern>,
    /// By opcode: its pattern's number. Most opcodes are never seen, so each is looked up when it is.
    rows: Vec<OnceLock<Option<u16>>>,
    classes: Vec<RegSet>,
}

impl Hidden {
    pub fn new(table: &'static Table, opcodes: usize, classes: &[RegSet]) -> Hidden {
        Hidden {
            table,
            patterns: table.rows.iter().chain(COMMON).flat_map(patterns).collect(),
            rows: vec![OnceLock::new(); opcodes],
            classes: classes.to_vec(),
        }
    }

    pub fn add_operands(&self, isa: &Isa, inst: &mut Inst) {
        let row = self.rows[inst.opcode.0 as usize].get_or_init(|| {
            let name = isa.name(inst.opcode);
            let found = self
                .patterns
                .iter()
                .position(|pattern| pattern.matches(name));
            found.map(|number| number as u16)
        });
        match *row {
            Some(number) => self.apply(self.patterns[usize::from(number)].effects, inst),
            None if inst.is(InstFlags::PSEUDO) && !inst.is(InstFlags::META) => {
                self.apply(&[Effect::Anything], inst);
            }
            None => {}
        }
        if inst.is(InstFlags::CALL) {
            // Among these are the calls that get a KCFI check, whose scratch depends on the target.
            if inst.is(InstFlags::ANNOTATED) {
                pin(inst, RegSet::ALL);
            }
            if !inst.is(InstFlags::RETURN) {
                self.apply(self.table.calls, inst);
                // A helper of a prologue or an epilogue has a convention that nothing states.
                if inst.preserved().is_none() && !inst.is(InstFlags::PSEUDO) {
                    self.apply(&[Effect::Anything], inst);
                }
                // The callee may pop its arguments. GlobalISel's calls do not say so.
                if !inst.defines().contains(Loc::SP) {
                    let flags = RegFlags::DEF | RegFlags::BUILT_IN;
                    add_implicit(inst, (self.table.whole)(Loc::SP), flags);
                }
            }
        }
    }

    fn apply(&self, effects: &[Effect], inst: &mut Inst) {
        for effect in effects {
            match *effect {
                Effect::Spoils(registers) => self.spoil(inst, registers),
                Effect::SpoilsFlags if inst.writes_flags() => {}
                Effect::SpoilsFlags => add_spoiled(inst, Reg::Flags),
                Effect::SpoilsOperand(index) => {
                    if let Some(Operand::Reg(source)) = inst.operands.get(index) {
                        self.spoil(inst, source.reg.physical());
                    }
                }
                Effect::ReadsWhole => {
                    for reg in inst.reads().map(self.table.whole) {
                        add_implicit(inst, reg, RegFlags::BUILT_IN);
                    }
                }
                Effect::Pinned => pin(inst, RegSet::ALL),
                Effect::EarlyFrom(first) => {
                    for result in explicit_from(inst, first).filter(|operand| operand.is_def()) {
                        result.flags |= RegFlags::EARLY_CLOBBER;
                    }
                }
                Effect::WithinFrom(first, members) => self.confine(inst, first, members),
                Effect::Anything => {
                    inst.flags |= InstFlags::SIDE_EFFECTS | InstFlags::LOADS | InstFlags::STORES;
                    pin(inst, RegSet::ALL);
                    for reg in self.table.registers.map(self.table.whole) {
                        add_implicit(inst, reg, RegFlags::BUILT_IN);
                    }
                    add_implicit(inst, Reg::Flags, RegFlags::BUILT_IN);
                    let spoils = [Effect::Spoils(self.table.registers), Effect::SpoilsFlags];
                    self.apply(&spoils, inst);
                }
                Effect::If(holds, effects) if holds(inst) => self.apply(effects, inst),
                Effect::If(..) => {}
            }
        }
    }

    fn spoil(&self, inst: &mut Inst, registers: RegSet) {
        let undeclared = registers - inst.writes();
        if undeclared.is_empty() {
            return;
        }
        pin(inst, undeclared);
        for operand in &mut inst.operands {
            if let Operand::Preserved(mask) = operand {
                *mask -= undeclared;
            }
        }
        for reg in undeclared.map(self.table.whole) {
            add_spoiled(inst, reg);
        }
    }

    fn confine(&self, inst: &mut Inst, first: usize, members: RegSet) {
        let class = self.classes.iter().position(|class| *class == members);
        for operand in explicit_from(inst, first) {
            match class {
                Some(class) if members.meets(operand.reg.physical()) => {
                    operand.class = Some(class as u16);
                }
                _ => operand.flags -= RegFlags::RENAMABLE,
            }
        }
    }
}

fn explicit_from(inst: &mut Inst, first: usize) -> impl Iterator<Item = &mut RegOperand> {
    let operands = inst.operands.iter_mut().skip(first);
    operands.filter_map(|operand| match operand {
        Operand::Reg(register) if !register.is_implicit() => Some(register),
        _ => None,
    })
}

pub fn pin(inst: &mut Inst, registers: RegSet) {
    for operand in &mut inst.operands {
        if let Operand::Reg(register) = operand
            && register.reg.physical().meets(registers)
        {
            register.flags -= RegFlags::RENAMABLE;
        }
    }
}

fn add_implicit(inst: &mut Inst, reg: Reg, flags: RegFlags) {
    inst.operands.push(Operand::Reg(RegOperand {
        reg,
        flags: flags | RegFlags::IMPLICIT,
        class: None,
    }));
}

/// LLVM may count on the old value to survive, so that stays live. A definition that is not built
/// in says so by itself, except on a call or inline assembly.
fn add_spoiled(inst: &mut Inst, reg: Reg) {
    if inst.is(InstFlags::CALL | InstFlags::INLINE_ASM) {
        add_implicit(inst, reg, RegFlags::BUILT_IN);
    }
    add_implicit(inst, reg, RegFlags::DEF);
}

/// What freezes a function on every target.
pub fn is_frozen(function: &Function) -> bool {
    let outline = &function.outline;
    // Every register is lost on the way into a funclet and out of it, which no instruction shows.
    let awaits_frame = function.stage == Stage::FrameIndices
        && (outline.has_funclets || function.host.has_attribute("split-stack"));
    awaits_frame || !outline.tracks_liveness || function.host.has_attribute("naked")
}

/// The general registers that this function's convention saves and the usual one does not, and the
/// other way round. A prologue and the classes of tail calls are written for the usual one.
pub fn unusually_saved(function: &Function, usual: RegSet, general: RegSet) -> RegSet {
    let saved = function.outline.callee_saved;
    match function.stage {
        Stage::FrameIndices => ((saved - usual) | (usual - saved)) & general,
        _ => RegSet::EMPTY,
    }
}
