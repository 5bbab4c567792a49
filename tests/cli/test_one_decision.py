"""A sweep and a search answer by one rule, and neither advises a setting that does other work."""
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import not_sanitized, report, tbench
from scripted import COST, script

either = pytest.mark.parametrize("command", ["run", "tune"])
WAYS = {"run": ("run", "--threads=inherit", "--no-diagnosis"),
        "tune": ("tune", "--time=250", "--no-diagnosis")}


def answer_of(command, text, *args, **options):
    return report(*WAYS[command], "--env=A=1,2", COST, *args, "--", script(text),
                  **options)["tuning"]


def test_sweep_sees_a_steady_gain_under_costs_that_swing_by_round():
    tuning = answer_of("run", 'echo >>runs$A; n=$(wc -l <runs$A); '
                              'echo cost $(( (1 + n * 7 % 5) * (A == 2 ? 85 : 100) ))')
    assert (tuning["answer"], tuning["gain"]) == ("change", pytest.approx(100 / 85))


@either
@pytest.mark.parametrize("margin, answer", [(30, "keep"), (10, "change")])
def test_gain_must_exceed_the_margin(command, margin, answer):
    text = "echo cost $((A == 2 ? 85 : 100))"
    assert answer_of(command, text, f"--margin={margin}")["answer"] == answer


def test_sweep_over_workers_advises_once():
    args = ("run", "--workers=1,2", "--threads=1,2", "--no-diagnosis", COST, "--",
            script("echo cost $((100 / OMP_NUM_THREADS))"))
    text = tbench(*args).stdout
    assert len(re.findall("^(Use|Keep|Of these)", text, re.M)) == 1 and "ecommend" not in text
    assert not [each for each in report(*args)["findings"] if "worker" in each["id"]]


def test_count_that_is_not_todays_is_not_called_kept():
    text = tbench("run", "--threads=1,2", "--no-diagnosis", COST, "--",
                  script("echo cost 100")).stdout
    assert "Keep" not in text and "Of these, use threads=1" in text


OPENMP = """
#include <omp.h>
#include <stdio.h>
#include <unistd.h>
int main(void) { usleep(50000); printf("cost %d\\n", 100 / omp_get_max_threads()); }
"""


@not_sanitized
def test_line_sets_only_what_the_program_reads_and_each_variable_once():
    subprocess.run(["gcc", "-fopenmp", "-xc", "-", "-o", "solver"], input=OPENMP, text=True,
                   check=True)
    tuning = report("run", "--threads=1,4", "--workers=3", "--rounds=4", COST, "--",
                    "./solver")["tuning"]
    assert tuning["env"] == {"OMP_NUM_THREADS": "4"}
    assert tuning["command_line"].count("_THREADS") == 1
    printed = subprocess.check_output(["sh", "-c", tuning["command_line"]], text=True)
    assert printed == "cost 25\n" * 3


def fails_on_run(number):
    return (f"echo >>runs$A; [ $A = 2 ] && [ $(wc -l <runs2) = {number} ] && exit 1; "
            "echo cost $((A == 2 ? 30 : 90))")


@pytest.mark.parametrize("number", [1, 2, 6])
def test_search_tries_a_setting_again_after_a_chance_failure(number):
    tuning = answer_of("tune", fails_on_run(number))
    assert (tuning["answer"], tuning["env"]) == ("change", {"A": "2"})


def test_sweep_cannot_tell_when_a_setting_failed_by_chance():
    tuning = answer_of("run", fails_on_run(4), status=3)
    assert tuning["answer"] == "cannot-tell" and "A=2 failed" in tuning["note"]


@either
@pytest.mark.parametrize("work, words", [
    ("echo processed $((A == 2 ? 0 : 10)) of 10", "prints other results"),
    ("head -c $((A == 2 ? 1000 : 4000000)) /dev/zero >out", "writes less"),
    ("head -c $((A == 2 ? 1000 : 4000000)) /dev/zero | cat >/dev/null", "no steady result")])
def test_setting_that_does_less_work_is_not_advised(command, work, words):
    tuning = answer_of(command, f"{work}; echo cost $((A == 2 ? 10 : 100))")
    assert (tuning["answer"], tuning["env"]) == ("keep", {"A": "1"})
    assert words in tuning["note"]


@either
def test_output_that_only_tells_of_speed_or_settings_is_the_same_work(command):
    text = ("echo took $((A == 2 ? 10 : 100)) ms at $(date +%T) as pid $$; echo $A threads; "
            "echo sum 3.1415$A; echo cost $((A == 2 ? 10 : 100))")
    assert answer_of(command, text)["answer"] == "change"


SILENT = """
import os, time
while time.process_time() < (0.4 if os.environ["OMP_NUM_THREADS"] == "2" else 0):
    pass
print("cost", os.environ["OMP_NUM_THREADS"])
"""


def test_count_that_silently_saves_most_of_the_cpu_time_is_not_advised():
    Path("silent.py").write_text(SILENT)
    tuning = report(*WAYS["run"], "--rounds=5", "--env=OMP_NUM_THREADS=2,1", COST, "--",
                    sys.executable, "-SE", "silent.py")["tuning"]
    assert tuning["answer"] == "keep" and "CPU time" in tuning["note"]


def test_why_quotes_no_counter_that_moved_within_its_noise():
    # Both settings use no CPU time in half of their runs. Their medians differ all the same.
    burn = "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done"
    text = (f"echo >>runs$A; [ $(( $(wc -l <runs$A) % 5 )) -lt $((A == 2 ? 2 : 3)) ] && "
            f"{{ {burn}; }}; echo cost $((A == 2 ? 10 : 100))")
    assert answer_of("run", text)["why"] == ["The evidence does not show why it helps."]
