//! Variables and expressions. Updates lose as little as they can, so a wrong value reaches the result.

use super::Writer;
use super::memory::Type::{self, *};

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
}

impl Writer {
    pub(super) fn declare_variables(&mut self) {
        let mut types = vec![U64, U32];
        types.extend(self.types.iter().map(|ty| ty.in_register()));
        for _ in 0..self.pick(&[0, 0, 1, 3, 6]) {
            types.push(self.any_type().in_register());
        }
        types.extend(vec![self.usual_integer(); self.pick(&[0, 1, 2, 4, 8])]);
        // Neighbouring statics, which LLVM may merge and address from one base.
        let storage = self.pick(&["", "", "", "", "", "", "static "]);
        for ty in types {
            let argument = self.pick(&["a", "b", "c", "d", "e", "f"]);
            let start = match ty {
                F64 => format!("x + {}", self.constant(ty)),
                F32 => format!("y * {}", self.constant(ty)),
                U32x2 => format!("(u32x2){{c, {argument}}}"),
                U32x4 => format!("z + {}", self.constant(ty)),
                F32x4 => format!("y * {}", self.constant(ty)),
                _ => format!("{argument} + {}", self.variables.len() / 4),
            };
            let name = self.add_variable(ty);
            self.line(&match storage {
                "" => format!("{ty} {name} = {start};"),
                _ => format!("{storage}{ty} {name}; {name} += {start};"),
            });
            self.budget += 1;
        }
    }

    /// Names a variable, which the caller declares.
    pub(super) fn add_variable(&mut self, ty: Type) -> String {
        let name = self.new_name("v");
        self.variables.push(Variable {
            name: name.clone(),
            ty,
        });
        name
    }

    pub(super) fn variables_of(&self, ty: Type) -> Vec<String> {
        let fitting = self.variables.iter().filter(|variable| variable.ty == ty);
        fitting.map(|variable| variable.name.clone()).collect()
    }

    pub(super) fn variable(&mut self, ty: Type) -> Option<String> {
        let fitting = self.variables_of(ty);
        (!fitting.is_empty()).then(|| self.pick(&fitting))
    }

    /// Mostly the width of a register.
    pub(super) fn usual_integer(&mut self) -> Type {
        let narrow = if self.dialect.is_32_bit_arm { 85 } else { 40 };
        if self.percent(narrow) { U32 } else { U64 }
    }

    pub(super) fn integer(&mut self, ty: Type) -> String {
        self.variable(ty).expect("there is always a u32 and a u64")
    }

    pub(super) fn any_integer(&mut self) -> String {
        let ty = self.usual_integer();
        self.integer(ty)
    }

    pub(super) fn hash_of_variables(&self) -> String {
        let (words, rest): (Vec<_>, Vec<_>) = self.variables.iter().partition(|v| v.ty == U32);
        let fold_word = |hash, v: &Variable| format!("({hash} * 3 + {})", v.name);
        let fold = |hash, v: &Variable| format!("fold({hash}, {})", bits(v.ty, &v.name));
        let start = words.into_iter().fold("0".to_owned(), fold_word);
        rest.into_iter().fold(start, fold)
    }

    pub(super) fn condition(&mut self) -> String {
        let (value, bit) = (self.any_integer(), 1 << self.rng.u32(..8));
        match self.rng.u32(..8) {
            6 | 7 => self.comparison(),
            0 => format!("(u8){value} > {}", self.rng.u8(60..200)),
            1 => format!(
                "__builtin_expect(!({value} & {bit}), {})",
                self.rng.u32(..2)
            ),
            2 => {
                let ty = self.usual_integer();
                format!("{} & {bit}", self.place_of(ty).lvalue)
            }
            _ => format!("{value} & {bit}"),
        }
    }

    /// Floating-point and vector constants are of the sort that needs a literal pool.
    pub(super) fn constant(&mut self, ty: Type) -> String {
        let mut lanes = |lane, count| {
            let lanes: Vec<_> = (0..count).map(|_| self.constant(lane)).collect();
            format!("({ty}){{{}}}", lanes.join(", "))
        };
        match ty {
            U32x2 => lanes(U32, 2),
            U32x4 => lanes(U32, 4),
            F32x4 => lanes(F32, 4),
            F32 => format!("{:?}f", self.rng.f32() + 0.5),
            F64 => format!("{:?}", self.rng.f64() + 0.5),
            U64 | U128 if self.percent(50) => format!("0x{0:08x}{0:08x}ull", self.rng.u32(..)),
            U64 | U128 => format!("{:#x}ull", self.rng.u64(..) >> self.rng.u32(..60)),
            _ => format!("{:#x}u", self.rng.u32(..) >> self.rng.u32(..28)),
        }
    }

    /// An expression of type `ty` that reads no memory.
    pub(super) fn value(&mut self, ty: Type) -> String {
        match (self.rng.u32(..10), self.variable(ty.in_register())) {
            (0, _) => format!("({ty}){{0}}"),
            (1, _) | (_, None) => format!("({ty}){}", self.constant(ty)),
            (2..5, Some(name)) => {
                let operand = self.constant(ty.in_register());
                format!("({ty}){}", self.combine(ty.in_register(), &name, &operand))
            }
            (_, Some(name)) if ty == U128 => format!("(u128){name} * {}", self.integer(U64)),
            (_, Some(name)) => format!("({ty}){name}"),
        }
    }

    /// An expression that depends on both operands, and on which is which.
    pub(super) fn combine(&mut self, ty: Type, left: &str, right: &str) -> String {
        match (ty, self.rng.u32(..5)) {
            (F32 | F64 | F32x4, 0) => {
                format!("tame_{ty}({left} * {} + {right})", self.constant(ty))
            }
            (F32 | F64 | F32x4, _) => format!("tame_{ty}({right} - {left})"),
            (U32 | U64, 0) => format!(
                "(({left} >> 5 | {left} << {}) ^ {right})",
                ty.bytes() * 8 - 5
            ),
            (U32 | U64, 1) => format!("({left} * ({} | 1) + {right})", self.integer(ty)),
            (_, 2) => format!("({left} * 5 ^ {right})"),
            (_, 3) => format!("(({left} ^ {left} >> 7) + {right})"),
            _ => format!("({left} * 3 - {right})"),
        }
    }

    /// Writes a statement that mixes `value`, of type `ty`, into a variable.
    pub(super) fn absorb(&mut self, ty: Type, value: &str) {
        let target_type = match ty {
            U32 | S32 if self.percent(20) => self.pick(&[U32, U64]),
            _ => ty.in_register(),
        };
        let (target_type, value) = match (ty, self.variable(target_type)) {
            (U128, _) => (U64, format!("fold({value} >> 64, {value})")),
            (_, Some(_)) => (target_type, format!("({target_type}){value}")),
            (_, None) => (U64, bits(ty, value)),
        };
        let target = self.variable(target_type).expect("it was just found");
        let update = self.combine(target_type, &target, &value);
        self.line(&format!("{target} = {update};"));
    }

    /// Work on registers alone, at times longer than LLVM looks ahead for a pair.
    pub(super) fn arithmetic(&mut self) {
        let ty = self.usual_integer();
        let (target, other) = (self.integer(ty), self.any_integer());
        match self.rng.u32(..8) {
            0 => {
                let round =
                    format!("{target} = {target} * ({other} | 1) + 1; {target} ^= {target} >> 9; ");
                self.line(round.repeat(8).trim_end());
            }
            1 => self.line(&format!(
                "{target} = ({target} & ~0xff0ull) | ({other} & 0xff) << 4;"
            )),
            2 => self.assembly(),
            3 if ty == U32 || self.dialect.long_division => {
                self.line(&format!("{target} += {target} / ((u8){other} + 2u);"))
            }
            4 => self.small_steps(),
            _ => {
                let ty = self.any_type();
                let value = self.constant(ty);
                self.absorb(ty.in_register(), &value);
            }
        }
    }
}

/// `value` as an integer.
fn bits(ty: Type, value: &str) -> String {
    match ty.is_integer() {
        true => value.to_owned(),
        false => format!("bits_{ty}({value})"),
    }
}
