//! How threads that search at once keep out of each other's way.
//!
//! Each marks the nodes on its path. A marked child looks costlier to the next thread, and the more
//! so the likelier it is to be won, since its siblings will then be needed too. A thread that
//! proves a node on another's path calls that one back.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64};

use sprouts_games::{Fingerprint, Nimber, ProofNumbers};

use crate::proof_numbers::{Selection, Thresholds, is_hopeless};
use crate::search::searcher::{Search, Visit};

/// Two nodes may share a counter, which only misleads.
const COUNTERS: usize = 1 << 14;

/// A child's number for a loss is multiplied by one more than the threads in it, to the power of
/// this times the guide's surprise at a loss: the negative logarithm of its chance.
const AVERSION: f32 = 0.7;
const LEAST_CHANCE: f32 = 1e-4;

/// What all threads see.
pub(crate) struct Team {
    /// How many threads are in each node. Empty for a lone thread.
    visitors: Box<[AtomicU16]>,
    /// Goes up when a node is proved with threads still in it.
    recalls: AtomicU64,
}

impl Team {
    pub(crate) fn new(threads: usize) -> Self {
        let counters = if threads > 1 { COUNTERS } else { 0 };
        Self {
            visitors: (0..counters).map(|_| AtomicU16::new(0)).collect(),
            recalls: 0.into(),
        }
    }

    #[inline]
    fn counter(&self, node: Fingerprint) -> Option<&AtomicU16> {
        self.visitors.get(node.0[1] as usize % COUNTERS)
    }

    #[inline]
    pub(crate) fn threads_in(&self, node: Fingerprint) -> u16 {
        self.counter(node).map_or(0, |count| count.load(Relaxed))
    }
}

/// The nodes that one thread is in.
#[derive(Default)]
pub(crate) struct Trail {
    nodes: Vec<(Fingerprint, Nimber)>,
    recalls_seen: u64,
    /// The place of a node that another thread has proved.
    proved: Option<usize>,
}

impl Trail {
    #[inline]
    pub(crate) fn is_recalled(&self) -> bool {
        self.proved.is_some()
    }
}

impl Search<'_> {
    #[inline]
    pub(crate) fn arrive(&mut self, visit: &Visit) {
        if let Some(counter) = self.shared.team.counter(visit.fingerprint) {
            counter.fetch_add(1, Relaxed);
            self.trail.nodes.push((visit.fingerprint, visit.heap));
        }
    }

    /// Ends a visit that has been filed.
    #[inline]
    pub(crate) fn depart(&mut self, visit: &Visit) {
        let team = &self.shared.team;
        let Some(counter) = team.counter(visit.fingerprint) else {
            return;
        };
        if counter.fetch_sub(1, Relaxed) > 1 && visit.estimate.outcome().is_some() {
            team.recalls.fetch_add(1, Release);
        }
        self.trail.nodes.pop();
        let depth = self.trail.nodes.len();
        self.trail.proved.take_if(|place| *place >= depth);
        let recalls = team.recalls.load(Acquire);
        if std::mem::replace(&mut self.trail.recalls_seen, recalls) != recalls {
            let mut nodes = self.trail.nodes.iter();
            self.trail.proved = nodes.position(|&(node, heap)| self.settled(node, heap).is_some());
        }
    }
}

/// The child to enter, by its place in `open`, and how far to search it.
#[inline]
pub(crate) fn choose<T>(
    open: &[T],
    selection: &Selection,
    thresholds: Thresholds,
    estimate_of: impl Fn(&T) -> ProofNumbers,
    threads_in: impl Fn(&T) -> u16,
    loss_chance: impl Fn(&T) -> f32,
) -> (usize, Thresholds) {
    if threads_in(&open[selection.best]) > 0 {
        let crowded = Selection::of(open.iter().map(|child| {
            let (estimate, threads) = (estimate_of(child), threads_in(child));
            if threads == 0 || is_hopeless(estimate) {
                return estimate;
            }
            let surprise = -loss_chance(child).max(LEAST_CHANCE).ln();
            let factor = (1.0 + f32::from(threads)).powf(AVERSION * surprise);
            ProofNumbers::open(estimate.win(), estimate.loss() * factor)
        }));
        if crowded.best != selection.best {
            // The best child holds the node's number for a win where it is.
            let thresholds = Thresholds {
                win: f32::INFINITY,
                ..thresholds
            };
            return (crowded.best, crowded.child_thresholds(thresholds));
        }
    }
    (selection.best, selection.child_thresholds(thresholds))
}
