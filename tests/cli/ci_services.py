"""Runs the steps of action.yml and ci/gitlab.yml, with folders in place of the services."""
import hashlib
import json
import platform
import re
import shutil
import subprocess
from pathlib import Path

import yaml

from harness import ROOT, VERSION, environment, git, write_script

TAG = f"v{VERSION}"
BUNDLE = f"tbench-{VERSION}-linux-{platform.machine()}"
# In place of the real source, which takes minutes to build. ./dev installs builds that.
SMALL_PROJECT = f"""project(
  'tbench',
  version: '{VERSION}',
)
install_data('tbench', install_dir: 'bin')
"""


def shell(script, variables, folder=None):
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, text=True,
                          env=environment({"TBENCH_NO_INSTALL": 1, **variables}),
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def make_repository(script):
    """tbench's repository and release, whose tbench says where it came from and runs the script."""
    folder = Path("host/owner/tbench").resolve()
    shutil.copytree(ROOT / "ci", folder / "ci")
    (folder / "tools").mkdir()
    for name in "action.yml", "tools/common.sh", "meson_options.txt":
        shutil.copy(ROOT / name, folder / name)
    (folder / "meson.build").write_text(SMALL_PROJECT)
    write_script(folder / "src/none.c", "")
    write_script(folder / "tbench", f"echo from the source >&2\n{script}")
    for step in ["init", "-q"], ["add", "."], ["commit", "-qm", "Release"], ["tag", TAG]:
        git("-C", folder, *step)

    release = folder / "releases/download" / TAG
    write_script(release / BUNDLE / "bin/tbench", f"echo from the bundle >&2\n{script}")
    archive = Path(shutil.make_archive(release / BUNDLE, "gztar", release, BUNDLE))
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    (release / "SHA256SUMS").write_text(f"{'0' * 64}  other.deb\n{digest}  {archive.name}\n")
    return folder


class Service:
    """A job runs in the folder "project", which is cleaned of what tbench left there."""

    def __init__(self, repository):
        self.repository, self.ref, self.caches, self.log = repository, TAG, {}, ""
        self.project = Path("project").resolve()
        self.project.mkdir(exist_ok=True)
        self.results = self.project / ".tbench/results"

    def run(self, script, variables):
        done = shell(script, variables, self.project)
        self.log += done.stdout
        return done.returncode

    def save(self, key, path):
        self.caches[key] = {each.name: each.read_text() for each in (self.project / path).iterdir()}

    def restore(self, key, path):
        for name, text in self.caches.get(key, {}).items():
            (self.project / path).mkdir(parents=True, exist_ok=True)
            (self.project / path / name).write_text(text)

    def newest_labels(self):
        return sorted(json.loads(text)["label"] for text in list(self.caches.values())[-1].values())

    def job(self, branch="main", **inputs):
        shutil.rmtree(self.project / ".tbench", ignore_errors=True)
        self.log = ""
        return self.run_job(branch, inputs)


class GitHub(Service):
    event, matrix, runs = "push", None, 0

    def evaluate(self, expression, context):
        """The few forms that action.yml has are also Python's, once the names are looked up."""
        code = re.sub(r"(?<![\w'/.*])(\w+(?:\.[\w-]+)+)", r"context['\1']", expression)
        return eval(code.replace("&&", "and"), {
            "context": context, "toJSON": json.dumps, "matrix": self.matrix, "always": lambda: True,
            "hashFiles": lambda pattern: "".join(map(str, self.project.glob(pattern)))})

    def expand(self, values, context):
        return {name: re.sub(r"\${{ (.*?) }}", lambda found: self.evaluate(found[1], context),
                             str(text)) for name, text in values.items()}

    def run_step(self, step, context, variables):
        given = self.expand(step.get("with", {}), context)
        if "run" in step:
            assert "${{" not in step["run"]
            return self.run(step["run"], {**variables, **self.expand(step["env"], context)})
        if step["uses"].startswith("actions/cache/restore@"):
            fitting = [key for key in self.caches if key.startswith(given["restore-keys"])]
            self.restore(fitting[-1] if fitting else None, given["path"])
        elif step["uses"].startswith("actions/cache/save@"):
            assert given["key"] not in self.caches
            self.save(given["key"], given["path"])
        else:
            self.uploaded = {each.name for each in (self.project / given["path"]).iterdir()}
        return 0

    def run_job(self, branch, inputs):
        self.runs += 1
        runner = Path(f"runner-{self.runs}").resolve()
        git("clone", "-q", self.repository, runner)
        action = yaml.safe_load((runner / "action.yml").read_text())
        context = {"github.server_url": self.repository.parents[1].as_uri(),
                   "github.action_repository": "owner/tbench", "github.action_ref": self.ref,
                   "github.event.repository.default_branch": "main", "steps.job.outcome": "skipped"}
        defaults = {name: each["default"] for name, each in action["inputs"].items()}
        assert inputs.keys() <= defaults.keys()
        context.update({f"inputs.{name}": value
                        for name, value in {**self.expand(defaults, context), **inputs}.items()})
        files = {f"GITHUB_{name}": runner / name for name in ("PATH", "OUTPUT", "STEP_SUMMARY")}
        for file in files.values():
            file.touch()
        self.summary, self.uploaded, status = files["GITHUB_STEP_SUMMARY"], set(), 0
        for step in action["runs"]["steps"]:
            condition = step.get("if", "True")
            if status and "always()" not in condition or not self.evaluate(condition, context):
                continue
            path = ":".join([*files["GITHUB_PATH"].read_text().splitlines(), environment()["PATH"]])
            status |= self.run_step(step, context, {
                **files, "PATH": path, "GITHUB_ACTION_PATH": runner, "GITHUB_JOB": "perf",
                "GITHUB_RUN_ID": self.runs, "GITHUB_EVENT_NAME": self.event,
                "GITHUB_REF": f"refs/heads/{branch}",
                "GITHUB_WORKFLOW_REF": f"user/project/perf.yml@refs/heads/{branch}"})
            context[f"steps.{step.get('id')}.outcome"] = "ran"
            for line in files["GITHUB_OUTPUT"].read_text().splitlines():
                context["steps.prepare.outputs." + line.split("=")[0]] = line.split("=")[1]
        return status


class GitLab(Service):
    """The main branch is protected, so its caches are its own unless they say otherwise."""
    before_script, variables = [], {}

    def template(self, inputs):
        header, jobs = yaml.safe_load_all((self.repository / "ci/gitlab.yml").read_text())
        values = {name: each.get("default") for name, each in header["spec"]["inputs"].items()}
        assert inputs.keys() <= values.keys()
        values.update({**inputs, "repository": self.repository.as_uri(), "ref": self.ref})
        [job] = jobs.values()
        assert "$[[" not in "".join(job["script"])
        return json.loads(re.sub(r"\$\[\[ inputs\.(\w+) \]\]",
                                 lambda found: json.dumps(values[found[1]])[1:-1], json.dumps(job)))

    def run_job(self, branch, inputs):
        job, is_main = self.template(inputs), branch == "main"
        [rule] = [each for each in job["rules"] if ("CI_DEFAULT_BRANCH" in each["if"]) == is_main]
        assert not any(each["expand"] for each in job["variables"].values())
        variables = {**{name: each["value"] for name, each in job["variables"].items()},
                     **rule["variables"], **self.variables}
        caches = [(each["key"] + "-protected" * (is_main and not each.get("unprotect")),
                   *each["paths"], variables[each["policy"][1:]]) for each in job["cache"]]
        for key, path, policy in caches:
            if "pull" in policy:
                self.restore(key, path)
        status = self.run("\n".join(self.before_script + job["script"]), variables)
        for key, path, policy in caches:
            if "push" in policy and status == 0:
                self.save(key, path)
        self.summary = self.results / "summary.md"
        self.uploaded = {each.name for path in job["artifacts"]["paths"]
                         for each in (self.project / path).glob("*")}
        return status
