//! Which leaf a free slot should search.
//!
//! A leaf's *need* is the chance that a lone search would have to search it too. A node's open
//! children are tried in order of their loss numbers, and one is needed only if all before it turn
//! out won. So slots fan out below nodes that look lost, and go deeper below nodes that look won.

use std::cmp::Ordering;
use std::collections::{BTreeSet, BinaryHeap};

use sprouts_solver::chance_of_loss;

use super::{Graph, Shape, Vertex, VertexId};

/// A leaf to lease.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pick {
    pub(crate) leaf: VertexId,
    /// From 0 to 1.
    pub(crate) need: f32,
}

/// Among equal needs the earliest found comes first, which keeps siblings in order.
struct Ranked {
    pick: Pick,
    found: usize,
}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        self.pick
            .need
            .total_cmp(&other.pick.need)
            .then(other.found.cmp(&self.found))
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked {}

impl Graph {
    /// The unleased leaf below `goal` with the greatest need times `appeal`, which is at most 1.
    pub(crate) fn pick(&self, goal: VertexId, appeal: impl Fn(&Vertex) -> f32) -> Option<Pick> {
        let mut best: Option<(f32, Pick)> = None;
        let mut seen = BTreeSet::new();
        let mut found = 0;
        let mut frontier = BinaryHeap::from([Ranked {
            pick: Pick {
                leaf: goal,
                need: 1.0,
            },
            found,
        }]);
        while let Some(Ranked { pick, .. }) = frontier.pop() {
            if best.is_some_and(|(score, _)| score >= pick.need) {
                break;
            }
            let vertex = &self[pick.leaf];
            if !vertex.is_open() || vertex.lease.is_some() || !seen.insert(pick.leaf) {
                continue;
            }
            if vertex.shape == Shape::Leaf {
                let score = pick.need * appeal(vertex);
                if best.is_none_or(|(best, _)| score > best) {
                    best = Some((score, pick));
                }
            }
            for (leaf, share) in self.shares(vertex) {
                found += 1;
                frontier.push(Ranked {
                    pick: Pick {
                        leaf,
                        need: pick.need * share,
                    },
                    found,
                });
            }
        }
        best.map(|(_, pick)| pick)
    }

    /// The open children, each with the chance that it is needed if `vertex` is.
    fn shares(&self, vertex: &Vertex) -> Vec<(VertexId, f32)> {
        let chance = |id: VertexId| chance_of_loss(self[id].estimate);
        if let (Shape::Fork, &[test, if_lost]) = (vertex.shape, &vertex.children[..]) {
            return vec![(test, 1.0), (if_lost, chance(test))];
        }
        let mut open = vertex.children.clone();
        open.retain(|&child| self[child].is_open());
        open.sort_by(|&a, &b| self[a].estimate.loss().total_cmp(&self[b].estimate.loss()));
        let mut all_won = 1.0;
        let share = |child| {
            let share = all_won;
            all_won *= 1.0 - chance(child);
            (child, share)
        };
        open.into_iter().map(share).collect()
    }
}
