//! Making the steps of a large proof, a batch at a time. The writer of the proof does it, or a
//! worker does it for the writer, by the same messages.
//!
//! A request has the log's new records, and then the batch as a record of the kind [`Kind::Done`].
//! The reply has the records to append. What stays in memory only saves work, so any amount will do.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use sprouts_games::{Land, Nimber, Node};

use super::graph::{LostId, LostSums};
use super::log::{Kind, damaged, items, push_item, push_record, records};
use super::needs::Need;
use super::pool::ProverPool;
use super::prices::{self, Prices};
use super::sum::{Key, Move, Sum};
use super::text::Writer;
use super::{Context, ProofError};

/// What an entry of a map takes, with the map half empty and about to double.
pub(super) const ENTRY_BYTES: usize = 100;
/// What a lost sum takes while its children and their choices are in hand.
const STEP_BYTES: usize = 64 << 10;
pub(super) const SMALLEST_BATCH: usize = 8;
const LARGEST_BATCH: usize = 1_024;
/// A needed sum in the log has its key and its heap, which together name it, and then its node.
pub(super) const NAME_BYTES: usize = size_of::<Key>() + 2;

/// The heap and the size of some sums that are in the log.
#[derive(Default)]
struct Needed(HashMap<Key, (Nimber, u32)>);

impl LostSums for Needed {
    fn find(&self, key: Key) -> Option<(LostId, Nimber)> {
        self.0.get(&key).map(|&(heap, _)| (0, heap))
    }
}

/// It takes its replies to be in the log, so drop it if one is not.
pub(super) struct StepMaker<'a> {
    context: &'a Context<'a>,
    pub(super) pool: ProverPool<'a>,
    needed: Needed,
    /// New needs by size, until they go into a reply.
    unlogged: BTreeMap<u32, Vec<u8>>,
    /// Those of recent won sums. A sum has none if its land's nimber shows that it is won.
    replies: HashMap<Key, Option<Move>>,
    most_entries: usize,
    /// The most sums that a request should ask for.
    pub(super) batch: usize,
    /// That of the last batch.
    size: u32,
}

impl<'a> StepMaker<'a> {
    pub(super) fn new(context: &'a Context<'a>, pool: ProverPool<'a>, memory: usize) -> Self {
        Self {
            context,
            pool,
            needed: Needed::default(),
            unlogged: BTreeMap::new(),
            replies: HashMap::new(),
            most_entries: (memory / 2 / ENTRY_BYTES).max(64),
            batch: (memory / 8 / STEP_BYTES).clamp(SMALLEST_BATCH, LARGEST_BATCH),
            size: u32::MAX,
        }
    }

    /// The records that put `roots` in the log.
    pub(super) fn begin(&mut self, roots: Vec<Need>) -> Vec<u8> {
        roots.into_iter().for_each(|need| self.add(need));
        self.take_needs()
    }

    pub(super) fn answer(&mut self, request: &[u8]) -> Result<Vec<u8>, ProofError> {
        for (kind, size, contents) in records(request) {
            match kind {
                Kind::SmallLands => self.learn_trees(contents)?,
                Kind::Needed => {
                    let room = self.most_entries - self.needed.0.len();
                    let names = items(contents).filter_map(read_name).take(room);
                    (self.needed.0).extend(names.map(|(key, heap)| (key, (heap, size))));
                }
                Kind::Done => return self.make_steps(size, &Vec::from_iter(items(contents))),
                Kind::Text | Kind::Rules => {}
            }
        }
        Ok(Vec::new())
    }

    /// The trees of small lands are all that logged sums can name.
    fn learn_trees(&mut self, keys: &[u8]) -> Result<(), ProofError> {
        let (game, board) = (self.context.solver.0.game, &mut self.pool.provers[0].board);
        let lands = items(keys).map(|key| Land::from_key(game, key).map_err(damaged));
        for piece in board.pieces(lands.collect::<Result<_, _>>()?) {
            board.tree_of(&piece)?;
        }
        board.new_small_lands.clear();
        Ok(())
    }

    fn make_steps(&mut self, size: u32, batch: &[&[u8]]) -> Result<Vec<u8>, ProofError> {
        let (context, forest) = (self.context, &self.context.solver.0.forest);
        if std::mem::replace(&mut self.size, size) != size {
            self.needed.0.retain(|_, (_, other)| *other <= size);
        }
        let mut steps = self.pool.map(batch, |prover, item| {
            let key = item.get(NAME_BYTES..).unwrap_or_default();
            let node = Node::from_key(context.solver.0.game, key).map_err(damaged)?;
            let sum = prover.board.sum_of(&node);
            let sum = sum.ok_or_else(|| damaged("a tree is missing"))?;
            let mut expansion = prover.expand(&self.needed, &sum)?;
            expansion.won.sort_by_cached_key(|child| child.key(forest));
            expansion.won.dedup_by_key(|child| child.key(forest));
            Ok((sum, expansion))
        })?;

        if self.replies.len() > self.most_entries / 2 {
            self.replies.clear();
        }
        for (_, expansion) in &mut steps {
            expansion.needs.drain(..).for_each(|need| self.add(need));
        }
        let children = steps.iter().flat_map(|(_, expansion)| &expansion.won);
        let unanswered =
            children.filter(|it| self.replies.try_insert(it.key(forest), None).is_ok());
        let unanswered: Vec<&Sum> = unanswered.collect();
        let choices =
            (self.pool).map(&unanswered, |prover, sum| prover.choices(&self.needed, sum))?;
        let (prices, bidders) = (Prices::default(), prices::bidders(&choices));
        for (sum, choices) in prices::in_order(unanswered, choices) {
            if let Some(choice) = prices.cheapest(context, &self.needed, choices, &bidders) {
                self.replies.insert(sum.key(forest), Some(choice.reply));
                choice.needs.into_iter().for_each(|need| self.add(need));
            }
        }

        let texts = self.pool.map(&steps, |prover, (sum, expansion)| {
            let replies = expansion
                .won
                .iter()
                .filter_map(|it| Some((it, self.replies[&it.key(forest)]?)));
            Writer::step_naming_trees(prover.context, &mut prover.board, sum, replies)
        })?;
        let mut reply = self.take_needs();
        push_record(&mut reply, Kind::Text, size, texts.concat().as_bytes());
        Ok(reply)
    }

    fn add(&mut self, need: Need) {
        let Need::New { key, sum } = need else {
            return;
        };
        if (self.needed.find(key)).is_some_and(|(_, heap)| heap == sum.heap) {
            return;
        }
        let size = self.context.size(&sum);
        if self.needed.0.len() < self.most_entries {
            self.needed.0.insert(key, (sum.heap, size));
        }
        let node = sum.node(&self.context.solver.0.forest, self.context.play);
        let item = [
            &key.to_le_bytes()[..],
            &sum.heap.0.to_le_bytes(),
            &node.to_key(),
        ];
        push_item(self.unlogged.entry(size).or_default(), &item.concat());
    }

    fn take_needs(&mut self) -> Vec<u8> {
        let (mut message, mut lands, mut rules) = (Vec::new(), Vec::new(), Vec::new());
        for board in self.pool.provers.iter_mut().map(|it| &mut it.board) {
            for land in board.new_small_lands.drain(..) {
                push_item(&mut lands, land.key());
            }
            for rule in board.generator.take_rules() {
                push_item(&mut rules, rule.as_bytes());
            }
        }
        for (kind, contents) in [(Kind::Rules, rules), (Kind::SmallLands, lands)] {
            if !contents.is_empty() {
                push_record(&mut message, kind, 0, &contents);
            }
        }
        for (size, items) in std::mem::take(&mut self.unlogged) {
            push_record(&mut message, Kind::Needed, size, &items);
        }
        message
    }
}

pub(super) fn read_name(item: &[u8]) -> Option<(Key, Nimber)> {
    let (key, rest) = item.split_first_chunk()?;
    let heap = u16::from_le_bytes(*rest.first_chunk()?);
    Some((Key::from_le_bytes(*key), Nimber(heap)))
}
