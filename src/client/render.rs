//! Steps and rows, made into keys and items with their suffixes.

use crate::digest::Digest;
use crate::engine::{Attribute, Item, KeyAttribute, KeyType, Number, Tag};
use crate::error::{Error, Result};
use crate::files::CellKind;
use crate::plan::{
    Assignment, Each, FilterTest, Padding, Step, Suffix, SuffixInput, SuffixKind, SuffixRule, ValueForm,
};
use crate::random::{below, next};
use crate::workload::{Format, Placeholder, Row, RowBuf, Subject, Template, ValueTemplate};
use base64::prelude::{BASE64_STANDARD, Engine};

/// In a row's shard slot: `only` leaves this key alone.
pub(super) const NO_SHARD: u64 = u64::MAX;

/// Everything that decides one request's text.
#[derive(Debug, Clone, Copy)]
pub(super) struct View<'a> {
    pub subject: Subject<'a>,
    /// Random bits for suffixes that are not in the row.
    pub draw: u64,
    pub chosen: &'a [(usize, Suffix)],
}

impl<'a> View<'a> {
    #[inline]
    pub fn of(row: Row<'a>, draw: u64) -> Self {
        Self { subject: Subject { row, item: None }, draw, chosen: &[] }
    }
}

impl SuffixInput {
    /// Writes the input after whatever `out` holds, and returns it.
    #[inline]
    pub(super) fn write<'a>(&self, subject: &Subject<'_>, out: &'a mut Vec<u8>) -> &'a [u8] {
        let start = out.len();
        self.template.write(subject, out);
        if self.form != ValueForm::Text {
            self.respell(subject, out, start);
        }
        out.get(start + self.trim.0..out.len().saturating_sub(self.trim.1)).unwrap_or(&out[start..])
    }

    /// Text that is not of its type is left, since the attribute that it goes into refuses it.
    #[inline(never)]
    fn respell(&self, subject: &Subject<'_>, out: &mut Vec<u8>, start: usize) {
        let cell = match self.template.sole() {
            Some(&Placeholder::Slot(slot, Format::Cell)) => subject.row.cell(slot).0,
            _ => CellKind::Untyped,
        };
        let value = match (self.form, cell) {
            (ValueForm::Number, _) | (ValueForm::OfCell, CellKind::Number) => {
                Number::parse_bytes(out[start..].trim_ascii()).ok().map(|number| number.to_string().into_bytes())
            }
            (_, CellKind::Binary) => BASE64_STANDARD.decode(&out[start..]).ok(),
            _ => None,
        };
        if let Some(value) = value {
            out.truncate(start);
            out.extend(value);
        }
    }
}

impl SuffixRule {
    /// The suffix for the key in `key`, which is left as it was.
    #[inline(never)]
    pub(super) fn suffix(&self, view: &View<'_>, key: &mut Vec<u8>) -> Result<Suffix> {
        if let Some((_, suffix)) = view.chosen.iter().find(|(shard, _)| *shard == self.shard.number) {
            return Ok(suffix.clone());
        }
        match self.slot.map(|slot| view.subject.row.values[slot]) {
            Some(NO_SHARD) => Ok(Suffix::Absent),
            Some(shard) => Ok(Suffix::Shard(shard)),
            None => self.work_out(view, key),
        }
    }

    #[inline(always)]
    pub(super) fn random_shard(&self, draw: u64, count: u64) -> u64 {
        below(next(draw ^ self.salt), count)
    }

    pub(super) fn work_out(&self, view: &View<'_>, key: &mut Vec<u8>) -> Result<Suffix> {
        if !self.shard.applies_to(key) {
            return Ok(Suffix::Absent);
        }
        let key_length = key.len();
        let suffix = match (self.shard.kind, self.input.as_ref().map(|input| input.write(&view.subject, key))) {
            (SuffixKind::Value, Some(input)) if str::from_utf8(input).is_err() => {
                return Err(Error::new("a binary that is not UTF-8 cannot be a suffix").fix("use function = \"hash\""));
            }
            (SuffixKind::Value, input) => Suffix::Value(input.unwrap_or_default().into()),
            (SuffixKind::Computed { count, function }, Some(input)) => {
                Suffix::Shard(function.shard(input, count).ok_or_else(|| {
                    Error::new(format!("the suffix function cannot take `{}`", String::from_utf8_lossy(input)))
                        .fix("`modulo` needs a whole number and `code-points` text; function = \"hash\" takes anything")
                })?)
            }
            (SuffixKind::Random { count } | SuffixKind::Computed { count, .. }, _) => {
                Suffix::Shard(self.random_shard(view.draw, count))
            }
        };
        key.truncate(key_length);
        Ok(suffix)
    }
}

impl Assignment {
    /// Its template, if it is a string with no suffix, which can then be spelt in place.
    #[inline(always)]
    fn unsuffixed_text(&self) -> Option<&Template> {
        match (&self.value, &self.suffix) {
            (ValueTemplate::Typed(KeyType::String, template), None) => Some(template),
            _ => None,
        }
    }

    /// Makes `out` the packed value with any suffix. Returns its tag and the suffix's length; none if it is absent.
    #[inline(always)]
    pub(super) fn pack(&self, view: &View<'_>, out: &mut Vec<u8>) -> Result<Option<(Tag, usize)>> {
        let Some(tag) = self.value.pack(&view.subject, out).map_err(|error| self.blame(error))? else {
            return Ok(None);
        };
        let bare_length = out.len();
        if let Some(rule) = &self.suffix {
            rule.shard.append(&rule.suffix(view, out)?, out);
        }
        Ok(Some((tag, out.len() - bare_length)))
    }

    /// Makes `out` a key attribute's checked bytes.
    #[inline(always)]
    pub(super) fn pack_key(&self, key: &KeyAttribute, view: &View<'_>, out: &mut Vec<u8>) -> Result<()> {
        let Some((tag, _)) = self.pack(view, out)? else {
            return Err(Error::new(format!("the key attribute `{}` has no value, because a cell is empty", self.name))
                .fix("fill in the cell or remove the row"));
        };
        key.check(tag, out)?;
        Ok(())
    }

    #[cold]
    fn blame(&self, error: Error) -> Error {
        Error::new(format!("the attribute `{}`: {}", self.name, error.cause()))
            .fix("correct the value, or the attribute's type")
    }
}

/// Makes `item` the attributes, and returns the length of their suffixes.
#[inline]
pub(super) fn fill_item(
    attributes: &[Assignment],
    view: &View<'_>,
    item: &mut Item,
    payload: &mut Vec<u8>,
) -> Result<u32> {
    let mut suffix_bytes = 0;
    item.clear();
    for attribute in attributes {
        if let Some(template) = attribute.unsuffixed_text() {
            item.push_string(&attribute.name, |bytes| template.write(&view.subject, bytes));
        } else if let Some((tag, suffix_length)) = attribute.pack(view, payload)? {
            item.push(Attribute { name: attribute.name.as_bytes(), tag, payload });
            suffix_bytes += suffix_length as u32;
        }
    }
    Ok(suffix_bytes)
}

impl Padding {
    #[inline]
    pub(super) fn bytes(self, values: &[u64]) -> u32 {
        match self {
            Self::To(bytes) => bytes,
            Self::ToSlot(slot) => values[slot] as u32,
        }
    }
}

impl Step {
    /// Makes `item` a put's item or another operation's key. Returns whether it came to more than its `size`.
    #[inline]
    pub(super) fn fill(&self, view: &View<'_>, item: &mut Item, payload: &mut Vec<u8>) -> Result<bool> {
        let suffix_bytes = fill_item(&self.attributes, view, item, payload)?;
        item.fold(&self.opaque);
        if let Some(rest) = self.rest_slot.map(|slot| view.subject.row.values[slot]) {
            item.pad(rest as u32, (rest >> 32) as u32);
        }
        let Some(padding) = self.padding else { return Ok(false) };
        let missing_bytes = (padding.bytes(view.subject.row.values) + suffix_bytes).checked_sub(item.size_bytes());
        item.pad(missing_bytes.unwrap_or(0), 0);
        Ok(missing_bytes.is_none())
    }

    /// Stands for what an operation is about, whatever its suffixes: the item that it writes, or all that it reads.
    pub(super) fn digest(&self, row: Row<'_>, scratch: &mut Vec<u8>) -> Result<u64> {
        let mut digest = 0;
        let mut add = |attribute: &Assignment| {
            attribute.value.pack(&Subject { row, item: None }, scratch)?;
            digest = next(digest ^ Digest::of(scratch).short());
            Ok::<(), Error>(())
        };
        if !self.op.is_read() {
            return self.key_attributes().try_for_each(add).map(|()| digest);
        }
        for step in self.all() {
            let filters =
                step.filter.iter().filter_map(|it| if let FilterTest::Equal(value) = it { Some(value) } else { None });
            step.attributes
                .iter()
                .chain(step.sort.iter().flat_map(|sort| &sort.bounds))
                .chain(filters)
                .try_for_each(&mut add)?;
        }
        Ok(digest)
    }

    /// The row with one combination of the values under `each`.
    pub(super) fn combine<'a>(&self, row: Row<'a>, mut combination: u64, buffer: &'a mut RowBuf) -> Row<'a> {
        if self.each.is_empty() {
            return row;
        }
        buffer.copy_from(row);
        for each in &self.each {
            let turn = combination % each.count();
            combination /= each.count();
            match each {
                Each::Periods { slot, format, .. } => {
                    buffer.values[*slot] = format.earlier(row.values[*slot] as i64, turn) as u64
                }
                Each::Values { slot, values } => buffer.values[*slot] = values[turn as usize],
            }
        }
        buffer.row()
    }
}
