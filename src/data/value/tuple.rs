//! The parts of a tuple or a record, in one allocation.

use triomphe::ThinArc;

use super::Value;

#[derive(Clone)]
pub(crate) struct Tuple(ThinArc<(), Value>);

impl Tuple {
    #[inline]
    pub fn new(parts: impl ExactSizeIterator<Item = Value>) -> Self {
        Self(ThinArc::from_header_and_iter((), parts))
    }
}

impl std::ops::Deref for Tuple {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0.slice
    }
}

impl std::fmt::Debug for Tuple {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self[..].fmt(formatter)
    }
}
