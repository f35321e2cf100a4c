//! From a land to its reduced tree: at once if it is small, and otherwise when it proves common.

use sprouts_games::{Children, Fact, Fingerprint, Land, LandSummary, Nimber, Outcome};

use super::sum::{Component, Sum};
use super::{Scratch, TreeId};
use crate::search::handover::Scope;
use crate::search::searcher::Search;
use crate::search::solver::Shared;
use crate::transposition_table::{MAX_VALUE, TranspositionTable, salted};

/// Far from the salts of heaps.
const TREE_SALT: u64 = 1 << 32;

/// A land may become a tree with this many lives more than those that always do.
pub(super) const RIPE_LIVES: u32 = 4;
/// It must first be met in this many sums, and each pays for this many children of the tree.
const RIPE_SUMS: u64 = 32;
const WORK_PER_SUM: u64 = 20;

#[inline]
pub(crate) fn known_tree(table: &TranspositionTable, land: Fingerprint) -> Option<TreeId> {
    table.get(salted(land, TREE_SALT)).value().map(TreeId)
}

pub(crate) fn note_tree(table: &TranspositionTable, land: Fingerprint, tree: TreeId, cost: u64) {
    if tree.0 <= MAX_VALUE {
        table.update(salted(land, TREE_SALT), |record| {
            record.set_value(tree.0);
            // Losing a tree costs far more than its own children: it is in countless sums.
            record.set_cost(cost.saturating_add(10_000));
        });
    }
}

impl Shared {
    /// The tree of a land, if it has been built.
    #[inline]
    pub(super) fn tree_at_hand(&self, land: &LandSummary) -> Option<TreeId> {
        let may_be_tree = land.lives <= self.settings.tree_lives + RIPE_LIVES;
        may_be_tree.then(|| known_tree(&self.table, land.fingerprint))?
    }
}

impl Search<'_> {
    /// The tree of a land that is small enough, while there is room for more trees.
    #[inline]
    pub(super) fn tree_if_small(
        &mut self,
        summary: &LandSummary,
        land: impl FnOnce(&mut Scratch) -> Land,
    ) -> Option<TreeId> {
        if summary.lives > self.shared.settings.tree_lives {
            return None;
        }
        self.tree_of(summary.fingerprint, land, u64::MAX)
    }

    /// `sum` with trees for those of its lands that have become worth reducing, if any have.
    pub(super) fn ripened(&mut self, sum: &Sum, is_new: bool) -> Option<Sum> {
        let mut riper: Option<Sum> = None;
        for (place, (land, component)) in sum.lands.iter().enumerate().rev() {
            if let Some(tree) = self.tree_if_ripe(land, component, is_new) {
                let riper = riper.get_or_insert_with(|| sum.clone());
                riper.lands.swap_remove(place);
                riper.add_tree(&self.shared.forest, tree);
            }
        }
        riper
    }

    /// Counts the sums that a land is met in. Each time they double, the tree gets a try in
    /// proportion, so trees never cost much more than the searches that they replace.
    fn tree_if_ripe(&mut self, land: &Land, component: &Component, is_new: bool) -> Option<TreeId> {
        if u32::from(component.lives) > self.shared.settings.tree_lives + RIPE_LIVES {
            return None;
        }
        let (table, key) = (&self.shared.table, salted(component.fingerprint, TREE_SALT));
        let record = table.get(key);
        if record.value().is_some() || !is_new {
            return record.value().map(TreeId);
        }
        let sums = record.cost() + 1;
        table.update(key, |record| record.set_cost(sums));
        if sums < RIPE_SUMS || !sums.is_power_of_two() {
            return None;
        }
        let until = self.children + sums * WORK_PER_SUM;
        self.build_tree(land, component.fingerprint, until)
    }

    #[inline]
    fn tree_of(
        &mut self,
        fingerprint: Fingerprint,
        land: impl FnOnce(&mut Scratch) -> Land,
        until: u64,
    ) -> Option<TreeId> {
        known_tree(&self.shared.table, fingerprint).or_else(|| {
            let land = land(&mut self.local.misere);
            self.build_tree(&land, fingerprint, until)
        })
    }

    /// Gives up when the count of children passes `until`, and keeps the smaller trees.
    fn build_tree(&mut self, land: &Land, fingerprint: Fingerprint, until: u64) -> Option<TreeId> {
        let (forest, began) = (&self.shared.forest, self.children);
        if began > until || forest.memory() > self.shared.settings.tree_memory() {
            return None;
        }
        let mut children = Children::default();
        let generator = &mut self.local.misere.generator;
        generator.expand(land, &mut children, &mut |_| false).ok()?;
        self.count(children.count());
        let mut options = Vec::with_capacity(children.count());
        let mut trees = Vec::new();
        for index in 0..children.count() {
            let (id, lands) = children.get(index);
            for (place, summary) in (0..).zip(lands) {
                let child = |scratch: &mut Scratch| scratch.land_after(land, id, place);
                trees.push(self.tree_of(summary.fingerprint, child, until)?);
            }
            trees.extend((children.heap(index) != Nimber::ZERO).then_some(TreeId::STAR));
            options.push(self.local.misere.tree_sums.total(forest, trees.drain(..)));
        }
        let (tree, cost) = (forest.reduce(options), self.children - began);
        note_tree(&self.shared.table, fingerprint, tree, cost);
        // Like a loss, a tree serves many later searches.
        self.offer(cost, Outcome::Loss, Scope::Land, || {
            Some(Fact::LandTree(land.clone(), forest.get(tree).name))
        });
        Some(tree)
    }
}
