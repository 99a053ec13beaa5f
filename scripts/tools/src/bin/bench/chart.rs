//! Draws the size results of a JSON file as an SVG bar chart.

use crate::size::Sizes;
use anyhow::{Context, Result};
use dovetail_tools::report;
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};

const WIDTH: f64 = 640.0;
const ROW_HEIGHT: f64 = 28.0;
const BARS_LEFT: f64 = 100.0;
const BARS_WIDTH: f64 = 460.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// What `scripts/bench --json` wrote; each file becomes a group of bars
    #[arg(required = true)]
    results: Vec<PathBuf>,
    /// The SVG file to write
    chart: PathBuf,
}

#[derive(Deserialize)]
struct Results {
    level: String,
    mcpu: Option<String>,
    #[serde(default)]
    firmware: bool,
    size: SizeSection,
}

#[derive(Deserialize)]
struct SizeSection {
    programs: Vec<Sizes>,
}

/// A title, and the ratio of each program. The last bar is the summary.
struct Group {
    title: String,
    bars: Vec<(String, f64)>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let groups = arguments.results.iter().map(|path| {
        read(path).with_context(|| format!("cannot read size results from {}", path.display()))
    });
    report::write(
        &arguments.chart,
        &draw(&groups.collect::<Result<Vec<_>>>()?),
    )
}

fn read(path: &Path) -> Result<Group> {
    let results: Results = serde_json::from_slice(&fs::read(path)?)?;
    let programs = results.size.programs.into_iter();
    let mut bars: Vec<_> = programs
        .map(|one| (one.name, one.text_bytes.ratio()))
        .collect();
    bars.push((
        "geomean".into(),
        report::geomean(bars.iter().map(|(_, ratio)| *ratio)),
    ));
    let cpu = match results.mcpu {
        Some(cpu) => format!("-mcpu={cpu}"),
        None if results.firmware => "on Cortex-M4".into(),
        None => "on AArch64".into(),
    };
    let title = format!("Code saved against stock clang -O{} {cpu}", results.level);
    Ok(Group { title, bars })
}

/// A saving goes right from the axis, and growth goes left. All groups have one scale.
fn draw(groups: &[Group]) -> String {
    let bars = groups.iter().flat_map(|group| &group.bars);
    let savings = bars.map(|(_, ratio)| 1.0 - ratio);
    let (least, most) = (
        savings.clone().fold(0.0, f64::min),
        savings.fold(1e-6, f64::max),
    );
    let x = |saving: f64| BARS_LEFT + BARS_WIDTH * (saving - least) / (most - least);
    let (axis, mut y, mut body) = (x(0.0), 0.0, String::new());
    for Group { title, bars } in groups {
        body += &format!(
            "<text x=\"12\" y=\"{}\" font-weight=\"bold\">{title}</text>\n",
            y + 24.0
        );
        y += 1.5 * ROW_HEIGHT;
        let top = y - 6.0;
        for (row, (name, ratio)) in bars.iter().enumerate() {
            let saving = 1.0 - ratio;
            let (left, right) = (x(saving).min(axis), x(saving).max(axis));
            let colour = if row + 1 == bars.len() {
                "#1f3f66"
            } else {
                "#5b8fc7"
            };
            let (baseline, width, label) = (y + 15.0, right - left, right + 6.0);
            body += &format!(
                r#"<text x="12" y="{baseline}">{name}</text>
<rect x="{left:.1}" y="{y}" width="{width:.1}" height="20" fill="{colour}"/>
<text x="{label:.1}" y="{baseline}">{:.2}%</text>
"#,
                saving * 100.0
            );
            y += ROW_HEIGHT;
        }
        body += &format!("<path d=\"M{axis:.1} {top}V{y}\" stroke=\"#222\"/>\n");
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{}" font-family="sans-serif" font-size="14" fill="#222">
<title>Code saved against stock clang</title>
<rect width="100%" height="100%" fill="#fff"/>
{body}</svg>
"##,
        y + 8.0
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_and_saving_lie_on_opposite_sides_to_one_scale() {
        let group = |name: &str, ratio| Group {
            title: "sizes".into(),
            bars: vec![(name.into(), ratio)],
        };
        let svg = draw(&[group("smaller", 0.97), group("larger", 1.01)]);
        assert!(
            svg.contains(r#"<rect x="215.0" y="42" width="345.0""#),
            "{svg}"
        );
        assert!(
            svg.contains(r#"<rect x="100.0" y="112" width="115.0""#),
            "{svg}"
        );
        assert!(svg.contains(">3.00%<") && svg.contains(">-1.00%<"));
    }
}
