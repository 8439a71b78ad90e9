"""Runs one configuration on its real release, and holds tfstage's answers against what happens."""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from workspace import MOST_ROUNDS, Failure, require, squeeze

from .sandbox import Sandbox
from .tree import NAME, Configuration

# How each release says that an unknown value is in the way.
BLOCKED = re.compile(
    r"cannot be computed|should be a (list|map)|does not have attribute '\w+\.a'|index \d+ out of range"
    r"|until apply|only after apply|set containing type dynamic"
)
# The printed commands get past these, so they excuse no change.
CURED = ("absent-from-state", "deferred-read")
# Nothing that tfstage said was wrong there, and yet it did not say what Terraform does.
ONLY_WARNED = "only warned of"
MISSED_INVALID = "invalid and not called so"

Plan = dict[str, Any]


class Verdict(NamedTuple):
    # What the trial has shown, for the tally.
    words: list[str]
    # The promise that is broken, if one is.
    broken: str
    complaint: str
    # What tfstage called the configuration.
    outcome: str
    # As tfstage first saw them.
    files: dict[str, str]
    log: list[str]

    @property
    def agrees_strictly(self) -> bool:
        return not self.broken and not {ONLY_WARNED, MISSED_INVALID} & set(self.words)


def judge(configuration: Configuration, binary: Path, like: Verdict | None = None) -> Verdict:
    """With `like`, stops as soon as the verdict cannot be the same, which spares most runs of Terraform."""
    with ExitStack() as stack:
        trial = Trial(configuration, Sandbox(configuration.files(), binary, stack), like)
        broken = complaint = ""
        try:
            trial.run()
        except Failure as failure:
            broken, complaint = trial.promise, str(failure)
        except Different:
            pass
        return Verdict(trial.words, broken, complaint, trial.outcome, trial.files, trial.space.log)


class Different(Exception):
    """The trial has gone another way than the one that it is compared with."""


class Trial:
    def __init__(self, configuration: Configuration, space: Sandbox, like: Verdict | None) -> None:
        self.configuration, self.space, self.like = configuration, space, like
        self.words: list[str] = []
        self.files: dict[str, str] = {}
        self.promise = self.outcome = ""

    def run(self) -> None:
        self.space.use(self.configuration.release)
        if applied := self.configuration.applied:
            self.space.init()
            # A blocked apply leaves what it leaves, as it would for a user.
            self.apply([self.configuration.targets()[name] for name in applied])
        self.files = self.space.read()
        if "terraform.tfstate" in self.files:
            self.words.append("with a state")
        self.checking("answers")
        plan = self.space.plan()
        self.outcome = plan["outcome"]
        if self.like and self.outcome != self.like.outcome:
            raise Different
        if not applied:
            self.space.init()
        if self.check_outcome(plan) and self.check_stages(plan) and self.configuration.migrates:
            self.check_migration()

    def checking(self, promise: str) -> None:
        """Names the promise that a failure from here on breaks."""
        if self.like and self.promise == self.like.broken and self.promise in ("answers", "outcome"):
            raise Different
        self.promise = promise

    def check_outcome(self, plan: Plan) -> bool:
        """False where the configuration is wrong for another reason than an unknown."""
        self.checking("outcome")
        done = self.space.terraform("plan")
        error = squeeze(done.stderr)
        if done.ok:
            self.words.append("passing")
            require(self.outcome == "single", f"Terraform plans it, and tfstage calls it {self.outcome}")
        elif not BLOCKED.search(error):
            self.words.append("invalid" if self.outcome == "invalid" else MISSED_INVALID)
            return False
        else:
            self.words.append("blocked")
            # What hinges on a data source's answer is a warning, which still has to get its stage.
            warned = self.outcome == "single" and len(plan["stages"]) > 1 and has_warning(plan)
            self.words += [ONLY_WARNED] * warned
            found = warned or self.outcome in ("staged", "needs-edit")
            require(found, f"Terraform is blocked, and tfstage calls it {self.outcome}: {error[:400]}")
        return True

    def check_stages(self, plan: Plan) -> bool:
        """False where there is no way through."""
        for _ in range(MOST_ROUNDS):
            if plan["outcome"] == "needs-edit":
                self.checking("fix")
                self.space.tfstage("fix", "--write", "--terraform", self.space.release.flag)
            if not plan["stages"]:
                self.check_dead_end()
                return False
            stages = [stage for stage in plan["stages"] if stage["targets"] or plan["complete"]]
            required = [stage["command"] for stage in stages if stage["required"]]
            if plan["complete"] and not has_warning(plan):
                self.check_required(required, alone=len(required) < len(stages))
            self.checking("stages-work")
            for stage in stages:
                self.space.shell(stage["command"]).require_success(stage["command"])
            if plan["complete"]:
                return True
            plan = self.space.plan()
        raise Failure(f"the plan is not complete after {MOST_ROUNDS} rounds")

    def check_required(self, commands: list[str], alone: bool) -> None:
        """The required stages are enough without the others, and none of them can be left out."""
        if alone:
            self.checking("required-stages-work")
            with self.space.aside("Only the required stages:"):
                for command in commands:
                    self.space.shell(command).require_success(command)
        if len(commands) == 2 and self.outcome == "staged" and self.files == self.space.read():
            return  # Without its one stage it is the plain plan, which has failed already.
        self.checking("stages-needed")
        for at, command in enumerate(commands[:-1]):
            with self.space.aside(f"Without `{command}`:"):
                passes = all(self.space.shell(other).ok for other in commands[:at] + commands[at + 1 :])
                require(not passes, f"it works without the required stage `{command}`")

    def check_dead_end(self) -> None:
        """Where tfstage has no stages, adding one block after another must not get through either."""
        self.checking("dead-end")
        self.words.append("with no way through")
        targets = list(self.configuration.targets().values())
        steps = [*(targets[:size] for size in range(1, len(targets))), []]
        require(not all(map(self.apply, steps)), "tfstage has no stages, but one for each block gets through")

    def check_migration(self) -> None:
        if self.like and self.like.broken != "migration":
            raise Different
        self.checking("migration")
        done = self.space.terraform("plan", "-detailed-exitcode")
        if not done.ok:  # A data source with depends_on keeps 0.11 itself from settling.
            return
        outputs = self.space.outputs()
        # Undoes `fix`, since `migrate` has to get there by itself.
        originals = self.configuration.files()
        self.space.write(originals)
        migration = json.loads(self.space.tfstage("migrate", "--write", "--format", "json").stdout)
        findings = [finding for finding in migration["findings"] if finding["rule"] not in CURED]
        self.words.append("migrated")
        try:
            self.space.check_upgrade(migration, outputs)
        except Failure as failure:
            places = [f["location"] for f in findings if f["severity"] != "note" and f["location"]]
            reported = {name for place in places for name in block_at(originals, place)}
            if not self.configuration.downstream(reported) & set(NAME.findall(str(failure))):
                raise
            self.words.append("changed where migrate said so")

    def apply(self, targets: list[str]) -> bool:
        return self.space.terraform("apply", *(f"-target={target}" for target in targets)).ok


def has_warning(plan: Plan) -> bool:
    return any(finding["severity"] == "warning" for finding in plan["findings"])


def block_at(files: dict[str, str], place: dict[str, Any]) -> list[str]:
    """The name of the block at a finding's location. Blocks have an empty line between them."""
    text = files.get(str(Path(place["file"])), "")
    before = text.splitlines()[: place["line"]].count("")
    return NAME.findall(text.split("\n\n")[before])[:1]
