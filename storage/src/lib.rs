//! Facts, jobs and graph checkpoints in RocksDB, and the [files](exchange) that facts travel in.
//!
//! Every call blocks, and every write to a store in a folder is on disk when it returns, unless
//! the caller asks to [defer](Store::defer_syncs) that.
//!
//! ```
//! use sprouts_games::{Fact, GameId};
//! use sprouts_storage::{SourceKind, Store};
//!
//! let store = Store::temporary(16 << 20)?;
//! let source = store.add_source(SourceKind::Worker, "node-1")?;
//! let empty_tree = Fact::Tree(Vec::new());
//! let facts = [(empty_tree.clone(), 1)];
//! let written = store.write_facts(GameId::Sprouts, source, store.epoch(), facts)?;
//! assert!(written.conflicts.is_empty());
//!
//! let found = store.look_up(GameId::Sprouts, &[empty_tree.subject()])?;
//! assert_eq!((&found[0].fact, found[0].source), (&empty_tree, source));
//! # Ok::<(), sprouts_storage::StoreError>(())
//! ```

pub mod exchange;

mod backup;
mod bans;
mod database;
mod deprecated;
mod error;
mod estimates;
mod facts;
mod folder;
mod holder;
mod ids;
mod import;
mod jobs;
mod journal;
mod layout;
mod ledger;
mod log_format;
mod marker;
mod recent;
mod recovery;
mod scan;
mod snapshot;
mod sources;
mod store;
mod stored_fact;
mod synced;
mod temporary;
mod tuning;
mod upgrade;
mod versions;
mod withdraw;

pub use backup::{Backup, FileChunk};
pub use deprecated::*;
pub use error::StoreError;
pub use estimates::EstimateRing;
pub use ids::{Epoch, JobId, Sequence, SourceId};
pub use import::{Disagreement, Import, Imported, ImportedFile, Piece, Row, Testimony};
pub use jobs::{Job, JobState, Work};
pub use recent::{EncodedFact, FactPage};
pub use scan::{Sample, Selection, Topic};
pub use sources::{Source, SourceKind};
pub use store::{Stats, Store};
pub use stored_fact::{Conflict, StoredFact, Written};
pub use withdraw::Withdrawal;

/// The layout of the store that this build writes. It upgrades an earlier one, and refuses a later.
pub const FORMAT: u32 = 2;
