//! The page's frame: its head, its opening, its contents and its chapters.

use crate::report::chart::dark_theme;
use crate::text::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The page may fetch nothing, whatever ends up in it.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// A section that the contents list. One with no body is left out.
pub(super) struct Chapter {
    pub heading: String,
    pub body: Markup,
}

impl Chapter {
    pub fn new(heading: &str, body: Markup) -> Self {
        Self { heading: printable(heading), body }
    }
}

pub(super) fn render(title: &str, opening: Markup, mut chapters: Vec<Chapter>) -> String {
    chapters.retain(|chapter| !chapter.body.0.is_empty());
    let chapters = || chapters.iter().zip(1..).map(|(chapter, number): (_, u32)| (chapter, format!("part-{number}")));
    let title = printable(title);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) " · hotshard" }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(dark_theme())) }
            }
            body {
                main {
                    h1 { (title) }
                    (opening)
                    @if chapters().next().is_some() {
                        nav aria-labelledby="contents" {
                            h2 #contents { "Contents" }
                            ol { @for (chapter, id) in chapters() { li { a href={ "#" (id) } { (chapter.heading) } } } }
                        }
                    }
                    @for (chapter, id) in chapters() {
                        section id=(id) { h2 { (chapter.heading) } (chapter.body) }
                    }
                    div #tip role="status" {}
                }
                footer { "Simulated by hotshard " (env!("CARGO_PKG_VERSION")) }
                script { (PreEscaped(include_str!("heat-map.js"))) (PreEscaped(include_str!("print.js"))) (PreEscaped(include_str!("copy.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}
