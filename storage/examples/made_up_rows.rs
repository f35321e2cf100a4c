//! Prints a `.spr` file to time `store import` on: distinct lands of 20 lives or more, from random
//! games of 10 to 30 spots, in no order. The nimbers are made up, so keep it out of a real store.

use std::collections::HashSet;
use std::error::Error;
use std::io::{self, Write};

use fastrand::Rng;
use sprouts_games::{Children, Fact, GameId, Land, Nimber};
use sprouts_storage::exchange::{Dialect, Format};

const GAME: GameId = GameId::Sprouts;
const LEAST_LIVES: u32 = 20;
const TRIES_A_TURN: usize = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let rows = std::env::args().nth(1).ok_or("give the number of rows")?;
    let rows: usize = rows.parse()?;
    let mut rng = Rng::with_seed(0);
    let (mut mover, mut children) = (GAME.rules().mover(256 << 20), Children::default());
    let mut lands = HashSet::<Land>::with_capacity(rows);
    while lands.len() < rows {
        let start = GAME.rules().parse(&format!("0*{}", rng.usize(10..=30)))?;
        let mut next = start.lands().first().cloned();
        while let Some(land) = next.take()
            && mover.expand(&land, &mut children, &mut |_| false).is_ok()
        {
            for _ in 0..TRIES_A_TURN {
                let (id, glimpses) = children.get(rng.usize(..children.count()));
                for (glimpse, child) in glimpses.iter().zip(mover.play(&land, id)) {
                    if glimpse.lives >= LEAST_LIVES && lands.len() < rows {
                        next = Some(child.clone());
                        lands.insert(child);
                    }
                }
            }
        }
    }

    let (format, mut out) = (Format::Nimbers(Dialect::Spots), io::stdout().lock());
    out.write_all(format.header().as_bytes())?;
    let mut facts = lands
        .into_iter()
        .map(|land| Fact::Nimber(land, Nimber(rng.u16(..4))));
    while let page @ [_, ..] = &Vec::from_iter(facts.by_ref().take(10_000))[..] {
        out.write_all(format.lines(GAME, page).concat().as_bytes())?;
    }
    Ok(())
}
