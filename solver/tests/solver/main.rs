//! The solver against published values, plain minimax, and itself.

mod allocation;
mod answers;
mod costs;
mod facts;
mod games;
mod guides;
mod limits;
mod minimax;
mod misere;
mod probes;
mod profiles;
mod proofs;
mod reference;
mod roots;
mod rules;
mod samples;
mod small_trees;
mod splits;
mod support;
