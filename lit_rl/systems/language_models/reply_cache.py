"""The replies of a served model, a file each."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from lit_rl.acting.language_model import TOKEN_COUNTS, Reply
from lit_rl.io.files import cache_dir, write_text


class ReplyCache:
    """Prompts are kept only as hashes.

    Args:
        setting: Plain data on all that decides a reply, besides its prompt.
    """

    def __init__(self, setting: Any) -> None:
        self.folder = cache_dir() / "replies-v1" / self.key(json.dumps(setting, sort_keys=True))

    @staticmethod
    def key(text: str) -> str:
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()

    def read(self, key: str) -> Reply | None:
        """A damaged file is as good as none."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads((self.folder / f"{key}.json").read_bytes())
            reply = Reply(stored["reply"])
            vars(reply).update({name: int(stored[name]) for name in TOKEN_COUNTS})
            return reply
        return None

    def write(self, key: str, reply: Reply) -> None:
        counts = {name: getattr(reply, name) for name in TOKEN_COUNTS}
        write_text(self.folder / f"{key}.json", json.dumps({"reply": reply, **counts}))

    def drop(self, key: str) -> None:
        (self.folder / f"{key}.json").unlink(missing_ok=True)
