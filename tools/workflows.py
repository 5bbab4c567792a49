"""Writes the manual's GitHub jobs, and the action's steps, as workflows that actionlint reads."""
import re
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]


def documented_jobs(page: Path) -> list[str]:
    """With the checkout's own action, whose inputs actionlint can then check."""
    blocks = re.findall(r"^```yaml\n(# GitHub Actions.*?)^```", page.read_text(), re.M | re.S)
    return [re.sub(r"uses: OWNER/tbench@\S+", "uses: ./", block) for block in blocks]


def action_as_workflow() -> str:
    """actionlint does not look into an action's steps, but a called workflow has the same ones."""
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    return str(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"perf": job}}))


def main() -> None:
    folder = Path(sys.argv[1])
    (folder / "action-steps.yml").write_text(action_as_workflow())
    for page in ROOT / "README.md", ROOT / "docs/ci.md":
        for number, job in enumerate(documented_jobs(page), 1):
            (folder / f"{page.stem}-{number}.yml").write_text(job)


if __name__ == "__main__":
    main()
