//! What a guide sees of a region. A change here calls for training the guide again.

use super::mix;
use super::outline::{PORT, Walk};
use super::region::{token, tokens};
use super::shapes::{ShapeId, Shapes};

#[derive(Clone, Copy)]
enum Kind {
    Shape,
    ShapeAndZeros,
    Zeros,
    ZeroCycle,
    ShapeAndCycle,
    Size,
    Boundary,
    BoundaryAndZeros,
    Length,
    Run,
    ZerosFrom,
    ShapeAndZerosFrom,
}

/// Keeps counts below `from` apart, and folds the others by six, the period that nimbers mostly
/// have in untouched spots. Lands larger than any in training then still look familiar.
#[inline]
fn fold(zeros: u16, from: u16) -> u64 {
    zeros.min(from + zeros.saturating_sub(from) % 6).into()
}

/// A hash of the run of three around `place`, the same in a mirror.
fn run_at(kinds: &[u8], place: usize) -> u64 {
    let [before, after] = [kinds.len() - 1, 1].map(|step| kinds[(place + step) % kinds.len()]);
    u64::from_le_bytes([
        kinds[place],
        before.min(after),
        before.max(after),
        0,
        0,
        0,
        0,
        0,
    ])
}

pub(super) fn describe(shapes: &Shapes, id: ShapeId, zeros: u16, out: &mut Vec<u32>) {
    let shape = shapes.get(id);
    let mut add = |kind: Kind, a: u64, b: u64| out.push(mix(mix(a, kind as u64), b) as u32);
    add(Kind::Shape, shape.hash[0], 0);
    add(Kind::ShapeAndZeros, shape.hash[0], fold(zeros, 4));
    add(Kind::Zeros, fold(zeros, 6), 0);
    add(Kind::ZeroCycle, fold(zeros, 2), shape.lives.min(12).into());
    if zeros > 0 {
        add(Kind::ShapeAndCycle, shape.hash[0], fold(zeros, 1));
    }
    add(
        Kind::Size,
        shape.lives.min(24).into(),
        shape.ports.min(8).into(),
    );

    let mut kinds = Vec::with_capacity(16);
    for token in tokens(shapes.code(id)) {
        kinds.push((token & !token::LAST).min(token::OPEN));
        if token & token::LAST == 0 {
            continue;
        }
        // The runs tell short boundaries apart, whichever way round they are walked.
        let runs = (0..kinds.len()).map(|place| run_at(&kinds, place));
        let hash = runs
            .clone()
            .fold(0, |sum: u64, run| sum.wrapping_add(mix(run, 0)));
        add(Kind::Boundary, hash, 0);
        add(Kind::BoundaryAndZeros, hash, fold(zeros, 3));
        if kinds.len() > 4 {
            add(Kind::Length, kinds.len().min(16) as u64, 0);
            runs.for_each(|run| add(Kind::Run, run, 0));
        }
        kinds.clear();
    }
}

/// A feature for each step that the untouched spots reach, so a region larger than any in training
/// looks like the largest.
pub(super) fn describe_size(shapes: &Shapes, id: ShapeId, zeros: u16, out: &mut Vec<u32>) {
    let reached = |steps: &'static [u16]| steps.iter().filter(move |&&step| step <= zeros);
    for &step in reached(&[2, 4, 6, 8, 10, 13, 16, 20, 25, 31, 40, 52, 70]) {
        out.push(mix(Kind::ZerosFrom as u64, step.into()) as u32);
    }
    let shape = mix(shapes.get(id).hash[0], Kind::ShapeAndZerosFrom as u64);
    for &step in reached(&[7, 16]) {
        out.push(mix(shape, step.into()) as u32);
    }
}

/// What a link tells the region on one side: `vicinity` is there, and the rest is beyond.
#[inline]
pub(super) fn of_link(vicinity: u32, site: u32, far_zeros: u32) -> u32 {
    vicinity ^ site.wrapping_add(far_zeros)
}

/// The untouched spots beyond a link, for [`of_link`].
#[inline]
pub(super) fn of_far_zeros(zeros: u16) -> u32 {
    fold(zeros, 4) as u32 * 0x0123_4567
}

/// For each port, a hash of the sightings within two steps of it.
pub(super) fn vicinities(walk: &Walk) -> impl Iterator<Item = u32> {
    walk.boundaries().flat_map(|boundary| {
        let length = boundary.len();
        let ports = (0..length).filter(|&place| boundary[place] == PORT);
        ports.map(move |place| {
            let at = |step: usize| u64::from(boundary[(place + step) % length].min(PORT + 1));
            let ahead = at(1) << 4 | at(2);
            let behind = at(2 * length - 1) << 4 | at(2 * length - 2);
            mix(
                ahead.min(behind) << 8 | ahead.max(behind),
                length.min(6) as u64,
            ) as u32
        })
    })
}
