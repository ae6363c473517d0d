"""Checks that each role's model can be reached with its key."""

from collections.abc import Iterator
from typing import Literal

from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.agents.providers.connect import check_model, try_key
from gitbeat.core.agents.providers.failures import CallFailed, diagnose, shown_detail


def check_role(role: Literal["planner", "executor"], locator: ItemLocator) -> Iterator[Diagnosis]:
    model = locator.settings.model(role)
    check_model(model)
    if model.provider == "command":
        yield Diagnosis("skipped", role, "It is a command, and running it could cost money.")
        return
    server = f"server of {model.name}"
    try:
        try_key(model)
    except CallFailed as failure:
        detail = shown_detail(failure, model)
        # Bedrock answers a wrong key with a 403, but also a good one that may not count tokens.
        is_wrong_for_aws = (
            model.provider == "bedrock" and failure.status == 403 and "CountTokens" not in detail
        )
        if failure.status is None:
            fix = f"Check the network and {model.setting}_BASE_URL."
            yield Diagnosis("FAILED", role, f"The {server} did not answer ({detail}).", fix)
        elif failure.status == 401 or is_wrong_for_aws:
            cause, fix = diagnose(failure, model, attempts=1)
            yield Diagnosis("FAILED", role, f"{cause} ({detail}).", f"{fix}.")
        else:
            text = (
                f"The key is untried: the {server} answered a free request with {failure.status} ({detail})."
            )
            yield Diagnosis("note", role, text)
    else:
        yield Diagnosis("ok", role, f"The {server} accepts our requests.")
