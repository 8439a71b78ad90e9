//! How releases differ in their built-in functions.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{ALWAYS, NEVER, Release};

/// The functions that came after 0.12.0, with the first Terraform and the first OpenTofu to have them.
const ADDITIONS: &[(&[&str], [u32; 3], [u32; 2])] = &[
    (&["range", "uuidv5", "yamldecode", "yamlencode"], [0, 12, 2], ALWAYS),
    (&["abspath"], [0, 12, 4], ALWAYS),
    (&["regex", "regexall"], [0, 12, 7], ALWAYS),
    (&["fileset"], [0, 12, 8], ALWAYS),
    (&["cidrsubnets", "parseint"], [0, 12, 10], ALWAYS),
    (&["trim", "trimprefix", "trimsuffix"], [0, 12, 17], ALWAYS),
    (&["can", "try"], [0, 12, 20], ALWAYS),
    (&["setsubtract"], [0, 12, 21], ALWAYS),
    (&["sum"], [0, 13, 0], ALWAYS),
    (&["alltrue", "anytrue", "textdecodebase64", "textencodebase64"], [0, 14, 0], ALWAYS),
    (&["defaults"], [0, 14, 0], NEVER),
    (&["nonsensitive", "one", "sensitive"], [0, 15, 0], ALWAYS),
    (&["endswith", "startswith", "timecmp"], [1, 3, 0], ALWAYS),
    (&["plantimestamp", "strcontains"], [1, 5, 0], ALWAYS),
    (&["issensitive"], [1, 8, 0], [1, 7]),
    (&["templatestring"], [1, 9, 0], [1, 7]),
    (&["ephemeralasnull"], [1, 10, 0], [1, 11]),
    (&["convert"], [1, 15, 0], [1, 13]),
    (&["assumeequal", "assumenotnull", "assumestringprefix"], [NEVER[0], 0, 0], [1, 13]),
    (&["assumelistlength", "assumelistlengthmax", "assumelistlengthmin"], [NEVER[0], 0, 0], [1, 13]),
    (&["assumemaplength", "assumemaplengthmax", "assumemaplengthmin"], [NEVER[0], 0, 0], [1, 13]),
    (&["assumesetlength", "assumesetlengthmax", "assumesetlengthmin"], [NEVER[0], 0, 0], [1, 13]),
    (&["base64gunzip", "cidrcontains", "urldecode"], [NEVER[0], 0, 0], [1, 7]),
];

fn addition(name: &str) -> Option<([u32; 3], [u32; 2])> {
    type Firsts = ([u32; 3], [u32; 2]);
    static BY_NAME: LazyLock<FxHashMap<&str, Firsts>> = LazyLock::new(|| {
        let each = |&(names, terraform, opentofu): &(&[&'static str], _, _)| {
            names.iter().map(move |&name| (name, (terraform, opentofu))).collect::<Vec<_>>()
        };
        ADDITIONS.iter().flat_map(each).collect()
    });
    BY_NAME.get(name).copied()
}

impl Release {
    /// The first Terraform from 0.12 on that has the built-in function `name`.
    pub(crate) fn first_with_function(name: &str) -> Option<Self> {
        let version = addition(name).map_or([0, 12, 0], |(terraform, _)| terraform);
        (version[..2] != NEVER).then_some(Self::terraform(version))
    }

    /// Whether this has `name`, which is a built-in function of some release from 0.12 on.
    pub(crate) fn has_function(self, name: &str) -> bool {
        match addition(name) {
            None if matches!(name, "list" | "map") => !self.since([0, 15], ALWAYS),
            None => true,
            Some(_) if name == "defaults" && self.since([1, 3], ALWAYS) => false,
            Some((_, opentofu)) if self.is_opentofu() => self.since(NEVER, opentofu),
            Some((terraform, _)) => self.version >= terraform,
        }
    }

    /// Whether `format` of an unknown with no type has none either. Only the validate walk of 0.12 shows it.
    pub(crate) fn format_needs_types(self) -> bool {
        !self.since([0, 13], ALWAYS)
    }

    /// Whether an unknown list that is passed as a list of any type loses the type of its elements.
    pub(crate) fn forgets_element_types(self) -> bool {
        !self.since([0, 13], ALWAYS)
    }

    /// Whether `nonsensitive` takes a value that is not sensitive.
    pub(crate) fn nonsensitive_takes_any(self) -> bool {
        self.since([1, 7], [1, 7])
    }

    /// Whether `jsonencode` takes a null by itself.
    pub(crate) fn encodes_null(self) -> bool {
        self.since([0, 13], ALWAYS)
    }

    /// Whether `floor` and `ceil` keep every digit of a number beyond 2^53.
    pub(crate) fn rounds_exactly(self) -> bool {
        self.since([1, 0], ALWAYS)
    }

    /// Whether `formatdate` and `timeadd` take an hour of one digit.
    pub(crate) fn takes_short_hours(self) -> bool {
        !self.since([1, 6], ALWAYS)
    }

    pub(crate) fn contains_takes_null(self) -> bool {
        self.since([1, 16], [1, 13])
    }

    /// Whether a function's name may start with `core::` or `provider::`.
    pub(crate) fn has_function_namespaces(self) -> bool {
        self.since([1, 8], [1, 7])
    }

    /// Whether `merge` takes maps with unknown values, takes null, and keeps the type that maps share.
    pub(crate) fn merges_by_key(self) -> bool {
        self.since([0, 13], ALWAYS)
    }

    /// Whether `lookup` takes a map with unknown values.
    pub(crate) fn looks_up_by_key(self) -> bool {
        self.since([0, 14], ALWAYS)
    }

    /// Whether `contains` is true as soon as an element might be what it looks for.
    pub(crate) fn contains_takes_unknown_for_hit(self) -> bool {
        !self.since([0, 13], ALWAYS)
    }

    /// Whether the unknown elements of a set may turn out to equal others, or else each count as one.
    pub(crate) fn doubts_set_length(self) -> bool {
        self.since([0, 14], ALWAYS)
    }

    /// Whether `flatten` and `tolist` expect that an unknown of no type may be a list.
    pub(crate) fn expects_untyped_lists(self) -> bool {
        self.since_patch([1, 0, 1])
    }

    pub(crate) fn formatlist_expects_untyped_lists(self) -> bool {
        self.since_patch([1, 0, 5])
    }

    /// Whether a negative index makes `element` count from the end.
    pub(crate) fn element_counts_back(self) -> bool {
        self.since([1, 10], [1, 10])
    }

    /// Whether `substr` takes a length of 0 for nothing, or else for all the rest.
    pub(crate) fn has_empty_substrings(self) -> bool {
        self.since([0, 13], ALWAYS)
    }

    /// Whether `cidrsubnet` adds more than 32 bits.
    pub(crate) fn extends_prefixes_freely(self) -> bool {
        self.since([0, 13], ALWAYS)
    }

    pub(crate) fn has_ipv6_netmasks(self) -> bool {
        !self.since([1, 2], ALWAYS)
    }

    /// Whether JSON spells a backspace and a form feed with a letter.
    pub(crate) fn has_every_json_escape(self) -> bool {
        self.since([1, 8], [1, 8])
    }

    /// Whether `yamldecode` takes `0x1F` and `0o17` for numbers, or else `1_000`.
    pub(crate) fn reads_yaml_radixes(self) -> bool {
        self.since([1, 4], ALWAYS)
    }

    /// Whether `issensitive` expects that an unknown may turn out to be sensitive.
    pub(crate) fn doubts_marks_of_unknowns(self) -> bool {
        self.since([1, 10], [1, 11])
    }

    /// Whether the unknown result of a function or of `==` says what is certain of it.
    pub(crate) fn refines_results(self) -> bool {
        self.since([1, 6], ALWAYS)
    }
}
