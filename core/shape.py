"""The base of everything that gitbeat stores as JSON."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

ObjectId = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]


class Shape(BaseModel):
    # Unknown keys are ignored, so a later release can add one without a new format version.
    model_config = ConfigDict(frozen=True, defer_build=True)
