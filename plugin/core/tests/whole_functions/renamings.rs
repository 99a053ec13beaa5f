//! `rename` on random functions.

use crate::assembly::TARGET;
use crate::code::{CALLEE_SAVED, LOST_IN_UNWINDING, listing, with_register};
use crate::generator::{Dice, generate};
use crate::host::Program;
use crate::trial::{Census, Mutants, Original};
use dovetail_core::check::check_renaming;
use dovetail_core::machine::*;
use dovetail_core::rename::{self, RenamedBlock, Renaming};
use dovetail_core::target::Target;

fn plans(count: u64) -> impl Iterator<Item = (Dice, Original, Renaming)> {
    (0..count).filter_map(|seed| {
        let mut dice = Dice::new(seed);
        let program = generate(&mut dice, Stage::FrameIndices);
        let plan = rename::plan(&program.function())?;
        Some((dice, Original::new(program), plan))
    })
}

fn apply(program: &Program, plan: &Renaming) -> Program {
    let (mut edited, mut outline) = (program.clone(), program.outline());
    for (block, renamed) in plan.blocks.iter().enumerate() {
        let insts = renamed
            .pairs(&program.blocks[block])
            .filter_map(|(_, new)| new);
        edited.blocks[block] = insts.cloned().collect();
        let listed = &mut outline.blocks[block].live_in;
        *listed = (*listed - renamed.relisted) | (renamed.live_in & renamed.relisted);
    }
    edited.outline = Some(outline);
    edited
}

#[test]
fn every_plan_is_accepted_and_agrees_with_the_interpreter() {
    let mut census = Census::default();
    for (_, original, plan) in plans(3000) {
        let (program, edited) = (&original.program, apply(&original.program, &plan));
        let refusal = check_renaming(&program.function(), &plan).err();
        assert_eq!(refusal, None, "{}\n{}", listing(program), listing(&edited));
        original.assert_agrees(&edited, &"the planner");
        for (renamed, outline) in plan.blocks.iter().zip(program.outline().blocks) {
            for (_, new) in &renamed.changes {
                census.count(match new {
                    None => "erased",
                    Some(new) if new.defines().meets(Bank::Vector.registers()) => "vector",
                    Some(_) => "general",
                });
            }
            if renamed.live_in != outline.live_in {
                census.count(if outline.is_landing_pad {
                    "into a pad"
                } else {
                    "across blocks"
                });
            }
        }
    }
    census.assert_has(&["erased", "vector", "general", "into a pad", "across blocks"]);
}

fn set(block: &mut RenamedBlock, position: usize, new: Option<Inst>) {
    block.changes.retain(|(at, _)| *at != position);
    block.changes.push((position, new));
    block.changes.sort_by_key(|(at, _)| *at);
}

/// The instructions that the plan keeps, in their new form.
fn kept(program: &Program, plan: &Renaming) -> Vec<(usize, usize, Inst)> {
    let mut all = Vec::new();
    for (block, renamed) in plan.blocks.iter().enumerate() {
        let pairs = renamed.pairs(&program.blocks[block]).enumerate();
        all.extend(pairs.filter_map(|(position, (_, new))| Some((block, position, new?.clone()))));
    }
    all
}

/// Moves all that one register holds to another, and keeps the lists of live-in registers in step.
fn move_ranges(program: &Program, plan: &mut Renaming, old: Loc, new: Loc) -> Option<()> {
    let mentions = |inst: &Inst, loc| (inst.reads() | inst.defines()).contains(loc);
    let mut insts = kept(program, plan);
    insts.retain(|(.., inst)| mentions(inst, old));
    (!insts.is_empty() && !plan.blocks[0].live_in.contains(old)).then_some(())?;
    for (block, position, inst) in insts {
        set(
            &mut plan.blocks[block],
            position,
            Some(with_register(&inst, old, new, |_, _| true)),
        );
    }
    for block in plan
        .blocks
        .iter_mut()
        .filter(|block| block.live_in.contains(old))
    {
        block.live_in = (block.live_in - RegSet::of(old)) | RegSet::of(new);
        block.relisted |= RegSet::of(old) | RegSet::of(new);
    }
    Some(())
}

type Corruption = fn(&mut Dice, &Program, &mut Renaming) -> Option<()>;

fn saved(dice: &mut Dice, program: &Program, bank: Bank) -> Option<Loc> {
    dice.pick_from(program.outline().saved & CALLEE_SAVED & bank.registers())
}

const CORRUPTIONS: &[(&str, Corruption)] = &[
    ("another register in one operand", |dice, program, plan| {
        let (block, position, inst) = dice.pick_from(kept(program, plan))?;
        let explicit = inst
            .registers()
            .filter(|(_, operand)| !operand.is_implicit());
        let (index, old) = dice.pick_from(
            explicit.filter_map(|(index, operand)| Some((index, operand.reg.physical().lowest()?))),
        )?;
        let new = Some(dice.register(old.bank())).filter(|new| *new != old)?;
        set(
            &mut plan.blocks[block],
            position,
            Some(with_register(&inst, old, new, |at, _| at == index)),
        );
        Some(())
    }),
    ("a dropped change", |dice, _, plan| {
        let block = dice.pick_from(
            (0..plan.blocks.len()).filter(|block| !plan.blocks[*block].changes.is_empty()),
        )?;
        let changes = &mut plan.blocks[block].changes;
        changes.remove(dice.below(changes.len()));
        Some(())
    }),
    ("an erased move", |dice, program, plan| {
        let moves = kept(program, plan)
            .into_iter()
            .filter(|(.., inst)| TARGET.as_move(inst).is_some());
        let (block, position, _) = dice.pick_from(moves)?;
        set(&mut plan.blocks[block], position, None);
        Some(())
    }),
    ("into a register that is in use", |dice, program, plan| {
        let (old, new) = (
            saved(dice, program, Bank::General)?,
            dice.register(Bank::General),
        );
        (old != new).then(|| move_ranges(program, plan, old, new))?
    }),
    (
        "into a register that calls clobber",
        |dice, program, plan| {
            let new = dice.pick(&[Loc::x(15), Loc::v(31)]);
            move_ranges(program, plan, saved(dice, program, new.bank())?, new)
        },
    ),
    (
        "into a register that unwinding loses",
        |dice, program, plan| {
            move_ranges(
                program,
                plan,
                saved(dice, program, Bank::General)?,
                LOST_IN_UNWINDING,
            )
        },
    ),
    ("a live-in is left out", |dice, _, plan| {
        let block = dice.below(plan.blocks.len());
        let block = &mut plan.blocks[block];
        let lost = RegSet::of(dice.pick_from(block.live_in)?);
        block.live_in -= lost;
        block.relisted |= lost;
        Some(())
    }),
    ("a live-in is not relisted", |dice, _, plan| {
        let block = dice.below(plan.blocks.len());
        let block = &mut plan.blocks[block];
        block.relisted -= RegSet::of(dice.pick_from(block.relisted)?);
        Some(())
    }),
];

#[test]
fn a_corrupt_plan_is_refused_or_harmless() {
    let mut mutants = Mutants::default();
    for (mut dice, original, plan) in plans(3000) {
        let (program, function) = (&original.program, original.program.function());
        for (kind, corrupt) in CORRUPTIONS.iter().chain(CORRUPTIONS) {
            let mut plan = plan.clone();
            if corrupt(&mut dice, program, &mut plan).is_some() {
                let is_accepted = check_renaming(&function, &plan).is_ok();
                mutants.judge(kind, &original, is_accepted, || apply(program, &plan), &());
            }
        }
    }
    mutants.assert_telling(CORRUPTIONS.len());
}
