//! `dedupe`'s steps between blocks, on random functions.

use crate::code::{self, jump, listing, target_of};
use crate::generator::{Dice, generate};
use crate::host::Program;
use crate::trial::{Census, Mutants, Original};
use dovetail_core::check::{Doubt, check_step};
use dovetail_core::dedupe::{At, Layout, Sharing, Step};
use dovetail_core::machine::*;

/// Each step that the planner would take first, whichever block it began with.
fn steps(function: &Function) -> Vec<Step> {
    let sharing = Sharing {
        function,
        layout: &Layout::of(function),
        withheld: RegSet::EMPTY,
    };
    let at = |block| {
        [
            sharing.hoist(block),
            sharing.sink(block, true),
            sharing.bypass(block, true),
        ]
    };
    function.block_ids().flat_map(at).flatten().collect()
}

fn originals(count: u64) -> impl Iterator<Item = (Dice, Original)> {
    (0..count).map(|seed| {
        let mut dice = Dice::new(seed);
        let program = generate(&mut dice, Stage::Final);
        (dice, Original::new(program))
    })
}

fn redirect(insts: &mut [Inst], old: BlockId, new: BlockId) {
    for operand in insts.iter_mut().flat_map(|inst| &mut inst.operands) {
        if *operand == Operand::Block(old) {
            *operand = Operand::Block(new);
        }
    }
}

fn gather(blocks: &mut [Vec<Inst>], from: &[At], (home, place): At) {
    let moved = blocks[from[0].0.index()][from[0].1].clone();
    for (block, position) in from {
        blocks[block.index()].remove(*position);
    }
    let insts = &mut blocks[home.index()];
    insts.insert(place.min(insts.len()), moved);
}

fn apply(program: &Program, step: &Step) -> Program {
    let (mut blocks, function) = (program.blocks.clone(), program.function());
    match *step {
        Step::Hoist { from, to } => gather(&mut blocks, &from, to),
        Step::Sink { ref from, join } if from.len() < function.predecessors(join).len() => {
            let new = BlockId(blocks.len() as u32);
            from.iter()
                .for_each(|(block, _)| redirect(&mut blocks[block.index()], join, new));
            blocks.push(vec![jump(join.0)]);
            gather(&mut blocks, from, (new, 0));
        }
        Step::Sink { ref from, join } => gather(&mut blocks, from, (join, 0)),
        Step::Bypass { block, to } => {
            to.inspect(|to| gather(&mut blocks, &[(block, 0)], *to));
            let (source, next) = (
                function.predecessors(block)[0],
                function.successors(block)[0],
            );
            redirect(&mut blocks[source.index()], block, next);
        }
    }
    code::function(blocks, program.stage)
}

#[test]
fn every_step_is_accepted_and_agrees_with_the_interpreter() {
    let mut census = Census::default();
    for (_, original) in originals(3000) {
        let (program, function) = (&original.program, original.program.function());
        for step in steps(&function) {
            if let Err(Doubt::Refused(reason)) =
                check_step(&function, &Layout::of(&function), &step)
            {
                panic!("{reason}\n{}\n{step:?}", listing(program));
            }
            original.assert_agrees(&apply(program, &step), &step);
            census.count(match &step {
                Step::Hoist { .. } => "hoisted",
                Step::Sink { from, join } if from.len() < function.predecessors(*join).len() => {
                    "shared tail"
                }
                Step::Sink { .. } => "sunk",
                Step::Bypass { to: Some(_), .. } => "bypassed move",
                Step::Bypass { .. } => "bypassed jump",
            });
        }
    }
    census.assert_has(&[
        "hoisted",
        "shared tail",
        "sunk",
        "bypassed move",
        "bypassed jump",
    ]);
}

fn body(program: &Program, block: BlockId) -> impl Iterator<Item = (usize, &Inst)> {
    let insts = program.blocks[block.index()].iter().enumerate();
    insts.filter(|(_, inst)| !inst.is(InstFlags::TERMINATOR | InstFlags::LABEL))
}

/// A place in each block. With `are_equal`, all hold the same instruction.
fn places(
    dice: &mut Dice,
    program: &Program,
    blocks: &[BlockId],
    are_equal: bool,
) -> Option<Vec<At>> {
    let (_, model) = dice.pick_from(body(program, *blocks.first()?))?;
    let place = |block: &BlockId| {
        let fitting =
            body(program, *block).filter(|(_, inst)| !are_equal || inst.does_the_same_as(model));
        Some((*block, dice.pick_from(fitting)?.0))
    };
    blocks.iter().map(place).collect()
}

fn anywhere(dice: &mut Dice, program: &Program, block: BlockId) -> At {
    (block, dice.below(program.blocks[block.index()].len()))
}

fn hoist(dice: &mut Dice, program: &Program, block: BlockId, are_equal: bool) -> Option<Step> {
    let from = places(
        dice,
        program,
        &program.outline().blocks[block.index()].successors,
        are_equal,
    )?;
    let from: [At; 2] = from.try_into().ok()?;
    Some(Step::Hoist {
        from,
        to: anywhere(dice, program, block),
    })
}

fn sink(dice: &mut Dice, program: &Program, join: BlockId, are_equal: bool) -> Option<Step> {
    let mut blocks = program.function().predecessors(join).to_vec();
    blocks.retain(|_| !dice.one_in(4));
    Some(Step::Sink {
        from: places(dice, program, &blocks, are_equal)?,
        join,
    })
}

/// Each makes a step around a block as the planner does, but with no regard for what it crosses.
type Invention = fn(&mut Dice, &Program, BlockId) -> Option<Step>;

const INVENTIONS: &[(&str, Invention)] = &[
    ("a hoist from and to any place", |dice, program, block| {
        hoist(dice, program, block, true)
    }),
    (
        "a hoist of different instructions",
        |dice, program, block| hoist(dice, program, block, false),
    ),
    ("a hoist into another block", |dice, program, block| {
        let Step::Hoist { from, .. } = hoist(dice, program, block, true)? else {
            return None;
        };
        let other = BlockId(dice.below(program.blocks.len()) as u32);
        Some(Step::Hoist {
            from,
            to: anywhere(dice, program, other),
        })
    }),
    (
        "a sink from any places of any predecessors",
        |dice, program, join| sink(dice, program, join, true),
    ),
    ("a sink of different instructions", |dice, program, join| {
        sink(dice, program, join, false)
    }),
    ("a sink into another block", |dice, program, join| {
        let Step::Sink { from, .. } = sink(dice, program, join, true)? else {
            return None;
        };
        Some(Step::Sink {
            from,
            join: BlockId(dice.below(program.blocks.len()) as u32),
        })
    }),
    ("a bypass of any block", |dice, program, block| {
        let source = *program.function().predecessors(block).first()?;
        // A jump back could close a loop without a branch.
        target_of(program.blocks[block.index()].last()?)
            .filter(|_| program.function().successors(block)[0] > block)?;
        let hoists = body(program, block).next().is_some_and(|(at, _)| at == 0) && !dice.one_in(4);
        Some(Step::Bypass {
            block,
            to: hoists.then(|| anywhere(dice, program, source)),
        })
    }),
];

#[test]
fn an_invented_step_is_refused_or_harmless() {
    let mut mutants = Mutants::default();
    for (mut dice, original) in originals(1500) {
        let (program, function) = (&original.program, original.program.function());
        let layout = Layout::of(&function);
        for block in function.block_ids() {
            for (kind, invent) in INVENTIONS {
                if let Some(step) = invent(&mut dice, program, block) {
                    let is_accepted = check_step(&function, &layout, &step).is_ok();
                    mutants.judge(
                        kind,
                        &original,
                        is_accepted,
                        || apply(program, &step),
                        &step,
                    );
                }
            }
        }
    }
    mutants.assert_telling(INVENTIONS.len());
}
