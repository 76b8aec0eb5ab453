//! The likeliest spellings of one word: CTC prefix beam search.

/// Spellings kept at each step.
const WIDTH: usize = 24;
/// A spelling this much less likely than the best is dropped.
const LEAST_SHARE: f64 = 2e-4;

/// A spelling, and the probability of the paths that give it.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub classes: Vec<u16>,
    /// Of the paths that end in a blank.
    closed: f64,
    /// Of those that end in its last class.
    open: f64,
}

impl Candidate {
    pub fn probability(&self) -> f64 {
        self.closed + self.open
    }
}

/// Each step lists its classes that are worth trying, with their probabilities. The likeliest comes first in
/// the result, whose probabilities are to be multiplied by the number that comes with it.
pub fn search(steps: impl Iterator<Item = Vec<(u16, f64)>>) -> (Vec<Candidate>, f64) {
    let (mut beam, mut scale) = (vec![Candidate { classes: Vec::new(), closed: 1.0, open: 0.0 }], 1.0);
    for step in steps {
        let of = |wanted: u16| step.iter().find(|(class, _)| *class == wanted).map_or(0.0, |entry| entry.1);
        let floor = LEAST_SHARE * step.iter().map(|entry| entry.1).fold(0.0, f64::max);
        let mut grown = Vec::new();
        for candidate in &mut beam {
            let (last, total) = (candidate.classes.last().copied(), candidate.probability());
            for &(class, probability) in step.iter().filter(|(class, _)| *class != 0) {
                let open = probability * if last == Some(class) { candidate.closed } else { total };
                if open > floor {
                    grown.push(Candidate {
                        classes: [&candidate.classes[..], &[class]].concat(),
                        closed: 0.0,
                        open,
                    });
                }
            }
            (candidate.closed, candidate.open) = (total * of(0), candidate.open * last.map_or(0.0, of));
        }
        let known = beam.len();
        for candidate in grown {
            match beam[..known].iter_mut().find(|other| other.classes == candidate.classes) {
                Some(same) => same.open += candidate.open,
                None => beam.push(candidate),
            }
        }
        beam.sort_by(|a, b| b.probability().total_cmp(&a.probability()));
        let best = beam[0].probability().max(f64::MIN_POSITIVE);
        beam.truncate(beam.partition_point(|other| other.probability() > LEAST_SHARE * best).clamp(1, WIDTH));
        beam.iter_mut().for_each(|candidate| {
            (candidate.closed, candidate.open) = (candidate.closed / best, candidate.open / best)
        });
        scale *= best;
    }
    (beam, scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelling_gets_the_sum_of_its_paths() {
        // Over two steps, "a" is aa, a- or -a: 0.16 + 0.24 + 0.24. The best single path is --, at 0.36.
        let (beam, scale) = search([(); 2].into_iter().map(|()| vec![(0, 0.6), (1, 0.4)]));
        let found: Vec<_> =
            beam.iter().map(|c| (c.classes.clone(), (100.0 * scale * c.probability()).round())).collect();
        assert_eq!(found, [(vec![1], 64.0), (vec![], 36.0)]);
    }

    #[test]
    fn only_a_blank_doubles_a_letter() {
        let best = |classes: [u16; 3]| {
            search(classes.into_iter().map(|class| vec![(class, 1.0)])).0[0].classes.clone()
        };
        assert_eq!(best([1, 1, 1]), [1]);
        assert_eq!(best([1, 0, 1]), [1, 1]);
    }
}
