//! From a small land to its reduced tree.

use sprouts_games::{Children, Fact, Fingerprint, Glimpse, Land, Outcome, Play};

use super::TreeId;
use crate::searcher::Search;
use crate::table::{MAX_VALUE, Table, salted};

/// Far from the salts of heaps.
const TREE_SALT: u64 = 1 << 32;

pub(crate) fn known_tree(table: &Table, land: Fingerprint) -> Option<TreeId> {
    table.get(salted(land, TREE_SALT)).value().map(TreeId)
}

pub(crate) fn note_tree(table: &Table, land: Fingerprint, tree: TreeId, cost: u64) {
    if tree.0 <= MAX_VALUE {
        table.update(salted(land, TREE_SALT), |record| {
            record.set_value(tree.0);
            // Losing a tree costs far more than its own children: it is in countless sums.
            record.set_cost(cost.saturating_add(10_000));
        });
    }
}

impl Search<'_> {
    /// The tree of a land that is small enough, while there is room for more trees.
    pub(super) fn tree_if_small(
        &mut self,
        glimpse: &Glimpse,
        land: impl FnOnce(&mut Self) -> Land,
    ) -> Option<TreeId> {
        let settings = &self.shared.settings;
        if glimpse.lives > settings.tree_lives {
            return None;
        }
        known_tree(&self.shared.table, glimpse.fingerprint).or_else(|| {
            let land = land(self);
            self.build_tree(&land, glimpse.fingerprint)
        })
    }

    fn build_tree(&mut self, land: &Land, fingerprint: Fingerprint) -> Option<TreeId> {
        let (forest, began) = (&self.shared.forest, self.children);
        if forest.memory() > self.shared.settings.tree_memory() {
            return None;
        }
        let mut children = Children::default();
        self.local
            .mover
            .expand(land, &mut children, &mut |_| false)
            .ok()?;
        self.count(children.count());
        let mut options = Vec::with_capacity(children.count());
        let mut trees = Vec::new();
        for index in 0..children.count() {
            let (id, lands) = children.get(index);
            for (place, glimpse) in lands.iter().enumerate() {
                let child =
                    |search: &mut Self| search.local.mover.play(land, id).swap_remove(place);
                trees.push(self.tree_if_small(glimpse, child)?);
            }
            options.push(self.local.misere.tree_sums.total(forest, trees.drain(..)));
        }
        let (tree, cost) = (forest.reduce(options), self.children - began);
        note_tree(&self.shared.table, fingerprint, tree, cost);
        self.offer(cost, Play::Misere, Outcome::Win, || {
            Some(Fact::LandTree(land.clone(), forest.get(tree).name))
        });
        Some(tree)
    }
}
