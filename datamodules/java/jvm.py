"""A Java virtual machine that holds a package's simulator, reached through py4j on loopback."""

import importlib.metadata
import importlib.util
import logging
import os
import shutil
import subprocess
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lit_rl.core.errors import UserError, require, require_extra

_OPTIONS = "-XX:+UseSerialGC", "-XX:-UsePerfData"
_PATIENCE = 300.0
"""The seconds after which a JVM that has not answered counts as hung."""


class Simulator(NamedTuple):
    """Where a package keeps its simulator."""

    name: str
    extra: str
    package: str
    jar: str
    interface: str
    """The class of which an instance plays one game."""
    options: tuple[str, ...] = ()

    def check(self) -> None:
        """Refuse a machine that lacks the package or Java."""
        require_extra(self.extra, self.name, self.package)
        require(
            _java() is not None,
            f"{self.name} needs Java, and there is none on the PATH or in $JAVA_HOME: "
            "install one, such as Debian's default-jre-headless",
        )

    @property
    def version(self) -> str:
        return f"{self.package}-{importlib.metadata.version(self.package)}"

    @property
    def folder(self) -> Path:
        found = importlib.util.find_spec(self.package)
        assert found is not None and found.origin is not None
        return Path(found.origin).parent


class Jvm:
    """Starts on first use, and again after `close`. It ends with this object or this process.

    Only a client that knows its token is served, since py4j can run any Java code.

    Attributes:
        starts: How often it has started. Its objects are lost in between.
    """

    def __init__(self, simulator: Simulator) -> None:
        self.simulator, self.starts = simulator, 0
        self.process: subprocess.Popen[bytes] | None = None

    @contextmanager
    def calling(self) -> Iterator[Any]:
        """Gives py4j's view of Java's packages. A failure within becomes one line."""
        from py4j.protocol import Py4JError, Py4JJavaError

        process, name = self.process or self._start(), self.simulator.name
        try:
            yield self._gateway.jvm
        except Py4JError as error:
            if isinstance(error, Py4JJavaError):
                raise UserError(f"{name} failed: {error.java_exception.toString()}") from None
            try:
                cause = f"died, with status {process.wait(1)}"
            except subprocess.TimeoutExpired:
                cause = "stopped answering"
            self.close()
            raise UserError(f"{name}'s Java process {cause}") from None

    def close(self) -> None:
        if self.process is not None:
            self._stop()
            self.process = None

    def _start(self) -> subprocess.Popen[bytes]:
        from py4j.java_gateway import GatewayParameters, JavaGateway, launch_gateway

        simulator = self.simulator
        simulator.check()
        for name in ("py4j.java_gateway", "py4j.clientserver"):  # They log a lost JVM at length.
            logging.getLogger(name).disabled = True
        try:
            port, token, process = launch_gateway(
                classpath=str(simulator.folder / simulator.jar),
                javaopts=[*_OPTIONS, *simulator.options],
                java_path=_java(),
                cwd=simulator.folder,
                enable_auth=True,
                return_proc=True,
                die_on_exit=True,  # When its input closes, so also after a kill.
                create_new_process_group=True,  # Ctrl-C is for the trainer, which still needs it.
            )
        except (OSError, ValueError) as error:
            raise UserError(f"{simulator.name}: {_java()} did not start") from error
        link = GatewayParameters(port=port, auth_token=token.decode(), read_timeout=_PATIENCE)
        self._gateway = JavaGateway(gateway_parameters=link)
        self._stop = weakref.finalize(self, _end, self._gateway, process)
        self.process, self.starts = process, self.starts + 1
        return process  # type: ignore[no-any-return]


def joined(java: Any, items: Any) -> list[str]:
    """A Java list of lines, in one call and not in one for each."""
    return str(java.String.join("\n", items)).splitlines()


def _java() -> str | None:
    home = os.environ.get("JAVA_HOME")
    return (home and shutil.which("java", path=Path(home, "bin"))) or shutil.which("java")


def _end(gateway: Any, process: subprocess.Popen[bytes]) -> None:
    gateway._gateway_client.is_connected = False  # Or py4j would release each object in turn.
    gateway.close()
    process.kill()
    process.wait()
    assert process.stdin is not None
    process.stdin.close()
