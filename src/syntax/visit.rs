//! The one traversal of the tree.

use super::{Body, Expr, ExprKind, Item, Loop, Part, Reference, Step, StepKind};
use crate::source::Span;

impl Expr {
    /// Calls `visit` on this expression and then on each one inside it, in the order written.
    pub(crate) fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        Visitor { loops: Vec::new(), visit: &mut |expr, _| visit(expr) }.expr(self);
    }

    /// Calls `visit` on each reference whose name no enclosing `for` binds.
    pub(crate) fn visit_references<'a>(&'a self, visit: &mut impl FnMut(&'a Reference, Span)) {
        let visit = &mut |expr: &'a Self, loops: &[&Loop]| {
            if let ExprKind::Reference(reference) = &expr.kind
                && !loops.iter().any(|head| head.binds(&reference.root))
            {
                visit(reference, expr.span);
            }
        };
        Visitor { loops: Vec::new(), visit }.expr(self);
    }
}

impl Body {
    /// Calls `visit` on the value of each attribute, those of nested blocks too.
    pub(crate) fn visit_values<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for item in &self.items {
            match item {
                Item::Attribute(attribute) => visit(&attribute.value),
                Item::Block(block) => block.body.visit_values(visit),
            }
        }
    }
}

struct Visitor<'a, 'v> {
    loops: Vec<&'a Loop>,
    visit: &'v mut dyn FnMut(&'a Expr, &[&Loop]),
}

impl<'a> Visitor<'a, '_> {
    fn expr(&mut self, expr: &'a Expr) {
        (self.visit)(expr, &self.loops);
        match &expr.kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Integer(_)
            | ExprKind::Float(_)
            | ExprKind::String(_) => {}
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::List(elements) => self.all(elements),
            ExprKind::Object(entries) => self.all(entries.iter().flat_map(|(key, value)| [key, value])),
            ExprKind::Record(body) => body.visit_values(&mut |value| self.expr(value)),
            ExprKind::Reference(reference) => self.steps(&reference.steps),
            ExprKind::Traversal(base, steps) => {
                self.expr(base);
                self.steps(steps);
            }
            ExprKind::Call(call) => self.all(&call.arguments),
            ExprKind::Parentheses(inner) | ExprKind::Unary(_, inner) => self.expr(inner),
            ExprKind::Binary(_, operands) => self.all(&**operands),
            ExprKind::Conditional(operands) => self.all(&**operands),
            ExprKind::For(each) => self.within(&each.head, |this| {
                this.all(each.key.iter().chain([&each.value]).chain(&each.condition));
            }),
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        for expr in exprs {
            self.expr(expr);
        }
    }

    fn steps(&mut self, steps: &'a [Step]) {
        for step in steps {
            if let StepKind::Index(key) = &step.kind {
                self.expr(key);
            }
        }
    }

    fn parts(&mut self, parts: &'a [Part]) {
        for part in parts {
            match part {
                Part::Text(..) => {}
                Part::Interpolation(expr, _) => self.expr(expr),
                Part::If { condition, then, otherwise } => {
                    self.expr(condition);
                    self.parts(then);
                    self.parts(otherwise);
                }
                Part::For { head, body } => self.within(head, |this| this.parts(body)),
            }
        }
    }

    fn within(&mut self, head: &'a Loop, visit_body: impl FnOnce(&mut Self)) {
        self.expr(&head.collection);
        self.loops.push(head);
        visit_body(self);
        self.loops.pop();
    }
}
