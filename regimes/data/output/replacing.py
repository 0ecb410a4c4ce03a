"""Writing over a file."""

import secrets
import shutil
from pathlib import Path


def replace_file(target: Path, data: bytes) -> None:
    """In one step, so that an interrupted run leaves the old file intact."""
    final = target.resolve()
    draft = final.with_name(f".regimes-{secrets.token_hex(6)}")
    try:
        draft.touch()
        if final.exists():
            shutil.copymode(final, draft)
        draft.write_bytes(data)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
