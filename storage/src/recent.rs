//! Reading the log from its newest facts back, a page at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use prost::Message;
use rocksdb::{DBRawIterator, ReadOptions};
use sprouts_games::{Fact, GameId, Play};

use crate::database::Database;
use crate::layout::{Header, Kind, LOG, LogEntry, LogEntryCost, read_fact, read_number};
use crate::withdraw::PAGE;
use crate::{Sequence, Store, StoreError};

/// A page ends after this many facts of any kind, so that none takes long.
const MOST_READ: usize = 8 * PAGE;
/// The costliest facts are picked from this many, of any kind.
const LONG_STRETCH: u64 = 32 * PAGE as u64;
const PAGE_BYTES: usize = 1 << 20;

/// A fact as bytes, for a reader that only passes it on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodedFact {
    /// What [`Subject::to_key`](sprouts_games::Subject::to_key) gives.
    pub subject: Vec<u8>,
    /// What [`Fact::to_value`] gives.
    pub value: Vec<u8>,
    /// The children generated to prove it.
    pub cost: u64,
}

/// The facts of one game and play in a stretch of the log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FactPage {
    /// Those that readers may trust.
    pub shown: Vec<EncodedFact>,
    /// Those that a withdrawal has hidden. They may only order a search.
    pub hidden: Vec<Fact>,
    /// The end of the stretch before, which is 0 if there is none.
    pub earlier: Sequence,
}

impl FactPage {
    /// Adds the entry if it is of this game and play, and gives its length.
    fn add(
        &mut self,
        LogEntry { subject_key, claim }: LogEntry,
        (game, play): (GameId, Play),
        header: &Header,
    ) -> Result<usize, StoreError> {
        let kind = Kind::of(&subject_key, &claim.value)?;
        let is_normal = matches!(kind, Kind::Nimber | Kind::NotNimber);
        if subject_key[0] != game.code() || is_normal != (play == Play::Normal) {
            return Ok(0);
        }
        let length = subject_key.len() + claim.value.len();
        if header.shows(&claim) {
            self.shown.push(EncodedFact {
                subject: subject_key[1..].into(),
                value: claim.value,
                cost: claim.cost,
            });
        } else if header.hides(&claim) {
            self.hidden.push(read_fact(&subject_key, &claim.value)?.1);
        } else {
            return Ok(0);
        }
        Ok(length)
    }

    fn is_full(&self, bytes: usize) -> bool {
        self.shown.len() + self.hidden.len() == PAGE || bytes >= PAGE_BYTES
    }
}

/// Stands on the entry of `last`, or the one before if there is none.
fn log_from(db: &Database, last: Sequence) -> DBRawIterator<'_> {
    let mut options = ReadOptions::default();
    options.fill_cache(false);
    let mut rows = db.raw_iterator_cf_opt(db.family(LOG), options);
    rows.seek_for_prev(last.0.to_be_bytes());
    rows
}

impl Store {
    /// The page that ends at `last`, oldest first.
    pub fn facts_up_to(
        &self,
        game: GameId,
        play: Play,
        last: Sequence,
    ) -> Result<FactPage, StoreError> {
        let (header, db) = (self.header(), self.db()?);
        let mut rows = log_from(&db, last);
        let (mut page, mut bytes, mut read) = (FactPage::default(), 0, 0);
        while let Some(row) = rows.value() {
            let entry = LogEntry::decode(row)?;
            if read == MOST_READ || page.is_full(bytes) {
                page.earlier = Sequence(entry.claim.sequence);
                break;
            }
            bytes += page.add(entry, (game, play), &header)?;
            read += 1;
            rows.prev();
        }
        rows.status()?;
        page.shown.reverse();
        page.hidden.reverse();
        Ok(page)
    }

    /// A page of the costliest facts in a far longer stretch that ends at `last`, costliest first.
    pub fn costliest_facts_up_to(
        &self,
        game: GameId,
        play: Play,
        last: Sequence,
    ) -> Result<FactPage, StoreError> {
        let (header, db) = (self.header(), self.db()?);
        let first = last.0.saturating_sub(LONG_STRETCH) + 1;
        let mut rows = log_from(&db, last);
        let mut page = FactPage::default();
        let mut costliest = BinaryHeap::<Reverse<(u64, Vec<u8>)>>::new();
        while let Some((key, row)) = rows.item() {
            let sequence = read_number(key)?;
            if sequence < first {
                page.earlier = Sequence(sequence);
                break;
            }
            let cost = LogEntryCost::decode(row)?.claim.cost;
            if costliest.len() < PAGE {
                costliest.push(Reverse((cost, row.into())));
            } else if let Some(mut cheapest) = costliest.peek_mut().filter(|it| it.0.0 < cost) {
                *cheapest = Reverse((cost, row.into()));
            }
            rows.prev();
        }
        rows.status()?;
        let mut bytes = 0;
        for Reverse((_, row)) in costliest.into_sorted_vec() {
            if page.is_full(bytes) {
                break;
            }
            bytes += page.add(LogEntry::decode(&*row)?, (game, play), &header)?;
        }
        Ok(page)
    }
}
