"""A sweep of a program ends with one answer, over all of its axes."""
import pytest

from harness import report, tbench
from scripted import COST, P99, RATE, output_of, script

GRID = ("--threads=1,2", "--axis=batch=1,8", "--no-diagnosis")
# Alone, a second thread hurts. With the larger batch it helps.
SERVES = '''case $OMP_NUM_THREADS$1 in
11) echo rate 10 p99 5 ;; 21) echo rate 8 p99 5 ;;
18) echo rate 20 p99 30 ;; 28) echo rate 40 p99 80 ;;
esac'''


def sweep(*args, **options):
    return report("run", *GRID, RATE, P99, *args, "--", script(SERVES), "{batch}", **options)


def test_two_axes_and_two_metrics_give_one_line_that_is_what_was_measured():
    document = sweep()
    tuning = document["tuning"]
    assert (tuning["axes"], tuning["gain"]) == ({"threads": 2, "batch": 8}, pytest.approx(4))
    assert output_of(tuning["command_line"]) == "rate 40 p99 80\n"
    assert len(document["recommendations"]) == 4
    text = tbench("run", *GRID, RATE, P99, "--", "./program", "{batch}").stdout
    assert text.count("./program") == 1


def test_limit_picks_the_best_that_meets_it():
    tuning = sweep("--limit=p99<=50")["tuning"]
    assert tuning["axes"] == {"threads": 1, "batch": 8}
    assert sorted(each["limits"] for each in tuning["candidates"]) == ["met"] * 3 + ["missed"]


def test_limit_that_nothing_meets_is_status_1():
    assert sweep("--limit=p99<=1", status=1)["tuning"]["answer"] == "over-limits"


def test_limit_is_not_passed_on_too_few_rounds():
    assert sweep("--limit=p99<=50", "--rounds=1", status=3)["tuning"]["answer"] == "cannot-tell"


def test_one_round_gives_no_answer():
    assert sweep("--rounds=1")["tuning"]["answer"] == "cannot-tell"


def test_todays_settings_are_kept_when_no_count_beats_them():
    tuning = report("run", "--threads=1,2,inherit", "--no-diagnosis", COST, "--",
                    script("echo cost 1${OMP_NUM_THREADS:-0}"))["tuning"]
    assert (tuning["answer"], tuning["command_line"]) == ("keep", "./program")


def test_cost_across_copies_is_the_worst():
    document = report("run", "--threads=1", "--workers=2", COST, "--",
                      script("echo cost $((10 + 20 * $1))"), "{worker}")
    assert set(document["results"][0]["samples"]) == {30}


@pytest.mark.parametrize("options, words", [
    ("--limit=p98<=5", "p99"), ("--limit=p99", "<="), ("--limit=p99<=fast", "fast"),
    ("--limit=p99<=5 --by=batch", "--by"), ("--ready=up", "--server"),
    ("--server=serve", "{port}"), ("--server=serve --ready=(", "--ready")])
def test_bad_limits_and_servers_are_refused_before_anything_runs(options, words):
    assert words in tbench("run", *GRID, P99, *options.split(), "--", "true", status=2).stderr
