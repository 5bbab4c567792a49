"""The ranks of one job joined, and two traces compared."""
import random
import resource

import pytest

from harness import SHARED, findings, needs_shared, not_sanitized, report, tbench, warnings
from made_up_nsight import Export
from made_up_trace import Job, slow_launcher

JOBS = SHARED / "gpu-jobs"
SENDING = 200


def ranks_of(delay, count=4, steps=12, clock=lambda rank: 0):
    """Each rank computes, and then all reduce. delay() gives a rank's time on the host and GPU."""
    jobs = [Job(start=1_000_000) for _ in range(count)]
    for step in range(steps):
        for rank, job in enumerate(jobs):
            on_host, on_gpu = delay(rank, step)
            with job.op("tokenise", "user_annotation"):
                job.think(on_host)
            job.kernel(1000 + on_gpu + 97 * (step * step % 11), device=rank)
        end = max(job.all_done() for job in jobs) + SENDING
        for rank, job in enumerate(jobs):
            job.kernel(end - job.all_done(), name="ncclDevKernel_AllReduce", stream=20 + rank,
                       not_before=job.all_done(), device=rank)
            job.synchronize()
    for rank, job in enumerate(jobs):
        job.header["distributedInfo"] = {"rank": rank, "world_size": count}
        for event in job.events[1:]:
            event["ts"] += clock(rank)
    return jobs


def written(jobs):
    return [job.write(f"rank{number}.json.gz") for number, job in enumerate(jobs)]


def on_rank_2(on_host=0, on_gpu=0):
    return lambda rank, step: (on_host, on_gpu) if rank == 2 else (0, 0)


@pytest.mark.parametrize("delay, words", [(on_rank_2(on_host=800), "most time in tokenise"),
                                          (on_rank_2(on_gpu=800), "8.80 ms more work")])
def test_late_rank_is_named_with_what_it_did_meanwhile(delay, words):
    document = report("show", *reversed(written(ranks_of(delay))))
    trace = document["trace"]
    assert trace["straggler"] == 2 and document["findings"][0]["id"] == "straggler"
    assert words in document["findings"][0]["message"]
    assert [(each["rank"], each["times_last"]) for each in trace["ranks"]] == [
        (0, 0), (1, 0), (2, 12), (3, 0)]
    assert trace["collectives"]["waiting_share"] == pytest.approx(3 * 800 / (3 * 800 + 4 * SENDING))
    assert trace["ranks"][2]["waiting_share"] == 0 < trace["ranks"][0]["waiting_share"]


def test_clocks_need_not_agree_and_a_recording_may_start_later():
    jobs = ranks_of(on_rank_2(on_host=800), clock=lambda rank: 7_654_321 * rank)
    third = [event for event in jobs[1].events if "nccl" in event["name"]][2]
    jobs[1].events = [each for each in jobs[1].events if each.get("ts", 1e18) > third["ts"]]
    trace = report("show", *written(jobs))["trace"]
    assert (trace["straggler"], trace["collectives"]["matched"]) == (2, 9)


def test_rank_that_only_starts_its_profiler_late_is_no_straggler():
    jobs = ranks_of(lambda rank, step: (9000 * (rank == 2 and step == 0), 0))
    trace = report("show", *written(jobs))["trace"]
    assert trace["straggler"] is None and trace["collectives"]["first_share"] == 1


def test_ranks_that_are_late_in_turn_have_no_straggler():
    jobs = ranks_of(lambda rank, step: (0, 800 * (rank == step % 4)))
    assert report("show", *written(jobs))["trace"]["straggler"] is None


def test_ranks_of_different_runs_cannot_be_matched():
    chance = random.Random(1)
    jobs = [ranks_of(lambda *_: (chance.randrange(9000), 0), count=2)[rank] for rank in (0, 1)]
    document = report("show", *written(jobs))
    assert "ranks-unmatched" in findings(document) and document["trace"]["straggler"] is None
    assert [each["waiting_share"] for each in document["trace"]["ranks"]] == [None, None]
    assert tbench("show", *written(jobs)).stdout.startswith("Cannot tell which rank is late")


def test_processes_of_one_export_are_its_ranks():
    export = Export()
    for rank, job in enumerate(ranks_of(on_rank_2(on_gpu=800))):
        export.add_job(job, process=40 + rank)
    assert report("show", export.write())["trace"]["straggler"] == 2


def test_one_rank_twice_or_a_report_among_the_ranks_is_refused():
    paths = written(ranks_of(on_rank_2()))
    assert "rank 0 too" in tbench("show", paths[0], *paths, status=2).stderr
    tbench("show", paths[0], "-o", "kept.json")
    assert "kept.json" in tbench("show", *paths, "kept.json", status=2).stderr


def test_stored_report_of_ranks_shows_the_same():
    text = tbench("show", *written(ranks_of(on_rank_2(on_host=800))), "-o", "kept.json").stdout
    assert tbench("show", "kept.json").stdout == text


@not_sanitized
def test_memory_does_not_grow_with_the_ranks():
    job = slow_launcher(20_000)
    job.kernel(100, name="ncclDevKernel_AllReduce")
    paths = [job.write()] * 40
    limit = 90 << 20
    document = report("show", *paths,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
    assert len(document["trace"]["ranks"]) == 40


@needs_shared
def test_real_straggler_is_named_first():
    document = report("show", *sorted(JOBS.glob("ranks/dlrm/*")))
    trace = document["trace"]
    assert document["findings"][0]["id"] == "straggler" and trace["straggler"] == 7
    assert (trace["ranks"][7]["times_last"], trace["collectives"]["matched"]) == (5, 8)
    assert trace["collectives"]["waiting_share"] == pytest.approx(0.96, abs=0.005)
    assert trace["ranks"][1]["alone_share"] == pytest.approx(0.59, abs=0.005)


@needs_shared
def test_real_thinned_ranks_cannot_be_matched():
    assert "ranks-unmatched" in findings(report("show", *JOBS.glob("ranks/hta/*")))


def job_of(path, steps=3, on_host=100, attention=1000, gpu="Made up", marks=True):
    job = Job()
    job.header["deviceProperties"][0]["name"] = gpu
    for number in range(steps):
        with job.step(number) if marks else job.op("train"):
            with job.op("aten::sort"):
                job.think(on_host)
            job.kernel(attention, name="attention")
            for _ in range(4):
                job.kernel(500)
    return job.write(path)


def verdicts(document):
    return {each["id"]: each["verdict"] for each in document["comparisons"]}


@pytest.mark.parametrize("steps", [1, 3, 20])
def test_slower_kernel_fails_the_gate_and_is_named(steps):
    document = report("compare", "--gate", job_of("a", steps), job_of("b", steps, attention=2000),
                      status=1)
    assert verdicts(document) == {"step": "slower", "gpu-work": "slower"}
    assert document["trace_change"]["kernels"] == [{"name": "attention", "base": 1e6, "new": 2e6}]


def test_slower_host_fails_the_gate_with_its_cause_and_its_operator():
    paths = job_of("a"), job_of("b", on_host=9000)
    document = report("compare", "--gate", *paths, status=1)
    assert verdicts(document) == {"step": "slower", "gpu-work": "same",
                                  "idle/cause=launch": "slower"}
    assert document["trace_change"]["operators"][0]["name"] == "aten::sort"
    assert "difference is the host launching too slowly" in tbench("compare", *paths).stdout


def test_same_job_passes_with_any_count_of_steps_and_from_a_stored_report():
    tbench("show", job_of("a"), "-o", "a.json")
    assert set(verdicts(report("compare", "--gate", "--baseline=a.json", job_of("b", 9))).values()
               ) == {"same"}


def test_traces_of_other_gpus_are_compared_but_cannot_pass():
    paths = job_of("a"), job_of("b", gpu="Other", attention=3000)
    assert report("compare", *paths)["trace_change"]["kernels"]
    assert "machines differ" in tbench("compare", "--gate", *paths, status=3).stderr


def test_traces_that_do_not_compare_are_refused():
    assert "marks its steps" in tbench("compare", job_of("a"), job_of("b", marks=False),
                                       status=2).stderr
    assert "no step on a GPU" in tbench("compare", "a", Job().write(), status=2).stderr
    assert "one other trace" in tbench("compare", "a", "a", "a", status=2).stderr


@needs_shared
@pytest.mark.parametrize("base, new, status, steps_ms", [
    ("graph-before", "graph-before-rerun", 0, None),
    ("graph-before-rerun", "graph-before", 0, None),
    ("loader-before-2", "loader-before-1", 0, (150, 176)),
    ("graph-after-whole", "graph-before", 1, (0.90, 2.43)),
    ("loader-after-1", "loader-before-1", 1, (128, 176)),
    ("streams-after", "streams-before", 1, (195, 272)),
    ("sync-after", "sync-before", 1, (91, 182)),
])
def test_real_rerun_passes_and_real_lost_fix_fails(base, new, status, steps_ms):
    paths = [JOBS / f"pairs/{name}.json.gz" for name in (base, new)]
    step = report("compare", "--gate", *paths, status=status)["comparisons"][0]
    assert step["id"] == "step"
    assert not steps_ms or (step["base"] / 1e6, step["new"] / 1e6) == pytest.approx(steps_ms, 0.03)


@needs_shared
def test_real_reads_in_a_loop_are_only_synchronising():
    assert warnings(report("show", JOBS / "pairs/sync-before.json.gz")) == {"sync-bound"}
