"""Synthetic root modules for benchmarks, each of which grows in one way."""

import json
from collections.abc import Callable

PER_MODULE = 50
CHAIN = 4

Files = dict[str, str]
Shape = Callable[[int, bool], Files]


def estate(resources: int, legacy: bool) -> Files:
    """Modules in chains of four. A count in each reads an id from the one before, so it takes 4 applies."""
    files, calls = {}, []
    for index in range(resources // PER_MODULE):
        files[f"modules/m{index}/main.tf"] = f"# Module {index}.\n\n{module(legacy)}"
        upstream = value(f"module.m{index - 1}.id", legacy) if index % CHAIN else '"on"'
        calls.append(
            f'module "m{index}" {{\n  source   = "./modules/m{index}"\n  upstream = {upstream}\n}}\n'
        )
    return files | {"main.tf": "\n".join(calls)}


def module(legacy: bool) -> str:
    gate = value('var.upstream == "off" ? 0 : 1', legacy)
    joined = value('join("", null_resource.gated.*.id)', legacy)
    blocks = [
        'variable "upstream" {}',
        'variable "name" {\n  default = "service"\n}',
        'locals {\n  prefix = "${var.name}-${terraform.workspace}"\n}',
        f'resource "null_resource" "gated" {{\n  count = {gate}\n}}',
        f'output "id" {{\n  value = {joined}\n}}',
    ]
    for index in range(PER_MODULE - 1):
        parent = value(f"null_resource.part_{index // 2}.id", legacy) if index else joined
        label = value(f'format("%s-%02d", local.prefix, {index})', legacy)
        blocks.append(
            f"# Part {index} hangs off an earlier part.\n"
            f'resource "null_resource" "part_{index}" {{\n'
            f"  triggers = {{\n    parent = {parent}\n    label  = {label}\n  }}\n}}"
        )
    return "\n\n".join(blocks) + "\n"


def instances(count: int, legacy: bool) -> Files:
    """Two resources with many instances, of which each reads one of the other's."""
    peer = value("element(null_resource.a.*.id, count.index)", legacy)
    return {
        "main.tf": f'resource "null_resource" "a" {{\n  count = {count}\n}}\n'
        f'resource "null_resource" "b" {{\n  count = {count}\n  triggers = {{\n    a = {peer}\n  }}\n}}\n'
    }


def state(count: int, legacy: bool) -> Files:
    """One resource, with all its instances in the state."""
    attributes = [{"id": str(index)} for index in range(count)]
    if legacy:
        resources = {f"null_resource.a.{it['id']}": {"primary": it | {"attributes": it}} for it in attributes}
        stored = {"version": 3, "modules": [{"path": ["root"], "resources": resources}]}
    else:
        resource = {"mode": "managed", "type": "null_resource", "name": "a", "provider": "provider.null"}
        listed = [{"index_key": index, "attributes": it} for index, it in enumerate(attributes)]
        stored = {"version": 4, "resources": [resource | {"instances": listed}]}
    text = f'resource "null_resource" "a" {{\n  count = {count}\n}}\n'
    return {"main.tf": text, "terraform.tfstate": json.dumps(stored, indent=2)}


def chain(depth: int, legacy: bool) -> Files:
    """Resources that each read the one before, and a count that reads the last."""
    blocks = ['resource "null_resource" "r0" {}\n']
    for index in range(1, depth):
        parent = value(f"null_resource.r{index - 1}.id", legacy)
        blocks.append(
            f'resource "null_resource" "r{index}" {{\n  triggers = {{\n    a = {parent}\n  }}\n}}\n'
        )
    count = value(f"length(null_resource.r{depth - 1}.id)", legacy)
    return {"main.tf": "".join(blocks) + f'resource "null_resource" "end" {{\n  count = {count}\n}}\n'}


def value(expression: str, legacy: bool) -> str:
    return f'"${{{expression}}}"' if legacy else expression


def units(count: int) -> Files:
    """Terragrunt units in chains of four, over one module of 50 resources. Each reads the one before it."""
    files = {
        "modules/service/main.tf": module(legacy=False),
        "root.hcl": 'remote_state {\n  backend  = "local"\n'
        '  generate = { path = "backend.tf", if_exists = "overwrite" }\n'
        '  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }\n}\n\n'
        "inputs = { name = basename(path_relative_to_include()) }\n",
    }
    for index in range(count):
        blocks = [
            'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}',
            'terraform {\n  source = "../../../modules//service"\n}',
            'inputs = { upstream = "on" }',
        ]
        if index % CHAIN:
            blocks[-1:] = [
                f'dependency "before" {{\n  config_path = "../u{index - 1}"\n}}',
                "inputs = { upstream = dependency.before.outputs.id }",
            ]
        files[f"live/e{index // CHAIN}/u{index}/terragrunt.hcl"] = "\n\n".join(blocks) + "\n"
    return files
