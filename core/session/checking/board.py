"""The board gathers the checks: their issues, their bands on the playbar, and the finding that is on show."""

from collections.abc import Callable
from dataclasses import dataclass

from psygnal import Signal

from ....base.issues import Issue
from ....base.lengths import joined
from ....sidecar.mech.model import MechFile
from ...document import Document
from ..state import ModelState
from ..task import Task
from .checked import CheckedMotion, CheckIssue, Span
from .clashes import InterferenceCheck, SweptCheck
from .connections import Connection, ConnectionCheck
from .limits import LimitsCheck
from .live import Live
from .overlap import ShownOverlap
from .picks import Picks

_SAME_S = 1e-6


@dataclass(frozen=True, slots=True)
class Band:
    span_s: Span
    issue: Issue
    holds: bool  # for what is on screen; not if the model or the pose under the clip has changed since


class Checks:
    changed = Signal()  # a result, or what is on show
    bands_changed = Signal()

    def __init__(self, state: ModelState, set_mech: Callable[[MechFile], object]) -> None:
        self._state = state
        self.interference, self.connections = InterferenceCheck(state, set_mech), ConnectionCheck(state)
        self.swept, self.live, self.picks = SweptCheck(state), Live(state), Picks(state)
        self.limits, self.overlap = LimitsCheck(state, set_mech), ShownOverlap(state)
        self.reporting = Task(state.post)  # writes a report of the results
        self._checks = (self.interference, self.connections, self.swept, self.limits)
        self.issues: dict[Issue, CheckIssue] = {}  # the rows of the list
        self.entries: dict[Issue, CheckIssue] = {}  # those, and all that they unfold into
        self.bands: list[Band] = []
        self._with_spans: list[CheckIssue] = []  # a row, or if it has no spans itself, what it unfolds into
        self._banded: object = None  # what the bands were worked out for
        self._document: Document | None = None  # the last that was heard of
        self._awaits_sample = False
        self._shown: CheckIssue | None = None
        self._drawn: Connection | None = None
        for check in self._checks:
            check.changed.connect(self._gather)
        self.live.changed.connect(self._alarm)
        self.overlap.changed.connect(self._alarm)
        state.document_changed.connect(self._follow_document)
        state.frame_changed.connect(self._follow_motion)
        state.playback.chosen.connect(self._follow_motion)
        state.playback.sampled.connect(self._frame_again)
        state.marking.selection_changed.connect(self._put_away)

    @property
    def drawn(self) -> Connection | None:
        """The view draws the two ends of this connection."""
        drawn = self._drawn
        return drawn if drawn and drawn.checked and drawn.checked.has_clip_of(self._state) else None

    @property
    def shown(self) -> Issue | None:
        """The issue that was last revealed is shown for as long as its parts are singled out."""
        return self._shown.issue if self._shown else None

    @property
    def summary(self) -> str:
        """The summary says what was checked, so that an empty list of issues is not taken for a pass."""
        lines = (
            joined([f"{check.title}: {check.outcome}.", check.result.evidence if check.result else ""])
            for check in (self.interference, self.connections)
        )
        return joined(lines, "\n")

    def close(self) -> None:
        self.live.close()
        self.reporting.close()
        self.overlap.close()
        for check in self._checks:
            check.job.close()

    def reveal(self, issue: Issue, span_s: Span | None = None) -> None:
        """Show one of `entries`: at its own time, unless that is outside the span that was asked for."""
        entry, time_s = self.entries[issue], issue.place.time_s or 0.0
        if span_s and not span_s[0] <= time_s <= span_s[1]:
            time_s = sum(span_s) / 2
        listed = self.connections.result.found if self.connections.result else ()
        if connection := next((one for one in listed if one.issue == issue), None):
            self.connections.choose(connection)
        checked = entry.checked
        if checked and (
            entry.spans_s
            or (entry.finding and entry.finding.pairs)
            or issue.place.time_s is not None
            or not checked.clip
        ):
            checked.show(self._state, time_s)
        self._single_out(issue.place.parts, checked)
        self._shown, self._drawn = entry, connection
        self._follow_motion()
        self.changed.emit()

    def show_connection(self, connection: Connection, time_s: float, frame_it: bool = True) -> None:
        if connection.checked is None:
            return
        connection.checked.show(self._state, time_s)
        if frame_it:
            self._single_out(connection.check.parts, connection.checked)
        self._drawn = connection if connection.checked.document.moves_as(self._state.document) else None
        self.changed.emit()

    def _single_out(self, ids: tuple[str, ...], checked: CheckedMotion | None) -> None:
        """An id is only a position, so in a file that has changed it may be another part's."""
        assert self._state.document
        now = self._state.document.assembly.by_id
        then = checked.document.assembly.by_id if checked else now
        parts = dict.fromkeys(now[one].listed for one in ids if one in now and now[one].name == then[one].name)
        self._state.single_out(list(parts))
        self._awaits_sample = bool(parts and self._state.playback.clip)

    def _frame_again(self) -> None:
        """A clip is sampled in the background, so the parts were framed where they had been."""
        if self._awaits_sample:
            self._awaits_sample = False
            self._state.post(lambda: self._state.marking.selection and self._state.revealed.emit())

    def _follow_document(self, reloaded: bool) -> None:
        self._shown = self._drawn = None
        self.picks.replace(())
        self.overlap.close()
        self.live.start_afresh()
        former, self._document = self._document, self._state.document
        for check in () if former and former.moves_as(self._document) else self._checks:
            check.follow_document(reloaded)

    def _put_away(self) -> None:
        if self._shown or self._drawn:
            self._shown = self._drawn = None
            self._alarm()
            self.changed.emit()

    def _gather(self) -> None:
        self.issues = {one.issue: one for check in self._checks for one in check.issues}
        self.entries = {one.issue: one for row in reversed(self.issues.values()) for one in row}
        self._with_spans = [one for row in self.issues.values() for one in ([row] if row.spans_s else row.details)]
        if self._shown and self.entries.get(self._shown.issue) is not self._shown:
            self._shown = None
        if self.connections.result is None or self._drawn not in self.connections.result.found:
            self._drawn = None
        self._banded = None
        self._follow_motion()
        self.changed.emit()
        self._state.issues_changed.emit()

    def _follow_motion(self) -> None:
        self._alarm()
        state = self._state
        holds = {
            one: one.document.moves_as(state.document) and one.has_pose_of(state)
            for one in {entry.checked for entry in self._with_spans if entry.checked and entry.spans_s}
            if one.has_clip_of(state)
        }
        if holds != self._banded:
            self._banded = holds
            self.bands = [
                Band(span_s, one.issue, holds[one.checked])
                for one in self._with_spans
                if one.checked is not None and one.checked in holds
                for span_s in one.spans_s
            ]
            self.bands_changed.emit()

    def _alarm(self) -> None:
        if self._document is not self._state.document:  # the leaves that we know of are another's
            return
        shown, marking, document = self._shown, self._state.marking, self._document
        pairs = shown.finding.pairs if shown and shown.finding and self._is_on_screen(shown) else ()
        self.overlap.follow(pairs)
        leaves = [leaf for pair in (*(self.live.pairs or ()), *pairs) for leaf in pair]
        alarmed = document.assembly.mask(map(document.unit_of, leaves)) if document and leaves else None
        marking.alarm(alarmed, marking.selected if self.overlap.found else None)

    def _is_on_screen(self, entry: CheckIssue) -> bool:
        state, checked = self._state, entry.checked
        if not (checked and checked.has_clip_of(state) and checked.has_pose_of(state)):
            return False
        if checked.clip and state.is_clip_set_aside:
            return False
        time_s = state.playback.time_s
        is_always = not (checked.clip and entry.spans_s)
        return is_always or any(start - _SAME_S <= time_s <= end + _SAME_S for start, end in entry.spans_s)
