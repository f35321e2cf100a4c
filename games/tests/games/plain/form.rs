//! An exact canonical form: equal for two spellings just when scrambling turns one into the other.

use std::collections::BTreeMap;

use super::{Boundary, Plain, Region, Spot, outward_letters};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Mark {
    Ends(u8),
    /// A lower-case letter, by the steps to its other sighting.
    Ahead(usize),
    /// An upper-case letter, by its colour.
    Outward(usize),
}

type RegionForm = Vec<Vec<Mark>>;
type LandForm = Vec<RegionForm>;

/// For each upper-case letter, a number that owes nothing to the spelling.
type Colours = BTreeMap<usize, usize>;

const SINGLED_OUT: usize = usize::MAX;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Form(Vec<LandForm>);

impl Plain {
    pub(crate) fn form(&self) -> Form {
        Form(sorted(self.lands().iter().map(|land| {
            let names = land.0.iter().flat_map(outward_letters);
            land_form(&land.0, names.map(|name| (name, 0)).collect())
        })))
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}

/// Tries every way to break the ties between letters, and keeps the least form.
fn land_form(land: &[Region], colours: Colours) -> LandForm {
    let colours = refined(land, colours);
    let all = sorted(colours.values().copied());
    let Some(tie) = all.windows(2).find(|pair| pair[0] == pair[1]) else {
        return sorted(land.iter().map(|region| region_form(region, &colours)));
    };
    let tied = colours.iter().filter(|(_, colour)| **colour == tie[0]);
    let forms = tied.map(|(&name, _)| {
        let mut colours = colours.clone();
        colours.insert(name, all.len());
        land_form(land, colours)
    });
    forms.min().unwrap()
}

/// Tells letters apart by how their regions look from them, until that tells no more.
fn refined(land: &[Region], mut colours: Colours) -> Colours {
    loop {
        let mut views: BTreeMap<usize, (usize, Vec<RegionForm>)> = BTreeMap::new();
        for region in land {
            for name in outward_letters(region) {
                let colour = colours.insert(name, SINGLED_OUT).unwrap();
                let (_, forms) = views.entry(name).or_insert((colour, Vec::new()));
                forms.push(region_form(region, &colours));
                forms.sort();
                colours.insert(name, colour);
            }
        }
        let ranked = sorted(views.values());
        let rank = |view| ranked.partition_point(|other| *other < view);
        let finer: Colours = views
            .iter()
            .map(|(&name, view)| (name, rank(view)))
            .collect();
        if finer == colours {
            return colours;
        }
        colours = finer;
    }
}

fn region_form(region: &Region, colours: &Colours) -> RegionForm {
    let form = |region: &Region| sorted(region.iter().map(|walk| boundary_form(walk, colours)));
    let mut mirrored = region.clone();
    mirrored.iter_mut().for_each(|boundary| boundary.reverse());
    form(region).min(form(&mirrored))
}

fn boundary_form(boundary: &Boundary, colours: &Colours) -> Vec<Mark> {
    let length = boundary.len();
    let mark = |at: usize| match boundary[at] {
        Spot::Zero => Mark::Ends(0),
        Spot::One => Mark::Ends(1),
        Spot::Two => Mark::Ends(2),
        Spot::Letter(name) => (1..length)
            .find(|steps| boundary[(at + steps) % length] == boundary[at])
            .map_or_else(|| Mark::Outward(colours[&name]), Mark::Ahead),
    };
    let twice: Vec<Mark> = (0..length).map(mark).collect::<Vec<_>>().repeat(2);
    twice.windows(length).min().unwrap().to_vec()
}
