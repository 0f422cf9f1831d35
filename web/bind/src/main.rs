//! `bind MODULE.wasm FOLDER` does what `wasm-bindgen --target web` does. It builds far sooner than that command, and
//! the lock file keeps it at the version that the simulator uses.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [module, folder] = &arguments[..] else { return Err("usage: bind MODULE.wasm FOLDER".into()) };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).remove_name_section(true).omit_default_module_path(true);
    Ok(bindgen.generate(folder)?)
}
