//! Proves that a plan uses no register or instruction that its function may not use.

use super::{Refusal, require};
use crate::machine::*;
use crate::plan::{Plan, Source};

pub fn check(function: &Function, plan: &Plan) -> Result<(), Refusal> {
    let (outline, restrictions) = (&function.outline, function.restrictions());
    require!(
        !restrictions.is_frozen && function.target.allows_pairing(function),
        "this function must stay as it is"
    );
    let withheld = |inst: &Inst| {
        (
            inst.id,
            inst.reads() & restrictions.withheld,
            inst.defines() & restrictions.withheld,
        )
    };
    let names_withheld =
        |(_, reads, writes): &(InstId, RegSet, RegSet)| !(*reads | *writes).is_empty();
    let (mut old_writes, mut new_writes) = (RegSet::EMPTY, RegSet::EMPTY);
    for part in &plan.blocks {
        let old = &function.block(part.block).insts;
        old.iter().for_each(|inst| old_writes |= inst.defines());
        let new = part.code.iter().map(|planned| &planned.inst);
        require!(
            old.iter()
                .map(withheld)
                .filter(names_withheld)
                .eq(new.map(withheld).filter(names_withheld)),
            "a withheld register is used differently"
        );
        for planned in &part.code {
            let inst = &planned.inst;
            new_writes |= inst.defines();
            let is_made_anew = || {
                !old.iter()
                    .any(|old| (old.id, old.opcode) == (inst.id, inst.opcode))
            };
            if matches!(planned.source, Source::Built(_))
                && !inst.accesses_memory()
                && uses_vectors(inst)
                && is_made_anew()
            {
                require!(
                    function.features().may_add_vector_code
                        && function.features().has_vector_arithmetic,
                    "this function may not use {}",
                    function.isa.name(inst.opcode)
                );
            }
        }
    }
    let taken = new_writes - old_writes;
    let forbidden = taken
        & (outline.reserved
            | (outline.callee_saved - outline.saved)
            | (RegSet::ALL - function.target.registers()));
    require!(
        forbidden.is_empty(),
        "{forbidden:?} is reserved, or the caller's"
    );
    require!(
        taken.is_empty() || !function.host.has_attribute("zero-call-used-regs"),
        "{taken:?} would not be wiped on return"
    );
    Ok(())
}

pub fn uses_vectors(inst: &Inst) -> bool {
    (inst.reads() | inst.defines()).meets(Bank::Vector.registers())
}
