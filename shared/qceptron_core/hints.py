"""Stand-ins for the names in hints.pyi, since a board has no `typing` module."""

Any = Callable = Container = Contents = Iterable = Iterator = Sequence = Unpack = object
Words = Bytes = Number = Readings = Values = Settings = Spans = Keywords = Pairs = Inlet = object
