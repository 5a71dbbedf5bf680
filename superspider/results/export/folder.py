"""A folder that takes our files without harm to the user's."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from superspider.inputs.written import digest_of, written_in
from superspider.results.export.writers import draft_for, write_text


class OutputFolder:
    def __init__(self, path: Path, *, overwrite: bool = False, is_private: bool = False) -> None:
        """`is_private` makes the files readable by their owner alone."""
        self.path = path.expanduser()
        self.written: list[Path] = []
        self.kept: dict[str, str] = {}
        """The user's files that were in the way, each with the name that ours got."""
        self._overwrite, self._is_private = overwrite, is_private

    @contextmanager
    def file(self, name: str) -> Iterator[Path]:
        """Write to the path that this gives. The file then appears whole, or not at all."""
        with draft_for(self.path / name, is_private=self._is_private) as draft:
            yield draft
            self._put(draft, name)

    def text(self, name: str, text: Iterable[str] | bytes) -> Path:
        with self.file(name) as draft:
            write_text(draft, text)
        return self.written[-1]

    def _put(self, draft: Path, name: str) -> None:
        wanted, digest = self.path / name, digest_of(draft)
        endings = (f".new{number if number > 1 else ''}" for number in count(1))
        beside = (wanted.with_stem(wanted.stem + ending) for ending in endings)
        with written_in(self.path) as record:
            target = next(
                path
                for path in chain([wanted], beside)
                if self._overwrite
                or not path.exists()
                or record.is_ours(path)
                or (path.is_file() and digest_of(path) == digest)
            )
            record.note(target.name, digest)
            draft.replace(target)
        self.written.append(target)
        if target != wanted:
            self.kept[name] = target.name

    def remove_if_ours(self, name: str) -> None:
        if (path := self.path / name).exists():
            with written_in(self.path) as record:
                if record.is_ours(path):
                    path.unlink()


def kept_lines(kept: dict[str, str]) -> Iterator[str]:
    for theirs, ours in kept.items():
        yield (
            f"{theirs} was kept, because you wrote or edited it. The new one is {ours}."
            " To replace yours, add --overwrite."
        )
