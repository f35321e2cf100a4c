use std::sync::atomic::AtomicBool;

use sprouts_games::{GameId, Nimber, Node, Outcome, Position};
use sprouts_solver::{Report, Searcher, Settings, Solver};

pub(crate) const GAME: GameId = GameId::Sprouts;
pub(crate) static NEVER: AtomicBool = AtomicBool::new(false);

pub(crate) fn position(text: &str) -> Position {
    GAME.rules().targets(text).unwrap().remove(0).position
}

pub(crate) fn searcher() -> Searcher {
    Solver::new(GAME, &Settings::default()).searcher()
}

pub(crate) fn solve(searcher: &mut Searcher, node: &Node) -> Report {
    searcher.search(node, u64::MAX, &NEVER).unwrap()
}

pub(crate) fn outcome(searcher: &mut Searcher, node: &Node) -> Outcome {
    solve(searcher, node).estimate.outcome().unwrap()
}

pub(crate) fn nimber(searcher: &mut Searcher, position: &Position) -> Nimber {
    let mut heaps = (0..).map(Nimber);
    heaps
        .find(|&heap| outcome(searcher, &Node::Couple(position.clone(), heap)) == Outcome::Loss)
        .unwrap()
}

pub(crate) fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split('\t').collect())
}
