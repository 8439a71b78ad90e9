//! A value as JSON, with `null` for each hole, and the holes listed beside it.

use serde_json::{Value, json};

use super::{Answer, Awaited, Hole, Shown};
use crate::{report::json, rules::origin};

impl Answer<'_> {
    pub(crate) fn json(&self) -> String {
        let project = self.graph.project;
        let mut holes = Vec::new();
        let value = self.value(&self.shown, &mut Vec::new(), &mut holes);
        json::document(&json!({
            "format_version": json::FORMAT_VERSION,
            "terraform": project.release.to_string(),
            "state": project.state_origin,
            "known": self.shown.holes().iter().all(|hole| hole.causes.is_empty()),
            "value": value,
            "holes": holes,
        }))
    }

    fn value(&self, shown: &Shown, path: &mut Vec<Value>, holes: &mut Vec<Value>) -> Value {
        let mut member = |step: Value, shown| {
            path.push(step);
            let value = self.value(shown, path, holes);
            path.pop();
            value
        };
        match shown {
            Shown::Null => Value::Null,
            Shown::Bool(flag) => (*flag).into(),
            Shown::Number(number) => number.as_integer().map_or(number.as_float().into(), Value::from),
            Shown::String(text) => text.as_str().into(),
            Shown::List(_, elements) => {
                elements.iter().enumerate().map(|(at, it)| member(at.into(), it)).collect()
            }
            Shown::Map(entries) => {
                entries.iter().map(|(key, it)| (key.as_str(), member(key.as_str().into(), it))).collect()
            }
            Shown::Template(_) | Shown::Hole(_) => {
                let mut hole = self.part(shown);
                hole["path"] = path.clone().into();
                holes.push(hole);
                Value::Null
            }
        }
    }

    fn part(&self, shown: &Shown) -> Value {
        match shown {
            Shown::Hole(hole) => self.details(hole),
            Shown::Template(parts) => {
                json!({"kind": "template", "parts": parts.iter().map(|part| self.part(part)).collect::<Value>()})
            }
            known => self.value(known, &mut Vec::new(), &mut Vec::new()),
        }
    }

    fn details(&self, hole: &Hole) -> Value {
        let hinge = |missing| origin::hinge(self.graph, missing).0;
        let cause = |cause: &Awaited| {
            let mut told = json::cause(&self.graph.project.files.sources, &cause.origin);
            told["reference"] = cause.subject.as_str().into();
            told
        };
        let kind = match hole {
            Hole { is_sensitive: true, .. } => "sensitive",
            Hole { missing: Some(_), .. } => "opaque",
            _ => "unknown",
        };
        let of_cause = hole.causes.first().and_then(|first| first.certainty.hinge());
        json!({
            "kind": kind,
            "hinges_on": hole.missing.as_ref().or(of_cause).map(hinge),
            "causes": hole.causes.iter().map(cause).collect::<Value>(),
        })
    }
}
