//! The history heuristic: a move that was the one sought in some land is tried early in others.

/// Moves that share a slot only mislead.
const SLOTS: usize = 1 << 16;
/// A move's first chance weighs as much as this many tries.
const FIRST_TRIES: u16 = 2;
/// Older tries fade, since a search moves on to other lands.
const MOST_TRIES: u16 = 64;
/// Tries from another search count for less.
const MOST_SAVED_TRIES: u16 = 8;

/// How often each move has been the one that [`seek`](crate::MoveGenerator::seek) stopped at.
pub struct MoveHistory {
    /// For each slot, its chance in parts of 65,535, and its tries.
    tallies: Vec<[u16; 2]>,
}

impl Default for MoveHistory {
    fn default() -> Self {
        Self {
            tallies: vec![[0; 2]; SLOTS],
        }
    }
}

impl MoveHistory {
    /// A start for later searches, in two bytes for each slot.
    pub fn to_bytes(&self) -> Vec<u8> {
        let bytes = |&[chance, tries]: &[u16; 2]| [chance >> 8, tries.min(MOST_SAVED_TRIES)];
        let bytes = self.tallies.iter().flat_map(bytes);
        bytes.map(|byte| byte as u8).collect()
    }

    /// Reads what [`MoveHistory::to_bytes`] wrote. Other bytes give a poor order, and do no harm.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut history = Self::default();
        for (tally, &[chance, tries]) in history.tallies.iter_mut().zip(bytes.as_chunks().0) {
            *tally = [u16::from_be_bytes([chance, 1 << 7]), tries.into()];
        }
        history
    }

    #[inline]
    pub(crate) fn chance(&self, slot: u16, if_untried: u16) -> u16 {
        let [chance, tries] = self.tallies[usize::from(slot)];
        std::hint::select_unpredictable(tries == 0, if_untried, chance)
    }

    /// Counts one try of a move whose chance was `before`.
    #[inline]
    pub(crate) fn note(&mut self, slot: u16, before: u16, was_sought: bool) {
        let [chance, tries] = &mut self.tallies[usize::from(slot)];
        *tries = MOST_TRIES.min(*tries + 1);
        let seen = if was_sought { u16::MAX } else { 0 };
        let step = (i32::from(seen) - i32::from(before)) / i32::from(*tries + FIRST_TRIES);
        *chance = (i32::from(before) + step) as u16;
    }
}
