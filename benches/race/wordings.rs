//! Other ways to word the founding problems.

/// The problem, a name, and some edits: each a text to find in the puzzle and its replacement.
type Wording = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const STOLEN: &str = "count(document & reachable from outside)";
const DOOR: &str = "door -> cost = 1, remove door";
const MERGED: &str = "max(largest with wall -= gap for gap in wall)";

pub const WORDINGS: &[Wording] = &[
    (
        "keys",
        "a guard, and keys that are picked up",
        &[
            ("door(k) -> require k in keys", "door(k) if k not in keys -> block"),
            ("keys += k", "keys = keys | {k}, remove key"),
        ],
    ),
    ("keys", "walls by their symbol", &[("wall    -> block", "step if symbol(next) == '*' -> block")]),
    (
        "keys",
        "a loop over the cells",
        &[(STOLEN, "count(c for c in cells if c in document and c in reachable from outside)")],
    ),
    (
        "jailbreak",
        "a route's cost",
        &[("shortest from each prisoner to outside", "(routes from each prisoner to outside).cost")],
    ),
    (
        "jailbreak",
        "until walkers <= outside",
        &[("to outside", "until walkers <= outside"), (DOOR, "door -> door -= next, cost += 1")],
    ),
    (
        "jailbreak",
        "a layer of open doors",
        &[(DOOR, "door if next not in open -> cost = 1, put open"), ("board outside", "board outside; let open = {}")],
    ),
    (
        "castle",
        "behind a let",
        &[(MERGED, "max(without(gap) for gap in wall)\nlet without(e) = largest with wall -= e")],
    ),
    (
        "castle",
        "over gaps and rooms",
        &[(MERGED, "max(count(room) for gap in wall for room in regions of floor with wall -= gap)")],
    ),
    (
        "castle",
        "over cells and sides",
        &[(MERGED, "max(largest with wall -= edge(c, d) for c in cells for d in orthogonal if c + d != none)")],
    ),
];
