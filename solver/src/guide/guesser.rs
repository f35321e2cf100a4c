//! One thread's evaluation of the guide.

use std::sync::Arc;

use multiversion::multiversion;
use prefetch_index::prefetch_index;
use sprouts_games::{Children, Fingerprint, LandSummary, MoveGenerator};

use super::Weights;
use super::evaluator::Evaluator;
use super::network::{COST_HIDDEN, HIDDEN, LOSS_WORK, OUTPUTS, Size, WIN_WORK};

const GUESS_SLOTS: usize = 1 << 14;

/// The cost network has a say from this many lives. A smaller land's proof is mostly shared with
/// others, which the first network knows better.
const COST_LIVES: u32 = 20;
/// Its say grows over this many more lives, so that rivals of nearly one size are judged alike.
const RAMP_LIVES: f32 = 14.0;
// Its full say in each kind of output.
const ODDS_SHARE: f32 = 0.55;
const LOSS_SHARE: f32 = 0.7;
const WIN_SHARE: f32 = 0.8;
/// Added to its cost of a loss, in doublings.
const LOSS_OFFSET: f32 = 0.5;

/// What the search keeps of a network's outputs.
pub(crate) trait Reading: Copy + Default {
    /// Corrects the first network's outputs, before the cost network has its say.
    #[inline(always)]
    fn correct(_outputs: &mut [f32; OUTPUTS]) {}

    fn of(outputs: &[f32; OUTPUTS], size: Size) -> Self;
}

pub(crate) struct Guesser<R> {
    network: Evaluator<HIDDEN>,
    costs: Option<Evaluator<COST_HIDDEN>>,
    /// A land is a child of many.
    guesses: Vec<Slot<R>>,
}

/// Half of a land's fingerprint, and its guess.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Slot<R>(u64, R);

#[inline]
fn slot_and_tag(Fingerprint([slot, tag]): Fingerprint) -> (usize, u64) {
    (slot as usize % GUESS_SLOTS, tag)
}

impl<R: Reading> Guesser<R> {
    pub(crate) fn new(weights: Arc<Weights>, costs: Option<Arc<Weights<COST_HIDDEN>>>) -> Self {
        Self {
            network: Evaluator::new(weights, false),
            costs: costs.map(|weights| Evaluator::new(weights, true)),
            guesses: vec![Default::default(); GUESS_SLOTS],
        }
    }

    /// Starts to pull the latest guess in the slot of `land` into the processor's cache.
    #[inline]
    pub(crate) fn warm(&self, land: Fingerprint) {
        prefetch_index(&self.guesses, slot_and_tag(land).0);
    }

    /// `land` is one of `children`, which `generator` has just made.
    #[inline]
    pub(crate) fn guess(
        &mut self,
        generator: &dyn MoveGenerator,
        children: &Children,
        land: &LandSummary,
    ) -> R {
        let (slot, tag) = slot_and_tag(land.fingerprint);
        if self.guesses[slot].0 != tag {
            self.guesses[slot] = Slot(tag, evaluate(self, generator, children, land));
        }
        self.guesses[slot].1
    }
}

/// Compiled for each kind of processor, and chosen at run time.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn evaluate<R: Reading>(
    guesser: &mut Guesser<R>,
    generator: &dyn MoveGenerator,
    children: &Children,
    land: &LandSummary,
) -> R {
    let network = guesser.network.prepare(children, land);
    let costs = match &mut guesser.costs {
        Some(costs) if land.lives >= COST_LIVES => Some(costs.prepare(children, land)),
        _ => None,
    };
    let mut outputs = network.outputs(generator);
    R::correct(&mut outputs);
    if let Some(costs) = costs {
        blend(&mut outputs, &costs.outputs(generator), land.lives);
    }
    R::of(&outputs, Size::of(land))
}

/// Moves `outputs` toward those of the cost network. The two together beat either alone.
#[inline(always)]
fn blend(outputs: &mut [f32; OUTPUTS], costs: &[f32; OUTPUTS], lives: u32) {
    let ramp = ((lives + 1 - COST_LIVES) as f32 / RAMP_LIVES).min(1.0);
    for lane in 0..OUTPUTS {
        let (share, offset) = match lane {
            ..LOSS_WORK => (ODDS_SHARE, 0.0),
            LOSS_WORK..WIN_WORK => (LOSS_SHARE, LOSS_OFFSET),
            _ => (WIN_SHARE, 0.0),
        };
        outputs[lane] += ramp * share * (costs[lane] - outputs[lane] + offset);
    }
}
