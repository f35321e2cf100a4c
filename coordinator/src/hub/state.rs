//! The core's thread: it takes commands in turn, and passes the core's outputs on.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use sprouts_proto::{CoordinatorMessage, Hello, Task};
use sprouts_storage::{JobId, StoreError};
use tokio::sync::{mpsc, watch};
use tonic::Status;

use crate::WorkerId;
use crate::background::{BackgroundWork, Batch, Work, WriteNumber};
use crate::core::{Core, Output};

/// Room in a session's queue beside a task and a recall for each slot.
const SPARE_DELIVERIES: usize = 1_024;
/// They read the store side by side, and take turns to write.
const WRITERS: usize = 4;

pub(super) type Command = Box<dyn FnOnce(&mut State, Duration) -> Result<(), StoreError> + Send>;

/// What a session is sent. An error is the last.
pub(crate) type Deliveries = mpsc::Receiver<Result<Delivery, Status>>;

/// Something for a worker.
pub(crate) enum Delivery {
    Message(CoordinatorMessage),
    /// A task that still lacks the facts about its children, which are slow to find.
    Unbriefed(Task),
}

/// How far the writes have come.
#[derive(Clone, Copy, Default)]
pub(super) struct Durable {
    pub(super) synced: WriteNumber,
    /// Writes up to this one may have been lost to a full disk.
    pub(super) doubted: Option<WriteNumber>,
}

/// The channels on which the core's outputs leave.
pub(super) struct Driver {
    sessions: BTreeMap<WorkerId, mpsc::Sender<Result<Delivery, Status>>>,
    /// Each is dropped when its job ends, which wakes the job's watchers.
    watched: BTreeMap<JobId, watch::Sender<()>>,
    /// They have a queue of their own, so that none waits for a search.
    syncs: mpsc::UnboundedSender<BackgroundWork>,
    other_work: mpsc::UnboundedSender<BackgroundWork>,
    /// Each worker keeps to one of these, so that its batches stay in order.
    writers: Vec<mpsc::UnboundedSender<BackgroundWork>>,
    pub(super) has_room_for_facts: watch::Sender<bool>,
    pub(super) feed_grew: watch::Sender<()>,
    pub(super) durable: watch::Sender<Durable>,
    pub(super) trouble: watch::Sender<Option<String>>,
}

/// What a command works on.
pub(crate) struct State<'a> {
    pub(crate) core: &'a mut Core,
    driver: &'a mut Driver,
}

impl State<'_> {
    pub(crate) fn join(
        &mut self,
        hello: Hello,
        now: Duration,
    ) -> Result<Result<(WorkerId, Deliveries), Status>, StoreError> {
        let (sender, deliveries) = mpsc::channel(2 * hello.slots + SPARE_DELIVERIES);
        let name = hello.name.clone();
        Ok(match self.core.join(hello, now)? {
            Ok(id) => {
                self.driver.sessions.insert(id, sender);
                Ok((id, deliveries))
            }
            Err(reason) => Err(Status::failed_precondition(format!("{name}: {reason}"))),
        })
    }

    pub(crate) fn disconnect(&mut self, id: WorkerId, now: Duration) -> Result<(), StoreError> {
        self.driver.sessions.remove(&id);
        self.core.disconnect(id, now)
    }

    /// A receiver that is closed when the open job `id` ends.
    pub(crate) fn watch(&mut self, id: JobId) -> watch::Receiver<()> {
        self.driver.watched.entry(id).or_default().subscribe()
    }

    pub(super) fn tick(&mut self, now: Duration) -> Result<(), StoreError> {
        self.driver.watched.retain(|_, it| !it.is_closed());
        self.core.tick(now)
    }
}

impl Driver {
    /// With it come the queues of its background work.
    pub(super) fn new() -> (Self, Vec<mpsc::UnboundedReceiver<BackgroundWork>>) {
        let mut queues = Vec::new();
        let mut queue = || {
            let (sender, queue) = mpsc::unbounded_channel();
            queues.push(queue);
            sender
        };
        let driver = Self {
            sessions: BTreeMap::new(),
            watched: BTreeMap::new(),
            syncs: queue(),
            other_work: queue(),
            writers: (0..WRITERS).map(|_| queue()).collect(),
            has_room_for_facts: watch::Sender::new(true),
            feed_grew: Default::default(),
            durable: Default::default(),
            trouble: Default::default(),
        };
        (driver, queues)
    }

    /// Runs until the queue gives `None`.
    pub(super) fn drive(
        mut self,
        mut core: Core,
        mut queue: mpsc::Receiver<Option<Command>>,
        started: Instant,
    ) -> Result<(), StoreError> {
        self.flush(&mut core, started.elapsed())?;
        while let Some(Some(command)) = queue.blocking_recv() {
            let (now, driver) = (started.elapsed(), &mut self);
            core.handle(now, !queue.is_empty(), |core| {
                command(&mut State { core, driver }, now)
            })?;
            self.flush(&mut core, now)?;
        }
        core.close(started.elapsed())
    }

    fn flush(&mut self, core: &mut Core, now: Duration) -> Result<(), StoreError> {
        while let Some(output) = core.poll_output() {
            match output {
                Output::Send(id, message) => {
                    self.send(core, id, Delivery::Message(message), now)?
                }
                Output::Brief(id, task) => self.send(core, id, Delivery::Unbriefed(task), now)?,
                Output::Dismiss(id, reason) => {
                    if let Some(session) = self.sessions.remove(&id) {
                        let status = Status::aborted(format!("the worker was dropped: {reason}"));
                        session.try_send(Err(status)).ok();
                    }
                }
                Output::Run(sync @ BackgroundWork(Work::Sync(_))) => drop(self.syncs.send(sync)),
                Output::Run(work @ BackgroundWork(Work::Write(Batch { worker, .. }, _))) => {
                    drop(self.writers[worker.0 as usize % WRITERS].send(work));
                }
                Output::Run(work) => drop(self.other_work.send(work)),
                Output::JobEnded(id) => drop(self.watched.remove(&id)),
                Output::FeedGrew | Output::Stream(..) => self.feed_grew.send_replace(()),
                Output::StoreFull => self.stall(core.writes.last),
                Output::StoreRecovered => {
                    tracing::info!("the store has room again");
                    self.trouble.send_replace(None);
                }
            }
        }
        let has_room = core.has_room_for_facts();
        (self.has_room_for_facts)
            .send_if_modified(|it| std::mem::replace(it, has_room) != has_room);
        let synced = core.writes.last_synced;
        (self.durable).send_if_modified(|it| std::mem::replace(&mut it.synced, synced) != synced);
        Ok(())
    }

    /// A worker that has let its queue fill up is dropped.
    fn send(
        &mut self,
        core: &mut Core,
        id: WorkerId,
        delivery: Delivery,
        now: Duration,
    ) -> Result<(), StoreError> {
        let session = self.sessions.get(&id);
        if session.is_some_and(|session| session.try_send(Ok(delivery)).is_err()) {
            self.sessions.remove(&id);
            core.handle(now, true, |core| core.disconnect(id, now))?;
        }
        Ok(())
    }

    /// Nothing that is under way will be acknowledged.
    fn stall(&mut self, doubted: WriteNumber) {
        let reason = format!(
            "the coordinator cannot write to its store: {}",
            StoreError::Full
        );
        tracing::error!("{reason}; work goes on once there is room");
        self.trouble.send_replace(Some(reason.clone()));
        self.durable.send_modify(|it| it.doubted = Some(doubted));
        for session in std::mem::take(&mut self.sessions).into_values() {
            session.try_send(Err(Status::unavailable(&reason))).ok();
        }
        self.watched.clear();
    }
}
