//! Proves that merged pool entries still give each instruction the literal that it had.

use super::{Refusal, require};
use crate::machine::{Function, Inst, InstId, Literal, Loc, Op, Operand, Place, PoolOp};
use crate::plan::LiteralGroup;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Page(u32),
    Address(u32),
    Bytes(Vec<u8>),
}

/// What a block does with the pool. Equal behaviours are interchangeable.
#[derive(Default, PartialEq, Eq)]
struct Behaviour {
    /// For each other instruction: what the pool put in the registers that it names, where known.
    /// A page or an address counts as the bytes there, as entries change their numbers.
    seen: Vec<Vec<Option<Vec<u8>>>>,
    left: Vec<(Loc, Vec<u8>)>,
}

fn run<'a>(
    function: &Function,
    code: impl Iterator<Item = &'a Inst>,
    pool: &[Vec<u8>],
    private: &FxHashSet<Loc>,
) -> Behaviour {
    let mut registers = FxHashMap::<Loc, Content>::default();
    let mut behaviour = Behaviour::default();
    let bytes_of = |content: &Content| match content {
        Content::Page(entry) | Content::Address(entry) => pool[*entry as usize].clone(),
        Content::Bytes(bytes) => bytes.clone(),
    };
    for inst in code {
        let holds = |loc, content| private.contains(&loc) && registers.get(&loc) == Some(&content);
        let read = |entry: u32, offset: usize, size: u8| {
            pool[entry as usize]
                .get(offset..offset + usize::from(size))
                .map(|bytes| Content::Bytes(bytes.to_vec()))
        };
        let written = match (
            function.target.decode_pool(inst),
            function.target.decode(inst),
        ) {
            (Some(PoolOp::Page { to, entry }), _) if private.contains(&to) => {
                vec![(to, Some(Content::Page(entry)))]
            }
            (Some(PoolOp::Address { to, page, entry }), _) if holds(page, Content::Page(entry)) => {
                vec![(to, Some(Content::Address(entry)))]
            }
            (
                Some(PoolOp::Load {
                    to,
                    page,
                    entry,
                    element,
                }),
                _,
            ) if holds(page, Content::Page(entry)) => vec![(to, read(entry, 0, element.size))],
            (_, Some(Op::Access(pair)))
                if !pair.is_store && pair.update.is_none() && pair.offset >= 0 =>
            {
                match (pair.base, &pair.data[..]) {
                    (Place::Reg(base), &[Place::Reg(first), Place::Reg(second)])
                        if first != second =>
                    {
                        match registers.get(&base) {
                            Some(&Content::Address(entry)) => {
                                let (offset, size) = (pair.offset as usize, pair.element.size);
                                vec![
                                    (first, read(entry, offset, size)),
                                    (second, read(entry, offset + usize::from(size), size)),
                                ]
                            }
                            _ => Vec::new(),
                        }
                    }
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        };
        if !written.is_empty() && written.iter().all(|(_, content)| content.is_some()) {
            registers.extend(
                written
                    .into_iter()
                    .filter_map(|(loc, content)| Some((loc, content?))),
            );
            continue;
        }
        let named = || {
            inst.registers()
                .flat_map(|(_, operand)| operand.reg.locs().map(|loc| (loc, operand.is_def())))
        };
        behaviour.seen.push(
            named()
                .map(|(loc, _)| registers.get(&loc).map(bytes_of))
                .collect(),
        );
        named()
            .filter(|(_, is_def)| *is_def)
            .for_each(|(loc, _)| _ = registers.remove(&loc));
    }
    behaviour.left.extend(
        registers
            .iter()
            .filter(|(loc, _)| !private.contains(loc))
            .map(|(loc, content)| (*loc, bytes_of(content))),
    );
    behaviour.left.sort();
    behaviour
}

/// The registers that erased instructions use for addresses. Nothing else may name them.
fn private_registers(function: &Function, groups: &[LiteralGroup]) -> FxHashSet<Loc> {
    let erased: FxHashSet<InstId> = groups
        .iter()
        .flat_map(|group| group.erased.iter().copied())
        .collect();
    let insts = function
        .block(groups[0].block)
        .insts
        .iter()
        .filter(|inst| erased.contains(&inst.id));
    let page = |inst| match function.target.decode_pool(inst)? {
        PoolOp::Page { to, .. } => Some(to),
        _ => None,
    };
    insts.filter_map(page).collect()
}

fn contents(literals: &[Literal]) -> Vec<Vec<u8>> {
    literals
        .iter()
        .map(|literal| literal.bytes.clone())
        .collect()
}

/// `groups` are in the order of their blocks. Returns the pool's contents under them.
pub fn check_literals(
    function: &Function,
    literals: &[Literal],
    groups: &[LiteralGroup],
) -> Result<Vec<Vec<u8>>, Refusal> {
    let old_pool = contents(literals);
    let (mut new_pool, mut is_merged) = (old_pool.clone(), vec![false; literals.len()]);
    for group in groups {
        for &entry in &group.entries {
            require!(
                !std::mem::replace(&mut is_merged[entry as usize], true),
                "literal {entry} is merged twice"
            );
            new_pool[entry as usize].clear();
        }
        new_pool[group.entries[0] as usize] = group
            .entries
            .iter()
            .flat_map(|entry| old_pool[*entry as usize].clone())
            .collect();
    }

    let mut erased_mentions = vec![0; literals.len()];
    for groups in groups.chunk_by(|a, b| a.block == b.block) {
        let (old, private) = (
            &function.block(groups[0].block).insts,
            private_registers(function, groups),
        );
        let erased: FxHashSet<InstId> = groups
            .iter()
            .flat_map(|group| group.erased.iter().copied())
            .collect();
        let mut built = FxHashMap::<InstId, Vec<&Inst>>::default();
        groups
            .iter()
            .flat_map(|group| &group.built)
            .for_each(|(after, inst)| built.entry(*after).or_default().push(inst));

        let mut private_mentions = 0;
        for inst in old.iter().filter(|inst| erased.contains(&inst.id)) {
            require!(
                function.target.decode_pool(inst).is_some(),
                "an instruction that is erased does not use the pool"
            );
            for operand in &inst.operands {
                match operand {
                    Operand::PoolEntry { index, .. } => erased_mentions[*index as usize] += 1,
                    Operand::Reg(operand) => {
                        private_mentions += operand
                            .reg
                            .locs()
                            .filter(|loc| private.contains(loc))
                            .count() as u32
                    }
                    _ => {}
                }
            }
        }
        let all_mentions: u32 = private
            .iter()
            .map(|loc| function.host.register_use(*loc).mentions)
            .sum();
        require!(
            all_mentions == private_mentions,
            "an erased page address has another user"
        );

        let in_place_of = |inst| {
            [inst]
                .into_iter()
                .filter(|inst: &&Inst| !erased.contains(&inst.id))
                .chain(built.get(&inst.id).into_iter().flatten().copied())
        };
        let is_same = run(function, old.iter(), &old_pool, &private)
            == run(
                function,
                old.iter().flat_map(in_place_of),
                &new_pool,
                &private,
            );
        require!(is_same, "an instruction gets another literal");
    }
    let is_still_used =
        |entry: &usize| is_merged[*entry] && erased_mentions[*entry] != literals[*entry].mentions;
    require!(
        !(0..literals.len()).any(|entry| is_still_used(&entry)),
        "a merged literal has another user"
    );
    Ok(new_pool)
}

/// The same proof, for the code and the pool that are really there after the edits.
pub fn check_literals_applied(
    before: &Function,
    literals: &[Literal],
    after: &Function,
    groups: &[LiteralGroup],
) -> Result<(), Refusal> {
    let (old_pool, new_pool) = (contents(literals), contents(&after.host.literals()));
    for groups in groups.chunk_by(|a, b| a.block == b.block) {
        let private = private_registers(before, groups);
        let behaviour = |function: &Function, pool| {
            run(
                function,
                function.block(groups[0].block).insts.iter(),
                pool,
                &private,
            )
        };
        require!(
            behaviour(before, &old_pool) == behaviour(after, &new_pool),
            "an instruction gets another literal"
        );
    }
    let referred_to = |function: &Function, pool: &[Vec<u8>], is_wanted: &dyn Fn(&Inst) -> bool| {
        let insts = function
            .block_ids()
            .flat_map(|block| &function.block(block).insts)
            .filter(|inst| is_wanted(inst));
        let bytes = |operand: &Operand| match operand {
            Operand::PoolEntry { index, .. } => Some(pool[*index as usize].clone()),
            _ => None,
        };
        insts
            .flat_map(|inst| &inst.operands)
            .filter_map(bytes)
            .collect::<Vec<_>>()
    };
    let private: FxHashSet<Loc> = groups
        .chunk_by(|a, b| a.block == b.block)
        .flat_map(|groups| private_registers(before, groups))
        .collect();
    let is_bystander = |inst: &Inst| {
        !inst
            .registers()
            .any(|(_, operand)| operand.reg.locs().any(|loc| private.contains(&loc)))
    };
    require!(
        referred_to(before, &old_pool, &is_bystander)
            == referred_to(after, &new_pool, &is_bystander),
        "a literal that was not merged has changed"
    );
    Ok(())
}
