"""An argument parser whose errors are one line."""

import argparse
from typing import NoReturn

from lit_rl.core.errors import UserError


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str = "", add_help: bool = True) -> None:
        super().__init__(prog, description=description, add_help=add_help, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UserError(message)
