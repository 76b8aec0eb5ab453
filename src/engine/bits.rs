//! Packed tensors: channel `c` is bit `c % 32` of word `c / 32`.

/// Channels in a word.
pub const WORD: usize = 32;

/// Packs bits into words, lowest bit first. Spare bits of the last word are 0.
pub fn pack(bits: impl IntoIterator<Item = bool>) -> Vec<u32> {
    let mut words = Vec::new();
    for (index, bit) in bits.into_iter().enumerate() {
        if index % WORD == 0 {
            words.push(0);
        }
        words[index / WORD] |= u32::from(bit) << (index % WORD);
    }
    words
}

/// Reads one bit of packed words.
pub fn get(words: &[u32], index: usize) -> bool {
    words[index / WORD] >> (index % WORD) & 1 == 1
}

/// A word for each of 32 channels, aligned for vector loads.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Group(pub [u32; WORD]);

impl Group {
    pub const ZERO: Self = Self([0; WORD]);
}
