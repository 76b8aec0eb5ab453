//! The CRNN: the text of a crop that shows one word or line.

use image::imageops;
use rayon::prelude::*;

use super::augment::{Look, ROUNDS, View, Vote};
use super::decode::{self, Columns, Lexicon, Rules};
use super::reading::{Reading, Word, known, length};
use crate::engine::model::{Head, Model};
use crate::engine::{Engine, Extras, Network};
use crate::error::{Error, Result};
use crate::geometry::{Quad, Size};
use crate::picture::{self, AsGrey, Pyramid};
use crate::task;

/// The longest line, in heights of its crop.
const MAX_ASPECT: f32 = 1000.0;
/// A crop this much taller than wide may hold a word that runs up or down.
pub(super) const TALL: f32 = 1.5;
/// A turned reading wins only with this many characters, since a lone letter is tall too.
const LEAST_TURNED: usize = 3;
/// The room that the reader gets at a box's ends, and above and below it, in heights.
pub(super) const ROOM: [f32; 2] = [0.15, 0.1];
/// Columns of input in one run of the network, which bounds the memory for logits.
const RUN_COLUMNS: usize = 1 << 14;

/// A crop as the network takes it. It is small, whatever the picture's size.
#[derive(Clone, Debug)]
pub struct Line {
    pub(super) size: Size,
    /// The ways up that it may be, level first. A blank crop has none.
    pub(super) views: Vec<(View, Quad)>,
}

/// Reads words and lines.
///
/// ```
/// use bcednet::{Engine, Options, Reader, picture};
///
/// let task = Reader::new(&Engine::new(Options::default())?)?;
/// let found = task.read_crop(&picture::open("assets/samples/word.png")?)?;
/// assert_eq!(found.text, "COMPANY");
/// # Ok::<(), bcednet::Error>(())
/// ```
pub struct Reader {
    network: Network,
    rules: Rules,
}

impl Reader {
    /// With the embedded model, `reader`.
    pub fn new(engine: &Engine) -> Result<Self> {
        Self::with_model(engine, Model::named("reader")?)
    }

    /// With any trained model that has an LSTM.
    pub fn with_model(engine: &Engine, model: Model) -> Result<Self> {
        Ok(Self { network: task::load(engine, model, Head::Ctc)?, rules: Rules::default() })
    }

    /// Reads only these characters. Spaces are dropped unless one is among them.
    pub fn allow(mut self, characters: &str) -> Result<Self> {
        self.rules.allow(characters, self.network.model().alphabet())?;
        Ok(self)
    }

    /// Reads only these entries: see [`Lexicon`].
    pub fn lexicon<'a>(mut self, entries: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        self.rules.lexicon = Some(Lexicon::new(entries, self.network.model().alphabet())?);
        Ok(self)
    }

    /// The network beneath.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Reads one word or line.
    pub fn read_crop(&self, crop: &impl AsGrey) -> Result<Reading> {
        Ok(self.run(&[&self.prepare(crop)?])?.remove(0))
    }

    /// Reads many, which is faster than one at a time. The outer error is the device's, and an inner one is
    /// that crop's alone.
    pub fn read_crops(&self, crops: &[impl AsGrey]) -> Result<Vec<Result<Reading>>> {
        let threads = self.network.engine().threads();
        let lines: Vec<_> = threads.install(|| crops.par_iter().map(|crop| self.prepare(crop)).collect());
        let mut readings = self.run(&Vec::from_iter(lines.iter().flatten()))?.into_iter();
        Ok(lines.into_iter().map(|line| line.map(|_| readings.next().expect("one for each line"))).collect())
    }

    /// The first half of [`read_crop`](Self::read_crop), after which the picture can be dropped. It refuses
    /// a line that is over 1,000 times as long as it is high.
    pub fn prepare(&self, crop: &impl AsGrey) -> Result<Line> {
        let (grey, height) = (crop.as_grey(), self.network.model().graph().input().height);
        let Some(inked) = picture::trim(&grey) else {
            return Ok(Line { size: grey.size(), views: Vec::new() });
        };
        let aspect = inked.size.width as f32 / inked.size.height as f32;
        if aspect > MAX_ASPECT {
            return Err(Error::Input(format!("the line is over {MAX_ASPECT} times as long as it is high")));
        }
        let size = Size { height, width: picture::line_width(aspect, height) };
        let mut level = View { grey: picture::resize_part(&grey, inked, size), hue: None };
        if level.is_short() {
            level.hue = crop.as_hue().map(|hue| picture::resize_part(&hue, inked, size));
        }
        let mut views = vec![(level, Quad::from(inked))];
        if (TALL..MAX_ASPECT).contains(&aspect.recip()) {
            let size = Size { height: picture::line_width(aspect.recip(), height), width: height };
            let upright = picture::resize_part(&grey, inked, size);
            let turns = [(imageops::rotate90(&upright), 1), (imageops::rotate270(&upright), 3)];
            views.extend(
                turns.map(|(grey, quarters)| (View { grey, hue: None }, Quad::from(inked).turned(quarters))),
            );
        }
        Ok(Line { size: grey.size(), views })
    }

    /// The second half, for a batch. A line's result does not depend on the others.
    pub fn run(&self, lines: &[&Line]) -> Result<Vec<Reading>> {
        Ok(lines
            .iter()
            .zip(self.words(lines)?)
            .map(|(line, words)| Reading::new(line.size, known(words)))
            .collect())
    }

    /// Each line's words, those in unknown scripts too.
    pub(super) fn words<'a>(&self, lines: &[&'a Line]) -> Result<Vec<Vec<Word>>> {
        let height = self.network.model().graph().input().height;
        let views = lines.iter().flat_map(|line| &line.views);
        if views.clone().any(|(view, _)| view.grey.height() as usize != height) {
            return Err(Error::Input("a line was prepared for another model".into()));
        }
        let spell = |columns, quad| self.spell(columns, quad);
        let mut found =
            self.look(views.map(|view| (view, Look::Plain)).collect(), spell)?.into_iter().flatten();
        let open_vote = |line: &&'a Line| {
            let mut vote = Vote::default();
            let view = way_up(line.views.iter().zip(found.by_ref())).map(|(view, words)| {
                vote.add(words);
                view
            });
            (view.filter(|(view, _)| view.is_short()), vote)
        };
        let mut votes: Vec<_> = lines.iter().map(open_vote).collect();
        for round in ROUNDS {
            let open = votes.iter_mut().filter_map(|(view, vote)| Some(((*view)?, vote)));
            let open: Vec<_> = open.filter(|(_, vote)| vote.is_open()).collect();
            let looks = open.iter().flat_map(|&(view, _)| round.iter().map(move |&look| (view, look)));
            let mut found = self.look(looks.collect(), spell)?.into_iter();
            for (_, vote) in open {
                found.by_ref().take(round.len()).flatten().for_each(|words| vote.add(words));
            }
        }
        Ok(votes.into_iter().map(|(_, vote)| vote.winner()).collect())
    }

    /// A box of a picture, with this `room` at its ends, and above and below it, in heights. The quad is as
    /// long as the view, and as high as the box.
    pub(crate) fn view(&self, pyramid: &Pyramid, quad: Quad, room: [f32; 2]) -> (View, Quad) {
        let [along, across] = room.map(|share| share * quad.height());
        let (roomy, height) = (quad.grown(along, across), self.network.model().graph().input().height);
        let width = picture::line_width((roomy.length() / roomy.height()).min(MAX_ASPECT), height);
        (View { grey: pyramid.cut(roomy, Size { height, width }), hue: None }, quad.grown(along, 0.0))
    }

    /// What `decode` makes of a plain look at each view.
    pub(crate) fn decode_views<T: Send>(
        &self,
        views: &[(View, Quad)],
        decode: impl Fn(Columns, Quad) -> T + Sync,
    ) -> Result<Vec<T>> {
        Ok(self
            .look(views.iter().map(|view| (view, Look::Plain)).collect(), decode)?
            .into_iter()
            .flatten()
            .collect())
    }

    /// The same for each look that can be taken. Inputs of one width run together, and none is padded.
    fn look<T: Send>(
        &self,
        looks: Vec<(&(View, Quad), Look)>,
        decode: impl Fn(Columns, Quad) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let (height, classes) =
            (self.network.model().graph().input().height, self.network.model().alphabet().classes());
        let input = |(at, &((view, quad), look)): (usize, &(&(View, Quad), Look))| {
            Some((at, view.input(look, self.network.model().preprocessing())?, *quad))
        };
        let run = |inputs: &[(usize, Vec<i8>, Quad)]| {
            let pictures = Vec::from_iter(inputs.iter().map(|(_, pixels, _)| &pixels[..])).concat();
            let logits = self
                .network
                .run(&pictures, Size { height, width: inputs[0].1.len() / height }, Extras::default())?
                .logits;
            let each = inputs.par_iter().zip(logits.par_chunks(logits.len() / inputs.len()));
            Ok(each
                .map(|((at, _, quad), logits)| {
                    (*at, decode(Columns::from_logits(logits.to_vec(), classes), *quad))
                })
                .collect())
        };
        let read = || {
            let mut inputs: Vec<_> = looks.par_iter().enumerate().filter_map(input).collect();
            inputs.sort_by_key(|(_, pixels, _)| pixels.len());
            let widths = inputs.chunk_by(|a, b| a.1.len() == b.1.len());
            let batches: Vec<_> = widths
                .flat_map(|same| same.chunks((RUN_COLUMNS * height / same[0].1.len()).max(1)))
                .collect();
            batches.into_par_iter().with_max_len(1).map(run).collect::<Result<Vec<Vec<_>>>>()
        };
        let mut found = Vec::from_iter(looks.iter().map(|_| None));
        for (at, own) in self.network.engine().threads().install(read)?.into_iter().flatten() {
            found[at] = Some(own);
        }
        Ok(found)
    }

    /// The words of a line that lies in `quad`.
    pub(super) fn spell(&self, columns: Columns, quad: Quad) -> Vec<Word> {
        let word = |decode::Phrase { text, confidence, extent }| Word {
            text,
            confidence,
            quad: quad.part(extent.start, extent.end),
            line: 0,
        };
        decode::words(columns, self.network.model(), &self.rules).into_iter().map(word).collect()
    }
}

/// The number of them that are likely to be right.
fn merit(words: &[Word]) -> f32 {
    words.iter().map(|word| word.confidence * length(word) as f32).sum()
}

/// Of a line's views, level first, the one whose words have the most merit.
fn way_up<V>(views: impl Iterator<Item = (V, Vec<Word>)>) -> Option<(V, Vec<Word>)> {
    views.reduce(|best, turned| {
        let is_long = turned.1.iter().map(length).sum::<usize>() >= LEAST_TURNED;
        if is_long && merit(&turned.1) > merit(&best.1) { turned } else { best }
    })
}
