//! Choosing a typeface at random, for a use and a text.

use std::collections::{HashMap, HashSet};

use rand::distr::weighted::WeightedIndex;

use super::font::Font;
use super::typeface::{self, Kind, Typeface};
use crate::synth::Rng;

/// Fewer fonts than this were picked on purpose, so none is held out.
const SMALL_COLLECTION: usize = 100;
/// How many typefaces are drawn for a text before all are searched for one that covers it.
const DRAWS: usize = 24;

/// Which of a folder's fonts to draw with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fonts {
    /// Those for training: fifteen families in sixteen, or all of a small collection.
    Training,
    /// The other families, for testing, or again all of a small collection.
    HeldOut,
}

/// What a typeface is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Signs: any lettering, and the plainer the more often.
    Lettering,
    /// Running text.
    Body,
    Of(Kind),
}

impl Role {
    fn weight(self, typeface: &Typeface) -> f32 {
        let Typeface { kind, likeness, capitals_only, .. } = *typeface;
        // Running text is mostly upright and of regular weight.
        let font = &typeface.font;
        let upright: f32 = if font.is_slanted { 0.25 } else { 1.0 };
        let regular = if (350.0..550.0).contains(&font.weight) { 1.0 } else { 0.45 };
        let usual = upright * regular * if typeface.is_ubiquitous() { 5.0 } else { 1.0 };
        match (self, kind) {
            (Self::Lettering, Kind::SevenSegment) => 0.0,
            (Self::Lettering, _) => upright.sqrt() * likeness.powi(4),
            (Self::Body, Kind::Text | Kind::Mono) if !capitals_only => usual * likeness.powi(6),
            (Self::Of(Kind::Mono), Kind::Mono) if !capitals_only => usual * likeness.powi(4),
            (Self::Of(Kind::Mono), _) => 0.0,
            (Self::Of(wanted), _) => f32::from(wanted == kind),
            (Self::Body, _) => 0.0,
        }
    }
}

pub struct Catalogue {
    typefaces: Vec<Typeface>,
    /// Only for the roles that some typeface can fill.
    weights: HashMap<Role, WeightedIndex<f32>>,
}

impl Catalogue {
    /// `None` if no font is fit to draw with.
    pub fn new(mut fonts: Vec<Font>, choice: Fonts) -> Option<Self> {
        fonts.sort_by(|a, b| a.face.cmp(&b.face));
        fonts.dedup_by(|next, first| (next.face == first.face).then(|| first.merge(next)).is_some());
        let mut typefaces = typeface::classify(fonts);
        let holds_out = typefaces.len() >= SMALL_COLLECTION;
        let is_held_out = |typeface: &Typeface| holds_out && typeface.is_held_out();
        let held_out: HashSet<_> =
            typefaces.iter().filter(|face| is_held_out(face)).map(Typeface::stem).collect();
        typefaces.retain(|typeface| match choice {
            Fonts::Training => !held_out.contains(&typeface.stem()),
            Fonts::HeldOut => !holds_out || is_held_out(typeface),
        });
        // A design of many faces does not crowd out the rest.
        let mut faces = HashMap::<&str, f32>::new();
        typefaces.iter().for_each(|typeface| *faces.entry(typeface.design()).or_default() += 1.0);
        let weighted = |role: Role| {
            let weights =
                typefaces.iter().map(|typeface| role.weight(typeface) / faces[typeface.design()].sqrt());
            Some((role, WeightedIndex::new(weights).ok()?))
        };
        let kinds =
            [Kind::Mono, Kind::Display, Kind::Script, Kind::Handwriting, Kind::DotMatrix, Kind::SevenSegment];
        let roles = [Role::Lettering, Role::Body].into_iter().chain(kinds.map(Role::Of));
        let weights: HashMap<_, _> = roles.filter_map(weighted).collect();
        weights.contains_key(&Role::Lettering).then_some(Self { typefaces, weights })
    }

    pub fn count(&self) -> usize {
        self.typefaces.len()
    }

    /// A typeface for a role or, if there is none, for running text or any lettering.
    pub fn pick(&self, role: Role, rng: &mut Rng) -> &Typeface {
        let weights = [role, Role::Body, Role::Lettering].iter().find_map(|role| self.weights.get(role));
        &self.typefaces[rng.sample(weights.expect("there is lettering"))]
    }

    /// A typeface that can draw all of a text, in its role if one is soon found.
    pub fn covering(&self, text: &str, role: Role, rng: &mut Rng) -> Option<&Typeface> {
        let (before, after) = self.typefaces.split_at(rng.below(self.typefaces.len()));
        let others = after.iter().chain(before).filter(|typeface| typeface.kind != Kind::SevenSegment);
        (0..DRAWS).map(|_| self.pick(role, rng)).chain(others).find(|typeface| typeface.font.covers(text))
    }
}
