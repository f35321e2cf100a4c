//! Sorts an import's rows on disk, and gives them back in pages.

use std::borrow::Cow;
use std::convert::Infallible;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use grenad::{ChunkCreator, MergeFunction, SortAlgorithm, Sorter};
use sprouts_games::{Fact, GameId};

use super::Row;
use crate::StoreError;
use crate::layout::{read_number, subject_key};
use crate::withdraw::PAGE;

/// Larger runs sort no faster.
const MOST_MEMORY: usize = 64 << 20;
/// Each is an open file. Past this many they are merged into one.
const MOST_RUNS: usize = 400;
const PAGE_BYTES: usize = 1 << 20;

// A sort key is the file, then one of these. A row's arrival number makes it unique.
/// Then the arrival number and the subject, so that a tree stays after its options.
const TREE: u8 = 0;
/// Then the subject and the arrival number.
const OTHER: u8 = 1;

/// A row as the store spells it.
#[derive(Clone, Default)]
pub(super) struct Staged {
    pub(super) line: u64,
    pub(super) key: Vec<u8>,
    pub(super) value: Vec<u8>,
}

/// Some rows of one file.
#[derive(Default)]
pub(super) struct Page {
    pub(super) file: usize,
    /// The first row about each subject. Only trees can repeat.
    pub(super) firsts: Vec<Staged>,
    /// The later rows that say something else, each with the first.
    pub(super) contrary: Vec<(Staged, Staged)>,
    /// With those that say the same.
    pub(super) rows: usize,
    bytes: usize,
}

/// Runs have no name, so they go with the process. `TMPDIR` could be memory, or too small.
struct RunsIn(PathBuf);

impl ChunkCreator for RunsIn {
    type Chunk = File;
    type Error = io::Error;

    fn create(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.0)
    }
}

struct UniqueKeys;

impl MergeFunction for UniqueKeys {
    type Error = Infallible;

    fn merge<'a>(&self, _: &[u8], values: &[Cow<'a, [u8]>]) -> Result<Cow<'a, [u8]>, Infallible> {
        Ok(values[0].clone())
    }
}

pub(super) struct Staging {
    game: GameId,
    sorter: Sorter<UniqueKeys, RunsIn>,
    arrived: u64,
}

impl Staging {
    pub(super) fn new(game: GameId, folder: &Path, memory: usize) -> Self {
        let mut sorter = Sorter::builder(UniqueKeys).chunk_creator(RunsIn(folder.into()));
        sorter
            .dump_threshold(memory.min(MOST_MEMORY))
            .allow_realloc(false)
            .max_nb_chunks(MOST_RUNS)
            .block_size(32 << 10)
            .sort_in_parallel(true)
            .sort_algorithm(SortAlgorithm::Unstable);
        Self {
            game,
            sorter: sorter.build(),
            arrived: 0,
        }
    }

    pub(super) fn add(&mut self, file: u16, Row { line, fact }: &Row) -> Result<(), StoreError> {
        self.arrived += 1;
        let (file, arrival) = (file.to_be_bytes(), self.arrived.to_be_bytes());
        let subject = subject_key(self.game, &fact.subject());
        let key = match fact {
            Fact::NotNimber(..) => {
                return Err(StoreError::Refused("a row cannot rule a nimber out"));
            }
            Fact::Tree(_) => [&file[..], &[TREE], &arrival, &subject].concat(),
            _ => [&file[..], &[OTHER], &subject, &arrival].concat(),
        };
        let value = [&line.to_be_bytes()[..], &fact.to_value()].concat();
        Ok(self.sorter.insert(key, value)?)
    }

    /// Gives every row to `take`, file by file, for as long as it wants more.
    pub(super) fn drain(self, mut take: impl FnMut(Page) -> bool) -> Result<(), StoreError> {
        let mut sorted = self.sorter.into_stream_merger_iter()?;
        let (mut page, mut first) = (Page::default(), Staged::default());
        while let Some((key, value)) = sorted.next()? {
            let (file, row) = read(key, value)?;
            if file != page.file {
                first = Staged::default();
            }
            if file != page.file || page.rows >= PAGE || page.bytes >= PAGE_BYTES {
                if !take(std::mem::take(&mut page)) {
                    return Ok(());
                }
                page.file = file;
            }
            page.rows += 1;
            page.bytes += key.len() + value.len();
            if row.key != first.key {
                first.line = row.line;
                first.key.clone_from(&row.key);
                first.value.clone_from(&row.value);
                page.firsts.push(row);
            } else if row.value != first.value {
                page.contrary.push((row, first.clone()));
            }
        }
        take(page);
        Ok(())
    }
}

fn read(key: &[u8], value: &[u8]) -> Result<(usize, Staged), StoreError> {
    let (file, subject) = match key {
        [high, low, TREE, _, _, _, _, _, _, _, _, subject @ ..]
        | [high, low, OTHER, subject @ .., _, _, _, _, _, _, _, _] => {
            (u16::from_be_bytes([*high, *low]), subject)
        }
        _ => return Err(StoreError::damaged("a sorted row is unreadable")),
    };
    let (line, value) = value.split_at(value.len().min(8));
    let row = Staged {
        line: read_number(line)?,
        key: subject.to_vec(),
        value: value.to_vec(),
    };
    Ok((file.into(), row))
}
