//! Builds rule sets and their actions.

use super::expression::{parameters, pattern, update};
use super::nesting::{self, MAX_NESTING};
use super::node::Node;
use super::tree::{self, Action, ActionKind, MoveLine, Procedure, Rules, Shift, Trigger, Variable};
use super::{Builder, Rule};

impl<'t> Builder<'t> {
    pub(super) fn rules(&mut self, node: Node<'t>) -> Rules {
        let mut head = node.parts();
        let (keyword, name) = (head.pop().span(), head.pop_if(Rule::name).map(|name| name.name()));
        let span = keyword.to(name.as_ref().map_or(keyword, |name| name.span));
        let params = head.pop_if(Rule::parameters).map_or(Vec::new(), |params| parameters(&params));
        let mut set = Rules { name, span, params, ..Rules::default() };
        let reported = self.diagnostics.len();
        self.block(node, |builder, line| match line.rule() {
            Rule::variable => set.variables.push(builder.variable(&line)),
            Rule::formula => set.formulas.push(builder.formula(&line)),
            Rule::procedure => set.procedures.push(builder.procedure(&line)),
            Rule::opening => {
                let mut parts = line.parts();
                set.openings.push((parts.pop().span().to(parts.pop().span()), builder.actions(parts.pop_last(), 0)));
            }
            Rule::allowance => set.signed_costs = Some(line.span()),
            Rule::move_line => set.lines.push(builder.move_line(&line)),
            _ => set.rules.push(builder.rule(&line)),
        });
        set.is_broken = self.diagnostics.len() > reported;
        set
    }

    fn variable(&mut self, node: &Node) -> Variable {
        let mut parts = node.parts_after_keyword();
        let name = parts.pop().name();
        let range = parts.pop_if(Rule::bounds).map(|bounds| self.bounds(&bounds));
        Variable { name, range, initial: self.declared_value(parts) }
    }

    fn procedure(&mut self, node: &Node<'t>) -> Procedure {
        let mut parts = node.parts_after_keyword();
        let (name, params) = (parts.pop().name(), parts.pop());
        let span = node.span().to(params.span());
        Procedure { name, params: parameters(&params), actions: self.actions(parts.pop(), 0), span }
    }

    fn shift(&mut self, node: &Node) -> Shift {
        let mut parts = node.parts_after_keyword();
        let mut layers = vec![parts.pop().name()];
        layers.extend(std::iter::from_fn(|| parts.pop_after(Rule::BAR)).map(|name| name.name()));
        let [at, to, by, against] = [Rule::AT, Rule::TO, Rule::BY, Rule::AGAINST]
            .map(|keyword| parts.pop_after(keyword).map(|part| self.expression(part)));
        Shift { layers, at, to, by, against }
    }

    fn move_line(&mut self, node: &Node<'t>) -> MoveLine {
        let mut parts = node.parts_after_keyword();
        let goes_to_cells = parts.pop_if(Rule::TO).is_some();
        let moves_all = parts.pop_if(Rule::ALL).is_some();
        let targets = parts.pop();
        let (span, targets) = (node.span().to(targets.span()), self.expression(targets));
        let actions = parts.pop_after(Rule::ARROW).map_or(Vec::new(), |actions| self.actions(actions, 0));
        MoveLine { goes_to_cells, moves_all, targets, actions, span }
    }

    fn rule(&mut self, node: &Node<'t>) -> tree::Rule {
        let mut parts = node.parts();
        let first = parts.pop();
        let start = first.span();
        let trigger = match first.rule() {
            Rule::STEP => Trigger::Step,
            Rule::LEAVE => Trigger::Leave(self.expression(parts.pop())),
            _ => Trigger::Enter(self.expression(first)),
        };
        let guard = parts.pop_after(Rule::IF).map(|guard| self.expression(guard));
        let end = match (&guard, &trigger) {
            (Some(last), _) | (None, Trigger::Enter(last) | Trigger::Leave(last)) => last.span,
            (None, Trigger::Step) => start,
        };
        tree::Rule { trigger, guard, actions: self.actions(parts.pop_last(), 0), span: start.to(end) }
    }

    /// The actions after an arrow, or in one branch of an `if`.
    fn actions(&mut self, node: Node<'t>, depth: usize) -> Vec<Action> {
        match node.rule() {
            _ if depth > MAX_NESTING => {
                self.report(nesting::error(node.span()));
                Vec::new()
            }
            Rule::actions => node.parts().flat_map(|part| self.actions(part, depth)).collect(),
            Rule::block => self.block(node, |builder, action| builder.action(&action, depth)).items,
            _ => vec![self.action(&node, depth)],
        }
    }

    fn action(&mut self, node: &Node<'t>, depth: usize) -> Action {
        let mut parts = node.parts();
        let first = parts.next().unwrap_or_else(|| node.clone());
        let kind = match node.rule() {
            Rule::BLOCK => ActionKind::Block,
            Rule::SLIDE => ActionKind::Slide,
            Rule::HALT => ActionKind::Halt,
            Rule::for_loop => {
                let (names, _, source) = (pattern(&parts.pop()), parts.pop(), self.expression(parts.pop()));
                ActionKind::For(names, source, self.actions(parts.pop(), depth + 1))
            }
            Rule::while_loop => ActionKind::While(self.expression(parts.pop()), self.actions(parts.pop(), depth + 1)),
            Rule::assign => {
                let path = self.selectors(&mut parts, 0);
                ActionKind::Assign(first.name(), path, update(&parts.pop()), self.expression(parts.pop()))
            }
            Rule::call => ActionKind::Call(first.name(), self.arguments(&parts.pop(), 0)),
            Rule::shift => ActionKind::Shift(Box::new(self.shift(node))),
            Rule::require => ActionKind::Require(self.expression(parts.pop())),
            Rule::put => ActionKind::Put(self.thing(&parts.pop()), parts.nth(1).map(|at| self.expression(at))),
            Rule::remove => ActionKind::Remove(parts.pop().name(), parts.nth(1).map(|at| self.expression(at))),
            Rule::jump => ActionKind::Jump(self.expression(parts.pop_last())),
            Rule::arrive => ActionKind::ArriveBefore(self.expression(parts.pop_last())),
            Rule::wait => ActionKind::WaitUntil(self.expression(parts.pop_last())),
            Rule::choose => ActionKind::Choose(pattern(&parts.pop()), self.expression(parts.pop_last())),
            Rule::local => ActionKind::Let(pattern(&parts.pop()), self.declared_value(parts)),
            _ => {
                let (condition, then) = (self.expression(parts.pop()), self.actions(parts.pop(), depth + 1));
                let otherwise = parts.pop_after(Rule::ELSE).map(|branch| self.actions(branch, depth + 1));
                ActionKind::If(condition, then, otherwise.unwrap_or_default())
            }
        };
        Action { kind, span: node.span() }
    }
}
