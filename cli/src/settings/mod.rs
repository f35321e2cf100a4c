//! Settings: a flag beats a variable, which beats the file.

mod flags;
mod sources;
mod store_flags;

use std::path::PathBuf;
use std::time::Duration;

use sprouts_games::GameId;
use sprouts_solver::Guide;
use tonic::transport::Endpoint;
use tracing::level_filters::LevelFilter;

use crate::args::Cli;
use crate::console::Output;
use crate::failure::Failure;
use crate::guide_file::GuideName;
use crate::values::LogFormat;

/// What one source sets.
#[derive(Default)]
struct Layer {
    game: Option<GameId>,
    guide: Option<GuideName>,
    json: Option<bool>,
    listen: Option<String>,
    log_format: Option<LogFormat>,
    log_level: Option<LevelFilter>,
    memory: Option<u64>,
    name: Option<String>,
    no_store: Option<bool>,
    priority: Option<i32>,
    progress_every: Option<Duration>,
    server: Option<Endpoint>,
    store: Option<PathBuf>,
    threads: Option<usize>,
    timeout: Option<Duration>,
}

/// Where a command finds and keeps results.
pub(crate) enum Place {
    Server(Box<Endpoint>),
    Nowhere,
    /// The folder, or else the default one.
    Store(Option<PathBuf>),
}

pub(crate) struct Settings {
    /// Flags, variables and the file, in that order.
    layers: [Layer; 3],
    is_service: bool,
}

impl Settings {
    pub(crate) fn load(cli: &Cli) -> Result<Self, Failure> {
        let file = sources::file(cli.common.config.as_deref())?;
        Ok(Self {
            layers: [flags::layer(cli), sources::variables()?, file],
            is_service: cli.command.is_service(),
        })
    }

    fn first<T>(&self, get: impl FnMut(&Layer) -> Option<T>) -> Option<T> {
        self.layers.iter().find_map(get)
    }

    pub(crate) fn game(&self) -> GameId {
        self.first(|layer| layer.game).unwrap_or_default()
    }

    /// Reads the guide's file, if one is named.
    pub(crate) fn load_guide(&self) -> Result<Guide, Failure> {
        let name = self.first(|layer| layer.guide.clone());
        name.map_or_else(|| Ok(Guide::built_in()), |name| name.load())
    }

    pub(crate) fn output(&self) -> Output {
        match self.first(|layer| layer.json) {
            Some(true) => Output::Json,
            _ => Output::Text,
        }
    }

    pub(crate) fn listen(&self) -> String {
        self.first(|layer| layer.listen.clone())
            .unwrap_or_else(|| "127.0.0.1:7447".into())
    }

    /// A service has only logs to print, so there `--json` applies to them.
    pub(crate) fn log_format(&self) -> LogFormat {
        self.first(|layer| layer.log_format)
            .unwrap_or(match self.output() {
                Output::Json if self.is_service => LogFormat::Json,
                _ => LogFormat::Text,
            })
    }

    pub(crate) fn log_level(&self) -> Option<LevelFilter> {
        self.first(|layer| layer.log_level)
    }

    pub(crate) fn memory(&self) -> Option<u64> {
        self.first(|layer| layer.memory)
    }

    pub(crate) fn name(&self) -> Option<String> {
        self.first(|layer| layer.name.clone())
    }

    pub(crate) fn priority(&self) -> i32 {
        self.first(|layer| layer.priority).unwrap_or(0)
    }

    pub(crate) fn progress_every(&self) -> Duration {
        self.first(|layer| layer.progress_every)
            .unwrap_or(Duration::from_secs(3))
    }

    pub(crate) fn server(&self) -> Result<Endpoint, Failure> {
        self.first(|layer| layer.server.clone()).ok_or_else(|| {
            Failure::bad_input("name the coordinator: --server host:7447, SPROUTS_SERVER, or `server` in the settings file")
        })
    }

    pub(crate) fn store(&self) -> Option<PathBuf> {
        self.first(|layer| layer.store.clone())
    }

    /// The first source to name any place decides, so that `--store` beats `SPROUTS_SERVER`. One
    /// file can serve a coordinator and its clients, so within a source the server goes first.
    pub(crate) fn place(&self) -> Place {
        let no_store = self.first(|layer| layer.no_store) == Some(true);
        let place = self.first(|layer| match (&layer.server, &layer.store) {
            (Some(server), _) => Some(Place::Server(server.clone().into())),
            _ if no_store && layer.no_store.is_some() => Some(Place::Nowhere),
            (None, Some(store)) => Some(Place::Store(Some(store.clone()))),
            (None, None) => None,
        });
        place.unwrap_or(Place::Store(None))
    }

    pub(crate) fn threads(&self) -> Option<usize> {
        self.first(|layer| layer.threads)
    }

    pub(crate) fn timeout(&self) -> Option<Duration> {
        self.first(|layer| layer.timeout)
    }
}
