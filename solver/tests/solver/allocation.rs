//! The turns of costly misère sums. An open node from an earlier search makes a sum costly at once.

use fastrand::Rng;
use sprouts_games::{Fact, Node, Outcome, Play, Position, ProofNumbers};
use sprouts_solver::{OpenNode, Solver};

use crate::support::*;

fn sum(position: &Position) -> Node {
    Node::plain(position.clone(), Play::Misere)
}

fn make_costly(solver: &Solver, position: &Position, cost: u64) {
    solver.learn_open_node(&OpenNode {
        node: sum(position),
        estimate: ProofNumbers::open(1e6, 1e6),
        cost,
    });
}

#[test]
fn taking_turns_changes_no_answer() {
    let (mut generator, mut rng) = (GAME.rules().move_generator(64 << 20), Rng::with_seed(21));
    let (mut losses, mut other_ways) = (0, 0);
    for case in 0..24 {
        let start = position(&format!("0*{}", rng.usize(10..=12)));
        let mut moves = generator.positions_after(&start).unwrap();
        moves.retain(|it| generator.analogue_of(it).is_some());
        let root = rng.choice(moves).unwrap();
        let memory = [4 << 20, 256 << 20][case % 2];
        let [plain, in_turns] = [2, 50_000_000].map(|cost| {
            let solver = solver_with(|it| it.memory = memory);
            make_costly(&solver, &root, cost);
            for child in generator.positions_after(&root).unwrap() {
                make_costly(&solver, &child, rng.u64(1..cost));
            }
            solve(&mut solver.searcher(), &sum(&root))
        });
        assert_eq!(in_turns.estimate, plain.estimate, "{}", show(&sum(&root)));
        losses += usize::from(plain.estimate.outcome() == Some(Outcome::Loss));
        other_ways += usize::from(in_turns.children != plain.children);
    }
    assert!((2..22).contains(&losses), "{losses}");
    assert!(other_ways > 8, "few turns were taken: {other_ways}");
}

/// The share of a search of 30 spots that goes to the last of `favourites`. The analogues of those
/// moves are lost, and each has cost so many children already.
fn share_of_last(start_cost: u64, favourites: &[(&str, u64)]) -> f64 {
    let (solver, start) = (solver_with(|_| {}), position("0*30"));
    let mut generator = GAME.rules().move_generator(64 << 20);
    let favourites = Vec::from_iter(
        favourites
            .iter()
            .map(|&(text, cost)| (position(text), cost)),
    );
    for parent in [
        generator.positions_after(&start).unwrap(),
        vec![start.clone()],
    ]
    .concat()
    {
        let is_favourite = favourites.iter().any(|(it, _)| *it == parent);
        let analogue = generator.analogue_of(&parent).unwrap();
        // The solver takes these made-up facts on trust.
        let fact = Fact::Misere(analogue.into(), Outcome::loss_if(is_favourite));
        solver.learn(&fact, 1_000_000).unwrap();
    }
    make_costly(&solver, &start, start_cost);
    for (favourite, cost) in favourites.iter().filter(|(_, cost)| *cost > 0) {
        make_costly(&solver, favourite, *cost);
    }
    let (mut searcher, start) = (solver.searcher(), sum(&start));
    let slices = (0..40).map(|_| searcher.search(&start, 20_000, &NEVER).unwrap().children);
    let spent: u64 = slices.sum();
    let (last, _) = favourites.last().unwrap();
    searcher.cost_of_move(&start, &sum(last)).unwrap() as f64 / spent as f64
}

const RIVALS: [&str; 2] = ["0*22.AB|0*7.AB", "0*24.AB|0*5.AB"];

#[test]
fn a_costly_sum_turns_to_the_move_whose_analogue_is_lost() {
    for favourite in RIVALS {
        let [cheap, costly] = [0, 2_000_000].map(|cost| share_of_last(cost, &[(favourite, 0)]));
        assert!(
            cheap < 0.3 && costly > 0.6,
            "{favourite}: {cheap}, {costly}"
        );
    }
}

#[test]
fn a_favourite_that_has_resisted_for_long_gives_way_to_another() {
    for [stuck, fresh] in [RIVALS, [RIVALS[1], RIVALS[0]]] {
        let share = share_of_last(2_000_000, &[(stuck, 1_000_000_000), (fresh, 0)]);
        assert!(share > 0.6, "{fresh}: {share}");
    }
}
