"""Corrects the legacy schemas by what `terraform validate` says on 0.11, which configures no provider."""

import re
from collections.abc import Iterator

from schemas import Block, Schemas, nested, provider_names, scratch, set_presence, slots

# Deeper blocks keep what the export says. Only the self-nesting WAF rules go so far.
DEEPEST = 9


def correct(schemas: Schemas) -> None:
    """Validates each type with an `id`, every block present, and no other argument."""
    types = {
        f"{'data.' * (section == 'data')}{name}.x": (section, name, block)
        for (section, name), block in schemas.items()
        if section != "provider" and name != "terraform_remote_state"
    }
    with scratch("0.11") as folder:
        folder.write(
            "".join(
                f'{section} "{name}" "x" {{\nid = "x"\n{empty_blocks(block, DEEPEST)}}}\n'
                for section, name, block in types.values()
            )
        )
        folder.init(provider_names("legacy"))
        printed = folder.run("validate", "-no-color").stderr
    missing = set(re.findall(r'^Error: (\S+): "(\S+)": required field is not set', printed, re.M))
    no_id = set(
        re.findall(r'^Error: (\S+): (?:: invalid or unknown key: id|"id": this field)', printed, re.M)
    )
    if not missing or not no_id:
        raise SystemExit(f"validate on 0.11 printed something else:\n{printed[:2000]}")
    for address, (_, _, block) in types.items():
        block["framework"] = False
        if address in no_id:
            set_presence(block["attributes"]["id"], "computed")
        for path, slot in arguments(block, "", DEEPEST):
            if (address, path) in missing:
                set_presence(slot, "required")


def empty_blocks(block: Block, depth: int) -> str:
    if depth == 0:
        return ""
    return "".join(f"{name} {{\n{empty_blocks(inner, depth - 1)}}}\n" for name, inner in nested(block))


def arguments(block: Block, prefix: str, depth: int) -> Iterator[tuple[str, Block]]:
    """Every attribute that `empty_blocks` leaves out, by the path that 0.11 prints."""
    for name, slot in slots(block).items():
        if "block" not in slot:
            yield prefix + name, slot
        elif depth > 0:
            yield from arguments(slot["block"], f"{prefix}{name}.0.", depth - 1)
