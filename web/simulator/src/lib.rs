//! hotshard's library for the playground. A request and its answer are JSON, whose types are in `src/calls.ts`.
//!
//! Nothing is kept between requests, so the page cancels one by ending its worker.

mod calls;
mod folder;
mod text;

use folder::Folder;
use hotshard::{Error, Progress};
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = simulatorHost, js_name = reportProgress)]
    fn report_progress(stage: &str, share_done: f64);

    #[wasm_bindgen(js_namespace = simulatorHost, js_name = reportPanic)]
    fn report_panic(message: &str);
}

struct Worker;

impl Progress for Worker {
    fn report(&self, stage: &str, share_done: f64) {
        report_progress(stage, share_done);
    }
}

/// One request, with the files that it may read.
#[wasm_bindgen]
pub struct Request(Folder);

#[wasm_bindgen]
impl Request {
    /// Starts with the examples' data files.
    pub fn begin() -> Self {
        std::panic::set_hook(Box::new(|panic| report_panic(&panic.to_string())));
        Self(Folder::of_examples())
    }

    /// Adds a file.
    pub fn with_file(self, name: &str, bytes: &[u8]) -> Self {
        Self(self.0.with(name, bytes))
    }

    /// Gives `{ "answer" }` or `{ "error" }`.
    pub fn answer(self, request: &str) -> String {
        let call = serde_json::from_str::<calls::Call>(request).map_err(|why| Error::new(why.to_string()));
        match call.and_then(|call| call.answer(self.0)) {
            Ok(answer) => json!({ "answer": answer }).to_string(),
            Err(error) => error.json().to_string(),
        }
    }
}
