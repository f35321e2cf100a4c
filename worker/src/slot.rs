//! One thread's share of the work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sprouts_games::{GameId, Node};
use sprouts_proto::{Finding, split_fits};
use sprouts_solver::{SearchError, Searcher, Solver};

/// How the worker steers a search that has begun.
#[derive(Debug, Default)]
pub(crate) struct Control {
    pub(crate) stop: AtomicBool,
    pub(crate) split: AtomicBool,
}

/// A search for one slot to run.
pub struct Assignment {
    /// The slot.
    pub slot: usize,
    pub(crate) game: GameId,
    pub(crate) epoch: u64,
    pub(crate) solver: Solver,
    pub(crate) node: Node,
    pub(crate) budget: u64,
    pub(crate) control: Arc<Control>,
    pub(crate) children: u64,
}

impl Assignment {
    /// Children generated for it so far.
    pub fn children(&self) -> u64 {
        self.children
    }
}

/// The end of an [`Assignment`].
pub struct Finished {
    pub(crate) slot: usize,
    pub(crate) children: u64,
    pub(crate) result: Result<Finding, SearchError>,
}

/// Runs assignments, and keeps its caches warm between them. Its thread needs a stack of
/// [`sprouts_solver::STACK_SIZE`].
#[derive(Default)]
pub struct Slot {
    searcher: Option<((GameId, u64), Searcher)>,
}

impl Slot {
    /// Searches for about `children` more, and gives the result if that ends the assignment.
    pub fn advance(&mut self, assignment: &mut Assignment, children: u64) -> Option<Finished> {
        let result = self.search(assignment, children).transpose()?;
        Some(Finished {
            slot: assignment.slot,
            children: assignment.children,
            result,
        })
    }

    fn search(
        &mut self,
        work: &mut Assignment,
        children: u64,
    ) -> Result<Option<Finding>, SearchError> {
        let table = (work.game, work.epoch);
        self.searcher.take_if(|(held, _)| *held != table);
        let (_, searcher) = self
            .searcher
            .get_or_insert_with(|| (table, work.solver.searcher()));

        let budget = children.min(work.budget.saturating_sub(work.children));
        let report = searcher.search(&work.node, budget, &work.control.stop)?;
        work.children += report.children;
        let open = report.estimate.outcome().is_none();
        let stopped = work.control.stop.load(Ordering::Acquire);
        if open && !stopped && work.children < work.budget && budget == children {
            return Ok(None);
        }

        let wanted = open && work.control.split.load(Ordering::Acquire);
        let split = wanted
            .then(|| searcher.split(&work.node))
            .transpose()?
            .filter(split_fits);
        Ok(Some(Finding::Searched {
            estimate: report.estimate,
            winning_move: report.winning_move,
            too_wide: wanted && split.is_none(),
            split,
        }))
    }
}
