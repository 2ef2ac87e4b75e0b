"""The splitter on a stranger's text. No kernel runs here."""

import random
import re
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepmotion.base.issues import UserError
from stepmotion.base.progress import Progress
from stepmotion.core.formats.step.faults import Doubt
from stepmotion.core.formats.step.splitting import scanning, usages
from stepmotion.core.formats.step.splitting.cutting import Cutter
from stepmotion.core.formats.step.splitting.index import Index
from stepmotion.core.formats.step.splitting.shard import FIRST_NUMBER
from support.made_steps import Step, clamp, row_of_boxes

HEAD, TAIL = Step().text().split("DATA;")[0] + "DATA;", "ENDSEC;END-ISO-10303-21;"
TRICKS = ["#1", ";", "'", "/*", "*/", "%d", " ", "\n", "=", "(", "é", "ENDSEC;", "\\"]
texts = st.lists(st.sampled_from(TRICKS), max_size=4).map("".join)
gaps = st.sampled_from(["", " ", "\r\n\t"]) | texts.map(lambda text: f"/* {text.replace('*/', '')} */")


def cut(path):
    cutter = Cutter(Index(path, Progress()))
    return [
        cutter.tree().shard,
        *map(cutter.part, cutter.likely_parts()),
        *(one.shard for one in cutter.usages.batches()),
    ]


@given(data=st.data())
def test_only_numbers_white_space_and_comments_are_lost(tmp_path_factory, data):
    numbers = data.draw(st.lists(st.integers(1, 999_999_999), min_size=1, max_size=5, unique=True))
    written, expected = HEAD + " " * 400, ""
    for number in numbers:
        text, refs = data.draw(texts).replace("'", "''"), data.draw(st.lists(st.sampled_from(numbers), max_size=3))
        for token in [number, "=", "KIND", "(", f"'{text}'", *(one for ref in refs for one in (",", ref)), ")", ";"]:
            written += data.draw(gaps) + (f"#{token}" if token in numbers else token)
            expected += f"#{numbers.index(token) + FIRST_NUMBER}" if token in numbers else token
    (path := tmp_path_factory.getbasetemp() / "tokens.step").write_bytes(f"{written}ENDSEC;\n{TAIL[7:]}\n".encode())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "_BLOCK_BYTES", (1, data.draw(st.integers(1, 60))))  # so that blocks end anywhere
        index = Index(path, Progress())

    assert index.shard(np.arange(index.count), {}).text().decode().startswith(f"{HEAD}\n{expected}\nENDSEC;")


@pytest.mark.parametrize(
    "data",
    [
        "#1=A(#2);",
        "#1=A();#1=B();",
        "#1=A(1 2);",
        "#1=A(1/**/2);",
        "#1=A('it's');#2=A('it's');",
        "#1=A('open);",
        "#1=A();/* open",
        "#1=A(#);",
        "#1=A(#4294967297);",
        "#1=A()#2=B();",
        "A();",
        "#1=A('\x01');",
        "#1=A();ENDSEC;DATA;#2=B();",
        f"#1=A();{TAIL}#2=B();",
        "",
    ],
)
def test_text_that_could_be_read_in_two_ways_is_doubted(tmp_path, data):
    (path := tmp_path / "a.step").write_text(HEAD + data + TAIL)

    with pytest.raises(Doubt):
        Index(path, Progress())


def mangled(text, chance):
    """Bend a reference, give an entity another kind or an empty list, or write something anywhere."""
    pattern, choices = chance.choice(
        [
            (r"(?<=[(,])#\d+", [*re.findall(r"#\d+", text), "$", "()"]),
            (r"(?<==)\w+", re.findall(r"(?<==)\w+", text)),
            (r"\(#\d+(,#\d+)*\)", ["()", "$", "(#1,$)"]),
            (r"(?s).", [*TRICKS, ""]),
        ]
    )
    lines = text.splitlines()
    rare = [at for at, line in enumerate(lines) if not re.search("POINT|DIRECTION|EDGE|LINE|VECTOR", line)]
    at = chance.choice(rare)
    if found := list(re.finditer(pattern, lines[at])):
        start, end = chance.choice(found).span()
        lines[at] = lines[at][:start] + chance.choice(choices) + lines[at][end:]
    return "\n".join(lines)


@pytest.mark.parametrize("step", [clamp(hidden=["jaw"]), row_of_boxes(12)], ids=["clamp", "row"])
def test_a_mangled_file_is_doubted_or_gives_shards_that_lack_nothing(tmp_path, monkeypatch, step):
    monkeypatch.setattr(usages, "_BATCH", 4)
    chance, path, cut_count = random.Random(0), tmp_path / "a.step", 0
    for _ in range(200):
        path.write_text(mangled(mangled(step.text(), chance), chance), encoding="utf-8")
        with suppress(Doubt, UserError):
            for shard in cut(path):
                assert shard.numbers.min() >= FIRST_NUMBER
                assert shard.text()
            cut_count += 1
    assert 30 < cut_count < 190


def many_parts():
    step = Step()
    for index in range(40):
        step.product("part", *(bodies := [step.box((index + 1, 1, size + 1)) for size in range(4)]))
        for face in bodies[0].faces:
            step.paint(face, "#ff0000")
    return step.text()


def beside_a_part(entities):
    step = clamp()
    for entity in entities(len(step.entities) + 1):
        step.add(entity)
    return step.text()


HEAVY = {
    "parts": many_parts,
    "placements": lambda: row_of_boxes(1700).text(),
    "references": lambda: beside_a_part(lambda _: [f"A(({'#1,' * 1000}#1))"] * 350),
    "as dense as is allowed": lambda: beside_a_part(lambda _: ["A(#1,1.000000000000,#2)"] * 34_000),
    "one chain": lambda: beside_a_part(lambda first: [f"A('{'x' * 20}',#{first + at - 1})" for at in range(28_000)]),
    "one entity": lambda: beside_a_part(lambda _: [f"A(({'1.,' * 350_000}1.))"]),
    "quotes": lambda: beside_a_part(lambda _: ["A('" + "''" * 25_000 + "')"] * 21),
    "spaces": lambda: beside_a_part(lambda _: [f"A({', ' * 25_000})"] * 21),
}


@pytest.mark.parametrize("name", HEAVY)
def test_splitting_takes_at_most_five_times_the_file(tmp_path, name):
    (path := tmp_path / "a.step").write_text(HEAVY[name]())
    cut(clamp().write(tmp_path / "warming up.step"))  # numpy imports some of itself late
    tracemalloc.start()
    try:
        with suppress(Doubt):
            cut(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert peak <= 5 * path.stat().st_size
