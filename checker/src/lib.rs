//! Checks a proof of who wins a game of Sprouts. It shares no code with the solver, and never
//! searches. `docs/proof-format.md` gives the format and the rules.
//!
//! To read it, start with `land`, `moves` and `isomorphism`, which hold the game. `book` and `step`
//! hold the argument. Only proofs of version 2 need `fragment`, `behaviour` and `rules`. The rest
//! reads text and shares out the work.
//!
//! ```
//! use sprouts_checker::{Settings, verify};
//!
//! let proof = "sprouts-proof 1 normal
//!     lost 1+*1
//!     reply 1 1 1-1[]
//!     answer 1+1 loss nimber 0
//!     end";
//! let verdict = verify(proof.as_bytes(), &Settings::default(), |_| ())?;
//! assert!(!verdict.answers[0].is_win);
//!
//! let forged = proof.replace("1+1 loss", "1 loss");
//! assert!(verify(forged.as_bytes(), &Settings::default(), |_| ()).is_err());
//! # Ok::<(), sprouts_checker::Refusal>(())
//! ```

mod behaviour;
mod book;
mod catalogue;
mod fragment;
mod input;
mod isomorphism;
mod land;
mod moves;
mod notation;
mod rules;
mod shard;
mod spelling;
mod step;
mod sum;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::{self, Read};

use rayon::prelude::*;
use thiserror::Error;

use crate::book::Book;
use crate::input::{Input, Paragraph};
pub use crate::shard::Shard;
use crate::step::Step;

/// The steps that are read before any is checked take about this many bytes for each thread.
const BATCH_BYTES: usize = 1 << 20;
/// A step that is being checked takes about this many times its text.
const WORKING_FACTOR: usize = 10;

/// A result, or the reason why a line is wrong.
type Checked<T> = Result<T, String>;

/// What the last move does to the player who makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Play {
    /// The last move wins.
    Normal,
    /// The last move loses.
    Misere,
}

impl fmt::Display for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Normal => "normal",
            Self::Misere => "misere",
        })
    }
}

/// How to check. Build it as `Settings { memory, ..Settings::default() }`.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Threads that check steps.
    pub threads: usize,
    /// Bytes for the claims of all steps, and for the text of those being checked.
    pub memory: usize,
    /// The two numbers of which [`verify`] makes a [`Shard`]. It refuses any that name none.
    #[deprecated(note = "give a `Shard` to `verify_shard`")]
    pub shard: (u64, u64),
}

impl Default for Settings {
    #[expect(deprecated)]
    fn default() -> Self {
        Self {
            threads: 1,
            memory: 1 << 30,
            shard: (1, 1),
        }
    }
}

/// What a proof shows about one position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The position, in the checker's own spelling. One that is all digits ends in `!`.
    pub position: String,
    /// Whether the player to move wins.
    pub is_win: bool,
    /// The nimber, if the proof claims it.
    pub nimber: Option<usize>,
    /// For a win with a move left: a position one move later that is lost, spelled likewise.
    pub winning_move: Option<String>,
}

/// A proof in which every checked step holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The kind of play of all its answers.
    pub play: Play,
    /// They are proved if every step is checked, here or in another shard.
    pub answers: Vec<Answer>,
    /// The steps in the proof.
    pub steps: u64,
    /// The steps that were checked.
    pub checked: u64,
    /// The steps that claim a loss.
    pub lost_positions: u64,
    /// The SHA-256 of its words, so that shards can be seen to be of one proof.
    pub sha256: String,
    /// The program that the proof says wrote it. Nothing checks this, so treat it as untrusted text.
    pub version: Option<String>,
    /// The same for the command.
    pub command: Option<String>,
}

impl Verdict {
    /// What [`Verdict::sha256`] is the digest of.
    pub const DIGEST_OF: &str =
        "the proof's words, each followed by a space, without comments or compression";
}

/// Why a proof was not accepted.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The first line that fails, or that cannot be read.
    #[error("line {line}: {reason}")]
    Wrong {
        /// Counted from 1 in the uncompressed text.
        line: u64,
        /// Any of the proof's text in it is escaped.
        reason: String,
    },
    /// Every step holds, but none is an answer.
    #[error("the proof has no answer")]
    NoAnswer,
    /// This says nothing about the proof.
    #[error("the proof does not fit in the memory given")]
    OutOfMemory,
    /// The file could not be read at all, a thread not started, or the settings name no [`Shard`].
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Checks the proof in `file`. Now and then `progress` is told how many steps have passed.
pub fn verify(
    file: impl Read + Send,
    settings: &Settings,
    progress: impl FnMut(u64),
) -> Result<Verdict, Refusal> {
    #[expect(deprecated)]
    let (number, count) = settings.shard;
    let shard = Shard::new(number, count).ok_or_else(|| {
        let reason = format!("there is no shard {number} of {count}; shards are counted from 1");
        io::Error::new(io::ErrorKind::InvalidInput, reason)
    })?;
    verify_shard(file, shard, settings, progress)
}

/// Like [`verify`], but checks only the steps of `shard`, and takes the others on trust.
pub fn verify_shard(
    file: impl Read + Send,
    shard: Shard,
    settings: &Settings,
    mut progress: impl FnMut(u64),
) -> Result<Verdict, Refusal> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.threads);
    let pool = pool.build().map_err(io::Error::other)?;
    let mut input = Input::open(file)?;
    let mut book = Book::new(input.header()?);
    let mut verdict = Verdict {
        play: book.play,
        answers: Vec::new(),
        steps: 0,
        checked: 0,
        lost_positions: 0,
        sha256: String::new(),
        version: None,
        command: None,
    };
    loop {
        // Each step rests on earlier claims alone, so once those are in the book, steps can be
        // checked in any order. If all hold, all claims are true, by induction.
        let mut batch = Vec::new();
        let has_more = read_batch(
            &mut input,
            &mut book,
            shard,
            settings,
            &mut verdict,
            &mut batch,
        );
        let check = |(number, step, text): &(u64, Step, Paragraph)| {
            step.check(text, &mut book.before(*number)).err()
        };
        if let Some(refusal) = pool.install(|| batch.par_iter().find_map_first(check)) {
            return Err(refusal);
        }
        verdict.checked += batch.len() as u64;
        progress(verdict.steps);
        if !has_more? {
            (verdict.version, verdict.command) = (input.version.take(), input.command.take());
            verdict.sha256 = input.digest();
            return match verdict.answers.is_empty() {
                true => Err(Refusal::NoAnswer),
                false => Ok(verdict),
            };
        }
    }
}

/// Enters the claims of some more steps, and keeps those of this shard in `batch`. Returns false
/// at the end of the proof.
fn read_batch(
    input: &mut Input<'_>,
    book: &mut Book,
    shard: Shard,
    settings: &Settings,
    verdict: &mut Verdict,
    batch: &mut Vec<(u64, Step, Paragraph)>,
) -> Result<bool, Refusal> {
    let room = |book: &Book| settings.memory.saturating_sub(book.bytes) / WORKING_FACTOR;
    let most = (room(book) / 2).min(BATCH_BYTES * settings.threads);
    let mut bytes = 0;
    while bytes <= most {
        let Some(text) = input.paragraph(room(book).saturating_sub(bytes))? else {
            return Ok(false);
        };
        verdict.steps += 1;
        let refused = |reason| text.head.refused(reason);
        let step = Step::read(&text.head, book.play, input.allows_rules).map_err(refused)?;
        let mut view = book.before(verdict.steps);
        let claim = step.claim(&mut view).map_err(refused)?;
        (book.enter(verdict.steps, claim, view.new_lands)).map_err(refused)?;
        verdict.lost_positions += u64::from(matches!(step, Step::Lost(_)));
        if let Some(answer) = step.answer().map_err(refused)? {
            let spellings = answer.winning_move.iter().chain([&answer.position]);
            book.bytes += text.bytes + spellings.map(String::len).sum::<usize>();
            verdict.answers.push(answer);
        }
        if shard.holds(verdict.steps) {
            bytes += text.bytes;
            batch.push((verdict.steps, step, text));
        }
    }
    Ok(true)
}
