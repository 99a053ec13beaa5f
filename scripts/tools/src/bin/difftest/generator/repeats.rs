//! Work that is done twice, or only seems to be. LLVM's optimiser removes what repeats in the
//! source, so these leave the repeat to code generation: constants, addresses, arguments and compares.

use super::Writer;
use super::memory::Type::*;

impl Writer {
    /// One of the few constants that this function uses again and again.
    pub(super) fn favourite_constant(&mut self) -> String {
        let at = self.rng.usize(..self.favourites.len());
        format!("{:#x}u", self.favourites[at])
    }

    /// Arms that begin or end with calls whose arguments are mostly the same.
    pub(super) fn twin_arms(&mut self) {
        let count = self.rng.usize(1..5);
        let (mut arguments, call_first) = (self.arguments(count), self.percent(60));
        let (result, constant) = (self.integer(U32), self.favourite_constant());
        let ends_with_constant = self.percent(40);
        let mut heads = vec![format!("if ({})", self.comparison())];
        if self.percent(30) {
            heads.push(format!("else if ({})", self.condition()));
        }
        heads.push("else".to_owned());
        for (head, callee) in heads.iter().zip(["take", "give", "take"]) {
            self.block(head, |writer| {
                if !call_first {
                    writer.obstacle(100);
                }
                writer.line(&format!("{callee}{count}({});", arguments.join(", ")));
                writer.obstacle(40);
                if ends_with_constant && writer.percent(80) {
                    writer.line(&format!("{result} = {constant};"));
                }
            });
            if self.percent(50) {
                arguments[self.rng.usize(..count)] = self.any_integer();
            }
        }
        self.absorb(U64, &result);
    }

    /// A chain of tests, each of which only chooses a value: blocks of one move and a jump.
    pub(super) fn chosen_value(&mut self) {
        let (ty, name) = (self.usual_integer(), self.new_name("chosen"));
        self.line(&format!("{ty} {name};"));
        let count = self.rng.usize(2..5);
        for arm in 0..=count {
            let test = match self.rng.u32(..3) {
                0 => format!("{} & 1", self.short_call()),
                1 => format!("{} & 4", self.place_of(U32).lvalue),
                _ => self.comparison(),
            };
            let head = match arm {
                0 => format!("if ({test})"),
                _ if arm == count => "else".to_owned(),
                _ => format!("else if ({test})"),
            };
            let value = match self.rng.u32(..5) {
                0 | 1 => self.favourite_constant(),
                2 | 3 => self.any_integer(),
                _ => self.short_call(),
            };
            self.line(&format!("{head} {name} = {value};"));
        }
        match self.percent(50) {
            true => self.line(&format!("take1({name});")),
            false => self.absorb(ty, &name),
        }
    }

    /// Several ways to one call, which give its arguments their values from a small stock.
    pub(super) fn merging_ways(&mut self) {
        let (count, ways) = (self.rng.usize(1..4), self.rng.usize(2..6));
        let names: Vec<_> = (0..count).map(|_| self.new_name("merged")).collect();
        let usual = self.arguments(count);
        self.line(&format!("u32 {};", names.join(", ")));
        for way in 0..ways {
            let head = match way {
                0 => format!("if ({})", self.condition()),
                _ if way + 1 == ways => "else".to_owned(),
                _ => format!("else if ({})", self.condition()),
            };
            self.block(&head, |writer| {
                match writer.rng.u32(..5) {
                    0 => {}
                    1 | 2 => writer.lone_access(),
                    _ => writer.passing_values(),
                }
                let mut line = String::new();
                for (name, usual) in names.iter().zip(&usual) {
                    let value = match writer.percent(65) {
                        true => usual.clone(),
                        false => writer.arguments(1).remove(0),
                    };
                    line += &format!("{name} = {value}; ");
                }
                writer.line(line.trim_end());
            });
        }
        self.obstacle(30);
        self.absorb(U32, &format!("take{count}({})", names.join(", ")));
    }

    /// A call's result is kept for later, and is also the next call's argument.
    pub(super) fn result_passed_on(&mut self) {
        let (name, first) = (self.new_name("result"), self.short_call());
        self.line(&format!("u32 {name} = {first};"));
        let count = self.rng.usize(1..4);
        let mut arguments = self.arguments(count);
        let place = if self.percent(75) { 0 } else { count - 1 };
        arguments[place] = name.clone();
        self.call_after_a_branch(&format!("give{count}({})", arguments.join(", ")));
        self.absorb(U32, &name);
    }

    /// The arguments may be in their registers still, unless one of the paths has used those.
    pub(super) fn call_after_a_branch(&mut self, call: &str) {
        match self.rng.u32(..6) {
            0 => self.early_exit(),
            1 => self.diamond(),
            2 => self.predicated(),
            3 => self.assembly(),
            _ => self.small_step(),
        }
        let test = match self.percent(70) {
            true => format!("if ({}) ", self.condition()),
            false => String::new(),
        };
        self.line(&format!("{test}{call};"));
    }

    /// The same compare, constant, address or load several times. What comes between may undo it,
    /// on one path or on all.
    pub(super) fn again(&mut self) {
        let (test, constant) = (self.comparison(), self.favourite_constant());
        let (place, variable) = (self.place_of(U32), self.integer(U32));
        let global = super::global_pool().name;
        let (kind, offset) = (self.rng.u32(..5), 4 * self.rng.u32(..4));
        for _ in 0..self.rng.usize(2..4) {
            let once = |writer: &mut Writer| match kind {
                0 => writer.block(&format!("if ({test})"), Writer::lone_access),
                1 => {
                    let target = writer.place_of(U32).lvalue;
                    writer.line(&format!("{target} = {constant};"));
                }
                2 => writer.line(&format!("ANY(u32, {global}, {offset}) += {variable};")),
                3 => writer.absorb(U32, &place.lvalue),
                _ => writer.line(&format!("take2({variable}, {constant});")),
            };
            if self.percent(50) {
                let head = format!("if ({})", self.condition());
                self.block(&head, once);
            } else {
                once(self);
            }
            match self.rng.u32(..6) {
                0 => self.predicated(),
                1 => self.assembly(),
                _ => self.obstacle(60),
            }
        }
    }
}
