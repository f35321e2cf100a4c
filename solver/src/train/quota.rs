//! Which facts of one size become examples.

/// A loss is scarce and says more than a win, so it is taken this much more often.
const LOSS_SHARE: f32 = 4.0;

pub(super) struct Quota {
    telling: f32,
    ordinary: f32,
}

impl Quota {
    /// For about `most` of `facts`, and more of the `losses` among them.
    pub(super) fn new(most: usize, facts: usize, losses: usize) -> Self {
        Self {
            telling: (LOSS_SHARE * most as f32 / losses.max(1) as f32).min(1.0),
            ordinary: most as f32 / facts as f32,
        }
    }

    /// The chance of being taken. A win gains from the chance that the guide gave to a loss.
    pub(super) fn chance(&self, is_lost: bool, misplaced: f32) -> f32 {
        if is_lost {
            self.telling
        } else {
            self.telling * misplaced + self.ordinary
        }
    }
}
