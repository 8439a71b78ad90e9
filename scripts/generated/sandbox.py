"""A workspace for many short runs: no init, no checksums of providers, and a log of every command."""

import json
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import toolchain
from workspace import Done, Workspace

PROVIDERS = ("local", "null", "random", "template", "tls")
# Without their wrapper process, 0.11 and 0.12 log to standard error, and fail on standard output.
LOG_LINE = re.compile(r"\d{4}/\d\d/\d\d ")
STREAM_MARK = re.compile(r"^[oe]:", re.M)


class Sandbox(Workspace):
    def __init__(self, files: dict[str, str], binary: Path, stack: ExitStack) -> None:
        super().__init__(binary, stack)
        self.log: list[str] = []
        self.write(files)
        self.environment |= {"TF_SKIP_PROVIDER_VERIFY": "1", "TF_DISABLE_PLUGIN_TLS": "1", "TF_FORK": "0"}
        # Each process is over in a moment, so Go's collector only costs time.
        self.environment["GOGC"] = "off"

    def use(self, release: str) -> None:
        """Shows the release its providers, in the ways that it offers to those who develop them."""
        super().use(release)
        files = {name: toolchain.plugin_files(self.release.providers, name)[0] for name in PROVIDERS}
        if self.release.providers == "legacy":
            plugins = Path(self.environment["HOME"], ".terraform.d/plugins")
            plugins.mkdir(parents=True, exist_ok=True)
            # These releases hash each plugin in every run, which a small script makes quick.
            for file in files.values():
                (plugins / file.name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(file))} "$@"\n')
                (plugins / file.name).chmod(0o755)
        else:
            lines = [f'"hashicorp/{name}" = {json.dumps(str(file.parent))}' for name, file in files.items()]
            settings = "\n".join(["provider_installation {", "dev_overrides {", *lines, "}", "}", ""])
            Path(self.environment["TF_CLI_CONFIG_FILE"]).write_text(settings)

    def init(self) -> Done:
        return self.terraform("get", "-no-color") if any(self.folder.glob("*/main.tf")) else Done(0, "", "")

    def execute(self, *command: str) -> Done:
        done = super().execute(*command)
        if LOG_LINE.match(done.stderr):
            printed = STREAM_MARK.sub("", done.stdout)
            done = Done(done.code, printed, "".join(printed.partition("Error")[1:]))
        words = command[2:] if command[0] == "sh" else [Path(command[0]).name, *command[1:]]
        printed = done.stdout + done.stderr if command[0] == str(self.binary) else done.stderr
        self.log.append(f"$ {' '.join(words)}    # exit {done.code}\n{printed}")
        return done

    def read(self) -> dict[str, str]:
        """The configuration, its state, and what its resources have written."""
        files = [*self.folder.rglob("main.tf"), *self.folder.glob("*.tfstate"), *self.folder.glob("out/*")]
        named = {str(file.relative_to(self.folder)): file for file in files}
        return {name: file.read_text() for name, file in named.items() if not name.startswith(".terraform")}

    @contextmanager
    def aside(self, purpose: str) -> Iterator[None]:
        """Undoes whatever is applied inside it."""
        saved = self.folder.with_name("saved")
        shutil.copytree(self.folder, saved, symlinks=True)
        self.log.append(f"# {purpose}\n")
        yield
        shutil.rmtree(self.folder)
        saved.rename(self.folder)
        self.log.append("# Undone.\n")
