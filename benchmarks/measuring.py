"""Runs a job in a process of its own, and measures it with all its children."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
MIB = 2**20
LOOKING_SHARE = 0.02  # of a core, which a job that keeps all cores busy loses to being watched


def measure(command: Sequence[object], cache: Path, **environment: str) -> dict:
    """CPU and wall seconds, the peak memory of the process tree, and the JSON lines that the job printed.

    `peak_mib` is resident memory with shared pages counted once, and `largest_mib` that of the largest process.
    """
    environment = os.environ | {"OSMLIB_HOME": str(cache)} | environment
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start, peak, cpu, next_look = time.perf_counter(), 0, {}, 0.0
        process = psutil.Popen(list(map(str, command)), env=environment, stdout=output, stderr=errors)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if time.perf_counter() > next_look:
                before = time.process_time()
                with suppress(psutil.Error):
                    tree = [process, *process.children(recursive=True)]
                    cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in tree}
                    peak = max(peak, sum(member.memory_full_info().pss for member in tree))
                next_look = time.perf_counter() + (time.process_time() - before) / LOOKING_SHARE
            time.sleep(0.01)
        wall, (_, status, usage) = time.perf_counter() - start, ended
        output.seek(0), errors.seek(0)
        if status:
            raise subprocess.SubprocessError(f"{command} failed:\n{errors.read()[-3000:]}")
        lines = [json.loads(line) for line in output if line.startswith("{")]
    cpu_s = max(usage.ru_utime + usage.ru_stime, sum(cpu.values()))  # a child that was not waited for is not in usage
    return {
        "cpu_s": cpu_s,
        "wall_s": wall,
        "peak_mib": max(peak / MIB, usage.ru_maxrss / 1024),
        "largest_mib": usage.ru_maxrss / 1024,
        "lines": lines,
    }


def job(name: str, *arguments: object) -> list[object]:
    """The command that runs a function of jobs.py."""
    return [sys.executable, Path(__file__).with_name("jobs.py"), name, *arguments]


@contextmanager
def timed(step: str) -> Iterator[None]:
    """Within a job: print what a step takes in this process, imports aside."""
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    figures = {"cpu_s": time.process_time() - cpu, "wall_s": time.perf_counter() - wall}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"step": step, **figures, "peak_mib": peak}), flush=True)


def steps(measured: dict) -> dict[str, dict]:
    return {line["step"]: line for line in measured["lines"]}


def print_row(*cells: object, header: bool = False) -> None:
    shown = (
        f"{cell:,.{2 if cell < 10 else 1 if cell < 100 else 0}f}" if isinstance(cell, float) else str(cell)
        for cell in cells
    )
    print("\n" * header + f"| {' | '.join(shown)} |" + ("\n|" + " --- |" * len(cells)) * header, flush=True)
