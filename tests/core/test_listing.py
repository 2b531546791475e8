import random

from contextcap.repository.listing import Listing


def test_the_index_of_names_answers_as_the_search_does():
    chance = random.Random(3)
    names = ["a", "A", "b", ".c", "d.md", "D.MD", "é"]

    def some_path(longest):
        return "/".join(chance.choices(names, k=chance.randint(1, longest)))

    paths = {some_path(5) for _ in range(60)}
    much_asked = Listing(paths)
    for _ in range(400):
        ending = some_path(3)
        assert much_asked.named(ending) == Listing(paths).named(ending)
