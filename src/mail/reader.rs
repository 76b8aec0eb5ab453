//! The task: the stages of `ocr` up to lines, then the destination and its postcode.

use serde::Serialize;

use super::conventions::{CONVENTIONS, Country};
use super::directory::Directory;
use super::layout::{self, CodeKind, PlacedLine, TextBlock};
use super::line::AddressLine;
use super::postcode::{self, Evidence, Postcode, WeightedLine};
use super::refusal::Refusal;
use crate::engine::Engine;
use crate::engine::model::Model;
use crate::error::{Error, Result};
use crate::geometry::{Quad, Rotation, Size, mean_angle};
use crate::ocr::{self, Detector, Padding, Reader};
use crate::picture::{AsGrey, Pyramid};
use crate::task;

/// The first search is in a copy of the picture with at most this many pixels.
const FIRST_AREA: usize = 1_000_000;
/// In heights: the widest gap within a line.
const LINE_GAP: f32 = 3.5;
const LINE_PADDING: Padding = Padding { ends: 0.45, sides: 0.12 };
/// Test-time augmentation of the postcode's line. The print model takes only the first few.
const POSTCODE_PADDINGS: [Padding; 5] = [
    Padding { ends: 0.8, sides: 0.2 },
    Padding { ends: 0.3, sides: 0.04 },
    Padding { ends: 0.5, sides: 0.13 },
    Padding { ends: 0.2, sides: 0.08 },
    Padding { ends: 1.2, sides: 0.3 },
];
const PRINT_PADDINGS: usize = 3;
/// The print model's postcode is final if its readings have the first confidence, and the code the second.
const PLAIN_LINE: f32 = 0.96;
const PLAIN_CODE: f32 = 0.9;
/// The handwriting model is too sure of digits by writers whom it has not seen, so it doubts a code this many times
/// as much as its readings say.
const HANDWRITING_DOUBT: f32 = 2.0;
/// The power of its confidence by which a reading counts.
const CONFIDENCE_POWER: i32 = 12;
/// A line that the print model reads with this confidence is not read as handwriting.
const PRINTED: f32 = 0.93;
/// A line seems to hold a postcode if one has this probability.
const SEEMING: f32 = 0.02;

/// What a mail piece says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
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
    pub reason: Option<Refusal>,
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
/// assert_eq!(found.postcode.as_deref(), Some("71347"));
/// # Ok::<(), bcednet::Error>(())
/// ```
#[derive(Debug)]
pub struct MailReader {
    detector: Detector,
    print: Reader,
    handwriting: Reader,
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
            print,
            handwriting,
            country: None,
            directory: None,
            min_confidence: Self::MIN_CONFIDENCE,
        }
    }

    /// The engine that it runs on.
    pub fn engine(&self) -> &Engine {
        self.print.network().engine()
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
        let mut boxes = self.detector.detect_from(pyramid, first_level)?;
        let rotation = ocr::orient(&[&self.print, &self.handwriting], pyramid, &mut boxes)?;
        let quads = ocr::line_boxes(boxes, LINE_GAP);
        let angle = mean_angle(quads.iter().map(|line| (line.angle(), line.length().powi(2))), 1.0);
        let piece = layout::outline(pyramid, &quads, angle);
        let place = |(&quad, line): (&Quad, AddressLine)| {
            let code =
                postcode::countries(self.country).filter_map(|country| seeming_code(&line, country)).max();
            PlacedLine::new(quad, piece, line, code)
        };
        let placed = Vec::from_iter(quads.iter().zip(self.recognise(pyramid, &quads)?).map(place));
        let blocks = layout::blocks(&placed);
        for block in &blocks {
            log::debug!("block {:?}", Vec::from_iter(block.lines.iter().map(|placed| &placed.line.text)));
        }
        let (address, likeliest) = match layout::destination(&blocks, piece) {
            Ok(block) => (block.lines.clone(), self.postcode(pyramid, block)?.ok_or(Refusal::NoPostcode)),
            Err(refusal) => (Vec::new(), Err(refusal)),
        };
        let confidence = likeliest.as_ref().map_or(0.0, |postcode| postcode.confidence);
        let given = likeliest.and_then(|Postcode { code, country, objection, .. }| match objection {
            Some(refusal) => Err(refusal),
            None if confidence < self.min_confidence => Err(Refusal::LowConfidence),
            None => Ok((code, country.code.as_str())),
        });
        let (lines, quads) = address
            .iter()
            .map(|placed| (placed.line.text.clone(), placed.quad.map(|corner| corner.map(f32::round))))
            .unzip();
        let ((postcode, country), Size { height, width }) = (given.clone().ok().unzip(), pyramid.size());
        Ok(Mail { width, height, lines, quads, postcode, country, reason: given.err(), confidence, rotation })
    }

    /// Each line, as print or as handwriting, whichever reads with more confidence.
    fn recognise(&self, pyramid: &Pyramid, quads: &[Quad]) -> Result<Vec<AddressLine>> {
        let mut lines = read_lines(&self.print, pyramid, quads.iter().map(|&quad| (quad, LINE_PADDING)))?;
        let doubtful =
            Vec::from_iter(lines.iter_mut().zip(quads).filter(|(line, _)| line.confidence < PRINTED));
        let boxes = doubtful.iter().map(|(_, quad)| (**quad, LINE_PADDING));
        let by_hand = read_lines(&self.handwriting, pyramid, boxes)?;
        for ((line, _), handwritten) in doubtful.into_iter().zip(by_hand) {
            if handwritten.confidence > line.confidence {
                *line = handwritten;
            }
        }
        Ok(lines)
    }

    /// The address's last line is read again, padded in several ways. The model that reads it with more confidence
    /// decides, since each is sure of some codes that it misreads in the other's kind of writing.
    fn postcode(&self, pyramid: &Pyramid, block: &TextBlock) -> Result<Option<Postcode>> {
        let last = block.last();
        let evidence = Evidence {
            country: self.country,
            directory: self.directory.as_ref(),
            above: block.lines[..last].iter().map(|placed| &placed.line.words[..]).collect(),
            below: block.lines[last + 1..].iter().map(|placed| &placed.line.words[..]).collect(),
        };
        let read = |reader: &Reader, paddings: &[Padding], doubt: f32| {
            let lines = read_lines(
                reader,
                pyramid,
                paddings.iter().map(|&padding| (block.lines[last].quad, padding)),
            )?;
            log::debug!("read {:?}", Vec::from_iter(lines.iter().map(|line| (&line.text, line.confidence))));
            let confidence = lines.iter().map(|line| line.confidence).sum::<f32>() / lines.len() as f32;
            let weighted = |line: AddressLine| WeightedLine {
                weight: line.confidence.powi(CONFIDENCE_POWER).max(f32::MIN_POSITIVE),
                line,
            };
            Ok::<_, Error>((
                confidence,
                evidence.weigh(&Vec::from_iter(lines.into_iter().map(weighted)), doubt),
            ))
        };
        let (as_print, printed) = read(&self.print, &POSTCODE_PADDINGS[..PRINT_PADDINGS], 1.0)?;
        if as_print > PLAIN_LINE && printed.as_ref().is_some_and(|code| code.confidence > PLAIN_CODE) {
            return Ok(printed);
        }
        let (as_handwriting, handwritten) = read(&self.handwriting, &POSTCODE_PADDINGS, HANDWRITING_DOUBT)?;
        Ok(if as_print > as_handwriting { printed } else { handwritten })
    }
}

fn read_lines(
    reader: &Reader,
    pyramid: &Pyramid,
    boxes: impl Iterator<Item = (Quad, Padding)>,
) -> Result<Vec<AddressLine>> {
    reader.decode_boxes(pyramid, boxes, |columns, _| {
        AddressLine::new(&columns, reader.network().model().alphabet())
    })
}

fn seeming_code(line: &AddressLine, country: &'static Country) -> Option<CodeKind> {
    let field = line.field(country).filter(|field| field.probability() > SEEMING)?;
    if country.leads && CONVENTIONS.street.end(&line.words).is_some() {
        return None;
    }
    let is_distinct = field.is_named
        || field.places.iter().any(|&(_, probability)| probability > SEEMING)
        || field
            .codes
            .iter()
            .any(|(code, probability)| *probability > SEEMING && code.parse::<u32>().is_err());
    Some(if is_distinct { CodeKind::Distinct } else { CodeKind::Plain })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ocr::fake;

    /// A piece with a street above this `town` line, from each of these corners.
    fn read(corners: &[[f32; 2]], town: &'static str) -> Mail {
        let lines = corners.iter().flat_map(|&[left, top]| {
            [[left, top, left + 60.0, top + 20.0], [left, top + 30.0, left + 240.0, top + 50.0]]
                .map(Quad::upright)
        });
        let reader = || fake::reader(move |width| if width > 200 { town } else { "12 Elm St" });
        MailReader::with_parts(fake::detector(lines), reader(), reader()).read(&fake::page()).unwrap()
    }

    #[test]
    fn the_central_address_is_the_destination() {
        let mail = read(&[[20.0, 20.0], [220.0, 200.0]], "Boise ID 83702");
        assert_eq!((mail.postcode.as_deref(), mail.country, mail.reason), (Some("83702"), Some("US"), None));
        assert_eq!(mail.lines, ["12 Elm St", "Boise ID 83702"]);
        assert!(mail.quads[1].contains([340.0, 240.0]));
    }

    #[test]
    fn each_refusal_has_its_own_reason() {
        assert_eq!(read(&[], "").reason, Some(Refusal::NoAddress));
        assert_eq!(read(&[[20.0, 20.0]], "Boise ID 83702").reason, Some(Refusal::OnlySender));
        assert_eq!(
            read(&[[245.0, 120.0], [245.0, 280.0]], "Boise ID 83702").reason,
            Some(Refusal::AmbiguousDestination)
        );
        assert_eq!(
            read(&[[220.0, 200.0]], "75001 Paris").reason,
            Some(Refusal::UnclearCountry("75001".into()))
        );
    }
}
