//! From the network's outputs to first estimates.

use sprouts_games::{Nimber, ProofNumbers};

use super::guesser::Reading;
use super::network::{
    HEAP_CLASSES, LOSS_WORK, NIMBERS, OUTPUTS, Size, WIN_WORK, chances, exp2, log2,
};

// The work for an outcome is the cost of its proof, or a power of that, times a power of the moves.
pub(super) const LOSS_MOVES: f32 = 0.9;
pub(super) const WIN_WORK_POWER: f32 = 0.7;
pub(super) const WIN_MOVES: f32 = -0.4;
// An estimate is that work, divided by a power of the outcome's chance.
const LOSS_DOUBT: f32 = 2.0;
pub(super) const WIN_DOUBT: f32 = 1.25;
/// Added to every chance. The guide is often sure and wrong, and the cheap win must still be found.
pub(super) const LEAST_CHANCE: f32 = 0.1;

/// A move that has often won leads to lands that other proofs need too. So the work for a loss is
/// divided by this power of the move's history.
const HISTORY_POWER: f32 = 0.6;
/// Added to every history, as to every chance.
const LEAST_HISTORY: f32 = 0.07;
/// The sum of the two that changes nothing.
const USUAL_HISTORY: f32 = 0.125;

/// Works are kept as logarithms, in steps of this fraction of a doubling.
const WORK_STEPS: f32 = 64.0;
/// Past each of these logarithms, a work grows at half the rate. The networks overrate such proofs,
/// and the charge on long proofs must be able to lift a searched move above its untried rivals.
const VAST_WORKS: [f32; 2] = [30.0, 28.0];
/// As a logarithm. Far below [`ProofNumbers::MAX`], which marks a node that cannot be searched.
const MOST_WORK: f32 = 80.0;
/// Added to every such logarithm, to keep the smallest above zero.
pub(super) const HEADROOM: f32 = 4.0;

/// What is expected of a land that has not been searched.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Guess {
    odds: [u16; NIMBERS],
    /// For a loss, then for a win.
    works: [u16; 2 * HEAP_CLASSES],
}

/// The chance of each small nimber.
#[derive(Clone, Copy)]
pub(crate) struct Odds([f32; NIMBERS]);

impl Odds {
    /// The odds of a sum of two lands.
    #[inline]
    pub(crate) fn plus(self, other: Self) -> Self {
        let mut sum = [0.0; NIMBERS];
        for ours in 0..NIMBERS {
            for (total, chance) in sum.iter_mut().enumerate() {
                *chance += self.0[ours] * other.0[ours ^ total];
            }
        }
        Self(sum)
    }

    #[inline]
    pub(crate) fn likeliest(self) -> Nimber {
        let best = (1..NIMBERS).fold(0, |best, next| {
            if self.0[next] > self.0[best] {
                next
            } else {
                best
            }
        });
        Nimber(best as u16)
    }

    #[inline]
    pub(crate) fn of(self, nimber: Nimber) -> f32 {
        self.0.get(usize::from(nimber.0)).copied().unwrap_or(0.0)
    }

    /// What the work for a win and for a loss beside `heap` is multiplied by, for being in doubt.
    #[inline]
    pub(crate) fn doubts(self, heap: Nimber) -> (f32, f32) {
        let lost = self.of(heap);
        let doubt = |chance: f32, power: f32| exp2(-power * log2(chance + LEAST_CHANCE));
        (doubt(1.0 - lost, WIN_DOUBT), doubt(lost, LOSS_DOUBT))
    }
}

/// What a move's history adds to the logarithm of the work to prove its child lost.
#[inline]
pub(super) fn history_bias(history: Option<f32>) -> f32 {
    history.map_or(0.0, |chance| {
        -HISTORY_POWER * log2((chance + LEAST_HISTORY) / USUAL_HISTORY)
    })
}

#[inline(always)]
fn in_steps(log_work: f32) -> u16 {
    let tempered = (VAST_WORKS.iter()).fold(log_work, |work, vast| work.min((work + vast) / 2.0));
    (tempered.min(MOST_WORK) * WORK_STEPS) as u16
}

/// About what a first number would be without the last of [`VAST_WORKS`].
pub(crate) fn less_tempered(number: f32) -> f64 {
    let [.., vast] = VAST_WORKS.map(f64::from);
    let number = f64::from(number);
    number * (number / vast.exp2()).max(1.0)
}

impl Reading for Guess {
    /// No lesson rules out the last class, so it gets the odds of every land whose nimber training
    /// never found. It means that the network does not know, and is shared among all the nimbers.
    #[inline(always)]
    fn correct(outputs: &mut [f32; OUTPUTS]) {
        let share = outputs[NIMBERS - 1] - NIMBERS.ilog2() as f32;
        outputs[NIMBERS - 1] = share;
        for logit in &mut outputs[..NIMBERS] {
            *logit = logit.max(share);
        }
    }

    #[inline(always)]
    fn of(outputs: &[f32; OUTPUTS], size: Size) -> Self {
        let mut guess = Self::default();
        for (odds, chance) in guess.odds.iter_mut().zip(chances(outputs)) {
            *odds = (chance * 65_000.0 + 1.0) as u16;
        }
        let loss = LOSS_MOVES * size.log_moves + HEADROOM;
        let win = WIN_MOVES * size.log_moves + HEADROOM;
        for class in 0..HEAP_CLASSES {
            let loss = outputs[LOSS_WORK + class] + loss;
            let win = WIN_WORK_POWER * outputs[WIN_WORK + class] + win;
            guess.works[class] = in_steps(loss);
            guess.works[HEAP_CLASSES + class] = in_steps(win);
        }
        guess
    }
}

impl Guess {
    /// The guess for a land that comes of a move with this history.
    #[inline]
    pub(crate) fn with_history(mut self, history: Option<f32>) -> Self {
        let bias = history_bias(history);
        self.scale_works(|_| (bias, 0.0));
        self
    }

    /// Multiplies the works for a loss and for a win beside each heap by these powers of two.
    #[inline]
    pub(crate) fn scale_works(&mut self, doublings: impl Fn(Nimber) -> (f32, f32)) {
        let (losses, wins) = self.works.split_at_mut(HEAP_CLASSES);
        for (heap, (loss, win)) in (0..).zip(losses.iter_mut().zip(wins)) {
            let (for_loss, for_win) = doublings(Nimber(heap));
            *loss = loss.saturating_add_signed((for_loss * WORK_STEPS) as i16);
            *win = win.saturating_add_signed((for_win * WORK_STEPS) as i16);
        }
    }

    /// The odds, given a mask of nimbers that the land lacks.
    #[inline]
    pub(crate) fn odds(&self, lacks: u32) -> Odds {
        let (mut odds, mut sum) = ([0.0; NIMBERS], 1);
        for (nimber, (odds, &own)) in odds.iter_mut().zip(&self.odds).enumerate() {
            let own = if lacks & 1 << nimber == 0 { own } else { 0 };
            (*odds, sum) = (f32::from(own), sum + i32::from(own));
        }
        let scale = 1.0 / sum as f32;
        odds.iter_mut().for_each(|odds| *odds *= scale);
        Odds(odds)
    }

    #[inline]
    fn log_work(&self, first_output: usize, heap: Nimber) -> f32 {
        let class = usize::from(heap.0).min(HEAP_CLASSES - 1);
        f32::from(self.works[first_output - LOSS_WORK + class]) / WORK_STEPS
    }

    /// The work to prove the land lost beside `heap`, should it be.
    #[inline]
    pub(crate) fn loss_work(&self, heap: Nimber) -> f32 {
        exp2(self.log_work(LOSS_WORK, heap))
    }

    /// The work to prove the land won beside `heap`, should it be.
    #[inline]
    pub(crate) fn win_work(&self, heap: Nimber) -> f32 {
        exp2(self.log_work(WIN_WORK, heap))
    }

    #[inline]
    pub(crate) fn couple(&self, heap: Nimber, lacks: u32) -> ProofNumbers {
        let (win_doubt, loss_doubt) = self.odds(lacks).doubts(heap);
        ProofNumbers::open(
            self.win_work(heap) * win_doubt,
            self.loss_work(heap) * loss_doubt,
        )
    }
}

#[cfg(test)]
mod tests {
    use sprouts_games::{Children, GameId};

    use super::*;
    use crate::Guide;
    use crate::guide::Guesser;

    #[test]
    fn a_land_that_the_guide_does_not_know_is_not_taken_for_a_seven() {
        let rules = GameId::Sprouts.rules();
        let (mut generator, mut summaries) = (rules.nimber_generator(1 << 24), Children::default());
        let mut guesser = Guesser::<Guess>::new(Guide::built_in().normal, None);
        // The network puts over four fifths of the odds of each in its last class.
        for text in [
            "AB.CD|0*5.1a1a.E.AB|2CD|0*5.E",
            "0*2.AB.CD|0*4.E.AB|CD|EF|2F",
            "0*2.A.BC|AD|0*3.BC|0*5.D",
        ] {
            generator.summarise(rules.parse(text).unwrap().lands(), &mut summaries);
            let guess = guesser.guess(&*generator, &summaries, &summaries.lands()[0]);
            let Odds(odds) = guess.odds(0);
            let is_even = odds.iter().all(|chance| (0.1..0.2).contains(chance));
            assert!(is_even, "{text}: {odds:?}");
            assert!(guess.odds(0x7f).of(Nimber(7)) > 0.99);
        }
    }
}
