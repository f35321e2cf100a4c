//! A won root names a move, and the move wins.

use sprouts_games::{Fact, Node, Outcome, Play, Position, Split};
use sprouts_solver::Searcher;

use crate::minimax::Minimax;
use crate::samples::positions;
use crate::support::*;

const PLAYS: [Play; 2] = [Play::Normal, Play::Misere];

fn assert_move_wins(searcher: &mut Searcher, minimax: &mut Minimax, root: &Node) {
    let report = solve(searcher, root);
    let (expected, children) = (minimax.outcome(root), minimax.children(root.position()));
    assert_eq!(report.estimate.outcome(), Some(expected), "{}", show(root));
    let needs_move = expected == Outcome::Win && !children.is_empty();
    assert_eq!(report.winning_move.is_some(), needs_move, "{}", show(root));
    if let Some(child) = report.winning_move {
        assert!(children.contains(&child), "{}", show(root));
        let after = minimax.outcome(&Node::plain(child, root.play()));
        assert_eq!(after, Outcome::Loss, "{}", show(root));
    }
}

#[test]
fn a_winning_move_is_a_lost_child() {
    let (mut minimax, mut searcher) = (Minimax::new(), searcher());
    for position in positions(10, 120, 12)
        .into_iter()
        .chain([Position::default()])
    {
        for play in PLAYS {
            assert_move_wins(
                &mut searcher,
                &mut minimax,
                &Node::Root(position.clone(), play),
            );
        }
    }
}

#[test]
fn a_win_that_was_only_learned_still_gets_its_move() {
    let mut minimax = Minimax::new();
    for position in positions(11, 80, 11) {
        for play in PLAYS {
            let root = Node::Root(position.clone(), play);
            let solver = solver_with(|it| it.memory = 1 << 20);
            if let Some(fact) = Fact::of(&root, minimax.outcome(&root)) {
                solver.learn(&fact, 1_000).unwrap();
            } else {
                for land in position.lands() {
                    let nimber = minimax.nimber(&land.clone().into());
                    solver
                        .learn(&Fact::Nimber(land.clone(), nimber), 1_000)
                        .unwrap();
                }
            }
            assert_move_wins(&mut solver.searcher(), &mut minimax, &root);
        }
    }
}

#[test]
fn a_cheap_winning_move_is_found_among_costly_rivals() {
    let start = position("0*26");
    let root = Node::Root(start.clone(), Play::Misere);
    let mut generator = GAME.rules().move_generator(64 << 20);
    for cheap in generator.positions_after(&start).unwrap() {
        let solver = solver_with(|_| {});
        let mut searcher = solver.searcher();
        let lost = Node::plain(cheap.clone(), Play::Misere);
        let Split::Moves(replies) = searcher.split(&lost).unwrap() else {
            panic!("a misère sum splits into its moves");
        };
        // The solver takes these made-up facts on trust.
        for won in replies.iter().map(|it| &it.node).chain([&root]) {
            let fact = Fact::of(won, Outcome::Win).unwrap();
            solver.learn(&fact, 1_000).unwrap();
        }
        let report = searcher.search(&root, 300_000, &NEVER).unwrap();
        assert_eq!(report.winning_move, Some(cheap), "{}", show(&lost));
    }
}
