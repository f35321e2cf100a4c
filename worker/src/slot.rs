//! One thread's share of the work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use sprouts_games::{GameId, Node};
use sprouts_proto::{Budget, Finding, split_fits};
use sprouts_solver::{SearchError, Searcher, Solver};

/// A search pauses to look at its estimate when it has grown by this part, since each pause costs
/// a walk down from the top.
const PAUSE_PART: u64 = 4;
/// It pauses at least this often, so that progress shows.
const LONGEST_SLICE: u64 = 500_000;

/// How the worker steers and watches a search that has begun.
#[derive(Debug, Default)]
pub(crate) struct Control {
    pub(crate) stop: AtomicBool,
    pub(crate) split: AtomicBool,
    pub(crate) children: AtomicU64,
}

/// A search for one slot to run.
pub struct Assignment {
    /// The slot.
    pub slot: usize,
    pub(crate) game: GameId,
    /// Changes when the game's table is replaced.
    pub(crate) generation: u64,
    pub(crate) solver: Solver,
    pub(crate) node: Node,
    pub(crate) budget: Budget,
    pub(crate) control: Arc<Control>,
}

impl Assignment {
    /// Children generated for it so far.
    pub fn children(&self) -> u64 {
        self.control.children.load(Ordering::Relaxed)
    }
}

/// The end of an [`Assignment`].
pub struct Finished {
    pub(crate) slot: usize,
    pub(crate) result: Result<Finding, SearchError>,
}

/// Runs assignments, and keeps its caches warm between them. Its thread needs a stack of
/// [`sprouts_solver::STACK_SIZE`].
#[derive(Default)]
pub struct Slot {
    searcher: Option<((GameId, u64), Searcher)>,
}

impl Slot {
    /// Searches for at most about `children` more, and gives the result if that ends the assignment.
    pub fn advance(&mut self, assignment: &Assignment, children: u64) -> Option<Finished> {
        let result = self.search(assignment, children).transpose()?;
        Some(Finished {
            slot: assignment.slot,
            result,
        })
    }

    fn search(&mut self, work: &Assignment, children: u64) -> Result<Option<Finding>, SearchError> {
        let table = (work.game, work.generation);
        self.searcher.take_if(|(held, _)| *held != table);
        let (_, searcher) = self
            .searcher
            .get_or_insert_with(|| (table, work.solver.searcher()));

        let (budget, before) = (work.budget, work.children());
        let slice = budget
            .least
            .max(before / PAUSE_PART)
            .clamp(1, LONGEST_SLICE);
        let slice = slice.min(children).min(budget.most.saturating_sub(before));
        let report = searcher.search(&work.node, slice, &work.control.stop)?;
        work.control
            .children
            .fetch_add(report.children, Ordering::Relaxed);
        let open = report.estimate.outcome().is_none();
        let stopped = work.control.stop.load(Ordering::Acquire);
        if open && !stopped && !budget.is_spent(work.children(), report.estimate) {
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
