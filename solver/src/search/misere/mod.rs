//! Misère play: proof search over sums in which small lands are replaced by their reduced trees.

mod allocation;
mod entry;
mod expansion;
mod hints;
mod moves;
mod precedent;
mod reduce;
mod search;
mod sum;

use hashbrown::HashSet;
use sprouts_games::{Fingerprint, GameId, MoveGenerator, MoveHistory, Play};

pub(crate) use self::expansion::Expansion;
pub(crate) use self::hints::Move;
use self::moves::OpenChild;
pub(crate) use self::reduce::{known_tree, note_tree};
pub(crate) use self::search::{Reason, Step};
pub(crate) use self::sum::{Sum, fingerprint_of};
use crate::Settings;
use crate::guide::{Guesser, Prediction, first_history};
use crate::trees::{Forest, TreeId, TreeSums};

/// What a thread keeps for misère play.
pub(crate) struct Scratch {
    generator: Box<dyn MoveGenerator>,
    pub(crate) history: MoveHistory,
    guesser: Guesser<Prediction>,
    /// The open children of every sum on the path, one run after another.
    path: Vec<OpenChild>,
    seen: HashSet<Fingerprint>,
    tree_sums: TreeSums,
    /// Every proof so far, if they are wanted for training.
    pub(crate) steps: Option<Vec<Step>>,
}

impl Scratch {
    pub(crate) fn new(game: GameId, settings: &Settings) -> Self {
        Self {
            generator: game.rules().misere_generator(settings.generator_memory()),
            history: first_history(game, Play::Misere),
            guesser: Guesser::new(settings.guide.misere.lands.clone(), None),
            path: Vec::new(),
            seen: HashSet::new(),
            tree_sums: TreeSums::new(settings.cache_memory() / 4),
            steps: None,
        }
    }
}
