//! The forms of expressions.

use super::form::{LinearForm, Slope};
use super::{MAX_VISITS, TrendAnalysis};
use crate::compile::program::{
    Clause, Comprehension, Definition, Expr, ExprKind, Logic, Pattern, SlotId, StepName, Update, With,
};
use crate::data::builtin::{Arithmetic, Comparison, Id, Operator, SetOperation};
use crate::data::value::{RouteField, Type, Value};

impl<'a> TrendAnalysis<'a> {
    pub(super) fn form(&mut self, expr: &'a Expr) -> LinearForm {
        self.visits += 1;
        if self.visits > MAX_VISITS {
            return self.terms.opaque(Slope::ANY);
        }
        if let Some(form) = self.exact_form(expr) {
            return form;
        }
        if !self.may_vary(expr) {
            return self.flat_term(expr);
        }
        match &expr.kind {
            ExprKind::Global(id) if let Some(formula) = self.env.formula(self.program, *id) => self.form(formula),
            ExprKind::Call(function, arguments) => {
                let arguments: Vec<LinearForm> = arguments.iter().map(|argument| self.form(argument)).collect();
                self.locals.extend(self.program[*function].params.iter().copied().zip(arguments));
                self.deeper(|this| this.form(&this.program[*function].body))
            }
            _ if let Some((names, value, body)) = expr.as_let() => match self.bind(names, value) {
                Some(()) => self.deeper(|this| this.form(body)),
                None => self.terms.opaque(Slope::ANY),
            },
            ExprKind::With(with) => self.what_if(with),
            ExprKind::Search(search) => self.search(search),
            ExprKind::Operator(Operator::Route(RouteField::Cost), routes) => self.form(&routes[0]),
            ExprKind::Operator(Operator::ValueAt, sides) => {
                let (place, layer) = (self.slope(&sides[0]), self.form(&sides[1]));
                // The more cells `distances` has, the nearer they are.
                let is_distance = place == Slope::FLAT && self.terms.is_cost(&layer);
                self.terms.cost(if is_distance { self.terms.slope(&layer).negated() } else { Slope::ANY })
            }
            _ => {
                let slope = self.slope_of_operation(expr).unwrap_or(Slope::ANY);
                self.terms.opaque(slope)
            }
        }
    }

    /// The form of a name, or of arithmetic that is linear, or made of linear pieces.
    fn exact_form(&mut self, expr: &'a Expr) -> Option<LinearForm> {
        Some(match &expr.kind {
            ExprKind::Const(Value::Int(int)) => LinearForm::constant(*int),
            ExprKind::Local(local) => self.locals.get(local)?.clone(),
            ExprKind::State(slot, _) => self.path.as_ref()?.slots.get(slot.index())?.clone(),
            ExprKind::Step(StepName::Cost) => self.path.as_ref()?.cost.clone(),
            ExprKind::Global(id) if let Some((_, form)) = self.globals.iter().rfind(|it| it.0 == *id) => form.clone(),
            ExprKind::Global(id) if let Definition::RuleFormula(formula) = &self.program[*id].definition => {
                if self.env.replaces(*id) { self.flat_term(expr) } else { self.form(formula) }
            }
            ExprKind::Operator(Operator::Negate, operand) => {
                let operand = self.form(&operand[0]);
                self.terms.sum(&LinearForm::default(), -1, &operand)
            }
            ExprKind::Operator(Operator::Arithmetic(operation), sides) => {
                let (a, b) = (self.form(&sides[0]), self.form(&sides[1]));
                match (operation, a.as_constant(), b.as_constant()) {
                    (Arithmetic::Add, ..) => self.terms.sum(&a, 1, &b),
                    (Arithmetic::Subtract, ..) => self.terms.sum(&a, -1, &b),
                    (Arithmetic::Multiply, Some(factor @ (..=-1 | 1..)), _) => {
                        self.terms.sum(&LinearForm::default(), factor, &b)
                    }
                    (Arithmetic::Multiply, _, Some(factor @ (..=-1 | 1..))) => {
                        self.terms.sum(&LinearForm::default(), factor, &a)
                    }
                    _ if !self.may_vary(expr) => self.flat_term(expr),
                    (Arithmetic::Divide, _, Some(1..)) => self.terms.opaque(self.terms.slope(&a).hull(Slope::FLAT)),
                    _ => self.terms.opaque(Slope::ANY),
                }
            }
            ExprKind::Builtin(builtin, arguments) if matches!(builtin.id, Id::Min | Id::Max) && arguments.len() > 1 => {
                let forms: Vec<LinearForm> = arguments.iter().map(|argument| self.form(argument)).collect();
                let sign = if builtin.id == Id::Max { 1 } else { -1 };
                forms.into_iter().reduce(|a, b| self.extreme(&a, sign, &b))?
            }
            _ => return None,
        })
    }

    /// `max(a, b)` is `a + max(0, b - a)`, and with a sign of -1 likewise `min`.
    fn extreme(&mut self, a: &LinearForm, sign: i64, b: &LinearForm) -> LinearForm {
        let hull = self.terms.slope(a).hull(self.terms.slope(b));
        if !hull.is_finite() {
            return self.terms.opaque(hull);
        }
        let gap = if sign > 0 { self.terms.sum(b, -1, a) } else { self.terms.sum(a, -1, b) };
        let excess = self.terms.positive_part(&gap);
        self.terms.sum(a, sign, &excess)
    }

    fn is_flat(&self, form: &LinearForm) -> bool {
        self.terms.slope(form) == Slope::FLAT
    }

    fn may_vary(&self, expr: &Expr) -> bool {
        let reads = self.program.reads(expr);
        let varies = |form: Option<&LinearForm>| form.is_some_and(|form| !self.is_flat(form));
        reads.locals.iter().any(|local| varies(self.locals.get(local)))
            || self.globals.iter().any(|(id, form)| reads.global(*id) && varies(Some(form)))
            || self.path.as_ref().is_some_and(|path| {
                reads.slots.iter().any(|slot| varies(path.slots.get(SlotId(slot).index())))
                    || reads.step(StepName::Cost) && varies(Some(&path.cost))
            })
    }

    /// Expressions that are written alike share a term, if nothing in a step can change them.
    fn flat_term(&mut self, expr: &'a Expr) -> LinearForm {
        let reads = self.program.reads(expr);
        let is_steady = self.depth == 0
            && reads.slots.is_empty()
            && ![StepName::Cost, StepName::Dir, StepName::Label].into_iter().any(|name| reads.step(name));
        if let Some((_, form)) = self.steady.iter().find(|(known, _)| is_steady && *known == expr) {
            return form.clone();
        }
        let form = self.terms.opaque(Slope::FLAT);
        if is_steady {
            self.steady.push((expr, form.clone()));
        }
        form
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn what_if(&mut self, with: &'a With) -> LinearForm {
        let value = match with.update {
            Update::Set => self.form(&with.value),
            update => {
                let (before, change) = (self.slope(&with.before), self.slope(&with.value));
                let change = if update == Update::Remove { change.negated() } else { change };
                self.terms.opaque(if with.before.ty.is_set() { before.hull(change).sign() } else { Slope::ANY })
            }
        };
        self.globals.push((with.target, value));
        let result = self.deeper(|this| this.form(&with.body));
        self.globals.pop();
        result
    }

    /// A list is below another if it lacks some of its items.
    fn slope_of_operation(&mut self, expr: &'a Expr) -> Option<Slope> {
        let mut sign = |operand: &'a Expr| self.slope(operand).sign();
        Some(match &expr.kind {
            ExprKind::Logic(logic, operands) => match (logic, &operands[..]) {
                (Logic::Not, [a]) => sign(a).negated(),
                (Logic::And | Logic::Or, [a, b]) => sign(a).hull(sign(b)),
                (Logic::If, [test, a, b]) if sign(test) == Slope::FLAT => self.slope(a).hull(self.slope(b)),
                (Logic::Tabulated(_) | Logic::Replaced(_), [_, as_written]) => self.slope(as_written),
                (Logic::Otherwise, [a, b]) => Some(self.slope(a)).filter(|it| it.is_finite())?.hull(self.slope(b)),
                _ => return None,
            },
            ExprKind::Operator(operator, operands) => match (operator, &operands[..]) {
                (Operator::Compare(comparison), [a, b]) => self.comparison(*comparison, a, b)?,
                (Operator::Sets(SetOperation::Difference), [a, b]) => sign(a).hull(sign(b).negated()),
                (Operator::Sets(_), [a, b]) => sign(a).hull(sign(b)),
                (Operator::Subset, [a, b]) => sign(a).negated().hull(sign(b)),
                (Operator::In, [member, items]) if sign(member) == Slope::FLAT && items.ty != Type::Text => sign(items),
                (Operator::ToSet | Operator::DropValues, [items]) if items.ty.item().is_some() => sign(items),
                (Operator::Range, [first, last]) => {
                    Some(self.slope(first).negated().hull(self.slope(last))).filter(|it| it.is_finite())?.sign()
                }
                _ => return None,
            },
            ExprKind::Builtin(builtin, arguments) => match (builtin.id, &arguments[..]) {
                (Id::Count, [items]) => sign(items),
                (Id::Around, [cells, steps]) => sign(cells).hull(sign(steps)),
                (Id::Take, [items, count]) if sign(items) == Slope::FLAT => {
                    Some(self.slope(count)).filter(|it| it.is_finite())?.sign()
                }
                (Id::Any | Id::All, [Expr { kind: ExprKind::Comprehension(each), .. }]) => {
                    let [rounds, item] = self.rounds(each)?;
                    item.hull(if builtin.id == Id::Any { rounds } else { rounds.negated() })
                }
                _ => return None,
            },
            ExprKind::Comprehension(each) => self.rounds(each).filter(|[_, item]| *item == Slope::FLAT)?[0],
            _ => return None,
        })
    }

    /// The slopes of the set of a comprehension's rounds, and of the item in one round.
    fn rounds(&mut self, Comprehension { clauses, item }: &'a Comprehension) -> Option<[Slope; 2]> {
        self.deeper(|this| {
            let mut rounds = Slope::FLAT;
            for clause in clauses {
                match clause {
                    Clause::For(_, part) | Clause::If(part) => rounds = rounds.hull(this.slope(part).sign()),
                    Clause::Let(names, value) => this.bind(names, value)?,
                }
            }
            Some([rounds, this.slope(item).sign()])
        })
    }

    /// `None` if a tuple that varies is taken apart, unless it is written out.
    pub(super) fn bind(&mut self, names: &Pattern, value: &'a Expr) -> Option<()> {
        if let (Pattern::Tuple(names), Some(parts)) = (names, value.operands_of(Operator::MakeTuple)) {
            return names.iter().zip(parts).try_for_each(|(names, part)| self.bind(names, part));
        }
        let form = self.form(value);
        match names {
            Pattern::Name(name) => _ = self.locals.insert(*name, form),
            Pattern::Tuple(_) => {
                self.is_flat(&form).then_some(())?;
                names.locals().iter().for_each(|name| _ = self.locals.remove(name));
            }
        }
        Some(())
    }

    fn comparison(&mut self, comparison: Comparison, a: &'a Expr, b: &'a Expr) -> Option<Slope> {
        if let Some(margin) = self.margin(comparison, a, b) {
            return Some(self.terms.slope(&margin).sign());
        }
        let form = self.form(a);
        let slope = self.terms.slope(&form);
        let of_equality = match &b.kind {
            ExprKind::Const(Value::None) if a.ty == Type::Int && slope.is_finite() => Slope::FLAT,
            ExprKind::Const(Value::None) if a.ty == Type::Int && self.terms.is_cost(&form) => slope.sign(),
            ExprKind::Const(Value::Int(0)) if a.arguments_of(Id::Count).is_some() => slope.negated(),
            _ => return None,
        };
        match comparison {
            Comparison::Equal => Some(of_equality),
            Comparison::NotEqual => Some(of_equality.negated()),
            _ => None,
        }
    }

    /// For an order of two ints: a form that is above 0 where it holds, and below 0 where it does not.
    pub(super) fn margin(&mut self, comparison: Comparison, a: &'a Expr, b: &'a Expr) -> Option<LinearForm> {
        let (greater, less) = match comparison {
            _ if a.ty != Type::Int || b.ty != Type::Int => return None,
            Comparison::Less | Comparison::AtMost => (b, a),
            Comparison::Greater | Comparison::AtLeast => (a, b),
            Comparison::Equal | Comparison::NotEqual => return None,
        };
        let (greater, less) = (self.form(greater), self.form(less));
        Some(self.terms.sum(&greater, -1, &less))
    }
}
