//! From the settings and the tuning CPU to a rule.

use super::{Core, Rule};
use crate::PREFIX;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Window {
    /// Regions start at multiples of their size, as the hardware's do.
    #[default]
    Aligned,
    /// Any run of that many instructions is a region.
    Sliding,
}

impl Window {
    pub fn parse(name: &str) -> Result<Window, String> {
        match name {
            "aligned" => Ok(Window::Aligned),
            "sliding" => Ok(Window::Sliding),
            _ => Err(format!("'{name}' is neither aligned nor sliding")),
        }
    }
}

/// The `-dovetail-dilute-…` settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub granularity: Option<u32>,
    pub max_branches: Option<u32>,
    pub window: Window,
}

/// Why there is no rule, in words for the user.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    NoRule(String),
    Nonsense(String),
}

impl Options {
    pub const GRANULARITIES: RangeInclusive<u32> = 2..=64;
    pub const MAX_BRANCHES: RangeInclusive<u32> = 1..=63;

    pub fn rule(&self, cpu: &str) -> Result<Rule, Refusal> {
        let rule = match (self.granularity, self.max_branches, Rule::for_cpu(cpu)) {
            (Some(granularity), Some(max_branches), _) => Rule::new(granularity, max_branches),
            (granularity, max_branches, Some(own)) => Rule {
                granularity: granularity.unwrap_or(own.granularity),
                max_branches: max_branches.unwrap_or(own.max_branches),
                ..own
            },
            (_, _, None) => return Err(Refusal::NoRule(no_rule(cpu))),
        };
        let (granularity, max_branches) = (rule.granularity, rule.max_branches);
        if self.window == Window::Aligned && !granularity.is_power_of_two() {
            let (low, high) = Options::GRANULARITIES.into_inner();
            return Err(Refusal::Nonsense(format!(
                "-{PREFIX}dilute-granularity: {granularity} is not a power of two from {low} to \
                 {high}; other sizes need -{PREFIX}dilute-window=sliding"
            )));
        }
        if max_branches >= granularity {
            return Err(Refusal::Nonsense(format!(
                "-{PREFIX}dilute-max-branches: {max_branches} is not from 1 to {}, the range for \
                 -{PREFIX}dilute-granularity={granularity}",
                granularity - 1
            )));
        }
        Ok(rule)
    }
}

fn no_rule(cpu: &str) -> String {
    let reason = match Core::named(cpu) {
        Some(_) => format!("the guide for '{cpu}' advises against it"),
        None if cpu.is_empty() => "no CPU is named".to_owned(),
        None => format!("there is no rule for the CPU '{cpu}'"),
    };
    format!(
        "{PREFIX}dilute does nothing: {reason}. To try it anyway, give both \
         -{PREFIX}dilute-granularity=8 and -{PREFIX}dilute-max-branches=4, or other values"
    )
}
