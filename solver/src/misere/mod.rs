//! Misère play: proof search over sums in which small lands are replaced by their reduced trees.

mod expansion;
mod forest;
mod reduce;
mod search;
mod sum;

use hashbrown::HashSet;

use self::expansion::Expansion;
pub(crate) use self::forest::{Forest, TreeId, TreeSums};
pub(crate) use self::reduce::{known_tree, note_tree};
use self::search::OpenChild;
pub(crate) use self::sum::fingerprint_of;
use crate::cache::Cache;

/// What a thread keeps for misère play.
pub(crate) struct Scratch {
    expansions: Cache<Expansion>,
    /// The open children of every sum on the path, one run after another.
    path: Vec<OpenChild>,
    seen: HashSet<u128>,
    tree_sums: TreeSums,
}

impl Scratch {
    pub(crate) fn new(memory: usize) -> Self {
        Self {
            expansions: Cache::new(memory),
            path: Vec::new(),
            seen: HashSet::new(),
            tree_sums: TreeSums::new(memory / 4),
        }
    }
}
