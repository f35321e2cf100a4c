//! One task's search, by a team of threads.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use sprouts_games::{GameId, Node};
use sprouts_proto::{Budget, Finding, split_fits};
use sprouts_solver::{Report, SearchError, Searcher, Solver};

use crate::progress::{is_worth_showing, seen};
use crate::thread_search::{Control, ThreadResult, ThreadSearch, run_on_threads};

/// A search pauses to look at its estimate when it has grown by this part, since each pause costs
/// a walk down from the top.
const PAUSE_PART: u64 = 4;
/// Each thread pauses at least this often, so that progress shows.
const LONGEST_SLICE: u64 = 500_000;

/// A task that takes fewer children than this is not worth starting threads for.
const ALONE: u64 = 200;

/// A search for one slot to run.
pub struct Assignment {
    /// The slot.
    pub slot: usize,
    pub(crate) game: GameId,
    /// Changes when the game's table is replaced.
    pub(crate) generation: u64,
    pub(crate) solver: Solver,
    /// The threads that search it.
    pub(crate) team: usize,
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
    /// The game and the generation of the searchers' table.
    table: Option<(GameId, u64)>,
    searchers: Vec<Searcher>,
    has_warned_of_memory: bool,
}

impl Slot {
    /// Searches for at most about `children` more, and gives the result if that ends the assignment.
    pub fn advance(&mut self, assignment: &Assignment, children: u64) -> Option<Finished> {
        let mut served = run_on_threads(self.begin_slice(assignment, children));
        if let Some(leader) = served.first_mut()
            && leader.result.as_ref().is_ok_and(is_worth_showing)
        {
            *assignment.control.seen.lock() = Some(seen(
                &mut leader.searcher,
                assignment.game,
                &assignment.node,
            ));
        }
        self.end_slice(assignment, served)
    }

    /// The first half of [`Slot::advance`], for a driver with threads of its own.
    pub fn begin_slice(&mut self, work: &Assignment, children: u64) -> Vec<ThreadSearch> {
        let table = Some((work.game, work.generation));
        if std::mem::replace(&mut self.table, table) != table {
            self.searchers.clear();
        }
        self.searchers
            .resize_with(work.team, || work.solver.searcher());

        let (budget, before) = (work.budget, work.children());
        let slice = budget
            .least
            .max(before / PAUSE_PART)
            .clamp(1, LONGEST_SLICE * work.team as u64);
        let slice = slice.min(children).min(budget.most.saturating_sub(before));
        let (threads, share) = match work.team {
            2.. if before == 0 => (1, slice.min(ALONE)),
            team => (team, slice.div_ceil(team as u64)),
        };
        let searchers = self.searchers.drain(..threads);
        ThreadSearch::share_out(searchers, &work.node, share, &work.control)
    }

    /// The second half. It takes the ends of the searches, in their order.
    pub fn end_slice(
        &mut self,
        assignment: &Assignment,
        served: impl IntoIterator<Item = ThreadResult>,
    ) -> Option<Finished> {
        let (searchers, results): (Vec<_>, Vec<_>) = served
            .into_iter()
            .map(|served| (served.searcher, served.result))
            .unzip();
        self.searchers.splice(..0, searchers);
        let children = results.iter().flatten().map(|report| report.children);
        let control = &assignment.control;
        control
            .children
            .fetch_add(children.sum(), Ordering::Relaxed);
        let leaders = results.into_iter().next()?;
        let result = leaders.and_then(|report| self.finding(assignment, report));
        let result = match assignment.solver.memory_needed() {
            Some(bytes) => self.tell_of_memory(result, bytes),
            None => result,
        };
        Some(Finished {
            slot: assignment.slot,
            result: result.transpose()?,
        })
    }

    /// Names the memory in a failure that may come from its lack, and else warns once.
    fn tell_of_memory(
        &mut self,
        result: Result<Option<Finding>, SearchError>,
        bytes: usize,
    ) -> Result<Option<Finding>, SearchError> {
        let megabytes = bytes.div_ceil(1_000_000);
        let advice = || format!("raise --memory until the search's share is {megabytes} MB");
        if let Err(error @ SearchError::TooManyMoves(_)) = &result {
            let reason = format!("{error} in this worker's memory; {}", advice());
            return Ok(Some(Finding::Failed(reason)));
        }
        if !std::mem::replace(&mut self.has_warned_of_memory, true) {
            let advice = advice();
            tracing::warn!("passing over positions with too many moves for the memory; {advice}");
        }
        result
    }

    fn finding(
        &mut self,
        work: &Assignment,
        report: Report,
    ) -> Result<Option<Finding>, SearchError> {
        let open = report.estimate.outcome().is_none();
        let stopped = work.control.stop.load(Ordering::Acquire);
        if open && !stopped && !work.budget.is_spent(work.children(), report.estimate) {
            return Ok(None);
        }

        let wanted = open && work.control.split.load(Ordering::Acquire);
        let split = wanted
            .then(|| self.searchers[0].split(&work.node))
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
