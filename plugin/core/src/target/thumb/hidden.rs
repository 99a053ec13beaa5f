//! The hidden registers of 32-bit Arm, in LLVM 19 to 23.

use super::LOW;
use super::instructions::may_have_erratum;
use crate::machine::{BlockId, Function, Inst, Operand, Reg, RegSet, Stage, View};
use crate::target::Restrictions;
use crate::target::hidden::{self, Effect::*, Row, Table};

const R12: RegSet = RegSet::from_bits(1 << 12);
const R4_TO_R11: RegSet = RegSet::from_bits(0xff << 4);
const R0_TO_R12: RegSet = RegSet::from_bits(0x1fff);
const R0_TO_R12_AND_LR: RegSet = RegSet::from_bits(0x1fff | 1 << 30);

pub static TABLE: Table = Table {
    rows: ROWS,
    // A linker's veneer, and a KCFI check.
    calls: &[Spoils(R12)],
    registers: R0_TO_R12_AND_LR,
    whole: |loc| Reg::One(loc, View::W),
};

const ROWS: &[Row] = &[
    // Their operands say all, and any register of an operand's class will do. First Thumb's.
    (
        "t2MOVi32imm t2MOVCCr t2MOVCCi t2MOVCCi16 t2MOVCCi32imm t2MVNCCi t2MOVCCasr t2MOVCClsl \
         t2MOVCClsr t2MOVCCror t2LEApcrel t2LEApcrelJT t2BR_JT t2LDRpci_pic t2LDRLIT_ga_pcrel \
         t2MOV_ga_pcrel t2MOVi16_ga_pcrel t2MOVTi16_ga_pcrel t2LDMIA_RET tLEApcrel tLDRpci_pic \
         tLDRLIT_ga_abs tLDRLIT_ga_pcrel tADDframe tLDMIA_UPD tPOP_RET tBX_RET tBRIND tBX_CALL \
         tBLXr_noip tTPsoft tTAILJMPd tTAILJMPdND t2SpeculationBarrierISBDSBEndBB \
         t2SpeculationBarrierSBEndBB",
        &[],
    ),
    (
        "ADJCALLSTACKDOWN ADJCALLSTACKUP TCRETURNdi TCRETURNri TCRETURNrinotr12 SEH_* VMOVHcc \
         VMOVScc VMOVDcc VMOVD0 VMOVQ0 MQPRCopy MQQPRLoad MQQPRStore MQQQQPRLoad MQQQQPRStore",
        &[],
    ),
    (
        "MOVi32imm MOVCCr MOVCCi MOVCCi16 MOVCCi32imm MOVCCsi MOVCCsr MVNCCi LEApcrel LEApcrelJT \
         B BR_JTr BR_JTadd BR_JTm_i12 BR_JTm_rs MOVPCRX LDRLIT_ga_abs LDRLIT_ga_pcrel \
         LDRLIT_ga_pcrel_ldr MOV_ga_pcrel MOV_ga_pcrel_ldr MOVi16_ga_pcrel MOVTi16_ga_pcrel PICADD \
         PICLDR* PICSTR* ASRs1 LSRs1 MOVsra_glue MOVsrl_glue RRX MULv5 MLAv5 SMULLv5 UMULLv5 \
         SMLALv5 UMLALv5 LDMIA_RET BLX_noip BLX_pred_noip BX_CALL BMOVPCB_CALL BMOVPCRX_CALL \
         TPsoft TAILJMPd SpeculationBarrierISBDSBEndBB SpeculationBarrierSBEndBB",
        &[],
    ),
    // Their operands say all, but the expansion or the encoding asks more than their classes do.
    (
        "LOADDUAL STOREDUAL BL_PUSHLR tBL_PUSHLR TAILJMPr TAILJMPr4 tTAILJMPr tADDrSP tCMPhir",
        &[Pinned],
    ),
    // LLVM follows these registers to make a low-overhead loop, or a subtraction and a branch.
    (
        "t2DoLoopStart t2DoLoopStartTP t2WhileLoopSetup t2WhileLoopStart t2WhileLoopStartLR \
         t2WhileLoopStartTP t2LoopDec t2LoopEnd t2LoopEndDec",
        &[Pinned],
    ),
    // Its scratch registers have no class. LLVM sorts them for `ldm` and `stm`, and a list of one
    // exists only with low registers.
    (
        "MEMCPY",
        &[
            EarlyFrom(5),
            WithinFrom(5, R0_TO_R12_AND_LR),
            If(copies_one_word, &[Pinned]),
        ],
    ),
    ("tMOVi32imm", &[WithinFrom(0, LOW)]),
    // The base that is written back must not be stored.
    ("t2STRD_PRE t2STRD_POST", &[EarlyFrom(0)]),
    // On a Cortex-M3, LLVM splits one that overwrites its base, and reads the high word first.
    ("t2LDRDi8", &[If(Inst::is_ordered, &[EarlyFrom(0)])]),
    // Thumb-1 builds constants and scales a table's index with instructions that set the flags.
    (
        "tLEApcrelJT tBR_JTr tADJCALLSTACKDOWN tADJCALLSTACKUP",
        &[Pinned, SpoilsFlags],
    ),
    // The loop compares. A narrow expected value is first extended in place.
    (
        "CMP_SWAP_32 CMP_SWAP_64 tCMP_SWAP_32",
        &[Pinned, SpoilsFlags],
    ),
    (
        "CMP_SWAP_8 CMP_SWAP_16 tCMP_SWAP_8 tCMP_SWAP_16",
        &[Pinned, SpoilsFlags, SpoilsOperand(3)],
    ),
    // Non-secure code sees every register, so the moves that wipe them are not dead.
    ("tBLXNS_CALL tBXNS_RET tBLXNSr tBXNS", &[Anything]),
    // LLVM does not call these pseudo-instructions, though it expands them.
    (
        "tInt_eh_sjlj_* t2Int_eh_sjlj_* tInt_WIN_eh_sjlj_longjmp",
        &[Anything],
    ),
];

fn copies_one_word(memcpy: &Inst) -> bool {
    memcpy.operands.get(4) == Some(&Operand::Imm(1))
}

pub fn restrictions(function: &Function) -> Restrictions {
    let (has, has_feature) = (
        |name| function.host.has_attribute(name),
        |name| function.host.has_feature(name),
    );
    let mut withheld = hidden::unusually_saved(function, R4_TO_R11, R0_TO_R12);
    // Only the allocator's order keeps high registers out of Thumb-1's pseudo-instructions, and
    // r12 is the scratch of its prologues and its stack guard.
    if has_feature("thumb-mode") && !has_feature("thumb2") {
        withheld |= R0_TO_R12_AND_LR - LOW;
    }
    // It holds the authentication code in the prologue and the epilogue.
    if has("sign-return-address") {
        withheld |= R12;
    }
    // An M-profile core saves what an ordinary function may overwrite. The others bank registers.
    let is_banked = has("interrupt") && !has_feature("mclass");
    Restrictions {
        is_frozen: hidden::is_frozen(function)
            || is_banked
            || has("cmse_nonsecure_entry")
            || function.stage == Stage::FrameIndices
                && (may_split_out_of_reach(function) || reads_a_preserved_argument(function)),
        withheld,
    }
}

/// The return address, say. LLVM may write back to its register after the last use, which is harmless
/// only as long as something else makes the prologue save it.
fn reads_a_preserved_argument(function: &Function) -> bool {
    let arguments = function.outline_of(BlockId::ENTRY).live_in - function.outline.reserved;
    arguments.meets(function.outline.callee_saved)
}

/// How far below its base an `ldr` reaches.
const REACH_BELOW: i64 = 255;

/// When LLVM splits an `ldrd` for the Cortex-M3's erratum, it does not ask whether the offset fits an
/// `ldr`. Any new register can bring that about, as copy propagation may yet change the base.
fn may_split_out_of_reach(function: &Function) -> bool {
    let is_far = |inst: &Inst| {
        matches!(inst.operands.get(3), Some(Operand::Imm(offset)) if *offset < -REACH_BELOW)
            && function.isa.name(inst.opcode) == "t2LDRDi8"
    };
    may_have_erratum(function)
        && (function.block_ids()).any(|block| function.block(block).insts.iter().any(is_far))
}
