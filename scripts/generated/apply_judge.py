"""Holds `tfstage apply` and `tfstage fix --rekey` against real Terraform."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from workspace import Failure, require, squeeze

from .judge import Verdict
from .sandbox import Sandbox
from .tree import Configuration


def judge_apply(configuration: Configuration, binary: Path, rekeys: bool) -> Verdict:
    with ExitStack() as stack:
        trial = ApplyTrial(configuration, Sandbox(configuration.files(), binary, stack))
        broken = complaint = ""
        try:
            trial.rekey() if rekeys else trial.converge_and_destroy()
        except Failure as failure:
            broken, complaint = "rekey" if rekeys else "apply", str(failure)
        return Verdict(trial.words, broken, complaint, "", trial.files, trial.space.log)


def is_staged(configuration: Configuration, binary: Path, rule: str | None) -> bool:
    """Whether tfstage says that it needs stages, for a finding of `rule` if one is given."""
    with ExitStack() as stack:
        space = Sandbox(configuration.files(), binary, stack)
        space.use(configuration.release)
        plan = space.plan()
    return plan["outcome"] == "staged" and (not rule or rule in errors(plan))


def errors(plan: dict[str, Any]) -> list[str]:
    return [it["rule"] for it in plan["findings"] if it["severity"] == "error"]


class ApplyTrial:
    def __init__(self, configuration: Configuration, space: Sandbox) -> None:
        self.configuration, self.space = configuration, space
        self.words: list[str] = []
        self.files = space.read()
        space.use(configuration.release)
        space.environment["TF_CLI_ARGS_apply"] = "-no-color"
        # With it, 0.11 and 0.12 would mark each line of the state.
        del space.environment["TF_FORK"]
        space.init()

    def apply(self, *flags: str) -> None:
        program = self.space.release.program
        done = self.space.execute(
            str(self.space.binary), "apply", "--auto-approve", "--command", program, *flags
        )
        require(done.ok, f"tfstage apply {' '.join(flags)} exited {done.code}: {squeeze(done.stderr)[-700:]}")

    def converge_and_destroy(self) -> None:
        targets = [self.configuration.targets()[name] for name in self.configuration.applied]
        if (
            targets
            and self.space.terraform("apply", "-auto-approve", *(f"-target={it}" for it in targets)).ok
        ):
            self.words.append("half applied first")
            with self.space.aside("A destroy of what is half applied:"):
                self.destroy()
        self.apply()
        self.space.terraform("plan").require_success("the plan afterwards")
        self.words.append("converged")
        self.destroy()

    def destroy(self) -> None:
        self.apply("--destroy")
        left = [it for it in self.space.terraform("state", "list").stdout.split() if "data." not in it]
        require(not left, f"the destroy has left {left}")

    def rekey(self) -> None:
        space = self.space
        self.apply()
        if not space.terraform("plan", "-detailed-exitcode").ok:
            self.words.append("never settled")
            return
        before = self.portrait()
        if not json.loads(space.tfstage("fix", "--rekey", "--write", "--format", "json").stdout)["files"]:
            self.words.append("left alone")
            return
        space.terraform("plan", "-out=moves").require_success("the plan after the rewrite")
        changes = json.loads(space.terraform("show", "-json", "moves").stdout).get("resource_changes", [])
        changed = [it["address"] for it in changes if it["change"]["actions"] != ["no-op"]]
        require(not changed, f"the rewrite changes {changed}")
        space.terraform("apply", "moves").require_success("the moves")
        require(self.portrait() == before, "the rewrite changes a value or an output")
        (space.folder / "terraform.tfstate").unlink()
        left = errors(space.plan())
        if "unknown-for-each" in left:
            self.words.append("rewritten in part")
        elif left:
            self.words.append("rewritten, and still blocked by something else")
        else:
            space.terraform("apply", "-auto-approve").require_success("the apply from nothing")
            self.words.append("rewritten")

    def portrait(self) -> object:
        """Every managed object and every output, without the addresses."""
        state = json.loads((self.space.folder / "terraform.tfstate").read_text())
        managed = [
            it for entry in state["resources"] if entry["mode"] == "managed" for it in entry["instances"]
        ]
        return sorted(json.dumps(it["attributes"]) for it in managed), state["outputs"]
