//! The moves of one land, in the order of their history.

use super::shapes::Shape;

/// Deals count as alike from this many untouched spots on a side.
const MANY_ZEROS: u16 = 3;
/// Each kind of deal has its slots in a run of its own, so a shape's moves lie side by side.
const DEAL_STRIDE: u16 = 0x9e37;

/// The chance of an untried move of the first stage. Each later stage has half of it.
pub(super) const FIRST_CHANCE: u16 = u16::MAX / 20 * 3;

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

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// That it is the one sought, in parts of 65,535.
    pub(super) chance: u16,
    pub(super) region: u16,
    /// Its place among the moves of the region's shape.
    pub(super) number: u16,
    pub(super) left_zeros: u16,
}

impl Candidate {
    /// One word, which is greater for a move that comes earlier.
    #[inline]
    fn rank(self) -> u64 {
        let fields = [self.chance, self.region, !self.number, !self.left_zeros];
        (fields.into_iter()).fold(0, |rank, field| rank << 16 | u64::from(field))
    }

    #[inline]
    fn of_rank(rank: u64) -> Self {
        Self {
            chance: (rank >> 48) as u16,
            region: (rank >> 32) as u16,
            number: !(rank >> 16) as u16,
            left_zeros: !rank as u16,
        }
    }
}

#[derive(Default)]
pub(super) struct Ranking {
    waiting: Vec<u64>,
    taken: usize,
    /// Of the moves that have made children.
    pub(super) slots: Vec<u16>,
}

impl Ranking {
    pub(super) fn clear(&mut self) {
        self.waiting.clear();
        self.slots.clear();
        self.taken = 0;
    }

    #[inline]
    pub(super) fn add(&mut self, candidate: Candidate) {
        self.waiting.push(candidate.rank());
    }

    #[inline]
    pub(super) fn take_likeliest(&mut self) -> Option<Candidate> {
        self.taken += 1;
        if self.taken == PICKED_SINGLY + 1 {
            self.waiting.sort_unstable();
        }
        let rank = match self.taken {
            ..=PICKED_SINGLY => {
                let best = self.waiting.iter().copied().max()?;
                let place = self.waiting.iter().position(|&rank| rank == best)?;
                self.waiting.swap_remove(place)
            }
            _ => self.waiting.pop()?,
        };
        Some(Candidate::of_rank(rank))
    }
}
