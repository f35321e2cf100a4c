//! Sums as a proof holds them.

use sprouts_games::{Fingerprint, Land, MisereSum, Nimber, Node, Play};

pub(super) use crate::search::misere::Move;
use crate::trees::{Forest, TreeId};

/// Names a sum in memory.
pub(super) type Key = u128;

const HEAP_HASH: Key = 0x3c6e_f372_fe94_f82b_a54f_f53a_5f1d_36f1;

pub(super) fn land_key(fingerprint: Fingerprint) -> Key {
    bytemuck::cast(fingerprint.0)
}

fn tree_key(forest: &Forest, tree: TreeId) -> Key {
    match tree {
        TreeId::EMPTY => 0,
        _ => Key::from_be_bytes(forest.get(tree).name.0),
    }
}

/// What any tree adds to the key of a sum, and to its heap.
pub(super) fn factored_key(forest: &Forest, tree: TreeId) -> (Key, Nimber) {
    let factored = forest.get(tree).factored;
    (
        tree_key(forest, factored.base),
        Nimber(factored.star.into()),
    )
}

#[derive(Clone)]
pub(super) struct Piece {
    pub(super) land: Land,
    pub(super) fingerprint: Fingerprint,
    pub(super) lives: u32,
}

impl Piece {
    pub(super) fn key(&self) -> Key {
        land_key(self.fingerprint)
    }
}

#[derive(Clone, Default)]
pub(super) struct Sum {
    /// Sorted, so that a move means the same in all sums with one key.
    pub(super) lands: Vec<Piece>,
    /// Sorted. None is empty or has a `*1` to factor out.
    pub(super) trees: Vec<TreeId>,
    pub(super) heap: Nimber,
}

impl Sum {
    pub(super) fn couple(piece: Piece, heap: Nimber) -> Self {
        Self {
            lands: vec![piece],
            trees: Vec::new(),
            heap,
        }
    }

    pub(super) fn add_tree(&mut self, forest: &Forest, tree: TreeId) {
        let factored = forest.get(tree).factored;
        self.heap += Nimber(factored.star.into());
        if factored.base != TreeId::EMPTY {
            let place = self.trees.partition_point(|&other| other < factored.base);
            self.trees.insert(place, factored.base);
        }
    }

    pub(super) fn key(&self, forest: &Forest) -> Key {
        self.key_beside(forest, self.heap)
    }

    /// Its key if it had this heap in place of its own.
    pub(super) fn key_beside(&self, forest: &Forest, heap: Nimber) -> Key {
        let trees = self.trees.iter().map(|&tree| tree_key(forest, tree));
        let parts = self.lands.iter().map(Piece::key).chain(trees);
        parts.fold(HEAP_HASH.wrapping_mul(heap.0.into()), Key::wrapping_add)
    }

    /// The key after the move from the tree at `place` to its `option`.
    pub(super) fn key_after(&self, forest: &Forest, place: u16, option: TreeId) -> Key {
        let (new, star) = factored_key(forest, option);
        let old = tree_key(forest, self.trees[usize::from(place)]);
        (self.key_beside(forest, self.heap + star)).wrapping_add(new.wrapping_sub(old))
    }

    pub(super) fn without_land(&self, place: u16) -> Self {
        let (before, from) = self.lands.split_at(place.into());
        Self {
            lands: [before, &from[1..]].concat(),
            trees: self.trees.clone(),
            heap: self.heap,
        }
    }

    /// Every move lowers it, but for one in a heap in normal play.
    pub(super) fn size(&self, forest: &Forest, play: Play) -> u32 {
        let lives = self.lands.iter().map(|piece| piece.lives);
        let heights = self.trees.iter().map(|&it| forest.get(it).height.into());
        let heap = if play == Play::Misere { self.heap.0 } else { 0 };
        lives.chain(heights).sum::<u32>() + u32::from(heap)
    }

    /// Whether it is lost, if it has no land and at most one tree. A checker knows that at sight.
    pub(super) fn is_lost_at_sight(&self, forest: &Forest, play: Play) -> Option<bool> {
        let tree = self.trees.first().copied().unwrap_or(TreeId::EMPTY);
        (self.lands.is_empty() && self.trees.len() <= 1).then(|| match play {
            Play::Normal => self.heap == Nimber::ZERO,
            Play::Misere => forest.get(tree).is_lost_beside(self.heap),
        })
    }

    /// The moves that need no generating.
    pub(super) fn moves_beside_lands(&self, forest: &Forest) -> Vec<Move> {
        let mut moves: Vec<Move> = self.heap.below().map(Move::Heap).collect();
        for (place, &tree) in (0..).zip(&self.trees) {
            let options = forest.get(tree).options.iter();
            moves.extend(options.map(|&option| Move::Tree(place, option)));
        }
        moves
    }

    pub(super) fn plain_lands(&self) -> Vec<Land> {
        self.lands.iter().map(|piece| piece.land.clone()).collect()
    }

    pub(super) fn node(&self, forest: &Forest, play: Play) -> Node {
        let position = self.plain_lands().into_iter().collect();
        match play {
            Play::Normal => Node::Couple(position, self.heap),
            Play::Misere => {
                let (trees, star) = (forest.names(&self.trees), self.heap != Nimber::ZERO);
                Node::Misere(MisereSum::new(position, trees, star))
            }
        }
    }

    /// Roughly what it takes beyond itself.
    pub(super) fn bytes(&self) -> usize {
        const PIECE_BYTES: usize = 120;
        PIECE_BYTES * self.lands.len() + size_of_val(&self.trees[..])
    }
}
