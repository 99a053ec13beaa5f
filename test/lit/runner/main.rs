//! Makes each file under `test/lit` a named test. docs/testing.md describes the format.

mod llvm;
mod script;
mod tools;

use libtest_mimic::{Arguments, Failed, Trial};
use llvm::{Llvm, REFERENCE};
use script::Script;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use tools::Tools;
use walkdir::WalkDir;

const TEST_EXTENSIONS: [&str; 6] = ["c", "cpp", "ll", "mir", "s", "test"];
const HELPER_FOLDER: &str = "Inputs";
/// What these folders test is the same for every LLVM.
const REFERENCE_FOLDERS: [&str; 3] = ["cli", "ev6", "released"];

fn read(test: &Path) -> Result<Script, Failed> {
    let text = std::fs::read(test)?;
    Ok(Script::parse(&String::from_utf8_lossy(&text))?)
}

fn run(test: &Path, llvm: &Llvm) -> Result<(), Failed> {
    let tools = Tools::prepare(llvm)?;
    let script = read(test)?;
    for tool in &script.requires {
        tools.require(tool)?;
    }
    let scratch = tempfile::Builder::new().prefix("dovetail-lit").tempdir()?;
    for (line, command) in &script.commands {
        let command = tools.substitute(command, test, &scratch.path().join("t"))?;
        let output = Command::new("bash")
            .args(["-e", "-o", "pipefail", "-c", &command])
            .env("PATH", tools.search_path())
            .env("XDG_CACHE_HOME", scratch.path().join("cache"))
            .env("DOVETAIL_LLVM", llvm.major.to_string())
            .env_remove("DOVETAIL_SETTINGS")
            .current_dir(scratch.path())
            .stdin(Stdio::null())
            .output()?;
        if !output.status.success() {
            return Err(format!(
                "line {line}: {command}\n{}\n{}{}",
                output.status,
                String::from_utf8_lossy(&output.stdout),
                String::from_utf8_lossy(&output.stderr),
            )
            .into());
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let is_test = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        TEST_EXTENSIONS.iter().any(|known| extension == *known)
    };
    let tests: Vec<_> = WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != HELPER_FOLDER)
        .map(|entry| entry.expect("the test folder is readable").into_path())
        .filter(|path| is_test(path))
        .collect();
    let llvms = match Llvm::under_test() {
        Ok(llvms) => llvms,
        Err(problem) => {
            eprintln!("{problem}");
            return ExitCode::FAILURE;
        }
    };
    let mut trials = Vec::new();
    for llvm in llvms {
        for test in &tests {
            let name = test.strip_prefix(root).expect("it is under the root");
            let is_general = REFERENCE_FOLDERS.iter().any(|one| name.starts_with(one));
            // A test that cannot be read is listed, and fails.
            let suits = read(test).map_or(true, |script| script.suits(llvm.major));
            if suits && (llvm.major == REFERENCE || !is_general) {
                let name = format!("llvm-{}/{}", llvm.major, name.display());
                let (test, llvm) = (test.clone(), llvm.clone());
                trials.push(Trial::test(name, move || run(&test, &llvm)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
