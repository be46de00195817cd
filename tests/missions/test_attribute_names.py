import pytest

from planner.missions.attributes import ATTRIBUTE_NAMES, normalize_attribute_name


@pytest.mark.parametrize(
    "name", ["one_way", "oneway", "One-Way", "ONE WAY", "oneWay", " one.way ", "one\u2013way"]
)
def test_letter_case_and_separators_are_ignored(name):
    assert normalize_attribute_name(name) == "one_way"


@pytest.mark.parametrize("name", ATTRIBUTE_NAMES)
def test_every_attribute_is_normalized(name):
    assert normalize_attribute_name(name.upper()) == name


@pytest.mark.parametrize("name", ["locked", "Fill Color", "key", "sides", ""])
def test_unknown_name_is_unchanged(name):
    assert normalize_attribute_name(name) == name
