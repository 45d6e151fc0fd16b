"""The float models that one would write by hand, for `bench` to time beside ours.

They are as lean as they can be, so that the comparison is fair: their inputs come scaled, and the
first is the bias input, if there is one.
"""

from math import exp


class FloatRegression:
    def __init__(self, inputs: int) -> None:
        self.weights = [0.0] * inputs
        self.rate = 1 / (16 * inputs)

    def predict(self, x: "list[float]") -> float:
        weights, net = self.weights, 0.0
        for index in range(len(x)):
            net += weights[index] * x[index]
        return net

    def learn(self, x: "list[float]", error: float) -> None:
        """`error` comes in as the target. Few locals keep the frame off the allocator."""
        weights = self.weights
        for index in range(len(x)):
            error -= weights[index] * x[index]
        error *= self.rate
        for index in range(len(x)):
            weights[index] = weights[index] + error * x[index]


class FloatClassifier:
    """Logistic regression for one output, and softmax for several."""

    def __init__(self, inputs: int, outputs: int) -> None:
        self.rows = [[0.0] * inputs for _ in range(outputs)]
        self.rate = 1 / (16 * inputs)

    def _nets(self, x: "list[float]") -> "list[float]":
        nets = []
        for weights in self.rows:
            net = 0.0
            for index in range(len(x)):
                net += weights[index] * x[index]
            nets.append(net)
        return nets

    def predict(self, x: "list[float]") -> int:
        nets = self._nets(x)
        return nets.index(max(nets)) if len(nets) > 1 else int(nets[0] >= 0)

    def learn(self, x: "list[float]", y: int) -> None:
        nets = self._nets(x)
        if len(nets) == 1:
            errors = [y - 1 / (1 + exp(-nets[0]))]
        else:
            top = max(nets)
            shares = [exp(net - top) for net in nets]
            total = sum(shares)
            errors = [-share / total for share in shares]
            errors[y] += 1
        for weights, error in zip(self.rows, errors):
            error *= self.rate
            for index in range(len(x)):
                weights[index] += error * x[index]
