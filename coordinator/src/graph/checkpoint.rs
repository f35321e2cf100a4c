//! Saves the graph as the reports that would build it again.

use std::collections::{BTreeSet, VecDeque};

use prost::Message;
use sprouts_games::{Branch, KEY_VERSION, Split};
use sprouts_proto::{Finding, Report, TaskId, WireError, v1};

use super::{Graph, Key, Shape, Vertex, VertexId};

#[derive(Message)]
struct Saved {
    #[prost(uint32, tag = "1")]
    key_version: u32,
    #[prost(message, repeated, tag = "2")]
    reports: Vec<v1::Report>,
}

/// A checked checkpoint. Each vertex but a goal comes after one of its parents.
pub(crate) struct Checkpoint(Vec<Report>);

impl Checkpoint {
    /// Reads what [`Graph::checkpoint`] wrote. Nothing of another epoch or key version is kept.
    pub(crate) fn decode(bytes: &[u8], epoch: u64) -> Result<Self, WireError> {
        let saved = Saved::decode(bytes).map_err(|_| WireError::Malformed("not a checkpoint"))?;
        let is_current =
            |report: &v1::Report| report.epoch == epoch && saved.key_version == KEY_VERSION;
        let reports = saved.reports.into_iter().filter(is_current);
        reports
            .map(Report::try_from)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl Graph {
    pub(crate) fn checkpoint(&self, epoch: u64) -> Vec<u8> {
        let tops = self
            .vertices
            .iter()
            .filter(|(_, vertex)| vertex.parents.is_empty());
        let mut queue: VecDeque<VertexId> = tops.map(|(id, _)| VertexId(id)).collect();
        let mut seen = BTreeSet::new();
        let mut reports = Vec::new();
        while let Some(id) = queue.pop_front() {
            let vertex = &self[id];
            if vertex.is_open() && (vertex.spent > 0 || vertex.shape != Shape::Leaf) {
                reports.push((&self.report_of(vertex, epoch)).into());
                queue.extend(vertex.children.iter().filter(|&&child| seen.insert(child)));
            }
        }
        Saved {
            key_version: KEY_VERSION,
            reports,
        }
        .encode_to_vec()
    }

    /// Gives the goals, which it pins, and the open vertices below them.
    pub(crate) fn restore(&mut self, checkpoint: Checkpoint) -> (Vec<VertexId>, Vec<Key>) {
        let (mut goals, mut added) = (Vec::new(), Vec::new());
        for report in checkpoint.0 {
            let Finding::Searched {
                estimate,
                split,
                too_wide,
                ..
            } = report.finding
            else {
                continue;
            };
            let key = (report.game, report.node);
            let id = self.find(&key).unwrap_or_else(|| {
                let goal = self.pin(key.0, key.1);
                goals.push(goal);
                added.push(self[goal].key.clone());
                goal
            });
            self[id].spent = report.children;
            self[id].too_wide = too_wide;
            if estimate.outcome().is_none() {
                added.extend(self.revise(id, estimate, split));
            }
        }
        (goals, added)
    }

    fn report_of(&self, vertex: &Vertex, epoch: u64) -> Report {
        let branch = |id: &VertexId| Branch {
            node: self[*id].node().clone(),
            estimate: self[*id].estimate,
            loss_chance: self[*id].loss_chance,
        };
        let split = match (vertex.shape, &vertex.children[..]) {
            (Shape::Moves, children) => Some(Split::Moves(children.iter().map(branch).collect())),
            (Shape::Same, [child]) => Some(Split::Same(Box::new(branch(child)))),
            (Shape::Fork(_), [test, if_lost]) => Some(Split::Fork {
                test: Box::new(branch(test)),
                if_lost: Box::new(branch(if_lost)),
            }),
            _ => None,
        };
        Report {
            task: TaskId(0),
            game: vertex.key.0,
            epoch,
            node: vertex.node().clone(),
            children: vertex.spent,
            finding: Finding::Searched {
                estimate: vertex.estimate,
                winning_move: None,
                split,
                too_wide: vertex.too_wide,
            },
        }
    }
}
