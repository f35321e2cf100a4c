//! Opening a store, and the one way to write to it.

use std::fmt;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use prost::Message;
use rocksdb::{
    ColumnFamily, DB, DEFAULT_COLUMN_FAMILY_NAME, Direction, IteratorMode, ReadOptions, WriteBatch,
    WriteOptions,
};
use sprouts_games::KEY_VERSION;
use tempfile::TempDir;

use crate::layout::{FACTS, Header, LOG, Table, read_number};
use crate::{Conflict, Epoch, FORMAT, JobId, Sequence, StoreError, backup, folder, tuning};

/// A RocksDB database of facts and jobs, which one process holds at a time.
pub struct Store {
    // Before `home`, so that it closes before its folder is unlocked or removed.
    pub(crate) db: DB,
    home: Home,
    /// Held from a writer's first read to its write.
    pub(crate) writing: Mutex<()>,
    /// Held by whoever works under the header's veil, of which there is one.
    pub(crate) veiling: Mutex<()>,
    pub(crate) stops_sweeping: AtomicBool,
    /// A fact that was written against one of the pending import.
    pub(crate) against_import: Mutex<Option<Conflict>>,
    pub(crate) memory: usize,
    /// As last written. It has a lock of its own, so that readers never wait for the disk.
    header: Mutex<Header>,
    defers_syncs: AtomicBool,
}

enum Home {
    Kept { _lock: File },
    Temporary { _folder: TempDir },
}

/// When a write reaches the disk. Writes reach it in order.
#[derive(Clone, Copy)]
pub(crate) enum Durability {
    /// Now, unless syncs are deferred.
    Usual,
    Now,
    Later,
}

/// What a store holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stats {
    /// The version of the layout.
    pub format: u32,
    /// The version of positions' keys.
    pub key_version: u32,
    /// The current epoch.
    pub epoch: Epoch,
    /// Facts of all kinds, without the hidden ones.
    pub facts: u64,
    /// Lands whose nimber is known.
    pub nimbers: u64,
    /// Facts that a land lacks a nimber.
    pub not_nimbers: u64,
    /// Lands whose reduced tree is known.
    pub land_trees: u64,
    /// Reduced trees.
    pub trees: u64,
    /// Misère outcomes.
    pub misere_outcomes: u64,
    /// Facts that a withdrawal has hidden, and that have not been stored again.
    pub hidden: u64,
    /// Jobs in any state.
    pub jobs: u64,
    /// Sources of facts.
    pub sources: u64,
    /// The size of the files.
    pub bytes: u64,
}

impl Store {
    /// Opens the store in `folder`, or makes one if the folder is new or empty. RocksDB stays
    /// within about `memory` bytes.
    pub fn open(folder: &Path, memory: usize) -> Result<Self, StoreError> {
        let _lock = folder::claim(folder)?;
        backup::remove_snapshots(folder)?;
        Self::open_in(folder, Home::Kept { _lock }, memory)
    }

    /// An empty store that is removed when dropped. It lives in the system's temporary folder, so
    /// that it can outgrow `memory`, and its writes do not wait for the disk.
    pub fn temporary(memory: usize) -> Result<Self, StoreError> {
        let _folder = TempDir::with_prefix("sprouts-")?;
        let path = _folder.path().to_owned();
        Self::open_in(&path, Home::Temporary { _folder }, memory)
    }

    fn open_in(folder: &Path, home: Home, memory: usize) -> Result<Self, StoreError> {
        let mut options = tuning::options(memory)?;
        // Never start afresh on top of a store that has lost its list of files.
        options.create_if_missing(!folder::has_data(folder)?);
        options.create_missing_column_families(true);
        let families = [DEFAULT_COLUMN_FAMILY_NAME, FACTS, LOG].map(|name| (name, options.clone()));
        let store = Self {
            db: DB::open_cf_with_opts(&options, folder, families)?,
            home,
            writing: Mutex::default(),
            veiling: Mutex::default(),
            stops_sweeping: AtomicBool::new(false),
            against_import: Mutex::default(),
            memory,
            header: Mutex::default(),
            defers_syncs: AtomicBool::new(false),
        };
        match store.read(Table::Header.key([]))? {
            Some(header) => *store.header.lock() = header,
            None => store.change(|header, _| {
                header.id = RandomState::new().hash_one(folder);
                header.epoch = 1;
                header.sources_count = true;
                Ok(())
            })?,
        }
        store.upgrade()?;
        store.sweep()?;
        Ok(store)
    }

    /// From now on a write can be read at once, but is on disk only after the next
    /// [`sync`](Self::sync), so that many writes share one wait.
    pub fn defer_syncs(&self) {
        self.defers_syncs.store(true, Ordering::Relaxed);
    }

    /// Returns once every earlier write is on disk. Other threads may write meanwhile.
    pub fn sync(&self) -> Result<(), StoreError> {
        Ok(self.db.flush_wal(self.is_kept())?)
    }

    fn is_kept(&self) -> bool {
        matches!(self.home, Home::Kept { .. })
    }

    /// A random number that tells this store from others, fixed when it was made.
    pub fn id(&self) -> u64 {
        self.header().id
    }

    /// The epoch that writes must carry.
    pub fn epoch(&self) -> Epoch {
        Epoch(self.header().epoch)
    }

    /// The number of the newest fact, or 0.
    pub fn last_sequence(&self) -> Sequence {
        Sequence(self.header().last_sequence)
    }

    /// The highest number of any job, or 0.
    pub fn last_job_id(&self) -> JobId {
        JobId(self.header().last_job)
    }

    /// Counts what the store holds, without a scan.
    pub fn stats(&self) -> Stats {
        let Header {
            nimbers,
            not_nimbers,
            land_trees,
            trees,
            misere_outcomes,
            jobs,
            epoch,
            hidden,
            last_source,
            unused_sources,
            ..
        } = self.header();
        Stats {
            format: FORMAT,
            key_version: KEY_VERSION,
            epoch: Epoch(epoch),
            facts: nimbers + not_nimbers + land_trees + trees + misere_outcomes,
            nimbers,
            not_nimbers,
            land_trees,
            trees,
            misere_outcomes,
            hidden,
            jobs,
            sources: last_source - unused_sources,
            bytes: folder::size(self.db.path()),
        }
    }

    /// Replaces the checkpoint of the proof graph. The store does not look inside it.
    pub fn put_checkpoint(&self, graph: &[u8]) -> Result<(), StoreError> {
        self.change(|_, batch| {
            batch.put(Table::Checkpoint.key([]), graph);
            Ok(())
        })
    }

    /// The last checkpoint of the proof graph.
    pub fn checkpoint(&self) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.db.get(Table::Checkpoint.key([]))?)
    }

    pub(crate) fn header(&self) -> Header {
        *self.header.lock()
    }

    pub(crate) fn family(&self, name: &str) -> &ColumnFamily {
        self.db
            .cf_handle(name)
            .expect("every column family is opened with the store")
    }

    pub(crate) fn read<M: Message + Default>(&self, key: Vec<u8>) -> Result<Option<M>, StoreError> {
        let value = self.db.get_pinned(key)?;
        Ok(value.map(|bytes| M::decode(&*bytes)).transpose()?)
    }

    /// The numbered rows of `table` above `number`, in order.
    pub(crate) fn rows_after(
        &self,
        table: Table,
        number: u64,
    ) -> impl Iterator<Item = Result<(u64, Box<[u8]>), StoreError>> {
        let first = table.numbered(number.saturating_add(1));
        let mut options = ReadOptions::default();
        options.set_iterate_upper_bound(table.end());
        let rows = self
            .db
            .iterator_opt(IteratorMode::From(&first, Direction::Forward), options);
        rows.map(|row| {
            let (key, value) = row?;
            Ok((read_number(&key[1..])?, value))
        })
    }

    /// Runs `prepare` with no other writer about, then writes its batch and header as one.
    pub(crate) fn change<T>(
        &self,
        prepare: impl FnOnce(&mut Header, &mut WriteBatch) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.write(Durability::Usual, prepare)
    }

    pub(crate) fn write<T>(
        &self,
        durability: Durability,
        prepare: impl FnOnce(&mut Header, &mut WriteBatch) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let _writing = self.writing.lock();
        let mut header = self.header();
        let mut batch = WriteBatch::default();
        let result = prepare(&mut header, &mut batch)?;
        if !batch.is_empty() || header != self.header() {
            batch.put(Table::Header.key([]), header.encode_to_vec());
            let syncs = match durability {
                Durability::Usual => !self.defers_syncs.load(Ordering::Relaxed),
                Durability::Now => true,
                Durability::Later => false,
            };
            let mut options = WriteOptions::default();
            options.set_sync(syncs && self.is_kept());
            self.db.write_opt(batch, &options)?;
            *self.header.lock() = header;
        }
        Ok(result)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.db.path()).finish()
    }
}
