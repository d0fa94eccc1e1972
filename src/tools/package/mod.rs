//! A contest problem in the problem package format: its tests, its validators, its settings and its statement.

mod choice;
mod layout;
mod metadata;
mod statement;
mod test_set;
mod validators;

pub(crate) use layout::{Content, Package, Version};
pub(crate) use metadata::Keys;
pub(crate) use statement::{Statement, WrittenStatement};
pub(crate) use test_set::{Group, Maker, PATIENCE, Test, TestSet};
