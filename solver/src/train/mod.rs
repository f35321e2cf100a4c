//! Training the guide from the solver's own facts.

mod example;
mod extent;
mod fit;
mod fit_misere;
mod fit_normal;
mod learner;
mod lessons;
mod losses;
mod model;
mod practice;
mod proofs;
mod quota;
mod sketches;
mod sum_proofs;

pub use example::Example;
pub use fit::Fit;
pub use lessons::Lessons;
pub use practice::practise;
