//! A guide's weights, and the file that holds them.
//!
//! The file is [`MAGIC`]; the dense layers as little-endian floats; then the rows for parts and
//! the rows for links, each as a count, that many 32-bit features, and that many rows of bytes.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use thiserror::Error;

use super::network::{Dense, PART_WIDTH, WIDTH};

/// The last byte is the version of the layout, the sizes and the features together.
const MAGIC: &[u8; 16] = b"sprouts guide v1";

/// Bytes that are not a guide.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("not a usable guide: {0}")]
pub struct GuideError(&'static str);

/// A row of small whole numbers for each feature that was common in training.
pub(crate) struct Rows<const N: usize> {
    pub(crate) features: Vec<u32>,
    places: HashMap<u32, u32>,
    bytes: Cow<'static, [u8]>,
}

impl<const N: usize> Rows<N> {
    pub(crate) fn new(features: Vec<u32>, bytes: Cow<'static, [u8]>) -> Self {
        let places = features.iter().copied().zip(0..).collect();
        Self {
            features,
            places,
            bytes,
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, feature: u32) -> Option<&[i8; N]> {
        let rows = bytemuck::cast_slice::<u8, i8>(&self.bytes).as_chunks().0;
        rows.get(*self.places.get(&feature)? as usize)
    }

    fn read<'a>(
        file: &mut &'a [u8],
        keep: fn(&'a [u8]) -> Cow<'static, [u8]>,
    ) -> Result<Self, GuideError> {
        let count = words(file, 1)?.sum::<u32>() as usize;
        let features = words(file, count)?.collect();
        Ok(Self::new(
            features,
            keep(take(file, count.saturating_mul(N))?),
        ))
    }

    fn write(&self, file: &mut Vec<u8>) {
        file.extend((self.features.len() as u32).to_le_bytes());
        file.extend(
            self.features
                .iter()
                .flat_map(|feature| feature.to_le_bytes()),
        );
        file.extend(&*self.bytes);
    }
}

fn take<'a>(file: &mut &'a [u8], bytes: usize) -> Result<&'a [u8], GuideError> {
    file.split_off(..bytes).ok_or(GuideError("it is cut short"))
}

fn words<'a>(
    file: &mut &'a [u8],
    count: usize,
) -> Result<impl Iterator<Item = u32> + use<'a>, GuideError> {
    let words = take(file, count.saturating_mul(4))?.as_chunks().0;
    Ok(words.iter().map(|&word| u32::from_le_bytes(word)))
}

pub(crate) struct Weights {
    pub(crate) dense: Box<Dense>,
    pub(crate) parts: Rows<PART_WIDTH>,
    pub(crate) links: Rows<WIDTH>,
}

impl Weights {
    pub(crate) fn is_trained(&self) -> bool {
        !self.parts.features.is_empty()
    }

    fn read<'a>(
        mut file: &'a [u8],
        keep: fn(&'a [u8]) -> Cow<'static, [u8]>,
    ) -> Result<Self, GuideError> {
        match file.split_off(..MAGIC.len()) {
            Some(magic) if magic == MAGIC => {}
            Some(magic) if magic[..15] == MAGIC[..15] => {
                return Err(GuideError(
                    "it was trained by another version; train it again",
                ));
            }
            _ => return Err(GuideError("it does not start like one")),
        }
        let mut dense = bytemuck::zeroed_box::<Dense>();
        let floats: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut *dense));
        for (word, float) in words(&mut file, floats.len())?.zip(floats) {
            *float = f32::from_bits(word);
        }
        let weights = Self {
            dense,
            parts: Rows::read(&mut file, keep)?,
            links: Rows::read(&mut file, keep)?,
        };
        match file {
            [] => Ok(weights),
            _ => Err(GuideError("bytes are left over")),
        }
    }
}

/// Whatever orders the search. A poor guide costs time, and never changes an answer.
#[derive(Clone)]
pub struct Guide(pub(crate) Arc<Weights>);

impl Guide {
    /// No guide's file is larger.
    pub const MAX_BYTES: usize = 4_000_000;

    /// The guide inside the binary.
    pub fn built_in() -> Self {
        static GUIDE: LazyLock<Guide> = LazyLock::new(|| {
            let weights = Weights::read(include_bytes!("sprouts.guide"), Cow::Borrowed);
            Guide(weights.expect("the built-in guide is whole").into())
        });
        GUIDE.clone()
    }

    /// A guide that goes by the count of moves and lives alone.
    pub fn untrained() -> Self {
        Self(Arc::new(Weights {
            dense: Dense::untrained(),
            parts: Rows::new(Vec::new(), Cow::Borrowed(&[])),
            links: Rows::new(Vec::new(), Cow::Borrowed(&[])),
        }))
    }

    /// Reads what [`Guide::to_bytes`] wrote.
    pub fn from_bytes(file: &[u8]) -> Result<Self, GuideError> {
        if file.len() > Self::MAX_BYTES {
            return Err(GuideError("it is larger than 4 MB"));
        }
        Weights::read(file, |rows| rows.to_vec().into()).map(|weights| Self(weights.into()))
    }

    /// The guide's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = MAGIC.to_vec();
        let floats: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&*self.0.dense));
        file.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
        self.0.parts.write(&mut file);
        self.0.links.write(&mut file);
        file
    }
}

impl fmt::Debug for Guide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guide").finish_non_exhaustive()
    }
}
