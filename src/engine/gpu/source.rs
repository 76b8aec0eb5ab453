//! A shader variant's text. The files of `shaders/` are WGSL, in which the host does four things:
//!
//! - `// import NAME` brings in that file, once.
//! - `override NAME: T;` becomes an untyped `const`, so that it can size arrays and index them.
//! - `for (var i = FIRST; i < END; i++) { // unroll` is written out, with `i` a constant in each copy. Some drivers
//!   otherwise keep arrays of sums in memory.
//! - `if FLAG {`, on an `override`, leaves only the branch that is taken. Compilers inline before they fold, so dead
//!   branches cost them seconds.

use std::fmt::Write;

use super::tile::{LoadPath, Popcount};

/// A dispatch has at most this many workgroups along x. The rest fold into z.
pub const FOLD: usize = 1 << 15;
/// The most batches that share a dispatch.
pub const MOST_JOBS: usize = 64;

macro_rules! job {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// One batch's part of a dispatch. Tensors are given by their offset in the arena, in words.
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct Job {
            $($(#[$doc])* pub $field: u32,)*
        }

        /// What `// import job` brings.
        const JOB: &str = concat!("struct Job {\n", $("    ", stringify!($field), ": i32,\n",)* "}\n");
    };
}

job! {
    /// Its workgroups, along x and z.
    start,
    end,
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
    /// Of an LSTM. A block's is 0.
    first_step,
    /// Not 0 if they are wanted.
    logits,
    /// A number that is this submission's alone. The last shader writes it at the arena's start.
    receipt,
}

/// The size of the binding of a dispatch's jobs.
pub const JOBS_BYTES: u64 = (MOST_JOBS * size_of::<Job>()) as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shader {
    Block(Convolution, LoadPath),
    /// A binary block, on a software adapter.
    Deep,
    Expand,
    Argmax,
    Dense,
    Lstm,
}

/// What a block's convolution adds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convolution {
    Adapter,
    Xnor(Popcount),
    Linear,
    Float,
}

fn file(name: &str) -> &'static str {
    macro_rules! files {
        ($($name:literal)*) => {
            match name {
                $($name => include_str!(concat!("../../../shaders/", $name, ".wgsl")),)*
                "job" => JOB,
                _ => unreachable!("no shader is named {name}"),
            }
        };
    }
    files! {
        "adapter" "argmax" "bindings" "bit_window" "block" "dense" "expand" "finish" "float" "linear" "lstm" "merged"
        "pool" "products" "shortcuts" "staged_block" "threshold" "tile" "unpool" "xnor_convolution"
        "popcount/plain" "popcount/tree" "weights/direct" "weights/staged" "software/deep" "software/shuffled"
    }
}

impl Shader {
    /// The file that an import names. Four names stand for a choice: `main`, `convolution`, `popcount` and `weights`.
    fn resolve(self, name: &'static str) -> &'static str {
        match (name, self) {
            ("main", Self::Block(_, LoadPath::Staged)) => "staged_block",
            ("main", Self::Block(..)) => "block",
            ("main", Self::Deep) => "software/deep",
            ("main", Self::Expand) => "expand",
            ("main", Self::Argmax) => "argmax",
            ("main", Self::Dense) => "dense",
            ("main", Self::Lstm) => "lstm",
            ("convolution", Self::Block(Convolution::Adapter, _)) => "adapter",
            ("convolution", Self::Block(Convolution::Xnor(_), _)) => "xnor_convolution",
            ("convolution", Self::Block(Convolution::Linear, _)) => "linear",
            ("convolution", Self::Block(Convolution::Float, _)) => "float",
            ("popcount", Self::Block(Convolution::Xnor(Popcount::Plain), _)) => "popcount/plain",
            ("popcount", Self::Block(Convolution::Xnor(Popcount::Tree), _)) => "popcount/tree",
            ("weights", Self::Block(_, LoadPath::Direct)) => "weights/direct",
            ("weights", Self::Block(_, LoadPath::Staged)) => "weights/staged",
            ("weights", Self::Block(_, LoadPath::Shuffled)) => "software/shuffled",
            _ => name,
        }
    }

    /// Adds a file to `files`, after those that it imports.
    fn import(self, name: &'static str, files: &mut Vec<&'static str>) {
        let name = self.resolve(name);
        if !files.contains(&name) {
            for imported in file(name).lines().filter_map(|line| line.strip_prefix("// import ")) {
                self.import(imported, files);
            }
            files.push(name);
        }
    }
}

/// Everything that sets one pipeline apart from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub shader: Shader,
    /// Invocations in a workgroup.
    pub lanes: usize,
    /// The `override`s, and the `const`s that count unrolled loops.
    pub numbers: Vec<(&'static str, usize)>,
    pub flags: Vec<(&'static str, bool)>,
}

impl Variant {
    pub fn source(&self) -> String {
        let (mut files, mut text) = (Vec::new(), String::new());
        self.shader.import("main", &mut files);
        for name in files {
            let _ = writeln!(text, "// ---- {name} ----");
            self.write(&Vec::from_iter(file(name).lines()), &mut text);
            text.push('\n');
        }
        text
    }

    fn number(&self, name: &str) -> usize {
        let mut all = self.numbers.iter().copied().chain([("FOLD", FOLD), ("LANES", self.lanes)]);
        let named = all.find_map(|(known, number)| (known == name).then_some(number));
        named.or(name.parse().ok()).unwrap_or_else(|| unreachable!("the variant has no number {name}"))
    }

    fn flag(&self, name: &str) -> Option<bool> {
        self.flags.iter().find_map(|&(known, flag)| (known == name).then_some(flag))
    }

    fn write(&self, mut lines: &[&str], text: &mut String) {
        while let Some(line) = lines.split_off_first() {
            let indent = &line[..line.len() - line.trim_start().len()];
            // The lines up to the brace that closes this one's, and whether an `else` follows.
            let mut body = || {
                let closes =
                    |line: &&str| line.strip_prefix(indent).is_some_and(|rest| rest.starts_with('}'));
                let length = lines.iter().position(closes).expect("a block ends at its own indentation");
                let (body, end) = (&lines[..length], lines[length]);
                lines = &lines[length + 1..];
                (body, end.ends_with("else {"))
            };
            let mut block = |opening: String, body| {
                let _ = writeln!(text, "{indent}{{{opening}");
                self.write(body, text);
                let _ = writeln!(text, "{indent}}}");
            };
            match Vec::from_iter(line.split([' ', ';', ':']).filter(|word| !word.is_empty()))[..] {
                ["//", "import", _] => {}
                ["override", name, _] => {
                    let value = self
                        .flag(name)
                        .map_or_else(|| self.number(name).to_string(), |flag| flag.to_string());
                    let _ = writeln!(text, "const {name} = {value};");
                }
                ["for", "(var", name, "=", first, _, "<", count, _, "{", "//", "unroll"] => {
                    let (body, _) = body();
                    (self.number(first)..self.number(count))
                        .for_each(|index| block(format!(" const {name} = {index};"), body));
                }
                ["if", name, "{"] if let Some(flag) = self.flag(name) => {
                    let (then, has_else) = body();
                    let otherwise = has_else.then(|| body().0);
                    if let Some(taken) = if flag { Some(then) } else { otherwise } {
                        block(String::new(), taken);
                    }
                }
                _ => text.extend([line, "\n"]),
            }
        }
    }
}
