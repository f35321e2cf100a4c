//! The moves of one land, in the order of their history.

use super::shapes::Shape;

/// Deals count as alike from this many untouched spots on a side.
const MANY_ZEROS: u16 = 3;
/// Each kind of deal has its slots in a run of its own, so a shape's moves lie side by side.
const DEAL_STRIDE: u16 = 0x9e37;

/// The chance of an untried move of the first stage. Each later stage has half of it.
pub(super) const FIRST_CHANCE: u16 = u16::MAX / 20 * 3;

/// A land that may have more moves than this has them in their fixed order.
pub(super) const MAX_RANKED: usize = 1 << 15;
/// Most lists end within this many moves, so the rest are sorted only then.
const PICKED_SINGLY: usize = 4;

/// Where a history keeps a shape's move with one kind of deal. A change here, or to the order of
/// a shape's moves, calls for making the built-in histories again.
#[inline]
pub(super) fn slot(shape: &Shape, number: u16, deal: [u16; 2]) -> u16 {
    let [left, right] = deal.map(|zeros| zeros.min(MANY_ZEROS));
    let kind = left * (MANY_ZEROS + 1) + right;
    (shape.hash[0] as u16 ^ kind.wrapping_mul(DEAL_STRIDE)).wrapping_add(number)
}

/// A move with some deals that the history does not tell apart.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// That it is the one sought, in parts of 65,535.
    pub(super) chance: u16,
    pub(super) slot: u16,
    pub(super) region: u16,
    /// Its place among the moves of the region's shape.
    pub(super) number: u16,
    /// The least and the most untouched spots that go to the left.
    pub(super) left_zeros: [u16; 2],
}

/// The most untouched spots on the left in a deal that is like `deal`.
#[inline]
pub(super) fn last_alike([left, right]: [u16; 2]) -> u16 {
    let more = right.saturating_sub(MANY_ZEROS);
    left + if left < MANY_ZEROS { 0 } else { more }
}

/// Of equal chances, the candidate that was added first comes first.
#[derive(Default)]
pub(super) struct Ranking {
    candidates: Vec<Candidate>,
    /// A chance above a place in `candidates`, or zero once taken. The greatest comes first.
    ranks: Vec<i32>,
    taken: usize,
    /// Of the moves that have made children.
    pub(super) slots: Vec<u16>,
}

impl Ranking {
    pub(super) fn clear(&mut self) {
        self.candidates.clear();
        self.slots.clear();
        self.taken = 0;
    }

    #[inline]
    pub(super) fn add(&mut self, candidate: Candidate) {
        self.candidates.push(candidate);
    }

    #[inline]
    pub(super) fn take_likeliest(&mut self) -> Option<Candidate> {
        let left = self.candidates.len().checked_sub(self.taken + 1)?;
        if self.taken == 0 {
            let rank = |(place, it): (usize, &Candidate)| {
                i32::from(it.chance) * MAX_RANKED as i32 + (MAX_RANKED - 1 - place) as i32
            };
            self.ranks.clear();
            self.ranks
                .extend(self.candidates.iter().enumerate().map(rank));
        } else if self.taken == PICKED_SINGLY {
            self.ranks.sort_unstable();
        }
        let place_of = |rank: i32| MAX_RANKED - 1 - rank as usize % MAX_RANKED;
        let place = if self.taken < PICKED_SINGLY {
            let place = place_of(self.ranks.iter().fold(0, |best, &rank| best.max(rank)));
            self.ranks[place] = 0;
            place
        } else {
            place_of(self.ranks[PICKED_SINGLY + left])
        };
        self.taken += 1;
        Some(self.candidates[place])
    }
}
