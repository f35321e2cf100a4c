use std::sync::atomic::AtomicBool;

use sprouts_games::{GameId, Land, Nimber, Node, Outcome, Position};
use sprouts_solver::{Report, Searcher, Settings, Solver};

pub(crate) const GAME: GameId = GameId::Sprouts;
pub(crate) static NEVER: AtomicBool = AtomicBool::new(false);

/// Far more than any test needs, so that a search that goes in circles fails instead of hanging.
pub(crate) const BUDGET: u64 = 300_000_000;

pub(crate) fn position(text: &str) -> Position {
    GAME.rules().targets(text).unwrap().remove(0).position
}

pub(crate) fn land(text: &str) -> Land {
    let [land] = position(text).lands().to_vec().try_into().unwrap();
    land
}

pub(crate) fn show(node: &Node) -> String {
    let lands = GAME.rules().text(node.position());
    match node {
        Node::Couple(_, heap) => format!("{lands} + {heap}"),
        Node::Misere(sum) => format!(
            "misère {lands} + {:?} + *{}",
            sum.trees(),
            u8::from(sum.star())
        ),
        Node::Root(_, play) => format!("{play} root {lands}"),
    }
}

/// A solver with the default settings, but for what `change` does to them.
pub(crate) fn solver_with(change: impl FnOnce(&mut Settings)) -> Solver {
    let mut settings = Settings::default();
    change(&mut settings);
    Solver::new(GAME, &settings)
}

pub(crate) fn searcher() -> Searcher {
    Solver::new(GAME, &Settings::default()).searcher()
}

pub(crate) fn solve(searcher: &mut Searcher, node: &Node) -> Report {
    let report = searcher.search(node, BUDGET, &NEVER).unwrap();
    assert!(
        report.estimate.outcome().is_some(),
        "{} is still open",
        show(node)
    );
    report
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
