//! A certificate whose provider plans one validation option for each name that it knows.

use itertools::Itertools;

use super::{
    InstanceScope,
    instance::{Instance, Status},
};
use crate::{
    config::Resource,
    eval::Inconsistency,
    value::{Certainty, ListKind, MapKind, Opaque, Type, Value, convert::without_marks},
};

const OPTIONS: &str = "domain_validation_options";
const OTHER_NAMES: &str = "subject_alternative_names";
const RECORD: [&str; 3] = ["resource_record_name", "resource_record_type", "resource_record_value"];

impl InstanceScope<'_> {
    pub(super) fn validation_options(
        &self,
        resource: &Resource,
        instance: &Instance,
    ) -> Option<(&'static str, Value)> {
        let provider = self.graph().provider_of(self.object)?;
        provider
            .facts
            .certificate
            .as_ref()
            .filter(|it| it.kind == resource.name.kind && provider.is_since(it.since))?;
        if matches!(instance.status, Status::Stored { .. }) {
            return None;
        }
        let ty = instance.schema()?.field(OPTIONS)?.ty.clone();
        let argument = |name| instance.arguments.get(name).map(without_marks);
        let (Some(domain), Some(method)) = (argument("domain_name"), argument("validation_method")) else {
            return Some((OPTIONS, instance.computed(OPTIONS, ty)));
        };
        // Once these are known, so are the names, without the certificate.
        if let Some(trace) = Value::undetermined(Type::Any, [&domain, &method]).and_then(|it| it.trace()) {
            let is_done = matches!(instance.status, Status::Settled(_));
            return Some((
                OPTIONS,
                if is_done {
                    instance.computed(OPTIONS, ty)
                } else {
                    Value::unknown(ty, trace.through(instance.hop()))
                },
            ));
        }
        // Whoever reads the options of a method that we were not shown is taken to use DNS.
        if method.as_str().is_some_and(|it| it != "DNS") {
            return Some((OPTIONS, instance.computed(OPTIONS, ty)));
        }
        let mut others = argument(OTHER_NAMES).unwrap_or(Value::NULL);
        if let Some(trace) = others.trace() {
            self.inconsistent(Inconsistency::CertificateName, OTHER_NAMES, trace, &Certainty::Certain);
            others = Value::NULL;
        }
        let option = |name: Value| {
            let record = RECORD.map(|field| (field.into(), instance.computed(OPTIONS, Type::String)));
            Value::map(MapKind::Object, [("domain_name".into(), name)].into_iter().chain(record))
        };
        let names = match &others {
            Value::List(others) => others.iter().chain([&domain]).collect_vec(),
            _ => vec![&domain],
        };
        let options = if let Some(mut all) = Opaque::derived(ty, [&domain, &others]) {
            let most = if matches!(others, Value::Opaque(_)) { f64::INFINITY } else { names.len() as f64 };
            (all.refinements.range, all.refinements.not_null) = (Some((1.0, most)), true);
            Opaque { element: Some(option(all.like(Type::String).into())), ..all }.into()
        } else {
            let names = names.into_iter().filter_map(Value::as_str).sorted().dedup();
            Value::list(ListKind::Set, names.map(|it| option(it.clone().into())))
        };
        Some((OPTIONS, options))
    }
}
