//! Withdrawing a source: everything that was known in memory goes with it.

use std::sync::PoisonError;
use std::time::Duration;

use sprouts_storage::{SourceId, StoreError, Withdrawal};

use super::Engine;

impl Engine {
    /// The inner error is a refusal, which changes nothing. The caller then sweeps the store.
    pub(crate) fn withdraw(
        &mut self,
        source: SourceId,
        now: Duration,
    ) -> Result<Result<Withdrawal, StoreError>, StoreError> {
        let withdrawal = match self.store.withdraw(source) {
            Err(
                refusal @ (StoreError::UnknownSource(_)
                | StoreError::Withdrawn(_)
                | StoreError::Busy),
            ) => return Ok(Err(refusal)),
            other => other?,
        };
        let (epoch, jobs) = (withdrawal.epoch.0, withdrawal.reopened.len());
        tracing::warn!(%source, epoch, jobs, "withdrew a source; its jobs start again");
        // What a run writes from here on must not share the fate of what it wrote before.
        self.sources.clear();
        self.own_source = None;
        self.feed
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .start_epoch(epoch);
        let open = self.scheduler.start_epoch(epoch, now);
        for job in open.into_iter().chain(withdrawal.reopened.iter().cloned()) {
            self.open(job)?;
        }
        self.settle(now)?;
        Ok(Ok(withdrawal))
    }
}
