//! Counts the distinct game trees below a position. Nearly any slip in the rules changes them.

use std::sync::atomic::{AtomicBool, Ordering};

use hashbrown::{HashMap, HashSet};
use sprouts_games::{Children, GameId, Glimpse, Land, Mover, Position, TooManyMoves};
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

/// What a map entry takes beyond a boxed key, at the peak of a doubling.
const ENTRY_BYTES: usize = 100;
/// What a child takes while its parent is open.
const CHILD_BYTES: usize = 300;

/// Names a position, whatever the order of its lands.
fn name_of(lands: &[Glimpse]) -> u128 {
    let names = lands.iter().map(|land| land.fingerprint.0);
    names.map(bytemuck::cast).fold(0, u128::wrapping_add)
}

struct Counter<'a> {
    mover: Box<dyn Mover>,
    /// For each position's name, its game tree.
    positions: HashMap<u128, u32>,
    /// Game trees by their sorted options.
    trees: HashMap<Box<[u32]>, u32>,
    /// For each game tree, its reduced tree.
    reduced: Vec<TreeId>,
    forest: Forest,
    spare_lists: Vec<Children>,
    bytes: usize,
    memory: usize,
    stop: &'a AtomicBool,
}

impl Counter<'_> {
    /// The game tree of a position that has not been met before.
    fn tree_of(&mut self, lands: &[Land]) -> Result<u32, CensusError> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(CensusError::Stopped);
        }
        let mut children = self.spare_lists.pop().unwrap_or_default();
        self.mover.glimpse(lands, &mut children);
        let name = name_of(children.lands());
        let names: Vec<u128> = children.lands().chunks(1).map(name_of).collect();
        let mut options = Vec::new();
        for (place, land) in lands.iter().enumerate() {
            self.mover.expand(land, &mut children, &mut |_| false)?;
            let held = children.count() * CHILD_BYTES;
            self.bytes += held;
            if self.bytes + self.forest.memory() > self.memory {
                return Err(CensusError::OutOfMemory);
            }
            let rest = name.wrapping_sub(names[place]);
            for (id, made) in (0..children.count()).map(|index| children.get(index)) {
                options.push(
                    match self.positions.get(&rest.wrapping_add(name_of(made))) {
                        Some(&tree) => tree,
                        None => {
                            let made = self.mover.play(land, id);
                            self.tree_of(&[&lands[..place], &lands[place + 1..], &made].concat())?
                        }
                    },
                );
            }
            self.bytes -= held;
        }
        self.spare_lists.push(children);
        let tree = self.tree_with(options);
        self.bytes += ENTRY_BYTES;
        self.positions.insert(name, tree);
        Ok(tree)
    }

    fn tree_with(&mut self, mut options: Vec<u32>) -> u32 {
        options.sort_unstable();
        options.dedup();
        *self
            .trees
            .entry(options.into())
            .or_insert_with_key(|options| {
                self.bytes += ENTRY_BYTES + size_of_val(&options[..]);
                let reduced = options.iter().map(|&option| self.reduced[option as usize]);
                self.reduced.push(self.forest.reduce(reduced.collect()));
                self.reduced.len() as u32 - 1
            })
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
        spare_lists: Vec::new(),
        bytes: memory / 8,
        memory,
        stop,
    };
    counter.tree_of(position.lands())?;
    Ok(Census {
        positions: counter.positions.len() as u64,
        trees: counter.trees.len() as u64,
        reduced_trees: counter.reduced.iter().collect::<HashSet<_>>().len() as u64,
    })
}
