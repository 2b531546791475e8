"""`NamedTuple` as `typing` has it, but several times as quick to define.

A check imports over a hundred of them, and makes an instance of half. Every package that it imports
takes the class from here.
"""

from collections import namedtuple
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:
    # The standard getters are quicker than any property, and work on every tuple.
    _Longest = namedtuple("_Longest", [f"field{index}" for index in range(32)])
    _GETTERS = [getattr(_Longest, field) for field in _Longest._fields]

    class NamedTuple(tuple):
        __slots__ = ()

        def __init_subclass__(cls):
            if NamedTuple not in cls.__bases__:
                return
            cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
            cls._field_defaults = {}
            for index, name in enumerate(cls._fields):
                if name in vars(cls):
                    cls._field_defaults[name] = vars(cls)[name]
                setattr(cls, name, _GETTERS[index])

        def __new__(cls, *values, **named):
            """Compiling a constructor is the slow part, so it waits for the first instance."""
            standard = namedtuple(cls.__name__, cls._fields, defaults=cls._field_defaults.values())
            cls.__new__ = standard.__new__
            return cls.__new__(cls, *values, **named)

        _make = classmethod(tuple.__new__)
        _asdict = _Longest._asdict
        __getnewargs__ = _Longest.__getnewargs__

        def _replace(self, /, **changes):
            result = self._make(map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has no field {', '.join(changes)}")
            return result

        def __repr__(self):
            fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
            return f"{type(self).__name__}({fields})"
