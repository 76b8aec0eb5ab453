//! The kinds of page, and how each is laid out.

use glam::Vec2;

use super::sheet::{Fill, Sheet, Slot};
use crate::synth::materials::{EM, Kind, Role};
use crate::synth::phrase::Phrase;
use crate::synth::style::Style;
use crate::synth::text::{Genre, grammar};
use crate::synth::{Materials, Medium, Rng, words};

/// A kind of page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PageKind {
    /// One column of prose.
    Book,
    /// Columns of prose, with narrow gutters.
    Columns,
    /// Words, amounts and lone digits, with rules or without.
    Table,
    /// Items and prices from a till.
    Receipt,
    /// Source code, or a terminal.
    Code,
    /// Menus, buttons, icons and lists.
    Window,
    /// Titles, leaders and page numbers.
    Contents,
    /// Outlined lines over a picture.
    Subtitle,
    /// Addresses, a stamp and bars.
    Envelope,
    /// Axes with numbers, and a title that runs up the page.
    Chart,
    /// A few characters or words, a meter's digits, or nothing.
    Sparse,
}

impl PageKind {
    /// All of them.
    pub const ALL: [Self; 11] = [
        Self::Book,
        Self::Columns,
        Self::Table,
        Self::Receipt,
        Self::Code,
        Self::Window,
        Self::Contents,
        Self::Subtitle,
        Self::Envelope,
        Self::Chart,
        Self::Sparse,
    ];

    pub(super) fn lay_out(self, sheet: &mut Sheet, rng: &mut Rng) {
        match self {
            Self::Book => prose(sheet, 1, rng),
            Self::Columns => prose(sheet, 2 + usize::from(sheet.width > 40.0 * EM && rng.chance(0.5)), rng),
            Self::Table => table(sheet, rng),
            Self::Receipt => receipt(sheet, rng),
            Self::Code => code(sheet, rng),
            Self::Window => window(sheet, rng),
            Self::Contents => contents(sheet, rng),
            Self::Subtitle => subtitle(sheet, rng),
            Self::Envelope => envelope(sheet, rng),
            Self::Chart => chart(sheet, rng),
            Self::Sparse => sparse(sheet, rng),
        }
    }
}

/// About how many characters fill a width.
fn characters(width: f32) -> usize {
    (width / (0.45 * EM)) as usize + 1
}

fn thickness(sheet: &Sheet, rng: &mut Rng) -> f32 {
    sheet.hinted.map_or(rng.log_uniform(0.035, 0.11) * EM, |size| EM / f32::from(size))
}

fn expand(rule: &str, materials: &Materials, rng: &mut Rng) -> String {
    materials.charset.restrict(&grammar::expand(rule, materials, rng).replace('\t', " "), rng)
}

/// Running text. On a plain sheet it has only common words.
fn sentence(sheet: &Sheet, length: usize, rng: &mut Rng) -> String {
    let mut text = if sheet.is_plain { String::new() } else { words::prose(length, sheet.materials, rng) };
    while text.len() < length {
        text += &format!(" {}", words::common_word(sheet.materials, rng));
    }
    text
}

fn prose(sheet: &mut Sheet, columns: usize, rng: &mut Rng) {
    let (materials, is_written) = (sheet.materials, sheet.varies(sheet.materials.handwriting, rng));
    let style = if is_written { Style::handwritten(materials, rng) } else { sheet.style(Role::Body, rng) };
    let leading = EM * if is_written { rng.range(1.2..2.0) } else { 1.0 + rng.log_uniform(0.05, 0.8) };
    let (gutter, rule) = (rng.log_uniform(0.7, 2.5) * EM, thickness(sheet, rng));
    let width = (sheet.width + gutter) / columns as f32 - gutter;
    let (is_justified, is_indented) = (!is_written && rng.chance(0.65), rng.chance(0.6));
    let (is_ruled, is_parted) = (sheet.varies(if is_written { 0.5 } else { 0.02 }, rng), rng.chance(0.12));
    for column in 0..columns {
        let left = column as f32 * (width + gutter);
        let mut y = EM + if sheet.varies(0.3, rng) { rng.range(0.0..leading) } else { 0.0 };
        if is_parted && column > 0 {
            sheet.bar(left - gutter / 2.0, 0.0, rule, sheet.height);
        }
        while y < sheet.height {
            if sheet.varies(0.14, rng) {
                let (size, lean) = (rng.log_uniform(1.0, 2.4), *rng.pick(&[0.0, 0.5]));
                let medium = if rng.chance(0.5) { Medium::Sign } else { Medium::Print };
                let heading = Style::new(materials.typefaces.pick(Role::Lettering, rng), medium, rng);
                let text = words::line(1 + rng.below(characters(width / size)), materials, rng);
                y += (size - 0.7) * EM;
                sheet.write(&text, &heading, Slot { left, right: left + width, y, lean, size }, rng);
                y += leading + rng.range(0.15..0.6) * size * EM;
            } else if sheet.varies(0.06, rng) {
                let height = rng.range(2.0..9.0) * EM;
                sheet.panel(left, y - 0.5 * EM, width, height, Fill::Photograph);
                y += height + leading;
            }
            let (lines, is_list) = (2 + rng.below(8), sheet.varies(0.1, rng));
            for line in (0..lines).take(((sheet.height - y) / leading).ceil() as usize) {
                let (mut indent, is_last) =
                    (f32::from(line == 0 && is_indented) * 1.2 * EM, line + 1 == lines);
                if is_list {
                    let bullet = expand("bullet", materials, rng);
                    let written = sheet.write(&bullet, &style, Slot::new(left, left + width, y), rng);
                    indent = written.map_or(0.0, |(_, end)| end - left + 0.7 * EM);
                }
                let room = (width - indent) * if is_last || is_list { rng.range(0.15..1.0) } else { 1.0 };
                let text = sentence(sheet, characters(room) + 3, rng);
                if let Some(mut phrase) = Phrase::set(&text, &style, rng).and_then(|all| all.within(room)) {
                    if is_justified && !is_last && !is_list {
                        phrase.justify(room);
                    }
                    let length = sheet.put(phrase, left + indent, y, 1.0) - left - indent;
                    if sheet.varies(0.07, rng) {
                        sheet.bar(left + indent, y + *rng.pick(&[0.1, 0.13, -0.3]) * EM, length, rule);
                    }
                }
                if is_ruled {
                    sheet.bar(left, y + 0.08 * EM, width, rule / 2.0);
                }
                y += leading;
            }
            y += if is_indented { 0.0 } else { 0.6 * leading };
        }
    }
}

fn table(sheet: &mut Sheet, rng: &mut Rng) {
    let role = if rng.chance(0.12) { Role::Of(Kind::Mono) } else { Role::Body };
    let (materials, style, rule) = (sheet.materials, sheet.style(role, rng), thickness(sheet, rng));
    let (has_rows, has_columns) =
        *rng.pick(&[(false, false), (false, false), (true, false), (true, true), (true, true)]);
    let pitch = EM * if has_rows { rng.range(1.25..2.3) } else { rng.range(1.1..2.3) };
    let padding = EM * if has_columns { rng.log_uniform(0.15, 0.9) } else { rng.log_uniform(0.5, 2.0) };
    let (mut columns, mut right) = (Vec::new(), 0.0);
    while right < sheet.width - 4.0 * EM || columns.len() < 2 {
        let kinds =
            [(("W", 6.0), 4), (("d", 1.0), 5), (("n", 2.0), 3), (("decimal", 6.0), 4), (("amount", 6.5), 2)];
        let others = [("token", 9.0), ("A", 1.2), ("code", 7.0), ("date", 7.0), ("bullet", 2.0)];
        let (kind, ems) = if sheet.varies(0.2, rng) { *rng.pick(&others) } else { rng.weighted(&kinds) };
        let (left, lean) = (right, if kind == "W" { 0.0 } else { *rng.pick(&[0.0, 0.5, 1.0, 1.0]) });
        right += ems * EM * rng.range(0.9..1.3) + 2.0 * padding;
        columns.push((kind, left, right, lean));
    }
    let (rows, is_striped) = (((sheet.height / pitch) as usize).max(2), sheet.varies(0.15, rng));
    let hand = sheet.varies(materials.handwriting, rng).then(|| Style::handwritten(materials, rng));
    for row in 0..rows {
        let top = row as f32 * pitch;
        if row == 0 && sheet.varies(0.3, rng) {
            sheet.panel(0.0, top, right, pitch, Fill::Shade(*rng.pick(&[0.2, 0.3, 0.8, 1.0])));
        } else if is_striped && row % 2 == 1 {
            sheet.panel(0.0, top, right, pitch, Fill::Shade(0.12));
        }
        for &(kind, left, right, lean) in &columns {
            let slot = Slot::new(left + padding, right - padding, top + pitch / 2.0 + 0.3 * EM).leaning(lean);
            let sign = if kind == "d" && rng.chance(0.15) { "-" } else { "" };
            if !sheet.varies(0.1, rng) {
                let style = hand.as_ref().filter(|_| row > 0).unwrap_or(&style);
                sheet.write(&format!("{sign}{}", expand(kind, materials, rng)), style, slot, rng);
            }
            if has_columns {
                sheet.end_cell();
            }
        }
    }
    for row in (0..=rows).filter(|_| has_rows) {
        sheet.bar(0.0, row as f32 * pitch, right, rule);
    }
    for x in columns.iter().map(|column| column.1).chain([right]).filter(|_| has_columns) {
        sheet.bar(x, 0.0, rule, rows as f32 * pitch);
    }
}

fn receipt(sheet: &mut Sheet, rng: &mut Rng) {
    let role = match sheet.varies(0.12, rng) {
        true => Role::Of(Kind::DotMatrix),
        false => *rng.pick(&[Role::Of(Kind::Mono), Role::Of(Kind::Mono), Role::Body]),
    };
    let (materials, style, width) = (sheet.materials, sheet.style(role, rng), sheet.width);
    let (leading, is_capitals, mut y) = (rng.range(1.0..1.6) * EM, rng.chance(0.6), EM);
    let cased = |text: String| if is_capitals { text.to_uppercase() } else { text };
    while y < sheet.height {
        let slot = Slot::new(0.0, width, y);
        match rng.below(if sheet.is_plain { 14 } else { 20 }) {
            0..3 => drop(sheet.write(
                &cased(sentence(sheet, 6 + rng.below(20), rng)),
                &style,
                slot.leaning(0.5),
                rng,
            )),
            3..5 => sheet.repeat(
                rng.pick::<&str>(&["-", "-", "=", "*", ".", "_", "- ", "* "]),
                &style,
                0.0,
                width,
                y,
                rng,
            ),
            5..14 => {
                let mut left = 0.0;
                if rng.chance(0.4) {
                    let count = sheet.write(&expand("d", materials, rng), &style, slot, rng);
                    left = count.map_or(0.0, |(_, end)| end + rng.range(0.9..2.5) * EM);
                }
                let item = if rng.chance(0.3) {
                    expand("total", materials, rng)
                } else {
                    sentence(sheet, 4 + rng.below(12), rng)
                };
                sheet.write(&cased(item), &style, Slot::new(left, 0.55 * width, y), rng);
                if sheet.varies(0.3, rng) {
                    let mark = rng.character(":::1123xS*").to_string();
                    sheet.write(&mark, &style, Slot::new(0.6 * width, width, y), rng);
                }
                sheet.write(
                    &expand("decimal", materials, rng),
                    &style,
                    Slot::new(0.68 * width, width, y).leaning(1.0),
                    rng,
                );
            }
            14..18 => {
                let mut left = 0.0;
                for cell in cased(Genre::Record.write(characters(width), materials, rng)).split('\t') {
                    let written = sheet.write(cell, &style, Slot::new(left, width, y), rng);
                    left = written.map_or(width, |(_, end)| end + rng.log_uniform(1.0, 4.0) * EM);
                }
            }
            18 => {
                let size = rng.range(1.3..2.2);
                y += (size - 1.0) * EM;
                let text = cased(words::line(3 + rng.below(12), materials, rng));
                sheet.write(&text, &style, Slot { y, size, ..slot.leaning(0.5) }, rng);
                y += 0.2 * EM;
            }
            _ if rng.chance(0.5) => sheet.bar(0.0, y - 0.4 * EM, width, thickness(sheet, rng)),
            _ => {
                let height = rng.range(1.0..3.0) * EM;
                sheet.barcode(0.15 * width, 0.85 * width, y - 0.6 * EM, height, false, rng);
                y += height - 0.5 * EM;
            }
        }
        y += leading * if rng.chance(0.12) { 2.0 } else { 1.0 };
    }
}

fn code(sheet: &mut Sheet, rng: &mut Rng) {
    let (materials, style) = (sheet.materials, sheet.style(Role::Of(Kind::Mono), rng));
    let (leading, is_shell) = (sheet.snapped(rng.range(1.12..1.6) * EM), rng.chance(0.35));
    let first = (!is_shell && sheet.varies(0.35, rng)).then(|| 1 + rng.below(2) * rng.below(300));
    let (margin, mut depth) = (if first.is_some() { rng.range(3.0..4.5) * EM } else { 0.0 }, 0);
    for row in 0..((sheet.height / leading) as usize).max(1) {
        let y = EM + row as f32 * leading;
        if let Some(first) = first {
            sheet.write(&(first + row).to_string(), &style, Slot::new(0.0, 2.0 * EM, y).leaning(1.0), rng);
        }
        depth = if is_shell { 0 } else { (depth + rng.below(3)).saturating_sub(1).min(3) };
        let text = match rng.below(20) {
            0..2 => continue,
            2..5 if !is_shell => {
                (*rng.pick(&["}", "}", "}", "{", "};", ")", "]", "});", "end", "*/", "#"])).into()
            }
            5..9 if !sheet.is_plain => {
                Genre::Technical.write(2 + rng.below(characters(sheet.width)), materials, rng)
            }
            _ => expand(if is_shell { "shell" } else { "source" }, materials, rng),
        };
        sheet.write(&text, &style, Slot::new(margin + depth as f32 * 2.0 * EM, sheet.width, y), rng);
        if sheet.varies(0.05, rng) {
            sheet.panel(0.0, y - 0.9 * EM, sheet.width, leading, Fill::Shade(0.2));
        }
    }
}

fn window(sheet: &mut Sheet, rng: &mut Rng) {
    let (materials, style, rule) = (sheet.materials, sheet.style(Role::Body, rng), thickness(sheet, rng));
    let (mut top, width) = (0.0, sheet.width);
    while top < sheet.height {
        let pitch = rng.range(1.3..2.4) * EM;
        let (y, gap) = (top + pitch / 2.0 + 0.3 * EM, rng.log_uniform(1.0, 4.0) * EM);
        let (has_icons, has_buttons) = (sheet.varies(0.4, rng), pitch > 1.8 * EM && rng.chance(0.5));
        match rng.below(8) {
            0 => sheet.panel(-EM, top, width + 2.0 * EM, pitch, Fill::Shade(rng.range(0.7..1.0))),
            1 | 2 => sheet.panel(-EM, top, width + 2.0 * EM, pitch, Fill::Shade(rng.range(0.05..0.3))),
            3 => sheet.bar(-EM, top, width + 2.0 * EM, rule),
            _ => {}
        }
        let mut x = rng.range(0.0..2.0) * EM;
        for _ in 0..1 + rng.below(8) {
            if has_icons && x < width {
                sheet.icon(x, y - 0.8 * EM, rng.range(0.8..1.1) * EM, rng);
                x += rng.range(1.4..1.9) * EM;
            }
            let text = match rng.below(10) {
                0..6 => words::name(materials, rng),
                6 | 7 => expand(rng.pick::<&str>(&["file", "date", "measure", "n"]), materials, rng),
                _ => sentence(sheet, 8 + rng.below(24), rng),
            };
            let Some((start, end)) = sheet.write(&text, &style, Slot::new(x, width, y), rng) else { break };
            x = end + gap;
            if has_buttons {
                sheet.frame(start - 0.35 * EM, y - 1.05 * EM, end - start + 0.7 * EM, 1.5 * EM, rule);
                sheet.end_cell();
            }
        }
        top += pitch;
    }
}

fn contents(sheet: &mut Sheet, rng: &mut Rng) {
    let (materials, style, width) = (sheet.materials, sheet.style(Role::Body, rng), sheet.width);
    let (leading, leader) = (rng.range(1.15..2.0) * EM, *rng.pick(&[".", ".", ".", ". ", ".  ", "_", "-"]));
    let gap = rng.range(0.15..0.6) * EM;
    for row in 0..((sheet.height / leading) as usize).max(1) {
        let y = EM + row as f32 * leading;
        let title = format!("{}{}", words::name(materials, rng), sentence(sheet, rng.below(18), rng));
        let title = sheet.write(&title, &style, Slot::new(0.0, width - 5.0 * EM, y), rng);
        let page =
            sheet.write(&expand("n", materials, rng), &style, Slot::new(0.0, width, y).leaning(1.0), rng);
        if let Some(((_, from), (to, _))) = title.zip(page) {
            sheet.repeat(leader, &style, from + gap, to - gap, y, rng);
        }
    }
}

fn subtitle(sheet: &mut Sheet, rng: &mut Rng) {
    let (style, leading) = (sheet.style(Role::Body, rng), rng.range(1.15..1.5) * EM);
    let dash = if rng.chance(0.3) { "- " } else { "" };
    for row in 0..1 + rng.below(3) {
        let text = format!("{dash}{}", sentence(sheet, 6 + rng.below(characters(sheet.width)), rng).trim());
        sheet.write(&text, &style, Slot::new(0.0, sheet.width, EM + row as f32 * leading).leaning(0.5), rng);
    }
}

fn envelope(sheet: &mut Sheet, rng: &mut Rng) {
    let (materials, is_written, width) = (sheet.materials, sheet.varies(0.7, rng), sheet.width);
    let style = if is_written { Style::handwritten(materials, rng) } else { sheet.style(Role::Body, rng) };
    let leading = EM * if is_written { rng.range(1.15..1.8) } else { rng.range(1.1..1.5) };
    let [first, last, street] = [(); 3].map(|()| words::name(materials, rng));
    let mut lines = vec![format!("{first} {last}"), format!("{} {street} Rd", expand("n", materials, rng))];
    lines.extend((0..1 + rng.below(2)).map(|_| words::postal(5 + rng.below(18), materials, rng)));
    let (indent, rule) =
        (if is_written { rng.sometimes(0.5, 0.6 * EM).abs() } else { 0.0 }, thickness(sheet, rng));
    let (is_capitals, is_ruled) = (rng.chance(0.3) && !style.is_cursive(), sheet.varies(0.15, rng));
    for (row, line) in lines.iter().enumerate() {
        let (line, y) =
            (if is_capitals { line.to_uppercase() } else { line.clone() }, EM + row as f32 * leading);
        sheet.write(&line, &style, Slot::new(indent * row as f32, width, y), rng);
        if let Some((_, place)) = sheet.phrases.last_mut().filter(|_| is_written) {
            *place = place.pre_rotate(rng.bell(0.6));
        }
        if is_ruled {
            sheet.bar(0.0, y + 0.1 * EM, width, rule);
        }
    }
    let bottom = lines.len() as f32 * leading;
    if rng.chance(0.4) {
        let top = if rng.chance(0.5) { -rng.range(1.0..1.6) * EM } else { bottom + 0.4 * EM };
        sheet.barcode(0.0, 0.9 * width, top, rng.range(0.6..1.0) * EM, true, rng);
    }
    if rng.chance(0.3) {
        sheet.frame(-EM, -2.0 * EM, width + 2.0 * EM, bottom + 4.0 * EM, rule);
    }
    if rng.chance(0.5) {
        let (left, top) = (rng.range(0.4..1.0) * width, -rng.range(6.0..7.0) * EM);
        sheet.panel(left, top, 3.5 * EM, 4.0 * EM, Fill::Photograph);
        for wave in 0..5 {
            let point = |at: f32| {
                Vec2::new(
                    left + (0.4 * at - 7.0) * EM,
                    top + (0.6 * wave as f32 + 0.3 * (0.7 * at).sin()) * EM,
                )
            };
            sheet.stroke((0..22).map(|at| point(at as f32)), rule);
        }
    }
}

fn chart(sheet: &mut Sheet, rng: &mut Rng) {
    let (materials, style, rule) = (sheet.materials, sheet.style(Role::Body, rng), thickness(sheet, rng));
    let (width, height, left) = (sheet.width, sheet.height.max(9.0 * EM), 4.5 * EM);
    let title = format!("{}{}", words::name(materials, rng), sentence(sheet, 14, rng));
    sheet.write(&title, &style, Slot::new(left, width, -EM).leaning(0.5), rng);
    let (step, unit) = (rng.range(1.5..3.5) * EM, *rng.pick(&[1, 1, 2, 5, 10, 50]));
    for tick in (0..=(height / step) as usize).rev() {
        let y = height - tick as f32 * step;
        sheet.write(
            &(tick * unit).to_string(),
            &style,
            Slot::new(0.0, left - 0.6 * EM, y + 0.3 * EM).leaning(1.0),
            rng,
        );
        sheet.bar(left - 0.3 * EM, y, 0.3 * EM, rule);
    }
    let (mut points, has_bars) = (Vec::new(), rng.chance(0.5));
    for tick in 1..((width - left) / step) as usize {
        let point = Vec2::new(left + tick as f32 * step, rng.range(0.0..0.9) * height);
        let slot = Slot::new(point.x - step / 2.0, point.x + step / 2.0, height + 1.3 * EM);
        sheet.write(&tick.to_string(), &style, slot.leaning(0.5), rng);
        match has_bars {
            true => {
                sheet.panel(point.x - 0.3 * step, point.y, 0.6 * step, height - point.y, Fill::Shade(0.6))
            }
            false => points.push(point),
        }
    }
    sheet.stroke(points.into_iter(), 1.5 * rule);
    sheet.frame(left, 0.0, width - left, height, rule);
    let name = format!("{}{}", words::name(materials, rng), sentence(sheet, 5, rng));
    sheet.write_upward(&name, &style, EM, rng.range(0.0..0.3) * height, rng);
}

fn sparse(sheet: &mut Sheet, rng: &mut Rng) {
    let (materials, is_meter) = (sheet.materials, sheet.varies(0.25, rng));
    let style = match is_meter {
        true => {
            sheet.style(Role::Of(*rng.pick(&[Kind::SevenSegment, Kind::SevenSegment, Kind::DotMatrix])), rng)
        }
        false if sheet.is_plain => sheet.style(Role::Body, rng),
        false => Style::any(materials, Medium::Print, rng),
    };
    let mut y = EM;
    for _ in 0..if sheet.varies(0.15, rng) { 0 } else { 1 + rng.below(4) } {
        let text = match rng.below(5) {
            _ if is_meter => Genre::Meter.write(2 + rng.below(6), materials, rng),
            0 | 1 => expand("d", materials, rng),
            2 if !sheet.is_plain => expand("m", materials, rng),
            _ => words::name(materials, rng),
        };
        let lean = if is_meter { 0.0 } else { rng.range(0.0..1.0) };
        sheet.write(&text, &style, Slot::new(0.0, sheet.width, y).leaning(lean), rng);
        y += rng.range(1.3..if is_meter { 1.8 } else { 5.0 }) * EM;
    }
    for _ in 0..if sheet.is_plain { 0 } else { rng.below(4) } {
        sheet.icon(
            rng.range(0.0..sheet.width),
            y + rng.range(0.0..3.0) * EM,
            rng.log_uniform(0.2, 2.0) * EM,
            rng,
        );
    }
}
