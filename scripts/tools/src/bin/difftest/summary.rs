//! What a campaign found.

use crate::trial::Verdict;
use dovetail_tools::report;
use dovetail_tools::rewrites::Rewrites;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Default, Serialize)]
pub struct Counts {
    pub programs: u64,
    pub unchanged: u64,
    pub changed_and_passed: u64,
    pub stock_fails: u64,
    pub failed: u64,
}

impl Counts {
    fn add(&mut self, verdict: &Verdict) {
        self.programs += 1;
        *match verdict {
            Verdict::Unchanged => &mut self.unchanged,
            Verdict::Passed => &mut self.changed_and_passed,
            Verdict::StockFails(_) => &mut self.stock_fails,
            Verdict::Failed(_) => &mut self.failed,
        } += 1;
    }

    fn row(&self, name: &str) -> Vec<String> {
        let counts = [
            self.programs,
            self.unchanged,
            self.changed_and_passed,
            self.stock_fails,
            self.failed,
        ];
        [vec![name.to_owned()], counts.map(|n| n.to_string()).into()].concat()
    }
}

#[derive(Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub total: Counts,
    /// Those of `changed_and_passed` that were not only compiled.
    changed_and_run: u64,
    /// How many of these each pass changed.
    changed_and_run_by_pass: BTreeMap<String, u64>,
    failed_seeds: Vec<u64>,
    stock_failure_seeds: Vec<u64>,
    by_configuration: BTreeMap<String, Counts>,
    rewrites: Rewrites,
}

pub struct Outcome {
    pub seed: u64,
    pub verdict: Verdict,
    pub traits: Vec<String>,
    pub can_run: bool,
    pub rewrites: Rewrites,
}

impl Summary {
    pub fn add(&mut self, outcome: Outcome) {
        self.total.add(&outcome.verdict);
        for name in outcome.traits {
            self.by_configuration
                .entry(name)
                .or_default()
                .add(&outcome.verdict);
        }
        match outcome.verdict {
            Verdict::Failed(_) => self.failed_seeds.push(outcome.seed),
            Verdict::StockFails(_) => self.stock_failure_seeds.push(outcome.seed),
            // Only rewrites that were put to the test count.
            Verdict::Passed => {
                self.rewrites.add(&outcome.rewrites);
                if outcome.can_run {
                    self.count_run(&outcome.rewrites);
                }
            }
            Verdict::Unchanged => {}
        }
    }

    fn count_run(&mut self, rewrites: &Rewrites) {
        self.changed_and_run += 1;
        for pass in rewrites.0.keys() {
            *self
                .changed_and_run_by_pass
                .entry(pass.clone())
                .or_default() += 1;
        }
    }

    pub fn print(&self) {
        let header = [
            "built with",
            "programs",
            "unchanged",
            "changed, passed",
            "stock fails",
            "failed",
        ];
        let rows = self
            .by_configuration
            .iter()
            .map(|(name, counts)| counts.row(name));
        report::table("Programs", &header, rows.chain([self.total.row("all")]));
        self.rewrites.print();
        let by_pass = self.changed_and_run_by_pass.iter();
        let rows = by_pass.map(|(pass, count)| vec![pass.clone(), count.to_string()]);
        let all = vec!["any".to_owned(), self.changed_and_run.to_string()];
        let title = "Programs that were changed, run, and agreed with stock";
        report::table(title, &["changed by", "programs"], rows.chain([all]));
        for (label, seeds) in [
            ("Stock fails on", &self.stock_failure_seeds),
            ("FAILED", &self.failed_seeds),
        ] {
            if !seeds.is_empty() {
                println!("{label} seeds {seeds:?}");
            }
        }
        let Counts {
            programs,
            changed_and_passed: passed,
            failed,
            ..
        } = self.total;
        let share = 100.0 * passed as f64 / programs as f64;
        println!("{programs} programs: {passed} ({share:.1}%) changed and passed, {failed} failed");
    }
}
