"""py3langid's model, read from a mapped file. Loaded whole, it would take 80 MB in each parser."""

import lzma
import mmap
from functools import cache
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from superspider.model.memory import let_go


def classify(text: str) -> tuple[str, float]:
    """The likeliest language, and its probability."""
    identifier, mapped = _model()
    found: tuple[str, float] = identifier.classify(text)
    let_go(mapped)
    return found


@cache
def _model() -> tuple[Any, mmap.mmap]:
    """This relies on the names of the model's arrays, which is why the minor version is pinned."""
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    with lzma.open(MODEL_DIR / MODEL_FILE) as packed, TemporaryFile() as file:
        copyfileobj(packed, file)
        file.flush()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with ZipFile(file) as npz:
            arrays = {m.filename[:-4]: _array(mapped, m.header_offset) for m in npz.infolist()}
    # The model looks these up byte by byte, at which a memoryview is quicker than an array.
    moves, outputs, rows = (
        arrays[name].view("B").data.cast(arrays[name].dtype.char)
        for name in ("nextmove", "out_feat", "nextmove_row")
    )
    labels = arrays["classes"].tolist()
    identifier = LanguageIdentifier(
        arrays["ptc"], arrays["pc"], labels, moves, outputs, norm_probs=True, tk_row=rows
    )
    return identifier, mapped


def _array(mapped: Any, member_at: int) -> Any:
    """numpy maps a .npy file, but not one within an .npz."""
    mapped.seek(mapped.find(npy.MAGIC_PREFIX, member_at))
    npy.read_magic(mapped)
    shape, is_fortran, dtype = npy.read_array_header_1_0(mapped)
    return np.ndarray(shape, dtype, mapped, mapped.tell(), order="F" if is_fortran else "C")
