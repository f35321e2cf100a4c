//! The histories of moves that a thread starts with. `examples/first_histories.rs` makes them.
//!
//! Threads that start alike choose alike, and so need the same lands.

use sprouts_games::{GameId, MoveHistory, Play};

pub(crate) fn first_history(game: GameId, play: Play) -> MoveHistory {
    match (game, play) {
        (GameId::Sprouts, Play::Normal) => {
            MoveHistory::from_bytes(include_bytes!("normal.history"))
        }
        (GameId::Sprouts, Play::Misere) => {
            MoveHistory::from_bytes(include_bytes!("misere.history"))
        }
        _ => MoveHistory::default(),
    }
}
