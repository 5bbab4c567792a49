"""The machine's card, and the text and page of the whole suite, on reports with chosen samples."""
import json
from pathlib import Path

import pytest

from harness import on_terminal, report, tbench
from made_up import advise, machine, row, write

LADDER = [1, 2, 4, 8, 12, 16, 32, 64, 96, 128, 192, 256, 384]
POOLS = {"steal": 1, "openmp": 2, "libomp": 3, "tbb": 4}
BUDGET = {"allowed_cpus": 384, "quota": None, "threads": 192, "max_threads": 384, "evidence": []}


def curves(speed):
    for threads in LADDER:
        for size, most in ((1024, 16), (4096, 192)):
            yield row(f"gemm/backend=cpu/dtype=f32/size={size}/threads={threads}",
                      speed * min(threads, most), better="higher", unit="GFLOP/s", title="products")
        yield row(f"triad/backend=cpu/threads={threads}", 10 * min(threads, 32), better="higher",
                  unit="GB/s")
    for streams in (1, 2, 4):
        yield row(f"streams/backend=cpu/streams={streams}/threads=1/work=spin",
                  9.5e5 * min(streams, 2), better="higher", unit="kernels/s")


def costs(pool, scale):
    version = 3 if pool in ("tbb", "steal") else 2
    for threads in (2, 192, 384):
        yield row(f"launch/pool={pool}/threads={threads}", scale * threads,
                  workload_version=version,
                  counters={"inline_share": 0.9 if pool == "openmp" else 0})
        yield row(f"wake/idle=500/pool={pool}/threads={threads}", 1000 * scale,
                  workload_version=1 if pool == "tbb" else 2)
    stays = pool == "tbb"
    yield row(f"forkjoin/grain=0/pool={pool}/threads=192", 100 if stays else 1910 * scale,
              counters={"serial_ns": 0, "caller_share": 1 if stays else 1 / 192})
    yield row(f"forkjoin/grain=192000/pool={pool}/threads=192", 1000 + 1910 * scale,
              counters={"serial_ns": 192000, "caller_share": 1 / 192})


def suite(speed=50, model="Big CPU", **changes):
    results = [*curves(speed), *(each for pool in POOLS.items() for each in costs(*pool)),
               row("chase/threads=1", 110), row("chase/distance=remote/threads=1", 220),
               row("chase/bytes=4194304/threads=1", 12, title="loads"),
               *(row(f"pingpong/pair={pair}/threads=2", 20 + 50 * i)
                 for i, pair in enumerate(("smt", "cache", "node", "socket")))]
    return {**advise(results, machine=machine(model, budget=BUDGET),
                     run={"whole_suite": True, "default_threads": True, "rounds": 10}), **changes}


def saved(name, document):
    Path(name).write_text(json.dumps(document))
    return name


def test_card_holds_each_headline_figure():
    card = {figure["id"]: figure for figure in suite()["summary"]}
    assert {name: figure["value"] for name, figure in card.items()} == pytest.approx({
        "compute-threads": 192, "memory-threads": 32, "gemm-rate": 9600, "memory-bandwidth": 320,
        "memory-latency": 110, "remote-memory-latency": 220, "cpu-streams": 2,
        "core-to-core-smt": 20, "core-to-core-cache": 70, "core-to-core-node": 120,
        "core-to-core-socket": 170,
        **{f"{topic}-{pool}": each * POOLS[pool] for pool in ("openmp", "libomp", "tbb")
           for topic, each in (("task-launch", 192), ("wake-up", 1000), ("parallel-region", 1910),
                               ("smallest-work", 1920))}})
    assert card["parallel-region-tbb"]["rows"] == ["forkjoin/grain=192000/pool=tbb/threads=192"]
    low, high = card["smallest-work-tbb"]["interval"]
    assert low < 7680 < high and "inline" in card["task-launch-openmp"]["note"]


def test_one_count_of_threads_says_why_it_cannot_tell():
    document = advise([row("triad/backend=cpu/threads=2", 20, better="higher")],
                      run={"whole_suite": True, "rounds": 10})
    assert [figure["id"] for figure in document["summary"]] == ["memory-bandwidth"]
    assert "leave out --threads" in tbench("show", saved("r.json", document)).stdout


def finding(name, severity):
    return {"id": name, "severity": severity, "message": "words " * 40, "fix": "do this " * 20}


def test_text_fits_a_screen_and_keeps_the_gravest_problems():
    many = [finding(f"note-{i}", "info") for i in range(20)] + [finding("other-load", "warning")]
    lines = on_terminal("show", saved("r.json", suite(findings=many))).decode().splitlines()
    assert len(lines) <= 50 and "[other-load]" in "".join(lines) and "more problems" in lines[-1]


def test_what_the_suite_provoked_and_its_tables_are_only_in_the_details():
    path = saved("r.json", suite(findings=[finding("streams-collide", "info")]))
    brief, full = (tbench("show", path, *args).stdout for args in ([], ["--details"]))
    for text in ("streams-collide", "1.90 M kernels/s", "4 MiB"):
        assert text in full and text not in brief
    assert full.splitlines()[:12] == brief.splitlines()[:12]


def test_failed_case_shows_under_the_card():
    document = suite()
    document["results"].append(
        row("sync/op=mutex/threads=2", [], status="failed", reason="it hung"))
    assert "it hung" in tbench("show", saved("r.json", document)).stdout


def test_long_curves_take_a_line_each():
    text = tbench("show", saved("r.json", suite()), "--details").stdout
    small, large = (line.split() for line in text.splitlines() if line.startswith("cpu      f32"))
    assert small[-len(LADDER):][:6] == ["6%", "12%", "25%", "50%", "75%", "100%"]
    assert large[3:7] == ["9600", "GFLOP/s", "±0.1%", "192"]


@pytest.mark.parametrize("kind, later", [("markdown", "The measurements"), ("html", "<h2>Scaling")])
def test_other_formats_open_with_the_card_and_keep_the_tables(kind, later):
    text = tbench("show", saved("r.json", suite()), "--format", kind).stdout
    assert text.index("Threads for compute") < text.index(later) < text.index("4 MiB")


def test_different_machines_have_their_cards_side_by_side():
    files = [saved("a.json", suite()), saved("b.json", suite(speed=25, model="Other", summary=[]))]
    text = tbench("compare", *files, "--details").stdout
    lines = text[text.index("The machines side by side"):].splitlines()
    assert lines[4].split()[3::3] == ["9600", "4800"]
    assert [len(side["summary"]) for side in report("compare", *files)["reports"]] == [23, 23]
    assert "side by side" not in tbench("compare", files[0], files[0]).stdout


def test_card_leaves_out_work_of_another_version():
    old, new = (advise([row("launch/pool=tbb/threads=2", 100, workload_version=version)], run={})
                for version in (1, 3))
    assert new["summary"] and not old.get("summary")


def test_cases_that_were_revised_separately_still_compare():
    def malloc(threads, version):
        return row(f"workspace/allocator=malloc/backend=cpu/threads={threads}", 100,
                   workload_version=version)

    def verdict(*args):
        [comparison] = report("compare", *args, status=None)["comparisons"]
        return comparison["verdict"]
    one, two, old = (write(f"{i}.json", [each])
                     for i, each in enumerate((malloc(1, 1), malloc(2, 2), malloc(2, 1))))
    assert verdict(one, two, "--best-over=threads") == "same"
    assert verdict(write("both.json", [malloc(1, 1), malloc(2, 7)]), "--by=threads") == "same"
    assert verdict(old, two) == "incomparable"


def test_matrix_of_a_large_machine_makes_a_small_page():
    times = [20 if a // 2 == b // 2 else 60 if a // 16 == b // 16 else 200
             for b in range(384) for a in range(b)]
    path = write("r.json", [row("pingpong/pair=matrix/threads=2", 200, pair_cpus=list(range(384)),
                                pair_medians=times)])
    page = tbench("show", path, "--format=html").stdout
    assert page.count('class="cells"') == 8 and len(page) < 100_000
    assert "from 20.0 ns to 200 ns" in tbench("show", path).stdout
