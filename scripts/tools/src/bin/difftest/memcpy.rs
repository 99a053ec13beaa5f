//! `--generator memcpy`: programs for 32-bit Arm that fill and copy small stack objects.
//!
//! Whole copies, which may be padded, share their constants and slots with partial and
//! variable-length ones, which may not. Every byte of every object reaches the output.

use crate::configuration::Configuration;
use crate::platform::Platform;
use fastrand::Rng;

const TARGETS: [&str; 9] = [
    "--target=thumbv6m-none-eabi",
    "--target=thumbv7m-none-eabi",
    "--target=thumbebv7m-none-eabi",
    "--target=thumbv8m.main-none-eabi -mno-unaligned-access",
    "--target=armv5te-none-eabi",
    "--target=armv7a-none-eabi",
    "--target=armv7a-none-eabi -mfpu=neon -mfloat-abi=softfp",
    "--target=armebv7a-none-eabi -mfpu=neon -mfloat-abi=softfp",
    "--target=thumbv7a-none-eabi -mfpu=neon -mfloat-abi=softfp",
];
const LEVELS: [&str; 6] = ["-O1", "-O2", "-O2", "-O3", "-Os", "-Oz"];
const OPTIONS: [&str; 4] = [
    "-g",
    "-fPIC",
    "-fstack-protector-strong",
    "-fno-omit-frame-pointer",
];
const TYPES: usize = 6;
const CONSTANTS_OF_A_TYPE: usize = 2;
const FUNCTIONS: usize = 20;

const PRELUDE: &str = "\
void see(const void *, unsigned), scribble(void *, unsigned), print_hash(void);
unsigned opaque(unsigned);
#define BYTES(object) ((char *)&(object))
";

pub fn configuration(seed: u64) -> Configuration {
    let mut random = Rng::with_seed(!seed);
    let target = TARGETS[(seed % TARGETS.len() as u64) as usize];
    let mut flags: Vec<_> = target.split(' ').collect();
    flags.push(pick(&mut random, &LEVELS));
    flags.extend(OPTIONS.into_iter().filter(|_| random.u8(..5) == 0));
    Configuration {
        flags: flags
            .iter()
            .chain(&["-w"])
            .map(|&flag| flag.into())
            .collect(),
        machine_flags: vec![flags[0].to_owned()],
        labels: flags.into_iter().map(String::from).collect(),
        platform: Platform::Arm,
        big_endian: target.contains("ebv7"),
        lto: pick(&mut random, &[Some("full"), Some("thin"), None, None, None]),
        ..Configuration::default()
    }
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// A C type with no holes, so that all of its bytes are defined.
struct Type {
    name: String,
    size: usize,
    /// The leading bytes that hold an address, which differs from one build to another.
    address_size: usize,
    /// Those of its named constants. Objects that repeat one may share its storage.
    initialisers: Vec<String>,
}

struct Writer {
    random: Rng,
    text: String,
    types: Vec<Type>,
}

pub fn program(seed: u64) -> String {
    let mut writer = Writer {
        random: Rng::with_seed(seed),
        text: PRELUDE.to_owned(),
        types: Vec::new(),
    };
    (0..TYPES).for_each(|number| writer.define_type(number));
    (0..FUNCTIONS).for_each(|number| writer.define_function(number));
    let calls = (0..FUNCTIONS).map(|number| format!("  f{number}(); print_hash();\n"));
    format!(
        "{}void run_all(void) {{\n{}}}\n",
        writer.text,
        calls.collect::<String>()
    )
}

impl Writer {
    fn define_type(&mut self, number: usize) {
        let random = &mut self.random;
        let name = format!("t{number}");
        let longest = pick(random, &[8, 20, 70]);
        let (count, shape) = (random.usize(1..=longest), random.u8(..6));
        let halves = count.div_ceil(2);
        let packed = "struct __attribute__((packed))";
        let (definition, size, address_size) = match shape {
            0..=2 => (format!("char {name}[{count}]"), count, 0),
            3 => (format!("short {name}[{halves}]"), 2 * halves, 0),
            4 => (
                format!("{packed} {{ int i; char c[{count}]; }} {name}"),
                4 + count,
                0,
            ),
            _ => (
                format!("{packed} {{ char *p; char c[{count}]; }} {name}"),
                4 + count,
                4,
            ),
        };
        self.text += &format!("typedef {definition};\n");
        let mut initialisers = Vec::new();
        for index in 0..CONSTANTS_OF_A_TYPE {
            let letters: String = (1..count).map(|_| random.alphanumeric()).collect();
            let given = random.usize(1..=halves);
            let numbers: Vec<_> = (0..given).map(|_| random.i8(..).to_string()).collect();
            let numbers = numbers.join(", ");
            let initialiser = match shape {
                0 | 1 => format!("\"{letters}\""),
                2 | 3 => format!("{{ {numbers} }}"),
                4 => format!("{{ {}, {{ {numbers} }} }}", random.i32(..)),
                _ => format!("{{ \"{}\", \"{letters}\" }}", random.alphabetic()),
            };
            let storage = pick(random, &["static const", "static const", "const", "static"]);
            self.text += &format!("{storage} {name} k{number}_{index} = {initialiser};\n");
            initialisers.push(initialiser);
        }
        self.types.push(Type {
            name,
            size,
            address_size,
            initialisers,
        });
    }

    fn define_function(&mut self, number: usize) {
        let attributes = ["noinline", "noinline", "", "minsize", "cold, noinline"];
        let attributes = pick(&mut self.random, &attributes);
        self.text += &format!("__attribute__(({attributes})) static void f{number}(void) {{\n");
        // Two types at most, so that whole copies between locals are common.
        let kinds = [self.random.usize(..TYPES), self.random.usize(..TYPES)];
        let locals: Vec<_> = (0..self.random.usize(1..=4))
            .map(|index| (format!("v{index}"), pick(&mut self.random, &kinds)))
            .collect();
        for (local, kind) in &locals {
            let of = &self.types[*kind];
            let initialiser = &of.initialisers[self.random.usize(..CONSTANTS_OF_A_TYPE)];
            self.text += &format!("  {} {local} = {initialiser};\n", of.name);
        }
        for _ in 0..self.random.usize(..8) {
            self.step(&locals);
        }
        for (local, kind) in &locals {
            self.observe(local, *kind);
        }
        self.text += "}\n";
    }

    fn observe(&mut self, object: &str, kind: usize) {
        let Type {
            size, address_size, ..
        } = self.types[kind];
        if address_size > 0 {
            self.text += &format!("  see({object}.p, 2);\n");
        }
        let rest = size - address_size;
        self.text += &format!("  see(BYTES({object}) + {address_size}, {rest});\n");
    }

    fn step(&mut self, locals: &[(String, usize)]) {
        let random = &mut self.random;
        let (to, to_kind) = &locals[random.usize(..locals.len())];
        let (from, from_kind) = match &locals[random.usize(..locals.len())] {
            (local, kind) if local != to => (local.clone(), *kind),
            _ => {
                let kind = if random.bool() {
                    *to_kind
                } else {
                    random.usize(..TYPES)
                };
                (
                    format!("k{kind}_{}", random.usize(..CONSTANTS_OF_A_TYPE)),
                    kind,
                )
            }
        };
        let (to_type, from_type) = (&self.types[*to_kind], &self.types[from_kind]);
        let mut start = |of: &Type| match random.bool() {
            true => of.address_size,
            false => random.usize(of.address_size..of.size),
        };
        let (to_start, from_start) = (start(to_type), start(from_type));
        let most = (to_type.size - to_start).min(from_type.size - from_start);
        let length = if random.bool() {
            most
        } else {
            random.usize(..=most)
        };
        let length = match random.u8(..3) {
            0 => format!("opaque({length})"),
            _ => length.to_string(),
        };
        let value = pick(random, &["0", "0", "90", "255", "opaque(7)"]);
        let part = format!("BYTES({to}) + {to_start}");
        let statement = match random.u8(..8) {
            0..=2 if *to_kind == from_kind => {
                format!("__builtin_memcpy(&{to}, &{from}, sizeof {to})")
            }
            3 if to_type.address_size == 0 => {
                format!("__builtin_memset(&{to}, {value}, sizeof {to})")
            }
            4 => format!("__builtin_memset({part}, {value}, {length})"),
            5 => format!("scribble({part}, {length})"),
            _ => format!("__builtin_memcpy({part}, BYTES({from}) + {from_start}, {length})"),
        };
        // Seeing an object first keeps its last contents alive, and seeing a constant makes it escape.
        if random.u8(..4) > 0 {
            self.observe(to, *to_kind);
        }
        if self.random.bool() {
            self.observe(&from, from_kind);
        }
        self.text += &format!("  {statement};\n");
    }
}
