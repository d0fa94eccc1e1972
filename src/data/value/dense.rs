//! The values of a layer as one array of ints, by place.

use std::sync::OnceLock;

/// A place that the layer does not have may hold any int.
#[derive(Clone, Debug, Default)]
pub(crate) struct DenseInts {
    values: Vec<i32>,
    /// No value is outside these. They are worked out when they are first wanted.
    bounds: OnceLock<(i32, i32)>,
}

impl DenseInts {
    pub fn new(values: Vec<i32>) -> Self {
        Self { values, bounds: OnceLock::new() }
    }

    #[inline(always)]
    pub fn values(&self) -> &[i32] {
        &self.values
    }

    pub fn bounds(&self) -> (i32, i32) {
        let widen = |(least, most): (i32, i32), &value: &i32| (least.min(value), most.max(value));
        *self.bounds.get_or_init(|| pulp::Arch::new().dispatch(|| self.values.iter().fold((0, 0), widen)))
    }

    #[inline]
    pub fn set(&mut self, place: u32, value: i32) {
        if place as usize >= self.values.len() {
            self.values.resize(place as usize + 1, 0);
        }
        self.values[place as usize] = value;
        if let Some((least, most)) = self.bounds.get_mut() {
            (*least, *most) = (value.min(*least), value.max(*most));
        }
    }
}
