//! The shapes of work that one invocation of a convolution can take, and which suits each kind of adapter.

use wgpu::{Device, DeviceType, Features};

use super::LANES;
use crate::engine::plan::{Lowered, Weights};

/// One invocation's share of a convolution: 2 rows of some columns, for some filters at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub(super) columns: usize,
    /// Filters, in fours.
    pub(super) quads: usize,
    pub(super) load_path: LoadPath,
    pub(super) popcount: Popcount,
}

/// How bits are counted: see `shaders/popcount`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Popcount {
    Plain,
    /// Words pass through carry-save adders first.
    Tree,
}

/// How weights reach an invocation: see `shaders/weights` and `shaders/software`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoadPath {
    Direct,
    Staged,
    /// Needs subgroups.
    Shuffled,
}

/// Adapters that take the same tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// AMD's GPUs, whose scalar units load what a workgroup shares, and software without subgroups.
    Direct,
    /// A popcount costs four logic operations there.
    Nvidia,
    OtherGpu,
    /// With subgroups.
    Software,
}

/// The invocations that share the loads of shuffled weights.
pub(super) const SHARERS: usize = 8;

/// The columns of a staged workgroup's tiles together, whose windows must fit its memory.
const STAGED_COLUMNS: usize = 64;

/// The most words of depth that a deep tile holds.
const DEEPEST: usize = 16;

impl Family {
    pub const ALL: [Self; 4] = [Self::Direct, Self::Nvidia, Self::OtherGpu, Self::Software];

    pub fn of(device: &Device) -> Self {
        const AMD: u32 = 0x1002;
        const NVIDIA: u32 = 0x10de;
        let info = device.adapter_info();
        match (info.device_type, info.vendor) {
            (DeviceType::Cpu, _) if Tile::DEEP.runs_on(device) => Self::Software,
            (DeviceType::Cpu, _) | (_, AMD) => Self::Direct,
            (_, NVIDIA) => Self::Nvidia,
            _ => Self::OtherGpu,
        }
    }

    /// Its tile for a block. A GPU's has 32 sums, which leaves registers for enough waves to hide latency.
    pub fn tile(self, lowered: &Lowered) -> Tile {
        match self {
            Self::Direct => Tile::new(2, 2, LoadPath::Direct),
            Self::Nvidia => Tile::new(2, 2, LoadPath::Staged).with_tree(),
            Self::OtherGpu => Tile::new(2, 2, LoadPath::Staged),
            Self::Software if Tile::DEEP.is_deep_for(lowered) => Tile::DEEP,
            Self::Software if lowered.form == Weights::Pairs => Tile::new(4, 2, LoadPath::Shuffled),
            Self::Software => Tile::new(4, 4, LoadPath::Shuffled),
        }
    }
}

impl Tile {
    const DEEP: Self = Self::new(2, 1, LoadPath::Shuffled);

    /// Every variant.
    pub const ALL: [Self; 11] = [
        Self::new(2, 2, LoadPath::Direct),
        Self::new(4, 2, LoadPath::Direct),
        Self::new(2, 2, LoadPath::Staged),
        Self::new(2, 4, LoadPath::Staged),
        Self::new(4, 2, LoadPath::Staged),
        Self::new(2, 2, LoadPath::Staged).with_tree(),
        Self::new(4, 2, LoadPath::Staged).with_tree(),
        Self::new(2, 4, LoadPath::Staged).with_tree(),
        Self::DEEP,
        Self::new(4, 2, LoadPath::Shuffled),
        Self::new(4, 4, LoadPath::Shuffled),
    ];

    const fn new(columns: usize, quads: usize, load_path: LoadPath) -> Self {
        let popcount = if matches!(load_path, LoadPath::Shuffled) { Popcount::Tree } else { Popcount::Plain };
        Self { columns, quads, load_path, popcount }
    }

    const fn with_tree(self) -> Self {
        Self { popcount: Popcount::Tree, ..self }
    }

    /// The invocations that share each tile: see `shaders/staged_block.wgsl`.
    pub(super) fn slices(self) -> usize {
        if self.load_path == LoadPath::Staged { 8 / self.quads } else { 1 }
    }

    /// The tiles in a workgroup.
    pub(super) fn count(self) -> usize {
        if self.load_path == LoadPath::Staged { STAGED_COLUMNS / self.columns } else { LANES }
    }

    /// Whether an invocation holds this block's input at its whole depth: see `shaders/software/deep.wgsl`.
    pub(super) fn is_deep_for(self, lowered: &Lowered) -> bool {
        let is_bits = matches!(lowered.form, Weights::Bits | Weights::MergedBits);
        self == Self::DEEP && is_bits && lowered.depth <= DEEPEST
    }

    /// Whether the device has the optional features that this tile needs.
    pub(super) fn runs_on(self, device: &Device) -> bool {
        let shuffles = device.features().contains(Features::SUBGROUP)
            && device.adapter_info().subgroup_min_size as usize >= SHARERS;
        self.load_path != LoadPath::Shuffled || shuffles
    }
}

/// As rows, columns and filters: `2x4x8`, `2x4x8-staged`, `2x4x8-staged-tree` or `2x4x8-shuffled`.
impl std::fmt::Display for Tile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.load_path {
            LoadPath::Direct => "",
            LoadPath::Staged if self.popcount == Popcount::Tree => "-staged-tree",
            LoadPath::Staged => "-staged",
            LoadPath::Shuffled => "-shuffled",
        };
        write!(f, "2x{}x{}{kind}", self.columns, 4 * self.quads)
    }
}
