//! Remembers which levels of a pack the player has won, from one `play` to the next.
//!
//! Each win is an empty file in the user's state folder, named by a hash of the rules and the level. So a win outlasts moving
//! the files or reordering the pack, and two games at once cannot spoil the record.

use std::hash::Hasher;
use std::path::PathBuf;

use crate::solve::Subject;
use crate::tools::paint::Level;

pub(super) struct Trophies {
    /// For each level: its file, unless the system has no such folder, and whether it has been won.
    levels: Vec<(Option<PathBuf>, bool)>,
}

impl Trophies {
    pub fn of(subject: Subject, levels: &[Level]) -> Self {
        let folder = dirs::state_dir().or_else(dirs::data_local_dir).map(|it| it.join("gridwright").join("won"));
        let mut of_rules = fnv::FnvHasher::default();
        subject
            .sources
            .puzzle
            .into_iter()
            .chain(subject.sources.flags)
            .for_each(|it| of_rules.write(it.text.as_bytes()));
        let of_level = |level: &Level| {
            let mut hash = fnv::FnvHasher::with_key(of_rules.finish());
            hash.write(subject.input.text[level.body.clone()].as_bytes());
            let file = folder.as_ref().map(|folder| folder.join(format!("{:016x}", hash.finish())));
            (file.clone(), file.is_some_and(|file| file.exists()))
        };
        Self { levels: levels.iter().map(of_level).collect() }
    }

    /// The numbers of the levels that have not been won, counted from 1.
    pub fn left(&self) -> impl Iterator<Item = i64> {
        (1..).zip(&self.levels).filter(|(_, (_, is_won))| !is_won).map(|(number, _)| number)
    }

    pub fn add(&mut self, number: i64) -> std::io::Result<()> {
        let Some((file, is_won @ false)) = self.levels.get_mut(number as usize - 1) else { return Ok(()) };
        *is_won = true;
        file.iter().try_for_each(|file| {
            file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(file, ""))
        })
    }
}
