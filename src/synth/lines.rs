//! Words and lines for readers and segmenters: what kinds there are, and how often each is drawn.

use super::camera::{self, Lens};
use super::frame::Pose;
use super::layout::{Setting, Strokes};
use super::materials::{Kind, Role};
use super::plane::Plane;
use super::print::Process;
use super::style::Style;
use super::text::Genre;
use super::{Materials, Medium, Rng, Sample, paint, words};
use crate::engine::model::Alphabet;
use crate::geometry::Size;
use crate::picture;

/// Shares of a reader's samples.
const BLANK: f64 = 0.012;
const FOREIGN: f64 = 0.028;
const STRAY: f64 = 0.014;
/// Before those that read as text either way up are left upright.
const UPSIDE_DOWN: f64 = 0.014;
/// A crop wider than this many heights is mostly a line of a document, and a narrower one a word of a scene.
const LINE_ASPECT: f32 = 6.0;
/// The width of one of a reader's steps. CTC needs a step for each character, and another between two alike.
const STEP: usize = 4;
/// How many texts or frames are tried for one that fits the crop.
const TRIES: usize = 6;

/// The kind of a sample.
#[derive(Clone, Copy)]
struct Plan {
    medium: Medium,
    /// How it was printed, unless it is a sign.
    process: Option<Process>,
    pose: Pose,
    genre: Genre,
    role: Role,
    is_handwritten: bool,
}

impl Plan {
    fn document(rng: &mut Rng) -> Self {
        let process = rng.weighted(&[
            (Process::Screen, 34),
            (Process::Paper, 32),
            (Process::Thresholded, 15),
            (Process::Thermal, 10),
            (Process::DotMatrix, 5),
            (Process::Subtitle, 4),
        ]);
        let [prose, record, technical] = match process {
            Process::Screen => [35, 22, 43],
            Process::Paper | Process::Thresholded => [52, 32, 16],
            Process::Thermal | Process::DotMatrix => [20, 72, 8],
            Process::Subtitle => [90, 5, 5],
        };
        let genre = rng.weighted(&[
            (Genre::Prose, prose),
            (Genre::Record, record),
            (Genre::Technical, technical),
            (Genre::Postal, 4),
        ]);
        let is_printer = matches!(process, Process::Thermal | Process::DotMatrix);
        let role = match rng.chance(if is_printer {
            0.7
        } else if genre == Genre::Technical {
            0.5
        } else {
            0.06
        }) {
            true => Role::Of(Kind::Mono),
            false => Role::Body,
        };
        Self {
            medium: Medium::Print,
            process: Some(process),
            pose: process.pose(rng),
            genre,
            role,
            is_handwritten: false,
        }
    }

    fn sign(aspect: f32, rng: &mut Rng) -> Self {
        let medium = if rng.chance(if aspect > LINE_ASPECT { 0.2 } else { 0.38 }) {
            Medium::Street
        } else {
            Medium::Sign
        };
        let role = rng.weighted(&[
            (Role::Lettering, 710),
            (Role::Of(Kind::Display), 140),
            (Role::Of(Kind::Script), 75),
            (Role::Of(Kind::Handwriting), 45),
            (Role::Of(Kind::DotMatrix), 12),
            (Role::Of(Kind::SevenSegment), 18),
        ]);
        let is_oblique = (0.9..4.2).contains(&aspect) && rng.chance(if aspect < 2.6 { 0.38 } else { 0.15 });
        let (medium, pose, genre) = match role {
            Role::Of(Kind::SevenSegment) => (Medium::Sign, Pose::Usual, Genre::Meter),
            _ if is_oblique => (Medium::Sign, Pose::Oblique, Genre::Word),
            Role::Lettering if medium == Medium::Sign => (
                medium,
                Pose::Usual,
                rng.weighted(&[
                    (Genre::Sign, 86),
                    (Genre::Record, 7),
                    (Genre::Technical, 4),
                    (Genre::Postal, 3),
                ]),
            ),
            _ => (medium, Pose::Usual, Genre::Sign),
        };
        Self { medium, process: None, pose, genre, role, is_handwritten: false }
    }

    fn handwriting(rng: &mut Rng) -> Self {
        let process =
            rng.weighted(&[(Some(Process::Paper), 60), (Some(Process::Thresholded), 10), (None, 30)]);
        Self {
            medium: if process.is_some() { Medium::Print } else { Medium::Sign },
            process,
            pose: Pose::Usual,
            genre: rng.weighted(&[
                (Genre::Postal, 35),
                (Genre::Prose, 40),
                (Genre::Sign, 17),
                (Genre::Record, 8),
            ]),
            role: Style::handwriting_role(rng),
            is_handwritten: true,
        }
    }

    /// How much wider than the crop its text may be. It is squeezed to fit, as condensed and wide lettering.
    fn stretch(&self, rng: &mut Rng) -> f32 {
        match self.medium {
            _ if self.is_handwritten => rng.range(0.75..1.4),
            _ if self.process == Some(Process::Thermal) => rng.range(0.85..1.45),
            Medium::Print => rng.range(0.92..1.12),
            Medium::Sign => rng.range(0.8..1.4),
            Medium::Street => rng.range(0.85..1.7),
        }
    }

    /// About `length` characters, set in a typeface that has them all.
    fn set<'a>(&self, length: usize, materials: &'a Materials, rng: &mut Rng) -> Option<Setting<'a>> {
        let mut text = self.genre.write(length, materials, rng);
        let typeface = materials.typefaces.covering(&text, self.role, rng)?;
        if typeface.is_cursive() && rng.chance(0.97) {
            // Joined capitals are seldom written, and hard to read.
            let in_case = |(previous, letter): (char, char)| {
                let small = letter.to_lowercase().next().filter(|&small| materials.charset.has(small));
                small.filter(|&small| previous.is_alphabetic() && typeface.font.has(small)).unwrap_or(letter)
            };
            text = std::iter::once(' ').chain(text.chars()).zip(text.chars()).map(in_case).collect();
        }
        let style = match self.pose {
            _ if self.is_handwritten => Style::written_in(typeface, materials, rng),
            Pose::Aligned(size) => Style::new(typeface, self.medium, rng)
                .hinted(size, self.process != Some(Process::Screen) || rng.chance(0.5)),
            _ => Style::new(typeface, self.medium, rng),
        };
        Some(Setting::new(&text, style, self.medium, self.pose, rng))
            .filter(|setting| !setting.text.is_empty())
    }

    /// Text that fills a crop of this size.
    fn fit<'a>(&self, size: Size, materials: &'a Materials, rng: &mut Rng) -> Option<Setting<'a>> {
        let wanted = picture::line_aspect(size).max(0.5) * self.stretch(rng);
        let misfit = |aspect: f32| (wanted / aspect).ln().abs();
        let is_oblique = self.pose == Pose::Oblique;
        let mut length = match self.medium {
            _ if is_oblique => 2.0 + wanted * rng.range(1.2..2.4),
            Medium::Print => 1.9 * wanted,
            Medium::Sign | Medium::Street => 1.65 * wanted,
        };
        let mut best: Option<Setting> = None;
        for _ in 0..TRIES {
            let count = length.min((size.width / 6) as f32).round().max(1.0) as usize;
            let Some(mut setting) = self.set(count, materials, rng) else { continue };
            for _ in 0..if is_oblique { TRIES } else { 1 } {
                if misfit(setting.frame.aspect()) > 0.2 {
                    let other = setting.reframed(rng);
                    if misfit(other.aspect()) < misfit(setting.frame.aspect()) {
                        setting.frame = other;
                    }
                }
            }
            let aspect = setting.frame.aspect();
            length *= (wanted / aspect).clamp(0.5, 2.0).powf(0.7);
            if ctc_steps(&materials.charset.label(&setting.text)) > size.width / STEP {
                length *= 0.8;
            } else if misfit(aspect) < 0.22 {
                return Some(setting);
            } else if best.as_ref().is_none_or(|best| misfit(aspect) < misfit(best.frame.aspect())) {
                best = Some(setting);
            }
        }
        best
    }
}

fn ctc_steps(label: &str) -> usize {
    label.chars().count() + label.chars().zip(label.chars().skip(1)).filter(|(a, b)| a == b).count()
}

/// A sign, painted and photographed, and the lens that it was seen through.
fn photograph(
    setting: &Setting,
    medium: Medium,
    size: Size,
    strokes: Strokes,
    materials: &Materials,
    rng: &mut Rng,
) -> (Plane, Lens) {
    let layout = setting.draw(size, strokes, materials, rng);
    let mut scene = paint::scene(&layout, medium, materials, rng);
    let lens = Lens::new(size, layout.aspect, setting.least_rows(), medium, rng);
    camera::photograph(&mut scene, &lens, rng);
    (scene, lens)
}

/// Sample number `index` of the series `seed`: a word of plain letters stretched to `size`, with a label for each
/// pixel.
pub fn render_word(materials: &Materials, size: Size, seed: u64, index: u64) -> Sample {
    let rng = &mut Rng::new(seed, index);
    let medium = if rng.chance(0.1) { Medium::Street } else { Medium::Sign };
    let style = Style::new(materials.typefaces.pick(Role::Lettering, rng), medium, rng);
    let setting = Setting::new(&words::plain_word(materials, rng), style, medium, Pose::Usual, rng);
    let strokes = Strokes::of_sign(rng);
    let (scene, lens) = photograph(&setting, medium, size, strokes, materials, rng);
    Sample { crop: scene.to_grey(), labels: setting.pixel_labels(size, strokes, &lens), text: setting.text }
}

/// Sample number `index` of the series `seed`: a word or line that a reader would see at `size`. Its text is
/// spelt in the materials' alphabet, and its pixels have no labels.
pub fn render_line(materials: &Materials, size: Size, seed: u64, index: u64) -> Sample {
    let rng = &mut Rng::new(seed, index);
    let (aspect, knows_unknown) = (picture::line_aspect(size), materials.charset.has(Alphabet::UNKNOWN));
    let mut plan = match rng.chance(materials.handwriting) {
        true => Plan::handwriting(rng),
        false if rng.chance(if aspect > LINE_ASPECT { 0.82 } else { 0.27 }) => Plan::document(rng),
        false => Plan::sign(aspect, rng),
    };
    let teaches_unknown = knows_unknown && !plan.is_handwritten && plan.genre != Genre::Meter;
    if teaches_unknown && rng.chance(FOREIGN + STRAY) {
        plan.genre = if rng.chance(FOREIGN / (FOREIGN + STRAY)) { Genre::Foreign } else { Genre::Stray };
    }
    let Some(setting) = (!rng.chance(BLANK)).then(|| plan.fit(size, materials, rng)).flatten() else {
        let style = Style::new(materials.typefaces.pick(Role::Lettering, rng), Medium::Street, rng);
        let nothing = Setting::new("", style, Medium::Street, Pose::Usual, rng);
        let (scene, _) = photograph(&nothing, Medium::Street, size, Strokes::default(), materials, rng);
        return Sample { crop: scene.to_grey(), labels: Vec::new(), text: String::new() };
    };
    let mut crop = match plan.process {
        Some(process) => picture::resize(&process.apply(&setting, plan.pose, materials, rng).to_grey(), size),
        None => {
            // A stroke would fill the loops of a script and the gaps between dots.
            let is_sturdy = matches!(plan.role, Role::Lettering) && setting.text.is_ascii();
            let strokes = if plan.is_handwritten { Strokes::default() } else { Strokes::of_sign(rng) };
            let strokes = Strokes { bold: strokes.bold.filter(|_| is_sturdy), ..strokes };
            photograph(&setting, plan.medium, size, strokes, materials, rng).0.to_grey()
        }
    };
    let mut text = materials.charset.label(&setting.text);
    if teaches_unknown && rng.chance(UPSIDE_DOWN) && crate::ocr::upside_down::shows_orientation(&text) {
        let turned =
            String::from_iter(text.chars().rev().map(|c| if c == ' ' { c } else { Alphabet::UNKNOWN }));
        if ctc_steps(&turned) <= size.width / STEP {
            crop.reverse();
            text = turned;
        }
    }
    Sample { crop, labels: Vec::new(), text }
}

/// Sample number `index` of the series `seed`: a line of a document, at its own size.
pub fn render_printed(materials: &Materials, seed: u64, index: u64) -> Sample {
    let rng = &mut Rng::new(seed, index);
    let plan = Plan::document(rng);
    let setting = (0..TRIES).find_map(|_| plan.set(12 + rng.below(58), materials, rng));
    let Some((setting, process)) = setting.zip(plan.process) else {
        return Sample {
            crop: Plane::filled(Size::square(32), 1.0).to_grey(),
            labels: Vec::new(),
            text: String::new(),
        };
    };
    let crop = process.apply(&setting, plan.pose, materials, rng).to_grey();
    Sample { crop, labels: Vec::new(), text: materials.charset.label(&setting.text) }
}
