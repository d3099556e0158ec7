"""How a target builds its input from the bytes that the fuzzer gives it."""


class Choices:
    """The fuzzer's bytes as a run of decisions. Past their end, each takes its first option."""

    def __init__(self, data):
        self._bytes = iter(data)

    def below(self, count):
        number = next(self._bytes, 0)
        return (number if count <= 256 else number + 256 * self.below(count // 256 + 1)) % count

    def one_in(self, count):
        return self.below(count) == count - 1

    def of(self, options):
        return options[self.below(len(options))]

    def text(self, pieces, most):
        return "".join(self.of(pieces) for _ in range(self.below(most + 1)))

    def digits(self, count):
        return "".join(str(self.below(10)) for _ in range(count))
