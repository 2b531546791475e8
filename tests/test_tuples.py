"""Our `NamedTuple` does what the standard one does."""

import copy
import json
import typing

import pytest

from contextcap import tuples


@pytest.fixture(params=[typing.NamedTuple, tuples.NamedTuple], ids=["standard", "ours"])
def span(request):
    class Span(request.param):
        start: int
        end: int = 9
        index: str = "a"

        @property
        def length(self):
            return self.end - self.start

    return Span


def test_it_is_a_tuple_with_names_and_defaults(span):
    assert span._make([1, 2, "b"]).index == "b"
    assert span(1) == span(end=9, start=1) == (1, 9, "a")
    assert hash(span(1)) == hash((1, 9, "a"))
    assert (span(1).start, span(1).length) == (1, 8)
    assert span._fields == ("start", "end", "index")
    assert span._field_defaults == {"end": 9, "index": "a"}
    assert span(1)._asdict() == {"start": 1, "end": 9, "index": "a"}
    assert repr(span(1)) == "Span(start=1, end=9, index='a')"
    assert json.dumps(span(1)) == '[1, 9, "a"]'


def test_copies_and_subclasses_keep_their_type(span):
    class Longer(span):
        pass

    assert type(Longer(1)._replace(end=2)) is Longer
    changed = copy.deepcopy(span(1)._replace(end=2))
    assert (type(changed), changed) == (span, (1, 2, "a"))


def test_a_wrong_use_is_refused(span):
    for arguments in ((), (1, 2, "a", 4)):
        with pytest.raises(TypeError):
            span(*arguments)
    with pytest.raises((TypeError, ValueError), match="width"):
        span(1)._replace(width=2)
    with pytest.raises(AttributeError):
        span(1).start = 2
