use crate::{
    diagnostic::{Finding, Rule},
    eval::{Blocker, EvalContext, Walk},
    source::Span,
    syntax::Expr,
    value::{Route, Value},
};

pub(super) const BEFORE_STATE: &str =
    "0.11 checks this before it reads the state, so stages alone do not clear it";

/// A blocker, with what each rule needs to put it into words.
pub(super) struct Blocked<'a> {
    pub(super) context: &'a EvalContext<'a>,
    /// The first plan, in which an edit has to clear it.
    pub(super) plan: &'a Walk<'a>,
    pub(super) blocker: &'a Blocker,
    /// To its causes. A fix needs none.
    pub(super) routes: &'a [Route],
}

impl<'a> Blocked<'a> {
    pub(super) fn error(&self, rule: Rule, message: String) -> Finding {
        Finding::error(rule, self.blocker.span, message).about(self.address())
    }

    pub(super) fn address(&self) -> String {
        self.context.graph.address(self.blocker.object)
    }

    /// The verb for a message, which claims no more than we know.
    pub(super) fn is(&self) -> &'static str {
        if self.blocker.is_certain() { "is" } else { "may be" }
    }

    pub(super) fn expr(&self) -> Option<&'a Expr> {
        self.context.graph[self.blocker.object].expr_at(self.blocker.span)
    }

    /// Whether `test` holds for a part of the blocked expression, in each instance of its module.
    pub(super) fn each_value(&self, part: &Expr, test: impl Fn(&Value) -> bool) -> bool {
        self.plan
            .scopes(self.blocker.object)
            .all(|scope| scope.evaluate(part).is_ok_and(|it| test(it.unmarked().0)))
    }

    pub(super) fn text(&self, span: Span) -> &'a str {
        self.context.project.files.sources.text(span)
    }
}
