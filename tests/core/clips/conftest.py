import json
from dataclasses import dataclass

import pytest
import quickjs

from stepmotion.base.issues import Place, UserError
from stepmotion.base.progress import Progress
from stepmotion.core.clips.script import Script
from stepmotion.sidecar import Animation
from stepmotion.sidecar.findings import Findings
from support.made_assemblies import assembly_of
from support.models import clip_script

# Leaves 0 to 5 are o1.1, o1.2.1, o1.2.2, o1.2.3.1, o1.2.3.2 and o1.3.
PARTS = ["base", ("top", ["lid", "bolt", ("latch", ["bolt", "pin:1-a"])]), "#tag"]


@dataclass
class Loaded:
    clips: dict
    issues: list
    script: Script

    @property
    def codes(self):
        return [issue.code for issue in self.issues]


@pytest.fixture
def load():
    """Load a module on an assembly of `parts`."""
    scripts = []

    def load(source, parts=PARTS):
        findings = Findings()
        scripts.append(Script(Animation(source, Place("made.step.js")), assembly_of(parts)))
        clips = scripts[-1].load(findings, Progress())
        return Loaded({clip.id: clip for clip in clips}, findings.issues, scripts[-1])

    yield load
    for script in scripts:
        script.close()


@pytest.fixture
def play(load):
    """Return the sample of a clip whose `update(t, m)` is `body`. It is skipped at t = 0, so errors are raised."""

    def play(body, parts=PARTS):
        loaded = load(clip_script(f"if (t > 0) {{ {body} }}"), parts)
        assert loaded.issues == []
        return loaded.clips["run"].sample(1.0)

    return play


@pytest.fixture
def evaluate(load):
    """Return the JSON values of JavaScript expressions, or the text of what each throws. `m` is in scope."""

    def evaluate(*expressions, parts=PARTS):
        table = ", ".join(f"(m) => JSON.stringify(({expression}) ?? null)" for expression in expressions)
        source = f"""const table = [{table}];
            const outcome = (f, m) => {{ try {{ return f(m); }} catch (e) {{ return JSON.stringify(String(e)); }} }};
            export const clips = {{ run: {{ update(t, m) {{ if (t) throw outcome(table[t - 1], m); }} }} }};"""
        clip, values = load(source, parts).clips["run"], []
        for index in range(len(expressions)):
            with pytest.raises(UserError) as thrown:
                clip.sample(index + 1)
            values.append(json.loads(thrown.value.issue.message.partition("failed: ")[2].removesuffix(".")))
        return dict(zip(expressions, values, strict=True))

    return evaluate


@pytest.fixture(scope="session")
def newer_engine():
    """Whether the binding is quickjs-ng."""
    return quickjs.Context().eval("'at' in []")
