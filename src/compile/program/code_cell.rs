//! A place in the program for the code that the runtime compiles from it.

use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

use crate::base::stop::{Result, internal_error};

/// The code is of a type that only the runtime knows. A copy is empty, since whoever copies an expression may change it.
#[derive(Default)]
pub(crate) struct CodeCell(OnceLock<Box<dyn Any + Send + Sync>>);

impl CodeCell {
    #[inline]
    pub fn get_or_init<T: Any + Send + Sync>(&self, compile: impl FnOnce() -> T) -> Result<&T> {
        let code = self.0.get_or_init(|| Box::new(compile()));
        code.downcast_ref().ok_or_else(|| internal_error("an expression is compiled in two ways").into())
    }
}

impl Clone for CodeCell {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for CodeCell {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for CodeCell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("..")
    }
}
