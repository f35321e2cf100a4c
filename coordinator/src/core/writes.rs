//! Numbers the writes to the store, so that none is acknowledged before it is on disk.

use std::collections::{BTreeMap, VecDeque};

use crate::WorkerId;
use crate::background::WriteNumber;

/// The writers need about a second for this many facts.
pub(super) const LAG_FACTS: usize = 65_536;

#[derive(Default)]
pub(crate) struct Writes {
    pub(crate) last: WriteNumber,
    /// The last write that a client may be told of.
    pub(crate) last_of_jobs: WriteNumber,
    pub(crate) last_synced: WriteNumber,
    /// The facts in batches that are being written.
    pub(super) waiting_facts: usize,
    sync_wanted: WriteNumber,
    sync_begun: WriteNumber,
    /// Workers' batches of facts, in order of writing, until they are synced.
    pub(super) unsynced: VecDeque<(WriteNumber, WorkerId, u64)>,
}

impl Writes {
    pub(super) fn count(&mut self) {
        self.last.0 += 1;
    }

    /// Workers are to send this many times fewer facts, so that the writers catch up.
    pub(super) fn slowdown(&self) -> u32 {
        u32::try_from(1 + self.waiting_facts / LAG_FACTS).unwrap_or(u32::MAX)
    }

    /// A client may be waiting for it, so it is synced at once.
    pub(super) fn count_job_write(&mut self) {
        self.count();
        self.last_of_jobs = self.last;
        self.ask_for_sync();
    }

    pub(super) fn ask_for_sync(&mut self) {
        self.sync_wanted = self.last;
    }

    /// The sync to begin, if one is wanted.
    pub(super) fn begin_sync(&mut self) -> Option<WriteNumber> {
        (self.sync_begun < self.sync_wanted).then(|| {
            self.sync_begun = self.last;
            self.last
        })
    }

    /// Gives each worker's latest batch that is now on disk.
    pub(super) fn end_sync(&mut self, write: WriteNumber) -> BTreeMap<WorkerId, u64> {
        self.last_synced = self.last_synced.max(write);
        let synced = std::iter::from_fn(|| self.unsynced.pop_front_if(|entry| entry.0 <= write));
        let mut latest = BTreeMap::new();
        latest.extend(synced.map(|(_, worker, batch)| (worker, batch)));
        latest
    }
}
