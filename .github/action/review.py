"""Runs `hotshard diff` for a pull request, writes the job's summary, and keeps one comment up to date."""

import glob
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# GitHub refuses a comment of over 65,536 characters.
MOST_COMMENT_CHARS = 60_000
COMMENTS_PER_PAGE = 100
TIMEOUT_S = 30


@dataclass
class Review:
    status: int
    markdown: str

    def is_news(self) -> bool:
        """Where nothing changed, hotshard prints one line."""
        return self.status != 0 or "\n" in self.markdown.strip()


def git(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], check=False, capture_output=True, text=True)


def base_of(pull: dict[str, Any]) -> str:
    """The commit that the checkout adds the pull request to, fetched if the clone lacks it."""
    header = git("cat-file", "commit", "HEAD").stdout.split("\n\n")[0]
    parents: list[str] = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
    # The usual checkout is a merge into the base branch, which may have moved on since the event.
    base: str = parents[0] if parents[1:] == [pull["head"]["sha"]] else pull["base"]["sha"]
    if git("cat-file", "-e", base).returncode != 0:
        fetched = git("fetch", "--quiet", "--depth=1", "origin", base)
        if fetched.returncode != 0:
            fail(f"Cannot fetch the base commit {base}. Give actions/checkout `fetch-depth: 2`. {fetched.stderr}")
    return base


def scenarios(patterns: str) -> list[str]:
    """A line that matches nothing is kept, for hotshard to refuse."""
    lines = [line.strip() for line in patterns.splitlines() if line.strip()]
    return list(dict.fromkeys(path for line in lines for path in sorted(glob.glob(line, recursive=True)) or [line]))


def review(scenario: str, base: str) -> Review:
    flags = shlex.split(os.environ["HOTSHARD_FLAGS"])
    command = [os.environ["HOTSHARD_COMMAND"], "diff", "--base", base, "--markdown", *flags, "--", scenario]
    done = subprocess.run(command, check=False, capture_output=True, encoding="utf-8")
    print(done.stdout, done.stderr, sep="")
    if done.returncode in (0, 1):
        return Review(done.returncode, done.stdout)
    error = "\n".join(line for line in done.stderr.splitlines() if not line.startswith("progress: "))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", error))])
    return Review(2, f"**hotshard could not compare a scenario.**\n\n{fence}\n{error}\n{fence}\n")


def call(method: str, path: str, body: str | None = None) -> Any:
    request = urllib.request.Request(
        f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/issues/{path}",
        method=method,
        data=None if body is None else json.dumps({"body": body}).encode(),
        headers={"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
    )
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['HOTSHARD_TOKEN']}")
    with urllib.request.urlopen(request, timeout=TIMEOUT_S) as response:
        return json.load(response)


def own_comment(number: int, marker: str) -> dict[str, Any] | None:
    for page in itertools.count(1):
        comments: list[dict[str, Any]] = call("GET", f"{number}/comments?per_page={COMMENTS_PER_PAGE}&page={page}")
        own = next((comment for comment in comments if comment["body"].startswith(marker)), None)
        if own or len(comments) < COMMENTS_PER_PAGE:
            return own
    return None


def keep_comment(number: int, markdown: str, is_news: bool) -> None:
    """A pull request that changes nothing gets no comment, unless it has one to correct."""
    # Two uses of the action in one repository each keep their own.
    inputs = os.environ["HOTSHARD_SCENARIOS"] + os.environ["HOTSHARD_FLAGS"]
    marker = f"<!-- hotshard {hashlib.sha256(inputs.encode()).hexdigest()[:12]} -->"
    if len(markdown) > MOST_COMMENT_CHARS:
        markdown = markdown[:MOST_COMMENT_CHARS].rsplit("\n", 1)[0] + "\n\nThe job's summary has the rest.\n"
    body = f"{marker}\n{markdown}"
    comment = own_comment(number, marker)
    if comment and comment["body"].strip() != body.strip():
        call("PATCH", f"comments/{comment['id']}", body)
    elif not comment and is_news:
        call("POST", f"{number}/comments", body)


def annotate(level: str, message: str) -> None:
    print(f"::{level}::{' '.join(message.split())}")


def fail(message: str) -> None:
    annotate("error", message)
    sys.exit(2)


def main() -> int:
    pull = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8")).get("pull_request")
    paths = scenarios(os.environ["HOTSHARD_SCENARIOS"])
    if not pull or os.environ["GITHUB_EVENT_NAME"] == "pull_request_target":
        # That event checks out the base, which would be compared with itself.
        fail("This action compares a pull request with its base. Run it `on: pull_request`.")
    if not paths:
        fail("There is no scenario to check. Give their paths in `scenarios`.")
    base = base_of(pull)
    reviews = [review(path, base) for path in paths]
    # The worst come first, so that a comment which is cut short keeps them.
    markdown = "\n".join(it.markdown for it in sorted(reviews, key=lambda it: (-it.status, not it.is_news())))
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        summary.write(markdown)
    try:
        keep_comment(pull["number"], markdown, any(it.is_news() for it in reviews))
    except OSError as why:
        # A pull request from a fork has a token that can only read.
        annotate("notice", f"No comment was written ({why}). The result is in the job's summary.")
    return max(it.status for it in reviews)


if __name__ == "__main__":
    sys.exit(main())
