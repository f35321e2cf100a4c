//! Training the guide from the solver's own facts.

mod example;
mod fit;
mod lessons;
mod model;
mod practice;

pub use example::Example;
pub use fit::Fit;
pub use lessons::Lessons;
pub use practice::practise;
