"""The facade. Each method builds a typed question and hands it on; none holds logic of its own."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Unpack, overload

from symbn.api.arguments import (
    Do,
    Given,
    Names,
    State,
    condition_of,
    distribution_of,
    event_of,
    in_order,
    subject_of,
    term_in,
    text_of,
    variable_of,
)
from symbn.api.calls import Computing, Options, settings_of
from symbn.api.distribution import Distribution, Distributions
from symbn.api.editing import NetworkEditing
from symbn.api.evidence import NetworkEvidence
from symbn.api.pictures import Picture, draw
from symbn.api.quantities import Quantity, number_of
from symbn.api.sensitivity import NetworkSensitivity
from symbn.checks import Path, expect, flag, one_of, path_of
from symbn.engine.posing import pose
from symbn.engine.problem import Settings
from symbn.errors import counted
from symbn.model import questions as q
from symbn.model.table import Array
from symbn.questions import structure
from symbn.questions.answer import Answer
from symbn.questions.arithmetic import Inequality, InequalityAnswer
from symbn.questions.checking import VerdictAnswer
from symbn.questions.decisions import DecisionAnswer, ExpectedUtility, InformationValue, MaximumUtility
from symbn.questions.dispatch import home_of
from symbn.questions.moments import Mean, MomentAnswer, Variance
from symbn.questions.most_probable import MostProbable, MostProbableAnswer, MostProbableExplanation
from symbn.questions.probability import ProbabilityAnswer
from symbn.questions.sampling import EstimateAnswer
from symbn.questions.time import Course

if TYPE_CHECKING:
    from symbn.formats.data.frames import Columns, F
    from symbn.working.report import Report
    from symbn.working.style import NotationName


class Network(NetworkSensitivity, NetworkEvidence, NetworkEditing):
    """An immutable Bayesian or decision network, from `symbn.load`, `symbn.parse` or `symbn.build`.

    In the examples, `net` is `symbn.load("burglary")` and `umbrella` is `symbn.load("umbrella")`.
    """

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables' names, in the network's order.

        >>> net.variables
        ('B', 'E', 'A', 'J', 'M')
        """
        return self.model.names

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading the file had to do or leave, such as rescaling rows.

        >>> symbn.parse("P(A) = 1, 3", normalize=True).notes
        ('rescaled 1 row that did not sum to 1: P(A) was divided by 4',)
        """
        return self.model.notes

    def states(self, variable: str) -> tuple[str, ...]:
        """A variable's states.

        >>> net.states("A")
        ('T', 'F')
        """
        return self.model.variables[variable_of(self.model, variable)].states

    def ask(self, question: str, *, working: bool = False, **computing: Unpack[Computing]) -> Answer:
        """Answer a question in the language, as a subclass of `Answer`. With `working`, it prints its steps.

        >>> net.ask("P(B | J, M)").decimal
        '0.284172'
        """
        from symbn.language.questions import read_query

        query = read_query(self.model, text_of(question))
        settings = settings_of(computing, self._symbols)._replace(working=flag(working, "working"))
        problem = pose(self.model, query.clauses, settings)
        home = home_of(problem, query.question)
        kind: type[Answer] = getattr(home.load("package"), home.answer)
        return (Rebuilt if kind is structure.RebuildAnswer else kind).to(problem, query.question)

    def derive(
        self,
        question: str,
        *,
        notation: "NotationName" = "aima",
        digits: int = 6,
        full: bool = False,
        **computing: Unpack[Computing],
    ) -> "Report":
        """The answer with its working.

        >>> "Sum out A" in net.derive("P(B | J, M)").text()
        True
        """
        return self.ask(question, working=True, **computing).report(notation=notation, digits=digits, full=full)

    def posterior(
        self, variables: Names, given: Given = None, *, do: Do = None, **options: Unpack[Options]
    ) -> Distribution:
        """P(variables | given, do(…)).

        >>> net.posterior("J", {"A": True})["T"]
        Fraction(9, 10)
        """
        return self._call(options).answer(Distribution, distribution_of(self.model, variables, given, do))

    def marginals(self, given: Given = None, *, do: Do = None, **options: Unpack[Options]) -> Distributions:
        """P(* | given, do(…)).

        >>> net.marginals("A")["M"]
        {'T': Fraction(7, 10), 'F': Fraction(3, 10)}
        """
        return self._call(options).answer(Distributions, q.Marginals(*condition_of(self.model, given, do)))

    @overload
    def predict(self, data: "F", variable: str, *, sheet: str | None = None) -> "F": ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, data: object, variable: str, *, sheet: str | None = None) -> "Columns": ...
    def predict(self, data: object, variable: str, *, sheet: str | None = None) -> object:
        """P(variable | record) in floats, with a row for each record and a column for each state.

        A pandas or Polars frame gives one of its kind, and other data a dict of columns.

        >>> net.predict({"A": [True, False]}, "J")
        {'T': array([0.9 , 0.05]), 'F': array([0.1 , 0.95])}
        """
        from symbn.api.predicting import predict

        return predict(self.model, data, variable, sheet)

    def series(
        self, variables: Names, given: Given = None, *, do: Do = None, **options: Unpack[Options]
    ) -> ProbabilityAnswer:
        """Each variable's own distribution, as `rows`.

        >>> symbn.load("umbrella_world").series("Rain[1..3]", {"Umbrella[1..2]": [True, True]}).rows[-2]["decimal"]
        '0.653343'
        """
        question = Course(subject_of(self.model, variables), *condition_of(self.model, given, do))
        return self._call(options).answer(ProbabilityAnswer, question)

    def probability(
        self, event: Given, given: Given = None, *, do: Do = None, **options: Unpack[Options]
    ) -> ProbabilityAnswer:
        """P(event | given, do(…)).

        >>> net.probability("J or M", do={"A": True}).value
        Fraction(97, 100)
        """
        evidence, actions = condition_of(self.model, given, do)
        question = q.Probability(event_of(self.model, event), given=evidence, actions=actions)
        return self._call(options).answer(ProbabilityAnswer, question)

    def mean(self, term: str, given: Given = None, *, do: Do = None, **options: Unpack[Options]) -> MomentAnswer:
        """E[term | given, do(…)], for a variable whose states are numbers, or arithmetic on such. True counts as 1.

        >>> net.mean("J + M", {"A": True}).value
        Fraction(8, 5)
        """
        question = Mean(term_in(self.model, term), *condition_of(self.model, given, do))
        return self._call(options).answer(MomentAnswer, question)

    def variance(self, term: str, given: Given = None, *, do: Do = None, **options: Unpack[Options]) -> MomentAnswer:
        """Var[term | given, do(…)].

        >>> net.variance("J + M", {"A": True}).value
        Fraction(3, 10)
        """
        question = Variance(term_in(self.model, term), *condition_of(self.model, given, do))
        return self._call(options).answer(MomentAnswer, question)

    def compare(self, left: str, relation: q.Relation, right: Quantity, **options: Unpack[Options]) -> InequalityAnswer:
        """Whether one formula is less than another, or greater. For `=`, see `verdict`.

        >>> bool(net.compare("P(B | J)", ">", "P(E | J)"))
        True
        """
        call, relation = self._call(options), one_of(relation, q.RELATIONS[1:], "inequality")
        return call.answer(InequalityAnswer, Inequality(*call.sides(left, relation, right)))

    def mpe(self, given: Given = None, *, do: Do = None, **options: Unpack[Options]) -> MostProbableAnswer:
        """The most probable states of everything that is not observed.

        >>> net.mpe("J, M").assignment
        {'B': 'F', 'E': 'F', 'A': 'T'}
        """
        question = MostProbableExplanation(None, *condition_of(self.model, given, do))
        return self._call(options).answer(MostProbableAnswer, question)

    def map(
        self, variables: Names, given: Given = None, *, do: Do = None, **options: Unpack[Options]
    ) -> MostProbableAnswer:
        """The most probable states of some variables, with the others summed out.

        >>> net.map("B", "J, M").assignment
        {'B': 'F'}
        """
        question = MostProbable(subject_of(self.model, variables), *condition_of(self.model, given, do))
        return self._call(options).answer(MostProbableAnswer, question)

    def rebuild(self, variables: Names, **options: Unpack[Options]) -> "Rebuilt":
        """The network built in this order of its variables, with the same joint distribution.

        >>> net.rebuild(["M", "J", "A", "B", "E"]).network.parents("A")
        ('M', 'J')
        """
        return self._call(options).answer(Rebuilt, structure.Rebuild(in_order(self.model, variables)))

    def verdict(
        self, of: str, claimed: Quantity, *, within: Quantity | None = None, **options: Unpack[Options]
    ) -> VerdictAnswer:
        """`of == claimed`. Give the claim as text to keep its trailing zeros. `within` is a tolerance.

        >>> net.verdict("P(B | J, M)", "0.00059").slip
        'not normalised'
        """
        call = self._call(options)
        claim = call.claim(of, claimed)
        if within is not None:
            from symbn.language.questions import with_tolerance

            claim = with_tolerance(claim, number_of(within))
        return call.answer(VerdictAnswer, claim)

    def expected_utility(
        self, actions: Mapping[str, State], given: Given = None, **options: Unpack[Options]
    ) -> DecisionAnswer:
        """The expected utility of some actions. Other decisions are taken at their best.

        >>> umbrella.expected_utility({"Umbrella": "take"}).value
        Fraction(7001, 200)
        """
        evidence, done = condition_of(self.model, given, actions)
        return self._call(options).answer(DecisionAnswer, ExpectedUtility(done, evidence))

    def meu(self, given: Given = None, **options: Unpack[Options]) -> DecisionAnswer:
        """The maximum expected utility, and the policy that reaches it.

        >>> umbrella.meu().policy[0]["action"]
        'leave'
        """
        return self._call(options).answer(DecisionAnswer, MaximumUtility(event_of(self.model, given)))

    def vpi(
        self, variables: Names, given: Given = None, *, before: str | None = None, **options: Unpack[Options]
    ) -> DecisionAnswer:
        """The value of seeing some variables before a decision, by default the first.

        >>> umbrella.vpi("Weather").value
        Fraction(21007, 1000)
        """
        decision = None if before is None else variable_of(self.model, before)
        question = InformationValue(subject_of(self.model, variables), event_of(self.model, given), decision)
        return self._call(options).answer(DecisionAnswer, question)

    def estimate(
        self,
        variables: Names,
        given: Given = None,
        *,
        method: q.SamplerName = "weighting",
        samples: int = q.DEFAULT_SAMPLES,
        seed: int = 1,
        do: Do = None,
    ) -> EstimateAnswer:
        """P(variables | given, do(…)) by sampling.

        >>> net.estimate("J", {"A": True}, samples=100_000).standard_error < 0.02
        True
        """
        clauses = q.Clauses(method=q.Sampler(one_of(method, q.SAMPLERS, "sampler"), samples, seed))
        problem = pose(self.model, clauses, Settings())
        return EstimateAnswer.to(problem, distribution_of(self.model, variables, given, do))

    def sample(self, count: int, given: Given = None, *, seed: int = 1, do: Do = None) -> Mapping[str, Array]:
        """Cases drawn from P(* | given, do(…)): for each variable, an array of its states' names.

        >>> net.sample(3, do={"B": True})["B"].tolist()
        ['T', 'T', 'T']
        """
        from symbn.api.sampling import sample

        return sample(self.model, count, seed, do, given)

    def draw(self, question: str | None = None) -> Picture:
        """The network's picture; with a question, its evidence, its subject and the posteriors are marked.

        >>> net.draw("P(B | J)").save("burglary.svg")
        """
        return draw(self.model, None if question is None else text_of(question))

    def plot(self, question: str, *, threshold: Quantity | None = None) -> Picture:
        """A formula's curve in one letter or its map in two, or the tornado chart of a `sensitivity`.

        >>> net.plot("P(B | J, M) in terms of P(B)", threshold=0.5)
        <Picture of a LineChart>
        """
        from symbn.api.plotting import plot

        return plot(self.model, text_of(question), threshold)

    def convergence(
        self, question: str, *, methods: Sequence[str] | None = None, samples: int = 30_000, seeds: int = 10
    ) -> Picture:
        """Each sampler's error in a probability, against the number of samples.

        >>> net.convergence("P(J)", samples=1000, seeds=2)
        <Picture of a LineChart>
        """
        from symbn.api.sampling import convergence

        return convergence(self.model, text_of(question), methods=methods, samples=samples, seeds=seeds)

    def save(self, path: Path, format: str | None = None) -> list[str]:
        """Write the network, by default in the format that the name ends with. Returns notes on what it had to change.

        >>> net.save("burglary.bn")
        []
        """
        from symbn.formats.saving import save_model

        return save_model(self.model, path_of(path), expect(format, str | None, "a format's name is text"))

    def to_pgmpy(self) -> object:
        """The network as pgmpy's.

        >>> net.to_pgmpy().check_model()
        True
        """
        from symbn.formats import peers

        return peers.to_pgmpy(self.model)

    def to_pyagrum(self) -> object:
        """The network or the influence diagram as pyAgrum's.

        >>> net.to_pyagrum().sizeArcs()
        4
        """
        from symbn.formats import peers

        return peers.to_pyagrum(self.model)

    def __repr__(self) -> str:
        if self.model.facts:
            return f"<{counted(len(self.model.facts), 'fact')} about {counted(len(self.variables), 'variable')}>"
        variables, arcs = counted(len(self.variables), "variable"), counted(len(self.model.graph.arcs), "arc")
        return f"<Network of {variables} and {arcs}>"

    def _repr_svg_(self) -> str | None:
        from symbn.working.pictures import fits_a_page

        return self.draw().svg() if fits_a_page(self.model) else None


class Rebuilt(structure.RebuildAnswer):
    """The answer to `rebuild`."""

    @property
    def network(self) -> Network:
        """The new network, whose tables are computed when it is first read.

        >>> net.rebuild(["M", "J", "A", "B", "E"]).network
        <Network of 5 variables and 6 arcs>
        """
        from symbn.questions.structure.rebuild import Rebuilding

        result = self._solved.result
        assert isinstance(result, Rebuilding)
        return Network(result.rebuilt, self._solved.problem.settings.symbols)
