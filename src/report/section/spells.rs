//! When throttling began and ended, in words.

use super::{Block, Item, Section};
use crate::format::{clock, count};
use crate::metrics::result::{EventKind, RunResult};
use crate::report::runs::Run;
use crate::study::spells::{Ending, Spell};
use crate::study::traffic::Traffic;

/// More spells than this are summed up.
const MOST_TOLD: usize = 3;
/// What a partition has saved up hides an overload for about this long.
const AT_ONCE_S: f64 = 5.0;

/// A line for each run's throttled writes or reads.
pub(in crate::report) fn spells(runs: &[Run]) -> Section {
    let items = runs.iter().flat_map(|run| {
        let stories = Traffic::all(run.result).filter_map(|traffic| story(traffic, run.result));
        stories.map(|story| Item::new(run.label_among(runs), story))
    });
    Section::new("When it throttled", Block::list(items))
}

/// The `most` that were throttled most, leaving out any that simply were so throughout.
pub(in crate::report) fn spells_in_brief(run: &RunResult, most: usize) -> Section {
    let is_throughout = |traffic: &Traffic| match &traffic.spells(run.elapsed_s)[..] {
        [only] => only.from_s <= AT_ONCE_S && matches!(only.ending, Ending::StillGoing | Ending::LoadEnded),
        _ => false,
    };
    let mut all_traffic: Vec<Traffic> = Traffic::all(run).filter(|traffic| !is_throughout(traffic)).collect();
    all_traffic.sort_by_key(|traffic| {
        let (by_partition, by_capacity) = traffic.direction.refusals(traffic.resource);
        std::cmp::Reverse(by_partition + by_capacity)
    });
    let stories = all_traffic.into_iter().filter_map(|traffic| story(traffic, run)).take(most);
    Section::new("", stories.map(Block::Text))
}

/// When the table or index that the verdict blames was throttled.
pub(in crate::report) fn of_verdict(runs: &[Run]) -> Section {
    let story = runs.iter().find(|run| !run.result.holds).and_then(|run| {
        let main = run.result.problems.first()?.bottlenecks.first()?;
        let resource = run.result.resources.get(&main.subject)?;
        let story = story(Traffic { name: &main.subject, resource, direction: main.direction? }, run.result)?;
        Some(if runs.len() == 1 { story } else { format!("Under `{}`, {story}", run.label) })
    });
    Section::new("", Block::bullets(story))
}

pub(super) fn story(traffic: Traffic, run: &RunResult) -> Option<String> {
    let spells = traffic.spells(run.elapsed_s);
    let moment = |at_s: f64| if at_s == 0.0 { "the start".to_owned() } else { run.moment(at_s) };
    let (first, last) = (spells.first()?, spells.last()?);
    let told = |spell: &Spell| format!("from {} {}", moment(spell.from_s), ending(traffic, spell, run));
    let when = if spells.len() <= MOST_TOLD {
        spells.iter().map(told).collect::<Vec<_>>().join("; and again ")
    } else {
        let longest_s = spells.iter().map(|spell| spell.until_s - spell.from_s).fold(0.0, f64::max);
        let (times, longest) = (count(spells.len() as u64), clock(longest_s));
        format!("{times} times, for {longest} at most: first {}; last {}", told(first), told(last))
    };
    Some(format!("`{}` throttled {}s {when}.", traffic.name, traffic.direction.name()))
}

fn ending(traffic: Traffic, spell: &Spell, run: &RunResult) -> String {
    let cause = match &spell.ending {
        Ending::StillGoing => return "to the end of the run".to_owned(),
        Ending::Relieved(event) => match event.kind {
            EventKind::WriteScaled | EventKind::ReadScaled => {
                format!(", after auto scaling raised it to {} {}", count(event.value), traffic.direction.unit())
            }
            _ => format!(", after a split took it to {} partitions", count(event.value)),
        },
        Ending::LoadFell => ", when the load fell".to_owned(),
        Ending::LoadEnded => ", when the load ended".to_owned(),
        Ending::Unexplained => String::new(),
    };
    let origin = if run.is_on_real_clock { "" } else { " into the run" };
    format!("to {}{origin}{cause}", run.moment(spell.until_s))
}
