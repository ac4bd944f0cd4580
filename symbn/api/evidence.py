"""The typed methods that ask which evidence matters."""

from typing import Unpack

from symbn.api.arguments import Do, Given, Names, condition_of, event_of, subject_of, variable_of, variables_of
from symbn.api.calls import Options
from symbn.api.structure import NetworkStructure
from symbn.model.questions import Probability
from symbn.questions.evidence import (
    Entropy,
    Findings,
    FindingsAnswer,
    InformationAnswer,
    InformationValues,
    MutualInformation,
    ObservationsAnswer,
)


class NetworkEvidence(NetworkStructure):
    """The part of `Network` that is about what has been observed, and what could be."""

    def findings(self, event: Given, given: Given, *, do: Do = None, **options: Unpack[Options]) -> FindingsAnswer:
        """P(event | given, do(…)) without each finding in turn, and that finding's likelihood ratio.

        >>> net.findings("J", {"A": True}).rows[0]["decimal"]
        '0.0521390'
        """
        evidence, actions = condition_of(self.model, given, do)
        question = Findings(Probability(event_of(self.model, event), given=evidence, actions=actions))
        return self._call(options).answer(FindingsAnswer, question)

    def entropy(
        self, variables: Names, given: Given = None, *, each: Names = (), do: Do = None, **options: Unpack[Options]
    ) -> InformationAnswer:
        """H(variables | given, do(…)) in bits, averaged over the states of `each`.

        >>> net.entropy("B", each="J").decimal
        '0.00838098'
        """
        over, evidence = subject_of(self.model, variables), condition_of(self.model, given, do)
        return self._call(options).answer(InformationAnswer, Entropy(over, *evidence, variables_of(self.model, each)))

    def mutual_information(
        self,
        variables: Names,
        others: Names | None = None,
        given: Given = None,
        *,
        each: Names = (),
        do: Do = None,
        **options: Unpack[Options],
    ) -> InformationAnswer:
        """I(variables; others | given, do(…)) in bits. With no `others`, a row for each variable, the best first.

        >>> net.mutual_information("B", given={"J": True}).rows[0]["variable"]
        'A'
        """
        sides = subject_of(self.model, variables), None if others is None else subject_of(self.model, others)
        question = MutualInformation(*sides, *condition_of(self.model, given, do), variables_of(self.model, each))
        return self._call(options).answer(InformationAnswer, question)

    def vpi_ranking(
        self, given: Given = None, *, before: str | None = None, **options: Unpack[Options]
    ) -> ObservationsAnswer:
        """VPI(* | given): the value of seeing each variable before a decision, the best first.

        >>> umbrella.vpi_ranking().rows[0]["variable"]
        'Weather'
        """
        decision = None if before is None else variable_of(self.model, before)
        return self._call(options).answer(ObservationsAnswer, InformationValues(event_of(self.model, given), decision))
