//! The `-dovetail-…` settings. The plugin and the command both parse them here.

use crate::dilute;
use std::fmt;
use std::ops::RangeInclusive;

pub const PREFIX: &str = crate::PREFIX;

/// The environment variable with settings, for hosts that cannot pass them.
pub const VARIABLE: &str = "DOVETAIL_SETTINGS";

/// The name and value of each word, which is `NAME=VALUE`, `--NAME=VALUE` or `-dovetail-NAME=VALUE`.
pub fn split_words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split_whitespace().map(|word| {
        let word = word.trim_start_matches('-').trim_start_matches(PREFIX);
        word.split_once('=').unwrap_or((word, ""))
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    PairEarly,
    SlotOrder,
    PairLate,
    Dilute,
    PadMemcpy,
    Rename,
    Dedupe,
}

impl Pass {
    pub const ALL: [Pass; 7] = [
        Pass::PairEarly,
        Pass::SlotOrder,
        Pass::PairLate,
        Pass::Dilute,
        Pass::PadMemcpy,
        Pass::Rename,
        Pass::Dedupe,
    ];

    /// The name in `-dovetail-enable=` and `-dovetail-disable=`.
    pub fn name(self) -> &'static str {
        match self {
            Pass::PairEarly => "pair-early",
            Pass::SlotOrder => "slot-order",
            Pass::PairLate => "pair-late",
            Pass::Dilute => "dilute",
            Pass::PadMemcpy => "pad-memcpy",
            Pass::Rename => "rename",
            Pass::Dedupe => "dedupe",
        }
    }

    /// Parses a comma-separated list of names.
    pub fn parse_list(list: &str) -> Result<Vec<Pass>, String> {
        let parse = |name: &str| {
            let known = Pass::ALL.into_iter().find(|pass| pass.name() == name);
            known.ok_or_else(|| {
                let names = Pass::ALL.map(Pass::name).join(", ");
                format!("'{name}' is no pass; the passes are {names}")
            })
        };
        list.split(',').map(str::trim).map(parse).collect()
    }
}

/// What `-dovetail-inject-fault` makes go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Plan,
    Panic,
}

impl Fault {
    fn parse(name: &str) -> Result<Fault, String> {
        match name {
            "plan" => Ok(Fault::Plan),
            "panic" => Ok(Fault::Panic),
            _ => Err(format!("'{name}' is neither plan nor panic")),
        }
    }
}

/// One setting, as `--help` shows it.
pub struct Definition {
    /// Without the leading `-dovetail-`.
    pub name: &'static str,
    /// `None` for a switch, which may also be given as `=true` or `=false`.
    pub value_name: Option<&'static str>,
    pub help: &'static str,
    apply: fn(&mut Settings, &str) -> Result<(), String>,
}

pub const DEFINITIONS: &[Definition] = &[
    Definition {
        name: "enable",
        value_name: Some("passes"),
        help: "Turn on these Dovetail passes (comma-separated)",
        apply: |settings, list| settings.switch_passes(list, true),
    },
    Definition {
        name: "disable",
        value_name: Some("passes"),
        help: "Turn off these Dovetail passes (comma-separated)",
        apply: |settings, list| settings.switch_passes(list, false),
    },
    Definition {
        name: "strict",
        value_name: None,
        help: "Check the edited code again, and make a refused plan or a panic fatal",
        apply: |settings, value| switch(value).map(|on| settings.strict = on),
    },
    Definition {
        name: "stats",
        value_name: None,
        help: "Print how many rewrites of each kind were made",
        apply: |settings, value| switch(value).map(|on| settings.stats = on),
    },
    Definition {
        name: "limit",
        value_name: Some("N"),
        help: "Stop after N rewrites, to bisect a suspected miscompile",
        apply: |settings, value| number(value, 0..=u32::MAX).map(|n| settings.limit = Some(n)),
    },
    Definition {
        name: "alias-check-limit",
        value_name: Some("N"),
        help: "Ask alias analysis at most N times for one pair (default 32)",
        apply: |settings, value| {
            number(value, 0..=u32::MAX).map(|n| settings.alias_check_limit = n)
        },
    },
    Definition {
        name: "exact-reads",
        value_name: None,
        help: "Outside a function's own frame, read no byte that the program would not read",
        apply: |settings, value| switch(value).map(|on| settings.exact_reads = on),
    },
    Definition {
        name: "inject-fault",
        value_name: Some("plan|panic"),
        help: "Test the safety net: make the passes corrupt their plans, or panic",
        apply: |settings, value| Fault::parse(value).map(|fault| settings.fault = Some(fault)),
    },
    Definition {
        name: "dilute-granularity",
        value_name: Some("N"),
        help: "Dilute for fetch regions of N instructions (default: the CPU's)",
        apply: |settings, value| {
            let granularity = number(value, dilute::Options::GRANULARITIES);
            granularity.map(|n| settings.dilute.granularity = Some(n))
        },
    },
    Definition {
        name: "dilute-max-branches",
        value_name: Some("N"),
        help: "Dilute to at most N branches in a region (default: the CPU's)",
        apply: |settings, value| {
            let max_branches = number(value, dilute::Options::MAX_BRANCHES);
            max_branches.map(|n| settings.dilute.max_branches = Some(n))
        },
    },
    Definition {
        name: "dilute-window",
        value_name: Some("aligned|sliding"),
        help: "Dilute aligned regions (the default), or every run of that many instructions",
        apply: |settings, value| dilute::Window::parse(value).map(|w| settings.dilute.window = w),
    },
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    enabled: [bool; Pass::ALL.len()],
    pub strict: bool,
    pub stats: bool,
    pub limit: Option<u32>,
    pub alias_check_limit: u32,
    pub exact_reads: bool,
    pub fault: Option<Fault>,
    /// `pair-early` was named in `-dovetail-enable`, so it also runs where it seldom pays.
    pub pairs_early_everywhere: bool,
    pub dilute: dilute::Options,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            enabled: Pass::ALL.map(|pass| pass != Pass::Dilute),
            strict: false,
            stats: false,
            limit: None,
            alias_check_limit: 32,
            exact_reads: false,
            fault: None,
            pairs_early_everywhere: false,
            dilute: dilute::Options::default(),
        }
    }
}

impl Settings {
    pub fn is_enabled(&self, pass: Pass) -> bool {
        self.enabled[pass as usize]
    }

    pub fn disable(&mut self, pass: Pass) {
        self.enabled[pass as usize] = false;
    }

    /// Applies `-dovetail-NAME=VALUE`. A later setting overrides an earlier one.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), SettingError> {
        let outcome = match DEFINITIONS.iter().find(|setting| setting.name == name) {
            Some(setting) => (setting.apply)(self, value),
            None => {
                let names: Vec<_> = DEFINITIONS.iter().map(|setting| setting.name).collect();
                Err(format!("no such setting; there are {}", names.join(", ")))
            }
        };
        outcome.map_err(|problem| SettingError {
            name: name.to_owned(),
            problem,
        })
    }

    fn switch_passes(&mut self, list: &str, on: bool) -> Result<(), String> {
        for pass in Pass::parse_list(list)? {
            self.enabled[pass as usize] = on;
            self.pairs_early_everywhere |= on && pass == Pass::PairEarly;
        }
        Ok(())
    }
}

fn switch(value: &str) -> Result<bool, String> {
    match value {
        "" | "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(format!("'{value}' is neither true nor false")),
    }
}

fn number(value: &str, range: RangeInclusive<u32>) -> Result<u32, String> {
    let parsed = value.parse().ok().filter(|n| range.contains(n));
    parsed.ok_or_else(|| {
        let (low, high) = range.into_inner();
        format!("'{value}' is not a whole number from {low} to {high}")
    })
}

#[derive(Debug, PartialEq, Eq)]
pub struct SettingError {
    pub name: String,
    pub problem: String,
}

impl fmt::Display for SettingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "-{PREFIX}{}: {}", self.name, self.problem)
    }
}

impl std::error::Error for SettingError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_word_on_a_pass_wins() {
        let mut settings = Settings::default();
        assert!(!settings.is_enabled(Pass::Dilute));
        settings.set("disable", "pair-late, slot-order").unwrap();
        settings.set("enable", "dilute,pair-late").unwrap();
        let enabled = Pass::ALL.map(|pass| settings.is_enabled(pass));
        assert_eq!(enabled, [true, false, true, true, true, true, true]);
    }

    #[test]
    fn a_bad_value_names_the_setting_and_changes_nothing() {
        let mut settings = Settings::default();
        let error = settings.set("disable", "pair-late,pairs").unwrap_err();
        assert!(error.to_string().starts_with("-dovetail-disable: 'pairs'"));
        assert!(settings.set("limit", "-1").is_err());
        assert!(settings.set("strict", "maybe").is_err());
        assert!(settings.set("strickt", "").is_err());
        assert_eq!(settings, Settings::default());
    }
}
