"""Makes the reference show what `help` does: with the keywords that `documented` spells out."""

import inspect
import pkgutil

import griffe


class RuntimeHelp(griffe.Extension):
    def on_function_instance(self, *, func, agent, **_):
        if func.docstring is None or not any(
            "documented" in str(d.value) for d in decorators(func)
        ):
            return
        function = pkgutil.resolve_name(func.path)
        func.docstring.value = inspect.getdoc(function)
        func.parameters = griffe.Parameters(
            *(
                griffe.Parameter(
                    name,
                    annotation=None if p.annotation is p.empty else str(p.annotation),
                    kind=griffe.ParameterKind[p.kind.name.lower()],
                    default=None if p.default is p.empty else repr(p.default),
                )
                for name, p in inspect.signature(function).parameters.items()
            )
        )


def decorators(function):
    """A function's own, and those of its class."""
    return [*function.decorators, *getattr(function.parent, "decorators", [])]
