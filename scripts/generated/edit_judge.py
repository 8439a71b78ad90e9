"""Applies a configuration, edits it, and holds what the stages destroy against a plain apply."""

import re
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from workspace import MOST_ROUNDS, Done, Failure, require

from .edits import Edit
from .judge import Plan, Verdict
from .sandbox import Sandbox

# A deposed object goes by the address of its instance.
DESTROYING = re.compile(r"^(.+?)(?: \((?:deposed|destroy)[^)]*\))?: Destroying\.\.\.", re.M)


def judge_edit(edit: Edit, binary: Path) -> Verdict:
    with ExitStack() as stack:
        trial = EditTrial(edit, Sandbox(edit.before.files(), binary, stack))
        broken = complaint = ""
        try:
            trial.run()
        except Failure as failure:
            broken, complaint = trial.promise, str(failure)
        return Verdict(trial.words, broken, complaint, "", trial.files, trial.space.log)


class EditTrial:
    def __init__(self, edit: Edit, space: Sandbox) -> None:
        self.edit, self.space = edit, space
        self.words: list[str] = []
        self.files: dict[str, str] = {}
        self.promise = "answers"

    def run(self) -> None:
        self.space.use(self.edit.before.release)
        self.space.init()
        if not self.applies_first_version():
            self.words.append("never applied")
            return
        self.space.write(self.edit.plain.files())
        with self.space.aside("A plain apply, until nothing is left:"):
            plainly = self.converge()
        self.space.write(self.edit.after.files())
        self.files = self.space.read()
        if plainly is None:
            self.words.append("with no plain apply")
        staged = self.follow_stages(is_possible=plainly is not None)
        if staged is not None and plainly is not None:
            self.words.append("compared")
            self.promise = "needless-destroy"
            require(not staged - plainly, f"a plain apply keeps {sorted(staged - plainly)}")

    def applies_first_version(self) -> bool:
        if self.space.terraform("apply").ok:
            return True
        plan = self.space.plan()
        stages = plan["stages"] if plan["complete"] and plan["outcome"] != "needs-edit" else []
        return bool(stages) and all(self.space.shell(stage["command"]).ok for stage in stages)

    def converge(self) -> Counter[str] | None:
        """How often each instance is destroyed. None where a plain apply fails, or never settles."""
        destroyed = Counter[str]()
        for _ in range(3):
            done = self.space.terraform("apply")
            if not done.ok:
                return None
            if "0 added, 0 changed, 0 destroyed" in done.stdout:
                return destroyed
            destroyed += self.destroyed_by(done)
        return None

    def follow_stages(self, is_possible: bool) -> Counter[str] | None:
        """The same for the printed stages. None where there are none, or the edit is wrong in itself."""
        destroyed = Counter[str]()
        for _ in range(MOST_ROUNDS):
            self.promise = "answers"
            plan = self.space.plan()
            if plan["outcome"] in ("needs-edit", "invalid"):
                require(not is_possible or has_other_reason(plan), "a plain apply works, and no stages")
                self.words.append("refused")
                return None
            self.words += ["staged"] * (len(plan["stages"]) > 1 and "staged" not in self.words)
            for stage in (it for it in plan["stages"] if it["targets"] or plan["complete"]):
                self.promise = "stages-work"
                done = self.space.shell(stage["command"])
                if not done.ok and not is_possible:
                    self.words.append("failing like the plain apply")
                    return None
                done.require_success(stage["command"])
                destroyed += self.check_destroys(stage, done)
            if plan["complete"]:
                return destroyed
        raise Failure(f"the plan is not complete after {MOST_ROUNDS} rounds")

    def check_destroys(self, stage: Plan, done: Done) -> Counter[str]:
        self.promise = "destroys-as-said"
        real = self.destroyed_by(done)
        said, perhaps = (set(map(self.name, stage[key])) for key in ("destroys", "may_destroy"))
        complaint = (
            f"`{stage['command']}` destroys {sorted(real)}, not {sorted(said)} and perhaps {sorted(perhaps)}"
        )
        require(said <= set(real) <= said | perhaps, complaint)
        if real and stage["targets"] and "destroying in a stage" not in self.words:
            self.words.append("destroying in a stage")
        return real

    def destroyed_by(self, done: Done) -> Counter[str]:
        return Counter({self.name(address) for address in DESTROYING.findall(done.stdout)})

    def name(self, address: str) -> str:
        """0.11 writes an index in two ways, and the first one only sometimes."""
        if self.edit.before.release != "0.11":
            return address
        address = re.sub(r"\.deposed(#\d+)?", "", address)
        return re.sub(r"\.(\d+)$", r"[\1]", address).removesuffix("[0]")


def has_other_reason(plan: Plan) -> bool:
    """Whether it is refused for something else than the order in which objects are destroyed."""
    return not any("cannot join the stage" in note for it in plan["findings"] for note in it["notes"])
