//! AArch64's hidden registers, in LLVM 19 to 23.

use crate::machine::{
    Function, Inst, InstFlags, Isa, Loc, Operand, Reg, RegFlags, RegSet, Stage, View,
};
use crate::target::Restrictions;
use crate::target::hidden::{self, Effect::*, Row, Table};

const X0: RegSet = RegSet::from_bits(1);
const X9: RegSet = RegSet::from_bits(1 << 9);
const X15: RegSet = RegSet::from_bits(1 << 15);
const X16_X17: RegSet = RegSet::from_bits(0b11 << 16);
const X19_TO_X28: RegSet = RegSet::from_bits(0x3ff << 19);
const X0_TO_X28: RegSet = RegSet::from_bits((1 << 29) - 1);

pub static TABLE: Table = Table {
    rows: ROWS,
    calls: &[
        // GlobalISel takes all of x0 to survive a callee that returns an argument, however narrow.
        Spoils(X0),
        // A linker's veneer, and a KCFI check.
        Spoils(X16_X17),
        If(is_annotated, &[Spoils(X9)]),
    ],
    registers: RegSet::from_bits(!(1 << 31)),
    whole: |loc| Reg::One(loc, View::whole(loc.bank())),
};

const ROWS: &[Row] = &[
    // Their operands say all, and any register of an operand's class will do.
    (
        "ADDWrr ADDXrr ADDSWrr ADDSXrr SUBWrr SUBXrr SUBSWrr SUBSXrr ANDWrr ANDXrr ANDSWrr ANDSXrr \
         BICWrr BICXrr BICSWrr BICSXrr EONWrr EONXrr EORWrr EORXrr ORNWrr ORNXrr ORRWrr ORRXrr \
         MOVi32imm MOVi64imm MOVaddr MOVaddrBA MOVaddrCP MOVaddrEXT MOVaddrJT MOVaddrTLS MOVMCSym \
         MOVbaseTLS ADDlowTLS LOADgot FMOVH0 FMOVS0 FMOVD0 BSPv8i8 BSPv16i8 AESMCrrTied \
         AESIMCrrTied MRS_FPCR MRS_FPSR MSR_FPCR MSR_FPSR MSR_FPMR PTEST_PP_ANY PTEST_PP_FIRST \
         JumpTableDest8 JumpTableDest16 JumpTableDest32 CBWPri CBWPrr CBXPri CBXPrr CBBAssertExt \
         CBHAssertExt ADJCALLSTACKUP BLRNoIP TLSDESC_CALLSEQ RET_ReallyLR TCRETURNdi TCRETURNri \
         TCRETURNrinotx16 TCRETURNrix16x17 TCRETURNrix17 PAUTH_PROLOGUE EMITBKEY EMITMTETAGGED \
         SEH_* SpeculationBarrierISBDSBEndBB SpeculationBarrierSBEndBB",
        &[],
    ),
    // Their operands say all, but the expansion asks more of them than their classes do.
    (
        "BLR_BTI BLR_RVMARKER BLR_X16 TCRETURNriALL KCFI_CHECK HWASAN_CHECK_MEMACCESS* \
         MOPSMemoryCopyPseudo MOPSMemoryMovePseudo MOPSMemorySetPseudo MOPSMemorySetTaggingPseudo \
         TAGPstack STGloop STGloop_wback STZGloop STZGloop_wback PROBED_STACKALLOC \
         PROBED_STACKALLOC_VAR StoreSwiftAsyncContext SpeculationSafeValueW SpeculationSafeValueX \
         COALESCER_BARRIER_FPR* PAUTH_BLEND",
        &[Pinned],
    ),
    // SVE: those that may get a `movprfx`, and the spills of tuples.
    (
        "*_UNDEF *_ZERO EXT_ZZI_CONSTRUCTIVE LDR_PPXI STR_PPXI LDR_ZZ* STR_ZZ*",
        &[Pinned],
    ),
    // The loop compares.
    (
        "CMP_SWAP_8 CMP_SWAP_16 CMP_SWAP_32 CMP_SWAP_64 CMP_SWAP_128*",
        &[Pinned, SpoilsFlags],
    ),
    // The address is built in the result before the mask is read.
    ("IRGstack", &[Pinned, EarlyFrom(0)]),
    ("ADJCALLSTACKDOWN", &[If(may_probe, &[SpoilsFlags])]),
    // What pointer authentication declares differs from one version to the next.
    (
        "AUT AUTPAC AUTx16x17 AUTxMxN PAC BRA BLRA BLRA_RVMARKER AUTH_TCRETURN AUTH_TCRETURN_BTI \
         MOVaddrPAC LOADgotPAC LOADgotAUTH LOADauthptrstatic TLSDESC_AUTH_CALLSEQ BR_JumpTable",
        &[Pinned, Spoils(X16_X17), SpoilsFlags],
    ),
    // The system register may be NZCV.
    ("MSR", &[SpoilsFlags]),
    ("PAUTH_EPILOGUE", &[Spoils(X15), Spoils(X16_X17)]),
    // The runtime reads x0 after a `CATCHRET`, and restores the other registers as it likes.
    ("CATCHRET CLEANUPRET", &[Anything]),
    // Some cores move whole registers faster. A narrow copy then passes on the source's upper bytes,
    // which LLVM calls undefined, and may yet count on to be zero.
    ("COPY", &[If(widens_a_double, &[ReadsWhole])]),
    (
        "ORRXrs ORRv16i8 FMOVDr",
        &[If(has_undefined_source, &[ReadsWhole])],
    ),
    // A linker turns `adrp` and this load into `movz` and `movk`, which need one register.
    ("LDRXui LDRWui", &[If(is_thread_local, &[Pinned])]),
];

fn is_annotated(inst: &Inst) -> bool {
    inst.is(InstFlags::ANNOTATED)
}

/// Stack probes for this many bytes of arguments may be a loop.
fn may_probe(inst: &Inst) -> bool {
    matches!(inst.operands.first(), Some(Operand::Imm(1024..)))
}

fn widens_a_double(inst: &Inst) -> bool {
    let defines = |view| {
        inst.registers().any(|(_, operand)| {
            operand.is_def() && matches!(operand.reg, Reg::One(_, own) if own == view)
        })
    };
    defines(View::D) && defines(View::Q)
}

fn has_undefined_source(inst: &Inst) -> bool {
    inst.registers()
        .any(|(_, operand)| operand.flags.contains(RegFlags::UNDEF))
}

fn is_thread_local(inst: &Inst) -> bool {
    const MO_TLS: u32 = 0x40;
    matches!(inst.operands.get(2), Some(Operand::Symbol { target_flags, .. }) if target_flags & MO_TLS != 0)
}

/// The linker may make the whole address where the `adrp` stands. LLVM gives both instructions one
/// register, and does not always look at what happens to a second one between them.
pub fn pin_for_linker_hints(isa: &Isa, inst: &mut Inst) {
    const MO_GOT: u32 = 0x10;
    let completes_an_address = match inst.operands.get(2) {
        Some(Operand::Symbol { target_flags, .. } | Operand::PoolEntry { target_flags, .. }) => {
            target_flags & MO_GOT != 0 || isa.name(inst.opcode) == "ADDXri"
        }
        _ => false,
    };
    if completes_an_address && !inst.is(InstFlags::PSEUDO) {
        hidden::pin(inst, RegSet::ALL);
    }
}

pub fn restrictions(function: &Function) -> Restrictions {
    let has = |name| function.host.has_attribute(name);
    let mut withheld = hidden::unusually_saved(function, X19_TO_X28, X0_TO_X28);
    // The scheduler does not know that this epilogue overwrites x16, and moves code across it. Stock
    // code with a value there is right by luck, which any change may end.
    let is_right_by_luck = has("branch-protection-pauth-lr");
    if function.stage == Stage::FrameIndices {
        // Shrink wrapping may put the epilogue anywhere.
        if has("sign-return-address") || has("ptrauth-returns") {
            withheld |= X15 | X16_X17;
        }
        // LLVM stops calling it reserved once registers are allocated.
        if function.host.has_feature("reserve-lr-for-ra") {
            withheld |= RegSet::of(Loc::LR);
        }
    }
    Restrictions {
        is_frozen: hidden::is_frozen(function) || is_right_by_luck,
        withheld,
    }
}
