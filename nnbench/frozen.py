"""Defines the immutable base class of all that is stored, hashed or sent to a worker."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)
