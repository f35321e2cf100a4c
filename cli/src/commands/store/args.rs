//! The command line of `store`.

use clap::Subcommand;
use tonic::transport::Endpoint;

use crate::args::StoreFolder;
use crate::values;

#[derive(Subcommand)]
pub(crate) enum StoreCommand {
    /// Count a store's facts and jobs
    #[command(
        after_help = "Examples:\n  sprouts store stats\n  sprouts store stats --server host:7447"
    )]
    Stats {
        #[command(flatten)]
        store: StoreFolder,
        /// Ask the coordinator that holds the store
        #[arg(long, value_name = "URL", value_parser = values::server, conflicts_with = "store")]
        server: Option<Endpoint>,
    },
}
