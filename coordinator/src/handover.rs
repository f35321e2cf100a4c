//! Open nodes on their way into the store, and the pages that warm a new worker's table.

use std::collections::BTreeMap;

use prost::Message;
use sprouts_games::{Fact, GameId, Node, Outcome, Play};
use sprouts_proto::{TaskId, WireError, game_named, v1};
use sprouts_storage::{EstimateRing, FactPage, Sequence, SourceId, Store, StoreError};

/// The least costs in each ring, costliest first. A page has some of each, so the costlier an open
/// node is, the further back it is found.
const TIERS: [u64; 4] = [1 << 20, 1 << 16, 1 << 12, 0];
/// A stored batch ends at this size, and so does a page's part of each ring.
const BATCH_BYTES: usize = 64 << 10;

/// Open nodes as the store keeps them.
#[derive(Message)]
struct Batch {
    /// Without a `source`, the batch counts only in this epoch.
    #[prost(uint64, tag = "1")]
    epoch: u64,
    /// Two guides' estimates do not compare.
    #[prost(fixed64, tag = "2")]
    guide_hash: u64,
    #[prost(message, repeated, tag = "3")]
    nodes: Vec<v1::OpenNode>,
    /// Estimates only order the work, so those of other sources outlast a withdrawal.
    #[prost(uint64, optional, tag = "4")]
    source: Option<u64>,
}

/// A checked `Save`.
pub(crate) struct Save {
    pub(crate) run: u64,
    pub(crate) epoch: u64,
    game: GameId,
    by_ring: BTreeMap<(Play, u8), Vec<v1::OpenNode>>,
}

impl TryFrom<v1::SaveRequest> for Save {
    type Error = WireError;

    fn try_from(request: v1::SaveRequest) -> Result<Self, WireError> {
        let game = game_named(&request.game)?;
        let mut by_ring = BTreeMap::<_, Vec<_>>::new();
        let fit = (request.nodes.into_iter()).filter(|open| open.encoded_len() <= BATCH_BYTES);
        for open in fit {
            let play = Node::from_key(game, &open.node)?.play();
            let tier = TIERS.iter().filter(|&&least| open.cost < least).count();
            by_ring.entry((play, tier as u8)).or_default().push(open);
        }
        Ok(Self {
            run: request.run,
            epoch: request.epoch,
            game,
            by_ring,
        })
    }
}

impl Save {
    pub(crate) fn write(
        self,
        store: &Store,
        source: SourceId,
        guide_hash: u64,
    ) -> Result<(), StoreError> {
        let Self { epoch, game, .. } = self;
        for ((play, tier), nodes) in self.by_ring {
            let mut rest = &nodes[..];
            while !rest.is_empty() {
                let batch = Batch {
                    epoch,
                    guide_hash,
                    source: Some(source.0),
                    nodes: crate::within_bytes(rest.iter().cloned(), BATCH_BYTES),
                };
                rest = &rest[batch.nodes.len()..];
                store.add_estimates(EstimateRing { game, play, tier }, &batch.encode_to_vec())?;
            }
        }
        Ok(())
    }
}

/// A checked `Load`.
pub(crate) struct Load {
    pub(crate) run: u64,
    pub(crate) task: TaskId,
    game: GameId,
    play: Play,
    /// A sequence number, and then a place in each ring.
    cursor: Option<[u64; 1 + TIERS.len()]>,
}

impl TryFrom<v1::LoadRequest> for Load {
    type Error = WireError;

    fn try_from(request: v1::LoadRequest) -> Result<Self, WireError> {
        let cursor = (!request.cursor.is_empty()).then(|| request.cursor[..].try_into());
        Ok(Self {
            run: request.run,
            task: TaskId(request.task),
            game: game_named(&request.game)?,
            play: request.play().into(),
            cursor: (cursor.transpose()).map_err(|_| WireError::Malformed("unknown cursor"))?,
        })
    }
}

/// What the core knows of the worker that asks for a page.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub(crate) guide_hash: u64,
    pub(crate) children: u64,
    pub(crate) cheap_facts_per_second: u32,
}

impl Load {
    pub(crate) fn read(&self, store: &Store, terms: Terms) -> Result<v1::LoadResponse, StoreError> {
        let Self { game, play, .. } = *self;
        let epoch = store.epoch().0;
        let page = match self.cursor {
            Some([last, ..]) => store.facts_up_to(game, play, Sequence(last))?,
            None => FactPage {
                earlier: store.last_sequence(),
                ..FactPage::default()
            },
        };
        let (mut cursor, mut nodes) = (vec![page.earlier.0], Vec::new());
        for tier in 0..TIERS.len() as u8 {
            let (end, bytes) = match self.cursor {
                Some([_, ends @ ..]) => (ends[usize::from(tier)], BATCH_BYTES),
                None => (u64::MAX, 0),
            };
            let ring = EstimateRing { game, play, tier };
            let (batches, end) = store.estimates_before(ring, end, bytes)?;
            cursor.push(end);
            for batch in batches.iter().flat_map(|bytes| Batch::decode(&**bytes)) {
                let is_trusted = match batch.source {
                    Some(id) => store.source(SourceId(id))?.is_some_and(|it| !it.withdrawn),
                    None => batch.epoch == epoch,
                };
                if is_trusted && batch.guide_hash == terms.guide_hash {
                    nodes.extend(batch.nodes);
                }
            }
        }
        if cursor.iter().all(|&place| place == 0) {
            cursor.clear();
        }
        let facts = page.shown.into_iter().map(|fact| v1::Fact {
            subject: fact.subject,
            value: fact.value,
            cost: fact.cost,
        });
        Ok(v1::LoadResponse {
            facts: Some(v1::FactList {
                game: game.name().into(),
                epoch,
                facts: facts.collect(),
            }),
            nodes,
            cursor,
            children: terms.children,
            cheap_facts_per_second: terms.cheap_facts_per_second,
            likely_lost: (page.hidden.iter().filter_map(Fact::as_outcome))
                .filter_map(|(node, outcome)| (outcome == Outcome::Loss).then(|| node.to_key()))
                .collect(),
        })
    }
}
