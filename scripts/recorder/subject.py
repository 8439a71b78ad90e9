"""One type of resource, and the plans that are asked of its provider."""

import re
from contextlib import suppress
from typing import Any

from .plugin import Lost, Plan, Plugin, Refused
from .values import (
    UNKNOWN,
    Block,
    Body,
    Steps,
    applied,
    config,
    fields,
    inner,
    is_required,
    is_settable,
    placeholder,
    proposed,
)

# Deeper fields get no facts of their own, and nor do those left when a type has had its calls.
DEEPEST = 5
# A call takes time in proportion to the fields of its type.
MOST_CALLS_BY_FIELDS, LEAST_CALLS, MOST_CALLS = 100_000, 60, 500
MOST_LOSSES = 4
CHOICES = re.compile(r"(?:to be one of|must be one of:|expected one of|Valid Values:) \[(.*?)\]")


class Subject:
    def __init__(self, plugin: Plugin, kind: str, block: Block) -> None:
        self.plugin, self.kind, self.block = plugin, kind, block
        self.fields = dict(fields(block, DEEPEST))
        own = {path: slot for path, slot in self.fields.items() if path != ("id",) and path[0] != "timeouts"}
        self.arguments = {
            path: slot for path, slot in own.items() if is_settable(slot) and "write_only" not in slot
        }
        self.leaves = [path for path, slot in self.arguments.items() if inner(slot) is None]
        size = sum(1 for _ in fields(block, 100))
        self.calls_left = min(MOST_CALLS, max(LEAST_CALLS, MOST_CALLS_BY_FIELDS // (size + 1)))
        self.losses = 0
        # The arguments that have made the provider crash or hang.
        self.shunned: set[str] = set()
        self.needs_server = False
        self.choices: dict[Steps, list[str]] = {}
        # Which kind of placeholder the required arguments get.
        self.style = "plain"
        # The optional arguments without which the provider plans nothing.
        self.needed: dict[Steps, Any] = {}
        # For each of them, a plan without it, where others can stand in.
        self.unset: dict[Steps, Plan | None] = {}
        self.is_sparse = False
        self.created: dict[str, Plan | None] = {}

    @property
    def is_exhausted(self) -> bool:
        return self.losses >= MOST_LOSSES or self.calls_left <= 0

    def learn_choices(self) -> None:
        """The values that an argument takes, where the provider lists them as it refuses another."""
        texts = {it: "x" for it in self.leaves if len(it) <= 4 and self.arguments[it]["type"] == "string"}
        with suppress(Refused):
            for path, message in self.plugin.validate(self.kind, self.config(texts)):
                if (found := CHOICES.search(message)) and path in texts:
                    listed = re.findall(r'"([^"]+)"', found[1]) or found[1].split()
                    self.choices |= {path: listed} if len(listed) > 1 else {}

    def learn_needs(self) -> None:
        """Sets all optional arguments, or one, until there is a plan, and then leaves out what it can."""
        optional = [it for it, slot in self.arguments.items() if len(it) == 1 and not is_required(slot)]
        for style in ("plain", "shaped"):
            values: dict[Steps, Any] = {it: it not in self.leaves or self.value(it, style) for it in optional}
            texts: dict[Steps, Any] = {it: value for it, value in values.items() if isinstance(value, str)}
            for given in [texts, values, *({it: value} for it, value in values.items())]:
                if self.create(given, style):
                    self.unset = {
                        it: self.create({k: v for k, v in (texts | given).items() if k != it}, style)
                        for it in given
                    }
                    for path in list(given):
                        fewer = {it: value for it, value in given.items() if it != path}
                        given = fewer if self.create(fewer, style) else given
                    self.needed, self.created = given, {}
                    return

    def learn_state(self) -> bool:
        """Chooses a state that the provider accepts, and says whether there is one."""
        for self.is_sparse in (False, True):
            if (prior := self.stored(set())) and self.update(prior, {}):
                return True
        return False

    def must_have(self, path: Steps) -> bool:
        return is_required(self.fields[path]) or path in self.needed

    def value(self, path: Steps, style: str, step: int = 0) -> Any:
        if style == "unknown":
            return UNKNOWN
        if style == "shaped" and (choices := self.choices.get(path)):
            return choices[step % len(choices)]
        return placeholder(path[-1], self.fields.get(path, {}).get("type", "string"), step, style == "shaped")

    def config(self, given: dict[Steps, Any], style: str | None = None) -> Body:
        def fill(path: Steps, slot: Block) -> Any:
            self.fields.setdefault(path, slot)
            chosen = style or self.style
            return self.value(
                path, "shaped" if chosen == "plain" and path[1:] and path in self.choices else chosen
            )

        return config(self.block, self.needed | given, fill)

    def create(self, given: dict[Steps, Any], style: str | None = None) -> Plan | None:
        key = repr((sorted(given.items()), style or self.style))
        if key not in self.created and not self.is_exhausted:
            body = self.config(given, style)
            self.created[key] = self.plan(None, body, body, given)
        return self.created.get(key)

    def stored(self, blocks: set[Steps]) -> Body | None:
        """The state of an object that has these blocks, and only the arguments that it must have."""
        plan = self.create(dict.fromkeys(blocks, True))
        return applied(self.block, plan.state, self.is_sparse) if plan else None

    def update(self, prior: Body, given: dict[Steps, Any]) -> Plan | None:
        body = self.config(given)
        return self.plan(prior, proposed(self.block, prior, body), body, given)

    def plan(self, prior: Body | None, proposal: Body, body: Body, given: dict[Steps, Any]) -> Plan | None:
        names = {path[0] for path in given}
        if self.is_exhausted or names & self.shunned:
            return None
        self.calls_left -= 1
        try:
            return self.plugin.plan(self.kind, prior, proposal, body)
        except Refused as refusal:
            self.needs_server |= refusal.needs_server and not self.created
            if isinstance(refusal, Lost):
                self.losses += MOST_LOSSES if self.needs_server else 1
                self.shunned |= names if len(names) == 1 else set()
            return None
