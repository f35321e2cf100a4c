//! The settings among the flags of the `store` commands.

use super::Layer;
use crate::commands::StoreCommand;

pub(super) fn layer(command: &StoreCommand, common: Layer) -> Layer {
    match command {
        StoreCommand::Stats { store, server } => Layer {
            store: store.store.clone(),
            server: server.clone(),
            ..common
        },
    }
}
