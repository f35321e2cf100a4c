//! Proof numbers: how they add up, and how long a child may be searched.
//!
//! This is depth-first proof-number search with the 1+ε rule, seen by the player to move: a node
//! is won through its cheapest lost child, and lost when all its children are won.

use sprouts_games::{Outcome, ProofNumbers};

/// Siblings share most of their proofs, so all but the costliest count for only this much.
const DAMPING: f32 = 0.5;

/// A child is searched until it looks this much worse than the next best, to spare re-entries.
pub(crate) const PATIENCE: f32 = 1.3;

/// A loss that has resisted for long will likely resist for longer, whatever its children promise.
/// So each child generated below a node adds this much to its number for a loss.
const SUNK: f32 = 220.0;
/// This many children add nothing. Small proofs go best when the guide has its way.
const GRACE: u64 = 120_000;

/// The least growth of a limit. It keeps rounding, or a table that forgets, from stalling a search.
const PROGRESS: f32 = 1.02;

/// A search returns once either number of its node reaches its limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Thresholds {
    pub(crate) win: f32,
    pub(crate) loss: f32,
}

impl Thresholds {
    pub(crate) const NONE: Self = Self {
        win: f32::INFINITY,
        loss: f32::INFINITY,
    };

    /// True of every proved node too, since one of its numbers is infinite.
    #[inline]
    pub(crate) fn are_reached(self, estimate: ProofNumbers) -> bool {
        estimate.win() >= self.win || estimate.loss() >= self.loss
    }

    /// Raises the thresholds above an open `estimate`.
    #[inline]
    pub(crate) fn beyond(self, estimate: ProofNumbers) -> Self {
        Self {
            win: self.win.max(estimate.win() * PROGRESS),
            loss: self.loss.max(estimate.loss() * PROGRESS),
        }
    }
}

/// What the number for a loss gains from the `children` generated below its node.
#[inline]
pub(crate) fn sunk(children: u64) -> f32 {
    SUNK * children.saturating_sub(GRACE) as f32
}

/// The estimate of a node in normal play that has already cost `children`.
#[inline]
pub fn after_spending(estimate: ProofNumbers, children: u64) -> ProofNumbers {
    match estimate.outcome() {
        Some(_) => estimate,
        None => ProofNumbers::open(estimate.win(), estimate.loss() + sunk(children)),
    }
}

/// The least open estimate.
pub(crate) fn unvisited() -> ProofNumbers {
    ProofNumbers::open(0.0, 0.0)
}

/// The estimate of a node whose moves cannot be listed. It is tried last.
pub(crate) fn hopeless() -> ProofNumbers {
    ProofNumbers::open(ProofNumbers::MAX, ProofNumbers::MAX)
}

/// Whether every way to settle the node leads through one that is hopeless.
pub(crate) fn is_hopeless(estimate: ProofNumbers) -> bool {
    estimate == hopeless()
}

/// One pass over a node's children.
#[derive(Clone, Copy)]
pub(crate) struct Selection {
    /// The open child that is cheapest to prove lost.
    pub(crate) best: usize,
    best_win: f32,
    /// The two least numbers for a loss.
    losses: [f32; 2],
    /// The two greatest numbers for a win, and the sum of all.
    wins: [f32; 2],
    win_sum: f32,
}

impl Selection {
    #[inline]
    pub(crate) fn of(children: impl IntoIterator<Item = ProofNumbers>) -> Self {
        let mut selection = Self {
            best: 0,
            best_win: 0.0,
            losses: [f32::INFINITY; 2],
            wins: [0.0; 2],
            win_sum: 0.0,
        };
        for (index, child) in children.into_iter().enumerate() {
            let (win, loss) = (child.win(), child.loss());
            if loss < selection.losses[0] {
                selection.losses = [loss, selection.losses[0]];
                (selection.best, selection.best_win) = (index, win);
            } else if loss < selection.losses[1] {
                selection.losses[1] = loss;
            }
            if win > selection.wins[0] {
                selection.wins = [win, selection.wins[0]];
            } else if win > selection.wins[1] {
                selection.wins[1] = win;
            }
            selection.win_sum += win;
        }
        selection
    }

    #[inline]
    pub(crate) fn estimate(&self) -> ProofNumbers {
        match self.losses[0] {
            0.0 => ProofNumbers::proved(Outcome::Win),
            f32::INFINITY => ProofNumbers::proved(Outcome::Loss),
            ProofNumbers::MAX => hopeless(),
            win => ProofNumbers::open(win, self.wins[0] + DAMPING * (self.win_sum - self.wins[0])),
        }
    }

    /// How far the best child may go before another is better or the node reaches `thresholds`.
    #[inline]
    pub(crate) fn child_thresholds(&self, thresholds: Thresholds) -> Thresholds {
        let largest_other = self.wins[usize::from(self.best_win == self.wins[0])];
        let rest = (self.win_sum - self.best_win - largest_other).max(0.0);
        let room = thresholds.loss - DAMPING * rest;
        let as_largest = room - DAMPING * largest_other;
        Thresholds {
            win: if as_largest >= largest_other {
                as_largest
            } else {
                (room - largest_other) / DAMPING
            },
            loss: thresholds.win.min(self.losses[1] * PATIENCE),
        }
    }
}

/// The estimate of a node that is won exactly when one of `children` is lost.
pub fn estimate_from_moves(children: impl IntoIterator<Item = ProofNumbers>) -> ProofNumbers {
    Selection::of(children).estimate()
}

/// The chance, from 0 to 1, that a node with this estimate turns out lost.
pub fn chance_of_loss(estimate: ProofNumbers) -> f32 {
    1.0 / (1.0 + estimate.loss() / (estimate.win() * 4.0))
}
