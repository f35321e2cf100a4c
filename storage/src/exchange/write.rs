//! Facts to lines, and lines to a packed file.

use std::ffi::OsStr;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use flate2::write::GzEncoder;
use rayon::prelude::*;
use sprouts_games::{Fact, GameId, Land, TreeName};

use super::{MISERE_HEADER, NIMBER_HEADER};
use crate::Topic;

/// How upper-case letters are numbered once they run out. Each peer misreads the other's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `Z(26)`.
    Glop,
    /// `n(26)`.
    Spots,
}

/// What to export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A `[Positions+Nimber]` file.
    Nimbers(Dialect),
    /// Trees, lands' trees and misère outcomes.
    Misere,
}

impl Format {
    /// The facts that it holds.
    pub fn topic(self) -> Topic {
        match self {
            Self::Nimbers(_) => Topic::Nimbers,
            Self::Misere => Topic::Misere,
        }
    }

    /// The first line, with its end.
    pub fn header(self) -> String {
        match self {
            Self::Nimbers(_) => format!("{NIMBER_HEADER}\n"),
            Self::Misere => format!("{MISERE_HEADER}\n"),
        }
    }

    /// The lines for those of `facts` that the format holds, made on all cores.
    pub fn lines(self, game: GameId, facts: &[Fact]) -> Vec<String> {
        let line = |fact| self.line(game, fact);
        facts.par_iter().filter_map(line).collect()
    }

    /// The fact's line with its end, if the format holds its kind.
    fn line(self, game: GameId, fact: &Fact) -> Option<String> {
        // In these files a bare number is a position, and the peers look rows up by their text.
        let text = |land: &Land| {
            let mut text = game.rules().text(&land.clone().into());
            text.truncate(text.trim_end_matches('!').len());
            text
        };
        let names = |names: &[TreeName]| {
            names
                .iter()
                .map(|name| format!(" {name}"))
                .collect::<String>()
        };
        Some(match (self, fact) {
            (Self::Nimbers(dialect), Fact::Nimber(land, nimber)) => {
                let mut line = text(land);
                if dialect == Dialect::Spots && line.contains('Z') {
                    line = line.replace('Z', "n");
                }
                writeln!(line, " {}", nimber.0).ok()?;
                line
            }
            (Self::Misere, Fact::Tree(options)) => {
                format!("tree {}{}\n", TreeName::of(options), names(options))
            }
            (Self::Misere, Fact::LandTree(land, name)) => format!("land {} {name}\n", text(land)),
            (Self::Misere, Fact::Misere(sum, outcome)) => {
                let (lands, trees) = (game.rules().text(sum.lands()), names(sum.trees()));
                let star = if sum.star() { " *1" } else { "" };
                format!("sum {lands}{trees}{star} {outcome}\n")
            }
            _ => return None,
        })
    }
}

/// Writes a file plain or compressed.
pub enum Packer<W: Write> {
    /// As it is.
    Plain(W),
    /// With gzip.
    Gzip(Box<GzEncoder<W>>),
    /// With zstd.
    Zstd(zstd::Encoder<'static, W>),
}

impl<W: Write> Packer<W> {
    /// Compresses if the file's name ends in `.gz` or `.zst`.
    pub fn for_name(name: &Path, file: W) -> io::Result<Self> {
        Ok(match name.extension().and_then(OsStr::to_str) {
            Some("gz") => Self::Gzip(GzEncoder::new(file, flate2::Compression::default()).into()),
            Some("zst") => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
            _ => Self::Plain(file),
        })
    }

    /// Writes more of the text.
    pub fn write(&mut self, text: &str) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.write_all(text.as_bytes()),
            Self::Gzip(encoder) => encoder.write_all(text.as_bytes()),
            Self::Zstd(encoder) => encoder.write_all(text.as_bytes()),
        }
    }

    /// Writes whatever is held back.
    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Plain(file) => file,
            Self::Gzip(encoder) => encoder.finish()?,
            Self::Zstd(encoder) => encoder.finish()?,
        }
        .flush()
    }
}
