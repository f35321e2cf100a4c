//! What a worker knows of one game, and what it is asking the store.

use std::collections::{BTreeMap, VecDeque};

use sprouts_games::{CostedFact, Fact, GameId, Node, Play, Subject, TreeName};
use sprouts_proto::{FactList, LookUp, v1};
use sprouts_solver::{LearnError, OpenNode, Settings, Solver};

use crate::warmup::Warmup;

const MOST_PARKED: usize = 1 << 16;
const MOST_WANTED: usize = 1 << 16;

pub(crate) struct Knowledge {
    game: GameId,
    solver: Solver,
    /// The trees being fetched, each with the facts that wait for it.
    parked: BTreeMap<TreeName, Vec<CostedFact>>,
    parked_count: usize,
    wanted: Vec<Subject>,
    questions: VecDeque<LookUp>,
    /// One question is out at a time, so a slow store gets larger batches and not more calls.
    asking: bool,
    /// Facts held here that the store contradicts. Writing them makes the conflict known.
    disputed: Vec<CostedFact>,
    warmups: BTreeMap<Play, Warmup>,
    /// The facts and open nodes that they have brought.
    warmed: usize,
    /// Whether the last page named trees that are still being fetched.
    page_awaits_trees: bool,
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
            warmups: BTreeMap::new(),
            warmed: 0,
            page_awaits_trees: false,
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

        proved.chain(self.disputed.drain(..)).collect()
    }

    /// The next question to send, unless one is out.
    pub(crate) fn next_question(&mut self) -> Option<LookUp> {
        if self.asking {
            return None;
        }
        if self.questions.is_empty() {
            let mut subjects = std::mem::take(&mut self.wanted);
            subjects.extend(self.solver.take_questions().into_iter().take(MOST_WANTED));
            self.questions.extend(
                LookUp {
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
        self.page_awaits_trees &= !self.parked.is_empty();
        if self.wanted.is_empty() && self.questions.is_empty() {
            // The store lacks whatever has not come by now.
            self.drop_questions();
        }
    }

    /// Whether a search of this kind of play would do better to wait for more of the store.
    pub(crate) fn is_warming(&self, play: Play) -> bool {
        (play == Play::Misere && self.page_awaits_trees)
            || self.warmups.get(&play).is_none_or(Warmup::is_behind)
    }

    /// The cursor of the next page to ask for, if one is due.
    pub(crate) fn next_page(&mut self, play: Play) -> Option<Vec<u64>> {
        if play == Play::Misere && self.page_awaits_trees {
            return None;
        }
        let warmup = self.warmups.entry(play).or_default();
        warmup.ask(self.solver.children())
    }

    /// Takes the answer to [`Knowledge::next_page`], if there was one.
    pub(crate) fn take_page(&mut self, play: Play, epoch: u64, page: Option<v1::LoadResponse>) {
        if !self.warmups.get(&play).is_some_and(Warmup::is_asking) {
            return;
        }
        let next = page.and_then(|page| self.learn_page(epoch, page));
        self.page_awaits_trees |= play == Play::Misere && !self.parked.is_empty();
        let warmup = self.warmups.entry(play).or_default();
        match next {
            Some((cursor, children)) => warmup.advance(cursor, children, self.solver.children()),
            None => warmup.fail(),
        }
    }

    /// Gives the cursor to go on from and the job's children, unless the page is unusable.
    fn learn_page(&mut self, epoch: u64, mut page: v1::LoadResponse) -> Option<(Vec<u64>, u64)> {
        let list = FactList::try_from(page.facts?).ok();
        let list = list.filter(|list| (list.game, list.epoch) == (self.game, epoch))?;
        self.warmed += list.facts.len() + page.nodes.len() + page.likely_lost.len();
        self.learn(list.facts);
        for open in page.nodes {
            self.solver.learn_open_node(&OpenNode {
                node: Node::from_key(self.game, &open.node).ok()?,
                estimate: open.estimate?.into(),
                cost: open.cost,
            });
        }
        for key in page.likely_lost {
            (self.solver).expect_loss(&Node::from_key(self.game, &key).ok()?);
        }
        if !self.solver.has_room_to_warm(self.warmed) {
            page.cursor.clear();
        }
        Some((page.cursor, page.children))
    }

    pub(crate) fn disconnect(&mut self) {
        self.drop_questions();
        self.warmups.values_mut().for_each(Warmup::disconnect);
    }

    fn drop_questions(&mut self) {
        self.page_awaits_trees = false;
        self.parked.clear();
        self.parked_count = 0;
        self.wanted.clear();
        self.questions.clear();
        self.asking = false;
    }
}
