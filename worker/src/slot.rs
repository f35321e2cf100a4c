//! One task's search, by a team of threads.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;

use sprouts_games::{GameId, Node};
use sprouts_proto::{Budget, Finding, split_fits};
use sprouts_solver::{Report, STACK_SIZE, SearchError, Searcher, Solver};

/// A search pauses to look at its estimate when it has grown by this part, since each pause costs
/// a walk down from the top.
const PAUSE_PART: u64 = 4;
/// It pauses at least this often, so that progress shows.
const LONGEST_SLICE: u64 = 500_000;

/// A task that takes fewer children than this is not worth starting threads for.
const ALONE: u64 = 1_000;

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
    searchers: Option<((GameId, u64), Vec<Searcher>)>,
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
        self.searchers.take_if(|(held, _)| *held != table);
        let (_, searchers) = self.searchers.get_or_insert_with(|| {
            (
                table,
                (0..work.team).map(|_| work.solver.searcher()).collect(),
            )
        });
        let (searcher, helpers) = searchers.split_first_mut().expect("a team has a thread");

        let (budget, before) = (work.budget, work.children());
        let slice = budget
            .least
            .max(before / PAUSE_PART)
            .clamp(1, LONGEST_SLICE);
        let slice = slice.min(children).min(budget.most.saturating_sub(before));
        let report = match helpers {
            [] => searcher.search(&work.node, slice, &work.control.stop),
            _ if before == 0 => searcher.search(&work.node, slice.min(ALONE), &work.control.stop),
            _ => search_together(work, searcher, helpers, slice),
        }?;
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

/// Stops the helpers when it is dropped, so that a panic of their leader does too.
struct Dismissal<'a>(&'a AtomicBool);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The leader's report, with everyone's children. What the helpers prove reaches it through the
/// table.
fn search_together(
    work: &Assignment,
    leader: &mut Searcher,
    helpers: &mut [Searcher],
    children: u64,
) -> Result<Report, SearchError> {
    let done = &AtomicBool::new(false);
    thread::scope(|scope| {
        let dismissal = Dismissal(done);
        // If the system has no thread to spare, the others do the work.
        let start = |helper| {
            let builder = thread::Builder::new().name("search-helper".into());
            let help = move || Searcher::search(helper, &work.node, u64::MAX, done);
            builder
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, help)
                .ok()
        };
        let helpers: Vec<_> = helpers.iter_mut().filter_map(start).collect();
        let share = children.div_ceil(work.team as u64);
        let mut report = leader.search(&work.node, share, &work.control.stop)?;
        drop(dismissal);
        for helper in helpers {
            let helped = helper.join().unwrap_or_else(|panic| resume_unwind(panic));
            report.children += helped.map_or(0, |helped| helped.children);
        }
        Ok(report)
    })
}
