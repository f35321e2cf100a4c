//! Finds the fragments of a board, from its leaves inward, and replaces them.

use xxhash_rust::xxh3::xxh3_128;

use super::super::board::Board;
use super::super::generator::Generator;
use super::super::region::{END, FIRST_LETTER};
use super::super::shapes::{Fate, NEW_SPOT, ShapeId, Wire};
use super::{FIRST_MARKER, Fragments, MAX_LIVES, MAX_SHARED, rule_text};
use crate::{Fingerprint, Nimber, Position};

const NOBODY: u16 = u16::MAX;

/// Replacing takes fresh ports, and a board has only so many. No real land comes near.
const MAX_PORTS: u16 = 30_000;

/// A region, with the small clusters that hang from it alone: its guests.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    /// A hash of the shape, the untouched spots, and which guest is on which port.
    pattern: [u64; 2],
    /// The region that this cluster is a guest of.
    host: u16,
    lives: u16,
    /// How many of the region's ports lead to no guest.
    shared: u16,
}

impl Cluster {
    #[inline]
    fn is_fragment(&self) -> bool {
        let most_lives = MAX_LIVES[usize::from(self.shared).min(MAX_SHARED)];
        (1..=MAX_SHARED).contains(&self.shared.into()) & (self.lives <= most_lives)
    }
}

/// A small cluster that shares few spots with the rest of the board.
struct Fragment {
    region: u16,
    shared: [u16; MAX_SHARED],
    shared_count: usize,
    pattern: Fingerprint,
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
            self.find_leaves();
            while let Some(region) = self.fragments.waiting.pop() {
                let Some(fragment) = self.fragment_at(region) else {
                    continue;
                };
                let Some(&pattern) = self.fragments.patterns.get(&fragment.pattern) else {
                    self.prove_rule(&fragment);
                    continue 'afresh;
                };
                if self.fragments.rules[pattern as usize].is_some() {
                    heap += self.replace(&fragment, pattern);
                    continue 'afresh;
                }
                self.hand_to_host(&fragment, pattern);
            }
            break;
        }
        heap
    }

    /// Makes each region a cluster of its own, and lists those that are fragments.
    #[inline]
    fn find_leaves(&mut self) {
        let Fragments {
            clusters, waiting, ..
        } = &mut self.fragments;
        clusters.clear();
        clusters.extend(self.child.regions.iter().map(|region| {
            let shape = self.shapes.get(region.shape);
            Cluster {
                pattern: shape
                    .hash
                    .map(|half| half.wrapping_add(region.zeros.into())),
                host: NOBODY,
                lives: shape.lives + 3 * region.zeros,
                shared: region.ports,
            }
        }));
        waiting.clear();
        waiting.resize(clusters.len(), 0);
        let mut count = 0;
        for (index, cluster) in (0..).zip(clusters) {
            waiting[count] = index;
            count += usize::from(cluster.is_fragment());
        }
        waiting.truncate(count);
    }

    #[inline]
    fn fragment_at(&self, index: u16) -> Option<Fragment> {
        let (board, clusters) = (&self.child, &self.fragments.clusters);
        let cluster = &clusters[usize::from(index)];
        if cluster.host != NOBODY || !cluster.is_fragment() {
            return None;
        }
        let (mut ports, mut count) = ([0; 2 * MAX_SHARED], 0);
        for port in board.regions[usize::from(index)].port_range() {
            ports[count % ports.len()] = port;
            let beyond = &clusters[usize::from(board.owner[board.partner[port]])];
            count += usize::from(beyond.host != index);
        }
        Some(Fragment {
            region: index,
            shared: std::array::from_fn(|spot| ports[spot]),
            shared_count: count,
            pattern: Fingerprint(cluster.pattern),
        })
    }

    /// If all the fragment's shared spots lead to one region, it becomes that one's guest.
    #[inline]
    fn hand_to_host(&mut self, fragment: &Fragment, pattern: u32) {
        let board = &self.child;
        let ends = [0, fragment.shared_count - 1];
        let [first, last] = ends.map(|spot| board.partner[fragment.shared[spot]]);
        let host = board.owner[first];
        let Fragments {
            clusters, waiting, ..
        } = &mut self.fragments;
        // A cluster only grows, so one that is too large already has no use for its guests.
        if board.owner[last] != host || clusters[usize::from(host)].lives > MAX_LIVES[1] {
            return;
        }
        let guest = &mut clusters[usize::from(fragment.region)];
        guest.host = host;
        let (lives, shared) = (guest.lives, guest.shared);

        // A sum, since guests arrive in any order.
        let first_port = board.regions[usize::from(host)].first_port;
        let [first, last] = [first, last].map(|port| u64::from(port - first_port));
        let seat = u64::from(pattern) << 32 | first << 16 | last;
        let hash = xxh3_128(&seat.to_le_bytes());
        let cluster = &mut clusters[usize::from(host)];
        for (sum, half) in cluster
            .pattern
            .iter_mut()
            .zip([hash as u64, (hash >> 64) as u64])
        {
            *sum = sum.wrapping_add(half);
        }
        cluster.lives += lives - shared;
        cluster.shared -= shared;
        if cluster.is_fragment() {
            waiting.push(host);
        }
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
        let simpler = self.simpler_than(position.clone());
        let text = (simpler.as_ref()).map(|(simpler, heap)| rule_text(&position, simpler, *heap));
        self.new_rules.extend(text);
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
