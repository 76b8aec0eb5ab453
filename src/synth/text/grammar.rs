//! Amounts, dates, addresses, codes and source code, from the rules in `assets/grammar.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::vocabulary::{self, Case};
use crate::synth::materials::Script;
use crate::synth::{Materials, Rng};

static RULES: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let rules: HashMap<String, String> =
        toml::from_str(include_str!("../../../assets/grammar.toml")).expect("a tested asset");
    let alternative = |text: &str| {
        Some(text.trim_matches([' ', '\n'])).filter(|text| !text.is_empty()).unwrap_or(" ").into()
    };
    rules.into_iter().map(|(name, rule)| (name, rule.split('¦').map(alternative).collect())).collect()
});

pub fn expand(rule: &str, materials: &Materials, rng: &mut Rng) -> String {
    let mut text = String::new();
    append(rule, &mut text, materials, rng);
    text
}

/// Of a few expansions, the one whose length is nearest.
pub fn nearest(rule: &str, length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let mut best = expand(rule, materials, rng);
    let misfit = |text: &str| text.chars().count().abs_diff(length);
    for _ in 0..5 {
        if misfit(&best) > length / 6 {
            best = std::cmp::min_by_key(best, expand(rule, materials, rng), |text| misfit(text));
        }
    }
    best
}

/// Expansions side by side, cut to about `length` characters from either end.
pub fn filling(rule: &str, length: usize, materials: &Materials, rng: &mut Rng) -> String {
    let mut text = expand(rule, materials, rng);
    while 8 * text.chars().count() < 7 * length {
        text.push(if rule == "record" { rng.character(" \t") } else { ' ' });
        append(rule, &mut text, materials, rng);
    }
    let excess = text.chars().count().saturating_sub(length);
    if excess <= length / 8 {
        return text;
    }
    text.chars().skip(rng.weighted(&[(0, 3), (excess, 2), (excess / 2, 1)])).take(length).collect()
}

fn append(rule: &str, text: &mut String, materials: &Materials, rng: &mut Rng) {
    let word = |case: Case, rng: &mut Rng| {
        let script = if case == Case::Lower { Script::Latin } else { vocabulary::script(materials, rng) };
        case.apply(&vocabulary::word(script, 3 + rng.below(5), materials, rng))
    };
    match rule {
        "d" => text.push(rng.character("0123456789")),
        "n" => {
            let limit = *rng.pick(&[9, 99, 99, 999]);
            *text += &(1 + rng.below(limit)).to_string();
        }
        "A" => text.push(rng.character("ABCDEFGHIJKLMNOPQRSTUVWXYZ")),
        "a" => text.push(rng.character("abcdefghijklmnopqrstuvwxyz")),
        "w" => *text += &word(Case::Lower, rng),
        "W" => *text += &word(Case::Title, rng),
        "U" => *text += &word(Case::Upper, rng),
        "leet" => {
            for letter in word(*rng.pick(&[Case::Upper, Case::Lower]), rng).chars() {
                let at = "OoIlSBZGEA".find(letter).filter(|_| rng.chance(0.45));
                text.push(at.map_or(letter, |at| b"0011582634"[at].into()));
            }
        }
        _ => {
            let mut rest = rng.pick(&RULES[rule]).as_str();
            while let Some((literal, after)) = rest.split_once('‹') {
                let (name, after) = after.split_once('›').expect("a tested asset");
                *text += literal;
                append(name, text, materials, rng);
                rest = after;
            }
            *text += rest;
        }
    }
}
