//! Whether two lands are the same, up to rotating and reordering boundaries, reordering regions,
//! renaming letters, and mirroring all the boundaries of a region together.
//!
//! Only a complete pairing of the sightings says yes. Colours just rule pairings out.

use crate::Checked;
use crate::land::{Land, Spot};

/// Two lands that take more tries than this are not compared, and their proof is refused.
const MOST_TRIES: usize = 1_000_000;
const COLOURING_ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// All the untouched spots of a region.
    Zeros(u16),
    One,
    Two,
    Letter,
}

/// A spot as it is seen from one place. Other sightings are named by their index.
struct Sighting {
    kind: Kind,
    region: u16,
    next: u16,
    previous: u16,
    /// The other sighting of a letter, or else this one.
    twin: u16,
    /// A hash of the surroundings, which an isomorphism keeps.
    colour: u32,
}

pub(crate) struct Graph {
    sightings: Box<[Sighting]>,
    regions: usize,
}

fn mix(a: u32, b: u32) -> u32 {
    let product = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((product ^ product >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

impl Graph {
    /// The limit on a land's lives keeps every index within 16 bits.
    pub(crate) fn of(land: &Land) -> Self {
        let mut sightings: Vec<Sighting> = Vec::with_capacity(land.spots().count() + land.0.len());
        let mut first_sightings: Vec<Option<u16>> = vec![None; land.free_name()];
        for (region, content) in (0..).zip(&land.0) {
            let sighting = |kind, colour, start: u16, place: u16, length: u16| Sighting {
                kind,
                region,
                next: start + (place + 1) % length,
                previous: start + (place + length - 1) % length,
                twin: start + place,
                colour: mix(colour, length.into()),
            };
            if let zeros @ 1.. = content.zeros as u16 {
                let (start, colour) = (sightings.len() as u16, 3 + u32::from(zeros));
                sightings.push(sighting(Kind::Zeros(zeros), colour, start, 0, 1));
            }
            for boundary in &content.boundaries {
                let (start, length) = (sightings.len() as u16, boundary.len() as u16);
                for (place, &spot) in (0..).zip(boundary) {
                    let (kind, colour) = match spot {
                        Spot::One => (Kind::One, 1),
                        Spot::Two => (Kind::Two, 2),
                        Spot::Letter(_) => (Kind::Letter, 3),
                    };
                    let mut new = sighting(kind, colour, start, place, length);
                    if let Spot::Letter(name) = spot
                        && let Some(first) = first_sightings[name].replace(start + place)
                    {
                        new.twin = first;
                        sightings[usize::from(first)].twin = start + place;
                    }
                    sightings.push(new);
                }
            }
        }
        let mut graph = Self {
            sightings: sightings.into(),
            regions: land.0.len(),
        };
        (0..COLOURING_ROUNDS).for_each(|_| graph.spread_colours());
        graph
    }

    fn at(&self, index: u16) -> &Sighting {
        &self.sightings[usize::from(index)]
    }

    fn spread_colours(&mut self) {
        let old: Vec<u32> = self.sightings.iter().map(|it| it.colour).collect();
        let mut regions = vec![0_u32; self.regions];
        for sighting in &self.sightings {
            let sum = &mut regions[usize::from(sighting.region)];
            *sum = sum.wrapping_add(sighting.colour);
        }
        for it in &mut self.sightings {
            let [next, previous, twin] =
                [it.next, it.previous, it.twin].map(|i| old[usize::from(i)]);
            let near = mix(it.colour, next.wrapping_add(previous));
            it.colour = mix(near, mix(twin, regions[usize::from(it.region)]));
        }
    }

    /// A number that isomorphic lands share.
    pub(crate) fn signature(&self) -> u64 {
        self.sightings.iter().map(|it| u64::from(it.colour)).sum()
    }

    #[cfg(test)]
    pub(crate) fn without_colours(mut self) -> Self {
        self.sightings.iter_mut().for_each(|it| it.colour = 0);
        self
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.sightings)
    }

    pub(crate) fn is_isomorphic(&self, other: &Self) -> Checked<bool> {
        if (self.sightings.len(), self.regions) != (other.sightings.len(), other.regions) {
            return Ok(false);
        }
        let mut rarest_first: Vec<u16> = (0..self.sightings.len() as u16).collect();
        rarest_first.sort_by_cached_key(|&ours| {
            let all = self.sightings.iter();
            all.filter(|it| it.colour == self.at(ours).colour).count()
        });
        let nothing_paired = Pairing {
            graphs: (self, other),
            images: vec![None; self.sightings.len()],
            is_image: vec![false; self.sightings.len()],
            regions: vec![(None, None); self.regions],
        };
        // Depth first. Each entry extends an earlier one by a boundary.
        let mut open = vec![(nothing_paired, 0)];
        for _ in 0..MOST_TRIES {
            let Some((pairing, tried)) = open.last_mut() else {
                return Ok(false);
            };
            let Some(ours) = pairing.next_to_pair(&rarest_first) else {
                return Ok(true);
            };
            match pairing.extended(ours, tried) {
                Some(longer) => open.push((longer, 0)),
                None => drop(open.pop()),
            }
        }
        Err("two lands are too alike to compare".into())
    }
}

/// Part of an isomorphism, which pairs whole boundaries.
#[derive(Clone)]
struct Pairing<'a> {
    graphs: (&'a Graph, &'a Graph),
    /// For each of our sightings, theirs.
    images: Vec<Option<u16>>,
    is_image: Vec<bool>,
    /// For each of our regions: theirs, and whether it is mirrored.
    regions: Vec<(Option<u16>, Option<bool>)>,
}

impl Pairing<'_> {
    fn image(&self, ours: u16) -> Option<u16> {
        self.images[usize::from(ours)]
    }

    /// Any unpaired sighting would do. One with few choices finds a dead end soonest.
    fn next_to_pair(&self, rarest_first: &[u16]) -> Option<u16> {
        let all = rarest_first.iter().copied();
        let mut unpaired = all.filter(|&ours| self.image(ours).is_none());
        let is_forced = |&ours: &u16| self.image(self.graphs.0.at(ours).twin).is_some();
        unpaired.clone().find(is_forced).or(unpaired.next())
    }

    /// The next way, after the `tried` ones, to pair the boundary of `ours` too.
    fn extended(&self, ours: u16, tried: &mut usize) -> Option<Self> {
        let here = self.graphs.0.at(ours);
        // A boundary of one or two sightings reads the same both ways.
        let has_direction = here.next != here.previous;
        while *tried < 2 * self.images.len() {
            let (theirs, is_mirrored) = ((*tried / 2) as u16, *tried % 2 == 1);
            *tried += 1;
            if self.can_pair(ours, theirs) && (has_direction || !is_mirrored) {
                let mut longer = self.clone();
                if longer.pair_boundaries(ours, theirs, has_direction.then_some(is_mirrored)) {
                    return Some(longer);
                }
            }
        }
        None
    }

    fn can_pair(&self, ours: u16, theirs: u16) -> bool {
        let (a, b) = (self.graphs.0.at(ours), self.graphs.1.at(theirs));
        (a.colour, a.kind) == (b.colour, b.kind)
            && !self.is_image[usize::from(theirs)]
            && self.image(a.twin).is_none_or(|twin| twin == b.twin)
    }

    /// Walks round both boundaries in step.
    fn pair_boundaries(&mut self, ours: u16, theirs: u16, is_mirrored: Option<bool>) -> bool {
        let (a, b) = self.graphs;
        let their_region = Some(b.at(theirs).region);
        let is_taken = self.regions.iter().any(|(image, _)| *image == their_region);
        let (image, mirror) = &mut self.regions[usize::from(a.at(ours).region)];
        if (*image != their_region && (image.is_some() || is_taken))
            || mirror.zip(is_mirrored).is_some_and(|(old, new)| old != new)
        {
            return false;
        }
        (*image, *mirror) = (their_region, mirror.or(is_mirrored));

        let (mut x, mut y) = (ours, theirs);
        while self.can_pair(x, y) {
            self.images[usize::from(x)] = Some(y);
            self.is_image[usize::from(y)] = true;
            x = a.at(x).next;
            y = match is_mirrored {
                Some(true) => b.at(y).previous,
                _ => b.at(y).next,
            };
            if x == ours {
                return y == theirs;
            }
        }
        false
    }
}
