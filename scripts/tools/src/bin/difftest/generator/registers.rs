//! Work on registers: copies, conditions that live long, 64-bit arithmetic, and inline assembly.

use super::Writer;
use super::memory::Type::{self, *};

impl Writer {
    /// Variables trade values, which in a loop or a branch takes copies.
    pub(super) fn rotation(&mut self) {
        let ty = self.usual_integer();
        let mut names = self.variables_of(ty);
        self.rng.shuffle(&mut names);
        names.truncate(self.rng.usize(2..5));
        let (held, last) = (self.new_name("t"), &names[names.len() - 1]);
        let moves = names
            .windows(2)
            .map(|two| format!("{} = {}; ", two[0], two[1]));
        let moves: String = moves.collect();
        let rotate = |writer: &mut Writer| {
            writer.line(&format!("{ty} {held} = {};", names[0]));
            if writer.percent(50) {
                writer.statement();
            }
            writer.line(&format!("{moves}{last} = {held};"));
        };
        match self.rng.u32(..3) {
            0 => self.repeat(4, rotate),
            1 => {
                let head = format!("if ({})", self.condition());
                self.block(&head, rotate);
            }
            _ => self.block("", rotate),
        }
    }

    /// True about half the time.
    pub(super) fn comparison(&mut self) -> String {
        let ty = self.pick(&[U32, U32, S32, S32, U64]);
        let (left, right) = (self.any_integer(), self.any_integer());
        let operator = self.pick(&["<", "<=", ">", ">="]);
        match self.rng.u32(..5) {
            0 => format!("(s32){left} {operator} 0"),
            1 => format!("({left} & 3) {} 1", self.pick(&["==", "!="])),
            _ if left == right => format!("(u8){left} {operator} 127"),
            _ => format!("({ty}){left} {operator} ({ty}){right}"),
        }
    }

    /// One instruction's worth of work, which may have a 16-bit form that sets the flags.
    pub(super) fn small_step(&mut self) {
        let (target, other) = (self.integer(U32), self.integer(U32));
        let (third, small) = (self.integer(U32), self.pick(&[1, 3, 7, 100, 255, 256]));
        let shift = self.rng.u32(1..9);
        let step = match self.rng.u32(..12) {
            _ if target == other => format!("{target} += {small}"),
            0 => format!("{target} ^= {other}"),
            1 => format!("{target} -= {other}"),
            2 => format!("{target} += {other} + {small}"),
            3 => format!("{target} ^= {other} << {shift}"),
            4 => format!("{target} += {other} & {third}"),
            5 => format!("{target} -= {other} | {third}"),
            6 => format!("{target} += {other} * {third}"),
            7 => format!("{target} ^= {other} >> ({third} & 15)"),
            8 => format!("{target} += ({}){other}", self.pick(&[U8, S8, U16, S16])),
            9 => format!("{target} = __builtin_bswap32({target})"),
            10 => format!("{target} = {}{target}", self.pick(&["-", "~"])),
            _ => format!("{target} ^= (s32){other} >> {shift}"),
        };
        self.line(&format!("{step};"));
    }

    pub(super) fn small_steps(&mut self) {
        for _ in 0..self.rng.usize(1..4) {
            self.small_step();
        }
    }

    /// Arms short enough for an IT block or for selects.
    pub(super) fn predicated(&mut self) {
        let head = format!("if ({})", self.comparison());
        let arm = |writer: &mut Writer| {
            for _ in 0..writer.rng.usize(1..3) {
                match writer.rng.u32(..8) {
                    0 | 1 => writer.lone_access(),
                    2 => writer.run(),
                    _ => writer.small_step(),
                }
            }
        };
        self.block(&head, arm);
        if self.percent(50) {
            self.block("else", arm);
        }
    }

    /// One comparison or carry, used again and again with other work between.
    pub(super) fn long_flags(&mut self) {
        let flag = self.new_name("flag");
        let (target, other) = (self.integer(U32), self.integer(U32));
        let source = match self.rng.u32(..4) {
            0 => format!("__builtin_add_overflow({target}, {other}, &{target})"),
            1 => format!("__builtin_sub_overflow({target}, ~{other}, &{target})"),
            _ => self.comparison(),
        };
        self.line(&format!("u32 {flag} = {source};"));
        for _ in 0..self.rng.usize(2..5) {
            match self.rng.u32(..4) {
                0 => self.lone_access(),
                1 => self.run(),
                _ => self.small_step(),
            }
            let ty = self.usual_integer();
            let (yes, no) = (self.value(ty), self.value(ty));
            match self.percent(25) {
                true => self.absorb(U32, &flag),
                false => self.absorb(ty, &format!("({flag} ? {yes} : {no})")),
            }
        }
    }

    /// What a 32-bit machine does in pairs of registers, and a 64-bit one in halves of one.
    pub(super) fn long_arithmetic(&mut self) {
        let (long, other) = (self.integer(U64), self.integer(U64));
        let (a, b) = (self.integer(U32), self.integer(U32));
        let value = match self.rng.u32(..10) {
            0 => format!("(u64){a} * {b}"),
            1 => format!("(u64){a} * {b} + {} + (u32){long}", self.integer(U32)),
            2 => format!("(s64)(s32){a} * (s32){b}"),
            3 => format!("{long} << ({a} & 63)"),
            4 => format!("({}){long} >> ({a} & 63)", self.pick(&["u64", "s64"])),
            5 => format!("(u64){a} << 32 | {b}"),
            6 => format!("{long} >> 32 | {other} << 32"),
            7 if self.dialect.long_division => format!("{long} % ({a} | 1)"),
            8 => {
                // The copy that clears the top half is no plain copy.
                let head = format!("if ({})", self.condition());
                self.block(&head, |writer| {
                    writer.line(&format!("{long} = (u32){other};"))
                });
                format!("{long} >> 16")
            }
            _ => format!("{long} < {other} ? {long} : {other} - {a}"),
        };
        self.absorb(U64, &format!("({value})"));
    }

    /// A run of stores, each computed from a few of one run of loads: a long block with no call.
    pub(super) fn results(&mut self) {
        let types = vec![self.usual_integer(); self.rng.usize(4..16)];
        let (inputs, mut outputs) = (self.neighbours(&types), self.neighbours(&types));
        self.rng.shuffle(&mut outputs);
        let mut names = Vec::new();
        for input in inputs {
            let name = self.new_name("input");
            self.line(&format!("{} {name} = {};", input.ty, input.lvalue));
            names.push(name);
        }
        for output in outputs {
            let [a, b, c] = [(); 3].map(|()| self.pick(&names));
            let part = self.operation(output.ty, &a, &b);
            let result = self.operation(output.ty, &part, &c);
            self.line(&format!("{} = {result};", output.lvalue));
        }
    }

    pub(super) fn formula(&mut self) {
        let ty = self.usual_integer();
        let formula = self.formula_of(ty);
        self.absorb(ty, &formula);
    }

    /// One large expression over neighbouring loads, which needs many registers at once.
    pub(super) fn formula_of(&mut self, ty: Type) -> String {
        let count = self.rng.usize(4..15);
        let mut places = self.neighbours(&vec![ty; count]);
        self.rng.shuffle(&mut places);
        let mut terms = Vec::new();
        for place in places {
            let variable = self.integer(ty);
            terms.push(self.operation(ty, &place.lvalue, &variable));
        }
        while let [.., _, _] = terms[..] {
            let at = self.rng.usize(1..terms.len());
            let right = terms.remove(at);
            terms[at - 1] = self.operation(ty, &terms[at - 1], &right);
        }
        terms.remove(0)
    }

    pub(super) fn operation(&mut self, ty: Type, left: &str, right: &str) -> String {
        match self.pick(&["+", "+", "-", "^", "^", "*", "/"]) {
            "/" if ty == U32 || self.dialect.long_division => {
                format!("({left} / ({right} >> 20 | 1))")
            }
            "*" | "/" => format!("({left} * ({right} | 1))"),
            operator => format!("({left} {operator} {right})"),
        }
    }

    /// Inline assembly that ties, fixes or overwrites registers.
    pub(super) fn assembly(&mut self) {
        let (target, other, name) = (self.integer(U32), self.integer(U32), self.new_name("t"));
        let register = match self.dialect.is_32_bit_arm {
            true => self.pick(&["r0", "r1", "r2", "r3", "r4", "r5", "r8", "r10", "r12"]),
            false => self.pick(&["x0", "x1", "x8", "x9", "x16", "x20", "x21", "x28"]),
        };
        let text = match self.rng.u32(..4) {
            0 => format!("STIR_BY_ASM({target});"),
            1 => format!(
                "u32 {name}; ADD_BY_ASM({name}, {target}, {other} >> 1); {target} = {name};"
            ),
            2 => format!(r#"TRASH("{register}");"#),
            _ => format!(
                r#"register address {name} asm("{register}") = {target}; ADD_IN({name}, "{register}"); {target} = {name};"#
            ),
        };
        self.line(&text);
    }
}
