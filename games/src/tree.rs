//! Names for reduced misère trees, and sums that hold them.

use std::fmt;

use xxhash_rust::xxh3::xxh3_128;

use crate::codec::{Reader, put_number};
use crate::{GameId, KeyError, Position};

/// The name of a reduced canonical tree: a hash of its options' sorted names, so that workers
/// agree on it without talking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TreeName(pub [u8; 16]);

impl TreeName {
    /// The name of the tree whose options are `options`, which are sorted and distinct.
    pub fn of(options: &[Self]) -> Self {
        let bytes: Vec<u8> = options.iter().flat_map(|option| option.0).collect();
        Self(xxh3_128(&bytes).to_be_bytes())
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, KeyError> {
        let mut name = [0; 16];
        name.copy_from_slice(reader.take(16)?);
        Ok(Self(name))
    }

    pub(crate) fn write_list(names: &[Self], out: &mut Vec<u8>) {
        put_number(out, names.len());
        out.extend(names.iter().flat_map(|name| name.0));
    }
}

impl fmt::Display for TreeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// A misère position in which some lands have been replaced by their trees.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MisereSum {
    lands: Position,
    trees: Vec<TreeName>,
    star: bool,
}

impl MisereSum {
    /// The sum of `lands`, `trees` and, with `star`, a nim-heap of one.
    pub fn new(lands: Position, mut trees: Vec<TreeName>, star: bool) -> Self {
        trees.sort_unstable();
        Self { lands, trees, star }
    }

    /// The lands that are still lands.
    pub fn lands(&self) -> &Position {
        &self.lands
    }

    /// The trees, sorted. Equal trees repeat.
    pub fn trees(&self) -> &[TreeName] {
        &self.trees
    }

    /// Whether the sum holds a nim-heap of one.
    pub fn star(&self) -> bool {
        self.star
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        self.lands.write(out);
        TreeName::write_list(&self.trees, out);
        out.push(self.star.into());
    }

    pub(crate) fn read(game: GameId, reader: &mut Reader<'_>) -> Result<Self, KeyError> {
        let lands = Position::read(game, reader)?;
        let trees = reader.sorted_list(TreeName::read)?;
        match reader.byte()? {
            star @ (0 | 1) => Ok(Self::new(lands, trees, star == 1)),
            _ => Err(KeyError("the *1 bit is neither 0 nor 1")),
        }
    }
}

impl From<Position> for MisereSum {
    fn from(lands: Position) -> Self {
        Self::new(lands, Vec::new(), false)
    }
}
