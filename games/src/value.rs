//! What a position can be worth.

use std::fmt;
use std::ops::{Add, AddAssign, Not};

/// Who wins with best play, seen by the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The player to move wins.
    Win,
    /// The player to move loses.
    Loss,
}

impl Outcome {
    /// A loss exactly when `lost` holds.
    pub fn loss_if(lost: bool) -> Self {
        if lost { Self::Loss } else { Self::Win }
    }
}

impl Not for Outcome {
    type Output = Self;

    fn not(self) -> Self {
        Self::loss_if(self == Self::Win)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Win => "win",
            Self::Loss => "loss",
        })
    }
}

/// What the last move does to the player who makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Play {
    /// The last move wins.
    Normal,
    /// The last move loses.
    Misere,
}

impl fmt::Display for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Normal => "normal",
            Self::Misere => "misere",
        })
    }
}

/// The size of the nim-heap that a game equals in normal play. `+` is the sum of games: xor.
///
/// No nimber exceeds the length of its game, so 16 bits hold every one that can be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Nimber(pub u16);

impl Nimber {
    /// The nimber of a lost position.
    pub const ZERO: Self = Self(0);

    /// The heaps that a move in this heap can leave.
    pub fn below(self) -> impl Iterator<Item = Self> {
        (0..self.0).map(Self)
    }

    /// The outcome of a position with this nimber.
    pub fn outcome(self) -> Outcome {
        Outcome::loss_if(self == Self::ZERO)
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "nim-addition is xor")]
impl Add for Nimber {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl AddAssign for Nimber {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl fmt::Display for Nimber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "*{}", self.0)
    }
}
