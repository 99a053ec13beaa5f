//! Calls to the runtime and to the program's own functions, and exceptions.

use super::Writer;
use super::memory::Type::{self, *};

const HANDLER_STATEMENTS: i32 = 8;

/// A generated function that tests call with `p` and then these values.
#[derive(Clone)]
pub struct Helper {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub may_throw: bool,
}

impl Writer {
    pub(super) fn call(&mut self) {
        let value = self.any_integer();
        let bytes = self.pick(&[4, 8, 16]);
        let address = self.address_of_bytes(bytes);
        match self.rng.u32(..10) {
            0..3 => self.absorb(U64, &format!("mix({value})")),
            3 | 4 => self.absorb(U64, &format!("digest({address}, {bytes})")),
            5 | 6 => self.line(&format!("fill({address}, {bytes}, {value});")),
            7 => {
                let callee = self.pick(&["scramble", "scramble_few"]);
                self.line(&format!("{callee}();"));
            }
            _ => {
                let loaded = self.neighbours(&[U64; 4]).into_iter();
                let mut arguments: Vec<_> = loaded.map(|place| place.lvalue).collect();
                arguments.extend((0..9).map(|_| self.value(U64)));
                self.rng.shuffle(&mut arguments);
                let callee = self.pick(&["many(", "variadic(13, "]);
                self.line(&format!("{callee}{});", arguments.join(", ")));
            }
        }
    }

    /// Variables as they are, small constants, and neighbouring loads.
    pub(super) fn arguments(&mut self, count: usize) -> Vec<String> {
        let loaded = self.neighbours(&vec![U32; count]);
        let from_memory = self.pick(&[0, 0, 30, 80]);
        let mut arguments = Vec::new();
        for place in loaded {
            arguments.push(match (self.percent(from_memory), self.percent(25)) {
                (true, _) => place.lvalue,
                (false, true) => self.favourite_constant(),
                (false, false) => self.any_integer(),
            });
        }
        self.rng.shuffle(&mut arguments);
        arguments
    }

    /// A call whose arguments all go in registers, without a semicolon. It gives a `u32`.
    pub(super) fn short_call(&mut self) -> String {
        let count = self.rng.usize(1..5);
        let callee = match self.rng.u32(..8) {
            0 => format!("({} ? take{count} : give{count})", self.comparison()),
            1..5 => format!("take{count}"),
            _ => format!("give{count}"),
        };
        format!("{callee}({})", self.arguments(count).join(", "))
    }

    pub(super) fn passing_values(&mut self) {
        let (word, long) = (self.integer(U32), self.integer(U64));
        match self.rng.u32(..10) {
            0 => self.absorb(U64, &format!("take_wide({word}, {long})")),
            1 if self.dialect.floats => {
                let [a, b, c] = [F32, F64, F32].map(|ty| self.value(ty));
                self.absorb(F64, &format!("take_floats({a}, {b}, {c})"));
            }
            2 => {
                let (name, words) = (self.new_name("record"), self.arguments(6).join(", "));
                self.line(&format!("struct record {name} = {{{{{words}}}}};"));
                self.line(&format!("{name} = take_record({word}, {name});"));
                let first = self.rng.usize(..5);
                self.absorb(U32, &format!("{name}.words[{first}]"));
                self.absorb(U32, &format!("{name}.words[{}]", first + 1));
            }
            choice => {
                let call = self.short_call();
                match choice {
                    ..5 => self.line(&format!("{call};")),
                    5 | 6 => self.line(&format!("{word} = {call};")),
                    _ => self.absorb(U32, &call),
                }
            }
        }
    }

    pub(super) fn call_helper(&mut self) {
        let Some(helper) = self.helper.clone() else {
            return self.passing_values();
        };
        if helper.may_throw && !self.may_throw {
            return self.try_block(Writer::call_helper);
        }
        let values = helper.parameters.iter().map(|ty| self.value(*ty));
        let values: Vec<_> = values.collect();
        let call = format!("{}(p, {})", helper.name, values.join(", "));
        self.absorb(helper.result, &call);
    }

    pub(super) fn exception(&mut self) {
        match (
            self.dialect.exceptions && !self.is_in_funclet,
            self.may_throw,
        ) {
            (false, _) => self.passing_values(),
            (true, true) if self.percent(75) => self.throw(),
            (true, _) => self.try_block(Writer::throw),
        }
    }

    fn throw(&mut self) {
        let condition = self.comparison();
        let throw = |writer: &mut Writer| writer.line(&format!("throw_if({condition});"));
        if self.percent(65) {
            return throw(self);
        }
        self.block("", |writer| {
            let (witness, variable) = (writer.new_name("witness"), writer.integer(U32));
            writer.line(&format!("Witness {witness}{{{variable}}};"));
            writer.small_step();
            throw(writer);
            writer.small_step();
        });
    }

    /// Variables change between the calls that throw, so the landing pad has values to merge.
    fn try_block(&mut self, throw: fn(&mut Writer)) {
        let outside = std::mem::replace(&mut self.may_throw, true);
        self.block("try", |writer| {
            for _ in 0..writer.rng.usize(1..3) {
                throw(writer);
                writer.small_step();
                writer.obstacle(50);
            }
        });
        self.may_throw = outside;
        let was_in_funclet = std::mem::replace(&mut self.is_in_funclet, self.dialect.funclets);
        // A handler is written in full even where the function's statements have run out.
        let budget = std::mem::replace(&mut self.budget, HANDLER_STATEMENTS);
        self.block("catch (...)", |writer| {
            for _ in 0..writer.rng.usize(1..3) {
                let kinds = [Writer::statement, Writer::statement, Writer::results];
                writer.pick(&kinds)(writer);
            }
        });
        (self.budget, self.is_in_funclet) = (budget - HANDLER_STATEMENTS / 2, was_in_funclet);
    }
}
