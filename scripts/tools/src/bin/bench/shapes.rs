//! Functions in LLVM IR that have so many of one thing, for `growth`.
//!
//! A pass only skims code that has nothing for it. So each shape has candidates throughout, and two
//! sizes differ in the amount of work, not in its kind.

/// Writes the body of a function, with `i64` for a word.
pub type Shape = fn(usize) -> String;
pub const SHAPES: [(&str, Shape); 7] = [
    ("accesses in a block", accesses),
    ("blocks", blocks),
    ("spill slots", spill_slots),
    ("live ranges in a block", ranges_in_a_block),
    ("live ranges across blocks", ranges_across_blocks),
    ("live ranges in one loop", ranges_in_a_loop),
    ("blocks that repeat work", repeats),
];
/// How many values the shapes for live ranges keep alive at once.
const ALIVE: usize = 9;

pub fn module(body: &str, level: &str, is_32_bit: bool) -> String {
    let attributes = match level {
        "s" => "optsize",
        "z" => "optsize minsize",
        _ => "",
    };
    let text = format!(
        "declare void @elsewhere()\ndeclare i64 @take(i64, i64, i64)\ndeclare i64 @give(i64, i64, i64)\n\
         define i64 @f(ptr noalias align 8 dereferenceable(1000000) %p, ptr %q, i64 %v0) \
         nounwind {attributes} {{\n{body}}}\n"
    );
    text.replace("i64", if is_32_bit { "i32" } else { "i64" })
}

fn address(name: &str, base: &str, index: usize) -> String {
    format!("%{name} = getelementptr inbounds i64, ptr %{base}, i64 {index}\n")
}

fn load(i: usize) -> String {
    address(&format!("from{i}"), "p", i) + &format!("%x{i} = load i64, ptr %from{i}\n")
}

/// `i` names the instructions.
fn store(index: usize, i: usize, value: &str) -> String {
    address(&format!("to{i}"), "q", index) + &format!("store i64 {value}, ptr %to{i}\n")
}

/// Runs of loads and stores by turns, half of them beyond a pair's reach, with values that a
/// bit-field insert ties. Each run's addresses depend on the last run, or LLVM would start the
/// loads of a long block so early that they spill.
fn accesses(count: usize) -> String {
    const RUN: usize = 20;
    let step = |i| {
        let (next, start, index) = (i + 1, i - i % RUN, 54 + i % RUN);
        let bases = format!(
            "%p{i} = getelementptr i8, ptr %p, i64 %v{i}\n%q{i} = getelementptr i8, ptr %q, i64 %v{i}\n"
        );
        let work = format!(
            "%x{i} = load i64, ptr %from{i}\n%m{i} = mul i64 %v{i}, %v0\n%n{i} = mul i64 %v{i}, %x{i}\n\
             %high{i} = and i64 %m{i}, -256\n%low{i} = and i64 %n{i}, 255\n\
             %v{next} = or i64 %high{i}, %low{i}\nstore i64 %v{next}, ptr %to{i}\n"
        );
        bases
            + &address(&format!("from{i}"), &format!("p{start}"), index)
            + &address(&format!("to{i}"), &format!("q{start}"), index)
            + &work
    };
    (0..count / 2).map(step).collect::<String>() + "ret i64 0\n"
}

/// A chain of triangles, with three neighbouring loads in each block that always runs.
fn blocks(count: usize) -> String {
    let step = |i: usize| {
        let (next, [a, b, c]) = (i + 1, [0, 1, 2].map(|k| 3 * i + k));
        let test = format!(
            "%m{i} = mul i64 %v{i}, %x{a}\n%n{i} = add i64 %m{i}, %x{b}\n\
             %v{next} = xor i64 %n{i}, %x{c}\n%c{i} = icmp ult i64 %v{next}, %v0\n\
             br i1 %c{i}, label %then{i}, label %join{i}\nthen{i}:\n"
        );
        [a, b, c].map(load).concat()
            + &test
            + &store(i, i, &format!("%x{a}"))
            + &format!("br label %join{i}\njoin{i}:\n")
    };
    (0..count / 2).map(step).collect::<String>() + "ret i64 0\n"
}

/// Values that are all alive at one call, and are used in another order than they were made.
fn spill_slots(count: usize) -> String {
    let loads: String = (0..count).map(load).collect();
    let stores: String = (0..count)
        .map(|i| store(i, i, &format!("%x{}", i * 7 % count)))
        .collect();
    let call = "%c = icmp eq i64 %v0, 0\nbr i1 %c, label %call, label %rest\n\
                call:\ncall void @elsewhere()\nbr label %rest\nrest:\n";
    loads + call + &stores + "ret i64 0\n"
}

/// Each value is made from the last, and from one that is `ALIVE` steps old. Now and then that takes a call.
fn chain(count: usize, between: impl Fn(usize) -> String) -> String {
    let step = |i: usize| {
        let (next, old, other) = (i + 1, i.saturating_sub(ALIVE), i.saturating_sub(ALIVE / 2));
        let work = match i % 7 {
            0 => format!("call i64 @take(i64 %v{old}, i64 %v{i}, i64 %v{other})"),
            1 | 4 => format!("xor i64 %v{old}, %v{i}"),
            2 | 5 => format!("mul i64 %v{i}, %v{old}"),
            _ => format!("sub i64 %v{old}, %v{i}"),
        };
        format!("%v{next} = {work}\n{}", between(next))
    };
    (0..count).map(step).collect()
}

fn ranges_in_a_block(count: usize) -> String {
    chain(count, |_| String::new()) + &format!("ret i64 %v{count}\n")
}

/// After every third value, a branch round a store.
fn detour(i: usize) -> String {
    if !i.is_multiple_of(3) {
        return String::new();
    }
    let test = format!(
        "%c{i} = icmp ult i64 %v{i}, %v0\nbr i1 %c{i}, label %then{i}, label %join{i}\nthen{i}:\n"
    );
    test + &store(i % 30, i, &format!("%v{}", i - 2)) + &format!("br label %join{i}\njoin{i}:\n")
}

fn ranges_across_blocks(count: usize) -> String {
    chain(count, detour) + &format!("ret i64 %v{count}\n")
}

/// A dataflow problem needs more than one sweep here.
fn ranges_in_a_loop(count: usize) -> String {
    let end = format!(
        "%again = icmp ne i64 %v{count}, 0\nbr i1 %again, label %loop, label %end\nend:\nret i64 0\n"
    );
    "br label %loop\nloop:\n".to_owned() + &chain(count, detour) + &end
}

/// A chain of diamonds, whose arms set up the same arguments for different calls.
fn repeats(count: usize) -> String {
    let step = |i: usize| {
        let (next, constant) = (i + 1, i % 200);
        let arm = |callee: &str| {
            format!(
                "{callee}{i}:\n%r{callee}{i} = call i64 @{callee}(i64 %v{i}, i64 {constant}, i64 %v0)\n\
                 br label %join{i}\n"
            )
        };
        format!(
            "%c{i} = icmp ult i64 %v{i}, %v0\nbr i1 %c{i}, label %take{i}, label %give{i}\n{}{}\
             join{i}:\n%v{next} = phi i64 [%rtake{i}, %take{i}], [{constant}, %give{i}]\n",
            arm("take"),
            arm("give")
        )
    };
    let last = count / 3;
    (0..last).map(step).collect::<String>() + &format!("ret i64 %v{last}\n")
}
