//! Pairs the inputs in a judge's data with their answers, by the names of the files.

mod name;

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};
use walkdir::WalkDir;

use super::files::{files_of, folder_of};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use name::{Name, Role};

pub(super) enum Case {
    Paired { input: PathBuf, answer: PathBuf },
    NoAnswer(PathBuf),
    NoInput(PathBuf),
}

/// The cases below a folder, or the one case of an input file.
pub(super) fn cases_in(path: &Path) -> Result<Vec<Case>> {
    if path.is_file() {
        let siblings = files_of(WalkDir::new(folder_of(path)).max_depth(1))?;
        let answer = paired(folder_of(path), siblings).into_iter().find_map(|case| match case {
            Case::Paired { input, answer } if input.file_name() == path.file_name() => Some(answer),
            _ => None,
        });
        let input = path.to_owned();
        return Ok(vec![answer.map_or(Case::NoAnswer(input.clone()), |answer| Case::Paired { input, answer })]);
    }
    let cases = paired(path, files_of(WalkDir::new(path).follow_links(true))?);
    if cases.is_empty() {
        let error = Diagnostic::new(Code::Usage, format!("there is no case in `{}`", path.display()));
        return Err(error.hint("a case is two files, such as `1.in` and `1.ans`").into());
    }
    Ok(cases)
}

fn paired(root: &Path, files: Vec<PathBuf>) -> Vec<Case> {
    let names: Vec<Name> = files.into_iter().filter_map(|path| Name::of(root, path)).collect();
    let with_role = |role: Role| names.iter().filter(move |name| name.role == role);
    let mut answers: HashMap<&str, Vec<&Name>> = HashMap::new();
    for answer in with_role(Role::Answer) {
        answer.keys.iter().for_each(|key| answers.entry(key).or_default().push(answer));
    }
    let answer_for = |input: &Name| {
        let candidates = input.keys.iter().find_map(|key| answers.get(key.as_str()))?;
        candidates.iter().copied().min_by_key(|answer| answer.distance_from(input))
    };

    // Beside `1.in`, a `1.txt` describes the case and is not one of its own.
    let marked: HashSet<&String> = with_role(Role::Input).map(|input| &input.keys[0]).collect();
    let unmarked = || with_role(Role::Unmarked).filter(|name| !name.keys.iter().any(|key| marked.contains(key)));
    // Beside `a1.txt` and `a1.ans`, an `a2.txt` is an input that lacks its answer.
    let patterns: HashSet<String> = unmarked().filter(|name| answer_for(name).is_some()).map(Name::pattern).collect();
    let inputs = with_role(Role::Input).chain(unmarked().filter(|it| it.is_case || patterns.contains(&it.pattern())));

    let (mut cases, mut answered) = (Vec::new(), HashSet::new());
    for input in inputs {
        answered.extend(&input.keys);
        cases.extend(match answer_for(input) {
            Some(answer) => Some(Case::Paired { input: input.path.clone(), answer: answer.path.clone() }),
            None => (input.is_case || input.role == Role::Unmarked).then(|| Case::NoAnswer(input.path.clone())),
        });
    }
    let is_left_over = |answer: &&Name| answer.is_case && !answer.keys.iter().any(|key| answered.contains(key));
    cases.extend(with_role(Role::Answer).filter(is_left_over).map(|answer| Case::NoInput(answer.path.clone())));
    cases
}
