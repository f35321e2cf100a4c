//! The rules of the games, and the types for values and facts.
//!
//! ```
//! use sprouts_games::GameId;
//!
//! let rules = GameId::Sprouts.rules();
//! let start = rules.parse("0*2")?;
//! let children = rules.move_generator(1 << 20).positions_after(&start)?;
//! let mut texts: Vec<String> = children.iter().map(|child| rules.text(child)).collect();
//! texts.sort();
//! assert_eq!(texts, ["0.AB|AB", "1a1a"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board_game;
mod brussels;
mod codec;
mod cube;
mod deprecated;
mod draws;
mod fact;
mod game;
mod game_id;
mod mnk;
mod move_generator;
mod move_history;
mod nim;
mod node;
mod plan;
mod position;
mod proof_numbers;
mod psyche_paths;
mod question;
mod read_key;
mod simple;
mod sprouts;
mod surface;
mod tiles;
mod tree;
mod typed;
mod value;
mod wild;

pub use board_game::{BoardGame, SimpleBoard, Terms};
pub use codec::KeyError;
pub use deprecated::*;
pub use draws::{Aim, Draws, Ending};
pub use fact::{CostedFact, Fact, Subject};
pub use game::{Game, ParseError, Target};
pub use game_id::{GameId, RegisterError, UnknownGame};
pub use move_generator::{
    Analogue, Children, Fingerprint, LandSummary, Link, MoveGenerator, MoveId, Part, TooManyMoves,
};
pub use move_history::MoveHistory;
pub use node::{Branch, Node, Split};
pub use plan::{Plan, Step};
pub use position::{Land, Position};
pub use proof_numbers::ProofNumbers;
pub use question::{Answer, Goal, Query, Question};
pub use simple::SimpleLand;
pub use sprouts::diagram;
pub use tiles::{Tile, TileError, TileSet};
pub use tree::{MisereSum, TreeName};
pub use value::{Nimber, Outcome, Play};

/// The layout of keys and the canonical form behind them. A store and a worker both carry it.
pub const KEY_VERSION: u32 = 1;
