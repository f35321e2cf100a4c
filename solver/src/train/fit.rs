//! Gradient descent over the lessons.

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use multiversion::multiversion;

use super::Lessons;
use super::example::Label;
use super::lessons::Lesson;
use super::model::{Embedding, Layers, Row, dot, unclipped};
use crate::guide::network::{
    HEAP_CLASSES, LOSS_WORK, NIMBERS, OUTPUTS, PART_WIDTH, POOLED, WIDTH, WIN_WORK, add_scaled,
    chances, clip, log2,
};
use crate::guide::{Guide, Weights};

/// As many as fit in [`Guide::MAX_BYTES`].
const PART_ROWS: usize = 13_000;
const LINK_ROWS: usize = 20_000;

const BATCH: usize = 64;
const DENSE_RATE: f32 = 0.004;
const ROW_RATE: f32 = 0.025;
/// The share of those rates for a guide that is trained already. The full rates would wipe it.
const GOING_ON: f32 = 0.3;
const FIRST_REACH: f32 = 0.08;
/// How much an error in the work counts beside one in the nimber.
const LOSS_WEIGHT: f32 = 0.4;
const WIN_WEIGHT: f32 = 0.07;

/// Proofs hold far more wins than losses, the more so the larger the land, which would teach that
/// large lands are never lost. So at each size, inexact labels weigh this much of the exact ones.
const LACK_SHARE: f32 = 1.0;

const SIZE_CLASSES: usize = 32;

fn size_class(lesson: &Lesson) -> usize {
    usize::from(lesson.size.lives / 2).min(SIZE_CLASSES - 1)
}

/// Exact nimbers of large lands are scarce and matter most, so they are studied again in each
/// pass for every this many lives.
const LIVES_PER_REPEAT: u16 = 18;

/// One lesson in this many is held back, to measure the fit.
const HELD_BACK: usize = 50;

/// A trained guide, and how it does on lessons that were held back.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The guide.
    pub guide: Guide,
    /// The share of nimbers that it guesses right.
    pub accuracy: f64,
    /// Its mean surprise at a fact, in bits.
    pub surprise: f64,
    /// Its mean error in the work of a proof, in doublings.
    pub work_error: f64,
}

type Vector = [f32; WIDTH];
const FIRST: usize = 0;
const MESSAGE: usize = 1;
const SECOND: usize = 2;

impl Row<PART_WIDTH> {
    #[inline(always)]
    fn third(&mut self, which: usize) -> &mut Vector {
        &mut self.0.as_chunks_mut().0[which]
    }
}

struct Trainer<'a> {
    lessons: &'a Lessons,
    layers: Layers,
    parts: Embedding<PART_WIDTH>,
    links: Embedding<WIDTH>,
    /// The rows of each of the lessons' distinct parts, and the row of each link feature.
    part_rows: Vec<Box<[u16]>>,
    link_rows: Vec<Option<u16>>,
    lack_weights: [f32; SIZE_CLASSES],
    vectors: Vec<Row<PART_WIDTH>>,
    gradients: Vec<Row<PART_WIDTH>>,
}

#[derive(Default)]
struct Tally {
    lessons: f64,
    nimbers: f64,
    right: f64,
    surprise: f64,
    works: f64,
    work_error: f64,
}

/// The gradient of the outputs. A nimber that a land lacks is evidence for all the others.
#[inline(always)]
fn judge(
    label: &Label,
    lack_weight: f32,
    outputs: &[f32; OUTPUTS],
    tally: &mut Tally,
) -> [f32; OUTPUTS] {
    let mut gradient = [0.0; OUTPUTS];
    let chances = chances(outputs);
    let nimber = label.nimber.map(|nimber| usize::from(nimber.0));
    let is_allowed = |class: usize| match nimber {
        Some(nimber) => class == nimber.min(NIMBERS - 1),
        None => class == NIMBERS - 1 || label.lacks >> class & 1 == 0,
    };
    let allowed = (0..NIMBERS).filter(|&class| is_allowed(class));
    let likelihood = allowed.map(|class| chances[class]).sum::<f32>() + 1e-9;
    let weight = if nimber.is_some() { 1.0 } else { lack_weight };
    for (class, &chance) in chances.iter().enumerate() {
        let target = if is_allowed(class) {
            chance / likelihood
        } else {
            0.0
        };
        gradient[class] = weight * (chance - target);
    }
    tally.lessons += 1.0;
    tally.surprise -= f64::from(log2(likelihood));
    if nimber.is_some() {
        tally.nimbers += 1.0;
        tally.right += f64::from(chances.iter().all(|&chance| chance <= likelihood));
    }

    let loss = nimber.map(|nimber| (LOSS_WORK + nimber.min(HEAP_CLASSES - 1), label.loss_cost));
    for (output, cost) in (WIN_WORK..).zip(label.win_costs).chain(loss) {
        if cost.is_finite() {
            let error = outputs[output] - log2(cost + 1.0);
            let weight = if output < WIN_WORK {
                LOSS_WEIGHT
            } else {
                WIN_WEIGHT
            };
            gradient[output] = weight * error.clamp(-2.0, 2.0);
            tally.works += 1.0;
            tally.work_error += f64::from(error.abs());
        }
    }
    gradient
}

impl Trainer<'_> {
    /// Each link of `lesson` both ways: the part that hears, the part that speaks, and the row.
    #[inline(always)]
    fn messages<'a>(
        lessons: &'a Lessons,
        lesson: &Lesson,
    ) -> impl Iterator<Item = (usize, usize, usize)> + use<'a> {
        lessons.links[lesson.links.clone()].iter().flat_map(|link| {
            let [a, b] = link.parts.map(usize::from);
            [
                (a, b, link.features[0] as usize),
                (b, a, link.features[1] as usize),
            ]
        })
    }

    /// The same sums as the search's guesser makes, in floating point.
    #[inline(always)]
    fn pool(&mut self, lesson: &Lesson) -> [f32; POOLED] {
        let vectors = &mut self.vectors;
        vectors.clear();
        for &part in &self.lessons.parts[lesson.parts.clone()] {
            let mut sum = [0.0; PART_WIDTH];
            for &row in &self.part_rows[part as usize] {
                add_scaled(&mut sum, &self.parts.rows[usize::from(row)].0, 1.0);
            }
            vectors.push(Row(sum));
        }
        for (to, from, feature) in Self::messages(self.lessons, lesson) {
            let mut message = *vectors[from].third(MESSAGE);
            if let Some(row) = self.link_rows[feature] {
                add_scaled(&mut message, &self.links.rows[usize::from(row)].0, 1.0);
            }
            add_scaled(vectors[to].third(FIRST), &message, 1.0);
        }
        for (to, from, _) in Self::messages(self.lessons, lesson) {
            let message = clip(*vectors[from].third(FIRST));
            add_scaled(vectors[to].third(SECOND), &message, 1.0);
        }
        let mut sums = [[0.0; WIDTH]; 2];
        for part in vectors {
            add_scaled(&mut sums[0], &clip(*part.third(FIRST)), 1.0);
            add_scaled(&mut sums[1], &clip(*part.third(SECOND)), 1.0);
        }
        bytemuck::cast(sums)
    }

    #[inline(always)]
    fn update_rows(&mut self, lesson: &Lesson, of_pooled: [f32; POOLED], rate: f32) {
        let of_sums: [Vector; 2] = bytemuck::cast(of_pooled);
        let (vectors, gradients) = (&mut self.vectors, &mut self.gradients);
        gradients.clear();
        for part in vectors.iter_mut() {
            let of_second = unclipped(of_sums[1], part.third(SECOND));
            gradients.push(Row(bytemuck::cast([of_sums[0], [0.0; WIDTH], of_second])));
        }
        for (to, from, _) in Self::messages(self.lessons, lesson) {
            let of_message = *gradients[to].third(SECOND);
            add_scaled(gradients[from].third(FIRST), &of_message, 1.0);
        }
        for (gradient, part) in gradients.iter_mut().zip(vectors) {
            *gradient.third(FIRST) = unclipped(*gradient.third(FIRST), part.third(FIRST));
        }
        for (to, from, feature) in Self::messages(self.lessons, lesson) {
            let of_message = *gradients[to].third(FIRST);
            add_scaled(gradients[from].third(MESSAGE), &of_message, 1.0);
            if let Some(row) = self.link_rows[feature] {
                let square = dot(&of_message, &of_message) / WIDTH as f32;
                self.links.step(row, &of_message, square, rate);
            }
        }
        for (&part, Row(gradient)) in self.lessons.parts[lesson.parts.clone()]
            .iter()
            .zip(&*gradients)
        {
            let square = dot(gradient, gradient) / PART_WIDTH as f32;
            for &row in &self.part_rows[part as usize] {
                self.parts.step(row, gradient, square, rate);
            }
        }
    }
}

/// Goes through one batch, and learns from it at the share `pace` of the full rates.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn study(trainer: &mut Trainer, batch: &[u32], pace: Option<f32>, tally: &mut Tally) {
    for &index in batch {
        let lesson = &trainer.lessons.all[index as usize];
        let pooled = trainer.pool(lesson);
        let seen = trainer.layers.dense.forward(&pooled, lesson.size);
        let of_outputs = judge(
            &lesson.label,
            trainer.lack_weights[size_class(lesson)],
            &seen.outputs,
            tally,
        );
        if let Some(pace) = pace {
            let of_pooled = trainer
                .layers
                .backward(&pooled, lesson.size, &seen, &of_outputs);
            trainer.update_rows(lesson, of_pooled, pace * ROW_RATE);
        }
    }
    if let Some(pace) = pace {
        trainer.layers.step(pace * DENSE_RATE);
    }
}

impl Lessons {
    fn lack_weights(&self) -> [f32; SIZE_CLASSES] {
        let mut counts = [[1_u32; 2]; SIZE_CLASSES];
        for lesson in &self.all {
            counts[size_class(lesson)][usize::from(lesson.label.nimber.is_some())] += 1;
        }
        counts.map(|[inexact, exact]| (LACK_SHARE * exact as f32 / inexact as f32).min(1.0))
    }

    /// Trains the guide `from` further, going through the lessons `passes` times. The same
    /// arguments give the same guide on any machine. Returns nothing once `stop` is set.
    pub fn fit(&self, from: &Guide, seed: u64, passes: u32, stop: &AtomicBool) -> Option<Fit> {
        let mut rng = Rng::with_seed(seed);
        let (part_features, places) = self.part_words.commonest(PART_ROWS, &from.0.parts.features);
        let (link_features, link_rows) =
            self.link_words.commonest(LINK_ROWS, &from.0.links.features);
        let rows = |numbers: &[u32]| {
            numbers
                .iter()
                .filter_map(|&number| places[number as usize])
                .collect()
        };
        let reach = if from.0.is_trained() {
            0.0
        } else {
            FIRST_REACH
        };
        let mut trainer = Trainer {
            lessons: self,
            layers: Layers::new(&from.0, &mut rng),
            parts: Embedding::new(part_features, &from.0.parts, reach, &mut rng),
            links: Embedding::new(link_features, &from.0.links, 0.0, &mut rng),
            part_rows: self
                .part_features
                .iter()
                .map(|numbers| rows(numbers))
                .collect(),
            link_rows,
            lack_weights: self.lack_weights(),
            vectors: Vec::new(),
            gradients: Vec::new(),
        };

        let mut order: Vec<u32> = (0..self.all.len() as u32).collect();
        rng.shuffle(&mut order);
        let held_back = order.split_off(order.len() - order.len() / HELD_BACK);
        let repeats = |&index: &u32| {
            let lesson = &self.all[index as usize];
            let count = lesson
                .label
                .nimber
                .map_or(0, |_| lesson.size.lives / LIVES_PER_REPEAT);
            std::iter::repeat_n(index, count.into())
        };
        order.extend(order.iter().flat_map(repeats).collect::<Vec<u32>>());
        let batches = order.len().div_ceil(BATCH) * passes as usize;
        let mut batches_left = batches;
        let first_pace = if from.0.is_trained() { GOING_ON } else { 1.0 };
        for _ in 0..passes {
            rng.shuffle(&mut order);
            for batch in order.chunks(BATCH) {
                if stop.load(Ordering::Relaxed) {
                    return None;
                }
                let pace = first_pace * batches_left as f32 / batches as f32;
                study(&mut trainer, batch, Some(pace), &mut Tally::default());
                batches_left -= 1;
            }
        }

        let mut tally = Tally::default();
        study(&mut trainer, &held_back, None, &mut tally);
        let weights = Weights {
            dense: trainer.layers.dense,
            parts: trainer.parts.rounded(),
            links: trainer.links.rounded(),
        };
        Some(Fit {
            guide: Guide(weights.into()),
            accuracy: tally.right / tally.nimbers.max(1.0),
            surprise: tally.surprise / tally.lessons.max(1.0),
            work_error: tally.work_error / tally.works.max(1.0),
        })
    }
}
