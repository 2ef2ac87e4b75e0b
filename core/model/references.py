"""A text such as `#o1.2`, `#bolt_2` or `#left leg` is resolved to an occurrence, and an occurrence to such a text."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from ...base.issues import UserError
from ...base.wording import listing, quote, suggest
from .assembly import Assembly, Occurrence
from .bodies import all_bodies

_PLAIN_LABEL = re.compile(r"(?![osfevmM][0-9]+\Z)[A-Za-z_][A-Za-z0-9_:]*")
_BODY_ID_OR_NUMBER = re.compile(r"(o[0-9.]+\.b|Body )[0-9]+")
_SELECTOR = re.compile(r"(.+)\.[fesv][0-9]+")


class References:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly

    @property
    def has_bodies(self) -> bool:
        return bool(self._assembly.bodies)

    def find(self, reference: str, *, advise: bool = True) -> Occurrence:
        """Try the text as an id, an alias, a label, a name and a body's name. Advice on a miss takes time."""
        matches = self.matches(reference)
        if len(matches) == 1:
            return matches[0]
        if matches:
            ids = listing(f"#{one.id}" for one in (matches if advise else matches[:1]))
            raise UserError("part.ambiguous", f"{quote(reference)} fits {len(matches)} parts.", f"Use an id: {ids}.")
        selector = _SELECTOR.fullmatch(reference)
        if selector and self.matches(selector[1]):
            message = f"{quote(reference)} is a face or an edge, where a whole part is needed."
            raise UserError("part.unknown", message, f"Write {quote(selector[1])}.")
        remedy = suggest(f"#{_bare(reference)}", self._spellings) if advise else "`stepmotion info` lists the parts."
        raise UserError("part.unknown", f"The model has no part {quote(reference)}.", remedy)

    def matches(self, reference: str) -> list[Occurrence]:
        text = _bare(reference)
        if found := self._assembly.by_id.get(text) or self._by_alias.get(text):
            return [found]
        return self._by_label.get(text) or self._by_name.get(text) or self._bodies_called(text)

    def spelling(self, occurrence: Occurrence, texts: Iterable[str] | None = None) -> str:
        """Return a reference to the occurrence: the first of `texts` that means it alone, or else its id.

        By default the only text is its label. Any text outlasts a change to the model, where an id is only a position.
        """
        texts = [occurrence.label] if texts is None else texts
        return "#" + next((text for text in texts if self.matches(f"#{text}") == [occurrence]), occurrence.id)

    def stored_spelling(self, occurrence: Occurrence) -> str:
        """Spell a part for a mechanism file or a contract: as the window shows it, where that name is its own."""
        return self.spelling(occurrence, (occurrence.name, occurrence.label))

    def fits(self, reference: str, occurrence: Occurrence) -> bool:
        """Say whether the text is a way to write this occurrence, even if it fits others too."""
        text = _bare(reference)
        return text in (occurrence.id, occurrence.label, occurrence.name) or self._by_alias.get(text) is occurrence

    def _bodies_called(self, text: str) -> list[Occurrence]:
        """Most texts are no body's, and are passed over without listing every placed body."""
        may_be_body = text in self._body_names or _BODY_ID_OR_NUMBER.fullmatch(text)
        return self._by_body_text.get(text, []) if may_be_body else []

    @cached_property
    def _body_names(self) -> dict[str, None]:
        return dict.fromkeys(body.name for own in self._assembly.bodies.values() for body in own if body.name)

    @cached_property
    def _by_body_text(self) -> dict[str, list[Occurrence]]:
        bodies = list(all_bodies(self._assembly))
        return _index(bodies, lambda one: one.name) | _index(bodies, lambda one: one.id)

    @cached_property
    def _spellings(self) -> list[str]:
        """Names come first, since they are what people see, and a label may be `NAUO1`."""
        return [f"#{text}" for text in self._by_name | self._by_label | self._body_names]

    @cached_property
    def _by_label(self) -> dict[str, list[Occurrence]]:
        return _index(self._assembly.occurrences, lambda occurrence: occurrence.label)

    @cached_property
    def _by_name(self) -> dict[str, list[Occurrence]]:
        return _index((one for one in self._assembly.occurrences if one.part is one), lambda one: one.name)

    @cached_property
    def _by_alias(self) -> dict[str, Occurrence]:
        """A repeated plain label gives label_1, label_2, …, passing over spellings that are taken."""
        aliases: dict[str, Occurrence] = {}
        for label, occurrences in self._by_label.items():
            if len(occurrences) == 1 or not _PLAIN_LABEL.fullmatch(label):
                continue
            number = 1
            for occurrence in occurrences:
                while (alias := f"{label}_{number}") in self._by_label or alias in aliases:
                    number += 1
                aliases[alias] = occurrence
        return aliases


def distinct_names(occurrences: Iterable[Occurrence]) -> dict[Occurrence, str]:
    """Return names that people can tell apart: one that shares its name with another of these gets its id too."""
    names = {one: one.name for one in occurrences}
    uses = Counter(names.values())
    return {one: name if uses[name] == 1 else f"{name} (#{one.id})" for one, name in names.items()}


def without_copy_number(name: str) -> str:
    """Drop the ending by which CAD systems number the copies of a part, as in "bolt:2" and "bolt <2>"."""
    return re.sub(r"(:[0-9]+| ?<[0-9]+>)\Z", "", name) or name


def _bare(reference: str) -> str:
    return unicodedata.normalize("NFC", reference.strip().removeprefix("#"))


def _index(occurrences: Iterable[Occurrence], key: Callable[[Occurrence], str]) -> dict[str, list[Occurrence]]:
    index = defaultdict(list)
    for occurrence in occurrences:
        index[key(occurrence)].append(occurrence)
    return dict(index)
