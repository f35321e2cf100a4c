//! The scheduler, and the gRPC services around it.
//!
//! From the inside out: the `graph` holds the top of each proof, the `scheduler` leases its leaves,
//! the `engine` joins the scheduler to the store, the `hub` runs the engine on a thread, and the
//! `services` speak gRPC. Only the last two know of sockets, threads or clocks.

mod briefing;
mod engine;
mod feed;
mod graph;
mod hub;
mod scheduler;
mod server;
mod services;
#[cfg(test)]
mod simulation;

use std::time::Duration;

use sprouts_proto::limits;
use sprouts_solver::Guide;

pub use server::{Coordinator, Error};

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

    fn feed_bytes(&self) -> usize {
        (self.memory / 8).min(8 << 20)
    }
}

/// As many of `items` as one message can carry.
fn within_a_message<T: prost::Message>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut bytes = 0;
    let has_room = |item: &T| {
        let had_room = bytes < limits::LIST_BYTES;
        bytes += item.encoded_len();
        had_room
    };
    items.into_iter().take_while(has_room).collect()
}
