//! Fragments: a few regions that share one or two spots with the rest of their land.
//!
//! Away from its land, a fragment has a *marker* on each shared spot: a region that stands for the
//! rest, and in which nobody moves.

use crate::Checked;
use crate::land::{Land, Region, Spot};
use crate::sum::{Part, Value};

const MOST_LIVES: usize = 6;
pub(crate) const MOST_SHARED: usize = 2;
/// The untouched spots of the first marker. The second has one more.
const FIRST_MARKER: usize = 10;

/// The number of the shared spot, if this region of a marked fragment is a marker.
pub(crate) fn marker(region: &Region) -> Option<usize> {
    (region.zeros.checked_sub(FIRST_MARKER)).filter(|&number| number < MOST_SHARED)
}

/// The letters that these regions see just once, and all their lives.
fn shared_and_lives<'a>(regions: impl Iterator<Item = &'a Region>) -> (Vec<Spot>, usize) {
    let (mut shared, mut lives) = (Vec::new(), 0);
    for region in regions {
        lives += 3 * region.zeros;
        for spot in region.spots() {
            match (spot, shared.iter().position(|&seen| seen == spot)) {
                (Spot::One, _) => lives += 2,
                (Spot::Two, _) => lives += 1,
                (Spot::Letter(_), Some(place)) => drop(shared.remove(place)),
                (Spot::Letter(_), None) => {
                    lives += 1;
                    shared.push(spot);
                }
            }
        }
    }
    (shared, lives)
}

/// One side of a rule: a fragment with its markers, beside a heap.
#[derive(Clone)]
pub(crate) struct Marked {
    pub(crate) regions: Land,
    pub(crate) heap: usize,
}

impl Marked {
    pub(crate) fn of(sum: &[Part]) -> Checked<Self> {
        let (mut regions, mut heap) = (Land::default(), 0);
        for part in sum {
            match part {
                Part::Land(written) => {
                    let free = regions.free_name();
                    let own = written.land.0.iter();
                    (regions.0).extend(own.map(|it| it.renamed(|name| Spot::Letter(free + name))));
                }
                Part::Value(Value {
                    tree: 0,
                    heap: size,
                }) => heap ^= size,
                Part::Value(_) => return Err("a rule has no trees".into()),
            }
        }
        for number in 0..MOST_SHARED {
            let markers = regions.0.iter().filter(|it| marker(it) == Some(number));
            if markers.flat_map(Region::spots).count() > 1 {
                return Err("a marker has more than one spot".into());
            }
        }
        let marked = Self { regions, heap };
        match marked.lives() {
            ..=MOST_LIVES => Ok(marked),
            _ => Err(format!("a fragment has more than {MOST_LIVES} lives")),
        }
    }

    pub(crate) fn lives(&self) -> usize {
        shared_and_lives(self.regions.0.iter().filter(|it| marker(it).is_none())).1
    }

    pub(crate) fn with_markers_swapped(mut self) -> Self {
        for region in &mut self.regions.0 {
            if let Some(number) = marker(region) {
                region.zeros = FIRST_MARKER + MOST_SHARED - 1 - number;
            }
        }
        self
    }
}

/// A fragment in its land.
pub(crate) struct Fragment<'a> {
    land: &'a Land,
    regions: Vec<usize>,
    shared: Vec<Spot>,
}

impl<'a> Fragment<'a> {
    /// All those of a reduced land.
    pub(crate) fn all(land: &'a Land) -> Vec<Self> {
        let if_small = |regions: Vec<usize>| {
            let (shared, lives) = shared_and_lives(regions.iter().map(|&it| &land.0[it]));
            (lives <= MOST_LIVES).then_some(Self {
                land,
                regions,
                shared,
            })
        };
        // Every connected set of regions with few enough lives, each grown from a smaller one.
        let mut sets = Vec::from_iter((0..land.0.len()).filter_map(|it| if_small(vec![it])));
        let small_regions = Vec::from_iter(sets.iter().map(|it| it.regions[0]));
        let mut grown = 0;
        while grown < sets.len() {
            for &other in &small_regions {
                let Self {
                    regions, shared, ..
                } = &sets[grown];
                if let Err(place) = regions.binary_search(&other)
                    && land.0[other].spots().any(|spot| shared.contains(&spot))
                {
                    let larger = [&regions[..place], &[other], &regions[place..]].concat();
                    if sets.iter().all(|it| it.regions != larger) {
                        sets.extend(if_small(larger));
                    }
                }
            }
            grown += 1;
        }
        sets.retain(|it| (1..=MOST_SHARED).contains(&it.shared.len()));
        sets
    }

    pub(crate) fn marked(&self) -> Land {
        let markers = (FIRST_MARKER..).zip(&self.shared);
        let markers = markers.map(|(zeros, &spot)| Region {
            zeros,
            boundaries: vec![vec![spot]],
        });
        let own = self.regions.iter().map(|&it| self.land.0[it].clone());
        Land(own.chain(markers).collect())
    }

    /// Its land with `other` in its place, not yet reduced.
    pub(crate) fn replaced_by(&self, other: &Land) -> Land {
        let free = self.land.free_name();
        let new_letter = |name| {
            let sees = |region: &&Region| region.spots().any(|it| it == Spot::Letter(name));
            let shared = other.0.iter().filter(sees).find_map(marker);
            let shared = shared.and_then(|number| self.shared.get(number).copied());
            shared.unwrap_or(Spot::Letter(free + name))
        };
        let new = other.0.iter().filter(|it| marker(it).is_none());
        let rest = (0..self.land.0.len()).filter(|it| !self.regions.contains(it));
        let rest = rest.map(|it| self.land.0[it].clone());
        Land(rest.chain(new.map(|it| it.renamed(new_letter))).collect())
    }
}
