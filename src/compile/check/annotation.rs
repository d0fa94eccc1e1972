//! The type that a `let` or a `var` states after a colon. It is needed only where the value is `{}`, `[]` or `none`.

use super::convert::{fit_to_set, real};
use super::names::Meaning;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, nearest};
use crate::compile::program::{Expr, Update};
use crate::compile::syntax::tree::{self, Name, TypeName, TypeWord};
use crate::data::value::{Carries, Type};

const SIMPLE: [(&str, Type); 7] = [
    ("int", Type::Int),
    ("real", Type::Real),
    ("bool", Type::Bool),
    ("text", Type::Text),
    ("cell", Type::Cell),
    ("direction", Type::Direction),
    ("edge", Type::Edge),
];

const HINT: &str = "a type is written as in `cell`, `cells`, `edges`, `cells with ints`, `list of cells`, \
    `set of ints`, `map of texts to ints` or `(int, cell)`";

impl<'t> Checker<'t> {
    pub(super) fn typed(&mut self, value: &'t tree::Expr, stated: &TypeName) -> Expr {
        let value = self.expr(value);
        let ty = self.stated_type(stated);
        let value = match &ty {
            Type::Real => real(value),
            ty if ty.is_set() => fit_to_set(value, ty, Update::Set),
            _ => value,
        };
        let value = self.as_type(value, &ty);
        if is_error(&value) { value } else { Expr { ty, ..value } }
    }

    fn stated_type(&mut self, stated: &TypeName) -> Type {
        let mut words = &stated.words[..];
        let ty = self.next_type(&mut words, false).filter(|_| words.is_empty());
        ty.unwrap_or_else(|| {
            let unknown = stated.words.iter().find_map(|word| match word {
                TypeWord::Word(name) if !self.is_type_word(&name.text) => Some(name),
                _ => None,
            });
            let error = match unknown {
                Some(Name { text, span }) => Diagnostic::new(Code::UnknownName, format!("unknown type `{text}`"))
                    .at(*span)
                    .hint(HINT)
                    .suggest(nearest(text, SIMPLE.map(|(name, _)| name))),
                None => Diagnostic::new(Code::Type, "this is not a type").at(stated.span).hint(HINT),
            };
            self.fail(error).ty
        })
    }

    fn is_type_word(&self, word: &str) -> bool {
        self.simple_type(word).is_some()
            || ["list", "set", "layer", "map", "of", "to", "with"].contains(&singular(word))
    }

    fn simple_type(&self, word: &str) -> Option<Type> {
        let declared = |word: &str| match self.lookup(word) {
            Some((Meaning::Enum(names, None), _)) => Some(Type::Enum(names)),
            _ => None,
        };
        let built_in = || SIMPLE.into_iter().find(|(name, _)| *name == singular(word)).map(|(_, ty)| ty);
        declared(word).or_else(built_in).or_else(|| declared(singular(word)))
    }

    /// Takes one type from the words. After `of`, `to` or `with`, `cells` is just the plural of `cell`. Elsewhere it
    /// stands for a layer.
    fn next_type(&mut self, words: &mut &[TypeWord], is_inner: bool) -> Option<Type> {
        let word = match words.split_off_first()? {
            TypeWord::Tuple(parts) => return Some(Type::Tuple(parts.iter().map(|it| self.stated_type(it)).collect())),
            TypeWord::Word(word) => word.text.as_str(),
        };
        let place = match singular(word) {
            _ if matches!(word, "cells" | "edges") && !is_inner => self.simple_type(word)?,
            _ if let Some(ty) = self.simple_type(word) => return Some(ty),
            "list" => return self.type_after("of", words).map(Type::list_of),
            "set" => return self.type_after("of", words).map(Type::set_of),
            "map" => return Some(Type::map_of(self.type_after("of", words)?, self.type_after("to", words)?)),
            "layer" => self.type_after("of", words)?,
            _ => return None,
        };
        let has_values = matches!(words.first(), Some(TypeWord::Word(word)) if word.text == "with");
        let carries = if has_values { Carries::of(&self.type_after("with", words)?)? } else { Carries::Nothing };
        Some(Type::Layer(place.place_kind().filter(|_| !place.is_set())?, carries))
    }

    fn type_after(&mut self, keyword: &str, words: &mut &[TypeWord]) -> Option<Type> {
        /// A longer chain of words would make a type that is past the limit on its parts.
        const MAX_WORDS: usize = 100;
        let is_there = matches!(words.split_off_first()?, TypeWord::Word(word) if word.text == keyword);
        if is_there && words.len() < MAX_WORDS { self.next_type(words, true) } else { None }
    }
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}
