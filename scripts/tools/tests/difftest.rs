//! Short seeded campaigns. They need the plugin, which `scripts/test` builds first.

use serde_json::Value;
use std::fs;
use std::process::Command;

struct Campaign {
    succeeded: bool,
    printed: String,
    results: Value,
    folder: tempfile::TempDir,
}

impl Campaign {
    fn run(arguments: &str) -> Campaign {
        let folder = tempfile::tempdir().unwrap();
        let mut difftest = Command::new(env!("CARGO_BIN_EXE_difftest"));
        difftest.args(["--output", "kept", "--json", "results.json"]);
        let output = difftest
            .args(arguments.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let results = fs::read(folder.path().join("results.json")).expect(&printed);
        Campaign {
            succeeded: output.status.success(),
            printed,
            results: serde_json::from_slice(&results).unwrap(),
            folder,
        }
    }

    fn count(&self, name: &str) -> u64 {
        self.results[name].as_u64().unwrap()
    }

    fn passes(arguments: &str) -> Campaign {
        let campaign = Campaign::run(arguments);
        assert!(campaign.succeeded, "{}", campaign.printed);
        campaign
    }
}

#[test]
fn generated_programs_agree_with_stock() {
    let campaign = Campaign::passes("--count 80");
    assert!(
        campaign.count("changed_and_passed") >= 40,
        "{}",
        campaign.printed
    );
    for kind in [
        "load-pair",
        "store-pair",
        "renaming",
        "new-base",
        "writeback",
        "across-blocks",
        "speculation",
        "wider-copy",
        "wider-store",
        "constant-store",
        "related-constant",
        "move-fold",
        "unused-local",
        "unread-store",
        "move",
        "in-place",
        "hoisted",
    ] {
        let passes = campaign.results["rewrites"].as_object().unwrap();
        assert!(
            passes.values().any(|kinds| kinds[kind].is_u64()),
            "no {kind}"
        );
    }
    assert_eq!(campaign.count("stock_fails"), 0, "{}", campaign.printed);
}

/// CI runs this on every LLVM.
#[test]
fn a_short_campaign_agrees_with_stock_on_both_targets() {
    let run = |target| {
        let campaign = Campaign::passes(&format!("--seed 1000 --count 16 --target {target}"));
        assert_eq!(campaign.count("stock_fails"), 0, "{}", campaign.printed);
        campaign.count("changed_and_run")
    };
    assert!(run("aarch64") >= 4);
    assert!(run("thumb") >= 4);
}

#[test]
fn thumb_programs_agree_with_stock() {
    let campaign = Campaign::passes("--count 60 --target thumb");
    assert_eq!(campaign.count("stock_fails"), 0, "{}", campaign.printed);
    for pass in ["rename", "dedupe"] {
        let changed = campaign.results["changed_and_run_by_pass"][pass].as_u64();
        assert!(changed >= Some(15), "{}", campaign.printed);
    }
}

#[test]
fn generated_programs_are_free_of_undefined_behaviour() {
    for target in ["aarch64", "thumb"] {
        let campaign = Campaign::passes(&format!("-n 12 --check-generator --target {target}"));
        assert_eq!(campaign.count("changed_and_run"), 12);
    }
}

#[test]
fn every_foreign_target_compiles() {
    let campaign = Campaign::passes("--count 9 --compile-only");
    assert_eq!(campaign.count("stock_fails"), 0, "{}", campaign.printed);
    assert!(campaign.count("changed_and_passed") > 0);
    let stress = Campaign::passes("--count 9 --generator llvm-stress");
    assert!(stress.count("changed_and_passed") > 0);
}

#[test]
fn windows_apple_and_other_foreign_code_runs() {
    let campaign = Campaign::passes("--count 18 --target foreign");
    assert_eq!(campaign.count("stock_fails"), 0, "{}", campaign.printed);
    assert!(
        campaign.count("changed_and_run") >= 7,
        "{}",
        campaign.printed
    );
}

#[test]
fn programs_agree_where_tags_alignment_and_the_fpu_are_checked() {
    for machine in ["tags", "alignment", "FPU"] {
        let campaign = Campaign::passes(&format!("--count 6 --only {machine}"));
        assert!(
            campaign.count("changed_and_run") > 0,
            "{}",
            campaign.printed
        );
    }
}

#[test]
fn csmith_programs_agree_with_stock() {
    let campaign = Campaign::passes("--seed 8 --count 4 --generator csmith");
    assert!(
        campaign.count("changed_and_run") > 0,
        "{}",
        campaign.printed
    );
}

#[test]
fn padded_copies_agree_with_stock() {
    let campaign = Campaign::passes("--count 27 --generator memcpy");
    assert_eq!(campaign.count("stock_fails"), 0, "{}", campaign.printed);
    assert!(
        campaign.count("changed_and_passed") >= 20,
        "{}",
        campaign.printed
    );
}

#[test]
fn a_planted_miscompile_is_caught_and_can_be_reproduced() {
    let campaign = Campaign::run("--count 8 --corrupt");
    assert!(
        !campaign.succeeded && campaign.count("failed") >= 4,
        "{}",
        campaign.printed
    );

    let seed = &campaign.results["failed_seeds"][0];
    let kept = campaign.folder.path().join(format!("kept/dovetail-{seed}"));
    assert!(kept.join("program.c").exists() && kept.join("commands.sh").exists());
    let again = format!("--seed {seed} --count 1 --corrupt");
    assert!(
        campaign
            .printed
            .contains(&format!("scripts/difftest {again}"))
    );
    assert_eq!(Campaign::run(&again).count("failed"), 1);
}

#[test]
fn a_planted_miscompile_is_caught_on_thumb() {
    let campaign = Campaign::run("--count 8 --corrupt --target thumb");
    assert!(campaign.count("failed") >= 4, "{}", campaign.printed);
}
