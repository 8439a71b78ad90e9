//! The edits that give each reader of the old keys what it had.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    Attempt,
    family::{Family, Member, Tie},
    keys::Keyed,
};
use crate::{
    address::ObjectId,
    diagnostic::Edit,
    graph::Referent,
    source::Span,
    syntax::{Block, Body, Expr, ExprKind, Item, Reference, StepKind},
};

/// With the code of a map from each new key to the old one.
pub(super) fn edits(family: &Family, keyed: Keyed) -> Attempt<(Vec<Edit>, String)> {
    let first = family.members[0].object;
    let is_map_of_keys = keyed.code == keyed.old_keys;
    let name = free_name(family, &format!("{}_keys", family.label(first)));
    let is_named =
        is_map_of_keys && keyed.code.strip_prefix("local.").is_some_and(crate::syntax::text::is_identifier);
    let keys = if is_named { keyed.code.clone() } else { format!("local.{name}") };
    let mut readers = Readers {
        family,
        keys,
        steps: keyed.steps,
        edits: keyed.edits,
        views: BTreeMap::new(),
        reads_keys: false,
        obstacle: None,
    };
    for block in family.blocks() {
        let member =
            family.members.iter().find(|it| block.kind.span.to(block.body.span).contains(it.each.span));
        readers.body(&block.body, block, member, matches!(&*block.kind.text, "import" | "removed"));
    }
    let Readers { keys, mut edits, views, reads_keys, obstacle, .. } = readers;
    obstacle.map_or(Ok(()), Err)?;
    let each = if reads_keys && is_map_of_keys { &keys } else { &keyed.code };
    let twins = family.members.iter().filter(|it| matches!(it.tie, Tie::Twin));
    edits.extend(twins.map(|it| Edit::replace(it.each.span, each)));
    let old_keys = (reads_keys && !is_named).then(|| {
        format!(
            "# What each instance was keyed by before it had a constant key.\n{name} = {}",
            keyed.old_keys
        )
    });
    let views = views.iter().map(|(object, view)| {
        format!("{view} = {{ for key, item in {} : {keys}[key] => item }}", family.graph[*object].name())
    });
    let locals = old_keys.into_iter().chain(views).join("\n\n");
    let home =
        family.blocks().find(|it| it.body.span.contains(family.each.span)).filter(|_| !locals.is_empty());
    edits.extend(home.map(|it| Edit::after(it.body.span, format!("\n\nlocals {{\n{locals}\n}}"))));
    Ok((edits, keyed.old_keys))
}

fn free_name(family: &Family, wanted: &str) -> String {
    let locals = &family.graph.project.modules[family.module].config.locals;
    let mut name = wanted.to_owned();
    while locals.iter().any(|it| it.name.text == name) {
        name.push('_');
    }
    name
}

struct Readers<'a> {
    family: &'a Family<'a>,
    /// The local that maps each new key to the old one.
    keys: String,
    steps: Option<String>,
    edits: Vec<Edit>,
    /// The name of the local that holds a member's instances under their old keys.
    views: BTreeMap<ObjectId, String>,
    reads_keys: bool,
    obstacle: Option<String>,
}

impl Readers<'_> {
    /// `is_static` where Terraform takes only an address, or only `self` and `each.key`.
    fn body(&mut self, body: &Body, top: &Block, member: Option<&Member>, is_static: bool) {
        let on_destroy =
            body.attribute("when").is_some_and(|it| self.family.text(it.span).contains("destroy"));
        for item in body.items.iter().filter(|it| it.name().text != "depends_on" && top.kind.text != "moved")
        {
            match (item, member) {
                (Item::Block(inner), _) => self.body(&inner.body, top, member, is_static || on_destroy),
                (Item::Attribute(it), Some(Member { each, tie, .. })) if it.value.span == each.span => {
                    self.repetition(each, tie);
                }
                (Item::Attribute(it), _) => self.value(
                    &it.value,
                    member,
                    is_static || on_destroy || it.name.text == "replace_triggered_by",
                ),
            }
        }
    }

    /// A follower gets the new keys by itself, but its `for` may also read them.
    fn repetition(&mut self, each: &Expr, tie: &Tie) {
        let (Tie::Follower(Some(name)), ExprKind::For(over)) = (tie, &each.kind) else { return };
        for part in [&over.value].into_iter().chain(&over.condition) {
            part.visit_references(&mut |it, span| {
                if it.root == name.text {
                    self.reads_keys = true;
                    self.edits.push(Edit::replace(span, format!("{}[{}]", self.keys, name.text)));
                }
            });
        }
    }

    fn value(&mut self, value: &Expr, member: Option<&Member>, is_static: bool) {
        let (family, mut alike) = (self.family, Vec::new());
        value.visit(&mut |expr| alike.extend(keeps_its_meaning(family, expr)));
        value.visit_references(&mut |reference, span| {
            if alike.contains(&span) {
                return;
            }
            let edit = if is_each_key(reference) {
                member.map(|it| self.old_key(it, span))
            } else {
                match family.graph.resolve(family.module, reference) {
                    Ok((
                        Referent::Resource(object)
                        | Referent::Module(object)
                        | Referent::Output { call: object, .. },
                        _,
                    )) if family.has(object) => {
                        let last = usize::from(reference.root == "data");
                        let own_key = reference.steps.get(last + 1).and_then(|it| {
                            if let StepKind::Index(key) = &it.kind { Some(key) } else { None }
                        });
                        // Both have the same new keys.
                        let own_key = own_key.filter(|it| {
                            member.is_some() && matches!(&it.kind, ExprKind::Reference(it) if is_each_key(it))
                        });
                        alike.extend(own_key.map(|it| it.span));
                        own_key
                            .is_none()
                            .then(|| self.view(object, Span { end: reference.steps[last].span.end, ..span }))
                    }
                    _ => None,
                }
            };
            if edit.is_some() && is_static {
                let place = family.graph.project.files.sources.locate(span);
                self.obstacle = Some(format!("its keys are read at {place}, where Terraform takes no local"));
            }
            self.edits.extend(edit);
        });
    }

    fn old_key(&mut self, member: &Member, span: Span) -> Edit {
        let steps = self.steps.as_ref().filter(|_| matches!(member.tie, Tie::Twin));
        self.reads_keys |= steps.is_none();
        Edit::replace(
            span,
            steps.map_or_else(|| format!("{}[each.key]", self.keys), |it| format!("each.value{it}")),
        )
    }

    fn view(&mut self, object: ObjectId, span: Span) -> Edit {
        let (family, label) = (self.family, self.family.label(object));
        let is_shared =
            family.members.iter().any(|it| it.object != object && family.label(it.object) == label);
        let stem = if is_shared { family.graph[object].name().replace('.', "_") } else { label.into() };
        self.reads_keys = true;
        Edit::replace(
            span,
            format!(
                "local.{}",
                self.views.entry(object).or_insert_with(|| free_name(family, &format!("{stem}_by_old_key")))
            ),
        )
    }
}

fn is_each_key(reference: &Reference) -> bool {
    reference.root == "each"
        && matches!(&*reference.steps, [step] if step.attribute().is_some_and(|it| it == "key"))
}

/// The place where `expr` names a member, if neither its keys nor their order bear on the result.
fn keeps_its_meaning<'e>(family: &Family, expr: &'e Expr) -> Option<Span> {
    let only = |expr: &'e Expr, function: &str| expr.call_of(function).and_then(|it| it.arguments.first());
    let elements = |list: &'e Expr| match &list.kind {
        ExprKind::Traversal(base, steps) if matches!(steps.first()?.kind, StepKind::FullSplat) => {
            only(base, "values")
        }
        ExprKind::For(each) if each.head.key.is_none() && each.key.is_none() => {
            Some(only(&each.head.collection, "values").unwrap_or(&each.head.collection))
        }
        _ => only(list, "values"),
    };
    let named = match &expr.kind {
        ExprKind::For(each) if each.head.key.is_none() && each.key.is_some() && !each.groups => {
            only(&each.head.collection, "values").unwrap_or(&each.head.collection)
        }
        _ if let Some(inner) = only(expr, "length") => {
            elements(inner).or(only(inner, "keys")).unwrap_or(inner)
        }
        _ => elements(only(expr, "toset").or(only(expr, "sort"))?)?,
    };
    family.member_at(named).map(|_| named.span)
}
