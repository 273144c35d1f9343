"""The learners that a plan names: built in, the user's own, or the whole product."""

import inspect
import pkgutil
import runpy
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from edge.errors import EdgeError, suggestion
from edge.learner import LEARNERS

PRODUCT = "product"

type Choice = str | Callable[..., Any]
"""A name, `module:Class`, `file.py:Class`, or anything that returns an empty learner."""


@dataclass(frozen=True)
class Entrant:
    name: str
    factory: Callable[..., Any] | None
    """None for the product, which takes pictures and not features."""
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def keywords(self) -> list[str]:
        return list(inspect.signature(self.factory).parameters) if self.factory else ["every"]

    def make(self, seed: int) -> Any:
        assert self.factory
        keywords = ({"seed": seed} if "seed" in self.keywords else {}) | self.settings
        try:
            inspect.signature(self.factory).bind(**keywords)
        except TypeError as error:
            raise EdgeError(f"The learner {self.name} cannot be made: {error}.") from None
        learner = self.factory(**keywords)
        if lacking := [it for it in ("learn", "predict") if not hasattr(learner, it)]:
            raise EdgeError(
                f"The learner {self.name} has no {lacking[0]}. "
                "It needs learn(features, labels) and predict(features)."
            )
        return learner


def entrants_of(choices: Iterable[Choice], switches: Mapping[str, Any]) -> list[Entrant]:
    """Give each learner its switches. A mistake fails here, before an hour of embedding."""
    chosen = [each for it in choices for each in (LEARNERS if it == "all" else [it])]
    if not chosen:
        raise EdgeError("The plan names no learner. Give one, such as dyson.")
    entrants = []
    for entrant in map(_entrant, dict.fromkeys(chosen)):
        settings = {key: value for key, value in switches.items() if key in entrant.keywords}
        entrants.append(replace(entrant, settings=settings))
        if entrant.factory:
            entrants[-1].make(0)
    for key in switches:
        if not any(key in entrant.settings for entrant in entrants):
            owners = (name for name in (*LEARNERS, PRODUCT) if key in _entrant(name).keywords)
            raise EdgeError(
                f"--{key.replace('_', '-')} is a setting of {next(owners, 'no learner')}, not of "
                f"{' or '.join(each.name for each in entrants)}. Drop it, or change --learner."
            )
    return entrants


def _entrant(choice: Choice) -> Entrant:
    if isinstance(choice, str) and ":" not in choice:
        if choice not in (known := [*LEARNERS, PRODUCT]):
            raise EdgeError(
                f"There is no learner {choice!r}.{suggestion(choice, known)} "
                f"Choose from {', '.join(known)}, or give your own as module:Class."
            )
        return Entrant(choice, LEARNERS.get(choice))
    factory = _imported(choice) if isinstance(choice, str) else choice
    if not callable(factory):
        raise EdgeError(
            f"Each run needs an empty learner, and {choice!r} cannot make one. "
            "Give its class, or a function that returns one."
        )
    named = getattr(factory, "func", factory)  # a functools.partial has no name of its own
    return Entrant(getattr(named, "__name__", type(named).__name__), factory)


def _imported(choice: str) -> Any:
    """A fault within the user's own code keeps its traceback."""
    module, _, name = choice.rpartition(":")
    is_file = module.endswith(".py")
    # Last, so that nothing there can shadow a library.
    sys.path.append(str(Path(module).absolute().parent if is_file else Path.cwd()))
    if is_file and Path(module).is_file():
        members = runpy.run_path(module)
    elif is_file or not all(part.isidentifier() for part in module.split(".")):
        raise EdgeError(f"There is no file or module {module!r}, for the learner {choice}.")
    else:
        try:
            members = vars(pkgutil.resolve_name(f"{module}:"))
        except ModuleNotFoundError as error:
            raise EdgeError(f"Cannot import the learner {choice}: {error}.") from None
    if name not in members:
        raise EdgeError(f"{module} has no {name!r}.{suggestion(name, members)}")
    return members[name]
