//! Whole functions: their parameters, what is promised of those, and their rows in `tests`.

use super::calls::Helper;
use super::memory::Type::*;
use super::memory::{Pointer, alignment_of};
use super::{HELPER_STATEMENTS, POOL_AFTER, POOL_BEFORE, Writer, global_pool};

/// The object that lies against an unmapped page.
#[derive(Clone, Copy)]
pub struct Edge {
    pub bytes: i64,
    /// The parameter's type says that all of it can be read.
    pub is_promised: bool,
    /// The offset of 16 bytes that have another tag unless `roomy` is set.
    pub foreign_granule: Option<i64>,
}

impl Writer {
    /// Writes a test and its helper, and returns its row.
    pub(super) fn test(&mut self, number: usize) -> String {
        let step = self.any_step();
        if self.percent(70) {
            let mut writer = Writer::new(self.rng.fork(), self.dialect, HELPER_STATEMENTS);
            self.helper = Some(writer.helper(&format!("helper{number}"), step));
            self.text = writer.text + "\n";
        }
        let edge = Edge {
            bytes: 4 * self.rng.i64(2..12),
            is_promised: self.percent(50),
            foreign_granule: None,
        };
        self.function(&format!("test{number}"), step, edge, |writer| {
            writer.declare_variables();
            let calls_helper_first = writer.percent(50);
            if writer.helper.is_some() && calls_helper_first {
                writer.call_helper();
            }
            writer.statements();
            if writer.helper.is_some() && !calls_helper_first {
                writer.call_helper();
            }
            writer.finish();
        })
    }

    /// The alignment of `p`, `q` and `r`.
    pub(super) fn any_step(&mut self) -> i64 {
        match self.dialect.is_32_bit_arm {
            true => self.pick(&[1, 2, 4, 4, 4, 8, 8, 16]),
            false => self.pick(&[1, 4, 4, 8, 8, 8, 16, 16, 16]),
        }
    }

    /// Writes a function that the runtime calls, and returns its row.
    pub(super) fn function(
        &mut self,
        name: &str,
        step: i64,
        edge: Edge,
        body: impl FnOnce(&mut Writer),
    ) -> String {
        let pools = self.pick(&[[0, 0, 0], [1, 1, 1], [0, 0, 1], [1, 2, 1], [0, 1, 2]]);
        let element_types = [(); 3].map(|()| self.element_type());
        let (mut parameters, mut casts) = (Vec::new(), String::new());
        let mut declare = |writer: &mut Writer, pointer: &Pointer, promised, is_alone| {
            let restrict = is_alone && writer.percent(60);
            let (parameter, cast) = writer.parameter(pointer, promised, restrict);
            parameters.push(parameter);
            casts += &cast;
        };
        for (name, pool) in ["p", "q", "r"].into_iter().zip(pools) {
            let is_alone = pool != 0 && pools.iter().filter(|other| **other == pool).count() == 1;
            let pointer = Pointer::new(name, -POOL_BEFORE..POOL_AFTER, step);
            let promised = self.percent(35).then_some(64);
            declare(self, &pointer, promised, is_alone);
            self.pointers.push(pointer.holding(element_types[pool]));
        }
        if self.percent(25) {
            self.pointers.push(global_pool().holding(element_types[0]));
        }
        let pointer = Pointer::new("edge", 0..edge.bytes, alignment_of(edge.bytes));
        declare(self, &pointer, edge.is_promised.then_some(edge.bytes), true);
        self.edge = Some(pointer);
        let attribute = match self.percent(10) {
            true => self.pick(&["__attribute__((minsize)) ", "__attribute__((cold)) "]),
            false => "",
        };
        let parameters = parameters.join(", ");
        let head = format!("TEST_ATTRIBUTES {attribute}u64 {name}({parameters}, VALUE_PARAMETERS)");
        self.block(&head, |writer| {
            if !casts.is_empty() {
                writer.line(casts.trim_end());
            }
            body(writer);
        });
        let ([p, q, r], granule) = (pools, edge.foreign_granule.unwrap_or(-1));
        let bytes = edge.bytes;
        format!(
            "  {{\"{name}\", (test_function *){name}, {{{p}, {q}, {r}}}, {step}, {bytes}, {granule}}},\n"
        )
    }

    /// A parameter, and the statement that makes a `char *` of it where it is a reference.
    fn parameter(
        &mut self,
        pointer: &Pointer,
        promised: Option<i64>,
        restrict: bool,
    ) -> (String, String) {
        let (name, alignment) = (&pointer.name, pointer.alignment);
        let restrict = if restrict { "restrict " } else { "" };
        let parameter = match promised {
            None => format!("char *{restrict}{name}"),
            Some(bytes) if self.dialect.cplusplus => {
                let unit = alignment.min(8);
                let (bits, length) = (8 * unit, bytes / unit);
                let reference = format!("u{bits} (&{restrict}{name}_object)[{length}]");
                return (
                    reference,
                    format!("char *{name} = (char *)&{name}_object; "),
                );
            }
            Some(bytes) if self.percent(50) => format!("char {name}[{restrict}static {bytes}]"),
            Some(bytes) => format!(
                "char {name}[{restrict}static {bytes}] __attribute__((align_value({alignment})))"
            ),
        };
        (parameter, String::new())
    }

    /// A function with few enough parameters that most arrive in registers.
    fn helper(&mut self, name: &str, step: i64) -> Helper {
        let most = if self.dialect.is_32_bit_arm { 4 } else { 8 };
        let mut parameters = vec![U32];
        for _ in 0..self.rng.usize(..most) {
            parameters.push(match self.percent(75) {
                true => self.usual_integer(),
                false => self.any_type().in_register(),
            });
        }
        self.rng.shuffle(&mut parameters);
        let mut list = String::from("char *p");
        let mut passed_on = Vec::new();
        for ty in &parameters {
            let name = self.add_variable(*ty);
            list += &format!(", {ty} {name}");
            passed_on.extend(ty.is_integer().then_some(name));
        }
        passed_on.resize(3, self.favourite_constant());
        self.pointers
            .push(Pointer::new("p", -POOL_BEFORE..POOL_AFTER, step));
        self.may_throw = self.dialect.exceptions && !self.dialect.funclets && self.percent(60);
        let (result, linkage) = (self.usual_integer(), self.pick(&["", "static "]));
        let head = format!("{linkage}__attribute__((noinline)) {result} {name}({list})");
        self.block(&head, |writer| {
            if !parameters.contains(&U64) {
                let (start, name) = (writer.integer(U32), writer.add_variable(U64));
                writer.line(&format!("u64 {name} = {start};"));
            }
            // A leaf that is all arithmetic runs out of registers just before its epilogue.
            if writer.percent(25) {
                let formula = writer.formula_of(result);
                return writer.line(&format!("return {formula};"));
            }
            if writer.percent(50) {
                writer.call_after_a_branch(&format!("pass_on(p, {})", passed_on.join(", ")));
            }
            writer.statements();
            writer.finish();
        });
        Helper {
            name: name.to_owned(),
            parameters,
            result,
            may_throw: self.may_throw,
        }
    }

    fn statements(&mut self) {
        while self.budget > 0 {
            self.statement();
        }
    }

    /// Returns all the variables, hashed, at times through a tail call.
    pub(super) fn finish(&mut self) {
        let hash = self.hash_of_variables();
        let result = match self.percent(20) {
            true => format!("give_wide({}, {hash})", self.integer(U32)),
            false => hash,
        };
        self.line(&format!("return {result};"));
    }
}
