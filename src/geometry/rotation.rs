//! Turns by right angles.

use std::f32::consts::FRAC_PI_2;

use serde::{Serialize, Serializer};

use crate::error::{Error, Result};

/// A clockwise turn of 0°, 90°, 180° or 270°. It is parsed from degrees, and serialised as them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rotation(usize);

impl Rotation {
    /// This many right angles.
    pub fn of_quarters(quarters: usize) -> Self {
        Self(quarters % 4)
    }

    /// The turn that comes nearest to levelling a line that runs at this angle, in radians clockwise.
    pub(crate) fn levelling(angle: f32) -> Self {
        Self((-angle / FRAC_PI_2).round().rem_euclid(4.0) as usize)
    }

    /// 0 to 3.
    pub(crate) fn quarters(self) -> usize {
        self.0
    }

    /// 0, 90, 180 or 270.
    pub fn degrees(self) -> usize {
        90 * self.0
    }
}

impl std::str::FromStr for Rotation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let degrees = text.parse::<usize>().ok().filter(|degrees| degrees.is_multiple_of(90));
        degrees
            .map(|degrees| Self::of_quarters(degrees / 90))
            .ok_or_else(|| Error::Input("it must be 0, 90, 180 or 270".into()))
    }
}

impl Serialize for Rotation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.degrees().serialize(serializer)
    }
}
