//! Marks the expressions whose value is worth keeping, so that each is worked out once.

use crate::compile::program::{Definition, Expr, ExprKind, Global, GlobalId, Program, Reads};
use crate::data::board::Bits;

/// Every `with` pays a little for every memo, and finding twins compares each with all before it.
const MAX_MEMOS: usize = 1000;

pub(super) fn assign(program: &mut Program) {
    let summaries = program.clone();
    let mut targets = Bits::default();
    program.for_each_root(&mut |root| {
        root.for_each_part(&mut |part| {
            if let ExprKind::With(with) = &part.kind {
                targets.insert(with.target.0);
            }
        });
    });
    let mut marker = Marker { program: &summaries, targets, memos: Vec::new(), sites: program.sites };
    program.for_each_root(&mut |root| {
        let reads = marker.mark_parts(root);
        marker.keep(root, &reads);
    });
    program.sites = marker.sites;
    let as_global = |(expr, reads): (Expr, Reads)| Global {
        name: String::new(),
        ty: expr.ty,
        span: expr.span,
        definition: Definition::Memo,
        reads,
    };
    program.globals.extend(marker.memos.into_iter().map(as_global));
}

struct Marker<'p> {
    program: &'p Program,
    /// The globals that some `with` changes.
    targets: Bits,
    memos: Vec<(Expr, Reads)>,
    sites: usize,
}

impl Marker<'_> {
    /// Returns what the expression reads.
    fn mark_parts(&mut self, expr: &mut Expr) -> Reads {
        let mut of_children = Vec::new();
        expr.for_each_child_mut(&mut |child| of_children.push(self.mark_parts(child)));
        let mut each = of_children.iter();
        let reads = self.program.reads_from_children(expr, &mut |_| each.next().cloned().unwrap_or_default());
        let repeats = matches!(expr.kind, ExprKind::Comprehension(_) | ExprKind::Search(_))
            || expr.is_opaque()
            || !reads.is_closed();
        let changing = reads.globals.combine(&self.targets, |a, b| a & b);
        let mut each = of_children.iter();
        expr.for_each_child_mut(&mut |child| {
            let Some(own) = each.next() else { return };
            // Searches, and folds of their results, are what twins share and what a what-if plan answers.
            let is_dear =
                own.searches && matches!(child.kind, ExprKind::Search(_) | ExprKind::Builtin(..)) || child.is_opaque();
            if repeats || is_dear || !changing.is_subset(&own.globals) {
                self.keep(child, own);
            }
        });
        if let ExprKind::With(with) = &mut expr.kind
            && !self.program.reads(&with.value).is_closed()
        {
            with.site = Some(self.sites);
            self.sites += 1;
        }
        if let ExprKind::Search(search) = &mut expr.kind
            && !reads.locals.is_empty()
            && !reads.state()
        {
            search.site = Some((self.sites, reads.locals.clone()));
            self.sites += 1;
        }
        reads
    }

    fn keep(&mut self, expr: &mut Expr, reads: &Reads) {
        let is_kept_anyway = match &expr.kind {
            ExprKind::Global(id) => !matches!(self.program[*id].definition, Definition::RuleFormula(_)),
            kind => matches!(kind, ExprKind::Const(_)),
        };
        if is_kept_anyway || !reads.is_closed() {
            return;
        }
        let index = self.memos.iter().position(|(twin, _)| twin == expr).unwrap_or(self.memos.len());
        if index < MAX_MEMOS {
            self.memos.extend((index == self.memos.len()).then(|| (expr.clone(), reads.clone())));
            expr.memo = Some(GlobalId((self.program.globals.len() + index) as u32));
        }
    }
}
