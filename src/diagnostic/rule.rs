macro_rules! rules {
    ($($variant:ident $name:literal,)*) => {
        /// The kind of a finding. The names are a promise to users' scripts and settings.
        #[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
        pub(crate) enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

rules! {
    Syntax "syntax",
    InvalidConfiguration "invalid-configuration",
    InvalidValue "invalid-value",
    UndeclaredReference "undeclared-reference",
    UnknownFunction "unknown-function",
    AbsentInstance "absent-instance",
    Cycle "cycle",
    Limit "limit",
    NewerFeature "newer-feature",
    ModuleNotInstalled "module-not-installed",
    StateNotRead "state-not-read",
    CollapsedList "collapsed-list",
    CollapsedBlocks "collapsed-blocks",
    BracketedMap "bracketed-map",
    ShortenedList "shortened-list",
    UnknownMapKey "unknown-map-key",
    UnknownCount "unknown-count",
    UnknownForEach "unknown-for-each",
    UnknownProviderSetting "unknown-provider-setting",
    UnknownImportId "unknown-import-id",
    UnknownManifest "unknown-manifest",
    UnservedKind "unserved-kind",
    PreventDestroy "prevent-destroy",
    AssumedMatch "assumed-match",
    AssumedLength "assumed-length",
    AssumedType "assumed-type",
    UnboundTemplateName "unbound-template-name",
    EscapedInterpolation "escaped-interpolation",
    UnusedIgnore "unused-ignore",
    ChangedStages "changed-stages",
    PositionalIdentity "positional-identity",
    EmptyInline "empty-inline",
    ChangedValue "changed-value",
    SetOrder "set-order",
    ByteLength "byte-length",
    UnknownSchema "unknown-schema",
    ProviderVersion "provider-version",
    RemoteModule "remote-module",
    RemovedFeature "removed-feature",
    Renamed "renamed",
    KeptQuirk "kept-quirk",
    SharedFile "shared-file",
    SecretFile "secret-file",
    AbsentFromState "absent-from-state",
    DeferredRead "deferred-read",
}
