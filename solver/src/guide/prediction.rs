//! First estimates in misère play, where a sum's outcome does not follow from one number per part.
//!
//! Each land and tree has a list of factors between −1 and 1. A sum's are the products of its
//! parts', and a weighted total of those gives the odds of a loss. The first eight start as the
//! signs that multiply when nimbers add; the others are free to learn where misère play differs.

use sprouts_games::{Nimber, ProofNumbers};

use super::MisereWeights;
use super::guess::{
    HEADROOM, LEAST_CHANCE, LOSS_MOVES, WIN_DOUBT, WIN_MOVES, WIN_WORK_POWER, history_bias,
};
use super::guesser::Reading;
use super::network::{
    FACTORS, LOSS_COST, NIMBERS, OUTPUTS, ROW_SCALE, Size, WIN_COST, chances, exp2, log2,
};

/// Less than in normal play, where the odds are surer.
const LOSS_DOUBT: f32 = 1.2;

/// As a logarithm. Far below [`ProofNumbers::MAX`], which marks a node that cannot be searched.
const MOST_WORK: f32 = 60.0;

/// A factor of one, as a whole number.
const ONE: i16 = 1 << 14;

/// What is expected of a part of a sum, or of several together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prediction {
    factors: [i16; FACTORS],
    /// Logarithms, for a loss and a win. They add up, since every move in one part meets every
    /// position of the others.
    costs: [f32; 2],
    moves: f32,
}

impl Default for Prediction {
    /// Of the empty game.
    fn default() -> Self {
        Self {
            factors: [ONE; FACTORS],
            costs: [0.0; 2],
            moves: 0.0,
        }
    }
}

/// The Walsh–Hadamard transform, which turns sums by xor into products. It is its own transpose.
#[inline(always)]
pub(crate) fn spectrum(mut values: [f32; NIMBERS]) -> [f32; NIMBERS] {
    for bit in [1, 2, 4] {
        values = std::array::from_fn(|lane| match lane & bit {
            0 => values[lane] + values[lane ^ bit],
            _ => values[lane ^ bit] - values[lane],
        });
    }
    values
}

#[inline(always)]
pub(crate) fn factors(outputs: &[f32; OUTPUTS]) -> [f32; FACTORS] {
    let free = spectrum(outputs.as_chunks().0[1]).map(|sum| sum / (1.0 + sum.abs()));
    bytemuck::cast([spectrum(chances(outputs)), free])
}

impl Reading for Prediction {
    #[inline(always)]
    fn of(outputs: &[f32; OUTPUTS], size: Size) -> Self {
        Self::new(outputs, exp2(size.log_moves))
    }
}

impl Prediction {
    #[inline(always)]
    fn new(outputs: &[f32; OUTPUTS], moves: f32) -> Self {
        Self {
            factors: factors(outputs).map(|factor| (factor * f32::from(ONE)) as i16),
            costs: [outputs[LOSS_COST], outputs[WIN_COST]],
            moves,
        }
    }

    #[inline]
    pub(crate) fn plus(mut self, other: &Self) -> Self {
        for (ours, &theirs) in self.factors.iter_mut().zip(&other.factors) {
            *ours = ((i32::from(*ours) * i32::from(theirs)) >> ONE.ilog2()) as i16;
        }
        self.costs = [0, 1].map(|which| self.costs[which] + other.costs[which]);
        self.moves += other.moves;
        self
    }

    /// The prediction for a sum that comes of a move with this history.
    #[inline]
    pub(crate) fn with_history(mut self, history: Option<f32>) -> Self {
        self.costs[0] += history_bias(history);
        self
    }

    #[inline]
    pub(crate) fn beside_star(mut self, star: bool) -> Self {
        let sign = if star { -1 } else { 1 };
        for pair in self.factors.as_chunks_mut::<2>().0 {
            pair[1] = pair[1].wrapping_mul(sign);
        }
        self
    }
}

/// What the guide is told of a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TreeTraits {
    pub(crate) features: [u32; 4],
    pub(crate) nimber: Nimber,
    pub(crate) height: u16,
    pub(crate) options: u16,
}

impl TreeTraits {
    /// A tree's outputs, from the sum of its features' rows.
    pub(crate) fn outputs(&self, mut sum: [f32; OUTPUTS]) -> [f32; OUTPUTS] {
        const TRUST_IN_NIMBER: f32 = 7.0;
        const COST_PER_LEVEL: f32 = 0.2;
        sum[0] += TRUST_IN_NIMBER;
        for cost in [LOSS_COST, WIN_COST] {
            sum[cost] += COST_PER_LEVEL * f32::from(self.height);
        }
        self.shifted(sum)
    }

    /// Rows speak of classes relative to the tree's nimber. Doing this twice changes nothing.
    pub(crate) fn shifted(&self, outputs: [f32; OUTPUTS]) -> [f32; OUTPUTS] {
        let shift = usize::from(self.nimber.0) % NIMBERS;
        std::array::from_fn(|lane| outputs[if lane < FACTORS { lane ^ shift } else { lane }])
    }
}

impl MisereWeights {
    pub(crate) fn prediction_of_tree(&self, traits: &TreeTraits) -> Prediction {
        let mut sum = [0.0; OUTPUTS];
        for row in traits.features.iter().filter_map(|&it| self.trees.get(it)) {
            for (total, &value) in sum.iter_mut().zip(row) {
                *total += f32::from(value) / ROW_SCALE;
            }
        }
        Prediction::new(&traits.outputs(sum), traits.options.into())
    }
}

/// The weight of each factor in the logit of a loss, and then what every cost starts from.
#[derive(Clone, Copy)]
pub(crate) struct OutputLayer(pub(crate) [f32; OUTPUTS]);

#[inline(always)]
pub(crate) fn chance_from_logit(logit: f32) -> f32 {
    1.0 / (1.0 + exp2(-logit))
}

impl OutputLayer {
    pub(super) fn before_training() -> Self {
        let mut weights = [0.0; OUTPUTS];
        weights[..FACTORS].fill(0.7);
        // The first factor is always one.
        weights[0] -= 4.0;
        (weights[LOSS_COST], weights[WIN_COST]) = (4.0, 6.0);
        Self(weights)
    }

    #[inline]
    pub(crate) fn loss_chance(&self, sum: &Prediction) -> f32 {
        let terms: [f32; FACTORS] =
            std::array::from_fn(|lane| self.0[lane] * f32::from(sum.factors[lane]));
        let quarters = terms.as_chunks::<4>().0;
        let [a, b, c, d] = [0, 1, 2, 3].map(|lane| quarters.iter().map(|it| it[lane]).sum::<f32>());
        chance_from_logit((a + b + (c + d)) / f32::from(ONE))
    }

    /// As in normal play: the work for each outcome, divided by a power of its chance.
    #[inline]
    pub(crate) fn estimate(&self, sum: &Prediction) -> ProofNumbers {
        let lost = self.loss_chance(sum);
        let log_moves = log2(sum.moves + 1.0);
        let loss = self.0[LOSS_COST] + sum.costs[0] + LOSS_MOVES * log_moves
            - LOSS_DOUBT * log2(lost + LEAST_CHANCE);
        let win = WIN_WORK_POWER * (self.0[WIN_COST] + sum.costs[1]) + WIN_MOVES * log_moves
            - WIN_DOUBT * log2(1.0 - lost + LEAST_CHANCE);
        let [win, loss] = [win, loss].map(|work| exp2((work + HEADROOM).min(MOST_WORK)));
        ProofNumbers::open(win, loss)
    }
}
