//! The ways to renumber a shape's ports that leave the shape as it is.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::outline::{Colour, Outline, PORT};

/// A port to be put in order: its colour in the high half, then the region beyond it, then itself.
pub(super) type Ranked = u64;

#[inline]
pub(super) fn ranked(colour: u32, beyond: u16, port: u16) -> Ranked {
    u64::from(colour) << 32 | u64::from(beyond) << 16 | u64::from(port)
}

/// Compares the colours alone.
#[inline(always)]
pub(super) fn is_less(ours: &[Ranked], theirs: &[Ranked]) -> bool {
    let colours = ours.iter().zip(theirs).map(|(a, b)| (a >> 32, b >> 32));
    colours.rfold(false, |later, (a, b)| a < b + u64::from(later))
}

/// One freedom in the order of a shape's ports, counted from port `first`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Freedom {
    /// Two ports may trade places. The usual case of the other two, and much cheaper.
    Swap { first: u16 },
    /// A boundary with `ports` ports looks the same when turned by `step` of them.
    Turn { first: u16, ports: u16, step: u16 },
    /// `count` equal boundaries of `ports` ports each may come in any order.
    Shuffle { first: u16, ports: u16, count: u16 },
}

impl Freedom {
    /// Uses the freedom to make the colours of `order` least. Ties stay as they are, which makes
    /// a canonical order its own canonical order.
    #[inline(always)]
    pub(super) fn apply(self, order: &mut [Ranked]) {
        // The common sizes are named, so that their loops are unrolled.
        match self {
            Self::Swap { first } => shuffle(&mut order[first.into()..][..2], 1),
            Self::Turn { first, ports, step } => {
                let cycle = &mut order[first.into()..];
                match (ports, step) {
                    (3, 1) => turn(&mut cycle[..3], 1),
                    (4, 1) => turn(&mut cycle[..4], 1),
                    _ => turn(&mut cycle[..ports.into()], step.into()),
                }
            }
            Self::Shuffle {
                first,
                ports,
                count,
            } => {
                let blocks = &mut order[first.into()..];
                match (ports, count) {
                    (2, 2) => shuffle(&mut blocks[..4], 2),
                    _ => shuffle(&mut blocks[..usize::from(ports * count)], ports.into()),
                }
            }
        }
    }
}

/// Turns `cycle` by the multiple of `step` that makes it least.
#[inline(always)]
fn turn(cycle: &mut [Ranked], step: usize) {
    let length = cycle.len();
    let at = |start: usize, offset: usize| {
        let place = start + offset;
        cycle[place.checked_sub(length).unwrap_or(place)]
    };
    // Equal neighbours have equal colours, but a start may still cut one in two.
    let cuts = |start: usize| (at(start, 0) >> 16) as u16 == (at(start, length - 1) >> 16) as u16;
    let (mut best, mut start) = (0, step);
    while start < length {
        let differences = (0..length).map(|it| (at(start, it) >> 32).cmp(&(at(best, it) >> 32)));
        let order = differences.fold(Ordering::Equal, Ordering::then);
        if order.then(cuts(start).cmp(&cuts(best))).is_lt() {
            best = start;
        }
        start += step;
    }
    for _ in 0..best {
        (1..length).for_each(|place| cycle.swap(place - 1, place));
    }
}

/// Sorts blocks of `width` ports.
#[inline(always)]
fn shuffle(blocks: &mut [Ranked], width: usize) {
    for newest in 1..blocks.len() / width {
        for block in (0..newest).rev() {
            let (left, right) = blocks[block * width..][..2 * width].split_at_mut(width);
            let swap = is_less(right, left);
            for (a, b) in left.iter_mut().zip(right) {
                (*a, *b) = (
                    select_unpredictable(swap, *b, *a),
                    select_unpredictable(swap, *a, *b),
                );
            }
            if !swap {
                break;
            }
        }
    }
}

/// What the symmetries of a shape do to one port.
#[derive(Clone, Copy, Debug)]
pub(super) struct Role {
    /// The least port that some symmetry takes this one to.
    pub(super) orbit: u16,
    /// Ports with the same twin can trade places while all others stay.
    pub(super) twin: u16,
    /// The port that stands in this one's place in the mirror image.
    pub(super) mirror: u16,
}

fn period(cycle: &[Colour]) -> usize {
    let length = cycle.len();
    let repeats =
        |&step: &usize| length.is_multiple_of(step) && cycle[step..] == cycle[..length - step];
    (1..=length / 2).find(repeats).unwrap_or(length)
}

/// Appends the freedoms of the traced shape, turns before shuffles, and fills in its ports' roles.
/// Returns whether the mirror image is a further freedom.
pub(super) fn analyse(
    outline: &Outline,
    freedoms: &mut Vec<Freedom>,
    roles: &mut Vec<Role>,
) -> bool {
    let first_freedom = freedoms.len();
    let is_lone_boundary = outline.walks[0].boundaries().count() == 1;
    let mut boundaries = outline.walks[0].boundaries().peekable();
    roles.clear();
    while let Some(boundary) = boundaries.next() {
        let mut count = 1;
        while boundaries.next_if_eq(&boundary).is_some() {
            count += 1;
        }
        let ports = boundary.iter().filter(|&&colour| colour == PORT).count() as u16;
        if ports == 0 {
            continue;
        }
        let step = ports / (boundary.len() / period(boundary)) as u16;
        let class = roles.len() as u16;
        for first in (0..count).map(|index| class + index * ports) {
            match ports {
                _ if step == ports => {}
                2 => freedoms.push(Freedom::Swap { first }),
                _ => freedoms.push(Freedom::Turn { first, ports, step }),
            }
            roles.extend((0..ports).map(|offset| Role {
                orbit: class + offset % step,
                twin: match boundary.len() {
                    _ if ports == 1 => class,
                    2 => first,
                    3 if is_lone_boundary => first,
                    _ => first + offset,
                },
                mirror: first + offset,
            }));
        }
        let first = class;
        match (count, ports) {
            (1, _) => {}
            (2, 1) => freedoms.push(Freedom::Swap { first }),
            _ => freedoms.push(Freedom::Shuffle {
                first,
                ports,
                count,
            }),
        }
    }
    outline.is_mirror_symmetric
        && roles.len() > 1
        && add_mirror(outline, &freedoms[first_freedom..], roles)
}

fn add_mirror(outline: &Outline, freedoms: &[Freedom], roles: &mut [Role]) -> bool {
    let letters: Vec<_> = outline.walks[0].port_letters().collect();
    for (role, letter) in roles.iter_mut().zip(outline.walks[1].port_letters()) {
        let image = letters.iter().position(|&other| other == letter);
        role.mirror = image.expect("both walks pass the same ports") as u16;
    }
    for port in 0..roles.len() {
        let image = usize::from(roles[port].mirror);
        roles[port].orbit = roles[port].orbit.min(roles[image].orbit);
    }
    // The mirror adds nothing if turns and shuffles can undo it.
    let mut order: Vec<_> = roles
        .iter()
        .map(|role| ranked(role.mirror.into(), 0, 0))
        .collect();
    freedoms
        .iter()
        .for_each(|freedom| freedom.apply(&mut order));
    !order.is_sorted()
}
