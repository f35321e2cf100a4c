//! Finds the fragments of a board, from its leaves inward, and replaces them.

use super::super::board::Board;
use super::super::canon::Hasher;
use super::super::generator::Generator;
use super::super::region::{END, FIRST_LETTER};
use super::super::shapes::{Fate, NEW_SPOT, ShapeId, Wire};
use super::{FIRST_MARKER, MAX_LIVES, MAX_SHARED};
use crate::{Nimber, Position};

const NOBODY: u16 = u16::MAX;

/// Replacing takes fresh ports, and a board has only so many. No real land comes near.
const MAX_PORTS: u16 = 30_000;

/// A region, with the small clusters that hang from it alone.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    /// The region that this cluster hangs from.
    host: u16,
    lives: u16,
    pattern: u32,
    /// The first of the host's ports that leads here.
    first_far_side: u16,
}

/// A cluster that shares few spots with the rest of the board.
struct Fragment {
    region: u16,
    shared: [u16; MAX_SHARED],
    shared_count: usize,
    lives: u16,
    pattern: [u64; 2],
}

/// What replaces a fragment.
pub(super) struct Rule {
    regions: Vec<(ShapeId, u16)>,
    /// For each port of `regions`: a shared spot, or with [`NEW_SPOT`] another of these ports.
    wires: Vec<Wire>,
    /// The shared spots that the replacement does not see.
    sealed: Vec<u16>,
    heap: Nimber,
}

impl Generator {
    /// Replaces fragments of the child board by simpler ones, and returns the heap that this
    /// leaves beside it.
    #[inline]
    pub(in super::super) fn simplify_child(&mut self) -> Nimber {
        let mut heap = Nimber::ZERO;
        'afresh: while self.child.port_count < MAX_PORTS {
            let count = self.child.regions.len();
            let alone = Cluster {
                host: NOBODY,
                lives: 0,
                pattern: 0,
                first_far_side: 0,
            };
            self.fragments.clusters.clear();
            self.fragments.clusters.resize(count, alone);
            for start in 0..count as u16 {
                let mut region = start;
                while let Some(fragment) = self.fragment_at(region) {
                    let Some(&pattern) = self.fragments.patterns.get(&fragment.pattern) else {
                        self.prove_rule(&fragment);
                        continue 'afresh;
                    };
                    if self.fragments.rules[pattern as usize].is_some() {
                        heap += self.replace(&fragment, pattern);
                        continue 'afresh;
                    }
                    let board = &self.child;
                    let far_sides = fragment.shared[..fragment.shared_count]
                        .iter()
                        .map(|&port| board.partner[port]);
                    let host = board.owner[board.partner[fragment.shared[0]]];
                    if far_sides.clone().any(|port| board.owner[port] != host) {
                        break;
                    }
                    self.fragments.clusters[usize::from(region)] = Cluster {
                        host,
                        lives: fragment.lives - fragment.shared_count as u16,
                        pattern,
                        first_far_side: far_sides.fold(u16::MAX, u16::min),
                    };
                    // A later region has its turn anyway.
                    if host > start {
                        break;
                    }
                    region = host;
                }
            }
            break;
        }
        heap
    }

    #[inline]
    fn fragment_at(&self, index: u16) -> Option<Fragment> {
        let (board, clusters) = (&self.child, &self.fragments.clusters);
        let region = &board.regions[usize::from(index)];
        let shape = self.shapes.get(region.shape);
        let mut lives = shape.lives + 3 * region.zeros;
        if lives > MAX_LIVES[1] || region.ports == 0 || clusters[usize::from(index)].host != NOBODY
        {
            return None;
        }
        let mut hasher = Hasher(
            shape
                .hash
                .map(|half| half.wrapping_add(region.zeros.into())),
        );
        let (mut shared, mut shared_count) = ([0; MAX_SHARED], 0);
        for port in region.port_range() {
            let far_side = board.partner[port];
            let owner = usize::from(board.owner[far_side]);
            let guest = &clusters[owner];
            let mut word = 0;
            if guest.host == index {
                lives += if guest.first_far_side == port {
                    guest.lives
                } else {
                    0
                };
                word = u64::from(guest.pattern + 1) << 32
                    | u64::from(guest.first_far_side - region.first_port) << 16
                    | u64::from(far_side - board.regions[owner].first_port);
            } else {
                *shared.get_mut(shared_count)? = port;
                shared_count += 1;
            }
            hasher.absorb([word; 2]);
        }
        (lives <= MAX_LIVES[shared_count]).then_some(Fragment {
            region: index,
            shared,
            shared_count,
            lives,
            pattern: hasher.0,
        })
    }

    fn is_within(&self, fragment: &Fragment, mut region: u16) -> bool {
        while region != fragment.region && region != NOBODY {
            region = self.fragments.clusters[usize::from(region)].host;
        }
        region != NOBODY
    }

    fn replace(&mut self, fragment: &Fragment, pattern: u32) -> Nimber {
        for index in 0..self.child.regions.len() as u16 {
            if self.is_within(fragment, index) {
                self.child.drop_region(index);
            }
        }
        let board = &mut self.child;
        let rule = self.fragments.rules[pattern as usize].as_ref();
        let rule = rule.expect("the pattern has a rule");
        let first_port = board.port_count;
        for &(shape, zeros) in &rule.regions {
            board.push(&self.shapes, shape, zeros);
        }
        for (port, &wire) in (first_port..).zip(&rule.wires) {
            let partner = match wire & NEW_SPOT {
                0 => board.partner[fragment.shared[usize::from(wire)]],
                _ => first_port + (wire & !NEW_SPOT),
            };
            board.connect(port, partner);
        }
        for &spot in &rule.sealed {
            let far_side = board.partner[fragment.shared[usize::from(spot)]];
            board.change(&mut self.shapes, far_side, Fate::Sealed);
        }
        rule.heap
    }

    #[cold]
    fn prove_rule(&mut self, fragment: &Fragment) {
        let mut spare = || self.fragments.spare_boards.pop().unwrap_or_default();
        let (mut child, parent) = (spare(), spare());
        self.cut_out(fragment, &mut child);
        let child = std::mem::replace(&mut self.child, child);
        let parent = std::mem::replace(&mut self.parent, parent);
        let loaded = std::mem::take(&mut self.loaded);

        let position: Position = self.child_lands().into_iter().collect();
        let simpler = self.simpler_than(position);
        let rule = simpler.map(|(position, heap)| self.rule_for(&position, heap));
        let fragments = &mut self.fragments;
        fragments
            .patterns
            .insert(fragment.pattern, fragments.rules.len() as u32);
        fragments.rules.push(rule);

        self.loaded = loaded;
        fragments
            .spare_boards
            .push(std::mem::replace(&mut self.child, child));
        fragments
            .spare_boards
            .push(std::mem::replace(&mut self.parent, parent));
    }

    /// Sets `board` to the fragment alone, with a marker on each shared spot.
    fn cut_out(&mut self, fragment: &Fragment, board: &mut Board) {
        board.copy_from(&self.child);
        for index in 0..board.regions.len() as u16 {
            if !self.is_within(fragment, index) {
                board.drop_region(index);
            }
        }
        let marker = self
            .shapes
            .of_spelling(&[FIRST_LETTER, END], &mut Vec::new());
        for (zeros, &port) in (FIRST_MARKER..).zip(&fragment.shared[..fragment.shared_count]) {
            board.push(&self.shapes, marker, zeros);
            board.connect(port, board.port_count - 1);
        }
    }

    fn rule_for(&mut self, marked: &Position, heap: Nimber) -> Rule {
        let mut rule = Rule {
            regions: Vec::new(),
            wires: Vec::new(),
            sealed: Vec::new(),
            heap,
        };
        for land in marked.lands() {
            self.load(land);
            let board = &self.parent;
            let mut ports = Vec::new();
            for region in &board.regions {
                match region.zeros.checked_sub(FIRST_MARKER) {
                    Some(marker) => rule.sealed.extend((region.ports == 0).then_some(marker)),
                    None => {
                        rule.regions.push((region.shape, region.zeros));
                        ports.extend(region.port_range());
                    }
                }
            }
            let first = rule.wires.len();
            rule.wires.extend(ports.iter().map(|&port| {
                let far_side = board.partner[port];
                match ports.iter().position(|&other| other == far_side) {
                    Some(place) => NEW_SPOT | (first + place) as Wire,
                    None => board.regions[usize::from(board.owner[far_side])].zeros - FIRST_MARKER,
                }
            }));
        }
        rule
    }
}
