//! The lands that are like a child's, but for six untouched spots.

use super::board::Board;
use super::generator::Generator;
use super::key;
use crate::{Analogue, Nimber, Position};

/// Nimbers tend to repeat with this many untouched spots.
pub(super) const PERIOD: u16 = 6;
/// A region with this many untouched spots is too large to be in a fragment.
const NEVER_IN_FRAGMENT: u16 = 3;
/// With fewer untouched spots than this, a region is too unlike its larger kin in misère play.
const LEAST_LEFT: u16 = 2;

#[derive(Default)]
pub(super) struct Scratch {
    whole_child: Board,
    /// For each region, the place of its land.
    places: Vec<u16>,
}

impl Generator {
    /// Adds the analogues of the `land_count` lands on the child board: one for each large region.
    pub(super) fn add_analogues(&mut self, land_count: usize, out: &mut Vec<Analogue>) {
        self.note_places(land_count);
        self.analogues.whole_child.copy_from(&self.child);
        for index in 0..self.analogues.places.len() {
            let region = self.analogues.whole_child.regions[index];
            if region.zeros <= PERIOD || region.is_dropped {
                continue;
            }
            let place = self.analogues.places[index];
            self.child.copy_from(&self.analogues.whole_child);
            for (other, &other_place) in (0..).zip(&self.analogues.places) {
                if other_place != place {
                    self.child.drop_region(other);
                }
            }
            self.child.regions[index].zeros -= PERIOD;
            let heap = match region.zeros - PERIOD {
                ..NEVER_IN_FRAGMENT => self.simplify_child(),
                _ => Nimber::ZERO,
            };
            self.start_child_lands();
            while self.next_child_land() {}
            if let [land] = self.unwanted.lands() {
                out.push(Analogue {
                    place,
                    fingerprint: land.fingerprint,
                    heap,
                });
            }
        }
    }

    /// `position` with a period fewer untouched spots in its largest region.
    pub(super) fn without_period(&mut self, position: &Position) -> Option<Position> {
        let lands = position.lands();
        let mut largest = (0, 0, 0);
        for (place, land) in lands.iter().enumerate() {
            key::load(land, &mut self.shapes, &mut self.child);
            for (index, region) in self.child.regions.iter().enumerate() {
                largest = largest.max((region.zeros, place, index));
            }
        }
        let (zeros, place, index) = largest;
        if zeros < PERIOD + LEAST_LEFT {
            return None;
        }
        key::load(&lands[place], &mut self.shapes, &mut self.child);
        self.child.regions[index].zeros -= PERIOD;
        let others = lands[..place].iter().chain(&lands[place + 1..]).cloned();
        Some(others.chain(self.child_lands()).collect())
    }

    fn note_places(&mut self, land_count: usize) {
        self.analogues.places.clear();
        self.analogues.places.resize(self.child.regions.len(), 0);
        if land_count > 1 {
            self.start_child_lands();
            let mut place = 0;
            while self.next_child_land() {
                for region in (0..self.canon.region_count).map(|it| self.canon.regions[it]) {
                    self.analogues.places[usize::from(region)] = place;
                }
                place += 1;
            }
        }
    }
}
