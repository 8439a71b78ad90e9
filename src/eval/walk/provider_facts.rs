//! What providers do when their settings are unknown, as observed on the real ones.
//!
//! Each takes an unknown setting as unset, and falls back on the environment and its defaults. So a
//! plan fails only where the provider checks the setting, or calls its server.

/// One provider. A setting is named by its path, with a dot after each block.
pub(super) struct Facts {
    pub(super) providers: &'static [&'static str],
    /// The first rule that applies to a setting counts. Settings without one block nothing.
    pub(super) rules: &'static [Rule],
    /// Data sources that never call the server. A leading `*` matches any start.
    pub(super) offline: &'static [&'static str],
    /// Resources that call the server even to be created, with the argument that makes them do so.
    pub(super) eager: &'static [(&'static str, Option<&'static str>)],
}

pub(super) struct Rule {
    pub(super) unknown: &'static [&'static str],
    /// It applies only where one of these is set and known, if there are any.
    pub(super) beside: &'static [&'static str],
    pub(super) effect: Effect,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Effect {
    /// The provider block itself fails.
    Refuses,
    /// The same, unless the environment has a substitute.
    MayRefuse,
    /// Each call to the server fails.
    Disconnects,
    /// Calls go to another server or account.
    Misdirects,
    /// A resource that does not set the argument of that name itself may fail to plan.
    LeavesUnset,
}

const fn rule(unknown: &'static [&'static str], effect: Effect) -> Rule {
    Rule { unknown, beside: &[], effect }
}

const CLUSTER: &[&str] = &[
    "host",
    "config_path",
    "config_paths",
    "config_context",
    "token",
    "username",
    "password",
    "client_certificate",
    "client_key",
    "cluster_ca_certificate",
    "exec",
];

pub(super) const FACTS: &[Facts] = &[
    Facts {
        providers: &["aws"],
        rules: &[
            rule(&["region"], Effect::Refuses),
            rule(&["access_key", "secret_key"], Effect::MayRefuse),
            rule(&["assume_role", "assume_role_with_web_identity", "profile", "token"], Effect::Misdirects),
        ],
        offline: &["aws_iam_policy_document", "aws_arn", "aws_partition", "aws_region", "aws_default_tags"],
        eager: &[],
    },
    Facts {
        providers: &["google", "google-beta"],
        rules: &[
            rule(&["project"], Effect::LeavesUnset),
            rule(&["credentials", "access_token", "impersonate_service_account"], Effect::Misdirects),
        ],
        offline: &["google_iam_policy"],
        eager: &[],
    },
    Facts {
        providers: &["azurerm"],
        rules: &[
            Rule { unknown: &["subscription_id"], beside: &["use_cli=false"], effect: Effect::Refuses },
            rule(&["subscription_id", "tenant_id", "client_id", "client_secret"], Effect::Misdirects),
        ],
        offline: &[],
        eager: &[],
    },
    Facts {
        providers: &["kubernetes"],
        rules: &[
            Rule {
                unknown: &["host", "config_context"],
                beside: &["config_path", "config_paths"],
                effect: Effect::Misdirects,
            },
            Rule {
                unknown: &["host"],
                beside: &["cluster_ca_certificate", "tls_server_name", "proxy_url", "insecure=true"],
                effect: Effect::Refuses,
            },
            Rule { unknown: &["config_path"], beside: &["config_context"], effect: Effect::Refuses },
            rule(CLUSTER, Effect::Disconnects),
        ],
        offline: &[],
        eager: &[("kubernetes_manifest", None)],
    },
    Facts {
        providers: &["helm"],
        // Version 2, which writes the settings as a block, fails. Version 3 plans the release as new.
        rules: &[rule(&["kubernetes.0"], Effect::Disconnects), rule(&["kubernetes"], Effect::Misdirects)],
        offline: &["helm_template"],
        eager: &[("helm_template", Some("validate"))],
    },
    Facts {
        providers: &["kubectl"],
        rules: &[rule(CLUSTER, Effect::Disconnects)],
        offline: &["*_documents", "kubectl_filename_list"],
        eager: &[],
    },
    Facts {
        providers: &["postgresql"],
        rules: &[rule(&["host", "port", "username", "password", "database"], Effect::Disconnects)],
        offline: &[],
        eager: &[],
    },
    Facts {
        providers: &["mysql"],
        rules: &[rule(&["endpoint", "username", "password"], Effect::Disconnects)],
        offline: &[],
        eager: &[("mysql_user", Some("max_user_connections")), ("mysql_user", Some("max_statement_time"))],
    },
    Facts {
        providers: &["vault"],
        rules: &[rule(&["address", "token", "auth_login", "auth_login_userpass"], Effect::Disconnects)],
        offline: &["vault_policy_document"],
        eager: &[],
    },
];
