"""All the checks of a session: their issues, their bands on the playbar, and the finding that is on show."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from psygnal import Signal

from ....base.issues import Issue
from ...document import Document
from .clashes import InterferenceCheck, SweptCheck
from .connections import Connection, ConnectionCheck
from .live import Live
from .picks import Picks
from .subject import Exhibit, Span, Subject

if TYPE_CHECKING:
    from ..session import Session

_SAME_S = 1e-6


@dataclass(frozen=True, slots=True)
class Band:
    span_s: Span
    issue: Issue
    holds: bool  # for what is on screen; not if the model or the pose under the clip has changed since


class Checks:
    changed = Signal()  # a result, or what is on show
    bands_changed = Signal()

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.interference, self.connections = InterferenceCheck(session), ConnectionCheck(session)
        self.swept, self.live, self.picks = SweptCheck(session), Live(session), Picks(session)
        self._checks = (self.interference, self.connections, self.swept)
        self.exhibits: dict[Issue, Exhibit] = {}
        self.bands: list[Band] = []
        self._subjects: list[Subject] = []
        self._banded: object = None  # what the bands were worked out for
        self._document: Document | None = None  # the last that was heard of
        self._awaits_sample = False
        self._shown: Exhibit | None = None
        self._drawn: Connection | None = None
        for check in self._checks:
            check.changed.connect(self._gather)
        self.live.changed.connect(self._alarm)
        session.document_changed.connect(self._follow_document)
        session.frame_changed.connect(self._follow_motion)
        session.playback.chosen.connect(self._follow_motion)
        session.playback.sampled.connect(self._frame_again)
        session.marking.selection_changed.connect(self._put_away)

    @property
    def drawn(self) -> Connection | None:
        """The connection whose two ends belong in the view."""
        drawn = self._drawn
        return drawn if drawn and drawn.subject and drawn.subject.has_clip_of(self._session) else None

    @property
    def summary(self) -> str:
        """So that an empty list of issues is not taken for a pass."""
        return "\n".join(
            f"{check.title}: {check.outcome}. {check.result.evidence if check.result else ''}".rstrip()
            for check in (self.interference, self.connections)
        )

    def close(self) -> None:
        self.live.close()
        for check in self._checks:
            check.job.close()

    def reveal(self, issue: Issue, span_s: Span | None = None) -> None:
        """Show one of `exhibits`: at its own time, unless that is outside the span that was asked for."""
        exhibit, time_s = self.exhibits[issue], issue.place.time_s or 0.0
        if span_s and not span_s[0] <= time_s <= span_s[1]:
            time_s = sum(span_s) / 2
        listed = self.connections.result.found if self.connections.result else ()
        if connection := next((one for one in listed if one.issue == issue), None):
            self.connections.choose(connection)
        subject = exhibit.subject
        if subject and (exhibit.spans_s or exhibit.clashing or issue.place.time_s is not None or not subject.clip):
            subject.show(self._session, time_s)
        self._single_out(issue.place.parts, subject)
        self._shown, self._drawn = exhibit, connection
        self._follow_motion()
        self.changed.emit()

    def show_connection(self, connection: Connection, time_s: float, frame_it: bool = True) -> None:
        if connection.subject is None:
            return
        connection.subject.show(self._session, time_s)
        if frame_it:
            self._single_out(connection.check.parts, connection.subject)
        self._drawn = connection if connection.subject.document is self._session.document else None
        self.changed.emit()

    def _single_out(self, ids: tuple[str, ...], subject: Subject | None) -> None:
        """An id is only a position, so in a file that has changed it may be another part's."""
        assert self._session.document
        now = self._session.document.assembly.by_id
        then = subject.document.assembly.by_id if subject else now
        parts = dict.fromkeys(now[one].part for one in ids if one in now and now[one].name == then[one].name)
        self._session.single_out(list(parts))
        self._awaits_sample = bool(parts and self._session.playback.clip)

    def _frame_again(self) -> None:
        """A clip is sampled in the background, so the parts were framed where they had been."""
        if self._awaits_sample:
            self._awaits_sample = False
            self._session.post(lambda: self._session.marking.selection and self._session.revealed.emit())

    def _follow_document(self, reloaded: bool) -> None:
        self._shown = self._drawn = None
        self.picks.replace(())
        self.live.start_afresh()
        self._document = self._session.document
        for check in self._checks:
            check.follow_document(reloaded)

    def _put_away(self) -> None:
        if self._shown or self._drawn:
            self._shown = self._drawn = None
            self._alarm()
            self.changed.emit()

    def _gather(self) -> None:
        self.exhibits = {one.issue: one for check in self._checks for one in check.exhibits}
        self._subjects = list({one.subject: None for one in self.exhibits.values() if one.subject and one.spans_s})
        if self._shown and self.exhibits.get(self._shown.issue) is not self._shown:
            self._shown = None
        if self.connections.result is None or self._drawn not in self.connections.result.found:
            self._drawn = None
        self._banded = None
        self._follow_motion()
        self.changed.emit()
        self._session.issues_changed.emit()

    def _follow_motion(self) -> None:
        self._alarm()
        session = self._session
        holds = {
            one: one.document is session.document and one.has_pose_of(session)
            for one in self._subjects
            if one.has_clip_of(session)
        }
        if holds != self._banded:
            self._banded = holds
            self.bands = [
                Band(span_s, one.issue, holds[one.subject])
                for one in self.exhibits.values()
                if one.subject is not None and one.subject in holds
                for span_s in one.spans_s
            ]
            self.bands_changed.emit()

    def _alarm(self) -> None:
        if self._document is not self._session.document:  # the leaves that we know of are another's
            return
        leaves = [leaf for pair in self.live.pairs or () for leaf in pair]
        if self._shown and self._is_on_screen(self._shown):
            leaves += self._shown.clashing
        marking = self._session.marking
        marking.alarm(np.isin(np.arange(len(marking.hidden)), leaves) if leaves else None)

    def _is_on_screen(self, exhibit: Exhibit) -> bool:
        session, subject = self._session, exhibit.subject
        if not (subject and subject.has_clip_of(session) and subject.has_pose_of(session)):
            return False
        time_s = session.playback.time_s
        return not subject.clip or any(start - _SAME_S <= time_s <= end + _SAME_S for start, end in exhibit.spans_s)
