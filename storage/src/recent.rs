//! Reading the newest facts first, a page at a time.

use prost::Message;
use rocksdb::{Direction, IteratorMode, ReadOptions};
use sprouts_games::{Fact, GameId, Play};

use crate::layout::{Kind, LOG, LogEntry, read_fact};
use crate::withdraw::PAGE;
use crate::{Sequence, Store, StoreError};

/// A page ends after this many facts of any kind, so that none takes long.
const MOST_READ: usize = 8 * PAGE;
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

/// The facts of one game and play in a stretch of the log, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FactPage {
    /// Those that readers may trust.
    pub shown: Vec<EncodedFact>,
    /// Those that a withdrawal has hidden. They may only order a search.
    pub hidden: Vec<Fact>,
    /// The end of the stretch before, which is 0 if there is none.
    pub earlier: Sequence,
}

impl Store {
    /// The page that ends at `last`.
    pub fn facts_up_to(
        &self,
        game: GameId,
        play: Play,
        last: Sequence,
    ) -> Result<FactPage, StoreError> {
        let (header, db) = (self.header(), self.db()?);
        let mut options = ReadOptions::default();
        options.fill_cache(false);
        let from_last = IteratorMode::From(&last.0.to_be_bytes(), Direction::Reverse);
        let rows = db.iterator_cf_opt(db.family(LOG), options, from_last);
        let (mut page, mut bytes) = (FactPage::default(), 0);
        for (read, row) in rows.enumerate() {
            let LogEntry { subject_key, claim } = LogEntry::decode(&*row?.1)?;
            let count = page.shown.len() + page.hidden.len();
            if read == MOST_READ || count == PAGE || bytes >= PAGE_BYTES {
                page.earlier = Sequence(claim.sequence);
                break;
            }
            let kind = Kind::of(&subject_key, &claim.value)?;
            let is_normal = matches!(kind, Kind::Nimber | Kind::NotNimber);
            if subject_key[0] != game.code() || is_normal != (play == Play::Normal) {
                continue;
            }
            let length = subject_key.len() + claim.value.len();
            if header.shows(&claim) {
                page.shown.push(EncodedFact {
                    subject: subject_key[1..].into(),
                    value: claim.value,
                    cost: claim.cost,
                });
            } else if header.hides(&claim) {
                page.hidden.push(read_fact(&subject_key, &claim.value)?.1);
            } else {
                continue;
            }
            bytes += length;
        }
        page.shown.reverse();
        page.hidden.reverse();
        Ok(page)
    }
}
