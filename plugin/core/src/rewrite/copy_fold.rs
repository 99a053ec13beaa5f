//! A move goes, because what makes its source can write its destination. If the destination's old
//! value is still needed there, the definition and the last readers of that value change places.

use super::common::motion::Motion;
use super::common::unify::is_read_narrowly;
use super::{Rewrite, Search};
use crate::analysis::survey::Survey;
use crate::machine::{
    Bank, Function, InstFlags, Loc, Op, Operand, Place, Reg, RegFlags, RegSet, SkimmedInst, View,
};
use crate::window::{Context, Effect, Kind, Miss, Node, Transaction, Value, Window};
use smallvec::SmallVec;

const MOVE_FOLD: Kind = Kind {
    name: "move-fold",
    remark: "Folded",
    message: "computed a value in the register that it was moved to",
};

/// How many instructions later a value may be made, unless size is all that counts. The scheduler
/// put it early for a reason, and the move that goes wins back only one cycle.
const DELAY_LIMIT: usize = 4;

pub struct CopyFold;

impl Rewrite for CopyFold {
    fn suits(&self, function: &Function) -> bool {
        super::is_final_aarch64(function)
    }

    /// The source must be made between the last call and the move. The skim does not list every
    /// definition, but a register that held nothing before must have had one.
    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        let function = survey.function;
        let mut older = function.outline_of(survey.block).live_in | function.outline.reserved;
        let mut insts = function.skim(survey.block).insts.iter();
        insts.any(|inst| match inst {
            SkimmedInst::Barrier => {
                older = function.outline.callee_saved | function.outline.reserved | RESULTS;
                false
            }
            SkimmedInst::Op { op, .. } => {
                let is_candidate = matches!(*op, Op::Copy { to, from: Place::Reg(from), view }
                    if view.bank() == Bank::General
                        && !older.contains(from)
                        && !outlives_a_call(function, to, from));
                op.visit(|place, is_written| match place {
                    Place::Reg(loc) if is_written => older -= RegSet::of(loc),
                    _ => {}
                });
                is_candidate
            }
        })
    }

    fn run(&self, search: &mut Search) {
        let destination = |node: &Node| match *node.op()? {
            Op::Copy { to, from, view }
                if view.bank() == Bank::General && !search[from].is_entry =>
            {
                Some(to)
            }
            _ => None,
        };
        let copies: SmallVec<[Value; 8]> = search.nodes().iter().filter_map(destination).collect();
        for copy in copies {
            let Some(fold) = Fold::of(search, copy) else {
                continue;
            };
            let _ = [Order::Kept, Order::DefinitionSinks, Order::ReadersRise]
                .into_iter()
                .find(|order| search.commit(|tx| fold.make(tx, *order)).is_ok());
        }
    }
}

/// Whether the move seems to keep one copy of a value for a call, and one for afterwards.
fn outlives_a_call(function: &Function, to: Place, from: Loc) -> bool {
    let preserved = function.outline.callee_saved;
    match preserved.contains(from) {
        true => to.is_in(RESULTS),
        false => RESULTS.contains(from) && to.is_in(preserved),
    }
}

/// The first registers, which hold the arguments behind a prologue and the results behind a call.
const RESULTS: RegSet = RegSet::from_bits(0xff);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Kept,
    DefinitionSinks,
    ReadersRise,
}

struct Fold {
    to: Value,
    from: Value,
    definition: usize,
    copy: usize,
}

impl Fold {
    /// For the move that makes `to`, if it copies all that matters of a value made shortly before.
    fn of(window: &Window, to: Value) -> Option<Fold> {
        let copy = window.users(to).next()?;
        let Op::Copy { from, view, .. } = *window.nodes()[copy].op()? else {
            return None;
        };
        (!window[from].is_entry && window[to].was_read).then_some(())?;
        let definition = window.users(from).next()?;
        let is_plain = |at| {
            window
                .fixed_at(at)
                .is_none_or(|fixed| matches!(fixed.effect, Effect::None | Effect::Memory))
        };
        (definition..copy).all(is_plain).then_some(())?;
        let live_in = window
            .function()
            .outline_of(window.block_of(window.step_at(copy)))
            .live_in;
        let is_screened = matches!(
            window.nodes()[definition].op(),
            None | Some(Op::Combine { .. })
        ) && window.lives_in(from, live_in);
        // A move that names the X register tells later passes that its clearing the top half matters.
        let is_whole = view == View::X
            || is_read_narrowly(window, to)
            || is_narrow(window, definition, from)
                && (window[to].companion.is_none() || !is_move(window, definition));
        (is_whole && !is_screened).then_some(Fold {
            to,
            from,
            definition,
            copy,
        })
    }

    fn make(&self, tx: &mut Transaction, order: Order) -> Result<(), Miss> {
        let step = tx.step_at(self.copy);
        tx.remove(self.copy);
        if order != Order::Kept {
            self.reorder(tx, order)?;
        }
        tx.coalesce(self.from, self.to)?;
        let techniques = tx.settle()?;
        tx.record(step, &MOVE_FOLD, techniques);
        Ok(())
    }

    fn reorder(&self, tx: &mut Transaction, order: Order) -> Result<(), Miss> {
        let needs_destination = |at: &usize| {
            let mut is_found = false;
            tx.visit(&tx.nodes()[*at], |value, _| {
                is_found |= tx.home(value) == tx.home(self.to)
            });
            is_found
        };
        let blockers: SmallVec<[usize; 4]> = (self.definition + 1..self.copy)
            .filter(needs_destination)
            .collect();
        let last = *blockers.last().ok_or(Miss::NoRegister)?;
        let delay = if order == Order::DefinitionSinks {
            last - self.definition
        } else {
            blockers.len()
        };
        if !tx.policy().for_size && (delay > DELAY_LIMIT || stalls_a_loop(tx, self.definition)) {
            return Err(Miss::CpuPolicy);
        }
        match order {
            Order::DefinitionSinks => shift(tx, self.definition, last),
            _ => (blockers.into_iter().zip(self.definition..))
                .try_for_each(|(at, place)| shift(tx, at, place)),
        }
    }
}

/// A core that cannot run ahead waits for a load that comes later, in every iteration.
fn stalls_a_loop(window: &Window, definition: usize) -> bool {
    let (function, step) = (window.function(), window.step_at(definition));
    let is_load = window.nodes()[definition].access().is_some()
        || (window.fixed_at(definition)).is_some_and(|fixed| fixed.effect == Effect::Memory);
    is_load
        && function.tuning().is_in_order
        && function
            .profile(window.block_of(step))
            .loop_header
            .is_some()
}

fn is_move(window: &Window, position: usize) -> bool {
    matches!(window.nodes()[position].op(), Some(Op::Copy { .. }))
}

/// Whether the node writes the value as four bytes, which clears the rest.
fn is_narrow(window: &Window, position: usize, value: Value) -> bool {
    match window.nodes()[position].op() {
        Some(Op::Access(load)) => load.element.view == View::W && load.data.contains(&value),
        Some(
            Op::Copy { view, .. }
            | Op::Constant { view, .. }
            | Op::Insert { view, .. }
            | Op::Combine { view, .. },
        ) => *view == View::W,
        Some(_) => false,
        None => {
            let inst = window.inst(window.step_at(position));
            let mut outputs = inst.registers().filter(|(_, operand)| {
                operand.is_def() && operand.reg != Reg::Flags && !inst.is_companion(operand)
            });
            !inst.is(InstFlags::PSEUDO | InstFlags::META)
                && outputs.all(|(_, operand)| {
                    matches!(operand.reg, Reg::One(_, View::W)) && !operand.is_implicit()
                })
        }
    }
}

/// Moves a node so that it ends up at `place`. Settling finds out if a value then comes too late.
fn shift(tx: &mut Transaction, position: usize, place: usize) -> Result<(), Miss> {
    match tx.nodes()[position].op() {
        Some(Op::Access(_)) => {
            let mut motion = Motion::new(tx);
            let mut crossed =
                (position.min(place)..=position.max(place)).filter(|at| *at != position);
            crossed
                .try_for_each(|over| motion.cross(position, over))
                .map_err(|obstacle| obstacle.reason)?
        }
        Some(Op::Relabel { .. }) => return Err(Miss::Dependence),
        Some(_) => {}
        None => {
            let inst = tx.inst(tx.step_at(position));
            let is_followed = |operand: &Operand| match operand {
                Operand::Reg(register) => {
                    matches!(register.reg, Reg::One(..))
                        && !register.flags.contains(RegFlags::UNDEF)
                        && (!register.is_implicit() || inst.is_companion(register))
                }
                other => matches!(other, Operand::Imm(_)),
            };
            if !inst.flags.is_empty() || !inst.operands.iter().all(is_followed) {
                return Err(Miss::Dependence);
            }
        }
    }
    let node = tx.remove(position);
    tx.insert(place, node);
    Ok(())
}
