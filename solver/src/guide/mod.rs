//! The guide: a small network that guesses a land's nimber and the work to prove it. It sets the
//! first estimates of new nodes, and never decides a value.
//!
//! Each part of a land sums the rows of its features into three vectors. Two rounds of messages
//! along the links, which only add and clip, mix in its neighbours. The sums over all parts go
//! through three dense layers. Misère play has a network of its own, of the same build. So
//! has the cost of large lands in normal play, which is learned from searches that often fail.

mod evaluator;
mod file;
mod guess;
mod guesser;
mod histories;
pub(crate) mod network;
pub(crate) mod prediction;
mod weights;

pub use file::GuideError;
pub(crate) use guess::{Guess, Odds, less_tempered};
pub(crate) use guesser::Guesser;
pub(crate) use histories::first_history;
pub(crate) use prediction::Prediction;
pub use weights::Guide;
pub(crate) use weights::{MisereWeights, Rows, Weights};
