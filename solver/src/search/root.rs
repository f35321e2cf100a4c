//! The search for a winning move, over children that stay plain positions.

use sprouts_games::{Branch, Node, Outcome, Play, Position, ProofNumbers};

use crate::SearchError;
use crate::proof_numbers::{Selection, Thresholds, is_hopeless};
use crate::search::searcher::Search;

/// Thresholds that every node has reached already.
pub(crate) const LOOK_ONLY: Thresholds = Thresholds {
    win: 0.0,
    loss: 0.0,
};

/// The least tried move of a misère sum gets a try of this many children, and half its cost so far.
/// The proof numbers then get twice as many.
const SHORT_TRY: u64 = 1_500;

impl Search<'_> {
    pub(crate) fn plain_moves(
        &mut self,
        position: &Position,
        play: Play,
    ) -> Result<Vec<Branch>, SearchError> {
        for land in position.lands() {
            let bytes = self.local.generator.listing_bytes(land);
            self.shared.check_room(0, bytes)?;
        }
        let children = self.local.generator.positions_after(position)?;
        let nodes = children.into_iter().map(|child| Node::plain(child, play));
        nodes
            .map(|node| {
                let estimate = self.enter(&node, LOOK_ONLY)?;
                let loss_chance = Some(match &node {
                    Node::Misere(sum) => self.misere_loss_chance(sum)?,
                    _ => self.loss_chance(node.position()),
                });
                Ok(Branch {
                    node,
                    estimate,
                    loss_chance,
                })
            })
            .collect()
    }

    /// Proves the outcome the quickest way, and then finds the move. The table nearly always has
    /// it; but a win can also come from a sum's nimbers, a tree or a fact from outside.
    pub(crate) fn root(
        &mut self,
        position: &Position,
        play: Play,
    ) -> Result<(ProofNumbers, Option<Position>), SearchError> {
        let estimate = self.prove(&Node::plain(position.clone(), play))?;
        if estimate.outcome() != Some(Outcome::Win) || position.lands().is_empty() {
            return Ok((estimate, None));
        }
        let mut moves = self.plain_moves(position, play)?;
        let (estimate, lost) = self.find_lost(&mut moves)?;
        let lost = lost.map(|place| &moves[place]);
        if let Some(lost) = lost {
            self.publish_result(&lost.node, lost.estimate);
        }
        Ok((estimate, lost.map(|lost| lost.node.position().clone())))
    }

    /// Searches `moves` until one is lost, all are won, or the budget is spent. Returns the
    /// estimate of their parent, and the place of the lost one.
    ///
    /// The lost move may have been too cheap to store. Misère proof numbers could stay with a
    /// costly rival for hours, so there every move gets short tries too.
    pub(crate) fn find_lost(
        &mut self,
        moves: &mut [Branch],
    ) -> Result<(ProofNumbers, Option<usize>), SearchError> {
        let mut plain_until = match moves.first().map(|it| &it.node) {
            Some(Node::Misere(_)) => self.children + 2 * SHORT_TRY,
            _ => u64::MAX,
        };
        loop {
            let selection = Selection::of(moves.iter().map(|child| child.estimate));
            let estimate = selection.estimate();
            if estimate.outcome() == Some(Outcome::Win) {
                return Ok((estimate, Some(selection.best)));
            }
            if self.must_return(estimate, Thresholds::NONE) {
                return Ok((estimate, None));
            }
            let (place, thresholds, children) = match plain_until.saturating_sub(self.children) {
                0 => {
                    let (place, cost) = self.least_tried(moves)?.unwrap_or((selection.best, 0));
                    let children = SHORT_TRY + cost / 2;
                    plain_until = self.children + 3 * children;
                    (place, Thresholds::NONE, children)
                }
                children => {
                    let thresholds = selection.child_thresholds(Thresholds::NONE);
                    let thresholds = thresholds.beyond(moves[selection.best].estimate);
                    (selection.best, thresholds, children)
                }
            };
            let child = &mut moves[place];
            child.estimate = self.within(children, |it| it.enter(&child.node, thresholds))?;
        }
    }

    /// The place and the cost of the open misère sum that has cost least. Proof numbers break ties.
    fn least_tried(&mut self, moves: &[Branch]) -> Result<Option<(usize, u64)>, SearchError> {
        let mut open = Vec::new();
        for (place, child) in moves.iter().enumerate() {
            if let Node::Misere(sum) = &child.node
                && child.estimate.outcome().is_none()
                && !is_hopeless(child.estimate)
            {
                let fingerprint = self.misere_fingerprint(sum)?;
                let cost = self.shared.cost_of(fingerprint);
                open.push(((cost, child.estimate.loss()), place));
            }
        }
        let least = (open.into_iter()).reduce(|a, b| if b.0 < a.0 { b } else { a });
        Ok(least.map(|((cost, _), place)| (place, cost)))
    }
}
