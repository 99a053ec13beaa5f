//! Counts rewrites, for `-dovetail-limit` and `-dovetail-stats`. ThinLTO calls this from many threads.

use dovetail_core::settings::{Pass, Settings};
use std::io::{self, Write};
use std::sync::atomic::{AtomicU32, Ordering};

static REWRITES: AtomicU32 = AtomicU32::new(0);

/// Asks leave for one more rewrite. Under a limit, the last one granted is named on standard error.
pub fn may_rewrite(pass: Pass, function_name: &str, settings: &Settings) -> bool {
    let Some(limit) = settings.limit else {
        return true;
    };
    let next = |made| (made < limit).then(|| made + 1);
    let granted = REWRITES.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next);
    if granted.is_ok_and(|made| made + 1 == limit) {
        let pass = pass.name();
        let name = function_name.escape_debug();
        print(format!(
            "dovetail: rewrite {limit}, the last, is by {pass} in '{name}'\n"
        ));
    }
    granted.is_ok()
}

/// Under `-dovetail-stats`, prints `dovetail-stats: PASS KIND COUNT FUNCTION`.
pub fn count(pass: Pass, function_name: &str, settings: &Settings, kind: &str, count: usize) {
    if settings.stats && count > 0 {
        let (pass, name) = (pass.name(), function_name.escape_debug());
        print(format!("dovetail-stats: {pass} {kind} {count} {name}\n"));
    }
}

/// In one write, so that the lines of compilers that share a terminal or a pipe stay whole.
fn print(line: String) {
    _ = io::stderr().write_all(line.as_bytes());
}
