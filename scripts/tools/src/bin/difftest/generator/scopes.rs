//! Statements that bring in a pointer or many values: cursors, objects on the stack, spills.

use super::memory::{Place, Pointer, Type, side_by_side};
use super::{ROOMY_BYTES, Writer};

const MAX_ROUNDS: i64 = 4;

impl Writer {
    /// A pointer that steps forwards or backwards between accesses, to invite writeback.
    pub(super) fn cursor(&mut self) {
        let count = self.pick(&[2, 2, 2, 3, 4]);
        let types = vec![self.any_type(); count];
        let size = types[0].bytes();
        let step = self.pick(&[size, size, -size]);
        let (steps_each_time, steps_first) = (self.percent(50), self.percent(30));
        let stride = step * (count as i64 + i64::from(!steps_each_time && self.percent(30)));

        let (base, name) = (self.pointer_to(ROOMY_BYTES), self.new_name("cursor"));
        let reach = stride.abs() * (MAX_ROUNDS + 2);
        let start = self.offset_in(&base, size, size);
        let start = start.clamp(base.range.start + reach, base.range.end - reach);
        let end = start + stride * MAX_ROUNDS;
        let cursor = base.moved(&name, start.min(end), start.max(end), size);
        let direction = self.direction();
        let round = |writer: &mut Writer| {
            let (groups, width, advance) = match steps_each_time {
                true => (count, 1, step),
                false => (1, count, stride),
            };
            for _ in 0..groups {
                let advance = format!("{name} += {advance};");
                if steps_first {
                    writer.line(&advance);
                }
                for place in side_by_side(&cursor, &types[..width], 0) {
                    writer.access(&place, direction);
                    writer.obstacle(15);
                }
                if !steps_first {
                    writer.line(&advance);
                }
            }
        };
        self.block("", |writer| {
            writer.line(&format!("char *{name} = {} + {start};", base.name));
            writer.pointers.push(cursor.clone());
            match writer.percent(60) {
                true => writer.repeat(MAX_ROUNDS, round),
                false => round(writer),
            }
            if writer.percent(60) {
                writer.line(&format!("note_distance({name}, {});", base.name));
            }
        });
    }

    /// Another name for memory that is already in reach.
    pub(super) fn derived_pointer(&mut self) {
        let (base, name) = (self.pointer_to(ROOMY_BYTES), self.new_name("alias"));
        let step = self.pick(&[1, 2, 4, 4, 8, 8, 16, 16]);
        let start = self.offset_in(&base, 4 * step, step);
        let moved = format!("{} + {start}", base.name);
        let line = match self.rng.u32(..4) {
            0 => format!("launder({moved});"),
            1 => format!(r#"{moved}; asm("" : "+r"({name}));"#),
            2 => format!("{moved}; if ({}) {name} += {step};", self.condition()),
            _ => format!("{moved} + ({} & 3) * {step};", self.any_integer()),
        };
        self.block("", |writer| {
            writer.line(&format!("char *{name} = {line}"));
            let pointer = base.moved(&name, start, start + 3 * step, step);
            writer.pointers.push(pointer);
            writer.run();
            writer.statement();
        });
    }

    /// An array in the frame: small, large, over-aligned, of variable length, or from `alloca`.
    pub(super) fn local_object(&mut self) {
        let bytes = self.pick(&[32, 48, 96, 96, 272, 528, 1200, 4400, 33008]);
        let (element, name) = (self.element_type(), self.new_name("local"));
        let ty = element.unwrap_or(Type::U8);
        let (length, more) = (bytes / ty.bytes(), format!("({} & 3)", self.any_integer()));
        let array = |length: String, alignment: i64| {
            let attribute = format!("__attribute__((aligned({alignment})))");
            format!("{ty} {name}_array[{length}] {attribute}; char *{name} = (char *){name}_array;")
        };
        let declaration = match self.rng.u32(..8) {
            0 | 1 => array(format!("{length} + {more}"), 16),
            2 if bytes < ROOMY_BYTES => {
                format!(
                    "char *{name} = (char *)__builtin_alloca_with_align({bytes} + {more} * 16, 128);"
                )
            }
            3 => array(length.to_string(), 64),
            _ => array(length.to_string(), 16),
        };
        // Only the end of a large array is used: that is what lies far from the stack pointer.
        let used = bytes.min(192);
        let start = self.pick(&[0, bytes - used]);
        let window = format!("({name} + {start})");
        self.block("", |writer| {
            writer.line(&declaration);
            let seed = writer.any_integer();
            writer.line(&format!("fill({window}, {used}, {seed});"));
            let pointer = Pointer::new(&window, 0..used, 16).holding(element);
            writer.pointers.push(pointer);
            for _ in 0..writer.rng.usize(1..4) {
                writer.statement();
            }
            writer.absorb(Type::U64, &format!("digest({window}, {used})"));
        });
    }

    /// Variables are spilled, and then wanted again on some paths and in a loop.
    pub(super) fn reloads(&mut self) {
        let (ty, rounds) = (self.usual_integer(), self.rng.usize(2..5));
        let name = self.integer(ty);
        let body = |writer: &mut Writer| {
            for round in 0..rounds {
                let test = format!("if ({}) ", writer.condition());
                let test = if writer.percent(60) { &test } else { "" };
                let place = writer.place_of(ty).lvalue;
                let work = match writer.rng.u32(..6) {
                    _ if round == 0 => "TRASH_GENERAL()".to_owned(),
                    0 => "TRASH_GENERAL()".to_owned(),
                    1 => format!("{name} += {place}"),
                    2 => format!("take1({name})"),
                    _ => format!("{place} = {name}"),
                };
                writer.line(&format!("{test}{work};"));
            }
        };
        match self.percent(40) {
            true => self.repeat(MAX_ROUNDS, body),
            false => body(self),
        }
    }

    /// Values that stay live while most registers are taken, and so are spilled.
    pub(super) fn pressure(&mut self) {
        let count = self.pick(&[3, 4, 6, 8, 14]);
        let mut held: Vec<(Place, String)> = Vec::new();
        let types = self.neighbouring_types(count);
        for place in self.neighbours(&types) {
            let name = self.new_name("held");
            self.line(&format!("{} {name} = {};", place.ty, place.lvalue));
            held.push((place, name));
        }
        for _ in 0..self.rng.usize(1..3) {
            // The memory clobber stops LLVM from loading the values later instead.
            self.line(match (count > 8, types[0].is_integer()) {
                (true, _) => "scramble();",
                (false, true) => r#"asm volatile("" ::: "memory"); TRASH_GENERAL();"#,
                (false, false) => r#"asm volatile("" ::: "memory"); TRASH_FLOAT();"#,
            });
            self.obstacle(60);
        }
        self.rng.shuffle(&mut held);
        let types: Vec<_> = held.iter().map(|(place, _)| place.ty).collect();
        let stored = self.percent(50);
        for (target, (_, name)) in self.neighbours(&types).iter().zip(&held) {
            match stored {
                true => self.line(&format!("{} = {name};", target.lvalue)),
                false => self.absorb(target.ty, name),
            }
        }
    }
}
