//! The `sprouts` binary as its users meet it: real processes, gRPC and RocksDB.

mod answers;
mod bench;
mod cluster;
mod input;
mod other_clients;
mod process;
mod reference;
mod sandbox;
mod settings;
mod stopping;
mod store;

/// A start that no test will live to see solved.
const ENDLESS: &str = "63";
