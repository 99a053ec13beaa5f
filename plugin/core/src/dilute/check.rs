//! Goes over a plan before it is applied, and over the code afterwards. It uses neither the
//! planners' states nor the stream's reasons for offering a gap.

use super::stream::Item;
use super::{Code, Piece, Place, Plan, Rule, Site, Stream, Window};
use crate::machine::InstFlags;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

pub fn plan(
    code: &Code,
    stream: &Stream,
    rule: Rule,
    window: Window,
    plan: &Plan,
) -> Result<(), String> {
    if plan.nops.len() != stream.sites.len() {
        return Err("it does not fit the function".into());
    }
    if plan.alignment < stream.alignment || !plan.alignment.is_power_of_two() {
        return Err(format!("it aligns to {} instructions", plan.alignment));
    }
    for in_block in plan.padding(stream).chunk_by(|a, b| a.0.block == b.0.block) {
        let block = in_block[0].0.block;
        let body = windows_body(&code.blocks[block].pieces);
        if let Some(problem) = in_block
            .iter()
            .find_map(|(site, _)| harm(code, *site, &body))
        {
            return Err(format!("a NOP in block {block} would be {problem}"));
        }
    }
    let crowded = match window {
        Window::Aligned => crowded_in_regions(stream, rule, plan),
        Window::Sliding => crowded_in_windows(stream, rule, plan),
    };
    match crowded <= plan.crowded_after {
        true => Ok(()),
        false => Err(format!(
            "it leaves {crowded} branches over the limit, not {}",
            plan.crowded_after
        )),
    }
}

/// The positions between a Windows prologue and epilogue, where the block has them.
fn windows_body(pieces: &[Piece]) -> RangeInclusive<usize> {
    let find = |name| pieces.iter().position(|piece| piece.name == name);
    find("SEH_PrologEnd").map_or(0, |end| end + 1)..=find("SEH_EpilogStart").unwrap_or(pieces.len())
}

/// What is wrong with NOPs at this site, if anything.
fn harm(code: &Code, site: Site, body: &RangeInclusive<usize>) -> Option<&'static str> {
    let block = &code.blocks[site.block];
    let (before, after) = block.pieces.split_at(site.position);
    let is_code = |piece: &&Piece| !piece.is_note();
    let (previous, next) = (before.iter().rfind(is_code), after.iter().find(is_code));
    let is_behind_terminator = previous.is_some_and(|piece| piece.is(InstFlags::TERMINATOR));
    let fits = match site.place {
        Place::Inside => !is_behind_terminator,
        Place::FallThrough => {
            is_behind_terminator
                && previous.is_some_and(|piece| piece.target.is_some() && !piece.is_barrier)
                && after
                    .iter()
                    .filter(is_code)
                    .all(|piece| piece.target.is_some())
                && (next.is_some() || code.falls_through(site.block))
        }
        Place::Filler => after.is_empty() && !code.falls_through(site.block),
    };
    let is_next = |names| next.is_some_and(|piece| piece.name_starts_with(names));
    if !fits {
        Some("on the wrong side of a branch")
    } else if after.first().is_some_and(|piece| piece.is_inside_bundle) {
        Some("inside a bundle")
    } else if after
        .first()
        .is_some_and(|piece| piece.is(InstFlags::CFI | InstFlags::LABEL))
    {
        Some("between an instruction and its unwind information")
    } else if is_next(&["HINT", "BTI", "PACI", "PATCHABLE_"]) {
        Some("before a landing instruction or a patch site")
    } else if is_next(&["INLINEASM_BR"]) || previous.is_some_and(|p| p.name == "INLINEASM_BR") {
        Some("beside asm goto")
    } else if site.place != Place::Filler && !body.contains(&site.position) {
        Some("in a Windows prologue or epilogue")
    } else {
        None
    }
}

/// The stream with the plan's NOPs in its gaps.
fn padded<'a>(stream: &'a Stream, plan: &'a Plan) -> impl Iterator<Item = Item> + 'a {
    let mut nops = plan.nops.iter();
    stream.items.iter().map(move |item| match item {
        Item::Gap { .. } => Item::Plain(*nops.next().expect("the lengths are equal")),
        other => *other,
    })
}

/// Follows every offset that the code can have, with the function's own branches in that region.
fn crowded_in_regions(stream: &Stream, rule: Rule, plan: &Plan) -> u32 {
    let size = rule.granularity;
    let moved = |(at, branches): (u32, u32), by: u32| {
        ((at + by) % size, if at + by < size { branches } else { 0 })
    };
    let starts = (0..size).filter(|at| at % plan.alignment == 0);
    let mut cases: BTreeSet<_> = starts.map(|at| (at, 0)).collect();
    let mut crowded = 0;
    for item in padded(stream, plan) {
        let is_branch = matches!(item, Item::Branch | Item::Possible { is_counted: true });
        crowded += u32::from(is_branch && cases.iter().any(|case| case.1 >= rule.max_branches));
        for case @ (at, branches) in std::mem::take(&mut cases) {
            let one_more = moved((at, branches + u32::from(is_branch)), 1);
            match item {
                Item::Plain(length) => cases.extend([moved(case, length)]),
                Item::Branch => cases.extend([one_more]),
                Item::Possible { .. } => cases.extend([case, one_more]),
                Item::Unknown => cases.extend((0..size).map(|by| moved(case, by))),
                Item::Align { to, max_skip, .. } => {
                    let addresses = (at..to.max(size)).step_by(size as usize);
                    let skips = addresses.map(|address| address.next_multiple_of(to) - address);
                    cases.extend(skips.map(|by| moved(case, if by <= max_skip { by } else { 0 })));
                }
                Item::Gap { .. } => unreachable!("the gaps are filled"),
            }
        }
    }
    crowded
}

fn crowded_in_windows(stream: &Stream, rule: Rule, plan: &Plan) -> u32 {
    let (mut branches, mut position) = (Vec::new(), 0);
    for item in padded(stream, plan) {
        if let Item::Plain(length) = item {
            position += length;
        } else if let Item::Branch | Item::Possible { is_counted: true } = item {
            branches.push(position);
            position += 1;
        }
    }
    let groups = branches.windows(rule.max_branches as usize + 1);
    groups
        .filter(|group| group[group.len() - 1] - group[0] < rule.granularity)
        .count() as u32
}

#[derive(Debug, PartialEq)]
enum Token {
    Label(u64, u64),
    Old(u64, Option<u64>),
    Nop,
}

/// Whether `after` is `before` with this padding: the same labels, instructions and branch targets
/// in the same order, and NOPs only where they were planned.
pub fn edits(before: &Code, padding: &[(Site, u32)], after: &Code) -> Result<(), String> {
    let old = |code: &Code, piece: &Piece| {
        let target = piece
            .target
            .map(|block| code.blocks[block.index()].identity);
        Token::Old(piece.identity, target)
    };
    let (mut expected, mut known) = (Vec::new(), BTreeSet::new());
    let mut padding = padding.iter().peekable();
    for (index, block) in before.blocks.iter().enumerate() {
        expected.push(Token::Label(block.identity, block.alignment));
        known.insert(block.identity);
        for position in 0..=block.pieces.len() {
            let is_here =
                |(site, _): &&(Site, u32)| (site.block, site.position) == (index, position);
            let nops = padding.next_if(is_here).map_or(0, |(_, count)| *count);
            expected.extend((0..nops).map(|_| Token::Nop));
            expected.extend(block.pieces.get(position).map(|piece| old(before, piece)));
        }
        known.extend(block.pieces.iter().map(|piece| piece.identity));
    }
    let mut found = Vec::new();
    for block in &after.blocks {
        if known.contains(&block.identity) || block.alignment > 1 {
            found.push(Token::Label(block.identity, block.alignment));
        }
        found.extend(block.pieces.iter().map(|piece| match piece.name {
            "NOP" | "HINT" if !known.contains(&piece.identity) => Token::Nop,
            _ => old(after, piece),
        }));
    }
    match expected == found {
        true => Ok(()),
        false => Err("the edited code is not the old code with the planned NOPs".into()),
    }
}
