//! The canonical form of one region's boundaries, whatever its ports lead to.

use super::region::{FIRST_LETTER, ONE, Spot, TWO, boundaries, token};

/// A sighting without its name: `ONE`, `TWO`, [`PORT`], or `PORT` plus the steps to the other
/// sighting of a lower-case letter.
pub(super) type Colour = u16;
pub(super) const PORT: Colour = 3;

const UNSEEN: u16 = u16::MAX;

/// A region's boundaries, walked one way round: each at its least rotation, and sorted.
#[derive(Default)]
pub(super) struct Walk {
    colours: Vec<Colour>,
    spots: Vec<Spot>,
    ranges: Vec<(usize, usize)>,
}

impl Walk {
    pub(super) fn boundaries(&self) -> impl Iterator<Item = &[Colour]> + Clone {
        self.ranges
            .iter()
            .map(|&(from, to)| &self.colours[from..to])
    }

    /// The letters of the ports, in order.
    pub(super) fn port_letters(&self) -> impl Iterator<Item = Spot> {
        let places = self.ranges.iter().flat_map(|&(from, to)| from..to);
        let ports = places.filter(|&place| self.colours[place] == PORT);
        ports.map(|place| self.spots[place])
    }

    fn clear(&mut self) {
        self.colours.clear();
        self.spots.clear();
        self.ranges.clear();
    }

    fn push(&mut self, colours: &[Colour], spots: &[Spot]) {
        let from = self.colours.len();
        let first = least_rotation(colours);
        for place in (first..colours.len()).chain(0..first) {
            self.colours.push(colours[place]);
            self.spots.push(spots[place]);
        }
        // After its equals, so that a canonical spelling keeps its order.
        let new = &self.colours[from..];
        let place = self
            .ranges
            .partition_point(|&(from, to)| &self.colours[from..to] <= new);
        self.ranges.insert(place, (from, self.colours.len()));
    }
}

/// Where the least rotation of `cycle` first starts, in linear time.
fn least_rotation(cycle: &[Colour]) -> usize {
    let length = cycle.len();
    let at = |place: usize| cycle[place - if place < length { 0 } else { length }];
    let (mut best, mut rival, mut matched) = (0, 1, 0);
    while rival < length && matched < length {
        let (ours, theirs) = (at(best + matched), at(rival + matched));
        if ours == theirs {
            matched += 1;
            continue;
        }
        if ours < theirs {
            rival += matched + 1;
        } else {
            best = rival.max(best + matched + 1);
            rival = best + 1;
        }
        matched = 0;
    }
    best
}

/// Traces spellings into canonical form, reusing its buffers.
#[derive(Default)]
pub(super) struct Outline {
    /// The lesser of the two ways round, then the other.
    pub(super) walks: [Walk; 2],
    /// Whether both ways round read the same.
    pub(super) is_mirror_symmetric: bool,
    pub(super) code: Vec<u8>,
    spots: Vec<Spot>,
    colours: Vec<Colour>,
    first_sighting: Vec<u16>,
}

impl Outline {
    /// Takes a spelling with no dead spots.
    pub(super) fn trace(&mut self, spelling: &[Spot]) {
        self.walks.iter_mut().for_each(Walk::clear);
        for boundary in boundaries(spelling) {
            self.reduce(boundary);
            self.colour();
            self.walks[0].push(&self.colours, &self.spots);
            self.reverse();
            self.walks[1].push(&self.colours, &self.spots);
        }
        let order = self.walks[0].boundaries().cmp(self.walks[1].boundaries());
        self.is_mirror_symmetric = order.is_eq();
        if order.is_gt() {
            self.walks.swap(0, 1);
        }
        self.encode();
    }

    /// Two sightings side by side become `2`, and the whole boundary `22` becomes `1`.
    fn reduce(&mut self, boundary: &[Spot]) {
        let spots = &mut self.spots;
        spots.clear();
        for &spot in boundary {
            match spots.last_mut() {
                Some(last) if *last == spot && spot >= FIRST_LETTER => *last = TWO,
                _ => spots.push(spot),
            }
        }
        if matches!(spots[..], [first, .., last] if first == last && first >= FIRST_LETTER) {
            spots.pop();
            spots[0] = TWO;
        }
        if spots[..] == [TWO, TWO] {
            spots.pop();
            spots[0] = ONE;
        }
    }

    fn colour(&mut self) {
        let length = self.spots.len() as u16;
        self.colours.clear();
        for (place, &spot) in (0..).zip(&self.spots) {
            self.colours.push(spot.min(PORT));
            if spot < FIRST_LETTER {
                continue;
            }
            if self.first_sighting.len() <= spot.into() {
                self.first_sighting.resize(usize::from(spot) + 1, UNSEEN);
            }
            let first = std::mem::replace(&mut self.first_sighting[usize::from(spot)], place);
            if first != UNSEEN {
                self.colours[usize::from(first)] += place - first;
                self.colours[usize::from(place)] += length - (place - first);
            }
        }
        for &spot in self.spots.iter().filter(|&&spot| spot >= FIRST_LETTER) {
            self.first_sighting[usize::from(spot)] = UNSEEN;
        }
    }

    fn reverse(&mut self) {
        let length = self.spots.len() as u16;
        self.spots.reverse();
        self.colours.reverse();
        for colour in self.colours.iter_mut().filter(|colour| **colour > PORT) {
            *colour = PORT + length - (*colour - PORT);
        }
    }

    fn encode(&mut self) {
        self.code.clear();
        let mut high_half = 0;
        for boundary in self.walks[0].boundaries() {
            for (place, &colour) in boundary.iter().enumerate() {
                let mut token = match colour {
                    ONE => token::ONE,
                    TWO => token::TWO,
                    PORT => token::PORT,
                    _ if place + usize::from(colour - PORT) < boundary.len() => token::OPEN,
                    _ => token::CLOSE,
                };
                if place + 1 == boundary.len() {
                    token |= token::LAST;
                }
                if high_half == 0 {
                    high_half = token << 4;
                } else {
                    self.code.push(std::mem::take(&mut high_half) | token);
                }
            }
        }
        self.code.push(high_half);
    }
}
