//! What the command prints for people.

use std::env;
use std::io::{self, Write};

/// Prints one line on standard error. If that fails, there is nobody left to tell.
pub fn say(level: &str, message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    let text = format!("dovetail: {level}: {}\n", lines.join("\n"));
    _ = io::stderr().write_all(text.as_bytes());
}

/// Escapes whatever a terminal would obey rather than show.
pub fn printable(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\\' | '"' | '\'' => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}

/// The room for a line of standard output. A file or a pipe has no limit, unless `COLUMNS` sets one.
pub fn width() -> Option<usize> {
    let asked = env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
    asked.or_else(|| Some(terminal_size::terminal_size_of(io::stdout())?.0.0.into()))
}

/// The number, and the noun that suits it.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
