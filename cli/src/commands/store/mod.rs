//! The `store` commands.

mod args;
mod stats;

pub(crate) use args::StoreCommand;

use crate::failure::Failure;
use crate::settings::Settings;

pub(super) async fn run(command: StoreCommand, settings: &Settings) -> Result<(), Failure> {
    match command {
        StoreCommand::Stats { .. } => stats::run(settings).await,
    }
}
