"""Runs an AWS estate against a mock on loopback, and holds tfstage's answers against what happens."""

import re
import subprocess
import threading
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import toolchain
from record_provider import PACKAGES
from workspace import Failure, Workspace, require, squeeze, start_moto

from .aws import KINDS, SOURCES, Estate
from .judge import MISSED_INVALID, ONLY_WARNED, Plan, Verdict
from .sandbox import Sandbox

BLOCKED = re.compile(r'Error: Invalid count argument.*? in resource "(\w+)" "(\w+)"', re.S)
INCONSISTENT = re.compile(r"When expanding the plan for (\w+\.\w+)")


class Cloud:
    """A mock and a provider for each thread. Both are slow to start, so they serve many estates."""

    def __init__(self, version: str, binary: Path, stack: ExitStack) -> None:
        self.program, self.binary, self.stack = toolchain.install_provider("aws", version), binary, stack
        self.threads = threading.local()

    def connect(self, space: Workspace) -> None:
        if not hasattr(self.threads, "port"):
            self.threads.port, self.threads.provider = start_moto(self.stack), self.start_provider()
        reset = urllib.request.Request(f"http://127.0.0.1:{self.threads.port}/moto-api/reset", method="POST")
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(reset).close()
        space.aws_port = self.threads.port
        space.environment["TF_REATTACH_PROVIDERS"] = self.threads.provider

    def start_provider(self) -> str:
        python = toolchain.install_python("recorder", *PACKAGES) / "bin/python"
        kinds = [*KINDS, *(kind for kind, _, _ in SOURCES.values())]
        relay = subprocess.Popen(
            [str(python), "-m", "generated.relay", str(self.program), "hashicorp/aws", *kinds],
            cwd=Path(__file__).parent.parent,
            env=Workspace(self.binary, self.stack).environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert relay.stdout
        self.stack.enter_context(relay)
        return relay.stdout.readline()


def judge_estate(estate: Estate, cloud: Cloud) -> Verdict:
    with ExitStack() as stack:
        trial = EstateTrial(Sandbox({}, cloud.binary, stack))
        cloud.connect(trial.space)
        broken = complaint = ""
        try:
            trial.run(estate)
        except Failure as failure:
            broken, complaint = trial.promise, str(failure)
        return Verdict(trial.words, broken, complaint, "", trial.files, trial.space.log)


class EstateTrial:
    def __init__(self, space: Sandbox) -> None:
        self.space = space
        self.words: list[str] = []
        self.files: dict[str, str] = {}
        self.promise = "answers"

    def run(self, estate: Estate) -> None:
        self.space.use("1")
        if estate.before:
            self.space.write({"main.tf": estate.before})
            self.space.terraform("apply").require_success("the first apply")
            self.words.append("edited")
        self.space.write({"main.tf": estate.after})
        self.files = self.space.read()
        plan = self.space.plan()
        self.promise = "outcome"
        if self.check_blocked(plan):
            self.promise = "stages-work"
            for stage in plan["stages"]:
                self.space.shell(stage["command"]).require_success(stage["command"])

    def check_blocked(self, plan: Plan) -> bool:
        """Requires the same blocks, one by one. False where there is nothing more to run."""
        errors, warnings = (
            {it["address"] for it in plan["findings"] if it["severity"] == kind}
            for kind in ("error", "warning")
        )
        inconsistent = {it["address"] for it in plan["findings"] if it["rule"] == "inconsistent-final-plan"}
        done = self.space.terraform("plan")
        real = {".".join(it) for it in BLOCKED.findall(done.stderr)}
        if not done.ok and not real:
            self.words.append("invalid" if plan["outcome"] == "invalid" else MISSED_INVALID)
            return False
        self.words.append("blocked" if real else "passing")
        self.words += [ONLY_WARNED] * bool(warnings)
        complaint = (
            f"Terraform blocks {sorted(real)}, and tfstage {sorted(errors)} and perhaps {sorted(warnings)}"
        )
        require(errors - inconsistent <= real <= errors | warnings, complaint)
        if inconsistent and not real:
            self.words.append("inconsistent")
            failed = set(INCONSISTENT.findall(squeeze(self.space.terraform("apply").stderr)))
            require(
                bool(failed & inconsistent),
                f"the apply is inconsistent for {sorted(failed)}, not {sorted(inconsistent)}",
            )
            return False
        return True
