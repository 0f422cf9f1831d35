//! A busy key that was seen in a run, read back through the template that made it.

use super::resource::ResourceId;
use crate::metrics::Direction;
use crate::plan::{Plan, SuffixKind, Workload};
use crate::quantity::{MILLISECOND_NS, SECOND_NS};
use crate::workload::{Draw, Format, Matcher, Piece, Placeholder, Template, TimeFormat};
use std::collections::HashMap;

const DAY_NS: u64 = 86_400 * SECOND_NS;
/// A key's date is looked for among this many periods before a run's start, which is over a year of days, and after it.
const PERIODS_BEFORE: i64 = 400;
const MOST_PERIODS_AFTER: u64 = 4000;
/// A time finer than this changes too often to hold writes on one shard for long.
const SPREADING_TIME_NS: u64 = 10 * MILLISECOND_NS;
/// The commonest of many Zipf ranks takes about a tenth, at an exponent of 1.
const ZIPF_VARIETY: f64 = 10.0;

/// One workload's steady or peak demand, in one direction.
#[derive(Debug, Clone, Copy)]
pub(in crate::study) struct Flow {
    /// Its position in the plan.
    pub workload: usize,
    pub direction: Direction,
    pub units_per_s: f64,
}

pub(super) fn units_per_s(flows: &[Flow], direction: Direction) -> f64 {
    flows.iter().filter(|flow| flow.direction == direction).map(|flow| flow.units_per_s).sum()
}

#[derive(Default)]
pub(in crate::study) struct Key {
    pub text: String,
    pub flows: Vec<Flow>,
    /// Its writes and its reads, as shares of a partition's ceiling.
    pub(super) loads: [f64; 2],
    /// The share of its writes, and of its reads, that one item takes.
    pub(super) item_shares: [f64; 2],
    /// Keys of different phases are busy at different times. None is all through the run.
    pub(super) phase: Option<i64>,
    /// One for each attribute.
    pub(super) parts: Vec<Spelling>,
    /// The templates that could have made the part that a suffix would go on.
    pub(super) makers: Vec<TemplateId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TemplateId {
    pub workload: usize,
    /// A position among the workload's [`ResourceId::uses`] of an attribute.
    pub position: usize,
}

impl Key {
    /// Its demand over a partition's ceiling, in the worse direction.
    pub fn load(&self) -> f64 {
        self.loads[0].max(self.loads[1])
    }

    pub fn units_per_s(&self, direction: Direction) -> f64 {
        units_per_s(&self.flows, direction)
    }

    pub fn hottest_item_load(&self, direction: Direction) -> f64 {
        self.loads[direction as usize] * self.item_shares[direction as usize]
    }

    /// The first field that makes up a part of its name.
    pub fn made_up_by(&self) -> Option<&str> {
        let mut stretches = self.parts.iter().flat_map(|part| &part.0);
        stretches.find_map(|it| if let Stretch::MadeUp(_, field) = it { Some(field.as_str()) } else { None })
    }

    /// Whether it stands for another key, which will land elsewhere.
    pub(super) fn is_stand_in(&self) -> bool {
        let mut stretches = self.parts.iter().flat_map(|part| &part.0);
        self.phase.is_none() && stretches.any(|it| matches!(it, Stretch::MadeUp(..) | Stretch::Passing(_)))
    }

    /// The period that it names, if it is dated.
    pub(super) fn period(&self) -> Option<i64> {
        let stretches = self.parts.iter().flat_map(|part| &part.0);
        stretches.filter_map(|it| if let Stretch::Time(_, time) = it { Some(time.period) } else { None }).max()
    }

    /// The most shards over which a workload, given by its position, can spread its operations on this key.
    pub fn spread(&self, plan: &Plan, resource: ResourceId, workload: usize) -> f64 {
        let is_computed = resource.shard(plan).is_some_and(|shard| matches!(shard.kind, SuffixKind::Computed { .. }));
        // A transaction's other actions are on other keys. Where no template explains the key, any may have made it.
        let is_explained = self.makers.iter().any(|maker| maker.workload == workload);
        let uses = resource.suffix_uses(plan, &plan.workloads[workload]).enumerate();
        let varieties = uses.filter_map(|(position, (step, attribute))| {
            let is_maker = !is_explained || self.makers.contains(&TemplateId { workload, position });
            let input =
                attribute.suffix.as_ref()?.input.as_ref().filter(|_| is_computed && is_maker && !step.fans_out())?;
            Some(variety(plan, &plan.workloads[workload], &input.template, attribute.value.template()))
        });
        varieties.fold(f64::INFINITY, f64::min)
    }
}

/// About how many values `template` takes at a time, among the operations on one value of `key`.
fn variety(plan: &Plan, workload: &Workload, template: &Template, key: Option<&Template>) -> f64 {
    let of_placeholder = |placeholder: &Placeholder| match placeholder {
        Placeholder::ItemAttribute(_) => f64::INFINITY,
        Placeholder::Slot(slot, _) if key.is_some_and(|key| key.slots().any(|own| own == *slot)) => 1.0,
        Placeholder::Slot(slot, format) => match (plan.first_draw(workload, *slot), format) {
            (Draw::Time { .. }, Format::Time(time)) if time.unit_ns > SPREADING_TIME_NS => 1.0,
            _ if matches!(workload.recipe.slots[*slot].draw, Draw::Bucket { .. }) => 1.0,
            (Draw::Uniform { count, .. } | Draw::Sequence { count: Some(count), .. }, _) => *count as f64,
            (Draw::Zipf(zipf), _) => ZIPF_VARIETY.min(zipf.count() as f64),
            (Draw::Weighted { named, others, .. }, _) => (named + others) as f64,
            _ => f64::INFINITY,
        },
    };
    template.placeholders().map(of_placeholder).product()
}

#[derive(Clone, Copy)]
struct Instant {
    at_ns: i64,
    /// Counted from the one that the run starts in.
    period: i64,
}

#[derive(Clone)]
enum Stretch {
    Fixed(Vec<u8>),
    /// A field whose busy values are the same in every run, such as a tenant.
    Lasting(Vec<u8>),
    /// The same, where the named field makes them up, so that they stand for others.
    MadeUp(Vec<u8>, String),
    /// One whose busy values move on, such as a UUID or a sequence.
    Passing(Vec<u8>),
    Time(TimeFormat, Instant),
}

/// One attribute's value, cut into what its template fixes and what its fields give.
#[derive(Clone)]
pub(super) struct Spelling(Vec<Stretch>);

impl Spelling {
    /// For a value that no template explains.
    pub fn whole(text: &str) -> Self {
        Self(vec![Stretch::Lasting(text.into())])
    }

    /// The same value in a run that starts `later_ns` later.
    pub fn text(&self, later_ns: i64) -> Vec<u8> {
        let mut out = Vec::new();
        for stretch in &self.0 {
            match stretch {
                Stretch::Time(format, time) => format.write(time.at_ns.saturating_add(later_ns), &mut out),
                Stretch::Fixed(text) | Stretch::Lasting(text) | Stretch::MadeUp(text, _) | Stretch::Passing(text) => {
                    out.extend(text)
                }
            }
        }
        out
    }

    /// A pattern for `only` that matches this key on any date and seed or, if `is_wide`, every key of its template.
    pub fn pattern(&self, is_wide: bool) -> String {
        let of_stretch = |stretch: &Stretch| match stretch {
            Stretch::Lasting(_) | Stretch::MadeUp(..) if is_wide => "*".to_owned(),
            Stretch::Passing(_) => "*".to_owned(),
            Stretch::Fixed(text) | Stretch::Lasting(text) | Stretch::MadeUp(text, _) => {
                String::from_utf8_lossy(text).into_owned()
            }
            Stretch::Time(format, _) => time_pattern(format),
        };
        // A control character could not be copied from a terminal.
        let pattern = self.0.iter().map(of_stretch).collect::<String>().replace(char::is_control, "*");
        let mut letters: Vec<char> = pattern.chars().collect();
        letters.dedup_by(|a, b| *a == '*' && *b == '*');
        letters.into_iter().collect()
    }
}

/// What every time of this century has in common, such as `20*-*-*`.
fn time_pattern(format: &TimeFormat) -> String {
    // 2001-02-03 and 2099-11-27, which agree in nothing but the century.
    let [early, late] = [981_173_106, 4_099_499_879].map(|second| spell(format, second * SECOND_NS as i64));
    let century = if early.starts_with(b"2001") && late.starts_with(b"2099") { "20" } else { "" };
    let [marks, late_marks] =
        [early, late].map(|text| Vec::from_iter(text.into_iter().filter(u8::is_ascii_punctuation)));
    let shared = marks.iter().filter(|_| marks == late_marks);
    shared.fold(format!("{century}*"), |pattern, &mark| format!("{pattern}{}*", mark as char))
}

fn spell(format: &TimeFormat, at_ns: i64) -> Vec<u8> {
    let mut text = Vec::new();
    format.write(at_ns, &mut text);
    text
}

/// Whether a workload's template could have made `text`.
pub(in crate::study) fn could_spell(template: &Template, workload: &Workload, plan: &Plan, text: &str) -> bool {
    Reader::new(template, workload, plan, plan.duration_ns.unwrap_or(0)).read(text).is_some()
}

/// Reads values by one template.
pub(super) struct Reader<'a> {
    template: &'a Template,
    workload: &'a Workload,
    plan: &'a Plan,
    matcher: Matcher,
    /// For each slot that is a time: every text that it can have in the run.
    calendars: HashMap<usize, HashMap<Vec<u8>, Instant>>,
}

impl<'a> Reader<'a> {
    pub fn new(template: &'a Template, workload: &'a Workload, plan: &'a Plan, elapsed_ns: u64) -> Self {
        let calendar = |placeholder: &Placeholder| {
            let Placeholder::Slot(slot, Format::Time(format)) = placeholder else { return None };
            let offset_ns =
                if let Draw::Time { offset_ns } = plan.first_draw(workload, *slot) { *offset_ns } else { 0 };
            let start_ns = (plan.start.as_nanosecond() as i64).saturating_add(offset_ns);
            let step_ns = format.unit_ns.min(DAY_NS);
            let last = elapsed_ns.div_ceil(step_ns).min(MOST_PERIODS_AFTER) as i64;
            // Of several periods with one text, the last to be entered is kept: that nearest the start.
            let periods = (-PERIODS_BEFORE..0).chain((0..=last).rev());
            let times =
                periods.map(|period| Instant { at_ns: start_ns.saturating_add(period * step_ns as i64), period });
            Some((*slot, times.map(|time| (spell(format, time.at_ns), time)).collect()))
        };
        let calendars = template.placeholders().filter_map(calendar).collect();
        Self { template, workload, plan, matcher: Matcher::default(), calendars }
    }

    /// The more bytes that a template fixes, the better it explains a key that fits it. A date or a UUID fixes a few.
    pub fn strictness(&self) -> usize {
        let of_piece = |piece: &Piece| match piece {
            Piece::Literal(bytes) => bytes.len(),
            Piece::Value(Placeholder::Slot(_, Format::Time(_) | Format::Uuid), _) => 4,
            Piece::Value(..) => 0,
        };
        self.template.pieces.iter().map(of_piece).sum()
    }

    pub fn read(&mut self, text: &str) -> Option<Spelling> {
        let is_time = |slot, text: &[u8]| self.calendars[&slot].contains_key(text);
        let mut values = self.matcher.values_in(self.template, text.as_bytes(), is_time)?.into_iter();
        let stretch = |piece: &Piece| match piece {
            Piece::Literal(bytes) => Some(Stretch::Fixed(bytes.to_vec())),
            Piece::Value(placeholder, _) => Some(self.stretch(placeholder, values.next()?)),
        };
        self.template.pieces.iter().map(stretch).collect::<Option<_>>().map(Spelling)
    }

    fn stretch(&self, placeholder: &Placeholder, text: &[u8]) -> Stretch {
        let is_counted =
            |slot| matches!(self.plan.first_draw(self.workload, slot), Draw::Sequence { .. } | Draw::Turnover(_));
        match placeholder {
            Placeholder::Slot(_, Format::OnlyIf(_)) => Stretch::Fixed(Vec::new()),
            Placeholder::Slot(slot, Format::Time(format)) => Stretch::Time(format.clone(), self.calendars[slot][text]),
            Placeholder::Slot(slot, format) if matches!(format, Format::Uuid) || is_counted(*slot) => {
                Stretch::Passing(text.into())
            }
            Placeholder::Slot(slot, _)
                if matches!(self.plan.first_draw(self.workload, *slot), Draw::Uniform { .. } | Draw::Zipf(_)) =>
            {
                Stretch::MadeUp(text.into(), self.workload.recipe.slots[*slot].name.clone())
            }
            Placeholder::Slot(..) | Placeholder::ItemAttribute(_) => Stretch::Lasting(text.into()),
        }
    }
}
