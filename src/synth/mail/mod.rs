//! Rendered envelopes and parcel labels. No model trains on them.

mod address;

use std::f32::consts::FRAC_PI_2;

use address::Address;
use tiny_skia::{PathBuilder, Rect, Transform};

use super::camera::{self, Lens};
use super::canvas::Canvas;
use super::materials::{EM, Role};
use super::plane::Plane;
use super::style::Style;
use super::{Materials, Medium, Rng, Sample, paint, words};
use crate::geometry::{Point, Quad, Size};
use crate::mail::{CONVENTIONS, Country};

/// A piece being drawn, in millimetres from its corner.
struct Piece<'a> {
    canvas: Canvas,
    place: Transform,
    size: [f32; 2],
    ink: f32,
    materials: &'a Materials,
}

impl<'a> Piece<'a> {
    fn print(&self, rng: &mut Rng) -> Style<'a> {
        Style::new(self.materials.typefaces.pick(Role::Body, rng), Medium::Print, rng)
    }

    /// Writes lines from a top left corner, which is given as shares of the piece. `em` shrinks until they are
    /// within the share `room` of its width.
    fn write(
        &mut self,
        lines: &[String],
        style: &Style,
        corner: Point,
        [em, leading, room]: [f32; 3],
        rng: &mut Rng,
    ) {
        let (mut path, indent) = (
            PathBuilder::new(),
            if style.is_handwritten() { rng.sometimes(0.5, 0.5 * EM).abs() } else { 0.0 },
        );
        for (row, line) in lines.iter().enumerate() {
            let lean = if style.is_handwritten() { rng.bell(0.8) } else { 0.0 };
            let place = Transform::from_translate(indent * row as f32, (0.8 + row as f32 * leading) * EM)
                .pre_rotate(lean);
            let glyphs = style.set(&style.drawable(line), rng).0;
            glyphs
                .into_iter()
                .filter_map(|glyph| glyph.outline.transform(place))
                .for_each(|glyph| path.push_path(&glyph));
        }
        let Some(path) = path.finish() else { return };
        let scale = (em / EM).min(room * self.size[0] / path.bounds().right());
        let place = self
            .place
            .pre_translate(corner[0] * self.size[0], corner[1] * self.size[1])
            .pre_scale(scale, scale);
        self.canvas.paint(&path, None, place, self.ink);
    }

    /// Fills or frames a rectangle, given as shares of the piece.
    fn rectangle(&mut self, [left, top, right, bottom]: [f32; 4], stroke: Option<f32>, level: f32) {
        let [width, height] = self.size;
        let rectangle = Rect::from_ltrb(left * width, top * height, right * width, bottom * height);
        rectangle
            .into_iter()
            .for_each(|area| self.canvas.paint(&PathBuilder::from_rect(area), stroke, self.place, level));
    }

    fn barcode(&mut self, [left, top, right, bottom]: [f32; 4], is_postal: bool, rng: &mut Rng) {
        let ([width, height], mut path) = (self.size, PathBuilder::new());
        let (mut x, tall) = (left * width, (bottom - top) * height);
        while x < right * width {
            let [thick, gap] =
                [(); 2].map(|()| if is_postal { 0.55 } else { 0.35 * (1 + rng.below(3)) as f32 });
            let [above, below] = [(); 2].map(|()| f32::from(is_postal && rng.chance(0.5)) * tall / 3.0);
            Rect::from_xywh(x, top * height + above, thick, tall - above - below)
                .into_iter()
                .for_each(|bar| path.push_rect(bar));
            x += thick + gap;
        }
        path.finish().into_iter().for_each(|path| self.canvas.paint(&path, None, self.place, self.ink));
    }

    fn envelope(&mut self, sender: &Address, destination: Option<(&Address, Style)>, rng: &mut Rng) {
        let (print, is_written) =
            (self.print(rng), destination.as_ref().is_some_and(|(_, style)| style.is_handwritten()));
        if destination.is_none() || rng.chance(0.85) {
            let (hand, corner) =
                (Style::handwritten(self.materials, rng), [rng.range(0.02..0.06), rng.range(0.03..0.08)]);
            let style = if is_written && rng.chance(0.5) { &hand } else { &print };
            self.write(&sender.lines, style, corner, [rng.range(2.6..3.6), rng.range(1.1..1.3), 0.4], rng);
        }
        let frame = [rng.range(0.8..0.86), 0.05, 0.97, rng.range(0.22..0.3)];
        let stamp = match rng.chance(0.5) {
            true => vec![
                "PRESORTED".into(),
                "U.S. POSTAGE PAID".into(),
                format!("PERMIT NO. {}", 10_000 + rng.below(90_000)),
            ],
            false => {
                self.rectangle(frame, None, rng.range(0.35..0.8));
                vec![words::name(self.materials, rng), format!("{}c", 10 + rng.below(90))]
            }
        };
        self.rectangle(frame, Some(0.3), self.ink);
        self.write(&stamp, &print, [frame[0] + 0.008, 0.08], [3.0, 1.3, 0.955 - frame[0]], rng);
        if rng.chance(0.4) {
            let slogan = [
                words::line(8 + rng.below(12), self.materials, rng),
                format!("Call 800-555-01{:02} today", rng.below(100)),
            ];
            let style = Style::new(self.materials.typefaces.pick(Role::Lettering, rng), Medium::Sign, rng);
            self.write(
                &slogan[..1 + rng.below(2)],
                &style,
                [0.03, rng.range(0.45..0.82)],
                [rng.range(4.0..8.0), 1.2, 0.22],
                rng,
            );
        }
        let Some((address, style)) = destination else { return };
        let (left, top) = (rng.range(0.33..0.5), rng.range(0.38..0.5));
        let (em, leading) = if is_written {
            (rng.range(5.0..7.5), rng.range(1.3..1.7))
        } else {
            (rng.range(3.3..5.0), rng.range(1.15..1.5))
        };
        let em = em.min((0.9 - top) * self.size[1] / (leading * address.lines.len() as f32));
        let bottom = top + em * leading * address.lines.len() as f32 / self.size[1];
        if !is_written && rng.chance(0.3) {
            self.rectangle([left - 0.03, top - 0.08, 0.96, bottom + 0.05], Some(0.4), rng.range(0.3..0.6));
        }
        if !is_written && rng.chance(0.3) {
            let y = if rng.chance(0.5) { top - 0.055 } else { bottom + 0.01 };
            self.barcode([left, y, left + 0.33, y + 0.03], true, rng);
        }
        self.write(&address.lines, &style, [left, top], [em, leading, 0.94 - left], rng);
    }

    fn label(&mut self, sender: &Address, destination: Option<(&Address, Style)>, rng: &mut Rng) {
        let (print, is_headed) = (self.print(rng), rng.chance(0.7));
        let headed = |heading: &str, address: &Address| {
            Vec::from_iter(is_headed.then(|| heading.to_owned()).into_iter().chain(address.lines.clone()))
        };
        self.write(
            &headed(rng.pick::<&str>(&["FROM:", "From:", "Sender:"]), sender),
            &print,
            [0.05, 0.03],
            [rng.range(2.8..3.4), 1.15, 0.55],
            rng,
        );
        let facts = [format!("{} LBS", 1 + rng.below(30)), format!("Ref {}", 10_000 + rng.below(90_000))];
        self.write(&facts, &print, [0.7, 0.04], [3.5, 1.3, 0.26], rng);
        [0.24, 0.64].into_iter().for_each(|y| self.rectangle([0.02, y, 0.98, y + 0.003], None, self.ink));
        self.barcode([0.1, 0.7, 0.9, 0.86], false, rng);
        let tracking = Vec::from_iter((0..5).map(|_| format!("{:04}", rng.below(10_000)))).join(" ");
        self.write(&[tracking], &print, [0.15, 0.88], [4.0, 1.0, 0.75], rng);
        let Some((address, style)) = destination else { return };
        let (lines, corner) = (
            headed(rng.pick::<&str>(&["SHIP TO:", "To:", "Deliver to:"]), address),
            [rng.range(0.06..0.2), rng.range(0.27..0.33)],
        );
        let em = rng.range(4.2..6.0f32).min(34.0 / lines.len() as f32);
        self.write(&lines, &style, corner, [em, rng.range(1.15..1.35), 0.96 - corner[0]], rng);
    }
}

/// Sample number `index` of the series `seed`: a piece for this `country` or any, at any of four rotations.
/// Its text is the destination's postcode, or is empty if it has only a sender.
pub fn render_mail(materials: &Materials, country: Option<&Country>, seed: u64, index: u64) -> Sample {
    let rng = &mut Rng::new(seed, index);
    let (country, is_label) = (country.unwrap_or(rng.pick(&CONVENTIONS.countries)), rng.chance(0.3));
    let size = if is_label {
        [102.0, 152.0]
    } else {
        *rng.pick(&[[241.0, 105.0], [220.0, 110.0], [162.0, 114.0], [229.0, 162.0]])
    };
    let (scale, lean) = (rng.range(4.5..7.0), rng.bell(0.02) + rng.sometimes(0.3, 0.06));
    let angle = lean + if rng.chance(0.5) { rng.below(4) as f32 * FRAC_PI_2 } else { 0.0 };
    let margin = if rng.chance(0.4) { 1.0 } else { rng.range(1.03..1.25) };
    let [width, height] = Quad::around([0.0; 2], size[0], size[1], angle)
        .bounds()
        .max
        .to_array()
        .map(|half| 2.0 * half * scale * margin);
    let mut plane =
        Plane::filled(Size { height: height as usize, width: width as usize }, rng.range(0.05..0.5));
    paint::texture(&mut plane, rng.range(0.0..0.05), materials, rng);
    let place = Transform::from_translate(width / 2.0, height / 2.0)
        .pre_rotate(angle.to_degrees())
        .pre_scale(scale, scale)
        .pre_translate(-size[0] / 2.0, -size[1] / 2.0);
    let mut piece = Piece { canvas: Canvas::new(plane), place, size, ink: rng.range(0.03..0.3), materials };
    piece.rectangle([0.0, 0.0, 1.0, 1.0], None, rng.range(0.65..0.97));
    let by_hand = rng.chance(materials.handwriting);
    let [sender, address] = [(); 2].map(|()| Address::new(country, by_hand, materials, rng));
    let style = if by_hand { Style::handwritten(materials, rng) } else { piece.print(rng) };
    let destination = rng.chance(0.96).then_some((&address, style));
    let text = destination.as_ref().map(|(address, _)| address.postcode.clone()).unwrap_or_default();
    if is_label {
        piece.label(&sender, destination, rng)
    } else {
        piece.envelope(&sender, destination, rng)
    }
    let lens = Lens::for_mail(rng);
    camera::photograph(&mut piece.canvas.plane, &lens, rng);
    Sample { crop: piece.canvas.plane.to_grey(), labels: Vec::new(), text }
}
