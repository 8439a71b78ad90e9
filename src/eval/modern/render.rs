//! Templates with variables of their own: `templatefile`, `templatestring` and `template_file`.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{EvalResult, Evaluator, parse_string_template};
use crate::{
    eval::{EvalError, EvalErrorKind, Scope},
    source::Span,
    syntax::{Call, Expr, ExprKind, Loop, Part, text::is_identifier},
    value::{Map, MapKind, MissingInput, Opaque, Type, Value, convert::describe},
};

/// How many templates may render one another, where the release lets them.
const MAX_NESTING: usize = 64;

/// Evaluates `template` with only `variables` in scope.
pub(crate) fn render(template: &Expr, variables: &Map, scope: &dyn Scope) -> EvalResult {
    Evaluator::new(scope).render(template, variables)
}

impl Evaluator<'_> {
    /// A call of `templatefile` or `templatestring`.
    pub(super) fn template_call(&mut self, call: &Call, arguments: &[Value], span: Span) -> EvalResult {
        let name = self.plain_name(call);
        let is_file = name == "templatefile";
        let place = |at: usize| call.arguments.get(at).map_or(span, |argument| argument.span);
        let [source, variables] = arguments else {
            return Err(EvalError::invalid(span, format!("`{name}` takes a template and its variables")));
        };
        if self.rendering > 0 && !self.release.nests_templates() {
            return Err(EvalError::invalid(span, format!("a template cannot call `{name}`")));
        }
        let marks = source.marks() | variables.contents().marks;
        let source = self.required(source, &Type::String, "the template", place(0))?;
        let variables = match self.required(variables, &Type::Any, "the map of variables", place(1))? {
            Value::Resource(resource) => resource.expand(),
            given @ (Value::Map(_) | Value::Opaque(_) | Value::Unknown(_)) => given,
            other => {
                let message =
                    format!("the variables of a template are a map, and this is {}", describe(&other.ty()));
                return Err(EvalError::invalid(place(1), message));
            }
        };
        let ty = if is_file { Type::Any } else { Type::String };
        let template = match (&source, &variables) {
            (Value::Unknown(_), _) | (_, Value::Unknown(_)) => {
                return Ok(self.undetermined(ty, arguments).unwrap_or(source).marked(marks));
            }
            (Value::String(path), _) if is_file => {
                self.scope.templates().unwrap_or(&self.templates).get(self.scope.files(), path, place(0))?
            }
            (Value::String(text), _) => Some(parse_string_template(text, place(0))?),
            _ => None,
        };
        let Some(template) = template else {
            // The file may be generated before the run, and may or may not print an unknown variable.
            let missing = Opaque::derived(ty.clone(), [&source])
                .unwrap_or_else(|| Opaque::new(ty.clone(), MissingInput::Function(name.into())));
            let result = variables.trace().map(|trace| Value::unknown(ty, trace).only_if(&missing));
            return Ok(result.unwrap_or_else(|| missing.into()).marked(marks));
        };
        let variables = bound_variables(&template, variables);
        if self.release.checks_template_names() && !variables.keys().all(|key| is_identifier(key)) {
            return Err(EvalError::invalid(place(1), "a key of this map is no valid name for a variable"));
        }
        if is_file {
            self.scope.rendered(&template);
        }
        let result = self.render(&template, &variables)?;
        let result =
            if is_file { result } else { self.required(&result, &ty, "the template's result", span)? };
        Ok(result.marked(marks))
    }

    fn render(&mut self, template: &Expr, variables: &Map) -> EvalResult {
        check_names(template, variables)?;
        self.count_round(template.span)?;
        if self.rendering >= MAX_NESTING {
            let message = format!("templates render one another more than {MAX_NESTING} levels deep");
            return Err(EvalError::new(template.span, EvalErrorKind::Limit(message)));
        }
        let bindings = variables.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        let outer = std::mem::replace(&mut self.bindings, bindings);
        self.rendering += 1;
        let result = self.value(template);
        self.rendering -= 1;
        self.bindings = outer;
        result
    }
}

/// An opaque map is taken to have each name that the template uses.
fn bound_variables(template: &Expr, variables: Value) -> Map {
    let mut bound = BTreeMap::new();
    match variables {
        Value::Map(map) => return map,
        Value::Opaque(opaque) => template.visit_references(&mut |reference, _| {
            let element = opaque.element().filter(|element| !element.is_wholly_known());
            let value =
                element.map_or_else(|| opaque.like(Type::Any).into(), |element| element.only_if(&opaque));
            bound.insert(reference.root.clone(), value);
        }),
        _ => {}
    }
    Map::new(MapKind::Object, bound)
}

/// Terraform looks for every name before it evaluates anything.
fn check_names(template: &Expr, variables: &Map) -> EvalResult<()> {
    let mut unbound = None;
    template.visit_references(&mut |reference, span| {
        if unbound.is_none() && !variables.contains_key(&reference.root) {
            unbound = Some((reference.root.clone(), span));
        }
    });
    let Some((name, span)) = unbound else { return Ok(()) };
    let loops = loops_around(template, span);
    let symbols =
        loops.iter().flat_map(|head| head.key.iter().chain([&head.value])).map(|symbol| &symbol.text);
    let bound: Vec<SmolStr> = variables.keys().chain(symbols).cloned().collect();
    let lone_symbol = loops.iter().rfind(|head| head.key.is_none()).map(|head| head.value.span);
    Err(EvalError::new(span, EvalErrorKind::UnboundTemplateName { name, bound, lone_symbol }))
}

/// The loops whose symbols are in scope at `span`, from the outermost in.
fn loops_around(template: &Expr, span: Span) -> Vec<&Loop> {
    /// Says whether `span` lies in `parts`.
    fn directives<'a>(parts: &'a [Part], span: Span, loops: &mut Vec<&'a Loop>) -> bool {
        parts.iter().any(|part| match part {
            Part::Text(..) => false,
            Part::Interpolation(expr, _) => expr.span.contains(span),
            Part::If { condition, then, otherwise } => {
                condition.span.contains(span)
                    || directives(then, span, loops)
                    || directives(otherwise, span, loops)
            }
            Part::For { head, body } => {
                let inside = directives(body, span, loops);
                loops.extend(inside.then_some(&**head));
                inside || head.collection.span.contains(span)
            }
        })
    }
    let mut loops = Vec::new();
    template.visit(&mut |expr| match &expr.kind {
        ExprKind::Template(parts) => {
            directives(parts, span, &mut loops);
        }
        ExprKind::For(each) if expr.span.contains(span) && !each.head.collection.span.contains(span) => {
            loops.push(&each.head);
        }
        _ => {}
    });
    loops.sort_by_key(|head| head.value.span.start);
    loops
}
