//! Sprouts.
//!
//! A land is a few regions joined by shared spots. The same regions turn up in land after land,
//! so each is worked out once, as a *shape*: its boundaries without its untouched spots, with a
//! numbered *port* for each spot that it shares. A move is then a look-up and some rewiring.

mod analogues;
mod board;
mod canon;
pub mod diagram;
mod features;
mod fragments;
mod generator;
mod key;
mod mixed;
mod move_text;
mod notation;
mod outline;
mod ranking;
mod region;
mod shape_moves;
mod shapes;
mod slots;
mod symmetry;
mod target;

use std::cell::RefCell;

use self::generator::Generator;
pub(crate) use self::mixed::Mixed;
use self::region::Region;
use crate::{Game, KeyError, MoveGenerator, Nimber, ParseError, Play, Position, Target};

/// The largest start.
const MAX_SPOTS: usize = 500;
/// The largest position. It keeps every count of letters, ports and regions within 16 bits.
const MAX_LIVES: usize = 3 * MAX_SPOTS;

pub(crate) struct Sprouts;

/// Reduces, splits and keys regions whose letters are known to pair up.
fn position_of(regions: &[Region]) -> Position {
    thread_local! {
        static GENERATOR: RefCell<Generator> = RefCell::new(Generator::new(1 << 20, None));
    }
    GENERATOR.with_borrow_mut(|generator| generator.position_of(regions))
}

impl Game for Sprouts {
    fn targets(&self, text: &str) -> Result<Vec<Target>, ParseError> {
        target::read(text, position_of)
    }

    fn parse(&self, text: &str) -> Result<Position, ParseError> {
        Ok(position_of(&notation::read(text)?))
    }

    fn text(&self, position: &Position) -> String {
        let lands = position.lands().iter();
        let lands = lands.map(|land| key::read(land.key()).expect("a land holds a checked key"));
        notation::write(&lands.collect::<Vec<_>>())
    }

    fn check_key(&self, key: &[u8]) -> Result<(), KeyError> {
        key::check(key, position_of)
    }

    fn like_heap(&self, Nimber(heap): Nimber) -> Option<Position> {
        let powers_of_two = [(1, "1"), (2, "1a1a"), (4, "1A2B|AB")];
        let lands = powers_of_two.iter().filter(|(bit, _)| heap & bit != 0);
        let text = lands.map(|(_, land)| *land).collect::<Vec<_>>().join("+");
        self.parse(&format!("{text}!")).ok().filter(|_| heap < 8)
    }

    fn move_generator(&self, memory: usize) -> Box<dyn MoveGenerator> {
        Box::new(Generator::new(memory, None))
    }

    fn nimber_generator(&self, memory: usize) -> Box<dyn MoveGenerator> {
        Box::new(Generator::new(memory, Some(Play::Normal)))
    }

    fn misere_generator(&self, memory: usize) -> Box<dyn MoveGenerator> {
        Box::new(Generator::new(memory, Some(Play::Misere)))
    }
}

/// Stirs two words into one. For colours and features, where a collision costs only time.
#[inline]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
}
