//! Fills free slots with tasks.

use std::time::Duration;

use sprouts_games::Node;
use sprouts_proto::{Budget, FactList, Task, TaskId};
use sprouts_storage::JobId;

use super::workers::Lease;
use super::{Action, Scheduler, WorkerId};
use crate::graph::{Pick, Vertex};

/// A job keeps a slot from later jobs of its priority while it has work with this much need.
const LIKELY: f32 = 0.5;
/// The appeal of a leaf that is warm on a worker with no free slot.
const WARM_ELSEWHERE: f32 = 0.7;
/// Finding the facts about a node's children is worth its time once the node has cost this much.
const BRIEF_FROM: u64 = 200_000;

/// With several slots, the rest are shares of what each slot has spent on the job so far.
/// A task may generate this share.
const TASK_SHARE: f64 = 0.03;
/// A task generates this share before it may give up, so that round trips fade in a long job.
const LEAST_SHARE: f64 = 0.002;
/// A node is split once it has cost this share. Until then one slot searches it better.
const SPLIT_SHARE: f64 = 0.03;

/// The sizes of tasks, in children. A thread generates about a million a second.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budgets {
    /// With several slots, what a task generates before it may give up.
    pub(crate) least: u64,
    /// The first task of a job, with one slot.
    pub(crate) first_alone: u64,
    pub(crate) most: u64,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            least: 5_000,
            first_alone: 500_000,
            most: 6_000_000,
        }
    }
}

impl Budgets {
    fn alone(self, vertex: &Vertex) -> Budget {
        Budget::of(vertex.spent.max(self.first_alone).min(self.most))
    }

    fn shared(self, vertex: &Vertex, pick: Pick, spent_per_slot: f64) -> Budget {
        let most = vertex.spent.max((spent_per_slot * TASK_SHARE) as u64);
        let least = self.least.max((spent_per_slot * LEAST_SHARE) as u64);
        Budget {
            // It grows, so that a node gets on even if the tables forget it between tasks.
            least: least.max(vertex.spent / 16),
            most: most.max(self.least).min(self.most),
            win_limit: pick.win_limit,
            loss_limit: pick.loss_limit,
        }
    }
}

impl Scheduler {
    /// Leases one task, if there is a free slot and work for it.
    pub(super) fn dispatch(&mut self, now: Duration) -> Option<Action> {
        let any_free = *self.free.first()?;
        let (job_id, pick) = self.choose()?;
        let id = TaskId(self.next_id());
        let alone = self.slots == 1;
        let others_idle = self.slots > self.leases.len() + 1;

        let vertex = &mut self.graph[pick.vertex];
        let worker_id = vertex
            .warm
            .filter(|warm| self.free.contains(warm))
            .unwrap_or(any_free);
        let worker = self.workers.get_mut(&worker_id)?;
        worker.tasks.insert(id);
        if worker.tasks.len() >= worker.hello.slots {
            self.free.remove(&worker_id);
        }
        let job = self.jobs.get_mut(&job_id)?;
        job.begin_task(id, self.totals.facts, now);

        let is_root = matches!(vertex.node(), Node::Root(..));
        let spent_per_slot = job.children() as f64 / self.slots as f64;
        let (budget, split) = if alone {
            (self.budgets.alone(vertex), is_root)
        } else {
            let is_large = vertex.spent as f64 >= spent_per_slot * SPLIT_SHARE;
            let is_goal = job.goal == Some(pick.vertex);
            (
                self.budgets.shared(vertex, pick, spent_per_slot),
                is_goal || is_large || others_idle,
            )
        };
        let brief = vertex.briefed != Some(worker_id)
            && !vertex.too_wide
            && (is_root || vertex.spent >= BRIEF_FROM);
        if brief {
            vertex.briefed = Some(worker_id);
        }
        vertex.lease = Some(id);
        let task = Task {
            id,
            node: vertex.node().clone(),
            budget,
            split: split && !vertex.too_wide,
            known: FactList {
                game: vertex.key.0,
                epoch: self.epoch,
                facts: Vec::new(),
            },
        };
        let lease = Lease {
            worker: worker_id,
            job: job_id,
            key: vertex.key.clone(),
            since: now,
            children: 0,
            recalled: false,
        };
        self.leases.insert(id, lease);
        Some(Action::Lease {
            worker: worker_id,
            task,
            brief,
        })
    }

    /// The first job in line with likely work, or else the likeliest work of the top priority.
    fn choose(&self) -> Option<(JobId, Pick)> {
        let mut best: Option<(_, JobId, Pick)> = None;
        for (&(priority, job), &goal) in &self.line {
            if best.is_some_and(|(top, _, pick)| top != priority || pick.need >= LIKELY) {
                break;
            }
            let whole = self.graph[goal].lease.is_none().then_some(Pick::goal(goal));
            let pick = if self.slots == 1 {
                // One search from the top does better than any split of it.
                whole
            } else {
                // When every leaf has failed, a search from the top finds out what that means.
                let leaf = self.graph.pick(goal, |leaf| self.appeal(leaf.warm));
                leaf.or_else(|| whole.filter(|_| !self.graph.is_leased_below(goal)))
            };
            if let Some(pick) =
                pick.filter(|pick| best.is_none_or(|(_, _, best)| pick.need > best.need))
            {
                best = Some((priority, job, pick));
            }
        }
        best.map(|(_, job, pick)| (job, pick))
    }

    fn appeal(&self, warm: Option<WorkerId>) -> f32 {
        let is_busy = |worker| self.workers.contains_key(&worker) && !self.free.contains(&worker);
        if warm.is_some_and(is_busy) {
            WARM_ELSEWHERE
        } else {
            1.0
        }
    }

    /// While slots stand idle, asks the oldest tasks for their splits.
    pub(super) fn hurry(&mut self) {
        let idle = self.slots.saturating_sub(self.leases.len());
        let can_split = |vertex: &Vertex| !vertex.too_wide;
        let unasked = self
            .leases
            .iter()
            .filter(|(_, lease)| !lease.recalled)
            .map(|(task, _)| *task);
        let splittable = unasked.filter(|&task| {
            self.held_by(task)
                .is_some_and(|held| can_split(&self.graph[held]))
        });
        for task in splittable.take(idle).collect::<Vec<_>>() {
            self.recall(task, true);
        }
    }
}
