"""What a dry run costs, as whole commands: python benchmarks/dry_run.py (Linux or macOS)"""

import json
import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from hanoi_arm import Game, State

KIB_PER_UNIT = 1 / 1024 if sys.platform == "darwin" else 1
# A short game is over within one of a shared host's slow spells, so it takes the median of these.
SHORT_REPEATS = 5


def dry_run(*arguments: str) -> tuple[dict, float, float]:
    """The result, the seconds of CPU, and the peak memory in MB."""
    command = [sys.executable, "-m", "hanoi_arm", "run", "--sim", "--json", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    result = json.loads(process.stdout.read())
    _, status, usage = os.wait4(process.pid, 0)
    if status or not result["solved"]:
        raise SystemExit(f"Not a clean game: {result}")
    return result, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * KIB_PER_UNIT / 1024


def there_and_back(path: Path, times: int) -> Path:
    """The 6-disk solution, played forwards and backwards in turn."""
    forwards = [(move.source, move.target) for move in Game(tower("A"), tower("C")).moves()]
    backwards = [(target, source) for source, target in reversed(forwards)]
    moves = [move for turn in range(times) for move in (backwards if turn % 2 else forwards)]
    path.write_text("".join(f"{source}->{target}\n" for source, target in moves))
    return path


def tower(peg: str) -> State:
    return State.tower(6, peg)


def main() -> None:
    print("| Preset | Game | Moves | Arm's time, s | CPU, s | Times quicker | Peak memory, MB |")
    print("|---" * 7 + "|")
    with TemporaryDirectory() as folder:
        games = {
            "6 disks": (),
            "there and back": ("--moves", str(there_and_back(Path(folder, "moves.txt"), 11))),
            "adjacent rules": ("--rules", "adjacent"),
        }
        for preset, (name, options) in product(("so101", "gantry"), games.items()):
            repeats = 1 if options else SHORT_REPEATS
            runs = [dry_run("--config", preset, "-n", "6", *options) for _ in range(repeats)]
            result, cpu, memory = sorted(runs, key=lambda run: run[1])[repeats // 2]
            seconds = result["seconds"]
            print(
                f"| `{preset}` | {name} | {result['moves']} | {seconds:.0f} | {cpu:.1f} "
                f"| {seconds / cpu:.0f} | {memory:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
