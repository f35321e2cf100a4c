//! From a file's bytes to the text of its steps.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use sha2::{Digest, Sha256};

use crate::notation::quoted;
use crate::{Play, Refusal};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const LONGEST_LINE: usize = 1 << 20;
/// What a line takes beyond its text.
const LINE_BYTES: usize = 64;

pub(crate) struct Line {
    number: u64,
    text: String,
}

/// The line of a step, and the replies that follow it.
pub(crate) struct Paragraph {
    pub(crate) head: Line,
    pub(crate) replies: Vec<Line>,
    pub(crate) bytes: usize,
}

impl Line {
    pub(crate) fn words(&self) -> Vec<&str> {
        self.text.split_ascii_whitespace().collect()
    }

    pub(crate) fn refused(&self, reason: impl Into<String>) -> Refusal {
        Refusal::Wrong {
            line: self.number,
            reason: format!("{}: {}", quoted(&self.text), reason.into()),
        }
    }
}

/// Text whose lines end in LF, from text whose lines end in LF, CRLF or CR.
struct LineFeeds<R> {
    text: R,
    follows_cr: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(buffer)?;
            if length == 0 || !(self.follows_cr || buffer[..length].contains(&b'\r')) {
                return Ok(length);
            }
            let mut kept = 0;
            for place in 0..length {
                let byte = buffer[place];
                if !(self.follows_cr && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.follows_cr = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

pub(crate) struct Input<'a> {
    reader: Box<dyn BufRead + Send + 'a>,
    lines_read: u64,
    held: Option<Line>,
    digest: Sha256,
    /// Whether the header names version 2.
    pub(crate) allows_rules: bool,
    /// What the comments just below the header say.
    pub(crate) version: Option<String>,
    pub(crate) command: Option<String>,
}

impl<'a> Input<'a> {
    /// Takes text in UTF-8 or, with a byte-order mark, UTF-16, compressed with Zstandard or not.
    pub(crate) fn open(mut file: impl Read + Send + 'a) -> io::Result<Self> {
        let mut start = Vec::new();
        file.by_ref().take(4).read_to_end(&mut start)?;
        let is_compressed = start == ZSTD_MAGIC;
        let whole = Cursor::new(start).chain(file);
        let bytes: Box<dyn Read + Send> = match is_compressed {
            true => Box::new(zstd::Decoder::new(whole)?),
            false => Box::new(whole),
        };
        let mut decoding = DecodeReaderBytesBuilder::new();
        let text = LineFeeds {
            text: decoding.utf8_passthru(true).strip_bom(true).build(bytes),
            follows_cr: false,
        };
        Ok(Self {
            reader: Box::new(BufReader::with_capacity(1 << 16, text)),
            lines_read: 0,
            held: None,
            digest: Sha256::new(),
            allows_rules: false,
            version: None,
            command: None,
        })
    }

    fn refused(&self, reason: impl ToString) -> Refusal {
        Refusal::Wrong {
            line: self.lines_read,
            reason: reason.to_string(),
        }
    }

    /// The next line that is neither blank nor a comment.
    fn line(&mut self) -> Result<Option<Line>, Refusal> {
        while self.held.is_none() {
            let mut text = String::new();
            self.lines_read += 1;
            let mut limited = self.reader.by_ref().take(LONGEST_LINE as u64 + 1);
            match limited.read_line(&mut text) {
                Ok(0) => return Ok(None),
                Ok(..=LONGEST_LINE) => {}
                Ok(_) => return Err(self.refused(format!("it is over {LONGEST_LINE} bytes long"))),
                Err(error) => return Err(self.refused(format!("it cannot be read: {error}"))),
            }
            let (number, text) = (self.lines_read, text.trim_ascii().to_owned());
            let notes = [
                ("# version: ", &mut self.version),
                ("# command: ", &mut self.command),
            ];
            for (start, note) in notes.into_iter().filter(|_| number <= 3) {
                *note = note.take().or(text.strip_prefix(start).map(Into::into));
            }
            if !text.is_empty() && !text.starts_with('#') {
                for word in text.split_ascii_whitespace() {
                    self.digest.update(word);
                    self.digest.update(" ");
                }
                self.held = Some(Line { number, text });
            }
        }
        Ok(self.held.take())
    }

    fn needed_line(&mut self) -> Result<Line, Refusal> {
        let line = self.line()?;
        line.ok_or_else(|| self.refused("the file stops before the line `end`"))
    }

    pub(crate) fn header(&mut self) -> Result<Play, Refusal> {
        let line = self.needed_line()?;
        let words = line.words();
        self.allows_rules = words.get(1) == Some(&"2");
        match words[..] {
            ["sprouts-proof", "1" | "2", "normal"] => Ok(Play::Normal),
            ["sprouts-proof", "1" | "2", "misere"] => Ok(Play::Misere),
            ["sprouts-proof", "1" | "2", ..] => {
                Err(line.refused("the play is `normal` or `misere`"))
            }
            ["sprouts-proof", ..] => Err(line.refused("this checker reads versions 1 and 2 only")),
            _ => Err(line.refused("a proof starts with `sprouts-proof`")),
        }
    }

    /// The next step, or nothing at the end of the proof. It stops short past `most_bytes`.
    pub(crate) fn paragraph(&mut self, most_bytes: usize) -> Result<Option<Paragraph>, Refusal> {
        let head = self.needed_line()?;
        if head.text == "end" {
            return match self.line()? {
                Some(line) => Err(line.refused("nothing may follow `end`")),
                None => Ok(None),
            };
        }
        let (mut replies, mut bytes) = (Vec::new(), LINE_BYTES + head.text.len());
        while bytes <= most_bytes {
            let line = self.needed_line()?;
            if !line.text.starts_with("reply") {
                self.held = Some(line);
                return Ok(Some(Paragraph {
                    head,
                    replies,
                    bytes,
                }));
            }
            bytes += LINE_BYTES + line.text.len();
            replies.push(line);
        }
        Err(Refusal::OutOfMemory)
    }

    /// The SHA-256 of the words read, each followed by a space.
    pub(crate) fn digest(self) -> String {
        format!("{:x}", self.digest.finalize())
    }
}
