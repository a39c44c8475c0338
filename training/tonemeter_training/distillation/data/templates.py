"""Texts made from templates. Whatever labels they carry are model-labelled.

A file has sections, each a line `name:` and then one template a line. In a template, `{a|b}` is one
of several, `[a|b]` is one or none, `<name>` is a template of that section, and `\\n` a line break.
"""

import random
import re
from collections.abc import Iterable
from pathlib import Path

from tonemeter.errors import DataError
from tonemeter_training.features.word_lists import read_lines

_INNERMOST = re.compile(r"\{([^{}\[\]]*)\}|\[([^{}\[\]]*)\]")
_SECTION = re.compile(r"<([a-z_]+)>")
_LOOSE_SPACE = re.compile(r" +(?=[ ,.!?]|$)|^ +", re.MULTILINE)
_ARTICLE = re.compile(r"\b([Aa]) (?=[aeio]|un(?!i))")


class Templates:
    def __init__(self, paths: Iterable[Path], needed: Iterable[str]) -> None:
        self.sections: dict[str, list[str]] = {}
        self._rng = random.Random(0)
        for path in paths:
            self._read(path)
        named = set(_SECTION.findall(" ".join(map(" ".join, self.sections.values()))))
        for name in sorted(named.union(needed)):
            if not self.sections.get(name):
                raise DataError(f"The templates need a section {name}, with at least one line.")

    def _read(self, path: Path) -> None:
        section = None
        for line in filter(None, read_lines(path)):
            if re.fullmatch("[a-z_]+:", line):
                section = self.sections.setdefault(line[:-1], [])
            elif section is None:
                raise DataError(f"{path.name} must start with a section's name, as in negative:")
            else:
                section.append(line)

    def write(self, section: str) -> str:
        """One text of a section."""
        text = self._expand(section).replace("\\n", "\n")
        return _ARTICLE.sub(r"\1n ", _LOOSE_SPACE.sub("", text))

    def _expand(self, section: str) -> str:
        text, found = self._rng.choice(self.sections[section]), 1
        while found:
            text, found = _INNERMOST.subn(self._choose, text)
        return _SECTION.sub(lambda match: self._expand(match[1]), text)

    def _choose(self, match: re.Match[str]) -> str:
        is_left_out = match[1] is None and self._rng.random() < 0.5
        return "" if is_left_out else self._rng.choice((match[1] or match[2] or "").split("|"))
