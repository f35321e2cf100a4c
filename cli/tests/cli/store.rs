//! Results that build up, and stores that cannot be used.

use std::fs;

use sprouts_games::{Fact, GameId, Nimber};
use sprouts_storage::{SourceKind, Store};

use crate::process::count;
use crate::sandbox::Sandbox;

#[test]
fn a_solved_question_costs_nothing_the_next_time() {
    let sandbox = Sandbox::new();
    for question in [
        "solve 10",
        "solve 6 --misere",
        "solve 0*4.AB|0*2.AB --nimber",
    ] {
        let (first, again) = (sandbox.line(question), sandbox.line(question));
        assert!(count(&first, "children") > 0);
        assert_eq!(again["children"], 0);
        for field in ["outcome", "nimber", "winning_move"] {
            assert_eq!(first[field], again[field]);
        }
    }
    let stats = sandbox.line("store stats");
    assert_eq!((count(&stats, "format"), count(&stats, "jobs")), (2, 3));
}

#[test]
fn a_new_question_reuses_what_another_proved() {
    let sandbox = Sandbox::new();
    let children = |options| {
        count(
            &sandbox.line(&format!("solve 0*14+0*2 --threads 1 {options}")),
            "children",
        )
    };
    sandbox.lines("solve 14 --threads 1");
    let (cold, warm) = (children("--no-store"), children(""));
    assert!(warm < cold / 2, "{warm} children, against {cold} cold");
}

#[test]
fn no_store_starts_cold_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        assert!(count(&sandbox.line("solve 6 --no-store"), "children") > 0);
    }
    sandbox
        .run("store stats --store typo")
        .exits(1)
        .says("typo");
    assert!(sandbox.is_empty());
}

#[test]
fn a_held_store_is_left_out_only_if_it_is_the_default() {
    let sandbox = Sandbox::new();
    let mut holder = sandbox.start("coordinator --listen 127.0.0.1:0 --json");
    let listening = holder.log_line(|line| line["message"] == "listening");
    let held = "another process holds it";
    assert_eq!(
        sandbox.run("solve 3 --json").exits(0).says(held).line()["outcome"],
        "win"
    );
    sandbox
        .run(&format!("solve 3 --store {}", listening["store"]))
        .exits(1)
        .says(held);
    sandbox
        .run("coordinator --listen 127.0.0.1:0")
        .exits(1)
        .says(held);
}

#[test]
fn a_newer_store_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.line("solve 3 --store store");
    sandbox.write("store/SPROUTS-STORE", "format 3\nkeys 1\n");
    for command in ["solve 3", "store stats", "coordinator --listen 127.0.0.1:0"] {
        sandbox
            .run(&format!("{command} --store store"))
            .exits(1)
            .says("format 3, which is newer");
    }
}

#[test]
fn a_folder_of_other_files_is_not_taken_over() {
    let sandbox = Sandbox::new();
    sandbox.write("thesis.tex", "");
    sandbox
        .run("solve 3 --store .")
        .exits(1)
        .says("other files");
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 1);
}

#[test]
fn a_stored_fact_that_a_proof_contradicts_fails_the_command() {
    let sandbox = Sandbox::new();
    let game = GameId::Sprouts;
    let store = Store::open(&sandbox.path("store"), 16 << 20).unwrap();
    let liar = store.add_source(SourceKind::Worker, "liar").unwrap();
    // This calls a lost start a win, and the search for the winning move proves otherwise.
    let two_spots = game.rules().parse("0*2").unwrap().lands()[0].clone();
    let lie = (Fact::NotNimber(two_spots, Nimber::ZERO), 1);
    assert_eq!(
        store
            .write_facts(game, liar, store.epoch(), [lie])
            .unwrap()
            .new
            .len(),
        1
    );
    drop(store);
    sandbox
        .run("solve 2 --store store")
        .exits(1)
        .says("conflict");
}
