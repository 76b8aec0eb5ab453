//! Mail: find the lines, choose the destination, and decode its postcode or say why not.

use serde::Serialize;

use super::conventions::{CONVENTIONS, Country};
use super::directory::Directory;
use super::layout::{self, Block, Code, Placed};
use super::line::AddressLine;
use super::postcode::{self, Context, Verdict};
use crate::engine::Engine;
use crate::engine::model::Model;
use crate::error::Result;
use crate::geometry::{Quad, Rotation, Size, usual_angle};
use crate::ocr::{self, Detection, Detector, Reader};
use crate::picture::{AsGrey, Pyramid};
use crate::task;

/// The first search is in a copy of the picture with at most this many pixels.
const FIRST_AREA: usize = 1_000_000;
/// In heights: the widest gap within a line.
const LINE_GAP: f32 = 3.5;
/// The room at a line's ends, and above and below it, in heights: for reading it, and for more looks at a postcode.
const ROOM: [f32; 2] = [0.45, 0.12];
const LOOKS: [[f32; 2]; 6] = [[0.8, 0.2], [0.3, 0.04], [0.5, 0.13], [1.2, 0.3], [0.65, -0.02], [0.2, 0.08]];
/// A line that the print model reads with this confidence is not read as handwriting.
const PRINTED: f32 = 0.93;
/// A line seems to hold a postcode if one has this probability.
const SEEMING: f32 = 0.02;

/// What a mail piece says.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mail {
    /// The picture's width.
    pub width: usize,
    /// The picture's height.
    pub height: usize,
    /// The destination address, if one was found.
    pub lines: Vec<String>,
    /// The box of each of those lines.
    pub quads: Vec<Quad>,
    /// Its postcode, as its country writes it. `None` where a person should look.
    pub postcode: Option<String>,
    /// The two letters of the postcode's country.
    pub country: Option<&'static str>,
    /// Why there is no postcode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// An estimate of the probability that the likeliest postcode is right, whether it is given or not.
    pub confidence: f32,
    /// How far the picture was turned clockwise to be read.
    pub rotation: Rotation,
}

/// Reads the destination of envelopes and parcel labels, printed or handwritten.
///
/// ```
/// use bcednet::{Engine, MailReader, Options, picture};
///
/// let task = MailReader::new(&Engine::new(Options::default())?)?;
/// let found = task.read(&picture::open("assets/samples/mail/letter.jpg")?)?;
/// assert_eq!(found.postcode.as_deref(), Some("08390"));
/// # Ok::<(), bcednet::Error>(())
/// ```
pub struct MailReader {
    detector: Detector,
    /// For print, and for handwriting.
    readers: [Reader; 2],
    /// The only country to read postcodes of. Without it, that is inferred from each address.
    pub country: Option<&'static Country>,
    /// The only postcodes to give.
    pub directory: Option<Directory>,
    /// A postcode with less confidence is withheld.
    pub min_confidence: f32,
}

impl MailReader {
    /// The default [`min_confidence`](Self::min_confidence).
    pub const MIN_CONFIDENCE: f32 = 0.8;

    /// With the embedded models.
    pub fn new(engine: &Engine) -> Result<Self> {
        let handwriting = Reader::with_model(engine, Model::named("handwriting")?)?;
        Ok(Self::with_parts(Detector::new(engine)?, Reader::new(engine)?, handwriting))
    }

    /// With any detector and readers.
    pub fn with_parts(detector: Detector, print: Reader, handwriting: Reader) -> Self {
        Self {
            detector,
            readers: [print, handwriting],
            country: None,
            directory: None,
            min_confidence: Self::MIN_CONFIDENCE,
        }
    }

    /// The engine that it runs on.
    pub fn engine(&self) -> &Engine {
        self.readers[0].network().engine()
    }

    /// Reads many pieces.
    pub fn read_all(&self, pictures: &[impl AsGrey]) -> Result<Vec<Mail>> {
        task::each(self.engine(), pictures, |picture| self.read(picture))
    }

    /// Reads one piece.
    pub fn read(&self, picture: &impl AsGrey) -> Result<Mail> {
        let pyramid = Pyramid::new(picture.as_grey());
        let first =
            pyramid.levels().iter().position(|level| Size::of(level).area() <= FIRST_AREA).unwrap_or(0);
        let mail = self.search(&pyramid, first)?;
        // The print may be too small for that copy.
        if mail.postcode.is_none() && first > 0 {
            let closer = self.search(&pyramid, first - 1)?;
            return Ok(if closer.confidence >= mail.confidence { closer } else { mail });
        }
        Ok(mail)
    }

    fn search(&self, pyramid: &Pyramid, first_level: usize) -> Result<Mail> {
        let found = self.detector.detect_from(pyramid, first_level)?;
        let rotation = ocr::way_up_of(&self.readers.each_ref(), pyramid, &found)?;
        let turned =
            found.into_iter().map(|own| Detection { quad: own.quad.turned(rotation.quarters()), ..own });
        // Twice, since a line that is taller than its words reaches further.
        let join = |boxes| Vec::from_iter(ocr::runs(boxes, LINE_GAP).iter().map(|run| ocr::joined(run)));
        let quads = Vec::from_iter(join(join(turned.collect())).iter().map(|line| line.quad));
        let piece = layout::outline(
            pyramid,
            &quads,
            usual_angle(quads.iter().map(|own| (own.angle(), own.length().powi(2))), 1.0),
        );
        let lines = self.lines(pyramid, &quads)?;
        let place = |(&quad, line): (&Quad, AddressLine)| {
            let code =
                postcode::countries(self.country).filter_map(|country| seeming_code(&line, country)).max();
            Placed::new(quad, piece, line, code)
        };
        let placed = Vec::from_iter(quads.iter().zip(lines).map(place));
        let (block, verdict) = match layout::destination(layout::blocks(&placed), piece) {
            Ok(block) => (
                block.lines.clone(),
                self.postcode(pyramid, &block)?.ok_or("the address has no postcode that can be read"),
            ),
            Err(reason) => (Vec::new(), Err(reason)),
        };
        let (Size { height, width }, confidence) =
            (pyramid.size(), verdict.as_ref().map_or(0.0, |own| own.confidence));
        let given = match verdict {
            Err(reason) => Err(reason.to_owned()),
            Ok(Verdict { objection: Some(reason), .. }) => Err(reason),
            Ok(_) if confidence < self.min_confidence => Err("the postcode is not clear enough".into()),
            Ok(Verdict { code, country, .. }) => Ok((code, country.code.as_str())),
        };
        let (lines, quads) = block
            .iter()
            .map(|own| (own.line.text.clone(), own.quad.map(|corner| corner.map(f32::round))))
            .unzip();
        let (postcode, country) = given.clone().ok().unzip();
        Ok(Mail { width, height, lines, quads, postcode, country, reason: given.err(), confidence, rotation })
    }

    /// One model's reading of each box.
    fn look(
        &self,
        model: usize,
        pyramid: &Pyramid,
        boxes: impl Iterator<Item = (Quad, [f32; 2])>,
    ) -> Result<Vec<AddressLine>> {
        let reader = &self.readers[model];
        let views = Vec::from_iter(boxes.map(|(quad, room)| reader.view(pyramid, quad, room)));
        reader.decode_views(&views, |columns, _| {
            AddressLine::new(&columns, reader.network().model().alphabet())
        })
    }

    /// Each line, as print or as handwriting, whichever reads with more confidence.
    fn lines(&self, pyramid: &Pyramid, quads: &[Quad]) -> Result<Vec<AddressLine>> {
        let mut lines = self.look(0, pyramid, quads.iter().map(|&quad| (quad, ROOM)))?;
        let doubtful =
            Vec::from_iter(lines.iter_mut().zip(quads).filter(|(line, _)| line.confidence < PRINTED));
        let by_hand = self.look(1, pyramid, doubtful.iter().map(|(_, quad)| (**quad, ROOM)))?;
        for ((line, _), other) in
            doubtful.into_iter().zip(by_hand).filter(|((line, _), other)| other.confidence > line.confidence)
        {
            *line = other;
        }
        Ok(lines)
    }

    /// Both models look again at the address's last line.
    fn postcode(&self, pyramid: &Pyramid, block: &Block) -> Result<Option<Verdict>> {
        /// The power of its confidence by which a look counts.
        const TRUST: i32 = 12;
        /// For each model, its looks and the weight of each. The handwriting model knows print too, and the
        /// other is sure of handwriting that it misreads.
        const SHARES: [(usize, f32); 2] = [(2, 1.0), (LOOKS.len(), 1.5)];
        let (count, mut looks) = (block.lines.len(), Vec::new());
        let at = block.last();
        for (model, (taken, weight)) in SHARES.into_iter().enumerate() {
            let lines = self.look(
                model,
                pyramid,
                LOOKS.into_iter().take(taken).map(|room| (block.lines[at].quad, room)),
            )?;
            looks.extend(
                lines
                    .into_iter()
                    .map(|line| (weight * line.confidence.powi(TRUST).max(f32::MIN_POSITIVE), line)),
            );
        }
        let [above, just_above, below] =
            [0..at, at.saturating_sub(1)..at, at + 1..count].map(|lines| block.words(lines));
        Ok(Context { country: self.country, directory: self.directory.as_ref(), above, just_above, below }
            .weigh(&looks))
    }
}

fn seeming_code(line: &AddressLine, country: &Country) -> Option<Code> {
    let is_street = country.leads && CONVENTIONS.street.end(&line.words).is_some();
    let likely = line.candidates(country).into_iter().filter(|own| own.probability > SEEMING && !is_street);
    likely
        .map(
            |own| {
                if own.is_marked || own.code.parse::<u32>().is_err() { Code::Distinct } else { Code::Plain }
            },
        )
        .max()
}
