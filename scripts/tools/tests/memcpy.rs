//! Holds memcpy padding and its cost model against what LLVM really emits.

use serde_json::Value;
use std::process::Command;

fn bench(section: &str) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut bench = Command::new(env!("CARGO_BIN_EXE_bench"));
    let output = bench
        .args([section, "--json"])
        .arg(file.path())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let mut results: Value = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
    results[section.replace('-', "_")].take()
}

#[test]
fn no_string_initialiser_grows_and_most_shrink() {
    let builds = bench("memcpy");
    assert_eq!(builds.as_array().unwrap().len(), 15);
    for build in builds.as_array().unwrap() {
        let name = format!("{} {}", build["target"], build["level"]);
        let least = if build["target"] == "thumbv7m" && build["level"] != "-Oz" {
            38
        } else {
            1
        };
        for measure in ["code", "with_data"] {
            let mut shrunk = 0;
            for (length, sizes) in build["lengths"].as_object().unwrap() {
                let [stock, dovetail] =
                    ["stock", "dovetail"].map(|side| sizes[measure][side].as_u64().unwrap());
                assert!(
                    dovetail <= stock,
                    "{name}: {measure} grows at {length} bytes"
                );
                shrunk += usize::from(dovetail < stock);
            }
            assert!(
                shrunk >= least,
                "{name}: {measure} shrinks at only {shrunk} lengths"
            );
        }
    }
}

#[test]
fn the_cost_model_agrees_with_llc() {
    // The model follows LLVM 22. With 20 it misses more gains in position-independent Thumb code.
    let is_llvm_20 = std::env::var("DOVETAIL_LLVM").is_ok_and(|major| major == "20");
    let padded_for_each_miss = if is_llvm_20 { 3 } else { 4 };
    for (target, cases) in bench("memcpy-model").as_object().unwrap() {
        let (mut padded, mut missed, mut error) = (0, 0, 0);
        for case in cases.as_array().unwrap() {
            let number = |name: &str| case[name].as_i64().unwrap();
            match case["modelled_saving"].as_i64() {
                Some(saving) => {
                    assert!(
                        number("change") < 0 && number("code_change") <= 0,
                        "{target}: {case}"
                    );
                    padded += 1;
                    error += (saving + number("code_change")).abs();
                }
                None => missed += i64::from(number("change_if_always_padded") < 0),
            }
        }
        assert!(
            padded > padded_for_each_miss * missed,
            "{target}: {padded} padded, {missed} gains missed"
        );
        assert!(
            error < 2 * padded,
            "{target}: {error} bytes wrong over {padded} copies"
        );
    }
}
