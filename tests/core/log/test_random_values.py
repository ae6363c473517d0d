"""Which values, given as a password, count as secrets."""

import pytest

from gitbeat.core.log.secrets import find_secrets

PLACES = ('password = "{}"', "postgres://app:{}@db.example.invalid/app")


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "value",
    [
        "MgzDiOp8EGpgORnjU1Mb",
        "KW1bhbbribDIPE3Jkesp",
        "qTzRwkLPxVbnHyeJcAfG",
        "k3x9vq7mw2zr8tb5nc4d",
        "wqzhtnvkrlpdxmbeoyjs",
        "HFKwbzmdlqeoxtnVRJsa",
    ],
)
def test_a_random_value_is_found_however_few_its_digits(place, value):
    text = place.format(value)
    assert [text[start:end] for _, start, end in find_secrets(text)] == [value]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "value",
    [
        "my_test_password_2024",
        "thisIsNotARealPassword",
        "XMLHttpRequestTokenName",
        "OAuth2PasswordBearerToken",
        "ACCESS_TOKEN_ENV_VAR_NAME",
        "correcthorsebatterystaple",
        "abcdefghijklmnopqrstuvwxyz",
        "xxxxxxxxxxxxxxxxxxxxxxxx",
    ],
)
def test_words_are_not(place, value):
    assert list(find_secrets(place.format(value))) == []
