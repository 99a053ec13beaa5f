//! Writes random C and C++ programs that are dense in what the passes rewrite.
//!
//! They are free of undefined behaviour by construction. Arithmetic is unsigned, a statement has
//! one side effect, loops are bounded, no NaN is computed, no address reaches the output, and each
//! access lies in the range that its [`Pointer`] is known to have. runtime/runtime.c calls them.

mod calls;
mod control;
mod fields;
mod functions;
mod memory;
mod probes;
mod registers;
mod repeats;
mod runs;
mod scopes;
mod values;

use calls::Helper;
use fastrand::Rng;
use memory::{Pointer, Type};
use std::ops::Range;
use values::Variable;

const PRELUDE: &str = include_str!("../../../../runtime/prelude.h");
const TESTS: usize = 2;
const PROBES: usize = 5;
/// Roughly how many statements a test has. This sets the cost of a program.
const STATEMENTS: Range<i32> = 6..32;
const HELPER_STATEMENTS: Range<i32> = 1..12;
/// The bytes that may be touched around a pointer into a pool.
const POOL_BEFORE: i64 = 1280;
const POOL_AFTER: i64 = 4608;
/// The further bytes on both sides of `edge`, when `roomy` is set.
const EDGE_ROOM: i64 = 32;
/// A pointer with this much range can be moved about and still have some left.
const ROOMY_BYTES: i64 = 2048;

/// What a program may use.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    pub is_32_bit_arm: bool,
    pub is_thumb1: bool,
    pub floats: bool,
    pub vectors: bool,
    /// Of 64 bits.
    pub long_division: bool,
    pub atomics: bool,
    pub cplusplus: bool,
    pub exceptions: bool,
    /// Exceptions are Windows's, for which the runtime unwinds no frame.
    pub funclets: bool,
    /// Memory has tags, which are checked.
    pub tags: bool,
    /// There is no operating system, and so no unmapped page.
    pub is_on_board: bool,
    /// The FPU is on only when `roomy` is set. `floats` is then false.
    pub gated_fpu: bool,
}

impl Dialect {
    /// What the prelude and the runtime are told.
    fn macros(&self) -> impl Iterator<Item = &'static str> {
        let macros = [
            (!self.floats, "INTEGER_ONLY"),
            (self.exceptions, "EXCEPTIONS"),
            (self.tags, "TAGS"),
            (self.is_on_board, "BOARD"),
            (self.gated_fpu, "GATED_FPU"),
        ];
        macros
            .into_iter()
            .filter_map(|(is_set, name)| is_set.then_some(name))
    }
}

pub fn runtime_flags(dialect: &Dialect) -> Vec<String> {
    let mut flags = vec![
        format!("-DPOOL_BEFORE={POOL_BEFORE}"),
        format!("-DPOOL_AFTER={POOL_AFTER}"),
        format!("-DEDGE_ROOM={EDGE_ROOM}"),
    ];
    flags.extend(dialect.macros().map(|name| format!("-D{name}")));
    if dialect.exceptions {
        flags.extend(["-funwind-tables", "-fexceptions"].map(String::from));
    }
    flags
}

pub fn program(seed: u64, dialect: &Dialect) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = format!("// Seed {seed}\n");
    text.extend(dialect.macros().map(|name| format!("#define {name}\n")));
    text += PRELUDE;
    let mut table = String::new();
    for number in 0..TESTS + PROBES {
        let mut writer = Writer::new(rng.fork(), *dialect, STATEMENTS);
        table += &match number.checked_sub(TESTS) {
            None => writer.test(number),
            Some(number) => writer.probe(number),
        };
        text = text + "\n" + &writer.text;
    }
    format!("{text}\nconst struct test tests[] = {{\n{table}  {{0}}}};\n")
}

/// Pool 0, by its name.
fn global_pool() -> Pointer {
    let name = format!("(global_pool + {POOL_BEFORE})");
    Pointer::new(&name, -POOL_BEFORE..POOL_AFTER, 16)
}

/// Writes one function.
struct Writer {
    rng: Rng,
    text: String,
    depth: usize,
    /// Statements still to write. Below zero, whatever is open is finished briefly.
    budget: i32,
    names_made: usize,
    dialect: Dialect,
    /// The types that this function favours, so that its values compete for registers.
    types: Vec<Type>,
    /// The offsets that its accesses crowd around, so that they overlap.
    hot_offsets: Vec<i64>,
    /// How likely each kind of statement is. Leaving kinds out makes the others denser.
    weights: Vec<u32>,
    variables: Vec<Variable>,
    pointers: Vec<Pointer>,
    /// A helper has none.
    edge: Option<Pointer>,
    favourites: [u32; 3],
    helper: Option<Helper>,
    /// Whether something will catch an exception that is thrown here.
    may_throw: bool,
    is_in_funclet: bool,
}

type Statement = fn(&mut Writer);

/// Each kind of statement, and its usual weight.
const KINDS: [(Statement, u32); 38] = [
    (Writer::run, 14),
    (Writer::copy, 4),
    (Writer::constant_table, 2),
    (Writer::block_operation, 1),
    (Writer::guarded_edge, 3),
    (Writer::cursor, 4),
    (Writer::derived_pointer, 2),
    (Writer::local_object, 3),
    (Writer::pressure, 3),
    (Writer::diamond, 3),
    (Writer::early_exit, 1),
    (Writer::counted_loop, 2),
    (Writer::switch, 1),
    (Writer::call, 3),
    (Writer::jump, 1),
    (Writer::passing_values, 4),
    (Writer::call_helper, 1),
    (Writer::exception, 4),
    (Writer::rotation, 3),
    (Writer::small_steps, 3),
    (Writer::predicated, 4),
    (Writer::long_flags, 2),
    (Writer::long_arithmetic, 3),
    (Writer::formula, 2),
    (Writer::assembly, 1),
    (Writer::twin_arms, 3),
    (Writer::chosen_value, 2),
    (Writer::again, 3),
    (Writer::indirect_exit, 3),
    (Writer::merging_ways, 4),
    (Writer::result_passed_on, 3),
    (Writer::reloads, 2),
    (Writer::copy_fields, 3),
    (Writer::set_fields, 3),
    (Writer::whole_record, 5),
    (Writer::swap_blocks, 2),
    (Writer::related_constants, 2),
    (Writer::results, 1),
];
const MAX_DEPTH: usize = 4;

impl Writer {
    fn new(mut rng: Rng, dialect: Dialect, statements: Range<i32>) -> Writer {
        let mut known = match dialect.is_32_bit_arm {
            true => Type::WEIGHTED_FOR_32_BITS.to_vec(),
            false => Type::WEIGHTED.to_vec(),
        };
        known.retain(|ty| ty.exists_in(&dialect));
        let types = (0..rng.usize(1..5)).map(|_| known[rng.usize(..known.len())]);
        let types = types.collect();
        let far = [-1100, -400, -272, 112, 240, 496, 1000, 2048, 4080][rng.usize(..9)];
        let hot_offsets = vec![0, [0, -16, far, far][rng.usize(..4)]];
        let mut weights: Vec<_> = KINDS
            .map(|(_, usual)| usual * [0, 0, 1, 3][rng.usize(..4)])
            .into();
        weights[0] += 2;
        Writer {
            budget: rng.i32(statements),
            favourites: [0, rng.u32(1..300), rng.u32(..) >> rng.u32(..16)],
            rng,
            text: String::new(),
            depth: 0,
            names_made: 0,
            dialect,
            types,
            hot_offsets,
            weights,
            variables: Vec::new(),
            pointers: Vec::new(),
            edge: None,
            helper: None,
            may_throw: false,
            is_in_funclet: false,
        }
    }

    fn statement(&mut self) {
        if self.budget <= 0 || self.depth >= MAX_DEPTH {
            return self.lone_access();
        }
        let mut ticket = self.rng.u32(..self.weights.iter().sum::<u32>());
        for (index, (write, _)) in KINDS.into_iter().enumerate() {
            match ticket.checked_sub(self.weights[index]) {
                Some(rest) => ticket = rest,
                None => return write(self),
            }
        }
    }

    fn line(&mut self, line: &str) {
        self.budget -= 1;
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    /// Writes `head { body }`. Variables and pointers that `body` adds end with it.
    fn block(&mut self, head: &str, body: impl FnOnce(&mut Writer)) {
        let (variables, pointers) = (self.variables.len(), self.pointers.len());
        self.line(format!("{head} {{").trim_start());
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
        self.budget += 2;
        self.variables.truncate(variables);
        self.pointers.truncate(pointers);
    }

    fn new_name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.rng.u32(..100) < chance
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialect(seed: u64) -> Dialect {
        let bit = |n: u32| seed >> n & 1 == 1;
        Dialect {
            is_32_bit_arm: bit(0),
            is_thumb1: bit(0) && bit(8),
            floats: bit(1),
            vectors: bit(1),
            long_division: bit(2),
            atomics: bit(3),
            cplusplus: bit(4),
            exceptions: bit(4),
            funclets: bit(5),
            tags: bit(6),
            is_on_board: bit(7),
            gated_fpu: bit(7) && !bit(1),
        }
    }

    #[test]
    fn a_seed_names_one_program() {
        assert_eq!(program(7, &dialect(7)), program(7, &dialect(7)));
        let body = |seed| program(seed, &dialect(7)).split_off(PRELUDE.len());
        assert_ne!(body(7), body(8));
    }

    /// `Place::new` asserts that each access is in range.
    #[test]
    fn every_construct_is_written() {
        let bodies = (0..1000).map(|seed| program(seed, &dialect(seed)).replace(PRELUDE, ""));
        let all: String = bodies.collect();
        let constructs = "restrict static volatile __atomic_load_n __builtin_alloca aligned(64) \
            set_jump switch asm PACKED WORDS roomy TRASH_FLOAT many( mix( global_pool memmove \
            catch Witness add_overflow take_record LEAVE_IF_ODD &&taken helper0 chosen merged pass_on( _object) release( assume_aligned kept_address";
        for construct in constructs.split_whitespace() {
            assert!(all.contains(construct), "no {construct}");
        }
    }
}
