//! Has made-up workers take tasks, write facts and read the stream, and prints how a coordinator
//! kept up. `scripts/bench-load` runs it.

mod fiction;
mod tally;
mod worker;

use std::cell::Cell;
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use clap::Parser;
use sprouts_proto::CoordinatorMessage;
use sprouts_proto::v1::facts_client::FactsClient;
use sprouts_proto::v1::jobs_client::JobsClient;
use sprouts_proto::v1::work_client::WorkClient;
use sprouts_proto::v1::{self, StatusRequest};
use tokio::sync::mpsc;
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, sleep};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Channel, Endpoint};

use fiction::Fiction;
use tally::Rates;
use worker::Crowd;

type Failure = Box<dyn Error>;

/// Facts are made up for this much longer than they should flow.
const SPARE_SECONDS: u32 = 3;
/// A preload offers up to this many facts a second, and stops while as many are not acknowledged.
const PRELOAD_WINDOW: u64 = 100_000;
const PRELOAD_PAUSE: Duration = Duration::from_millis(50);
const BUSY_WITHIN: Duration = Duration::from_secs(60);
const JOIN_EVERY: Duration = Duration::from_millis(1);

/// Puts load on a coordinator that has an empty store and `--recheck 0`. All facts are made up
#[derive(Parser)]
struct Load {
    /// The coordinator, as host:port
    server: String,
    /// Workers, each with one slot and its own connection
    #[arg(long, default_value_t = 1_000, value_parser = clap::value_parser!(u32).range(2..=20_000))]
    workers: u32,
    /// New facts a second, from all workers together
    #[arg(long, default_value_t = 102_000, value_parser = clap::value_parser!(u32).range(1_000..=1_000_000))]
    facts: u32,
    /// The mean time for which a worker holds a task
    #[arg(long, default_value_t = 3_000, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    task_millis: u32,
    /// Facts to store first, as fast as the coordinator takes them, so that its store is large
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=100_000_000))]
    preload: u32,
    /// The seconds for which facts flow before the clock starts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=600))]
    warm_up: u32,
    /// The time that is measured
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=600))]
    seconds: u32,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match LocalSet::new().run_until(run(Load::parse())).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            writeln!(io::stderr(), "error: {error}").ok();
            ExitCode::FAILURE
        }
    }
}

async fn run(load: Load) -> Result<(), Failure> {
    let server = Endpoint::from_shared(format!("http://{}", load.server))?;
    let time = Duration::from_secs(load.seconds.into());
    let facts = f64::from(load.facts) * f64::from(load.warm_up + load.seconds + SPARE_SECONDS);
    let fiction = Fiction::new(facts as usize + load.preload as usize);
    let channel = server.connect().await?;
    let mut store = FactsClient::new(channel.clone());
    let stats = store.stats(v1::StatsRequest {}).await?.into_inner();
    if stats.facts + stats.jobs > 0 {
        return Err("the store is not empty, and made-up facts would spoil it".into());
    }

    let guide_hash = guide_hash(channel.clone()).await?;
    let crowd = Rc::new(Crowd {
        server,
        task_time: Duration::from_millis(load.task_millis.into()),
        facts_a_second: Cell::new(0.0),
        fiction: fiction.into(),
        tally: Default::default(),
    });
    let mut workers = JoinSet::new();
    for run in 1..=u64::from(load.workers) {
        let crowd = crowd.clone();
        workers.spawn_local(async move { worker::run(&crowd, run, guide_hash).await });
        sleep(JOIN_EVERY).await;
    }
    tokio::select! {
        result = measure(&load, &crowd, channel, time) => result,
        Some(ended) = workers.join_next() => match ended? {
            Err(error) => Err(error),
        },
    }
}

/// That of the coordinator's guide, so that it is not sent to every worker.
async fn guide_hash(channel: Channel) -> Result<u64, Failure> {
    // The session lasts as long as this sender.
    let (outgoing, queued) = mpsc::unbounded_channel();
    outgoing.send(worker::hello(u64::MAX, 0))?;
    let hello = UnboundedReceiverStream::new(queued);
    let mut replies = WorkClient::new(channel).join(hello).await?.into_inner();
    let first = replies.message().await?.and_then(|message| message.kind);
    match first.map(CoordinatorMessage::try_from).transpose()? {
        Some(CoordinatorMessage::Welcome(welcome)) => Ok(welcome.guide.map_or(0, |it| it.hash())),
        _ => Err("the coordinator sent no welcome".into()),
    }
}

async fn preload(load: &Load, crowd: &Crowd) {
    let started = Instant::now();
    loop {
        let (offered, acknowledged) = {
            let tally = crowd.tally.borrow();
            (tally.offered, tally.acknowledged)
        };
        let is_all_offered = offered >= load.preload.into();
        if is_all_offered && acknowledged == offered {
            let rate = offered as f64 / started.elapsed().as_secs_f64();
            return println!("facts preloaded     {offered}, at {rate:.0} a second");
        }
        let has_room = !is_all_offered && offered - acknowledged < PRELOAD_WINDOW;
        let rate = if has_room { PRELOAD_WINDOW } else { 0 };
        (crowd.facts_a_second).set(rate as f64 / f64::from(load.workers));
        sleep(PRELOAD_PAUSE).await;
    }
}

async fn measure(
    load: &Load,
    crowd: &Crowd,
    channel: Channel,
    time: Duration,
) -> Result<(), Failure> {
    let mut jobs = JobsClient::new(channel);
    let request = v1::SubmitRequest {
        targets: vec!["63".into()],
        ..Default::default()
    };
    jobs.submit(request).await?;
    let deadline = Instant::now() + BUSY_WITHIN;
    while jobs.status(StatusRequest {}).await?.get_ref().busy_threads < load.workers / 10 * 9 {
        if Instant::now() > deadline {
            return Err("the workers did not all get tasks".into());
        }
        sleep(Duration::from_millis(200)).await;
    }

    if load.preload > 0 {
        preload(load, crowd).await;
    }
    let rate = f64::from(load.facts) / f64::from(load.workers);
    crowd.facts_a_second.set(rate);
    sleep(Duration::from_secs(load.warm_up.into())).await;
    let (before, started) = (crowd.tally.take(), Instant::now());
    sleep(time).await;
    let rates = Rates(crowd.tally.take(), started.elapsed());
    let status = jobs.status(StatusRequest {}).await?.into_inner();
    println!(
        "workers             {}, of which {} hold a task",
        status.worker_count, status.busy_threads
    );
    println!("proof graph         {} nodes", status.graph_nodes);
    println!("{rates}");
    let acknowledged = before.acknowledged + rates.0.acknowledged;
    println!("acknowledged in all {acknowledged}");
    Ok(())
}
