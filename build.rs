//! Finds each supported LLVM, compiles the shim against it, and generates bindings from the shim's
//! C header. Cargo links the default LLVM's shim into libdovetail.so, and cli/embed the others.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, thread};

const SUPPORTED: RangeInclusive<u32> = 19..=23;
const REFERENCE: u32 = 22;
const PREFIX_VARIABLE: &str = "DOVETAIL_LLVM_PREFIX";
const SHIM: &str = "shim-cpp";

/// What follows a shim's object on the linker's command line.
const LINK_ARGUMENTS: [&str; 3] = [
    "-lstdc++",
    // See `llvmGetPassPluginInfo` in plugin/src/ffi/entry.rs.
    "-Wl,--defsym=llvmGetPassPluginInfo=dt_plugin_info",
    // See `refuseOtherLLVM` in shim-cpp/plugin.cpp.
    "-Wl,-z,lazy",
];

struct Llvm {
    config: PathBuf,
    major: u32,
    headers: String,
}

fn ask(config: &Path, question: &str) -> Result<String, String> {
    let program = config.display();
    match Command::new(config).arg(question).output() {
        Ok(output) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        }
        Ok(_) => Err(format!("{program} {question} failed")),
        Err(_) => Err(format!("{program} was not found")),
    }
}

impl Llvm {
    fn at(config: PathBuf) -> Result<Llvm, String> {
        let version = ask(&config, "--version")?;
        let major = version.split('.').next().and_then(|text| text.parse().ok());
        let major = major.filter(|major| SUPPORTED.contains(major));
        let major = major.ok_or(format!("{} is LLVM {version}", config.display()))?;
        let headers = ask(&config, "--includedir")?;
        if !Path::new(&headers).join("llvm/Pass.h").exists() {
            return Err(format!("the headers of LLVM {major} are not in {headers}"));
        }
        Ok(Llvm {
            config,
            major,
            headers,
        })
    }

    /// One LLVM of each version, the default first. A prefix must serve; what is on the path may.
    fn find_all() -> Result<Vec<Llvm>, String> {
        let mut found = BTreeMap::new();
        let prefixes = env::var_os(PREFIX_VARIABLE).unwrap_or_default();
        for prefix in env::split_paths(&prefixes).filter(|path| path != Path::new("")) {
            let llvm = Llvm::at(prefix.join("bin/llvm-config"))?;
            found.entry(llvm.major).or_insert(llvm);
        }
        let mut problems = Vec::new();
        let versioned = SUPPORTED.map(|major| format!("llvm-config-{major}"));
        for name in versioned.chain(["llvm-config".to_owned()]) {
            match Llvm::at(name.into()) {
                Ok(llvm) => _ = found.entry(llvm.major).or_insert(llvm),
                Err(problem) => problems.push(problem),
            }
        }
        if found.is_empty() {
            return Err(problems.join("; "));
        }
        let reference = found.remove(&REFERENCE).into_iter();
        Ok(reference.chain(found.into_values().rev()).collect())
    }

    /// Returns the linker's arguments for this shim.
    fn compile_shim(&self, unit: &Path) -> Result<Vec<String>, String> {
        let mut build = cc::Build::new();
        build
            .cpp(true)
            .out_dir(out_dir().join(format!("llvm-{}", self.major)))
            .file(unit)
            .include(".")
            .flag("-isystem")
            .flag(&self.headers);
        let flags = ask(&self.config, "--cxxflags")?;
        for flag in flags
            .split_whitespace()
            .filter(|flag| flag.starts_with('-') && !flag.starts_with("-I"))
        {
            build.flag(flag);
        }
        // rustc's LLVM has no type information for the shim's classes to refer to.
        build.flag("-fno-rtti");
        // Otherwise no function of the shim is inlined into another.
        build.flag("-fno-semantic-interposition");
        // LLVM's classes change their layout with NDEBUG.
        if ask(&self.config, "--assertion-mode")? == "OFF" {
            build.define("NDEBUG", None);
        }
        let objects = build
            .try_compile_intermediates()
            .map_err(|_| format!("the shim does not compile against {}", self.headers))?;
        let objects = objects.iter().map(|object| object.display().to_string());
        Ok(objects.chain(LINK_ARGUMENTS.map(str::to_owned)).collect())
    }

    /// The folder with libclang, if this LLVM has one.
    fn libclang(&self) -> Option<String> {
        let folder = ask(&self.config, "--libdir").ok()?;
        let mut entries = fs::read_dir(&folder).ok()?.flatten();
        let names = ["libclang.so".into(), format!("libclang-{}.so", self.major)];
        let is_libclang = |entry: fs::DirEntry| {
            names.iter().any(|name| entry.file_name() == **name) && entry.path().exists()
        };
        entries.any(is_libclang).then_some(folder)
    }
}

fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").into()
}

/// LLVM's headers take most of the time, so one translation unit includes every file.
fn write_translation_unit() -> PathBuf {
    let entries = fs::read_dir(SHIM).expect("the shim's folder is readable");
    let mut sources: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    let unit = out_dir().join("shim.cpp");
    let includes = sources
        .iter()
        .map(|path| format!("#include \"{}\"\n", path.display()));
    fs::write(&unit, includes.collect::<String>()).expect("OUT_DIR is writable");
    unit
}

/// Returns the linker's arguments for each shim.
fn compile_shims(llvms: &[Llvm]) -> Result<Vec<Vec<String>>, String> {
    let unit = &write_translation_unit();
    let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let mut shims = Vec::new();
    for batch in llvms.chunks(jobs.unwrap_or(1)) {
        thread::scope(|scope| {
            let start = |llvm| scope.spawn(move || Llvm::compile_shim(llvm, unit));
            for job in batch.iter().map(start).collect::<Vec<_>>() {
                shims.push(job.join().expect("compiling does not panic"));
            }
        });
    }
    shims.into_iter().collect()
}

fn generate_bindings(llvms: &[Llvm]) -> Result<(), String> {
    if env::var_os("LIBCLANG_PATH").is_none()
        && let Some(folder) = llvms.iter().find_map(Llvm::libclang)
    {
        // SAFETY: the build script has no other thread yet.
        unsafe { env::set_var("LIBCLANG_PATH", folder) };
    }
    bindgen::builder()
        .header(format!("{SHIM}/dovetail.h"))
        .allowlist_item("(dt_|Dt|DT_).*")
        .prepend_enum_name(false)
        .derive_default(true)
        .generate()
        .map_err(|error| format!("libclang could not read the shim's header: {error}"))?
        .write_to_file(out_dir().join("shim.rs"))
        .expect("OUT_DIR is writable");
    Ok(())
}

fn build() -> Result<(), String> {
    let llvms = Llvm::find_all()?;
    generate_bindings(&llvms)?;
    // Clippy links nothing, and compiles a build script of its own.
    if cfg!(clippy) {
        return Ok(());
    }
    let shims = compile_shims(&llvms)?;
    for argument in &shims[0] {
        println!("cargo::rustc-link-arg={argument}");
    }
    // For cli/embed: a line for each LLVM, with its version and then the linker's arguments.
    let line = |(llvm, shim): (&Llvm, &Vec<_>)| format!("{}\t{}\n", llvm.major, shim.join("\t"));
    let lines: String = llvms.iter().zip(&shims).map(line).collect();
    let list = out_dir().join("shims.tsv");
    fs::write(&list, lines).expect("OUT_DIR is writable");
    println!("cargo::metadata=list={}", list.display());
    Ok(())
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={SHIM}");
    println!("cargo::rerun-if-env-changed={PREFIX_VARIABLE}");
    if let Err(problem) = build() {
        let (oldest, newest) = SUPPORTED.into_inner();
        println!(
            "cargo::error=Dovetail needs an LLVM from {oldest} to {newest}, but {problem}. Install \
             llvm-{REFERENCE}-dev and libclang-{REFERENCE}-dev, or set {PREFIX_VARIABLE} to the \
             folders that hold bin/llvm-config, with colons between them."
        );
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
