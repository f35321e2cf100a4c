//! Making moves in a proof's sums.

use hashbrown::{HashMap, HashSet};
use sprouts_games::{
    Children, Fingerprint, Land, LandSummary, MoveGenerator, MoveHistory, Nimber, Node, Play,
    Position, TooManyMoves,
};

use super::graph::LostSums;
use super::sum::{Key, Move, Piece, Sum, factored_key, land_key};
use super::{Context, Format};
use crate::guide::first_history;
use crate::trees::{Forest, TreeId, TreeSums};

/// One thread's moves and trees. It takes nothing from the table, so nothing on trust.
pub(super) struct Board<'a> {
    pub(super) forest: &'a Forest,
    pub(super) play: Play,
    pub(super) format: Format,
    pub(super) generator: Box<dyn MoveGenerator>,
    /// Those that have become trees, until a log takes them.
    pub(super) new_small_lands: Vec<Land>,
    children: Children,
    history: MoveHistory,
    trees: HashMap<Fingerprint, TreeId>,
    tree_sums: TreeSums,
}

/// A sum, and the lands that it stands for beyond its own.
pub(super) struct Reduced {
    pub(super) sum: Sum,
    /// They have become trees.
    pub(super) small_lands: Vec<Piece>,
}

impl<'a> Board<'a> {
    pub(super) fn new(context: &'a Context<'a>, format: Format) -> Self {
        let (shared, play) = (&context.solver.0, context.play);
        let (rules, memory) = (shared.game.rules(), context.settings.generator_memory());
        Self {
            forest: &shared.forest,
            play,
            format,
            generator: match (format, play) {
                (Format::Plain, _) => rules.move_generator(memory),
                (Format::WithRules, Play::Normal) => rules.nimber_generator(memory),
                (Format::WithRules, Play::Misere) => rules.misere_generator(memory),
            },
            new_small_lands: Vec::new(),
            children: Children::default(),
            history: first_history(shared.game, play),
            trees: HashMap::new(),
            tree_sums: TreeSums::new(context.settings.cache_memory() / 4),
        }
    }

    pub(super) fn pieces(&mut self, lands: Vec<Land>) -> Vec<Piece> {
        self.generator.summarise(&lands, &mut self.children);
        self.as_summarised(lands)
    }

    /// `lands` are those of `self.children`.
    fn as_summarised(&self, lands: Vec<Land>) -> Vec<Piece> {
        let summarised = lands.into_iter().zip(self.children.lands());
        let pieces = summarised.map(|(land, summary)| Piece {
            land,
            fingerprint: summary.fingerprint,
            lives: summary.lives,
        });
        pieces.collect()
    }

    /// The reverse of [`Sum::node`], unless a tree is unknown.
    pub(super) fn sum_of(&mut self, node: &Node) -> Option<Sum> {
        let trees = node.trees().iter().map(|&name| self.forest.find(name));
        let mut trees: Vec<TreeId> = trees.collect::<Option<_>>()?;
        trees.sort_unstable();
        let heap = match node {
            Node::Couple(_, heap) => *heap,
            Node::Misere(sum) => Nimber(sum.star().into()),
            Node::Root(..) => Nimber::ZERO,
        };
        let lands = self.pieces(node.position().lands().into());
        Some(Sum { lands, trees, heap })
    }

    /// `position` beside a heap, as the proof holds it.
    pub(super) fn take_in(
        &mut self,
        position: &Position,
        heap: Nimber,
    ) -> Result<Reduced, TooManyMoves> {
        let (simpler, spare) = self.generator.simplify(position);
        let beside = Sum {
            heap: heap + spare,
            ..Sum::default()
        };
        let pieces = self.pieces(simpler.lands().into());
        self.add(beside, pieces)
    }

    /// Adds lands to `sum`. In normal play equal lands cancel, and in misère small ones are trees.
    fn add(&mut self, mut sum: Sum, pieces: Vec<Piece>) -> Result<Reduced, TooManyMoves> {
        let mut small_lands = Vec::new();
        for piece in pieces {
            let found = sum.lands.binary_search_by(|it| it.land.cmp(&piece.land));
            match (self.play, found) {
                (Play::Normal, Ok(twin)) => drop(sum.lands.remove(twin)),
                (Play::Misere, _) if piece.lives <= self.format.tree_lives() => {
                    sum.add_tree(self.forest, self.tree_of(&piece)?);
                    small_lands.push(piece);
                }
                (_, Ok(place) | Err(place)) => sum.lands.insert(place, piece),
            }
        }
        Ok(Reduced { sum, small_lands })
    }

    /// Of the moves in a land that leave the same lands, only the first is listed.
    pub(super) fn moves(&mut self, sum: &Sum) -> Result<Vec<Move>, TooManyMoves> {
        let mut moves = sum.moves_beside_lands(self.forest);
        for (place, Piece { land, .. }) in (0..).zip(&sum.lands) {
            let children = &mut self.children;
            self.generator.expand(land, children, &mut |_| false)?;
            let mut seen = HashSet::with_capacity(children.count());
            moves.extend((0..children.count()).filter_map(|index| {
                let (id, lands) = children.get(index);
                let keys = lands.iter().map(|it| land_key(it.fingerprint));
                let child = (keys.fold(0, Key::wrapping_add), children.heap(index));
                seen.insert(child).then_some(Move::Land(place, id))
            }));
        }
        Ok(moves)
    }

    pub(super) fn after(&mut self, sum: &Sum, made: Move) -> Result<Reduced, TooManyMoves> {
        let (rest, pieces) = match made {
            Move::Heap(heap) => (
                Sum {
                    heap,
                    ..sum.clone()
                },
                Vec::new(),
            ),
            Move::Tree(place, option) => {
                let mut rest = sum.clone();
                rest.trees.remove(place.into());
                rest.add_tree(self.forest, option);
                (rest, Vec::new())
            }
            Move::Land(place, id) => {
                let land = &sum.lands[usize::from(place)].land;
                let lands = self.generator.play_into(land, id, &mut self.children);
                let mut rest = sum.without_land(place);
                rest.heap += self.children.heap(0);
                (rest, self.as_summarised(lands))
            }
        };
        self.add(rest, pieces)
    }

    /// A move of `sum` that leaves what `lost` shows to be lost. Most won sums have one, and it goes
    /// by fingerprints alone, so that few children are generated and none is built.
    pub(super) fn move_into(
        &mut self,
        sum: &Sum,
        lost: &dyn LostSums,
    ) -> Result<Option<Move>, TooManyMoves> {
        let (forest, play, trees) = (self.forest, self.play, &self.trees);
        if play == Play::Misere {
            let is_lost = |made: &Move| match *made {
                Move::Heap(heap) => lost.find(sum.key_beside(forest, heap)).is_some(),
                Move::Tree(place, to) => lost.find(sum.key_after(forest, place, to)).is_some(),
                Move::Land(..) => false,
            };
            if let Some(made) = sum.moves_beside_lands(forest).into_iter().find(is_lost) {
                return Ok(Some(made));
            }
        }
        let tree_lives = self.format.tree_lives();
        for (place, piece) in (0..).zip(&sum.lands) {
            let rest = sum.without_land(place);
            let is_lost = |lands: &[LandSummary], mut heap: Nimber| {
                let mut key: Key = 0;
                heap += rest.heap;
                for land in lands {
                    match play {
                        Play::Normal => heap += lost.find(land_key(land.fingerprint))?.1,
                        Play::Misere if land.lives <= tree_lives => {
                            let (base, star) = factored_key(forest, *trees.get(&land.fingerprint)?);
                            (key, heap) = (key.wrapping_add(base), heap + star);
                        }
                        Play::Misere => key = key.wrapping_add(land_key(land.fingerprint)),
                    }
                }
                Some(match play {
                    Play::Normal => heap == Nimber::ZERO && rest.lands.is_empty(),
                    Play::Misere => lost
                        .find(rest.key_beside(forest, heap).wrapping_add(key))
                        .is_some(),
                })
            };
            let (mut seen, mut found) = (0, None);
            let mut find = |children: &Children| {
                let mut new = std::mem::replace(&mut seen, children.count())..children.count();
                found =
                    new.find(|&it| is_lost(children.get(it).1, children.heap(it)) == Some(true));
                found
            };
            (self.generator).seek(
                &piece.land,
                &mut self.history,
                &mut self.children,
                &mut find,
            )?;
            if let Some(index) = found {
                return Ok(Some(Move::Land(place, self.children.get(index).0)));
            }
        }
        Ok(None)
    }

    /// The reduced tree of a small land.
    pub(super) fn tree_of(&mut self, piece: &Piece) -> Result<TreeId, TooManyMoves> {
        if let Some(&tree) = self.trees.get(&piece.fingerprint) {
            return Ok(tree);
        }
        let alone = Sum::couple(piece.clone(), Default::default());
        let mut options = Vec::new();
        for made in self.moves(&alone)? {
            let child = self.after(&alone, made)?.sum;
            options.push(self.total(&child));
        }
        let tree = self.forest.reduce(options);
        self.trees.insert(piece.fingerprint, tree);
        self.new_small_lands.push(piece.land.clone());
        Ok(tree)
    }

    /// The reduced tree of a misère sum with no lands.
    pub(super) fn total(&mut self, sum: &Sum) -> TreeId {
        let star = sum.heap.below().map(|_| TreeId::STAR);
        let trees = sum.trees.iter().copied().chain(star);
        self.tree_sums.total(self.forest, trees)
    }
}
