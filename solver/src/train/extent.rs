//! The size of a proof with each shared step counted once, estimated from a sketch of its steps.
//!
//! In each lane a step draws a time from an exponential distribution, at a rate equal to its work.
//! The least time among a set of steps then has the rate of their total work.

use fastrand::Rng;

use crate::guide::network::log2;

/// Gives an error of about a fifth.
const LANES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Extent([f32; LANES]);

impl Extent {
    pub(super) const EMPTY: Self = Self([f32::INFINITY; LANES]);

    pub(super) fn of_step(work: f32, rng: &mut Rng) -> Self {
        // In a large proof only the tiniest times count, so those must be finely drawn.
        let mut time = || match rng.f64() as f32 {
            tiny if tiny < 0.1 => tiny,
            draw => -log2(1.0 - draw) * std::f32::consts::LN_2,
        };
        Self(std::array::from_fn(|_| time() / work))
    }

    pub(super) fn join(mut self, other: &Self) -> Self {
        for (ours, &theirs) in self.0.iter_mut().zip(&other.0) {
            *ours = ours.min(theirs);
        }
        self
    }

    pub(super) fn work(&self) -> f32 {
        (LANES - 1) as f32 / self.0.iter().sum::<f32>()
    }
}
