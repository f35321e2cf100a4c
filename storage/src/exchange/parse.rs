//! What one line says, without regard to any other.

use sprouts_games::{Fact, GameId, Land, MisereSum, Nimber, Outcome, Position, TreeName};

use super::lines::LINE_BYTES;
use super::{MISERE_HEADER, NIMBER_HEADER};

const QUOTED_CHARS: usize = 60;

/// The other files that Glop and SPOTS save, by their headers.
const OTHER_KINDS: [(&str, &str); 10] = [
    (
        "[Misere_Complex:Losing_Position+Rcts]",
        "Glop's misère positions, whose tree numbers mean nothing outside that run",
    ),
    (
        "[WinLoss:Losing_Position]",
        "lost positions, without nimbers",
    ),
    (
        "[WinLoss_Misere:Losing_Position]",
        "positions lost in misère play",
    ),
    ("[Position+Rct]", "Glop's numbers for reduced trees"),
    ("[Rct+Rcts_children]", "Glop's reduced trees"),
    ("[Position+CT]", "Glop's numbers for game trees"),
    ("[CT+CTs_children]", "Glop's game trees"),
    ("[Position+FTI]", "Glop's measures of game trees"),
    ("[Positions+Score]", "scores of another game"),
    ("[Positions+ScoreW]", "scores of another game"),
];

pub(super) enum Said {
    /// A blank line, or a comment.
    Nothing,
    Header,
    /// The header of another kind of file, and why that is refused.
    OtherHeader(String),
    Fact(Fact),
}

pub(super) struct Fault {
    /// Counted in characters, from 1.
    pub(super) column: usize,
    pub(super) reason: String,
}

/// Joined files have byte-order marks inside, and DOS ends a file with Ctrl-Z.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\x1a')
}

fn quoted(text: &str) -> String {
    let start = text.chars().take(QUOTED_CHARS);
    start.flat_map(char::escape_debug).collect()
}

pub(super) fn parse(game: GameId, line: &str) -> Result<Said, Fault> {
    if line.len() > LINE_BYTES {
        let reason = format!("a line has at most {LINE_BYTES} bytes");
        return Err(Fault { column: 1, reason });
    }
    let content = line
        .split('#')
        .next()
        .unwrap_or(line)
        .trim_matches(is_blank);
    let mut fields = Fields {
        game,
        line,
        rest: content,
    };
    let fact = match fields.next() {
        "" => return Ok(Said::Nothing),
        first if first.starts_with('[') && content.ends_with(']') => return Ok(header(content)),
        "tree" => fields.tree()?,
        "land" => fields.land_tree()?,
        "sum" => fields.sum()?,
        position => fields.nimber(position)?,
    };
    match fields.next() {
        "" => Ok(Said::Fact(fact)),
        more => Err(fields.expected("the end of the line", more)),
    }
}

fn header(text: &str) -> Said {
    let is = |header: &str| header.eq_ignore_ascii_case(text);
    if is(NIMBER_HEADER) || is(MISERE_HEADER) {
        return Said::Header;
    }
    let holding = match OTHER_KINDS.iter().find(|(header, _)| is(header)) {
        Some((_, kind)) => kind,
        None if text.starts_with("[Sprouts_Misere:") => "misère facts in a later format",
        None => "something unknown",
    };
    Said::OtherHeader(format!(
        "it is a {} file, which holds {holding}; only {NIMBER_HEADER} and {MISERE_HEADER} files can be imported",
        quoted(text)
    ))
}

struct Fields<'a> {
    game: GameId,
    line: &'a str,
    rest: &'a str,
}

impl<'a> Fields<'a> {
    /// The next field, which is empty at the end.
    fn next(&mut self) -> &'a str {
        let rest = self.rest.trim_start_matches(is_blank);
        let field;
        (field, self.rest) = rest.split_at(rest.find(is_blank).unwrap_or(rest.len()));
        field
    }

    /// `field` is a slice of the line, so its address tells its column.
    fn fault(&self, field: &str, reason: String) -> Fault {
        let before = &self.line[..field.as_ptr().addr() - self.line.as_ptr().addr()];
        Fault {
            column: before.chars().count() + 1,
            reason,
        }
    }

    fn expected(&self, what: &str, field: &str) -> Fault {
        let found = match field {
            "" => "the end of the line".into(),
            _ => format!("`{}`", quoted(field)),
        };
        self.fault(field, format!("expected {what}, but found {found}"))
    }

    fn position(&self, field: &str) -> Result<Position, Fault> {
        self.game.rules().parse(field).map_err(|error| {
            let mut fault = self.fault(field, error.reason);
            fault.column += error.column - 1;
            fault
        })
    }

    fn land(&self, field: &str) -> Result<Land, Fault> {
        match self.position(field)?.lands() {
            [land] => Ok(land.clone()),
            lands => {
                let reason = format!("a row is about one land, and this has {}", lands.len());
                Err(self.fault(field, reason))
            }
        }
    }

    fn name(&self, field: &str) -> Result<TreeName, Fault> {
        let is_name = field.len() == 32 && field.bytes().all(|byte| byte.is_ascii_hexdigit());
        match u128::from_str_radix(field, 16) {
            Ok(name) if is_name => Ok(TreeName(name.to_be_bytes())),
            _ => Err(self.expected("a tree's name of 32 hexadecimal digits", field)),
        }
    }

    /// Both peers keep a nimber in a byte.
    fn nimber(&mut self, position: &str) -> Result<Fact, Fault> {
        let (land, field) = (self.land(position)?, self.next());
        match field.parse::<u8>() {
            Ok(nimber) => Ok(Fact::Nimber(land, Nimber(nimber.into()))),
            Err(_) => Err(self.expected("a nimber from 0 to 255", field)),
        }
    }

    fn tree(&mut self) -> Result<Fact, Fault> {
        let own = self.next();
        let (name, mut options) = (self.name(own)?, Vec::new());
        while !self.rest.is_empty() {
            let option = self.next();
            options.push(self.name(option)?);
        }
        options.sort_unstable();
        options.dedup();
        if TreeName::of(&options) != name {
            return Err(self.fault(own, "the tree's name is not the hash of its options".into()));
        }
        Ok(Fact::Tree(options))
    }

    fn land_tree(&mut self) -> Result<Fact, Fault> {
        let (land, name) = (self.next(), self.next());
        Ok(Fact::LandTree(self.land(land)?, self.name(name)?))
    }

    fn sum(&mut self) -> Result<Fact, Fault> {
        let lands = self.next();
        let (lands, mut trees, mut star) = (self.position(lands)?, Vec::new(), false);
        let outcome = loop {
            match self.next() {
                "win" => break Outcome::Win,
                "loss" => break Outcome::Loss,
                "*1" if !star => star = true,
                name if name.len() == 32 => trees.push(self.name(name)?),
                other => return Err(self.expected("a tree's name, `*1`, `win` or `loss`", other)),
            }
        };
        Ok(Fact::Misere(MisereSum::new(lands, trees, star), outcome))
    }
}
