//! The bytes on disk, as `docs/store.md` describes them.
//!
//! Values are Protocol Buffers, so a field can be added without a new format. Never reuse a tag.

use prost::Message;
use sprouts_games::{Fact, GameId, Subject};

use crate::StoreError;

/// The column family of [`Claims`] by [`subject_key`].
pub(crate) const FACTS: &str = "facts";
/// The column family of [`LogEntry`] by big-endian sequence number.
pub(crate) const LOG: &str = "log";
pub(crate) const FAMILIES: [&str; 3] = [rocksdb::DEFAULT_COLUMN_FAMILY_NAME, FACTS, LOG];

/// The first byte of a key in the default column family.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Table {
    Checkpoint = b'c',
    Estimates = b'e',
    Header = b'h',
    Jobs = b'j',
    OpenJobs = b'o',
    Questions = b'q',
    Sources = b's',
    Strikes = b'x',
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

pub(crate) fn read_fact(subject_key: &[u8], value: &[u8]) -> Result<(GameId, Fact), StoreError> {
    let (game, key) = split_game(subject_key)?;
    Ok((
        game,
        Fact::from_value(Subject::from_key(game, key)?, value)?,
    ))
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
    /// Hidden facts of all kinds. The five counts above leave them out.
    #[prost(uint64, tag = "12")]
    pub(crate) hidden: u64,
    /// Numbers up to `last_source` whose import is pending, or has failed.
    #[prost(uint64, tag = "13")]
    pub(crate) unused_sources: u64,
    #[prost(message, optional, tag = "14")]
    pub(crate) mask: Option<Mask>,
    /// Whether each source counts its facts, which format 1 did not.
    #[prost(bool, tag = "15")]
    pub(crate) sources_count: bool,
}

impl Header {
    /// Whether readers may see the claim. The header must be read before the claim.
    pub(crate) fn shows(&self, claim: &Claim) -> bool {
        let is_masked = |mask: Mask| mask.removes(claim) || mask.hides(claim);
        !claim.hidden && claim.sequence <= self.last_sequence && !self.mask.is_some_and(is_masked)
    }

    /// Whether the claim is hidden, or will be once the sweep has come to it.
    pub(crate) fn hides(&self, claim: &Claim) -> bool {
        let mask = self.mask.unwrap_or_default();
        (claim.hidden || mask.hides(claim)) && !mask.removes(claim)
    }

    /// Whether the claim is of an import that is not complete.
    pub(crate) fn is_pending(&self, claim: &Claim) -> bool {
        self.mask
            .is_some_and(|mask| mask.is_import && mask.removes(claim))
    }

    pub(crate) fn count_of(&mut self, kind: Kind) -> &mut u64 {
        match kind {
            Kind::Nimber => &mut self.nimbers,
            Kind::NotNimber => &mut self.not_nimbers,
            Kind::LandTree => &mut self.land_trees,
            Kind::Tree => &mut self.trees,
            Kind::Misere => &mut self.misere_outcomes,
        }
    }
}

/// Puts any number of claims out of sight in one write, until a sweep has dealt with each.
#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct Mask {
    /// The sources whose claims go.
    #[prost(uint64, tag = "1")]
    pub(crate) first_source: u64,
    #[prost(uint64, tag = "2")]
    pub(crate) last_source: u64,
    /// The stretch of the log that is still to sweep.
    #[prost(uint64, tag = "3")]
    pub(crate) after: u64,
    #[prost(uint64, tag = "4")]
    pub(crate) through: u64,
    /// Whether other sources' claims in that stretch are hidden.
    #[prost(bool, tag = "5")]
    pub(crate) hides_others: bool,
    /// The claims that go are pending, so nothing counts them yet.
    #[prost(bool, tag = "6")]
    pub(crate) is_import: bool,
}

impl Mask {
    pub(crate) fn removes(&self, claim: &Claim) -> bool {
        (self.first_source..=self.last_source).contains(&claim.source)
    }

    pub(crate) fn hides(&self, claim: &Claim) -> bool {
        self.hides_others && self.after < claim.sequence && claim.sequence <= self.through
    }
}

/// The variant of a [`Fact`], for passes that are too long to decode each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Nimber,
    NotNimber,
    LandTree,
    Tree,
    Misere,
}

impl Kind {
    pub(crate) const ALL: [Self; 5] = [
        Self::Nimber,
        Self::NotNimber,
        Self::LandTree,
        Self::Tree,
        Self::Misere,
    ];

    /// Reads the leading bytes that `docs/notation.md` gives for facts.
    pub(crate) fn of(subject_key: &[u8], value: &[u8]) -> Result<Self, StoreError> {
        match (subject_key.get(1), value.first()) {
            (Some(0), Some(1)) => Ok(Self::Nimber),
            (Some(0), Some(0)) => Ok(Self::NotNimber),
            (Some(1), _) => Ok(Self::LandTree),
            (Some(2), _) => Ok(Self::Tree),
            (Some(3), _) => Ok(Self::Misere),
            _ => Err(StoreError::damaged("a fact is of an unknown kind")),
        }
    }
}

/// One fact, without its subject.
#[derive(Clone, PartialEq, Message)]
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
    /// It may rest on a source that was withdrawn.
    #[prost(bool, tag = "6")]
    pub(crate) hidden: bool,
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
    #[prost(uint64, tag = "5")]
    pub(crate) facts: u64,
    #[prost(uint64, tag = "6")]
    pub(crate) hidden: u64,
    #[prost(bool, tag = "7")]
    pub(crate) withdrawn: bool,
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
    /// The newest source at that time. Format 1 did not record it.
    #[prost(uint64, optional, tag = "11")]
    pub(crate) last_source: Option<u64>,
}
