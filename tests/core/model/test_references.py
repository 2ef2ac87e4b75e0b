from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepmotion.core import UserError
from stepmotion.core.model.assembly import Assembly, Node, build_tree
from stepmotion.core.model.references import References
from support.made_assemblies import assembly_of


def references_to(*leaves):
    """Each leaf is a label, or a label and a name. They are o1.1, o1.2, …"""
    pairs = [(leaf, leaf) if isinstance(leaf, str) else leaf for leaf in leaves]
    tree = build_tree([Node(-1, "root", "root"), *(Node(0, *pair) for pair in pairs)], "file")
    return References(Assembly(tree, (), np.zeros(len(pairs), int), np.zeros((0, 4, 4)), np.zeros((0, 4))))


MODEL = references_to(
    "bolt",
    "bolt",
    "bolt_1",
    "left leg",
    "pair of",
    "pair of",
    "o1.1",
    ("NAUO8", "bracket"),
    ("NAUO9", "gusset"),
    ("NAUO10", "gusset"),
    "café",
    "f1",
    "f1",
    ("NAUO14", "left leg"),
)


@pytest.mark.parametrize(
    ("reference", "identifier"),
    [
        ("#o1.2", "o1.2"),
        (" o1.10 ", "o1.10"),
        ("#root", "o1"),
        ("#bolt_1", "o1.3"),  # a real label is passed over by the aliases
        ("#bolt_2", "o1.1"),
        ("#bolt_3", "o1.2"),
        ("#left leg", "o1.4"),  # a label comes before a name
        ("#o1.1", "o1.1"),  # and an id before a label
        ("#NAUO8", "o1.8"),
        ("#bracket", "o1.8"),
        ("cafe\N{COMBINING ACUTE ACCENT}", "o1.11"),
    ],
)
def test_a_reference_is_an_id_an_alias_a_label_or_a_name(reference, identifier):
    occurrence = MODEL.find(reference)

    assert occurrence.id == identifier
    assert MODEL.fits(reference, occurrence)


@pytest.mark.parametrize(
    ("reference", "code", "words"),
    [
        ("#bolt", "part.ambiguous", "#o1.1, #o1.2"),
        ("#gusset", "part.ambiguous", "#o1.9, #o1.10"),
        ("#pair of_1", "part.unknown", "no part"),  # only a plain label has aliases
        ("#f1_1", "part.unknown", "no part"),
        ("#Left Leg", "part.unknown", "Did you mean '#left leg'?"),
        ("braket", "part.unknown", "Did you mean '#bracket'?"),
        ("#bolt_2.f3", "part.unknown", "Write '#bolt_2'"),
        ("#o1.99", "part.unknown", "no part"),
        ("", "part.unknown", "no part"),
    ],
)
def test_a_reference_that_is_not_one_part_says_what_would_work(reference, code, words):
    with pytest.raises(UserError) as refused:
        MODEL.find(reference)

    assert (refused.value.issue.code, words in str(refused.value)) == (code, True)


@given(st.lists(st.sampled_from(["a", "a_1", "a_2", "a_1_1", "a_3"]), min_size=1, max_size=12))
def test_every_part_with_a_plain_label_can_be_named_by_one_text_that_names_no_other(labels):
    references = references_to(*labels)
    spellings = {text for label in labels for text in (label, *(f"{label}_{number}" for number in range(1, 20)))}

    named = [matches[0].id for text in spellings if len(matches := references.matches(text)) == 1]

    assert sorted(named) == sorted(f"o1.{number}" for number in range(1, len(labels) + 1))


@given(st.text() | st.text("#o1.2 bltf_\n"))
def test_any_text_is_found_or_refused_with_a_remedy(text):
    try:
        assert MODEL.fits(text, MODEL.find(text))
    except UserError as error:
        assert error.issue.remedy


def test_an_assembly_with_other_meshes_is_the_same_model_and_a_new_one_is_not():
    assembly = assembly_of(["a", "b"])
    assert assembly.is_same_model(replace(assembly, meshes=assembly_of(["c"]).meshes))
    assert not assembly.is_same_model(assembly_of(["a", "b"]))


def test_a_part_is_spelt_by_the_first_text_that_is_its_own():
    assembly = assembly_of(["lid", "bolt", "bolt", "#tag"])
    references = References(assembly)
    assert list(map(references.spelling, assembly.leaves)) == ["#lid", "#o1.2", "#o1.3", "##tag"]
    assert references.spelling(assembly.leaves[1], ["bolt", "bolt_1"]) == "#bolt_1"
