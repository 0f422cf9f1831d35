//! What can be proved of the keys that operations spell.

use crate::engine::KeyType;
use crate::plan::{Assignment, Step, SuffixKind, Use};
use crate::workload::{Draw, Format, Piece, Placeholder, Recipe, Shape, Template, ValueTemplate};

/// Whether a step is its workload's first, or an action of that, and so is spelt from its row alone.
pub(super) fn is_first(&(workload, step): &Use<'_>) -> bool {
    !step.reads_record && workload.step.actions_or_self().iter().any(|first| std::ptr::eq(first, step))
}

/// Whether a put's key has a fresh UUID in it.
pub(crate) fn has_uuid(&(workload, put): &Use<'_>) -> bool {
    let mut slots = key_templates(put).flat_map(Template::slots).map(|slot| &workload.recipe.slots[slot]);
    slots.any(|slot| matches!((&slot.draw, &slot.format), (Draw::Bits, Format::Uuid)))
}

/// A suffix that is a field's value is visited only while its collection has items.
pub(super) fn has_value_suffix(step: &Step) -> bool {
    step.attributes.iter().filter_map(|it| it.suffix.as_ref()).any(|rule| rule.shard.kind == SuffixKind::Value)
}

pub(crate) fn key_templates(step: &Step) -> impl Iterator<Item = &Template> {
    step.key_attributes().filter_map(|attribute| attribute.value.template())
}

/// Equal for steps that write the same keys.
pub(crate) fn key_spelling(recipe: &Recipe, step: &Step) -> Vec<Vec<u8>> {
    let pieces = key_templates(step).flat_map(|template| &template.pieces);
    let spelt = pieces.map(|piece| match piece {
        Piece::Literal(text) => text.to_vec(),
        Piece::Value(Placeholder::Slot(slot, _), _) => recipe.slots[*slot].name.clone().into_bytes(),
        Piece::Value(Placeholder::ItemAttribute(name), _) => format!("item.{name}").into_bytes(),
    });
    spelt.collect()
}

/// A key attribute's shape and, where it takes a suffix, its shape with that.
pub(super) fn shapes_of(key: &Assignment) -> Vec<Shape> {
    let bare = Shape::of_key(&key.value);
    let shard = key.suffix.as_ref().map(|rule| &rule.shard);
    let suffixed = shard.map(|shard| bare.with_suffix(&shard.summary.separator, shard.count().is_some()));
    suffixed.into_iter().chain([bare]).collect()
}

pub(crate) fn may_spell_alike(a: &Assignment, b: &Assignment) -> bool {
    shapes_of(a).iter().any(|own| shapes_of(b).iter().any(|other| own.overlaps(other)))
}

/// Whether two steps of one table might address the same item.
pub(crate) fn may_share_keys(a: &Step, b: &Step) -> bool {
    a.key_attributes().zip(b.key_attributes()).all(|(a, b)| may_spell_alike(a, b))
}

/// Whether only one set of its fields' values gives each stored value.
pub(crate) fn is_unambiguous(value: &ValueTemplate, recipe: &Recipe) -> bool {
    let pieces = value.template().map_or(&[][..], |template| &template.pieces);
    let is_fixed_length = |piece: &Piece| match *piece {
        Piece::Value(Placeholder::Slot(_, Format::Uuid | Format::OnlyIf(_)), _) => true,
        Piece::Value(Placeholder::Slot(slot, Format::Whole), width) => {
            recipe.greatest(slot).is_some_and(|greatest| (greatest.max(1).ilog10() as usize) < width)
        }
        _ => false,
    };
    // As numbers, 1.1 and 1.10 are the same, and so are 01 and 1.
    let is_plain_number = match pieces {
        [] | [Piece::Value(..)] => true,
        [Piece::Literal(start), Piece::Value(Placeholder::Slot(_, Format::Whole), 0)] => {
            let digits = start.strip_prefix(b"-").unwrap_or(start);
            digits.iter().all(u8::is_ascii_digit) && !digits.starts_with(b"0")
        }
        _ => false,
    };
    // "{a}{b}" spells 1, 12 and 11, 2 alike.
    let is_divider = |piece: &Piece| matches!(piece, Piece::Literal(bytes) if !bytes.iter().all(u8::is_ascii_digit));
    let is_open = |piece: &&Piece| matches!(piece, Piece::Value(..)) && !is_fixed_length(piece);
    (is_plain_number || !matches!(value, ValueTemplate::Typed(KeyType::Number, _)))
        && pieces.split(is_divider).all(|run| run.iter().filter(is_open).count() <= 1)
}

/// Whether these puts provably never write one key twice.
pub(crate) fn are_keys_unique(puts: &[Use<'_>]) -> bool {
    // Two workloads count from 1 alike, so only one may rely on counting.
    puts.iter().all(is_first)
        && match puts.iter().filter(|put| !has_uuid(put)).collect::<Vec<_>>()[..] {
            [] => true,
            [&(workload, put)] => counts_without_repeats(put, &workload.recipe),
            _ => false,
        }
}

fn counts_without_repeats(put: &Step, recipe: &Recipe) -> bool {
    let values = put.key_attributes().map(|attribute| &attribute.value).filter(|value| is_unambiguous(value, recipe));
    let slots: Vec<usize> = values.filter_map(ValueTemplate::template).flat_map(Template::slots).collect();
    slots.iter().any(|&slot| match recipe.slots[slot].draw {
        Draw::Sequence { count, per } => {
            count.is_none_or(|count| recipe.count.is_some_and(|made| made <= count))
                && per.is_none_or(|per| slots.contains(&per))
        }
        _ => false,
    })
}
