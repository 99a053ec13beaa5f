//! `--max-growth`: fails a CI job whose code grew too much.

use super::Comparison;

/// 1 is for errors, and 2 for a wrong command line.
pub const EXIT_STATUS: u8 = 3;

/// A negative one demands that the code shrink.
#[derive(Clone, Copy)]
pub enum Limit {
    Bytes(i64),
    Percent(f64),
}

impl Limit {
    pub fn parse(text: &str) -> Result<Limit, &'static str> {
        let limit = match text.strip_suffix('%') {
            Some(number) => {
                let percent = number.trim().parse().ok();
                percent.filter(|p: &f64| p.is_finite()).map(Limit::Percent)
            }
            None => text.parse().ok().map(Limit::Bytes),
        };
        limit.ok_or("give a whole number of bytes, as in 64, or a percentage, as in 0.5%")
    }

    pub fn complaint(self, comparison: &Comparison) -> Option<String> {
        let old = comparison.old.bytes() as i64;
        let growth = comparison.new.bytes() as i64 - old;
        let (is_past, limit) = match self {
            Limit::Bytes(bytes) => (growth > bytes, format!("{bytes:+} bytes")),
            Limit::Percent(percent) => (
                100.0 * growth as f64 > percent * old as f64,
                format!("{percent:+}%"),
            ),
        };
        is_past.then(|| {
            format!("the code changed by {growth:+} bytes from {old}, past the limit of {limit}")
        })
    }
}
