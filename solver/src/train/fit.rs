//! What both kinds of fit share: the order of study, and the measures.

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;

use super::replicas::{BATCHES_APART, Replica, Replicas};
use crate::Guide;

const BATCH: usize = 64;
/// The share of the full rates for a network that is trained already. They would wipe it.
const GOING_ON: f32 = 0.3;
/// A fit of fewer batches has no time to mend what its first steps disturb, so it goes slower still.
const SETTLING_BATCHES: f32 = 1_000.0;
/// One lesson in this many is held back, to measure the fit.
const HELD_BACK: usize = 50;

/// How much an error in the work counts beside one in the value.
pub(super) const LOSS_WEIGHT: f32 = 0.4;
pub(super) const WIN_WEIGHT: f32 = 0.07;

/// Values of large positions are scarce and matter most, so they are studied again in each pass for
/// every this many lives.
pub(super) const LIVES_PER_REPEAT: u16 = 18;

const SIZE_CLASSES: usize = 32;

/// A trained guide, and how it does on lessons that were held back.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The guide.
    pub guide: Guide,
    /// The share of nimbers that it guesses right; in misère play, of wins and losses alike.
    pub accuracy: f64,
    /// Its mean surprise at a fact, in bits.
    pub surprise: f64,
    /// Its mean error in the work of a proof, in doublings.
    pub work_error: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    #[inline(always)]
    pub(super) fn add(&mut self, value: impl Into<f64>) {
        self.sum += value.into();
        self.count += 1.0;
    }

    pub(super) fn get(self) -> f64 {
        self.sum / self.count.max(1.0)
    }
}

/// Proofs hold far more wins than losses, the more so the larger the position, which would teach
/// that large ones are never lost. So at each size, wins weigh a fixed multiple of the losses.
#[derive(Clone)]
pub(super) struct WinWeights([f32; SIZE_CLASSES]);

fn size_class(lives: u16) -> usize {
    usize::from(lives / 2).min(SIZE_CLASSES - 1)
}

impl WinWeights {
    /// Each lesson is given by its lives, and whether it is a loss.
    pub(super) fn new(multiple: f32, lessons: impl Iterator<Item = (u16, bool)>) -> Self {
        let mut counts = [[1_u32; 2]; SIZE_CLASSES];
        for (lives, is_lost) in lessons {
            counts[size_class(lives)][usize::from(is_lost)] += 1;
        }
        Self(counts.map(|[wins, losses]| (multiple * losses as f32 / wins as f32).min(1.0)))
    }

    #[inline(always)]
    pub(super) fn at(&self, lives: u16) -> f32 {
        self.0[size_class(lives)]
    }
}

/// Lessons, by their numbers.
pub(super) struct Timetable {
    studied: Vec<u32>,
    held_back: Vec<u32>,
}

impl Timetable {
    /// `repeats` says how many more times a lesson comes in each pass.
    pub(super) fn new(lessons: usize, repeats: impl Fn(usize) -> usize, rng: &mut Rng) -> Self {
        let mut studied: Vec<u32> = (0..lessons as u32).collect();
        rng.shuffle(&mut studied);
        let held_back = studied.split_off(lessons - lessons / HELD_BACK);
        let again = |&lesson: &u32| std::iter::repeat_n(lesson, repeats(lesson as usize));
        studied.extend(studied.iter().flat_map(again).collect::<Vec<u32>>());
        Self { studied, held_back }
    }

    /// About `count` lessons, each drawn in proportion to its `weight`.
    pub(super) fn drawn(
        lessons: usize,
        count: usize,
        weight: impl Fn(usize) -> f64,
        rng: &mut Rng,
    ) -> Self {
        let scale = count as f64 / (0..lessons).map(&weight).sum::<f64>();
        let (mut studied, mut held_back) = (Vec::new(), Vec::new());
        for lesson in 0..lessons {
            let times = (weight(lesson) * scale + rng.f64()) as usize;
            let list = match lesson % HELD_BACK {
                0 => &mut held_back,
                _ => &mut studied,
            };
            list.extend(std::iter::repeat_n(lesson as u32, times));
        }
        Self { studied, held_back }
    }

    /// Has `replicas` study each batch at a share of the full rates that falls to nothing. Returns
    /// one of them with its tally on the lessons held back, or nothing once `stop` is set.
    pub(super) fn follow<R: Replica>(
        mut self,
        mut replicas: Replicas<R>,
        passes: u32,
        is_going_on: bool,
        rng: &mut Rng,
        stop: &AtomicBool,
    ) -> Option<(R, R::Tally)> {
        let batches = self.studied.len().div_ceil(BATCH) * passes as usize;
        let first_pace = match is_going_on {
            true => GOING_ON * (batches as f32 / SETTLING_BATCHES).min(1.0),
            false => 1.0,
        };
        let mut paces = (1..=batches)
            .rev()
            .map(|left| first_pace * left as f32 / batches as f32);
        for _ in 0..passes {
            rng.shuffle(&mut self.studied);
            for stretch in self
                .studied
                .chunks(BATCH * BATCHES_APART * replicas.count())
            {
                if stop.load(Ordering::Relaxed) {
                    return None;
                }
                replicas.study(&stretch.chunks(BATCH).zip(&mut paces).collect::<Vec<_>>());
            }
        }
        let (mut fitted, mut tally) = (replicas.into_one(), R::Tally::default());
        fitted.study(&self.held_back, None, &mut tally);
        Some((fitted, tally))
    }
}
