//! Writing facts, and reading them by subject or in order.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;

use prost::Message;
use rocksdb::{Direction, IteratorMode};
use sprouts_games::{Fact, GameId, Subject, TreeName};

use crate::layout::{Claim, Claims, FACTS, Header, LOG, LogEntry, split_game, subject_key};
use crate::{SourceId, Store, StoreError};

/// A fact's place in the order of writing, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sequence(pub u64);

/// A span of the store's life in which no fact was withdrawn, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Epoch(pub u64);

impl fmt::Display for Epoch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A fact and its history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredFact {
    /// The game that it is about.
    pub game: GameId,
    /// What was proved.
    pub fact: Fact,
    /// The children generated to prove it.
    pub cost: u64,
    /// Who wrote it first.
    pub source: SourceId,
    /// Its place in the order of writing.
    pub sequence: Sequence,
    /// The epoch in which it was written.
    pub epoch: Epoch,
}

/// Two facts that cannot both be true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// What the store holds, and goes on holding.
    pub stored: StoredFact,
    /// What was offered, and not stored.
    pub offered: Fact,
    /// Who offered it.
    pub offered_by: SourceId,
}

/// What became of a batch. A fact in neither list was known, or followed from a known one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "conflicts must not be settled silently"]
pub struct Written {
    /// The facts that were stored, in order.
    pub new: Vec<StoredFact>,
    /// The facts that contradict the store, or an earlier one of the batch.
    pub conflicts: Vec<Conflict>,
}

impl Store {
    /// Stores facts with their costs. A tree must be stored, or be earlier in the batch, before any
    /// fact that names it. Writing a fact again changes nothing.
    pub fn write_facts(
        &self,
        game: GameId,
        source: SourceId,
        epoch: Epoch,
        facts: impl IntoIterator<Item = (Fact, u64)>,
    ) -> Result<Written, StoreError> {
        let facts: Vec<_> = facts
            .into_iter()
            .map(|(fact, cost)| (fact.subject(), fact, cost))
            .collect();
        let mut subjects = HashSet::new();
        for (subject, fact, _) in &facts {
            subjects.insert(subject.clone());
            subjects.extend(fact.trees().iter().copied().map(Subject::Tree));
        }
        let subjects = Vec::from_iter(subjects);

        self.change(|header, batch| {
            if epoch.0 != header.epoch {
                return Err(StoreError::WrongEpoch {
                    offered: epoch,
                    current: Epoch(header.epoch),
                });
            }
            if !(1..=header.last_source).contains(&source.0) {
                return Err(StoreError::UnknownSource(source));
            }
            let histories = self.histories(game, &subjects)?;
            let mut known: HashMap<_, _> = subjects.into_iter().zip(histories).collect();
            let mut written = Written::default();
            for (subject, fact, cost) in facts {
                let is_missing = |tree: &&TreeName| known[&Subject::Tree(**tree)].is_empty();
                if let Some(&tree) = fact.trees().iter().find(is_missing) {
                    return Err(StoreError::UnknownTree(tree));
                }
                let key = subject_key(game, &subject);
                let history = known.entry(subject).or_default();
                if let Some(stored) = history.iter().find(|old| old.fact.contradicts(&fact)) {
                    written.conflicts.push(Conflict {
                        stored: stored.clone(),
                        offered: fact,
                        offered_by: source,
                    });
                } else if !history.iter().any(|old| old.fact == fact || old.is_final()) {
                    let sequence = header.count(&fact);
                    let stored = StoredFact {
                        game,
                        fact,
                        cost,
                        source,
                        sequence,
                        epoch,
                    };
                    history.push(stored.clone());
                    let claims = Claims {
                        claims: history.iter().map(StoredFact::claim).collect(),
                    };
                    batch.put_cf(self.family(FACTS), &key, claims.encode_to_vec());
                    let entry = LogEntry {
                        subject_key: key,
                        claim: stored.claim(),
                    };
                    batch.put_cf(
                        self.family(LOG),
                        sequence.0.to_be_bytes(),
                        entry.encode_to_vec(),
                    );
                    written.new.push(stored);
                }
            }
            Ok(written)
        })
    }

    /// What is known of `subjects`, in their order. A land's nimber comes without the nimbers that
    /// it lacks.
    pub fn look_up(
        &self,
        game: GameId,
        subjects: &[Subject],
    ) -> Result<Vec<StoredFact>, StoreError> {
        let mut found = Vec::new();
        for mut history in self.histories(game, subjects)? {
            match history.pop_if(|last| last.is_final()) {
                Some(last) => found.push(last),
                None => found.append(&mut history),
            }
        }
        Ok(found)
    }

    /// The named trees and all their descendants, each once and after its options.
    pub fn trees(&self, game: GameId, names: &[TreeName]) -> Result<Vec<StoredFact>, StoreError> {
        let mut seen = BTreeSet::new();
        let mut trees = Vec::new();
        let mut level = names.to_vec();
        while !level.is_empty() {
            level.retain(|&name| seen.insert(name));
            let subjects: Vec<_> = level.iter().copied().map(Subject::Tree).collect();
            let mut options = Vec::new();
            for (name, mut history) in level.into_iter().zip(self.histories(game, &subjects)?) {
                let tree = history.pop().ok_or(StoreError::UnknownTree(name))?;
                options.extend(tree.fact.trees());
                trees.push(tree);
            }
            level = options;
        }
        // A tree's options were stored before it.
        trees.sort_unstable_by_key(|tree| tree.sequence);
        Ok(trees)
    }

    /// Up to `limit` facts of any game that were written after `sequence`, oldest first.
    pub fn facts_after(
        &self,
        sequence: Sequence,
        limit: usize,
    ) -> Result<Vec<StoredFact>, StoreError> {
        let first = sequence.0.saturating_add(1).to_be_bytes();
        let from_first = IteratorMode::From(&first, Direction::Forward);
        let rows = self.db.iterator_cf(self.family(LOG), from_first);
        rows.take(limit)
            .map(|row| {
                let entry = LogEntry::decode(&*row?.1)?;
                let (game, key) = split_game(&entry.subject_key)?;
                StoredFact::from_claim(game, Subject::from_key(game, key)?, &entry.claim)
            })
            .collect()
    }

    /// For each subject, all its facts, oldest first.
    fn histories(
        &self,
        game: GameId,
        subjects: &[Subject],
    ) -> Result<Vec<Vec<StoredFact>>, StoreError> {
        let keys: Vec<_> = subjects
            .iter()
            .map(|subject| subject_key(game, subject))
            .collect();
        let values = self
            .db
            .batched_multi_get_cf(self.family(FACTS), &keys, false);
        let history = |(subject, value): (&Subject, Result<Option<_>, rocksdb::Error>)| {
            let value: Option<rocksdb::DBPinnableSlice<'_>> = value?;
            let claims = Claims::decode(value.as_deref().unwrap_or_default())?.claims;
            let stored = |claim| StoredFact::from_claim(game, subject.clone(), claim);
            claims.iter().map(stored).collect()
        };
        subjects.iter().zip(values).map(history).collect()
    }
}

impl StoredFact {
    /// Whether the fact says all there is to know of its subject.
    fn is_final(&self) -> bool {
        !matches!(self.fact, Fact::NotNimber(..))
    }

    fn claim(&self) -> Claim {
        Claim {
            value: self.fact.to_value(),
            cost: self.cost,
            source: self.source.0,
            sequence: self.sequence.0,
            epoch: self.epoch.0,
        }
    }

    fn from_claim(game: GameId, subject: Subject, claim: &Claim) -> Result<Self, StoreError> {
        Ok(Self {
            game,
            fact: Fact::from_value(subject, &claim.value)?,
            cost: claim.cost,
            source: SourceId(claim.source),
            sequence: Sequence(claim.sequence),
            epoch: Epoch(claim.epoch),
        })
    }
}

impl Header {
    /// Counts a new fact, and numbers it.
    fn count(&mut self, fact: &Fact) -> Sequence {
        *match fact {
            Fact::Nimber(..) => &mut self.nimbers,
            Fact::NotNimber(..) => &mut self.not_nimbers,
            Fact::LandTree(..) => &mut self.land_trees,
            Fact::Tree(_) => &mut self.trees,
            Fact::Misere(..) => &mut self.misere_outcomes,
        } += 1;
        self.last_sequence += 1;
        Sequence(self.last_sequence)
    }
}
