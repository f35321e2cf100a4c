//! Proves claims again with a solver that has never been told anything.
//!
//! A wrong fact misleads honest workers too. But a right proof and a wrong one of the same node
//! part ways at a wrong fact, so the rechecker holds all that it proves against the store. Of the
//! stored facts that it refutes, the oldest cannot have been misled by the others.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use sprouts_games::{Fact, GameId, Node, Outcome};
use sprouts_solver::{Guide, Searcher, Settings, Solver};
use sprouts_storage::{SourceId, Store, StoreError, StoredFact};

/// Few enough children that their facts all fit in the solver's outbox.
const SLICE: u64 = 10_000;

/// What a source has said.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Claim {
    Fact(Fact),
    /// The outcome of the recheck's node.
    Outcome(Outcome),
}

/// A node to prove again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recheck {
    pub(crate) game: GameId,
    pub(crate) epoch: u64,
    pub(crate) node: Node,
    pub(crate) claims: Vec<(SourceId, Claim)>,
    /// The children that it may take.
    pub(crate) budget: u64,
    /// What disagrees. A recheck without it is only a spot check.
    pub(crate) conflict: Option<String>,
}

/// What the rechecker found.
#[derive(Debug)]
pub(crate) struct RecheckResult {
    pub(crate) recheck: Recheck,
    pub(crate) outcome: Option<Outcome>,
    /// The source of the oldest stored fact that it refutes, or else of a claim that it refutes.
    pub(crate) wrong: Option<SourceId>,
    /// The epoch in which the search began.
    pub(crate) epoch: u64,
    pub(crate) children: u64,
}

pub(crate) struct Rechecker {
    memory: usize,
    guide: Guide,
    /// Stays warm from one spot check to the next.
    searcher: Option<(GameId, Solver, Searcher)>,
}

impl Rechecker {
    pub(crate) fn new(memory: usize, guide: Guide) -> Self {
        Self {
            memory,
            guide,
            searcher: None,
        }
    }

    /// It needs a stack of [`sprouts_solver::STACK_SIZE`].
    pub(crate) fn run(
        &mut self,
        recheck: Recheck,
        store: &Store,
        stop: &AtomicBool,
    ) -> Result<RecheckResult, StoreError> {
        let (is_conflict, epoch) = (recheck.conflict.is_some(), store.epoch().0);
        // The search of a conflict starts cold, since only new proofs come out as facts.
        let warm = self
            .searcher
            .take()
            .filter(|(game, ..)| *game == recheck.game && !is_conflict);
        let (game, solver, mut searcher) =
            warm.unwrap_or_else(|| self.start(recheck.game, is_conflict));
        // A tree's name vouches for its options.
        match store.trees(game, recheck.node.trees()) {
            Ok(trees) => trees
                .iter()
                .for_each(|tree| drop(solver.learn(&tree.fact, 0))),
            Err(StoreError::UnknownTree(_)) => {}
            Err(error) => return Err(error),
        }

        let (mut outcome, mut children) = (None, 0);
        let (mut oldest, mut refuted) = (None::<StoredFact>, None);
        for node in recheck.nodes() {
            let mut found = None;
            while found.is_none() && children < recheck.budget && !stop.load(Ordering::Relaxed) {
                let slice = SLICE.min(recheck.budget - children);
                let Ok(report) = searcher.search(&node, slice, stop) else {
                    break;
                };
                found = report.estimate.outcome();
                outcome = outcome.or(found.filter(|_| node == recheck.node));
                children += report.children.max(1);
                let proved: Vec<Fact> = solver.take_facts().into_iter().map(|it| it.fact).collect();
                if is_conflict {
                    let wrong = refuted_in_store(store, game, &proved)?.into_iter();
                    oldest = wrong.chain(oldest).min_by_key(|stored| stored.sequence);
                }
                refuted = refuted.or_else(|| recheck.first_refuted(&proved, outcome));
            }
        }
        self.searcher = (!is_conflict).then_some((game, solver, searcher));
        Ok(RecheckResult {
            wrong: oldest.map(|stored| stored.source).or(refuted),
            epoch,
            recheck,
            outcome,
            children,
        })
    }

    fn start(&self, game: GameId, is_conflict: bool) -> (GameId, Solver, Searcher) {
        let settings = Settings {
            memory: self.memory,
            publish_cost: if is_conflict { 0 } else { u64::MAX },
            ask_cost: u64::MAX,
            ..Settings::with_guide(self.guide.clone())
        };
        let solver = Solver::new(game, &settings);
        let searcher = solver.searcher();
        (game, solver, searcher)
    }
}

impl Recheck {
    /// Its own node, and those of its facts: a search of a sum may meet their lands in another form.
    fn nodes(&self) -> impl Iterator<Item = Node> {
        let of_facts = self.claims.iter().filter_map(|(_, claim)| match claim {
            Claim::Fact(fact) => Some(fact.as_outcome()?.0),
            Claim::Outcome(_) => None,
        });
        std::iter::once(self.node.clone()).chain(of_facts)
    }

    fn first_refuted(&self, proved: &[Fact], outcome: Option<Outcome>) -> Option<SourceId> {
        let is_refuted = |claim: &Claim| match claim {
            Claim::Fact(said) => proved.iter().any(|fact| fact.contradicts(said)),
            Claim::Outcome(said) => outcome == Some(!*said),
        };
        let found = self.claims.iter().find(|(_, claim)| is_refuted(claim));
        found.map(|(source, _)| *source)
    }
}

fn refuted_in_store(
    store: &Store,
    game: GameId,
    proved: &[Fact],
) -> Result<Vec<StoredFact>, StoreError> {
    let subjects: Vec<_> = proved.iter().map(Fact::subject).collect();
    let mut by_subject = HashMap::<_, Vec<&Fact>>::new();
    for (subject, fact) in subjects.iter().zip(proved) {
        by_subject.entry(subject).or_default().push(fact);
    }
    let mut stored = store.look_up(game, &subjects)?;
    stored.retain(|old| {
        let mut own = by_subject.get(&old.fact.subject()).into_iter().flatten();
        own.any(|fact| fact.contradicts(&old.fact))
    });
    Ok(stored)
}

#[cfg(test)]
mod tests {
    use sprouts_games::Play;

    use super::*;

    #[test]
    fn a_check_keeps_to_a_budget_below_its_slice() {
        let (game, store) = (GameId::Sprouts, Store::temporary(16 << 20).unwrap());
        let recheck = Recheck {
            game,
            epoch: 0,
            node: Node::plain(game.rules().parse("0*21").unwrap(), Play::Normal),
            claims: Vec::new(),
            budget: SLICE / 10,
            conflict: None,
        };
        let mut rechecker = Rechecker::new(16 << 20, Guide::untrained());
        let result = rechecker.run(recheck, &store, &AtomicBool::new(false));
        let children = result.unwrap().children;
        assert!((SLICE / 10..SLICE / 2).contains(&children), "{children}");
    }
}
