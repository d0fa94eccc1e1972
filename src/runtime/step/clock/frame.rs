//! What the names in an expression mean at the place where the analysis meets it.

use crate::compile::program::{Expr, Function, LocalId, Pattern};
use crate::runtime::eval::Scope;

pub(super) struct Frame<'f> {
    /// Gives the globals, as any `with` around this place has changed them.
    pub scope: Scope<'f>,
    pub names: Vec<Name<'f>>,
    outer: Option<&'f Frame<'f>>,
    /// Whether the names are parameters, whose values were worked out in the outer frame.
    is_call: bool,
}

pub(super) struct Name<'f> {
    pub local: LocalId,
    /// The name holds this expression's value, or an item or a part of it.
    pub source: &'f Expr,
    /// Whether the name is the time give or take a bounded amount, so that its uses are uses of the time.
    pub is_time: bool,
}

impl<'f> Frame<'f> {
    pub fn new(scope: Scope<'f>) -> Self {
        Self { scope, names: Vec::new(), outer: None, is_call: false }
    }

    /// A frame for a loop or a `with` inside this one.
    pub fn inner(&'f self, scope: Scope<'f>) -> Self {
        Self { outer: Some(self), ..Self::new(scope) }
    }

    /// A frame for the body of a function that is called here.
    pub fn of_call(&'f self, function: &Function, arguments: &'f [Expr]) -> Self {
        let scope = if function.sees_state { self.scope } else { Scope::of(self.scope.env) };
        let name = |(&local, source)| Name { local, source, is_time: false };
        Self {
            scope,
            names: function.params.iter().zip(arguments).map(name).collect(),
            outer: Some(self),
            is_call: true,
        }
    }

    pub fn bind(&mut self, pattern: &Pattern, source: &'f Expr) {
        self.names.extend(pattern.locals().into_iter().map(|local| Name { local, source, is_time: false }));
    }

    /// A name, and the frame in which its source stands.
    pub fn find(&self, local: LocalId) -> Option<(&Name<'f>, &Frame<'f>)> {
        match self.names.iter().find(|name| name.local == local) {
            Some(name) => Some((name, if self.is_call { self.outer? } else { self })),
            None => self.outer?.find(local),
        }
    }
}
