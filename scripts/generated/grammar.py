"""The forms that expressions and resources take. `<T>` is a hole for an expression of type T.

Each type keeps a promise, so that a configuration fails only where a value is unknown:

    S  a string that is not empty      L  a list of S that is not empty
    N  a small whole number above 0    M  a map of S that has the key "a"
    B  a boolean                       E  what `for_each` takes: a set or map of S that is not empty

A small letter is the same type as a whole argument, which 0.11 writes differently.
"""

from typing import NamedTuple


class Kind(NamedTuple):
    """A type of resource or data source. Arguments hold a form, and attributes a type."""

    header: str
    arguments: dict[str, str]
    attributes: dict[str, str]
    optional: tuple[str, ...] = ()


class Grammar(NamedTuple):
    literals: dict[str, list[str]]
    forms: dict[str, list[str]]
    kinds: list[Kind]
    # The `type` of a variable.
    constraints: dict[str, list[str]]


def joined(*tables: dict[str, list[str]]) -> dict[str, list[str]]:
    return {ty: [form for table in tables for form in table.get(ty, [])] for each in tables for ty in each}


SCALARS = {"S": ['"a"', '"b"', '"x,y"'], "N": ["1", "2"], "B": ["true", "false"]}
CONSTANTS = SCALARS | {"L": ['["a"]', '["a", "b"]'], "M": ['{ a = "x" }', '{ a = "x", b = "y" }']}
ARGUMENT_LITERALS = {ty.lower(): forms for ty, forms in CONSTANTS.items()}

EVERY_RELEASE = {
    "S": [
        *('"t-${<S>}"', '"${<S>}-${<N>}"', "upper(<S>)", "md5(<S>)", 'replace(<S>, "a", "b")'),
        *('format("%s-%s", <S>, <S>)', 'join("-", <L>)', "element(<L>, <N>)", "element(<L>, 0)"),
        *('lookup(<M>, "a")', 'lookup(<M>, "b", <S>)', "coalesce(<S>, <S>)", "(<B> ? <S> : <S>)"),
        *("base64encode(<S>)", "jsonencode(<L>)"),
    ],
    "N": [
        *("length(<L>)", "length(<L>)", "length(<M>)", "signum(length(<S>))", "(<B> ? <N> : <N>)"),
        *("(<B> ? 1 : 2)", "(<N> + 1)", "(<N> % 2 + 1)", "(0 * <N> + 1)"),
    ],
    "B": [
        *('(<S> != "")', '(<S> == "a")', "(<N> > 1)", "(<N> == 1)", "(length(<L>) > 0)", "!(<B>)"),
        *("(<B> && <B>)", "(<B> || <B>)", 'contains(<L>, "a")'),
    ],
    "L": [
        *("concat(<L>, <L>)", "compact(<L>)", "distinct(<L>)", "sort(<L>)", 'split(",", <S>)', "keys(<M>)"),
        *("values(<M>)", 'formatlist("f-%s", <L>)', "slice(<L>, 0, 1)", "coalescelist(<L>, <L>)"),
    ],
    "M": ["merge(<M>, <M>)"],
}
ONLY_0_11 = {
    "S": ['"b-${<B>}"'],
    "N": ["((<N> + 2) / 2)"],
    "L": ["list(<S>)", "list(<S>, <S>)", "list(<S>, <S>)", "flatten(list(<L>, <L>))"],
    "M": ['map("a", <S>)', 'map("a", <S>, "b", <S>)', 'zipmap(list("a", "b"), list(<S>, <S>))'],
    "s": ['"${<S>}"', '"${<S>}"', '"p-${<S>}"'],
    "n": ['"${<N>}"'],
    "b": ['"${<B>}"'],
    "l": ['"${<L>}"', '["${<L>}"]', '["${<L>}"]', '["${<S>}", "${<S>}"]', '["${<S>}", "${<L>}"]'],
    "m": ['"${<M>}"', '{ a = "${<S>}", b = "y" }'],
}
SINCE_0_12 = {
    "S": [
        *("<L>[0]", '<M>["a"]', "try(<S>, <S>)", 'try(<M>["b"], <S>)', "tostring(<N>)"),
        *('"%{ if <B> }y%{ else }${<S>}%{ endif }"', '"%{ for x in <L> }${x}.%{ endfor }"'),
    ],
    "N": ["min(<N>, 2)", "length(toset(<L>))", "length(<E>)"],
    "B": ["(<S> != null)", 'can(<M>["b"])', "(<L> == <L>)"],
    "L": [
        *("[<S>]", "[<S>, <S>]", "[<S>, <S>]", "flatten([<L>, <S>])", "tolist(<L>)", "reverse(<L>)"),
        *("[for x in <L> : upper(x)]", '[for x in <L> : x if x != ""]', "[for k, x in <M> : k]"),
        *("(<B> ? <L> : <L>)", "tolist(toset(<L>))", "[for i in range(<N>) : <S>]"),
    ],
    "M": [
        *("{ a = <S> }", "{ a = <S>, b = <S> }", 'zipmap(["a", "b"], [<S>, <S>])', "tomap(<M>)"),
        *("{ for k, x in <M> : k => upper(x) }", "(<B> ? <M> : <M>)", '{ a = "x", "k${<S>}" = <S> }'),
    ],
    "E": [
        *("toset(<L>)", "toset(<L>)", "<M>", "<M>", '{ for i, x in <L> : "k${i}" => x }'),
        *("{ for x in distinct(<L>) : x => <S> }", "setunion(<L>, <L>)"),
    ],
    **{ty: [f"<{ty.upper()}>"] for ty in "snblm"},
}
# Nulls and empty collections whose type converts what stands beside them, and chains of great length.
CORNERS = {
    "L": ['(true ? [<N>] : (true ? null : tolist(["a"])))', '(true ? [<N>] : slice(tolist(["a"]), 0, 0))'],
    "E": ['(true ? [<S>] : setsubtract(["a"], ["a"]))'],
    "M": ["coalesce(<M>, tomap({}))"],
    "B": ['contains(<L>, "1")', f"({'1 == 2 || ' * 70}<B>)"],
    "N": [f"({'1 == 2 && true ? 1 : (' * 40}<N>{')' * 40})"],
}
SINCE_1 = {
    "S": ["one([<S>])", "ephemeralasnull(<S>)"],
    "N": ["sum([<N>, 1])"],
    "B": ['startswith(<S>, "t-")', "alltrue([<B>, <B>])", "anytrue([<B>, <B>])"],
}

KINDS = [
    Kind('resource "null_resource"', {"triggers": "<m>"}, {"id": "S", "triggers": "M"}, ("triggers",)),
    Kind('resource "null_resource"', {"triggers": "<m>"}, {"id": "S"}),
    Kind('resource "random_pet"', {"prefix": "<s>"}, {"id": "S", "prefix": "S", "length": "N"}, ("prefix",)),
    Kind(
        'resource "random_id"',
        {"byte_length": "<n>", "keepers": "<m>"},
        {"hex": "S", "byte_length": "N", "keepers": "M"},
        ("keepers",),
    ),
    Kind('resource "random_integer"', {"min": "1", "max": "2", "seed": "<s>"}, {"result": "N", "max": "N"}),
    Kind('resource "random_shuffle"', {"input": "<l>", "seed": '"s"'}, {"result": "L", "input": "L"}),
    Kind(
        'resource "tls_private_key"',
        {"algorithm": '"ECDSA"', "ecdsa_curve": '"P256"'},
        {"public_key_fingerprint_md5": "S", "algorithm": "S"},
    ),
    Kind('resource "local_file"', {"filename": '"out/NAME"', "content": "<s>"}, {"id": "S", "content": "S"}),
    Kind('data "template_file"', {"template": '"r-$${a}"', "vars": "<m>"}, {"rendered": "S", "vars": "M"}),
    Kind('data "null_data_source"', {"inputs": "<m>"}, {"outputs": "M"}),
]
TERRAFORM_DATA = [
    Kind(
        'resource "terraform_data"',
        {"input": f"<{ty.lower()}>", "triggers_replace": "<s>"},
        {"id": "S", "input": ty, "output": ty},
        ("triggers_replace",),
    )
    for ty in "SLM"
]

LEGACY = Grammar(
    SCALARS | ARGUMENT_LITERALS | {"L": ['list("a")', 'list("a", "b")'], "M": ['map("a", "x")']},
    joined(EVERY_RELEASE, ONLY_0_11),
    KINDS,
    {"S": ['"string"'], "N": [], "B": [], "L": ['"list"'], "M": ['"map"']},
)
MODERN = Grammar(
    CONSTANTS | ARGUMENT_LITERALS | {"E": ['toset(["a", "b"])']},
    joined(EVERY_RELEASE, SINCE_0_12, CORNERS),
    KINDS,
    {
        "S": ["string"],
        "N": ["number"],
        "B": ["bool"],
        "L": ["list(string)", "any"],
        "M": ["map(string)", "any"],
    },
)
CURRENT = MODERN._replace(forms=joined(MODERN.forms, SINCE_1), kinds=KINDS + TERRAFORM_DATA)
# What an upgrade to 1.x has to rewrite, and secrets, which become sensitive.
GONE_SINCE_0_12 = {
    "S": [
        "substr(<S>, 0, 0)",
        "substr(<S>, 0, <N> - 1)",
        'try(list(<S>)[0], "z")',
        "jsonencode(list(<N>, <S>))",
    ],
    "L": ["list(<S>)", "list(<S>, <N>)", "list(<L>...)"],
    "M": ['map("a", <S>)', 'map("a", <S>, "k${<S>}", <N>)', 'map(["a", <S>]...)'],
    "s": ['"${<S>}"'],
}
SECRETS = [
    Kind('resource "random_password"', {"length": "8", "special": "false"}, {"result": "S"}),
    Kind('resource "tls_private_key"', {"algorithm": '"ECDSA"'}, {"private_key_pem": "S"}),
]
SECRET_CHAIN = [SECRETS[0], KINDS[1], next(it for it in KINDS if "template_file" in it.header)]
BEFORE_UPGRADE = {
    "0.11": LEGACY._replace(kinds=KINDS + SECRETS),
    "0.12": Grammar(
        MODERN.literals,
        joined(EVERY_RELEASE, SINCE_0_12, GONE_SINCE_0_12),
        KINDS + SECRETS,
        joined(MODERN.constraints, LEGACY.constraints),
    ),
}
GRAMMARS = {"0.11": LEGACY, "0.12": MODERN, "1": CURRENT, "tofu": CURRENT}
