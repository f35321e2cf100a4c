//! The threads that work on a proof.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::prover::Prover;
use super::{Context, Format, ProofError};
use crate::threads::side_by_side;

pub(super) struct ProverPool<'a> {
    pub(super) provers: Vec<Prover<'a>>,
}

impl<'a> ProverPool<'a> {
    pub(super) fn new(context: &'a Context<'a>, format: Format) -> Self {
        let threads = context.settings.threads.max(1);
        Self {
            provers: (0..threads).map(|_| Prover::new(context, format)).collect(),
        }
    }

    /// The result of `work` on each item, in order.
    pub(super) fn map<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl Fn(&mut Prover<'a>, &T) -> Result<R, ProofError> + Sync,
    ) -> Result<Vec<R>, ProofError> {
        let next = AtomicUsize::new(0);
        let take_turns = |prover: &mut Prover<'a>| {
            let mut done = Vec::new();
            while let place = next.fetch_add(1, Relaxed)
                && let Some(item) = items.get(place)
            {
                let result = prover.context.go_on().and_then(|()| work(prover, item));
                done.push((
                    place,
                    result.inspect_err(|_| next.store(items.len(), Relaxed)),
                ));
            }
            done
        };
        let provers = self.provers.iter_mut().take(items.len());
        let mut done: Vec<_> = side_by_side(provers, take_turns)
            .into_iter()
            .flatten()
            .collect();
        done.sort_unstable_by_key(|&(place, _)| place);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
