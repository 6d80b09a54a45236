"""Files that a command writes for the user."""

from itertools import count
from pathlib import Path
from typing import TextIO

import click

from hanoi_arm.errors import InputError
from hanoi_arm.rig import find_rig


def create(path: Path, *, keep_old: bool = False) -> TextIO:
    given = click.get_current_context().params
    inputs = [find_rig(given["config"]), *filter(None, [given.get("moves")])]
    if path.exists() and any(path.samefile(each) for each in inputs):
        raise InputError(f"{path} is one of this command's inputs. Choose another name.")
    try:
        if keep_old and path.is_file() and not path.is_symlink() and path.stat().st_size:
            names = (path.with_stem(f"{path.stem}-{n}") for n in count(1))
            old = path.rename(next(name for name in names if not name.exists()))
            click.echo(f"Note: The earlier {path.name} is now {old.name}.", err=True)
        return path.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
