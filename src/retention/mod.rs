//! What a table must keep in memory: only what a later operation could observe.

mod families;
mod keys;
mod needs;

pub(crate) use keys::{
    are_keys_unique, has_uuid, is_unambiguous, key_spelling, key_templates, may_share_keys, may_spell_alike,
};
pub(crate) use needs::{Presume, keeping_of, mark_steps};
