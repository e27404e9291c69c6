"""The options that choose posts, as one `Selection`."""

import functools
import inspect
from collections.abc import Callable
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from claimwatch.cli import options

if TYPE_CHECKING:
    from claimwatch.analytics.selection import Selection


def _option(name: str, help: str, **more: Any) -> Any:
    return typer.Option(name, help=help, rich_help_panel="Filters", show_default=False, **more)


def _only_or_not(name: str, help: str) -> Any:
    return _option(f"--{name}/--no-{name}", f"Only {help}, or only the others.")


_Text = str | None
_Flag = bool | None
_HOUR = _option("--hour", "One hour, in UTC.", metavar="DAYTHH", formats=["%Y-%m-%dT%H"])
_CLAIM = _option("--claim", "A claim such as 5_2, or a family such as 5.", metavar="CODE")
_STANCE = _option("--stance", "support, oppose, neutral or off_topic.", metavar="NAME")
_TARGET = _option("--hate-target", "individual, organization or community.", metavar="NAME")
_WORD = _option("--word", "A term, as `words` lists it. Repeatable.", metavar="TERM")
_MODEL = _option("--labelled-by", "The version of the model.", metavar="VERSION")


def _selection(
    first: Annotated[date | None, options.FROM] = None,
    last: Annotated[date | None, options.TO] = None,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    hour: Annotated[datetime | None, _HOUR] = None,
    hours: Annotated[int, _option("--hours", "That many, from --hour on.", metavar="N")] = 1,
    platform: Annotated[_Text, _option("--platform", "Such as bluesky.", metavar="NAME")] = None,
    claim: Annotated[_Text, _CLAIM] = None,
    stance: Annotated[_Text, _STANCE] = None,
    hate_target: Annotated[_Text, _TARGET] = None,
    words: Annotated[list[str] | None, _WORD] = None,
    search: Annotated[_Text, _option("--search", "Text, in any case.", metavar="TEXT")] = None,
    account: Annotated[_Text, _option("--account", "A handle or id.", metavar="NAME")] = None,
    mention: Annotated[_Text, _option("--mention", "A handle after an @.", metavar="NAME")] = None,
    model: Annotated[_Text, _MODEL] = None,
    contrarian: Annotated[_Flag, _only_or_not("contrarian", "contrarian posts")] = None,
    hate: Annotated[_Flag, _only_or_not("hate", "hateful posts")] = None,
    scored: Annotated[_Flag, _only_or_not("scored", "scored posts")] = None,
    reposts: Annotated[_Flag, _only_or_not("reposts", "reposts")] = None,
    outliers: Annotated[_Flag, _only_or_not("outliers", "outlier accounts' posts")] = None,
) -> "Selection":
    given = dict(locals())
    given |= {"words": tuple(words or ()), "platform": platform and platform.lower()}
    from claimwatch.analytics.selection import Selection

    options.check_range(first, last)
    return Selection(**given)


def filtered(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every filter as an option, in place of its first parameter, `selection`."""
    filters = inspect.signature(_selection).parameters
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def run(**given: Any) -> None:
        command(_selection(**{name: given.pop(name) for name in filters}), **given)

    parameters = [*own, *filters.values()]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
