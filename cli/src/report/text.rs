//! A comparison for people to read.

use super::comparison::{ChangedFunction, Comparison};
use super::counts::{Counts, Figure};
use super::density::Density;
use super::inputs::Category;
use super::{names, side_by_side};
use crate::terminal::{self, counted, printable};
use comfy_table::{CellAlignment, Table, presets};
use dovetail_core::dilute::Counted;
use std::ops::Range;

const BY_FUNCTION: [Figure; 5] = [
    Figure::Bytes,
    Figure::Instructions,
    Figure::Pairs,
    Figure::DenseRegions,
    Figure::WideInstructions,
];
const BY_FILE: [Figure; 3] = [Figure::Bytes, Figure::LoadedBytes, Figure::FileBytes];

/// A name gets this much room even if its line then wraps.
const SHORTEST_NAME: usize = 24;

/// Drops what would only distract: JSON keeps it.
pub fn simplify(comparison: &mut Comparison, shows_density: bool) {
    let [(old_count, old), (new_count, new)] = comparison.outlined;
    let functions = &mut comparison.functions;
    functions.retain(|function| !names::is_outlined(&function.symbol));
    let mut changed_outlined = comparison.changed_functions - functions.len();
    if old == new {
        changed_outlined = 0;
    }
    functions.push(ChangedFunction {
        name: format!(
            "{}* ({})",
            names::OUTLINED,
            change([old_count, new_count].map(Some))
        ),
        symbol: String::new(),
        file: String::new(),
        old: Some(old),
        new: Some(new),
        assembly: None,
        places: [None, None],
    });
    if !shows_density {
        comparison.density_rule = None;
        let by_function = functions.iter_mut().flat_map(|f| [&mut f.old, &mut f.new]);
        let all = by_function
            .flatten()
            .chain([&mut comparison.old, &mut comparison.new]);
        all.for_each(|counts| counts.forget(Figure::DenseRegions));
    }
    functions.retain(|function| function.old != function.new);
    functions.sort_by_key(ChangedFunction::rank);
    let named = functions.iter().filter(|f| !f.symbol.is_empty());
    comparison.changed_functions = named.count() + changed_outlined;
}

pub fn render(comparison: &Comparison, top: usize) -> String {
    let mut parts = vec![totals(comparison), scope(comparison)];
    if comparison.linked_files.len() > usize::from(comparison.counted == Category::LinkedFiles) {
        parts.extend(linked_files(comparison, top));
    }
    if !comparison.functions.is_empty() {
        parts.push(functions(comparison));
    }
    for function in &comparison.functions {
        if let Some(assembly) = &function.assembly {
            let rows = side_by_side::rows(&assembly.old, &assembly.new);
            let rows = rows.into_iter().map(|row| row.map(printable).to_vec());
            let name = title(function, comparison, usize::MAX);
            parts.push(format!("{name}:\n{}", table(rows.collect(), 0..0)));
        }
    }
    let notes = comparison.notes.iter();
    parts.extend(notes.map(|note| format!("note: {}", printable(note))));
    parts.join("\n\n") + "\n"
}

fn totals(comparison: &Comparison) -> String {
    let mut rows = vec![
        ["", "before", "after", "change", ""]
            .map(String::from)
            .to_vec(),
    ];
    for figure in Figure::ALL {
        let (Some(old), Some(new)) = (comparison.old[figure], comparison.new[figure]) else {
            continue;
        };
        let change = new as i64 - old as i64;
        let percent = 100.0 * change as f64 / old as f64;
        let [change, percent] = match (change, old) {
            (0, _) => ["=".to_owned(), String::new()],
            (_, 0) => [format!("{change:+}"), String::new()],
            _ => [format!("{change:+}"), format!("{percent:+.2}%")],
        };
        let (old, new) = (old.to_string(), new.to_string());
        rows.push(vec![figure.label().to_owned(), old, new, change, percent]);
    }
    table(rows, 1..5)
}

fn scope(comparison: &Comparison) -> String {
    let [one, many] = comparison.counted.nouns();
    let mut lines = vec![format!(
        "{} of {} changed, in {}.",
        comparison.changed_functions,
        counted(comparison.total_functions, "function", "functions"),
        counted(comparison.files, one, many)
    )];
    let left_out = comparison.left_out.describe();
    if let (Category::LinkedFiles, [only], [_, ..]) = (
        comparison.counted,
        &comparison.linked_files[..],
        &left_out[..],
    ) {
        lines.push(format!("Counted: {}.", printable(&only.file)));
    }
    lines.extend(left_out.iter().map(|what| format!("Left out: {what}.")));
    lines.extend(comparison.density_rule.as_ref().map(describe));
    lines.join("\n")
}

fn describe(Density { cpu, rule }: &Density) -> String {
    let noun = match rule.counted {
        Counted::Conditional => "conditional branch",
        Counted::All => "branch",
    };
    let core = cpu.as_ref().map(|cpu| format!(", as on {cpu}"));
    format!(
        "A dense region is {} aligned bytes with more than {}{}.",
        rule.region_bytes(),
        counted(rule.max_branches as usize, noun, &format!("{noun}es")),
        core.unwrap_or_default()
    )
}

fn linked_files(comparison: &Comparison, top: usize) -> Option<String> {
    let files = comparison.linked_files.iter().take(top);
    let rows: Vec<_> = files.map(|f| [Some(f.old), Some(f.new)]).collect();
    let name = |row: usize, room| names::tail(&printable(&comparison.linked_files[row].file), room);
    (top > 0).then(|| named_rows(&BY_FILE, &rows, "linked file", name))
}

fn functions(comparison: &Comparison) -> String {
    let functions = &comparison.functions;
    let mut figures = BY_FUNCTION.to_vec();
    figures.retain(|&figure| comparison.new[figure].is_some());
    let rows: Vec<_> = functions.iter().map(|f| [f.old, f.new]).collect();
    let name = |row: usize, room| title(&functions[row], comparison, room);
    named_rows(&figures, &rows, "changed most", name)
}

/// The names come last, and `name` fits that of a row into the room that the figures leave.
fn named_rows(
    figures: &[Figure],
    counts: &[[Option<Counts>; 2]],
    heading: &str,
    name: impl Fn(usize, usize) -> String,
) -> String {
    let labels = figures.iter().map(|figure| figure.label().to_owned());
    let mut rows = vec![Vec::from_iter(labels)];
    for sides in counts {
        let cell = |&figure: &Figure| change(sides.map(|counts| counts?[figure]));
        rows.push(figures.iter().map(cell).collect());
    }
    let column_width = |column: usize| rows.iter().map(|row| row[column].len() + GAP).max();
    let taken: usize = (0..figures.len()).filter_map(column_width).sum();
    let room = terminal::width().map_or(usize::MAX, |width| width.saturating_sub(taken));
    rows[0].push(heading.to_owned());
    for (number, row) in rows[1..].iter_mut().enumerate() {
        row.push(name(number, room.max(SHORTEST_NAME)));
    }
    table(rows, 0..figures.len())
}

fn change(sides: [Option<impl ToString>; 2]) -> String {
    let [old, new] = sides.map(|side| side.map_or("-".to_owned(), |figure| figure.to_string()));
    if old == new {
        old
    } else {
        format!("{old} -> {new}")
    }
}

fn title(function: &ChangedFunction, comparison: &Comparison, room: usize) -> String {
    let name = printable(&function.name);
    if comparison.files == 1 || function.file.is_empty() {
        return names::shortened(&name, room);
    }
    let room = room - " ()".len();
    let room_for_file = room.saturating_sub(name.chars().count()).max(room / 3);
    let file = names::tail(&printable(&function.file), room_for_file);
    let name = names::shortened(&name, room - file.chars().count());
    format!("{name} ({file})")
}

/// Between columns.
const GAP: usize = 2;

fn table(rows: Vec<Vec<String>>, right_aligned: Range<usize>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, GAP as u16));
        if right_aligned.contains(&column.index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
