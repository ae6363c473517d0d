"""The operator's settings. They come from the environment, and no repository can change them."""

import os
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from gitbeat.core.agents.conversation import CALL_SECONDS, Model, Rates
from gitbeat.core.agents.providers.vendors import VENDORS, address_of, server_of
from gitbeat.core.errors import GitbeatError

_MODEL = ", ".join(f"`{provider}:MODEL`" for provider in VENDORS) + " or `command:LINE`."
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
    aws_region: str | None = Field(None, description="The region for `bedrock:` models.")
    aws_bearer_token_bedrock: SecretStr | None = Field(
        None, description="A Bedrock API key. Unset: the machine's AWS credentials."
    )
    aws_secret_access_key: SecretStr | None = Field(None, description="Part of those credentials.")
    aws_session_token: SecretStr | None = Field(None, description="Part of them, if they are temporary.")
    anthropic_bedrock_base_url: str | None = Field(None, description="An address in place of the region's.")
    cloud_ml_region: str | None = Field(None, description="The region for `vertex:` models, or `global`.")
    anthropic_vertex_project_id: str | None = Field(None, description="The project that pays for them.")
    anthropic_vertex_base_url: str | None = Field(None, description="An address in place of the region's.")
    anthropic_foundry_resource: str | None = Field(None, description="The resource for `foundry:` models.")
    anthropic_foundry_api_key: SecretStr | None = Field(None, description="Its key.")
    anthropic_foundry_base_url: str | None = Field(None, description="An address in place of the resource's.")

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
        description="The days for which closed items' raw turns, and unused caches, are kept.",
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
        setting = f"GITBEAT_{role.upper()}"
        provider, _, name = self._value(setting).partition(":")
        if not name.strip():
            raise GitbeatError(f"{setting} must be {_MODEL}")
        price = self._value(f"{setting}_PRICE")
        model = Model(
            provider,
            name.strip(),
            setting,
            self._value(f"{setting}_BASE_URL"),
            self._value(f"{setting}_API_KEY"),
            effort=self._value(f"{setting}_EFFORT"),
            rates=_rates(f"{setting}_PRICE", price) if price else None,
            seconds=self.gitbeat_model_timeout,
        )
        if provider in VENDORS:
            model = self._with_vendors_settings(model)
        is_chosen = setting.lower() in self.model_fields_set
        return replace(model, is_configured=bool(is_chosen or model.api_key or model.base_url))

    def secrets(self) -> list[str]:
        # Without Bedrock, the AWS variables are the project's own, and often hold a word that its files hold too.
        uses_aws = any(role.startswith("bedrock:") for role in (self.gitbeat_planner, self.gitbeat_executor))
        unused = () if uses_aws else ("aws_secret_access_key", "aws_session_token")
        ours = [value for name, value in self if name not in unused]
        return [value.get_secret_value() for value in ours if isinstance(value, SecretStr)]

    def _with_vendors_settings(self, model: Model) -> Model:
        vendor, setting = VENDORS[model.provider], model.setting
        project = self.anthropic_vertex_project_id if model.provider == "vertex" else None
        model = replace(model, place=self._value(vendor.place_variable), project=project)
        shared_url = self._value(vendor.address_variable)
        vendors_address = address_of(replace(model, base_url=shared_url))
        # A vendor's key is for one server. A role that is sent elsewhere must not carry it there.
        if model.base_url and server_of(model.base_url) != server_of(vendors_address):
            credential = "the cloud's credential" if vendor.sign_in_library else vendor.key_variable
            advice = f"set {setting}_API_KEY, since {credential} is not sent to {setting}_BASE_URL"
            return model if model.api_key else replace(model, key_advice=advice)
        key = model.api_key or self._value(vendor.key_variable)
        model = replace(model, base_url=model.base_url or shared_url, api_key=key)
        if model.provider != "anthropic":
            return model
        if self.openai_api_key and not key:
            advice = f"set {vendor.key_variable}, or to use OPENAI_API_KEY, set {_OPENAI_ROLES}"
            model = replace(model, key_advice=advice)
        return replace(model, workspace=self.anthropic_workspace_id)

    def _value(self, variable: str | None) -> Any:
        value = getattr(self, variable.lower()) if variable else None
        return value.get_secret_value() if isinstance(value, SecretStr) else value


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
