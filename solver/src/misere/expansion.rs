//! The children of a large land, with their small lands as trees. They serve every sum that
//! holds the land.

use std::ops::Range;
use std::sync::Arc;

use sprouts_games::{Children, Glimpse, MoveId, TooManyMoves};

use super::TreeId;
use super::sum::{LargeLand, Totals};
use crate::searcher::Search;

/// One land of a child.
pub(super) enum Piece {
    Tree(TreeId),
    Land(Glimpse),
}

pub(super) struct Child {
    pub(super) id: MoveId,
    pub(super) totals: Totals,
    pieces: Range<u32>,
}

pub(super) struct Expansion {
    pub(super) children: Vec<Child>,
    pieces: Vec<Piece>,
}

impl Expansion {
    pub(super) fn pieces_of(&self, child: &Child) -> &[Piece] {
        &self.pieces[child.pieces.start as usize..child.pieces.end as usize]
    }
}

impl Search<'_> {
    pub(super) fn expand_large(
        &mut self,
        large: &LargeLand,
    ) -> Result<Arc<Expansion>, TooManyMoves> {
        if let Some(expansion) = self.local.misere.expansions.get(large.fingerprint) {
            return Ok(expansion);
        }
        let mut generated = std::mem::take(&mut self.local.generated);
        let listed = self
            .local
            .mover
            .expand(&large.land, &mut generated, &mut |_| false);
        self.count(generated.count());
        let expansion = listed.map(|()| Arc::new(self.reduce_children(large, &generated)));
        self.local.generated = generated;

        let expansion = expansion?;
        let bytes = size_of_val(&expansion.children[..]) + size_of_val(&expansion.pieces[..]);
        let cache = &mut self.local.misere.expansions;
        cache.insert(large.fingerprint, expansion.clone(), bytes);
        Ok(expansion)
    }

    fn reduce_children(&mut self, large: &LargeLand, generated: &Children) -> Expansion {
        let mut children = Vec::with_capacity(generated.count());
        let mut pieces = Vec::with_capacity(generated.lands().len());
        self.local.misere.seen.clear();
        for index in 0..generated.count() {
            let (id, lands) = generated.get(index);
            let first = pieces.len();
            let mut totals = Totals::default();
            for (place, glimpse) in lands.iter().enumerate() {
                let land =
                    |search: &mut Self| search.local.mover.play(&large.land, id).swap_remove(place);
                let (piece, part) = match self.tree_if_small(glimpse, land) {
                    Some(tree) => (
                        Piece::Tree(tree),
                        Totals::of_tree(&self.shared.forest, tree),
                    ),
                    None => (Piece::Land(glimpse.clone()), Totals::of_land(glimpse)),
                };
                pieces.push(piece);
                totals = totals + part;
            }
            if self.local.misere.seen.insert(totals.name()) {
                let pieces = first as u32..pieces.len() as u32;
                children.push(Child { id, totals, pieces });
            } else {
                pieces.truncate(first);
            }
        }
        children.shrink_to_fit();
        pieces.shrink_to_fit();
        Expansion { children, pieces }
    }
}
