//! The work of a large proof, as records that are only ever appended to a file.
//!
//! Each record's checksum covers all before it, and the first covers the claims. So what is read
//! back is a prefix of one walk of the same claims, whatever a crash or an earlier walk has left.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Where a proof that outgrows memory keeps its work. The same file lets it resume after a stop.
pub trait Spill: Read + Write + Seek + Send {}

impl<T: Read + Write + Seek + Send> Spill for T {}

/// The checksum, the kind, the size of the sums, and the length of the contents.
const HEADER_BYTES: usize = 8 + 1 + 4 + 4;
/// Far more than any batch writes. It keeps a damaged length from asking for gigabytes.
const MOST_BYTES: u32 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Lands that have been replaced by trees.
    SmallLands,
    /// Lost sums that the proof needs. One may be there several times.
    Needed,
    /// The text of their steps.
    Text,
    /// Those whose steps, and all that these need, are in earlier records.
    Done,
    /// The text of rules for fragments. One may be there several times.
    Rules,
}

impl Kind {
    pub(super) fn of(byte: u8) -> Option<Self> {
        let all = [
            Self::SmallLands,
            Self::Needed,
            Self::Text,
            Self::Done,
            Self::Rules,
        ];
        all.get(usize::from(byte)).copied()
    }
}

/// What a record is, and where its contents are.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) kind: Option<Kind>,
    /// That of its sums.
    pub(super) size: u32,
    offset: u64,
    pub(super) length: usize,
}

pub(super) struct Log<'a> {
    file: &'a mut dyn Spill,
    pub(super) records: Vec<Record>,
    end: u64,
    checksum: u64,
}

impl<'a> Log<'a> {
    /// Finds the records of the walk that `claims` names.
    pub(super) fn open(file: &'a mut dyn Spill, claims: &str) -> io::Result<Self> {
        file.rewind()?;
        let mut log = Self {
            file,
            records: Vec::new(),
            end: 0,
            checksum: xxh3_64_with_seed(claims.as_bytes(), 0),
        };
        let mut header = [0; HEADER_BYTES];
        loop {
            match log.file.read_exact(&mut header) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(log),
                other => other?,
            }
            let length = u32::from_le_bytes(bytemuck::pod_read_unaligned(&header[13..]));
            let mut record = header[8..].to_vec();
            (&mut *log.file)
                .take(length.min(MOST_BYTES).into())
                .read_to_end(&mut record)?;
            if xxh3_64_with_seed(&record, log.checksum).to_le_bytes() != header[..8] {
                return Ok(log);
            }
            log.note(&record);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.end == 0
    }

    pub(super) fn append(&mut self, kind: Kind, size: u32, contents: &[u8]) -> io::Result<()> {
        let length = u32::try_from(contents.len()).map_err(io::Error::other)?;
        let record = [
            &[kind as u8][..],
            &size.to_le_bytes(),
            &length.to_le_bytes(),
            contents,
        ]
        .concat();
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file
            .write_all(&xxh3_64_with_seed(&record, self.checksum).to_le_bytes())?;
        self.file.write_all(&record)?;
        self.note(&record);
        Ok(())
    }

    /// `record` has no checksum.
    fn note(&mut self, record: &[u8]) {
        self.records.push(Record {
            kind: Kind::of(record[0]),
            size: u32::from_le_bytes(bytemuck::pod_read_unaligned(&record[1..5])),
            offset: self.end + HEADER_BYTES as u64,
            length: record.len() + 8 - HEADER_BYTES,
        });
        self.end += record.len() as u64 + 8;
        self.checksum = xxh3_64_with_seed(record, self.checksum);
    }

    /// The sizes that have such records.
    pub(super) fn sizes(&self, kind: Kind) -> BTreeSet<u32> {
        let records = self.records.iter().filter(|it| it.kind == Some(kind));
        records.map(|it| it.size).collect()
    }

    pub(super) fn records_of(&self, kind: Kind, size: u32) -> Vec<Record> {
        let records = self.records.iter().copied();
        (records.filter(|it| (it.kind, it.size) == (Some(kind), size))).collect()
    }

    pub(super) fn read(&mut self, record: Record) -> io::Result<Vec<u8>> {
        let mut contents = vec![0; record.length];
        self.file.seek(SeekFrom::Start(record.offset))?;
        self.file.read_exact(&mut contents).map(|()| contents)
    }
}

/// Adds an item to the contents of a record.
pub(super) fn push_item(contents: &mut Vec<u8>, item: &[u8]) {
    contents.extend((item.len() as u32).to_le_bytes());
    contents.extend(item);
}

pub(super) fn items(mut contents: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = contents.split_first_chunk()?;
        let item;
        (item, contents) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        Some(item)
    })
}

/// Adds a record to a message between a walk and one who makes its steps.
pub(super) fn push_record(message: &mut Vec<u8>, kind: Kind, size: u32, contents: &[u8]) {
    let record = [&[kind as u8][..], &size.to_le_bytes(), contents];
    push_item(message, &record.concat());
}

/// The kind, the size and the contents of each record in such a message.
pub(super) fn records(message: &[u8]) -> impl Iterator<Item = (Kind, u32, &[u8])> {
    items(message).map_while(|record| {
        let (&kind, rest) = record.split_first()?;
        let (size, contents) = rest.split_first_chunk()?;
        Some((Kind::of(kind)?, u32::from_le_bytes(*size), contents))
    })
}

pub(super) fn damaged(why: impl Display) -> io::Error {
    io::Error::other(format!("the unfinished proof is damaged: {why}"))
}
