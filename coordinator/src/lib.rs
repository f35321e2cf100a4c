//! The scheduler, and the gRPC services around it.
//!
//! From the inside out: the `graph` holds the top of each proof, the `scheduler` leases its leaves,
//! the `core` joins the scheduler to the store, the `hub` runs the core on a thread, and the
//! `services` speak gRPC behind `access`, with `http` beside them. Nothing inside the `hub` knows of
//! sockets, threads or clocks, and [`Core`] is the coordinator without them.

mod access;
mod background;
mod briefing;
mod core;
mod deprecated;
mod error;
mod feed;
mod graph;
mod handover;
mod http;
mod hub;
mod pace;
mod recheck;
mod scheduler;
mod server;
mod services;
mod worker_id;

use std::time::Duration;

use sprouts_proto::limits;
use sprouts_solver::Guide;

pub use self::core::{Core, Effort, Output};
pub use access::{Access, Tokens};
pub use background::{BackgroundRunner, BackgroundWork, Completion};
pub use briefing::Briefer;
pub use deprecated::*;
pub use error::Error;
pub use scheduler::Budgets;
pub use server::Coordinator;
pub use worker_id::WorkerId;

/// How a coordinator is set up. Build it as `Settings { memory, ..Settings::default() }`.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Bytes for the proof graph and the stream of new facts. The store has its own.
    pub memory: usize,
    /// How often each running job logs its progress, with the target `sprouts::progress`.
    pub progress_every: Duration,
    /// A task that is not reported in this time goes to others. Workers report in half of it.
    pub lease: Duration,
    /// A worker that is silent for this long is dropped.
    pub worker_timeout: Duration,
    /// How often the proof graph is saved.
    pub checkpoint_every: Duration,
    /// The most that one worker is streamed.
    pub stream_bytes_per_second: usize,
    /// The most that all workers together are streamed.
    pub all_streams_bytes_per_second: usize,
    /// The sizes of tasks.
    pub budgets: Budgets,
    /// Whether to find and withdraw the source that is wrong in a conflict. If not, a conflict
    /// fails the jobs that it touches, and nothing is checked again.
    pub settles_conflicts: bool,
    /// The coordinator proves workers' claims again with this share of their work, from 0 to 1, as
    /// far as one thread can. Above 0, it also checks each worker's first claims.
    pub recheck: f64,
    /// Whether to go on with the store's open jobs. If not, each waits until it is submitted
    /// again, and the saved graph is neither read nor replaced.
    pub resume_jobs: bool,
    /// The guide that every worker is given. `None` is the built-in one.
    pub guide: Option<Guide>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            memory: 256 << 20,
            progress_every: Duration::from_secs(3),
            lease: Duration::from_secs(60),
            worker_timeout: Duration::from_secs(15),
            checkpoint_every: Duration::from_secs(30),
            stream_bytes_per_second: 4 << 20,
            all_streams_bytes_per_second: 32 << 20,
            budgets: Budgets::default(),
            settles_conflicts: true,
            recheck: 0.01,
            resume_jobs: true,
            guide: None,
        }
    }
}

impl Settings {
    /// Leaves room to make a checkpoint of a full graph.
    fn graph_bytes(&self) -> usize {
        self.memory / 2
    }

    /// For open jobs that have had no task yet. The rest of those wait in the store.
    fn unstarted_bytes(&self) -> usize {
        (self.memory / 16).clamp(1, 8 << 20)
    }

    fn waiting_facts_bytes(&self) -> usize {
        self.memory / 8
    }

    fn feed_bytes(&self) -> usize {
        (self.memory / 8).min(8 << 20)
    }

    fn recheck_bytes(&self) -> usize {
        (self.memory / 8).clamp(2 << 20, 1 << 30)
    }
}

/// As many of `items` as one message can carry.
fn within_a_message<T: prost::Message>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    within_bytes(items, limits::LIST_BYTES)
}

/// The first of `items`, until they have `most` bytes.
fn within_bytes<T: prost::Message>(items: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
    let mut bytes = 0;
    let has_room = |item: &T| {
        let had_room = bytes < most;
        bytes += item.encoded_len();
        had_room
    };
    items.into_iter().take_while(has_room).collect()
}

#[cfg(test)]
fn one_slot_hello(run: u64) -> sprouts_proto::Hello {
    sprouts_proto::Hello {
        name: format!("run {run}"),
        run,
        slots: 1,
        team: 1,
        ..Default::default()
    }
}
