//! Python, TypeScript and the simulator give any key one shard.

use super::drivers::{DRIVERS, call, case};
use crate::workspace::Workspace;
use base64::prelude::{BASE64_STANDARD, Engine};
use hotshard::Scenario;
use hotshard::files::Memory;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::{Value, json};
use std::sync::Arc;

const KEYS_OF_EACH_KIND: usize = 100;

/// A value in DynamoDB's JSON, and in each way that an application might have it.
type Spellings = (Value, Vec<Value>);
type Draw = fn(&mut Random) -> Spellings;

/// The attributes of the item beside `pk`, the sort key's type, the rest of the suffix's settings, and the values.
const KINDS: [(&str, &str, &str, Draw); 13] = [
    (r#"sk = "{v}""#, "S", "count = 9973", text),
    (r#"sk = "{v}""#, "N", "count = 9973", number),
    (r#"sk = "{v}""#, "B", "count = 9973", binary),
    (r#"sk = "{v}""#, "S", r#"count = 9973, function = "code-points""#, text),
    (r#"sk = "{v}""#, "N", r#"count = 9973, function = "code-points""#, number),
    (r#"sk = "{v}""#, "N", r#"count = 9973, function = "modulo""#, whole_number),
    (r#"sk = "{v}""#, "S", r#"function = "value""#, text),
    (r#"sk = "{v}""#, "N", r#"function = "value""#, number),
    (r#"sk = "{v}""#, "N", r#"count = 9973, from = "v""#, number),
    (r#"sk = "{v}""#, "B", r#"count = 9973, from = "v""#, binary),
    (r#"sk = "é{v}🔥""#, "S", r#"count = 9973, from = "v""#, text),
    (r#"sk = "a", v = "{v}""#, "S", r#"count = 9973, from = "v""#, number),
    (r#"sk = "a", v = "{v}""#, "S", r#"count = 9973, from = "v""#, binary),
];

fn text(random: &mut Random) -> Spellings {
    const AWKWARD: [char; 10] = ['\u{feff}', '\u{fffd}', ' ', '\n', '0', '.', 'e', '\u{301}', '"', '🔥'];
    let letter = |_| match random.random_range(0..3) {
        0 => AWKWARD[random.random_range(0..AWKWARD.len())],
        1 => random.random_range('!'..='~'),
        _ => random.random_range('\u{a0}'..=char::MAX),
    };
    let letters = Vec::from_iter((0..8).map(letter));
    let text = String::from_iter(&letters[..random.random_range(1..=8)]);
    (json!({ "S": text }), vec![json!(text)])
}

fn binary(random: &mut Random) -> Spellings {
    let bytes: [u8; 16] = random.random();
    let value = json!({ "B": BASE64_STANDARD.encode(&bytes[..random.random_range(1..=16)]) });
    (value.clone(), vec![value])
}

fn number(random: &mut Random) -> Spellings {
    let sign = ["", "-"][random.random_range(0..2)];
    let exponent = if random.random() { random.random_range(-12..4) } else { random.random_range(-130..=88) };
    spellings(sign, exponent, random)
}

fn whole_number(random: &mut Random) -> Spellings {
    spellings("", random.random_range(0..30), random)
}

fn spellings(sign: &str, exponent: i32, random: &mut Random) -> Spellings {
    let length = [1, 3, 15, 35][random.random_range(0..4)];
    let digits: String = (0..length).map(|_| random.random_range('0'..='9')).collect();
    let texts = [
        format!("{sign}{digits}e{exponent}"),
        format!("{sign}0{digits}.00E{exponent:+}"),
        format!("{sign}0.{digits}0e{}", exponent + length),
    ];
    let mut values = Vec::from_iter(texts.iter().map(|text| json!({ "N": text })));
    // A double keeps 15 digits.
    values.extend((length <= 15).then(|| json!({ "double": texts[0] })));
    values.extend(
        usize::try_from(exponent).map(|zeros| json!({ "bigint": format!("{sign}{digits}{}", "0".repeat(zeros)) })),
    );
    (values[random.random_range(0..texts.len())].clone(), values)
}

fn row(value: &Value) -> String {
    json!({ "Item": { "v": value } }).to_string() + "\n"
}

#[test]
#[ignore = "needs python3 with boto3, and node with tests/node's packages"]
fn random_keys_of_every_type_have_one_shard_in_both_languages_and_the_simulator() {
    let mut random = Random::seed_from_u64(1);
    let (mut all_tables, mut cases, mut expected) = (String::new(), Vec::new(), Vec::new());
    for (number, (attributes, sort_type, suffix, draw)) in KINDS.into_iter().enumerate() {
        let name = format!("T{number}");
        let scenario = format!(
            r#"
            tables.{name}.partition_key = "pk"
            tables.{name}.sort_key = {{ name = "sk", type = "{sort_type}" }}
            tables.{name}.shard = {{ suffix = "computed", {suffix} }}
            workloads.{name} = {{ op = "put", table = "{name}", file = "rows.jsonl", item = {{ pk = "k", {attributes} }}, workers = 1 }}
            "#
        );
        let (mut calls, mut keys) = (Vec::new(), Vec::new());
        for (in_file, spellings) in (0..KEYS_OF_EACH_KIND).map(|_| draw(&mut random)) {
            let files = Memory::default().with("s.toml", scenario.clone()).with("rows.jsonl", row(&in_file));
            let run = Scenario::load_from(Arc::new(files), "s.toml").unwrap().run("as-written").unwrap();
            for value in spellings {
                let item = match value.as_str() {
                    _ if attributes.contains(", v") => json!({ "pk": "k", "sk": "a", "v": value }),
                    Some(text) if attributes.contains('é') => json!({ "pk": "k", "sk": format!("é{text}🔥") }),
                    _ => json!({ "pk": "k", "sk": value }),
                };
                calls.push(call("stored", &item, json!({})));
                keys.push((run.resources[&name].hot_keys.write[0].key.clone(), item));
            }
        }
        all_tables += &scenario;
        cases.push(case(0, &name, &name, calls));
        expected.push(keys);
    }
    let workspace = Workspace::with(&all_tables);
    workspace.write("rows.jsonl", &row(&json!({ "N": "1" })));
    for driver in DRIVERS {
        driver.prepare(&workspace, &["as-written"]);
        // `stored` makes no request.
        let answers = driver.run_against("127.0.0.1:0", &workspace, cases.clone());
        assert_eq!(answers.iter().flatten().count(), expected.iter().flatten().count());
        for ((kind, keys), answers) in KINDS.iter().zip(&expected).zip(answers) {
            for ((key, item), answer) in keys.iter().zip(answers) {
                assert_eq!(answer["result"]["pk"], *key, "{driver:?}, {kind:?}: {item} gave {answer}");
            }
        }
    }
}
