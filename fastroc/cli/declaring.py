"""From a function with annotated parameters to a click command whose help groups its flags."""

from __future__ import annotations

import dataclasses
import inspect
import itertools
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import click

from fastroc.cli.flags import PANELS, Flag
from fastroc.core.errors import InputError

_REQUIRED = inspect.Parameter.empty


class _Declared(NamedTuple):
    name: str
    kind: Any  # the type of the value, without None
    flag: Flag
    default: Any


class Command(click.Command):
    """A parameter of `run` that is a dataclass stands for a flag for each of its fields."""

    def __init__(self, name: str, run: Callable[..., None], example: str) -> None:
        self._run, self._example = run, example
        self._groups: dict[str, tuple[Any, list[str]]] = {}
        self._declared: list[_Declared] = []
        for own, (hint, default) in _parameters(run).items():
            if dataclasses.is_dataclass(hint):
                fields = _parameters(hint)
                self._groups[own] = hint, list(fields)
                self._declared += [_declared(field, *each) for field, each in fields.items()]
            else:
                self._declared.append(_declared(own, hint, default))
        params = list(map(_click_parameter, self._declared))
        super().__init__(name, params=params, help=inspect.getdoc(run))

    def invoke(self, ctx: click.Context) -> None:
        import pyarrow

        pyarrow.enable_signal_handlers(False)  # its own can lose a Ctrl-C
        values = dict(ctx.params)
        for each in self._declared:
            if isinstance(values[each.name], tuple):
                values[each.name] = _value_of(each, values[each.name])
            if each.flag.check and values[each.name] is not None:
                each.flag.check(values[each.name])
        for own, (group, fields) in self._groups.items():
            values[own] = group(**{field: values.pop(field) for field in fields})
        self._run(**values)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for panel, entries in itertools.groupby(self._entries(ctx), lambda entry: entry[0]):
            with formatter.section(panel):
                formatter.write_dl([(names, text) for _, names, text in entries])

    def _entries(self, ctx: click.Context) -> Iterator[tuple[str, str, str]]:
        pairs = zip((each.flag for each in self._declared), self.params, strict=True)
        for flag, parameter in sorted(pairs, key=lambda pair: PANELS.index(pair[0].panel)):
            record = None if flag.positional else parameter.get_help_record(ctx)
            yield flag.panel, *(record or (flag.metavar, flag.text))

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write(f"\nExample:\n  {self._example}\n")  # on one line, so that it can be copied


def _value_of(declared: _Declared, given: tuple[Any, ...]) -> Any:
    """A flag that takes one value must not keep the last of several, as click would."""
    if typing.get_origin(declared.kind) is list:
        return list(given) or None
    if len(values := list(dict.fromkeys(given))) > 1:
        shown = " and ".join(repr(str(value)) for value in values[:2])
        raise InputError(f"{_flags_of(declared)[0]} takes one value, but got {shown}: give it once")
    return values[0] if values else None


def _flags_of(declared: _Declared) -> tuple[str, ...]:
    return declared.flag.names or ("--" + declared.name.replace("_", "-"),)


def _parameters(function: Any) -> dict[str, tuple[Any, Any]]:
    hints = typing.get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    return {name: (hints[name], parameter.default) for name, parameter in parameters.items()}


def _declared(name: str, hint: object, default: object) -> _Declared:
    kind, flag = typing.get_args(hint)
    if type(None) in typing.get_args(kind):
        kind = typing.get_args(kind)[0]
    return _Declared(name, kind, flag, default)


def _click_parameter(declared: _Declared) -> click.Parameter:
    name, kind, flag, default = declared
    several, required = typing.get_origin(kind) is list, default is _REQUIRED
    if flag.positional:
        nargs = -1 if several else 1
        return click.Argument([name], metavar=flag.metavar, nargs=nargs, required=required)
    names = [name, *_flags_of(declared)]
    if kind is bool:
        return click.Option(names, is_flag=True, default=default, help=flag.text)
    if typing.get_origin(kind) is Literal:
        kind = click.Choice(typing.get_args(kind))
    elif kind is Path:
        kind = click.Path(readable=False, path_type=Path)
    given: dict[str, Any] = (
        {} if required or default is None else {"default": [default], "show_default": True}
    )
    return click.Option(
        names,
        type=str if several else kind,
        multiple=True,
        required=required,
        metavar=flag.metavar,
        help=flag.text,
        **given,
    )
