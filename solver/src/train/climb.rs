//! Hard targets solved one after another on one table, with a better guide after each stretch.
//!
//! Unlike practice from random roots, it finishes long proofs, so it learns what they cost.

use std::sync::atomic::{AtomicBool, Ordering};

use sprouts_games::{GameId, Node, Outcome, Play, Target};

use crate::guide::Guesser;
use crate::search::Try;
use crate::{Guide, SearchError, Searcher, Settings, Solver};

/// A list of targets, and how far their search has come.
pub struct Climb {
    game: GameId,
    targets: Vec<Target>,
    /// Nothing before the first target, which begins on an empty table.
    searcher: Option<Searcher>,
    next: usize,
    /// What the next target has cost so far.
    spent: u64,
}

/// A target that a [`Climb`] has solved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Climbed {
    /// As it was typed.
    pub target: String,
    /// Its outcome in normal play.
    pub outcome: Outcome,
    /// What it cost, after the targets before it.
    pub children: u64,
}

impl Climb {
    /// The most bytes that its table and caches take.
    pub const MEMORY: usize = 2_000_000_000;

    /// Nothing is searched yet.
    pub fn new(game: GameId, targets: Vec<Target>) -> Self {
        Self {
            game,
            targets,
            searcher: None,
            next: 0,
            spent: 0,
        }
    }

    /// Goes on for about `children` children, led by `guide`, or to the end of the list. After that
    /// it begins again, since a second proof is the better teacher. Returns the tries and what was
    /// solved. Its thread needs [`STACK_SIZE`](crate::STACK_SIZE) bytes of stack.
    pub fn go_on(
        &mut self,
        guide: &Guide,
        mut children: u64,
        stop: &AtomicBool,
    ) -> Result<(Vec<Try>, Vec<Climbed>), SearchError> {
        let searcher = self.searcher.get_or_insert_with(|| {
            let settings = Settings {
                memory: Self::MEMORY,
                ..Settings::for_practice(guide.clone())
            };
            Solver::new(self.game, &settings).searcher()
        });
        searcher.adopt(guide);
        let (mut tries, mut climbed) = (searcher.take_tries(), Vec::new());
        while children > 0
            && !stop.load(Ordering::Relaxed)
            && let Some(target) = self.targets.get(self.next)
        {
            let node = Node::plain(target.position.clone(), Play::Normal);
            let report = searcher.search(&node, children, stop)?;
            children = children.saturating_sub(report.children);
            self.spent += report.children;
            if let Some(outcome) = report.estimate.outcome() {
                climbed.push(Climbed {
                    target: target.typed.clone(),
                    outcome,
                    children: std::mem::take(&mut self.spent),
                });
                self.next += 1;
            }
        }
        tries.extend(searcher.take_tries());
        if self.next == self.targets.len() {
            (self.searcher, self.next) = (None, 0);
        }
        Ok((tries, climbed))
    }
}

impl Searcher {
    /// Keeps the table, but drops the lists of children, which hold the old guide's guesses.
    fn adopt(&mut self, guide: &Guide) {
        self.local.guesser = Guesser::new(guide.normal.clone(), guide.costs.clone());
        self.shared.normal_expansions.clear();
    }
}
