//! The solver against published values, plain minimax, and itself.

mod reference;
mod support;
