#!/usr/bin/env python3
"""Writes facts/recorded.toml: the defaults and replacing arguments of the utility providers.

A default is what a plan gives an unset argument, or what a data source returns for one. An argument
replaces if a plan replaces an applied resource in which that argument alone has changed.
"""

import copy
import json
import ssl
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from schemas import (
    EXPORTERS,
    FACTS,
    Block,
    Folder,
    Schemas,
    export,
    nested,
    presence,
    provider_names,
    scratch,
    slots,
)

HEADER = """\
# Written by scripts/record.py from plans of the real providers. An argument under neither
# `replaces` nor `updates` cannot be changed at all.
"""
UNKNOWN = "${jsondecode(null_resource.unknown.id)}"
FUTURE = "2100-01-01T00:00:00Z"
# The provider fails on an unknown here, or puts off its decision.
KNOWN_CHANGES = {"early_renewal_hours": 1, "override_special": "b", "base_rfc3339": FUTURE, "rfc3339": FUTURE}
# Each follows the other where only one is set, so neither has a default of its own.
LINKED = {"number", "numeric"}
# The provider lists it, and refuses it.
REMOVED = {("template_file", "filename")}


def main() -> None:
    examples = tomllib.loads((FACTS / "examples.toml").read_text())
    tables = [table for generation in EXPORTERS for table in record(generation, examples)]
    (FACTS / "recorded.toml").write_text("\n".join([HEADER, *tables]))


def record(generation: str, examples: Block) -> Iterator[str]:
    utilities = {kind.split("_")[0] for kinds in examples.values() for kind in kinds}
    exported = export(generation, [name for name in provider_names(generation) if name in utilities])
    schemas = {
        (section, kind or name): it for name, own in exported.items() for (section, kind), it in own.items()
    }
    trials = {
        (section, kind): variants(section, kind, schemas[section, kind], bodies)
        for section, kinds in examples.items()
        for kind, bodies in kinds.items()
        if (section, kind) in schemas
    }
    with scratch(EXPORTERS[generation]) as folder, serving(folder.path / "server.pem") as port:
        values, replaced = run(folder, schemas, trials, port)
    for (section, kind), bodies in sorted(trials.items()):
        block = schemas[section, kind]
        found = defaults(section, block, bodies[""], values[section, kind], "")
        lines = [
            f"[{generation}.{section}.{kind}]",
            f"framework = {json.dumps(generation == 'modern' and not kind.startswith('template_'))}",
            *(f"defaults.{json.dumps(path)} = {json.dumps(value)}" for path, value in found),
        ]
        for key, replaces in (("replaces", True), ("updates", False)):
            if paths := [p for p in sorted(bodies) if p and ((kind, label(p)) in replaced) == replaces]:
                lines.append(f"{key} = {json.dumps(paths)}")
        yield "\n".join([*lines, ""])


def variants(section: str, kind: str, block: Block, examples: list[Block]) -> dict[str, Block]:
    """The example to start from for each argument, and under "" the one that shows the defaults."""
    bodies = [fitted(example, block) for example in examples]
    paths = [p for p in arguments(block) if section == "resource" and (kind, p) not in REMOVED]
    chosen = {p: next((body for body in bodies if p.split(".")[0] in body), bodies[0]) for p in paths}
    return {"": bodies[0], **chosen}


def fitted(example: Block, block: Block) -> Block:
    return {name: value for name, value in example.items() if name in settable(block)}


def settable(block: Block) -> dict[str, Block]:
    return {name: s for name, s in slots(block).items() if presence(s) != "computed" and name != "id"}


def arguments(block: Block) -> list[str]:
    inner = [f"{name}.{path}" for name, body in nested(block) for path in arguments(body)]
    return [name for name, slot in settable(block).items() if "block" not in slot] + inner


def label(path: str) -> str:
    return f"try_{path.replace('.', '-')}"


def run(folder: Folder, schemas: Schemas, trials: Schemas, port: int) -> tuple[Schemas, set[tuple[str, str]]]:
    """The values that show the defaults of each type, and the resources that a change replaces."""
    (folder.path / "in").mkdir()
    (folder.path / "in/file").write_text("a")
    folder.environment["SSL_CERT_FILE"] = str(folder.path / "server.pem")

    def plan(changed: bool) -> list[Block]:
        config = server_config(schemas, port)
        if changed:
            config["resource"]["null_resource"] = {"unknown": {}}
        for (section, kind), bodies in trials.items():
            for path, body in bodies.items():
                if section == "resource" or not changed:
                    named = config.setdefault(section, {}).setdefault(kind, {})
                    named[label(path)] = with_change(body, path) if changed and path else body
        (folder.path / "main.tf.json").write_text(json.dumps(config, indent=1))
        folder.init([name for section, name in schemas if section == "provider"])
        folder.output("plan", "-out=plan", f"-refresh={json.dumps(not changed)}")
        return list(json.loads(folder.output("show", "-json", "plan"))["resource_changes"])

    created = [change for change in plan(False) if (change["mode"], change["name"]) == ("managed", label(""))]
    values = {("resource", change["type"]): change["change"]["after"] for change in created}
    folder.output("apply", "-parallelism=1", "plan")
    for resource in json.loads(folder.output("state", "pull"))["resources"]:
        if resource["mode"] == "data":
            values["data", resource["type"]] = resource["instances"][0]["attributes"]
    changes = [change for change in plan(True) if change["mode"] == "managed"]
    replaced = {(c["type"], c["name"]) for c in changes if "delete" in c["change"]["actions"]}
    if restless := [kind for kind, name in replaced if not name.startswith("try_") or name == label("")]:
        raise SystemExit(f"{restless} are replaced without a change, so the trials show nothing")
    return values, replaced


def with_change(body: Block, path: str) -> Block:
    *outer, name = path.split(".")
    inner = changed = copy.deepcopy(body)
    for step in outer:
        inner = inner[step]
    inner[name] = KNOWN_CHANGES.get(name, UNKNOWN)
    return changed


def defaults(
    section: str, block: Block, body: Block, values: Block, prefix: str
) -> Iterator[tuple[str, Any]]:
    fields = settable(block)
    linked = LINKED if fields.keys() >= LINKED else set()
    for name, slot in sorted(fields.items()):
        value = values.get(name)
        if "block" in slot and name in body:
            yield from defaults(section, slot["block"], body[name], value[0] if value else {}, f"{name}.")
        elif name in body or not isinstance(value, str | int | float) or value == "":
            continue
        # What a data source computes is unknown until it is read, whatever it then turns out to be.
        elif not (section == "data" and slot.get("computed")) and name not in linked:
            yield prefix + name, value


def server_config(schemas: Schemas, port: int) -> Block:
    """A key and certificate for the examples, and for the server that the data sources call."""
    key = {"key_algorithm": "ECDSA", "private_key_pem": "${tls_private_key.server.private_key_pem}"}
    request = key | {"subject": {"common_name": "test"}, "ip_addresses": ["127.0.0.1"]}
    uses = {"allowed_uses": ["server_auth", "cert_signing"], "is_ca_certificate": True}
    pem = "${tls_self_signed_cert.server.cert_pem}${tls_private_key.server.private_key_pem}"
    bodies: dict[str, Block] = {
        "tls_private_key": {"algorithm": "ECDSA", "ecdsa_curve": "P256"},
        "tls_cert_request": request,
        "tls_self_signed_cert": request | uses | {"validity_period_hours": 1},
        "local_file": {"filename": "server.pem", "content": pem},
    }
    return {
        "resource": {kind: {"server": fitted(b, schemas["resource", kind])} for kind, b in bodies.items()},
        "locals": {"server": f"https://127.0.0.1:{port}/?${{local_file.server.id}}"},
    }


@contextmanager
def serving(pem: Path) -> Iterator[int]:
    """An HTTPS server on loopback. It reads `pem` at each request, since Terraform has yet to write it."""

    class Handler(BaseHTTPRequestHandler):
        def setup(self) -> None:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            self.request = context.wrap_socket(self.request, server_side=True)
            super().setup()

        def do_GET(self) -> None:
            self.send_response_only(200)
            self.send_header("Content-Type", "text/plain")
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port


if __name__ == "__main__":
    main()
