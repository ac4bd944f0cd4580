"""What a result gives: fields, which become both its JSON and its attributes in Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Generic, Protocol, TypeAlias, TypeGuard, TypeVar, Union, cast, overload

from msgspec import Struct

from symbn.algebra.digits import fraction_text, rounded_text
from symbn.algebra.interval import Interval
from symbn.algebra.scalar import Scalar, decimal_text
from symbn.errors import counted
from symbn.model.spelling import assignment_text

if TYPE_CHECKING:
    from sympy import Symbol

    from symbn.algebra.roots import Root

T = TypeVar("T", covariant=True)
U = TypeVar("U")
Field: TypeAlias = Union[int, float, str, Scalar, "Root", "ExactOr", Sequence["Field"], Mapping[str, "Field"], None]
"""Floats are estimates. Wherever a mapping has a `value`, its `decimal` is added for it, unless it has one."""
Fields: TypeAlias = dict[str, Field]
Json: TypeAlias = int | str | list["Json"] | dict[str, "Json"] | None


class Result(Protocol):
    """An answer, with the record of how it was found."""

    def fields(self) -> Fields: ...


class Valued(Protocol):
    """The result of an `Expression`."""

    @property
    def value(self) -> Scalar | None: ...


R = TypeVar("R", bound=Result, covariant=True)


class Retold(Struct, Generic[R], frozen=True):
    """The `answer` of another solver. A subclass adds the record of a different way to it, for the working."""

    answer: R

    @property
    def value(self) -> Scalar | None:
        return cast(Valued, self.answer).value

    def fields(self) -> Fields:
        return self.answer.fields()


class ExactOr(Struct, frozen=True):
    """A field that is not simply rounded to the nearest when the answer need not be exact: an interval's ends."""

    exact: Field
    rounded: Callable[[], Field]


class LazyRows(Sequence[T]):
    """Rows that are made when they are read. `make` gives those at some positions; JSON holds the first `shown`."""

    def __init__(self, length: int, make: Callable[[range], Iterator[T]], shown: int) -> None:
        self.length, self.make, self.shown = length, make, shown

    def map(self, convert: Callable[[T], U]) -> "LazyRows[U]":
        return LazyRows(self.length, lambda positions: map(convert, self.make(positions)), self.shown)

    def __len__(self) -> int:
        return self.length

    @overload
    def __getitem__(self, index: int) -> T: ...

    @overload
    def __getitem__(self, index: slice) -> list[T]: ...

    def __getitem__(self, index: int | slice) -> T | list[T]:
        positions = range(self.length)[index]
        if isinstance(positions, range):
            return list(self.make(positions)) if positions else []
        return next(self.make(range(positions, positions + 1)))

    def __iter__(self) -> Iterator[T]:
        # A loop that stops after the first few rows does not pay for the rest.
        yield from self[: self.shown]
        if self.length > self.shown:
            yield from self.make(range(self.shown, self.length))

    def __repr__(self) -> str:
        return f"<{counted(self.length, 'row')}, each made when it is read>"


def row_values(result: Result) -> list[Scalar | None]:
    """The values of a distribution, whichever solver found it. There are none if a table is missing."""
    return [row["value"] for row in cast(Sequence[Mapping[str, Scalar | None]], result.fields()["rows"])]


def as_python(field: Field, exact: bool, symbols: Mapping[str, "Symbol"]) -> object:
    """Fractions, or floats if they need not be exact, and SymPy expressions in the caller's own symbols."""
    match field:
        case Interval():
            return field.as_float()
        case Fraction():
            return field if exact else Interval.around(field).as_float()
        case None | int() | float() | str():
            return field
        case Mapping():
            return {key: as_python(value, exact, symbols) for key, value in _with_decimal(field, 6).items()}
        case ExactOr():
            return as_python(field.exact if exact else field.rounded(), exact, symbols)
        case LazyRows():
            return field.map(lambda row: as_python(row, exact, symbols))
        case Sequence():
            return [as_python(item, exact, symbols) for item in field]
        case _:
            formula = field.to_sympy()
            own = {each: symbols[each.name] for each in formula.free_symbols if each.name in symbols} if symbols else {}
            return formula.xreplace(own) if own else formula


def as_json(field: Field, exact: bool, digits: int) -> Json:
    """Numbers become strings, which no JSON reader rounds; counts other than a `value` stay integers."""
    match field:
        case None | int() | str():
            return field
        case Interval() | Fraction():
            return fraction_text(field) if exact and isinstance(field, Fraction) else decimal_text(field, digits)
        case float():
            return f"{field:.{digits}g}"
        case Mapping():
            return json_object(field, exact, digits)
        case ExactOr():
            return as_json(field.exact if exact else field.rounded(), exact, digits)
        case Sequence():
            shown = field[: field.shown] if isinstance(field, LazyRows) else field
            return [as_json(item, exact, digits) for item in shown]
        case _:
            return str(field)


def json_object(fields: Mapping[str, Field], exact: bool, digits: int) -> dict[str, Json]:
    written = {key: as_json(value, exact, digits) for key, value in _with_decimal(fields, digits).items()}
    if _is_count(value := fields.get("value")):
        written["value"] = fraction_text(Fraction(value))
    elif not exact and isinstance(value, Interval | Fraction | ExactOr):
        written["value"] = None
    return written


def as_table(rows: Iterable[Field], exact: bool, digits: int) -> tuple[list[str], list[list[str]]]:
    """A header and cells. An event becomes one column of text, since rows may be about different variables."""
    written = [json_object(row, exact, digits) for row in rows if isinstance(row, Mapping)]
    header = list(dict.fromkeys(key for row in written for key in row))
    return header, [[cell_text(row.get(key)) for key in header] for row in written]


def cell_text(value: Json) -> str:
    match value:
        case dict():
            return assignment_text((name, str(state)) for name, state in value.items())
        case list():
            return ", ".join(map(cell_text, value))
        case _:
            return "" if value is None else str(value)


def decimal_of(fields: Mapping[str, Field], digits: int) -> Field:
    """The `decimal` beside a `value`."""
    if "decimal" in fields:
        return fields["decimal"]
    if _is_count(value := fields.get("value")):
        return rounded_text(Fraction(value), digits)
    return decimal_text(value, digits) if isinstance(value, Interval | Fraction) else None


def _is_count(value: Field) -> TypeGuard[int]:
    return isinstance(value, int) and not isinstance(value, bool)


def _with_decimal(fields: Mapping[str, Field], digits: int) -> Mapping[str, Field]:
    if "value" not in fields or "decimal" in fields or isinstance(fields["value"], bool):
        return fields
    items = list(fields.items())
    items.insert(list(fields).index("value") + 1, ("decimal", decimal_of(fields, digits)))
    return dict(items)
