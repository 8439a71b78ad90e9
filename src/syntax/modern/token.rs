//! Code as tokens, told apart no further than its layout needs.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum TokenKind {
    LineBreak,
    Comment,
    Name,
    Number,
    /// `(`, `[` or `{`
    Open,
    Close,
    /// `${`
    OpenCode,
    CloseCode,
    OpenQuote,
    OpenHeredoc,
    Text,
    /// A closing quote or marker.
    CloseText,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: TokenKind,
    pub(crate) text: &'a str,
}
