/// The kind of a finding. The names are a promise to users' scripts and settings.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Rule {
    Syntax,
    InvalidConfiguration,
    InvalidValue,
    UndeclaredReference,
    UnknownFunction,
    AbsentInstance,
    Cycle,
    Limit,
    NewerFeature,
    ModuleNotInstalled,
    StateNotRead,
    MissingOutput,
    CollapsedList,
    CollapsedBlocks,
    BracketedMap,
    ShortenedList,
    UnknownMapKey,
    UnknownCount,
    UnknownForEach,
    UnknownProviderSetting,
    UnknownImportId,
    UnknownManifest,
    UnservedKind,
    InconsistentFinalPlan,
    PreventDestroy,
    StaleIndex,
    AssumedMatch,
    AssumedLength,
    AssumedType,
    UnboundTemplateName,
    UnusedIgnore,
    ChangedStages,
    ChangedValue,
    SetOrder,
    ByteLength,
    UnknownSchema,
    ProviderVersion,
    RemoteModule,
    RemovedFeature,
    Renamed,
    KeptQuirk,
    SharedFile,
    SecretFile,
    AbsentFromState,
    DeferredRead,
    /// One of `rules::advisory`, by its name.
    #[strum(disabled)]
    Advisory(&'static str),
}

impl Rule {
    pub(crate) fn name(self) -> &'static str {
        if let Self::Advisory(name) = self { name } else { self.into() }
    }
}
