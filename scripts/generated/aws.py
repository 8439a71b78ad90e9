"""Makes a small AWS estate from a seed, often with an edit, and blocks that read what it plans."""

import random
from typing import NamedTuple

TAGS = [
    None,
    None,
    '{ Team = "a" }',
    '{ Team = "b", Tier = "c" }',
    '{ Team = "" }',
    "{ Seed = terraform_data.seed.id }",
]
DEFAULT_TAGS = [None, None, None, '{ Owner = "a" }', '{ Owner = "b" }', '{ Team = "a" }']
TEXT = [None, '"one"', '"two"']
FLAG = [None, "true", "false"]
NAME = ['"NAME-a"', '"NAME-a"', '"NAME-b"', '"NAME-${terraform_data.seed.id}"']


def policy(*statements: str) -> list[str | None]:
    return [
        f'jsonencode({{ Version = "2012-10-17", Statement = [{{ Effect = "Allow", {it} }}] }})'
        for it in statements
    ]


def ingress(port: int, protocol: str) -> str:
    return (
        f'{{\nfrom_port = {port}\nto_port = {port}\nprotocol = "{protocol}"\ncidr_blocks = ["10.0.0.0/8"]\n}}'
    )


class Kind(NamedTuple):
    # The choices for each argument. `None` leaves it out, and a name that ends in a space is that of a block.
    arguments: dict[str, list[str | None]]
    read: str
    # The type whose resource stands for PARENT.
    parent: str = ""


KINDS = {
    "aws_vpc": Kind(
        {"cidr_block": ['"10.1.0.0/16"', '"10.2.0.0/16"']},
        "id arn cidr_block main_route_table_id enable_dns_support instance_tenancy ipv6_cidr_block",
    ),
    "aws_subnet": Kind(
        {
            "vpc_id": ["PARENT.id"],
            "cidr_block": [
                "cidrsubnet(PARENT.cidr_block, 8, NUMBER)",
                "cidrsubnet(PARENT.cidr_block, 8, 100 + NUMBER)",
            ],
            "availability_zone": [None, '"us-east-1a"', '"us-east-1b"'],
        },
        "id arn availability_zone vpc_id map_public_ip_on_launch",
        "aws_vpc",
    ),
    "aws_security_group": Kind(
        {
            "name": [*NAME],
            "vpc_id": ["PARENT.id"],
            "description": TEXT,
            "revoke_rules_on_delete": FLAG,
            "ingress ": [None, ingress(80, "tcp"), ingress(443, "6"), ingress(0, "-1")],
        },
        "id arn name description ingress egress owner_id",
        "aws_vpc",
    ),
    "aws_vpc_security_group_egress_rule": Kind(
        {
            "security_group_id": ["PARENT.id"],
            "ip_protocol": ['"tcp"', '"udp"'],
            "from_port": ["NUMBER"],
            "to_port": ["NUMBER"],
            "cidr_ipv4": ['"10.0.0.0/8"', '"10.0.0.0/9"'],
            "description": TEXT,
        },
        "id arn security_group_rule_id description",
        "aws_security_group",
    ),
    "aws_route_table": Kind({"vpc_id": ["PARENT.id"]}, "id arn route propagating_vgws", "aws_vpc"),
    "aws_sns_topic": Kind({"name": [*NAME], "display_name": TEXT}, "id arn name policy fifo_topic owner"),
    "aws_cloudwatch_log_group": Kind(
        {"name": [*NAME], "retention_in_days": [None, "7", "30"], "skip_destroy": [None, "false"]},
        "id arn name retention_in_days name_prefix",
    ),
    "aws_iam_role": Kind(
        {
            "name": [*NAME],
            "path": [None, '"/a/"'],
            # The mock forgets a description as it sets this.
            "max_session_duration": [None, "7200"],
            "assume_role_policy": policy(
                *(
                    f'Action = "sts:AssumeRole", Principal = {{ Service = ["{it}.amazonaws.com"] }}'
                    for it in ("ec2", "ecs")
                )
            ),
        },
        "id arn name unique_id path inline_policy managed_policy_arns",
    ),
    "aws_iam_policy": Kind(
        {
            "name": [*NAME],
            "description": TEXT,
            "policy": policy(
                'Action = ["s3:GetObject"], Resource = "*"', 'Action = "s3:PutObject", Resource = "*"'
            ),
        },
        "id arn policy_id path",
    ),
    "aws_launch_template": Kind(
        {
            "name": [*NAME],
            "instance_type": [None, '"t3.micro"', '"t3.large"'],
            "description": TEXT,
            "update_default_version": [None, "true"],
            # The mock gives the tags of the template back as those of its instances.
            "lifecycle ": ["{ ignore_changes = [tag_specifications] }"],
            "monitoring ": [None, "{ enabled = true }"],
        },
        "id arn latest_version default_version monitoring",
    ),
    "aws_ssm_parameter": Kind(
        {
            "name": [*NAME],
            "type": ['"String"'],
            "value": ['"a"', '"b"', "terraform_data.seed.id"],
            "description": TEXT,
        },
        "id arn version tier data_type",
    ),
    "aws_s3_bucket": Kind(
        {"bucket": [*NAME], "force_destroy": FLAG}, "id arn bucket region versioning force_destroy"
    ),
    "aws_ecr_repository": Kind(
        {
            "name": [*NAME],
            "image_tag_mutability": [None, '"IMMUTABLE"'],
            "image_scanning_configuration ": [None, "{ scan_on_push = true }"],
            "encryption_configuration ": [None, '{ encryption_type = "AES256" }'],
        },
        "id arn repository_url image_tag_mutability",
    ),
    "aws_ecs_task_definition": Kind(
        {
            "family": [*NAME],
            "container_definitions": [
                f'jsonencode([{{ name = "c", image = "{it}", memory = 128 }}])' for it in "ab"
            ],
            "cpu": [None, '"256"'],
        },
        "id arn revision arn_without_revision",
    ),
}
# For each type, a data source that reads its resource, and an attribute of that.
SOURCES = {
    "aws_vpc": ("aws_vpc", "id = SELF.id", "cidr_block"),
    "aws_iam_role": ("aws_iam_role", "name = SELF.name", "arn"),
    "aws_sns_topic": ("aws_arn", "arn = SELF.arn", "service"),
    "aws_cloudwatch_log_group": ("aws_cloudwatch_log_group", "name = SELF.name", "arn"),
    "aws_launch_template": ("aws_arn", "arn = SELF.arn", "service"),
    "aws_security_group": ("aws_security_group", "id = SELF.id", "name"),
    "aws_ecs_task_definition": ("aws_arn", "arn = SELF.arn", "service"),
}

# The mock keeps their first tags, so a plan after a change of tags is never empty.
NEVER_RETAGGED = {"aws_launch_template.x"}

Resources = dict[str, dict[str, str | None]]


class Estate(NamedTuple):
    # What is applied first, if anything is.
    before: str
    after: str


def generate_estate(version: str, seed: int) -> Estate:
    source = random.Random(f"aws {version} {seed}")
    resources: Resources = {}
    for kind in source.sample(sorted(KINDS), source.randint(2, 4)):
        add(source, resources, kind)
    tags, is_edit = source.choice(DEFAULT_TAGS), source.random() < 0.75
    before = text(version, tags, "1", resources) if is_edit else ""
    if is_edit:
        resources = {address: edited(source, address, it) for address, it in resources.items()}
        may_retag = not resources.keys() & NEVER_RETAGGED
        tags = source.choice(DEFAULT_TAGS) if source.random() < 0.2 and may_retag else tags
    elif source.random() < 0.2:
        tags = "{ Release = terraform_data.seed.id }"
    after = text(version, tags, "2" if source.random() < 0.2 else "1", resources)
    return Estate(before, after + "".join(readers(source, address) for address in resources))


def choices(address: str) -> dict[str, list[str | None]]:
    kind = address.split(".")[0]
    return KINDS[kind].arguments | {"tags": [None] if f"{kind}.x" in NEVER_RETAGGED else TAGS}


def add(source: random.Random, resources: Resources, kind: str) -> None:
    if parent := KINDS[kind].parent:
        add(source, resources, parent)
    resources.setdefault(f"{kind}.x", {name: source.choice(it) for name, it in choices(kind).items()})


def edited(source: random.Random, address: str, arguments: dict[str, str | None]) -> dict[str, str | None]:
    rate = source.choice([0, 0.3, 0.6])
    return {
        name: source.choice(choices(address)[name]) if source.random() < rate else it
        for name, it in arguments.items()
    }


def text(version: str, default_tags: str | None, seed: str, resources: Resources) -> str:
    defaults = f"default_tags {{\ntags = {default_tags}\n}}\n" if default_tags else ""
    blocks = [
        f'terraform {{\nrequired_providers {{\naws = {{ version = "{version}" }}\n}}\n}}',
        f'provider "aws" {{\nregion = "us-east-1"\n{defaults}}}',
        f'resource "terraform_data" "seed" {{\ntriggers_replace = {seed}\n}}',
    ]
    for number, (address, arguments) in enumerate(resources.items(), 1):
        kind = address.split(".")[0]
        lines = [f"{name}{'' if name.endswith(' ') else ' = '}{it}" for name, it in arguments.items() if it]
        words = {"PARENT": f"{KINDS[kind].parent}.x", "NUMBER": str(number), "NAME": f"name{number}"}
        body = "\n".join(lines)
        for word, meaning in words.items():
            body = body.replace(word, meaning)
        blocks.append(f'resource "{kind}" "x" {{\n{body}\n}}')
    return "\n\n".join([*blocks, ""])


def readers(source: random.Random, address: str) -> str:
    """None of them reads another, so Terraform reports each one that is blocked."""
    kind, blocks = address.split(".")[0], []
    values = {name: f"{address}.{name}" for name in source.sample([*KINDS[kind].read.split(), "tags_all"], 3)}
    if kind in SOURCES and source.random() < 0.6:
        data, argument, attribute = SOURCES[kind]
        blocks.append(f'data "{data}" "{kind}" {{\n{argument.replace("SELF", address)}\n}}')
        values["data"] = f"data.{data}.{kind}.{attribute}"
    for name, value in values.items():
        count = f"length(sha1(jsonencode({value}))) > 0 ? 1 : 0"
        blocks.append(f'resource "terraform_data" "{kind}_{name}" {{\ncount = {count}\n}}')
    return "\n\n".join([*blocks, ""])
