//! Writing out the proof of answers that a search has found.
//!
//! The table and the store say which moves win, but the proof is walked down to the last move, so
//! a wrong fact can stop it and never get into it. `docs/proofs.md` has the method.

mod board;
mod draft;
mod graph;
mod log;
mod needs;
mod pool;
mod prices;
mod prover;
mod remote;
mod steps;
mod sum;
#[cfg(test)]
mod tests;
mod text;
mod walk;

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use sprouts_games::{
    Answer, CostedFact, Fact, GameId, Nimber, Outcome, Play, Position, ProofNumbers, Query,
    Subject, TooManyMoves,
};
use thiserror::Error;

use self::draft::Draft;
use self::graph::Graph;
use self::log::Log;
pub use self::log::Spill;
use self::needs::Need;
use self::pool::ProverPool;
use self::prices::Prices;
use self::prover::Prover;
pub use self::remote::{BorrowedWorker, help_with_proof};
use self::sum::Sum;
use self::text::Writer;
use self::walk::Walk;
use crate::{SearchError, Settings, Solver};

/// Each draft chooses its replies by what they cost the one before. Later ones gain a few percent.
const MOST_DRAFTS: u64 = 6;
/// No draft but the second starts once the drafts have answered this many won sums.
const ENOUGH_WON_SUMS: usize = 500_000;

/// With a spill to turn to, drafts get no more. They make a proof smaller, but take several walks.
const MOST_DRAFT_BYTES: usize = 24 << 20;

/// The versions of the text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// Version 1, which asks the least of a checker.
    Plain = 1,
    /// Version 2, in which fragments are replaced as they are in the search.
    WithRules = 2,
}

impl Format {
    /// In misère play, every land of up to this many lives is replaced by its tree, and no other.
    fn tree_lives(self) -> u32 {
        match self {
            Self::Plain => 8,
            Self::WithRules => 10,
        }
    }
}

/// Walks go on from each other's work only if they have the same name.
fn walk_name(subject: impl Display) -> String {
    format!(
        "{} {} {subject}",
        env!("CARGO_PKG_VERSION"),
        Format::WithRules as u8
    )
}

/// What one proof is to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claims {
    /// The game.
    pub game: GameId,
    /// The kind of play.
    pub play: Play,
    /// The answers, in order.
    pub answers: Vec<Claim>,
}

/// An answer to be proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The position.
    pub position: Position,
    /// Who wins it.
    pub outcome: Outcome,
    /// Its nimber, if that is to be proved too.
    pub nimber: Option<Nimber>,
    /// For a win with a move left: a lost position one move later.
    pub winning_move: Option<Position>,
}

impl Claim {
    /// Claims the outcome and the move of `answer`, and not its nimber.
    pub fn of(position: Position, answer: Answer) -> Self {
        Self {
            position,
            outcome: answer.outcome,
            nimber: None,
            winning_move: answer.winning_move,
        }
    }
}

/// The store and the workers behind a proof. Calls may block, and an error ends the proof.
pub trait Backing: Sync {
    /// The stored facts about `subjects`.
    fn look_up(&self, subjects: &[Subject]) -> Result<Vec<CostedFact>, String>;

    /// Has the workers search the node of `query`, and gives its estimate. `trees` spell out the
    /// trees that it names, options first. With no workers, the search stays with the proof.
    fn search(&self, _query: &Query, _trees: &[Fact]) -> Result<Option<ProofNumbers>, String> {
        Ok(None)
    }

    /// The command that asked for the proof, to note in it.
    fn command(&self) -> Option<&str> {
        None
    }

    /// A worker to make the steps of a large proof, if one is free.
    fn borrow_worker(&self) -> Option<Box<dyn BorrowedWorker>> {
        None
    }

    /// The answer of a job on `position`, in the proof's kind of play.
    #[deprecated(note = "a proof calls `search` in its place")]
    fn solve(&self, _position: &Position) -> Result<Claim, String> {
        Err("this backing takes no jobs on positions".into())
    }
}

/// How far a proof has come. Any thread may read it.
#[derive(Debug, Default)]
pub struct ProofProgress {
    /// The draft in hand, from 1. It is 0 while the best is written out.
    pub draft: AtomicU64,
    /// The lost sums in it so far.
    pub lost_sums: AtomicU64,
}

/// Why there is no proof.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ProofError {
    /// What the claims and the store say about this sum cannot all be true.
    #[error("what is known about {0} contradicts itself")]
    Refuted(String),
    /// The graph of the proof is too large.
    #[error("the proof does not fit in the memory given")]
    OutOfMemory,
    /// It was told to stop.
    #[error("the proof was stopped")]
    Stopped,
    /// The [`Backing`] failed.
    #[error("{0}")]
    Backing(String),
    /// A step cannot be searched.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// The text cannot be written.
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl From<TooManyMoves> for ProofError {
    fn from(error: TooManyMoves) -> Self {
        Self::Search(error.into())
    }
}

/// What all threads of one proof share.
struct Context<'a> {
    solver: Solver,
    /// The threads, and the memory from which their caches take their shares.
    settings: Settings,
    play: Play,
    backing: &'a dyn Backing,
    progress: &'a ProofProgress,
    stop: &'a AtomicBool,
}

impl Context<'_> {
    fn go_on(&self) -> Result<(), ProofError> {
        match self.stop.load(Relaxed) {
            true => Err(ProofError::Stopped),
            false => Ok(()),
        }
    }

    fn size(&self, sum: &Sum) -> u32 {
        sum.size(&self.solver.0.forest, self.play)
    }

    fn refuted(&self, sum: &Sum) -> ProofError {
        self.refuted_position(&sum.plain_lands().into_iter().collect())
    }

    fn refuted_position(&self, position: &Position) -> ProofError {
        ProofError::Refuted(self.solver.0.game.rules().text(position))
    }
}

/// Writes one proof of all `claims` to `out`, uncompressed, and returns its number of lost sums.
/// It runs on `settings.threads` threads, this one included, which needs
/// [`STACK_SIZE`](crate::STACK_SIZE) bytes of stack.
pub fn write_proof(
    claims: &Claims,
    settings: &Settings,
    backing: &dyn Backing,
    progress: &ProofProgress,
    stop: &AtomicBool,
    out: &mut dyn Write,
) -> Result<usize, ProofError> {
    write_large_proof(claims, settings, backing, progress, stop, None, out)
}

/// The same, but a proof that outgrows the memory goes on in `spill`, from what that holds already.
pub fn write_large_proof(
    claims: &Claims,
    settings: &Settings,
    backing: &dyn Backing,
    progress: &ProofProgress,
    stop: &AtomicBool,
    spill: Option<&mut dyn Spill>,
    out: &mut dyn Write,
) -> Result<usize, ProofError> {
    let search_memory = settings.memory / 3;
    let for_search = Settings {
        memory: search_memory,
        publish_cost: u64::MAX,
        loss_discount: 1,
        ..settings.clone()
    };
    let solver = Solver::new(claims.game, &for_search);
    let context = Context {
        settings: solver.0.settings.clone(),
        solver,
        play: claims.play,
        backing,
        progress,
        stop,
    };
    write_within(
        &context,
        claims,
        settings.memory - search_memory,
        spill,
        out,
    )
}

/// `memory` is for the proof itself, beside its searches.
fn write_within(
    context: &Context<'_>,
    claims: &Claims,
    memory: usize,
    spill: Option<&mut dyn Spill>,
    out: &mut dyn Write,
) -> Result<usize, ProofError> {
    let (answers, progress) = (&claims.answers, context.progress);
    let mut pool = ProverPool::new(context, Format::Plain);
    let name = walk_name(format_args!("{claims:?}"));
    let log = spill.map(|spill| Log::open(spill, &name)).transpose()?;
    let drafted = match &log {
        None => best_draft(context, &mut pool, answers, memory),
        Some(log) if log.is_empty() => {
            best_draft(context, &mut pool, answers, memory.min(MOST_DRAFT_BYTES))
        }
        Some(_) => Err(ProofError::OutOfMemory),
    };
    if let (Err(ProofError::OutOfMemory), Some(log)) = (&drafted, log) {
        progress.draft.store(1, Relaxed);
        pool = ProverPool::new(context, Format::WithRules);
        let roots = pool.map(answers, root_needs)?.concat();
        return Walk::new(context, pool, log, memory).write(roots, answers, out);
    }
    let (lost_sums, graph) = drafted?;
    progress.draft.store(0, Relaxed);
    let mut writer = Writer::start(context, &mut pool.provers[0].board, out)?;
    writer.graph(&graph)?;
    writer.finish(answers).map(|()| lost_sums)
}

/// The draft with the fewest lost sums, and their number. Two drafts at a time share `memory`.
fn best_draft(
    context: &Context<'_>,
    pool: &mut ProverPool<'_>,
    answers: &[Claim],
    memory: usize,
) -> Result<(usize, Graph), ProofError> {
    let roots = &pool.map(answers, root_needs)?.concat();
    let (mut prices, mut won_sums) = (Prices::default(), 0);
    let mut best = (usize::MAX, Graph::default());
    for draft in 1..=MOST_DRAFTS {
        context.progress.draft.store(draft, Relaxed);
        let room = memory - best.1.bytes;
        let graph = match Draft::make(context, pool, &prices, roots, room) {
            Err(ProofError::OutOfMemory) if draft > 1 => break,
            graph => graph?,
        };
        let steps = graph.steps();
        prices.learn(&graph, &steps);
        won_sums += graph.won.len();
        let has_settled = steps.len() == best.0;
        if steps.len() < best.0 {
            best = (steps.len(), graph);
        }
        if has_settled || (draft > 1 && won_sums > ENOUGH_WON_SUMS) {
            break;
        }
    }
    Ok(best)
}

/// A position is lost beside its nimber, and so is what its winning move leaves.
fn root_needs(prover: &mut Prover<'_>, claim: &Claim) -> Result<Vec<Need>, ProofError> {
    let own = claim
        .nimber
        .or((claim.outcome == Outcome::Loss).then_some(Nimber::ZERO));
    let own = own.map(|heap| (&claim.position, heap));
    let after_move = claim.winning_move.as_ref().map(|it| (it, Nimber::ZERO));
    let mut needs = Vec::new();
    for (position, heap) in own.into_iter().chain(after_move) {
        let sum = prover.board.take_in(position, heap)?.sum;
        needs.extend(prover.loss_needs(&Graph::default(), sum)?);
    }
    Ok(needs)
}
