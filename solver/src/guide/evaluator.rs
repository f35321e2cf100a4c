//! One network's pass from a land to its outputs, in whole numbers up to the dense layers.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use prefetch_index::prefetch_index;
use sprouts_games::{Children, LandSummary, Link, MoveGenerator, Part};

use super::Weights;
use super::network::{OUTPUTS, PART_WIDTH, POOLED, ROW_SCALE, Size, WIDTH};

const PART_SLOTS: usize = 1 << 12;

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

#[inline(always)]
fn slot_of(part: Part) -> usize {
    part.hash as usize % PART_SLOTS
}

/// A network, with the vectors of the parts that it saw last.
pub(super) struct Evaluator<const H: usize> {
    weights: Arc<Weights<H>>,
    /// Whether it is told how large the parts are.
    has_sizes: bool,
    /// For each slot, a part's hash and where in `part_vectors` it is.
    part_slots: Vec<(u64, u32)>,
    part_vectors: Vec<PartVectors>,
    features: Vec<u32>,
    land: Vec<PartVectors>,
    link_rows: Vec<[Option<u32>; 2]>,
}

impl<const H: usize> Evaluator<H> {
    pub(super) fn new(weights: Arc<Weights<H>>, has_sizes: bool) -> Self {
        Self {
            weights,
            has_sizes,
            part_slots: vec![(0, u32::MAX); PART_SLOTS],
            part_vectors: Vec::with_capacity(PART_SLOTS),
            features: Vec::new(),
            land: Vec::new(),
            link_rows: Vec::new(),
        }
    }

    /// Puts the vectors of `part` in `self.land[at]`.
    #[inline(always)]
    fn load_part(&mut self, generator: &dyn MoveGenerator, part: Part, at: usize) {
        let (hash, place) = &mut self.part_slots[slot_of(part)];
        if *place == u32::MAX {
            *place = self.part_vectors.len() as u32;
            self.part_vectors.push(PartVectors::zeroed());
        }
        let vectors = &mut self.part_vectors[*place as usize];
        if *hash != part.hash {
            *hash = part.hash;
            *vectors = PartVectors::zeroed();
            self.features.clear();
            generator.describe(part, &mut self.features);
            if self.has_sizes {
                generator.describe_size(part, &mut self.features);
            }
            for &feature in &self.features {
                let Some(row) = self.weights.parts.get(feature) else {
                    continue;
                };
                for (vector, third) in vectors.iter_mut().zip(row.as_chunks().0) {
                    vector.add(third);
                }
            }
        }
        // One at a time, since a copy of all three would be a call.
        for (copy, vector) in self.land[at].iter_mut().zip(vectors) {
            *copy = *vector;
        }
    }

    /// Starts to pull what a land needs into the processor's cache, where it seldom is.
    #[inline(always)]
    pub(super) fn prepare<'a>(
        &'a mut self,
        children: &'a Children,
        land: &LandSummary,
    ) -> Prepared<'a, H> {
        let (parts, links) = children.sketch(land);
        for &part in parts {
            let (_, place) = self.part_slots[slot_of(part)];
            for vector in self.part_vectors.get(place as usize).into_iter().flatten() {
                prefetch_index(&vector.0[..], 0);
                prefetch_index(&vector.0[..], WIDTH / 2);
            }
        }
        self.link_rows.clear();
        for link in links {
            let rows = &self.weights.links;
            self.link_rows.push([
                rows.prefetch(link.features[0]),
                rows.prefetch(link.features[1]),
            ]);
        }
        Prepared {
            evaluator: self,
            parts,
            links,
            size: Size::of(land),
        }
    }
}

/// A land whose rows the evaluator has looked up.
pub(super) struct Prepared<'a, const H: usize> {
    evaluator: &'a mut Evaluator<H>,
    parts: &'a [Part],
    links: &'a [Link],
    size: Size,
}

impl<const H: usize> Prepared<'_, H> {
    #[inline(always)]
    pub(super) fn outputs(self, generator: &dyn MoveGenerator) -> [f32; OUTPUTS] {
        const FIRST: usize = 0;
        const MESSAGE: usize = 1;
        const SECOND: usize = 2;
        let Self {
            evaluator,
            parts,
            links,
            size,
        } = self;
        if evaluator.land.len() < parts.len() {
            evaluator.land.resize(parts.len(), PartVectors::zeroed());
        }
        for (at, &part) in parts.iter().enumerate() {
            evaluator.load_part(generator, part, at);
        }
        let (
            Weights {
                dense,
                links: link_rows,
                ..
            },
            vectors,
        ) = (&*evaluator.weights, &mut evaluator.land[..parts.len()]);
        for (link, places) in links.iter().zip(&evaluator.link_rows) {
            for side in 0..2 {
                let mut message = vectors[usize::from(link.parts[1 - side])][MESSAGE];
                message.add(places[side].map_or(&[0; WIDTH], |it| link_rows.at(it)));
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
        dense.forward(&pooled, size).outputs
    }
}
