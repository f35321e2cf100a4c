//! The threads that work on a proof.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::scout::Scout;
use super::{Context, ProofError};
use crate::threads::side_by_side;

pub(super) struct Crew<'a> {
    pub(super) scouts: Vec<Scout<'a>>,
}

impl<'a> Crew<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Self {
        let threads = context.solver.0.settings.threads.max(1);
        Self {
            scouts: (0..threads).map(|_| Scout::new(context)).collect(),
        }
    }

    /// The result of `work` on each item, in order.
    pub(super) fn map<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl Fn(&mut Scout<'a>, &T) -> Result<R, ProofError> + Sync,
    ) -> Result<Vec<R>, ProofError> {
        let next = AtomicUsize::new(0);
        let take_turns = |scout: &mut Scout<'a>| {
            let mut done = Vec::new();
            while let place = next.fetch_add(1, Relaxed)
                && let Some(item) = items.get(place)
            {
                let result = scout.context.go_on().and_then(|()| work(scout, item));
                done.push((
                    place,
                    result.inspect_err(|_| next.store(items.len(), Relaxed)),
                ));
            }
            done
        };
        let scouts = self.scouts.iter_mut().take(items.len());
        let mut done: Vec<_> = side_by_side(scouts, take_turns)
            .into_iter()
            .flatten()
            .collect();
        done.sort_unstable_by_key(|&(place, _)| place);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
