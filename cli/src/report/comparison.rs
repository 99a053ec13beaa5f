//! Matches the files and functions of two builds. These types are also the JSON format.

use super::binary::{Binary, Function, Isa};
use super::counts::{Counts, Figure};
use super::density::Density;
use super::disassembly::Place;
use super::inputs::{Build, Category, Unit};
use super::left_out::{LeftOut, Reason};
use super::{names, selection};
use anyhow::{Result, bail, ensure};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

/// Less than this many bytes between functions is the usual play of alignment.
const NOTABLE_GAP: i64 = 256;

#[derive(Serialize)]
pub struct Comparison {
    pub counted: Category,
    pub files: usize,
    pub density_rule: Option<Density>,
    pub old: Counts,
    pub new: Counts,
    /// The largest change first, whichever kind of file is counted.
    pub linked_files: Vec<LinkedFile>,
    pub left_out: LeftOut,
    pub total_functions: usize,
    pub changed_functions: usize,
    /// The largest change first.
    pub functions: Vec<ChangedFunction>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub isas: Vec<Isa>,
    /// How many outlined functions each build has, and their sum.
    #[serde(skip)]
    pub outlined: [(usize, Counts); 2],
}

#[derive(Serialize)]
pub struct LinkedFile {
    pub file: String,
    pub old: Counts,
    pub new: Counts,
}

#[derive(Serialize)]
pub struct ChangedFunction {
    pub name: String,
    pub symbol: String,
    pub file: String,
    /// `None` if that build lacks the function.
    pub old: Option<Counts>,
    pub new: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assembly: Option<Assembly>,
    #[serde(skip)]
    pub places: [Option<Place>; 2],
}

#[derive(Serialize)]
pub struct Assembly {
    pub old: Vec<String>,
    pub new: Vec<String>,
}

impl Comparison {
    pub fn of_paths(
        [old, new]: [&Path; 2],
        density: Density,
        category: Option<Category>,
    ) -> Result<Comparison> {
        let read = |path: &Path| {
            let build = Build::read(path, density.rule)?;
            let path = path.display();
            match (build.units.len(), build.ir_files) {
                (0, 0) => bail!("{path} holds no machine code"),
                (0, _) => bail!("{path} holds only IR for LTO: compare the linked programs"),
                _ => Ok(build),
            }
        };
        let mut builds = [read(old)?, read(new)?];
        let nothing_alike = || {
            let (old, new) = (old.display(), new.display());
            format!("{old} and {new} have no file of the same name and kind")
        };
        let Some(counted) = selection::category_to_count(&builds, category) else {
            bail!(nothing_alike());
        };
        let mut comparison = Comparison {
            counted,
            files: 0,
            density_rule: Some(density),
            old: Counts::default(),
            new: Counts::default(),
            linked_files: linked_files(&builds),
            left_out: LeftOut::default(),
            total_functions: 0,
            changed_functions: 0,
            functions: Vec::new(),
            notes: builds.iter().flat_map(|b| b.unreadable.clone()).collect(),
            isas: Vec::new(),
            outlined: Default::default(),
        };
        if counted != Category::LinkedFiles && builds.iter().any(Build::uses_lto) {
            let note = "LTO makes the final code at the link: compare the linked programs";
            comparison.notes.push(note.to_owned());
        }
        builds.iter_mut().for_each(|build| build.keep_only(counted));
        let (mut unmatched, mut groups) = (Vec::new(), Default::default());
        let units = builds.each_ref().map(|build| build.units.iter());
        for (name, sides) in match_up(units, |unit| &unit.name) {
            match sides {
                [Some(old), Some(new)] => comparison.add([old, new], &mut groups)?,
                _ => unmatched.push(name),
            }
        }
        ensure!(comparison.files > 0, nothing_alike());
        comparison.finish(&unmatched);
        let [_, new] = builds;
        comparison.left_out.absorb(new.left_out);
        Ok(comparison)
    }

    /// `groups` holds the COMDAT groups that have been counted in each build.
    fn add<'a>(&mut self, units: [&'a Unit; 2], groups: &mut [HashSet<&'a str>; 2]) -> Result<()> {
        let [old, new] = units;
        ensure!(
            old.binary.isa == new.binary.isa,
            "{} and {} are for different processors",
            old.location.path.display(),
            new.location.path.display()
        );
        if !self.isas.contains(&new.binary.isa) {
            self.isas.push(new.binary.isa);
        }
        self.files += 1;
        for group in groups_of(&new.binary).filter(|group| groups[1].contains(group)) {
            self.left_out.add(Reason::SharedFunctions, group);
        }
        let [old_share, new_share] =
            [0, 1].map(|side| share(&units[side].binary, &mut groups[side]));
        self.old = self.old + old_share.0;
        self.new = self.new + new_share.0;
        let functions = [old_share.1.into_iter(), new_share.1.into_iter()];
        for (symbol, sides) in match_up(functions, |function| names::lasting(&function.symbol)) {
            self.total_functions += 1;
            let [before, after] = sides.map(|side| side.map(|function| function.counts));
            for ((number, sum), counts) in self.outlined.iter_mut().zip([before, after]) {
                if let Some(counts) = counts.filter(|_| names::is_outlined(symbol)) {
                    (*number, *sum) = (*number + 1, *sum + counts);
                }
            }
            if before != after {
                self.functions.push(ChangedFunction {
                    name: names::demangled(symbol),
                    symbol: symbol.to_owned(),
                    file: new.name.clone(),
                    old: before,
                    new: after,
                    assembly: None,
                    places: [0, 1].map(|side| Some(Place::new(units[side], sides[side]?))),
                });
            }
        }
        Ok(())
    }

    /// A linker may add a whole page for one stub, and so hide or feign a gain.
    fn change_between_functions(&self) -> Option<String> {
        let growth = |old: Counts, new: Counts| new.bytes() as i64 - old.bytes() as i64;
        let of_function =
            |f: &ChangedFunction| growth(f.old.unwrap_or_default(), f.new.unwrap_or_default());
        let within: i64 = self.functions.iter().map(of_function).sum();
        let between = growth(self.old, self.new) - within;
        let matters = between.abs() >= NOTABLE_GAP && 2 * between.abs() > within.abs();
        (matters && !self.functions.is_empty()).then(|| {
            format!(
                "the functions changed by {within:+} bytes. The other {between:+} are padding, \
                 code without a symbol, or the linker's stubs, as for Cortex-A53 erratum 843419"
            )
        })
    }

    fn finish(&mut self, unmatched: &[&str]) {
        self.changed_functions = self.functions.len();
        self.functions.sort_by_key(ChangedFunction::rank);
        if !self.isas.contains(&Isa::AArch64) {
            self.density_rule = None;
        }
        self.notes.extend(self.change_between_functions());
        if let [first, ..] = unmatched {
            let count = unmatched.len();
            let note = format!("left out, as only one build has them: {count}, such as {first}");
            self.notes.push(note);
        }
        for isa in &self.isas {
            if let Isa::Other(architecture) = isa {
                self.notes.push(format!(
                    "Dovetail leaves {architecture:?} code alone; it is for AArch64 \
                     (--target=aarch64-linux-gnu), Thumb-2 (--target=thumbv7em-none-eabi), other \
                     32-bit Arm and Alpha"
                ));
            }
        }
    }
}

impl ChangedFunction {
    pub fn rank(&self) -> impl Ord + use<> {
        rank(self.old.unwrap_or_default(), self.new.unwrap_or_default())
    }
}

/// Sorts the largest change first.
fn rank(old: Counts, new: Counts) -> impl Ord {
    Reverse(Figure::ALL.map(|figure| old[figure].unwrap_or(0).abs_diff(new[figure].unwrap_or(0))))
}

fn groups_of(binary: &Binary) -> impl Iterator<Item = &str> {
    let groups = binary.parts.iter().filter_map(|part| part.group.as_deref());
    groups.collect::<BTreeSet<_>>().into_iter()
}

/// What a link would take from this file, after those that brought the `earlier` groups.
fn share<'a>(binary: &'a Binary, earlier: &mut HashSet<&'a str>) -> (Counts, Vec<&'a Function>) {
    let (mut counts, mut functions) = (binary.sizes, Vec::new());
    for part in &binary.parts {
        if part.group.as_deref().is_none_or(|g| !earlier.contains(g)) {
            counts = counts + part.counts;
            functions.extend(&part.functions);
        }
    }
    earlier.extend(groups_of(binary));
    (counts, functions)
}

fn linked_files(builds: &[Build; 2]) -> Vec<LinkedFile> {
    let units = builds.each_ref().map(|b| b.of_kind(Category::LinkedFiles));
    let compare = |(name, [old, new]): (&str, [Option<&Unit>; 2])| {
        Some(LinkedFile {
            file: name.to_owned(),
            old: old?.binary.counts(),
            new: new?.binary.counts(),
        })
    };
    let matched = match_up(units, |unit| &unit.name);
    let mut files: Vec<_> = matched.into_iter().filter_map(compare).collect();
    files.sort_by_key(|file| rank(file.old, file.new));
    files
}

/// Pairs items by name. Those that share a name, as static functions may, pair in their order.
fn match_up<'a, T>(
    sides: [impl Iterator<Item = &'a T>; 2],
    name: impl Fn(&'a T) -> &'a str,
) -> Vec<(&'a str, [Option<&'a T>; 2])> {
    let mut named = BTreeMap::<_, [Vec<_>; 2]>::new();
    for (side, items) in sides.into_iter().enumerate() {
        items.for_each(|item| named.entry(name(item)).or_default()[side].push(item));
    }
    let mut pairs = Vec::new();
    for (name, [old, new]) in named {
        let nth = |index| (name, [old.get(index).copied(), new.get(index).copied()]);
        pairs.extend((0..old.len().max(new.len())).map(nth));
    }
    pairs
}
