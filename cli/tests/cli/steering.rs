//! A job's moves in `status`, and `focus`.

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::ENDLESS;
use crate::process::count;
use crate::sandbox::Sandbox;

fn moves(status: &Value) -> &[Value] {
    status["jobs"][0]["moves"].as_array().unwrap()
}

#[test]
fn the_workers_go_to_the_least_promising_move_when_it_is_the_focus() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    let pair = [server.worker("a", 1), server.worker("b", 1)];
    server.line(&format!("submit {ENDLESS}"));
    let status = server.status_when(|status| !moves(status).is_empty());
    assert_eq!(moves(&status).len(), 33);
    let open = Vec::from_iter(moves(&status).iter().filter(|it| it["outcome"].is_null()));
    assert!(open.is_sorted_by_key(|it| it["loss_estimate"].as_f64().unwrap()));
    let last = &open[open.len() - 1]["position"];

    assert_eq!(
        server.line(&format!("focus 1 {last}"))["focus"]["position"],
        *last
    );
    server.status_when(|status| {
        let job = &status["jobs"][0];
        job["focus"]["tasks"] == 2 && count(&job["focus"], "children") > 100_000
    });
    drop(pair);
    server.process.end_with(Signal::SIGKILL);

    let server = sandbox.coordinator("");
    let text = server.run("status").exits(0).stdout;
    let (above, below) = text.split_once("  FOCUS\n").expect(&text);
    assert!(above.contains("MOVE TO"), "{text}");
    assert!(
        below
            .lines()
            .next()
            .unwrap()
            .ends_with(last.as_str().unwrap())
    );
    assert!(server.line("focus 1 --clear")["focus"].is_null());
}

#[test]
fn a_focus_goes_before_a_job_of_higher_priority_and_ends_with_its_proof() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    server.line(&format!("submit {ENDLESS} --priority 1"));
    server.line("submit 8");
    let focused = server.line("focus 2 '0*4.AB|0*3.AB'");
    assert!(focused["focus"].is_object(), "{focused}");
    let _worker = server.worker("a", 1);
    server.status_when(|status| {
        status["jobs"][1]["focus"].is_null() && status["jobs"][0]["state"] == "running"
    });
    // The small job may have ended by now, and `status` lists only open ones.
    let jobs = server.lines("jobs");
    assert!(count(&jobs[1], "children") > 0, "{jobs:?}");
}

#[test]
fn a_focus_may_be_a_tournament_game_in_the_jobs_kind_of_play() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    server.line("submit 8");
    let focused = server.line("focus 1 '8+ 1(9)1[2-4]'");
    assert_eq!(focused["focus"]["position"], "0*4.AB|0*3.AB");
    let refused = server.run("focus 1 '8- 1(9)2'").exits(2);
    refused.says("is in misere play, but the job is in normal play");
}

#[test]
fn a_focus_outside_the_job_is_refused() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    server.line("submit 8");
    server.run("focus 1 0*9").exits(2).says("neither a move");
    server.run("focus 1 '0*3.A'").exits(2).says("column");
    server.run("focus 2 0*3").exits(2).says("2");
    server.run("focus 1").exits(2).says("POSITION");
    server.line("cancel 1");
    server.run("focus 1 '0*7.AB|AB'").exits(2).says("ended");
}
