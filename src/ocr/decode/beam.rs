//! The likeliest spellings of one word: CTC prefix beam search.

/// Spellings kept at each step.
const WIDTH: usize = 24;
/// A spelling this much less likely than the best is dropped.
const LEAST_SHARE: f32 = 5e-4;

/// A spelling in the beam, and the probability of the paths that give it.
#[derive(Clone, Copy)]
struct Hypothesis {
    /// Its place in the tree of spellings.
    node: usize,
    /// Of the paths that end in a blank.
    ends_in_blank: f32,
    /// Of those that end in its last class.
    ends_in_class: f32,
}

impl Hypothesis {
    fn probability(&self) -> f32 {
        self.ends_in_blank + self.ends_in_class
    }
}

/// A spelling, as a shorter one and one more class.
#[derive(Clone, Copy)]
struct Prefix {
    parent: usize,
    class: u16,
    length: usize,
}

/// A search over a word's steps.
pub struct Beam {
    entries: Vec<Hypothesis>,
    /// The first is the empty spelling.
    tree: Vec<Prefix>,
    /// The entries' probabilities are to be multiplied by this, which keeps the best at 1.
    scale: f64,
    /// Kept for its memory: for each entry and each class of a step, what the one gains with the other.
    growth: Vec<f32>,
}

impl Beam {
    pub fn new() -> Self {
        let (empty, root) = (
            Hypothesis { node: 0, ends_in_blank: 1.0, ends_in_class: 0.0 },
            Prefix { parent: usize::MAX, class: 0, length: 0 },
        );
        Self { entries: vec![empty], tree: vec![root], scale: 1.0, growth: Vec::new() }
    }

    /// Takes a step with this probability of a `blank`, and these other `classes` that are worth trying.
    /// Only a class that `fits` a place, from 0, is put there.
    pub fn step(&mut self, blank: f32, classes: &[(u16, f32)], fits: impl Fn(usize, u16) -> bool) {
        let Self { entries, tree, growth, .. } = self;
        growth.clear();
        for entry in entries.iter() {
            let before = |class| match tree[entry.node] {
                Prefix { length, .. } if !fits(length, class) => 0.0,
                last if last.class == class => entry.ends_in_blank,
                _ => entry.probability(),
            };
            growth.extend(classes.iter().map(|&(class, probability)| probability * before(class)));
        }
        for at in 0..entries.len() {
            let (entry, node) = (entries[at], tree[entries[at].node]);
            let ends_in_class =
                classes.iter().position(|&(class, _)| class == node.class).map_or(0.0, |place| {
                    let parent = entries.iter().position(|other| other.node == node.parent);
                    let grown = parent
                        .map_or(0.0, |parent| std::mem::take(&mut growth[parent * classes.len() + place]));
                    entry.ends_in_class * classes[place].1 + grown
                });
            entries[at] = Hypothesis { ends_in_blank: entry.probability() * blank, ends_in_class, ..entry };
        }
        let kept = entries.iter().map(Hypothesis::probability);
        let best = kept.chain(growth.iter().copied()).fold(f32::MIN_POSITIVE, f32::max);
        for (at, &ends_in_class) in
            growth.iter().enumerate().filter(|(_, ends_in_class)| **ends_in_class > LEAST_SHARE * best)
        {
            let parent = entries[at / classes.len()].node;
            tree.push(Prefix {
                parent,
                class: classes[at % classes.len()].0,
                length: tree[parent].length + 1,
            });
            entries.push(Hypothesis { node: tree.len() - 1, ends_in_blank: 0.0, ends_in_class });
        }
        entries.retain(|entry| entry.probability() > LEAST_SHARE * best);
        if entries.len() > WIDTH {
            // The bits of positive floats are in their order.
            entries.select_nth_unstable_by_key(WIDTH, |entry| !entry.probability().to_bits());
            entries.truncate(WIDTH);
        }
        entries.iter_mut().for_each(|entry| {
            (entry.ends_in_blank, entry.ends_in_class) =
                (entry.ends_in_blank / best, entry.ends_in_class / best)
        });
        self.scale *= f64::from(best);
    }

    /// Each spelling, with its probability as a multiple of [`scale`](Self::scale).
    pub fn spellings(&self) -> impl Iterator<Item = (Vec<u16>, f32)> {
        self.entries.iter().map(|entry| {
            let nodes = std::iter::successors(self.tree.get(entry.node), |node| self.tree.get(node.parent));
            let mut classes: Vec<_> = nodes.map(|node| node.class).take_while(|&class| class > 0).collect();
            classes.reverse();
            (classes, entry.probability())
        })
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each spelling with its probability in percent, after steps with these probabilities of class 1.
    fn search(steps: &[f32]) -> Vec<(Vec<u16>, f64)> {
        let mut beam = Beam::new();
        steps.iter().for_each(|&probability| beam.step(1.0 - probability, &[(1, probability)], |_, _| true));
        beam.spellings()
            .map(|(classes, share)| (classes, (100.0 * beam.scale() * f64::from(share)).round()))
            .collect()
    }

    #[test]
    fn a_spelling_gets_the_sum_of_its_paths() {
        // Over two steps, "a" is aa, a- or -a: 0.16 + 0.24 + 0.24. The best single path is --, at 0.36.
        assert_eq!(search(&[0.4, 0.4]), [(vec![], 36.0), (vec![1], 64.0)]);
    }

    #[test]
    fn only_a_blank_doubles_a_letter() {
        assert_eq!(search(&[1.0, 1.0, 1.0]), [(vec![1], 100.0)]);
        assert_eq!(search(&[1.0, 0.0, 1.0]), [(vec![1, 1], 100.0)]);
    }
}
