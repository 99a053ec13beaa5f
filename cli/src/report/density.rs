//! Chooses the rule by which dense regions are counted.

use dovetail_core::dilute::{CORES, Counted, Options, Rule, Window};
use serde::Serialize;

/// Counted by this core's rule, when no other applies.
const USUAL_CPU: &str = "cortex-a72";

#[derive(Clone, Serialize)]
#[serde(into = "Description")]
pub struct Density {
    /// `None` if the rule comes from the settings.
    pub cpu: Option<String>,
    pub rule: Rule,
}

impl Default for Density {
    fn default() -> Density {
        Density::of_cpu(USUAL_CPU).expect("it has a rule")
    }
}

impl Density {
    pub fn of_cpu(cpu: &str) -> Result<Density, String> {
        let Some(rule) = Rule::for_cpu(cpu) else {
            let ruled = CORES.iter().filter(|core| core.rule.is_some());
            let names: Vec<_> = ruled.map(|core| core.cpu).collect();
            return Err(format!("the cores with a rule are {}", names.join(", ")));
        };
        let cpu = Some(cpu.to_owned());
        Ok(Density { cpu, rule })
    }

    /// The rule that the dilution pass follows in such a compilation, if there is one.
    pub fn of_compilation(tuning: Option<&str>, settings: &Options) -> Density {
        let cpu = tuning.unwrap_or("generic");
        // Only aligned regions are counted, whichever window the pass uses.
        let aligned = Options {
            window: Window::Aligned,
            ..*settings
        };
        match aligned.rule(cpu) {
            Ok(rule) => Density {
                cpu: (Rule::for_cpu(cpu) == Some(rule)).then(|| cpu.to_owned()),
                rule,
            },
            Err(_) => Density::default(),
        }
    }
}

#[derive(Serialize)]
struct Description {
    cpu: Option<String>,
    region_bytes: u64,
    max_branches: u32,
    conditional_only: bool,
}

impl From<Density> for Description {
    fn from(Density { cpu, rule }: Density) -> Description {
        Description {
            cpu,
            region_bytes: rule.region_bytes(),
            max_branches: rule.max_branches,
            conditional_only: rule.counted == Counted::Conditional,
        }
    }
}
