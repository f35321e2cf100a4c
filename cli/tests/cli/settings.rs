//! Flags, variables and the settings file.

use serde_json::Value;

use crate::process::Process;
use crate::sandbox::Sandbox;

/// The line in which a worker logs its settings.
fn workers_settings(sandbox: &Sandbox, flags: &str, variables: &[(&str, &str)]) -> Value {
    let server = sandbox.coordinator("");
    let mut command = sandbox.command(&format!("worker --log-format json {flags}"));
    command
        .env("SPROUTS_SERVER", &server.address)
        .envs(variables.iter().copied());
    Process::spawn(&mut command).log_line(|line| line["message"] == "starting")
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "sprouts.toml",
        "\u{feff}memory = '100MB'\r\nthreads = 3\r\n",
    );
    let file = ("SPROUTS_CONFIG", "sprouts.toml");
    let variable = ("SPROUTS_MEMORY", "200MB");
    for (flags, variables, megabytes) in [
        ("--config sprouts.toml", &[][..], 100),
        ("", &[file, variable], 200),
        ("--memory 300MB", &[file, variable], 300),
    ] {
        let settings = workers_settings(&sandbox, flags, variables);
        assert_eq!(settings["memory"], megabytes * 1_000_000);
        assert_eq!(settings["threads"], 3);
    }
}

#[test]
fn defaults_keep_within_a_slurm_allocation() {
    let allocation = [("SLURM_CPUS_PER_TASK", "1"), ("SLURM_MEM_PER_NODE", "400")];
    let settings = workers_settings(&Sandbox::new(), "", &allocation);
    assert_eq!(settings["threads"], 1);
    assert_eq!(settings["memory"], 200 << 20);
}

#[test]
fn a_store_flag_beats_a_server_in_the_file() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("--threads 1");
    sandbox.write("sprouts.toml", format!("server = '{}'", server.address));
    sandbox.line("solve 3 --config sprouts.toml");
    sandbox.line("solve 4 --config sprouts.toml --store mine");
    assert_eq!(server.line("jobs")["position"], "0*3");
    assert_eq!(sandbox.line("store stats --store mine")["jobs"], 1);
}

#[test]
fn a_bad_setting_is_named_with_its_source() {
    let sandbox = Sandbox::new();
    for (toml, message) in [
        (
            "memroy = '1GB'",
            "unknown key `memroy`; the nearest known key is `memory`",
        ),
        (
            "log-format = 'json'",
            "the nearest known key is `log_format`",
        ),
        (
            "threads = 'many'",
            "sprouts.toml: threads: invalid value 'many'",
        ),
        ("threads = [1, 2]", "threads: expected one value"),
        ("threads = 1\nmemory = 4GB", "line 2"),
    ] {
        sandbox.write("sprouts.toml", toml);
        sandbox
            .run("solve 3 --config sprouts.toml")
            .exits(2)
            .says(message);
    }
    sandbox
        .run("solve 3 --config missing.toml")
        .exits(2)
        .says("missing.toml");
    let mut command = sandbox.command("solve 3");
    Process::spawn(command.env("SPROUTS_TIMEOUT", "soon"))
        .finish()
        .exits(2)
        .says("SPROUTS_TIMEOUT");
}

#[test]
fn json_logs_carry_errors_too() {
    let ended = Sandbox::new().run("solve hello --log-format json").exits(2);
    let line: Value = serde_json::from_str(&ended.stderr).unwrap();
    assert_eq!(line["level"], "ERROR");
    assert_eq!(line["exit_code"], 2);
}
