//! Short functions in which one load is safe only under a condition.
//!
//! A probe draws a *hazard*, which is why the load faults where the condition is false. Apart from
//! that it draws *lures*: the things that would make it pay to run the load, or a wider one, early.

use super::functions::Edge;
use super::memory::Type::{self, *};
use super::memory::{Place, Pointer};
use super::{EDGE_ROOM, Writer};
use std::ops::Range;

const GRANULE: i64 = 16;
const STILL_MAPPED: &str = "alive";

#[derive(Clone, Copy, PartialEq)]
enum Hazard {
    /// It lies past an end of the object.
    Beyond,
    /// It claims an alignment that the object may not have.
    Alignment,
    /// A call may have unmapped the object.
    Release,
    /// Its granule may have another tag.
    Tag,
    /// It is of a float, and the FPU may be off.
    Fpu,
}

#[derive(Clone, Copy)]
enum Lure {
    /// A load nearby, to pair with or to vouch for the page.
    Neighbour,
    /// The address after the target, which a writeback could make.
    NextAddress,
    /// Half of another pair, whose other half is under the guard too.
    Companion,
}

/// The load that is guarded.
struct Target {
    /// `edge` as it is known under the guard.
    pointer: Pointer,
    ty: Type,
    offset: i64,
    guard: String,
    /// The bytes of `edge` that must not be touched outside the guard.
    closed: Range<i64>,
}

impl Writer {
    /// Writes a probe, and returns its row of `tests`.
    pub(super) fn probe(&mut self, number: usize) -> String {
        let mut hazards = vec![
            Hazard::Beyond,
            Hazard::Alignment,
            Hazard::Alignment,
            Hazard::Release,
        ];
        if self.dialect.is_on_board {
            hazards.retain(|hazard| *hazard == Hazard::Alignment);
        }
        hazards.extend([Hazard::Tag; 4].iter().filter(|_| self.dialect.tags));
        hazards.extend([Hazard::Fpu; 3].iter().filter(|_| self.dialect.gated_fpu));
        let (hazard, step) = (self.pick(&hazards), self.any_step());
        let bytes = match hazard {
            Hazard::Tag => GRANULE * self.rng.i64(3..5),
            Hazard::Alignment => 8 * self.rng.i64(1..4) + self.pick(&[1, 2, 4, 4, 4]),
            _ => self.pick(&[4, 8, 8]) * self.rng.i64(2..6),
        };
        let edge = Edge {
            bytes,
            is_promised: hazard != Hazard::Tag && self.percent(80),
            foreign_granule: (hazard == Hazard::Tag).then(|| GRANULE * self.rng.i64(1..3)),
        };
        self.hot_offsets = vec![0];
        self.function(&format!("probe{number}"), step, edge, |writer| {
            for (ty, argument) in [(U64, "a"), (U32, "c")] {
                let name = writer.add_variable(ty);
                writer.line(&format!("{ty} {name} = {argument};"));
            }
            let target = writer.target(hazard, edge);
            writer.lure_and_load(&target);
            writer.finish();
        })
    }

    fn target(&mut self, hazard: Hazard, edge: Edge) -> Target {
        let mut pointer = self.edge.clone().expect("a probe has an edge");
        let ty = match hazard {
            Hazard::Fpu => self.pick(&[F32, F64]),
            _ if self.percent(15) => self.pick(&[U8, U16, S32]),
            _ => self.usual_integer(),
        };
        let (size, mut guard, mut closed) = (ty.bytes(), "roomy".to_owned(), 0..0);
        let last = edge.bytes / size - 1;
        let mut offset = size * [0, last, self.rng.i64(0..=last)][self.rng.usize(..3)];
        match hazard {
            Hazard::Beyond => {
                offset = self.pick(&[edge.bytes, edge.bytes, -size]);
                pointer.range = -EDGE_ROOM..edge.bytes + EDGE_ROOM;
            }
            Hazard::Alignment => {
                let alignment = self.pick(&[4, 8, 8, 8, 16]).max(pointer.alignment);
                pointer.alignment = alignment;
                pointer.name = format!("(char *)__builtin_assume_aligned(edge, {alignment})");
                if self.percent(50) {
                    guard = format!("(address)edge % {alignment} == 0");
                }
            }
            Hazard::Release => {
                if self.percent(30) {
                    self.absorb(ty, &Place::new(&pointer, ty, 0).lvalue);
                }
                self.line(&format!("u32 {STILL_MAPPED} = release(edge, roomy);"));
                (guard, closed) = (STILL_MAPPED.to_owned(), 0..edge.bytes);
            }
            Hazard::Tag => {
                let start = edge.foreign_granule.expect("it was drawn for this hazard");
                offset = start + size * self.rng.i64(0..GRANULE / size);
                closed = start..start + GRANULE;
            }
            Hazard::Fpu => {}
        }
        let pointer = pointer.holding(self.percent(70).then_some(ty));
        Target {
            pointer,
            ty,
            offset,
            guard,
            closed,
        }
    }

    fn lure_and_load(&mut self, target: &Target) {
        let usual = self.usual_integer();
        let companions = self.neighbours(&[usual; 2]);
        let has_companion = self.percent(60);
        let mut lures = vec![Lure::Neighbour; self.rng.usize(..4)];
        lures.extend(self.percent(50).then_some(Lure::NextAddress));
        lures.extend(has_companion.then_some(Lure::Companion));
        self.rng.shuffle(&mut lures);
        let mut is_below = self.percent(50);
        for lure in lures {
            match lure {
                Lure::Neighbour => {
                    self.read_near(target, is_below);
                    is_below = !is_below;
                }
                Lure::NextAddress => {
                    let next = target.offset + target.ty.bytes();
                    self.line(&format!("kept_address = (char *)((address)edge + {next});"));
                }
                Lure::Companion => self.absorb(usual, &companions[0].lvalue),
            }
        }
        let mut value = Place::new(&target.pointer, target.ty, target.offset).lvalue;
        let ty = match target.ty {
            F32 | F64 => {
                let ty = target.ty;
                value = format!("bits_{ty}(tame_{ty}({value} * {value}))");
                U64
            }
            integer => integer.in_register(),
        };
        value = format!("({ty}){value}");
        if has_companion {
            value = self.operation(ty, &value, &format!("({ty}){}", companions[1].lvalue));
        }
        // A division keeps the branch. Stock LLVM may otherwise make a select, even after a release.
        let (variable, must_divide) = (self.integer(ty), target.guard == STILL_MAPPED);
        let result = match must_divide || self.percent(70) {
            true if ty == U64 && !self.dialect.long_division => {
                format!("(u32){variable} / ((u32){value} | 1)")
            }
            true => format!("{variable} / ({value} | 1)"),
            false => self.combine(ty, &variable, &value),
        };
        let destination = match self.percent(40) {
            true => "return".to_owned(),
            false => format!("{variable} ="),
        };
        self.line(&format!("if ({}) {destination} {result};", target.guard));
    }

    /// Uses or copies one of the nearest things on one side of the target that are always safe.
    fn read_near(&mut self, target: &Target, is_below: bool) {
        let edge = self.edge.clone().expect("a probe has an edge");
        let ty = match target.ty.bytes() {
            _ if self.percent(25) => self.pick(&[U32, U64]),
            8 => U64,
            _ => U32,
        };
        let at_distance = |steps: i64| match is_below {
            true => target.offset - (steps + 1) * ty.bytes(),
            false => target.offset + target.ty.bytes() + steps * ty.bytes(),
        };
        let is_open = |start: &i64| {
            let end = start + ty.bytes();
            let is_closed = *start < target.closed.end && target.closed.start < end;
            *start >= 0 && end <= edge.range.end && !is_closed
        };
        let skipped = self.pick(&[0, 0, 0, 0, 1, 2]);
        let Some(offset) = (0..6).map(at_distance).filter(is_open).nth(skipped) else {
            return;
        };
        let source = Place::new(&edge, ty, offset).lvalue;
        if self.percent(30) {
            let copy = self.place_of(ty).lvalue;
            self.line(&format!("{copy} = {source};"));
        } else {
            self.absorb(ty, &source);
        }
    }
}
