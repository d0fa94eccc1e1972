//! Long loops of formulas, as code.

use super::code::{Boxed, Code, Operand, Reg};
use super::lower::{Entry, Lowerer};
use super::run::{Exit, Host, Storage};
use super::scalar::{Kind, encode};
use crate::base::stop::Result;
use crate::compile::program::{Clause, Comprehension, Expr, Pattern};
use crate::data::value::{Layer, PlaceKind, Type, Value};
use crate::runtime::eval::{Evaluator, Scope};

/// Where the code takes the loop's member from.
#[derive(Clone, Copy)]
enum Member {
    /// The first register.
    Scalar,
    /// The first registers, for a record of this many ints.
    Ints(u16),
    /// The first box.
    Boxed,
    /// Each argument of a function is in the register of its number if its bit is set here, and else in that box.
    Arguments(u32, u16),
}

pub(crate) struct CompiledBody<'p> {
    code: Code<'p>,
    storage: Storage,
    entry: Entry,
    member: Member,
}

impl<'p> CompiledBody<'p> {
    /// `clauses` are those after the `for`. `None` if the code would be too large, or of no use.
    pub fn new<'a: 'p>(
        evaluator: &mut Evaluator<'a>,
        scope: &Scope,
        (names, member_type): (&Pattern, &Type),
        clauses: &'p [Clause],
        item: &'p Expr,
    ) -> Result<Option<Self>> {
        const MAX_FIELDS: usize = 16;
        let (mut code, mut storage) = (Code::default(), Storage::new());
        storage.boxes.push(Value::None);
        let (member, operand) = match (member_type, Kind::of(member_type)) {
            (_, Some(kind)) if kind != Kind::Text => (Member::Scalar, Operand::Scalar(Reg(0), kind)),
            (Type::Record(fields), _) if fields.len() <= MAX_FIELDS && fields.iter().all(|it| it.1 == Type::Int) => {
                let parts = (0..fields.len() as u16).map(|index| Operand::Scalar(Reg(index), Kind::Int));
                (Member::Ints(fields.len() as u16), Operand::Tuple(parts.collect()))
            }
            _ => (Member::Boxed, Operand::Boxed(Boxed(0))),
        };
        let inputs = if let Member::Ints(count) = member { count } else { 1 };
        let mut lowerer = Lowerer::new(evaluator, *scope, &mut code, &mut storage, inputs);
        lowerer.bind(names, operand, member_type);
        lowerer.yield_items(clauses, item);
        // Code that only calls the evaluator back would slow the loop down.
        let entry = lowerer.finish()?;
        let least = evaluator.program.tuning.ops_around_callouts;
        let entry = entry.filter(|entry| code.callouts.is_empty() || entry.length > least);
        Ok(entry.map(|entry| Self { code, storage, entry, member }))
    }

    /// The code of an expression, for [`Self::value`].
    pub fn of_function<'a: 'p>(
        evaluator: &mut Evaluator<'a>,
        scope: &Scope,
        params: &[(Pattern, Type)],
        body: &'p Expr,
    ) -> Result<Option<Self>> {
        if params.len() > u32::BITS as usize {
            return Ok(None);
        }
        let (mut code, mut storage, mut scalars) = (Code::default(), Storage::new(), 0);
        storage.boxes.resize(params.len(), Value::None);
        let mut lowerer = Lowerer::new(evaluator, *scope, &mut code, &mut storage, params.len() as u16);
        for (index, (names, ty)) in (0..).zip(params) {
            let kind = Kind::of(ty).filter(|&kind| kind != Kind::Text);
            scalars |= u32::from(kind.is_some()) << index;
            lowerer.bind(
                names,
                kind.map_or(Operand::Boxed(Boxed(index)), |kind| Operand::Scalar(Reg(index), kind)),
                ty,
            );
        }
        lowerer.yield_items(&[], body);
        Ok(lowerer.finish()?.map(|entry| Self {
            code,
            storage,
            entry,
            member: Member::Arguments(scalars, params.len() as u16),
        }))
    }

    /// Arguments past the parameters are ignored. `None` if the code bailed out.
    #[inline]
    pub fn value(&mut self, evaluator: &mut Evaluator, scope: &Scope, arguments: &[Value]) -> Result<Option<Value>> {
        let Member::Arguments(scalars, count) = self.member else { return Ok(None) };
        for (index, argument) in (0..count).zip(arguments) {
            match (scalars >> index & 1 == 1).then(|| encode(argument)) {
                Some(Some(scalar)) => self.storage.registers[Reg(index)] = scalar,
                Some(None) => return Ok(None),
                None => self.storage.boxes[usize::from(index)] = argument.clone(),
            }
        }
        let mut result = None;
        let take = &mut |value: Value| Ok(result.replace(value).is_none());
        Ok(self.run_on(evaluator, scope, std::iter::empty(), take)?.and(result))
    }

    /// Whether it takes records of ints, and leaves nothing to the evaluator.
    pub fn is_light_on_records(&self) -> bool {
        matches!(self.member, Member::Ints(_)) && self.code.callouts.is_empty()
    }

    /// Gives the items of one member to `take`, and returns whether no more are wanted. `None` if the code bailed out,
    /// perhaps after some items.
    #[inline]
    pub fn run(
        &mut self,
        evaluator: &mut Evaluator,
        scope: &Scope,
        member: &Value,
        take: &mut dyn FnMut(Value) -> Result<bool>,
    ) -> Result<Option<bool>> {
        let scalars = match (self.member, member) {
            (Member::Scalar, _) => std::slice::from_ref(member),
            (Member::Ints(_), Value::Tuple(fields)) => fields,
            (Member::Ints(_) | Member::Arguments(..), _) => return Ok(None),
            (Member::Boxed, _) => {
                self.storage.boxes[0] = member.clone();
                &[]
            }
        };
        self.run_on(evaluator, scope, scalars.iter().map(encode), take)
    }

    /// [`Self::run`] for a record that is given as its ints.
    #[inline]
    pub fn run_on_ints(
        &mut self,
        evaluator: &mut Evaluator,
        scope: &Scope,
        ints: &[i64],
        take: &mut dyn FnMut(Value) -> Result<bool>,
    ) -> Result<Option<bool>> {
        self.run_on(evaluator, scope, ints.iter().map(|&int| (int != i64::MAX).then_some(int)), take)
    }

    #[inline]
    fn run_on(
        &mut self,
        evaluator: &mut Evaluator,
        scope: &Scope,
        scalars: impl Iterator<Item = Option<i64>>,
        take: &mut dyn FnMut(Value) -> Result<bool>,
    ) -> Result<Option<bool>> {
        for (index, scalar) in (0..).zip(scalars) {
            let Some(scalar) = scalar else { return Ok(None) };
            self.storage.registers[Reg(index)] = scalar;
        }
        match self.storage.run(&self.code, self.entry.start, &mut Host { evaluator, scope, take }) {
            Ok(()) => Ok(Some(false)),
            Err(Exit::Enough) => Ok(Some(true)),
            Err(Exit::Bail) => Ok(None),
            Err(Exit::Failed(error)) => Err(error),
        }
    }
}

/// Works out `{place: value for …}` without making a pair. `None` if that must be left to the evaluator.
pub(crate) fn valued_layer(
    evaluator: &mut Evaluator,
    scope: &Scope,
    layer: &Expr,
    each: &Comprehension,
) -> Result<Option<Value>> {
    let (mut code, mut storage) = (Code::default(), Storage::new());
    let mut lowerer = Lowerer::new(evaluator, *scope, &mut code, &mut storage, 0);
    let pairs = lowerer.layer_of_pairs(layer, each);
    let (Some(entry), Some(Operand::Rows(buffer, kinds, _))) = (lowerer.finish()?, pairs) else { return Ok(None) };
    match storage.run(&code, entry.start, &mut Host { evaluator, scope, take: &mut |_| Ok(true) }) {
        Ok(()) => {}
        Err(Exit::Failed(error)) => return Err(error),
        Err(Exit::Bail | Exit::Enough) => return Ok(None),
    }
    let rows = storage.buffers[usize::from(buffer.0)].as_chunks::<2>().0;
    let kind = layer.ty.place_kind().unwrap_or(PlaceKind::Cell);
    if let Some(layer) = (kinds[1] == Kind::Int).then(|| Layer::of_small_ints(kind, rows)).flatten() {
        return Ok(Some(layer.into()));
    }
    let entries = rows.iter().map(|&[place, value]| (place as u32, kinds[1].decode(value))).collect();
    Ok(Some(if rows.is_empty() { Value::set(Vec::new()) } else { Layer::valued(kind, entries).into() }))
}
