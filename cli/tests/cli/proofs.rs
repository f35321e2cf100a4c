use std::fs::{self, File};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::ENDLESS;
use crate::process::{Process, column, count};
use crate::sandbox::Sandbox;

#[track_caller]
fn assert_proves(sandbox: &Sandbox, answers: &[Value]) {
    let proved = sandbox.lines("verify p");
    for field in ["position", "play", "outcome", "winning_move"] {
        assert_eq!(column(&proved, field), column(answers, field));
    }
    assert!(proved.iter().all(|line| line["proved"] == true));
}

fn text_of(sandbox: &Sandbox, name: &str) -> String {
    let text = zstd::decode_all(File::open(sandbox.path(name)).unwrap());
    String::from_utf8(text.unwrap()).unwrap()
}

#[test]
fn verify_prints_what_solve_answered() {
    let sandbox = Sandbox::new();
    let targets = "1..9 '!' '12!' '0*4+0*4' '0*3+0*5+1a1a' '0*8.AB|0*3.AB'";
    for options in ["", "--misere", "--nimber"] {
        // The second time, the store has every answer.
        for _ in 0..2 {
            let answers = sandbox.lines(&format!("solve {targets} {options} --store s --proof p"));
            assert_proves(&sandbox, &answers);
            if options == "--nimber" {
                let proved = sandbox.lines("verify p");
                assert_eq!(column(&proved, "nimber"), column(&answers, "nimber"));
            }
            fs::remove_file(sandbox.path("p")).unwrap();
        }
    }
}

#[test]
fn verify_spells_what_it_proved_so_that_solve_reads_the_same_position() {
    let sandbox = Sandbox::new();
    let proof = "sprouts-proof 1 normal\rlost 222\rreply 1 1 1-1[]\ranswer 21 loss\rend\r";
    sandbox.write("p", proof);
    let text = sandbox.run("verify p").exits(0).stdout;
    assert!(text.starts_with("proved  21!  normal loss"), "{text}");
    let proved = sandbox.line("verify p");
    let solved = sandbox.line(&format!("solve {} --no-store", proved["position"]));
    assert_eq!(solved["outcome"], proved["outcome"]);
}

#[test]
fn a_cluster_gives_a_proof() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    let _workers = [server.worker("a", 1), server.worker("b", 1)];
    for question in ["16..17", "10 --misere"] {
        assert_proves(
            &sandbox,
            &server.lines(&format!("solve {question} --proof p")),
        );
    }
}

#[test]
fn a_proof_says_where_it_is_from_and_the_recipe_repeats_its_bytes() {
    let sandbox = Sandbox::new();
    let recipe = "solve '0*14' --no-store --threads 1 --memory 1GB --proof p";
    let [first, second] = [(); 2].map(|()| {
        sandbox.run(recipe).exits(0);
        fs::read(sandbox.path("p")).unwrap()
    });
    assert!(first == second);
    let verdict = sandbox.line("verify p");
    assert_eq!(verdict["command"], format!("sprouts {recipe}"));
    assert_eq!(
        verdict["version"],
        concat!("sprouts ", env!("CARGO_PKG_VERSION"))
    );
    let digest = verdict["sha256"].as_str().unwrap();
    let text = sandbox.run("verify p").exits(0).stdout;
    assert!(
        text.contains(&format!("SHA-256 {digest}\n  of the proof's words")),
        "{text}"
    );
}

#[test]
fn workers_make_the_steps_of_a_large_proof() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    let workers = [server.worker("a", 1), server.worker("b", 1)];
    // This is about the smallest proof that outgrows a draft.
    let answers = server.lines("solve 14 --misere --threads 1 --proof p");
    assert_proves(&sandbox, &answers);
    for log in workers.map(|worker| worker.log()) {
        assert!(
            log.contains("helping to write a proof") && !log.contains("WARN"),
            "{log}"
        );
    }
}

#[test]
fn verify_names_the_first_step_that_fails() {
    let sandbox = Sandbox::new();
    sandbox.lines("solve 6 --no-store --proof p");
    let text = text_of(&sandbox, "p");
    sandbox.write("plain", &text);
    let shown = sandbox.run("verify plain").exits(0).stdout;
    assert!(
        shown.starts_with("proved  0*6  normal loss\nall "),
        "{shown}"
    );
    let mut piped = sandbox.command("verify -");
    piped.stdin(File::open(sandbox.path("p")).unwrap());
    assert_eq!(Process::spawn(&mut piped).finish().exits(0).stdout, shown);

    sandbox.write("forged", text.replace("answer 0*6", "answer 0*5"));
    let line = text.lines().count() - 1;
    let refused = sandbox.run("verify forged").exits(1);
    assert_eq!(refused.stdout, "");
    refused.says(&format!(
        "forged is refused: line {line}: `answer 0*5 loss`"
    ));

    let bytes = fs::read(sandbox.path("p")).unwrap();
    sandbox.write("cut", &bytes[..bytes.len() - 1]);
    sandbox.run("verify cut").exits(1).says("cannot be read");
    sandbox
        .run("verify missing")
        .exits(2)
        .says("cannot read missing");
    sandbox.run("verify .").exits(2).says("cannot read .");
}

#[test]
fn shards_share_the_steps_and_prove_nothing_alone() {
    let sandbox = Sandbox::new();
    sandbox.lines("solve 11 --no-store --proof p");
    let whole = sandbox.line("verify p");
    let shards = [1, 2, 3].map(|shard| sandbox.line(&format!("verify p --shard {shard}/3")));
    let checked: u64 = shards.iter().map(|shard| count(shard, "checked")).sum();
    assert_eq!(checked, count(&whole, "steps"));
    for shard in &shards {
        assert_eq!(shard["proved"], false);
        assert_eq!(shard["sha256"], whole["sha256"]);
    }
    for bad in ["0/3", "4/3", "1", "1/0", "a/b"] {
        let refused = sandbox.run(&format!("verify p --shard {bad}"));
        refused.exits(2).says("from 1 to N");
    }
}

#[test]
fn a_proof_is_written_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    let early = sandbox.run(&format!("solve {ENDLESS} --no-store --proof nowhere/p"));
    early.exits(2).says("cannot write nowhere/p");

    sandbox.write("p", "an older proof");
    let command = format!("solve 3 {ENDLESS} --no-store --proof p --timeout 1s");
    sandbox.run(&command).exits(3);
    assert_eq!(fs::read(sandbox.path("p")).unwrap(), b"an older proof");
    fs::remove_file(sandbox.path("p")).unwrap();
    assert!(sandbox.is_empty());
}

#[test]
fn an_imported_fact_is_not_taken_on_trust() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.spr", "0*8 0\n0*9 0\n");
    sandbox.line("store import rows.spr --store s");
    assert_proves(&sandbox, &sandbox.lines("solve 8 --store s --proof p"));

    let refused = sandbox.run("solve 9 --store s --proof false").exits(1);
    refused.says("no proof was written").says("store check");
    assert!(!sandbox.path("false").exists());
}

#[test]
fn a_costly_step_waits_for_workers_through_a_restart() {
    let sandbox = Sandbox::new();
    sandbox.write("row.spr", "0*24 0\n");
    let server = sandbox.coordinator("");
    server.line("store import row.spr");
    let writer = server.start("solve 24 --proof p --json");
    // With no worker, the first step that is too costly waits.
    server.status_when(|status| count(status, "open_jobs") > 0);
    server.process.end_with(Signal::SIGKILL);

    let server = sandbox.coordinator_at(&server.address, "");
    let _worker = server.worker("late", 2);
    let answers = writer.finish().exits(0).lines();
    assert_eq!(answers[0]["children"], 0);
    assert_proves(&sandbox, &answers);
    assert_eq!(server.lines("jobs").len(), 1);
}

#[test]
fn a_timeout_while_a_step_waits_for_its_job_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("row.spr", "0*60 0\n");
    sandbox.line("store import row.spr --store s");
    fs::create_dir(sandbox.path("out")).unwrap();
    let stopped = sandbox.run("solve 60 --store s --proof out/p --timeout 4s");
    let log = stopped.exits(3).says("timed out").stderr;
    assert!(!log.contains("WARN"), "{log}");
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 0);
}

#[test]
fn a_proof_carries_its_result_to_another_store() {
    let sandbox = Sandbox::new();
    for (question, store) in [("14", "normal"), ("9 --misere", "misere")] {
        sandbox.line(&format!("solve {question} --no-store --proof p"));
        let imported = sandbox.line(&format!("store import p --store {store}"));
        assert!(count(&imported, "new") > 100, "{imported}");
        let answer = sandbox.line(&format!("solve {question} --store {store}"));
        assert_eq!(
            (&answer["outcome"], count(&answer, "children")),
            (&"loss".into(), 0)
        );
        sandbox
            .run(&format!("store check --store {store}"))
            .exits(0);
    }

    sandbox.write(
        "forged",
        "sprouts-proof 1 normal\nlost 0*3\nanswer 0*3 loss\nend\n",
    );
    let refused = sandbox.run("store import forged --skip-bad --store empty");
    refused.exits(1).says("nothing was imported").says("line 2");
    assert_eq!(sandbox.line("store stats --store empty")["facts"], 0);
}
