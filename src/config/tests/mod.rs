mod addresses;
mod blocks;
mod json;
mod overrides;

use itertools::Itertools;

use super::{Module, blocks_from_json, module};
use crate::{
    release::Release,
    source::Sources,
    syntax::{self, Body, Expr, File, Item, legacy, modern},
};

const BOTH: [Release; 2] = [Release::V0_11, Release::V1];

struct Decoded {
    module: Module,
    /// The message of each finding.
    messages: Vec<String>,
    sources: Sources,
}

/// The first text is an ordinary file, and any others override it. One that starts with `{` is JSON.
fn decode(release: Release, texts: &[&str]) -> Decoded {
    let sources = Sources::default();
    let parse = |text: &&str| -> File {
        let file = sources.add("main.tf", (*text).to_owned());
        let parsed = if text.starts_with('{') {
            syntax::json::parse_file(text, file, release)
                .and_then(|json| blocks_from_json(json, text, release))
        } else if release.is_legacy() {
            legacy::parse_configuration(text, file)
        } else {
            modern::parse_file(text, file)
        };
        parsed.unwrap()
    };
    let mut primary = texts.iter().map(parse).collect_vec();
    let overrides = primary.split_off(1);
    let (module, findings) = module(primary, overrides, release, &sources);
    Decoded { module, messages: findings.into_iter().map(|finding| finding.message).collect(), sources }
}

fn valid(release: Release, texts: &[&str]) -> Decoded {
    let decoded = decode(release, texts);
    assert_eq!(decoded.messages, [""; 0]);
    decoded
}

/// A resource with one item on each line.
fn resource(items: &[&str]) -> String {
    format!("resource \"a_b\" \"c\" {{\n{}\n}}\n", items.join("\n"))
}

impl Decoded {
    fn text(&self, expr: &Expr) -> &str {
        self.sources.text(expr.span)
    }

    /// The items as written, sorted.
    fn items(&self, body: &Body) -> String {
        body.items.iter().map(Item::span).map(|span| self.sources.text(span)).sorted().join("; ")
    }
}
