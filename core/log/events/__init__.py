"""Every event that a log can hold. They are only ever appended."""

# ruff: noqa: F403, F405 - each file adds its events to this one namespace

from functools import cache, reduce
from operator import or_
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from gitbeat.core.log.events.accounting import *
from gitbeat.core.log.events.base import *
from gitbeat.core.log.events.branch import *
from gitbeat.core.log.events.item import *
from gitbeat.core.log.events.people import *
from gitbeat.core.log.events.planning import *
from gitbeat.core.log.events.work import *

# Reading by type builds validators only for the types that a log holds.
TYPES = {kind.model_fields["type"].default: kind for kind in Event.__subclasses__()}


@cache
def any_event() -> TypeAdapter[Event]:
    union: Any = reduce(or_, TYPES.values())
    tagged: Any = Annotated[union, Field(discriminator="type")]
    return TypeAdapter(tagged)
