//! `report.html`: one page that holds everything it needs.

mod blocks;
mod change;
mod document;
mod figures;
mod page;
mod samples;
mod table;

pub use change::change_html;
pub(super) use page::Page;
