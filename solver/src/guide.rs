//! First estimates of a new land. They order the search and never decide a value.

use sprouts_games::{Children, Estimate, Glimpse, Mover, Nimber};

/// A win needs one child, and a loss needs all of them.
const WIN_BRANCHING: f32 = 0.2;
const WIN_GROWTH: f32 = 0.05;

/// What is expected of a land that has not been searched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guess {
    pub(crate) win: f32,
    pub(crate) loss: f32,
}

impl Guess {
    pub(crate) fn couple(&self, _heap: Nimber) -> Estimate {
        Estimate::open(self.win, self.loss)
    }
}

pub(crate) struct Guide;

impl Guide {
    pub(crate) fn new() -> Self {
        Self
    }

    pub(crate) fn guess(&mut self, _: &dyn Mover, _: &Children, land: &Glimpse) -> Guess {
        Guess {
            win: land.moves.powf(WIN_BRANCHING) * (WIN_GROWTH * land.lives as f32).exp(),
            loss: land.moves,
        }
    }
}
