//! Reads a compiler's arguments, far enough to know which steps it will run.

use super::response_file::{self, Pipes};
use anyhow::Result;
use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;

/// Options whose value is the next word. One that is missing here makes its value look like a
/// source file: `wrap` at worst adds flags that clang ignores, and `compare` fails to compile it.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "-A", "-B", "-D", "-F", "-G", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-T", "-U",
    "-Xanalyzer", "-Xassembler", "-Xclang", "-Xclangas", "-Xlinker", "-Xpreprocessor",
    "-arch", "-aux-info", "-cxx-isystem", "-dependency-dot", "-dependency-file", "-dumpbase",
    "-dumpbase-ext", "-dumpdir", "-e", "-fdebug-compilation-dir", "-framework", "-ftrapv-handler",
    "-gen-cdb-fragment-path", "-idirafter", "-iframework", "-imacros", "-imultiarch", "-imultilib",
    "-include", "-include-pch", "-install_name", "-iprefix", "-iquote", "-isysroot", "-isystem",
    "-isystem-after", "-ivfsoverlay", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-l",
    "-meabi", "-mllvm", "-mthread-model", "-o", "-object-file-name", "-resource-dir", "-rpath",
    "-serialize-diagnostics", "-specs", "-stdlib++-isystem", "-target", "-u", "-undefined",
    "-vfsoverlay", "-working-directory", "-wrapper", "-x", "-z",
    "--config", "--define-macro", "--imacros", "--include", "--include-directory", "--language",
    "--library-directory", "--no-system-header-prefix", "--output", "--param", "--rtlib",
    "--serialize-diagnostics", "--std", "--stdlib", "--sysroot", "--system-header-prefix",
    "--undefine-macro",
];

#[rustfmt::skip]
const CHOOSE_THE_TARGET: &[&str] = &[
    "-target", "--target=", "-arch", "--config", "--no-default-config",
];

#[rustfmt::skip]
const MAKE_NO_CODE: &[&str] = &[
    "-E", "-M", "-MM", "-emit-ast", "-fsyntax-only", "--analyze", "--precompile", "--preprocess",
    // Clang's internal tools must come first on the command line, and take other flags.
    "-cc1", "-cc1as",
];
const STOP_BEFORE_LINKING: &[&str] = &["-c", "-S", "--compile", "--assemble", "--emit-static-lib"];

/// How far the compiler goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    NoCode,
    Compile,
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Source,
    Header,
    Assembly,
    LinkerInput,
}

#[derive(Clone)]
pub enum Word {
    /// An option, and the next word if that is its value.
    Option(OsString, Option<OsString>),
    Input(OsString, Language),
}

impl Word {
    /// The option with its value joined on, so that `-o x` and `-ox` look the same.
    pub fn option(&self) -> Option<Cow<'_, str>> {
        match self {
            Word::Option(name, None) => Some(name.to_string_lossy()),
            Word::Option(name, Some(value)) => {
                let (name, value) = (name.display(), value.display());
                Some(format!("{name}{value}").into())
            }
            Word::Input(..) => None,
        }
    }

    /// The value, if this is `name`: joined on, after `=`, or as the next word.
    pub fn value_of(&self, name: &str) -> Option<String> {
        let option = self.option()?;
        let value = option.strip_prefix(name)?;
        Some(value.strip_prefix('=').unwrap_or(value).to_owned())
    }

    pub fn starts_with_any(&self, names: &[&str]) -> bool {
        let option = self.option();
        option.is_some_and(|option| names.iter().any(|name| option.starts_with(name)))
    }

    pub fn is_source(&self) -> bool {
        matches!(self, Word::Input(_, Language::Source))
    }

    pub fn spelling(&self) -> impl Iterator<Item = &OsString> {
        let (first, second) = match self {
            Word::Option(name, value) => (name, value.as_ref()),
            Word::Input(path, _) => (path, None),
        };
        [first].into_iter().chain(second)
    }
}

#[derive(Clone)]
pub struct Invocation {
    pub words: Vec<Word>,
}

impl Invocation {
    /// For arguments that the compiler gets as they are. It reports what is wrong with them.
    pub fn parse(arguments: &[OsString]) -> Invocation {
        let expanded = response_file::expand(arguments, Path::new(""), Pipes::LeaveForTheCompiler);
        Invocation::of_words(expanded.unwrap_or_default())
    }

    /// For arguments that the compiler, running in `folder`, gets only as they are read here.
    pub fn take_over(arguments: &[OsString], folder: &Path) -> Result<Invocation> {
        response_file::expand(arguments, folder, Pipes::Read).map(Invocation::of_words)
    }

    fn of_words(arguments: Vec<OsString>) -> Invocation {
        let mut arguments = arguments.into_iter();
        let mut words = Vec::new();
        let mut forced_language = None;
        let mut only_inputs = false;
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            if only_inputs || text == "-" || !text.starts_with('-') {
                let language = forced_language.unwrap_or_else(|| language_of_file(&text));
                words.push(Word::Input(argument, language));
                continue;
            }
            only_inputs = text == "--";
            let value = TAKE_A_VALUE.contains(&&*text).then(|| arguments.next());
            let word = Word::Option(argument, value.flatten());
            if let Some(name) = word.value_of("-x").or(word.value_of("--language")) {
                forced_language = language_named(&name);
            }
            words.push(word);
        }
        Invocation { words }
    }

    pub fn options(&self) -> impl DoubleEndedIterator<Item = Cow<'_, str>> {
        self.words.iter().filter_map(Word::option)
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.options().any(|option| names.contains(&&*option))
    }

    /// The last one wins, as in the compiler.
    pub fn value_of(&self, name: &str) -> Option<String> {
        self.words.iter().rev().find_map(|word| word.value_of(name))
    }

    /// The options that start with one of `names`, as they were spelt.
    pub fn spelling_of(&self, names: &[&str]) -> Vec<&OsString> {
        let chosen = self.words.iter().filter(|word| word.starts_with_any(names));
        chosen.flat_map(Word::spelling).collect()
    }

    pub fn target_options(&self) -> Vec<&OsString> {
        self.spelling_of(CHOOSE_THE_TARGET)
    }

    /// The CPU that the code is tuned for, without any `+feature`.
    pub fn tuning(&self) -> Option<String> {
        let cpu = self.value_of("-mtune=").or(self.value_of("-mcpu="))?;
        cpu.split('+').next().map(str::to_lowercase)
    }

    /// What follows the last `-O`.
    pub fn optimisation_level(&self) -> String {
        self.value_of("-O").unwrap_or("0".to_owned())
    }

    pub fn step(&self) -> Step {
        let gives_work = |word: &Word| match word {
            Word::Input(_, language) => *language != Language::Header,
            Word::Option(..) => word.starts_with_any(&["-l", "-Wl,", "-Xlinker"]),
        };
        if self.has_any(MAKE_NO_CODE) || !self.words.iter().any(gives_work) {
            Step::NoCode
        } else if self.has_any(STOP_BEFORE_LINKING) {
            Step::Compile
        } else {
            Step::Link
        }
    }

    /// Whether the compiler itself, not the assembler or the linker, makes code.
    pub fn compiles(&self) -> bool {
        // A distributed ThinLTO back end compiles a file that is named like an object.
        let is_back_end = self.value_of("-fthinlto-index=").is_some();
        self.step() != Step::NoCode && (is_back_end || self.words.iter().any(Word::is_source))
    }

    pub fn asks_for_lto(&self) -> bool {
        let decides = |option: &Cow<str>| {
            matches!(&**option, "-flto" | "-fno-lto") || option.starts_with("-flto=")
        };
        let last = self.options().rev().find(decides);
        last.is_some_and(|option| option != "-fno-lto")
    }
}

fn language_named(name: &str) -> Option<Language> {
    match name {
        "none" => None,
        _ if name.starts_with("assembler") => Some(Language::Assembly),
        _ if name.contains("-header") => Some(Language::Header),
        _ => Some(Language::Source),
    }
}

/// An unknown ending counts as source: a needless flag is ignored, a missing one loses the gain.
fn language_of_file(name: &str) -> Language {
    let extension = Path::new(name).extension().unwrap_or_default();
    match &*extension.to_string_lossy() {
        "s" | "S" | "sx" | "asm" => Language::Assembly,
        "h" | "H" | "hh" | "hpp" | "hxx" => Language::Header,
        "o" | "obj" | "lo" | "a" | "lib" | "rlib" | "so" | "dylib" => Language::LinkerInput,
        version if version.parse::<u32>().is_ok() => Language::LinkerInput,
        _ => Language::Source,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse(&line.split(' ').map(Into::into).collect::<Vec<_>>())
    }

    #[test]
    fn finds_the_steps() {
        for (line, step, compiles) in [
            ("-c a.c -o a.o", Step::Compile, true),
            ("-MD -MF a.d -S a.cpp", Step::Compile, true),
            ("-c -xc -", Step::Compile, true),
            ("-c -x assembler-with-cpp a.c", Step::Compile, false),
            ("-c -x assembler a.txt -x none b.c", Step::Compile, true),
            ("-c a.S -include b.c -o c.c", Step::Compile, false),
            ("-c -fthinlto-index=a.bc a.o", Step::Compile, true),
            ("a.c b.s", Step::Link, true),
            ("a.o libb.so.1 -o prog", Step::Link, false),
            ("-l main -Xlinker -E", Step::Link, false),
            ("-c -- -E.c", Step::Compile, true),
            ("-E a.c", Step::NoCode, false),
            ("-c -MM a.c", Step::NoCode, false),
            ("a.h -o a.pch", Step::NoCode, false),
            ("-v -target aarch64", Step::NoCode, false),
        ] {
            let invocation = parse(line);
            let found = (invocation.step(), invocation.compiles());
            assert_eq!(found, (step, compiles), "{line}");
        }
    }

    #[test]
    fn the_last_word_wins() {
        assert!(parse("-fno-lto -flto=thin").asks_for_lto());
        assert!(!parse("-flto -fno-lto -flto-jobs=2").asks_for_lto());
        assert_eq!(parse("-Os -O2").optimisation_level(), "2");
        assert_eq!(parse("-mtune=ev6 -mcpu=ev5").tuning().unwrap(), "ev6");
        assert_eq!(
            parse("-mcpu=Cortex-A72+crc").tuning().unwrap(),
            "cortex-a72"
        );
    }
}
