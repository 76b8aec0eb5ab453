//! The task: survey the picture, find the cells, and see which way they read.

use std::f32::consts::{FRAC_PI_2, PI};

use image::GrayImage;
use serde::Serialize;

use super::cells::{FoundCell, Proposal};
use super::dots::Dots;
use super::grid::median;
use super::output::{self, CELL_WIDTH, sigmoid};
use super::page::CellLines;
use super::survey::{Survey, SurveyVote};
use super::viewport::{NEAR_WIDTH, Viewport};
use super::{plausible, template};
use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Extras, Network};
use crate::error::Result;
use crate::geometry::{Bounds, Quad, Rectangle, Rotation, Size};
use crate::picture::{self, AsGrey, Pyramid};
use crate::task::{self, MapRow, Tiled};

/// The narrowest cells, in pixels, whose width a survey measures well enough, and the fewest worth reading.
const LEAST_WIDTH: f32 = 9.0;
const LEAST_SURVEYED: f32 = 0.8;
/// In cells that are likely to be right: the fewest in a picture with Braille, and the number from which no
/// smaller Braille is looked for.
const LEAST_CELLS: f32 = 1.8;
const AMPLE_CELLS: f32 = 12.0;
/// The mean confidence of cells that were read at the right scale and in the right light; and
/// the same where their patterns leave no doubt of it.
const SURE: f32 = 0.75;
const SURE_IF_FLUENT: f32 = 0.55;
/// The mean confidence of a page that needs no augmentation.
const SETTLED: f32 = 0.95;
/// The scales of the augmentations.
const ZOOMS: [f32; 2] = [1.15, 0.9];
/// A less likely viewport must be this many times as strong.
const CLEARLY: f32 = 1.1;
/// In nats: that the picture is upright; that the side read under the usual light, and under the other, is the
/// one wanted; and the odds that leave no doubt of it.
const UPRIGHT: f32 = 9.0;
const USUAL_LIGHT: f32 = 5.0;
const CONTRARY_LIGHT: f32 = 0.0;
const CERTAIN: f32 = 12.0;
const FLUENT: f32 = 2.5 * CERTAIN;
/// The share of its strength that an attempt keeps even if it seems to be of the wrong side.
const WRONG_SIDE_SHARE: f32 = 0.2;
/// In radians: a viewport is turned anticlockwise by up to this, and otherwise clockwise.
const MAX_BACK_TURN: f32 = 1.1;
/// Cells that miss the best width by this power of `NEAR_WIDTH` are read again at their own scale.
const RESCALE_POWER: f32 = 1.4;
/// An attempt that finds this share of the surveyed cells needs no other light.
const ENOUGH_FOUND: f32 = 0.3;
/// A page is doubtful if most of its cells have less confidence.
const DOUBTFUL: f32 = 0.8;

/// One Braille cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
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
#[non_exhaustive]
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
    /// Whether most of the cells are in doubt, so that a person should check the reading.
    pub doubtful: bool,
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
#[derive(Debug)]
pub struct BrailleReader {
    tiled: Tiled,
    /// How far to turn pictures clockwise. Without it, that is found from the cells.
    pub rotation: Option<Rotation>,
    /// Whether pictures show the back of the text, as dents.
    pub reverse_side: bool,
}

/// The cells of one viewport.
struct Attempt {
    viewport: Viewport,
    proposals: Vec<Proposal>,
    page: CellLines,
    /// Whether they read best upside down.
    turned: bool,
    /// In nats, that they are of the side that is wanted.
    odds: f32,
}

impl Attempt {
    fn mean_confidence(&self) -> f32 {
        self.page.expected_right() / self.page.cells().count().max(1) as f32
    }

    fn is_sure(&self) -> bool {
        self.mean_confidence() > if self.odds > FLUENT { SURE_IF_FLUENT } else { SURE }
    }

    fn strength(&self) -> f32 {
        // Any dots make some cells in any viewport, but few sure ones.
        self.page.cells().map(|cell| cell.confidence.powi(4)).sum::<f32>()
            * (WRONG_SIDE_SHARE + (1.0 - WRONG_SIDE_SHARE) * sigmoid(self.odds))
    }
}

impl BrailleReader {
    /// With the embedded model, `braille`.
    pub fn new(engine: &Engine) -> Result<Self> {
        Self::with_model(engine, Model::named("braille")?)
    }

    /// With any trained Braille detector.
    pub fn with_model(engine: &Engine, model: Model) -> Result<Self> {
        task::load(engine, model, Head::BrailleCells).map(Self::with_network)
    }

    fn with_network(network: Network) -> Self {
        Self { tiled: Tiled::new(network), rotation: None, reverse_side: false }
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
            let votes = self.gather(
                Size::of(level),
                |part| picture::crop(level, part),
                |outputs, _| SurveyVote::of(outputs),
            )?;
            let is_clear = |survey: &Survey| {
                survey.cells >= LEAST_SURVEYED && (survey.width >= LEAST_WIDTH || number == 0)
            };
            let Some(survey) = Survey::of(votes, self.tiled.stride as f32).filter(is_clear) else {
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
                    && across.strength() > CLEARLY * attempt.strength();
                attempt = if is_better { across } else { attempt };
            }
            let (expected_right, is_wanted) = (attempt.page.expected_right(), attempt.odds >= 0.0);
            let is_sure = attempt.is_sure();
            other_side_only = expected_right >= AMPLE_CELLS && !is_wanted;
            if is_wanted
                && expected_right >= LEAST_CELLS
                && best.as_ref().is_none_or(|best| expected_right > best.page.expected_right())
            {
                best = Some(attempt);
            }
            if expected_right >= AMPLE_CELLS && is_sure {
                break;
            }
        }
        let (Size { height, width }, rotation) = (size, self.rotation.unwrap_or_default());
        let blank = Braille {
            width,
            height,
            braille: String::new(),
            rotation,
            other_side_only,
            doubtful: false,
            cells: Vec::new(),
        };
        let Some(attempt) = best else { return Ok(blank) };
        let mut attempt = self.augment(&pyramid, attempt)?;
        let page = plausible::braille_only(attempt.page);
        if page.lines.is_empty() {
            return Ok(Braille { other_side_only: false, ..blank });
        }
        attempt.page = template::reread(&page, attempt.viewport.sampler(&pyramid)).unwrap_or(page);
        Ok(self.finish(attempt, size))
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
            Vec::from_iter(rows.flat_map(|MapRow { x, y, pixels }| {
                (x..).zip(&all[pixels]).filter_map(move |(x, outputs)| take(outputs, [x, y]))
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
        // The picture's top becomes the viewport's top or left, or for dents its bottom or right.
        let angle =
            (angle + MAX_BACK_TURN).rem_euclid(PI) - MAX_BACK_TURN + if self.reverse_side { PI } else { 0.0 };
        let mut usual = self.attempt(pyramid, Viewport::new(pyramid.size(), width, angle), USUAL_LIGHT)?;
        let measured = median(usual.page.cells().map(|cell| cell.quad.length()))
            .filter(|_| usual.page.expected_right() >= LEAST_CELLS);
        if let Some(measured) =
            measured.filter(|width| (width / CELL_WIDTH).ln().abs() > RESCALE_POWER * NEAR_WIDTH.ln())
        {
            usual = self.attempt(
                pyramid,
                Viewport::new(pyramid.size(), measured * usual.viewport.step(), angle),
                USUAL_LIGHT,
            )?;
        }
        let expected_right = usual.page.expected_right();
        if usual.odds > CERTAIN && usual.is_sure() && expected_right > ENOUGH_FOUND * survey.cells {
            return Ok(usual);
        }
        let contrary = self.attempt(pyramid, usual.viewport.turned(), CONTRARY_LIGHT)?;
        // A code that is not listed may seem mirrored, so that alone never rejects the usual side.
        Ok(
            if contrary.strength() > CLEARLY * usual.strength()
                && (contrary.odds >= 0.0 || expected_right < AMPLE_CELLS)
            {
                contrary
            } else {
                Attempt { odds: usual.odds.max(0.0), ..usual }
            },
        )
    }

    fn proposals(&self, pyramid: &Pyramid, viewport: Viewport) -> Result<Vec<Proposal>> {
        let cut = |part: Rectangle| {
            pyramid.cut(Quad::from(part).map(|corner| viewport.to_picture(corner)), part.size)
        };
        self.gather(viewport.size, cut, |outputs, at| Proposal::of(outputs, at, self.tiled.stride as f32))
    }

    /// While a page has doubtful cells, it is looked at again at other scales, and the proposals are pooled.
    fn augment(&self, pyramid: &Pyramid, mut attempt: Attempt) -> Result<Attempt> {
        for (passes, zoom) in (2..).zip(ZOOMS) {
            if attempt.mean_confidence() > SETTLED {
                break;
            }
            let Attempt { viewport, proposals, page, .. } = &mut attempt;
            let zoomed = (zoom * viewport.size.to_vec2()).ceil();
            let (size, share) =
                (Size { height: zoomed.y as usize, width: zoomed.x as usize }, 1.0 / passes as f32);
            let zoom = zoomed / viewport.size.to_vec2();
            let more = self.proposals(pyramid, Viewport { size, ..*viewport })?.into_iter();
            proposals.iter_mut().for_each(|proposal| *proposal = proposal.weighted(1.0 - share));
            proposals.extend(
                more.map(|proposal| proposal.unzoomed(zoom).weighted(share / zoom.element_product())),
            );
            *page = viewport.page(proposals, pyramid.size());
        }
        Ok(attempt)
    }

    fn attempt(&self, pyramid: &Pyramid, viewport: Viewport, side_prior: f32) -> Result<Attempt> {
        let proposals = self.proposals(pyramid, viewport)?;
        let page = viewport.page(&proposals, pyramid.size());
        let best = |mirrored: bool| {
            let log_likelihood = |turned: bool| {
                let rotation = viewport.rotation(turned);
                match self.rotation {
                    Some(given) if given != rotation => [f32::NEG_INFINITY; 2],
                    // To be turned, a page must also read better than any code would as it stands.
                    _ if rotation == Rotation::default() => {
                        [page.log_likelihood(turned, mirrored), page.unknown_likelihood(turned, mirrored)]
                            .map(|likelihood| likelihood + UPRIGHT)
                    }
                    _ => [page.log_likelihood(turned, mirrored), f32::NEG_INFINITY],
                }
            };
            let [level, turned] = [false, true].map(log_likelihood);
            (level[0].max(turned[0]), turned[0].max(turned[1]) > level[0].max(level[1]))
        };
        let ((wanted, turned), (other, _)) = (best(self.reverse_side), best(!self.reverse_side));
        Ok(Attempt { viewport, proposals, page, turned, odds: wanted - other + side_prior })
    }

    fn finish(
        &self,
        Attempt { viewport, page, turned, .. }: Attempt,
        Size { height, width }: Size,
    ) -> Braille {
        let page = page.flipped(turned, self.reverse_side);
        let rotation = viewport.rotation(turned);
        let cell = |line, &FoundCell { quad, dots, confidence }: &FoundCell| {
            // An upright box of the cell's own size, which the bounds of a tilted one would exceed.
            let quad = quad.map(|corner| viewport.to_picture(corner));
            let angle = rotation.quarters() as f32 * FRAC_PI_2;
            let Bounds { min, max } =
                Quad::around(quad.centre(), quad.length(), quad.height(), angle).bounds();
            let bounds =
                [min.x, min.y, max.x.min(width as f32), max.y.min(height as f32)].map(|at| at.round() as u32);
            Cell { cell: dots, bounds, confidence, line }
        };
        let cells = page
            .lines
            .iter()
            .enumerate()
            .flat_map(|(line, cells)| cells.iter().map(move |(_, found)| cell(line, found)));
        Braille {
            width,
            height,
            braille: page.text(),
            rotation,
            other_side_only: false,
            doubtful: 2 * page.cells().filter(|cell| cell.confidence < DOUBTFUL).count()
                > page.cells().count(),
            cells: cells.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::braille::output::SIDE_UNIT;
    use crate::engine::fake::network;

    /// What a perfect network gives at a point, for cells of the best width on a line from the picture's left.
    fn outputs(cells: &str, point: Vec2) -> [f32; output::COUNT] {
        let (mut outputs, half) = ([-9.0; output::COUNT], Vec2::new(CELL_WIDTH, 32.0) / 2.0);
        for (place, dots) in cells.chars().filter_map(Dots::from_char).enumerate() {
            let offset = point - Vec2::new(40.0 + 28.0 * place as f32, 60.0);
            if dots != Dots::BLANK && offset.abs().cmplt(half).all() {
                (outputs[output::EDGE], outputs[output::PRESENCE], outputs[output::WIDTH]) = (9.0, 9.0, 0.0);
                let sides = [half.x + offset.x, half.y + offset.y, half.x - offset.x, half.y - offset.y];
                outputs[output::SIDES].copy_from_slice(&sides.map(|side| (side / SIDE_UNIT).ln()));
                outputs[output::DOTS]
                    .copy_from_slice(&dots.raised().map(|is_raised| if is_raised { 9.0 } else { -9.0 }));
                outputs[output::AXIS].copy_from_slice(&[1.0, 0.0]);
            }
        }
        outputs
    }

    #[test]
    fn a_networks_outputs_become_cells_with_their_boxes_and_blanks() {
        const CELLS: &str = "⠞⠓⠑⠀⠝⠑⠭⠞⠀⠙⠕⠕⠗";
        let recipe = r#"
            name = "fake"
            head = "braille-cells"
            preprocessing = "local"
            graph.input = { height = 32, width = 32 }
            graph.blocks = [
              { name = "a", conv = "adapter", kernel = 3, stride = 2, channels = 32, pool = "2x2" },
              { name = "b", conv = "binary", kernel = 1, channels = 15 },
            ]"#;
        let network = network(recipe, |_, input, map| {
            let centre = |at: usize| 4.0 * Vec2::new((at % map.width) as f32, (at / map.width) as f32) + 2.0;
            (0..map.area())
                .flat_map(|at| outputs(if input.width == 480 { CELLS } else { "" }, centre(at)))
                .collect()
        });
        let found = BrailleReader::with_network(network).read(&GrayImage::new(480, 120)).unwrap();
        assert_eq!((&*found.braille, found.rotation.degrees()), (CELLS, 0));
        assert!(found.cells[1].quad().iou(Quad::around([68.0, 60.0], CELL_WIDTH, 32.0, 0.0)) > 0.9);
    }
}
