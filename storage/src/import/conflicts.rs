//! The rows that disagree with the store or with each other, and who says what.

use std::collections::BTreeMap;

use sprouts_games::{Fact, GameId};

use super::Imported;
use super::staging::Staged;
use crate::layout::read_fact;
use crate::{Conflict, SourceId, Store, StoreError};

const MOST_LISTED: usize = 100;
/// Enough for any land of a real game, and a hundred of them fit a message.
const SUBJECT_CHARS: usize = 10_000;

/// One side of a disagreement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Testimony {
    /// What it says, as [`Fact::value_text`] gives it.
    pub value: String,
    /// The name of its file or source.
    pub name: String,
    /// Its source, if it is stored.
    pub source: Option<SourceId>,
    /// Its line, if it is a row and that is known.
    pub line: Option<u64>,
}

/// A row, and a fact that cannot be true with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disagreement {
    /// What both are about.
    pub subject: String,
    /// The row.
    pub row: Testimony,
    /// A stored fact, or an earlier row.
    pub other: Testimony,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Witness {
    Row { file: usize, line: Option<u64> },
    Stored(SourceId),
}

/// Counts all conflicts, and keeps those of the earliest rows.
#[derive(Default)]
pub(super) struct Conflicts {
    count: u64,
    by_row: BTreeMap<Witness, (GameId, Fact, Witness, Fact)>,
}

impl Conflicts {
    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Notes `row` if it contradicts `value`, which `witness` gives for the same subject.
    pub(super) fn compare(
        &mut self,
        file: usize,
        row: &Staged,
        witness: Witness,
        value: &[u8],
    ) -> Result<bool, StoreError> {
        if row.value == value {
            return Ok(false);
        }
        let (game, fact) = read_fact(&row.key, &row.value)?;
        let other = Fact::from_value(fact.subject(), value)?;
        let disagrees = fact.contradicts(&other);
        if disagrees {
            let line = Some(row.line);
            self.note(Witness::Row { file, line }, (game, fact, witness, other));
        }
        Ok(disagrees)
    }

    /// Notes that a fact was written against the pending one from `row`.
    pub(super) fn overruled(&mut self, row: Witness, conflict: Conflict) {
        let (stored, writer) = (conflict.stored, Witness::Stored(conflict.offered_by));
        self.note(row, (stored.game, stored.fact, writer, conflict.offered));
    }

    fn note(&mut self, row: Witness, detail: (GameId, Fact, Witness, Fact)) {
        self.count += 1;
        self.by_row.insert(row, detail);
        if self.by_row.len() > MOST_LISTED {
            self.by_row.pop_last();
        }
    }

    pub(super) fn report(self, store: &Store, names: &[String]) -> Result<Imported, StoreError> {
        let testimony = |witness, fact: &Fact| {
            let (name, source, line) = match witness {
                Witness::Row { file, line } => (names[file].clone(), None, line),
                Witness::Stored(id) => {
                    let source = store.source(id)?.ok_or(StoreError::UnknownSource(id))?;
                    (source.name, Some(id), None)
                }
            };
            Ok::<_, StoreError>(Testimony {
                value: fact.value_text(),
                name,
                source,
                line,
            })
        };
        let mut first = Vec::new();
        for (row, (game, fact, witness, other)) in self.by_row {
            first.push(Disagreement {
                subject: fact
                    .subject()
                    .text(game)
                    .chars()
                    .take(SUBJECT_CHARS)
                    .collect(),
                row: testimony(row, &fact)?,
                other: testimony(witness, &other)?,
            });
        }
        let count = self.count;
        Ok(Imported::Conflicts { count, first })
    }
}
