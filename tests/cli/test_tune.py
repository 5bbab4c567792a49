"""tbench tune, and exec --tuned."""
import json
import signal
import subprocess
from pathlib import Path

import pytest

from harness import (BUILD, CPUS, library, load, needs_two_cpus, not_sanitized, on_terminal, report,
                     rows, start, tbench, wait_for)
from scripted import COST, P99, RATE, output_of, script

# The search ends by itself long before this.
AMPLE = "--time=250"
# Neither knob helps alone, and the third does nothing.
TOGETHER = 'case $A$B in 23) echo cost 40 ;; 2?|?3) echo cost 101 ;; *) echo cost 100 ;; esac'
KNOBS = ("--env=A=1,2", "--env=B=1,2,3", "--env=C=x,y")


def tune(*args, **options):
    return report("tune", AMPLE, *args, **options)


def chosen(document):
    return [each["settings"] for each in document["tuning"]["candidates"] if each["is_chosen"]]


def test_knobs_that_only_help_together_are_found_and_the_idle_one_is_left():
    document = tune(*KNOBS, COST, "--", script(TOGETHER))
    tuning = document["tuning"]
    assert (document["kind"], tuning["answer"], tuning["changed"]) == ("tune", "change", True)
    assert tuning["env"] == {"A": "2", "B": "3", "C": "x"} and tuning["changes"] == "A=2 B=3"
    assert [tuning["gain"], *tuning["interval"]] == pytest.approx([2.5] * 3)
    assert output_of(tuning["command_line"]) == "cost 40\n"


def test_every_trial_is_in_the_results_and_the_gain_comes_from_fresh_ones():
    document = tune(*KNOBS, COST, "--no-diagnosis", "--", script(f"echo >>runs; {TOGETHER}"))
    samples = {name: len(row["samples"]) for name, row in rows(document).items()}
    assert sum(samples.values()) == document["tuning"]["trials"] == len(Path("runs").read_text())
    fresh = [count for name, count in samples.items() if "tune.stage=confirm" in name]
    assert fresh == [document["tuning"]["rounds"]] * 2


def test_winner_that_was_only_lucky_in_the_search_is_not_recommended():
    # It is quick until today's settings have run so often that the search must be over.
    program = script('[ $A = 1 ] && echo >>today; [ $A = 2 ] && [ $(wc -l <today) -le 4 ] '
                     '&& echo cost 50 || echo cost 100')
    tuning = tune("--env=A=1,2", COST, "--", program)["tuning"]
    assert (tuning["answer"], tuning["changed"], tuning["env"]) == ("keep", False, {"A": "1"})


@pytest.mark.parametrize("margin, answer", [(5, "keep"), (2, "change")])
def test_gain_within_the_margin_is_not_worth_a_change(margin, answer):
    program = script("[ $A = 2 ] && echo cost 96 || echo cost 100")
    document = tune("--env=A=1,2", COST, f"--margin={margin}", "--", program)
    assert document["tuning"]["answer"] == answer


def test_answer_to_keep_says_what_limits_the_program():
    text = tbench("tune", AMPLE, "--env=A=1,2", COST, "--", script("sleep .3; echo cost 1")).stdout
    assert "Keep A=1: nothing that was tried is clearly better" in text and "hat limits it" in text


def test_setting_that_fails_is_shown_and_never_chosen():
    program = script("[ $A = 2 ] && { echo cost 1; echo no room >&2; exit 4; }; "
                     "echo cost $((9 - A))")
    document = tune("--env=A=1,2,3", COST, "--", program)
    failed = [row for row in document["results"] if row["status"] == "failed"]
    assert document["tuning"]["env"] == {"A": "3"} and "no room" in failed[0]["reason"]


@pytest.mark.parametrize("diagnosis", [(), ("--no-diagnosis",)])
def test_program_that_fails_today_is_an_error_with_its_message(diagnosis):
    done = tbench("tune", *diagnosis, "--", script("echo no model >&2; exit 4"), status=3)
    assert "today's settings" in done.stderr and "no model" in done.stderr
    assert "limits it" not in done.stdout


def test_nothing_is_said_of_shares_of_time_that_were_not_watched():
    document = tune("--env=A=1,2", "--no-diagnosis", COST, "--", script("echo cost 1"))
    assert document["tuning"]["why"] == [] and "diagnoses" not in document


def test_trial_that_is_far_behind_is_cut_off():
    document = tune("--env=A=0,200", "--", script("sleep $A"), status=None)
    slow = [row for row in document["results"] if row["axes"]["A"] == 200]
    assert slow and all(row["status"] == "skipped" and "cut off" in row["reason"] for row in slow)


def test_run_longer_than_the_time_is_ended_and_gives_no_answer():
    document = report("tune", "--time=.3", "--", "sleep", "1000", status=3)
    assert document["tuning"]["answer"] == "cannot-tell" and "--time" in document["tuning"]["note"]


def test_interrupted_search_keeps_its_trials_and_its_best_as_unconfirmed():
    program = script("echo >>runs; [ $(wc -l <runs) -gt 6 ] && touch stuck && sleep 1000; "
                     "echo cost $((100 / A))")
    process = start("tune", AMPLE, "--env=A=1,2", COST, "-o", "out.json", "--", program)
    wait_for(Path("stuck").exists)
    process.send_signal(signal.SIGINT)
    text = process.communicate()[0]
    document = load("out.json")
    assert process.returncode == -signal.SIGINT and "Unconfirmed: the best so far is A=2" in text
    assert not document["complete"] and not document["tuning"]["changed"]
    assert sum(len(row["samples"]) for row in document["results"]) == 5
    assert "never confirmed" in tbench("exec", "--tuned=out.json", "--", "true").stderr


def test_progress_is_shown_on_a_terminal():
    shown = on_terminal("tune", AMPLE, "--env=A=1,2", COST, "--", script("sleep .05; echo cost $A"))
    assert b"Searching: " in shown


LOADS = """case $N in 1) echo rate 10 p99 5 ;; 2) echo rate 20 p99 40 ;;
*) echo rate 30 p99 90 ;; esac"""


@pytest.mark.parametrize("values, limit, answer, value", [
    ("1,2,3", "p99<=50", "change", "2"), ("3,2,1", "p99<=50", "change", "2"),
    ("1,2,3", "p99<=0.01s", "keep", "1"), ("1,2,3", "rate>=25", "change", "3")])
def test_best_setting_within_the_limit_wins_even_over_a_faster_today(values, limit, answer, value):
    tuning = tune(f"--env=N={values}", RATE, P99, f"--limit={limit}", "--", script(LOADS))["tuning"]
    assert (tuning["answer"], tuning["env"]["N"]) == (answer, value)


def test_limit_that_no_setting_meets_is_status_1_with_no_choice():
    document = tune("--env=N=1,2,3", RATE, P99, "--limit=p99<=1", "--", script(LOADS), status=1)
    assert document["tuning"]["answer"] == "over-limits" and chosen(document) == []


def test_page_plots_the_objective_against_the_other_figure_and_keeps_values_text():
    page = tbench("tune", AMPLE, "--env=N=1,2,<i>", RATE, P99, "--limit=p99<=50", "--format=html",
                  "--", script(LOADS)).stdout
    assert "rate against p99" in page and page.count("<circle") >= 3 and "<i>" not in page


def knobs_tried(*command, **options):
    document = tune(COST, "--", *command, **options)
    return {name for row in document["results"] for name in row["axes"]} - {"threads", "metric"}


@needs_two_cpus
@not_sanitized
def test_knobs_are_those_of_the_runtimes_that_are_loaded():
    plain = script("sleep .2; echo cost 1", "plain")
    openmp = script(f"LD_PRELOAD={library('libgomp.so.1')} sleep .2; echo cost 1", "openmp")
    assert not any(name.startswith(("OMP_", "OPENBLAS_")) for name in knobs_tried(plain))
    tried = knobs_tried(openmp)
    assert {"OMP_NUM_THREADS", "OMP_WAIT_POLICY"} <= tried and "OPENBLAS_NUM_THREADS" not in tried
    # One thread has nobody to wait for.
    axes = [row["axes"] for row in tune(COST, "--", openmp)["results"]]
    assert "1" not in [each.get("OMP_NUM_THREADS") for each in axes if "OMP_WAIT_POLICY" in each]


@needs_two_cpus
def test_placeholder_for_threads_is_tuned_without_touching_any_variable():
    program = script('echo cost $1${OMP_NUM_THREADS:+000}')
    tuning = tune(COST, "--", program, "{threads}", under=["taskset", "-c", f"{CPUS[0]},{CPUS[1]}"],
                  env={"TBENCH_NUM_THREADS": 2})["tuning"]
    assert (tuning["command_line"], tuning["env"]) == ("./program 1", {})


def test_line_keeps_odd_values_text_and_starts_every_copy():
    odd = "a b;$(touch hacked)'"
    program = script('echo rate ${#1}; echo "$1|$ODD|$2" >>seen')
    tuning = tune(f"--axis=x=1,{odd}", f"--env=ODD={odd}", "--workers=2", RATE, "--", program,
                  "{x}", "{worker}")["tuning"]
    Path("seen").unlink()
    output_of(tuning["command_line"])
    assert sorted(Path("seen").read_text().splitlines()) == [f"{odd}|{odd}|{n}" for n in (0, 1)]
    assert not Path("hacked").exists()


@pytest.fixture
def tuned():
    program = script("echo cost $((100 / $1 / A))")
    tbench("tune", AMPLE, "--env=A=1,2", "--axis=batch=1,4", COST, "-o", "tuned.json", "--",
           program, "{batch}")
    return "tuned.json"


def test_exec_applies_the_tuned_variables_and_placeholders_and_nothing_else(tuned):
    done = tbench("exec", "--tuned", tuned, "--", "sh", "-c", "echo $A {batch} $OMP_NUM_THREADS")
    assert (done.stdout, done.stderr) == ("2 4\n", "tuned.json sets A=2 {batch}=4\n")


def test_exec_warns_on_a_different_machine_and_under_strict_does_not_start(tuned):
    document = load(tuned)
    document["machine"]["cpu"]["model"] = "Another CPU"
    Path(tuned).write_text(json.dumps(document))
    done = tbench("exec", "--tuned", tuned, "--", "echo", "ran")
    assert done.stdout == "ran\n" and "different machine" in done.stderr
    assert tbench("exec", "--strict", "--tuned", tuned, "--", "echo", "ran", status=1).stdout == ""


def test_exec_binds_to_the_tuned_cpus(tuned):
    document = load(tuned)
    document["tuning"]["cpus"] = str(CPUS[-1])
    Path(tuned).write_text(json.dumps(document))
    status = tbench("exec", "--tuned", tuned, "--", "cat", "/proc/self/status").stdout
    assert f"Cpus_allowed_list:\t{CPUS[-1]}\n" in status


def test_exec_refuses_a_report_without_an_answer():
    tbench("probe", "-o", "probe.json")
    assert "no tuned settings" in tbench("exec", "--tuned=probe.json", "true", status=2).stderr


def test_stored_search_shows_the_same_answer(tuned):
    assert "8.33× as good in cost as A=1 batch=1" in tbench("show", tuned).stdout


def simulate(kind, trials):
    landscape = BUILD / "tests/helpers/landscape"
    return json.loads(subprocess.check_output([landscape, kind, str(trials)]))


@not_sanitized
@pytest.mark.parametrize("kind", ["hills", "limit"])
def test_search_ends_near_the_best_of_500_settings_with_a_tenth_of_a_grids_runs(kind):
    result = simulate(kind, 20)
    assert result["near_best"] >= 18 and result["most_runs"] <= 500


@not_sanitized
def test_search_changes_nothing_where_all_settings_are_alike():
    assert simulate("flat", 20)["changed"] <= 1


def under_tuned(tuned, variables, name, **options):
    document = load(tuned)
    document["tuning"]["env"] = variables
    Path(tuned).write_text(json.dumps(document))
    return tbench("exec", "--tuned", tuned, "--", "/bin/sh", "-c", f'echo "${name}"', **options)


def test_exec_adds_to_the_users_list_and_shows_what_it_sets(tuned):
    done = under_tuned(tuned, {"JAVA_TOOL_OPTIONS": "-javaagent:x.jar -XX:ActiveProcessorCount=2"},
                       "JAVA_TOOL_OPTIONS", env={"JAVA_TOOL_OPTIONS": "-Xmx1g"})
    assert done.stdout == "-Xmx1g -XX:ActiveProcessorCount=2\n"
    assert "sets JAVA_TOOL_OPTIONS=-XX:ActiveProcessorCount=2" in done.stderr


def test_exec_takes_nothing_from_a_file_that_chooses_code(tuned):
    code = {"PATH": "planted", "LD_PRELOAD": "planted.so", "PYTHONPATH": "planted", "CC": "planted",
            "BASH_ENV": "planted", "NODE_OPTIONS": "--require=planted", "MY_TOOL": "/planted",
            "OMP_TOOL_LIBRARIES": "planted.so", "JAVA_TOOL_OPTIONS": "-XX:OnError=planted"}
    done = under_tuned(tuned, {**code, "OMP_PLACES": "{0},{1}"}, "$".join([*code, "OMP_PLACES"]))
    assert "planted" not in done.stdout and done.stdout.endswith("{0},{1}\n")
    assert all(f"yourself: {name}=" in done.stderr for name in code)
