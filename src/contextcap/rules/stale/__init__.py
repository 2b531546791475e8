"""The rules about what is no longer true.

A document mentions things: paths, names, commands and versions. A thing is stale if it existed when
its line was written, and is gone now. `past.py` has the two sources of that evidence, a change and
Git's history. Without either, a rule reports only what today's files prove.
`lines.py` tells a line that stays true, such as a record or a sample, whose finding is a note.
"""
