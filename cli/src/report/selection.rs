//! A build folder holds the same code many times over. This chooses the files that hold it once.

use super::binary::Isa;
use super::inputs::{Build, Category, Unit};
use super::left_out::Reason;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

impl Build {
    pub fn leave_out_repeats(&mut self) {
        let is_served = |unit: &Unit| !matches!(unit.binary.isa, Isa::Other(_));
        if self.units.iter().any(is_served) {
            self.leave_out(Reason::OtherProcessors, |unit| !is_served(unit));
        }
        // Kbuild also links its own tools, the vDSO, and the kernel itself a few times over.
        if self.units.iter().any(|unit| unit.name == "vmlinux") {
            self.objects_mislead = true;
            self.leave_out(Reason::BuildInternals, |unit| {
                let ships = unit.name == "vmlinux" || unit.name.ends_with(".ko");
                unit.category == Category::LinkedFiles && !ships
            });
        }
        self.objects_mislead |= self.leave_out_libtool_twins();
        self.objects_mislead |= self.leave_out_partial_links();
        self.leave_out_copies();
    }

    /// Returns whether there were any.
    fn leave_out(&mut self, reason: Reason, mut chooses: impl FnMut(&Unit) -> bool) -> bool {
        let before = self.units.len();
        for unit in self.units.extract_if(.., |unit| chooses(unit)) {
            self.left_out.add(reason, &unit.name);
        }
        self.units.len() < before
    }

    /// libtool compiles each file twice: into `.libs` for the shared library, and beside that.
    fn leave_out_libtool_twins(&mut self) -> bool {
        let twin = |unit: &Unit| {
            let name = Path::new(&unit.name);
            let folder = name.parent().filter(|folder| folder.ends_with(".libs"))?;
            Some(folder.with_file_name(name.file_name()?))
        };
        let twins: HashSet<_> = self.of_kind(Category::Objects).filter_map(twin).collect();
        self.leave_out(Reason::Copies, |unit| twins.contains(Path::new(&unit.name)))
    }

    /// `ld -r` joins objects. It stays counted if most of what it joined is not here by itself.
    fn leave_out_partial_links(&mut self) -> bool {
        let is_joined = |unit: &Unit| unit.category == Category::Objects && unit.binary.sources > 1;
        let parts = self.of_kind(Category::Objects).filter(|u| !is_joined(u));
        let in_parts: HashSet<_> = parts.flat_map(outline).collect();
        let is_covered = |unit: &&Unit| {
            let covered = outline(unit).filter(|function| in_parts.contains(function));
            2 * covered.count() > outline(unit).count()
        };
        let joined = self.units.iter().filter(|unit| is_joined(unit));
        let names: HashSet<_> = joined.filter(is_covered).map(|u| u.name.clone()).collect();
        self.leave_out(Reason::PartialLinks, |unit| names.contains(&unit.name))
    }

    /// Of each set of copies, the one with most symbols stays, and then that with the shortest name.
    fn leave_out_copies(&mut self) {
        let mut order: Vec<_> = self.units.iter().enumerate().collect();
        order.sort_by_key(|(_, unit)| (Reverse(outline(unit).count()), unit.name.len()));
        let mut contents = HashSet::new();
        let mut programs = HashMap::<Vec<_>, Vec<&Unit>>::new();
        let mut is_copy = vec![false; order.len()];
        for (position, unit) in order {
            is_copy[position] = !contents.insert((unit.category, unit.binary.digest));
            if unit.category == Category::LinkedFiles && outline(unit).next().is_some() {
                let mut functions: Vec<_> = outline(unit).collect();
                functions.sort_unstable();
                let alike = programs.entry(functions).or_default();
                is_copy[position] |= alike.iter().any(|kept| is_named_after(unit, kept));
                alike.push(unit);
            }
        }
        let mut is_copy = is_copy.into_iter();
        self.leave_out(Reason::Copies, |_| is_copy.next() == Some(true));
    }

    pub fn keep_only(&mut self, category: Category) {
        for (other, reason) in [
            (Category::Objects, Reason::Objects),
            (Category::ArchiveMembers, Reason::ArchiveMembers),
            (Category::LinkedFiles, Reason::LinkedFiles),
        ] {
            self.leave_out(reason, |unit| unit.category == other && other != category);
        }
    }
}

/// The name and size of each function, which survive a link.
fn outline(unit: &Unit) -> impl Iterator<Item = (&str, u64)> {
    let functions = unit.binary.parts.iter().flat_map(|part| &part.functions);
    functions.map(|function| (&*function.symbol, function.counts.bytes()))
}

/// As an earlier pass of a link is: `zephyr_pre0.elf` after `zephyr.elf`, `lt-tool` after `tool`.
fn is_named_after(unit: &Unit, program: &Unit) -> bool {
    let (name, program) = (Path::new(&unit.name), Path::new(&program.name));
    let [file, stem] = [name.file_name(), program.file_stem()].map(Option::unwrap_or_default);
    name.parent() == program.parent() && file.to_string_lossy().contains(&*stem.to_string_lossy())
}

/// Objects hold each function once, however many programs it is linked into. But where a link makes
/// the code, or the objects hold several forms of it, only the linked files tell what ships.
pub fn category_to_count(builds: &[Build; 2], asked: Option<Category>) -> Option<Category> {
    use Category::*;
    let preference: &[_] = match asked {
        Some(category) => &[category],
        None if builds.iter().any(|b| b.uses_lto() || b.objects_mislead) => {
            &[LinkedFiles, Objects, ArchiveMembers]
        }
        None => &[Objects, LinkedFiles, ArchiveMembers],
    };
    let in_both = |&kind: &Category| builds.iter().all(|b| b.of_kind(kind).next().is_some());
    preference.iter().copied().find(in_both)
}
