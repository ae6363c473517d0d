import pytest

from gitbeat.core.config import Commands
from gitbeat.core.plan.model import Criterion

PRINTED = "tests/test_shop.py::Discounts::test_half"
DOTTED = "tests.test_shop.Discounts.test_half"


@pytest.mark.parametrize(
    ("runner", "verify", "given"),
    [
        ("python -m unittest", PRINTED, DOTTED),
        ("python -m unittest", DOTTED, DOTTED),
        ("python manage.py test", f"./{PRINTED}", DOTTED),
        ("pytest", PRINTED, PRINTED),
    ],
)
def test_an_id_that_the_gate_prints_works_as_a_verify(runner, verify, given):
    criterion = Criterion(id="A", statement="It halves.", verify=verify)
    assert criterion.command(Commands(test_one=f"{runner} {{id}}")) == f"{runner} {given}"
