//! Between sums as tasks name them, and sums as the search holds them.

use sprouts_games::{Branch, Fingerprint, MisereSum, Nimber, Node, Outcome, ProofNumbers, Split};

use super::allocation::Expectation;
use super::moves::{Listed, Listing};
use super::sum::Sum;
use crate::SearchError;
use crate::proof_numbers::Thresholds;
use crate::search::searcher::Search;

impl Search<'_> {
    pub(crate) fn enter_misere(
        &mut self,
        named: &MisereSum,
        thresholds: Thresholds,
    ) -> Result<ProofNumbers, SearchError> {
        // A fact from outside may be about the sum as it was named, not as it is reduced here.
        self.summarise(named.lands().lands());
        let lands = self.local.generated.lands().iter();
        let lands: Vec<_> = lands.map(|land| land.fingerprint).collect();
        let as_named = self.settled(super::fingerprint_of(named, &lands), Nimber::ZERO);

        let (shared, sum) = (self.shared, self.take_in(named)?);
        let guess = || {
            (shared.settings.guide.misere.output_layer).estimate(&shared.prediction_of(&sum, None))
        };
        let known = as_named.or_else(|| shared.look_up(&sum.totals(&shared.forest)));
        Ok(match known.unwrap_or_else(guess) {
            known if thresholds.are_reached(known) => known,
            // Turns pay no heed to thresholds, so only a search without any may take them.
            _ if thresholds == Thresholds::NONE => {
                self.misere(&sum, thresholds, Expectation::OfAnalogue)
            }
            _ => self.misere(&sum, thresholds, Expectation::None),
        })
    }

    /// The guide's chance that the sum is lost.
    pub(crate) fn misere_loss_chance(&mut self, named: &MisereSum) -> Result<f32, SearchError> {
        let sum = self.take_in(named)?;
        Ok(self.shared.loss_chance(&sum))
    }

    /// What the table files the sum under.
    pub(crate) fn misere_fingerprint(
        &mut self,
        named: &MisereSum,
    ) -> Result<Fingerprint, SearchError> {
        let sum = self.take_in(named)?;
        Ok(sum.totals(&self.shared.forest).fingerprint())
    }

    pub(crate) fn split_misere(&mut self, named: &MisereSum) -> Result<Split, SearchError> {
        let sum = self.take_in(named)?;
        if sum.lands.is_empty() && sum.trees.is_empty() && !sum.star {
            // No move is left, which wins: as if the one move were to `*1`, which loses.
            let star = Sum { star: true, ..sum };
            let lost = self.sum_branch(&star, ProofNumbers::proved(Outcome::Loss), 1.0);
            return Ok(Split::Moves(vec![lost]));
        }
        let listing = Listing {
            is_new: false,
            may_stop: false,
        };
        let listed = self.list_moves(&sum, sum.totals(&self.shared.forest), listing);
        let mut children = std::mem::take(&mut self.local.misere.path);
        let Listed::Open(moves) = listed? else {
            unreachable!("the listing may not stop");
        };
        if let Some(&lost) = (children.iter()).find(|child| child.estimate.outcome().is_some()) {
            children = vec![lost];
        }
        let branches = children.iter().map(|child| {
            let sum = self.sum_after(&moves, child.source);
            self.sum_branch(&sum, child.estimate, moves.loss_chance(child.source))
        });
        Ok(Split::Moves(branches.collect()))
    }

    /// Publishes the sum's trees, so that any worker can take it on.
    fn sum_branch(&self, sum: &Sum, estimate: ProofNumbers, loss_chance: f32) -> Branch {
        let (forest, mut outbox) = (&self.shared.forest, self.shared.outbox.lock());
        for &tree in &sum.trees {
            outbox.publish_tree(forest, tree);
        }
        Branch {
            node: Node::Misere(sum.named(forest)),
            estimate,
            loss_chance: Some(loss_chance),
        }
    }

    /// Replaces fragments by simpler ones and small lands by trees, and factors the trees.
    pub(super) fn take_in(&mut self, named: &MisereSum) -> Result<Sum, SearchError> {
        let forest = &self.shared.forest;
        let (simpler, heap) = self.local.misere.generator.simplify(named.lands());
        let mut sum = Sum {
            star: named.star() ^ (heap != Nimber::ZERO),
            ..Sum::default()
        };
        for &name in named.trees() {
            let tree = forest.find(name).ok_or(SearchError::UnknownTree(name))?;
            sum.add_tree(forest, tree);
        }
        self.summarise(simpler.lands());
        let summaries = self.local.generated.lands().to_vec();
        for (land, summary) in simpler.lands().iter().zip(summaries) {
            match self.tree_if_small(&summary, |_| land.clone()) {
                Some(tree) => sum.add_tree(forest, tree),
                None => (sum.lands).push((land.clone(), self.local.misere.component_of(land))),
            }
        }
        Ok(sum)
    }
}
