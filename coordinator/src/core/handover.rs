//! The core's part in handing a search from one worker to the next.

use std::time::Duration;

use sprouts_proto::{TaskId, v1};
use sprouts_storage::StoreError;

use super::Core;
use crate::handover::{Load, Save, Terms};

/// From all workers together. It is about a sixth of what the core can store.
const CHEAP_FACTS_PER_SECOND: usize = 20_000;

impl Core {
    /// Answers a worker's `Save`, unless it is malformed or has no session.
    pub fn save(
        &mut self,
        request: v1::SaveRequest,
        now: Duration,
    ) -> Result<Option<v1::SaveResponse>, StoreError> {
        Save::try_from(request).map_or(Ok(None), |save| self.save_open_nodes(save, now))
    }

    /// Answers a worker's `Load`, unless it is malformed or has no session.
    pub fn load(&self, request: v1::LoadRequest) -> Result<Option<v1::LoadResponse>, StoreError> {
        let read = |load: Load| Some(load.read(&self.store, self.terms(load.run, load.task)?));
        Load::try_from(request).ok().and_then(read).transpose()
    }

    /// Stores open nodes, unless their worker has no session or knows another epoch.
    pub(crate) fn save_open_nodes(
        &mut self,
        save: Save,
        now: Duration,
    ) -> Result<Option<v1::SaveResponse>, StoreError> {
        let worker = self.sessions.of_run(save.run);
        let Some(worker) = worker.filter(|_| save.epoch == self.store.epoch().0) else {
            return Ok(None);
        };
        save.write(
            &self.store,
            self.sessions.open[&worker].source,
            self.sessions.guide_hash,
        )?;
        // A job's cost says how much the next worker loads before it starts.
        self.store.put_jobs(&self.scheduler.jobs_of(worker, now))?;
        self.writes.count_job_write();
        Ok(Some(v1::SaveResponse {
            cheap_facts_per_second: self.cheap_facts_per_second(),
        }))
    }

    /// What goes with a page for this run, if it has a session.
    pub(crate) fn terms(&self, run: u64, task: TaskId) -> Option<Terms> {
        Some(Terms {
            guide_hash: self.sessions.guide_hash,
            children: self
                .scheduler
                .share_of_job(self.sessions.of_run(run)?, task),
            cheap_facts_per_second: self.cheap_facts_per_second(),
        })
    }

    fn cheap_facts_per_second(&self) -> u32 {
        (CHEAP_FACTS_PER_SECOND / self.sessions.open.len().max(1)) as u32 / self.writes.slowdown()
    }
}
