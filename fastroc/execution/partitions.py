"""What an engine must offer, and the messages that tasks leave in its partitions.

A task's messages are any number of bodies and one small header, which a tree adds up. Bad input
travels as a header too: raised, it would be retried, and reach the caller in the engine's wrapping.
"""

from __future__ import annotations

import collections
import functools
import itertools
import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from fastroc.core.errors import InputError
from fastroc.execution import costs

T = TypeVar("T")

FAN_IN = 8  # of a tree of merges

Messages: TypeAlias = Iterator[bytes]
Task: TypeAlias = Callable[[int, Any], Messages]  # takes a partition's number and its contents
Route: TypeAlias = Callable[[int, Messages], Iterator[tuple[int, bytes]]]


class Partitions(Protocol):
    """Messages on a cluster. No task has side effects, so one that is run again counts once."""

    @property
    def count(self) -> int: ...

    def mapped(self, task: Task) -> Partitions: ...

    def kept(self) -> Partitions:
        """The same, computed only once however often it is used."""

    def release(self) -> None: ...

    def shuffled(self, route: Route, count: int) -> Partitions:
        """Send each routed message to the partition that it is paired with. The result is kept."""

    def reduce(self, work: Callable[[Messages], T], combine: Callable[[T, T], T]) -> T | None:
        """Combine every partition's result in a tree; None if there are no partitions."""

    def ask(self, work: Callable[[Any, Messages], T], arguments: Mapping[int, Any]) -> list[T]:
        """The results of only the numbered partitions, each with an argument of its own."""


# Runs a task on every partition of the rows, given as batches that are lists of columns.
Reader: TypeAlias = Callable[[Task], Partitions]


class _Failure(NamedTuple):
    partition: float
    error: InputError


def header(value: object) -> bytes:
    return b"H" + pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def body(value: object) -> bytes:
    return b"B" + pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def _opened(message: bytes) -> Any:
    return pickle.loads(memoryview(message)[1:])


def bodies(messages: Messages) -> Iterator[Any]:
    for message in messages:
        if message[:1] == b"B":
            yield _opened(message)
        elif isinstance(failure := _opened(message), _Failure):
            raise failure.error


def guarded(task: Task) -> Task:
    return functools.partial(_guarded, task)


def _guarded(task: Task, number: int, contents: object) -> Messages:
    try:
        yield from task(number, contents)
    except InputError as error:
        yield header(_Failure(number, error))


def guarded_route(route: Route) -> Route:
    return functools.partial(_guarded_route, route)


def _guarded_route(route: Route, number: int, messages: Messages) -> Iterator[tuple[int, bytes]]:
    try:
        yield from route(number, messages)
    except InputError as error:
        yield 0, header(_Failure(number, error))


def total(partitions: Partitions, combine: Callable[[T, T], T]) -> T | None:
    """All headers combined, if there are any. Of several errors, the earliest is raised."""
    result = partitions.reduce(_header_among, functools.partial(_combined, combine))
    if isinstance(result, _Failure):
        raise result.error
    return result


def _header_among(messages: Messages) -> Any:
    found = [message for message in messages if message[:1] == b"H"]
    return _opened(found[-1]) if found else None


def _combined(combine: Callable[[Any, Any], Any], one: object, other: object) -> Any:
    if failures := [each for each in (one, other) if isinstance(each, _Failure)]:
        return min(failures, key=lambda failure: failure.partition)
    if one is None or other is None:
        return other if one is None else one
    try:
        return combine(one, other)
    except InputError as error:
        return _Failure(math.inf, error)


# Yields a partition's answers to an argument, leaving out as many as the driver already has.
Answering: TypeAlias = Callable[[Any, int, Messages], Iterable[T]]


def in_waves(
    partitions: Partitions, answer: Answering[T], jobs: Sequence[tuple[int, Any]]
) -> Iterator[T]:
    """The answers of distinct partitions in order, fetched only as they are needed.

    Small answers all come in one wave. Large ones overflow their share of it, and the waves
    narrow until they fit, so that the driver never holds much more than `costs.DRIVER_WAVE`.
    """
    pending = collections.deque((number, pickle.dumps(argument)) for number, argument in jobs)
    width, done = len(pending), 0
    while pending:
        wave = list(itertools.islice(pending, width))
        arguments = {number: (argument, 0, False) for number, argument in wave}
        arguments[wave[0][0]] = wave[0][1], done, True
        work = functools.partial(_within, answer, costs.DRIVER_WAVE // len(wave))
        replies, used = partitions.ask(work, arguments), 0
        for reply in replies:
            if isinstance(reply, InputError):
                raise reply
            answers, finished = reply
            yield from map(pickle.loads, answers)
            used, done = used + sum(map(len, answers)), done + len(answers)
            if not finished:
                width = max(1, len(wave) // 4)
                break
            pending.popleft()
            done = 0
        else:
            width *= 2 if 4 * used < costs.DRIVER_WAVE else 1


def _within(
    answer: Answering[Any], room: int, job: tuple[bytes, int, bool], messages: Messages
) -> tuple[list[bytes], bool] | InputError:
    """The answers that fit, and whether they are all. A wave's first always gets through."""
    argument, done, leading = job
    answers: list[bytes] = []
    try:
        for each in answer(pickle.loads(argument), done, messages):
            packed = pickle.dumps(each, pickle.HIGHEST_PROTOCOL)
            room -= len(packed)
            if room < 0 and (answers or not leading):
                return answers, False
            answers.append(packed)
    except InputError as error:
        return error
    return answers, True


def closed(what: str) -> InputError:
    return InputError(
        f"this result was kept on the cluster, and its {what}: compute it again, and while the "
        "cluster runs, call save() on a Roc, or take the table of a GroupAucs"
    )


def changed_rows() -> InputError:
    return InputError(
        "the rows changed when the cluster computed a lost partition again: "
        "write the data to files first, or checkpoint it"
    )
