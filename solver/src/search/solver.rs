//! What a worker's threads share, and how facts get in and out of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use parking_lot::Mutex;
use sprouts_games::{
    Children, CostedFact, Fact, Fingerprint, GameId, Land, MoveGenerator, Nimber, Outcome,
    ProofNumbers, Subject, TreeName,
};
use thiserror::Error;

use crate::cache::Cache;
use crate::search::outbox::Outbox;
use crate::search::team::Team;
use crate::search::{misere, normal};
use crate::transposition_table::TranspositionTable;
use crate::trees::{Forest, TreeId};
use crate::{Guide, Searcher, Settings};

/// The cost multiplier touches losses this many times less. Workers that lack each other's cheap losses do
/// twice the work, while cheap wins hardly matter.
const LOSSES_SPARED: u64 = 3;

/// Why a fact was not taken.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum LearnError {
    /// Learn this tree, options first, then try again.
    #[error("tree {0} is not known here")]
    UnknownTree(TreeName),
    /// The solver holds the opposite, which is given.
    #[error("the fact contradicts one that is known here")]
    Conflict(Box<Fact>),
}

pub(crate) struct Shared {
    pub(crate) game: GameId,
    pub(crate) settings: Settings,
    pub(crate) table: TranspositionTable,
    pub(crate) team: Team,
    pub(crate) normal_expansions: Cache<normal::Expansion>,
    pub(crate) misere_expansions: Cache<misere::Expansion>,
    pub(crate) forest: Forest,
    pub(crate) outbox: Mutex<Outbox>,
    pub(crate) handover: crate::search::handover::Handover,
    pub(crate) children: AtomicU64,
    cost_multiplier: AtomicU64,
    /// The most that a search has found lacking, or 0.
    pub(crate) memory_needed: AtomicUsize,
    /// For the fingerprints of facts that come in.
    reader: Mutex<(Box<dyn MoveGenerator>, Children)>,
}

/// One game's table, trees and outbox, shared by a worker's threads. Clones share them.
#[derive(Clone)]
pub struct Solver(pub(crate) Arc<Shared>);

impl Solver {
    /// A solver that knows nothing yet. A guide is trained on Sprouts, so other games go without.
    pub fn new(game: GameId, settings: &Settings) -> Self {
        let guide = match game {
            GameId::Sprouts => settings.guide.clone(),
            _ => Guide::untrained(),
        };
        Self(Arc::new(Shared {
            game,
            settings: Settings { guide, ..*settings },
            table: TranspositionTable::new(settings.table_memory()),
            team: Team::new(settings.threads),
            normal_expansions: Cache::new(settings),
            misere_expansions: Cache::new(settings),
            forest: Forest::new(),
            outbox: Mutex::default(),
            handover: Default::default(),
            children: 0.into(),
            cost_multiplier: 1.into(),
            memory_needed: 0.into(),
            reader: Mutex::new((
                game.rules()
                    .nimber_generator(settings.generator_memory().min(16 << 20)),
                Children::default(),
            )),
        }))
    }

    /// One thread's handle. Keep it: its caches stay warm between searches.
    pub fn searcher(&self) -> Searcher {
        Searcher::new(self.0.clone(), &self.0.settings)
    }

    /// Takes a fact on trust. Any thread may call it, while searches run.
    pub fn learn(&self, fact: &Fact, cost: u64) -> Result<(), LearnError> {
        let shared = &self.0;
        let print = |land: &Land| shared.fingerprints(std::slice::from_ref(land))[0];
        let contrary = match fact {
            Fact::Nimber(land, nimber) | Fact::NotNimber(land, nimber) => {
                let outcome = Outcome::loss_if(matches!(fact, Fact::Nimber(..)));
                shared.accept_couple(land, *nimber, outcome, cost).err()
            }
            Fact::Misere(sum, outcome) => {
                let lands = shared.fingerprints(sum.lands().lands());
                let print = misere::fingerprint_of(sum, &lands);
                (!shared.accept(print, Nimber::ZERO, *outcome, cost))
                    .then(|| Fact::Misere(sum.clone(), !*outcome))
            }
            Fact::LandTree(land, name) => {
                let (print, tree) = (print(land), shared.find_tree(*name)?);
                match misere::known_tree(&shared.table, print).filter(|&known| known != tree) {
                    Some(known) => {
                        Some(Fact::LandTree(land.clone(), shared.forest.get(known).name))
                    }
                    None => {
                        misere::note_tree(&shared.table, print, tree, cost);
                        None
                    }
                }
            }
            Fact::Tree(options) => {
                let options = options.iter().map(|&name| shared.find_tree(name));
                shared.forest.plant(options.collect::<Result<_, _>>()?);
                None
            }
        };
        contrary.map_or(Ok(()), |known| Err(LearnError::Conflict(known.into())))
    }

    /// Drains the outbox. A tree comes before anything that names it. The result of every search
    /// that ends in a proof is there whatever it cost, and so is each tree that
    /// [`Searcher::split`] named. While the outbox is full, other new facts stay local.
    pub fn take_facts(&self) -> Vec<CostedFact> {
        std::mem::take(&mut self.0.outbox.lock().facts)
    }

    /// Drains the subjects worth asking the store about.
    pub fn take_questions(&self) -> Vec<Subject> {
        std::mem::take(&mut self.0.outbox.lock().questions)
    }

    /// Publishes trees anew as they are needed, after taken facts were lost or the store changed.
    pub fn republish_trees(&self) {
        let mut outbox = self.0.outbox.lock();
        outbox.published_trees.clear();
        for CostedFact { fact, cost } in std::mem::take(&mut outbox.facts) {
            outbox.publish(&self.0.forest, fact, cost);
        }
    }

    /// Multiplies the costs from which facts are published and nodes are asked about.
    pub fn set_cost_multiplier(&self, times: u32) {
        self.0
            .cost_multiplier
            .store(times.into(), Ordering::Relaxed);
    }

    /// Children generated so far by all searchers. It moves while they run.
    pub fn children(&self) -> u64 {
        self.0.children.load(Ordering::Relaxed)
    }
}

impl Shared {
    /// Whether `cost` is worth a message, where `usual` would be in a small cluster.
    #[inline]
    pub(crate) fn is_costly(&self, cost: u64, usual: u64) -> bool {
        cost >= usual.saturating_mul(self.cost_multiplier.load(Ordering::Relaxed))
    }

    /// Whether a fact that took `cost` to prove is worth publishing.
    #[inline]
    pub(crate) fn is_costly_fact(&self, cost: u64, outcome: Outcome) -> bool {
        let cost_multiplier = self.cost_multiplier.load(Ordering::Relaxed);
        let times = match outcome {
            Outcome::Win => cost_multiplier,
            Outcome::Loss => (cost_multiplier / LOSSES_SPARED).max(1),
        };
        cost >= self.settings.least_published(outcome).saturating_mul(times)
    }

    pub(crate) fn fingerprints(&self, lands: &[Land]) -> Vec<Fingerprint> {
        let (generator, summaries) = &mut *self.reader.lock();
        generator.summarise(lands, summaries);
        summaries
            .lands()
            .iter()
            .map(|land| land.fingerprint)
            .collect()
    }

    fn find_tree(&self, name: TreeName) -> Result<TreeId, LearnError> {
        self.forest.find(name).ok_or(LearnError::UnknownTree(name))
    }

    /// Files a couple's outcome under the land that the search would meet in its place. The error
    /// is the fact known against it.
    fn accept_couple(
        &self,
        land: &Land,
        heap: Nimber,
        outcome: Outcome,
        cost: u64,
    ) -> Result<(), Fact> {
        let (simpler, spare) = self.reader.lock().0.simplify(&land.clone().into());
        let (filed, spare) = match simpler.lands() {
            [only] => (only, spare),
            _ => (land, Nimber::ZERO),
        };
        let print = self.fingerprints(std::slice::from_ref(filed))[0];
        if self.accept(print, heap + spare, outcome, cost) {
            return Ok(());
        }
        Err(match self.table.get(print).nimber() {
            Some(known) => Fact::Nimber(land.clone(), known + spare),
            None => Fact::NotNimber(land.clone(), heap),
        })
    }

    /// Files a couple's outcome, unless the table holds the other.
    fn accept(&self, land: Fingerprint, heap: Nimber, outcome: Outcome, cost: u64) -> bool {
        let known = self.table.couple(land, self.table.get(land), heap);
        let agrees = known.and_then(ProofNumbers::outcome) != Some(!outcome);
        if agrees {
            self.table
                .set_couple(land, heap, ProofNumbers::proved(outcome), |record| {
                    record.set_cost(record.cost().max(cost));
                });
        }
        agrees
    }
}
