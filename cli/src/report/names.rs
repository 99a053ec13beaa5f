//! The names of functions: read from a file, demangled, and cut to fit a line.

use std::fmt::Write;

/// Bytes that are not UTF-8 become `\xNN`, so that different names stay different.
pub fn decoded(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    }
    text
}

/// ThinLTO appends a hash of the module to the static functions that it exports.
pub fn lasting(symbol: &str) -> &str {
    symbol.split_once(".llvm.").map_or(symbol, |(name, _)| name)
}

/// LLVM's machine outliner numbers these anew in each build.
pub const OUTLINED: &str = "OUTLINED_FUNCTION_";

pub fn is_outlined(symbol: &str) -> bool {
    symbol.trim_start_matches('_').starts_with(OUTLINED)
}

pub fn demangled(symbol: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // A plain `f` or `i` would pass as the name of a type.
    let is_mangled = symbol.starts_with("_Z") || symbol.starts_with("__Z");
    let cpp = cpp_demangle::Symbol::new(symbol)
        .ok()
        .filter(|_| is_mangled);
    let readable = cpp.and_then(|cpp| cpp.demangle().ok());
    readable.unwrap_or_else(|| symbol.to_owned())
}

/// Gives up nested arguments first, then all arguments, then the outer scopes.
pub fn shortened(name: &str, room: usize) -> String {
    let mut forms = [usize::MAX, 2, 1, 0].map(|depth| without_arguments(name, depth));
    match forms.iter_mut().find(|form| form.chars().count() <= room) {
        Some(fitting) => std::mem::take(fitting),
        None => tail(&forms[3], room),
    }
}

pub fn tail(text: &str, room: usize) -> String {
    match text.chars().count().checked_sub(room) {
        None | Some(0) => text.to_owned(),
        Some(excess) => "…".chars().chain(text.chars().skip(excess + 1)).collect(),
    }
}

/// Empties each list of parameters or template arguments that lies within `depth` others.
fn without_arguments(name: &str, depth: usize) -> String {
    // For each open bracket, whether it starts such a list: that of `<T as Trait>::f` does not.
    let (mut kept, mut open) = (String::new(), Vec::<bool>::new());
    let is_shown = |open: &[bool]| open.iter().filter(|&&is_list| is_list).count() <= depth;
    for (at, letter) in name.char_indices() {
        let before = &name[..at];
        let is_operator = before
            .trim_end_matches(['<', '>', '='])
            .ends_with("operator");
        if matches!(letter, '>' | ')') && !is_operator && !before.ends_with('-') {
            open.pop();
        }
        if !is_shown(&open) {
            kept.extend((!kept.ends_with('…')).then_some('…'));
        } else {
            kept.push(letter);
        }
        if letter == '(' || (letter == '<' && !is_operator) {
            let ends_name = |last: char| last.is_alphanumeric() || "_>)".contains(last);
            open.push(is_operator || before.ends_with(ends_name));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_function_itself_is_given_up_last() {
        let cpp = "ns::map<int, pair<a, b>>::operator<<(vector<int> const&)";
        assert_eq!(shortened(cpp, 80), cpp);
        assert_eq!(
            shortened(cpp, 53),
            "ns::map<int, pair<…>>::operator<<(vector<…> const&)"
        );
        assert_eq!(shortened(cpp, 30), "ns::map<…>::operator<<(…)");
        assert_eq!(shortened(cpp, 14), "…operator<<(…)");
        let rust = "<alloc::vec::Vec<fn() -> u8> as core::ops::Drop>::drop";
        assert_eq!(
            shortened(rust, 50),
            "<alloc::vec::Vec<…> as core::ops::Drop>::drop"
        );
    }
}
