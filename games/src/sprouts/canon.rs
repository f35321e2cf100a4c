//! Splits a board into lands, and puts each land's regions and ports in canonical order.
//!
//! Colours pick the first region and settle each shape's symmetries; a walk from that region does
//! the rest. Where colours tie by chance a land can get two names, which only costs time. The
//! fingerprint hashes the whole order, never just the colours, so two lands never share a name.

use bytemuck::Zeroable;

use super::board::Board;
use super::shapes::{Shape, Shapes};
use super::slots::Slots;
use super::symmetry::{Freedom, Ranked, is_less, ranked};
use super::{MAX_LIVES, features, mix};
use crate::{Children, Fingerprint, LandSummary, Link, Part};

const UNNUMBERED: u16 = u16::MAX;

/// Two independent 64-bit hashes. Each step is one to one, so no state is lost on the way.
struct Hasher([u64; 2]);

impl Hasher {
    #[inline]
    fn absorb(&mut self, [x, y]: [u64; 2]) {
        let [a, b] = self.0;
        self.0 = [
            (a ^ x).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29),
            (b ^ y).wrapping_mul(0xc2b2_ae3d_27d4_eb4f).rotate_left(37),
        ];
    }

    #[inline]
    fn finish(mut self) -> Fingerprint {
        self.absorb([self.0[1] >> 17, 0]);
        self.absorb([0, self.0[0] >> 23]);
        Fingerprint(self.0)
    }
}

#[derive(Zeroable)]
pub(super) struct Canon {
    /// The regions of the latest land, in order.
    pub(super) regions: Slots<u16>,
    pub(super) region_count: u16,
    /// Its ports, in order.
    pub(super) ports: Slots<u16>,
    pub(super) port_count: u16,
    /// For each of its ports, the place in `ports`.
    pub(super) number: Slots<u16>,
    /// For each region, its claim to start a land. Zero once it is in one.
    claim: Slots<u64>,
    regions_left: u16,
    part_hash: Slots<u64>,
    region_colour: Slots<u32>,
    place: Slots<u16>,
    /// What a region's untouched spots add to the features of its links.
    zeros_feature: Slots<u32>,
    site: Slots<u32>,
    vicinity: Slots<u32>,
    port_colour: Slots<u32>,
    /// The later port of each of the latest land's links.
    links: Slots<u16>,
    link_count: u16,
    /// The ports of one region, which have a life each.
    order: [Ranked; MAX_LIVES],
    mirrored: [Ranked; MAX_LIVES],
}

impl Canon {
    pub(super) fn new() -> Box<Self> {
        bytemuck::zeroed_box()
    }

    /// Colours the board, ready for [`Canon::next_land`].
    #[inline]
    pub(super) fn start(&mut self, shapes: &Shapes, board: &Board) {
        self.regions_left = 0;
        for (index, region) in (0..).zip(&board.regions) {
            let shape = shapes.get(region.shape);
            let hash = mix(shape.hash[0], region.zeros.into());
            self.part_hash[index] = hash;
            self.zeros_feature[index] = features::of_far_zeros(region.zeros);
            self.regions_left += u16::from(!region.is_dropped);
            for (port, info) in region.port_range().zip(shapes.ports_of(shape)) {
                self.site[port] = info.site;
                self.vicinity[port] = info.vicinity;
                self.port_colour[port] = info.site ^ hash as u32;
                self.number[port] = UNNUMBERED;
            }
        }
        for (index, region) in (0..).zip(&board.regions) {
            let mut colour = self.part_hash[index] as u32;
            for port in region.port_range() {
                let far_side = self.port_colour[board.partner[port]];
                colour = colour.wrapping_add((self.port_colour[port] | 1).wrapping_mul(far_side));
            }
            self.region_colour[index] = colour;
            // The region with most ports pins down most of the others.
            let size = u64::from(region.ports + 1) << 48 | u64::from(region.zeros) << 32;
            let claim = size | u64::from(colour);
            self.claim[index] = if region.is_dropped { 0 } else { claim };
        }
    }

    /// Orders the next land and adds its summary to `out`. Returns false when none is left.
    #[inline]
    pub(super) fn next_land(&mut self, shapes: &Shapes, board: &Board, out: &mut Children) -> bool {
        let is_left = self.regions_left > 0;
        if is_left {
            self.order_land(shapes, board, out);
        }
        is_left
    }

    fn order_land(&mut self, shapes: &Shapes, board: &Board, out: &mut Children) {
        let (mut first, mut best_claim) = (0, 0);
        for index in 0..board.regions.len() as u16 {
            let is_better = self.claim[index] > best_claim;
            first = std::hint::select_unpredictable(is_better, index, first);
            best_claim = best_claim.max(self.claim[index]);
        }
        (self.region_count, self.port_count, self.link_count) = (0, 0, 0);
        self.enqueue(first);

        let (first_part, first_link) = (out.parts.len() as u32, out.links.len() as u32);
        let mut hasher = Hasher([0; 2]);
        let (mut lives, mut moves) = (0, 0.0);
        let mut place = 0;
        while place < self.region_count {
            let index = self.regions[place];
            let region = &board.regions[usize::from(index)];
            let shape = shapes.get(region.shape);
            let zeros = u64::from(region.zeros);
            hasher.absorb(shape.hash.map(|half| half.wrapping_add(zeros)));
            lives += u32::from(shape.lives + 3 * region.zeros);
            moves += shape.move_count.with_zeros(region.zeros);
            out.parts.push(Part {
                hash: self.part_hash[index],
                handle: region.shape,
                count: region.zeros,
            });

            // The common sizes are named, so that their loops are unrolled.
            let first = region.first_port;
            match region.ports {
                1 => self.number_ports(shapes, board, shape, (first, 1), &mut hasher),
                2 => self.number_ports(shapes, board, shape, (first, 2), &mut hasher),
                3 => self.number_ports(shapes, board, shape, (first, 3), &mut hasher),
                4 => self.number_ports(shapes, board, shape, (first, 4), &mut hasher),
                count => self.number_ports(shapes, board, shape, (first, count), &mut hasher),
            }
            place += 1;
        }
        self.regions_left -= self.region_count;

        self.add_links(board, out);
        out.lands.push(LandSummary {
            fingerprint: hasher.finish(),
            lives: lives - u32::from(self.port_count / 2),
            moves,
            parts: first_part..out.parts.len() as u32,
            links: first_link..out.links.len() as u32,
        });
    }

    /// Gives a region the next place, unless it has one. Branch-free: that is a coin toss.
    #[inline]
    fn enqueue(&mut self, index: u16) {
        let is_new = std::mem::take(&mut self.claim[index]) != 0;
        let place = std::hint::select_unpredictable(is_new, self.region_count, self.place[index]);
        self.regions[self.region_count] = index;
        self.region_count += u16::from(is_new);
        self.place[index] = place;
        // A place tells regions apart better than a colour does.
        self.region_colour[index] = u32::from(place).wrapping_mul(0x9e37_79b9);
    }

    /// Numbers `count` ports of a region from `first` on, and enqueues the regions beyond them.
    #[inline(always)]
    fn number_ports(
        &mut self,
        shapes: &Shapes,
        board: &Board,
        shape: &Shape,
        (first, count): (u16, u16),
        hasher: &mut Hasher,
    ) {
        let is_free = count > 1 && (!shape.freedoms.is_empty() || shape.has_mirror);
        if is_free {
            self.order_ports(shapes, board, shape, (first, count));
        }
        for offset in 0..count {
            let port = if is_free {
                self.order[usize::from(offset)] as u16
            } else {
                first + offset
            };
            let (number, far_side) = (self.port_count + offset, board.partner[port]);
            self.ports[number] = port;
            self.number[port] = number;
            let far_number = self.number[far_side];
            hasher.absorb([far_number.into(); 2]);
            self.links[self.link_count] = port;
            self.link_count += u16::from(far_number != UNNUMBERED);
            self.enqueue(board.owner[far_side]);
        }
        self.port_count += count;
    }

    /// Puts the ports in `self.order`, in the least order that the shape's symmetries allow.
    #[inline(always)]
    fn order_ports(
        &mut self,
        shapes: &Shapes,
        board: &Board,
        shape: &Shape,
        (first, count): (u16, u16),
    ) {
        let order = &mut self.order[..count.into()];
        for (offset, slot) in order.iter_mut().enumerate() {
            let port = first + offset as u16;
            let far_side = board.partner[port];
            let colour = self.region_colour[board.owner[far_side]] ^ self.site[far_side];
            let number = self.number[far_side];
            let is_open = number == UNNUMBERED;
            let rank = std::hint::select_unpredictable(is_open, colour | 1 << 31, number.into());
            *slot = ranked(rank, board.owner[far_side], port);
        }
        if count == 2 {
            // Whatever symmetry two ports have, it swaps them.
            return Freedom::Swap { first: 0 }.apply(order);
        }
        let freedoms = shapes.freedoms_of(shape);
        for freedom in freedoms {
            freedom.apply(order);
        }
        if shape.has_mirror {
            let mirrored = &mut self.mirrored[..count.into()];
            for (slot, port) in mirrored.iter_mut().zip(shapes.ports_of(shape)) {
                *slot = order[usize::from(port.mirror)];
            }
            for freedom in freedoms {
                freedom.apply(mirrored);
            }
            if is_less(mirrored, order) {
                order.copy_from_slice(mirrored);
            }
        }
    }

    #[inline]
    fn add_links(&self, board: &Board, out: &mut Children) {
        let feature = |near: u16, far: u16| {
            let zeros = self.zeros_feature[board.owner[far]];
            features::of_link(self.vicinity[near], self.site[far], zeros)
        };
        let ports = self.links.first(self.link_count).iter();
        out.links.extend(ports.map(|&later| {
            let earlier = board.partner[later];
            Link {
                parts: [
                    self.place[board.owner[earlier]],
                    self.place[board.owner[later]],
                ],
                features: [feature(earlier, later), feature(later, earlier)],
            }
        }));
    }
}
