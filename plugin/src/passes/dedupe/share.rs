//! Keeps once what several blocks hold, and leaves out blocks that are little but a jump.

use super::Editor;
use dovetail_core::check::{Doubt, check_step};
use dovetail_core::dedupe::{self, At, Layout, Sharing, Step};
use dovetail_core::machine::{BlockId, BlockOutline, Inst};
use dovetail_core::settings::Fault;

/// The most instructions that move into one block.
const STEP_LIMIT: usize = 32;

type Finder = fn(&Sharing, BlockId) -> Option<Step>;

impl Editor<'_> {
    pub(super) fn share_all(&mut self) -> Option<()> {
        let (order, mut layout) = (
            self.function.reverse_postorder(),
            Layout::of(&self.function),
        );
        // In these orders, an instruction that has moved can move on.
        for &block in order.iter().rev() {
            self.improve(&mut layout, block, |sharing, block| sharing.hoist(block))?;
        }
        let finders: [Finder; 4] = [
            |sharing, block| sharing.sink(block, false),
            |sharing, block| sharing.bypass(block, true),
            |sharing, block| sharing.sink(block, true),
            |sharing, block| sharing.bypass(block, false),
        ];
        finders.into_iter().try_for_each(|find| {
            order
                .iter()
                .try_for_each(|block| self.improve(&mut layout, *block, find))
        })
    }

    fn improve(&mut self, layout: &mut Layout, mut block: BlockId, find: Finder) -> Option<()> {
        let run = self.run;
        for _ in 0..STEP_LIMIT {
            let function = &self.function;
            let planned = run.planning(|| {
                let mut step = find(
                    &Sharing {
                        function,
                        layout,
                        withheld: self.withheld,
                    },
                    block,
                )?;
                inject(run.settings.fault, &mut step);
                Some((check_step(function, layout, &step), step))
            })?;
            match planned {
                Some((Ok(debug_fixes), step)) if run.may_rewrite() => {
                    debug_fixes
                        .iter()
                        .for_each(|fix| run.machine.fix_debug_use(fix));
                    block = self.apply(layout, &step).unwrap_or(block);
                    continue;
                }
                Some((Err(Doubt::Refused(reason)), _)) => run.refuse(&reason),
                Some((Err(Doubt::Undecided), _)) => run.count("undecided", 1),
                _ => {}
            }
            break;
        }
        Some(())
    }

    /// Returns the block in which a sunk instruction ends up.
    fn apply(&mut self, layout: &mut Layout, step: &Step) -> Option<BlockId> {
        match *step {
            Step::Hoist { from, to } => {
                self.report("hoisted", from[0], "both arms of a branch begin with it");
                let moved = self.gather(&from, to);
                from.into_iter()
                    .for_each(|(arm, _)| self.relist_for(arm, &moved));
                None
            }
            Step::Sink { ref from, join } => {
                let splits = from.len() < self.function.predecessors(join).len();
                self.report(
                    if splits { "shared-tail" } else { "sunk" },
                    from[0],
                    "several ways into a block end with it",
                );
                let home = if splits {
                    self.split(layout, join, from)
                } else {
                    join
                };
                let moved = self.gather(from, (home, 0));
                self.relist_for(home, &moved);
                Some(home)
            }
            Step::Bypass { block, to } => {
                self.report(
                    "bypassed",
                    (block, 0),
                    "its block is left out, and a jump with it",
                );
                if let Some(to) = to {
                    self.gather(&[(block, 0)], to);
                }
                self.bypass(layout, block);
                None
            }
        }
    }

    /// Moves the first of equal instructions to a place, and erases the others.
    fn gather(&mut self, from: &[At], (home, place): At) -> Inst {
        let (machine, function) = (self.run.machine, &self.function);
        let inst_at = |(block, position): At| &function.block(block).insts[position];
        let moved = inst_at(from[0]).clone();
        for other in &from[1..] {
            machine.absorb(moved.id, inst_at(*other).id);
        }
        let before = function
            .block(home)
            .insts
            .get(place)
            .filter(|_| place > 0 || function.successors(home).contains(&from[0].0));
        machine.move_inst(moved.id, home, before.map(|inst| inst.id));
        self.run.check_edit_if_strict(|| {
            let (above, below) = function.block(home).insts.split_at(place);
            self.run
                .compare_block(home, above.iter().chain([&moved]).chain(below))?;
            from.iter().try_for_each(|&(block, position)| {
                let old = &function.block(block).insts;
                self.run
                    .compare_block(block, old[..position].iter().chain(&old[position + 1..]))
            })
        });
        for block in from.iter().map(|at| at.0).chain([home]) {
            self.function.forget(block);
            self.stale.insert(block);
        }
        self.forget_outdated_addresses((home, place));
        moved
    }

    /// Brings a block's live-ins up to date for the registers of an instruction that came or went.
    fn relist_for(&mut self, block: BlockId, moved: &Inst) {
        let (registers, flags) = dedupe::needed_by(&self.function, block);
        self.relist(block, moved.reads() | moved.writes(), registers, flags);
    }

    /// Of the instruction that has just moved there.
    fn forget_outdated_addresses(&mut self, (block, position): At) {
        let moved = &self.function.block(block).insts[position];
        let outdated = (moved.memory.iter())
            .filter(|memory| self.function.is_outdated_by_moving(memory, block));
        let outdated: Vec<_> = outdated.map(|memory| memory.id).collect();
        for &memory in &outdated {
            self.run.machine.forget_address(moved.id, memory, false);
        }
        if !outdated.is_empty() {
            self.function.forget(block);
        }
    }

    fn split(&mut self, layout: &mut Layout, join: BlockId, from: &[At]) -> BlockId {
        let sources: Vec<_> = from.iter().map(|at| at.0).collect();
        self.run.machine.split_edges(join, &sources);
        let outline = BlockOutline {
            successors: [join].into_iter().collect(),
            returns: false,
            ..self.function.outline_of(join).clone()
        };
        let new = self.function.add_block(outline);
        layout.insert_before(join, new);
        sources
            .into_iter()
            .for_each(|source| self.function.redirect(source, join, Some(new)));
        new
    }

    fn bypass(&mut self, layout: &mut Layout, block: BlockId) {
        let (source, destination) = (
            self.function.predecessors(block)[0],
            self.function.successors(block)[0],
        );
        self.run.machine.bypass(block);
        self.function.redirect(source, block, Some(destination));
        self.function.redirect(block, destination, None);
        layout
            .previous(block)
            .inspect(|previous| self.function.forget(*previous));
        layout.remove(block);
        self.stale.remove(&block);
        self.stale.insert(source);
    }

    fn report(&self, kind: &str, (block, position): At, reason: &str) {
        self.run.count(kind, 1);
        if self.run.machine.wants_remarks()
            && let Some(inst) = self.function.block(block).insts.get(position)
        {
            let message = format!("{kind} {}: {reason}", self.function.isa.name(inst.opcode));
            self.run
                .machine
                .remark(Some(inst.id), true, "Shared", &message);
        }
    }
}

fn inject(fault: Option<Fault>, step: &mut Step) {
    match (fault, step) {
        (Some(Fault::Plan), Step::Hoist { from, .. }) => from[0].1 += 1,
        (Some(Fault::Plan), Step::Sink { from, .. }) => from[0].1 += 1,
        (Some(Fault::Plan), Step::Bypass { to, .. }) => *to = to.xor(Some((BlockId::ENTRY, 0))),
        (Some(Fault::Panic), _) => panic!("-dovetail-inject-fault asked for this"),
        (None, _) => {}
    }
}
