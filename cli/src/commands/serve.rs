//! `coordinator` and `worker`, which run until a signal stops them.

use sprouts_storage::Store;
use tokio::net::TcpListener;

use crate::failure::Failure;
use crate::memory::{self, Plan};
use crate::roles::{self, OldJobs, Roles};
use crate::settings::Settings;
use crate::stop::Stop;
use crate::text;

pub(super) async fn coordinator(settings: &Settings) -> Result<(), Failure> {
    let stop = Stop::listen(None)?;
    let plan = Plan::coordinator(settings)?;
    let guide = settings.load_guide()?;
    let folder = roles::store_folder(settings.store())?;
    let listen = settings.listen();
    let cannot_listen = |error| Failure::failed(format!("cannot listen on {listen}: {error}"));
    let listener = TcpListener::bind(&listen).await.map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let store =
        Store::open(&folder, plan.store).map_err(|error| roles::unusable_store(&folder, &error))?;
    let facts = store.stats().facts;

    let mut roles = Roles::start(store, plan, guide, OldJobs::Resume, settings)?;
    roles.coordinator.serve(listener);
    let (store, memory, threads) = (text::path(&folder), memory::total(settings), plan.threads);
    tracing::info!(%address, %store, facts, memory, threads, "listening");
    if !address.ip().is_loopback() {
        tracing::warn!("there is no access control: whoever can reach {address} can write facts");
    }
    let result = roles.supervise(async {
        let why = stop.requested().await;
        tracing::info!("{why}; saving the jobs");
        Ok(())
    });
    let result = result.await;
    roles.shut_down().await.and(result)
}

pub(super) async fn worker(settings: &Settings) -> Result<(), Failure> {
    let stop = Stop::listen(None)?;
    let server = settings.server()?;
    let plan = Plan::worker(settings)?;
    let (memory, threads) = (memory::total(settings), plan.threads);
    tracing::info!(server = %server.uri(), memory, threads, "starting");
    let until = async {
        let why = stop.requested().await;
        tracing::info!("{why}; handing back the tasks");
    };
    let channel = sprouts_worker::channel(server);
    sprouts_worker::run(channel, roles::worker_settings(plan, settings), until)
        .await
        .map_err(Failure::failed)
}
