//! The two ends of a worker's help with a large proof.
//!
//! The writer opens with the release, the format and the kind of play. The worker answers with the size of
//! batch that it has room for, and from then on makes [steps](super::steps).

use std::sync::atomic::AtomicBool;

use sprouts_games::Play;

use super::pool::ProverPool;
use super::steps::StepMaker;
use super::{Backing, Context, Format, ProofError, ProofProgress, walk_name};
use crate::{Settings, Solver};

/// A worker's table has its memory, so the walk makes do with these parts of as much again: for the
/// caches of its threads, as if that were a solver's memory, and for its steps.
const CACHES_PART: usize = 4;
const STEPS_PART: usize = 16;

/// A worker that has been lent to a proof. Dropping it ends the loan.
pub trait BorrowedWorker: Send {
    /// Gives `request` to the worker's [`help_with_proof`], and waits for the reply. After an error
    /// the proof goes on without this worker.
    fn exchange(&mut self, request: Vec<u8>) -> Result<Vec<u8>, String>;
}

fn greeting(play: Play) -> Vec<u8> {
    walk_name(play).into()
}

/// The largest batch that the worker takes, if it will help.
pub(super) fn greet(worker: &mut dyn BorrowedWorker, play: Play) -> Option<usize> {
    let reply = worker.exchange(greeting(play)).ok()?;
    Some(u16::from_le_bytes(reply.try_into().ok()?).into())
}

/// Answers each of a proof's `requests` through `reply`, with the table and the threads of `solver`.
/// This thread needs [`STACK_SIZE`](crate::STACK_SIZE) bytes of stack.
pub fn help_with_proof(
    solver: Solver,
    backing: &dyn Backing,
    stop: &AtomicBool,
    mut requests: impl Iterator<Item = Vec<u8>>,
    mut reply: impl FnMut(Vec<u8>),
) -> Result<(), ProofError> {
    let first = requests.next().unwrap_or_default();
    let play = [Play::Normal, Play::Misere]
        .into_iter()
        .find(|&it| greeting(it) == first);
    let memory = solver.0.settings.memory;
    let context = Context {
        settings: Settings {
            memory: memory / CACHES_PART,
            ..solver.0.settings.clone()
        },
        solver,
        play: play.ok_or_else(|| ProofError::Backing("the proof is of another release".into()))?,
        backing,
        progress: &ProofProgress::default(),
        stop,
    };
    let pool = ProverPool::new(&context, Format::WithRules);
    let mut maker = StepMaker::new(&context, pool, memory / STEPS_PART);
    reply((maker.batch as u16).to_le_bytes().into());
    requests.try_for_each(|request| maker.answer(&request).map(&mut reply))
}
