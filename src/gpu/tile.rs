//! The shapes of work that one invocation of a convolution can take.

use wgpu::DeviceType;

/// One invocation's share of a convolution: 2 rows of some columns, for some filters at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub(super) columns: usize,
    /// Filters, in fours.
    pub(super) quads: usize,
    /// Whether a workgroup copies its weights into workgroup memory first.
    pub(super) staged: bool,
}

impl Tile {
    const SMALL: Self = Self { columns: 2, quads: 2, staged: false };
    const SOFTWARE: Self = Self { columns: 8, quads: 2, staged: false };
    const INTEGRATED: Self = Self { columns: 2, quads: 2, staged: true };
    const DISCRETE: Self = Self { columns: 4, quads: 2, staged: true };

    /// Every variant, for a sweep.
    pub const ALL: [Self; 7] = [
        Self::SMALL,
        Self { columns: 4, quads: 2, staged: false },
        Self { columns: 8, quads: 1, staged: false },
        Self::SOFTWARE,
        Self::INTEGRATED,
        Self { columns: 2, quads: 4, staged: true },
        Self::DISCRETE,
    ];

    /// The default for a kind of adapter, and a block whose filters have this many weights.
    pub(super) fn choose(kind: DeviceType, fan_in: usize) -> Self {
        match kind {
            // Each load is slow there, so large tiles win, but they take long to compile.
            DeviceType::Cpu if fan_in >= 512 => Self::SOFTWARE,
            DeviceType::Cpu => Self::SMALL,
            DeviceType::DiscreteGpu => Self::DISCRETE,
            _ => Self::INTEGRATED,
        }
    }
}

/// As rows, columns and filters: `2x4x8`, or `2x4x8-staged`.
impl std::fmt::Display for Tile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "2x{}x{}{}", self.columns, 4 * self.quads, if self.staged { "-staged" } else { "" })
    }
}
