//! The rules, the notation and the keys, against a plain move generator and against themselves.

mod analogues;
mod diagrams;
mod facts;
mod fingerprints;
mod fragments;
mod keys;
mod limits;
mod move_generator;
mod moves;
mod noise;
mod notation;
mod other_games;
mod plain;
mod records;
mod spelling;
mod support;
mod tiles;
