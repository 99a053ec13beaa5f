//! A temporary folder, and programs that can write nowhere else. Neither outlasts an interrupt.

use anyhow::{Context, Result};
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    path_beneath_rules,
};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, thread};

/// What an interrupt has to clear away.
struct Litter {
    is_watched: bool,
    folders: Vec<PathBuf>,
    children: Vec<Pid>,
}

fn litter() -> MutexGuard<'static, Litter> {
    static LITTER: Mutex<Litter> = Mutex::new(Litter {
        is_watched: false,
        folders: Vec::new(),
        children: Vec::new(),
    });
    LITTER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn clear_away_on_interrupt(mut signals: Signals) {
    let Some(signal) = signals.forever().next() else {
        return;
    };
    // Never unlocked, so no other thread starts a program or reports the death of one.
    let litter = litter();
    for &child in &litter.children {
        _ = kill_process(child, Signal::TERM);
    }
    for folder in &litter.folders {
        // A program that is still dying may add a file meanwhile.
        for _ in 0..20 {
            if fs::remove_dir_all(folder).is_ok() {
                break;
            }
            thread::sleep(Duration::from_millis(50));
        }
    }
    _ = signal_hook::low_level::emulate_default_handler(signal);
}

pub struct Scratch {
    folder: PathBuf,
    also_writable: Vec<PathBuf>,
}

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let mut litter = litter();
        if !litter.is_watched {
            let signals = Signals::new([SIGINT, SIGTERM])?;
            thread::spawn(|| clear_away_on_interrupt(signals));
            litter.is_watched = true;
        }
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let folder = path::absolute(folder.keep())?;
        litter.folders.push(folder.clone());
        Ok(Scratch {
            folder,
            also_writable: vec!["/dev".into()],
        })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub fn allow_writing(&mut self, places: impl IntoIterator<Item = PathBuf>) {
        self.also_writable.extend(places);
    }

    /// Runs the command to its end. Only the streams that it pipes are collected.
    pub fn run(&self, command: &mut Command) -> Result<Output> {
        command.env("TMPDIR", &self.folder);
        command.env("CLANG_MODULE_CACHE_PATH", self.folder.join("modules"));
        // A compiler's name may be a link to ccache.
        command.env("CCACHE_DISABLE", "1");
        // Landlock binds the thread that asks for it, and all that this thread starts.
        let start = || -> Result<_> {
            self.forbid_writing_elsewhere()?;
            let mut litter = litter();
            let child = command.spawn()?;
            litter.children.push(Pid::from_child(&child));
            Ok(child)
        };
        let child = thread::scope(|scope| scope.spawn(start).join().expect("it does not panic"));
        let child =
            child.with_context(|| format!("cannot run '{}'", command.get_program().display()))?;
        let id = Pid::from_child(&child);
        let output = child.wait_with_output();
        litter().children.retain(|&other| other != id);
        Ok(output?)
    }

    /// Does nothing on a kernel without Landlock.
    fn forbid_writing_elsewhere(&self) -> Result<()> {
        let writing = AccessFs::from_write(ABI::V3);
        let places = self.also_writable.iter().chain([&self.folder]);
        Ruleset::default()
            // Before Linux 5.19, Landlock refuses every move between folders, which rustc needs.
            .set_compatibility(CompatLevel::SoftRequirement)
            .handle_access(AccessFs::Refer)?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(writing)?
            .create()?
            .add_rules(path_beneath_rules(places, writing))?
            .restrict_self()?;
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut litter = litter();
        litter.folders.retain(|folder| *folder != self.folder);
        _ = fs::remove_dir_all(&self.folder);
    }
}
