"""What each change to an argument does to an object that exists."""

from collections import defaultdict
from typing import Any, NamedTuple

from . import switches
from .plugin import Plan
from .subject import Subject
from .values import UNKNOWN, Block, Steps, at, inner, is_required, overlaid

# In the order of `effects`.
KINDS = ["add", "raise", "lower", "remove", "unknown"]
MOST_CHOICES = 6


class Trial(NamedTuple):
    """From one placeholder to another. `None` leaves the argument out."""

    kind: str
    old: int | None
    new: int | None
    style: str = "plain"


RAISE = Trial("raise", 0, 1)


class Changes:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.effects: dict[Steps, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self.made_unknown: dict[str, set[str]] = defaultdict(set)
        self.unchanged: dict[frozenset[Steps], Plan | None] = {}

    def record(self) -> None:
        subject = self.subject
        top: list[Steps] = [path for path in subject.leaves if len(path) == 1]
        is_accepted = subject.learn_state()
        for path in top:
            self.ask([path], RAISE)
        if not is_accepted:
            self.describe()
            return
        blocks = [path for path, slot in subject.arguments.items() if inner(slot) is not None]
        nested = [[it for it in subject.leaves if it[0] == name] for name, *rest in blocks if not rest]
        levels: list[list[Steps]] = [[it] for it in blocks if len(it) == 1]
        levels += [
            [it for it in blocks if (it[0], len(it)) == key]
            for key in sorted({(it[0], len(it)) for it in blocks if it[1:]})
        ]
        self.ask_presence(top)
        self.ask_other_values(top)
        self.ask(top, Trial("unknown", 0, 1))
        for step in range(1, MOST_CHOICES):
            paths: list[Steps] = [path for path in top if len(subject.choices.get(path, [])) > step]
            self.ask(paths, Trial("raise", step, step + 1, "shaped"))
        # A large type runs out of calls, so the rarer edits come last.
        for paths in nested:
            self.ask(paths, RAISE)
        for paths in [*levels, *nested]:
            self.ask_presence(paths)
        for paths in nested:
            self.ask_other_values(paths)
        self.describe()
        firsts = [next(filter(self.is_updated, paths), None) for paths in nested]
        blocks = [it for it in firsts if it and "replace" not in self.effects[it[:1]]["add"]]
        switches.record(subject, [*filter(self.is_updated, top), *blocks])

    def is_updated(self, path: Steps) -> bool:
        return self.effects[path]["raise"] - {"nothing"} == {"update"}

    def ask_presence(self, paths: list[Steps]) -> None:
        optional = [path for path in paths if not is_required(self.subject.fields[path])]
        self.ask(optional, Trial("add", None, 1))
        self.ask(optional, Trial("remove", 1, None))

    def ask_other_values(self, paths: list[Steps]) -> None:
        fields = self.subject.fields
        self.ask([it for it in paths if is_ordered(fields[it])], Trial("lower", 1, 0))
        self.ask([it for it in paths if fields[it]["type"] != "bool"], Trial("raise", 0, 1, "shaped"))

    def ask(self, paths: list[Steps], trial: Trial) -> None:
        """Changes many at once, and halves the group where the answer does not tell them apart."""
        paths = [path for path in paths if path[0] not in self.subject.shunned]
        if not paths or self.subject.is_exhausted:
            return
        effects = self.effects_of(paths, trial)
        if effects is None:
            if len(paths) > 1:
                self.ask(paths[: len(paths) // 2], trial)
                self.ask(paths[len(paths) // 2 :], trial)
            return
        # A provider may name only the first argument that replaces.
        if len(rest := [path for path, effect in effects.items() if effect != "replace"]) < len(effects):
            self.ask(rest, trial)
            effects = {path: effect for path, effect in effects.items() if effect == "replace"}
        for path, effect in effects.items():
            usual = self.effects[path]["raise"] - {"nothing"}
            # Another change of the group may have had a say.
            if len(paths) > 1 and len(path) == 1 and effect != "nothing" and usual != {effect}:
                self.ask([path], trial)
            else:
                self.effects[path][trial.kind].add(effect)

    def effects_of(self, paths: list[Steps], trial: Trial) -> dict[Steps, str] | None:
        subject, block = self.subject, self.subject.block
        is_nested = inner(subject.fields[paths[0]]) is not None
        around = {path[:-1] for path in paths if path[1:]}
        present = around | set(paths) if is_nested and trial.old is not None else around
        stored = subject.stored(present)
        if stored is None:
            return None

        def values(step: int | None) -> dict[Steps, Any]:
            return {
                it: None if step is None else is_nested or subject.value(it, trial.style, step)
                for it in paths
            }

        prior = stored if is_nested else overlaid(block, stored, values(trial.old))
        new = values(trial.new)
        new = {it: blurred(value) for it, value in new.items()} if trial.kind == "unknown" else new
        plan = subject.update(prior, dict.fromkeys(around, True) | new)
        if plan is None:
            return None
        if (key := frozenset(present)) not in self.unchanged:
            self.unchanged[key] = subject.update(stored, dict.fromkeys(present, True))
        # Placeholders may be in conflict by themselves.
        noise = self.unchanged[key] or Plan(stored, set(), plan.is_sdk)
        forcing = {it for it in plan.requires_replace if it and plan.state.get(it[0]) != prior.get(it[0])}
        named = {path for path in paths if any(it[: len(path)] == path for it in forcing)}
        others = {
            it
            for it in forcing - noise.requires_replace
            if not any(it[: len(path)] == path for path in named)
        }
        others -= {("id",)} if named else set()
        if others and len(paths) > 1:
            return None
        if not forcing and len({path[0] for path in paths}) == 1:
            unknown = {
                name for name, it in plan.state.items() if it is UNKNOWN and noise.state.get(name) is not it
            }
            if plan.state != prior:
                self.made_unknown[paths[0][0]] |= unknown - {paths[0][0]}

        def effect(path: Steps) -> str:
            if path in named or others:
                return "replace"
            old, new = at(block, prior, path), at(block, plan.state, path)
            # A replacement plans each computed field anew, whatever becomes of its argument.
            is_kept = (old or None) == (new or None) or (trial.new is None and forcing and new is UNKNOWN)
            return "nothing" if is_kept else "update"

        def is_drowned(path: Steps) -> bool:
            return path not in named and any(path[: len(it)] == it for it in forcing & noise.requires_replace)

        return {path: effect(path) for path in paths if not is_drowned(path)}

    def describe(self) -> None:
        for path, found in self.effects.items():
            slot = self.subject.fields[path]
            if not is_ordered(slot):
                found["raise"] = found["lower"] = found["raise"] | found["lower"]
            # A provider passes over a change between placeholders that it takes for the same.
            answers = [found[kind] - {"nothing"} or found[kind] for kind in KINDS]
            is_default = slot.get("default") == self.subject.value(path, "plain", 1)
            if "default" in slot and "computed" not in slot and (answers[3] != {"nothing"} or is_default):
                answers[0] = answers[3] = set()
            if answers[1] == {"nothing"} and "replace" in answers[4]:
                answers[1] = answers[2] = {"nothing", "replace"}
            shown = [next(iter(it)) if len(it) == 1 else "varies" if it else None for it in answers]
            # That an argument which the provider fills in may be left out goes without saying.
            shown[3] = None if "computed" in slot and shown[3] == "nothing" else shown[3]
            shown[4] = None if shown[4] == "nothing" else shown[4]
            if len(distinct := set(shown) - {None}) == 1 and distinct <= {"replace", "update"}:
                slot["replaces"] = distinct == {"replace"}
            elif distinct:
                slot["effects"] = shown
        always = (
            set.intersection(*(found | {name} for name, found in self.made_unknown.items()))
            if self.made_unknown
            else set()
        )
        always &= set().union(*self.made_unknown.values())
        # Only the framework makes attributes unknown whichever argument changes.
        always = always if self.subject.block["framework"] else set()
        for name in always:
            self.subject.fields[(name,)]["unknown_on_update"] = True
        for name, unknown in self.made_unknown.items():
            if unknown - always:
                self.subject.fields[(name,)]["makes_unknown"] = sorted(unknown - always)


def is_ordered(slot: Block) -> bool:
    return slot.get("type") in ("number", "bool")


def blurred(value: Any) -> Any:
    """A collection keeps its shape, as where it holds the id of something new."""
    if isinstance(value, dict):
        return dict.fromkeys(value, UNKNOWN)
    return [UNKNOWN] if isinstance(value, list) and len(value) == 1 else UNKNOWN
