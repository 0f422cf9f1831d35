//! The GitHub Action's script, against a mock of GitHub's API on loopback. It needs Python.

use super::{HOT_INDEX, terraform};
use crate::workspace::{BINARY, Ran, Workspace};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// The comments of pull request 7 of `o/r`. Only the token `writer` may write.
#[derive(Clone)]
struct GitHub {
    url: String,
    comments: Arc<Mutex<Vec<String>>>,
}

impl GitHub {
    fn with_comments(count: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let github = Self { url, comments: Arc::new(Mutex::new(vec!["Looks good.".to_owned(); count])) };
        let served = github.clone();
        std::thread::spawn(move || listener.incoming().for_each(|stream| served.answer(stream.unwrap())));
        github
    }

    fn answer(&self, mut stream: TcpStream) {
        let mut reader = BufReader::new(&stream);
        let head = Vec::from_iter(reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).unwrap_or(0);
        let sent: Value = serde_json::from_reader(reader.take(length)).unwrap_or_default();
        let body = sent["body"].as_str().unwrap_or_default().to_owned();
        let (mut comments, words) = (self.comments.lock().unwrap(), Vec::from_iter(head[0].split(' ')));
        let path = words[1].strip_prefix("/repos/o/r/issues/").unwrap();
        let number_after = |prefix: &str| path.strip_prefix(prefix).unwrap().parse::<usize>().unwrap();
        let (status, answer) = match words[0] {
            "GET" => {
                let page = comments.iter().enumerate().skip(100 * (number_after("7/comments?per_page=100&page=") - 1));
                (200, page.take(100).map(|(id, body)| json!({ "id": id, "body": body })).collect())
            }
            _ if !head.iter().any(|line| line == "Authorization: Bearer writer") => (403, json!({})),
            "PATCH" => {
                comments[number_after("comments/")] = body;
                (200, json!({}))
            }
            method => {
                assert_eq!((method, path), ("POST", "7/comments"));
                comments.push(body);
                (201, json!({}))
            }
        };
        write!(stream, "HTTP/1.0 {status} Mock\r\n\r\n{answer}").unwrap();
    }

    fn after_the_first(&self, count: usize) -> Vec<String> {
        self.comments.lock().unwrap()[count..].to_vec()
    }
}

/// Runs it as a job would: in a shallow clone of the pull request's branch, merged into `main`. Also gives the job's summary.
fn job(origin: &Workspace, github: &GitHub, token: &str, scenarios: &str) -> (Ran, String) {
    origin.git("checkout --quiet -B merged main");
    origin.git("merge --quiet --no-ff --no-edit pull");
    origin.git("checkout --quiet pull");
    let runner = Workspace::with("");
    runner.git(&format!("clone --quiet --depth=1 --branch merged file://{} checkout", origin.path("").display()));
    // The event's own base is out of date.
    let pull =
        json!({ "number": 7, "base": { "sha": "0".repeat(40) }, "head": { "sha": origin.git("rev-parse pull") } });
    runner.write("event.json", &json!({ "pull_request": pull }).to_string());
    runner.write("summary.md", "");
    let mut script = runner.command("python3");
    script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/.github/action/review.py")).current_dir(runner.path("checkout"));
    script.env("GITHUB_EVENT_PATH", runner.path("event.json")).env("GITHUB_STEP_SUMMARY", runner.path("summary.md"));
    script.envs([
        ("GITHUB_EVENT_NAME", "pull_request"),
        ("GITHUB_API_URL", &github.url),
        ("GITHUB_REPOSITORY", "o/r"),
        ("HOTSHARD_SCENARIOS", scenarios),
        ("HOTSHARD_FLAGS", "--set 'duration=10s'"),
        ("HOTSHARD_COMMAND", BINARY),
        ("HOTSHARD_TOKEN", token),
        ("no_proxy", "127.0.0.1"),
    ]);
    (Ran::of(&mut script), runner.read("summary.md"))
}

fn push(origin: &Workspace, file: &str, text: &str) {
    origin.write(file, text);
    origin.commit();
}

fn pull_request() -> Workspace {
    let origin = Workspace::repository();
    origin.git("checkout --quiet -b pull");
    push(&origin, "README.md", "Orders");
    origin
}

#[test]
#[ignore = "needs python3"]
fn one_comment_is_kept_up_to_date_and_none_is_made_for_no_news() {
    let (origin, github) = (pull_request(), GitHub::with_comments(150));
    let (ran, summary) = job(&origin, &github, "writer", "design/*.toml\n");
    assert_eq!((ran.code, github.after_the_first(150).len()), (Some(0), 0), "{}{}", ran.stdout, ran.stderr);
    assert!(summary.contains("Nothing changed"), "{summary}");

    for (more, status, passage) in [(HOT_INDEX, 1, "Headroom falls"), ("", 0, "Nothing changed")] {
        push(&origin, "infra/main.tf", &terraform(more));
        let (ran, summary) = job(&origin, &github, "writer", "design/*.toml\n");
        let comments = github.after_the_first(150);
        assert_eq!((ran.code, comments.len()), (Some(status), 1), "{}{}", ran.stdout, ran.stderr);
        assert!(comments[0].contains(passage) && comments[0].ends_with(&summary), "{}", comments[0]);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_fork_gets_its_verdict_in_the_summary() {
    let (origin, github) = (pull_request(), GitHub::with_comments(0));
    push(&origin, "infra/main.tf", &terraform(HOT_INDEX));
    let (ran, summary) = job(&origin, &github, "reader", "design/orders.toml");
    assert_eq!((ran.code, github.after_the_first(0).len()), (Some(1), 0), "{}", ran.stderr);
    assert!(summary.contains("Headroom falls") && ran.stdout.contains("::notice::No comment was written"));
}

#[test]
#[ignore = "needs python3"]
fn a_scenario_that_is_not_there_fails_the_job() {
    let (origin, github) = (pull_request(), GitHub::with_comments(0));
    let (ran, summary) = job(&origin, &github, "writer", "design/orders.toml\ngone/*.toml");
    assert_eq!(ran.code, Some(2), "{}", ran.stderr);
    assert!(summary.starts_with("**hotshard could not compare") && summary.contains("gone/*.toml"), "{summary}");
}
