//! Every move of a position, with no use of symmetry beyond counting equal boundaries.

use fastrand::Rng;

use super::{Boundary, Plain, Region, Spot, letters};

/// A sighting of a spot in a region: its boundary, and its place there.
type End = (usize, usize);

/// A line in a region, before the other boundaries choose their sides.
struct Line {
    region: usize,
    /// One boundary after a join, two after a split.
    made: Vec<Boundary>,
    others: Vec<Boundary>,
    dead: Vec<Spot>,
}

impl Plain {
    /// The reduced children, with repeats.
    pub(crate) fn children(&self) -> Vec<Self> {
        let mut children = Vec::new();
        for (region, x, y) in self.pairs_of_ends() {
            let line = self.line(region, x, y);
            match line.made.len() {
                1 => children.push(self.after(&line, std::slice::from_ref(&line.others))),
                _ => children.extend(deals(&line.others).iter().map(|to| self.after(&line, to))),
            }
        }
        children
    }

    /// A bound on the length of `children`, which can be astronomical.
    pub(crate) fn move_bound(&self) -> f64 {
        let in_region = |region: &Region| {
            let deals: f64 = kinds(region)
                .iter()
                .map(|kind| kind.1 as f64 + 1.0)
                .product();
            let pairs = |spots: usize| (spots * (spots + 1) / 2) as f64;
            let splits: f64 = region.iter().map(|boundary| pairs(boundary.len())).sum();
            pairs(region.iter().flatten().count()) + splits * deals
        };
        self.0.iter().map(in_region).sum()
    }

    pub(crate) fn random_child(&self, rng: &mut Rng) -> Option<Self> {
        let mut pairs = self.pairs_of_ends();
        // Otherwise a large start sees almost nothing but joins.
        if rng.u8(..4) == 0 && pairs.iter().any(|(_, x, y)| x.0 == y.0) {
            pairs.retain(|(_, x, y)| x.0 == y.0);
        }
        let (region, x, y) = rng.choice(pairs)?;
        let line = self.line(region, x, y);
        let mut sides = vec![Vec::new(); line.made.len()];
        for boundary in &line.others {
            sides[rng.usize(..line.made.len())].push(boundary.clone());
        }
        Some(self.after(&line, &sides))
    }

    fn pairs_of_ends(&self) -> Vec<(usize, End, End)> {
        let mut pairs = Vec::new();
        for (index, region) in self.0.iter().enumerate() {
            let ends: Vec<End> = (0..region.len())
                .flat_map(|boundary| (0..region[boundary].len()).map(move |at| (boundary, at)))
                .collect();
            for (count, &x) in ends.iter().enumerate() {
                for &y in &ends[count..] {
                    let is_legal = match region[x.0][x.1] {
                        Spot::Zero | Spot::One => true,
                        Spot::Two => x != y,
                        letter => letter != region[y.0][y.1],
                    };
                    if is_legal {
                        pairs.push((index, x, y));
                    }
                }
            }
        }
        pairs
    }

    fn line(&self, index: usize, x_end: End, y_end: End) -> Line {
        let region = &self.0[index];
        let unused = self.0.iter().flat_map(letters).max().unwrap_or(0) + 1;
        let [new_x, new_y, z] = [0, 1, 2].map(|step| Spot::Letter(unused + step));
        let mut dead = Vec::new();
        // What the end becomes, and the walk from there back to it.
        let mut leave = |(boundary, at): End, new: Spot| {
            let mut walk = region[boundary].clone();
            walk.rotate_left(at);
            match walk[0] {
                Spot::Zero => return vec![Spot::One],
                Spot::One => walk[0] = new,
                Spot::Two => {
                    walk[0] = new;
                    dead.push(new);
                }
                letter => dead.push(letter),
            }
            walk.push(walk[0]);
            walk
        };
        let (mut from_x, from_y) = (leave(x_end, new_x), leave(y_end, new_y));
        let made = if x_end.0 != y_end.0 {
            vec![[from_x, vec![z], from_y, vec![z]].concat()]
        } else if x_end != y_end {
            let y_at = y_end.1 - x_end.1;
            from_x[y_at] = from_y[0];
            let sides = [&from_x[..=y_at], &from_x[y_at..]];
            sides.map(|side| [side, &[z]].concat()).into()
        } else if region[x_end.0][x_end.1] == Spot::Zero {
            vec![vec![new_x, z]; 2]
        } else {
            dead.push(new_x);
            vec![vec![z], [from_x, vec![z]].concat()]
        };
        let untouched = (0..region.len()).filter(|at| ![x_end.0, y_end.0].contains(at));
        Line {
            region: index,
            made,
            others: untouched.map(|at| region[at].clone()).collect(),
            dead,
        }
    }

    fn after(&self, line: &Line, sides: &[Vec<Boundary>]) -> Self {
        let mut regions = self.0.clone();
        regions.remove(line.region);
        for (made, side) in line.made.iter().zip(sides) {
            regions.push(side.iter().chain([made]).cloned().collect());
        }
        for boundary in regions.iter_mut().flatten() {
            boundary.retain(|spot| !line.dead.contains(spot));
        }
        Self(regions).reduced()
    }
}

/// The boundaries, with a count for those that are spelled alike.
fn kinds(boundaries: &[Boundary]) -> Vec<(&Boundary, usize)> {
    let mut kinds: Vec<(&Boundary, usize)> = Vec::new();
    for boundary in boundaries {
        match kinds.iter_mut().find(|kind| kind.0 == boundary) {
            Some(kind) => kind.1 += 1,
            None => kinds.push((boundary, 1)),
        }
    }
    kinds
}

/// Every way to deal the boundaries to two sides.
fn deals(boundaries: &[Boundary]) -> Vec<[Vec<Boundary>; 2]> {
    let mut deals = vec![[Vec::new(), Vec::new()]];
    for (boundary, count) in kinds(boundaries) {
        let with = |side: &[Boundary], copies| [side, &vec![boundary.clone(); copies]].concat();
        let mut longer = Vec::new();
        for [left, right] in &deals {
            longer.extend((0..=count).map(|some| [with(left, some), with(right, count - some)]));
        }
        deals = longer;
    }
    deals
}
