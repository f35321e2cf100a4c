//! What a worker knows of one game, and what it is asking the store.

use std::collections::{BTreeMap, VecDeque};

use sprouts_games::{Fact, GameId, Subject, TreeName};
use sprouts_proto::{CostedFact, Question};
use sprouts_solver::{LearnError, Proved, Settings, Solver};

const MOST_PARKED: usize = 1 << 16;
const MOST_WANTED: usize = 1 << 16;

pub(crate) struct Knowledge {
    game: GameId,
    solver: Solver,
    /// The trees being fetched, each with the facts that wait for it.
    parked: BTreeMap<TreeName, Vec<CostedFact>>,
    parked_count: usize,
    wanted: Vec<Subject>,
    questions: VecDeque<Question>,
    /// One question is out at a time, so a slow store gets larger batches and not more calls.
    asking: bool,
    /// Facts held here that the store contradicts. Writing them makes the conflict known.
    disputed: Vec<CostedFact>,
}

impl Knowledge {
    pub(crate) fn new(game: GameId, settings: &Settings) -> Self {
        Self {
            game,
            solver: Solver::new(game, settings),
            parked: BTreeMap::new(),
            parked_count: 0,
            wanted: Vec::new(),
            questions: VecDeque::new(),
            asking: false,
            disputed: Vec::new(),
        }
    }

    pub(crate) fn solver(&self) -> &Solver {
        &self.solver
    }

    pub(crate) fn learn(&mut self, facts: Vec<CostedFact>) {
        let mut facts = VecDeque::from(facts);
        while let Some(costed) = facts.pop_front() {
            match self.solver.learn(&costed.fact, costed.cost) {
                Ok(()) => {
                    if let Fact::Tree(options) = &costed.fact
                        && let Some(waiting) = self.parked.remove(&TreeName::of(options))
                    {
                        self.parked_count -= waiting.len();
                        facts.extend(waiting);
                    }
                }
                Err(LearnError::UnknownTree(missing)) => self.park(missing, costed),
                Err(LearnError::Conflict(held)) => {
                    tracing::error!(?held, stored = ?costed.fact, "facts conflict");
                    if self.disputed.len() < MOST_PARKED {
                        self.disputed.push(CostedFact {
                            fact: *held,
                            cost: costed.cost,
                        });
                    }
                }
            }
        }
    }

    fn park(&mut self, missing: TreeName, costed: CostedFact) {
        if self.parked_count < MOST_PARKED {
            self.fetch(missing, costed.fact.trees());
            self.parked.entry(missing).or_default().push(costed);
            self.parked_count += 1;
        }
    }

    /// Asks for `missing`, and for the trees after it in `named`, which may be missing too.
    pub(crate) fn fetch(&mut self, missing: TreeName, named: &[TreeName]) {
        let later = named.iter().copied().filter(|name| *name > missing);
        for name in later.chain([missing]) {
            if !self.is_fetching(name) {
                self.parked.insert(name, Vec::new());
                self.wanted.push(Subject::Tree(name));
            }
        }
    }

    pub(crate) fn is_fetching(&self, name: TreeName) -> bool {
        self.parked.contains_key(&name)
    }

    pub(crate) fn take_facts(&mut self) -> Vec<CostedFact> {
        let proved = self.solver.take_facts().into_iter();
        let proved = proved.map(|Proved { fact, cost }| CostedFact { fact, cost });
        proved.chain(self.disputed.drain(..)).collect()
    }

    /// The next question to send, unless one is out.
    pub(crate) fn next_question(&mut self) -> Option<Question> {
        if self.asking {
            return None;
        }
        if self.questions.is_empty() {
            let mut subjects = std::mem::take(&mut self.wanted);
            subjects.extend(self.solver.take_questions().into_iter().take(MOST_WANTED));
            self.questions.extend(
                Question {
                    game: self.game,
                    subjects,
                }
                .into_chunks(),
            );
        }
        let question = self.questions.pop_front();
        self.asking = question.is_some();
        question
    }

    pub(crate) fn answered(&mut self, facts: Vec<CostedFact>) {
        self.asking = false;
        self.learn(facts);
        if self.wanted.is_empty() && self.questions.is_empty() {
            // The store lacks whatever has not come by now.
            self.drop_questions();
        }
    }

    pub(crate) fn drop_questions(&mut self) {
        self.parked.clear();
        self.parked_count = 0;
        self.wanted.clear();
        self.questions.clear();
        self.asking = false;
    }
}
