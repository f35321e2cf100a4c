//! A guide's weights, and the file that holds them.
//!
//! The file is [`MAGIC`]; the dense layers as little-endian floats; then the rows for parts and
//! the rows for links, each as a count, that many 32-bit features, and that many rows of bytes.
//! A guide that is trained for misère play goes on with [`MISERE_MARK`], that network in the same
//! layout, its verdict as floats, and its rows for trees.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use thiserror::Error;

use super::hunch::Verdict;
use super::network::{Dense, OUTPUTS, PART_WIDTH, WIDTH};

/// The last byte is the version of the layout, the sizes and the features together.
const MAGIC: &[u8; 16] = b"sprouts guide v1";
const MISERE_MARK: &[u8] = b"misere";

/// Bytes that are not a guide.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("not a usable guide: {0}")]
pub struct GuideError(&'static str);

/// A row of small whole numbers for each feature that was common in training.
#[derive(Clone)]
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

    fn none() -> Self {
        Self::new(Vec::new(), Cow::Borrowed(&[]))
    }

    #[inline(always)]
    pub(crate) fn get(&self, feature: u32) -> Option<&[i8; N]> {
        let rows = bytemuck::cast_slice::<u8, i8>(&self.bytes).as_chunks().0;
        rows.get(*self.places.get(&feature)? as usize)
    }

    fn read<'a>(file: &mut &'a [u8], keep: Keep<'a>) -> Result<Self, GuideError> {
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

fn read_floats(file: &mut &[u8], floats: &mut [f32]) -> Result<(), GuideError> {
    for (word, float) in words(file, floats.len())?.zip(floats) {
        *float = f32::from_bits(word);
    }
    Ok(())
}

fn write_floats(floats: &[f32], file: &mut Vec<u8>) {
    file.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
}

/// Borrows rows from the binary, or copies them from a file.
type Keep<'a> = fn(&'a [u8]) -> Cow<'static, [u8]>;

/// One network.
pub(crate) struct Weights {
    pub(crate) dense: Box<Dense>,
    pub(crate) parts: Rows<PART_WIDTH>,
    pub(crate) links: Rows<WIDTH>,
}

impl Weights {
    pub(crate) fn is_trained(&self) -> bool {
        !self.parts.features.is_empty()
    }

    fn read<'a>(file: &mut &'a [u8], keep: Keep<'a>) -> Result<Self, GuideError> {
        let mut dense = bytemuck::zeroed_box::<Dense>();
        read_floats(file, dense.floats_mut())?;
        Ok(Self {
            dense,
            parts: Rows::read(file, keep)?,
            links: Rows::read(file, keep)?,
        })
    }

    fn write(&self, file: &mut Vec<u8>) {
        let dense = std::slice::from_ref(&*self.dense);
        write_floats(bytemuck::cast_slice(dense), file);
        self.parts.write(file);
        self.links.write(file);
    }
}

pub(crate) struct MisereWeights {
    pub(crate) lands: Arc<Weights>,
    pub(crate) verdict: Verdict,
    pub(crate) trees: Rows<OUTPUTS>,
    /// If not, they are derived from the network for normal play, and left out of the file.
    pub(crate) is_trained: bool,
}

impl MisereWeights {
    /// Expects a sum to be lost when its nimber is 0.
    fn hinted_by(normal: &Weights) -> Self {
        Self {
            lands: Arc::new(Weights {
                dense: normal.dense.as_misere_hint(),
                parts: normal.parts.clone(),
                links: normal.links.clone(),
            }),
            verdict: Verdict::before_training(),
            trees: Rows::none(),
            is_trained: false,
        }
    }

    fn read<'a>(file: &mut &'a [u8], keep: Keep<'a>) -> Result<Self, GuideError> {
        let lands = Weights::read(file, keep)?.into();
        let mut verdict = Verdict([0.0; OUTPUTS]);
        read_floats(file, &mut verdict.0)?;
        Ok(Self {
            lands,
            verdict,
            trees: Rows::read(file, keep)?,
            is_trained: true,
        })
    }

    fn write(&self, file: &mut Vec<u8>) {
        self.lands.write(file);
        write_floats(&self.verdict.0, file);
        self.trees.write(file);
    }
}

/// Whatever orders the search. A poor guide costs time, and never changes an answer.
#[derive(Clone)]
pub struct Guide {
    pub(crate) normal: Arc<Weights>,
    pub(crate) misere: Arc<MisereWeights>,
}

impl Guide {
    /// No guide's file is larger.
    pub const MAX_BYTES: usize = 4_000_000;

    /// The guide inside the binary.
    pub fn built_in() -> Self {
        static GUIDE: LazyLock<Guide> = LazyLock::new(|| {
            let guide = Guide::read(include_bytes!("sprouts.guide"), Cow::Borrowed);
            guide.expect("the built-in guide is whole")
        });
        GUIDE.clone()
    }

    /// A guide that goes by the count of moves and lives alone.
    pub fn untrained() -> Self {
        Self::of_normal(Weights {
            dense: Dense::untrained(),
            parts: Rows::none(),
            links: Rows::none(),
        })
    }

    fn of_normal(normal: Weights) -> Self {
        Self {
            misere: MisereWeights::hinted_by(&normal).into(),
            normal: normal.into(),
        }
    }

    /// This guide with another network for normal play.
    pub(crate) fn with_normal(&self, normal: Weights) -> Self {
        if !self.misere.is_trained {
            return Self::of_normal(normal);
        }
        Self {
            normal: normal.into(),
            misere: self.misere.clone(),
        }
    }

    /// Reads what [`Guide::to_bytes`] wrote.
    pub fn from_bytes(file: &[u8]) -> Result<Self, GuideError> {
        if file.len() > Self::MAX_BYTES {
            return Err(GuideError("it is larger than 4 MB"));
        }
        Self::read(file, |rows| rows.to_vec().into())
    }

    fn read<'a>(mut file: &'a [u8], keep: Keep<'a>) -> Result<Self, GuideError> {
        match file.split_off(..MAGIC.len()) {
            Some(magic) if magic == MAGIC => {}
            Some(magic) if magic[..15] == MAGIC[..15] => {
                return Err(GuideError(
                    "it was trained by another version; train it again",
                ));
            }
            _ => return Err(GuideError("it does not start like one")),
        }
        let normal = Weights::read(&mut file, keep)?;
        let guide = match file.strip_prefix(MISERE_MARK) {
            Some(rest) => {
                file = rest;
                Self {
                    normal: normal.into(),
                    misere: MisereWeights::read(&mut file, keep)?.into(),
                }
            }
            None => Self::of_normal(normal),
        };
        match file {
            [] => Ok(guide),
            _ => Err(GuideError("bytes are left over")),
        }
    }

    /// The guide's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = MAGIC.to_vec();
        self.normal.write(&mut file);
        if self.misere.is_trained {
            file.extend(MISERE_MARK);
            self.misere.write(&mut file);
        }
        file
    }
}

impl fmt::Debug for Guide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guide").finish_non_exhaustive()
    }
}
