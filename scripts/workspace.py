"""A temporary folder in which tfstage and real Terraform run."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import loopback
import toolchain

AWS_SERVICES = [
    *(
        "acm",
        "autoscaling",
        "cloudwatch",
        "cloudwatchlogs",
        "dynamodb",
        "ec2",
        "ecr",
        "ecs",
        "efs",
        "elb",
        "iam",
    ),
    *("kms", "lambda", "rds", "route53", "s3", "sns", "sqs", "ssm", "sts"),
]
EXIT_CODES = {"single": 0, "staged": 0, "needs-edit": 2, "invalid": 1}
MOST_ROUNDS = 10
NO_CHANGES = "0 added, 0 changed, 0 destroyed"
SECONDS_A_COMMAND = 300
SECONDS_FOR_MOTO = 60


class Failure(Exception):
    """tfstage and Terraform disagree."""


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise Failure(complaint)


class Done(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def ok(self) -> bool:
        return self.code == 0

    def require_success(self, what: str) -> None:
        require(self.ok, f"{what} failed: {squeeze(self.stderr or self.stdout)[:400]}")


class Workspace:
    release: toolchain.Release

    def __init__(self, binary: Path, stack: ExitStack) -> None:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tfstage-")))
        self.folder, self.programs, self.binary = home / "case", home / "bin", binary
        self.folder.mkdir()
        self.programs.mkdir()
        self.stack = stack
        self.aws_port: int | None = None
        self.more_plugins: list[str] = []
        self.environment = {
            **toolchain.environment(home),
            **loopback.dead_end_proxy(stack.enter_context(loopback.closed_port())),
            "PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}",
            "TF_CLI_ARGS_init": "-no-color",
            "TF_CLI_ARGS_plan": "-no-color",
            "TF_CLI_ARGS_apply": "-no-color -auto-approve",
        }

    def copy(self, case: Path) -> None:
        shutil.copytree(case, self.folder, ignore=shutil.ignore_patterns("case.json"), dirs_exist_ok=True)
        for path in (self.folder, *self.folder.rglob("*")):
            path.chmod(path.stat().st_mode | 0o200)
        if uses_aws(case):
            self.aws_port = start_moto(self.stack)

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def use(self, release: str) -> None:
        """Puts one release on PATH."""
        self.release = (toolchain.RELEASES | toolchain.BETWEEN)[release]
        program = self.programs / self.release.program
        program.unlink(missing_ok=True)
        program.symlink_to(self.release.binary)

    def init(self) -> Done:
        groups = [self.release.providers, *self.more_plugins]
        return self.terraform("init", *(f"-plugin-dir={toolchain.plugins(group)}" for group in groups))

    def plan(self) -> dict[str, Any]:
        done = self.execute(str(self.binary), "plan", "--format", "json", "--terraform", self.release.flag)
        require(bool(done.stdout), f"tfstage plan exited {done.code}: {squeeze(done.stderr)[:400]}")
        plan = dict(json.loads(done.stdout))
        require(done.code == EXIT_CODES[plan["outcome"]], f"{plan['outcome']} exited {done.code}")
        return plan

    def tfstage(self, *arguments: str) -> Done:
        done = self.execute(str(self.binary), *arguments)
        require(done.code in (0, 2), f"{arguments[0]} exited {done.code}: {squeeze(done.stderr)[:400]}")
        return done

    def terraform(self, *arguments: str) -> Done:
        return self.execute_with_mock(str(self.programs / self.release.program), *arguments)

    def shell(self, command: str) -> Done:
        return self.execute_with_mock("sh", "-c", command)

    def check_upgrade(self, migration: dict[str, Any], outputs: Any) -> None:
        """Requires that 0.12 changes nothing. `migration` is what migrate printed; `outputs` are 0.11's."""
        self.use("0.12")
        self.init().require_success("init on 0.12")
        warned = {finding["rule"] for finding in migration["findings"] if finding["severity"] == "warning"}
        if "absent-from-state" in warned:
            require(not self.terraform("plan").ok, "absent-from-state is a false alarm: the plan passes")
        elif "deferred-read" in warned:
            done = self.terraform("plan")
            require(not done.ok or "will be read" in done.stdout, "deferred-read is a false alarm")
        if any("apply -refresh=false" in command for command in migration["commands"]):
            printed = self.terraform("apply", "-refresh=false").stdout
            require(NO_CHANGES in printed, f"no empty apply: {squeeze(printed)[-300:]}")
        require(not (left := self.pending_changes()), f"0.12 would change {left}")
        self.terraform("apply").require_success("apply on 0.12")
        after = self.outputs()
        for name in sorted(outputs.keys() | after.keys()):
            was, now = outputs.get(name), after.get(name)
            require(was == now, f"the output {name} was {was!r}, and is {now!r}")

    def pending_changes(self) -> list[str]:
        """The managed resources that a plan would change. A data source that is read again is no change."""
        done = self.terraform("plan")
        done.require_success("the last plan")
        if self.release == toolchain.RELEASES["0.11"]:
            return re.findall(r"^ *(?:[-+~]|-/\+) (\w+\.\S+)", done.stdout, re.M)
        return re.findall(r"^ *# (.+?) (?:will be (?!read)|must be|is tainted)", done.stdout, re.M)

    def outputs(self) -> Any:
        """The outputs of the root, with each scalar as text, since that is all that 0.11 has."""
        done = self.terraform("output", "-json")
        if not done.ok:  # How 0.11 says that there are none.
            return {}
        printed = json.loads(done.stdout, parse_int=str, parse_float=str)
        return {name: as_text(output["value"]) for name, output in printed.items()}

    def execute_with_mock(self, *command: str) -> Done:
        """Overrides the AWS provider only while Terraform runs, so that tfstage sees the case as it is."""
        override = self.folder / "zz_loopback_override.tf"
        if self.aws_port:
            generation = "legacy" if "onward" in self.more_plugins else self.release.providers
            override.write_text(loopback.aws_provider(generation, self.aws_port, AWS_SERVICES))
        try:
            return self.execute(*command)
        finally:
            override.unlink(missing_ok=True)

    def execute(self, *command: str) -> Done:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=SECONDS_A_COMMAND,
        )
        return Done(done.returncode, done.stdout, done.stderr)


def uses_aws(case: Path) -> bool:
    return any(re.search(rb'provider\s+"aws"', file.read_bytes()) for file in case.glob("*.tf"))


def start_moto(stack: ExitStack) -> int:
    with loopback.closed_port() as port:
        command = [str(toolchain.install_moto()), "-H", "127.0.0.1", "-p", str(port)]
    server = stack.enter_context(
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    )
    stack.callback(server.terminate)
    deadline = time.monotonic() + SECONDS_FOR_MOTO
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return port
        time.sleep(0.1)
    raise Failure("moto did not start")


def as_text(value: Any) -> Any:
    match value:
        case bool():
            return json.dumps(value)
        case list():
            return [as_text(element) for element in value]
        case dict():
            return {key: as_text(element) for key, element in value.items()}
    return value


def squeeze(text: str) -> str:
    return " ".join(re.sub("[│╷╵]", " ", text).split())
