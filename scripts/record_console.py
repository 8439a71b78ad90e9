#!/usr/bin/env python3
"""Records what a real `terraform console` answers to each expression in a fixture.

A fixture has one expression on each line. Blank lines and lines that start with `#` are kept as
they are. Every other line is rewritten in place as `EXPRESSION ==> ANSWER`, where the answer is
the value as JSON, `error`, `unknown` or `sensitive`. A crash counts as an error, and so does
an unknown on 0.12, whose console refuses to print one.

If a folder has the fixture's name without its extension, the console runs in a copy of it, so
that expressions can read its variables and files.
"""

import argparse
import base64
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import threading
import tty
from pathlib import Path

BINARIES = {"0.11": "terraform-0.11", "0.12": "terraform-0.12", "1": "terraform-1", "tofu": "tofu"}
ARROW = " ==> "
END = "end-of-answer"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", choices=BINARIES)
    parser.add_argument("fixture", type=Path)
    parser.add_argument("--output", type=Path, help="write here, and leave the fixture as it is")
    arguments = parser.parse_args()
    fixture: Path = arguments.fixture

    lines = fixture.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    asked = {at: line.split(ARROW)[0] for at, line in enumerate(lines) if line.strip() and line[0] != "#"}
    with tempfile.TemporaryDirectory() as folder:
        if fixture.with_suffix("").is_dir():
            shutil.copytree(fixture.with_suffix(""), folder, dirs_exist_ok=True)
        answers = record(arguments.release, list(asked.values()), folder)
    for (at, expression), answer in zip(asked.items(), answers, strict=True):
        lines[at] = expression + ARROW + answer
    (arguments.output or fixture).write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"recorded {len(answers)} answers, of which {answers.count('error')} are errors")


def record(release: str, expressions: list[str], folder: str) -> list[str]:
    answers: list[str] = []
    while len(answers) < len(expressions):
        answers += ask(release, expressions[len(answers) :], folder)
        # The console stops early only at an expression that crashes it, or that it never sees the end of.
        if len(answers) < len(expressions):
            answers.append("error")
    return answers


def ask(release: str, expressions: list[str], folder: str) -> list[str]:
    toolchain = Path(os.environ.get("TFSTAGE_TOOLCHAIN", "~/.cache/tfstage-toolchain")).expanduser()
    # Terraform ends an unfinished expression at a blank line, and OpenTofu at the closing Ctrl-D.
    questions = "".join(f'{question(release, expression)}\n\n"{END}"\n' for expression in expressions)
    # From a pipe the console prints one answer and stops at an error. From a terminal it answers every line.
    keyboard, terminal = pty.openpty()
    tty.setraw(terminal)
    typing = (keyboard, f'"{END}"\n{questions}\x04'.encode())
    threading.Thread(target=type_in, args=typing, daemon=True).start()
    console = subprocess.run(
        [toolchain / "bin" / BINARIES[release], "console"],
        stdin=terminal,
        capture_output=True,
        cwd=folder,
        env={**os.environ, "CHECKPOINT_DISABLE": "1"},
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if END not in console.stdout:
        sys.exit(f"the console did not start:\n{console.stderr}")
    return [decode(printed.strip('"\n> ')) for printed in console.stdout.split(END)[1:-1]]


def type_in(keyboard: int, text: bytes) -> None:
    while text:
        text = text[os.write(keyboard, text) :]


def question(release: str, expression: str) -> str:
    # 0.11 encodes no number or boolean, so it is asked for what an argument would get.
    value = f'"${{{expression}}}"' if release == "0.11" else expression
    # Each release quotes and wraps text in its own way, and none of them touches base64.
    return f"base64encode(jsonencode({value}))"


def decode(printed: str) -> str:
    if not printed:
        return "error"
    if "known after apply" in printed:
        return "unknown"
    if "sensitive" in printed:
        return "sensitive"
    return base64.b64decode(printed, validate=True).decode()


if __name__ == "__main__":
    main()
