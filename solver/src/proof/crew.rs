//! The threads that work on a proof.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use super::scout::Scout;
use super::{Context, ProofError};
use crate::STACK_SIZE;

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
        let (first, others) = self.scouts.split_first_mut().expect("there is a scout");
        let mut done = thread::scope(|scope| {
            // If a thread cannot start, the others do its share.
            let others = others.iter_mut().take(items.len().saturating_sub(1));
            let started = others.filter_map(|scout| {
                let builder = thread::Builder::new().stack_size(STACK_SIZE);
                builder.spawn_scoped(scope, || take_turns(scout)).ok()
            });
            let started: Vec<_> = started.collect();
            let mut done = take_turns(first);
            for thread in started {
                done.extend(
                    thread
                        .join()
                        .unwrap_or_else(|it| std::panic::resume_unwind(it)),
                );
            }
            done
        });
        done.sort_unstable_by_key(|&(place, _)| place);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
