//! Takes the steps of a growing set from its new members. `rewrite/repeats/new_members.rs` has the argument.

use crate::base::stop::Result;
use crate::compile::program::Repeat;
use crate::data::builtin::{Operator, SetOperation};
use crate::data::value::Value;
use crate::runtime::eval::{Evaluator, Scope};

/// The members that the last step has added, if it has kept all the others.
#[derive(Default)]
pub(super) struct NewMembers(Option<Value>);

impl NewMembers {
    /// Takes note of a step from the whole set.
    pub fn follow(&mut self, before: &Value, after: &Value) {
        let has_grown = are_alike(before, after) && SetOperation::Difference.apply(before, after).len() == 0;
        self.0 = has_grown.then(|| SetOperation::Difference.apply(after, before));
    }

    /// Adds to the set, and says whether there was anything to add. `None` if the step must be taken from the whole set.
    pub fn advance(
        &mut self,
        evaluator: &mut Evaluator,
        repeat: &Repeat,
        set: &mut Value,
        scope: &Scope,
    ) -> Result<Option<bool>> {
        let Some(latest) = self.0.take() else { return Ok(None) };
        evaluator.bind(&repeat.names, latest);
        let found = evaluator.eval(&repeat.next, scope)?;
        evaluator.bind(&repeat.names, Value::None);
        if !are_alike(&found, set) {
            return Ok(None);
        }
        let (new, union) = (SetOperation::Difference.apply(&found, set), Operator::Sets(SetOperation::Union));
        let has_grown = new.len() > 0;
        if has_grown && !union.apply_in_place(&mut evaluator.context, set, &new)? {
            *set = union.binary(&mut evaluator.context, set, &new)?;
        }
        self.0 = Some(new);
        Ok(Some(has_grown))
    }
}

/// Whether two sets have nothing to them but their members, and the members that both have cannot be told apart. Two
/// tuples with different forms of `none` can, and then it would matter which came first.
fn are_alike(a: &Value, b: &Value) -> bool {
    let is_plain = |set: &Value| match set {
        Value::Layer(layer) => layer.values().is_none() && !layer.overhangs() && !layer.places().is_traced(),
        other => !other.is_none(),
    };
    let common = |a, b| SetOperation::Intersection.apply(a, b);
    is_plain(a) && is_plain(b) && (!matches!(a, Value::Set(_)) || common(a, b) == common(b, a))
}
