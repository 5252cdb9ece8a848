"""What the host of tasks.py needs from a world: a real server with data in it, tasks, and how each is judged."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field


@dataclass
class Api:
    """How an arm reaches a server."""

    url: str
    document: str
    token: str


@dataclass
class Assignment:
    """One arm's tasks, numbered from 1. What it writes changes no other arm's answers or score."""

    api: Api
    tasks: list[str]
    answers: dict[int, list[str]]  # the words that each question's answer must hold
    writes: Callable[[], dict[int, bool]]  # whether each writing task left the right state
    wrong: dict[int, list[str]] = field(default_factory=dict)  # the words that an answer must not hold


@dataclass
class Vocabulary:
    """The other words that disguise.py gives an API."""

    renamed: str  # pairs of old=new
    kept_in_prose: tuple[str, ...] = ()
    slashed_parameter: str = ""  # the new name of a path parameter whose values hold slashes


@dataclass
class World:
    system: str  # what the prompt calls the server
    vocabulary: Vocabulary
    assignments: Callable[[list[str], ExitStack], Iterator[Assignment]]  # one for each arm's name
