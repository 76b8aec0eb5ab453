//! Braille: survey the picture for its scale and angle, find the cells, and see which way they read.

use std::f32::consts::{FRAC_PI_2, PI};

use image::GrayImage;
use serde::Serialize;

use super::cells::{Found, Proposal};
use super::dots::Dots;
use super::grid::median;
use super::output::{self, CELL_WIDTH, sigmoid};
use super::page::Page;
use super::survey::{Sighting, Survey};
use super::viewport::{NEAR_WIDTH, View};
use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Extras};
use crate::error::Result;
use crate::geometry::{Quad, Rectangle, Rotation, Size};
use crate::picture::{self, AsGrey, Pyramid};
use crate::task::{self, Row, Tiled};

/// The narrowest cells, in pixels, whose width a survey measures well enough, and the fewest worth reading.
const LEAST_WIDTH: f32 = 9.0;
const LEAST_SURVEYED: f32 = 0.8;
/// The least merit of a picture with Braille, and that from which no smaller Braille is looked for.
const LEAST_MERIT: f32 = 1.8;
const AMPLE_MERIT: f32 = 12.0;
/// The mean confidence of cells that were read at the right scale and in the right light; and
/// the same where their patterns leave no doubt of it.
const SURE: [f32; 2] = [0.75, 0.55];
/// The mean confidence of a page that needs no more looks.
const SETTLED: f32 = 0.95;
/// The scales of those looks.
const ZOOMS: [f32; 2] = [1.15, 0.9];
/// A less likely view must be worth this many times as much.
const CLEARLY: f32 = 1.1;
/// In nats: that the picture is upright; that the side read under the usual light, and under the other, is the
/// one wanted; and the odds that leave no doubt of it.
const UPRIGHT: f32 = 4.0;
const WANTED_SIDE: [f32; 2] = [5.0, 0.0];
const CERTAIN: f32 = 12.0;

/// One Braille cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cell {
    /// Its dots, as they are read.
    pub cell: Dots,
    /// Its left, top, right and bottom, in the picture's pixels.
    #[serde(rename = "box")]
    pub bounds: [u32; 4],
    /// An estimate of the probability that all six dots are right.
    pub confidence: f32,
    /// Which line it is on, from 0.
    pub line: usize,
}

impl Cell {
    /// Its box.
    pub fn quad(&self) -> Quad {
        Quad::upright(self.bounds.map(|at| at as f32))
    }
}

/// The Braille of a picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Braille {
    /// The picture's width.
    pub width: usize,
    /// The picture's height.
    pub height: usize,
    /// Unicode Braille, with U+2800 for blank cells and line feeds between lines.
    pub braille: String,
    /// How far the picture was turned clockwise to be read.
    pub rotation: Rotation,
    /// Whether there are no cells because the picture shows only the other side's.
    pub other_side_only: bool,
    /// In reading order.
    pub cells: Vec<Cell>,
}

/// Reads Braille on pages and signs, with cells 12 to 150 pixels wide.
///
/// ```
/// use bcednet::{BrailleReader, Engine, Options, picture};
///
/// let task = BrailleReader::new(&Engine::new(Options::default())?)?;
/// let found = task.read(&picture::open("assets/samples/braille/page.jpg")?)?;
/// assert!(found.braille.starts_with("⠎⠕⠉⠊⠁⠇"));
/// # Ok::<(), bcednet::Error>(())
/// ```
pub struct BrailleReader {
    tiled: Tiled,
    /// How far to turn pictures clockwise. Without it, that is found from the cells.
    pub rotation: Option<Rotation>,
    /// Whether pictures show the back of the text, as dents.
    pub reverse_side: bool,
}

/// The cells of one view.
struct Attempt {
    view: View,
    proposals: Vec<Proposal>,
    page: Page,
    /// Whether they read best upside down.
    turned: bool,
    /// In nats, that they are of the side that is wanted.
    odds: f32,
}

impl Attempt {
    fn mean_confidence(&self) -> f32 {
        self.page.merit() / self.page.cells().count().max(1) as f32
    }

    fn is_sure(&self) -> bool {
        self.mean_confidence() > SURE[usize::from(self.odds > 4.0 * CERTAIN)]
    }

    fn worth(&self) -> f32 {
        // Any dots make some cells in any view, but few sure ones.
        self.page.cells().map(|cell| cell.confidence.powi(4)).sum::<f32>() * (0.2 + 0.8 * sigmoid(self.odds))
    }
}

impl BrailleReader {
    /// With the embedded model, `braille`.
    pub fn new(engine: &Engine) -> Result<Self> {
        Self::with_model(engine, Model::named("braille")?)
    }

    /// With any trained Braille detector.
    pub fn with_model(engine: &Engine, model: Model) -> Result<Self> {
        Ok(Self {
            tiled: Tiled::new(task::load(engine, model, Head::BrailleCells)?),
            rotation: None,
            reverse_side: false,
        })
    }

    /// The engine that it runs on.
    pub fn engine(&self) -> &Engine {
        self.tiled.network.engine()
    }

    /// Reads many pictures.
    pub fn read_all(&self, pictures: &[impl AsGrey]) -> Result<Vec<Braille>> {
        task::each(self.engine(), pictures, |picture| self.read(picture))
    }

    /// Reads one picture.
    pub fn read(&self, picture: &impl AsGrey) -> Result<Braille> {
        let pyramid = Pyramid::new(picture.as_grey());
        let (size, mut best, mut other_side_only) = (pyramid.size(), None::<Attempt>, false);
        let mut tried = f32::MAX;
        for (number, level) in pyramid.levels().iter().enumerate().rev() {
            let sightings = self.gather(
                Size::of(level),
                |part| picture::crop(level, part),
                |outputs, _| Sighting::of(outputs),
            )?;
            let is_clear =
                |own: &Survey| own.cells >= LEAST_SURVEYED && (own.width >= LEAST_WIDTH || number == 0);
            let Some(survey) = Survey::of(sightings, self.tiled.stride as f32).filter(is_clear) else {
                continue;
            };
            let width = survey.width * (1 << number) as f32;
            if (width / tried).ln().abs() < NEAR_WIDTH.ln() && best.is_some() {
                continue;
            }
            tried = width;
            let mut attempt = self.either_light(&pyramid, width, &survey)?;
            if !attempt.is_sure() && self.rotation.is_none() {
                let across = self.either_light(
                    &pyramid,
                    width,
                    &Survey { angle: survey.angle + FRAC_PI_2, ..survey },
                )?;
                let is_better = across.mean_confidence() > attempt.mean_confidence()
                    && across.worth() > CLEARLY * attempt.worth();
                attempt = if is_better { across } else { attempt };
            }
            let (merit, is_wanted) = (attempt.page.merit(), attempt.odds >= 0.0);
            let is_sure = attempt.is_sure();
            other_side_only = merit >= AMPLE_MERIT && !is_wanted;
            if is_wanted && merit >= LEAST_MERIT && best.as_ref().is_none_or(|best| merit > best.page.merit())
            {
                best = Some(attempt);
            }
            if merit >= AMPLE_MERIT && is_sure {
                break;
            }
        }
        let (Size { height, width }, rotation) = (size, self.rotation.unwrap_or_default());
        let blank =
            Braille { width, height, braille: String::new(), rotation, other_side_only, cells: Vec::new() };
        best.map_or(Ok(blank), |attempt| Ok(self.finish(self.look_again(&pyramid, attempt)?, size)))
    }

    /// What `take` finds among the pixels of a picture's map, from each one's outputs and its column and row.
    fn gather<T: Send>(
        &self,
        size: Size,
        cut: impl Fn(Rectangle) -> GrayImage + Sync,
        take: impl Fn(&[f32], [usize; 2]) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let tiles = self.tiled.run(size, cut, Extras { logits: true, profile: false }, |output, rows| {
            let (all, take) = (output.logits.as_chunks::<{ output::COUNT }>().0, &take);
            Vec::from_iter(rows.flat_map(|Row { x, y, pixels }| {
                (x..).zip(&all[pixels]).filter_map(move |(x, own)| take(own, [x, y]))
            }))
        })?;
        Ok(tiles.into_iter().flatten().collect())
    }

    /// The detector reads dots that seem lit from the top or the left. In the picture turned by half it reads
    /// the others, which are the back's dents, or bumps in contrary light. Their patterns tell which.
    fn either_light(&self, pyramid: &Pyramid, width: f32, survey: &Survey) -> Result<Attempt> {
        let mut angle = survey.angle;
        if let Some(rotation) = self.rotation {
            let wanted = -(rotation.quarters() as f32) * FRAC_PI_2;
            angle += ((wanted - angle) / FRAC_PI_2).round() * FRAC_PI_2;
        }
        // The picture's top becomes the view's top or left, or for dents its bottom or right.
        let angle = (angle + 1.1).rem_euclid(PI) - 1.1 + if self.reverse_side { PI } else { 0.0 };
        let mut usual = self.attempt(pyramid, View::new(pyramid.size(), width, angle), 0)?;
        let measured = median(usual.page.cells().map(|cell| cell.quad.length()))
            .filter(|_| usual.page.merit() >= LEAST_MERIT);
        if let Some(measured) = measured.filter(|own| (own / CELL_WIDTH).ln().abs() > 1.4 * NEAR_WIDTH.ln()) {
            usual =
                self.attempt(pyramid, View::new(pyramid.size(), measured * usual.view.step(), angle), 0)?;
        }
        let merit = usual.page.merit();
        if usual.odds > CERTAIN && usual.is_sure() && merit > 0.3 * survey.cells {
            return Ok(usual);
        }
        let contrary = self.attempt(pyramid, usual.view.turned(), 1)?;
        // A code that is not listed may seem mirrored, so that alone never rejects the usual side.
        Ok(if contrary.worth() > CLEARLY * usual.worth() && (contrary.odds >= 0.0 || merit < AMPLE_MERIT) {
            contrary
        } else {
            Attempt { odds: usual.odds.max(0.0), ..usual }
        })
    }

    fn proposals(&self, pyramid: &Pyramid, view: View) -> Result<Vec<Proposal>> {
        let cut =
            |part: Rectangle| pyramid.cut(Quad::from(part).map(|corner| view.to_picture(corner)), part.size);
        self.gather(view.size, cut, |outputs, at| Proposal::of(outputs, at, self.tiled.stride as f32))
    }

    /// While a page has doubtful cells, it is looked at again at other scales, and the proposals are pooled.
    fn look_again(&self, pyramid: &Pyramid, mut attempt: Attempt) -> Result<Attempt> {
        for (looks, zoom) in (2..).zip(ZOOMS) {
            if attempt.mean_confidence() > SETTLED {
                break;
            }
            let Attempt { view, proposals, page, .. } = &mut attempt;
            let [width, height] = [view.size.width, view.size.height].map(|side| (zoom * side as f32).ceil());
            let (size, share) = (Size { height: height as usize, width: width as usize }, 1.0 / looks as f32);
            let zoom = [width / view.size.width as f32, height / view.size.height as f32];
            let more = self.proposals(pyramid, View { size, ..*view })?.into_iter();
            proposals.iter_mut().for_each(|own| *own = own.rescaled([1.0; 2], 1.0 - share));
            proposals.extend(more.map(|own| own.rescaled(zoom, share / (zoom[0] * zoom[1]))));
            *page = view.page(proposals, pyramid.size());
        }
        Ok(attempt)
    }

    fn attempt(&self, pyramid: &Pyramid, view: View, light: usize) -> Result<Attempt> {
        let proposals = self.proposals(pyramid, view)?;
        let page = view.page(&proposals, pyramid.size());
        let best = |mirrored: bool| {
            let fluency = |turned: bool| {
                let rotation = view.rotation(turned);
                let prior = match self.rotation {
                    Some(given) if given != rotation => f32::NEG_INFINITY,
                    _ => UPRIGHT * f32::from(rotation == Rotation::default()),
                };
                page.fluency(turned, mirrored) + prior
            };
            let [upright, turned] = [false, true].map(fluency);
            (upright.max(turned), turned > upright)
        };
        let ((wanted, turned), (other, _)) = (best(self.reverse_side), best(!self.reverse_side));
        Ok(Attempt { view, proposals, page, turned, odds: wanted - other + WANTED_SIDE[light] })
    }

    fn finish(&self, Attempt { view, page, turned, .. }: Attempt, Size { height, width }: Size) -> Braille {
        let page = page.flipped(turned, self.reverse_side);
        let rotation = view.rotation(turned);
        let cell = |line, &Found { quad, dots, confidence }: &Found| {
            // An upright box of the cell's own size, which the bounds of a tilted one would exceed.
            let quad = quad.map(|corner| view.to_picture(corner));
            let angle = rotation.quarters() as f32 * FRAC_PI_2;
            let [low, high] = Quad::around(quad.centre(), quad.length(), quad.height(), angle).bounds();
            let bounds = [low[0], low[1], high[0].min(width as f32), high[1].min(height as f32)]
                .map(|at| at.round() as u32);
            Cell { cell: dots, bounds, confidence, line }
        };
        let cells = page
            .0
            .iter()
            .enumerate()
            .flat_map(|(line, own)| own.iter().map(move |(_, found)| cell(line, found)));
        Braille {
            width,
            height,
            braille: page.text(),
            rotation,
            other_side_only: false,
            cells: cells.collect(),
        }
    }
}
