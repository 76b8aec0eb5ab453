//! The shapes of work that one invocation of a convolution can take.

use wgpu::{Device, DeviceType, Features};

use crate::engine::plan::{Lowered, Weights};

/// One invocation's share of a convolution: 2 rows of some columns, for some filters at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub(super) columns: usize,
    /// Filters, in fours.
    pub(super) quads: usize,
    pub(super) load_path: LoadPath,
}

/// How weights reach an invocation: see `shaders/weights`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoadPath {
    Direct,
    Staged,
    /// Needs subgroups.
    Shuffled,
}

/// The invocations that share the loads of shuffled weights.
pub(super) const SHARERS: usize = 8;

/// The most words of depth that a deep tile holds.
const DEEPEST: usize = 16;

impl Tile {
    const PLAIN: Self = Self { columns: 4, quads: 2, load_path: LoadPath::Direct };
    const INTEGRATED: Self = Self { columns: 2, quads: 2, load_path: LoadPath::Staged };
    const DISCRETE: Self = Self { columns: 4, quads: 2, load_path: LoadPath::Staged };
    const DEEP: Self = Self { columns: 2, quads: 1, load_path: LoadPath::Shuffled };
    const SHUFFLED: Self = Self { columns: 4, quads: 2, load_path: LoadPath::Shuffled };
    const WIDE: Self = Self { columns: 4, quads: 4, load_path: LoadPath::Shuffled };

    /// Every variant.
    pub const ALL: [Self; 8] = [
        Self { columns: 2, quads: 2, load_path: LoadPath::Direct },
        Self::PLAIN,
        Self::INTEGRATED,
        Self { columns: 2, quads: 4, load_path: LoadPath::Staged },
        Self::DISCRETE,
        Self::DEEP,
        Self::SHUFFLED,
        Self::WIDE,
    ];

    /// The default for a device and a block.
    pub(super) fn choose(device: &Device, lowered: &Lowered) -> Self {
        match device.adapter_info().device_type {
            DeviceType::Cpu if !Self::DEEP.runs_on(device) => Self::PLAIN,
            DeviceType::Cpu if Self::DEEP.is_deep_for(lowered) => Self::DEEP,
            DeviceType::Cpu if lowered.form == Weights::Pairs => Self::SHUFFLED,
            DeviceType::Cpu => Self::WIDE,
            DeviceType::DiscreteGpu => Self::DISCRETE,
            _ => Self::INTEGRATED,
        }
    }

    /// Whether an invocation holds this block's input at its whole depth, for all its filters. That takes
    /// more registers than a GPU has, and spares a software adapter most of its loads.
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

/// As rows, columns and filters: `2x4x8`, `2x4x8-staged` or `2x4x8-shuffled`.
impl std::fmt::Display for Tile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let load_path = match self.load_path {
            LoadPath::Direct => "",
            LoadPath::Staged => "-staged",
            LoadPath::Shuffled => "-shuffled",
        };
        write!(f, "2x{}x{}{load_path}", self.columns, 4 * self.quads)
    }
}
