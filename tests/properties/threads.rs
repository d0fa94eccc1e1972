//! Several threads give the output, the warnings and the first error of one.

use super::informed::{room, with_a_body, with_boxes, with_loops};
use super::{compile, seeds, vary};
use crate::base::diagnostic::Source;
use crate::base::meter::Unwatched;
use crate::solve::{Engine, Options};

#[test]
fn threads_change_nothing_but_the_time() {
    const TEMPLATE: &str = "input { «cases { n: int in 0..35 }¦n: int» }
        let slow(k) = sum(i % 3 for i in 0..«10¦3000») + 100 / (k - «90¦900¦9000¦-1»)
        query «sum¦first¦max¦last¦count»(slow(k + n) for k in 1..«80¦200¦12000» if k > «0¦70») + 10 / (n - «33¦-1»)
        query [slow(k) + j for k in 0..n for j in 0..2]
        expect n < 30";
    let (mut failed, mut answered) = (0, 0);
    for mut rng in seeds(24) {
        let text = vary(&mut rng, TEMPLATE);
        let puzzle = compile(&if text.contains("3000") { text.replace("12000", "100") } else { text });
        let input = (0..12).map(|_| format!("{} ", rng.u32(..40))).collect::<String>() + &"x".repeat(rng.usize(..2));
        let [one, several] = [1, 4].map(|threads| {
            let options = Options { threads: Some(threads), ..Options::default() };
            let found =
                puzzle.collect(&puzzle.program, &Source::decode("input", input.clone().into()), options, &Unwatched);
            (
                found.output,
                Vec::from_iter(found.warnings.iter().map(ToString::to_string)),
                found.error.map(|it| it.to_string()),
            )
        });
        assert_eq!(one, several);
        *(if one.2.is_some() { &mut failed } else { &mut answered }) += 1;
    }
    assert!(failed > 3 && answered > 3, "{failed} failed and {answered} answered");
}

#[test]
fn one_search_has_the_same_route_on_any_number_of_threads() {
    let mut routes = 0;
    for mut rng in seeds(150) {
        let text = [with_boxes, with_loops, with_a_body][rng.usize(..3)](&mut rng);
        let text = text.replace("query shortest", "let best = routes") + "\nquery best.cost\nquery best.moves";
        let (puzzle, input) = (compile(&text), room(&mut rng));
        for engine in [Engine::Auto, Engine::General] {
            let [one, several] = [1, 3].map(|threads| {
                let options = Options { engine, threads: Some(threads), ..Options::default() };
                let found = puzzle.collect(
                    &puzzle.program,
                    &Source::decode("input", input.clone().into()),
                    options,
                    &Unwatched,
                );
                (found.output, found.error.map(|it| it.to_string()))
            });
            assert_eq!(one, several, "{text}\n{input}");
            routes += usize::from(one.0.lines().count() > 3);
        }
    }
    assert!(routes > 30, "{routes} routes");
}
