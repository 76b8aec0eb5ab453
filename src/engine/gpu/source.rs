//! A shader variant's text: its constants, then its fragments with the marked loops written out.

use std::fmt::Write;

use super::tile::LoadPath;

/// A dispatch has at most this many workgroups along x. The rest fold into z.
pub const FOLD: usize = 1 << 15;

macro_rules! job {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// What changes from dispatch to dispatch. Tensors are given by their offset in the arena, in words.
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct Job {
            $($(#[$doc])* pub $field: u32,)*
        }

        const JOB: &str = concat!("struct Job {", $(stringify!($field), ": i32, ",)* "}\n");
    };
}

job! {
    images,
    /// Of a block's sums, before pooling.
    height,
    width,
    input,
    unpool,
    link0,
    link1,
    bits,
    values,
    indices,
    scores,
    scratch,
    results,
    shift,
    merge_shift,
    first_step,
    /// Not 0 if they are wanted.
    logits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shader {
    Block(Convolution, LoadPath),
    Expand,
    Argmax,
    Dense,
    Lstm,
}

/// What a block's convolution adds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convolution {
    Adapter,
    Xnor,
    XnorMerged,
    Linear,
    Float,
}

macro_rules! fragments {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),*)
    };
}

impl Shader {
    fn template(self) -> String {
        let parts: &[&str] = match self {
            Self::Block(sums, load_path) => &[
                fragments!("block", "pool", "threshold"),
                match load_path {
                    LoadPath::Direct => fragments!("weights/direct"),
                    LoadPath::Staged => fragments!("weights/staged"),
                    LoadPath::Shuffled => fragments!("weights/shuffled"),
                },
                match sums {
                    Convolution::Adapter => fragments!("adapter"),
                    Convolution::Xnor => fragments!("planes", "unpool", "xnor_convolution", "mismatches"),
                    Convolution::XnorMerged => fragments!("planes", "unpool", "xnor_convolution", "merged"),
                    Convolution::Linear => fragments!("planes", "linear"),
                    Convolution::Float => fragments!("planes", "float"),
                },
            ],
            Self::Expand => &[fragments!("planes", "unpool", "expand")],
            Self::Argmax => &[fragments!("argmax")],
            Self::Dense => &[fragments!("products", "dense")],
            Self::Lstm => &[fragments!("products", "lstm")],
        };
        fragments!("bindings").to_owned() + &parts.concat()
    }
}

/// Everything that sets one pipeline apart from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub shader: Shader,
    /// Invocations in a workgroup.
    pub lanes: usize,
    pub numbers: Vec<(&'static str, usize)>,
    pub flags: Vec<(&'static str, bool)>,
}

impl Variant {
    pub fn source(&self) -> String {
        let mut text = JOB.to_owned();
        let numbers = self.numbers.iter().chain(&[("FOLD", FOLD)]).copied().chain([("LANES", self.lanes)]);
        let numbers = numbers.map(|(name, number)| (name, number.to_string()));
        for (name, value) in numbers.chain(self.flags.iter().map(|(name, flag)| (*name, flag.to_string()))) {
            let _ = writeln!(text, "const {name} = {value};");
        }
        self.unroll(&self.shader.template().lines().collect::<Vec<_>>(), &mut text);
        text
    }

    /// Writes `for (var i = 0; i < COUNT; i++) { // unroll` as COUNT blocks, with `i` a constant in each.
    /// `// unroll unless FLAG` leaves the loop where that flag is set.
    fn unroll(&self, mut lines: &[&str], text: &mut String) {
        while let Some(line) = lines.split_off_first() {
            let words: Vec<_> = line.split([' ', ';']).filter(|word| !word.is_empty()).collect();
            let ["for", "(var", name, "=", "0", _, "<", count, _, "{", "//", "unroll", ref exception @ ..] =
                words[..]
            else {
                text.extend([line, "\n"]);
                continue;
            };
            if matches!(exception, &["unless", flag] if self.flags.contains(&(flag, true))) {
                text.extend([line, "\n"]);
                continue;
            }
            let named = self.numbers.iter().find(|(name, _)| *name == count).map(|(_, number)| *number);
            let count =
                named.or(count.parse().ok()).expect("an unrolled loop counts to a number of the variant");
            let end = format!("{}}}", &line[..line.len() - line.trim_start().len()]);
            let length =
                lines.iter().position(|line| *line == end).expect("a loop ends at its own indentation");
            let body = lines.split_off(..=length).expect("the lines up to its end");
            for index in 0..count {
                let _ = writeln!(text, "{{ const {name} = {index};");
                self.unroll(body, text);
            }
        }
    }
}
