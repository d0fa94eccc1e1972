//! The result of `regions`: one id a cell, shared by all the regions.

use std::sync::{Arc, OnceLock};

use super::{Layer, List, Places, Sequence, Value};
use crate::data::board::{Bits, Cell};

#[derive(Debug)]
pub(crate) struct Labelling {
    /// The region of each cell. Regions are numbered from 0 in the order of their first cells.
    labels: Vec<u32>,
    sizes: Vec<u32>,
    /// The cells sorted by region, and where each region starts. Counting needs neither.
    grouped: OnceLock<(Vec<u32>, Vec<u32>)>,
    /// The large regions, each with its cells once they have been needed.
    planes: OnceLock<Vec<(u32, OnceLock<Bits>)>>,
}

impl Labelling {
    /// The label of a cell that is in no region.
    pub const NONE: u32 = u32::MAX;

    /// Numbers the regions of a forest in which the parent of each cell of an area is an earlier cell of its region, or
    /// itself. All other cells have [`Self::NONE`].
    pub fn from_parents(mut parents: Vec<u32>, area: &Layer) -> Self {
        // Without branches, since whether a cell starts a region is a coin toss on a random board.
        let (mut sizes, mut regions) = (vec![0; area.len() + 1], 0);
        area.places().for_each(|cell| {
            let parent = std::mem::replace(&mut parents[cell as usize], regions);
            let label = parents[parent as usize];
            parents[cell as usize] = label;
            sizes[label as usize] += 1;
            regions += u32::from(parent == cell);
        });
        sizes.truncate(regions as usize);
        sizes.shrink_to_fit();
        Self { labels: parents, sizes, grouped: OnceLock::new(), planes: OnceLock::new() }
    }

    /// Whether a region is best gone over a word at a time. There are fewer than 32 of those.
    #[inline]
    pub fn is_large(&self, region: u32) -> bool {
        self.size(region) > 64 + self.labels.len() / 32
    }

    /// The cells of a region, if it is large.
    #[inline]
    pub fn plane(&self, region: u32) -> Option<&Bits> {
        if self.is_large(region) { self.plane_of_large(region) } else { None }
    }

    fn plane_of_large(&self, region: u32) -> Option<&Bits> {
        let large =
            || (0..self.regions() as u32).filter(|&it| self.is_large(it)).map(|it| (it, OnceLock::new())).collect();
        let (_, plane) = self.planes.get_or_init(large).iter().find(|(own, _)| *own == region)?;
        Some(plane.get_or_init(|| Bits::pack(&self.labels, |label| label == region)))
    }

    pub fn regions(&self) -> usize {
        self.sizes.len()
    }

    /// The region of a cell of the frame, or [`Self::NONE`].
    #[inline]
    pub fn label(&self, cell: Cell) -> u32 {
        self.labels[cell.index()]
    }

    #[inline]
    pub fn region_of(&self, cell: Cell) -> Option<u32> {
        self.labels.get(cell.index()).copied().filter(|&label| label != Self::NONE)
    }

    #[inline]
    pub fn size(&self, region: u32) -> usize {
        self.sizes[region as usize] as usize
    }

    pub fn cells(&self, region: u32) -> &[u32] {
        let (cells, starts) = self.grouped.get_or_init(|| self.group());
        &cells[starts[region as usize] as usize..][..self.size(region)]
    }

    fn group(&self) -> (Vec<u32>, Vec<u32>) {
        let mut total = 0;
        let mut ends: Vec<u32> = Vec::with_capacity(self.sizes.len());
        for size in &self.sizes {
            total += size;
            ends.push(total);
        }
        let mut cells = vec![0; total as usize];
        for (cell, &label) in self.labels.iter().enumerate().rev().filter(|(_, label)| **label != Self::NONE) {
            ends[label as usize] -= 1;
            cells[ends[label as usize] as usize] = cell as u32;
        }
        (cells, ends)
    }

    /// The list of the regions, each with its values from `whole`.
    pub fn into_list(self: Arc<Self>, whole: Layer) -> Value {
        List::computed(Regions { labelling: self, whole }).into()
    }
}

#[derive(Debug)]
struct Regions {
    labelling: Arc<Labelling>,
    whole: Layer,
}

impl Sequence for Regions {
    fn len(&self) -> u64 {
        self.labelling.regions() as u64
    }

    fn get(&self, index: u64) -> Value {
        self.whole.restricted_to(Places::Region(self.labelling.clone(), index as u32)).into()
    }

    fn get_into(&self, index: u64, item: &mut Value) {
        if let Value::Layer(layer) = item
            && let Some(Places::Region(labelling, region)) = layer.places_with_values_of(&self.whole)
            && Arc::ptr_eq(labelling, &self.labelling)
        {
            *region = index as u32;
        } else {
            *item = self.get(index);
        }
    }

    fn sizes(&self) -> Option<&[u32]> {
        Some(&self.labelling.sizes)
    }
}

/// Some regions of a labelling. Counting their cells and testing one need no list of them.
#[derive(Debug)]
pub(crate) struct RegionUnion {
    labelling: Arc<Labelling>,
    regions: Vec<u32>,
    cells: OnceLock<Vec<u32>>,
}

impl RegionUnion {
    /// The regions must differ.
    pub fn places(labelling: &Arc<Labelling>, regions: &[u32]) -> Places {
        match *regions {
            [region] => Places::Region(labelling.clone(), region),
            _ => Places::Regions(Arc::new(Self {
                labelling: labelling.clone(),
                regions: regions.to_vec(),
                cells: OnceLock::new(),
            })),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.regions.iter().map(|&region| self.labelling.size(region)).sum()
    }

    pub(super) fn contains(&self, cell: u32) -> bool {
        self.labelling.region_of(Cell(cell)).is_some_and(|region| self.regions.contains(&region))
    }

    pub(super) fn cells(&self) -> &[u32] {
        self.cells.get_or_init(|| {
            let mut cells: Vec<u32> = self.regions.iter().flat_map(|&it| self.labelling.cells(it)).copied().collect();
            cells.sort();
            cells
        })
    }
}
