//! What models and checkpoints share: safetensors, with a versioned JSON header that ends in a checksum.

use std::collections::HashMap;

use safetensors::SafeTensors;
use safetensors::tensor::TensorView;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};

/// The format that is written. Every earlier one is read.
pub const FORMAT: u32 = 2;
/// What starts a header's last key.
const CHECKSUM_KEY: &str = r#","checksum":""#;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    header: T,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

pub(super) fn damaged(cause: impl ToString) -> Error {
    // A graph's own error arrives through serde as text that already has the prefix.
    Error::Model(cause.to_string().trim_start_matches("invalid model: ").into())
}

/// The end of a header that starts with `opening`. Where the tensors lie in the file plays no part.
fn closing(opening: &str, tensors: &mut [(String, TensorView)]) -> String {
    let mut crc = crc32fast::Hasher::new();
    crc.update(opening.as_bytes());
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    for (name, tensor) in tensors {
        crc.update(name.as_bytes());
        crc.update(tensor.data());
    }
    format!("{:08x}\"}}", crc.finalize())
}

/// A file's contents. All metadata sits under the one `key`, because safetensors writes several in no fixed order.
pub fn write(key: &str, header: &impl Serialize, mut tensors: Vec<(String, TensorView)>) -> Vec<u8> {
    let text =
        serde_json::to_string(&Versioned { format: FORMAT, header }).expect("the header is plain data");
    let opening = text.strip_suffix('}').expect("the header is an object");
    let text = [opening, CHECKSUM_KEY, &closing(opening, &mut tensors)].concat();
    safetensors::serialize(tensors, Some(HashMap::from([(key.to_owned(), text)])))
        .expect("the tensors fit their shapes")
}

/// A file that is whole, and of a known format.
#[derive(Debug)]
pub struct Container<'a> {
    /// From 1 to [`FORMAT`].
    pub format: u32,
    /// Its tensors.
    pub tensors: SafeTensors<'a>,
    header: String,
}

impl<'a> Container<'a> {
    /// Checks a file's contents; `None` if it has no header under this `key`.
    pub fn read(key: &str, bytes: &'a [u8]) -> Result<Option<Self>> {
        let broken = |cause| Error::Model(format!("truncated, or not a safetensors file ({cause})"));
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(broken)?;
        let Some(header) = metadata.metadata().as_ref().and_then(|entries| entries.get(key)) else {
            return Ok(None);
        };
        let Version { format } = serde_json::from_str(header).map_err(damaged)?;
        require!(
            (1..=FORMAT).contains(&format),
            "it has format {format}, and this release reads 1 to {FORMAT}"
        );
        let tensors = SafeTensors::deserialize(bytes).map_err(broken)?;
        let is_whole = match header.rsplit_once(CHECKSUM_KEY) {
            // In format 1, only a provenance note can have that name, and it does not close the header.
            Some((opening, stated)) if !stated.ends_with("}}") => {
                stated == closing(opening, &mut tensors.tensors())
            }
            _ => format == 1,
        };
        require!(is_whole, "the file is damaged: its checksum does not match");
        Ok(Some(Self { format, tensors, header: header.clone() }))
    }

    /// The header's keys.
    pub fn header<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.header).map_err(damaged)
    }
}
