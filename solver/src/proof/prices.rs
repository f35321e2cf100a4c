//! What a lost sum is likely to add to a proof, as earlier drafts of that proof suggest.

use hashbrown::HashMap;

use super::graph::{Burden, Graph, LostId};
use super::sum::Key;

/// With no draft to go by, each life is taken to make a proof this much longer.
const GROWTH: f32 = 1.15;

#[derive(Default)]
pub(super) struct Prices {
    seen: HashMap<Key, Burden>,
    /// For each size, the sum of the burdens in the latest draft, and their number.
    by_size: HashMap<u32, (f32, f32)>,
}

impl Prices {
    pub(super) fn learn(&mut self, draft: &Graph, steps: &[(LostId, Burden)]) {
        // A sum that has dropped out of the proof has nobody left to share its burden.
        self.seen.values_mut().for_each(|it| it.users = 1.0);
        self.by_size.clear();
        for &(id, burden) in steps {
            let lost = &draft.lost[id as usize];
            self.seen.insert(lost.key, burden);
            let (sum, count) = self.by_size.entry(lost.size).or_default();
            (*sum, *count) = (*sum + burden.lost_sums, *count + 1.0);
        }
    }

    /// The price of a sum for each of the `bidders` that could use it.
    pub(super) fn of(&self, key: Key, size: u32, bidders: usize) -> f32 {
        let bidders = bidders as f32;
        match (self.seen.get(&key), self.by_size.get(&size)) {
            (Some(seen), _) => seen.lost_sums / seen.users.max(bidders),
            (None, Some((sum, count))) => sum / count / bidders,
            (None, None) => GROWTH.powi(size.min(500) as i32) / bidders,
        }
    }
}
