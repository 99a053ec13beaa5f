//! Random functions. They use few registers and repeat themselves, so that there is much to improve.

use crate::assembly::{access, add, opaque};
use crate::code::*;
use crate::host::Program;
use crate::interpreter::scramble;
use dovetail_core::machine::*;

pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(scramble(seed))
    }

    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(1);
        scramble(scramble(self.0))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.roll() % limit as u64) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn pick_from<T: Clone>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        let options = Vec::from_iter(options);
        (!options.is_empty()).then(|| self.pick(&options))
    }

    fn general(&mut self) -> u32 {
        self.pick(&[0, 1, 2, 3, 19, 20, 21])
    }

    /// One that the generated code uses.
    pub fn register(&mut self, bank: Bank) -> Loc {
        match bank {
            Bank::General => Loc::x(self.general()),
            Bank::Vector => Loc::v(self.pick(&[0, 1, 8, 9])),
        }
    }
}

fn idiom(dice: &mut Dice) -> Vec<Inst> {
    let [a, b, c] = [(); 3].map(|()| dice.general());
    let (view, element) = dice.pick(&[
        (View::X, Element::X),
        (View::X, Element::X),
        (View::W, Element::W),
    ]);
    let (is_store, small) = (dice.one_in(2), dice.below(2) as u32);
    let (offset, with) = (8 * i64::from(small), i64::from(small));
    let [u, v] = [(); 2].map(|()| dice.register(Bank::Vector));
    match dice.below(22) {
        0..4 => vec![copy(Loc::x(a), Loc::x(b), view)],
        4..6 => vec![constant(a, small.into())],
        6 => vec![constant(a, small.into()), insert(a, 1)],
        7..9 => vec![opaque(a, b, c)],
        9 => vec![add(a, b, 1)],
        10..12 => vec![access(is_store, element, a, POINTER, offset)],
        12 => vec![access(true, element, a, POINTER, 16 + offset)],
        13..15 => vec![spill(is_store, element, a, small)],
        15 => vec![compare(b, view, with), select(a, b, c)],
        16 => vec![compare(a, view, with)],
        17 => vec![mov(small, a), call(), mov(b, 0)],
        18 => vec![copy(u, v, View::D)],
        19 => vec![access(
            is_store,
            Element::D,
            u.index() as u32 - 32,
            POINTER,
            offset,
        )],
        // No call preserves a whole vector register.
        20 => vec![copy(Loc::v(small), Loc::v(1 - small), View::Q)],
        _ => vec![access(is_store, Element::Q, small, POINTER, 0)],
    }
}

/// Blocks are numbered from the start of their shape, and the number after its last leads on.
#[derive(Clone, Copy)]
enum End {
    Jump(u32),
    Fork(u32, u32),
    Invoke(u32),
    Return,
}
use End::*;

const SHAPES: &[&[End]] = &[
    &[Fork(1, 2), Jump(3), Jump(3)],
    &[Fork(1, 2), Jump(2)],
    &[Fork(1, 2), Jump(5), Fork(3, 4), Jump(5), Jump(5)],
    &[Jump(1), Fork(2, 3), Jump(3), Fork(1, 4)],
    &[Jump(1), Invoke(3), Jump(3), Fork(1, 4)],
    &[Invoke(2), Jump(2)],
    &[Invoke(2), Return],
    &[Fork(1, 2), Return],
];

fn fork(dice: &mut Dice, mut arms: [u32; 2]) -> Vec<Inst> {
    arms.rotate_left(dice.below(2));
    let (tested, view) = (dice.general(), dice.pick(&[View::W, View::X]));
    let mut insts = vec![jump_on(tested, view, arms[0])];
    if dice.one_in(2) {
        insts = vec![compare(tested, view, dice.below(2) as i64)];
        // Something may change the register between its test and the branch.
        insts.extend(dice.one_in(3).then(|| add(dice.general(), tested, 1)));
        insts.push(jump_if(dice.one_in(2), arms[0]));
    }
    insts.push(jump(arms[1]));
    insts
}

pub fn generate(dice: &mut Dice, stage: Stage) -> Program {
    let favourites = [(); 3].map(|()| idiom(dice));
    let mut shapes: Vec<_> = (0..=dice.below(3)).map(|_| dice.pick(SHAPES)).collect();
    shapes.push(&[Return]);
    let mut blocks: Vec<Vec<Inst>> = Vec::new();
    for shape in shapes {
        let first = blocks.len() as u32;
        for end in shape {
            let mut insts = Vec::new();
            for _ in 0..dice.below(6) {
                insts.extend(if dice.one_in(2) {
                    dice.pick(&favourites)
                } else {
                    idiom(dice)
                });
            }
            insts.extend(match *end {
                Jump(to) => vec![jump(first + to)],
                Fork(a, b) => fork(dice, [first + a, first + b]),
                Invoke(to) => invoke().into_iter().chain([jump(first + to)]).collect(),
                Return => vec![opaque(0, dice.general(), dice.general()), ret()],
            });
            blocks.push(insts);
        }
    }
    function(define_what_is_read(function(blocks, stage)), stage)
}

/// LLVM's code never reads what a call or the unwinder has spoiled.
fn define_what_is_read(program: Program) -> Vec<Vec<Inst>> {
    let outline = program.outline();
    let definitions = |registers: RegSet| {
        registers.map(|loc| match loc.bank() {
            Bank::General => add(loc.index() as u32, POINTER, loc.index() as i64),
            Bank::Vector => access(false, Element::Q, loc.index() as u32 - 32, POINTER, 0),
        })
    };
    let mut blocks = program.blocks;
    for (block, insts) in blocks.iter_mut().enumerate() {
        let mut live = live_after(&outline, program.stage, block);
        for position in (0..insts.len()).rev() {
            let inst = insts[position].clone();
            let lost = (live.0 & inst.clobbers()) - inst.defines();
            insts.splice(position + 1..position + 1, definitions(lost));
            live = live_before(&inst, live);
        }
        if outline.blocks[block].is_landing_pad {
            insts.splice(
                0..0,
                definitions(live.0 - CALLEE_SAVED - RESERVED - RegSet::of(Loc::x(0))),
            );
        }
    }
    blocks
}
