//! Counts the distinct game trees below a position. Nearly any slip in the rules changes them.

use std::sync::atomic::{AtomicBool, Ordering};

use hashbrown::{HashMap, HashSet};
use sprouts_games::{GameId, Mover, Position, TooManyMoves};
use thiserror::Error;

use crate::misere::{Forest, TreeId};

/// Counts among all positions reachable from one, sums and the empty position included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Census {
    /// Distinct keys.
    pub positions: u64,
    /// Distinct game trees, with repeated options dropped.
    pub trees: u64,
    /// Distinct reduced misère trees.
    pub reduced_trees: u64,
}

/// Why a census was not finished.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum CensusError {
    /// The positions do not fit.
    #[error("the positions do not fit in the memory given")]
    OutOfMemory,
    /// It was told to stop.
    #[error("the census was stopped")]
    Stopped,
    /// A position has too many moves.
    #[error(transparent)]
    TooManyMoves(#[from] TooManyMoves),
}

/// What a map entry with a boxed key takes beyond the key, at the peak of a doubling.
const ENTRY_BYTES: usize = 120;

struct Counter<'a> {
    mover: Box<dyn Mover>,
    /// For each position's key, its game tree.
    positions: HashMap<Box<[u8]>, u32>,
    /// Game trees by their sorted options.
    trees: HashMap<Box<[u32]>, u32>,
    /// For each game tree, its reduced tree.
    reduced: Vec<TreeId>,
    forest: Forest,
    bytes: usize,
    memory: usize,
    stop: &'a AtomicBool,
}

impl Counter<'_> {
    fn tree_of(&mut self, position: &Position) -> Result<u32, CensusError> {
        let key = position.to_key();
        if let Some(&tree) = self.positions.get(&key[..]) {
            return Ok(tree);
        }
        if self.stop.load(Ordering::Relaxed) {
            return Err(CensusError::Stopped);
        }
        let children = self.mover.positions_after(position)?;
        let held = children.len() * (ENTRY_BYTES + key.len());
        self.bytes += held;
        if self.bytes + self.forest.memory() > self.memory {
            return Err(CensusError::OutOfMemory);
        }
        let options = children.iter().map(|child| self.tree_of(child));
        let mut options = options.collect::<Result<Vec<u32>, _>>()?;
        self.bytes -= held;
        options.sort_unstable();
        options.dedup();
        let tree = *self
            .trees
            .entry(options.into())
            .or_insert_with_key(|options| {
                self.bytes += ENTRY_BYTES + size_of_val(&options[..]);
                let reduced = options.iter().map(|&option| self.reduced[option as usize]);
                self.reduced.push(self.forest.reduce(reduced.collect()));
                self.reduced.len() as u32 - 1
            });
        self.bytes += ENTRY_BYTES + key.len();
        self.positions.insert(key.into(), tree);
        Ok(tree)
    }
}

/// Walks every position below `position`, within `memory` bytes and until `stop` is set. The
/// thread needs [`STACK_SIZE`](crate::STACK_SIZE) bytes of stack.
pub fn census(
    game: GameId,
    position: &Position,
    memory: usize,
    stop: &AtomicBool,
) -> Result<Census, CensusError> {
    let mut counter = Counter {
        mover: game.rules().mover(memory / 8),
        positions: HashMap::new(),
        trees: HashMap::new(),
        reduced: Vec::new(),
        forest: Forest::new(),
        bytes: memory / 8,
        memory,
        stop,
    };
    counter.tree_of(position)?;
    Ok(Census {
        positions: counter.positions.len() as u64,
        trees: counter.trees.len() as u64,
        reduced_trees: counter.reduced.iter().collect::<HashSet<_>>().len() as u64,
    })
}
