//! Finding out which moves win: from the table, the store, a search here, or a job.

use hashbrown::HashSet;
use sprouts_games::{
    Answer, Branch, Fact, Nimber, Node, Outcome, Plan, Play, Position, ProofNumbers, Query, Step,
    Subject, TooManyMoves,
};

use super::board::Board;
use super::sum::{Move, Piece, Sum};
use super::{Context, Format, ProofError};
use crate::proof_numbers::{Selection, after_spending, is_hopeless, unvisited};
use crate::search::outbox::Outbox;
use crate::search::root::LOOK_ONLY;
use crate::search::searcher::Search;
use crate::trees::Forest;
use crate::{SearchError, Searcher};

/// A search goes on in slices, each of the children that make a node worth a question to the
/// store. The first is this much shorter, since one question then covers all the moves.
const FIRST_SLICE_DIVISOR: u64 = 5;
/// After this many slices, the step is left to the workers.
const SLICES_HERE: u64 = 40;
/// Of several nodes, each gets this many slices in its first turn with the workers.
const FIRST_TURN_SLICES: u64 = 400;

/// One thread's tools. What it finds only guides the proof, which is walked in full.
pub(super) struct Prover<'a> {
    pub(super) board: Board<'a>,
    pub(super) context: &'a Context<'a>,
    searcher: Searcher,
}

impl<'a> Prover<'a> {
    pub(super) fn new(context: &'a Context<'a>, format: Format) -> Self {
        Self {
            board: Board::new(context, format),
            context,
            searcher: Searcher::new(context.solver.0.clone(), &context.settings),
        }
    }

    fn search(&mut self, budget: u64) -> Search<'_> {
        self.searcher.start(budget, self.context.stop)
    }

    fn node(&self, sum: &Sum) -> Node {
        sum.node(self.board.forest, self.board.play)
    }

    pub(super) fn known_nimber(&mut self, piece: &Piece) -> Option<Nimber> {
        self.searcher.known_nimber(&piece.land.clone().into())
    }

    pub(super) fn nimber(&mut self, piece: &Piece) -> Result<Nimber, ProofError> {
        let position = Position::from(piece.land.clone());
        let mut plan = Plan::new(&Query::nimber(self.context.solver.0.game, position.clone()));
        loop {
            if let Some(nimber) = self.known_nimber(piece) {
                return Ok(nimber);
            }
            match plan.step() {
                Step::Solve(node) => {
                    let lost = self.find_lost(vec![node.clone()])?;
                    plan.learn_proof(&node, Outcome::loss_if(lost.is_some()), None);
                }
                Step::Done(Answer {
                    nimber: Some(nimber),
                    ..
                }) => return Ok(nimber),
                _ => return Err(self.context.refuted_position(&position)),
            }
        }
    }

    pub(super) fn outcome(&mut self, sum: &Sum) -> Result<Outcome, ProofError> {
        let lost = self.find_lost(vec![self.node(sum)])?;
        Ok(Outcome::loss_if(lost.is_some()))
    }

    /// The winning moves that the table knows.
    pub(super) fn known_replies(&mut self, sum: &Sum) -> Result<Vec<Move>, TooManyMoves> {
        let moves = sum.moves_beside_lands(self.board.forest);
        if self.board.play == Play::Misere {
            let parts = (&sum.plain_lands()[..], &sum.trees[..], sum.heap);
            return self.search(0).known_misere_replies(parts, moves);
        }
        let smaller = (sum.heap != Nimber::ZERO).then(|| self.known_nimber(&sum.lands[0]));
        let smaller = smaller.flatten().filter(|&nimber| nimber < sum.heap);
        let mut replies: Vec<Move> = smaller.map(Move::Heap).into_iter().collect();
        let (table, local) = (&self.context.solver.0.table, &mut self.searcher.local);
        let children = &mut local.generated;
        (local.nimber_generator).expand(&sum.lands[0].land, children, &mut |_| false)?;
        table.warm(children.lands().iter().map(|land| land.fingerprint));
        replies.extend((0..children.count()).filter_map(|index| {
            let (id, lands) = children.get(index);
            let nimber = lands.iter().try_fold(children.heap(index), |sum, land| {
                Some(sum + table.get(land.fingerprint).nimber()?)
            });
            (nimber == Some(sum.heap)).then_some(Move::Land(0, id))
        }));
        Ok(replies)
    }

    /// Searches for a winning move in a sum that should have one.
    pub(super) fn find_reply(&mut self, sum: &Sum) -> Result<Move, ProofError> {
        let (mut moves, mut nodes, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for made in self.board.moves(sum)? {
            let child = self.board.after(sum, made)?.sum;
            if seen.insert(child.key(self.board.forest)) {
                moves.push(made);
                nodes.push(self.node(&child));
            }
        }
        let lost = self.find_lost(nodes)?;
        Ok(moves[lost.ok_or_else(|| self.context.refuted(sum))?])
    }

    /// The place of a lost node among `nodes`. If the search proves costly, the workers take it over.
    fn find_lost(&mut self, nodes: Vec<Node>) -> Result<Option<usize>, ProofError> {
        let branches = nodes.into_iter().map(|node| Branch {
            node,
            estimate: unvisited(),
            loss_chance: None,
        });
        let mut branches: Vec<Branch> = branches.collect();
        let (mut slice, budget) = (0, self.context.solver.0.settings.ask_cost);
        loop {
            let mut search = self.search(budget / if slice == 0 { FIRST_SLICE_DIVISOR } else { 1 });
            for branch in branches.iter_mut().filter(|it| is_open(it.estimate)) {
                branch.estimate = search.enter(&branch.node, LOOK_ONLY)?;
            }
            let (estimate, lost) = search.find_lost(&mut branches)?;
            drop(search);
            if !is_open(estimate) {
                return Ok(lost);
            } else if is_hopeless(estimate) {
                return Err(TooManyMoves.into());
            }
            self.context.go_on()?;
            if slice == SLICES_HERE {
                self.ask_workers(&mut branches)?;
            }
            let mut subjects = self.context.solver.take_questions();
            if slice % SLICES_HERE == 0 {
                for branch in branches.iter().filter(|it| is_open(it.estimate)) {
                    subjects.extend(self.subjects(&branch.node)?);
                }
            }
            self.consult(&subjects)?;
            slice += 1;
        }
    }

    /// Gives the most promising branch to the workers, each time for as much as it has had before,
    /// until one is lost or all are won.
    fn ask_workers(&self, branches: &mut [Branch]) -> Result<(), ProofError> {
        let shared = &self.context.solver.0;
        let first_turn = shared.settings.ask_cost.saturating_mul(FIRST_TURN_SLICES);
        let mut spent = vec![0; branches.len()];
        while let selection = Selection::of(branches.iter().map(|it| it.estimate))
            && is_open(selection.estimate())
        {
            let has_rivals = branches.iter().filter(|it| is_open(it.estimate)).count() > 1;
            let (branch, spent) = (&mut branches[selection.best], &mut spent[selection.best]);
            let turn = first_turn.max(*spent);
            let query = Query {
                budget: has_rivals.then_some(turn),
                ..Query::outcome(shared.game, branch.node.clone())
            };
            let trees = tree_facts(&shared.forest, &branch.node);
            let searched = self.context.backing.search(&query, &trees);
            let Some(estimate) = searched.map_err(ProofError::Backing)? else {
                break;
            };
            *spent = spent.saturating_add(turn);
            branch.estimate = after_spending(estimate, *spent);
        }
        Ok(())
    }

    /// An import stores a fact under the node as it is, and a worker under its simplest form.
    fn subjects(&mut self, node: &Node) -> Result<Vec<Subject>, SearchError> {
        let (mut subjects, mut search) = (node.subjects(), self.search(0));
        match node {
            Node::Misere(sum) => subjects.push(search.misere_subject(sum)?),
            _ => {
                let simpler = search.simplify(node.position()).0;
                subjects.extend(simpler.lands().iter().cloned().map(Subject::Nimber));
            }
        }
        subjects.dedup();
        Ok(subjects)
    }

    fn consult(&self, subjects: &[Subject]) -> Result<(), ProofError> {
        if subjects.is_empty() {
            return Ok(());
        }
        for proved in self
            .context
            .backing
            .look_up(subjects)
            .map_err(ProofError::Backing)?
        {
            let position = match &proved.fact {
                Fact::Nimber(land, _) | Fact::NotNimber(land, _) => land.clone().into(),
                Fact::Misere(sum, _) => sum.lands().clone(),
                Fact::LandTree(..) | Fact::Tree(_) => continue,
            };
            let learned = self.context.solver.learn(&proved.fact, proved.cost);
            learned.map_err(|_| self.context.refuted_position(&position))?;
        }
        Ok(())
    }
}

fn is_open(estimate: ProofNumbers) -> bool {
    estimate.outcome().is_none()
}

/// The trees of `node` and all below them, options first.
fn tree_facts(forest: &Forest, node: &Node) -> Vec<Fact> {
    let mut outbox = Outbox::default();
    for tree in node.trees().iter().filter_map(|&name| forest.find(name)) {
        outbox.publish_tree(forest, tree);
    }
    outbox.facts.into_iter().map(|it| it.fact).collect()
}
