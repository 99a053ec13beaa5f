//! What the tables of hidden registers make of single instructions.

use dovetail_core::machine::*;
use dovetail_core::target::Architecture::{self, AArch64, Arm};

const R0_TO_R12_AND_LR: RegSet = RegSet::from_bits(0x1fff | 1 << 30);
const USE: RegFlags = RegFlags::RENAMABLE;
const DEF: RegFlags = RegFlags::RENAMABLE.union(RegFlags::DEF);

fn reg(number: u32, flags: RegFlags) -> Operand {
    Operand::Reg(RegOperand {
        reg: Reg::One(Loc::x(number), View::W),
        flags,
        class: None,
    })
}

fn set<const N: usize>(numbers: [u32; N]) -> RegSet {
    numbers.into_iter().map(Loc::x).collect()
}

fn describe(on: Architecture, name: &'static str, flags: InstFlags, operands: &[Operand]) -> Inst {
    let mut inst = Inst {
        id: InstId(0),
        opcode: Opcode(0),
        flags,
        operands: operands.into(),
        memory: Default::default(),
    };
    let classes = vec![RegSet::from_bits(0xff), R0_TO_R12_AND_LR];
    on.target(vec![name], classes)
        .add_hidden_operands(&mut inst);
    inst
}

fn pseudo(on: Architecture, name: &'static str, operands: &[Operand]) -> Inst {
    describe(on, name, InstFlags::PSEUDO, operands)
}

fn with_flag(inst: &Inst, flag: RegFlags) -> RegSet {
    let flagged = inst.registers().filter(|(_, it)| it.flags.contains(flag));
    flagged.flat_map(|(_, it)| it.reg.physical()).collect()
}

#[test]
fn an_unlisted_pseudo_touches_everything() {
    let all_but_sp = RegSet::ALL - RegSet::of(Loc::SP);
    for (on, all) in [(AArch64, all_but_sp), (Arm, R0_TO_R12_AND_LR)] {
        let inst = pseudo(on, "FROM_THE_FUTURE", &[reg(0, DEF), reg(1, USE)]);
        assert_eq!((inst.reads(), inst.writes()), (all, all));
        assert!(inst.reads_flags() && inst.writes_flags() && inst.is_ordered());
        assert_eq!(with_flag(&inst, RegFlags::RENAMABLE), RegSet::EMPTY);
    }
}

#[test]
fn common_pseudos_stay_free() {
    let operands = [reg(0, DEF), reg(1, USE)];
    let aarch64 = ["COPY", "MOVi32imm", "MOVaddr", "LOADgot", "JumpTableDest32"];
    let arm = ["COPY", "t2MOVi32imm", "t2MOVCCr", "t2LEApcrel", "t2BR_JT"];
    for (on, names) in [(AArch64, aarch64), (Arm, arm)] {
        for name in names {
            assert_eq!(*pseudo(on, name, &operands).operands, operands, "{name}");
        }
    }
}

#[test]
fn a_veneer_spoils_what_a_mask_would_keep() {
    for (on, scratch) in [(AArch64, set([0, 16, 17])), (Arm, set([12]))] {
        let call = |mask| describe(on, "BL", InstFlags::CALL, &[Operand::Preserved(mask)]);
        let keeps_all = call(RegSet::ALL);
        assert_eq!(keeps_all.preserved(), Some(RegSet::ALL - scratch));
        assert_eq!(keeps_all.live_before(scratch), scratch);
        assert_eq!(call(RegSet::ALL - scratch).defines(), RegSet::of(Loc::SP));
    }
}

#[test]
fn a_checked_call_keeps_its_target_and_spoils_x9() {
    let operands = [reg(8, USE), Operand::Preserved(set([9]))];
    let call = |flags| describe(AArch64, "BLR", InstFlags::CALL | flags, &operands);
    assert_eq!(call(InstFlags::empty()).operands[..2], operands);
    let checked = call(InstFlags::ANNOTATED);
    assert_eq!(with_flag(&checked, RegFlags::RENAMABLE), RegSet::EMPTY);
    assert!(checked.writes().contains(Loc::x(9)));
}

#[test]
fn a_narrow_exchange_spoils_the_expected_value_and_the_flags() {
    let operands = [(0, DEF), (1, DEF), (2, USE), (3, USE), (4, USE)].map(|(n, f)| reg(n, f));
    let inst = pseudo(Arm, "tCMP_SWAP_8", &operands);
    assert_eq!(inst.writes(), set([0, 1, 3]));
    assert!(inst.writes_flags());
    assert_eq!(pseudo(Arm, "tCMP_SWAP_32", &operands).writes(), set([0, 1]));
}

#[test]
fn the_scratch_of_memcpy_gets_a_class_and_differs_from_the_bases() {
    let mut operands = vec![reg(0, DEF), reg(1, DEF), reg(0, USE), reg(1, USE)];
    operands.extend([Operand::Imm(2), reg(3, DEF), reg(2, DEF)]);
    let inst = pseudo(Arm, "MEMCPY", &operands);
    assert_eq!(with_flag(&inst, RegFlags::EARLY_CLOBBER), set([2, 3]));
    assert_eq!(with_flag(&inst, RegFlags::RENAMABLE), set([0, 1, 2, 3]));
    let classes: Vec<_> = inst.registers().map(|(_, it)| it.class).collect();
    assert_eq!(classes[4..], [Some(1); 2]);
}

#[test]
fn non_secure_code_reads_every_register() {
    for name in ["tBLXNSr", "tBXNS"] {
        let inst = describe(Arm, name, InstFlags::empty(), &[reg(4, USE)]);
        assert_eq!(inst.reads(), R0_TO_R12_AND_LR, "{name}");
    }
}

#[test]
fn a_large_call_frame_may_be_probed_in_a_loop() {
    let down = |bytes| pseudo(AArch64, "ADJCALLSTACKDOWN", &[Operand::Imm(bytes)]);
    assert!(down(1 << 16).writes_flags() && !down(16).writes_flags());
}
