#!/usr/bin/env python3
"""Prints what a provider plans for each of its types, in a form that `tfstage --schema` reads.

The provider runs in an empty network namespace, and needs no account. Needs Linux and `unshare`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import toolchain

PACKAGES = ["grpcio==1.86.1", "msgpack==1.2.4"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="its address, such as hashicorp/aws")
    parser.add_argument("program", type=Path, help="its file under .terraform/providers")
    parser.add_argument(
        "--settings", type=json.loads, default={}, metavar="JSON", help="made-up settings of its block"
    )
    options = parser.parse_args()
    if not options.program.is_file():
        parser.error(f"{options.program} is no file")
    sys.stdout.buffer.write(record(options.source, options.program, {"settings": options.settings}))


def record(source: str, program: Path, table: dict[str, Any]) -> bytes:
    """`table` is like one of facts/versions.toml."""
    python = toolchain.install_python("recorder", *PACKAGES) / "bin/python"
    command = ["unshare", "--map-root-user", "--net", str(python), "-m", "recorder"]
    command += [str(program.resolve()), source, json.dumps(table)]
    done = subprocess.run(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise SystemExit(f"{source} was not recorded")
    return done.stdout


if __name__ == "__main__":
    main()
