//! Says who proved what, when two proofs disagree.

use std::time::Duration;

use sprouts_games::{Fact, GameId, Node, Play};
use sprouts_storage::{Conflict, SourceId, StoreError};

use super::Engine;

/// A sum can have hundreds of lands.
const MOST_QUOTED: usize = 8;

impl Engine {
    /// A fact was offered that contradicts a stored one.
    pub(super) fn refuse(&mut self, conflict: Conflict, now: Duration) -> Result<(), StoreError> {
        let Conflict {
            stored,
            offered,
            offered_by,
        } = conflict;
        let detail = format!(
            "{}, but {}",
            self.quote(stored.game, stored.source, &stored.fact)?,
            self.quote(stored.game, offered_by, &offered)?,
        );
        let play = match offered {
            Fact::Nimber(..) | Fact::NotNimber(..) => Play::Normal,
            Fact::LandTree(..) | Fact::Tree(_) | Fact::Misere(..) => Play::Misere,
        };
        self.scheduler.conflict(stored.game, play, &detail, now);
        Ok(())
    }

    /// The scheduler has both outcomes of `node`. Workers store what they prove, so the first is
    /// among the facts, and the second came with the message at hand or is among them too.
    pub(super) fn dispute(
        &mut self,
        game: GameId,
        node: &Node,
        now: Duration,
    ) -> Result<(), StoreError> {
        let text = game.rules().text(node.position());
        let mut detail = format!("a node with the lands {text} was proved both won and lost");
        if let Some(speaker) = self.speaker {
            detail += &format!(", on the word of {}", self.source_name(speaker)?);
        }
        for stored in self
            .store
            .look_up(game, &node.subjects())?
            .iter()
            .take(MOST_QUOTED)
        {
            detail += &format!("; {}", self.quote(game, stored.source, &stored.fact)?);
        }
        self.scheduler.conflict(game, node.play(), &detail, now);
        Ok(())
    }

    fn quote(&self, game: GameId, source: SourceId, fact: &Fact) -> Result<String, StoreError> {
        Ok(format!(
            "{} says that {} is {}",
            self.source_name(source)?,
            fact.subject().text(game),
            fact.value_text()
        ))
    }

    fn source_name(&self, id: SourceId) -> Result<String, StoreError> {
        let name = self
            .store
            .source(id)?
            .map(|source| source.name)
            .unwrap_or_default();
        Ok(format!("source {id} ({name:?})"))
    }
}
