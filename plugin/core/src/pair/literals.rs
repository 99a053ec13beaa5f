//! Literals that are loaded close together become one pool entry, with one address and pairs.
//!
//! The linker keeps one copy of equal entries, and a merged entry is equal to fewer others. A copy
//! lost that way costs more than a pair saves, so only literals that are unlikely to recur merge.

use crate::machine::{
    Access, Bank, BlockId, Element, Function, Inst, InstFlags, Literal, Loc, Op, Place, PoolOp,
};
use crate::plan::LiteralGroup;
use crate::window::Context;
use rustc_hash::FxHashMap;

/// How many instructions may lie between the loads of a group.
const DISTANCE_LIMIT: usize = 24;
/// The largest entry that linkers still merge with its equals.
const MERGEABLE_BYTES: usize = 32;

#[derive(Clone, Copy)]
struct Load {
    position: usize,
    page_position: usize,
    to: Loc,
    page: Loc,
    entry: u32,
    element: Element,
}

/// The pool alone tells this, with no look at the code.
pub fn may_merge_literals(literals: &[Literal]) -> bool {
    literals
        .iter()
        .filter(|literal| is_private(literal))
        .count()
        > 1
}

/// Only one load and its page address use it, and other functions are unlikely to.
fn is_private(literal: &Literal) -> bool {
    literal.mentions == 2 && !is_likely_shared(&literal.bytes)
}

pub fn plan_literals(
    function: &Function,
    context: &Context,
    literals: &[Literal],
) -> Vec<LiteralGroup> {
    if !function.outline.is_elf || function.outline.is_big_endian {
        return Vec::new();
    }
    let mut groups = Vec::new();
    for block in function.block_ids() {
        let loads = private_loads(function, block, literals);
        for element in [8, 16].map(|size| Element::in_bank(Bank::Vector, size)) {
            let alike: Vec<_> = loads
                .iter()
                .filter(|load| load.element == element)
                .copied()
                .collect();
            if alike.len() > 1
                && function
                    .tuning()
                    .welcomes_pair(function, false, element, element.size.into())
            {
                group(function, context, block, &alike, &mut groups);
            }
        }
    }
    groups
}

/// The loads that are alone in using their literal and their page address.
fn private_loads(function: &Function, block: BlockId, literals: &[Literal]) -> Vec<Load> {
    let (mut pages, mut loads) = (FxHashMap::default(), Vec::new());
    for (position, inst) in function.block(block).insts.iter().enumerate() {
        match function.target.decode_pool(inst) {
            Some(PoolOp::Page { to, entry }) => _ = pages.insert((to, entry), position),
            Some(PoolOp::Load {
                to,
                page,
                entry,
                element,
            }) => {
                let literal = &literals[entry as usize];
                if let Some(&page_position) = pages.get(&(page, entry))
                    && literal.bytes.len() == element.size.into()
                    && is_private(literal)
                    && function.host.register_use(page).mentions == 2
                    && !inst.is_ordered()
                {
                    loads.push(Load {
                        position,
                        page_position,
                        to,
                        page,
                        entry,
                        element,
                    });
                }
            }
            _ => {}
        }
    }
    loads
}

/// Vectorisers make splats, masks and lane numbers in file after file, and people type round numbers.
fn is_likely_shared(bytes: &[u8]) -> bool {
    const ROUND_DIGITS: usize = 6;
    let is_round = |double: f64| format!("{double:.0$e}", ROUND_DIGITS - 1).parse() == Ok(double);
    let (low, high) = bytes.split_at(bytes.len() / 2);
    low == high
        || bytes.iter().all(|byte| !(0x40..0xf0).contains(byte))
        || bytes
            .try_into()
            .is_ok_and(|double| is_round(f64::from_le_bytes(double)))
}

fn group(
    function: &Function,
    context: &Context,
    block: BlockId,
    mut loads: &[Load],
    groups: &mut Vec<LiteralGroup>,
) {
    let insts = &function.block(block).insts;
    while let [first, ..] = loads {
        let can_pair = |pair: &&[Load]| {
            let (span, second) = (&insts[first.position..pair[1].position], pair[1].to);
            let touches_second = |inst: &Inst| {
                inst.registers()
                    .any(|(_, operand)| operand.reg.locs().any(|loc| loc == second))
            };
            span.len() <= DISTANCE_LIMIT
                && !span.iter().any(|inst| {
                    inst.is(InstFlags::CALL) || inst.is_ordered() || touches_second(inst)
                })
                && context.pressure(function).has_room(
                    function,
                    [&insts[first.position], &insts[pair[1].position]],
                    1,
                )
        };
        let most = MERGEABLE_BYTES / usize::from(first.element.size) / 2;
        let count = 2 * loads
            .chunks_exact(2)
            .take(most)
            .take_while(can_pair)
            .count();
        groups.extend(
            (count > 0)
                .then(|| build(function, block, &loads[..count]))
                .flatten(),
        );
        loads = &loads[count.max(1)..];
    }
}

fn build(function: &Function, block: BlockId, loads: &[Load]) -> Option<LiteralGroup> {
    let (insts, first) = (&function.block(block).insts, loads[0]);
    let start = insts[first.position].id;
    let address = function
        .target
        .encode_pool_address(start, first.page, first.entry)?;
    let mut built: Vec<_> = address.into_iter().map(|inst| (start, inst)).collect();
    for (pair, index) in loads.chunks_exact(2).zip(0..) {
        let data = [pair[0].to, pair[1].to].map(Place::Reg);
        let offset = 2 * index * i64::from(first.element.size);
        let access = Access::new(false, first.element, &data, Place::Reg(first.page), offset);
        let mut inst = function
            .target
            .encode(&Op::Access(access), insts[pair[0].position].id)?;
        inst.memory.extend(
            pair.iter()
                .flat_map(|load| insts[load.position].memory.iter().copied()),
        );
        built.push((inst.id, inst));
    }
    let erased = loads
        .iter()
        .flat_map(|load| [load.page_position, load.position])
        .map(|at| insts[at].id);
    Some(LiteralGroup {
        entries: loads.iter().map(|load| load.entry).collect(),
        block,
        built,
        erased: erased.collect(),
    })
}
