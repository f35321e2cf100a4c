//! A job that is stopped again and again, with every process starting cold.

use sprouts_games::{Goal, Play};
use sprouts_simulator::{Cluster, Fault, Scenario};

use crate::support::{self, job, run_until, with_a_large_stack};

const STOPS: u64 = 10;

/// A job's children, if it is stopped each time that it has made `search` more.
fn children(position: &str, play: Play, search: u64) -> u64 {
    let mut cluster = Cluster::new(Scenario {
        store_memory: 16 << 20,
        ..Scenario::default()
    })
    .unwrap();
    let solver = sprouts_solver::Settings {
        memory: 64 << 20,
        ..Default::default()
    };
    support::add_worker(&mut cluster, solver, 1);
    let id = support::submit(&mut cluster, position, Goal::Outcome(play));
    for _ in 0..STOPS {
        let until = cluster.summary().children.saturating_add(search);
        run_until(&mut cluster, |it| {
            it.is_idle() || it.summary().children >= until
        });
        if cluster.is_idle() {
            break;
        }
        let tasks = cluster.status().tasks;
        cluster.cause(Fault::Preempt).unwrap();
        // Once it has reported, the only worker with no report is the one that replaces it.
        run_until(&mut cluster, |it| {
            let status = it.status();
            status.tasks > tasks && status.workers.iter().all(|worker| worker.tasks == 0)
        });
        cluster.cause(Fault::CrashCoordinator).unwrap();
    }
    run_until(&mut cluster, Cluster::is_idle);
    assert_eq!(
        job(&cluster, id).state(),
        sprouts_proto::v1::JobState::Solved
    );
    assert_eq!(cluster.status().conflicts, 0);
    cluster.summary().children
}

/// The search is chaotic, so the bound is on several jobs together. A stop costs some 30,000
/// children whatever the job, so smaller ones exceed it.
fn ten_stops_cost_little(play: Play, positions: &'static [&str]) {
    with_a_large_stack("stops".into(), move || {
        let (mut unbroken, mut stopped) = (0, 0);
        for position in positions {
            let whole = children(position, play, u64::MAX);
            unbroken += whole;
            stopped += children(position, play, whole / (STOPS + 1));
        }
        assert!(2 * stopped <= 3 * unbroken, "{stopped} against {unbroken}");
    });
}

#[test]
fn ten_stops_cost_little_in_normal_play() {
    ten_stops_cost_little(Play::Normal, &["0*27", "0*30"]);
}

#[test]
fn ten_stops_cost_little_in_misere_play() {
    ten_stops_cost_little(Play::Misere, &["0*12", "0*13", "0*14", "0*15"]);
}
