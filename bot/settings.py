"""The operator's settings. They come from the environment, and no repository can change them."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from gitbeat.core.agents.conversation import CALL_SECONDS, Model, Rates
from gitbeat.core.agents.providers.vendors import VENDORS, server_of
from gitbeat.core.errors import GitbeatError

_MODEL = "`anthropic:MODEL`, `openai:MODEL`, `openai-chat:MODEL` or `command:LINE`."
_OPENAI_ROLES = "GITBEAT_PLANNER=openai:gpt-6.3-astra and GITBEAT_EXECUTOR=openai:gpt-6.2-sol"
_PRICE = "`input=3 output=15`, and if you like `cache_read=0.3` and `cache_write=3.75`"

Effort = Annotated[
    Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"],
    BeforeValidator(lambda text: text.strip().lower()),
]


def _default_home() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "gitbeat"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, str_strip_whitespace=True, allow_inf_nan=False)

    gitbeat_planner: str = Field("anthropic:claude-opus-5-6", description=f"The planner's model: {_MODEL}")
    gitbeat_planner_base_url: str | None = Field(
        None, description="Its address, over the SDK's own variable. The SDK's key goes to no other server."
    )
    gitbeat_planner_api_key: SecretStr | None = Field(
        None, description="Its key, over the SDK's own variable."
    )
    gitbeat_planner_effort: Effort | None = Field(
        None,
        description="How hard it reasons: `low`, `medium`, `high`, `xhigh` or `max`, and for OpenAI's APIs also "
        "`none` or `minimal`. Unset: the model's own default.",
    )
    gitbeat_planner_price: str | None = Field(
        None, description=f"Its price in dollars per million tokens, in place of the list price: {_PRICE}."
    )
    gitbeat_executor: str = Field(
        "anthropic:claude-sonnet-5-6", description="The executor's model, in the same forms."
    )
    gitbeat_executor_base_url: str | None = Field(None, description="Its address.")
    gitbeat_executor_api_key: SecretStr | None = Field(None, description="Its key.")
    gitbeat_executor_effort: Effort | None = Field(None, description="How hard it reasons.")
    gitbeat_executor_price: str | None = Field(None, description="Its price.")
    gitbeat_model_timeout: int = Field(
        CALL_SECONDS, ge=1, description="The seconds after which one call to a model is cut off."
    )
    anthropic_api_key: SecretStr | None = Field(None, description="The key for `anthropic:` models.")
    anthropic_base_url: str | None = Field(None, description="The address for `anthropic:` models.")
    anthropic_workspace_id: str | None = Field(
        None, pattern=r"^[A-Za-z0-9_-]+$", description="The workspace, for a key that is not tied to one."
    )
    openai_api_key: SecretStr | None = Field(
        None, description="The key for `openai:` and `openai-chat:` models."
    )
    openai_base_url: str | None = Field(None, description="The address for both, with its `/v1`.")

    github_token: SecretStr | None = Field(None, description="Who the bot is on GitHub.")
    gitbeat_app_id: str | None = Field(None, description="The GitHub App's id, in place of GITHUB_TOKEN.")
    gitbeat_app_key: SecretStr | None = Field(
        None, description="The App's private key, or the path of its file."
    )
    gitbeat_signing_key: SecretStr | None = Field(
        None, description="An SSH private key, or the path of its file, to sign commits with."
    )
    gitbeat_webhook_secret: SecretStr | None = Field(
        None, description="The secret that deliveries are signed with."
    )
    github_api_url: str = Field(
        "https://api.github.com", description="GitHub's API. Never taken from a payload."
    )
    github_server_url: str = Field("https://github.com", description="GitHub's git server.")
    gitbeat_repos: str = Field(
        "",
        description="The repositories to serve: `owner/name` or `owner/*`, with commas between. Unset: any.",
    )

    gitbeat_home: Path = Field(
        default_factory=_default_home, description="Clones, caches, raw turns and the queue."
    )
    gitbeat_keep_days: float = Field(
        14,
        ge=0,
        description="The days for which the server keeps closed items' raw turns, and unused caches.",
    )
    gitbeat_git_timeout: int = Field(
        600,
        ge=1,
        le=86_400,
        description="The seconds after which a git command is ended. A fetch gets three times as long.",
    )
    gitbeat_max_usd: float | None = Field(None, ge=0, description="The ceiling on any item's budget.")
    gitbeat_database_url: SecretStr | None = Field(
        None,
        description="PostgreSQL, for a queue that several servers share. Unset: SQLite under GITBEAT_HOME.",
    )
    gitbeat_dashboard_token: SecretStr | None = Field(
        None, description="The password of the server's page, which is off without it."
    )
    gitbeat_parallel: int = Field(
        4, ge=1, le=16, description="How many packages of one item are implemented side by side."
    )

    gitbeat_sandbox: Literal["bubblewrap", "none"] | None = Field(
        None,
        description="Unset: bubblewrap. Where that fails, the terminal asks first and the bot refuses to start.",
    )
    gitbeat_sandbox_paths: str = Field(
        "", description="More folders that commands may read, with colons between."
    )
    gitbeat_sandbox_network: Literal["on", "off", "listed"] = Field(
        "off",
        description="`off`: only setup and agents have a network. `on`: every command has. `listed`: as `off`, "
        "and they reach only the allowed hosts.",
    )
    gitbeat_sandbox_hosts: str = Field(
        "",
        description="Hosts that setup and agents may reach though they are not public, with commas between.",
    )
    gitbeat_setup_env: str = Field("", description="Names of variables that `commands.setup` is given.")
    gitbeat_agent_env: str = Field("", description="Names of variables that a `command:` agent is given.")

    @field_validator("gitbeat_repos")
    @classmethod
    def _only_names(cls, text: str) -> str:
        for entry in words(text):
            if not re.fullmatch(r"\*|[\w*-]+/[\w.*-]+(?<!\.git)", entry, re.ASCII):
                # The entry is not quoted, since a URL can hold a token.
                meant = re.search(r"(?:^|[:/])([\w-]+/[\w.-]+?)(?:\.git)?/?$", entry)
                hint = f" Write {meant[1]}, with nothing around it." if meant else ""
                raise GitbeatError(f"GITBEAT_REPOS takes owner/name or owner/*, with commas between.{hint}")
        return text

    @property
    def home(self) -> Path:
        return self.gitbeat_home.expanduser().resolve()

    @property
    def repos(self) -> list[str]:
        return words(self.gitbeat_repos.lower())

    def serves(self, repo: str) -> bool:
        return not self.repos or any(fnmatchcase(repo.lower(), pattern) for pattern in self.repos)

    def model(self, role: Literal["planner", "executor"]) -> Model:
        provider, _, name = getattr(self, f"gitbeat_{role}").partition(":")
        setting = f"GITBEAT_{role.upper()}"
        if not name.strip():
            raise GitbeatError(f"{setting} must be {_MODEL}")
        url, key = getattr(self, f"gitbeat_{role}_base_url"), getattr(self, f"gitbeat_{role}_api_key")
        advice = workspace = None
        if vendor := VENDORS.get(provider):
            family = provider.partition("-")[0]
            shared_url, shared_key = getattr(self, f"{family}_base_url"), getattr(self, f"{family}_api_key")
            # A vendor's key is for one server. A role that is sent elsewhere must not carry it there.
            if url and server_of(url) != server_of(shared_url or vendor.address):
                advice = (
                    f"set {setting}_API_KEY, since {vendor.key_variable} is not sent to {setting}_BASE_URL"
                )
            else:
                key = key or shared_key
                workspace = self.anthropic_workspace_id if family == "anthropic" else None
                if family == "anthropic" and self.openai_api_key:
                    advice = f"set {vendor.key_variable}, or to use OPENAI_API_KEY, set {_OPENAI_ROLES}"
            url = url or shared_url
        secret = key.get_secret_value() if key else None
        is_configured = bool(secret or url) or setting.lower() in self.model_fields_set
        price = getattr(self, f"gitbeat_{role}_price")
        return Model(
            provider,
            name.strip(),
            setting,
            url,
            secret,
            key_advice=None if secret else advice,
            is_configured=is_configured,
            effort=getattr(self, f"gitbeat_{role}_effort"),
            rates=_rates(f"{setting}_PRICE", price) if price else None,
            workspace=workspace,
            seconds=self.gitbeat_model_timeout,
        )

    def secrets(self) -> list[str]:
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _rates(setting: str, text: str) -> Rates:
    entries = [
        re.fullmatch(r"(input|output|cache_read|cache_write)=\$?(\d{1,6}(?:\.\d*)?|\.\d+)", entry, re.ASCII)
        for entry in words(re.sub(r"\s*=\s*", "=", text))
    ]
    given = {entry[1]: float(entry[2]) for entry in entries if entry}
    if len(given) < len(entries) or not {"input", "output"} <= given.keys():
        raise GitbeatError(f"{setting} takes dollars per million tokens, like {_PRICE}.")
    return Rates(**{"cache_read": given["input"] * 0.1, "cache_write": given["input"] * 1.25} | given)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        lines = [f"{str(detail['loc'][0]).upper()}: {detail['msg'].lower()}." for detail in error.errors()]
        raise GitbeatError("\n".join(lines)) from None
