//! The way of a new fact: into the store, then to the graph and the feed.

use std::collections::BTreeSet;
use std::time::Duration;

use sprouts_games::{CostedFact, Fact, GameId, Split, Subject};
use sprouts_proto::{FactList, Finding, Report, limits};
use sprouts_storage::{Epoch, SourceId, StoreError, Written};

use super::Core;
use super::sessions::Sender;
use super::writes::LAG_FACTS;
use crate::WorkerId;
use crate::background::{Batch, Work, write_facts};

/// What a fact takes while it waits to be written, with its key.
const WAITING_FACT_BYTES: usize = 128;

impl Core {
    /// Whether sessions may read further batches. One that may not holds up its worker's reports
    /// too, so the queue is as long as the memory allows.
    pub(crate) fn has_room_for_facts(&self) -> bool {
        let most = self.settings.waiting_facts_bytes() / WAITING_FACT_BYTES;
        self.writes.waiting_facts < most.max(LAG_FACTS)
    }

    pub(super) fn receive_facts(
        &mut self,
        id: WorkerId,
        number: u64,
        list: FactList,
        now: Duration,
    ) -> Result<(), StoreError> {
        let Some(session) = self.sessions.open.get_mut(&id) else {
            return Ok(());
        };
        if list.epoch != self.store.epoch().0 {
            (self.scheduler).dismiss(id, "it wrote facts of another epoch", now);
            return Ok(());
        }
        let batch = Batch {
            worker: id,
            run: session.run,
            source: session.source,
            number,
            game: list.game,
            epoch: Epoch(list.epoch),
            facts: list.facts.len(),
            has_trees: list.facts.iter().any(|it| matches!(it.fact, Fact::Tree(_))),
        };
        session.unwritten.push_back(batch);
        self.writes.waiting_facts += batch.facts;
        self.rechecks.sample_facts(batch.source, &list);
        self.run_in_background(Work::Write(batch, list));
        Ok(())
    }

    /// Takes the end of a batch's writing, and then the reports that waited for it.
    pub(super) fn end_batch(
        &mut self,
        batch: Batch,
        written: Option<Written>,
        now: Duration,
    ) -> Result<(), StoreError> {
        self.writes.waiting_facts = self.writes.waiting_facts.saturating_sub(batch.facts);
        let Some(written) = written.filter(|_| batch.epoch == self.store.epoch()) else {
            return Ok(());
        };
        self.writes.count();
        let source = batch.source;
        self.sender = Some(Sender {
            source,
            claim: None,
        });
        self.spread(batch.game, Some(batch.run), written, now)?;
        self.settle(now)?;

        let Some(session) = self.sessions.open.get_mut(&batch.worker) else {
            return Ok(());
        };
        session.unwritten.pop_front();
        (self.writes.unsynced).push_back((self.writes.last, batch.worker, batch.number));
        if session.leaving {
            self.writes.ask_for_sync();
        }
        let is_due = |(after, _): &mut (u64, Report)| *after <= batch.number;
        let reports = Vec::from_iter(std::iter::from_fn(|| session.held.pop_front_if(is_due)));
        (reports.into_iter())
            .try_for_each(|(_, report)| self.take_report(batch.worker, source, report, now))
    }

    /// A report passes the facts that were sent before it, unless it may name their trees or end a
    /// job. Then they are stored first, so that any conflict is known before the answer.
    pub(super) fn receive_report(
        &mut self,
        id: WorkerId,
        report: Report,
        now: Duration,
    ) -> Result<(), StoreError> {
        let Some(session) = self.sessions.open.get_mut(&id) else {
            return Ok(());
        };
        let must_wait = session.unwritten.iter().any(|it| it.has_trees)
            || self.scheduler.proves_a_goal(&report);
        match session.unwritten.back().filter(|_| must_wait) {
            Some(last) if session.held.len() < limits::SLOTS => {
                session.held.push_back((last.number, report))
            }
            _ => {
                let source = session.source;
                self.take_report(id, source, report, now)?;
            }
        }
        Ok(())
    }

    fn take_report(
        &mut self,
        id: WorkerId,
        source: SourceId,
        report: Report,
        now: Duration,
    ) -> Result<(), StoreError> {
        if !self.sessions.open.contains_key(&id) {
            return Ok(());
        }
        let report = self.without_unknown_trees(report)?;
        let claim = self.rechecks.sample_report(source, &report);
        self.sender = Some(Sender { source, claim });
        if self.scheduler.awaits(id, &report) {
            self.store_claims(source, &report, now)?;
        }
        self.scheduler.report(id, report, now);
        self.settle(now)
    }

    /// Stores the proofs in a report as the worker's facts. It has sent most as facts already. The
    /// rest would else count as the coordinator's own, and a wrong one could not be traced.
    fn store_claims(
        &mut self,
        source: SourceId,
        report: &Report,
        now: Duration,
    ) -> Result<(), StoreError> {
        let Finding::Searched {
            estimate, split, ..
        } = &report.finding
        else {
            return Ok(());
        };
        let branches = split.iter().flat_map(Split::branches);
        let nodes = branches.map(|branch| (&branch.node, branch.estimate, 0));
        let proved = nodes
            .chain([(&report.node, *estimate, report.children)])
            .filter_map(|(node, estimate, cost)| {
                let fact = Fact::of(node, estimate.outcome()?)?;
                Some(CostedFact { fact, cost })
            });
        let facts: Vec<_> = proved.collect();
        if facts.is_empty() {
            return Ok(());
        }
        let written = self.write(report.game, source, &facts)?;
        self.spread(report.game, None, written, now)
    }

    pub(super) fn store_own_facts(
        &mut self,
        game: GameId,
        facts: &[CostedFact],
        now: Duration,
    ) -> Result<(), StoreError> {
        let source = self.sources.own(&self.store)?;
        let written = self.write(game, source, facts)?;
        self.spread(game, None, written, now)
    }

    /// Writes on the core's own thread, which is for the few facts that its next step needs.
    fn write(
        &mut self,
        game: GameId,
        source: SourceId,
        facts: &[CostedFact],
    ) -> Result<Written, StoreError> {
        self.writes.count();
        self.effort.facts += facts.len() as u64;
        write_facts(&self.store, game, source, self.store.epoch(), facts)
    }

    pub(super) fn spread(
        &mut self,
        game: GameId,
        author: Option<u64>,
        written: Written,
        now: Duration,
    ) -> Result<(), StoreError> {
        for conflict in written.conflicts {
            self.refuse(conflict, now)?;
        }
        if written.new.is_empty() {
            return Ok(());
        }
        self.scheduler.count_new_facts(written.new.len());
        self.scheduler
            .learn(game, written.new.iter().map(|stored| &stored.fact));
        let mut feed = self.feed_mut();
        for stored in written.new {
            feed.push(
                game,
                author,
                CostedFact {
                    fact: stored.fact,
                    cost: stored.cost,
                },
            );
        }
        Ok(())
    }

    /// Drops a split that names a tree which no other worker could fetch.
    fn without_unknown_trees(&mut self, mut report: Report) -> Result<Report, StoreError> {
        let Finding::Searched { split, .. } = &mut report.finding else {
            return Ok(report);
        };
        let branches = split.as_ref().map(Split::branches).unwrap_or_default();
        self.effort.branches += branches.len() as u64;
        let trees: BTreeSet<_> = branches
            .into_iter()
            .flat_map(|branch| branch.node.trees())
            .collect();
        let subjects: Vec<_> = trees.into_iter().copied().map(Subject::Tree).collect();
        if !subjects.is_empty() && self.stored_facts(report.game, &subjects)?.len() < subjects.len()
        {
            tracing::debug!("leaving out a split that names unknown trees");
            *split = None;
        }
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use sprouts_games::{Goal, Nimber, Play, Question};
    use sprouts_proto::{CoordinatorMessage, WorkerMessage};
    use sprouts_storage::Store;

    use super::*;
    use crate::{Output, Settings, one_slot_hello};

    const GAME: GameId = GameId::Sprouts;
    const NOW: Duration = Duration::ZERO;

    /// A core with an idle worker that has sent `facts`, none of which is written yet.
    fn behind_by(facts: usize, memory: usize) -> Core {
        let store = Arc::new(Store::temporary(16 << 20).unwrap());
        let settings = Settings {
            memory,
            recheck: 0.0,
            ..Settings::default()
        };
        let mut core = Core::new(store, &settings).unwrap();
        let worker = core.join(one_slot_hello(0), NOW).unwrap().unwrap();
        let land = GAME.rules().parse("0*2").unwrap().lands()[0].clone();
        let fact = Fact::Nimber(land, Nimber::ZERO);
        let list = FactList {
            game: GAME,
            epoch: core.store.epoch().0,
            facts: vec![CostedFact { fact, cost: 1 }; facts],
        };
        let message = WorkerMessage::Facts { batch: 1, list };
        core.receive(worker, message, NOW).unwrap();
        core
    }

    #[test]
    fn the_queue_of_facts_grows_with_the_memory() {
        assert!(behind_by(LAG_FACTS - 1, 1 << 20).has_room_for_facts());
        assert!(!behind_by(LAG_FACTS, 1 << 20).has_room_for_facts());
        assert!(behind_by(3 * LAG_FACTS, 1 << 30).has_room_for_facts());
    }

    #[test]
    fn tasks_pass_unwritten_facts_and_ask_for_fewer() {
        for (facts, thrift) in [(1, 1), (2 * LAG_FACTS, 3)] {
            let mut core = behind_by(facts, 1 << 30);
            let question = Question {
                game: GAME,
                position: GAME.rules().parse("0*9").unwrap(),
                goal: Goal::Outcome(Play::Normal),
            };
            (core.handle(NOW, false, |core| core.submit(question, NOW))).unwrap();
            let task = std::iter::from_fn(|| core.poll_output()).find_map(|output| match output {
                Output::Send(_, CoordinatorMessage::Task(task)) | Output::Brief(_, task) => {
                    Some(task)
                }
                _ => None,
            });
            assert_eq!(task.unwrap().thrift, thrift);
        }
    }
}
