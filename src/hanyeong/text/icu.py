"""ICU's plural and select arguments: {n, plural, one {# file} other {# files}}.

A parser's tree would lose the spacing and quoting, so the branches are replaced where they stand.
"""

import re
from collections.abc import Callable

_MAX_DEPTH = 12  # of braces inside a branch. The bound keeps the search linear.
_NUMBER = "{#}"  # a plural's #, written as a placeholder so that it is a literal


def _balanced(depth: int) -> str:
    """A pattern for text whose braces are in pairs, or quoted as in '{'."""
    nested = rf"|\{{{_balanced(depth - 1)}\}}" if depth else ""
    return rf"(?:'[{{}}]'|[^{{}}]{nested})*+"


_BRANCH = re.compile(rf"\{{({_balanced(_MAX_DEPTH)})\}}")
ARGUMENT = (
    r"\{\s*+[\w.]++\s*+,\s*+(?P<kind>plural|selectordinal|select)\s*+,"
    rf"(?:[^{{}}]++\{{{_balanced(_MAX_DEPTH)}\}})++\s*+\}}"
    rf"|\{{\d++,\ ?choice,\ ?[\d.-]++[\#<≤]{_balanced(_MAX_DEPTH)}\}}"  # Java's older form
)
_ARGUMENT = re.compile(ARGUMENT)
_CHOICE = re.compile(r"((?:^[^#<≤]*+|\|[^#<≤|]*+)[#<≤])([^|]*+)")


def replace_branches(argument: str, replace: Callable[[str], str]) -> str:
    """An argument with `replace(branch)` for each of its branches. Other text is not changed."""
    if not (match := _ARGUMENT.fullmatch(argument)):
        return argument
    if not match["kind"]:  # {0,choice,0#no file|1<{0} files}
        return _CHOICE.sub(lambda choice: choice[1] + replace(choice[2]), argument[:-1]) + "}"

    def replaced(branch: re.Match[str]) -> str:
        if match["kind"] == "select":
            return "{" + replace(branch[1]) + "}"
        text = branch[1].replace(_NUMBER, "#").replace("#", _NUMBER)  # an outer plural came first
        return "{" + replace(text).replace(_NUMBER, "#") + "}"

    return "{" + _BRANCH.sub(replaced, argument[1:])
