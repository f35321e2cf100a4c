//! One thread's evaluation of the guide.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;
use sprouts_games::{Children, Fingerprint, Glimpse, Mover, Part};

use super::Weights;
use super::network::{OUTPUTS, PART_WIDTH, POOLED, ROW_SCALE, Size, WIDTH};

const PART_SLOTS: usize = 1 << 12;
const GUESS_SLOTS: usize = 1 << 14;

/// Sums wrap round only in lands far too large to solve, and then only mislead.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Vector([i16; WIDTH]);

impl Vector {
    #[inline(always)]
    fn add<T: Copy + Into<i16>>(&mut self, other: &[T; WIDTH]) {
        let (mut sum, other) = (self.0, *other);
        for lane in 0..WIDTH {
            sum[lane] = sum[lane].wrapping_add(other[lane].into());
        }
        self.0 = sum;
    }

    #[inline(always)]
    fn clipped(mut self) -> Self {
        for lane in &mut self.0 {
            *lane = (*lane).max(0);
        }
        self
    }
}

type PartVectors = [Vector; PART_WIDTH / WIDTH];

/// What the search keeps of a network's outputs.
pub(crate) trait Reading: Copy + Default {
    fn of(outputs: &[f32; OUTPUTS], size: Size) -> Self;
}

pub(crate) struct Guesser<R> {
    weights: Arc<Weights>,
    /// For each slot, a part's hash and where in `part_vectors` it is.
    part_slots: Vec<(u64, u32)>,
    part_vectors: Vec<PartVectors>,
    /// A land is a child of many.
    guesses: Vec<(u64, R)>,
    features: Vec<u32>,
    land: Vec<PartVectors>,
}

impl<R: Reading> Guesser<R> {
    pub(crate) fn new(weights: Arc<Weights>) -> Self {
        Self {
            weights,
            part_slots: vec![(0, u32::MAX); PART_SLOTS],
            part_vectors: Vec::with_capacity(PART_SLOTS),
            guesses: vec![Default::default(); GUESS_SLOTS],
            features: Vec::new(),
            land: Vec::new(),
        }
    }

    /// `land` is one of `children`, which `mover` has just made.
    #[inline]
    pub(crate) fn guess(&mut self, mover: &dyn Mover, children: &Children, land: &Glimpse) -> R {
        let Fingerprint([slot, tag]) = land.fingerprint;
        let slot = slot as usize % GUESS_SLOTS;
        if self.guesses[slot].0 != tag {
            self.guesses[slot] = (tag, evaluate(self, mover, children, land));
        }
        self.guesses[slot].1
    }

    /// Appends the vectors of `part` to `self.land`.
    #[inline(always)]
    fn add_part(&mut self, mover: &dyn Mover, part: Part) {
        let (hash, place) = &mut self.part_slots[part.hash as usize % PART_SLOTS];
        if *place == u32::MAX {
            *place = self.part_vectors.len() as u32;
            self.part_vectors.push(PartVectors::zeroed());
        }
        let vectors = &mut self.part_vectors[*place as usize];
        if *hash != part.hash {
            *hash = part.hash;
            *vectors = PartVectors::zeroed();
            self.features.clear();
            mover.describe(part, &mut self.features);
            for &feature in &self.features {
                let Some(row) = self.weights.parts.get(feature) else {
                    continue;
                };
                for (vector, third) in vectors.iter_mut().zip(row.as_chunks().0) {
                    vector.add(third);
                }
            }
        }
        self.land.push(*vectors);
    }
}

/// Compiled for each kind of processor, and chosen at run time.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn evaluate<R: Reading>(
    guesser: &mut Guesser<R>,
    mover: &dyn Mover,
    children: &Children,
    land: &Glimpse,
) -> R {
    const FIRST: usize = 0;
    const MESSAGE: usize = 1;
    const SECOND: usize = 2;
    let (parts, links) = children.sketch(land);
    guesser.land.clear();
    for &part in parts {
        guesser.add_part(mover, part);
    }
    let (
        Weights {
            dense,
            links: link_rows,
            ..
        },
        vectors,
    ) = (&*guesser.weights, &mut guesser.land);
    for link in links {
        for side in 0..2 {
            let mut message = vectors[usize::from(link.parts[1 - side])][MESSAGE];
            message.add(link_rows.get(link.features[side]).unwrap_or(&[0; WIDTH]));
            vectors[usize::from(link.parts[side])][FIRST].add(&message.0);
        }
    }
    for link in links {
        for side in 0..2 {
            let message = vectors[usize::from(link.parts[1 - side])][FIRST].clipped();
            vectors[usize::from(link.parts[side])][SECOND].add(&message.0);
        }
    }
    let mut sums = [Vector::zeroed(); 2];
    for part in vectors.iter() {
        sums[0].add(&part[FIRST].clipped().0);
        sums[1].add(&part[SECOND].clipped().0);
    }
    let mut pooled = [0.0; POOLED];
    for (input, &sum) in pooled.iter_mut().zip(bytemuck::cast_slice::<_, i16>(&sums)) {
        *input = f32::from(sum) / ROW_SCALE;
    }
    let size = Size::of(land);
    R::of(&dense.forward(&pooled, size).outputs, size)
}
