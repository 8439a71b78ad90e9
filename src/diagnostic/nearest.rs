/// The candidate that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let is_close = |candidate: &str, distance: usize| {
        let shorter = name.len().min(candidate.len());
        let extends = shorter >= 4 && (name.starts_with(candidate) || candidate.starts_with(name));
        extends || distance <= (shorter / 3).max(1)
    };
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(name, candidate), candidate))
        .filter(|&(distance, candidate)| distance > 0 && is_close(candidate, distance))
        .min()
        .map(|(_, candidate)| candidate)
}
