//! From hcl-edit's tree of the result to our tree of the text.

use std::{cell::OnceCell, ops::Range};

use hcl::edit::{
    Decorated, Ident, Span as Located,
    expr::{self as edit, Expression, TraversalOperator},
    structure::{self, BlockLabel, Structure},
};
use itertools::Itertools;
use smol_str::SmolStr;

use super::{literal, preprocess::Preprocessed};
use crate::{
    diagnostic::Finding,
    source::Span,
    syntax::{
        Attribute, BinaryOperator, Block, Body, Call, Expr, ExprKind, For, Item, Loop, Name, Parsed,
        Placement, Reference, Step, StepKind, UnaryOperator,
    },
};

pub(super) struct Lowering<'a> {
    pub(super) text: &'a str,
    pub(super) preprocessed: &'a Preprocessed,
    pub(super) place: Placement<'a>,
    /// The first in an expression that is parsed apart.
    fault: OnceCell<Box<Finding>>,
}

impl<'a> Lowering<'a> {
    pub(super) fn run<T>(
        text: &'a str,
        preprocessed: &'a Preprocessed,
        place: Placement<'a>,
        lower: impl FnOnce(&Self) -> T,
    ) -> Parsed<T> {
        let lowering = Self { text, preprocessed, place, fault: OnceCell::new() };
        let tree = lower(&lowering);
        lowering.fault.into_inner().map_or(Ok(tree), Err)
    }

    pub(super) fn body(&self, body: &structure::Body, extent: Range<usize>) -> Body {
        let item = |structure: &Structure| match structure {
            Structure::Attribute(attribute) => Item::Attribute(Attribute {
                name: self.name(&attribute.key),
                value: self.expr(&attribute.value),
            }),
            Structure::Block(block) => Item::Block(self.block(block)),
        };
        Body { items: exactly(body.len(), body.iter().map(item)), span: (self.place)(extent) }
    }

    fn block(&self, block: &structure::Block) -> Block {
        let label = |label: &BlockLabel| match label {
            BlockLabel::Ident(name) => self.name(name),
            BlockLabel::String(text) => {
                let Range { start, end } = self.range(text);
                Name {
                    text: literal::unescape(self.slice(start + 1..end - 1), true).into(),
                    span: self.span(text),
                }
            }
        };
        let Range { start, end } = copied(block);
        let brace = start + self.preprocessed.text[start..].bytes().take_while(|&byte| byte != b'{').count();
        Block {
            kind: self.name(&block.ident),
            labels: block.labels.iter().map(label).collect(),
            body: self.body(&block.body, self.preprocessed.source_of(brace..end)),
        }
    }

    pub(super) fn expr(&self, expr: &Expression) -> Expr {
        let extent = self.range(expr);
        let kind = match expr {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(**value),
            Expression::Number(_) => {
                let Range { start, end } = copied(expr);
                let sign = self.preprocessed.text[start..end].trim_end_matches('0');
                literal::number(
                    self.slice(self.preprocessed.source_of(start + sign.len()..end)),
                    !sign.is_empty(),
                )
            }
            Expression::String(_) | Expression::HeredocTemplate(_) => self.string(None, &extent),
            Expression::StringTemplate(template) => self.string(Some(template), &extent),
            Expression::Array(array) if self.slice(extent.clone()).starts_with('{') => self.object(array),
            Expression::Array(array) => {
                ExprKind::List(exactly(array.len(), array.iter().map(|element| self.expr(element))))
            }
            // The result writes every object as an array.
            Expression::Object(_) => ExprKind::Object(Vec::new()),
            Expression::Parenthesis(inner) => ExprKind::Parentheses(Box::new(self.expr(inner.inner()))),
            Expression::Variable(_) if let Some(detached) = self.preprocessed.detached.get(&extent.start) => {
                self.detached(detached).map_or_else(
                    |fault| {
                        self.fault.get_or_init(|| fault);
                        ExprKind::Null
                    },
                    |it| it.kind,
                )
            }
            Expression::Variable(_) => ExprKind::Reference(self.reference(extent.clone())),
            Expression::Traversal(traversal) => self.traversal(traversal),
            Expression::FuncCall(call) => self.call(call),
            Expression::UnaryOp(operation) => {
                let operator = match *operation.operator {
                    edit::UnaryOperator::Neg => UnaryOperator::Negate,
                    edit::UnaryOperator::Not => UnaryOperator::Not,
                };
                ExprKind::Unary(operator, Box::new(self.expr(&operation.expr)))
            }
            Expression::BinaryOp(operation) => {
                let operands = [&operation.lhs_expr, &operation.rhs_expr].map(|operand| self.expr(operand));
                ExprKind::Binary(binary_operator(*operation.operator), Box::new(operands))
            }
            Expression::Conditional(choice) => {
                let operands = [&choice.cond_expr, &choice.true_expr, &choice.false_expr];
                ExprKind::Conditional(Box::new(operands.map(|operand| self.expr(operand))))
            }
            Expression::ForExpr(each) => ExprKind::For(Box::new(For {
                head: self.head(
                    each.intro.key_var.as_ref(),
                    &each.intro.value_var,
                    &each.intro.collection_expr,
                ),
                key: each.key_expr.as_ref().map(|key| self.expr(key)),
                value: self.expr(&each.value_expr),
                groups: each.grouping,
                condition: each.cond.as_ref().map(|condition| self.expr(&condition.expr)),
            })),
        };
        Expr { kind, span: (self.place)(extent) }
    }

    fn object(&self, keys_and_values: &edit::Array) -> ExprKind {
        let key = |key: &Expression| match key {
            Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_)
                if !self.preprocessed.detached.contains_key(&self.range(key).start) =>
            {
                Expr { kind: ExprKind::String(self.slice(self.range(key)).into()), span: self.span(key) }
            }
            _ => self.expr(key),
        };
        let entries = keys_and_values.iter().tuples().map(|(name, value)| (key(name), self.expr(value)));
        ExprKind::Object(exactly(keys_and_values.len() / 2, entries))
    }

    /// A name of the result, which may stand for several with dots between them.
    fn reference(&self, extent: Range<usize>) -> Reference {
        let name = self.slice(extent.clone());
        let root = name.bytes().position(|byte| byte == b'.').unwrap_or(name.len());
        let mut steps = Vec::with_capacity(name.bytes().filter(|&byte| byte == b'.').count());
        self.push_attributes(extent.start + root..extent.end, &mut steps);
        Reference { root: name[..root].into(), steps }
    }

    /// `extent` holds nothing but `.name` steps.
    fn push_attributes(&self, extent: Range<usize>, steps: &mut Vec<Step>) {
        let mut start = extent.start;
        while start < extent.end {
            let rest = self.slice(start + 1..extent.end);
            let name = &rest[..rest.bytes().position(|byte| byte == b'.').unwrap_or(rest.len())];
            let end = start + 1 + name.len();
            steps.push(Step { kind: StepKind::Attribute(name.into()), span: (self.place)(start..end) });
            start = end;
        }
    }

    fn traversal(&self, traversal: &edit::Traversal) -> ExprKind {
        let steps_after = |mut steps: Vec<Step>| {
            for operator in &traversal.operators {
                self.push_steps(operator, &mut steps);
            }
            steps
        };
        match self.expr(&traversal.expr) {
            Expr { kind: ExprKind::Reference(Reference { root, steps }), .. } => {
                ExprKind::Reference(Reference { root, steps: steps_after(steps) })
            }
            base => ExprKind::Traversal(Box::new(base), steps_after(Vec::new())),
        }
    }

    fn push_steps(&self, operator: &Decorated<TraversalOperator>, steps: &mut Vec<Step>) {
        let kind = match &**operator {
            TraversalOperator::GetAttr(name) => {
                let end = copied(operator).end;
                let names = self.preprocessed.source_of(end - name.len()..end);
                let Reference { root, steps: more } = self.reference(names.clone());
                let span = (self.place)(self.range(operator).start..names.start + root.len());
                steps.push(Step { kind: StepKind::Attribute(root), span });
                return steps.extend(more);
            }
            TraversalOperator::LegacyIndex(position) => StepKind::Position(**position as usize),
            TraversalOperator::Index(key) => StepKind::Index(Box::new(self.expr(key))),
            TraversalOperator::AttrSplat(_) => StepKind::AttributeSplat,
            TraversalOperator::FullSplat(_) => StepKind::FullSplat,
        };
        steps.push(Step { kind, span: self.span(operator) });
    }

    fn call(&self, call: &edit::FuncCall) -> ExprKind {
        let mut name = self.name(&call.name.name);
        for namespace in call.name.namespace.iter().rev() {
            let text = SmolStr::from_iter([namespace.as_str(), "::", &name.text]);
            name = Name { text, span: self.span(namespace).to(name.span) };
        }
        let arguments = exactly(call.args.len(), call.args.iter().map(|argument| self.expr(argument)));
        ExprKind::Call(Box::new(Call { name, arguments, expands_last: call.args.expand_final() }))
    }

    pub(super) fn head(
        &self,
        key: Option<&Decorated<Ident>>,
        value: &Decorated<Ident>,
        collection: &Expression,
    ) -> Loop {
        Loop {
            key: key.map(|key| self.name(key)),
            value: self.name(value),
            collection: self.expr(collection),
        }
    }

    fn name(&self, name: &Decorated<Ident>) -> Name {
        Name { text: name.as_str().into(), span: self.span(name) }
    }

    /// Where a node lies in the text.
    pub(super) fn range(&self, node: &impl Located) -> Range<usize> {
        self.preprocessed.source_of(copied(node))
    }

    pub(super) fn span(&self, node: &impl Located) -> Span {
        (self.place)(self.range(node))
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }
}

/// Where a node lies in the result.
fn copied(node: &impl Located) -> Range<usize> {
    node.span().unwrap_or_default()
}

/// `collect` would leave room for four, and most lists of the tree have one or two elements.
fn exactly<T>(length: usize, elements: impl Iterator<Item = T>) -> Vec<T> {
    let mut list = Vec::with_capacity(length);
    list.extend(elements);
    list
}

fn binary_operator(operator: edit::BinaryOperator) -> BinaryOperator {
    match operator {
        edit::BinaryOperator::Or => BinaryOperator::Or,
        edit::BinaryOperator::And => BinaryOperator::And,
        edit::BinaryOperator::Eq => BinaryOperator::Equal,
        edit::BinaryOperator::NotEq => BinaryOperator::NotEqual,
        edit::BinaryOperator::Less => BinaryOperator::Less,
        edit::BinaryOperator::LessEq => BinaryOperator::LessOrEqual,
        edit::BinaryOperator::Greater => BinaryOperator::Greater,
        edit::BinaryOperator::GreaterEq => BinaryOperator::GreaterOrEqual,
        edit::BinaryOperator::Plus => BinaryOperator::Add,
        edit::BinaryOperator::Minus => BinaryOperator::Subtract,
        edit::BinaryOperator::Mul => BinaryOperator::Multiply,
        edit::BinaryOperator::Div => BinaryOperator::Divide,
        edit::BinaryOperator::Mod => BinaryOperator::Modulo,
    }
}
