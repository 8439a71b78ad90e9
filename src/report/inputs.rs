//! What `inputs` prints.

use std::fmt::Write;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{counted, inert, json, listed};
use crate::{
    graph::Graph,
    inputs::{Blockage, Input, Need, Requirement},
    rules::origin,
    value::MissingInput,
};

/// The most objects and alternative conditions that are named, unless all are asked for.
const FEW: usize = 3;

/// All that asks the same of one part: always, or under any of some conditions.
struct Row {
    subject: String,
    need: &'static str,
    when: String,
    blocks: String,
}

pub(crate) fn text(graph: &Graph, inputs: &[Input], verbose: bool) -> String {
    let mut text = String::new();
    let plain = |text: &str| inert(text).into_owned();
    for row in inputs.iter().flat_map(|input| rows(graph, input, verbose, &plain)) {
        let when = if row.when.is_empty() { row.when } else { format!(", {}", row.when) };
        let _ = writeln!(text, "{}: {}{when}\n  or it blocks {}", row.subject, row.need, row.blocks);
    }
    let free = inputs.iter().filter(|input| input.requirements.is_empty()).collect_vec();
    if !free.is_empty() {
        let names = free.iter().map(|input| plain(&input.variable.name));
        let _ = writeln!(
            text,
            "{}May be unknown: {}",
            if text.is_empty() { "" } else { "\n" },
            listed(names, usize::MAX)
        );
    }
    let (project, bound) = (graph.project, inputs.len() - free.len());
    let verdict = match inputs.len() {
        0 => "this module has no inputs".into(),
        all => format!("callers must know something of {bound} of {} at plan time", counted(all, "input")),
    };
    let summary = format!("{} (from {}): {verdict}", project.release.title(), project.release_origin);
    format!("{text}{}# {}\n", if text.is_empty() { "" } else { "\n" }, inert(&summary))
}

pub(crate) fn markdown(graph: &Graph, inputs: &[Input], verbose: bool) -> String {
    let mut table = String::new();
    for Row { subject, need, when, blocks } in inputs.iter().flat_map(|it| rows(graph, it, verbose, &code)) {
        let when = if when.is_empty() { "always" } else { &when };
        let _ = writeln!(table, "| {subject} | {need} | {when} | {blocks} |");
    }
    let release = graph.project.release.title();
    if table.is_empty() {
        return format!("On {release}, any input may be unknown until apply.\n");
    }
    format!(
        "| Input | Must be known at plan time | When | Or it blocks |\n| --- | --- | --- | --- |\n{table}\n\
         On {release}, all else may be unknown until apply.\n"
    )
}

/// A code span in a table, in which nothing is taken for markup.
fn code(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    // A backslash of the user's would undo the escape of a bar after it.
    format!("{fence}{pad}{}{pad}{fence}", inert(text).replace("\\|", "\\ |").replace('|', "\\|"))
}

/// `name` spells each name that comes from the configuration.
fn rows(graph: &Graph, input: &Input, verbose: bool, name: &dyn Fn(&str) -> String) -> Vec<Row> {
    let most = if verbose { usize::MAX } else { FEW };
    let key = |it: &&Requirement| (it.part.to_string(), it.need, it.conditions.is_empty());
    let row = |part: String, need: Need, alike: Vec<&Requirement>| {
        let blocks = alike.iter().flat_map(|it| &it.blocks).collect_vec();
        let (part, need) = match part.strip_suffix("[*]") {
            Some(collection) if need == Need::Value => (collection, "its value, with every element"),
            _ if let (Some(collection), Need::Value) = (part.strip_suffix("[?]"), need) => {
                (collection, "the elements that the module picks")
            }
            _ => (part.as_str(), need.words().1),
        };
        Row {
            subject: name(&format!("{}{part}", input.variable.name)),
            need,
            when: when(graph, &alike, most, name),
            blocks: blocked(graph, &blocks, most, name),
        }
    };
    let told = input.requirements.iter().filter(|it| !is_implied(it, input));
    told.chunk_by(key).into_iter().map(|((part, need, _), alike)| row(part, need, alike.collect())).collect()
}

/// The length or the keys go without saying, where each element must be known anyway.
fn is_implied(requirement: &Requirement, input: &Input) -> bool {
    let elements = format!("{}[*]", requirement.part);
    matches!(requirement.need, Need::Length | Need::Keys)
        && input.requirements.iter().any(|other| {
            other.need == Need::Value
                && other.part.to_string() == elements
                && other.conditions == requirement.conditions
                && other.blocks.len() >= requirement.blocks.len()
        })
}

fn when(graph: &Graph, alike: &[&Requirement], most: usize, name: &dyn Fn(&str) -> String) -> String {
    let all_of = |requirement: &&Requirement| {
        let mut conditions = requirement.conditions.iter().map(|condition| match condition.value {
            Some(value) => name(&format!("{} = {value}", condition.input)),
            None => format!("{} is set", name(&condition.input)),
        });
        conditions.join(" and ")
    };
    let mut ways = alike.iter().map(all_of).filter(|way| !way.is_empty()).unique().collect_vec();
    if ways.len() > most {
        let rest = ways.drain(most - 1..).count();
        ways.push(format!("in {}", counted(rest, "other case")));
    }
    let conditions = (!ways.is_empty()).then(|| format!("if {}", ways.join(", or ")));
    let hinges: Option<Vec<&MissingInput>> =
        alike.iter().flat_map(|it| &it.blocks).map(|it| it.certainty.hinge()).collect();
    let hinge = hinges.and_then(|hinges| hinges.first().copied()).map(|missing| match missing {
        MissingInput::Variable(other) => format!("depending on {}", name(other)),
        MissingInput::DataSource(object) | MissingInput::Module(object) => {
            format!("depending on {}", name(&graph.address(*object)))
        }
        MissingInput::Provider(_) => "depending on the provider".into(),
        _ => "perhaps".into(),
    });
    conditions.into_iter().chain(hinge).join(", ")
}

/// `count of a and b; for_each of c`
fn blocked(graph: &Graph, blocks: &[&Blockage], most: usize, name: &dyn Fn(&str) -> String) -> String {
    let of = |argument: &str| {
        let objects = blocks.iter().filter(|block| block.argument == argument).map(|block| block.object);
        let addresses = objects.unique().map(|object| name(&graph.address(object)));
        let argument = if argument.contains(' ') { argument.to_owned() } else { name(argument) };
        format!("{argument} of {}", listed(addresses, most))
    };
    blocks.iter().map(|block| block.argument.as_str()).unique().map(of).join("; ")
}

pub(crate) fn json(graph: &Graph, inputs: &[Input]) -> String {
    let sources = &graph.project.files.sources;
    let block = |block: &Blockage| {
        json!({
            "address": graph.address(block.object),
            "argument": block.argument.as_str(),
            "location": json::location(sources, block.span),
            "hinges_on": block.certainty.hinge().map(|missing| origin::hinge(graph, missing).0),
        })
    };
    let requirement = |it: &Requirement| {
        let conditions =
            it.conditions.iter().map(|it| json!({"input": it.input.as_str(), "value": it.value}));
        json!({
            "part": it.part.to_string(),
            "need": it.need.words().0,
            "when": conditions.collect::<Value>(),
            "blocks": it.blocks.iter().map(block).collect::<Value>(),
        })
    };
    let input = |input: &Input| {
        json!({
            "name": input.variable.name.as_str(),
            "location": json::location(sources, input.variable.span),
            "need": input.need().map_or("nothing", |need| need.words().0),
            "requirements": input.requirements.iter().map(requirement).collect::<Value>(),
        })
    };
    json::document(&json!({
        "format_version": json::FORMAT_VERSION,
        "terraform": graph.project.release.to_string(),
        "inputs": inputs.iter().map(input).collect::<Value>(),
    }))
}

impl Need {
    /// For programs, and for people.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Null => ("null", "whether it is null"),
            Self::Empty => ("empty", "whether it is null or empty"),
            Self::Length => ("length", "its length"),
            Self::Keys => ("keys", "its keys"),
            Self::Value => ("value", "its value"),
        }
    }
}
