//! The coordinator as a state machine, which joins the scheduler to the store. The server and the
//! simulator both drive it. It blocks on reads and writes, but never waits for the disk.

mod backlog;
mod conflicts;
mod facts;
mod full_disk;
mod handover;
mod jobs;
mod recheck_queue;
mod restoration;
mod sampling;
mod sessions;
mod sources;
mod withdrawals;
mod writes;

use std::collections::VecDeque;
use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard};
use std::time::Duration;

use sprouts_games::{Fact, GameId, Subject};
use sprouts_proto::{CoordinatorMessage, FactList, LookUp, Task, v1};
use sprouts_storage::{JobId, Store, StoreError};

use self::recheck_queue::RecheckQueue;
use self::sessions::{Sender, Sessions};
use self::sources::Sources;
use self::withdrawals::Withdrawals;
use self::writes::Writes;
use crate::background::{BackgroundRunner, BackgroundWork, Completion, Done, Work};
use crate::feed::Feed;
use crate::graph::{Checkpoint, Notes};
use crate::recheck::Rechecker;
use crate::scheduler::{Action, Hold, Scheduler};
use crate::{Settings, WorkerId, briefing};

pub(crate) use jobs::MOST_OPEN_JOBS;

/// While events keep coming, free slots gather for this long, and share one walk of the graph.
const GATHER_SLOTS: Duration = Duration::from_millis(5);
/// With this many workers the next event is never far off, even if none is waiting.
const CROWD: usize = 256;

/// Something that the driver of a [`Core`] must do.
#[derive(Debug)]
#[non_exhaustive]
pub enum Output {
    /// Send this in the session.
    Send(WorkerId, CoordinatorMessage),
    /// Send the task once a [`Briefer`](crate::Briefer) has added the facts about its children.
    Brief(WorkerId, Task),
    /// End the session, for this reason.
    Dismiss(WorkerId, &'static str),
    /// Have a [`BackgroundRunner`] do this, and then call [`Core::complete`].
    Run(BackgroundWork),
    /// Tell those who watch the job.
    JobEnded(JobId),
    /// There are new facts. A driver with no threads to read them calls [`Core::stream_feed`].
    FeedGrew,
    /// Send this on the worker's stream of facts. It comes only from that call.
    Stream(WorkerId, v1::FactList),
    /// End every session and call. Events are dropped until the store has room.
    StoreFull,
    /// Events are taken again.
    StoreRecovered,
}

/// The core's work so far, in units that machines share.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// Facts that it has offered to the store itself, and not as background work.
    pub facts: u64,
    /// Subjects looked up.
    pub look_ups: u64,
    /// Branches taken into the proof graph.
    pub branches: u64,
    /// Vertices and edges visited there.
    pub steps: u64,
    /// Tasks leased.
    pub tasks: u64,
}

/// When the core last dispatched, and when its other duties are due.
struct Timers {
    dispatched: Duration,
    progress: Duration,
    checkpoint: Duration,
    /// Set while the store is full.
    recovery: Option<Duration>,
}

/// The coordinator, with no sockets, threads or clock. Give it each event through [`Core::handle`],
/// and then take its outputs with [`Core::poll_output`].
pub struct Core {
    pub(crate) store: Arc<Store>,
    settings: Settings,
    scheduler: Scheduler,
    pub(crate) feed: Arc<RwLock<Feed>>,
    sessions: Sessions,
    sources: Sources,
    rechecks: RecheckQueue,
    withdrawals: Withdrawals,
    pub(crate) writes: Writes,
    /// Who sent the message that is being acted on.
    sender: Option<Sender>,
    effort: Effort,
    timers: Timers,
    outputs: VecDeque<Output>,
}

impl Core {
    /// Starts on the store's open jobs, at time zero.
    pub fn new(store: Arc<Store>, settings: &Settings) -> Result<Self, StoreError> {
        store.defer_syncs();
        let epoch = store.epoch().0;
        let mut core = Self {
            store,
            settings: settings.clone(),
            scheduler: Scheduler::new(settings, epoch),
            feed: Arc::new(RwLock::new(Feed::new(settings, epoch))),
            sessions: Sessions::new(settings),
            sources: Sources::default(),
            rechecks: RecheckQueue::new(settings),
            withdrawals: Withdrawals::default(),
            writes: Writes::default(),
            sender: None,
            effort: Effort::default(),
            timers: Timers {
                dispatched: Duration::ZERO,
                progress: settings.progress_every,
                checkpoint: settings.checkpoint_every,
                recovery: None,
            },
            outputs: VecDeque::new(),
        };
        if settings.resume_jobs {
            core.resume(Duration::ZERO)?;
        }
        Ok(core)
    }

    /// Runs `event`, and then hands out tasks unless `others_wait` behind it. It gives nothing if
    /// the store is full, and an error only if the core cannot go on.
    pub fn handle<T>(
        &mut self,
        now: Duration,
        others_wait: bool,
        event: impl FnOnce(&mut Self) -> Result<T, StoreError>,
    ) -> Result<Option<T>, StoreError> {
        if self.timers.recovery.is_some() {
            return self.try_to_recover(now).map(|()| None);
        }
        let handled = event(self).and_then(|value| {
            if self.is_time_to_dispatch(others_wait, now) {
                self.dispatch(now)?;
            }
            Ok(Some(value))
        });
        match handled {
            // A coordinator for one command does better to fail.
            Err(StoreError::Full) if self.settings.resume_jobs => {
                self.stall(now);
                Ok(None)
            }
            other => other,
        }
    }

    fn resume(&mut self, now: Duration) -> Result<(), StoreError> {
        self.rechecks.sample_latest_facts(&self.store)?;
        if self.store.open_jobs_after(JobId(0), 1)?.is_empty() {
            return Ok(());
        }
        let mut notes = Notes::default();
        if let Some(bytes) = self.store.checkpoint()? {
            match Checkpoint::decode(&bytes, self.store.epoch().0) {
                Ok(mut checkpoint) => {
                    notes = std::mem::take(&mut checkpoint.notes);
                    self.scheduler.restore(checkpoint);
                }
                Err(error) => {
                    tracing::warn!(%error, "the saved graph is unreadable; going on from the facts")
                }
            }
        }
        self.enqueue_stored_jobs()?;
        tracing::info!(jobs = self.scheduler.open_jobs(), "resuming open jobs");
        for (job, game, node) in notes.foci {
            self.admit(job)?;
            self.scheduler.focus_on(job, game, node);
        }
        for (game, node) in notes.disputed {
            self.dispute(game, &node, None, now)?;
        }
        self.settle(now)
    }

    /// The next thing to do.
    pub fn poll_output(&mut self) -> Option<Output> {
        let mut sync = || Some(BackgroundWork(Work::Sync(self.writes.begin_sync()?)));
        self.outputs.pop_front().or_else(|| sync().map(Output::Run))
    }

    /// Something to run its background work.
    pub fn background_runner(&self) -> BackgroundRunner {
        let guide = self.sessions.guide.clone();
        BackgroundRunner {
            store: self.store.clone(),
            rechecker: Rechecker::new(self.settings.recheck_bytes(), guide),
        }
    }

    /// Takes the end of an [`Output::Run`].
    pub fn complete(&mut self, completion: Completion, now: Duration) -> Result<(), StoreError> {
        match completion.0? {
            Done::Synced(write) => {
                for (worker, batch) in self.writes.end_sync(write) {
                    self.send(worker, CoordinatorMessage::Stored(batch));
                }
            }
            Done::Written(batch, written) => self.end_batch(batch, written, now)?,
            Done::Swept => {}
            Done::Rechecked(result) => self.conclude(*result, now)?,
        }
        Ok(())
    }

    /// Answers a worker's question.
    pub fn look_up(&self, question: &LookUp) -> Result<FactList, StoreError> {
        briefing::look_up(&self.store, question)
    }

    /// What `Status` gives.
    pub fn status(&self, now: Duration) -> v1::StatusResponse {
        v1::StatusResponse {
            conflicts: self.rechecks.conflicts_met,
            rechecked: self.rechecks.claims_confirmed,
            withdrawals: self.withdrawals.made,
            open_conflicts: self.rechecks.conflicts.len() as u32,
            ..self.scheduler.status(now)
        }
    }

    /// The status, with the details of its jobs and workers.
    pub(crate) fn overview(&self, now: Duration) -> v1::OverviewResponse {
        self.scheduler.overview(self.status(now), now)
    }

    pub(crate) fn detail(&self, id: JobId, now: Duration) -> v1::DetailResponse {
        v1::DetailResponse {
            job: self.scheduler.view_with_moves(id, now),
            detail: Some(self.scheduler.detail(id)),
        }
    }

    /// Whether no job is open.
    pub fn is_idle(&self) -> bool {
        self.scheduler.open_jobs() == 0 && self.timers.recovery.is_none()
    }

    /// Its work so far.
    pub fn effort(&self) -> Effort {
        Effort {
            steps: self.scheduler.graph_steps(),
            ..self.effort
        }
    }

    /// Whether to dispatch after an event, given whether others wait behind it.
    pub fn is_time_to_dispatch(&self, others_wait: bool, now: Duration) -> bool {
        let is_quiet = !others_wait && self.sessions.open.len() < CROWD;
        is_quiet || now.saturating_sub(self.timers.dispatched) >= GATHER_SLOTS
    }

    /// Hands out tasks, new facts and the next claim to check.
    pub fn dispatch(&mut self, now: Duration) -> Result<(), StoreError> {
        self.timers.dispatched = now;
        self.admit_next_jobs(now)?;
        if self.feed_mut().publish(self.sessions.open.len(), now) {
            self.outputs.push_back(Output::FeedGrew);
        }
        if let Some(recheck) = self.rechecks.begin_next(self.scheduler.children()) {
            self.run_in_background(Work::Recheck(recheck.into()));
        }
        self.scheduler.dispatch(now);
        self.settle(now)
    }

    /// Call it a few times a second.
    pub fn tick(&mut self, now: Duration) -> Result<(), StoreError> {
        self.scheduler.tick(now);
        self.scheduler.model_a_cost(&self.sessions.guide);
        if self.timers.progress <= now {
            self.timers.progress = now.saturating_add(self.settings.progress_every);
            self.scheduler.log_progress(now);
        }
        if self.timers.checkpoint <= now {
            self.timers.checkpoint = now.saturating_add(self.settings.checkpoint_every);
            self.checkpoint(now)?;
        }
        self.withdraw_due(now)?;
        self.restore_hidden_facts(now)?;
        self.writes.ask_for_sync();
        self.settle(now)
    }

    /// Saves all that a restart needs, and waits for the disk.
    pub(crate) fn close(mut self, now: Duration) -> Result<(), StoreError> {
        if self.timers.recovery.is_some() {
            return Err(StoreError::Full);
        }
        // Jobs that wait only for recalled tasks have their answers.
        for id in std::mem::take(&mut self.sessions.open).into_keys() {
            self.scheduler.remove_worker(id, now);
        }
        self.settle(now)?;
        self.checkpoint(now)?;
        self.store.sync()
    }

    fn checkpoint(&mut self, now: Duration) -> Result<(), StoreError> {
        let started = self.scheduler.started_jobs(now);
        if started.is_empty() && !self.scheduler.has_foci() && self.rechecks.conflicts.is_empty() {
            return Ok(());
        }
        self.store.put_jobs(&started)?;
        if self.settings.resume_jobs {
            let conflicts = self.rechecks.conflicts.iter();
            let disputed = conflicts
                .map(|recheck| (recheck.game, recheck.node.clone()))
                .collect();
            self.store
                .put_checkpoint(&self.scheduler.checkpoint(disputed))?;
        }
        self.writes.count();
        Ok(())
    }

    /// Carries out the scheduler's actions until it has none.
    fn settle(&mut self, now: Duration) -> Result<(), StoreError> {
        while let Some(action) = self.next_action(now) {
            match action {
                Action::Lease {
                    worker,
                    mut task,
                    brief,
                } => {
                    self.effort.tasks += 1;
                    task.thrift = task.thrift.saturating_mul(self.writes.slowdown());
                    briefing::add_own_facts(&self.store, &mut task)?;
                    if brief {
                        self.outputs.push_back(Output::Brief(worker, task));
                    } else {
                        self.send(worker, CoordinatorMessage::Task(task));
                    }
                }
                Action::Recall {
                    worker,
                    task,
                    split,
                } => self.send(worker, CoordinatorMessage::Recall { task, split }),
                Action::Release(worker) => self.send(worker, CoordinatorMessage::Release),
                Action::Dismiss { worker, reason } => {
                    if let Some(session) = self.sessions.open.remove(&worker) {
                        tracing::warn!(worker = session.name, "dropped a worker: {reason}");
                    }
                    self.outputs.push_back(Output::Dismiss(worker, reason));
                }
                Action::LookUp(game, subjects) => {
                    let facts = self.stored_facts(game, &subjects)?;
                    self.scheduler.learn(game, &facts);
                }
                Action::Consult(job, game, subjects) => {
                    let facts = self.stored_facts(game, &subjects)?;
                    self.scheduler.advance(job, &facts, now);
                }
                Action::Store(game, fact) => self.store_own_facts(game, &[fact], now)?,
                Action::Dispute(game, node, said) => self.dispute(game, &node, said, now)?,
                Action::Save(job) => self.save_job(job)?,
                Action::QueryEnded(id) => self.outputs.push_back(Output::JobEnded(id)),
            }
        }
        self.sender = None;
        Ok(())
    }

    fn next_action(&mut self, now: Duration) -> Option<Action> {
        let hold = match self.withdrawals.due.is_empty() {
            true => self.rechecks.hold(),
            false => Hold::UntilSettled,
        };
        self.scheduler.hold_answers(hold, now);
        self.scheduler.poll_action()
    }

    fn stored_facts(
        &mut self,
        game: GameId,
        subjects: &[Subject],
    ) -> Result<Vec<Fact>, StoreError> {
        self.effort.look_ups += subjects.len() as u64;
        let stored = self.store.look_up(game, subjects)?;
        Ok(stored.into_iter().map(|stored| stored.fact).collect())
    }

    fn send(&mut self, worker: WorkerId, message: CoordinatorMessage) {
        self.outputs.push_back(Output::Send(worker, message));
    }

    fn run_in_background(&mut self, work: Work) {
        self.outputs.push_back(Output::Run(BackgroundWork(work)));
    }

    fn feed_mut(&self) -> RwLockWriteGuard<'_, Feed> {
        self.feed.write().unwrap_or_else(PoisonError::into_inner)
    }
}
