//! Waits between attempts to connect.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(50);
const LONGEST: Duration = Duration::from_secs(3);

/// Doubling waits, with jitter so that workers cut off together do not come back together.
pub(crate) struct Backoff {
    ceiling: Duration,
    random: fastrand::Rng,
}

impl Backoff {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            ceiling: FIRST,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    pub(crate) fn next_wait(&mut self) -> Duration {
        let wait = self.ceiling.mul_f64(0.5 + self.random.f64() / 2.0);
        self.ceiling = LONGEST.min(self.ceiling * 2);
        wait
    }

    pub(crate) fn reset(&mut self) {
        self.ceiling = FIRST;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_a_ceiling_and_differ_between_workers() {
        let waits = |seed| {
            let mut backoff = Backoff::new(seed);
            (0..100).map(|_| backoff.next_wait()).collect::<Vec<_>>()
        };
        let (one, other) = (waits(1), waits(2));
        assert!(one[0] <= FIRST);
        assert!(
            one[10..]
                .iter()
                .all(|wait| (LONGEST / 2..=LONGEST).contains(wait))
        );
        assert_ne!(one, other);
    }
}
