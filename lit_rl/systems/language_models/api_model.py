"""A model behind an OpenAI-compatible server, as a function from a prompt to a reply."""

import os
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

from lit_rl.acting.language_model import Reply
from lit_rl.core.arguments import Recorded
from lit_rl.core.errors import UserError, require, require_extra
from lit_rl.systems.language_models.reply_cache import ReplyCache

_LONGEST_CAUSE = 300
_THIS_MACHINE = "localhost", "127.0.0.1", "::1", "0.0.0.0"
"""A call to one of these goes through no proxy."""
_COUNTS = {"prompt_tokens": "prompt_tokens", "reply_tokens": "completion_tokens"}


class ApiModel(Recorded):
    """A chat model on any OpenAI-compatible server, as a function from a prompt to a reply.

    It contacts `base_url` alone, and follows no redirect. Each reply is cached as it arrives, so
    an evaluation that was broken off pays for no call twice. A finished one drops its replies,
    since the server may later have other weights under the same name. A reply is known by the
    address, the name, the request's fields and the prompt, which is sent as one user message. A
    proxy that the environment sets is used only for a server on another machine.

    Args:
        name: The model's name on that server.
        base_url: The server's address, such as http://localhost:8000/v1.
        key_variable: The environment variable that holds the key, if the server needs one.
        reply: The most tokens of a reply. With None, the server decides.
        temperature: With None, the server decides. Unless it is 0, a repeated prompt is a new call.
        options: More fields of each request, such as `stop`, `seed` or `max_completion_tokens`.
        concurrency: The most calls at once.
        retries: Of a call that is refused for now, fails or times out. The waits between grow.
        timeout: The seconds that one try may take.
        max_calls: The most calls that it makes. Cached replies and retries do not count.
        cache: With False, it neither reads nor writes the cache.
        keep: Keep the replies of a finished evaluation, for a model that will not change.
    """

    contacts_servers = True
    """So a stranger's checkpoint cannot have it send the user's key away."""

    def __init__(
        self,
        name: str,
        base_url: str,
        key_variable: str = "OPENAI_API_KEY",
        reply: int | None = 256,
        temperature: float | None = 0.0,
        options: Mapping[str, Any] | None = None,
        concurrency: int = 16,
        retries: int = 6,
        timeout: float = 120.0,
        max_calls: int = 10_000,
        cache: bool = True,
        keep: bool = False,
    ) -> None:
        require_extra("pretrained", "ApiModel", "openai")
        import openai

        self._url = _checked(base_url)
        require(
            min(concurrency, timeout, 1 if reply is None else reply) > 0,
            "reply, concurrency and timeout must be positive",
        )
        require(min(retries, max_calls) >= 0, "retries and max_calls must be at least 0")
        require(
            key_variable.isidentifier() and key_variable.isupper(),
            "key_variable is the name of a variable, such as OPENAI_API_KEY, and not the key",
        )
        key = os.environ.get(key_variable, "").strip()
        require(key.isascii() and key.isprintable(), f"${key_variable} holds no valid key")
        is_remote = urlsplit(self._url).hostname not in _THIS_MACHINE
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key=key or "none",
            max_retries=retries,
            timeout=timeout,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=is_remote),
        )
        fields = {"max_tokens": reply, "temperature": temperature, **(options or {})}
        self._fields = {field: value for field, value in fields.items() if value is not None}
        self._name, self._key, self._key_variable = name, key, key_variable
        self._concurrency, self._max_calls, self._calls = concurrency, max_calls, 0
        self._cache = ReplyCache([self._url, name, self._fields]) if cache else None
        self._asked: Counter[str] = Counter()
        self._has_warned, self._keep = False, keep

    def __call__(self, prompt: str) -> str:
        return self.replies([prompt])[0]

    def replies(self, prompts: Sequence[str]) -> list[str]:
        """If a call fails, those under way still finish, and are cached."""
        keys = [*map(self._key_of, prompts)]
        found = {key: self._cached(key) for key in keys}
        wanted = {key: p for key, p in zip(keys, prompts, strict=True) if found[key] is None}
        allowed = [*wanted][: self._max_calls - self._calls]
        self._calls += len(allowed)
        with ThreadPoolExecutor(self._concurrency) as pool:
            calls = pool.map(self._call, allowed, map(wanted.get, allowed))
            found.update(zip(allowed, calls, strict=True))
        require(
            len(allowed) == len(wanted),
            f"{self._name} has had its {self._max_calls:,} calls: raise max_calls"
            + ", or run the command again to carry on" * (self._cache is not None),
        )
        self._asked.update(keys)
        return [reply for key in keys if (reply := found[key]) is not None]

    def finish(self) -> None:
        """The evaluation is over, and needs its replies no more."""
        if self._cache and not self._keep:
            for key in self._asked:
                self._cache.drop(key)
        self._asked.clear()

    def _key_of(self, prompt: str) -> str:
        """A sampled reply is known by its prompt, and by how often that has been asked."""
        text = ReplyCache.key(prompt)
        if self._fields.get("temperature") == 0:
            return text
        self._asked[text] += 1
        return f"{text}-{self._asked[text]}"

    def _cached(self, key: str) -> Reply | None:
        reply = self._cache.read(key) if self._cache else None
        if self._cache and reply is not None and key not in self._asked and not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"using earlier replies of {self._name}; if the server now has another model of "
                f"that name, delete {self._cache.folder}",
                stacklevel=1,
            )
        return reply

    def _call(self, key: str, prompt: Any) -> Reply:
        import openai

        try:
            completion = self._client.chat.completions.create(
                model=self._name,
                messages=[{"role": "user", "content": prompt}],
                extra_body=self._fields,
            )
            choice = completion.choices[0]
            said: Any = choice.message.content or ""
            reply = Reply(
                said if isinstance(said, str) else "".join(p.get("text", "") for p in said)
            )
            if not reply and choice.finish_reason == "length":
                fault = f"{self._name} ran out of tokens before it said anything: raise reply"
                warnings.warn(fault, stacklevel=1)
            for name, field in _COUNTS.items():
                setattr(reply, name, int(getattr(completion.usage, field, None) or 0))
        except openai.APIError as error:
            raise UserError(self._explained(error)) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise UserError(f"{self._url} gave no chat completion: is base_url right?") from None
        if self._cache:
            self._cache.write(key, reply)
        return reply

    def _explained(self, error: Any) -> str:
        """One line, without the key, which a server may quote."""
        status, body = getattr(error, "status_code", None), error.body
        said = (body.get("message") or body.get("detail")) if isinstance(body, dict) else body
        cause = " ".join(str(said or error.__cause__ or error.message).split())
        cause = (cause.replace(self._key, "...") if self._key else cause)[:_LONGEST_CAUSE]
        if status is None:
            return f"no reply from {self._url}: {cause}"
        if status in (401, 403):
            state = "the key in" if self._key else "a call with no key, so set"
            return f"{self._url} refused {state} ${self._key_variable} ({status})"
        if 300 <= status < 400:
            return f"{self._url} redirects elsewhere ({status}): give that address as base_url"
        hint = "; check name and base_url" * (status == 404)
        return f"{self._url} answered {status} for {self._name}: {cause}{hint}"


def _checked(base_url: str) -> str:
    """The address is stored with the results, so it may hold no secret."""
    try:
        parts = urlsplit(base_url.strip())
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    require(is_valid, "base_url must be an address such as http://localhost:8000/v1")
    require(
        "@" not in parts.netloc and not parts.query,
        "base_url may hold no password or query: put a key in the variable that key_variable names",
    )
    return parts.geturl().rstrip("/")
