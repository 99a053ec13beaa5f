fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Build scripts take this as leave to use nightly features.
    assert!(std::env::var_os("RUSTC_BOOTSTRAP").is_none());
}
