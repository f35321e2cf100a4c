//! Each kind of split is true to its definition.

use fastrand::Rng;
use sprouts_games::{Branch, Node, Outcome, Play, Split};

use crate::minimax::Minimax;
use crate::samples::{nodes, positions};
use crate::support::*;

fn branches(split: &Split) -> Vec<&Branch> {
    match split {
        Split::Moves(moves) => moves.iter().collect(),
        Split::Same(same) => vec![same],
        Split::Fork { test, if_lost } => vec![test, if_lost],
    }
}

fn assert_true(minimax: &mut Minimax, node: &Node, split: &Split) {
    let context = || format!("{} into {split:?}", show(node));
    for branch in branches(split) {
        assert_ne!(branch.node, *node, "{}", context());
        let wrong = !minimax.outcome(&branch.node);
        assert_ne!(branch.estimate.outcome(), Some(wrong), "{}", context());
    }
    let mut is_lost = |node: &Node| minimax.outcome(node) == Outcome::Loss;
    let holds = match split {
        Split::Moves(moves) => is_lost(node) != moves.iter().any(|it| is_lost(&it.node)),
        Split::Same(same) => is_lost(node) == is_lost(&same.node),
        Split::Fork { test, if_lost } => {
            !is_lost(&test.node) || is_lost(node) == is_lost(&if_lost.node)
        }
    };
    assert!(holds, "{}", context());
}

#[test]
fn splits_are_true_all_the_way_down() {
    let (mut minimax, mut rng) = (Minimax::new(), Rng::with_seed(20));
    let (mut moves, mut sames, mut forks) = (0, 0, 0);
    for mut node in nodes(20, 80, 11) {
        let lives = rng.choice([0, 4, 8]).unwrap();
        let solver = solver_with(|it| (it.memory, it.tree_lives) = (4 << 20, lives));
        let mut searcher = solver.searcher();
        for _ in 0..12 {
            // A partial search leaves some nimbers known and some children won.
            searcher
                .search(&node, rng.choice([0, 0, 20]).unwrap(), &NEVER)
                .unwrap();
            let split = searcher.split(&node).unwrap();
            for proved in solver.take_facts() {
                assert!(minimax.is_true(&proved.fact), "{proved:?}");
            }
            assert_true(&mut minimax, &node, &split);
            match split {
                Split::Moves(_) => moves += 1,
                Split::Same(_) => sames += 1,
                Split::Fork { .. } => forks += 1,
            }
            match rng.choice(branches(&split)) {
                Some(branch) => node = branch.node.clone(),
                None => break,
            }
        }
    }
    assert!(moves.min(sames).min(forks) >= 10, "{moves} {sames} {forks}");
}

#[test]
fn a_fork_moves_on_once_its_test_is_settled() {
    let mut forks = 0;
    for position in positions(21, 120, 14) {
        let node = Node::plain(position, Play::Normal);
        let mut searcher = solver_with(|it| it.memory = 4 << 20).searcher();
        let mut tested = Vec::new();
        while let Split::Fork { test, .. } = searcher.split(&node).unwrap() {
            assert!(!tested.contains(&test.node), "{}", show(&node));
            solve(&mut searcher, &test.node);
            tested.push(test.node);
            forks += 1;
        }
    }
    assert!(forks >= 10);
}

#[test]
fn a_root_splits_into_all_its_moves_even_once_it_is_solved() {
    let (mut minimax, mut searcher) = (Minimax::new(), searcher());
    for position in positions(22, 30, 13) {
        for play in [Play::Normal, Play::Misere] {
            let root = Node::Root(position.clone(), play);
            solve(&mut searcher, &root);
            let Split::Moves(moves) = searcher.split(&root).unwrap() else {
                panic!("{} is not split by moves", show(&root));
            };
            let mut found: Vec<Node> = moves.into_iter().map(|branch| branch.node).collect();
            found.sort();
            let children = minimax.children(&position).into_iter();
            assert_eq!(
                found,
                Vec::from_iter(children.map(|it| Node::plain(it, play)))
            );
        }
    }
}
