"""Applies a configuration on its old release, and follows the steps of `migrate --to` to the target."""

import json
import random
import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import toolchain
from workspace import MOST_ROUNDS, Failure, require, squeeze

from .judge import Verdict, block_at
from .sandbox import PROVIDERS, Sandbox
from .tree import NAME, Configuration

REPORTED = "changed where migrate said so"


def judge_upgrade(configuration: Configuration, target: str, seed: int, binary: Path) -> Verdict:
    with ExitStack() as stack:
        trial = UpgradeTrial(configuration, target, Sandbox(configuration.files(), binary, stack))
        broken = complaint = ""
        try:
            if trial.apply():
                trial.upgrade(random.Random(seed))
        except Failure as failure:
            broken, complaint = "upgrade", str(failure)
        return Verdict(trial.words, broken, complaint, "", trial.files, trial.space.log)


class UpgradeTrial:
    def __init__(self, configuration: Configuration, target: str, space: Sandbox) -> None:
        self.configuration, self.target, self.space = configuration, target, space
        self.words: list[str] = []
        self.files: dict[str, str] = {}

    def apply(self) -> bool:
        """False where the old release gets to no empty plan."""
        space = self.space
        space.use(self.configuration.release)
        space.init()
        for _ in range(MOST_ROUNDS):
            plan = space.plan()
            if plan["outcome"] == "needs-edit":
                space.tfstage("fix", "--write", "--terraform", space.release.flag)
            stages = [it["command"] for it in plan["stages"] if it["targets"] or plan["complete"]]
            if not stages or not all(space.shell(it).ok for it in stages):
                break
            if plan["complete"]:
                if space.terraform("plan", "-detailed-exitcode").ok:
                    self.files = space.read()
                    return True
                break
        self.words.append("never settled")
        return False

    def upgrade(self, source: random.Random) -> None:
        self.words.append("compared")
        outputs, objects = self.space.outputs(), self.objects()
        self.show_providers()
        # With it the old releases would mark each line of a backup.
        del self.space.environment["TF_FORK"]
        migration = self.migrate()
        places = [it["location"] for it in migration["findings"] if it["severity"] != "note"]
        try:
            steps = migration["steps"]
            self.words += ["with a stage"] * any("-target" in it["command"] for it in steps)
            if source.random() < 0.3:
                self.words.append("resumed")
                self.follow(steps[: source.randrange(len(steps))])
                steps = self.migrate()["steps"]
            self.follow(steps)
            self.check_arrival(outputs, objects)
        except Failure as failure:
            reported = {name for place in places if place for name in block_at(self.files, place)}
            if not self.configuration.downstream(reported) & set(NAME.findall(str(failure))):
                raise
            self.words.append(REPORTED)

    def migrate(self) -> dict[str, Any]:
        release = toolchain.RELEASES[self.target].flag
        return dict(json.loads(self.space.tfstage("migrate", "--to", release, "--format", "json").stdout))

    def follow(self, steps: list[dict[str, Any]]) -> None:
        for step in steps:
            if step["terraform"]:
                self.use(
                    next(name for name, it in toolchain.RELEASES.items() if it.flag == step["terraform"])
                )
            done = self.space.shell(f"yes yes | {{ {step['command']}; }}")
            is_warned = done.code == 2 and "tfstage migrate" in step["command"]
            said = squeeze(done.stderr + done.stdout[-1500:])
            require(done.ok or is_warned, f"`{step['command']}` exited {done.code}: {said[:1500]}")

    def check_arrival(self, outputs: Any, objects: list[str]) -> None:
        self.use(self.target)
        require(not (left := self.space.pending_changes()), f"the target would change {left}")
        require(self.objects() == objects, f"the objects were {objects}, and are {self.objects()}")
        after = self.space.outputs()
        for name in sorted(outputs.keys() | after.keys()):
            was, now = outputs.get(name), after.get(name)
            require(was == now, f"the output {name} was {was!r}, and is {now!r}")
        self.space.terraform("fmt", "-check", "-diff", "-recursive").require_success("fmt -check")
        again = self.migrate()
        require(not again["files"] and not again["steps"], f"a second run has {again['commands']}")

    def objects(self) -> list[str]:
        """The id of each managed object in the state, in either format."""
        state = json.loads((self.space.folder / "terraform.tfstate").read_text())
        flat = [entry for module in state.get("modules", []) for entry in module["resources"].items()]
        ids = [it["primary"]["id"] for name, it in flat if not name.startswith("data.")]
        managed = [
            it
            for entry in state.get("resources", [])
            if entry["mode"] == "managed"
            for it in entry["instances"]
        ]
        return sorted(ids + [(it.get("attributes") or it["attributes_flat"])["id"] for it in managed])

    def show_providers(self) -> None:
        """Leaves the providers as an `init` on the old release does, and offers the target the same ones."""
        space, mirror = self.space, self.space.programs.with_name("mirror")
        (space.programs / "tfstage").symlink_to(space.binary)
        installed = space.folder / ".terraform/plugins/linux_amd64"
        installed.mkdir(parents=True, exist_ok=True)
        for name in PROVIDERS:
            program, version = toolchain.plugin_files("legacy", name)[0], toolchain.PROVIDERS["legacy"][name]
            registries = ("registry.terraform.io", "registry.opentofu.org")
            for folder in [
                installed,
                *(mirror / it / "hashicorp" / name / version / "linux_amd64" for it in registries),
            ]:
                folder.mkdir(parents=True, exist_ok=True)
                # Each run hashes its providers, which a small script makes quick.
                (folder / program.name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n')
                (folder / program.name).chmod(0o755)
        space.environment["TF_CLI_ARGS_init"] = f"-no-color -plugin-dir={mirror}"

    def use(self, release: str) -> None:
        self.space.use(release)
        # The target gets its providers from `init`, as a user's does.
        Path(self.space.environment["TF_CLI_CONFIG_FILE"]).write_text("")
