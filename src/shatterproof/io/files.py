"""Reading any file as bytes or text, and writing one so that an interruption loses nothing."""

import io
import os
import secrets
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import webencodings
from xopen import xopen

from shatterproof.errors import InputError

type PathLike = str | os.PathLike[str]

MAX_BYTES = 1 << 31  # after unpacking
_LFS_POINTER = "version https://git-lfs.github.com/spec/"


def display_name(path: PathLike) -> str:
    """Return what messages call this file."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def read_bytes(path: PathLike) -> bytes:
    """Return the contents of a file, unpacked if it is compressed. ``-`` is standard input."""
    name = display_name(path)
    contents = io.BytesIO()
    try:
        source = sys.stdin.buffer if os.fspath(path) == "-" else Path(path).open("rb")  # noqa: SIM115
        with source, xopen(source, "rb", threads=0) as stream:
            while block := stream.read(1 << 24):
                contents.write(block)
                if contents.tell() > MAX_BYTES:
                    raise InputError(f"it holds more than the limit of {MAX_BYTES:,} bytes.", file=name)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"it cannot be read: {getattr(error, 'strerror', None) or error}.", file=name
        ) from None
    return contents.getvalue()


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """Return the text of a file that has some. See `decode_text`."""
    return decode_text(read_bytes(path), display_name(path), encoding)


def decode_text(contents: bytes, name: str, encoding: str = "utf-8") -> str:
    """Decode a file's bytes, and end every line with a line feed. A byte-order mark overrides `encoding`."""
    try:
        text: str = webencodings.decode(contents, encoding, errors="strict")[0]
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}. Try utf-8, utf-16 or windows-1252.") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte 0x{error.object[error.start]:02x} is not {error.encoding} text. The file is binary, or in "
            "another encoding: save it as UTF-8, or name it, as in --encoding windows-1252.",
            file=name,
            line=error.object.count(b"\n", 0, error.start) + 1,
        ) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (null := text.find("\0")) >= 0:
        raise InputError(
            "a NUL byte: the file is binary, or UTF-16 with no byte-order mark (--encoding utf-16).",
            file=name,
            line=text.count("\n", 0, null) + 1,
        )
    if not text or text.isspace():
        raise InputError("the file is empty.", file=name, line=1)
    if text.startswith(_LFS_POINTER):
        raise InputError("this is a Git LFS pointer, not the data. Run `git lfs pull`.", file=name, line=1)
    return text


def check_writable(path: PathLike, *inputs: PathLike | None) -> None:
    """Refuse an output that could not be written, or would replace an input, before any long work."""
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError("it is a folder; name a file to write.", file=path)
    if not target.parent.is_dir():
        raise InputError("it cannot be written: its folder does not exist.", file=path)
    if not os.access(target.parent, os.W_OK):
        raise InputError("it cannot be written: its folder is read-only.", file=path)
    if any(source is not None and Path(source).resolve() == target for source in inputs):
        raise InputError("it is also an input, and writing would replace it. Choose another name.", file=path)


def check_outputs(outputs: Sequence[PathLike | None], inputs: Sequence[PathLike | None]) -> None:
    """Do as `check_writable` does for each output that was asked for, and keep them apart."""
    wanted = [path for path in outputs if path is not None]
    for path in wanted:
        check_writable(path, *inputs)
    if len({Path(path).resolve() for path in wanted}) < len(wanted):
        raise InputError("two outputs have this name, so one would replace the other.", file=wanted[-1])


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once the block has finished."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError("it cannot be written: it is not a regular file.", file=path)
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"it cannot be written: {error.strerror or error}.", file=path) from None
    finally:
        draft.unlink(missing_ok=True)
