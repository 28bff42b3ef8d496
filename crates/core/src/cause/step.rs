//! Which of the user's transforms failed.

use itertools::Itertools;

use super::scan::{after, before, first_line};
use crate::text::clip;

const MAX_LENGTH: usize = 60;
const MAX_CANDIDATES: usize = 3;

pub(super) fn in_trace(text: &str) -> Option<String> {
    let step = python(text).or_else(|| go(text)).or_else(|| java(text))?;
    Some(clip(step, MAX_LENGTH))
}

/// Of a long label, the innermost part that the user named. What is inside a read or a write is Beam's.
fn python(text: &str) -> Option<&str> {
    let label = before(
        before(after(text, "[while running '")?, "']"),
        "-ptransform-",
    );
    if label.len() <= MAX_LENGTH / 2 {
        return Some(label);
    }
    let parts = || label.split('/');
    parts()
        .find(|part| is_read_or_write(part))
        .or(parts().take_while(|part| !part.contains('(')).last())
        .or(parts().next())
}

/// Its name follows the path of its package.
fn go(text: &str) -> Option<&str> {
    let name = after(first_line(after(text, "DoFn[")?), "Name:")?;
    before(name, "]").rsplit('/').next()
}

fn is_read_or_write(part: &str) -> bool {
    part.starts_with("Read") || part.starts_with("Write")
}

/// The first `DoFn` on the stack is the one that threw. Those below it only passed it an element.
fn java(text: &str) -> Option<&str> {
    let mut methods = text
        .split_whitespace()
        .filter_map(|word| Some(word.split_once('(')?.0));
    let class = methods.find_map(|method| {
        let (class, name) = method.rsplit_once('.')?;
        let is_runners = class.contains(".runners.") || class.contains(".fn.harness.");
        let is_of_do_fn =
            ["processElement", "startBundle", "finishBundle"].contains(&name) && !is_runners;
        class
            .strip_suffix("$DoFnInvoker")
            .or(is_of_do_fn.then_some(class))
    })?;
    let mut names = class.rsplit('.').next()?.split('$');
    if class.starts_with("org.apache.beam") || class.starts_with("com.spotify.scio") {
        names.next().filter(|outermost| outermost.ends_with("IO"))
    } else {
        // An anonymous class has only a number.
        names
            .next_back()
            .filter(|innermost| innermost.starts_with(char::is_uppercase))
    }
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
        shuffles || step.split('/').any(is_read_or_write)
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
