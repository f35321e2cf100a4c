//! One batch of changes to facts, which keeps the log and every counter in step with them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use prost::Message;
use rocksdb::{ColumnFamily, WriteBatch};

use crate::layout::{Claim, Claims, FACTS, Header, Kind, LOG, LogEntry, SourceRecord, Table};
use crate::store::Durability;
use crate::{SourceId, Store, StoreError};

pub(crate) struct Ledger<'a> {
    store: &'a Store,
    facts: &'a ColumnFamily,
    log: &'a ColumnFamily,
    pub(crate) header: &'a mut Header,
    pub(crate) batch: &'a mut WriteBatch,
    /// The records to write back.
    pub(crate) sources: BTreeMap<SourceId, SourceRecord>,
}

impl Store {
    /// Runs `prepare` with no other writer about, then writes all that it did as one.
    pub(crate) fn amend<T>(
        &self,
        durability: Durability,
        prepare: impl FnOnce(&mut Ledger<'_>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.write(durability, |header, batch| {
            let db = self.db()?;
            let mut ledger = Ledger {
                store: self,
                facts: db.family(FACTS),
                log: db.family(LOG),
                header,
                batch,
                sources: BTreeMap::new(),
            };
            let result = prepare(&mut ledger)?;
            for (id, record) in ledger.sources {
                let key = Table::Sources.numbered(id.0);
                ledger.batch.put(key, record.encode_to_vec());
            }
            Ok(result)
        })
    }

    /// The record of a source that has not been withdrawn.
    pub(crate) fn live_source(&self, id: SourceId) -> Result<SourceRecord, StoreError> {
        match self.read::<SourceRecord>(Table::Sources.numbered(id.0))? {
            None => Err(StoreError::UnknownSource(id)),
            Some(record) if record.withdrawn => Err(StoreError::Withdrawn(id)),
            Some(record) => Ok(record),
        }
    }
}

impl Ledger<'_> {
    pub(crate) fn source(&mut self, id: SourceId) -> Result<&mut SourceRecord, StoreError> {
        Ok(match self.sources.entry(id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let record = self.store.read(Table::Sources.numbered(id.0))?;
                entry.insert(record.ok_or(StoreError::UnknownSource(id))?)
            }
        })
    }

    /// Numbers and logs a new claim. The caller counts it, and puts it with its subject's others.
    pub(crate) fn log(&mut self, key: &[u8], value: Vec<u8>, cost: u64, source: SourceId) -> Claim {
        self.header.last_sequence += 1;
        self.put_in_log(
            key,
            Claim {
                value,
                cost,
                source: source.0,
                sequence: self.header.last_sequence,
                epoch: self.header.epoch,
                hidden: false,
            },
        )
    }

    pub(crate) fn count(&mut self, key: &[u8], claim: &Claim, step: i64) -> Result<(), StoreError> {
        let add = |count: &mut u64| *count = count.saturating_add_signed(step);
        let source = self.source(SourceId(claim.source))?;
        if claim.hidden {
            add(&mut source.hidden);
            add(&mut self.header.hidden);
        } else {
            add(&mut source.facts);
            add(self.header.count_of(Kind::of(key, &claim.value)?));
        }
        Ok(())
    }

    pub(crate) fn hide(&mut self, key: &[u8], claim: Claim) -> Result<Claim, StoreError> {
        self.count(key, &claim, -1)?;
        let hidden = Claim {
            hidden: true,
            ..claim
        };
        self.count(key, &hidden, 1)?;
        Ok(self.put_in_log(key, hidden))
    }

    /// Forgets a claim that the caller has taken from its subject's others.
    pub(crate) fn forget(&mut self, key: &[u8], claim: &Claim) -> Result<(), StoreError> {
        self.batch.delete_cf(self.log, claim.sequence.to_be_bytes());
        if self.header.is_pending(claim) {
            return Ok(());
        }
        self.count(key, claim, -1)
    }

    /// Drops the hidden claims whose question a shown one has settled.
    pub(crate) fn drop_reproved(
        &mut self,
        key: &[u8],
        claims: &mut Vec<Claim>,
    ) -> Result<(), StoreError> {
        for place in (0..claims.len()).rev() {
            let settles = |claim: &Claim| {
                let is_final = !matches!(Kind::of(key, &claim.value), Ok(Kind::NotNimber));
                // A nimber that is ruled out settles both that and its opposite.
                let is_on_same_nimber = claim.value.get(1..) == claims[place].value.get(1..);
                self.header.shows(claim) && (is_final || is_on_same_nimber)
            };
            if claims[place].hidden && claims.iter().any(settles) {
                self.forget(key, &claims.remove(place))?;
            }
        }
        Ok(())
    }

    /// Replaces all claims about a subject.
    pub(crate) fn put(&mut self, key: &[u8], claims: &mut Vec<Claim>) {
        self.store.versions.touch(key);
        if claims.is_empty() {
            return self.batch.delete_cf(self.facts, key);
        }
        let record = Claims {
            claims: std::mem::take(claims),
        };
        self.batch.put_cf(self.facts, key, record.encode_to_vec());
        *claims = record.claims;
    }

    fn put_in_log(&mut self, key: &[u8], claim: Claim) -> Claim {
        let entry = LogEntry {
            subject_key: key.to_vec(),
            claim,
        };
        let place = entry.claim.sequence.to_be_bytes();
        self.batch.put_cf(self.log, place, entry.encode_to_vec());
        entry.claim
    }
}
