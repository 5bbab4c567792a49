"""A report can be published."""
import json
from pathlib import Path

import pytest

from harness import load, report, rows, start, tbench
from made_up import row, write
from scripted import COST, script

SECRET = "Zq7wX9vKpL3m"
ONCE = ("--threads=1,2", "--rounds=1", "--no-diagnosis")
OUTPUTS = [f"-o={name}:out.{name}"
           for name in "json html markdown csv junit gbench bencher".split()]


def published(*args, env=None, **options):
    """All that tbench wrote."""
    done = tbench(args[0], *OUTPUTS, "--github-summary", *args[1:], **options,
                  env={"GITHUB_STEP_SUMMARY": "out.summary", **(env or {})})
    return done.stdout + done.stderr + "".join(path.read_text() for path in Path().glob("out.*"))


@pytest.mark.parametrize("words", [
    ["--auth-token", SECRET], [f"--api-key={SECRET}"], ["--password", f"two {SECRET}"],
    [f"--db-password=it's/{SECRET}%"], [f"-Dpw={SECRET}"], [f"HF_TOKEN={SECRET}"],
    [f"postgres://me:{SECRET}@db/x"], [f"https://me:a/b@{SECRET}@host/x"],
    [f"https://{SECRET}{SECRET}@host"], [f"https://host/?a=1&access_token={SECRET}&b=2"],
    ["-H", f"Authorization: Bearer {SECRET}"], ["-H", f"X-Api-Key: {SECRET}"],
    ["-d", f'{{"clientSecret": "{SECRET}"}}'], ["-u", f"me:{SECRET}"], ["mysqlslap", f"-p{SECRET}"],
    ["redis-benchmark", "-a", SECRET], [f"ghp_{SECRET}{SECRET}"], ["--key", SECRET],
    ["sh", "-c", f"PGPASSWORD='{SECRET}' pgbench"]])
def test_secret_in_a_command_reaches_no_output(words):
    text = published("run", *ONCE, "--", "true", *words)
    assert SECRET not in text and "REDACTED" in text


@pytest.mark.parametrize("words", [
    ["--max-tokens", "4096"], ["--tokenizer", "gpt2-large"], ["--sort-key=name"], ["pass=forward"],
    ["--token-file", "secrets.txt"], ["--no-auth", "serve.py"], ["http://host:8080/a@b"],
    ["--user", "1000:1000"], ["hf_finetune_llama_7b_lora.py"], ["git@host:me/repo.git"]])
def test_harmless_words_stay(words):
    env = {"TOKENIZERS_PARALLELISM": "false", "PWD": "/serve.py", "MAX_TOKENS": 4096}
    assert report("run", *ONCE, "--", "true", *words, env=env)["run"]["command"] == ["true", *words]


@pytest.mark.parametrize("command", [["probe", "--workers=2"], ["run", *ONCE, "--", "true"],
                                     ["tune", "--time=1", "--no-diagnosis", "--", "true"]])
def test_only_the_threads_part_of_a_variable_is_recorded(command):
    text = published(*command, env={"JAVA_TOOL_OPTIONS": f"-Dunremarkable={SECRET}"}, status=None)
    assert "tbench" in text and SECRET not in text


@pytest.mark.parametrize("name, value", [
    ("WANDB_API_KEY", SECRET), ("DB_PASS", f"swordfish{SECRET[:2]}"), ("PGPASSWORD", "s3cr3t"),
    ("DATABASE_URL", f"postgres://me:{SECRET}@db"), ("JAVA_TOOL_OPTIONS", f"-Xmx1g -Dpw={SECRET}"),
    ("TLS_PRIVATE_KEY", f"-----BEGIN KEY-----\n{SECRET}\n-----END KEY-----")])
def test_variable_that_a_failed_command_prints_is_masked(name, value):
    text = published("run", *ONCE, "--", script(f'echo "bad: ${name}" >&2; exit 1'), status=3,
                     env={name: value})
    assert "bad:" in text and not any(each in text for each in (SECRET, "swordfish", "s3cr3t"))


def test_output_is_not_cut_within_a_secret():
    for padding in range(385, 400, 4):
        program = script(f'echo "a $API_KEY {"x" * padding}" >&2; exit 1')
        [failed] = report("run", "--threads=1", "--", program, env={"API_KEY": 3 * SECRET},
                          status=3)["results"]
        assert SECRET[-3:] not in failed["reason"] and "xxx" in failed["reason"]


def test_watch_masks_its_command_and_the_variables_of_its_target():
    assert SECRET not in published("watch", "--", "true", "--token", SECRET)
    with start("exec", "--", "sleep", "100", env={"API_KEY": SECRET}) as target:
        text = published("watch", f"--pid={target.pid}", "--duration=0.1", f"--label={SECRET}")
        target.kill()
    assert SECRET not in text


def test_rows_that_differ_only_in_a_secret_stay_apart_and_match_after_it_has_changed():
    program = script("echo cost 10")
    for name in ("old", "new"):
        tbench("run", "--threads=1", f"--env=API_KEY={name}-first/key,{name}-second", COST,
               "-o", f"{name}.json", "--", program)
    assert "new-" not in Path("new.json").read_text() and len(rows(load("new.json"))) == 2
    judged = report("compare", "old.json", "new.json", "--gate")["comparisons"]
    assert [each["verdict"] for each in judged] == ["same", "same"]


def test_baseline_that_was_stored_with_its_secret_matches_and_does_not_leak():
    tbench("run", "--threads=1", "--env=API_KEY=newer-key", COST, "-o", "new.json", "--",
           script("echo cost 10"))
    new = load("new.json")
    write("old.json", [row(f"command/API_KEY={SECRET}/metric=cost/threads=1", 10, unit="ms")],
          machine=new["machine"])
    assert SECRET not in published("compare", "old.json", "new.json", "--gate")
    assert load("out.json")["comparisons"][0]["verdict"] == "same"


def test_another_tools_command_is_masked_and_matches():
    for name in ("old", "new"):
        Path(name).write_text(json.dumps({"results": [
            {"command": f"curl https://me:{name}{SECRET}@host/x", "times": [1.0] * 9}]}))
    assert SECRET not in published("compare", "old", "new", "--gate")


def test_tuned_file_works_with_the_users_own_secret():
    program = script('echo cost $((10 / A)) "$API_KEY"')
    tbench("run", "--threads=inherit", "--no-diagnosis", "--env=A=1,2", f"--env=API_KEY={SECRET}",
           COST, "-o", "tuned.json", "--", program, "--token", SECRET)
    assert SECRET not in Path("tuned.json").read_text()
    done = tbench("exec", "--strict", "--tuned=tuned.json", "--", program, env={"API_KEY": "mine"})
    assert done.stdout == "cost 5 mine\n"
    assert "secret in API_KEY" in tbench("exec", "--tuned=tuned.json", "--", program).stderr
