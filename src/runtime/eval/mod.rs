//! Works out expressions. How a search is done is left to a [`Searcher`].
//!
//! Formulas and steps run as compiled code, from `compiled/`. The tree walker in this file defines what formulas mean. It runs them for
//! the reference engine, and for the probes with which the planner asks what a rule reads.

mod bisection;
mod compiled;
mod comprehension;
mod env;
mod other_board;
mod recursion;
mod search;
mod sequence;
mod threads;
mod threshold;
mod what_if;

use smallvec::SmallVec;

pub(crate) use bisection::{Monotone, WatchedBound};
pub(crate) use compiled::{CompiledRules, MoveCode, may_run_as_columns};
pub(crate) use env::Env;
pub(crate) use search::{Request, Searched, Searcher};
pub(crate) use sequence::RUN;
pub(crate) use threshold::Levels;
pub(crate) use what_if::{FirstRun, Known, Shortcut, updated};

use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::pool::Pool;
use crate::base::stop::{Result, Stop, internal_error};
use crate::compile::program::{
    Definition, Expr, ExprKind, FunctionId, GlobalId, LocalId, Logic, Pattern, Program, SearchKind, SlotId, StepName,
};
use crate::data::builtin::{Builtin, Context, Operator};
use crate::data::value::{PlaceKind, Type, Value, set};

pub(crate) struct Evaluator<'a> {
    pub program: &'a Program,
    pub context: Context<'a>,
    searcher: &'a dyn Searcher,
    /// Who may help with long comprehensions.
    pub pool: Option<&'a Pool>,
    /// During a bisection: the bounds that its searches must be seen not to reach. `None` once one of them may have.
    pub watched_bounds: Option<Vec<WatchedBound>>,
    /// The value of its threshold at which the latest search gets its route, if that is known. A bisection tries it next.
    likely_switch: Option<i64>,
    /// The latest proof for a bisection, which an inner loop would otherwise make again in each round of the outer one.
    last_proof: Option<bisection::KeptProof>,
    /// See [`Searcher::is_literal`].
    is_literal: bool,
    compiled: compiled::Resources,
    /// By the number that rewriting has given each `repeat` for them.
    orbits: Vec<Option<Box<sequence::Orbits>>>,
    locals: Vec<Value>,
    recursion: recursion::Recursion,
}

/// Where an expression is worked out.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'s> {
    pub env: &'s Env<'s>,
    /// Layers as they are in the middle of an outer search. Unlike `with`, these do not reach into formulas.
    pub overlay: &'s [(GlobalId, Value)],
    pub situation: Option<&'s dyn Situation>,
}

/// The state and the step, as rules and `until` see them.
pub(crate) trait Situation {
    fn slot(&self, slot: SlotId) -> Result<Value>;

    fn step(&self, name: StepName) -> Result<Value>;

    /// False for a probe, which takes note of all that is asked of it and so must not be asked more than need be.
    fn is_concrete(&self) -> bool {
        true
    }

    /// A chance to answer a whole `x in s` or `layer[x]`, without working out its operands.
    fn look(&self, _evaluator: &mut Evaluator, _expr: &Expr, _scope: &Scope) -> Result<Option<Value>> {
        Ok(None)
    }
}

impl<'s> Scope<'s> {
    pub fn of(env: &'s Env<'s>) -> Self {
        Self { env, overlay: &[], situation: None }
    }

    fn is_concrete(&self) -> bool {
        self.situation.is_none_or(Situation::is_concrete)
    }

    /// Gives an error the place of the expression that it comes from. A limit that is reached inside rules is the search's
    /// doing, so the search names the place of that.
    fn place_error(&self, error: Stop, span: Span) -> Stop {
        if (error.is_limit() || error.is_fatal()) && self.situation.is_some() { error } else { error.at(span) }
    }

    /// Whether this is inside a rule or an `until`, at any depth of search.
    #[inline]
    fn is_in_rules(&self) -> bool {
        self.situation.is_some() || !self.overlay.is_empty()
    }

    #[inline]
    fn overlaid(&self, id: GlobalId) -> Option<&'s Value> {
        self.overlay.iter().rev().find(|(global, _)| *global == id).map(|(_, value)| value)
    }
}

/// A value that has not been copied, since copying a layer or a list costs two atomic operations.
enum Operand<'v> {
    Kept(&'v Value),
    Local(LocalId),
    Fresh(Value),
}

impl Operand<'_> {
    #[inline]
    fn get<'r>(&'r self, locals: &'r [Value]) -> &'r Value {
        match self {
            Self::Kept(value) => value,
            Self::Local(local) => &locals[local.index()],
            Self::Fresh(value) => value,
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, context: Context<'a>, searcher: &'a dyn Searcher) -> Self {
        let locals = vec![Value::None; program.locals as usize];
        Self {
            program,
            context,
            searcher,
            pool: None,
            watched_bounds: Some(Vec::new()),
            likely_switch: None,
            last_proof: None,
            is_literal: searcher.is_literal(),
            compiled: Default::default(),
            orbits: Vec::new(),
            locals,
            recursion: Default::default(),
        }
    }

    #[inline]
    pub fn eval(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        match &expr.kind {
            ExprKind::Local(local) => Ok(self.locals[local.index()].clone()),
            ExprKind::Const(value) => Ok(value.clone()),
            _ => match expr.memo {
                Some(memo) => self.memo(memo, expr, scope).map(|value| value.get(&self.locals).clone()),
                None => self.compute(expr, scope),
            },
        }
    }

    #[inline]
    pub fn condition(&mut self, expr: &Expr, scope: &Scope) -> Result<bool> {
        match self.eval(expr, scope)? {
            Value::Bool(truth) => Ok(truth),
            _ => Err(none_as_condition(expr.span).into()),
        }
    }

    /// Does some work, or gives it up after about this many units.
    pub fn within_budget<T>(&mut self, units: u64, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let outer = self.context.meter.begin_budget(units);
        let result = work(self);
        self.context.meter.end_budget(outer, result)
    }

    /// The budget for work that the answer may not need: some hundred passes over the board.
    pub fn speculation_budget(&self) -> u64 {
        self.program.tuning.speculation_work + 512 * self.context.grid.board.frame() as u64
    }

    /// Does work that the answer may not need, and that may therefore have no end. Gives `None` if it takes too long.
    pub fn speculate<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.speculate_within(self.speculation_budget(), work)
    }

    pub fn speculate_within<T>(&mut self, units: u64, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let outer = std::mem::replace(&mut self.recursion.is_speculating, true);
        let result = self.within_budget(units, work);
        self.recursion.is_speculating = outer;
        result
    }

    pub fn local(&self, local: LocalId) -> &Value {
        &self.locals[local.index()]
    }

    #[inline]
    pub fn set_local(&mut self, local: LocalId, value: Value) {
        set(&mut self.locals[local.index()], value);
    }

    #[inline]
    pub fn bind(&mut self, pattern: &Pattern, value: Value) {
        match pattern {
            Pattern::Name(local) => self.set_local(*local, value),
            Pattern::Tuple(parts) => self.bind_parts(parts, &value),
        }
    }

    fn bind_parts(&mut self, parts: &[Pattern], tuple: &Value) {
        parts.iter().enumerate().for_each(|(index, part)| self.bind(part, tuple.part(index).clone()));
    }

    #[inline]
    fn operand<'v>(&mut self, expr: &'v Expr, scope: &Scope<'v>) -> Result<Operand<'v>> {
        match (&expr.kind, expr.memo) {
            (ExprKind::Const(value), _) => Ok(Operand::Kept(value)),
            (ExprKind::Local(local), _) => Ok(Operand::Local(*local)),
            (_, Some(memo)) => self.memo(memo, expr, scope),
            (ExprKind::Global(id), _) => self.global(*id, scope),
            _ => self.compute(expr, scope).map(Operand::Fresh),
        }
    }

    fn global<'v>(&mut self, id: GlobalId, scope: &Scope<'v>) -> Result<Operand<'v>> {
        if let Some(value) = scope.overlaid(id) {
            return Ok(Operand::Kept(value));
        }
        let keeper = scope.env.keeper(self.program, id, !self.is_literal);
        match (keeper.known(id), &self.program[id].definition) {
            (_, Definition::RuleFormula(formula)) => {
                self.context.meter.spend(1)?;
                self.eval(formula, scope).map(Operand::Fresh)
            }
            (Some(value), _) => Ok(Operand::Kept(value)),
            (None, Definition::Formula(formula)) => {
                let value = self.eval(formula, &Scope::of(keeper))?;
                Ok(Operand::Kept(keeper.value(id).get_or_init(|| value)))
            }
            (None, _) => Ok(Operand::Fresh(Value::None)),
        }
    }

    fn memo<'v>(&mut self, memo: GlobalId, expr: &Expr, scope: &Scope<'v>) -> Result<Operand<'v>> {
        if scope.overlay.iter().any(|(global, _)| self.program[memo].reads.global(*global)) {
            return self.compute(expr, scope).map(Operand::Fresh);
        }
        let keeper = scope.env.keeper(self.program, memo, true);
        if let Some(value) = keeper.value(memo).get() {
            return Ok(Operand::Kept(value));
        }
        let value = self.compute(expr, &Scope::of(keeper))?;
        Ok(Operand::Kept(keeper.value(memo).get_or_init(|| value)))
    }

    /// False only for a global or a memo that has not been worked out so far.
    pub fn may_have_needed(&self, expr: &Expr, scope: &Scope) -> bool {
        let id = if let ExprKind::Global(id) = expr.kind { expr.memo.or(Some(id)) } else { expr.memo };
        id.filter(|_| scope.overlay.is_empty())
            .is_none_or(|id| scope.env.keeper(self.program, id, true).known(id).is_some())
    }

    /// Whether formulas in this scope run as compiled code.
    #[inline]
    fn compiles(&self, scope: &Scope) -> bool {
        !self.is_literal && scope.is_concrete()
    }

    /// Works out the expression itself, even if it is a memo.
    #[inline]
    fn compute(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        if compiled::has_code(expr) && self.compiles(scope) {
            self.run_formula(expr, scope)
        } else {
            self.walk(expr, scope)
        }
    }

    /// Does the outermost operation of an expression, as the language defines it.
    fn walk(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        let outer_place = self.context.meter.place.replace(expr.span);
        let result = match &expr.kind {
            ExprKind::Const(_) | ExprKind::Local(_) => self.eval(expr, scope),
            ExprKind::Global(id) => self.global(*id, scope).map(|value| value.get(&self.locals).clone()),
            ExprKind::State(slot, global) => match (global.and_then(|id| scope.overlaid(id)), scope.situation) {
                (Some(value), _) => Ok(value.clone()),
                (None, situation) => situation.ok_or_else(without_state)?.slot(*slot),
            },
            ExprKind::Step(name) => scope.situation.ok_or_else(without_state)?.step(*name),
            ExprKind::Operator(operator, operands) => self.operator(*operator, operands, expr, scope),
            ExprKind::Logic(logic, operands) => self.logic(*logic, operands, scope),
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin, arguments, scope),
            ExprKind::Call(function, arguments) => self.call(*function, arguments, scope),
            ExprKind::Comprehension(comprehension) => self.collect(comprehension, scope),
            ExprKind::Recur(function, arguments) => {
                self.all(arguments, scope).and_then(|it| self.recall(*function, &it, scope))
            }
            ExprKind::Repeat(_) => self.whole_sequence(expr, scope),
            ExprKind::Demand(demand) => self.demand(demand, scope),
            ExprKind::OnBoard(parts) => self.on_other_board(parts, scope, &mut |it, scope| it.eval(&parts[1], scope)),
            ExprKind::With(with) => self.what_if(with, scope),
            ExprKind::Search(search) if search.kind == SearchKind::Run => self.whole_sequence(expr, scope),
            ExprKind::Search(search) => self.search(search, expr.span, scope),
        };
        self.context.meter.place = outer_place;
        result.map_err(|error| scope.place_error(error, expr.span))
    }

    #[inline(never)]
    fn operator(&mut self, operator: Operator, operands: &[Expr], expr: &Expr, scope: &Scope) -> Result<Value> {
        if let (Operator::In | Operator::ValueAt, Some(situation)) = (operator, scope.situation)
            && let Some(answer) = situation.look(self, expr, scope)?
        {
            return Ok(answer);
        }
        match operands {
            [list] if let (Operator::ToSet, Type::List(_), &Type::Layer(kind, _)) = (operator, &list.ty, &expr.ty) => {
                let list = self.eval(list, scope)?;
                let set = operator.unary(&mut self.context, &list)?;
                Ok(marked(set, kind, !list.is_none() && list.items().any(|item| item.is_none())))
            }
            _ if let (Operator::MakeSet, &Type::Layer(kind, _)) = (operator, &expr.ty) => {
                let members = self.all(operands, scope)?;
                let has_none = members.iter().any(Value::is_none);
                Ok(marked(Value::set(members.into_vec()), kind, has_none))
            }
            [a] if !operator.is_maker() => {
                let a = self.operand(a, scope)?;
                operator.unary(&mut self.context, a.get(&self.locals))
            }
            [a, b] if !operator.is_maker() => {
                let (a, b) = (self.operand(a, scope)?, self.operand(b, scope)?);
                operator.binary(&mut self.context, a.get(&self.locals), b.get(&self.locals))
            }
            _ => {
                let values = operands.iter().map(|operand| self.eval(operand, scope)).collect::<Result<_>>()?;
                operator.make(&mut self.context, values)
            }
        }
    }

    fn logic(&mut self, logic: Logic, operands: &[Expr], scope: &Scope) -> Result<Value> {
        Ok(match logic {
            Logic::Not => Value::Bool(!self.condition(&operands[0], scope)?),
            Logic::And => Value::Bool(self.condition(&operands[0], scope)? && self.condition(&operands[1], scope)?),
            Logic::Or => Value::Bool(self.condition(&operands[0], scope)? || self.condition(&operands[1], scope)?),
            Logic::If => {
                let branch = if self.condition(&operands[0], scope)? { 1 } else { 2 };
                self.eval(&operands[branch], scope)?
            }
            Logic::Otherwise | Logic::Tabulated(_) => match self.eval(&operands[0], scope)? {
                value if value.is_none() => self.eval(&operands[1], scope)?,
                value => value,
            },
            Logic::Replaced(_) => self.eval(&operands[0], scope)?,
            Logic::UnlessOverflow => match self.eval(&operands[0], scope) {
                Err(error) if error.has_code(Code::Overflow) => Value::None,
                result => result?,
            },
        })
    }

    #[inline(never)]
    fn builtin(&mut self, builtin: &Builtin, arguments: &[Expr], scope: &Scope) -> Result<Value> {
        let [argument] = arguments else {
            let values = self.all(arguments, scope)?;
            return builtin.call(&mut self.context, &values);
        };
        if let (Some(fold), ExprKind::Comprehension(comprehension)) = (builtin.fold(), &argument.kind) {
            return self.fold(fold, comprehension, scope);
        }
        let value = self.operand(argument, scope)?;
        builtin.call(&mut self.context, std::slice::from_ref(value.get(&self.locals)))
    }

    #[inline(never)]
    fn call(&mut self, function: FunctionId, arguments: &[Expr], scope: &Scope) -> Result<Value> {
        let (body, scope) = self.enter(function, arguments, scope)?;
        self.eval(body, &scope)
    }

    /// Binds a function's parameters, and gives its body with the scope for that.
    #[inline]
    fn enter<'s>(
        &mut self,
        function: FunctionId,
        arguments: &[Expr],
        scope: &Scope<'s>,
    ) -> Result<(&'a Expr, Scope<'s>)> {
        let function = &self.program[function];
        self.context.meter.spend(1)?;
        for (param, value) in function.params.iter().zip(self.all(arguments, scope)?) {
            self.set_local(*param, value);
        }
        Ok((&function.body, if function.sees_state { *scope } else { Scope::of(scope.env) }))
    }

    fn all(&mut self, exprs: &[Expr], scope: &Scope) -> Result<SmallVec<[Value; 3]>> {
        let mut values = SmallVec::new();
        for expr in exprs {
            values.push(self.eval(expr, scope)?);
        }
        Ok(values)
    }
}

/// The set of some cells or edges, which remembers whether one of them was off the board.
fn marked(set: Value, kind: PlaceKind, overhangs: bool) -> Value {
    if overhangs { set.to_layer(kind).overhanging(true).into() } else { set }
}

#[cold]
fn without_state() -> Diagnostic {
    internal_error("an expression that reads the state is worked out without one")
}

#[cold]
fn none_as_condition(span: Span) -> Diagnostic {
    Diagnostic::new(Code::NoneAsCondition, "this condition is `none`, neither true nor false")
        .at(span)
        .hint("say what `none` should count as, with `otherwise false`")
}
