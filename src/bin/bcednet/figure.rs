//! The paper's Figure 3 as SVG: each block's time and weights, in f32 and in bits, on logarithmic axes.

use std::fmt::Write;

use quick_xml::escape::escape;

const PANEL_WIDTH: f64 = 500.0;
const LEFT: f64 = 60.0;
const PLOT_WIDTH: f64 = 420.0;
const BASE: f64 = 320.0;
const PLOT_HEIGHT: f64 = 230.0;
const SERIES: [(&str, &str); 2] = [("f32", "#1f77b4"), ("XNOR", "#ff7f0e")];

/// One chart. For each block, it has a figure for f32 and one for XNOR.
pub struct Panel {
    pub title: &'static str,
    pub blocks: Vec<[f64; 2]>,
}

fn text(svg: &mut String, x: f64, y: f64, style: &str, words: &str) {
    let words = words.replace(char::is_control, " ");
    let _ = writeln!(svg, r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escape(words));
}

impl Panel {
    fn draw(&self, svg: &mut String, left: f64) {
        let powers =
            || self.blocks.iter().flatten().filter(|&&figure| figure > 0.0).map(|figure| figure.log10());
        let lowest = powers().reduce(f64::min).unwrap_or(0.0).ceil() - 1.0;
        let highest = powers().reduce(f64::max).unwrap_or(0.0).ceil();
        let height = |power: f64| (PLOT_HEIGHT * (power - lowest) / (highest - lowest)).max(0.0);
        text(svg, left + PLOT_WIDTH / 2.0, 52.0, r#"font-size="14""#, self.title);
        text(svg, left + PLOT_WIDTH / 2.0, BASE + 34.0, "", "block");
        for power in lowest as i32..=highest as i32 {
            let y = BASE - height(power.into());
            let _ = writeln!(svg, r##"<path d="M{left} {y:.1}h{PLOT_WIDTH}" stroke="#ccc"/>"##);
            let tick = format!("{:.*}", (-power).max(0) as usize, 10f64.powi(power));
            text(svg, left - 6.0, y + 4.0, r#"text-anchor="end""#, &tick);
        }
        let pitch = PLOT_WIDTH / self.blocks.len() as f64;
        let middle = |block: usize| left + (block as f64 + 0.5) * pitch;
        (0..self.blocks.len())
            .for_each(|block| text(svg, middle(block), BASE + 16.0, "", &block.to_string()));
        for (series, (name, colour)) in SERIES.into_iter().enumerate() {
            let (side, fill) = (series as f64, format!(r#"fill="{colour}""#));
            let total: f64 = self.blocks.iter().map(|figures| figures[series]).sum();
            text(
                svg,
                left + PLOT_WIDTH * (0.25 + side / 2.0),
                74.0,
                &fill,
                &format!("{name}: {total:.2} in all"),
            );
            for (block, figures) in self.blocks.iter().enumerate() {
                let (width, height) = (0.4 * pitch, height(figures[series].log10()));
                let (x, y) = (middle(block) + (side - 1.0) * width, BASE - height);
                let _ = writeln!(
                    svg,
                    r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {fill}/>"#
                );
            }
        }
    }
}

pub fn draw(title: &str, panels: [Panel; 2]) -> String {
    let mut svg = String::from(concat!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 365" "#,
        r#"font-family="sans-serif" font-size="12" text-anchor="middle">"#,
        "\n",
        r#"<path d="M0 0H1000V365H0" fill="white"/>"#,
        "\n",
    ));
    text(&mut svg, PANEL_WIDTH, 24.0, r#"font-size="16""#, title);
    for (at, panel) in panels.iter().enumerate() {
        panel.draw(&mut svg, LEFT + at as f64 * PANEL_WIDTH);
    }
    svg + "</svg>\n"
}
