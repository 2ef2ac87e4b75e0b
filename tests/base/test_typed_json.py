import json
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from stepmotion.base import limits
from stepmotion.base.issues import Place, UserError
from stepmotion.base.typed_json import Finite, convert_closed, parse

PLACE = Place("a.json")


class Light(Struct):
    kind: Literal["spot", "flood"]
    power: Finite = 1


class Stage(Struct):
    lights: list[Light]


def fault_in(text):
    with pytest.raises(UserError) as caught:
        parse(text, PLACE)
    return caught.value.issue


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ('{\n  "a": 1,\n}', 2, 9, "trailing comma"),
        ('{"a": [1, 2,\r\n]}', 1, 12, "trailing comma"),
        ('{\n  // why\n  "a": 1}', 2, 3, "no comments"),
        ('{"a": 1 /* why */}', 1, 9, "no comments"),
        ("{'a': 1}", 1, 2, "quotes"),
        ('{"a": “b”}', 1, 7, "quotes"),
        ('{"a": True}', 1, 7, "true, false or null"),
        ('{"a": 1\n "b": 2}', 2, 2, "comma or a closing bracket is missing"),
        ('{"a": "one\ntwo"}', 1, 11, r"write \n"),
        (r'{"a": "C:\parts"}', 1, 10, "backslash"),
        ('{"a":\N{NO-BREAK SPACE}1}', 1, 6, "no-break space"),
        ("```json\n{}\n```", 1, 1, "Markdown fence"),
        ("{\n<<<<<<< HEAD\n", 2, 1, "merge conflict"),
        ('{"a": [1', 1, 9, "ends too early"),
        ("{a: 1}", 1, 2, "double quotes"),
        (" ", 1, 2, "it is empty"),
    ],
)
def test_a_slip_is_named_with_its_line_and_column(text, line, column, words):
    issue = fault_in(text.encode())

    assert (issue.code, issue.place) == ("json.syntax", Place("a.json", line=line, column=column))
    assert words in str(issue)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{\n"a": "Gehäuse"}'.encode("cp1252"), "json.encoding"),
        (rb'{"a": "\ud800"}', "json.encoding"),
        (b'{"a": 1, "a": 2}', "json.repeated_key"),
        (b"9" * 5000, "json.syntax"),
        (b"[" * (limits.JSON_DEPTH + 1) + b"]" * (limits.JSON_DEPTH + 1), "limit.json_depth"),
        (b"[" * 1_000_000, "limit.json_depth"),
    ],
    ids=["code page", "half a character", "repeated key", "long number", "too deep", "far too deep"],
)
def test_what_would_be_misread_or_would_crash_is_refused(text, code):
    assert fault_in(text).code == code


def test_the_deepest_nesting_allowed_is_read():
    text = '{"a":' * limits.JSON_DEPTH + "1" + "}" * limits.JSON_DEPTH

    assert parse(text, PLACE) == json.loads(text)


@given(st.text(st.sampled_from('{}[]",:\\/# \n\xa01eE-.tu')))
def test_any_text_is_read_as_json_reads_it_or_refused_with_a_remedy(text):
    try:
        value = parse(text, PLACE, on_repeated_key=lambda _: None)
    except UserError as error:
        assert error.issue.remedy
    else:
        assert value == json.loads(text)


@pytest.mark.parametrize(
    ("light", "key", "words"),
    [
        ({"kind": "spot", "powr": 2}, "lights[1].powr", "Did you mean 'power'?"),
        ({"kind": "Flood"}, "lights[1].kind", "Did you mean 'flood'?"),
        ({"kind": "spot", "power": "2"}, "lights[1].power", "Expected a number, got text"),
        ({"kind": "spot", "power": float("nan")}, "lights[1].power", "a finite number"),
        ({"kind": "spot", "power": 1e200}, "lights[1].power", "at most 1e100"),
        ({}, "lights[1]", "Missing key 'kind'"),
    ],
)
def test_a_wrong_value_is_refused_with_its_path_in_plain_words(light, key, words):
    with pytest.raises(UserError) as caught:
        convert_closed({"lights": [{"kind": "spot"}, light]}, Stage, "stage.invalid", PLACE)

    assert caught.value.issue.place.key == key
    assert words in str(caught.value)
