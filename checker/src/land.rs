//! Positions, and the reductions that keep their game trees.

/// A live spot, as it is seen on a walk round a boundary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    /// Two lives.
    One,
    /// One life, seen once.
    Two,
    /// One life, seen twice: in one boundary, or from two regions. No other spot has its name.
    Letter(usize),
}

pub(crate) type Boundary = Vec<Spot>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    /// Untouched spots. Each has three lives, and is a boundary by itself.
    pub(crate) zeros: usize,
    pub(crate) boundaries: Vec<Boundary>,
}

/// Regions that share no spot with any others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Land(pub(crate) Vec<Region>);

impl Region {
    pub(crate) fn spots(&self) -> impl Iterator<Item = Spot> {
        self.boundaries.iter().flatten().copied()
    }

    pub(crate) fn renamed(&self, new_letter: impl Fn(usize) -> Spot) -> Self {
        let mut region = self.clone();
        for spot in region.boundaries.iter_mut().flatten() {
            if let Spot::Letter(name) = *spot {
                *spot = new_letter(name);
            }
        }
        region
    }

    /// The lives in the region, counted up to four.
    fn few_lives(&self) -> usize {
        let mut lives = 3 * self.zeros;
        for (place, spot) in self.spots().enumerate() {
            if lives >= 4 {
                break;
            }
            lives += match spot {
                Spot::One => 2,
                Spot::Two => 1,
                Spot::Letter(_) => usize::from(!self.spots().take(place).any(|seen| seen == spot)),
            };
        }
        lives.min(4)
    }

    /// Reduction 3. With so few lives, their layout makes no difference to the game tree.
    fn merge_if_small(&mut self) {
        let lives = self.few_lives();
        if lives <= 3 && self.zeros == 0 {
            let is_shared = |&spot: &Spot| {
                matches!(spot, Spot::Letter(_)) && self.spots().filter(|&s| s == spot).count() == 1
            };
            let mut boundary: Boundary = self.spots().filter(is_shared).collect();
            boundary.resize(lives, Spot::Two);
            self.boundaries = vec![boundary];
        }
    }
}

impl Land {
    pub(crate) fn spots(&self) -> impl Iterator<Item = Spot> {
        self.0.iter().flat_map(Region::spots)
    }

    /// A name above that of every letter here.
    pub(crate) fn free_name(&self) -> usize {
        let names = self.spots().map(|spot| match spot {
            Spot::Letter(name) => name + 1,
            _ => 0,
        });
        names.max().unwrap_or(0)
    }

    /// Takes a letter away wherever it is seen.
    pub(crate) fn kill(&mut self, letter: Spot) {
        for boundary in self.0.iter_mut().flat_map(|it| &mut it.boundaries) {
            boundary.retain(|&spot| spot != letter);
        }
    }

    /// Reduces the regions, and sorts them into lands that share no spot.
    pub(crate) fn reduced(mut self) -> Vec<Self> {
        // Reduction 1. Reduction 2 changes no region's lives, so once is enough for both.
        for region in &mut self.0 {
            region.boundaries.retain(|boundary| !boundary.is_empty());
        }
        self.0.retain(|region| region.few_lives() >= 2);

        let mut sightings = vec![0; self.free_name()];
        for spot in self.spots() {
            if let Spot::Letter(name) = spot {
                sightings[name] += 1;
            }
        }
        for region in &mut self.0 {
            for boundary in &mut region.boundaries {
                turn_letters_into_twos(boundary, &sightings);
            }
            region.merge_if_small();
            // Reduction 4.
            for boundary in &mut region.boundaries {
                if *boundary == [Spot::Two, Spot::Two] {
                    *boundary = vec![Spot::One];
                }
            }
        }
        self.split()
    }

    fn split(mut self) -> Vec<Self> {
        let mut is_met = vec![false; self.free_name()];
        let mut lands = Vec::new();
        while let Some(first) = self.0.pop() {
            let mut regions = vec![first];
            let mut walked = 0;
            while walked < regions.len() {
                for spot in regions[walked..].iter().flat_map(Region::spots) {
                    if let Spot::Letter(name) = spot {
                        is_met[name] = true;
                    }
                }
                walked = regions.len();
                let joins = |spot| matches!(spot, Spot::Letter(name) if is_met[name]);
                regions.extend(self.0.extract_if(.., |region| region.spots().any(joins)));
            }
            lands.push(Self(regions));
        }
        lands
    }
}

/// Reduction 2: a letter that is seen once, or twice side by side, is a `2`.
fn turn_letters_into_twos(boundary: &mut Boundary, sightings: &[usize]) {
    let mut place = 0;
    while place < boundary.len() {
        if let Spot::Letter(name) = boundary[place] {
            let next = (place + 1) % boundary.len();
            if sightings[name] == 1 {
                boundary[place] = Spot::Two;
            } else if next != place && boundary[next] == boundary[place] {
                boundary[place] = Spot::Two;
                boundary.remove(next);
            }
        }
        place += 1;
    }
}
