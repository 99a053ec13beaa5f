//! `dedupe`'s removals on random functions.

use crate::code::{self, copy, listing, with_register};
use crate::generator::{Dice, generate};
use crate::host::Program;
use crate::trial::{Census, Mutants, Original};
use dovetail_core::analysis::liveness::Liveness;
use dovetail_core::check::{Doubt, RemovalChecker};
use dovetail_core::dedupe::{self, Removal};
use dovetail_core::machine::*;

pub fn plan(program: &Program) -> Vec<Removal> {
    let function = program.function();
    dedupe::removals(
        &function,
        &Liveness::of(&function),
        dedupe::withheld(&function).unwrap(),
    )
}

fn plans(count: u64) -> impl Iterator<Item = (Dice, Original, Vec<Removal>)> {
    (0..count).map(|seed| {
        let mut dice = Dice::new(seed);
        let program = generate(&mut dice, Stage::Final);
        let removals = plan(&program);
        (dice, Original::new(program), removals)
    })
}

fn apply(program: &Program, removals: &[Removal]) -> Program {
    let mut blocks: Vec<Vec<_>> = program
        .blocks
        .iter()
        .map(|insts| insts.iter().cloned().map(Some).collect())
        .collect();
    for removal in removals {
        let insts = &mut blocks[removal.block.index()];
        for (position, reader) in &removal.readers {
            insts[*position] = Some(reader.clone());
        }
        removal.feeder.inspect(|position| insts[*position] = None);
        insts[removal.position] = removal.replacement.clone();
    }
    let blocks = blocks
        .into_iter()
        .map(|insts| insts.into_iter().flatten().collect());
    code::function(blocks.collect(), program.stage)
}

#[test]
fn every_removal_is_accepted_and_agrees_with_the_interpreter() {
    let mut census = Census::default();
    for (_, original, removals) in plans(3000) {
        let (program, function) = (&original.program, original.program.function());
        let (mut checker, mut proved) = (RemovalChecker::new(&function), Vec::new());
        for removal in &removals {
            match checker.check(removal) {
                Ok(_) => proved.push(removal.clone()),
                Err(Doubt::Refused(reason)) => {
                    panic!("{reason}\n{}\n{removal:?}", listing(program))
                }
                // Later removals may count on it.
                Err(Doubt::Undecided) => break,
            }
            let inst = &program.blocks[removal.block.index()][removal.position];
            census.count(match removal {
                Removal {
                    replacement: Some(_),
                    ..
                } => "copied",
                Removal {
                    feeder: Some(_), ..
                } => "fed",
                _ if !removal.readers.is_empty() => "forwarded",
                _ if inst.is(InstFlags::STORES) => "spill",
                _ if inst.is(InstFlags::LOADS) => "load",
                Removal { holder: None, .. } => "comparison",
                _ => "in place",
            });
        }
        original.assert_agrees(&apply(program, &proved), &proved);
    }
    census.assert_has(&[
        "copied",
        "fed",
        "forwarded",
        "spill",
        "load",
        "comparison",
        "in place",
    ]);
}

fn result(program: &Program, removal: &Removal) -> Option<Loc> {
    program.blocks[removal.block.index()][removal.position]
        .defines()
        .lowest()
}

/// Claims that some instruction's result is in some register.
fn invent(dice: &mut Dice, program: &Program, is_in_place: bool) -> Option<Removal> {
    let block = dice.below(program.blocks.len());
    let insts = &program.blocks[block];
    let stays = InstFlags::TERMINATOR | InstFlags::LABEL;
    let position = dice.pick_from((0..insts.len()).filter(|at| !insts[*at].is(stays)))?;
    let holder = insts[position].defines().lowest().map(|result| {
        let holder = if is_in_place {
            result
        } else {
            dice.register(result.bank())
        };
        (
            holder,
            dice.pick(&[Width::UpTo4, Width::UpTo8, Width::All, Width::All]),
        )
    });
    Some(Removal {
        block: BlockId(block as u32),
        position,
        feeder: None,
        holder,
        flags_are_set: dice.one_in(2),
        replacement: None,
        readers: Vec::new(),
    })
}

/// Lets the instructions up to the result's next definition read the holder.
fn forward(program: &Program, removal: &mut Removal) -> Option<()> {
    let (result, holder) = (result(program, removal)?, removal.holder?.0);
    removal.readers.clear();
    for (position, inst) in program.blocks[removal.block.index()]
        .iter()
        .enumerate()
        .skip(removal.position + 1)
    {
        let reader = with_register(inst, result, holder, |_, operand| !operand.is_def());
        removal
            .readers
            .extend((reader != *inst).then_some((position, reader)));
        if inst.writes().contains(result) {
            break;
        }
    }
    Some(())
}

type Corruption = fn(&mut Dice, &Program, &mut Removal) -> Option<()>;

const CORRUPTIONS: &[(&str, Corruption)] = &[
    ("another holder", |dice, program, removal| {
        let (old, width) = removal.holder?;
        removal.holder = Some((
            Some(dice.register(old.bank())).filter(|new| *new != old)?,
            width,
        ));
        removal.replacement = None;
        forward(program, removal)
    }),
    ("a narrower replacement", |_, program, removal| {
        let (holder, _) = removal
            .holder
            .filter(|(holder, _)| holder.bank() == Bank::General)?;
        removal.replacement = Some(copy(result(program, removal)?, holder, View::W));
        removal.readers.clear();
        Some(())
    }),
    ("another position", |dice, program, removal| {
        let other = invent(dice, program, true).filter(|_| removal.readers.is_empty())?;
        (removal.block, removal.position, removal.feeder) = (other.block, other.position, None);
        Some(())
    }),
    ("another feeder", |dice, program, removal| {
        let insts = &program.blocks[removal.block.index()];
        removal.feeder = Some(
            dice.pick_from((0..removal.position).filter(|at| !insts[*at].is(InstFlags::LABEL)))?,
        );
        Some(())
    }),
    ("a reader is left out", |dice, _, removal| {
        let reader = dice.pick_from(0..removal.readers.len())?;
        removal.readers.remove(reader);
        Some(())
    }),
    ("a reader gets another register", |dice, _, removal| {
        let (holder, reader) = (removal.holder?.0, dice.pick_from(0..removal.readers.len())?);
        let reader = &mut removal.readers[reader].1;
        *reader = with_register(reader, holder, dice.register(holder.bank()), |_, _| true);
        Some(())
    }),
    ("invented, in place", |dice, program, removal| {
        *removal = invent(dice, program, true)?;
        Some(())
    }),
    ("invented, with a feeder", |dice, program, removal| {
        *removal = invent(dice, program, true).filter(|removal| removal.holder.is_some())?;
        let (insts, result) = (
            &program.blocks[removal.block.index()],
            result(program, removal)?,
        );
        removal.feeder =
            Some((0..removal.position).rfind(|at| insts[*at].defines().contains(result))?);
        Some(())
    }),
    ("invented, forwarded", |dice, program, removal| {
        *removal = invent(dice, program, false)?;
        forward(program, removal)
    }),
    // The values often agree in their low halves, or do not matter in the upper ones.
    (
        "a move is forwarded at any width",
        |dice, program, removal| {
            *removal = invent(dice, program, false)?;
            let inst = &program.blocks[removal.block.index()][removal.position];
            removal.holder = Some((
                program.function().target.as_move(inst)?.from,
                removal.holder?.1,
            ));
            forward(program, removal)
        },
    ),
];

#[test]
fn a_corrupt_removal_is_refused_or_harmless() {
    let mut mutants = Mutants::default();
    for (mut dice, original, removals) in plans(2000).filter(|(.., removals)| !removals.is_empty())
    {
        let (program, function) = (&original.program, original.program.function());
        for (kind, corrupt) in CORRUPTIONS.iter().cycle().take(4 * CORRUPTIONS.len()) {
            let victim = dice.below(removals.len());
            let mut mutant = removals[victim].clone();
            if corrupt(&mut dice, program, &mut mutant).is_none() {
                continue;
            }
            // As in the pass, the checker goes on after a refusal.
            let (mut checker, mut edits, mut is_accepted) =
                (RemovalChecker::new(&function), Vec::new(), false);
            for (number, removal) in removals.iter().enumerate() {
                let removal = if number == victim { &mutant } else { removal };
                let is_proved = checker.check(removal).is_ok();
                is_accepted |= is_proved && number == victim;
                if is_proved || number == victim {
                    edits.push(removal.clone());
                }
            }
            mutants.judge(
                kind,
                &original,
                is_accepted,
                || apply(program, &edits),
                &edits,
            );
        }
    }
    mutants.assert_telling(CORRUPTIONS.len());
}
