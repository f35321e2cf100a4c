//! Move generation as the search sees it: fingerprints for every child, keys only on request.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use thiserror::Error;

use crate::{Land, MoveHistory, Nimber, Position};

/// A land whose moves are too many to list.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("a land has too many moves to list")]
pub struct TooManyMoves;

/// A 128-bit hash of a land's key. It names the land in memory, and never in a store or a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint(pub [u64; 2]);

impl Hash for Fingerprint {
    /// As one number, which is much quicker to hash than an array.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.0[0]) << 64 | u128::from(self.0[1]));
    }
}

/// A move of one land. It means the same to every [`MoveGenerator`] of the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MoveId(pub(crate) u64);

/// What the search needs to know of a land before it decides to enter it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LandSummary {
    /// The land's name in memory.
    pub fingerprint: Fingerprint,
    /// A measure of size that no move raises. In misère play, small lands become trees.
    pub lives: u32,
    /// Roughly how many moves the land has.
    pub moves: f32,
    pub(crate) parts: Range<u32>,
    pub(crate) links: Range<u32>,
}

/// A smaller land that, with a heap beside it, is likely to have the nimber of one of a child's lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analogue {
    /// The place of that land in the child.
    pub place: u16,
    /// The smaller land's name in memory.
    pub fingerprint: Fingerprint,
    /// The heap beside it.
    pub heap: Nimber,
}

/// A piece of a land, as a guide sees it. In Sprouts it is a region.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// A hash that equal parts share.
    pub hash: u64,
    pub(crate) handle: u32,
    pub(crate) count: u16,
}

/// A connection between two parts of a land. In Sprouts it is a spot seen from both.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The two parts, by their place in the land.
    pub parts: [u16; 2],
    /// For each of the two, a hash of where the link meets it and of what lies beyond.
    pub features: [u32; 2],
}

/// A list of positions, each a few summarised lands. Reusing one makes generation allocation-free.
#[derive(Debug, Default)]
pub struct Children {
    pub(crate) moves: Vec<(MoveId, Range<u32>, Nimber)>,
    /// For each move, in parts of 65,535; or none at all.
    pub(crate) chances: Vec<u16>,
    pub(crate) lands: Vec<LandSummary>,
    pub(crate) parts: Vec<Part>,
    pub(crate) links: Vec<Link>,
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

impl Children {
    /// How many children there are. Symmetric moves may give the same child more than once.
    #[inline]
    pub fn count(&self) -> usize {
        self.moves.len()
    }

    /// A child: the move that makes it, and its lands.
    #[inline]
    pub fn get(&self, index: usize) -> (MoveId, &[LandSummary]) {
        let (id, lands, _) = &self.moves[index];
        (*id, slice(&self.lands, lands))
    }

    /// The heap beside a child's lands. A plain [`move_generator`](crate::Game::move_generator) never leaves one.
    #[inline]
    pub fn heap(&self, index: usize) -> Nimber {
        self.moves[index].2
    }

    /// How often such a move has made the child that [`MoveGenerator::seek`] stopped at, if the
    /// generator keeps count.
    #[inline]
    pub fn history(&self, index: usize) -> Option<f32> {
        Some(f32::from(*self.chances.get(index)?) / f32::from(u16::MAX))
    }

    /// The lands of all children, in order.
    #[inline]
    pub fn lands(&self) -> &[LandSummary] {
        &self.lands
    }

    /// The parts and links of one of these lands.
    #[inline]
    pub fn sketch(&self, land: &LandSummary) -> (&[Part], &[Link]) {
        (
            slice(&self.parts, &land.parts),
            slice(&self.links, &land.links),
        )
    }

    pub(crate) fn clear(&mut self) {
        self.moves.clear();
        self.chances.clear();
        self.lands.clear();
        self.parts.clear();
        self.links.clear();
    }
}

/// One thread's move generator, with its caches.
pub trait MoveGenerator: Send {
    /// Fills `out` with `lands` themselves, in order, as its only entry.
    fn summarise(&mut self, lands: &[Land], out: &mut Children) {
        #[expect(deprecated)]
        self.glimpse(lands, out);
    }

    /// The old name of [`MoveGenerator::summarise`]. A generator must define one of the two.
    #[deprecated(note = "use `summarise`")]
    fn glimpse(&mut self, lands: &[Land], out: &mut Children) {
        self.summarise(lands, out);
    }

    /// Fills `out` with the children of `land`, in an order that depends on `land` alone. As
    /// they come it calls `enough`, and stops early if that says so.
    fn expand(
        &mut self,
        land: &Land,
        out: &mut Children,
        enough: &mut dyn FnMut(&Children) -> bool,
    ) -> Result<(), TooManyMoves>;

    /// The same children, for a caller that wants just one of a kind. It stops once `find` gives
    /// that one's index. A generator may note that in `history`, and order the moves by it.
    fn seek(
        &mut self,
        land: &Land,
        _history: &mut MoveHistory,
        out: &mut Children,
        find: &mut dyn FnMut(&Children) -> Option<usize>,
    ) -> Result<(), TooManyMoves> {
        self.expand(land, out, &mut |children| find(children).is_some())
    }

    /// Roughly the most bytes that [`MoveGenerator::expand`] takes for `land`, whatever memory this generator
    /// was given. It is 0 in a game whose lists are always short.
    fn listing_bytes(&mut self, _land: &Land) -> usize {
        0
    }

    /// The lands after a move that [`MoveGenerator::expand`] gave for `land`, in the same order.
    fn play(&mut self, land: &Land, id: MoveId) -> Vec<Land>;

    /// The same, and fills `out` with that child as its only entry.
    fn play_into(&mut self, land: &Land, id: MoveId, out: &mut Children) -> Vec<Land> {
        let lands = self.play(land, id);
        self.summarise(&lands, out);
        lands
    }

    /// Appends the analogues of the child at `index` among the `children` of `land`. In Sprouts, each has
    /// six fewer untouched spots in one region, and only a [`nimber_generator`](crate::Game::nimber_generator) gives any.
    fn analogues(
        &mut self,
        _land: &Land,
        _children: &Children,
        _index: usize,
        _out: &mut Vec<Analogue>,
    ) {
    }

    /// A smaller position that is likely to have the outcome of `position`, in any sum. In Sprouts it has
    /// six fewer untouched spots in the region that has most, and at least two are left there.
    fn analogue_of(&mut self, _position: &Position) -> Option<Position> {
        None
    }

    /// A move as a proof writes it, in terms of the land's [text](crate::Game::text).
    fn move_text(&mut self, land: &Land, id: MoveId) -> String;

    /// What this generator would give in place of `position`, were it a child.
    fn simplify(&mut self, position: &Position) -> (Position, Nimber) {
        (position.clone(), Nimber::ZERO)
    }

    /// The rules for simpler positions that it has found since the last call, as a proof writes them.
    fn take_rules(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// Appends hashes that describe `part`, which comes from the latest `summarise` or `expand`.
    fn describe(&self, part: Part, features: &mut Vec<u32>);

    /// Appends further hashes, which tell large parts apart that [`MoveGenerator::describe`] takes as alike.
    fn describe_size(&self, _part: Part, _features: &mut Vec<u32>) {}

    /// The distinct positions one move after `position`, sorted.
    fn positions_after(&mut self, position: &Position) -> Result<Vec<Position>, TooManyMoves> {
        let lands = position.lands();
        let mut children = Children::default();
        let mut positions = Vec::new();
        for (index, land) in lands.iter().enumerate() {
            if lands[..index].last() == Some(land) {
                continue;
            }
            self.expand(land, &mut children, &mut |_| false)?;
            for (id, ..) in &children.moves {
                let others = lands[..index].iter().chain(&lands[index + 1..]).cloned();
                positions.push(others.chain(self.play(land, *id)).collect());
            }
        }
        positions.sort_unstable();
        positions.dedup();
        Ok(positions)
    }
}
