"""Root modules that would exhaust the stack, the memory or the user's patience. Both syntaxes read them."""

from estate import Files


def all_by_name() -> dict[str, Files]:
    return {
        "100,000 nested brackets": output("[" * 100_000 + "1" + "]" * 100_000),
        "a sum of 200,000 terms": output('"${' + " + ".join("1" * 200_000) + '}"'),
        "a chain of 100,000 locals": chain('"${X}"', 100_000),
        "60 locals that each double a string": chain('"${X}${X}"', 60),
        "modules that fan out by two, 30 deep": fan(30),
        "`count = 1000000000`": {"main.tf": 'resource "null_resource" "a" {\n  count = 1000000000\n}\n'},
        '`file("/dev/zero")`': output('"${file("/dev/zero")}"'),
    }


def output(value: str) -> Files:
    return {"main.tf": f'output "o" {{\n  value = {value}\n}}\n'}


def chain(step: str, length: int) -> Files:
    """Locals of which each is `step`, with the one before in place of `X`."""
    lines = "".join(f"  l{at + 1} = {step.replace('X', f'local.l{at}')}\n" for at in range(length))
    return output(f'"${{local.l{length}}}"') | {"locals.tf": f'locals {{\n  l0 = "a"\n{lines}}}\n'}


def fan(depth: int) -> Files:
    def calls(source: str) -> str:
        return "".join(f'module "{name}" {{\n  source = "{source}"\n}}\n' for name in "ab")

    levels = {f"{level}/main.tf": calls(f"../{level + 1}") for level in range(1, depth)}
    return levels | {"main.tf": calls("./1"), f"{depth}/main.tf": ""}
