//! `bench`, alone and against small scripts that stand in for another solver.

use std::fs;

use crate::process::{column, count};
use crate::sandbox::Sandbox;

#[test]
fn the_count_repeats_and_each_position_starts_cold() {
    let sandbox = Sandbox::new();
    let (first, again) = (sandbox.lines("bench 8 9 8"), sandbox.lines("bench 8 9 8"));
    let (summary, rows) = first.split_last().unwrap();
    assert_eq!(column(rows, "outcome"), ["loss", "win", "loss"]);
    assert_eq!(rows[0]["children"], rows[2]["children"]);
    let total: u64 = rows.iter().map(|row| count(row, "children")).sum();
    assert_eq!(summary["total_children"], total);
    assert_eq!(again[3]["total_children"], total);
    assert_eq!(sandbox.lines("bench 3 --misere")[0]["outcome"], "loss");
}

#[test]
fn the_other_solver_gets_each_position_as_one_word() {
    let sandbox = Sandbox::new();
    sandbox.write("other", r#"echo "$1" >> asked; echo thinking; echo loss"#);
    let lines = sandbox.lines("bench 2 0.AB|0.AB --against '/bin/sh other \"of {}\"'");
    assert_eq!(
        fs::read_to_string(sandbox.path("asked")).unwrap(),
        "of 0*2\nof 0.AB|0.AB\n"
    );
    assert_eq!(lines[0]["against_outcome"], "loss");
    assert!(lines[2]["mean_ratio"].as_f64() > Some(0.0));

    let ended = sandbox
        .run("bench 2 3 --against '/bin/sh other {}'")
        .exits(1)
        .says("3 is a win");
    assert_eq!(ended.stdout.matches("DISAGREES").count(), 1);
}

#[test]
fn a_slow_or_broken_solver_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("slow", "/bin/sleep 1000");
    let lines = sandbox.lines("bench 2 --against '/bin/sh slow {}' --against-timeout 100ms");
    assert_eq!(lines[0]["against_timed_out"], true);
    assert_eq!(lines[1]["against_timeouts"], 1);

    sandbox.write("broken", "echo no licence >&2; exit 7");
    sandbox
        .run("bench 2 --against '/bin/sh broken {}'")
        .exits(1)
        .says("no licence");
    sandbox
        .run("bench 2 --against './missing {}'")
        .exits(1)
        .says("./missing");
    sandbox
        .run("bench 2 --against '/bin/sh slow'")
        .exits(2)
        .says("{}");
}
