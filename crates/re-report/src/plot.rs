//! Line charts as SVG. The back end escapes all text.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const COLOURS: [u32; 20] = [
    0x1f6fc5, 0xe8710a, 0x1e9651, 0xd1303d, 0x8456c9, 0x8c564b, 0xdb5fb3, 0x555f6b, 0xa8a512, 0x12b0c4, 0x8fbcec,
    0xf7b777, 0x86d391, 0xf59699, 0xc3aae3, 0xc49c94, 0x0b2f6b, 0xb4bac2, 0x0c4f2c, 0x7a0f2b,
];
const INK: RGBColor = RGBColor(0x3c, 0x46, 0x54);
const GRID: RGBColor = RGBColor(0xe6, 0xe9, 0xee);
const LEGEND_LINE: u32 = 19;
const LONGEST_NAME: usize = 64;

pub(crate) struct Line {
    pub name: String,
    /// Lines of one system have the same number in every chart.
    pub colour: usize,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Precision against recall.
    Curve,
    /// The share of facts against the score, with the diagonal that it should follow.
    Calibration,
    /// Something with this name against the epoch.
    ByEpoch(&'static str),
}

impl Kind {
    fn axis_names(self) -> [&'static str; 2] {
        match self {
            Self::Curve => ["Recall", "Precision"],
            Self::Calibration => ["Score", "Share that are known facts"],
            Self::ByEpoch(name) => ["Epoch", name],
        }
    }

    fn ranges(self, lines: &[&Line]) -> [Range<f64>; 2] {
        if !matches!(self, Self::ByEpoch(_)) {
            return [0.0..1.0, 0.0..1.0];
        }
        let points = lines.iter().flat_map(|line| &line.points);
        let (last, low, high) = points
            .fold((2.0_f64, f64::MAX, f64::MIN), |(last, low, high), &(x, y)| (last.max(x), low.min(y), high.max(y)));
        // A line that hardly moves is drawn flat, and not blown up.
        let margin = ((high - low) * 0.06).max(high.abs().max(0.5) * 0.02);
        [1.0..last, (low - margin).max(low.min(0.0))..high + margin]
    }
}

/// A line's colour for CSS.
pub(crate) fn css_colour(colour: usize) -> String {
    format!("#{:06x}", COLOURS[colour % COLOURS.len()])
}

fn rgb(colour: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[colour % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// XML has no way to write most control characters.
fn legend_name(name: &str) -> String {
    let letters = name.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    letters.take(LONGEST_NAME).chain((name.chars().count() > LONGEST_NAME).then_some('…')).collect()
}

/// A chart of about this size, and below it a legend if there are several lines. Nothing, if there is no point.
pub(crate) fn chart(kind: Kind, lines: &[Line], [width, height]: [u32; 2]) -> Option<String> {
    let (has_legend, lines) = (lines.len() > 1, Vec::from_iter(lines.iter().filter(|line| !line.points.is_empty())));
    if lines.is_empty() {
        return None;
    }
    let names: Vec<String> = lines.iter().filter(|_| has_legend).map(|line| legend_name(&line.name)).collect();
    let column_width = 50 + 7 * names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as u32;
    let rows = (names.len() as u32).div_ceil(((width - 60) / column_width).max(1));
    let mut svg = String::new();
    let mut draw = || {
        let page = SVGBackend::with_string(&mut svg, (width, height + rows * LEGEND_LINE)).into_drawing_area();
        page.fill(&WHITE)?;
        let (top, legend) = page.split_vertically(height);
        let ([x_range, y_range], [x_name, y_name]) = (kind.ranges(&lines), kind.axis_names());
        let x_labels = if matches!(kind, Kind::ByEpoch(_)) { (x_range.end as usize).min(8) } else { 11 };
        let mut chart = ChartBuilder::on(&top)
            .margin(10)
            .margin_right(16)
            .x_label_area_size(42)
            .y_label_area_size(56)
            .build_cartesian_2d(x_range, y_range)?;
        let font = ("sans-serif", 15).into_font().color(&INK);
        let short = |value: &f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(INK.mix(0.4))
            .x_labels(x_labels)
            .x_label_formatter(&short)
            .y_label_formatter(&short)
            .label_style(font.clone())
            .x_desc(x_name)
            .y_desc(y_name)
            .draw()?;
        if kind == Kind::Calibration {
            chart.draw_series(LineSeries::new([(0.0, 0.0), (1.0, 1.0)], INK.mix(0.35)))?;
        }
        for line in &lines {
            let (colour, points) = (rgb(line.colour), line.points.iter().copied());
            chart.draw_series(LineSeries::new(points.clone(), colour.stroke_width(2)))?;
            if kind != Kind::Curve && line.points.len() <= 40 {
                chart.draw_series(points.map(|point| Circle::new(point, 3, colour.filled())))?;
            }
        }
        for ((name, line), at) in names.iter().zip(&lines).zip(0..) {
            let (x, y) = ((66 + at / rows * column_width) as i32, (at % rows * LEGEND_LINE + 8) as i32);
            legend.draw(&PathElement::new([(x, y), (x + 20, y)], rgb(line.colour).stroke_width(3)))?;
            legend.draw_text(name, &font.pos(Pos::new(HPos::Left, VPos::Center)), (x + 27, y))?;
        }
        page.present()
    };
    draw().expect("drawing into a string cannot fail");
    Some(svg)
}
