//! The one tree that every release and both notations (native and JSON) are parsed into.
//!
//! Every node has the exact span of its text, so that an edit can leave all other bytes alone.

use smol_str::SmolStr;

use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct File {
    pub(crate) body: Body,
    /// Every comment with its markers, in order. A line comment ends before its line break.
    pub(crate) comments: Vec<Span>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    /// In the order written, with repeats.
    pub(crate) items: Vec<Item>,
    /// Includes the braces, where there are any.
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Item {
    Attribute(Attribute),
    Block(Block),
}

impl Item {
    pub(crate) fn name(&self) -> &Name {
        match self {
            Self::Attribute(attribute) => &attribute.name,
            Self::Block(block) => &block.kind,
        }
    }

    pub(crate) fn span(&self) -> Span {
        self.name().span.to(match self {
            Self::Attribute(attribute) => attribute.value.span,
            Self::Block(block) => block.body.span,
        })
    }
}

/// `name = value`
#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub(crate) name: Name,
    pub(crate) value: Expr,
}

/// `kind "label" { … }`
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) kind: Name,
    pub(crate) labels: Vec<Name>,
    pub(crate) body: Body,
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// Without quotes or escapes.
    pub(crate) text: SmolStr,
    /// With the quotes, where there are any.
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// A string or heredoc with nothing to evaluate, as the release reads it: no escapes are left.
    String(SmolStr),
    /// A string or heredoc with an interpolation or a directive. `"${x}"` has one part.
    Template(Vec<Part>),
    List(Vec<Expr>),
    /// `{ key = value }` from 0.12 on. A bare key is a `String`.
    Object(Vec<(Expr, Expr)>),
    /// Braces in 0.11 or in JSON, which only a schema tells to be a map or a block.
    Record(Body),
    Reference(Reference),
    /// Steps after something other than a name: `f(x).id`.
    Traversal(Box<Expr>, Vec<Step>),
    Call(Box<Call>),
    Parentheses(Box<Expr>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    /// The condition, then the two results.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    /// Literal text, with escapes, `~` and a heredoc's indent already taken out.
    Text(SmolStr, Span),
    /// The span runs from `${` to `}`.
    Interpolation(Expr, Span),
    If {
        condition: Expr,
        then: Vec<Part>,
        otherwise: Vec<Part>,
    },
    For {
        head: Box<Loop>,
        body: Vec<Part>,
    },
}

/// A name and the steps after it: `aws_subnet.a.*.id[0]`.
///
/// In 0.11 an `Index` can only come last.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub(crate) root: SmolStr,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) kind: StepKind,
    /// Includes the dot or the brackets.
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum StepKind {
    /// `.name`
    Attribute(SmolStr),
    /// `.0`
    Position(usize),
    /// `[key]`
    Index(Box<Expr>),
    /// `.*`, which applies the `Attribute` and `Position` steps after it to each element.
    AttributeSplat,
    /// `[*]`, which applies all the steps after it to each element.
    FullSplat,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// A provider's function is named in full: `provider::aws::arn_parse`.
    pub(crate) name: Name,
    pub(crate) arguments: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub(crate) expands_last: bool,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum UnaryOperator {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

/// `for key, value in collection`
#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub(crate) key: Option<Name>,
    pub(crate) value: Name,
    pub(crate) collection: Expr,
}

impl Loop {
    pub(crate) fn binds(&self, name: &str) -> bool {
        self.value.text == name || self.key.as_ref().is_some_and(|key| key.text == name)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub(crate) head: Loop,
    /// Present where the result is an object.
    pub(crate) key: Option<Expr>,
    pub(crate) value: Expr,
    /// The value is followed by `...`.
    pub(crate) groups: bool,
    pub(crate) condition: Option<Expr>,
}

impl Expr {
    pub(crate) fn as_str(&self) -> Option<&SmolStr> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// The `x` of a `"${x}"` that holds nothing else.
    pub(crate) fn lone_interpolation(&self) -> Option<&Self> {
        match &self.kind {
            ExprKind::Template(parts) => match parts.as_slice() {
                [Part::Interpolation(inner, _)] => Some(inner),
                _ => None,
            },
            _ => None,
        }
    }
}
