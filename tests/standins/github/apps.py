"""GitHub Apps: their keys, their installations, and the tokens that those give."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.standins.github.refusal import Refusal


@dataclass
class Installation:
    id: int
    owner: str
    repos: list[str]
    suspended: bool = False


@dataclass
class App:
    id: int
    slug: str
    permissions: dict[str, str]
    manifest: Mapping[str, Any] = field(default_factory=dict)
    installations: list[Installation] = field(default_factory=list)
    token_seconds: float = 3600
    webhook_secret: str = field(default_factory=lambda: secrets.token_hex(20))
    key: rsa.RSAPrivateKey = field(default_factory=lambda: rsa.generate_private_key(65537, 2048))

    @property
    def pem(self):
        return self.key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        ).decode()

    def install(self, *repos):
        """On repositories of one owner."""
        [owner] = {repo.lower().partition("/")[0] for repo in repos}
        installation = Installation(secrets.randbits(40), owner, [repo.lower() for repo in repos])
        self.installations.append(installation)
        return installation


class Apps:
    def __init__(self):
        self.by_id = {}
        self.codes = {}  # of manifests that are not converted yet

    def create(self, slug, permissions):
        app = App(1001 + len(self.by_id), slug, dict(permissions))
        self.by_id[str(app.id)] = app
        return app

    def signer_of(self, token):
        try:
            app = self.by_id[str(jwt.decode(token, options={"verify_signature": False})["iss"])]
            claims = jwt.decode(token, app.key.public_key(), ["RS256"], options={"require": ["iat", "exp"]})
        except (KeyError, jwt.InvalidTokenError):
            raise Refusal(401, "A JSON web token could not be decoded") from None
        if claims["exp"] > time.time() + 600:
            raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
        return app
