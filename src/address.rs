//! Names of things in a configuration. They become strings only for output.
//!
//! A block and its instances are different: [`ObjectId`] names a block under one module call, and
//! [`ModuleInstance`] with a [`Key`] picks one instance of it.

use std::{
    fmt::{self, Display, Formatter, Write},
    sync::Arc,
};

use smol_str::SmolStr;

/// A node of the dependency graph: a resource, variable, local, output, provider or module call.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct ObjectId(pub(crate) u32);

impl ObjectId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Mode {
    Managed,
    Data,
    Ephemeral,
    /// An `action` block, which has instances and arguments like a resource, and no attributes.
    Action,
}

/// A resource block within its module: `aws_vpc.main`, `data.aws_ami.base`.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct ResourceName {
    pub(crate) mode: Mode,
    pub(crate) kind: SmolStr,
    pub(crate) name: SmolStr,
}

impl Display for ResourceName {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let prefix = match self.mode {
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Action => "action.",
            Mode::Ephemeral => "ephemeral.",
        };
        write!(f, "{prefix}{}.{}", self.kind, self.name)
    }
}

/// A provider configuration within its module: `aws`, `aws.west`.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct ProviderName {
    pub(crate) name: SmolStr,
    pub(crate) alias: Option<SmolStr>,
}

impl Display for ProviderName {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.alias.iter().try_for_each(|alias| write!(f, ".{alias}"))
    }
}

/// Which instance of a block.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Key {
    /// The only one, of a block with neither `count` nor `for_each`.
    None,
    Index(usize),
    Name(SmolStr),
    /// One that stands for all, where we do not know the keys.
    Any,
}

impl Display for Key {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => write!(f, "[{}]", Quoted(name)),
            Self::Any => f.write_str("[*]"),
        }
    }
}

/// Text as a string literal of 0.12 and later, which Terraform reads back as the same text.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl Quoted<'_> {
    /// What stands between the quotes.
    pub(crate) fn inner(&self) -> String {
        let quoted = self.to_string();
        quoted[1..quoted.len() - 1].to_owned()
    }
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_char('"')?;
        let mut characters = self.0.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                '$' | '%' if characters.peek() == Some(&'{') => write!(f, "{character}{character}")?,
                _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character))?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}

/// One instance of a module: `module.region["east"].module.cell[0]`. The default is the root.
#[derive(Clone, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct ModuleInstance(Arc<[(SmolStr, Key)]>);

impl ModuleInstance {
    /// Its address on its own, with no dot at the end.
    pub(crate) fn name(&self) -> String {
        self.to_string().trim_end_matches('.').to_owned()
    }

    pub(crate) fn child(&self, call: SmolStr, key: Key) -> Self {
        self.0.iter().cloned().chain([(call, key)]).collect()
    }

    pub(crate) fn steps(&self) -> &[(SmolStr, Key)] {
        &self.0
    }

    pub(crate) fn without_keys(&self) -> Self {
        self.0.iter().map(|(call, _)| (call.clone(), Key::None)).collect()
    }

    /// Whether every key is known, so that a `-target` can name this instance.
    pub(crate) fn is_exact(&self) -> bool {
        self.0.iter().all(|(_, key)| *key != Key::Any)
    }
}

impl FromIterator<(SmolStr, Key)> for ModuleInstance {
    fn from_iter<I: IntoIterator<Item = (SmolStr, Key)>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

/// Prints as a prefix, with a dot after each step, so that a name can follow.
impl Display for ModuleInstance {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(call, key)| write!(f, "module.{call}{key}."))
    }
}

/// A resource or a module call, or one instance of it, as `moved` blocks and the state name them.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Address {
    pub(crate) module: ModuleInstance,
    /// `None` where the address ends at a module call.
    pub(crate) resource: Option<(ResourceName, Key)>,
}

impl Address {
    pub(crate) fn instance(module: &ModuleInstance, name: &ResourceName, key: &Key) -> Self {
        Self { module: module.clone(), resource: Some((name.clone(), key.clone())) }
    }

    /// The key of its last step.
    pub(crate) fn key(&self) -> &Key {
        let of_module = || self.module.steps().last().map_or(&Key::None, |(_, key)| key);
        self.resource.as_ref().map_or_else(of_module, |(_, key)| key)
    }

    /// Another instance of the same resource or module call.
    pub(crate) fn with_key(&self, key: Key) -> Self {
        match (&self.resource, self.module.steps().split_last()) {
            (Some((name, _)), _) => Self::instance(&self.module, name, &key),
            (None, Some(((call, _), outer))) => {
                Self { module: outer.iter().cloned().chain([(call.clone(), key)]).collect(), resource: None }
            }
            (None, None) => self.clone(),
        }
    }

    /// The resource of an instance, in the same instance of its module.
    pub(crate) fn without_key(&self) -> Self {
        Self {
            module: self.module.clone(),
            resource: self.resource.clone().map(|(name, _)| (name, Key::None)),
        }
    }

    /// The block that it is an instance of.
    pub(crate) fn without_keys(&self) -> Self {
        Self { module: self.module.without_keys(), ..self.without_key() }
    }

    /// Whether it selects `other` as a `-target` does: only its last step stands for any key.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        let covers = |own: &Key, other: &Key| *own == Key::None || own == other;
        match (&self.resource, &other.resource, self.module.steps().split_last()) {
            (Some((name, key)), Some((other_name, other_key)), _) => {
                self.module == other.module && name == other_name && covers(key, other_key)
            }
            (None, _, Some(((call, key), leading))) => {
                let next = other.module.steps().strip_prefix(leading).and_then(<[_]>::first);
                next.is_some_and(|(other_call, other_key)| call == other_call && covers(key, other_key))
            }
            _ => false,
        }
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.resource {
            Some((name, key)) => write!(f, "{}{name}{key}", self.module),
            None => f.write_str(&self.module.name()),
        }
    }
}
