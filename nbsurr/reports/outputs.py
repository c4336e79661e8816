"""Writing files whole or not at all."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ..core.errors import InputError
from .errors import ReportError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, files that cannot be written or that would replace an input."""
    taken = {path.resolve(): "is an input of this report" for path in inputs}
    for path in outputs:
        target = path.resolve()
        try:
            problem = taken.get(target) or _obstacle(target)
        except OSError as error:
            problem = f"cannot be written in its folder ({error.strerror})"
        if problem:
            raise InputError(f"The output {path} {problem}. Choose another place or name.", "output")
        taken[target] = "is named twice"


def _obstacle(target: Path) -> str | None:
    if target.exists() and not target.is_file():
        return "is a folder" if target.is_dir() else "is not an ordinary file"
    if target.exists() and not os.access(target, os.W_OK):
        return "is read-only"
    tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
    return None


def write_files(contents: Mapping[Path, str]) -> None:
    """No file is replaced until all are safely on disk."""
    partials: dict[Path, Path] = {}
    try:
        for path, text in contents.items():
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            partials[target] = target.with_name(f".{secrets.token_hex(8)}.partial")
            with partials[target].open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partials[target])
                file.write(text.encode(errors="replace"))
                file.flush()
                os.fsync(file.fileno())
        for path, partial in partials.items():
            partial.replace(path)
    except OSError as error:
        raise ReportError(f"Could not write {path}: {error.strerror}. Any earlier version is untouched.") from None
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()
