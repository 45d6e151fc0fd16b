"""Stand-ins for the names in hints.pyi, since a board has no `typing` module."""

Any = Callable = Container = Contents = Iterable = Iterator = Sequence = Unpack = object
cast = Words = Bytes = Readings = Values = Settings = Spans = Keywords = Pairs = Inlet = object
