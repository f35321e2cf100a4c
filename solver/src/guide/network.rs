//! The network's sizes and its dense layers, shared by the search and by training.
//!
//! Every sum runs in one fixed order, with no fused operations and no library functions, so
//! vector and plain code give the same bits on any processor.

use bytemuck::Zeroable;
use sprouts_games::LandSummary;

/// The length of a message.
pub(crate) const WIDTH: usize = 64;
/// A part's vectors: its start in the first round, its message, and its start in the second.
pub(crate) const PART_WIDTH: usize = 3 * WIDTH;
pub(crate) const POOLED: usize = 2 * WIDTH;
pub(crate) const HIDDEN: usize = 32;
/// The cost network sees only large lands, which are few, so it can be wider.
pub(crate) const COST_HIDDEN: usize = 64;

/// The outputs: logits for the nimbers from 0 up, the last standing for all the rest and for
/// doubt; then the work to prove a loss, and a win, beside each small heap. All are logarithms to
/// base two.
pub(crate) const NIMBERS: usize = 8;
pub(crate) const HEAP_CLASSES: usize = 8;
pub(crate) const LOSS_WORK: usize = NIMBERS;
pub(crate) const WIN_WORK: usize = NIMBERS + HEAP_CLASSES;
pub(crate) const OUTPUTS: usize = NIMBERS + 2 * HEAP_CLASSES;

/// In misère play the outputs before these two make a [`Prediction`](super::Prediction)'s factors. Each cost
/// takes a pair of outputs, which an odd number of lives swaps.
pub(crate) const FACTORS: usize = 2 * NIMBERS;
pub(crate) const LOSS_COST: usize = FACTORS;
pub(crate) const WIN_COST: usize = FACTORS + 2;

/// A row's whole numbers count in this fraction of one.
pub(crate) const ROW_SCALE: f32 = 64.0;

/// The pooled sums from this one on pass through a wave, since nimbers hang on remainders of counts.
pub(crate) const FIRST_WAVE: usize = POOLED - 48;
const WAVE_FREQUENCY: f32 = 0.08;

/// Adding this leaves a number's nearest whole number in its low bits.
const ROUNDER: f32 = 12_582_912.0;

const MEASURES: usize = 4;
const LIVES_CYCLE: usize = 6;

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Dense<const H: usize = HIDDEN> {
    pub(crate) first: [[f32; H]; POOLED],
    pub(crate) by_cycle: [[f32; H]; LIVES_CYCLE],
    pub(crate) second: [[f32; H]; H],
    pub(crate) second_bias: [f32; H],
    pub(crate) last: [[f32; OUTPUTS]; H],
    /// Only the works depend on size. The odds stay the same with six more untouched spots.
    pub(crate) by_size: [[f32; OUTPUTS]; MEASURES],
}

/// What the network is told of a land as a whole.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) lives: u16,
    pub(crate) log_moves: f32,
}

impl Size {
    #[inline]
    pub(crate) fn of(land: &LandSummary) -> Self {
        Self {
            lives: land.lives as u16,
            log_moves: log2(land.moves + 1.0),
        }
    }

    #[inline]
    pub(crate) fn cycle_row(self) -> usize {
        usize::from(self.lives) % LIVES_CYCLE
    }

    #[inline]
    pub(crate) fn measures(self) -> [f32; MEASURES] {
        let lives = f32::from(self.lives);
        [
            self.log_moves - 6.0,
            lives / 8.0 - 3.0,
            log2(lives + 1.0) - 4.5,
            1.0,
        ]
    }
}

pub(crate) struct Activations<const H: usize> {
    pub(crate) inputs: [f32; POOLED],
    pub(crate) first: [f32; H],
    pub(crate) second: [f32; H],
    pub(crate) outputs: [f32; OUTPUTS],
}

#[inline(always)]
pub(crate) fn add_scaled<const N: usize>(sum: &mut [f32; N], row: &[f32; N], scale: f32) {
    for lane in 0..N {
        sum[lane] += row[lane] * scale;
    }
}

#[inline(always)]
pub(crate) fn clip<const N: usize>(mut values: [f32; N]) -> [f32; N] {
    for value in &mut values {
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
    values
}

/// Half the inputs or more have been clipped to zero, and their rows are not even fetched.
#[inline(always)]
fn layer<const I: usize, const O: usize>(
    mut sum: [f32; O],
    rows: &[[f32; O]; I],
    inputs: &[f32; I],
) -> [f32; O] {
    const BLOCK: usize = u32::BITS as usize;
    for (rows, inputs) in rows.chunks(BLOCK).zip(inputs.chunks(BLOCK)) {
        let mut active = 0_u32;
        for (lane, &input) in inputs.iter().enumerate() {
            active |= u32::from(input != 0.0) << lane;
        }
        while active != 0 {
            let lane = active.trailing_zeros() as usize % inputs.len();
            active &= active - 1;
            add_scaled(&mut sum, &rows[lane], inputs[lane]);
        }
    }
    sum
}

impl Dense {
    /// Where training starts: even odds, and roughly the costs that proofs have.
    pub(crate) fn before_training() -> Box<Self> {
        Self::by_size_alone([(0.8, 0.4), (1.0, 1.0), (0.0, 0.0), (11.0, 8.0)])
    }

    /// Even odds, and costs that make the estimate for a loss grow with the number of moves. With no
    /// odds to go by, true costs would commit the search to the first line that it tries.
    pub(crate) fn untrained() -> Box<Self> {
        Self::by_size_alone([(0.1, 0.87), (0.0, 0.81), (0.0, 0.0), (10.6, 28.1)])
    }

    /// A start for misère play: the same odds, and costs that go by lives.
    pub(crate) fn as_misere_hint(&self) -> Box<Self> {
        let mut dense = Box::new(*self);
        for row in dense.last.iter_mut().chain(&mut dense.by_size) {
            row[NIMBERS..].fill(0.0);
        }
        for (output, per_life) in [(LOSS_COST, 0.15), (WIN_COST, 0.25)] {
            dense.by_size[1][output..][..2].fill(8.0 * per_life);
            dense.by_size[3][output..][..2].fill(24.0 * per_life);
        }
        dense
    }

    /// For each of [`Size::measures`], its weight for a loss and for a win.
    fn by_size_alone(weights: [(f32, f32); MEASURES]) -> Box<Self> {
        let mut dense = bytemuck::zeroed_box::<Self>();
        for (row, (loss, win)) in dense.by_size.iter_mut().zip(weights) {
            row[LOSS_WORK..WIN_WORK].fill(loss);
            row[WIN_WORK..].fill(win);
        }
        dense
    }

    /// The same function, with further hidden units that nothing listens to yet.
    pub(crate) fn widened<const H: usize>(&self, mut random: impl FnMut() -> f32) -> Box<Dense<H>> {
        let mut wide = bytemuck::zeroed_box::<Dense<H>>();
        for row in wide.first.iter_mut().chain(&mut wide.second) {
            row[HIDDEN..].fill_with(&mut random);
        }
        let rows = (wide.first.iter_mut().zip(&self.first))
            .chain(wide.by_cycle.iter_mut().zip(&self.by_cycle))
            .chain(wide.second.iter_mut().zip(&self.second))
            .chain([(&mut wide.second_bias, &self.second_bias)]);
        rows.for_each(|(wide, narrow)| wide[..HIDDEN].copy_from_slice(narrow));
        wide.last[..HIDDEN].copy_from_slice(&self.last);
        wide.by_size = self.by_size;
        wide
    }
}

impl<const H: usize> Dense<H> {
    /// All weights, in the order of a guide's file.
    #[inline(always)]
    pub(crate) fn tensors_mut(&mut self) -> [&mut [f32]; 6] {
        [
            self.first.as_flattened_mut(),
            self.by_cycle.as_flattened_mut(),
            self.second.as_flattened_mut(),
            &mut self.second_bias,
            self.last.as_flattened_mut(),
            self.by_size.as_flattened_mut(),
        ]
    }

    #[inline(always)]
    pub(crate) fn forward(&self, pooled: &[f32; POOLED], size: Size) -> Activations<H> {
        let mut inputs = *pooled;
        for input in &mut inputs[FIRST_WAVE..] {
            *input = wave(*input).0;
        }
        let first = clip(layer(self.by_cycle[size.cycle_row()], &self.first, &inputs));
        let second = clip(layer(self.second_bias, &self.second, &first));
        let by_size = layer([0.0; OUTPUTS], &self.by_size, &size.measures());
        let outputs = swap_if_odd(layer(by_size, &self.last, &second), size);
        Activations {
            inputs,
            first,
            second,
            outputs,
        }
    }
}

/// One more life mostly means one more move, which swaps the nimbers 0 and 1, 2 and 3, and so on.
/// Building that in spares the layers from learning it. Doing this twice changes nothing.
#[inline(always)]
pub(crate) fn swap_if_odd(mut outputs: [f32; OUTPUTS], size: Size) -> [f32; OUTPUTS] {
    if size.lives % 2 == 1 {
        for pair in outputs.as_chunks_mut::<2>().0 {
            pair.swap(0, 1);
        }
    }
    outputs
}

/// A wave made of parabolas, and its slope.
#[inline(always)]
pub(crate) fn wave(sum: f32) -> (f32, f32) {
    let turns = sum * WAVE_FREQUENCY;
    let phase = turns - ((turns + ROUNDER) - ROUNDER);
    (
        16.0 * phase * (1.0 - 2.0 * phase.abs()),
        16.0 * WAVE_FREQUENCY * (1.0 - 4.0 * phase.abs()),
    )
}

/// The chance of each nimber.
#[inline(always)]
pub(crate) fn chances(outputs: &[f32; OUTPUTS]) -> [f32; NIMBERS] {
    let logits = &outputs[..NIMBERS];
    let top = logits.iter().fold(
        f32::MIN,
        |top, &logit| if logit > top { logit } else { top },
    );
    let mut chances = [0.0; NIMBERS];
    for lane in 0..NIMBERS {
        chances[lane] = exp2(logits[lane] - top);
    }
    let scale = 1.0 / chances.iter().sum::<f32>();
    for chance in &mut chances {
        *chance *= scale;
    }
    chances
}

/// Within 0.01 of the logarithm of a positive number.
#[inline(always)]
pub(crate) fn log2(number: f32) -> f32 {
    let bits = number.to_bits();
    let fraction = f32::from_bits(bits & 0x7f_ffff | 0x3f80_0000) - 1.0;
    ((bits >> 23) as i32 - 127) as f32 + fraction * (1.346 - 0.346 * fraction)
}

/// Within 0.4% of the power of two, for exponents up to 100 either way. Others are cut to that.
#[inline(always)]
pub(crate) fn exp2(exponent: f32) -> f32 {
    let exponent = if exponent > -100.0 { exponent } else { -100.0 };
    let exponent = if exponent < 100.0 { exponent } else { 100.0 };
    let rounded = exponent + ROUNDER;
    let fraction = exponent - (rounded - ROUNDER);
    let whole = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    whole * (1.0 + fraction * (0.703 + 0.241 * fraction))
}
