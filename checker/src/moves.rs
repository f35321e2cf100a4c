//! The moves of Sprouts: listing them, and making one.

use crate::Checked;
use crate::land::{Boundary, Land, Region, Spot};

/// Where a line ends in its region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// At an untouched spot. They are all alike.
    Zero,
    At {
        boundary: usize,
        place: usize,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub(crate) region: usize,
    pub(crate) ends: [End; 2],
    /// A line from a boundary to itself cuts its region in two. One between two does not.
    pub(crate) cut: Option<Side>,
}

/// What goes with the stretch of boundary that runs from the first end to the second.
#[derive(Clone, Debug, Default)]
pub(crate) struct Side {
    pub(crate) zeros: usize,
    pub(crate) boundaries: Vec<usize>,
}

impl End {
    fn boundary(self) -> Option<usize> {
        match self {
            Self::Zero => None,
            Self::At { boundary, .. } => Some(boundary),
        }
    }

    fn spot(self, region: &Region) -> Option<Spot> {
        match self {
            Self::Zero => None,
            Self::At { boundary, place } => Some(region.boundaries[boundary][place]),
        }
    }

    /// The rest of the boundary, from just after this end round to just before it.
    fn onward(self, region: &Region) -> Boundary {
        match self {
            Self::Zero => Vec::new(),
            Self::At { boundary, place } => {
                let spots = &region.boundaries[boundary];
                [&spots[place + 1..], &spots[..place]].concat()
            }
        }
    }
}

impl Move {
    pub(crate) fn is_legal(&self, land: &Land) -> bool {
        let (region, [x, y]) = (&land.0[self.region], self.ends);
        let Some(side) = &self.cut else {
            return match (x, y) {
                (End::Zero, End::Zero) => region.zeros >= 2,
                _ => x.boundary() != y.boundary(),
            };
        };
        let has_the_lives = match x.spot(region) {
            None | Some(Spot::One) => true,
            Some(Spot::Two) => x != y,
            Some(letter) => y.spot(region) != Some(letter),
        };
        has_the_lives
            && x.boundary() == y.boundary()
            && side.zeros + usize::from(x == End::Zero) <= region.zeros
            && (side.boundaries.iter()).all(|&other| Some(other) != x.boundary())
    }

    /// The regions after a legal move, not yet reduced.
    pub(crate) fn play(&self, land: &Land) -> Land {
        let (region, [x, y]) = (&land.0[self.region], self.ends);
        let free = land.free_name();
        let [new_x, new_y, z] = [free, free + 1, free + 2].map(Spot::Letter);
        // An end that was `1` lives on as a letter. A `2` or a letter dies.
        let survivor = |end: End, letter| (end.spot(region) == Some(Spot::One)).then_some(letter);
        let untouched = (0..region.boundaries.len())
            .filter(|&other| ![x.boundary(), y.boundary()].contains(&Some(other)));
        let copy = |other: usize| region.boundaries[other].clone();

        let mut regions = land.0.clone();
        if let Some(side) = &self.cut {
            let mut onward = x.onward(region);
            let (x_lives, u, y_lives, v) = match (x, y) {
                (End::At { place: from, .. }, End::At { place: to, .. }) if from != to => {
                    let length = onward.len() + 1;
                    let v = onward.split_off((to + length - from) % length);
                    onward.pop();
                    (survivor(x, new_x), onward, survivor(y, new_y), v)
                }
                (End::At { .. }, _) => (None, Vec::new(), None, onward),
                (End::Zero, _) => (Some(new_x), Vec::new(), None, Vec::new()),
            };
            // `x U y V` becomes `x U y z` and `y V x z`.
            let first = x_lives.into_iter().chain(u).chain(y_lives).chain([z]);
            let second = y_lives.into_iter().chain(v).chain(x_lives).chain([z]);
            let (with_first, with_second): (Vec<usize>, Vec<usize>) =
                untouched.partition(|other| side.boundaries.contains(other));
            let region_of = |zeros, cut: Boundary, others: Vec<usize>| Region {
                zeros,
                boundaries: others.into_iter().map(copy).chain([cut]).collect(),
            };
            let zeros_left = region.zeros - usize::from(x == End::Zero) - side.zeros;
            regions[self.region] = region_of(side.zeros, first.collect(), with_first);
            regions.push(region_of(zeros_left, second.collect(), with_second));
        } else {
            // `x…` and `y…` become `x…x z y…y z`, where a `0` is a single `1`.
            let (mut joined, mut zeros) = (Vec::new(), region.zeros);
            for (end, letter) in [(x, new_x), (y, new_y)] {
                if end == End::Zero {
                    zeros -= 1;
                    joined.push(Spot::One);
                } else {
                    joined.extend(survivor(end, letter));
                    joined.extend(end.onward(region));
                    joined.extend(survivor(end, letter));
                }
                joined.push(z);
            }
            let boundaries = untouched.map(copy).chain([joined]).collect();
            regions[self.region] = Region { zeros, boundaries };
        }

        let mut after = Land(regions);
        for end in self.ends {
            if let Some(dead @ Spot::Letter(_)) = end.spot(region) {
                after.kill(dead);
            }
        }
        after
    }
}

/// Calls `visit` on every legal move, apart from those that only swap equal boundaries.
pub(crate) fn each_move(land: &Land, visit: &mut dyn FnMut(&Move) -> Checked<()>) -> Checked<()> {
    for (index, region) in land.0.iter().enumerate() {
        let mut ends = vec![End::Zero; region.zeros.min(1)];
        for (boundary, spots) in region.boundaries.iter().enumerate() {
            ends.extend((0..spots.len()).map(|place| End::At { boundary, place }));
        }
        for (first, &x) in ends.iter().enumerate() {
            for &y in &ends[first..] {
                let drawn = |cut| Move {
                    region: index,
                    ends: [x, y],
                    cut,
                };
                if drawn(None).is_legal(land) {
                    visit(&drawn(None))?;
                }
                if drawn(Some(Side::default())).is_legal(land) {
                    each_side(region, x, &mut |side| visit(&drawn(Some(side))))?;
                }
            }
        }
    }
    Ok(())
}

/// Deals out the boundaries other than that of `end` in every way. Equal ones go by count.
fn each_side(region: &Region, end: End, visit: &mut dyn FnMut(Side) -> Checked<()>) -> Checked<()> {
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for other in (0..region.boundaries.len()).filter(|&other| Some(other) != end.boundary()) {
        let is_its_class = |class: &&mut Vec<usize>| {
            are_equal(&region.boundaries[class[0]], &region.boundaries[other])
        };
        match classes.iter_mut().find(is_its_class) {
            Some(class) => class.push(other),
            None => classes.push(vec![other]),
        }
    }
    // How many of each class go to the first side. They turn like the wheels of an odometer.
    let mut counts = vec![0; classes.len()];
    loop {
        for zeros in 0..=region.zeros - usize::from(end == End::Zero) {
            let taken = classes.iter().zip(&counts);
            let boundaries = taken.flat_map(|(class, &count)| &class[..count]);
            let boundaries = boundaries.copied().collect();
            visit(Side { zeros, boundaries })?;
        }
        let Some(wheel) = (0..classes.len()).find(|&it| counts[it] < classes[it].len()) else {
            return Ok(());
        };
        counts[..wheel].fill(0);
        counts[wheel] += 1;
    }
}

/// Whether two boundaries read the same, and neither shares a spot with anything else.
fn are_equal(a: &Boundary, b: &Boundary) -> bool {
    let other_sighting = |spots: &Boundary, place: usize| {
        (0..spots.len()).find(|&other| other != place && spots[other] == spots[place])
    };
    a.len() == b.len()
        && (0..a.len()).all(|place| match (a[place], b[place]) {
            (Spot::Letter(_), Spot::Letter(_)) => {
                other_sighting(a, place).is_some_and(|it| other_sighting(b, place) == Some(it))
            }
            (x, y) => x == y,
        })
}
