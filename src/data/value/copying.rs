//! Copies and overwrites values in inner loops, where the calls that `clone` and `drop` make would take most of the time.

use super::Value;

/// Overwrites a value. Most hold no memory, and testing for that here saves a call.
#[inline(always)]
pub fn set(place: &mut Value, value: Value) {
    if !place.is_inline() {
        release(place);
    }
    std::mem::forget(std::mem::replace(place, value));
}

#[inline(never)]
fn release(place: &mut Value) {
    *place = Value::None;
}

/// `clone`, with the commonest values copied by their parts. Copying one whole would wait for the stores of its parts.
#[inline(always)]
pub fn copy_of(value: &Value) -> Value {
    match *value {
        Value::Int(int) => Value::Int(int),
        Value::Cell(cell) => Value::Cell(cell),
        Value::Direction(direction) => Value::Direction(direction),
        Value::None => Value::None,
        Value::Layer(ref layer) => Value::Layer(layer.clone()),
        _ => value.clone(),
    }
}

/// [`set`] for a value that a call has just made. It is stored by its parts, for the same reason as in [`copy_of`].
#[inline(always)]
pub fn set_to_result(place: &mut Value, value: Value) {
    match value {
        Value::Int(int) => set(place, Value::Int(int)),
        Value::Cell(cell) => set(place, Value::Cell(cell)),
        Value::Layer(layer) => set(place, Value::Layer(layer)),
        Value::List(list) => set(place, Value::List(list)),
        other => set(place, other),
    }
}
