"""Sealing and verification of JSON documents."""

import json

import pytest

from saves.checksum import ChecksumError, add_document_checksum, verify_document_checksum

DOCUMENT = {"z": {10: "é", 2: ({"b": 1.5, "a": None},)}, "a": [{"a": 1, "b": 2}, {"b": 3, "a": 4}, {}]}


def serialize_sealed(sort_keys):
    return json.dumps(json.loads(json.dumps(add_document_checksum(DOCUMENT))), sort_keys=sort_keys, indent=1)


@pytest.mark.parametrize("sort_keys", [False, True])
def test_verification_returns_the_original_key_order(sort_keys):
    assert json.dumps(verify_document_checksum(json.loads(serialize_sealed(sort_keys)))) == json.dumps(
        DOCUMENT
    )


@pytest.mark.parametrize("sort_keys", [False, True])
@pytest.mark.parametrize(("old", "new"), [("1.5", "1.6"), ('"z"', '"y"'), ("{}", '{"c": 0}'), ("null", "{}")])
def test_a_changed_key_or_value_is_rejected(sort_keys, old, new):
    with pytest.raises(ChecksumError):
        verify_document_checksum(json.loads(serialize_sealed(sort_keys).replace(old, new, 1)))


def test_sealing_again_replaces_the_seal():
    assert add_document_checksum(add_document_checksum(DOCUMENT)) == add_document_checksum(DOCUMENT)
