"""The GitHub action, the GitLab template and the release workflow do what docs/ci.md says."""
import re
import shutil
from pathlib import Path

import pytest
import yaml

from ci_services import BUNDLE, TAG, GitHub, GitLab, make_repository, shell
from harness import ROOT, TBENCH, VERSION, environment, git, load, not_sanitized, rows, write_script
from made_up import row, write

pytestmark = not_sanitized
on_each_service = pytest.mark.parametrize("kind", [GitHub, GitLab])
REAL = f'exec {TBENCH} "$@"'
# Judges a made-up report in place of a run, so that the verdict is the same on a busy machine.
JUDGES_A_FILE = f'[ "$1" != run ] || {{ shift 3; set -- compare ../new.json --gate "$@"; }}\n{REAL}'
# Judges the cost that the program prints, for the same reason.
JUDGES_A_COST = f"""[ "$1" != run ] || {{ shift; set -- run --metric 'c:ms:lower=(.*)' "$@"; }}
{REAL}"""
RESULTS = {"report.json", "report.html", "summary.md", "junit.xml"}


def push(service, cost, branch="main", **inputs):
    write("new.json", [row("gemm/threads=2", cost)], label=str(cost))
    return service.job(branch, **inputs)


@on_each_service
def test_first_job_measures_and_leaves_its_summary_and_history(kind):
    service = kind(make_repository(REAL))
    assert service.job(command="true", threads="1") == 0, service.log
    assert list(rows(load(service.results / "report.json"))) == ["command/threads=1"]
    assert service.uploaded == RESULTS | {"history.html"}
    assert "command" in (service.results / "history.html").read_text()
    assert "baseline" in service.summary.read_text()
    assert "from the bundle" in service.log and "source" not in service.log


@on_each_service
def test_only_passing_reports_of_the_main_branch_are_kept(kind):
    service = kind(make_repository(JUDGES_A_FILE))
    assert (push(service, 100, "topic"), service.caches) == (0, {}), service.log
    assert [push(service, 100), push(service, 102, "topic"), push(service, 101)] == [0, 0, 0]
    assert [push(service, 150, branch) for branch in ("topic", "main", "main")] == [1, 1, 1]
    assert service.newest_labels() == ["100", "101"]
    assert service.uploaded == RESULTS | {"history.html"}
    assert "The gate fails" in service.summary.read_text()


@on_each_service
@pytest.mark.parametrize("once, always", [({"accept": "^gemm/"}, {}), ({}, {"baselines": "v2"})])
def test_slowdown_passes_once_it_is_accepted_or_the_baselines_are_renamed(kind, once, always):
    service = kind(make_repository(JUDGES_A_FILE))
    assert push(service, 100) == 0
    assert [push(service, 150, branch, **once, **always) for branch in ("topic", "main")] == [0, 0]
    assert [push(service, cost, "topic", **always) for cost in (151, 300)] == [0, 1]


def test_github_keeps_nothing_from_an_event_that_may_run_a_strangers_code():
    service = GitHub(make_repository(JUDGES_A_FILE))
    service.event = "pull_request_target"
    assert (push(service, 100), service.caches) == (0, {})


def test_each_leg_of_a_github_matrix_has_its_own_history():
    service = GitHub(make_repository(JUDGES_A_FILE))
    statuses = []
    for compiler, cost in ("gcc", 100), ("clang", 200), ("gcc", 200), ("clang", 201):
        service.matrix = {"compiler": compiler}
        statuses.append(push(service, cost))
    assert statuses == [0, 0, 1, 0]


def test_gitlabs_main_branch_never_reads_the_cache_that_any_branch_can_write():
    service = GitLab(make_repository(JUDGES_A_FILE))
    assert push(service, 100) == 0
    [open_key] = [key for key in service.caches if not key.endswith("-protected")]
    service.caches[open_key] = {"planted.json": "not a report"}
    assert push(service, 101) == 0 and service.newest_labels() == ["100", "101"]


@on_each_service
def test_inputs_stay_text(kind):
    service = kind(make_repository(REAL))
    write_script(service.project / "note", 'printf "%s\\n" "$@" > noted')
    words = ["$(touch ran)", "`touch ran`", "a; touch ran", "$HOME", "*", "é \"b\""]
    command = "./note " + " ".join(f"'{word}'" for word in words) + " ;touch\n ran"
    assert service.job(command=command, threads="1", accept="$(touch ran)'",
                       options="--rounds 6 --label '$(touch ran)'") == 0, service.log
    assert (service.project / "noted").read_text().splitlines() == [*words, ";touch", "ran"]
    assert load(service.results / "report.json")["label"] == "$(touch ran)"
    assert service.job(threads="1; touch ran") == 2
    assert not (service.project / "ran").exists()


@pytest.mark.parametrize("command, words", [("./bench 'open", "quote that is not closed"),
                                            ("make && ./bench", "write sh -c")])
def test_command_that_needs_a_shell_is_refused_with_the_remedy(command, words):
    service = GitHub(make_repository(REAL))
    assert service.job(command=command) == 2 and words in service.log


@on_each_service
@pytest.mark.parametrize("lacks", ["tag", "archive"])
def test_source_is_built_where_no_archive_fits(kind, lacks):
    service = kind(make_repository(JUDGES_A_FILE))
    if lacks == "tag":
        service.ref = git("-C", service.repository, "rev-parse", "HEAD")
    else:
        (service.repository / f"releases/download/{TAG}/{BUNDLE}.tar.gz").unlink()
    assert push(service, 100) == 0, service.log
    assert "from the source" in service.log and "from the bundle" not in service.log


@pytest.mark.parametrize("name", [f"{BUNDLE}.tar.gz", "SHA256SUMS"])
def test_archive_that_does_not_match_its_checksum_is_not_run(name):
    service = GitHub(make_repository(REAL))
    (service.repository / f"releases/download/{TAG}/{name}").write_text("changed")
    assert service.job() == 3
    assert "checksum" in service.log and "from the" not in service.log


def documented_job(service, word):
    blocks = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/ci.md").read_text(), re.M | re.S)
    [job] = [block for block in blocks if block.startswith(f"# {service}") and word in block]
    return yaml.safe_load(job)


def commit_bench(cost):
    Path("project/Makefile").write_text("bench: bench.sh\n\tinstall bench.sh bench\n")
    write_script(Path("project/bench.sh"), f"echo {cost}")
    git("-C", "project", "add", "Makefile", "bench.sh")
    git("-C", "project", "commit", "-qm", f"Cost {cost}")
    return git("-C", "project", "rev-parse", "HEAD")


def test_documented_gitlab_job_measures_both_sides_in_a_reused_folder():
    job = documented_job("GitLab", "--by build")
    service = GitLab(make_repository(JUDGES_A_COST))
    git("init", "-q", "project")
    service.variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": commit_bench(100)}
    service.before_script = job["perf"]["before_script"]
    for cost, status in (101, 0), (150, 1):
        commit_bench(cost)
        assert service.job("topic", **job["include"][0]["inputs"]) == status, service.log
        assert ("<failure" in (service.results / "junit.xml").read_text()) == bool(status)


def test_documented_github_job_measures_both_sides_and_keeps_nothing():
    inputs = documented_job("GitHub", "--by build")["jobs"]["perf"]["steps"][-1]["with"]
    service = GitHub(make_repository(JUDGES_A_COST))
    for cost, status in (101, 0), (150, 1):
        write_script(service.project / "base/bench", "echo 100")
        write_script(service.project / "head/bench", f"echo {cost}")
        assert (service.job(**inputs), service.caches) == (status, {}), service.log


def test_release_workflow_publishes_what_the_action_installs():
    service = GitHub(make_repository(JUDGES_A_FILE))
    release = service.repository / f"releases/download/{TAG}"
    built = release.rename("built")
    (built / "SHA256SUMS").unlink()
    (built / "tbench.deb").touch()
    write_script(Path("bin/gh"), f"""
        [ "$1 $2 $3 $4 $5" = "release create {TAG} --repo owner/tbench" ] && mkdir {release} || exit
        while [ "$1" != -- ]; do shift; done; cp "$@" {release}""")
    workflow = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())
    done = shell("\n".join(step.get("run", "") for step in workflow["jobs"]["publish"]["steps"]),
                 {"PATH": f"{Path.cwd()}/bin:{environment()['PATH']}", "GITHUB_REF_NAME": TAG,
                  "GITHUB_REPOSITORY": "owner/tbench"}, built)
    assert done.returncode == 0, done.stdout
    assert shell("sha256sum --check SHA256SUMS", {}, release).stdout.count(": OK") == 2
    assert push(service, 100) == 0 and "from the bundle" in service.log


def test_tag_of_another_version_is_not_released():
    done = shell(f"{ROOT}/dev release v{VERSION}.1", {})
    assert done.returncode == 2 and f"release it as {TAG}" in done.stdout


def test_off_debian_the_packages_are_named():
    Path("bin").mkdir()
    for name in "bash", "dirname", "uname", "sed", "cat":
        Path("bin", name).symlink_to(shutil.which(name))
    done = shell(f"PATH=$PWD/bin TBENCH_NO_INSTALL= {ROOT}/dev build", {})
    manual = (ROOT / "docs/installing.md").read_text()
    named = dict(re.findall(r"^  (\S+) +(.*)", done.stdout, re.M))
    assert done.returncode == 3 and named.keys() == {"Fedora", "conda-forge", "Homebrew"}
    assert all(f"`{packages}`" in manual for packages in named.values())
