//! Training the guide from the solver's own facts.

mod example;
mod extent;
mod fit;
mod lessons;
mod losses;
mod model;
mod practice;
mod proofs;

pub use example::Example;
pub use fit::Fit;
pub use lessons::Lessons;
pub use practice::practise;
