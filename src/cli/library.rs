//! The files of `puzzles/`, built into the binary.

macro_rules! library {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../puzzles/", $path, ".puzzle"))),)*] };
}

/// Each one's path and text. A test keeps this complete.
const LIBRARY: &[(&str, &str)] = library![
    "castle",
    "jailbreak",
    "keys",
    "keys-and-state/blackbeard",
    "keys-and-state/crucible",
    "keys-and-state/key-task",
    "keys-and-state/knights-of-ni",
    "keys-and-state/lights-on",
    "keys-and-state/many-worlds",
    "keys-and-state/moonlight",
    "keys-and-state/wall-breaker",
    "keys-and-state/zelda",
    "regions/amoebas",
    "regions/ceres-search",
    "regions/coast-length",
    "regions/counting-rooms",
    "regions/garden-plots",
    "sliding-and-pushing/corn-maze",
    "sliding-and-pushing/dream",
    "sliding-and-pushing/eight-puzzle",
    "sliding-and-pushing/marble-escape",
    "sliding-and-pushing/ricochet-robots",
    "sliding-and-pushing/sokoban",
    "sliding-and-pushing/warehouse-woes",
    "time/blizzard-basin",
    "time/fire",
    "time/laser-maze",
    "time/last-room",
    "time/restroom-redoubt",
    "time/tomatoes",
    "walking/grasshopper",
    "walking/grid-jumps",
    "walking/hill-climbing",
    "walking/lilypads",
    "walking/maze",
    "walking/multistory",
    "walking/obstacle-course",
    "walking/ocean-currents",
    "walking/overfencing",
    "walking/race-condition",
    "walking/reindeer-maze",
    "walking/teleports",
    "what-if/castle-which-wall",
    "what-if/guard-gallivant",
    "what-if/laboratory",
    "what-if/large-island",
    "what-if/one-wall",
    "what-if/ram-run",
];

/// Each one's name and text.
pub(super) fn puzzles() -> impl Iterator<Item = (&'static str, &'static str)> {
    LIBRARY.iter().map(|&(path, text)| (path.rsplit('/').next().unwrap_or(path), text))
}

/// A folder and `.puzzle` may stand around the name.
pub(super) fn named(name: &str) -> Option<(&'static str, &'static str)> {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name).trim_end_matches(".puzzle");
    puzzles().find(|(known, _)| *known == name)
}
