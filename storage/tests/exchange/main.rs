//! The files that facts travel in.

mod noise;
mod packing;
mod text;

use std::io::Read;

use sprouts_games::{Fact, GameId, Land, MisereSum, Nimber, Outcome, TreeName};
use sprouts_storage::exchange::{self, Batch, Dialect, Format, Input, ReadError, Rows};

const GAME: GameId = GameId::Sprouts;
const NIMBERS: &str = "[Positions+Nimber]\n0*2 0\n12 0\n0.22 1\n0*2.AB|0.AB 12\n";

fn land(text: &str) -> Land {
    GAME.rules().parse(text).unwrap().lands()[0].clone()
}

/// What [`NIMBERS`] says.
fn nimbers() -> Vec<Fact> {
    let rows = [("0*2", 0), ("12", 0), ("0.1", 1), ("0.AB|0*2.AB", 12)];
    rows.map(|(text, nimber)| Fact::Nimber(land(text), Nimber(nimber)))
        .into()
}

fn misere_facts() -> Vec<Fact> {
    let zero = TreeName::of(&[]);
    let one = TreeName::of(&[zero]);
    let mut both = vec![zero, one];
    both.sort_unstable();
    let two = TreeName::of(&both);
    let sum = |text, trees, star| MisereSum::new(GAME.rules().parse(text).unwrap(), trees, star);
    vec![
        Fact::Tree(Vec::new()),
        Fact::Tree(vec![zero]),
        Fact::Tree(both),
        Fact::LandTree(land("1"), one),
        Fact::Misere(sum("0*4+0*4", Vec::new(), false), Outcome::Loss),
        Fact::Misere(sum("!", vec![two, two], true), Outcome::Win),
    ]
}

fn written(format: Format, facts: &[Fact]) -> String {
    format.header() + &format.lines(GAME, facts).concat()
}

fn glop(facts: &[Fact]) -> String {
    written(Format::Nimbers(Dialect::Glop), facts)
}

/// Each text's name, and all its batches as one.
fn read_input(input: Input<'_>) -> Result<Vec<(String, Batch)>, ReadError> {
    let mut texts = Vec::new();
    exchange::unpack(input, "file", &mut |name, text| {
        let mut all = Batch::default();
        for batch in Rows::new(GAME, text)? {
            let batch = batch?;
            all.rows.extend(batch.rows);
            all.bad.extend(batch.bad);
        }
        texts.push((name.into(), all));
        Ok::<_, ReadError>(())
    })??;
    Ok(texts)
}

fn read(bytes: impl Read) -> Result<Batch, ReadError> {
    Ok(read_input(Input::Stream(Box::new(bytes)))?.remove(0).1)
}

fn facts_of(batch: &Batch) -> Vec<Fact> {
    batch.rows.iter().map(|row| row.fact.clone()).collect()
}

/// The facts of a file with no bad line.
#[track_caller]
fn facts(bytes: impl Read) -> Vec<Fact> {
    let batch = read(bytes).unwrap();
    assert_eq!(batch.bad, []);
    facts_of(&batch)
}

#[track_caller]
fn refusal(bytes: &[u8]) -> String {
    read(bytes).unwrap_err().to_string()
}
