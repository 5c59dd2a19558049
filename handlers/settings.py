"""Settings, from the environment or a .env file in the working folder."""

import os
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from bot.domain.base import Refusal

_SERVICES = ("slack_", "groq_", "hindsight_", "database_", "port")


def _variable(name: str) -> str:
    """Other services' settings keep their usual names. Our own start with COUNTERSIGN_."""
    return name.upper() if name.startswith(_SERVICES) else f"COUNTERSIGN_{name.upper()}"


class Settings(BaseModel):
    """Built directly, as the demo, replay and the tests do, it reads nothing from the environment."""

    model_config = ConfigDict(frozen=True, alias_generator=_variable, validate_by_name=True, hide_input_in_errors=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".countersign")
    timezone: ZoneInfo | None = None
    database_url: str | None = Field(None, repr=False)
    # For a host that looks like one whose disk is wiped, but has a volume.
    disk_lasts: bool = False
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=0, le=65535)

    slack_bot_token: str | None = Field(None, repr=False)
    slack_app_token: str | None = Field(None, repr=False)
    slack_signing_secret: str | None = Field(None, repr=False)
    slack_api_url: str = "https://slack.com/api/"
    host: str = "127.0.0.1"
    port: int = Field(3000, ge=0, le=65535)
    # Slack gives a command's name to whichever app claimed it last. With "cs-", /invoice becomes /cs-invoice.
    command_prefix: str = Field("", pattern=r"^[a-z0-9_-]{0,16}$")

    hindsight_url: str | None = None
    hindsight_api_key: str | None = Field(None, repr=False)
    # Gives the embedded server the Groq key, for reflect and observations.
    hindsight_uses_groq: bool = False

    groq_api_key: str | None = Field(None, repr=False)
    groq_model: str = "openai/gpt-oss-120b"
    groq_base_url: str | None = None
    groq_deadline: float = Field(8, gt=0)

    @classmethod
    def from_environment(cls) -> "Settings":
        given = {**dotenv_values(".env"), **os.environ}
        try:
            return cls.model_validate({name: value for name, value in given.items() if value}, by_name=False)
        except ValidationError as error:
            raise Refusal("; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())) from None

    @property
    def secrets(self) -> list[str]:
        hidden = (getattr(self, name) for name, field in type(self).model_fields.items() if not field.repr)
        return [value for value in hidden if value]

    @property
    def record_url(self) -> str:
        return self.database_url or f"sqlite:///{self.home.expanduser().absolute() / 'countersign.db'}"
