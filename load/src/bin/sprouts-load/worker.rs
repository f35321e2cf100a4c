//! A worker that speaks the protocol on a connection of its own, and searches nothing.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::time::Duration;

use sprouts_load::GAME;
use sprouts_proto::v1::work_client::WorkClient;
use sprouts_proto::{CoordinatorMessage, FactList, Hello, Report, Task, WorkerMessage, v1};
use tokio::sync::mpsc;
use tokio::time::{Instant, interval, sleep_until};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Request;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};
use tonic_prost::ProstCodec;

use crate::Failure;
use crate::fiction::Fiction;
use crate::tally::Tally;

const HEARTBEAT: Duration = Duration::from_secs(1);
const CHILDREN_A_SECOND: f64 = 500_000.0;
const NEVER: Duration = Duration::from_secs(1 << 24);

/// What all workers share.
pub(crate) struct Crowd {
    pub(crate) server: Endpoint,
    pub(crate) task_time: Duration,
    /// For each worker.
    pub(crate) facts_a_second: Cell<f64>,
    pub(crate) fiction: RefCell<Fiction>,
    pub(crate) tally: RefCell<Tally>,
}

/// A `FactList` whose facts are only counted, so that one core can read for all workers.
#[derive(prost::Message)]
struct Skimmed {
    #[prost(message, repeated, tag = "3")]
    facts: Vec<()>,
}

struct Worker<'a> {
    crowd: &'a Crowd,
    outgoing: mpsc::UnboundedSender<v1::WorkerMessage>,
    epoch: u64,
    task: Option<(Task, Instant)>,
    report_at: Instant,
    reported_at: Option<Instant>,
    trade_every: Duration,
    traded_at: Instant,
    facts_due: f64,
    last_batch: u64,
    /// The sizes of the latest batches.
    unacknowledged: VecDeque<u64>,
}

/// Ends only if its session does.
pub(crate) async fn run(crowd: &Crowd, run: u64, guide_hash: u64) -> Result<Infallible, Failure> {
    let channel = crowd.server.connect().await?;
    tokio::select! {
        end = work(crowd, channel.clone(), run, guide_hash) => end,
        end = follow(crowd, channel, run) => end,
    }
}

pub(crate) fn hello(run: u64, guide_hash: u64) -> v1::WorkerMessage {
    let hello = Hello {
        name: format!("load-{run}"),
        run,
        slots: 1,
        team: 1,
        guide_hash,
        ..Hello::default()
    };
    (&WorkerMessage::Hello(hello)).into()
}

async fn follow(crowd: &Crowd, channel: Channel, run: u64) -> Result<Infallible, Failure> {
    let mut client = Grpc::new(channel);
    client.ready().await?;
    let request = Request::new(v1::FollowRequest { run });
    let path = "/sprouts.v1.Facts/Follow".parse()?;
    let call = client.server_streaming(request, path, ProstCodec::default());
    let mut lists = call.await?.into_inner();
    loop {
        let list: Skimmed = lists.message().await?.ok_or("a stream ended")?;
        crowd.tally.borrow_mut().streamed += list.facts.len() as u64;
    }
}

async fn work(
    crowd: &Crowd,
    channel: Channel,
    run: u64,
    guide_hash: u64,
) -> Result<Infallible, Failure> {
    let (outgoing, queued) = mpsc::unbounded_channel();
    outgoing.send(hello(run, guide_hash))?;
    let mut client = WorkClient::new(channel);
    let joined = client.join(UnboundedReceiverStream::new(queued)).await?;
    let mut incoming = joined.into_inner();
    let mut worker = Worker {
        crowd,
        outgoing,
        epoch: 0,
        task: None,
        report_at: Instant::now() + NEVER,
        reported_at: None,
        trade_every: NEVER,
        traded_at: Instant::now(),
        facts_due: 0.0,
        last_batch: 0,
        unacknowledged: VecDeque::new(),
    };
    let mut heartbeat = interval(HEARTBEAT);
    loop {
        tokio::select! {
            message = incoming.message() => {
                let kind = message?.and_then(|message| message.kind);
                worker.receive(kind.ok_or("a session ended")?.try_into()?);
            }
            () = sleep_until(worker.report_at) => worker.report(),
            () = sleep_until(worker.traded_at + worker.trade_every) => worker.trade(),
            _ = heartbeat.tick() => worker.send(&WorkerMessage::Heartbeat(Vec::new())),
        }
    }
}

impl Worker<'_> {
    fn receive(&mut self, message: CoordinatorMessage) {
        let (mut tally, now) = (self.crowd.tally.borrow_mut(), Instant::now());
        match message {
            CoordinatorMessage::Welcome(welcome) => self.epoch = welcome.epoch,
            CoordinatorMessage::Task(task) => {
                tally.waits.extend(self.reported_at.map(|time| now - time));
                let luck = 0.5 + self.crowd.fiction.borrow_mut().rng.f64();
                self.report_at = now + self.crowd.task_time.mul_f64(luck);
                if self.reported_at.is_none() {
                    // Real workers do not trade in step.
                    self.traded_at = now - task.trade_every.mul_f64(luck - 0.5);
                }
                self.trade_every = task.trade_every.max(Duration::from_millis(15));
                self.task = Some((task, now));
            }
            CoordinatorMessage::Recall { task, split } => {
                if let Some((held, _)) = self.task.as_mut().filter(|(held, _)| held.id == task) {
                    (held.split, self.report_at) = (split, now);
                }
            }
            CoordinatorMessage::Stored(batch) => {
                let later = self.last_batch.saturating_sub(batch) as usize;
                let stored = self.unacknowledged.len().saturating_sub(later);
                tally.acknowledged += self.unacknowledged.drain(..stored).sum::<u64>();
            }
            CoordinatorMessage::Release => {}
        }
    }

    fn report(&mut self) {
        self.report_at = Instant::now() + NEVER;
        let Some((task, since)) = self.task.take() else {
            return;
        };
        self.reported_at = Some(Instant::now());
        let finding = self.crowd.fiction.borrow_mut().finding(&task);
        self.send(&WorkerMessage::Report(Report {
            task: task.id,
            game: GAME,
            epoch: self.epoch,
            node: task.node,
            children: 1 + (since.elapsed().as_secs_f64() * CHILDREN_A_SECOND) as u64,
            finding,
        }));
    }

    fn trade(&mut self) {
        let since = std::mem::replace(&mut self.traded_at, Instant::now());
        self.facts_due += (self.traded_at - since).as_secs_f64() * self.crowd.facts_a_second.get();
        let facts = (self.crowd.fiction.borrow_mut()).facts(self.facts_due as usize);
        self.facts_due = self.facts_due.fract();
        if facts.is_empty() {
            return;
        }
        self.crowd.tally.borrow_mut().offered += facts.len() as u64;
        let list = FactList {
            game: GAME,
            epoch: self.epoch,
            facts,
        };
        for list in list.into_chunks() {
            self.last_batch += 1;
            self.unacknowledged.push_back(list.facts.len() as u64);
            let batch = self.last_batch;
            self.send(&WorkerMessage::Facts { batch, list });
        }
    }

    /// If the session has ended, its replies say why.
    fn send(&self, message: &WorkerMessage) {
        self.outgoing.send(message.into()).ok();
    }
}
