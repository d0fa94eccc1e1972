//! What each name in a file stands for. It is kept only for an editor.

use super::Checker;
use super::names::{Declared, Meaning};
use crate::base::diagnostic::Span;
use crate::compile::program::{Definition, RulesId};
use crate::compile::syntax::tree::{Block, FieldKind, Name, Reading, ReadingKind};
use crate::data::builtin::Builtin;
use crate::data::value::Type;

/// One place where a name is written, its declaration too.
pub(crate) struct Mention {
    pub span: Span,
    pub kind: NameKind,
    /// For a function, what it gives there. `None` if that is not known.
    pub ty: Option<Type>,
    pub declared: Option<Span>,
    /// The head of the rule set that it belongs to.
    pub rules: Option<Span>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NameKind {
    Thing,
    Field,
    Formula,
    Function,
    Variable,
    Local,
    RuleSet,
    /// Of a rule set.
    Parameter,
    Action,
    /// An `enum`, or one of its values.
    Constant,
    /// What comes after a dot.
    Member,
    /// Such as `next`.
    Step,
    Builtin(&'static Builtin),
}

impl Checker<'_> {
    /// Notes a name that is visible here.
    pub(super) fn note_name(&mut self, name: &str, span: Span, ty: &Type) {
        if self.index.is_some()
            && let Some((meaning, frame)) = self.lookup(name)
        {
            let declared = self.declaration(name).map(|(declared, _)| declared.span);
            self.note(span, &meaning, ty, declared, frame.map(|frame| self.scope.frames[frame].rules));
        }
    }

    pub(super) fn note_rules(&mut self, name: &Name, declared: Span) {
        let mention =
            Mention { span: name.span, kind: NameKind::RuleSet, ty: None, declared: Some(declared), rules: None };
        self.add_mention(mention);
    }

    /// A record's member is declared in a `list`, and a state's is a variable.
    pub(super) fn note_member(&mut self, name: &Name, ty: &Type, owner: &Type) {
        if self.index.is_none() {
            return;
        }
        let is_it = |it: &&Name| it.text == name.text && matches!(owner, Type::Record(_));
        let mut in_lists = self
            .file
            .inputs
            .iter()
            .chain(&self.file.answers)
            .flat_map(|(input, _)| self.fields_of_records(input, owner));
        let mut variables = self.file.rule_sets.iter().flat_map(|rules| &rules.variables).map(|it| &it.name);
        let declared = in_lists.find(is_it).or_else(|| variables.find(is_it)).map(|it| it.span);
        self.add_mention(Mention {
            span: name.span,
            kind: NameKind::Member,
            ty: Some(ty.clone()),
            declared,
            rules: None,
        });
    }

    fn add_mention(&mut self, mention: Mention) {
        if let Some(index) = &mut self.index {
            index.push(mention);
        }
    }

    /// Those of the top level and of the rule sets, whose types are known only at the end.
    pub(super) fn note_declarations(&mut self) {
        let of_rules =
            (0..).zip(&self.instances).flat_map(|(id, it)| it.names.values().map(move |it| (it, Some(RulesId(id)))));
        let all = self.names.values().map(|it| (it, None)).chain(of_rules);
        for (Declared { span, meaning }, rules) in all.map(|(it, rules)| (it.clone(), rules)).collect::<Vec<_>>() {
            let ty = match (&meaning, rules) {
                (Meaning::Global(id), _) => self.program[*id].ty.clone(),
                (Meaning::Formula(formula), _) => self.program[self.formulas[*formula].global].ty.clone(),
                (Meaning::Variable(slot), Some(rules)) => self.program[rules].slot(*slot).written_ty.clone(),
                (Meaning::Enum(names, index), _) => super::enumeration::value_of(names, *index, span).ty,
                _ => Type::Error,
            };
            self.note(span, &meaning, &ty, Some(span), rules);
        }
        let file = self.file;
        file.rule_sets.iter().filter_map(|rules| rules.name.as_ref()).for_each(|name| self.note_rules(name, name.span));
    }

    fn note(&mut self, span: Span, meaning: &Meaning, ty: &Type, declared: Option<Span>, rules: Option<RulesId>) {
        let kind = match *meaning {
            Meaning::Global(id) if matches!(self.program[id].definition, Definition::Thing) => NameKind::Thing,
            Meaning::Global(id) if self.program.is_parameter(id) => NameKind::Parameter,
            Meaning::Global(_) => NameKind::Field,
            Meaning::Enum(..) => NameKind::Constant,
            Meaning::Procedure(_) => NameKind::Action,
            Meaning::Formula(_) => NameKind::Formula,
            Meaning::Template(_) => NameKind::Function,
            Meaning::Variable(_) => NameKind::Variable,
            Meaning::Local(..) => NameKind::Local,
            Meaning::Step(_) => NameKind::Step,
            Meaning::Builtin(builtin) => NameKind::Builtin(builtin),
            Meaning::Broken => return,
        };
        let (ty, rules) =
            (Some(ty).filter(|ty| **ty != Type::Error).cloned(), rules.map(|id| self.instances[id.index()].tree.span));
        self.add_mention(Mention { span, kind, ty, declared, rules });
    }
}

impl<'t> Checker<'t> {
    /// Of each list, at any depth, whose records have this type.
    fn fields_of_records(&self, block: &'t Block<Reading>, record: &Type) -> Vec<&'t Name> {
        let mut names = Vec::new();
        for reading in &block.items {
            match &reading.kind {
                ReadingKind::Fields(_, kind @ FieldKind::List(.., body))
                | ReadingKind::Item(kind @ FieldKind::List(.., body)) => {
                    match self.type_of(kind).item().as_ref() == Some(record) {
                        true => names.extend(self.field_types(&body.items).into_iter().map(|(name, _)| name)),
                        false => names.extend(self.fields_of_records(body, record)),
                    }
                }
                ReadingKind::Cases(_, body) => names.extend(self.fields_of_records(body, record)),
                _ => {}
            }
        }
        names
    }
}
