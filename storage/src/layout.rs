//! The bytes on disk, as `docs/store.md` describes them.
//!
//! Values are Protocol Buffers, so a field can be added without a new format. Never reuse a tag.

use prost::Message;
use sprouts_games::{GameId, Subject};

use crate::StoreError;

/// The column family of [`Claims`] by [`subject_key`].
pub(crate) const FACTS: &str = "facts";
/// The column family of [`LogEntry`] by big-endian sequence number.
pub(crate) const LOG: &str = "log";

/// The first byte of a key in the default column family.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Table {
    Checkpoint = b'c',
    Header = b'h',
    Jobs = b'j',
    OpenJobs = b'o',
    Questions = b'q',
    Sources = b's',
}

impl Table {
    pub(crate) fn key(self, rest: impl AsRef<[u8]>) -> Vec<u8> {
        [&[self as u8], rest.as_ref()].concat()
    }

    /// Big-endian, so that keys sort as their numbers do.
    pub(crate) fn numbered(self, number: u64) -> Vec<u8> {
        self.key(number.to_be_bytes())
    }

    /// The least key beyond the table.
    pub(crate) fn end(self) -> [u8; 1] {
        [self as u8 + 1]
    }
}

pub(crate) fn read_number(bytes: &[u8]) -> Result<u64, StoreError> {
    let bytes = bytes.try_into().map_err(StoreError::damaged)?;
    Ok(u64::from_be_bytes(bytes))
}

pub(crate) fn subject_key(game: GameId, subject: &Subject) -> Vec<u8> {
    [&[game.code()], &subject.to_key()[..]].concat()
}

/// Splits off the game that a key starts with.
pub(crate) fn split_game(key: &[u8]) -> Result<(GameId, &[u8]), StoreError> {
    key.split_first()
        .and_then(|(&code, rest)| Some((GameId::from_code(code)?, rest)))
        .ok_or_else(|| StoreError::damaged("a key names an unknown game"))
}

/// Counters, written together with whatever they count.
#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct Header {
    #[prost(fixed64, tag = "1")]
    pub(crate) id: u64,
    #[prost(uint64, tag = "2")]
    pub(crate) epoch: u64,
    #[prost(uint64, tag = "3")]
    pub(crate) last_sequence: u64,
    #[prost(uint64, tag = "4")]
    pub(crate) last_source: u64,
    #[prost(uint64, tag = "5")]
    pub(crate) last_job: u64,
    #[prost(uint64, tag = "6")]
    pub(crate) jobs: u64,
    #[prost(uint64, tag = "7")]
    pub(crate) nimbers: u64,
    #[prost(uint64, tag = "8")]
    pub(crate) not_nimbers: u64,
    #[prost(uint64, tag = "9")]
    pub(crate) land_trees: u64,
    #[prost(uint64, tag = "10")]
    pub(crate) trees: u64,
    #[prost(uint64, tag = "11")]
    pub(crate) misere_outcomes: u64,
}

/// One fact, without its subject.
#[derive(Clone, Message)]
pub(crate) struct Claim {
    #[prost(bytes = "vec", tag = "1")]
    pub(crate) value: Vec<u8>,
    #[prost(uint64, tag = "2")]
    pub(crate) cost: u64,
    #[prost(uint64, tag = "3")]
    pub(crate) source: u64,
    #[prost(uint64, tag = "4")]
    pub(crate) sequence: u64,
    #[prost(uint64, tag = "5")]
    pub(crate) epoch: u64,
}

/// All facts about one subject, oldest first.
#[derive(Message)]
pub(crate) struct Claims {
    #[prost(message, repeated, tag = "1")]
    pub(crate) claims: Vec<Claim>,
}

/// A whole fact, so that reading in order of sequence needs no look-ups.
#[derive(Message)]
pub(crate) struct LogEntry {
    #[prost(bytes = "vec", tag = "1")]
    pub(crate) subject_key: Vec<u8>,
    #[prost(message, required, tag = "2")]
    pub(crate) claim: Claim,
}

#[derive(Message)]
pub(crate) struct SourceRecord {
    #[prost(uint32, tag = "1")]
    pub(crate) kind: u32,
    #[prost(string, tag = "2")]
    pub(crate) name: String,
    #[prost(uint64, tag = "3")]
    pub(crate) epoch: u64,
    /// None of the source's facts comes at or before this sequence number.
    #[prost(uint64, tag = "4")]
    pub(crate) after_sequence: u64,
}

#[derive(Message)]
pub(crate) struct JobRecord {
    /// The game, the goal and the position's key.
    #[prost(bytes = "vec", tag = "1")]
    pub(crate) question: Vec<u8>,
    #[prost(sint32, tag = "2")]
    pub(crate) priority: i32,
    #[prost(uint32, tag = "3")]
    pub(crate) state: u32,
    #[prost(uint32, optional, tag = "4")]
    pub(crate) nimber: Option<u32>,
    #[prost(bytes = "vec", optional, tag = "5")]
    pub(crate) winning_move: Option<Vec<u8>>,
    #[prost(string, tag = "6")]
    pub(crate) failure: String,
    #[prost(uint64, tag = "7")]
    pub(crate) children: u64,
    #[prost(uint64, tag = "8")]
    pub(crate) micros: u64,
    /// With `epoch`, what the store held when the job was last written: the facts that its answer
    /// can rest on.
    #[prost(uint64, tag = "9")]
    pub(crate) sequence: u64,
    #[prost(uint64, tag = "10")]
    pub(crate) epoch: u64,
}
