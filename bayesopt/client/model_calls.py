"""The calls that question a study's model."""

from collections.abc import Iterable, Mapping

from bayesopt.client import arguments
from bayesopt.client.handle import Handle
from bayesopt.errors import about
from bayesopt.space import Value
from bayesopt.study import Advice, Check, Importances, Prediction
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import read_check, read_estimate, read_prediction


class ModelCalls(Handle):
    """The part of `Study` that asks what the model has learnt. None of it changes the study."""

    def recommend(self, metric: str | None = None, fixed: Mapping[str, Value] | None = None) -> Prediction | None:
        """The settings that the model trusts most, or None until some are 95% likely to keep the outcome constraints.

        Under noise, use this and not `best`. Several objectives are balanced, unless `metric` names one.
        With `fixed`, the other settings are the best given these.
        """
        request = pb.RecommendRequest(
            study=self._id, metric=arguments.text("metric", metric), fixed=arguments.params_of(fixed)
        )
        response = self._connection.call(request)
        return read_prediction(response.prediction, self._definition) if response.HasField("prediction") else None

    def predict(self, points: Iterable[Mapping[str, Value]]) -> list[Prediction]:
        """What the model believes about each point. It makes no trial."""
        request = pb.PredictRequest(study=self._id)
        for position, params in enumerate(arguments.items("points", points), 1):
            with about("point", position):
                arguments.put_params(request.points.add().params, params)
        return [read_prediction(message, self._definition) for message in self._connection.call(request).predictions]

    def importances(self, metric: str | None = None) -> Importances:
        """Each parameter's share of the metric's variation, largest first. With too few results, a `Conflict`."""
        request = pb.GetImportancesRequest(study=self._id, metric=arguments.text("metric", metric))
        estimates = self._connection.call(request).estimates
        return Importances({name: read_estimate(estimates[name]) for name in estimates})

    def advice(self) -> Advice:
        """Whether more trials are likely to pay."""
        response = self._connection.call(pb.GetAdviceRequest(study=self._id))
        return Advice(response.stop, response.reason)

    def check(self, metric: str | None = None) -> list[Check]:
        """Each measurement beside what the others predict for it. `.suspect` marks a likely typo.

        With no `metric`, these are the first objective's, and the suspects of every other metric.
        """
        request = pb.CheckModelRequest(study=self._id, metric=arguments.text("metric", metric))
        return [read_check(message) for message in self._connection.call(request).checks]
