//! What a job may cost: a distribution from the guide's first estimate, which samples and the work
//! so far then move. `docs/progress.md` has the method, and how well it does.

use std::sync::atomic::{AtomicBool, Ordering};

use sprouts_games::{Branch, GameId, Node, Play, Position, ProofNumbers, Split};

use crate::guide::less_tempered;
use crate::{Guide, Searcher, Settings, Solver, chance_of_loss, estimate_from_moves};

/// The logarithm of the median cost: a constant, and factors for those of the two proof numbers.
const NORMAL_FIT: [f64; 3] = [3.48, 0.536, 0.009];
const MISERE_FIT: [f64; 3] = [1.07, 0.634, 0.402];
/// The logarithm of the cost is logistic, with this scale up to a million children.
const NORMAL_SCALE: f64 = 0.19;
const MISERE_SCALE: f64 = 1.03;
/// From there the scale grows with the logarithm of the median.
const SCALE_GROWTH: f64 = 0.29;
/// This share of jobs meets a trap, and has the widest scale whatever its size.
const TRAPPED: f64 = 0.14;
const WIDEST_SCALE: f64 = 1.5;

/// A sample counts for this much less with each move between it and the job.
const SAMPLE_DECAY: f64 = 0.8;
/// What a sample's last search would have cost over what it had, as a logarithm.
const UNFINISHED: f64 = 1.75;
const LOOKING_BYTES: usize = 32 << 20;

/// A number of children.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// The truth is as likely above it as below.
    pub median: f64,
    /// The truth should be lower one time in ten.
    pub low: f64,
    /// It should be higher one time in ten.
    pub high: f64,
}

/// How many children one thread needs for the outcome of a position, from a cold start.
#[derive(Clone, Copy, Debug)]
pub struct CostModel {
    play: Play,
    log_median: f64,
}

/// A line of play that was solved from its end upwards, as far as a budget went.
#[derive(Clone, Copy, Debug)]
pub struct CostSample {
    /// The moves from the position to the last one that was searched.
    pub depth: usize,
    /// Whether that one was solved.
    pub is_solved: bool,
    /// The children of all its searches.
    pub children: u64,
    log_predicted: f64,
}

fn looking_searcher(guide: &Guide) -> Searcher {
    let settings = Settings {
        memory: LOOKING_BYTES,
        ..Settings::for_practice(guide.clone())
    };
    Solver::new(GameId::Sprouts, &settings).searcher()
}

/// The moves that are not proved at sight, and the estimate that they give.
fn open_moves(
    searcher: &mut Searcher,
    position: &Position,
    play: Play,
) -> Option<(Vec<Branch>, ProofNumbers)> {
    let Ok(Split::Moves(mut moves)) = searcher.split(&Node::Root(position.clone(), play)) else {
        return None;
    };
    moves.retain(|it| it.estimate.outcome().is_none());
    let estimate = estimate_from_moves(moves.iter().map(|it| it.estimate));
    (!moves.is_empty()).then_some((moves, estimate))
}

fn log_cost(play: Play, estimate: ProofNumbers) -> f64 {
    let numbers = [estimate.win(), estimate.loss()];
    let ([constant, win, loss], numbers) = match play {
        // The search needs vast numbers to be close together, but their costs are not.
        Play::Normal => (NORMAL_FIT, numbers.map(less_tempered)),
        Play::Misere => (MISERE_FIT, numbers.map(f64::from)),
    };
    constant + win * numbers[0].ln() + loss * numbers[1].ln()
}

impl CostModel {
    /// There is one only for Sprouts with a trained guide. It takes one listing of the moves.
    pub fn of(game: GameId, position: &Position, play: Play, guide: &Guide) -> Option<Self> {
        if game != GameId::Sprouts || guide.hash() == Guide::untrained().hash() {
            return None;
        }
        let (_, estimate) = open_moves(&mut looking_searcher(guide), position, play)?;
        let log_median = log_cost(play, estimate);
        Some(Self { play, log_median })
    }

    /// Moved by how far the `samples` were from what was predicted of them.
    pub fn corrected(self, samples: &[CostSample]) -> Self {
        let errors = samples.iter().map(|sample| {
            let more = if sample.is_solved { 0.0 } else { UNFINISHED };
            let error = (sample.children as f64).ln_1p() + more - sample.log_predicted;
            error * SAMPLE_DECAY.powi(sample.depth as i32)
        });
        Self {
            log_median: self.log_median + errors.sum::<f64>() / samples.len().max(1) as f64,
            ..self
        }
    }

    /// The chance that the cost has a logarithm above this.
    fn chance_above(self, log_cost: f64) -> f64 {
        let least = match self.play {
            Play::Normal => NORMAL_SCALE,
            Play::Misere => MISERE_SCALE,
        };
        let scale = least + SCALE_GROWTH * (self.log_median - 1e6_f64.ln());
        let above = |scale: f64| 1.0 / (1.0 + ((log_cost - self.log_median) / scale).exp());
        (1.0 - TRAPPED) * above(scale.clamp(least, WIDEST_SCALE)) + TRAPPED * above(WIDEST_SCALE)
    }

    /// What is left of a search that is still open after `spent` children.
    pub fn remaining(self, spent: u64) -> Forecast {
        let log_spent = (spent as f64).ln_1p();
        let quantile = |share: f64| {
            let chance = (1.0 - share) * self.chance_above(log_spent);
            let (mut low, mut high) = (log_spent, log_spent.max(self.log_median) + 20.0);
            while high - low > 1e-4 {
                match self.chance_above(low.midpoint(high)) > chance {
                    true => low = low.midpoint(high),
                    false => high = low.midpoint(high),
                }
            }
            high.exp() - spent as f64
        };
        Forecast {
            median: quantile(0.5),
            low: quantile(0.1),
            high: quantile(0.9),
        }
    }
}

impl CostSample {
    /// Plays down from a position of Sprouts, with the likeliest move for the side that looks to win
    /// and a random one for the other, in which a hard move is the likelier. Then it solves those
    /// positions from the last upwards. The thread needs [`STACK_SIZE`](crate::STACK_SIZE) bytes of stack.
    pub fn take(
        (position, play): (&Position, Play),
        settings: &Settings,
        seed: u64,
        budget: u64,
        stop: &AtomicBool,
    ) -> Option<Self> {
        let (mut looking, mut random) = (
            looking_searcher(&settings.guide),
            fastrand::Rng::with_seed(seed),
        );
        let (mut line, mut position, mut looks_lost) = (Vec::new(), position.clone(), None);
        while let Some((moves, estimate)) = open_moves(&mut looking, &position, play) {
            let is_lost = looks_lost.map_or(chance_of_loss(estimate) > 0.5, |before: bool| !before);
            // The least of exponential draws picks each move in proportion to its rate.
            let rank = |it: &Branch| match is_lost {
                true => -random.f32().ln() / it.estimate.win(),
                false => it.estimate.loss(),
            };
            let ranked = moves.iter().map(rank).zip(&moves);
            let next = ranked
                .min_by(|a, b| a.0.total_cmp(&b.0))?
                .1
                .node
                .position()
                .clone();
            line.push((std::mem::replace(&mut position, next), estimate));
            looks_lost = Some(is_lost);
            if stop.load(Ordering::Relaxed) {
                return None;
            }
        }
        let settings = Settings {
            memory: settings.memory,
            ..Settings::for_practice(settings.guide.clone())
        };
        let (mut searcher, mut children) = (Solver::new(GameId::Sprouts, &settings).searcher(), 0);
        for (depth, (position, estimate)) in line.into_iter().enumerate().rev() {
            let node = Node::plain(position, play);
            let report = searcher
                .search(&node, budget.saturating_sub(children), stop)
                .ok()?;
            children += report.children;
            let is_solved = report.estimate.outcome().is_some();
            if !is_solved || depth == 0 {
                return Some(Self {
                    depth,
                    is_solved,
                    children,
                    log_predicted: log_cost(play, estimate),
                });
            }
        }
        None
    }
}
