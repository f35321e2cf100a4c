//! A misère sum as the search holds it, and the totals that stand for it among its siblings.

use std::ops::{Add, Sub};

use sprouts_games::{Estimate, Fingerprint, Glimpse, Land, MisereSum, Outcome, TreeName};

use super::forest::{Forest, Tree, TreeId};

// First estimates. A tree's options and height count for this much of a land's moves and lives.
const OPTION_WEIGHT: f32 = 1.0;
const HEIGHT_WEIGHT: f32 = 0.7;
// The work is a power of the moves, times an exponential of the size.
const WIN_POWER: f32 = 0.2;
const WIN_RATE: f32 = 0.1;
const LOSS_POWER: f32 = 1.0;
const LOSS_RATE: f32 = 0.05;

/// Added to a sum's hash, so that no misère record is ever read as a normal one.
const MISERE_SALT: u128 = 0x6a09_e667_f3bc_c908_b2fb_1366_ea95_7d3e;
const STAR_HASH: u128 = 0xbb67_ae85_84ca_a73b_2574_2d70_78b8_3b89;

/// What adds up over the parts of a sum, so that a child's totals follow from its parent's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    hash: u128,
    lands: u16,
    trees: u16,
    star: bool,
    lives: f32,
    moves: f32,
    heights: f32,
    options: f32,
    /// The sum of the trees' ids, which names the tree if there is just one.
    tree_ids: u32,
}

fn hash_of_land(Fingerprint([low, high]): Fingerprint) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

fn hash_of_tree(name: TreeName) -> u128 {
    u128::from_be_bytes(name.0)
}

fn finish(hash: u128, star: bool) -> Fingerprint {
    let hash = hash.wrapping_add(if star { STAR_HASH } else { MISERE_SALT });
    Fingerprint([hash as u64, (hash >> 64) as u64])
}

/// The fingerprint of `sum`, whose lands have the given fingerprints.
pub(crate) fn fingerprint_of(sum: &MisereSum, lands: &[Fingerprint]) -> Fingerprint {
    let lands = lands.iter().copied().map(hash_of_land);
    let parts = lands.chain(sum.trees().iter().copied().map(hash_of_tree));
    finish(parts.fold(0, u128::wrapping_add), sum.star())
}

impl Totals {
    pub(super) fn star(star: bool) -> Self {
        Self {
            star,
            ..Self::default()
        }
    }

    pub(super) fn of_land(land: &Glimpse) -> Self {
        Self {
            hash: hash_of_land(land.fingerprint),
            lands: 1,
            lives: land.lives as f32,
            moves: land.moves.min(1e6),
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn of_tree(forest: &Forest, tree: TreeId) -> Self {
        let factored = forest.get(tree).factored;
        if factored.base == TreeId::EMPTY {
            return Self::star(factored.star);
        }
        let Tree {
            name,
            options,
            height,
            ..
        } = forest.get(factored.base);
        Self {
            hash: hash_of_tree(*name),
            trees: 1,
            star: factored.star,
            heights: *height as f32,
            options: options.len() as f32,
            tree_ids: factored.base.0,
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn fingerprint(&self) -> Fingerprint {
        finish(self.hash, self.star)
    }

    /// Differs between unequal sums.
    #[inline]
    pub(super) fn name(&self) -> u128 {
        hash_of_land(self.fingerprint())
    }

    /// The outcome of a sum that is one tree at most.
    #[inline]
    pub(super) fn outcome(&self, forest: &Forest) -> Option<Outcome> {
        (self.lands == 0 && self.trees <= 1)
            .then(|| forest.get(TreeId(self.tree_ids)).outcomes[usize::from(self.star)])
    }

    /// A first estimate, from the sum's size.
    #[inline]
    pub(super) fn guess(&self) -> Estimate {
        let moves = self.moves + OPTION_WEIGHT * self.options + 1.0;
        let size = self.lives + HEIGHT_WEIGHT * self.heights;
        Estimate::open(
            moves.powf(WIN_POWER) * (WIN_RATE * size).exp(),
            moves.powf(LOSS_POWER) * (LOSS_RATE * size).exp(),
        )
    }
}

impl Add for Totals {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            hash: self.hash.wrapping_add(other.hash),
            lands: self.lands + other.lands,
            trees: self.trees + other.trees,
            star: self.star != other.star,
            lives: self.lives + other.lives,
            moves: self.moves + other.moves,
            heights: self.heights + other.heights,
            options: self.options + other.options,
            tree_ids: self.tree_ids.wrapping_add(other.tree_ids),
        }
    }
}

impl Sub for Totals {
    type Output = Self;

    #[inline]
    fn sub(self, part: Self) -> Self {
        Self {
            hash: self.hash.wrapping_sub(part.hash),
            lands: self.lands - part.lands,
            trees: self.trees - part.trees,
            star: self.star != part.star,
            lives: self.lives - part.lives,
            moves: (self.moves - part.moves).max(0.0),
            heights: self.heights - part.heights,
            options: self.options - part.options,
            tree_ids: self.tree_ids.wrapping_sub(part.tree_ids),
        }
    }
}

/// A land that is too large to be a tree.
#[derive(Clone)]
pub(super) struct LargeLand {
    pub(super) land: Land,
    pub(super) fingerprint: Fingerprint,
    pub(super) totals: Totals,
}

#[derive(Clone, Default)]
pub(super) struct Sum {
    pub(super) lands: Vec<LargeLand>,
    /// None is empty or has a `*1` to factor out.
    pub(super) trees: Vec<TreeId>,
    pub(super) star: bool,
}

impl Sum {
    pub(super) fn add_tree(&mut self, forest: &Forest, tree: TreeId) {
        let factored = forest.get(tree).factored;
        self.star ^= factored.star;
        if factored.base != TreeId::EMPTY {
            self.trees.push(factored.base);
        }
    }

    pub(super) fn add_land(&mut self, land: Land, glimpse: &Glimpse) {
        self.lands.push(LargeLand {
            land,
            fingerprint: glimpse.fingerprint,
            totals: Totals::of_land(glimpse),
        });
    }

    pub(super) fn totals(&self, forest: &Forest) -> Totals {
        let lands = self.lands.iter().map(|land| land.totals);
        let trees = self.trees.iter().map(|&tree| Totals::of_tree(forest, tree));
        lands.chain(trees).fold(Totals::star(self.star), Add::add)
    }

    /// The sum as other workers know it.
    pub(super) fn named(&self, forest: &Forest) -> MisereSum {
        let lands = self.lands.iter().map(|large| large.land.clone());
        MisereSum::new(lands.collect(), forest.names(&self.trees), self.star)
    }
}
