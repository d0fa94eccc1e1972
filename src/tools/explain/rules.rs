//! A rule set as it is after rewriting: every trigger a condition, and every helper written out.

use super::spelling::Speller;
use crate::compile::program::{Action, ActionKind, ExprKind, RuleSet, SlotId, SlotKind, Target, Walkers};
use crate::data::value::{CostUnit, Type, Value};

pub(super) fn title(rules: &RuleSet) -> String {
    let walkers = match rules.walkers {
        Walkers::None => "no walker",
        Walkers::One => "one walker",
        Walkers::Each => "several walkers",
    };
    format!("{}, for {walkers}", rules.title)
}

pub(super) fn body(speller: &Speller, rules: &RuleSet) -> String {
    let (speller, mut lines) = (speller.within(rules), Vec::new());
    if rules.unit == CostUnit::Signed {
        lines.push("allow negative cost".to_owned());
    }
    for (id, slot) in (0..).map(SlotId).zip(&rules.slots) {
        lines.push(match &slot.kind {
            _ if rules.clock == Some(id) => "time".to_owned(),
            SlotKind::Int(range) if range[0].kind == ExprKind::Const(Value::MinusNone) => {
                format!("var {} = {}", slot.name, speller.expr(&slot.initial))
            }
            SlotKind::Layer(_) => format!("layer {}", slot.name),
            SlotKind::Int(range) if !matches!(slot.written_ty, Type::Enum(_)) => {
                let [least, most, initial] = [&range[0], &range[1], &slot.initial].map(|it| speller.expr(it));
                format!("var {}: {least}..{most} = {initial}", slot.name)
            }
            _ => format!("var {} = {}", slot.name, speller.expr(&slot.initial)),
        });
    }
    for line in &rules.lines {
        let word = if line.goes_to_cells {
            "to "
        } else if line.moves_all {
            "all "
        } else {
            ""
        };
        let head =
            if line.is_opening { "at start".to_owned() } else { format!("move {word}{}", speller.expr(&line.targets)) };
        lines.push(if line.actions.is_empty() {
            head
        } else {
            format!("{head} -> {}", actions(&speller, rules, &line.actions))
        });
    }
    for rule in &rules.rules {
        let head = match rule.condition.kind {
            ExprKind::Const(Value::Bool(true)) => "step".to_owned(),
            _ => format!("{}if {}", if rule.is_for_every_step { "step " } else { "" }, speller.expr(&rule.condition)),
        };
        let names = rule
            .bindings
            .iter()
            .map(|(name, value)| format!(", with {} = {}", speller.local(*name), speller.expr(value)));
        lines.push(format!("{head}{} -> {}", names.collect::<String>(), actions(&speller, rules, &rule.actions)));
    }
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn actions(speller: &Speller, rules: &RuleSet, all: &[Action]) -> String {
    let spelled = |action: &Action| {
        Some(match &action.kind {
            ActionKind::Require(test) => match test.kind {
                ExprKind::Const(Value::Bool(holds)) => (!holds).then_some("block")?.to_owned(),
                _ => format!("require {}", speller.expr(test)),
            },
            ActionKind::Assign(target, update, value) => {
                let name = match target {
                    Target::Slot(slot) => &rules.slot(*slot).name,
                    Target::Step(name) => name.name(),
                };
                format!("{name} {} {}", update.sign(), speller.expr(value))
            }
            ActionKind::Put { slot, at, value } => {
                let value = value.as_ref().map_or(String::new(), |value| format!("({})", speller.expr(value)));
                format!("put {}{value} at {}", rules.slot(*slot).name, speller.expr(at))
            }
            ActionKind::Remove { slot, at } => format!("remove {} at {}", rules.slot(*slot).name, speller.expr(at)),
            ActionKind::Jump(cells) => format!("jump to {}", speller.expr(cells)),
            ActionKind::Halt => "halt".to_owned(),
            ActionKind::For(names, from, body) => format!(
                "for {} in {} {{ {} }}",
                speller.pattern(names),
                speller.expr(from),
                actions(speller, rules, body)
            ),
            ActionKind::While(test, body) => {
                format!("while {} {{ {} }}", speller.expr(test), actions(speller, rules, body))
            }
            ActionKind::Jobs(name, first, body) => format!(
                "for each job {}, from {} {{ {} }}",
                speller.pattern(name),
                speller.expr(first),
                actions(speller, rules, body)
            ),
            ActionKind::Schedule(job) => format!("schedule {}", speller.expr(job)),
            ActionKind::Slide => "slide".to_owned(),
            ActionKind::ArriveBefore(time) => format!("arrive before {}", speller.expr(time)),
            ActionKind::WaitUntil(time) => format!("wait until {}", speller.expr(time)),
            ActionKind::Choose(names, from) => format!("choose {} in {}", speller.pattern(names), speller.expr(from)),
            ActionKind::Let(names, value) => format!("let {} = {}", speller.pattern(names), speller.expr(value)),
            ActionKind::If(test, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|branch| actions(speller, rules, branch));
                let otherwise = if otherwise.is_empty() { otherwise } else { format!(" else {{ {otherwise} }}") };
                format!("if {} {{ {then} }}{otherwise}", speller.expr(test))
            }
        })
    };
    all.iter().filter_map(spelled).collect::<Vec<_>>().join(", ")
}
