"""A hostile or careless script is one error issue, and everything else goes on working."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from stepmotion.base import limits
from stepmotion.base.issues import UserError
from stepmotion.base.progress import Cancelled
from stepmotion.core.clips import sandbox, script
from support.models import clip_script

ENDLESS = [
    "for (;;);",
    "for (;;) try { for (;;); } catch {}",
    "/(a+)+$/.test('a'.repeat(60) + '!')",
    "throw { toString() { for (;;); } }",
]
GREEDY = [
    "for (const kept = []; ; ) kept.push(new Array(1e5).fill(1))",
    "for (globalThis.kept = []; ; ) kept.push({ x: {} })",
    "for (let text = 'x'; ; ) text += text",
    "new ArrayBuffer(1e9)",
]
OTHERS = {
    "const f = () => f() + 1; f()": "clip.recursion",
    "JSON.parse('['.repeat(1e5))": "clip.recursion",
    "m.get('lid').rotate([0, 0, 0], 5)": "clip.threw",
    "m.get('lid').rotate([0, 0, 1], 1 / 0)": "clip.threw",
    "m.get('lid').translate([1e300, 0, 0])": "clip.threw",
    "m.get('lid').translate([1.7e308]).translate([1.7e308])": "clip.threw",
    "for (;;) m.get('o1').opacity(1)": "clip.threw",
    "throw Symbol()": "clip.threw",
    "throw new Error('out of memory')": "clip.threw",
    "Array.prototype.join = () => '\\ud800'": "clip.threw",
    "Object.prototype.toJSON = () => ({ failure: 5 })": "clip.threw",
    "const h = m.get('lid'); h.opacity.call({ ...new h.constructor([0, 1e12]), size: 0 })": "clip.threw",
}


@pytest.fixture
def little_time(monkeypatch):
    monkeypatch.setattr(limits, "CLIP_FRAME_S", 0.1)
    monkeypatch.setattr(sandbox, "WATCHDOG_MARGIN_S", 1.0)


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(limits, "CLIP_MEMORY_BYTES", 48 * limits.MEGABYTE)


def beside_a_good_clip(body):
    return f"""export const clips = {{
        bad: {{ update(t, m) {{ {body} }} }},
        good: {{ update(t, m) {{ m.get('base').translate([t, new ArrayBuffer(16e6).byteLength]); }} }},
    }};"""


def assert_only_the_bad_clip_is_lost(loaded, code):
    assert [(issue.severity, issue.code, issue.place.clip) for issue in loaded.issues] == [("error", code, "bad")]
    assert loaded.issues[0].remedy
    assert list(loaded.clips) == ["good"]
    assert loaded.clips["good"].sample(0.5).motion[0, 0, 3] == 0.5


def clip_workers():
    return {child for child in psutil.Process().children() if "stepmotion.core.clips.engine" in child.cmdline()}


@pytest.mark.parametrize("body", ENDLESS)
def test_a_clip_that_never_returns_is_stopped(load, little_time, body):
    assert_only_the_bad_clip_is_lost(load(beside_a_good_clip(body)), "clip.timeout")


@pytest.mark.parametrize("body", GREEDY)
def test_a_clip_that_eats_memory_is_stopped_and_gives_it_back(load, little_memory, body):
    assert_only_the_bad_clip_is_lost(load(beside_a_good_clip(body)), "clip.memory")


@pytest.mark.parametrize("body", OTHERS)
def test_any_other_mischief_is_one_issue(load, body):
    assert_only_the_bad_clip_is_lost(load(beside_a_good_clip(body)), OTHERS[body])


def test_a_clip_that_hangs_later_still_plays_at_other_times(load, little_time):
    clip = load(clip_script("m.get(t > 1 ? 'lid' : 'base').translate([t]); while (t === 2);")).clips["run"]

    with pytest.raises(UserError, match=r"stopped after the limit of 0\.1 s for a frame") as stopped:
        clip.sample(2)

    assert stopped.value.issue.place.time_s == 2
    assert clip.sample(3).motion[:, 0, 3].tolist() == [0, 3, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("import * as os from 'os';", "clip.import"),
        ("export * from './other.js';", "clip.import"),
        (GREEDY[0], "clip.memory"),
        ("(function f() { f(); })();", "clip.recursion"),
        ("[" * 100_000, "clip.recursion"),
        ("Object.prototype.toJSON = () => 5;", "clip.threw"),
        ("Object.entries = () => [[5, { update() {} }]];", "clip.threw"),
        ("clips.run.label = 'x'.repeat(2e6);", "clip.threw"),
    ],
    ids=lambda value: value[:40],
)
def test_a_harmful_module_is_one_issue_and_leaves_no_worker(load, little_memory, source, code):
    before = clip_workers()

    loaded = load(clip_script("") + source)

    assert (loaded.clips, loaded.codes) == ({}, [code])
    assert clip_workers() <= before


def test_a_module_that_never_finishes_is_stopped(load, monkeypatch):
    monkeypatch.setattr(limits, "CLIP_LOAD_S", 0.2)

    [issue] = load("for (;;);").issues

    assert issue.message == "Animation unavailable: the script was stopped after the limit of 0.2 s to load."


def test_a_dynamic_import_finds_nothing(load):
    source = "export const clips = {}; import('os').catch(() => { clips.refused = { update() {} }; });"

    assert list(load(source).clips) == ["refused"]


def test_many_hanging_clips_do_not_hold_up_the_opening(load, little_time, monkeypatch):
    monkeypatch.setattr(script, "CHECK_BUDGET_S", 0.05)

    loaded = load("export const clips = { ...Array(500).fill({ update() { for (;;); } }) };")

    assert (loaded.codes, len(loaded.clips)) == (["clip.timeout"], 499)


def test_text_from_a_script_is_safe_to_print(load):
    loaded = load(r"""export const clips = {
        a: { label: "\ud800\x1b[2J", update() {} },
        b: { update() { throw "\udc00\x1b[2J" + "x".repeat(1e6); } },
    };""")

    texts = [loaded.clips["a"].label, loaded.issues[0].message]
    assert all(text.isprintable() and "[2J" in text and len(text) < 1000 for text in texts)


def test_a_worker_that_dies_between_frames_is_replaced(load):
    before = clip_workers()
    clip = load(clip_script("m.get('lid').translate([t])")).clips["run"]
    [worker] = clip_workers() - before

    worker.kill()
    worker.wait()

    assert clip.sample(2).motion[1, 0, 3] == 2


def test_closing_ends_a_frame_that_hangs_and_its_worker(load):
    before = clip_workers()
    loaded = load(clip_script("while (t);"))

    with ThreadPoolExecutor() as pool:
        hanging = pool.submit(loaded.clips["run"].sample, 1)
        loaded.script.close()

    assert isinstance(hanging.exception(), Cancelled)
    assert clip_workers() <= before


def test_threads_that_sample_at_once_get_their_own_frames(load):
    clip = load(clip_script("m.get('lid').translate([t])")).clips["run"]

    with ThreadPoolExecutor(4) as pool:
        assert [sample.motion[1, 0, 3] for sample in pool.map(clip.sample, range(60))] == list(range(60))


def test_frames_that_were_run_ahead_never_stand_in_for_others(load):
    clip = load(clip_script("if (t == 7) throw 'no'; m.get('lid').translate([t])")).clips["run"]
    in_turn = script.sample_in_turn(clip, list(range(20)))

    assert [next(in_turn).motion[1, 0, 3] for _ in range(3)] == [0, 1, 2]
    assert clip.sample(50).motion[1, 0, 3] == 50
    assert [next(in_turn).motion[1, 0, 3] for _ in range(4)] == [3, 4, 5, 6]
    with pytest.raises(UserError) as thrown:
        next(in_turn)
    assert thrown.value.issue.place.time_s == 7
    assert clip.sample(9).motion[1, 0, 3] == 9


def test_a_frame_that_fails_or_is_refused_leaves_no_trace_in_the_next(load):
    body = "const lid = m.get('lid').translate([0, t]); if (t == 2) throw 'no'; lid.translate([t == 3 ? 1e300 : 5])"
    clip = load(clip_script(body)).clips["run"]

    for failing_s in (2, 3):
        with pytest.raises(UserError):
            clip.sample(failing_s)
        assert clip.sample(1).motion[1, :3, 3].tolist() == [5, 1, 0]
