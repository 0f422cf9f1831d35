//! An update goes to any stored item, whatever its state. Where nearly all have one state, it can move too few index entries.

use super::key::Key;
use super::model::{Action, Entity, Pattern, Values, chance_of_same};
use super::outline::Outline;
use super::shown::Doubt;
use crate::format::share;

/// A pattern with less of all the writes cannot move the price much.
const NOTICED_SHARE_OF_WRITES: f64 = 0.05;
/// With two values of equal weight, half of all draws change nothing, and that is as the model means it.
const MOST_UNCHANGED_SHARE: f64 = 0.75;

impl Outline {
    /// About the busiest pattern that has one.
    pub fn doubt(&self) -> Option<Doubt> {
        let writes = Vec::from_iter(self.model.own_patterns().map(|it| it.1).filter(|it| !it.wants_items()));
        let least_per_s = NOTICED_SHARE_OF_WRITES * writes.iter().map(|it| it.mean_per_s).sum::<f64>();
        let doubts = writes.iter().filter(|it| it.mean_per_s >= least_per_s).filter_map(|pattern| {
            let entity = &self.model.entities[pattern.entity];
            let under = |key: &Key| match pattern.action {
                Action::Update => seldom_changes(key, entity, pattern),
                Action::Create => seldom_leaves(key, entity, pattern, &writes),
                _ => None,
            };
            Some((pattern.mean_per_s, self.layouts[pattern.entity].keys.iter().find_map(under)?))
        });
        doubts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }
}

/// An update that mostly writes the value which is there. One that names its values is taken at its word.
fn seldom_changes(key: &Key, entity: &Entity, update: &Pattern) -> Option<Doubt> {
    let set = Vec::from_iter(update.set.iter().copied().filter(|it| key.attributes().contains(it)));
    let chance_unchanged = |&at: &usize| match &entity.attributes[at].values {
        Values::Choice(names) if update.values_written(at).is_none() => {
            entity.attributes[at].present_share * chance_of_same(names)
        }
        _ => 0.0,
    };
    let unchanged_share: f64 = set.iter().map(chance_unchanged).product();
    (!set.is_empty() && unchanged_share > MOST_UNCHANGED_SHARE).then(|| {
        let (name, attributes) = (&update.name, entity.names(&set));
        Doubt {
            pattern: name.clone(),
            summary: format!("it costs more if `{name}` usually changes {attributes}"),
            message: format!(
                "`{name}` draws {attributes} from the stored weights, so {} of it moves no index entry. Name the values \
                 that it and each `create` write, with `writes`.",
                share(unchanged_share)
            ),
        }
    })
}

/// A create that puts its items in a sparse index, from which production's updates take each one out again.
fn seldom_leaves(key: &Key, entity: &Entity, create: &Pattern, writes: &[&Pattern]) -> Option<Doubt> {
    let (at, value) =
        key.only.iter().find(|(at, value)| create.values_written(*at).is_some_and(|it| it.contains(value)))?;
    let update = writes.iter().find(|it| it.entity == create.entity && it.set.contains(at))?;
    let (name, entity) = (&create.name, &entity.name);
    Some(Doubt {
        pattern: name.clone(),
        summary: format!("the index of each `{value}` `{entity}` takes up to twice the writes that were simulated"),
        message: format!(
            "`{name}` puts each new `{entity}` in that index, and taking it out is one more write. That is mostly left out, \
             since `{}` goes to any stored `{entity}`. Double `--margin` for a design that has room for it.",
            update.name
        ),
    })
}
