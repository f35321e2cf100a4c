//! Facts to learn from, proved on positions from random play.

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use sprouts_games::{GameId, Land, Mover, Node, Play, Position};

use super::example::{Example, Proofs};
use crate::{Guide, Settings, Solver};

/// The starts that random play begins from.
const SMALLEST_START: u32 = 8;
const LARGEST_START: u32 = 32;

/// The search stops this often to empty its outbox.
const SLICE: u64 = 100_000;

/// One search gives about one example of each size of land for this many children.
const CHILDREN_PER_EXAMPLE: u64 = 10_000;

fn random_position(
    game: GameId,
    mover: &mut dyn Mover,
    spots: u32,
    rng: &mut Rng,
) -> Option<Position> {
    let mut position = game
        .rules()
        .targets(&spots.to_string())
        .ok()?
        .pop()?
        .position;
    for _ in 0..rng.u32(0..=5).min(rng.u32(0..=5)) {
        position = rng.choice(mover.positions_after(&position).ok()?)?;
    }
    Some(position)
}

/// Runs one solver, cold and led by `guide`, for about `children` children, and returns a sample of
/// what it proved. It works on some of `lands` or, if there are none, on positions from random
/// play that grow as its table fills. It takes about 20 bytes for each child, and its thread needs
/// [`STACK_SIZE`](crate::STACK_SIZE) bytes of stack.
pub fn practise(
    game: GameId,
    guide: &Guide,
    lands: &[Land],
    seed: u64,
    children: u64,
    stop: &AtomicBool,
) -> Vec<Example> {
    let settings = Settings {
        publish_cost: 0,
        ask_cost: u64::MAX,
        guide: guide.clone(),
        ..Settings::default()
    };
    let solver = Solver::new(game, &settings);
    let (mut searcher, mut mover) = (solver.searcher(), game.rules().mover(1 << 24));
    let mut rng = Rng::with_seed(seed);
    let mut proofs = Proofs::new(game);
    let (mut spent, mut spots) = (0, SMALLEST_START);
    while spent < children && !stop.load(Ordering::Relaxed) {
        let given = rng.choice(lands).map(|land| land.clone().into());
        let Some(position) = given.or_else(|| random_position(game, &mut *mover, spots, &mut rng))
        else {
            break;
        };
        let (node, deadline) = (Node::plain(position, Play::Normal), spent + children / 16);
        let mut is_solved = false;
        while spent <= deadline && !is_solved {
            let Ok(report) = searcher.search(&node, SLICE, stop) else {
                spent += SLICE;
                break;
            };
            spent += report.children + 100;
            is_solved = report.estimate.outcome().is_some();
            for proved in solver.take_facts() {
                proofs.add(proved.fact);
            }
        }
        // Stay near the size that can just be solved.
        let next = if is_solved {
            spots + rng.u32(1..=2)
        } else {
            spots - rng.u32(1..=5)
        };
        spots = next.clamp(SMALLEST_START, LARGEST_START);
    }
    proofs.examples((children / CHILDREN_PER_EXAMPLE) as usize, &mut rng)
}
