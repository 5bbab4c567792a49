"""run --baseline, and --keep."""
import os
from pathlib import Path

import pytest

from harness import findings, load, report, rows, tbench
from made_up import machine, row, write
from scripted import COST, script

KEEP = ("--baseline=perf/kept", "--gate", "--keep")


def job(a, b=100, *args, **options):
    program = script(f'[ "$1" = a ] && echo cost {a} || echo cost {b}')
    return report("run", "--threads=1", "--axis=case=a,b,c,d,e,f,g,h", COST, *KEEP,
                  "--allow=drifted", *args, "--", program, "{case}", **options)


def kept():
    return sorted(Path("perf/kept").iterdir())


def test_job_starts_from_nothing_and_keeps_only_what_passes():
    assert "no-baseline" in findings(job(100))
    assert job(101)["judging"]["baselines"] == 1
    assert [load(path)["kind"] for path in kept()] == ["run", "run"]
    assert job(150, status=1)["comparisons"][0]["verdict"] == "slower"
    assert len(kept()) == 2


def test_more_rounds_go_only_to_rows_that_look_slower():
    job(100)
    counts = [len(each["samples"]) for each in rows(job(150, status=1)).values()]
    assert counts[0] > 10 and set(counts[1:]) == {10}
    assert len(job(150, 100, "--max-rounds=11", status=1)["results"][0]["samples"]) == 11


def test_row_whose_id_holds_a_secret_gets_more_rounds_too():
    job(100, 100, "--env=API_KEY=hunter2-hunter2")
    slower = job(150, 100, "--env=API_KEY=hunter2-hunter2", status=1)["results"][0]
    assert "REDACTED" in slower["id"] and len(slower["samples"]) > 10


def test_unresolved_row_gets_more_rounds_though_it_looks_no_slower():
    job("$((80 + $$ % 41))")
    assert len(job("$((70 + $$ % 41))")["results"][0]["samples"]) > 10


def test_run_that_fails_a_case_is_not_kept():
    tbench("run", "--threads=1", *KEEP, "--", "false", status=3)
    assert kept() == []


def test_suite_is_judged_and_kept_under_a_label_with_no_secret():
    args = ("run", "chase", "--axis=bytes=16Ki", *KEEP, "--allow=drifted", "--margin=9000",
            "--label=hunter2-hunter2")
    tbench(*args, env={"API_KEY": "hunter2-hunter2"})
    assert "The gate passes" in tbench(*args, env={"API_KEY": "hunter2-hunter2"}).stdout
    assert ["hunter2" in path.read_text() for path in kept()] == [False, False]


def test_secret_that_a_command_prints_in_an_added_round_is_masked():
    program = script('[ $1 = a ] && echo >>runs; [ $1 = a ] && [ $(wc -l <runs) -gt 20 ] && '
                     '{ echo refused $3 >&2; exit 1; }; '
                     '[ $1 = a ] && [ $(wc -l <runs) -gt 10 ] && echo cost 150 || echo cost 100')
    args = ("run", "--threads=1", "--axis=case=a,b,c,d", COST, *KEEP, "--json", "--", program,
            "{case}", "--auth-token", "hunter2-hunter2")
    tbench(*args)
    text = tbench(*args, status=3).stdout
    assert "refused" in text and "hunter2" not in text


def store(number, results, **changes):
    os.makedirs("perf/kept", exist_ok=True)
    return Path(write(f"perf/kept/tbench-20200101T{number:06}Z-00000000.json", results, **changes))


def test_pruning_spares_the_oldest_the_newest_and_all_that_is_not_alike():
    alike = [store(10 + i, [row("A", 100)]) for i in range(40)]
    others = [store(9, [row("B", 1)]), store(60, [row("A", 100)], machine=machine("Other CPU"))]
    others += [Path(write(f"perf/kept/mine-{i}.json", [row("A", 100)])) for i in range(40)]
    tbench("compare", *KEEP, write("new.json", [row("A", 101)]))
    assert [path for path in alike if not path.exists()] == alike[8:17]
    assert all(path.exists() for path in others)


def test_pruning_spares_reports_with_rows_that_a_filter_hides():
    stored = [store(i, [row("A", 100), row("B", 1)]) for i in range(40)]
    tbench("compare", *KEEP, "--filter=A", write("new.json", [row("A", 101)]))
    assert all(path.exists() for path in stored)


def test_report_is_kept_once_and_never_when_incomplete():
    tbench("compare", *KEEP, write("cut.json", [row("A", 1)], complete=False), status=3)
    for _ in range(2):
        tbench("compare", *KEEP, write("new.json", [row("A", 1)], run={"seconds": 2.5}))
    assert len(kept()) == 1


@pytest.mark.parametrize("args, words", [
    ("--keep", "--baseline DIR"), ("--keep --baseline=a --baseline=b", "once"),
    ("--keep --baseline=/dev/null", "folder"), ("--baseline=. --by=threads", "only one"),
    ("--baseline=absent", "absent")])
def test_bad_baselines_are_refused_before_anything_runs(args, words):
    assert words in tbench("run", *args.split(), "--", "touch", "ran", status=2).stderr
    assert not Path("ran").exists()
