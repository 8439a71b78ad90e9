//! Analyses many roots, each after those that it reads and with their outputs.

mod plan;
mod roots;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rayon::prelude::*;

pub(super) use self::{
    plan::{graph, plan},
    roots::{Roots, load_units_around, units_around},
};
use super::{
    Error, output,
    shared::{Loaded, Shared, Upstream},
};
use crate::{
    check::slashed,
    diagnostic::{Finding, Rule, Severity},
    estate::{Exchange, Order, without_nulls},
    load::{self, StateSource},
    rules::{self, Analysis, Memory, Outcome},
    state::Location,
    terragrunt::{self, Outputs},
};

/// Every path is absolute, with its links followed.
pub(super) struct Estate<T> {
    /// In running order.
    pub(super) roots: Vec<Member<T>>,
    pub(super) cycles: Vec<Vec<PathBuf>>,
}

pub(super) struct Member<T> {
    pub(super) folder: PathBuf,
    pub(super) after: BTreeSet<PathBuf>,
    /// How many roots come before it, along the longest path.
    pub(super) level: usize,
    pub(super) is_excluded: bool,
    /// A plain folder with no sign that it is ever applied.
    is_spare: bool,
    pub(super) result: Result<T, Error>,
}

/// What is left of a root once it is analysed.
struct Done<T> {
    result: Option<Result<T, Error>>,
    exchange: Exchange,
    location: Option<Location>,
    is_spare: bool,
}

struct Survey<'a, T> {
    shared: &'a Shared,
    state: &'a StateSource,
    asked: &'a BTreeSet<PathBuf>,
    units: &'a BTreeMap<PathBuf, terragrunt::Unit>,
    after: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    excluded: BTreeSet<PathBuf>,
    done: BTreeMap<PathBuf, Done<T>>,
}

impl<T: Send + Sync> Estate<T> {
    /// `keep` takes what is wanted of each root, so that only a few are in memory at a time.
    pub(super) fn of(
        shared: &Shared,
        roots: &Roots,
        state: &StateSource,
        keep: impl Fn(Loaded, Analysis) -> T + Sync,
    ) -> Self {
        let mut survey = Survey::new(shared, roots, state);
        let order = survey.run(&keep);
        let read: BTreeSet<_> = survey.after.values().flatten().cloned().collect();
        let levels = order
            .levels
            .into_iter()
            .enumerate()
            .flat_map(|(level, all)| all.into_iter().map(move |it| (level, it)));
        let roots = levels.filter_map(|(level, folder)| {
            let (done, after) = (survey.done.remove(&folder)?, survey.after.remove(&folder)?);
            let is_spare = done.is_spare && after.is_empty() && !read.contains(&folder);
            let is_excluded = survey.excluded.contains(&folder);
            Some(Member { folder, after, level, is_excluded, is_spare, result: done.result? })
        });
        Self { roots: roots.collect(), cycles: order.cycles }
    }

    /// The roots that an apply of `start` and all below it covers.
    pub(super) fn below(
        shared: &Shared,
        start: &Path,
        state: &StateSource,
        keep: impl Fn(Loaded, Analysis) -> T + Sync,
    ) -> Result<Self, Error> {
        let roots = Roots::below(shared, start)?;
        let mut estate = Self::of(&shared.for_many(true), &roots, state, keep);
        estate.roots.retain(|it| !it.is_spare || roots.units.is_empty());
        Ok(estate)
    }
}

pub(super) fn name(folder: &Path) -> String {
    slashed(&load::from_working_folder(folder))
}

pub(super) fn cycle(roots: &[PathBuf]) -> Finding {
    let message = format!("these roots wait for one another: {}", roots.iter().map(|it| name(it)).join(", "));
    Finding::new(Rule::Cycle, Severity::Error, message)
        .help("remove one `dependency`, `dependencies` or `terraform_remote_state` between them")
}

/// The outputs of these units, as they will be once all is applied from nothing.
pub(super) fn outputs_of(shared: &Shared, units: &[PathBuf]) -> BTreeMap<PathBuf, Outputs> {
    let roots = Roots { folders: units.iter().cloned().collect(), ..Roots::default() };
    let mut survey = Survey::new(shared, &roots, &StateSource::None);
    survey.run(&|_, _| ());
    units.iter().map(|it| (it.clone(), survey.outputs(it))).collect()
}

impl<'a, T: Send + Sync> Survey<'a, T> {
    /// With no state, a unit that is not asked for is analysed too, for its outputs.
    fn new(shared: &'a Shared, roots: &'a Roots, state: &'a StateSource) -> Self {
        let (after, excluded, done) = Default::default();
        let mut survey =
            Self { shared, state, asked: &roots.folders, units: &roots.units, after, excluded, done };
        let (mut pending, mut excluding) = (roots.folders.iter().cloned().collect_vec(), Vec::new());
        while let Some(folder) = pending.pop() {
            if survey.after.contains_key(&folder) {
                continue;
            }
            let is_unread = !roots.units.contains_key(&folder) && terragrunt::is_unit(&folder);
            let read = is_unread.then(|| shared.reader.unit(&folder, &|_| Outputs::Unseen));
            let unit = roots.units.get(&folder).or(read.as_ref());
            let after = unit.iter().flat_map(|it| it.after.iter().cloned()).collect();
            if let Some(unit) = unit {
                pending
                    .extend(unit.dependencies.iter().filter(|_| matches!(state, StateSource::None)).cloned());
                survey.excluded.extend(unit.is_excluded.then(|| folder.clone()));
                excluding.extend(unit.after.iter().filter(|_| unit.excludes_dependencies).cloned());
            }
            survey.after.insert(folder, after);
        }
        while let Some(folder) = excluding.pop() {
            let above = survey.after.get(&folder).into_iter().flatten().cloned();
            excluding.extend(above.filter(|it| !survey.excluded.contains(it)));
            survey.excluded.insert(folder);
        }
        survey
    }

    /// Only an analysis shows which states a root reads. It is then analysed again, with all that comes after it.
    fn run(&mut self, keep: &(impl Fn(Loaded, Analysis) -> T + Sync)) -> Order {
        let mut due: BTreeSet<PathBuf> = self.after.keys().cloned().collect();
        let progress = output::progress(due.len());
        loop {
            let order = Order::of(&self.after);
            for level in &order.levels {
                let is_due = |it: &&PathBuf| due.contains(*it) || !self.after[*it].is_disjoint(&due);
                let level = level.iter().filter(is_due).collect_vec();
                let analyse = |&it: &&PathBuf| (it.clone(), self.analyse(it, keep));
                let done: Vec<_> =
                    level.par_iter().with_max_len(1).map(analyse).inspect(|_| progress.inc(1)).collect();
                due.extend(level.into_iter().cloned());
                self.done.extend(done);
            }
            due = self.add_state_edges();
            if due.is_empty() {
                return order;
            }
        }
    }

    /// Gives the roots that have got a new one. A state that several roots claim gives none.
    fn add_state_edges(&mut self) -> BTreeSet<PathBuf> {
        let mut owners = BTreeMap::new();
        for (folder, location) in
            self.done.iter().filter_map(|(folder, it)| Some((folder, it.location.as_ref()?)))
        {
            owners.entry(location).and_modify(|it| *it = None).or_insert(Some(folder));
        }
        let mut changed = BTreeSet::new();
        for ((folder, done), after) in self.done.iter().zip(self.after.values_mut()) {
            for &owner in done.exchange.reads.iter().filter_map(|it| owners.get(it)).flatten() {
                if owner != folder && after.insert(owner.clone()) {
                    changed.insert(folder.clone());
                }
            }
        }
        changed
    }

    fn is_applied_first(&self, folder: &Path) -> bool {
        self.after.contains_key(folder) && !self.excluded.contains(folder)
    }

    fn outputs(&self, folder: &Path) -> Outputs {
        if !self.is_applied_first(folder) {
            return self.shared.stored_outputs(folder);
        }
        match self.done.get(folder).and_then(|it| it.exchange.outputs.as_ref()) {
            Some(outputs) if without_nulls(outputs).is_empty() => Outputs::Undeclared,
            Some(outputs) => Outputs::Known(outputs.clone()),
            None => Outputs::Unseen,
        }
    }

    fn analyse(&self, folder: &Path, keep: &impl Fn(Loaded, Analysis) -> T) -> Done<T> {
        let after = &self.after[folder];
        let earlier = after.iter().filter(|it| self.is_applied_first(it)).filter_map(|it| self.done.get(it));
        let states =
            earlier.filter_map(|it| it.location.clone().zip(it.exchange.outputs.as_ref().map(without_nulls)));
        let upstream = Upstream {
            units: after
                .iter()
                .filter(|it| self.units.contains_key(*it) || terragrunt::is_unit(it))
                .map(|it| (it.clone(), self.outputs(it)))
                .collect(),
            states: states.collect::<BTreeMap<_, _>>().into(),
            applied: after
                .iter()
                .filter(|it| self.is_applied_first(it) && self.asked.contains(*it))
                .cloned()
                .collect(),
        };
        let mut done = Done { result: None, exchange: Exchange::default(), location: None, is_spare: false };
        let loaded = self.shared.after(upstream).load(&load::from_working_folder(folder), self.state.clone());
        let result = loaded.map(|loaded| {
            let project = &loaded.project;
            let analysis = rules::analyse_with(project, Memory::Freed, |it| done.exchange = Exchange::of(it));
            done.exchange.outputs.take_if(|_| analysis.outcome == Outcome::Invalid);
            (done.location, done.is_spare) = (project.state_location.clone(), is_spare(project));
            self.asked.contains(folder).then(|| keep(loaded, analysis))
        });
        Done { result: result.transpose().filter(|_| self.asked.contains(folder)), ..done }
    }
}

fn is_spare(project: &load::Project) -> bool {
    let backend = project.modules.first().and_then(|it| it.config.terraform.backend.as_ref());
    project.files.working.is_none()
        && !backend.is_some_and(|(kind, settings)| kind.text == "cloud" || !settings.items.is_empty())
        && !project.state_layout.local.values().any(|it| it.exists())
}
