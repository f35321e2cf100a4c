//! What a stopped search leaves to the next one, beyond its costly facts.
//!
//! The table holds only fingerprints, so the keys are noted here as the search files its visits.

use std::collections::{BTreeMap, VecDeque};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Mutex, MutexGuard};
use sprouts_games::{CostedFact, Fact, Fingerprint, Nimber, Node, Outcome, ProofNumbers};

use super::misere;
use crate::Solver;
use crate::search::searcher::{Search, Visit};
use crate::search::solver::Shared;

/// An open node is kept once it has cost this many children. Keeping cheaper ones gains nothing.
const OPEN_COST: u64 = 1_000;
/// Older wins are seldom wanted again, and a worker that is stopped has little time.
const MOST_WINS: usize = 1 << 16;
/// Past this many children, cheap wins and cheap misère sums would spare the next search less than it
/// takes to note and store them.
const SHORT_RUN: u64 = 2_000_000;
/// Each of the three lists gets this part of the solver's memory, at about this size for an entry.
const MEMORY_PART: usize = 64;
const ENTRY_BYTES: usize = 160;
/// A warm-up files one entry for this many bytes of the table, and so leaves it room.
const TABLE_BYTES_PER_ENTRY: usize = 64;

/// A node that has been searched and is not proved.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenNode {
    /// One land beside a heap, or a misère sum.
    pub node: Node,
    /// The work that it still needs.
    pub estimate: ProofNumbers,
    /// The children generated below it so far.
    pub cost: u64,
}

/// Which sums a fact serves.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// All that hold its land, as with a nimber or a tree.
    Land,
    /// Just one, as with a misère outcome.
    Sum,
}

/// Empty until [`Solver::prepare_handover`].
pub(crate) type Handover = OnceLock<Mutex<Notes>>;

#[derive(Default)]
pub(crate) struct Notes {
    /// Oldest first.
    cheap_facts: VecDeque<CostedFact>,
    cheap_wins: VecDeque<CostedFact>,
    open: BTreeMap<(Fingerprint, Nimber), Node>,
}

impl Shared {
    fn most_notes(&self) -> usize {
        self.settings.memory / MEMORY_PART / ENTRY_BYTES
    }

    fn is_short_run(&self) -> bool {
        self.children.load(Relaxed) <= SHORT_RUN
    }

    /// Where the table keeps one land beside a heap, or a misère sum.
    fn filed_under(&self, node: &Node) -> Option<(Fingerprint, Nimber)> {
        let lands = self.fingerprints(node.position().lands());
        match (node, &lands[..]) {
            (Node::Couple(_, heap), [land]) => Some((*land, *heap)),
            (Node::Misere(sum), _) => Some((misere::fingerprint_of(sum, &lands), Nimber::ZERO)),
            _ => None,
        }
    }
}

impl Search<'_> {
    /// Notes a fact that is too cheap to publish at once, in place of the oldest if need be.
    #[inline]
    pub(crate) fn note_cheap_fact(
        &self,
        cost: u64,
        outcome: Outcome,
        scope: Scope,
        fact: impl FnOnce() -> Option<Fact>,
    ) {
        let Some(notes) = self.shared.handover.get() else {
            return;
        };
        let most = self.shared.most_notes();
        let list = match (outcome, scope) {
            (Outcome::Win, _) | (_, Scope::Sum) if !self.shared.is_short_run() => None,
            (Outcome::Loss, _) => Some((
                MutexGuard::map(notes.lock(), |it| &mut it.cheap_facts),
                most,
            )),
            // Wins are ten times as many, and none is worth waiting for another thread.
            (Outcome::Win, _) => notes.try_lock().map(|notes| {
                let wins = MutexGuard::map(notes, |it| &mut it.cheap_wins);
                (wins, most.min(MOST_WINS))
            }),
        };
        if let Some((mut facts, most)) = list
            && let Some(fact) = fact()
        {
            if facts.len() >= most {
                facts.pop_front();
            }
            facts.push_back(CostedFact { fact, cost });
        }
    }

    /// Notes a visit that left its node open, if the node has cost enough.
    #[inline]
    pub(crate) fn note_open(&self, visit: &Visit, cost: u64, node: impl FnOnce() -> Node) {
        if let Some(notes) = self.shared.handover.get()
            && self.shared.is_costly(cost, OPEN_COST)
        {
            let open = &mut notes.lock().open;
            if open.len() < self.shared.most_notes() {
                let key = (visit.fingerprint, visit.heap);
                open.entry(key).or_insert_with(node);
            }
        }
    }
}

impl Solver {
    /// From now on, searches note what [`Solver::publish_cheap_facts`] and
    /// [`Solver::take_open_nodes`] need.
    pub fn prepare_handover(&self) {
        self.0.handover.get_or_init(Mutex::default);
    }

    /// Puts in the outbox up to `most` of the newest losses and lands' trees that were too cheap
    /// for it, and says how many.
    pub fn publish_cheap_facts(&self, most: usize) -> usize {
        self.publish_newest(most, |notes| &mut notes.cheap_facts)
    }

    /// The same for wins. Each follows from a loss in one step, so they are worth storing only
    /// when a short search that would use them is cut off.
    pub fn publish_cheap_wins(&self, most: usize) -> usize {
        if !self.0.is_short_run() {
            return 0;
        }
        self.publish_newest(most, |notes| &mut notes.cheap_wins)
    }

    fn publish_newest(
        &self,
        most: usize,
        list: fn(&mut Notes) -> &mut VecDeque<CostedFact>,
    ) -> usize {
        let Some(notes) = self.0.handover.get() else {
            return 0;
        };
        let newest = {
            let mut facts = MutexGuard::map(notes.lock(), list);
            let first = facts.len().saturating_sub(most);
            Vec::from_iter(facts.drain(first..))
        };
        let (count, mut outbox) = (newest.len(), self.0.outbox.lock());
        for CostedFact { fact, cost } in newest {
            outbox.publish(&self.0.forest, fact, cost);
        }
        count
    }

    /// Whether open nodes will soon go unnoted, unless they are taken.
    pub fn has_many_open_nodes(&self) -> bool {
        let notes = self.0.handover.get();
        notes.is_some_and(|notes| notes.lock().open.len() > self.0.most_notes() / 2)
    }

    /// Whether it has room for more of a store, after this many facts and open nodes of it.
    pub fn has_room_to_warm(&self, entries: usize) -> bool {
        let Shared {
            settings, forest, ..
        } = &*self.0;
        entries < settings.table_memory() / TABLE_BYTES_PER_ENTRY
            && forest.memory() < settings.tree_memory() / 4 * 3
    }

    /// The costly nodes that were searched since the last call and are still open.
    pub fn take_open_nodes(&self) -> Vec<OpenNode> {
        let notes = self.0.handover.get();
        let noted = notes.map(|notes| std::mem::take(&mut notes.lock().open));
        let table = &self.0.table;
        let look_up = |((fingerprint, heap), node)| {
            let record = table.get(fingerprint);
            let estimate = table.couple(fingerprint, record, heap);
            Some(OpenNode {
                node,
                estimate: estimate.filter(|&estimate| is_fit_to_keep(estimate))?,
                cost: record.cost(),
            })
        };
        noted.into_iter().flatten().filter_map(look_up).collect()
    }

    /// Takes back one of [`Solver::take_open_nodes`], unless the table is further on with it. It
    /// only orders the search, and must come from a solver with the same guide.
    pub fn learn_open_node(&self, open: &OpenNode) {
        let Some((fingerprint, heap)) = self.0.filed_under(&open.node) else {
            return;
        };
        let table = &self.0.table;
        let record = table.get(fingerprint);
        let is_news = table.couple(fingerprint, record, heap).is_none_or(|known| {
            known.outcome().is_none() && known != likely_lost() && record.cost() < open.cost
        });
        if is_news && is_fit_to_keep(open.estimate) {
            table.set_couple(fingerprint, heap, open.estimate, |record| {
                record.set_cost(record.cost().max(open.cost));
            });
        }
    }

    /// Has the search try a move to `node` before its rivals, since it was once proved lost. That
    /// is not taken on trust.
    pub fn expect_loss(&self, node: &Node) {
        let table = &self.0.table;
        if let Some((fingerprint, heap)) = self.0.filed_under(node)
            && (table.couple(fingerprint, table.get(fingerprint), heap))
                .is_none_or(|known| known.outcome().is_none())
        {
            // The charge for what it cost before would turn the search away.
            table.set_couple(fingerprint, heap, likely_lost(), |it| it.set_cost(0));
        }
    }
}

/// Below any guess. A high number for a win would end the visits to all the nodes above it.
fn likely_lost() -> ProofNumbers {
    ProofNumbers::open(2.0, 2.0)
}

/// Neither a proof, which must come as a fact, nor a node that was too wide for its solver's
/// memory, which the next may have room for.
fn is_fit_to_keep(estimate: ProofNumbers) -> bool {
    estimate.win() < ProofNumbers::MAX && estimate.loss() < ProofNumbers::MAX
}
