//! Branches, loops and jumps.

use super::Writer;
use super::memory::Type::{U32, U64};
use super::runs::Direction;

impl Writer {
    pub(super) fn diamond(&mut self) {
        let head = format!("if ({})", self.condition());
        self.block(&head, Writer::arm);
        if self.percent(50) {
            self.block("else", Writer::arm);
        }
    }

    /// At times free of memory accesses, so that loads may cross it.
    fn arm(&mut self) {
        match self.percent(30) {
            true => self.arithmetic(),
            false => self.statement(),
        }
    }

    pub(super) fn early_exit(&mut self) {
        let (first, second) = (self.condition(), self.condition());
        let result = match self.rng.u32(..4) {
            0 => self.short_call(),
            1 => self.favourite_constant(),
            _ => format!("fold({}, {})", self.integer(U64), self.integer(U32)),
        };
        self.line(&format!("if (({first}) && ({second})) return {result};"));
    }

    /// A loop that runs from once to `most` times, where `most` is a power of two.
    pub(super) fn repeat(&mut self, most: i64, body: impl FnOnce(&mut Writer)) {
        let (left, count) = (self.new_name("left"), self.any_integer());
        if self.percent(90) {
            self.line("#pragma clang loop unroll(disable) vectorize(disable)");
        }
        let mask = most - 1;
        self.block(
            &format!("for (u32 {left} = ({count} & {mask}) + 1; {left}; {left}--)"),
            body,
        );
    }

    pub(super) fn counted_loop(&mut self) {
        self.repeat(4, |writer| {
            writer.arm();
            writer.obstacle(50);
        });
    }

    /// Dense enough for a jump table.
    pub(super) fn switch(&mut self) {
        let cases = self.pick(&[4, 5, 6, 7, 11]);
        let head = format!("switch ({} % {})", self.integer(U32), cases + 1);
        self.block(&head, |writer| {
            for case in 0..cases {
                writer.block(&format!("case {case}:"), |writer| {
                    match writer.rng.u32(..8) {
                        0 => writer.passing_values(),
                        1..4 => writer.small_step(),
                        _ => writer.lone_access(),
                    }
                    if writer.percent(70) {
                        writer.line("break;");
                    }
                });
            }
        });
    }

    /// Ways out of a block that are no plain branch: `asm goto`, and a jump to a computed address.
    pub(super) fn indirect_exit(&mut self) {
        // C++ restricts such jumps, and Thumb-1's conditional branch does not reach far enough.
        if self.dialect.cplusplus || self.dialect.is_thumb1 {
            return self.diamond();
        }
        let (taken, end) = (self.new_name("taken"), self.new_name("end"));
        let (tested, result) = (self.integer(U32), self.integer(U32));
        if self.percent(50) {
            let call = self.short_call();
            self.line(&format!("{result} = {call};"));
        }
        let mut on_arrival = None;
        let exit = match self.rng.u32(..4) {
            // Such a jump might reach any label whose address is taken, so none is in an inner scope.
            0 if self.depth == 1 => {
                let target = format!("{tested} & 1 ? &&{taken} : &&not_{taken}");
                format!(r#"{{ void *to = {target}; asm("" : "+r"(to)); goto *to; }} not_{taken}:;"#)
            }
            // Stock LLVM spills an output on one way out only, so each way uses it up at once.
            1 => {
                let output = self.new_name("output");
                on_arrival = Some(format!("{result} = {output} * 5; STIR_BY_ASM({result});"));
                let bump = format!("BUMP_AND_LEAVE_IF_ODD({output}, {taken})");
                format!("u32 {output} = {result}; {bump}; {result} = {output} * 3;")
            }
            _ => format!("LEAVE_IF_ODD({tested}, {taken});"),
        };
        self.line(&exit);
        self.block("", Writer::arm);
        self.line(&format!("goto {end};"));
        self.block(&format!("{taken}:"), |writer| {
            on_arrival.iter().for_each(|line| writer.line(line));
            match writer.rng.u32(..3) {
                0 => writer.line(&format!("return {result};")),
                1 => writer.arm(),
                _ => {}
            }
        });
        self.line(&format!("{end}:;"));
    }

    /// Two stores with a long jump between them. C leaves locals that change after `set_jump`
    /// indeterminate, and stock LLVM moves a store through `restrict` past the jump, so they go
    /// to the global pool.
    pub(super) fn jump(&mut self) {
        let buffer = self.new_name("buffer");
        let in_scope = std::mem::replace(&mut self.pointers, vec![super::global_pool()]);
        let types = self.neighbouring_types(2);
        let places = self.neighbours(&types);
        self.pointers = in_scope;
        self.line(&format!("jump_buffer {buffer};"));
        self.block(&format!("if (!set_jump({buffer}))"), |writer| {
            writer.access(&places[0], Direction::Store);
            let condition = writer.condition();
            writer.line(&format!("jump_if({buffer}, {condition});"));
            writer.access(&places[1], Direction::Store);
        });
    }
}
