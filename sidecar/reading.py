"""A model's sidecar is read from `a.step.json`, and for the older schemas from the script `a.step.js` too."""

import json
from pathlib import Path
from typing import Any

from ..base import files, limits, typed_json
from ..base.issues import Issue, Place, Severity, UserError
from ..base.typed_json import convert, inside
from ..base.wording import quote
from .appearance import read_appearance
from .binding import STALE, check_binding
from .findings import ALL_CLIPS, ALL_KINEMATICS, INVALID, Findings
from .kinematics import read_kinematics
from .mech.reading import mech_path
from .model import Animation, Sidecar

_SCHEMAS = (6, 7, 8, 9)
_CURRENT_SCHEMA = 9
_KEYS = ("schemaVersion", "documentHash", "kinematics", "appearance", "animation")


def sidecar_path(model_path: Path) -> Path:
    return model_path.with_name(model_path.name + ".json")


def script_path(model_path: Path) -> Path:
    return model_path.with_name(model_path.name + ".js")


def model_files(model_path: Path) -> list[Path]:
    """Return the model and every file that may stand beside it, whether or not they exist."""
    return [model_path, sidecar_path(model_path), script_path(model_path), mech_path(model_path)]


def read_sidecar(model: files.PathLike, *, model_hash: str | None = None) -> Sidecar:
    """Return what is declared beside a model. Faults become the result's `issues`; no file gives an empty result.

    `model_hash` is the model's SHA-256, for a caller that already has it.
    """
    model_path = files.absolute(model)
    path = sidecar_path(model_path)
    place = Place(path.name)
    findings = Findings()
    content: dict[str, Any] = {}
    with findings.entry(*ALL_KINEMATICS, *ALL_CLIPS):
        if files.exists(path):
            value = typed_json.read(path, findings.add)
            content = _checked_top_level(value, model_path, model_hash, place, findings)
    if findings.lost:
        return Sidecar(path.name, issues=tuple(findings.issues), lost=findings.lost)

    mates, couplings, poses, materials, assignments, animation = [], [], {}, {}, {}, None
    with findings.entry(*ALL_KINEMATICS):
        if content.get("kinematics") is not None:
            mates, couplings, poses = read_kinematics(content["kinematics"], inside(place, "kinematics"), findings)
    with findings.entry():
        if content.get("appearance") is not None:
            materials, assignments = read_appearance(content["appearance"], inside(place, "appearance"), findings)
    with findings.entry(*ALL_CLIPS):
        animation = _read_animation(content, script_path(model_path), place, findings)
    issues = tuple(findings.issues)
    return Sidecar(
        path.name, tuple(mates), tuple(couplings), poses, materials, assignments, animation, issues, findings.lost
    )


def _checked_top_level(
    value: object, model_path: Path, model_hash: str | None, place: Place, findings: Findings
) -> dict[str, Any]:
    version = convert(value, dict[str, Any], INVALID, place).get("schemaVersion")
    known = version in _SCHEMAS
    if not known:
        stated = "has no schemaVersion" if version is None else f"is of schema {quote(version)}"
        message = f"The sidecar {stated}; only its sections of a known shape are read."
        remedy = "Schemas 6 to 9 are read in full. cadgen 0.6.0 to 0.7.26 write schema 9."
        findings.add(Issue.warning("sidecar.version", message, remedy, inside(place, "schemaVersion")))
    content = findings.as_object(value, _KEYS, place, Severity.ERROR if known else Severity.WARNING)
    if "documentHash" in content or (known and version != 6):
        model_hash = model_hash or files.sha256_of(model_path)
        issue = check_binding(content.get("documentHash"), model_path, model_hash, inside(place, "documentHash"))
        if issue and issue.code == STALE:
            raise UserError.of(issue)
        if issue:
            findings.add(issue)
    return content


def _read_animation(content: dict[str, Any], script: Path, place: Place, findings: Findings) -> Animation | None:
    section, at = content.get("animation"), inside(place, "animation")
    version = content.get("schemaVersion")
    if section is None:
        if version != _CURRENT_SCHEMA:
            return read_script(script)
        if files.exists(script):
            message = f"{script.name} is ignored, because a schema 9 sidecar holds its own clips."
            findings.add(Issue.note("sidecar.script_ignored", message, "Move the script into animation.source.", at))
        return None
    if version not in _SCHEMAS and isinstance(section, dict) and "source" not in section:
        if isinstance(section.get("clips"), str):  # schema 5
            return Animation(section["clips"], inside(at, "clips"))
        message = "The animation section is not read: it is not a JavaScript module."
        remedy = 'Give it as {"language": "javascript", "source": "export const clips = …"}.'
        findings.add(Issue.warning("sidecar.section_skipped", message, remedy, at), *ALL_CLIPS)
        return None
    entry = findings.as_object(section, ("language", "source"), at)
    if entry.get("language") != "javascript":
        message = f"Animation unavailable: its language is {quote(entry.get('language'))}."
        raise UserError(INVALID, message, 'Write "language": "javascript".', inside(at, "language"))
    source = entry.get("source")
    if not isinstance(source, str) or not source.strip():
        remedy = 'Give "source" as one string that holds the module.'
        raise UserError(INVALID, "Animation unavailable: it has no source text.", remedy, inside(at, "source"))
    return Animation(source, inside(at, "source"))


def read_script(path: Path) -> Animation | None:
    if not files.exists(path):
        return None
    content = files.read_bytes(path, limits.JSON_BYTES)
    try:
        return Animation(content.decode(json.detect_encoding(content)), Place(path.name))
    except UnicodeDecodeError as error:
        place = Place(path.name, line=content.count(b"\n", 0, error.start) + 1)
        message = "Animation unavailable: the script is not UTF-8 or UTF-16."
        raise UserError("clip.encoding", message, "Save it as UTF-8.", place) from None
