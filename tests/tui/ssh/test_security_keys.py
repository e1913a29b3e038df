"""FIDO security keys, with a software authenticator in place of the hardware."""

import asyncio
from hashlib import sha256

import asyncssh
import pytest
from asyncssh.sk_eddsa import _SKEd25519Key
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support.ssh_fixture import SshServerFixture


def test_a_touch_is_required_unless_the_key_is_listed_with_no_touch_required(tmp_path, monkeypatch):
    private_key = Ed25519PrivateKey.generate()

    def sign_message(message, application, key_handle, flags):
        digests = sha256(application.encode()).digest(), sha256(message).digest()
        return flags, 0, private_key.sign(digests[0] + bytes([flags, 0, 0, 0, 0]) + digests[1]), b""

    async def open_terminal(options, is_touched):
        key = _SKEd25519Key(private_key.public_key().public_bytes_raw(), "ssh:", int(is_touched), b"handle")
        server.authorized_keys_path.write_text(f"{options} {key.export_public_key().decode()}")
        settings = {"client_keys": [key], "known_hosts": None, "agent_path": None, "config": None}
        async with asyncssh.connect("127.0.0.1", server.port, **settings) as connection:
            return (await connection.run("true", term_type="dumb")).stderr

    monkeypatch.setattr("asyncssh.sk_eddsa.sk_sign", sign_message)
    with SshServerFixture(tmp_path) as server:
        assert "only the game" in asyncio.run(open_terminal("restrict,No-Touch-Required", is_touched=False))
        assert "only the game" in asyncio.run(open_terminal("", is_touched=True))
        with pytest.raises(asyncssh.PermissionDenied):
            asyncio.run(open_terminal("", is_touched=False))
