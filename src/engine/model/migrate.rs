//! Format 1 states no head or preprocessing, so they are inferred as its release inferred them.
//! Models, checkpoints and recipes all come through here.

use super::{Alphabet, Architecture, Graph, Head};

/// The alphabets that marked a head.
const MARKERS: [(&str, Head); 2] = [("□■", Head::WordRegions), ("←↑→↓⠁⠂⠄⠈⠐⠠⠿—╲↔", Head::BrailleCells)];

impl Architecture {
    /// From what format 1 states.
    pub fn from_format_1(name: String, alphabet: Alphabet, graph: Graph) -> Self {
        let marked = MARKERS.into_iter().find(|(marker, _)| alphabet.to_string() == *marker);
        let (head, alphabet) = match marked {
            _ if graph.lstm().is_some() => (Head::Ctc, alphabet),
            Some((_, head)) => (head, Alphabet::default()),
            None => (Head::PixelClasses, alphabet),
        };
        Self { name, head, preprocessing: head.usual_preprocessing(), alphabet, graph }
    }
}
