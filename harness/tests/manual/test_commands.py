"""Runs each page's commands as they are written, in order, in a folder that scenes.sh has prepared for the page.

A command has to exit with 0, or as its comment says with "it exits N". An `output` block has to be among what the
page's commands print, where ... stands for any word. exceptions.py lists those that are shortened or left to another
step. Each page has a network namespace with no way out, so no command can reach another host.
"""

import functools
import os
import re
import shlex
import signal
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pytest

from exceptions import is_run_elsewhere, shortened
from pages import PAGES, REPOSITORY, Command, Page
from subject import BUILD, PROGRAM

SCENES = Path(__file__).with_name("scenes.sh")
LONGEST_PAGE_SECONDS = 1200


@functools.cache
def can_make_namespaces() -> bool:
    probe = "unshare -Urnm sh -ec 'mount -t tmpfs lab /run; ip link add type veth'"
    return subprocess.run(probe, shell=True, capture_output=True).returncode == 0


def is_lab(page: Page) -> bool:
    return re.search(rf"^lab_{page}\(\)", SCENES.read_text(encoding="utf-8"), re.MULTILINE) is not None


def script_for(page: Page, passages: list[list[Command]]) -> str:
    """Each passage has a shell of its own, so that a `cd` ends with it."""
    lines = [f"source {shlex.quote(str(SCENES))}", f"set_scene {page}"]
    for passage in filter(None, passages):
        calls = [f"follow {page.commands.index(command)} {shlex.quote(shortened(command))}" for command in passage]
        lines.append("(" + "\n".join(calls) + ")")
    return "\n".join(lines)


def run_script(script: str, folder: Path, has_privileges: bool) -> str:
    """Gives what the scene itself printed. The privileges hold only within the namespaces."""
    user = ["--map-root-user", "--mount"] if has_privileges else ["--map-user=1000", "--map-group=1000"]
    apart = ["unshare", "--net", *user] if can_make_namespaces() else []
    environment = {"HOME": folder, "TMPDIR": os.environ.get("TMPDIR", "/tmp"), "LANG": "C.UTF-8",
                   "PATH": f"{folder}/bin:{PROGRAM.parent}:/usr/bin:/bin:/usr/sbin:/sbin",
                   "PROGRAM": PROGRAM, "BUILD": BUILD or "", "REPOSITORY": REPOSITORY}
    with (folder / "scene.log").open("w") as log:
        shell = subprocess.Popen([*apart, "bash", "-c", script], cwd=folder, process_group=0,
                                 env={name: str(value) for name, value in environment.items()},
                                 stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            shell.wait(LONGEST_PAGE_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
    return (folder / "scene.log").read_text(errors="replace")


def faults_of(page: Page, folder: Path) -> list[str]:
    if is_lab(page) and not can_make_namespaces():
        pytest.skip("its commands need interfaces, and this user cannot make network namespaces")
    # A page may name one command twice.
    first = {shortened(command): command for command in reversed(page.commands) if not is_run_elsewhere(command)}
    passages = [[command for command in passage if command in first.values()] for passage in page.passages]
    (folder / "examples").mkdir()
    for example in page.blocks_in("yaml"):
        (folder / f"examples/{example.line:04}.yaml").write_text(example.text, encoding="utf-8")
    scene = run_script(script_for(page, passages), folder, is_lab(page))

    faults, printed = [], ""
    for command in (command for passage in passages for command in passage):
        log = folder / f"log/{page.commands.index(command)}"
        if not log.with_suffix(".status").exists():
            return [f"{command.place}: it was not reached, or did not end: {command.text}\n{scene}"]
        status, output = int(log.with_suffix(".status").read_text()), log.read_text(errors="replace")
        printed += output
        if status != command.status:
            faults.append(f"{command.place}: it exits {status}, not {command.status}: {command.text}\n{output[-3000:]}")
    return faults + [f"{block.place}: no command printed this:\n{block.text}\nThey printed:\n{printed[-3000:]}"
                     for block in page.blocks_in("output")
                     if not re.search(re.escape(block.text).replace(re.escape("..."), r"\S+"), printed)]


@pytest.fixture(scope="module")
def faults(request: pytest.FixtureRequest,
           tmp_path_factory: pytest.TempPathFactory) -> Iterator[dict[Page, Future[list[str]]]]:
    """The labs mostly wait, so they start at once. The other pages take turns, which leaves the labs a core."""
    wanted = {item.name for item in request.session.items}
    with ThreadPoolExecutor(len(PAGES)) as labs, ThreadPoolExecutor(1) as desks:
        yield {page: (labs if is_lab(page) else desks).submit(faults_of, page, tmp_path_factory.mktemp(repr(page)))
               for page in PAGES if f"test_its_commands_work[{page}]" in wanted}


@pytest.mark.parametrize("page", [page for page in PAGES if page.commands], ids=repr)
def test_its_commands_work(page: Page, faults: dict[Page, Future[list[str]]]) -> None:
    if found := faults[page].result():
        pytest.fail("\n\n".join(found), pytrace=False)
