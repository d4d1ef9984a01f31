"""Encrypts the temporary copies that an import puts on disk, under keys that exist only in memory.

A file may hold text that its category forbids storing, and which rows those are is not known until they are read.
"""

import io
import pickle
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Generic, TypeVar

from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

T = TypeVar("T")

_KEY_BYTES = 32
_NONCE_BYTES = 12
_BLOCK_BYTES = 16
_COPIED_AT_ONCE = 2**20


class EncryptedPickler(Generic[T]):
    """Turns objects into bytes that only this instance can turn back."""

    def __init__(self) -> None:
        self._cipher = AESGCM(secrets.token_bytes(_KEY_BYTES))

    def dumps(self, item: T) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, pickle.dumps(item), None)

    def loads(self, stored: bytes) -> T:
        item: T = pickle.loads(self._cipher.decrypt(stored[:_NONCE_BYTES], stored[_NONCE_BYTES:], None))
        return item


@contextmanager
def encrypted_copy(stream: BinaryIO) -> Iterator[BinaryIO]:
    """Copy a stream to an encrypted temporary file, and yield a seekable reader of its content."""
    key = secrets.token_bytes(_KEY_BYTES)
    cipher = _cipher_at(key, 0)
    with TemporaryFile() as file:
        while piece := stream.read(_COPIED_AT_ONCE):
            file.write(cipher.update(piece))
        file.seek(0)
        with io.BufferedReader(_DecryptingReader(file, key)) as reader:
            yield reader


def _cipher_at(key: bytes, position: int) -> CipherContext:
    """Return AES in counter mode, advanced to a position in the file. It both encrypts and decrypts."""
    block, offset = divmod(position, _BLOCK_BYTES)
    cipher = Cipher(algorithms.AES(key), modes.CTR(block.to_bytes(_BLOCK_BYTES))).encryptor()
    cipher.update(bytes(offset))
    return cipher


class _DecryptingReader(io.RawIOBase):
    def __init__(self, file: BinaryIO, key: bytes) -> None:
        self._file, self._key = file, key

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        cipher = _cipher_at(self._key, self._file.tell())
        piece = cipher.update(self._file.read(len(buffer)))
        buffer[: len(piece)] = piece
        return len(piece)
