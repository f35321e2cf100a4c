//! The four reductions that keep the game tree.

use std::collections::BTreeMap;

use super::{Plain, Region, Spot, letters, lives, outward_letters};

impl Plain {
    pub(crate) fn reduced(mut self) -> Self {
        loop {
            let before = self.0.clone();
            self.drop_dead_parts();
            self.forget_needless_letters();
            if self.0 == before {
                break;
            }
        }
        self.0.iter_mut().for_each(merge_if_small);
        for boundary in self.0.iter_mut().flatten() {
            if *boundary == [Spot::Two, Spot::Two] {
                *boundary = vec![Spot::One];
            }
        }
        self
    }

    fn drop_dead_parts(&mut self) {
        for region in &mut self.0 {
            region.retain(|boundary| !boundary.is_empty());
        }
        self.0.retain(|region| lives(region.iter().flatten()) >= 2);
    }

    fn forget_needless_letters(&mut self) {
        let mut sightings = BTreeMap::new();
        for name in self.0.iter().flat_map(letters) {
            *sightings.entry(name).or_insert(0) += 1;
        }
        for boundary in self.0.iter_mut().flatten() {
            for spot in boundary.iter_mut() {
                if matches!(spot, Spot::Letter(name) if sightings[name] == 1) {
                    *spot = Spot::Two;
                }
            }
            let next = |at: usize| (at + 1) % boundary.len();
            let doubled = (0..boundary.len()).find(|&at| {
                matches!(boundary[at], Spot::Letter(_)) && boundary[at] == boundary[next(at)]
            });
            if let Some((first, second)) = doubled.map(|at| (at, next(at))) {
                if first == second {
                    continue;
                }
                boundary[first] = Spot::Two;
                boundary.remove(second);
            }
        }
    }
}

fn merge_if_small(region: &mut Region) {
    let lives = lives(region.iter().flatten());
    if lives <= 3 && *region != [[Spot::Zero]] {
        let outward = outward_letters(region).into_iter().map(Spot::Letter);
        *region = vec![outward.chain([Spot::Two; 3]).take(lives).collect()];
    }
}
