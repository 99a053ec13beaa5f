//! The command line, and its files.

use super::report::Report;
use super::{Policy, edit, pad, with_plan};
use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// What UTF-16 and object files start with. The assembler reads neither.
const NOT_ASSEMBLY: [(&[u8], &str); 3] = [
    (b"\xff\xfe", "UTF-16 text; save it as UTF-8"),
    (b"\xfe\xff", "UTF-16 text; save it as UTF-8"),
    (
        b"\x7fELF",
        "an object file; compile with -S to get assembly",
    ),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Alpha assembly [default: standard input]
    input: Option<PathBuf>,
    /// Where the padded assembly goes [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How a pad is chosen
    #[arg(long, value_enum, default_value_t)]
    policy: Policy,
    /// Draw each loop on standard output; the assembly is then written only to a file given with -o
    #[arg(long)]
    explain: bool,
    /// Like --explain, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments {
        input,
        output,
        policy,
        explain,
        json,
    } = arguments;
    let [input, output] = [input, output].map(|path| path.filter(|path| path != "-"));
    let name = input
        .as_deref()
        .unwrap_or(Path::new("standard input"))
        .display();
    let assembly = read(input.as_deref()).with_context(|| format!("cannot read {name}"))?;

    let (padded, report) = match explain || json {
        true => with_plan(&assembly, policy, |plan| {
            (
                edit::apply(&assembly, plan),
                Some(Report::new(plan, policy)),
            )
        }),
        false => (pad(&assembly, policy), None),
    };
    if let Some(path) = &output {
        write(path, &padded).with_context(|| format!("cannot write {}", path.display()))?;
    }
    match report {
        Some(report) if json => print((serde_json::to_string_pretty(&report)? + "\n").as_bytes()),
        Some(report) => print(report.to_string().as_bytes()),
        None if output.is_none() => print(&padded),
        None => Ok(()),
    }
}

fn read(path: Option<&Path>) -> Result<Vec<u8>> {
    let mut assembly = Vec::new();
    match path {
        Some(path) => assembly = std::fs::read(path)?,
        None => _ = io::stdin().read_to_end(&mut assembly)?,
    }
    for (signature, what) in NOT_ASSEMBLY {
        ensure!(!assembly.starts_with(signature), "it is {what}");
    }
    ensure!(
        assembly.contains(&b'\n') || !assembly.trim_ascii().contains(&b'\r'),
        "its lines end in CR alone, which the assembler reads as one line; save it with LF or CRLF"
    );
    Ok(assembly)
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe cannot be replaced, and a link should not be, even if it leads nowhere yet.
    if path.symlink_metadata().is_ok() && !path.is_file() {
        return std::fs::write(path, bytes);
    }
    let mut file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.commit()
}

fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write standard output"),
    }
}
