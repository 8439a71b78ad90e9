//! What a module declares. Each `span` is a block's header, or a local's or argument's name.

use smol_str::SmolStr;

use crate::{
    address::{Address, ProviderName, ResourceName},
    source::Span,
    syntax::{Attribute, Body, Expr, Name, Reference},
    value::Marks,
};

/// The files of one folder. Names are unique within each list, which is in the order written.
#[derive(Debug, Default)]
pub(crate) struct Module {
    pub(crate) variables: Vec<Variable>,
    pub(crate) locals: Vec<Attribute>,
    pub(crate) outputs: Vec<Output>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) calls: Vec<ModuleCall>,
    pub(crate) providers: Vec<Provider>,
    pub(crate) moves: Vec<Move>,
    /// What `removed` blocks take out of the state without destroying it.
    pub(crate) forgotten: Vec<Address>,
    pub(crate) imports: Vec<Import>,
    pub(crate) terraform: TerraformBlock,
}

impl Module {
    /// Its resources and named values, which are nearly all of any module.
    pub(crate) fn block_count(&self) -> usize {
        self.resources.len() + self.variables.len() + self.locals.len() + self.outputs.len()
    }
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) name: SmolStr,
    pub(crate) span: Span,
    /// As written: `"list"` in 0.11, `list(string)` later. The string of a later JSON file is parsed.
    pub(crate) ty: Option<Expr>,
    pub(crate) default: Option<Expr>,
    pub(crate) marks: Marks,
    pub(crate) nullable: bool,
    pub(crate) validations: Vec<Validation>,
}

#[derive(Debug)]
pub(crate) struct Validation {
    pub(crate) condition: Expr,
    pub(crate) message: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) name: SmolStr,
    pub(crate) span: Span,
    pub(crate) value: Expr,
    /// What the value is converted to, since Terraform 1.15.
    pub(crate) ty: Option<Expr>,
    pub(crate) marks: Marks,
    pub(crate) depends_on: Vec<Dependency>,
    /// The conditions and messages of `precondition` blocks.
    pub(crate) conditions: Vec<Expr>,
}

#[derive(Debug)]
pub(crate) struct Resource {
    pub(crate) name: ResourceName,
    pub(crate) span: Span,
    pub(crate) repetition: Repetition,
    /// From `provider`, or else from the first word of the type.
    pub(crate) provider: ProviderName,
    pub(crate) depends_on: Vec<Dependency>,
    /// What the provider sees: everything but the meta-arguments. `dynamic` blocks are among it,
    /// as blocks, in JSON too.
    pub(crate) body: Body,
    pub(crate) lifecycle: Lifecycle,
    pub(crate) connection: Option<Body>,
    pub(crate) provisioners: Vec<Provisioner>,
    /// A data source inside a `check` block, whose failures are only warnings.
    pub(crate) in_check: bool,
}

#[derive(Debug, Default)]
pub(crate) enum Repetition {
    #[default]
    Single,
    Count(Expr),
    ForEach(Expr),
    /// OpenTofu's `lifecycle { enabled = … }`.
    Enabled(Expr),
}

impl Repetition {
    pub(crate) fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Single => None,
            Self::Count(expr) | Self::ForEach(expr) | Self::Enabled(expr) => Some(expr),
        }
    }
}

/// An entry of `depends_on`, whether it was quoted or not.
#[derive(Debug)]
pub(crate) struct Dependency {
    pub(crate) reference: Reference,
    pub(crate) span: Span,
}

#[derive(Debug, Default)]
pub(crate) struct Lifecycle {
    pub(crate) create_before_destroy: bool,
    pub(crate) prevent_destroy: bool,
    /// `destroy = false`: an object that goes is only taken out of the state.
    pub(crate) forgets: bool,
    /// The actions that its `action_trigger` blocks name.
    pub(crate) actions: Vec<Expr>,
    /// Each entry as a path of names and keys: `["tags", "Name"]`. The empty path is everything.
    pub(crate) ignore_changes: Vec<Vec<SmolStr>>,
    pub(crate) replace_triggered_by: Vec<Expr>,
    /// The conditions and messages of `precondition` and `postcondition` blocks.
    pub(crate) conditions: Vec<Expr>,
}

#[derive(Debug)]
pub(crate) struct Provisioner {
    pub(crate) kind: Name,
    pub(crate) on_destroy: bool,
    /// Without `when`, `on_failure` and `connection`.
    pub(crate) body: Body,
    pub(crate) connection: Option<Body>,
}

#[derive(Debug)]
pub(crate) struct ModuleCall {
    pub(crate) name: SmolStr,
    pub(crate) span: Span,
    pub(crate) source: Expr,
    pub(crate) version: Option<Expr>,
    pub(crate) repetition: Repetition,
    pub(crate) depends_on: Vec<Dependency>,
    /// The child's name for a provider, then the caller's. `None` without a `providers` argument.
    pub(crate) providers: Option<Vec<(ProviderName, ProviderName)>>,
    /// One for each name. A 0.11 map that is written as blocks is one `Record`.
    pub(crate) arguments: Vec<Attribute>,
}

#[derive(Debug)]
pub(crate) struct Provider {
    pub(crate) name: ProviderName,
    pub(crate) span: Span,
    pub(crate) version: Option<SmolStr>,
    /// OpenTofu only.
    pub(crate) for_each: Option<Expr>,
    /// Without `alias`, `version` and `for_each`.
    pub(crate) body: Body,
}

/// A `moved` block. Both addresses are relative to its module.
#[derive(Debug)]
pub(crate) struct Move {
    pub(crate) span: Span,
    pub(crate) from: Address,
    pub(crate) to: Address,
}

#[derive(Debug)]
pub(crate) struct Import {
    pub(crate) span: Span,
    /// Its keys may be expressions.
    pub(crate) to: Dependency,
    /// `id`, or else `identity`.
    pub(crate) id: Expr,
    pub(crate) for_each: Option<Expr>,
}

/// What the `terraform` blocks say.
#[derive(Debug, Default)]
pub(crate) struct TerraformBlock {
    /// Each constraint, with the span of its string.
    pub(crate) required_versions: Vec<Name>,
    pub(crate) required_providers: Vec<Requirement>,
    /// The type of the backend (`cloud` for that block), and its settings.
    pub(crate) backend: Option<(Name, Body)>,
    pub(crate) has_encryption: bool,
}

#[derive(Debug)]
pub(crate) struct Requirement {
    pub(crate) name: SmolStr,
    pub(crate) source: Option<SmolStr>,
    pub(crate) version: Option<SmolStr>,
}
