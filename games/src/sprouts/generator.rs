//! The move generator for Sprouts.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::analogues::{self, PERIOD};
use super::board::Board;
use super::canon::Canon;
use super::fragments::Fragments;
use super::ranking::{self, Candidate, FIRST_CHANCE, MAX_RANKED, Ranking};
use super::region::{Region, Spot};
use super::shape_moves::{self, NO_PORT, ShapeMove};
use super::shapes::{STAGES, Shapes};
use super::{features, key, move_text};
use crate::{
    Analogue, Children, Land, MoveGenerator, MoveHistory, MoveId, Nimber, Part, Play, Position,
    TooManyMoves,
};

/// A land is refused past this many children, or this many regions and ports in all of them.
const MAX_CHILDREN: usize = 200_000;
const MAX_PIECES: usize = 3_000_000;
/// In [`Children`]: a child with its summary, and one of its regions or shared spots.
const CHILD_BYTES: usize = 80;
const PIECE_BYTES: usize = 16;

pub(super) struct Generator {
    pub(super) shapes: Shapes,
    pub(super) fragments: Fragments,
    /// For [`MoveGenerator::take_rules`]. There are about a hundred in all.
    pub(super) new_rules: BTreeSet<String>,
    ranking: Ranking,
    /// The play whose rules replace fragments, if any do.
    simplifies_for: Option<Play>,
    memory: usize,
    /// The land on `parent`.
    pub(super) loaded: Vec<u8>,
    pub(super) parent: Board,
    pub(super) child: Board,
    pub(super) canon: Box<Canon>,
    key: Vec<u8>,
    pub(super) unwanted: Children,
    pub(super) analogues: analogues::Scratch,
}

fn pack(region: u16, shape_move: u32, left_zeros: u16) -> MoveId {
    MoveId(u64::from(shape_move) << 32 | u64::from(region) << 16 | u64::from(left_zeros))
}

fn unpack(MoveId(id): MoveId) -> (u16, u32, u16) {
    ((id >> 16) as u16, (id >> 32) as u32, id as u16)
}

fn check_size(out: &Children) -> Result<(), TooManyMoves> {
    let fits = out.count() <= MAX_CHILDREN && out.parts.len() + out.links.len() <= MAX_PIECES;
    fits.then_some(()).ok_or(TooManyMoves)
}

impl Generator {
    pub(super) fn new(memory: usize, simplifies_for: Option<Play>) -> Self {
        Self {
            shapes: Shapes::default(),
            fragments: Fragments::new(simplifies_for),
            new_rules: BTreeSet::new(),
            ranking: Ranking::default(),
            simplifies_for,
            // The cache's offsets have 32 bits.
            memory: memory.min(1 << 30),
            loaded: Vec::new(),
            parent: Board::default(),
            child: Board::default(),
            canon: Canon::new(),
            key: Vec::new(),
            unwanted: Children::default(),
            analogues: analogues::Scratch::default(),
        }
    }

    /// For the mixed game. The rules for fragments do not hold there.
    pub(super) fn with_crosses(memory: usize) -> Self {
        Self {
            shapes: Shapes::new(true),
            ..Self::new(memory, None)
        }
    }

    /// Starts afresh when the cache is full. Nothing that a caller holds between calls names a shape.
    fn make_room(&mut self) {
        if self.shapes.memory() + self.fragments.memory() > self.memory {
            self.shapes = Shapes::new(self.shapes.has_crosses);
            self.fragments = Fragments::new(self.simplifies_for);
            self.loaded.clear();
        }
    }

    pub(super) fn load(&mut self, land: &Land) {
        if self.loaded != land.key() {
            key::load(land, &mut self.shapes, &mut self.parent);
            self.loaded.clear();
            self.loaded.extend(land.key());
        }
    }

    pub(super) fn position_of(&mut self, regions: &[Region]) -> Position {
        self.make_room();
        self.child.clear();
        let mut letters = Vec::new();
        for region in regions {
            let shape = self.shapes.of_spelling(&region.spots, &mut letters);
            self.child.push(&self.shapes, shape, region.zeros);
        }
        let mut first_ports: HashMap<Spot, u16> = HashMap::with_capacity(letters.len());
        for (port, letter) in (0..).zip(letters) {
            if let Some(first) = first_ports.insert(letter, port) {
                self.child.connect(first, port);
            }
        }
        for index in 0..regions.len() as u16 {
            self.child.reduce(&mut self.shapes, index);
        }
        self.child_lands().into_iter().collect()
    }

    #[inline]
    pub(super) fn start_child_lands(&mut self) {
        self.unwanted.clear();
        self.canon.start(&self.shapes, &self.child);
    }

    /// Orders the next land of the child board, and adds its summary to `unwanted`.
    #[inline]
    pub(super) fn next_child_land(&mut self) -> bool {
        (self.canon).next_land(&self.shapes, &self.child, &mut self.unwanted)
    }

    pub(super) fn child_lands(&mut self) -> Vec<Land> {
        let mut lands = Vec::new();
        self.start_child_lands();
        while self.next_child_land() {
            lands.push(key::write(
                &self.shapes,
                &self.child,
                &self.canon,
                &mut self.key,
            ));
        }
        lands
    }

    /// Whether the move uses a spot that a symmetry of the whole land swaps with an earlier one,
    /// so that another move gives the same child.
    #[inline]
    fn has_twin(&self, index: u16, killed: [u16; 2]) -> bool {
        let board = &self.parent;
        let kind = |port: u16| {
            let region = &board.regions[usize::from(board.owner[port])];
            let ports = self.shapes.ports_of(self.shapes.get(region.shape));
            let twin = ports[usize::from(port - region.first_port)].twin;
            (board.owner[port], twin)
        };
        let first_port = board.regions[usize::from(index)].first_port;
        killed.into_iter().any(|port| {
            if port == NO_PORT || port == 0 || killed[0] == port - 1 {
                return false;
            }
            let (ours, earlier) = (first_port + port, first_port + port - 1);
            kind(ours) == kind(earlier) && kind(board.partner[ours]) == kind(board.partner[earlier])
        })
    }

    #[inline]
    fn add_child(
        &mut self,
        (index, number): (u16, u32),
        shape_move: &ShapeMove,
        deal: [u16; 2],
        out: &mut Children,
    ) {
        let heap = self.make_child(index, shape_move, deal);
        let first_land = out.lands.len() as u32;
        self.canon.start(&self.shapes, &self.child);
        while self.canon.next_land(&self.shapes, &self.child, out) {}
        let lands = first_land..out.lands.len() as u32;
        out.moves.push((pack(index, number, deal[0]), lands, heap));
    }

    /// Ranks the loaded land's moves. Returns false if they are too many for that.
    #[inline]
    fn rank_moves(&mut self, history: &MoveHistory) -> bool {
        self.ranking.clear();
        let mut most_moves = 0;
        for index in (0..self.parent.regions.len() as u16).rev() {
            let region = self.parent.regions[usize::from(index)];
            let Ok(stages) = self.shapes.moves_of(region.shape) else {
                return false;
            };
            most_moves += (stages[STAGES] - stages[0]) as usize * usize::from(region.zeros + 1);
            if most_moves > MAX_RANKED {
                return false;
            }
            let shape = self.shapes.get(region.shape);
            for stage in 0..STAGES {
                for place in stages[stage]..stages[stage + 1] {
                    let number = (place - stages[0]) as u16;
                    let mut deals = self.shapes.moves[place as usize].deals(region.zeros);
                    let mut next = deals.next();
                    while let Some(deal) = next {
                        let slot = ranking::slot(shape, number, deal);
                        let last = ranking::last_alike(deal);
                        self.ranking.add(Candidate {
                            chance: history.chance(slot, FIRST_CHANCE >> stage),
                            slot,
                            region: index,
                            number,
                            left_zeros: [deal[0], last],
                        });
                        next = deals.nth(usize::from(last - deal[0]));
                    }
                }
            }
        }
        true
    }

    /// A move of the loaded land, and its deal.
    #[inline]
    fn move_at(&mut self, index: u16, number: u32, left: u16) -> (ShapeMove, [u16; 2]) {
        let region = self.parent.regions[usize::from(index)];
        let [first, ..] = self
            .shapes
            .moves_of(region.shape)
            .expect("they have been listed");
        let shape_move = self.shapes.moves[(first + number) as usize];
        let deal = [left, region.zeros - u16::from(shape_move.zeros_used) - left];
        (shape_move, deal)
    }

    /// Loads `land`, and returns the move's region, the move, and how it deals the untouched spots.
    #[inline]
    fn look_up(&mut self, land: &Land, id: MoveId) -> (u16, ShapeMove, [u16; 2]) {
        self.load(land);
        let (index, number, left) = unpack(id);
        let (shape_move, deal) = self.move_at(index, number, left);
        (index, shape_move, deal)
    }

    #[inline]
    fn make_child(&mut self, index: u16, shape_move: &ShapeMove, deal: [u16; 2]) -> Nimber {
        self.child
            .play(&mut self.shapes, &self.parent, index, shape_move, deal);
        if self.simplifies_for.is_some() {
            self.simplify_child()
        } else {
            Nimber::ZERO
        }
    }
}

impl MoveGenerator for Generator {
    fn summarise(&mut self, lands: &[Land], out: &mut Children) {
        self.make_room();
        out.clear();
        for land in lands {
            self.load(land);
            self.canon.start(&self.shapes, &self.parent);
            self.canon.next_land(&self.shapes, &self.parent, out);
        }
        out.moves
            .push((MoveId::default(), 0..lands.len() as u32, Nimber::ZERO));
    }

    fn expand(
        &mut self,
        land: &Land,
        out: &mut Children,
        enough: &mut dyn FnMut(&Children) -> bool,
    ) -> Result<(), TooManyMoves> {
        self.make_room();
        self.load(land);
        out.clear();
        // A move that uses up shared spots most often leads to a land that is known, and then the
        // caller has enough. So does one in an outlying region.
        for stage in 0..STAGES {
            for index in (0..self.parent.regions.len() as u16).rev() {
                let region = self.parent.regions[usize::from(index)];
                let stages = self.shapes.moves_of(region.shape)?;
                for place in stages[stage]..stages[stage + 1] {
                    let shape_move = self.shapes.moves[place as usize];
                    if u16::from(shape_move.zeros_used) > region.zeros
                        || self.has_twin(index, shape_move.killed)
                    {
                        continue;
                    }
                    for deal in shape_move.deals(region.zeros) {
                        self.add_child((index, place - stages[0]), &shape_move, deal, out);
                    }
                    check_size(out)?;
                    if enough(out) {
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }

    fn seek(
        &mut self,
        land: &Land,
        history: &mut MoveHistory,
        out: &mut Children,
        find: &mut dyn FnMut(&Children) -> Option<usize>,
    ) -> Result<(), TooManyMoves> {
        self.make_room();
        self.load(land);
        if !self.rank_moves(history) {
            return self.expand(land, out, &mut |children| find(children).is_some());
        }
        out.clear();
        while let Some(next) = self.ranking.take_likeliest() {
            let (index, number) = (next.region, next.number.into());
            let [least, most] = next.left_zeros;
            let (shape_move, [_, right]) = self.move_at(index, number, least);
            if self.has_twin(index, shape_move.killed) {
                continue;
            }
            for left in least..most + 1 {
                let deal = [left, least + right - left];
                self.add_child((index, number), &shape_move, deal, out);
                out.chances.push(next.chance);
                check_size(out)?;
                self.ranking.slots.push(next.slot);
                if let Some(found) = find(out) {
                    let tried = self.ranking.slots.iter().zip(&out.chances).take(found + 1);
                    for (index, (&slot, &chance)) in tried.enumerate() {
                        history.note(slot, chance, index == found);
                    }
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn listing_bytes(&mut self, land: &Land) -> usize {
        self.make_room();
        self.load(land);
        let (mut bytes, mut children) = (0, 0.0);
        for region in &self.parent.regions {
            let shape = self.shapes.get(region.shape);
            // A shape past the limits is refused before it takes any.
            if let Ok(moves) = shape_moves::most_moves(&self.shapes, shape) {
                bytes += moves * shape_moves::bytes_per_move(shape);
                children += shape.move_count.with_zeros(region.zeros);
            }
        }
        let children = (children as usize).min(MAX_CHILDREN);
        // A move adds a region and three shared spots at most.
        let pieces = self.parent.regions.len() + usize::from(self.parent.port_count) / 2 + 4;
        bytes + children * CHILD_BYTES + (children * pieces).min(MAX_PIECES) * PIECE_BYTES
    }

    fn play(&mut self, land: &Land, id: MoveId) -> Vec<Land> {
        let (index, shape_move, deal) = self.look_up(land, id);
        self.make_child(index, &shape_move, deal);
        self.child_lands()
    }

    fn play_into(&mut self, land: &Land, id: MoveId, out: &mut Children) -> Vec<Land> {
        let (index, shape_move, deal) = self.look_up(land, id);
        let heap = self.make_child(index, &shape_move, deal);
        let lands = self.child_lands();
        std::mem::swap(out, &mut self.unwanted);
        out.moves.push((id, 0..lands.len() as u32, heap));
        lands
    }

    fn analogues(&mut self, land: &Land, all: &Children, index: usize, out: &mut Vec<Analogue>) {
        let (id, lands) = all.get(index);
        let mut regions = lands.iter().flat_map(|land| all.sketch(land).0);
        if self.simplifies_for == Some(Play::Normal) && regions.any(|it| it.count > PERIOD) {
            let (index, shape_move, deal) = self.look_up(land, id);
            self.make_child(index, &shape_move, deal);
            self.add_analogues(lands.len(), out);
        }
    }

    fn analogue_of(&mut self, position: &Position) -> Option<Position> {
        self.without_period(position)
    }

    fn move_text(&mut self, land: &Land, id: MoveId) -> String {
        let (index, shape_move, deal) = self.look_up(land, id);
        let regions = &self.parent.regions[..=usize::from(index)];
        move_text::write(&self.shapes, regions, &shape_move, deal)
    }

    fn simplify(&mut self, position: &Position) -> (Position, Nimber) {
        if self.simplifies_for.is_none() {
            return (position.clone(), Nimber::ZERO);
        }
        let (mut lands, mut heap) = (Vec::new(), Nimber::ZERO);
        for land in position.lands() {
            key::load(land, &mut self.shapes, &mut self.child);
            heap += self.simplify_child();
            lands.extend(self.child_lands());
        }
        (lands.into_iter().collect(), heap)
    }

    fn take_rules(&mut self) -> Vec<String> {
        Vec::from_iter(std::mem::take(&mut self.new_rules))
    }

    fn describe(&self, part: Part, out: &mut Vec<u32>) {
        features::describe(&self.shapes, part.handle, part.count, out);
    }

    fn describe_size(&self, part: Part, out: &mut Vec<u32>) {
        features::describe_size(&self.shapes, part.handle, part.count, out);
    }
}
