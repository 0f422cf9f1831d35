//! Which of a suffix's `only` belong to the design, and which to the application's configuration.

use crate::plan::{Plan, Shard};
use crate::workload::{Draw, Piece, Placeholder, Template, can_spell};

pub(super) struct Selection<'a> {
    /// Patterns for whole kinds of key, such as `ORDER#*`.
    pub kinds: Vec<&'a String>,
    pub hot_keys: Vec<&'a String>,
    /// A hot key has a name that the scenario made up, which no real key can be taken to have.
    pub has_stand_in: bool,
}

impl<'a> Selection<'a> {
    /// None where every key takes the suffix.
    pub fn of(shard: &'a Shard, plan: &Plan) -> Option<Self> {
        let only = &shard.summary.only;
        let (kinds, hot_keys): (_, Vec<_>) =
            only.iter().partition(|it| it.contains('*') && !is_stand_in(it, shard, plan));
        let has_stand_in = hot_keys.iter().any(|key| is_stand_in(key, shard, plan));
        (!only.is_empty()).then_some(Self { kinds, hot_keys, has_stand_in })
    }
}

/// Whether the pattern fits a key only for some values of a field that makes its values up.
fn is_stand_in(pattern: &str, shard: &Shard, plan: &Plan) -> bool {
    plan.workloads.iter().any(|workload| {
        let any_other = |piece: &Piece| match piece {
            &Piece::Value(Placeholder::Slot(slot, _), _) if makes_up(plan.first_draw(workload, slot)) => {
                // No pattern has this byte, so only a `*` takes it.
                Piece::Literal([0xff].into())
            }
            _ => piece.clone(),
        };
        let steps = workload.step.all().filter(|step| step.table == shard.table);
        let values = steps.flat_map(|step| step.attributes.iter().chain(&step.set));
        let mut templates = values.filter(|it| it.name == shard.attribute).filter_map(|it| it.value.template());
        templates.any(|template| {
            let widened = Template { pieces: template.pieces.iter().map(any_other).collect() };
            can_spell(template, pattern) && !can_spell(&widened, pattern)
        })
    })
}

fn makes_up(draw: &Draw) -> bool {
    matches!(draw, Draw::Uniform { .. } | Draw::Zipf(_) | Draw::Sequence { .. } | Draw::Turnover(_) | Draw::Bits)
}
