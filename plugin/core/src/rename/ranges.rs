//! Live ranges: the operands that must keep one register between them, and which ranges interfere.
//!
//! One backward walk gives each stretch of a live register a node, and joins the nodes where control
//! flow, tied operands or a fixed register demand it.

use crate::analysis::liveness::{Live, Liveness};
use crate::machine::{
    Bank, BlockId, Function, Inst, InstFlags, Loc, Reg, RegFlags, RegOperand, RegSet, Touch, Width,
};
use crate::target::prices::OperandAt;

/// The first 64 stand for the physical registers, and hold every value that must stay where it is.
pub type RangeId = u32;

const NONE: u32 = u32::MAX;

pub fn is_fixed(range: RangeId) -> bool {
    range < Loc::PHYSICAL
}

#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// The register that LLVM gave it.
    pub home: Loc,
    pub allowed: RegSet,
    /// How many operands name it.
    pub mentions: u32,
}

pub struct Ranges {
    pub ranges: Vec<Range>,
    /// Pairs that need different registers. Neither is fixed, and a pair may be listed many times.
    pub conflicts: Vec<(RangeId, RangeId)>,
    /// The moves that vanish if both operands get one register: block and position.
    pub moves: Vec<(BlockId, usize)>,
    /// By block: the index of its first instruction in `first_operand`, and of its first range in `entering`.
    block_starts: Vec<(u32, u32)>,
    first_operand: Vec<u32>,
    of_operand: Vec<RangeId>,
    entering: Vec<RangeId>,
}

impl Ranges {
    /// A range may get the registers in `assignable`, unless its home is in `fixed`.
    pub fn of(
        function: &Function,
        liveness: &Liveness,
        assignable: RegSet,
        fixed: RegSet,
    ) -> Ranges {
        let mut builder = Builder::new(function, liveness, assignable, fixed);
        function.block_ids().for_each(|block| builder.walk(block));
        builder.finish()
    }

    /// `None` unless the operand is one register.
    pub fn at(&self, block: BlockId, (position, operand): OperandAt) -> Option<RangeId> {
        let range = self.of_operand[self.slot(block, position) + operand];
        (range != NONE).then_some(range)
    }

    /// The ranges that are live where a block begins.
    pub fn entering(&self, block: BlockId) -> &[RangeId] {
        let [start, end] = [0, 1].map(|next| self.block_starts[block.index() + next].1 as usize);
        &self.entering[start..end]
    }

    fn slot(&self, block: BlockId, position: usize) -> usize {
        self.first_operand[self.block_starts[block.index()].0 as usize + position] as usize
    }
}

struct Builder<'a> {
    function: &'a Function<'a>,
    liveness: &'a Liveness,
    assignable: RegSet,
    fixed: RegSet,
    /// Until `finish`, every number in it is a node's.
    result: Ranges,
    parent: Vec<u32>,
    /// The registers that are live at this point of the walk, and their nodes.
    live: RegSet,
    node_in: [u32; Loc::PHYSICAL as usize],
}

impl<'a> Builder<'a> {
    fn new(
        function: &'a Function<'a>,
        liveness: &'a Liveness,
        assignable: RegSet,
        fixed: RegSet,
    ) -> Self {
        let stays = |home| Range {
            home,
            allowed: RegSet::of(home),
            mentions: 0,
        };
        let mut builder = Builder {
            function,
            liveness,
            assignable,
            fixed,
            result: Ranges {
                ranges: RegSet::ALL.map(stays).collect(),
                conflicts: Vec::new(),
                moves: Vec::new(),
                block_starts: Vec::new(),
                first_operand: Vec::new(),
                of_operand: Vec::new(),
                entering: Vec::new(),
            },
            parent: (0..Loc::PHYSICAL).collect(),
            live: RegSet::EMPTY,
            node_in: [NONE; _],
        };
        let mut operands = 0;
        for block in function.block_ids() {
            builder.start_block();
            for inst in &function.block(block).insts {
                builder.result.first_operand.push(operands as u32);
                operands += inst.operands.len();
            }
            for loc in liveness.live_in(block).registers() - function.outline.reserved {
                let node = builder.new_node(loc);
                builder.result.entering.push(node);
                builder.constrain_entry(block, loc, node);
            }
        }
        builder.start_block();
        builder.result.of_operand = vec![NONE; operands];
        builder
    }

    fn start_block(&mut self) {
        let Ranges {
            block_starts,
            first_operand,
            entering,
            ..
        } = &mut self.result;
        block_starts.push((first_operand.len() as u32, entering.len() as u32));
    }

    fn constrain_entry(&mut self, block: BlockId, loc: Loc, node: u32) {
        let function = self.function;
        if block == BlockId::ENTRY || function.predecessors(block).is_empty() {
            self.pin(node);
        } else if function.outline_of(block).is_landing_pad {
            let restored = function.target.restored_by_unwinding();
            match restored.contains(loc) {
                true => self.allow(node, restored),
                false => self.pin(node),
            }
        }
    }

    fn new_node(&mut self, home: Loc) -> u32 {
        if self.fixed.contains(home) {
            return home.index() as u32;
        }
        let node = self.parent.len() as u32;
        self.parent.push(node);
        let allowed = self.assignable & home.bank().registers();
        self.result.ranges.push(Range {
            home,
            allowed,
            mentions: 0,
        });
        node
    }

    fn find(&mut self, mut node: u32) -> u32 {
        while self.parent[node as usize] != node {
            let above = self.parent[node as usize];
            self.parent[node as usize] = self.parent[above as usize];
            node = above;
        }
        node
    }

    /// The lower number becomes the root, so whatever joins a fixed range is fixed.
    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.parent[a.max(b) as usize] = a.min(b);
    }

    fn pin(&mut self, node: u32) {
        self.join(node, self.result.ranges[node as usize].home.index() as u32);
    }

    fn allow(&mut self, node: u32, registers: RegSet) {
        self.result.ranges[node as usize].allowed &= registers;
    }

    fn keep_apart(&mut self, a: u32, b: u32) {
        let [home_a, home_b] = [a, b].map(|node| self.result.ranges[node as usize].home);
        if home_a != home_b && home_a.bank() == home_b.bank() {
            self.result.conflicts.push((a, b));
        }
    }

    /// The node of a register, which is live from here up.
    fn reach(&mut self, loc: Loc) -> u32 {
        if self.function.outline.reserved.contains(loc) {
            return loc.index() as u32;
        }
        if !self.live.contains(loc) {
            self.live |= RegSet::of(loc);
            self.node_in[loc.index()] = self.new_node(loc);
        }
        self.node_in[loc.index()]
    }

    /// Joins what is live here with what enters `block`.
    fn flow_into(&mut self, block: BlockId) {
        for index in 0..self.result.entering(block).len() {
            let node = self.result.entering(block)[index];
            let loc = self.result.ranges[node as usize].home;
            if self.live.contains(loc) {
                self.join(node, self.node_in[loc.index()]);
            } else {
                self.live |= RegSet::of(loc);
                self.node_in[loc.index()] = node;
            }
        }
    }

    fn walk(&mut self, block: BlockId) {
        let (function, liveness) = (self.function, self.liveness);
        self.live = RegSet::EMPTY;
        function
            .successors(block)
            .iter()
            .for_each(|next| self.flow_into(*next));
        for loc in Liveness::needed_outside(function, block) {
            let node = self.reach(loc);
            self.pin(node);
        }
        let insts = &function.block(block).insts;
        liveness.walk(function, block, |position, after| {
            function
                .exits_within(block, position)
                .for_each(|exit| self.flow_into(exit));
            self.step(block, position, &insts[position], after);
        });
        self.flow_into(block);
    }

    fn step(&mut self, block: BlockId, position: usize, inst: &Inst, after: &Live) {
        let slot = self.result.slot(block, position);
        let as_move = self.function.target.as_move(inst);
        let vanishing = as_move.filter(|found| after.fits(found.to, found.width));
        if vanishing.is_some() {
            self.result.moves.push((block, position));
        }

        let live_after = self.live;
        let defined = self.mention_all(inst, slot, true);
        let node_defined = self.node_in;
        for loc in defined {
            // After a move both registers hold one value, so they may as well be one.
            let equal = vanishing.map_or(RegSet::EMPTY, |found| RegSet::of(found.from));
            let settled = if self.fixed.contains(loc) {
                self.fixed
            } else {
                RegSet::of(loc)
            };
            for other in (self.live - equal - settled) & loc.bank().registers() {
                self.result
                    .conflicts
                    .push((self.node_in[loc.index()], self.node_in[other.index()]));
            }
        }
        self.cross_call(inst, after, defined);
        self.live &= live_after - self.liveness.effects(block)[position].writes;

        let through = self.live;
        let named = self.mention_all(inst, slot, false);
        let (mut read, mut early) = (RegSet::EMPTY, RegSet::EMPTY);
        for (_, operand) in inst.registers() {
            let locs = operand.reg.physical();
            if operand.is_def() {
                // A base that is written back must differ from the other operands.
                let is_writeback = operand.flags.contains(RegFlags::TIED) && inst.accesses_memory();
                let is_early = operand
                    .flags
                    .intersects(RegFlags::EARLY_CLOBBER | RegFlags::HIDDEN);
                if is_writeback || is_early {
                    early |= locs;
                }
            } else if !operand.flags.contains(RegFlags::UNDEF) {
                read |= locs;
            }
            if !operand.is_def() && (inst.ties(operand) || inst.relabels()) {
                for loc in locs & defined {
                    self.join(node_defined[loc.index()], self.node_in[loc.index()]);
                }
            }
        }
        // LLVM would drop a move onto itself, though it has to clear the upper bytes.
        if as_move.is_some() && vanishing.is_none() {
            early = defined;
        }
        for (def, other) in (early & defined).flat_map(|def| named.map(move |other| (def, other))) {
            self.keep_apart(node_defined[def.index()], self.node_in[other.index()]);
        }
        // An expansion may count on its inputs being apart.
        if inst.is(InstFlags::PSEUDO) && named.len() > 1 {
            for (a, b) in named.flat_map(|a| named.map(move |b| (a, b))) {
                self.keep_apart(self.node_in[a.index()], self.node_in[b.index()]);
            }
        }
        self.live &= through | read;
    }

    fn cross_call(&mut self, inst: &Inst, after: &Live, defined: RegSet) {
        let clobbered = inst.clobbers();
        if clobbered.is_empty() {
            return;
        }
        // A mask does not say how much of a vector register survives. 8 bytes always do.
        let unsure = clobbered | after.wider_than(Width::UpTo8) & Bank::Vector.registers();
        for loc in self.live {
            let node = self.node_in[loc.index()];
            match unsure.contains(loc) || defined.contains(loc) {
                true => self.pin(node),
                false => self.allow(node, RegSet::ALL - clobbered),
            }
        }
    }

    /// Gives each definition, or each use, its node. Returns their registers, reserved ones aside.
    fn mention_all(&mut self, inst: &Inst, slot: usize, defs: bool) -> RegSet {
        let mut named = RegSet::EMPTY;
        for (index, operand) in inst
            .registers()
            .filter(|(_, operand)| operand.is_def() == defs)
        {
            for loc in operand.reg.physical() {
                named |= RegSet::of(loc);
                let node = self.reach(loc);
                match self.freedom(inst, index, operand) {
                    Some(allowed) => self.allow(node, allowed),
                    None => self.pin(node),
                }
                if let Reg::One(..) = operand.reg {
                    self.result.of_operand[slot + index] = node;
                    self.result.ranges[node as usize].mentions += 1;
                }
            }
        }
        named - self.function.outline.reserved
    }

    /// The registers that an operand can name, or `None` if it must keep its own.
    fn freedom(&self, inst: &Inst, index: usize, operand: &RegOperand) -> Option<RegSet> {
        let is_sealed = InstFlags::RETURN | InstFlags::BUNDLE | InstFlags::INLINE_ASM;
        let Reg::One(_, view) = operand.reg else {
            return None;
        };
        if inst.is(is_sealed) || inst.is_frame_code() || view.bytes().is_none() {
            return None;
        }
        if operand.flags.contains(RegFlags::HIDDEN) {
            return None;
        }
        if inst.relabels() || operand.is_implicit() && (inst.echoes(operand) || inst.ties(operand))
        {
            return Some(RegSet::ALL);
        }
        if operand.is_implicit() || inst.touch(operand) == Touch::MayWrite {
            return None;
        }
        self.function
            .target
            .choices(inst, index, self.function.stage)
    }

    /// Turns nodes into ranges.
    fn finish(mut self) -> Ranges {
        let mut range_of = Vec::with_capacity(self.parent.len());
        let mut ranges: Vec<Range> = Vec::new();
        for node in 0..self.parent.len() {
            let (root, own) = (self.find(node as u32) as usize, self.result.ranges[node]);
            if root == node {
                range_of.push(ranges.len() as RangeId);
                ranges.push(own);
            } else {
                range_of.push(range_of[root]);
                let range = &mut ranges[range_of[root] as usize];
                range.allowed &= own.allowed;
                range.mentions += own.mentions;
            }
        }
        let mut result = self.result;
        for node in result.of_operand.iter_mut().chain(&mut result.entering) {
            if *node != NONE {
                *node = range_of[*node as usize];
            }
        }
        result.conflicts.retain_mut(|(a, b)| {
            (*a, *b) = (range_of[*a as usize], range_of[*b as usize]);
            let (low, high) = (*a.min(b), *a.max(b));
            if is_fixed(low) {
                let taken = RegSet::of(ranges[low as usize].home);
                ranges[high as usize].allowed -= taken;
            }
            !is_fixed(low)
        });
        ranges
            .iter_mut()
            .for_each(|range| range.allowed |= RegSet::of(range.home));
        Ranges { ranges, ..result }
    }
}
