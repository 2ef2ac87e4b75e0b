"""What a module may be, and the issues that loading one finds."""

import pytest

from support.models import clip_script

SOUND = clip_script("m.get('lid').translate([t, 0, 0])")


def described(loaded):
    return [(clip.id, clip.label, clip.duration, clip.loop) for clip in loaded.clips.values()]


def test_clips_may_be_exported_by_any_route_and_built_at_run_time(load):
    loaded = load("""
        const made = Object.fromEntries(["b", "10", "a", "2"].map((id) => [id, { description: "x", update() {} }]));
        export { made as clips };""")

    assert (list(loaded.clips), loaded.issues) == (["2", "10", "b", "a"], [])


def test_fields_are_read_leniently(load):
    loaded = load("""const update = () => {};
        export const clips = {
          bare: { update },
          full: { label: "Full", duration: 2.5, loop: false, update },
          odd: { label: 7, duration: "3", loop: 0, update },
          falsy: { label: "", duration: 0, loop: null, update },
          negative: { label: 0, duration: -2, loop: "false", update },
          endless: { duration: Infinity, update },
          words: { duration: "long", update },
        };""")

    assert described(loaded) == [
        ("bare", "bare", 1, True),
        ("full", "Full", 2.5, False),
        ("odd", "7", 3, True),
        ("falsy", "falsy", 1, True),
        ("negative", "negative", 1, True),
        ("endless", "endless", 1, True),
        ("words", "words", 1, True),
    ]


def test_entries_that_are_no_clips_are_skipped_silently(load):
    loaded = load("""export const clips = { a: null, b: 5, c() {}, d: {}, e: { update: 1 }, ok: { update() {} } };
        Object.defineProperty(clips, "hidden", { value: { update() {} } });""")

    assert (list(loaded.clips), loaded.issues) == (["ok"], [])


@pytest.mark.parametrize("source", ["const clips = {}", "export const clips = [{ update() {} }]", "export let clips"])
def test_without_a_plain_object_there_are_no_clips_and_no_issue(load, source):
    loaded = load(source)

    assert (loaded.clips, loaded.issues) == ({}, [])


def test_this_holds_only_the_normalised_fields_and_the_result_is_ignored(load):
    clip = load("""export const clips = { run: { duration: "3", gain: 5, update(t, m) {
        const isRight = Object.keys(this).sort().join() === "duration,id,label,loop,update" && this.label === "run";
        m.get("base").translate([this.duration, this.gain, isRight]);
        return Promise.reject(1);
    } } };""").clips["run"]

    assert clip.sample(0).motion[0, :3, 3].tolist() == [3, 0, 1]


@pytest.mark.parametrize(("extra", "name"), [("export default 1", "default"), ("export function then() {}", "then")])
def test_another_export_is_an_error_but_the_clips_play(load, extra, name):
    loaded = load(f"{SOUND} {extra}")

    assert loaded.codes == ["clip.unknown_export"]
    assert repr(name) in loaded.issues[0].message
    assert loaded.clips["run"].sample(2).motion[1, 0, 3] == 2


def test_a_misspelt_export_suggests_the_right_one(load):
    [issue] = load("export const clip = {}").issues

    assert "Did you mean 'clips'?" in issue.remedy


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_syntax_error_has_its_line(load, line_end):
    loaded = load(line_end.join([SOUND, "// fine", "const broken = ;"]))

    [issue] = loaded.issues
    assert (loaded.clips, issue.code, issue.place.file, issue.place.line) == ({}, "clip.syntax", "made.step.js", 3)
    assert issue.message.startswith("Animation unavailable: SyntaxError")
    assert "quickjs-ng" not in issue.remedy


@pytest.mark.parametrize(("statement", "cause"), [("throw new Error('no')", "Error: no"), ("loose = 1", "not defined")])
def test_a_throw_while_loading_fails_the_whole_strict_module(load, statement, cause):
    loaded = load(f"{SOUND}\n{statement}")

    [issue] = loaded.issues
    assert (loaded.clips, issue.code, issue.place.line) == ({}, "clip.threw", 2)
    assert cause in issue.message


@pytest.mark.parametrize("newer", ["const x = await Promise.resolve(1);", "class A { static {} }", "/a/d;"])
def test_new_syntax_works_or_names_the_engine_that_has_it(load, newer_engine, newer):
    loaded = load(f"{newer}\n{SOUND}")

    if newer_engine:
        assert (list(loaded.clips), loaded.issues) == (["run"], [])
    else:
        assert loaded.codes == ["clip.syntax"]
        assert "pip install quickjs-ng" in loaded.issues[0].remedy


def test_a_module_that_waits_for_ever_is_one_issue(load, newer_engine):
    assert load(f"await new Promise(() => {{}}); {SOUND}").codes == ["clip.threw" if newer_engine else "clip.syntax"]


def test_a_byte_order_mark_and_a_nul_do_not_cut_the_source_short(load):
    loaded = load("\ufeffconst text = '\x001';" + clip_script("m.get('base').translate([text.length])"))

    assert loaded.clips["run"].sample(0).motion[0, 0, 3] == 2


def test_an_unknown_target_at_the_start_costs_only_its_clip(load):
    loaded = load("""function get(m) {
          return m.get("lidd");
        }
        export const clips = { bad: { update(t, m) { get(m); } }, good: { update() {} } };""")

    [issue] = loaded.issues
    assert list(loaded.clips) == ["good"]
    assert issue.message == "Animation unavailable: in the clip 'bad', no part matches 'lidd'."
    assert (issue.code, issue.place.clip, issue.place.time_s, issue.place.line) == ("clip.unknown_target", "bad", 0, 2)
    assert issue.remedy.startswith("Did you mean 'lid'?")


def test_a_group_s_label_is_answered_with_its_id(load):
    [issue] = load(clip_script("m.get('latch')")).issues

    assert 'm.get("#o1.2.3")' in issue.remedy
    assert issue.place.parts == ("o1.2.3",)


def test_the_line_is_the_author_s_even_when_the_fault_is_in_parsed_text(load):
    [issue] = load(clip_script("\n\nJSON.parse('[');\n")).issues

    assert (issue.code, issue.place.line) == ("clip.threw", 3)


@pytest.mark.parametrize(
    "call",
    [
        "translate([Math.random()])",
        "rotate([0, 0, 1], Date.now())",
        "opacity(1 / ++calls)",
        "visible(calls++)",
        "deformTube({ rest: PATH, path: PATH, twistDeg: calls++ })",
    ],
)
def test_an_unsteady_clip_plays_with_a_warning(load, call):
    path = "{ normal: [0, 0, 1], segments: [{ kind: 'line', start: [0, 0, 0], end: [9, 0, 0] }] }"

    loaded = load(f"let calls = 0; const PATH = {path};" + clip_script(f"m.get('lid').{call}"))

    assert [(issue.severity, issue.code) for issue in loaded.issues] == [("warning", "clip.unsteady")]
    assert list(loaded.clips) == ["run"]


def test_module_variables_persist_from_frame_to_frame(load):
    clip = load("let sum = 0;" + clip_script("m.get('base').translate([sum += t])")).clips["run"]

    assert [clip.sample(time).motion[0, 0, 3] for time in (1, 2, 3)] == [1, 3, 6]
