//! Reads the `RUN:`, `REQUIRES:` and `ONLY-LLVM:` lines of a test.

#[derive(Default)]
pub struct Script {
    /// Each command, with the line on which it starts.
    pub commands: Vec<(usize, String)>,
    pub requires: Vec<String>,
    /// The major versions that the test is written for, if not for all.
    only_llvm: Option<Vec<u32>>,
}

impl Script {
    pub fn parse(text: &str) -> Result<Script, String> {
        let mut script = Script::default();
        let mut unfinished: Option<(usize, String)> = None;
        for (index, line) in text.lines().enumerate() {
            let line = line.trim_start_matches(['/', '#', ';', '*', ' ', '\t']);
            if let Some(tools) = line.strip_prefix("REQUIRES:") {
                script
                    .requires
                    .extend(tools.split(',').map(|tool| tool.trim().to_owned()));
            } else if let Some(versions) = line.strip_prefix("ONLY-LLVM:") {
                let versions = versions.split(',').map(|version| version.trim().parse());
                let versions = versions.collect::<Result<_, _>>();
                script.only_llvm = Some(versions.map_err(|error| format!("{line}: {error}"))?);
            } else if let Some(part) = line.strip_prefix("RUN:").map(str::trim) {
                let (start, so_far) = unfinished.take().unwrap_or((index + 1, String::new()));
                match part.strip_suffix('\\') {
                    Some(part) => unfinished = Some((start, so_far + part + " ")),
                    None => script.commands.push((start, so_far + part)),
                }
            }
        }
        if let Some((line, _)) = unfinished {
            return Err(format!("the RUN line at {line} is never finished"));
        }
        if script.commands.is_empty() {
            return Err("no RUN line; files that only help a test belong in Inputs/".into());
        }
        Ok(script)
    }

    pub fn suits(&self, llvm: u32) -> bool {
        (self.only_llvm.as_ref()).is_none_or(|versions| versions.contains(&llvm))
    }
}
