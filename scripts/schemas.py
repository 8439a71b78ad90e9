"""Asks real Terraform for the schemas of the pinned providers. No provider is configured."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import toolchain

Block = dict[str, Any]
# By section and name, such as ("data", "aws_ami").
Schemas = dict[tuple[str, str], Block]

FACTS = Path(__file__).resolve().parent.parent / "facts"
SECTIONS = {
    "resource_schemas": "resource",
    "data_source_schemas": "data",
    "ephemeral_resource_schemas": "ephemeral",
}
GROUPS = {"legacy": ["legacy"], "modern": ["modern", "extra"]}
EXPORTERS = {"legacy": "0.12", "modern": "1"}


class Folder:
    """A scratch root module for one release."""

    def __init__(self, path: Path, release: str) -> None:
        self.path = path
        self.release = toolchain.install_release(release)
        self.environment = toolchain.environment(path)

    def write(self, text: str) -> None:
        (self.path / "main.tf").write_text(text)

    def init(self, providers: list[str]) -> None:
        groups = GROUPS[self.release.providers]
        for group in groups:
            toolchain.install_providers(group, providers)
        self.output("init", *(f"-plugin-dir={toolchain.plugins(group)}" for group in groups))

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.release.binary), *arguments]
        return subprocess.run(command, cwd=self.path, env=self.environment, capture_output=True, text=True)

    def output(self, *arguments: str) -> str:
        done = self.run(*arguments)
        if done.returncode != 0:
            raise SystemExit(f"{self.release.link} {' '.join(arguments)} failed:\n{done.stderr}")
        return done.stdout


@contextmanager
def scratch(release: str) -> Iterator[Folder]:
    with tempfile.TemporaryDirectory(prefix="tfstage-facts-") as path:
        yield Folder(Path(path), release)


def provider_names(generation: str) -> list[str]:
    return [name for group in GROUPS[generation] for name in toolchain.PROVIDERS[group]]


def export(generation: str, names: list[str]) -> dict[str, Schemas]:
    """By the name of their provider."""
    with scratch(EXPORTERS[generation]) as folder:
        blocks = [f'provider "{name}" {{}}' for name in names]
        folder.write("\n".join([*blocks, 'data "terraform_remote_state" "x" { backend = "local" }\n']))
        folder.init(names)
        printed = json.loads(folder.output("providers", "schema", "-json"))
    providers = printed["provider_schemas"].items()
    return {
        source.split("/")[-1]: {key: reduce(block) for key, block in of_provider(provider).items()}
        for source, provider in providers
    }


def of_provider(provider: Block) -> Schemas:
    schemas = {("provider", ""): provider["provider"]["block"]} if "provider" in provider else {}
    for key, section in SECTIONS.items():
        schemas |= {(section, name): schema["block"] for name, schema in provider.get(key, {}).items()}
    return schemas


def reduce(block: Block) -> Block:
    """Keeps what src/provider/export.rs reads."""
    kept = pick(block, "nesting_mode")
    for name, attribute in block.get("attributes", {}).items():
        slot = pick(attribute, "type", "required", "optional", "computed", "sensitive")
        if "nested_type" in attribute:
            slot["nested_type"] = reduce(attribute["nested_type"])
        kept.setdefault("attributes", {})[name] = slot
    for name, nesting in block.get("block_types", {}).items():
        slot = pick(nesting, "nesting_mode", "min_items") | {"block": reduce(nesting["block"])}
        kept.setdefault("block_types", {})[name] = slot
    return kept


def pick(table: Block, *keys: str) -> Block:
    return {key: table[key] for key in keys if key in table}


def slots(block: Block) -> dict[str, Block]:
    return {**block.get("attributes", {}), **block.get("block_types", {})}


def nested(block: Block) -> Iterator[tuple[str, Block]]:
    for name, nesting in block.get("block_types", {}).items():
        yield name, nesting["block"]


def unfold_attribute_blocks(block: Block) -> None:
    """Gives an argument that may be written as blocks the form of blocks, so its fields can hold facts."""
    for name, attribute in list(block.get("attributes", {}).items()):
        match attribute.get("type"):
            case ["list" | "set" as mode, ["object", fields]] if pick(attribute, "required", "optional"):
                inner = {field: {"type": ty, "optional": True} for field, ty in fields.items()}
                nesting = {"nesting_mode": mode, "attribute": True, "block": {"attributes": inner}}
                nesting |= pick(attribute, "computed", "sensitive")
                if attribute.get("required"):
                    nesting["min_items"] = 1
                del block["attributes"][name]
                block.setdefault("block_types", {})[name] = nesting
    for _, inner in nested(block):
        unfold_attribute_blocks(inner)


def set_presence(slot: Block, presence: str) -> None:
    """`presence` is required, optional, optional+computed or computed."""
    for key in ("required", "optional", "computed", "min_items"):
        slot.pop(key, None)
    for word in presence.split("+"):
        if "block" not in slot or word == "computed":
            slot[word] = True
        elif word == "required":
            slot["min_items"] = 1


def presence(slot: Block) -> str:
    if slot.get("required") or slot.get("min_items"):
        return "required"
    if not slot.get("computed"):
        return "optional"
    return "optional+computed" if slot.get("optional") or "block" in slot else "computed"
