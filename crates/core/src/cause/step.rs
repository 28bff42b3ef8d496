//! Which of the user's transforms failed.

use itertools::Itertools;

use super::scan::{after, before, first_line};
use crate::text::clip;

const MAX_LENGTH: usize = 60;
const MAX_CANDIDATES: usize = 3;

pub(super) fn in_trace(text: &str) -> Option<String> {
    let python =
        || after(text, "[while running '").map(|rest| before(before(rest, "']"), "-ptransform-"));
    let go = || after(first_line(after(text, "DoFn[")?), "Name:").map(|rest| before(rest, "]"));
    let step = python().or_else(go).or_else(|| java(text))?;
    Some(clip(
        if step.len() > MAX_LENGTH / 2 {
            before(step, "/")
        } else {
            step
        },
        MAX_LENGTH,
    ))
}

/// The class of the first `DoFn` on the stack that is not Beam's own.
fn java(text: &str) -> Option<&str> {
    let methods = text
        .split_whitespace()
        .filter_map(|word| Some(word.split_once('(')?.0));
    let mut classes = methods.filter_map(|method| {
        method
            .strip_suffix("$DoFnInvoker.invokeProcessElement")
            .or(method.strip_suffix(".processElement"))
    });
    let class = classes.find(|class| {
        !class.starts_with("org.apache.beam") && !class.starts_with("com.spotify.scio")
    })?;
    class
        .rsplit(['.', '$'])
        .find(|name| name.starts_with(char::is_uppercase))
}

/// From a fused stage such as `S03:Read/Read+Enrich+Write/Write`, in which any transform may be the one.
pub(super) fn in_stage(stage: &str) -> Option<String> {
    let steps = stage
        .split_once(':')
        .map_or(stage, |(_, steps)| steps)
        .split('+');
    let is_plumbing = |step: &&str| {
        let shuffles = ["GroupByKey", "Reshuffle", "Impulse"]
            .iter()
            .any(|word| step.contains(word));
        shuffles
            || step
                .split('/')
                .any(|part| part.starts_with("Read") || part.starts_with("Write"))
    };
    let (plumbing, own): (Vec<&str>, Vec<&str>) = steps.partition(is_plumbing);
    let names: Vec<&str> = if own.is_empty() { plumbing } else { own }
        .into_iter()
        .map(|step| before(step, "/").trim())
        .unique()
        .collect();
    (names.len() <= MAX_CANDIDATES)
        .then(|| names.iter().map(|name| clip(name, MAX_LENGTH)).join(" or "))
}
