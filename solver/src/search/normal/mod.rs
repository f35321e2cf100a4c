//! Normal play: proof search over couples.

mod couple;
mod expansion;
mod favourites;
mod precedent;
mod probes;
#[cfg(feature = "train")]
mod rivals;
mod split;
mod sum;

use hashbrown::HashSet;
use sprouts_games::{Fingerprint, GameId, MoveHistory, Nimber, Play};

use self::couple::OpenChild;
pub(crate) use self::expansion::Expansion;
use self::precedent::Precedent;
use crate::guide::{Guess, first_history};

/// A land whose nimber is not known yet.
#[derive(Clone, Copy, Debug)]
struct Component {
    fingerprint: Fingerprint,
    guess: Guess,
    precedent: Precedent,
    /// Its place among the lands of its position.
    place: u16,
    /// It has no nimber below this.
    least: Nimber,
}

/// What a thread keeps for normal play.
pub(crate) struct Scratch {
    pub(crate) history: MoveHistory,
    /// The open children of every couple on the path, one run after another.
    path: Vec<OpenChild>,
    seen: HashSet<Fingerprint>,
}

impl Scratch {
    pub(crate) fn new(game: GameId) -> Self {
        Self {
            history: first_history(game, Play::Normal),
            path: Vec::new(),
            seen: HashSet::new(),
        }
    }
}
