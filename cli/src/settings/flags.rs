//! The settings among a command's flags.

use super::{Layer, store_flags};
use crate::args::{Cli, Command};

pub(super) fn layer(cli: &Cli) -> Layer {
    let common = Layer {
        json: cli.common.json.then_some(true),
        log_format: cli.common.log_format,
        log_level: cli.common.log_level,
        ..Layer::default()
    };
    match &cli.command {
        Command::Solve {
            questions,
            timeout,
            store,
            no_store,
            server,
            threads,
            memory,
            guide,
            progress,
            proof: _,
        } => Layer {
            guide: guide.guide.clone(),
            game: questions.targets.game.game,
            timeout: timeout.timeout,
            store: store.store.clone(),
            no_store: no_store.then_some(true),
            server: server.clone(),
            threads: threads.threads,
            memory: memory.memory,
            progress_every: progress.progress_every,
            ..common
        },
        Command::Verify {
            threads,
            memory,
            timeout,
            progress,
            ..
        } => Layer {
            threads: *threads,
            memory: memory.memory,
            timeout: timeout.timeout,
            progress_every: progress.progress_every,
            ..common
        },
        Command::Census {
            game,
            timeout,
            threads,
            memory,
            ..
        } => Layer {
            game: game.game,
            threads: threads.threads,
            timeout: timeout.timeout,
            memory: memory.memory,
            ..common
        },
        Command::Coordinator {
            listen,
            store,
            threads,
            memory,
            guide,
            progress,
        } => Layer {
            guide: guide.guide.clone(),
            listen: listen.clone(),
            store: store.store.clone(),
            threads: *threads,
            memory: memory.memory,
            progress_every: progress.progress_every,
            ..common
        },
        Command::Worker {
            server,
            threads,
            memory,
            name,
        } => Layer {
            server: server.server.clone(),
            threads: threads.threads,
            memory: memory.memory,
            name: name.clone(),
            ..common
        },
        Command::Submit {
            questions,
            priority,
            server,
        } => Layer {
            game: questions.targets.game.game,
            priority: *priority,
            server: server.server.clone(),
            ..common
        },
        Command::Watch {
            server,
            timeout,
            progress,
            ..
        } => Layer {
            server: server.server.clone(),
            timeout: timeout.timeout,
            progress_every: progress.progress_every,
            ..common
        },
        Command::Jobs { server } | Command::Status { server } | Command::Cancel { server, .. } => {
            Layer {
                server: server.server.clone(),
                ..common
            }
        }
        Command::Store(command) => store_flags::layer(command, common),
        Command::Bench(bench) => Layer {
            game: bench.targets.game.game,
            memory: bench.memory,
            guide: bench.guide.guide.clone(),
            timeout: bench.timeout.timeout,
            ..common
        },
        // Its store and guide are flags alone: settings meant for `solve` must not change the result.
        Command::Train(train) => Layer {
            game: train.game.game,
            threads: train.threads.threads,
            memory: train.memory.memory,
            timeout: train.timeout.timeout,
            ..common
        },
    }
}
