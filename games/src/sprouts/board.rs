//! Regions wired together by their ports: the working form of a position.

use std::ops::Range;

use super::shape_moves::{NO_PORT, ShapeMove};
use super::shapes::{Fate, NEW_SPOT, ShapeId, Shapes};
use super::slots::Slots;

/// A region on the board.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub(super) shape: ShapeId,
    pub(super) zeros: u16,
    pub(super) first_port: u16,
    pub(super) ports: u16,
    pub(super) is_dropped: bool,
}

impl Placed {
    #[inline]
    pub(super) fn port_range(&self) -> Range<u16> {
        self.first_port..self.first_port + self.ports
    }
}

/// A region that changes takes fresh ports at the end, so that a change never moves the others.
#[derive(Default)]
pub(super) struct Board {
    pub(super) regions: Vec<Placed>,
    /// For each port, the port on the other side of its spot.
    pub(super) partner: Box<Slots<u16>>,
    /// For each port, its region.
    pub(super) owner: Box<Slots<u16>>,
    pub(super) port_count: u16,
}

impl Board {
    pub(super) fn clear(&mut self) {
        self.regions.clear();
        self.port_count = 0;
    }

    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.regions.clone_from(&other.regions);
        self.partner.copy_from(&other.partner, other.port_count);
        self.owner.copy_from(&other.owner, other.port_count);
        self.port_count = other.port_count;
    }

    /// The caller sees to the far sides of its ports.
    #[inline]
    pub(super) fn drop_region(&mut self, index: u16) {
        let region = &mut self.regions[usize::from(index)];
        (region.is_dropped, region.ports) = (true, 0);
    }

    /// Adds a region. The caller then [connects](Self::connect) its ports.
    pub(super) fn push(&mut self, shapes: &Shapes, shape: ShapeId, zeros: u16) {
        let index = self.regions.len() as u16;
        let region = self.allot(shapes, shape, zeros);
        for port in region.port_range() {
            self.owner[port] = index;
        }
        self.regions.push(region);
    }

    #[inline]
    pub(super) fn connect(&mut self, a: u16, b: u16) {
        self.partner[a] = b;
        self.partner[b] = a;
    }

    #[inline]
    fn allot(&mut self, shapes: &Shapes, shape: ShapeId, zeros: u16) -> Placed {
        let (first_port, ports) = (self.port_count, shapes.get(shape).ports);
        self.port_count += ports;
        Placed {
            shape,
            zeros,
            first_port,
            ports,
            is_dropped: false,
        }
    }

    /// Becomes `parent` after a move in region `index`, reduced. `zeros` go to the left side, which
    /// keeps the index, and to the right side, which comes last.
    #[inline]
    pub(super) fn play(
        &mut self,
        shapes: &mut Shapes,
        parent: &Self,
        index: u16,
        shape_move: &ShapeMove,
        zeros: [u16; 2],
    ) {
        self.copy_from(parent);

        let old_first = parent.regions[usize::from(index)].first_port;
        let right_index = parent.regions.len() as u16;
        let left = self.allot(shapes, shape_move.left, zeros[0]);
        self.regions[usize::from(index)] = left;
        let mut touched = [index; 4];
        let mut touched_count = 1;
        if let Some(right) = shape_move.right {
            let right = self.allot(shapes, right, zeros[1]);
            self.regions.push(right);
            touched[1] = right_index;
            touched_count = 2;
        }
        let wires = &shapes.wires[shape_move.first_wire as usize..];
        for (port, &wire) in (left.first_port..self.port_count).zip(wires) {
            let old_partner = self.partner[old_first.wrapping_add(wire & !NEW_SPOT)];
            let new_partner = left.first_port + (wire & !NEW_SPOT);
            let is_new = wire & NEW_SPOT != 0;
            self.connect(port, if is_new { new_partner } else { old_partner });
            let is_left = port < left.first_port + left.ports;
            self.owner[port] = if is_left { index } else { right_index };
        }

        for port in shape_move.killed {
            if port != NO_PORT {
                let far_side = self.partner[old_first + port];
                touched[touched_count] = self.change(shapes, far_side, Fate::Killed);
                touched_count += 1;
            }
        }
        for &region in &touched[..touched_count] {
            self.reduce(shapes, region);
        }
    }

    /// Drops a region with fewer than two lives, and gives one with up to three a single boundary.
    /// Sealing costs a neighbour no life, so this never spreads.
    #[inline]
    pub(super) fn reduce(&mut self, shapes: &mut Shapes, index: u16) {
        let region = &mut self.regions[usize::from(index)];
        if region.zeros > 0 || region.is_dropped {
            return;
        }
        let shape = shapes.get(region.shape);
        region.shape = shape.bare;
        if shape.lives < 2 {
            region.is_dropped = true;
            if std::mem::take(&mut region.ports) == 1 {
                let far_side = self.partner[region.first_port];
                self.change(shapes, far_side, Fate::Sealed);
            }
        }
    }

    /// Takes `port` out of its region, and returns the region's index.
    #[inline]
    pub(super) fn change(&mut self, shapes: &mut Shapes, port: u16, fate: Fate) -> u16 {
        let index = self.owner[port];
        let old = self.regions[usize::from(index)];
        let change = shapes.change(old.shape, port - old.first_port, fate);
        let new = self.allot(shapes, change.shape, old.zeros);
        let wires = &shapes.wires[change.first_wire as usize..];
        for (port, &wire) in new.port_range().zip(wires) {
            self.connect(port, self.partner[old.first_port + wire]);
            self.owner[port] = index;
        }
        self.regions[usize::from(index)] = new;
        index
    }
}
