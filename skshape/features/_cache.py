"""The process's cache of diagrams."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable, Sequence
from threading import Lock
from typing import TypeAlias

from skshape._limits import GIB
from skshape._validation import check_number

Entry: TypeAlias = tuple[bytes, ...]  # bytes, so that no caller can write to what is kept

_ENTRY_OVERHEAD, _PART_OVERHEAD = 400, 48  # Python's own bytes around a key and each part


class DiagramCache:
    """A thread-safe store of diagrams that forgets the least recently used first.

    All estimators of a process share one, ``skshape.features.diagram_cache``.

    Parameters
    ----------
    max_memory : float, default=0.5
        The bound in GiB. It can be set at any time.

    Examples
    --------
    >>> from skshape import PersistenceFeatures
    >>> from skshape.features import diagram_cache
    >>> diagram_cache.clear()
    >>> clouds = [[[0, 0], [3, 0], [3, 4], [0, 4]]]
    >>> _ = PersistenceFeatures().fit(clouds).transform(clouds)
    >>> diagram_cache.info()
    {'hits': 1, 'misses': 1, 'entries': 1, 'bytes': ...}
    """

    def __init__(self, max_memory: float = 0.5):
        self._lock = Lock()
        self._entries: OrderedDict[Hashable, Entry] = OrderedDict()
        self._bytes = self._hits = self._misses = 0
        self.max_memory = max_memory

    @property
    def max_memory(self) -> float:
        """The bound in GiB."""
        return self._max_memory

    @max_memory.setter
    def max_memory(self, value: float) -> None:
        self._max_memory = check_number("max_memory", value, allow_zero=True)
        self._store([])

    def info(self) -> dict[str, int]:
        """Return the counts of hits, misses and entries, and the bytes held."""
        with self._lock:
            counts = (self._hits, self._misses, len(self._entries), self._bytes)
        return dict(zip(("hits", "misses", "entries", "bytes"), counts, strict=True))

    def clear(self) -> None:
        """Forget every diagram and reset the counts."""
        with self._lock:
            self._entries.clear()
            self._bytes = self._hits = self._misses = 0

    def _look_up(self, keys: Sequence[Hashable]) -> list[Entry | None]:
        with self._lock:
            found = list(map(self._entries.get, keys))
            for key, entry in zip(keys, found, strict=True):
                if entry is not None:
                    self._entries.move_to_end(key)
            misses = found.count(None)
            self._hits, self._misses = self._hits + len(keys) - misses, self._misses + misses
        return found

    def _can_hold(self, n_bytes: int) -> bool:
        return n_bytes <= self._max_memory * GIB

    def _store(self, items: Iterable[tuple[Hashable, Entry]]) -> None:
        with self._lock:
            for key, entry in items:
                if key not in self._entries and self._can_hold(size := _size(entry)):
                    self._entries[key] = entry
                    self._bytes += size
            while not self._can_hold(self._bytes):
                self._bytes -= _size(self._entries.popitem(last=False)[1])


def _size(entry: Entry) -> int:
    return _ENTRY_OVERHEAD + _PART_OVERHEAD * len(entry) + sum(map(len, entry))


diagram_cache = DiagramCache()
